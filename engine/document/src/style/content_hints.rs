//! The defaults of an element that follow from the nodes in and around it.

use rustc_hash::FxHashSet;

use crate::{Document, NodeData, NodeId};

const WITH_MARGINS: &str =
    "blockquote dir dl h1 h2 h3 h4 h5 h6 listing menu ol p plaintext pre ul xmp";

pub(super) fn declarations(document: &Document, id: NodeId) -> String {
    let mut css = String::new();
    if finds_own_direction(document, id) {
        css += if is_right_to_left(document, id) { "direction:rtl;" } else { "direction:ltr;" };
    }
    // https://html.spec.whatwg.org/multipage/rendering.html#margin-collapsing-quirks
    if let Some(container) =
        document.parent(id).and_then(|parent| quirky_container(document, parent))
        && WITH_MARGINS.split(' ').any(|tag| document.html_tag(id) == Some(tag))
    {
        let takes_room = |node| match document.data(node) {
            NodeData::Text(text) => !text.trim_ascii().is_empty(),
            _ => document
                .html_tag(node)
                .is_some_and(|tag| !matches!(tag, "link" | "script" | "style")),
        };
        if !document.preceding(id).any(takes_room) {
            css += "margin-top:0;";
        }
        if container != "body" && !document.following(id).any(takes_room) {
            css += "margin-bottom:0;";
        }
    }
    css
}

/// The elements for which that may have changed with the children or the text of `parent`.
pub(super) fn affected_by(
    document: &Document,
    parent: NodeId,
    inserted: &FxHashSet<NodeId>,
) -> Vec<NodeId> {
    let mut affected =
        Vec::from_iter(document.lineage(parent).filter(|&id| finds_own_direction(document, id)));
    if quirky_container(document, parent).is_some() {
        let is_old = |id: &NodeId| {
            !inserted.contains(id)
                && !matches!(document.html_tag(*id), None | Some("link" | "script" | "style"))
        };
        affected.extend(document.children(parent).find(is_old));
        affected.extend(document.children_reversed(parent).find(is_old));
    }
    affected
}

fn quirky_container(document: &Document, id: NodeId) -> Option<&str> {
    document.html_tag(id).filter(|tag| document.quirks && matches!(*tag, "body" | "td" | "th"))
}

fn finds_own_direction(document: &Document, id: NodeId) -> bool {
    let auto = |dir: &str| dir.eq_ignore_ascii_case("auto");
    document.attribute(id, "dir").map_or(document.html_tag(id) == Some("bdi"), auto)
}

/// The first letter decides: <https://html.spec.whatwg.org/#auto-directionality>
fn is_right_to_left(document: &Document, id: NodeId) -> bool {
    let first = document.subtree(id).find_map(|node| match document.data(node) {
        NodeData::Text(text) => text.chars().find(|character| character.is_alphabetic()),
        _ => None,
    });
    // Unicode keeps these blocks for Hebrew, Arabic and the other scripts that run that way.
    first.is_some_and(|letter| {
        matches!(u32::from(letter), 0x590..0x900 | 0xfb1d..0xfe00 | 0xfe70..0xff00 | 0x10800..0x11000 | 0x1e800..0x1f000)
    })
}
