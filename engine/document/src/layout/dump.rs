//! The render tree as text: one box to a line, with its place on the page.

use kurbo::Rect;

use super::tree::{BoxId, BoxTree, Kind, Part};
use crate::css::computed::keywords::Keyword;
use crate::{Document, NodeId, TreeLine};

impl BoxTree {
    pub(crate) fn outline(&self, document: &Document) -> Vec<TreeLine> {
        let (mut lines, mut pending) = (Vec::new(), vec![(BoxId::VIEWPORT, 0)]);
        while let Some((id, depth)) = pending.pop() {
            let (this, rect) = (&self[id], self.resting_place(id));
            let corner = rect.origin() - this.border_box().origin();
            let mut line = |name: String, rect| lines.push(line_for(this.node, depth, &name, rect));
            if let Kind::Text(_) = this.kind {
                for fragment in &this.fragments {
                    fragment
                        .glyphs
                        .iter()
                        .for_each(|run| line(format!("{:?}", run.text), fragment.rect + corner));
                }
                continue;
            }
            let kind = match this.kind {
                _ if id == BoxId::VIEWPORT => "viewport",
                Kind::Lines(_) => "lines",
                Kind::Break => "break",
                Kind::Replaced(..) => "replaced",
                _ => word(this.display()),
            };
            let place = match () {
                _ if this.is_floated() => " float",
                _ if this.position() != Default::default() => {
                    &format!(" {}", word(this.position()))
                }
                _ => "",
            };
            let label = if this.part == Part::Anonymous {
                String::new()
            } else {
                format!(" {}", self.label(id, document))
            };
            line(format!("{kind}{label}{place}"), rect);
            for (below, kind, node, rect) in self.svg_outline(id) {
                let name = format!("{kind} {}", label_of(node, document));
                lines.push(line_for(node, depth + below, &name, rect + corner));
            }
            pending.extend(this.children.iter().rev().map(|&child| (child, depth + 1)));
        }
        lines
    }

    /// Such as `li#first.done::before`.
    pub(crate) fn label(&self, id: BoxId, document: &Document) -> String {
        label_of(self[id].node, document)
            + match self[id].part {
                Part::Before => "::before",
                Part::After => "::after",
                Part::Marker => "::marker",
                Part::Placeholder => "::placeholder",
                Part::Own | Part::Anonymous => "",
            }
    }
}

fn line_for(node: NodeId, depth: usize, name: &str, rect: Rect) -> TreeLine {
    let [x, y, w, h] =
        [rect.x0, rect.y0, rect.width(), rect.height()].map(|v| (v * 100.0).round() / 100.0 + 0.0);
    TreeLine { depth, text: format!("{name} at {x},{y} size {w}x{h}"), node }
}

fn label_of(node: NodeId, document: &Document) -> String {
    let Some(element) = document.element(node) else { return String::new() };
    let mut label = String::from(element.local_name());
    label.extend(element.attribute("id").map(|id| format!("#{}", id.escape_debug())));
    label.extend(element.classes().map(|class| format!(".{class}")));
    label
}

fn word<K: Keyword>(keyword: K) -> &'static str {
    K::ALL.iter().find(|(value, _)| *value == keyword).map_or("", |(_, word)| word)
}
