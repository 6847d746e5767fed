//! From nodes back to text: as HTML for script, and as an outline for people.

use html5ever::serialize::{HtmlSerializer, SerializeOpts, Serializer, TraversalScope};

use crate::TreeLine;
use crate::dom::tree::Step;
use crate::{Detail, Document, NodeData, NodeId};

impl Document {
    /// The HTML of the children of `id`.
    pub fn inner_html(&self, id: NodeId) -> String {
        let parent = self.element(id).map(|element| element.name.clone());
        self.serialize(self.children(self.contents(id)), TraversalScope::ChildrenOnly(parent))
    }

    /// The HTML of `id` and its children.
    pub fn outer_html(&self, id: NodeId) -> String {
        self.serialize([id].into_iter(), TraversalScope::IncludeNode)
    }

    fn serialize(
        &self,
        roots: impl Iterator<Item = NodeId>,
        traversal_scope: TraversalScope,
    ) -> String {
        let options = SerializeOpts { traversal_scope, ..Default::default() };
        let mut out = HtmlSerializer::new(Vec::new(), options);
        self.walk(roots, |step| {
            let written = match step {
                Step::Enter(id) => match self.data(id) {
                    NodeData::Element(element) => {
                        let attributes =
                            element.attributes.iter().map(|(name, value)| (name, &**value));
                        out.start_elem(element.name.clone(), attributes)
                    }
                    NodeData::Text(text) => out.write_text(text),
                    NodeData::Comment(text) => match self.detail(id) {
                        Some(Detail::Instruction { target }) => {
                            out.write_processing_instruction(target, text)
                        }
                        _ => out.write_comment(text),
                    },
                    NodeData::Doctype(name) => out.write_doctype(name),
                    NodeData::Document | NodeData::Fragment => Ok(()),
                },
                Step::Leave(id) => {
                    self.element(id).map_or(Ok(()), |e| out.end_elem(e.name.clone()))
                }
            };
            written.is_ok()
        });
        String::from_utf8_lossy(&out.writer).into_owned()
    }

    /// The page as an indented outline, one node to a line, without text that is all white space.
    pub fn dump(&self) -> String {
        crate::outline::indented(&self.outline())
    }

    /// The lines of [`dump`](Self::dump), each with its node.
    pub fn outline(&self) -> Vec<TreeLine> {
        let (mut out, mut depth) = (Vec::new(), 0);
        self.walk([NodeId::DOCUMENT].into_iter(), |step| {
            let Step::Enter(id) = step else {
                depth -= 1;
                return true;
            };
            let line = match self.data(id) {
                NodeData::Text(text) if text.trim_ascii().is_empty() => return false,
                NodeData::Text(text) => format!("{text:?}"),
                NodeData::Comment(text) => format!("<!-- {} -->", text.trim().escape_debug()),
                NodeData::Doctype(name) => format!("<!DOCTYPE {name}>"),
                NodeData::Document | NodeData::Fragment => "#document".into(),
                NodeData::Element(element) => {
                    let attributes =
                        element.attributes().map(|(name, value)| format!(" {name}={value:?}"));
                    format!("<{}{}>", element.local_name(), attributes.collect::<String>())
                }
            };
            out.push(TreeLine { depth, text: line, node: id });
            depth += 1;
            true
        });
        out
    }
}
