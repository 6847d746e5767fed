//! Copies the source from left to right along its syntax tree, and adds probes on the way.
//!
//! Nothing is wrapped in a block or a `try`, which would change what is hoisted where.

use tree_sitter::Node;

use crate::names::{self, parts};
use crate::{CLOSE, ENTER, Function, Instrumented, LEAVE, OPEN, PASS, Probes};

const FUNCTIONS: [&str; 6] = [
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "arrow_function",
    "method_definition",
];
const LOOPS: [&str; 4] = ["for_statement", "for_in_statement", "while_statement", "do_statement"];

/// What goes into or around one node, each with the byte before which it goes.
#[derive(Default)]
struct Probe {
    opening: Option<(usize, String)>,
    closing: Option<(usize, String)>,
}

impl Probe {
    fn at(byte: usize, text: String) -> Self {
        Self { opening: Some((byte, text)), closing: None }
    }

    fn around(node: Node, opening: String, closing: &str) -> Self {
        Self {
            closing: Some((node.end_byte(), closing.into())),
            ..Self::at(node.start_byte(), opening)
        }
    }
}

struct Splicer<'a> {
    source: &'a str,
    copied: usize,
    traces_calls: bool,
    first: u32,
    out: Instrumented,
}

pub(crate) fn run(program: Node, source: &str, probes: Probes, first: u32) -> Instrumented {
    let out = Instrumented {
        variables: names::top_level_variables(program, source),
        ..Instrumented::default()
    };
    let mut splicer =
        Splicer { source, copied: 0, traces_calls: probes == Probes::Calls, first, out };
    let (mut cursor, mut ancestors, mut closings) = (program.walk(), Vec::new(), Vec::new());
    'walk: loop {
        let node = cursor.node();
        let probes = [
            splicer.for_role(node, cursor.field_name(), &ancestors),
            splicer.for_kind(node, &ancestors),
        ];
        closings.push(probes.map(|probe| {
            splicer.insert(probe.opening);
            probe.closing
        }));
        ancestors.push(node);
        // Inside `with`, even looking a probe up could run the page's code.
        if node.kind() != "with_statement" && cursor.goto_first_child() {
            continue;
        }
        loop {
            ancestors.pop();
            closings.pop().into_iter().flatten().rev().for_each(|closing| splicer.insert(closing));
            if cursor.goto_next_sibling() {
                break;
            } else if !cursor.goto_parent() {
                break 'walk;
            }
        }
    }
    splicer.out.text += &source[splicer.copied..];
    splicer.out
}

impl Splicer<'_> {
    fn insert(&mut self, insertion: Option<(usize, String)>) {
        if let Some((byte, text)) = insertion {
            self.out.text.extend([&self.source[self.copied..byte], OPEN, &text, CLOSE]);
            self.copied = byte;
        }
    }

    /// The probe that `node` gets for the part that it plays in its parent.
    fn for_role(&mut self, node: Node, field: Option<&str>, ancestors: &[Node]) -> Probe {
        let Some((parent, above)) =
            ancestors.split_last().filter(|_| node.is_named() && !node.is_extra())
        else {
            return Probe::default();
        };
        match (parent.kind(), field) {
            (kind, Some("body")) if FUNCTIONS.contains(&kind) => {
                self.for_body(node, *parent, above.last().copied())
            }
            (kind, Some("body")) if LOOPS.contains(&kind) => pass_before(node),
            ("catch_clause" | "finally_clause", Some("body")) if self.traces_calls => {
                pass_before(node)
            }
            ("return_statement", _) if self.traces_calls => {
                // The next line might be read as going on from a bracket, though not from the value.
                let is_ended = names::text(*parent, self.source).ends_with(';');
                Probe::around(node, format!("{LEAVE}(("), if is_ended { "))" } else { "));" })
            }
            _ if self.traces_calls && is_pause(*parent, above) => {
                Probe::around(node, format!("{LEAVE}("), ")")
            }
            _ => Probe::default(),
        }
    }

    /// The probe that `node` gets wherever it is.
    fn for_kind(&self, node: Node, ancestors: &[Node]) -> Probe {
        match node.kind() {
            _ if self.traces_calls && is_pause(node, ancestors) => {
                Probe::around(node, format!("{PASS}("), ")")
            }
            "return_statement" if self.traces_calls && parts(node).is_empty() => {
                Probe::around(node, format!("{{{LEAVE}();"), "}")
            }
            _ => Probe::default(),
        }
    }

    fn for_body(&mut self, body: Node, function: Node, parent: Option<Node>) -> Probe {
        let number = self.first as usize + self.out.functions.len();
        self.out.functions.push(Function {
            name: names::of_function(function, parent, self.source),
            line: function.start_position().row as u32 + 1,
            column: function.start_position().column as u32 + 1,
            length: function.byte_range().len() as u32,
        });
        let passed =
            if self.traces_calls { names::parameters(function, self.source) } else { Vec::new() };
        let enter = format!(
            "{ENTER}({number}{})",
            String::from_iter(passed.iter().flat_map(|name| [",", name]))
        );
        match (body.kind(), self.traces_calls) {
            ("statement_block", _) => Probe {
                closing: self.traces_calls.then(|| (body.end_byte() - 1, format!(";{LEAVE}();"))),
                ..Probe::at(after_directives(body), format!(";{enter};"))
            },
            (_, true) => Probe::around(body, format!("{LEAVE}(({enter},"), "))"),
            (_, false) => Probe::at(body.start_byte(), format!("{enter}?0:")),
        }
    }
}

/// In a function that cannot pause, `yield` and `await` are variables, though the grammar reads them alike.
fn is_pause(node: Node, ancestors: &[Node]) -> bool {
    let mark = match node.kind() {
        "yield_expression" => "*",
        "await_expression" => "async",
        _ => return false,
    };
    let function = ancestors.iter().rfind(|above| FUNCTIONS.contains(&above.kind()));
    function.is_some_and(|function| {
        function.children(&mut function.walk()).any(|part| part.kind() == mark)
    })
}

fn pass_before(statement: Node) -> Probe {
    match statement.kind() {
        "statement_block" => Probe::at(statement.start_byte() + 1, format!("{PASS}();")),
        _ => Probe::at(statement.start_byte(), format!("if({PASS}());else ")),
    }
}

/// `"use strict"` counts only if nothing but its like comes before it.
fn after_directives(block: Node) -> usize {
    let is_directive = |statement: &Node| {
        statement.kind() == "expression_statement"
            && parts(*statement).iter().all(|part| part.kind() == "string")
    };
    parts(block)
        .into_iter()
        .take_while(is_directive)
        .last()
        .map_or(block.start_byte() + 1, |last| last.end_byte())
}
