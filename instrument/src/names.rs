//! What functions, their parameters and a script's variables are called.

use tree_sitter::Node;

const MAX_NAME_BYTES: usize = 80;
const MAX_PASSED_PARAMETERS: usize = 4;

pub(crate) fn text<'a>(node: Node, source: &'a str) -> &'a str {
    &source[node.byte_range()]
}

/// Its children, without punctuation and comments.
pub(crate) fn parts(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

pub(crate) fn of_function(function: Node, parent: Option<Node>, source: &str) -> String {
    let given = parent.and_then(|parent| match parent.kind() {
        "variable_declarator" => parent.child_by_field_name("name"),
        "assignment_expression" => parent.child_by_field_name("left"),
        "pair" => parent.child_by_field_name("key"),
        "field_definition" => parent.child_by_field_name("property"),
        _ => None,
    });
    let name = function.child_by_field_name("name").or(given).map_or("", |name| text(name, source));
    name[..name.floor_char_boundary(MAX_NAME_BYTES)].into()
}

/// The first parameters, as far as they are plain names. Reading those has no effect.
pub(crate) fn parameters<'a>(function: Node, source: &'a str) -> Vec<&'a str> {
    let lone = function.child_by_field_name("parameter");
    let all = function.child_by_field_name("parameters").map_or(Vec::from_iter(lone), parts);
    let plain =
        all.into_iter().take(MAX_PASSED_PARAMETERS).take_while(|one| one.kind() == "identifier");
    plain.map(|name| text(name, source)).collect()
}

pub(crate) fn top_level_variables(program: Node, source: &str) -> Vec<String> {
    let declarations = parts(program).into_iter().flat_map(|statement| match statement.kind() {
        "lexical_declaration" => parts(statement),
        "class_declaration" => vec![statement],
        _ => Vec::new(),
    });
    let names = declarations
        .filter_map(|one| one.child_by_field_name("name"))
        .filter(|name| name.kind() == "identifier");
    names.map(|name| text(name, source).into()).collect()
}
