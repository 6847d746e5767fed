//! A tree as a list of lines.

use crate::NodeId;

/// One entry of the DOM or of the render tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TreeLine {
    /// How many entries it is inside.
    pub depth: usize,
    /// What it is.
    pub text: String,
    /// The node that it is, or was made for.
    pub node: NodeId,
}

pub(crate) fn indented(lines: &[TreeLine]) -> String {
    lines.iter().map(|line| format!("{}{}\n", "  ".repeat(line.depth), line.text)).collect()
}
