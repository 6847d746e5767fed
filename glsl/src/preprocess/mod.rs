//! Follows the directives and expands the macros (section 3.4).

mod condition;
mod macros;

use self::macros::Macros;
use crate::extension::{Extension, Switches};
use crate::log::Result;
use crate::token::{self, Kind, Token};
use crate::{Features, Version};

/// A shader as the parser gets it.
#[derive(Default)]
pub(crate) struct Source {
    pub tokens: Vec<Token>,
    pub version: Version,
    pub extensions: Switches,
    /// Whether it has `#pragma STDGL invariant(all)`.
    pub all_invariant: bool,
}

/// An `#if` whose `#endif` is still to come.
struct Conditional {
    opening: Token,
    live: bool,
    /// Whether the remaining branches are skipped whatever their conditions say.
    settled: bool,
    had_else: bool,
}

struct Preprocessor {
    features: Features,
    macros: Macros,
    open: Vec<Conditional>,
    /// What `#line` has added to the line numbers.
    shift: i32,
    output: Source,
}

pub(crate) fn run(source: &str, features: Features) -> Result<Source> {
    let macros = Macros::new(Extension::offered(features).map(Extension::name));
    let mut this =
        Preprocessor { features, macros, open: Vec::new(), shift: 0, output: Source::default() };
    let longest_token = if features.webgl2 { 1024 } else { 256 };
    // A macro's arguments can span lines, so text is gathered up to the next directive.
    let mut text = Vec::new();
    for (index, mut line) in token::lines(source, longest_token)?.into_iter().enumerate() {
        for token in &mut line {
            token.line = token.line.wrapping_add(this.shift);
        }
        match line.as_slice() {
            [hash] if hash.is("#") => {}
            [hash, name, rest @ ..] if hash.is("#") => {
                this.output.tokens.extend(this.macros.expand(&std::mem::take(&mut text))?);
                this.directive(name, rest, index == 0)?;
            }
            _ if this.is_live() => text.append(&mut line),
            _ => {}
        }
    }
    if let Some(conditional) = this.open.last() {
        return conditional.opening.error("no #endif follows");
    }
    this.output.tokens.extend(this.macros.expand(&text)?);
    Ok(this.output)
}

impl Preprocessor {
    fn is_live(&self) -> bool {
        self.open.last().is_none_or(|conditional| conditional.live)
    }

    fn directive(&mut self, name: &Token, rest: &[Token], first: bool) -> Result<()> {
        match &*name.text {
            "if" | "ifdef" | "ifndef" => {
                let skipped = !self.is_live();
                let live = !skipped && self.holds(name, rest)?;
                let (opening, settled) = (name.clone(), skipped || live);
                self.open.push(Conditional { opening, live, settled, had_else: false });
                Ok(())
            }
            "elif" | "else" | "endif" => self.next_branch(name, rest),
            _ if !self.is_live() => Ok(()),
            "define" => self.macros.define(name, rest),
            "undef" => self.macros.undefine(only_word(name, rest)?),
            "error" => name.error(spell(rest)),
            "pragma" => {
                self.output.all_invariant |= spell(rest).replace(' ', "") == "STDGLinvariant(all)";
                Ok(())
            }
            "extension" => self.extension(name, rest),
            "version" => self.version(name, rest, first),
            "line" => self.renumber(name, rest),
            _ => name.error("unknown directive"),
        }
    }

    fn holds(&mut self, name: &Token, rest: &[Token]) -> Result<bool> {
        if name.is("ifdef") || name.is("ifndef") {
            return Ok(self.macros.has(only_word(name, rest)?) == name.is("ifdef"));
        }
        match condition::evaluate(name, &self.macros.expand_condition(rest)?)?[..] {
            [value] => Ok(value != 0),
            _ => name.error("expected one expression"),
        }
    }

    fn next_branch(&mut self, name: &Token, rest: &[Token]) -> Result<()> {
        let Some(mut conditional) = self.open.pop() else { return name.error("there is no #if") };
        let has_more = self.is_live() && !name.is("elif") && !rest.is_empty();
        name.forbid(has_more, "nothing can follow on this line")?;
        if !name.is("endif") {
            name.forbid(conditional.had_else, "only #endif can follow #else")?;
            conditional.had_else = name.is("else");
            conditional.live =
                !conditional.settled && (name.is("else") || self.holds(name, rest)?);
            conditional.settled |= conditional.live;
            self.open.push(conditional);
        }
        Ok(())
    }

    fn version(&mut self, name: &Token, rest: &[Token], first: bool) -> Result<()> {
        name.forbid(!first, "#version must come before anything else")?;
        match &*spell(rest) {
            "100" => Ok(()),
            _ if !self.features.webgl2 => name.error("WebGL 1 has only version 100"),
            "300 es" => {
                self.output.version = Version::Es300;
                self.macros.predefine("__VERSION__", "300");
                name.forbid(name.line != 1, "#version 300 es must be on the first line")
            }
            _ => name.error("WebGL 2 has only the versions 100 and 300 es"),
        }
    }

    fn extension(&mut self, directive: &Token, rest: &[Token]) -> Result<()> {
        let [name, colon, behaviour] = rest else {
            return directive.error("expected `name : behavior`");
        };
        colon.forbid(name.kind != Kind::Word || !colon.is(":"), "expected `name : behavior`")?;
        let known = ["require", "enable", "warn", "disable"].contains(&&*behaviour.text);
        behaviour.forbid(!known, "expected require, enable, warn or disable")?;
        let wanted = behaviour.is("require") || behaviour.is("enable");
        name.forbid(name.is("all") && wanted, "all extensions can only warn or be disabled")?;
        let position = self.output.tokens.len();
        let is_late = position > 0 && self.output.version == Version::Es300;
        directive.forbid(is_late, "#extension must come before any code")?;
        let mut is_offered = false;
        for extension in Extension::offered(self.features) {
            if name.is(extension.name()) || name.is("all") {
                self.output.extensions.add(extension, position, !behaviour.is("disable"));
                is_offered = true;
            }
        }
        let is_missing = behaviour.is("require") && !is_offered;
        name.forbid(is_missing, "extension is not supported, or not yet requested")
    }

    fn renumber(&mut self, name: &Token, rest: &[Token]) -> Result<()> {
        let line = match condition::evaluate(name, &self.macros.expand(rest)?)?[..] {
            [line] => line,
            [line, file] => {
                self.macros.file = file;
                line
            }
            _ => return name.error("expected a line number, and perhaps a source string number"),
        };
        self.shift = self.shift.wrapping_add(line).wrapping_sub(name.line).wrapping_sub(1);
        Ok(())
    }
}

fn only_word<'a>(directive: &Token, rest: &'a [Token]) -> Result<&'a Token> {
    match rest {
        [word] if word.kind == Kind::Word => Ok(word),
        _ => directive.error("expected the name of a macro, and nothing else"),
    }
}

/// The tokens as text, with one space wherever there was any.
fn spell(tokens: &[Token]) -> String {
    let pieces = tokens.iter().flat_map(|token| [if token.spaced { " " } else { "" }, &token.text]);
    pieces.skip(1).collect()
}
