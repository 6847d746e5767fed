//! `innerText`: <https://html.spec.whatwg.org/#the-innertext-idl-attribute>
//!
//! DEVIATION: there is no style system, so every element has its default `display`.

use crate::dom::tree::Step;
use crate::{Document, Element, NodeData, NodeId};

const UNRENDERED: &[&str] = &["head", "script", "style", "template", "noscript", "title", "canvas"];
const BLOCKS: &[&str] = &[
    "address",
    "article",
    "aside",
    "blockquote",
    "body",
    "caption",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "fieldset",
    "figcaption",
    "figure",
    "footer",
    "form",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "header",
    "hr",
    "li",
    "main",
    "nav",
    "ol",
    "pre",
    "section",
    "summary",
    "table",
    "tr",
    "ul",
];

/// Text with the separators that are owed before whatever comes next.
#[derive(Default)]
struct Text {
    out: String,
    owed_breaks: usize,
    owes_space: bool,
}

impl Text {
    fn push(&mut self, text: &str) {
        if !self.out.is_empty() {
            self.out.push_str(&"\n".repeat(self.owed_breaks));
            let at_edge = self.out.ends_with(['\n', '\t']) || text.starts_with(['\n', '\t']);
            if self.owes_space && !at_edge {
                self.out.push(' ');
            }
        }
        (self.owed_breaks, self.owes_space) = (0, false);
        self.out.push_str(text);
    }

    fn push_collapsed(&mut self, text: &str) {
        for (index, word) in text.split(|c: char| c.is_ascii_whitespace()).enumerate() {
            self.owes_space |= index > 0;
            if !word.is_empty() {
                self.push(word);
            }
        }
    }
}

impl Document {
    /// The text of `id` as a reader would see it.
    pub fn inner_text(&self, id: NodeId) -> String {
        if !self.is_connected(id) || self.lineage(id).any(|node| self.is_unrendered(node)) {
            return self.text_content(id);
        }
        let mut text = Text::default();
        self.walk(self.children(id), |step| {
            let (Step::Enter(node) | Step::Leave(node)) = step;
            let entering = matches!(step, Step::Enter(_));
            match (self.data(node), self.html_tag(node)) {
                _ if self.is_unrendered(node) => return false,
                (NodeData::Text(run), _) if entering => {
                    if self.lineage(node).any(|ancestor| self.html_tag(ancestor) == Some("pre")) {
                        text.push(run);
                    } else {
                        text.push_collapsed(run);
                    }
                }
                (_, Some("br")) if entering => text.push("\n"),
                (_, Some("td" | "th"))
                    if !entering && self.first_element(self.following(node)).is_some() =>
                {
                    text.push("\t")
                }
                (_, Some("p")) => text.owed_breaks = 2,
                (_, Some(tag)) if BLOCKS.contains(&tag) => {
                    text.owed_breaks = text.owed_breaks.max(1)
                }
                _ => {}
            }
            true
        });
        text.out
    }

    /// Replaces the children of `id` with `text`, with a `<br>` for each line break.
    pub fn set_inner_text(&mut self, id: NodeId, text: &str) {
        let fragment = self.create(NodeData::Fragment);
        for (index, line) in text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
            let line_break = (index > 0).then(|| NodeData::Element(Element::html("br")));
            let run = (!line.is_empty()).then(|| NodeData::Text(line.into()));
            for data in line_break.into_iter().chain(run) {
                let node = self.create(data);
                self.link(fragment, node, None);
            }
        }
        self.replace_all(id, Some(fragment));
    }

    fn is_unrendered(&self, id: NodeId) -> bool {
        self.attribute(id, "hidden").is_some()
            || self.html_tag(id).is_some_and(|tag| UNRENDERED.contains(&tag))
    }
}
