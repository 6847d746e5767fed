//! The other files that `<use>` shows parts of, such as a sheet of icons:
//! <https://svgwg.org/svg2-draft/linking.html#processingURL-fetch>
//!
//! Each is a document beside the page, which script cannot reach, and which lives as long as the page.

use url::Url;

use crate::{Document, Format, NodeId, decode_text, parse_xml_document};

impl Document {
    /// Parses `file` as the one at `url`. Returns what the user should be told about it, if anything.
    pub fn add_svg_file(&mut self, url: Url, file: &[u8]) -> Option<&'static str> {
        let format = Format::of_xml("image/svg+xml")?;
        let parsed = parse_xml_document(self, &decode_text(file, encoding_rs::UTF_8), format);
        if !parsed.is_well_formed {
            return Some("it is not well-formed XML");
        }
        self.svg_files.insert(url, parsed.root);
        let has_sheet = self.subtree(parsed.root).any(|id| self.is_style_element(id));
        has_sheet.then_some("its <style> elements are ignored")
    }

    /// Whether `id` is in one of those files, where the page's style sheets do not reach.
    pub(crate) fn is_in_svg_file(&self, id: NodeId) -> bool {
        self.owner(id) != NodeId::DOCUMENT
    }
}
