//! Making boxes for elements: <https://drafts.csswg.org/css-display/#intro>
//!
//! A box is filled with children as a whole. Inline and anonymous boxes are made anew each time.
//! The principal boxes of child elements are kept, with all the layout that they remember.

use std::rc::Rc;

use taffy::Size;

use super::ImageStore;
use super::tree::{BoxId, BoxTree, Generated, Kind, LayoutBox, Part};
use crate::css::computed::ComputedStyle;
use crate::css::computed::keywords::{Display, Position};
use crate::css::computed::values::{ContentItem, Image};
use crate::style::ElementStyle;
use crate::{Document, Fonts, NodeData, NodeId, Styles};

/// Elements nested deeper than this are not drawn, because layout and paint recurse.
const MAX_DEPTH: usize = 1024;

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
    pub(super) fn refill(&mut self, id: BoxId) {
        let mut old = std::mem::take(&mut self.tree[id].children);
        let mut principals = Vec::new();
        while let Some(child) = old.pop() {
            if self.tree[child].is_principal() {
                self.tree[child].parent = None;
                principals.push(child);
            } else {
                old.extend(self.tree.remove(child));
            }
        }
        self.fill(id, self.document.lineage(self.tree[id].node).count() - 1);
        principals.retain(|&child| self.tree[child].parent.is_none());
        while let Some(unused) = principals.pop() {
            principals.extend(self.tree.remove(unused));
        }
        self.tree.needs_layout(id);
    }

    fn fill(&mut self, id: BoxId, depth: usize) {
        let node = self.tree[id].node;
        if !self.fill_replaced(id) {
            let mut children = Vec::new();
            self.generate_contents(node, depth, &mut children);
            self.arrange(id, children);
        }
    }

    /// Appends the boxes for all that is inside `parent`, from its `::before` to its `::after`.
    fn generate_contents(&mut self, parent: NodeId, depth: usize, out: &mut Vec<BoxId>) {
        let (document, style) = (self.document, self.styles.get(parent));
        let is_closed = document.html_tag(parent) == Some("details")
            && document.attribute(parent, "open").is_none();
        let only = is_closed.then(|| document.child_with_tag(parent, "summary"));
        let mut numbering = self.numbering(parent);

        self.generate_pseudo(parent, Part::Before, out);
        for child in document.children(parent).filter(|&n| only.is_none_or(|only| only == Some(n)))
        {
            match (document.data(child), style, self.styles.get(child)) {
                (NodeData::Text(text), Some(style), _) if !text.is_empty() => {
                    out.push(self.text(parent, Part::Own, &style.own, text.clone()));
                }
                (NodeData::Element(_), ..) if depth >= MAX_DEPTH => {
                    self.warn(format!("elements nested more than {MAX_DEPTH} deep are not drawn"));
                }
                (NodeData::Element(element), _, Some(style)) => {
                    let ordinal = numbering.next(element, &style.own);
                    self.generate_element(child, style, ordinal, depth + 1, out);
                }
                _ => {}
            }
        }
        self.generate_pseudo(parent, Part::After, out);
    }

    fn generate_element(
        &mut self,
        node: NodeId,
        style: &ElementStyle,
        ordinal: i32,
        depth: usize,
        out: &mut Vec<BoxId>,
    ) {
        let display = style.own.frame.display;
        if let [id] = *self.tree.boxes_of(node)
            && self.is_kept(id)
            && self.tree[id].ordinal == ordinal
        {
            return out.push(id);
        }
        self.tree.generated.remove(&node);
        let own = |kind| LayoutBox::new(node, Part::Own, style.own.clone(), kind);
        match (display, self.document.html_tag(node)) {
            (Display::None, _) => {}
            (Display::Contents, _) => self.generate_contents(node, depth, out),
            (_, Some("br")) => out.push(self.register(own(Kind::Break), style)),
            (_, Some("wbr")) => out.push(self.text(node, Part::Own, &style.own, "\u{200b}".into())),
            (Display::Inline, _) if !self.is_atomic(node) => {
                let mut children = Vec::new();
                self.generate_contents(node, depth, &mut children);
                self.generate_inline(node, style, children, out);
            }
            (_, tag) => {
                let mut new = own(kind_of(display));
                if tag == Some("fieldset") && matches!(new.kind, Kind::Flex | Kind::Grid) {
                    new.kind = Kind::Block;
                }
                new.ordinal = ordinal;
                new.span = self.span(node);
                new.shrinks = display == Display::Inline || tag == Some("button");
                let id = self.register(new, style);
                self.fill(id, depth);
                out.push(id);
            }
        }
    }

    /// Whether `id` stays the same kind of box whatever its children are.
    pub(super) fn is_kept(&self, id: BoxId) -> bool {
        let this = &self.tree[id];
        this.is_principal() && (this.style.frame.display != Display::Inline || this.shrinks)
    }

    /// A block inside an inline element cuts it in two, and becomes the sibling of both halves.
    fn generate_inline(
        &mut self,
        node: NodeId,
        style: &ElementStyle,
        children: Vec<BoxId>,
        out: &mut Vec<BoxId>,
    ) {
        let own = |kind| LayoutBox::new(node, Part::Own, style.own.clone(), kind);
        let blocks = Vec::from_iter(children.iter().map(|&id| !self.fits_on_a_line(id)));
        let (frame, effects) = (&style.own.frame, &style.own.effects);
        // DEVIATION: one that moves or fades its blocks has to stay their parent, so it is a block.
        if blocks.contains(&true) && (frame.position != Position::Static || effects.opacity < 1.0) {
            let id = self.register(own(Kind::Block), style);
            self.arrange(id, children);
            return out.push(id);
        }
        let (mut run, mut has_start) = (Vec::new(), true);
        let ends = children.into_iter().zip(blocks).map(Some).chain([None]);
        for next in ends {
            if let Some((child, false)) = next {
                run.push(child);
                continue;
            }
            let half =
                self.register(own(Kind::Inline { has_start, has_end: next.is_none() }), style);
            self.tree[half].overrides_direction = self.document.html_tag(node) == Some("bdo");
            self.tree.adopt(half, std::mem::take(&mut run));
            out.push(half);
            out.extend(next.map(|(block, _)| block));
            has_start = false;
        }
    }

    fn generate_pseudo(&mut self, node: NodeId, part: Part, out: &mut Vec<BoxId>) {
        let Some(style) = self.styles.get(node).and_then(|style| part.of(style)) else { return };
        let (Some(content), display) = (&style.frame.content, style.frame.display) else { return };
        if display == Display::None {
            return;
        }
        let text = String::from_iter(content.iter().map(|item| match item {
            ContentItem::Text(text) => text.as_str(),
            ContentItem::Attribute(name) => self.document.attribute(node, name).unwrap_or_default(),
            ContentItem::OpenQuote => "\u{201c}",
            ContentItem::CloseQuote => "\u{201d}",
        }));
        let children =
            Vec::from_iter((!text.is_empty()).then(|| self.text(node, part, style, text)));
        if display == Display::Contents {
            return out.extend(children);
        }
        let id = self.tree.add(LayoutBox::new(node, part, style.clone(), kind_of(display)));
        if display == Display::Inline {
            self.tree[id].kind = Kind::Inline { has_start: true, has_end: true };
            self.tree.adopt(id, children);
        } else {
            self.arrange(id, children);
        }
        out.push(id);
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

    fn register(&mut self, new: LayoutBox, style: &ElementStyle) -> BoxId {
        let (node, id) = (new.node, self.tree.add(new));
        self.request_images(style);
        let generated = || Generated { style: style.clone(), boxes: Default::default() };
        self.tree.generated.entry(node).or_insert_with(generated).boxes.push(id);
        id
    }

    /// A background is fetched once it belongs to a box, in sight or not.
    pub(super) fn request_images(&self, style: &ElementStyle) {
        let styles = [Some(&style.own), style.before.as_ref(), style.after.as_ref()];
        for image in styles.into_iter().flatten().flat_map(|style| &style.look.background_image) {
            if let Some(Image::Url(url)) = image {
                self.images.image_at(url);
            }
        }
    }

    /// The limits are HTML's.
    pub(super) fn span(&self, node: NodeId) -> Size<u16> {
        let read = |name| self.number(node, name);
        let (columns, rows) = match self.document.html_tag(node) {
            Some("td" | "th") => (read("colspan"), read("rowspan")),
            Some("col" | "colgroup") => (read("span"), None),
            _ => (None, None),
        };
        let rows = rows.map_or(1, |rows| if rows == 0 { 65_534 } else { rows.clamp(1, 65_534) });
        Size { width: columns.unwrap_or(1).clamp(1, 1000) as u16, height: rows as u16 }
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
