//! Splices probes into JavaScript, because boa has no hook that runs while script does.
//!
//! In: a script. Out: one that computes the same on the same lines, but calls three global functions
//! on its way. Every insertion stands between two marks, so that [`restore`] can take it out again.
//!
//! Start reading at `splice.rs`.

mod names;
mod splice;

/// Called at the start of each function, with its number and perhaps its first arguments.
pub const ENTER: &str = "_blEnter";
/// Called in each round of a loop, and where a function goes on after a pause. It returns its argument.
pub const PASS: &str = "_blPass";
/// Called where a function returns or pauses. It returns its argument.
pub const LEAVE: &str = "_blLeave";

const OPEN: &str = "/*<bl*/";
const CLOSE: &str = "/*bl>*/";

/// How many probes to put in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Probes {
    /// Just enough that no script runs for long without one: in functions and loops.
    Safepoints,
    /// Also one on every way out of a function.
    Calls,
}

/// A function that has a probe.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Function {
    /// Its own, or that of what it is assigned to. It may be empty.
    pub name: String,
    /// From 1.
    pub line: u32,
    /// From 1, in bytes.
    pub column: u32,
    /// The bytes of its source.
    pub length: u32,
}

/// A script with probes.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Instrumented {
    /// Its source.
    pub text: String,
    /// In the order of their numbers.
    pub functions: Vec<Function>,
    /// What it declares at its top level with `let`, `const` and `class`.
    pub variables: Vec<String>,
}

/// Numbers the functions from `first`. `None` if `source` does not parse, or has the marks in it already.
pub fn instrument(source: &str, probes: Probes, first: u32) -> Option<Instrumented> {
    if [OPEN, CLOSE].iter().any(|mark| source.contains(mark)) {
        return None;
    }
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_javascript::LANGUAGE.into()).ok()?;
    let tree = parser.parse(source, None).filter(|tree| !tree.root_node().has_error())?;
    Some(splice::run(tree.root_node(), source, probes, first))
}

/// `text` without its probes. It may begin or end in the middle of one.
pub fn restore(text: &str) -> String {
    let mut parts = text.split(OPEN);
    let head = parts.next().and_then(|head| head.rsplit(CLOSE).next());
    head.into_iter().chain(parts.filter_map(|part| Some(part.split_once(CLOSE)?.1))).collect()
}

/// Where the character at `column` of an instrumented `line` was. Both count from 1.
pub fn original_column(line: &str, column: u32) -> u32 {
    let before = String::from_iter(line.chars().take(column.saturating_sub(1) as usize));
    restore(&before).chars().count() as u32 + 1
}
