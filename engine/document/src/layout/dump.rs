//! The render tree as text: one box to a line, with its place on the page.

use kurbo::Rect;

use super::tree::{BoxId, BoxTree, Kind, Part};
use crate::css::computed::keywords::Keyword;
use crate::{Document, TreeLine};

impl BoxTree {
    pub(crate) fn outline(&self, document: &Document) -> Vec<TreeLine> {
        let (mut lines, mut pending) = (Vec::new(), vec![(BoxId::VIEWPORT, 0)]);
        while let Some((id, depth)) = pending.pop() {
            let (this, rect) = (&self[id], self.resting_place(id));
            let corner = rect.origin() - this.border_box().origin();
            let mut line = |name: String, rect: Rect| {
                let [x, y, w, h] = [rect.x0, rect.y0, rect.width(), rect.height()]
                    .map(|v| (v * 100.0).round() / 100.0 + 0.0);
                let text = format!("{name} at {x},{y} size {w}x{h}");
                lines.push(TreeLine { depth, text, node: this.node });
            };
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
            pending.extend(this.children.iter().rev().map(|&child| (child, depth + 1)));
        }
        lines
    }

    /// Such as `li#first.done::before`.
    pub(crate) fn label(&self, id: BoxId, document: &Document) -> String {
        let Some(element) = document.element(self[id].node) else { return String::new() };
        let mut label = String::from(element.local_name());
        label.extend(element.attribute("id").map(|id| format!("#{}", id.escape_debug())));
        label.extend(element.classes().map(|class| format!(".{class}")));
        label
            + match self[id].part {
                Part::Before => "::before",
                Part::After => "::after",
                Part::Marker => "::marker",
                Part::Placeholder => "::placeholder",
                Part::Own | Part::Anonymous => "",
            }
    }
}

fn word<K: Keyword>(keyword: K) -> &'static str {
    K::ALL.iter().find(|(value, _)| *value == keyword).map_or("", |(_, word)| word)
}
