//! Box generation: from elements and text to boxes. <https://drafts.csswg.org/css-display/#intro>
//!
//! A box gets all its children at once. Inline and anonymous boxes are made anew each time, since they
//! depend on their neighbours. The *principal box* of a child element, which is the one that stands for
//! the element itself, is reused along with its subtree and its cached layout.

use std::rc::Rc;

use taffy::Size;

use super::ImageStore;
use super::marker::Numbering;
use super::tree::{BoxId, BoxTree, Generated, Kind, LayoutBox, Part};
use crate::css::computed::ComputedStyle;
use crate::css::computed::keywords::{Display, Position};
use crate::css::computed::values::ContentItem;
use crate::style::ElementStyle;
use crate::text::ZERO_WIDTH_SPACE;
use crate::{Document, Fonts, NodeData, NodeId, Styles};

/// Elements nested deeper than this are not drawn, because layout and paint recurse.
const MAX_DEPTH: usize = 1024;
/// HTML's limits: <https://html.spec.whatwg.org/multipage/tables.html#attr-tdth-colspan>
const MAX_COLUMN_SPAN: i32 = 1000;
const MAX_ROW_SPAN: i32 = 65_534;

pub(crate) struct Builder<'a> {
    pub(crate) tree: &'a mut BoxTree,
    pub(crate) document: &'a Document,
    pub(crate) styles: &'a Styles,
    pub(crate) fonts: &'a mut Fonts,
    pub(crate) images: &'a dyn ImageStore,
    /// What the user should be told.
    pub(crate) warnings: &'a mut Vec<String>,
}

impl Builder<'_> {
    /// Gives a box that is already in the tree new children.
    pub(super) fn rebuild_children(&mut self, id: BoxId) {
        let mut detached = self.detach_children(id);
        let depth = self.document.flat_lineage(self.tree[id].node).count() - 1;
        self.build_children(id, depth);
        // Those that were reused have a parent again.
        detached.retain(|&child| self.tree[child].parent.is_none());
        self.tree.remove_subtrees(detached);
        self.tree.needs_layout(id);
    }

    /// Frees the inline and anonymous boxes below `id`, and returns the principal boxes that they held.
    fn detach_children(&mut self, id: BoxId) -> Vec<BoxId> {
        let mut stack = std::mem::take(&mut self.tree[id].children);
        let mut principals = Vec::new();
        while let Some(child) = stack.pop() {
            if self.tree[child].is_principal() {
                self.tree[child].parent = None;
                principals.push(child);
            } else {
                stack.extend(self.tree.remove(child));
            }
        }
        principals
    }

    /// `depth` is that of the box's element in the document.
    fn build_children(&mut self, id: BoxId, depth: usize) {
        let is_replaced = self.fill_replaced(id);
        if !is_replaced {
            let mut children = Vec::new();
            self.generate_contents(self.tree[id].node, depth, &mut children);
            self.attach_children(id, children);
        }
    }

    /// Appends the boxes for all that is inside `parent`, from its `::before` to its `::after`.
    fn generate_contents(&mut self, parent: NodeId, depth: usize, out: &mut Vec<BoxId>) {
        self.generate_numbered(parent, &mut self.numbering(parent), depth, out);
    }

    /// The same, with list items that go on from `numbering`, as those in a slot do.
    fn generate_numbered(
        &mut self,
        parent: NodeId,
        numbering: &mut Numbering,
        depth: usize,
        out: &mut Vec<BoxId>,
    ) {
        let (document, styles) = (self.document, self.styles);
        // A closed `<details>` shows nothing but its summary.
        let is_closed = document.html_tag(parent) == Some("details")
            && document.attribute(parent, "open").is_none();
        let summary = if is_closed { document.child_with_tag(parent, "summary") } else { None };

        self.generate_pseudo_element(parent, Part::Before, out);
        for child in document.flat_children(parent) {
            if is_closed && summary != Some(child) {
                continue;
            }
            match document.data(child) {
                NodeData::Text(text) if !text.is_empty() => {
                    let Some(style) = styles.get(parent) else { continue };
                    let id = self.text(parent, Part::Own, &style.own, text.clone());
                    self.tree[id].text_node = Some(child);
                    out.push(id);
                }
                NodeData::Element(_) if depth >= MAX_DEPTH => {
                    self.warn(format!("elements nested more than {MAX_DEPTH} deep are not drawn"));
                }
                // SVG's other elements mean nothing outside an `<svg>`.
                NodeData::Element(element) if element.svg_tag().is_some_and(|tag| tag != "svg") => {
                }
                NodeData::Element(element) => {
                    let Some(style) = styles.get(child) else { continue };
                    let ordinal = numbering.next(element, &style.own);
                    self.generate_element(child, style, ordinal, numbering, depth + 1, out);
                }
                _ => {}
            }
        }
        self.generate_pseudo_element(parent, Part::After, out);
    }

    /// Appends the boxes of one element, which may be none, one or several:
    /// <https://drafts.csswg.org/css-display/#the-display-properties>
    fn generate_element(
        &mut self,
        node: NodeId,
        style: &ElementStyle,
        ordinal: i32,
        numbering: &mut Numbering,
        depth: usize,
        out: &mut Vec<BoxId>,
    ) {
        if let [id] = *self.tree.boxes_of(node)
            && self.is_reusable(id)
            && self.tree[id].ordinal == ordinal
        {
            out.push(id);
            return;
        }
        self.tree.generated.remove(&node);
        match (style.own.geometry.display, self.document.html_tag(node)) {
            (Display::None, _) => {}
            (Display::Contents, _) => self.generate_numbered(node, numbering, depth, out),
            (_, Some("br")) => out.push(self.add_element_box(node, style, Kind::Break)),
            (_, Some("wbr")) => {
                out.push(self.text(node, Part::Own, &style.own, ZERO_WIDTH_SPACE.into()));
            }
            (Display::Inline, _) if !self.is_atomic(node) => {
                self.generate_inline(node, style, depth, out);
            }
            _ => out.push(self.generate_principal_box(node, style, ordinal, depth)),
        }
    }

    /// The one box of a `<foreignObject>`, which has no neighbours that could bear on it.
    pub(super) fn generate_alone(&mut self, node: NodeId, style: &ElementStyle) -> BoxId {
        if let [id] = *self.tree.boxes_of(node) {
            return id;
        }
        let depth = self.document.flat_lineage(node).count() - 1;
        self.generate_principal_box(node, style, 0, depth)
    }

    /// Whether `id` stays the same kind of box whatever its children are.
    pub(super) fn is_reusable(&self, id: BoxId) -> bool {
        let this = &self.tree[id];
        this.is_principal()
            && (this.style.geometry.display != Display::Inline || this.is_shrink_to_fit)
    }

    fn generate_principal_box(
        &mut self,
        node: NodeId,
        style: &ElementStyle,
        ordinal: i32,
        depth: usize,
    ) -> BoxId {
        let (display, tag) = (style.own.geometry.display, self.document.html_tag(node));
        let kind = match kind_of(display) {
            // Its items go in an anonymous box below its legend.
            Kind::Flex | Kind::Grid if tag == Some("fieldset") => Kind::Block,
            kind => kind,
        };
        let id = self.add_element_box(node, style, kind);
        self.tree[id].ordinal = ordinal;
        self.tree[id].span = self.span(node);
        self.tree[id].is_shrink_to_fit = display == Display::Inline || tag == Some("button");
        self.build_children(id, depth);
        id
    }

    /// A block inside an inline element splits it in two, and becomes the sibling of both halves:
    /// <https://drafts.csswg.org/css2/#anonymous-block-level>
    fn generate_inline(
        &mut self,
        node: NodeId,
        style: &ElementStyle,
        depth: usize,
        out: &mut Vec<BoxId>,
    ) {
        let mut children = Vec::new();
        self.generate_contents(node, depth, &mut children);

        // DEVIATION: one that moves or fades its blocks has to stay their parent, so it is a block.
        let moves_or_fades = style.own.geometry.position != Position::Static
            || style.own.effects.opacity < 1.0
            || style.own.compositing.has_effect();
        if moves_or_fades && children.iter().any(|&child| !self.tree[child].fits_on_a_line()) {
            let id = self.add_element_box(node, style, Kind::Block);
            self.attach_children(id, children);
            out.push(id);
            return;
        }

        let mut run = Vec::new();
        let mut has_start = true;
        for child in children {
            if self.tree[child].fits_on_a_line() {
                run.push(child);
            } else {
                let kind = Kind::Inline { has_start, has_end: false };
                out.push(self.add_inline_box(node, style, kind, std::mem::take(&mut run)));
                out.push(child);
                has_start = false;
            }
        }
        out.push(self.add_inline_box(node, style, Kind::Inline { has_start, has_end: true }, run));
    }

    fn add_inline_box(
        &mut self,
        node: NodeId,
        style: &ElementStyle,
        kind: Kind,
        children: Vec<BoxId>,
    ) -> BoxId {
        let id = self.add_element_box(node, style, kind);
        self.tree[id].overrides_direction = self.document.html_tag(node) == Some("bdo");
        self.tree.adopt(id, children);
        id
    }

    /// `::before` or `::after`: <https://drafts.csswg.org/css-pseudo-4/#generated-content>
    fn generate_pseudo_element(&mut self, node: NodeId, part: Part, out: &mut Vec<BoxId>) {
        let Some(style) = self.styles.get(node).and_then(|style| part.of(style)) else { return };
        let Some(content) = &style.geometry.content else { return };
        let display = style.geometry.display;
        if display == Display::None {
            return;
        }
        let text = self.generated_text(node, content);
        let children =
            if text.is_empty() { Vec::new() } else { vec![self.text(node, part, style, text)] };
        if display == Display::Contents {
            out.extend(children);
            return;
        }
        let id = self.tree.add(LayoutBox::new(node, part, style.clone(), kind_of(display)));
        if display == Display::Inline {
            self.tree[id].kind = Kind::Inline { has_start: true, has_end: true };
            self.tree.adopt(id, children);
        } else {
            self.attach_children(id, children);
        }
        out.push(id);
    }

    fn generated_text(&self, node: NodeId, content: &[ContentItem]) -> String {
        String::from_iter(content.iter().map(|item| match item {
            ContentItem::Text(text) => text.as_str(),
            ContentItem::Attribute(name) => self.document.attribute(node, name).unwrap_or_default(),
            ContentItem::OpenQuote => "“",
            ContentItem::CloseQuote => "”",
        }))
    }

    pub(super) fn text(
        &mut self,
        node: NodeId,
        part: Part,
        style: &Rc<ComputedStyle>,
        text: String,
    ) -> BoxId {
        self.tree.add(LayoutBox::new(node, part, style.clone(), Kind::Text(text)))
    }

    /// Makes a box that [`BoxTree::boxes_of`] finds under `node`.
    fn add_element_box(&mut self, node: NodeId, style: &ElementStyle, kind: Kind) -> BoxId {
        let id = self.tree.add(LayoutBox::new(node, Part::Own, style.own.clone(), kind));
        self.request_images(style);
        let none_yet = || Generated { style: style.clone(), boxes: Default::default() };
        self.tree.generated.entry(node).or_insert_with(none_yet).boxes.push(id);
        id
    }

    /// A background or a mask is fetched once it belongs to a box, in sight or not.
    pub(super) fn request_images(&self, style: &ElementStyle) {
        let styles = [Some(&style.own), style.before.as_ref(), style.after.as_ref()];
        for image in styles.into_iter().flatten().flat_map(|style| style.images()) {
            if let Some((url, _)) = image.file(self.tree.pixel_ratio) {
                self.images.image_at(url);
            }
        }
    }

    /// The columns and rows that a cell or a `<col>` takes.
    pub(super) fn span(&self, node: NodeId) -> Size<u16> {
        let read = |name| self.number(node, name).unwrap_or(1);
        let (columns, rows) = match self.document.html_tag(node) {
            Some("td" | "th") => (read("colspan"), read("rowspan")),
            Some("col" | "colgroup") => (read("span"), 1),
            _ => (1, 1),
        };
        // `rowspan=0` means all the remaining rows.
        let rows = if rows == 0 { MAX_ROW_SPAN } else { rows.clamp(1, MAX_ROW_SPAN) };
        Size { width: columns.clamp(1, MAX_COLUMN_SPAN) as u16, height: rows as u16 }
    }

    pub(super) fn number(&self, node: NodeId, attribute: &str) -> Option<i32> {
        self.document.attribute(node, attribute)?.trim().parse().ok()
    }

    pub(super) fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

/// The layout that the *inner display type* asks for:
/// <https://drafts.csswg.org/css-display/#inner-model>
pub(super) fn kind_of(display: Display) -> Kind {
    use Display::*;
    match display {
        Flex | InlineFlex => Kind::Flex,
        Grid | InlineGrid => Kind::Grid,
        Table | InlineTable => Kind::Table,
        TableHeaderGroup | TableRowGroup | TableFooterGroup | TableRow | TableColumnGroup
        | TableColumn => Kind::TablePart,
        _ => Kind::Block,
    }
}
