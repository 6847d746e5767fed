//! The boxes that elements and text generate, in an arena.

use std::ops::{Index, IndexMut};
use std::rc::Rc;
use std::sync::Arc;

use browserlab_raster::GlyphRun;
use kurbo::{Rect, Vec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use taffy::{Baselines, DetailedLayoutInfo, Point, Size};

use super::CollapsedBorder;
use super::cache::Cache;
use super::controls::Widget;
use super::inline::Paragraph;
use crate::NodeId;
use crate::style::ElementStyle;
use crate::style::computed::{ComputedStyle, FrameStyle};
use crate::style::keywords::{Display, Float, ListStyleType, Overflow, Position};

/// A length for each side of a box.
pub(crate) type Edges = taffy::Rect<f32>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct BoxId(pub(super) u32);

impl BoxId {
    /// The initial containing block, at the root.
    pub(crate) const VIEWPORT: Self = Self(0);
}

/// Which of its element's styles a box has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Own,
    Before,
    After,
    Marker,
    Placeholder,
    /// None: it inherits what it can, and draws nothing.
    Anonymous,
}

impl Part {
    pub(super) fn of(self, style: &ElementStyle) -> Option<&Rc<ComputedStyle>> {
        match self {
            Self::Own => Some(&style.own),
            Self::Before => style.before.as_ref(),
            Self::After => style.after.as_ref(),
            Self::Marker => style.marker.as_ref(),
            Self::Placeholder => style.placeholder.as_ref(),
            Self::Anonymous => None,
        }
    }
}

/// How a box lays out what is inside it.
pub(crate) enum Kind {
    /// One child below the other.
    Block,
    Flex,
    Grid,
    Table,
    /// A row, a column or a group of either, which its table places.
    TablePart,
    /// Holds a run of inline content, and breaks it into lines. It is shaped on first use.
    Lines(Option<Box<Paragraph>>),
    /// Wraps with its text. Where a block cuts it in two, each half lacks one edge.
    Inline {
        has_start: bool,
        has_end: bool,
    },
    Text(String),
    /// `<br>`.
    Break,
    /// Has a size of its own, and content that CSS does not lay out.
    Replaced(Natural, Content),
}

/// The size that replaced content asks for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Natural {
    pub(crate) size: Size<f32>,
    pub(crate) keeps_ratio: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Content {
    /// An image or a canvas.
    Pixels,
    Widget(Widget),
    /// A list marker that is a shape.
    Bullet(ListStyleType),
    /// Something that this engine does not draw, such as a video.
    Nothing,
}

/// The part of an inline box or of text that is on one line, placed within the [`Kind::Lines`].
pub(crate) struct Fragment {
    /// Its border box.
    pub(crate) rect: Rect,
    pub(crate) baseline: f32,
    pub(crate) glyphs: Option<Arc<GlyphRun>>,
    /// Whether its box's left and right edges are on this line.
    pub(crate) edges: [bool; 2],
}

pub(crate) struct LayoutBox {
    /// The element that it belongs to. For text, that is the parent.
    pub(crate) node: NodeId,
    pub(crate) part: Part,
    pub(crate) style: Rc<ComputedStyle>,
    pub(crate) kind: Kind,
    pub(crate) parent: Option<BoxId>,
    pub(crate) children: Vec<BoxId>,
    /// A list item's number.
    pub(super) ordinal: i32,
    /// The columns and rows that a cell takes.
    pub(super) span: Size<u16>,
    /// Whether it is a button, a legend or the like, which is only as wide as its content.
    pub(super) shrinks: bool,
    /// Whether it is a `<bdo>`, whose text all runs its way.
    pub(super) overrides_direction: bool,
    /// Whether it is the marker that hangs outside a list item.
    pub(super) hangs: bool,
    /// Whether it is the legend that sits on a fieldset's border.
    pub(crate) is_legend: bool,

    /// Its size, and its place relative to its [anchor](BoxTree::anchor).
    pub(crate) layout: taffy::Layout,
    pub(crate) fragments: Vec<Fragment>,
    pub(crate) collapsed_borders: Option<Box<taffy::Rect<CollapsedBorder>>>,
    pub(super) baselines: Baselines,
    /// How far a cell's content is pushed down, to the baseline of its row.
    pub(super) baseline_shift: f32,
    /// Set while the height of its content is measured.
    pub(super) ignores_ratio: bool,
    /// Its `min-width` and `max-width` in pixels, where they are keywords such as `min-content`.
    pub(super) measured_limits: [Option<f32>; 2],
    /// For a box that is out of flow, its containing block.
    pub(super) container: Option<BoxId>,
    /// The out-of-flow boxes whose containing block it is.
    pub(super) contained: Vec<BoxId>,
    /// Whether it has descendants whose containing block is outside it.
    pub(crate) leaks: bool,
    pub(super) grid: DetailedLayoutInfo,
    pub(super) cache: Cache,

    /// All that it and its descendants draw, relative to its own corner.
    pub(crate) ink: Rect,
    /// How far its content reaches, which is how far it could scroll.
    pub(super) content: Rect,
    /// Whether a descendant may move without a layout, and so leave that ink.
    pub(crate) roams: bool,
    pub(super) has_stale_bounds: bool,
}

impl LayoutBox {
    pub(super) fn new(node: NodeId, part: Part, style: Rc<ComputedStyle>, kind: Kind) -> Self {
        Self {
            node,
            part,
            style,
            kind,
            parent: None,
            children: Vec::new(),
            ordinal: 0,
            span: Size { width: 1, height: 1 },
            shrinks: false,
            overrides_direction: false,
            hangs: false,
            is_legend: false,
            layout: taffy::Layout::new(),
            fragments: Vec::new(),
            collapsed_borders: None,
            baselines: Baselines::NONE,
            baseline_shift: 0.0,
            ignores_ratio: false,
            measured_limits: [None; 2],
            container: None,
            contained: Vec::new(),
            leaks: false,
            grid: DetailedLayoutInfo::None,
            cache: Cache::default(),
            ink: Rect::ZERO,
            content: Rect::ZERO,
            roams: false,
            has_stale_bounds: true,
        }
    }

    /// Whether it has fragments on lines in place of one rectangle.
    pub(crate) fn is_fragmented(&self) -> bool {
        matches!(self.kind, Kind::Inline { .. } | Kind::Text(_) | Kind::Break)
    }

    pub(crate) fn is_table_part(&self) -> bool {
        matches!(self.kind, Kind::TablePart)
    }

    /// Whether its style describes it, as opposed to being borrowed from its parent.
    pub(crate) fn is_styled(&self) -> bool {
        self.part != Part::Anonymous && !matches!(self.kind, Kind::Text(_) | Kind::Break)
    }

    /// Whether it is its element's one box, which outlives changes to the boxes around it.
    pub(super) fn is_principal(&self) -> bool {
        self.part == Part::Own && !self.is_fragmented()
    }

    pub(crate) fn display(&self) -> Display {
        match (&self.kind, self.style.frame.display) {
            _ if self.is_fragmented() => Display::Inline,
            (Kind::Block, Display::Inline) if self.shrinks => Display::InlineBlock,
            (Kind::Block, Display::Inline) => Display::Block,
            (_, display) => display,
        }
    }

    pub(crate) fn position(&self) -> Position {
        if self.is_styled() { self.style.frame.position } else { Position::Static }
    }

    pub(crate) fn is_out_of_flow(&self) -> bool {
        matches!(self.position(), Position::Absolute | Position::Fixed)
    }

    pub(crate) fn is_floated(&self) -> bool {
        self.is_styled() && self.style.frame.float != Float::None && !self.is_out_of_flow()
    }

    pub(crate) fn is_inline_level(&self) -> bool {
        self.display().is_inline_level()
    }

    /// Whether it starts a coordinate space, which also makes it contain all positioned boxes.
    pub(crate) fn is_transformed(&self) -> bool {
        let effects = &self.style.effects;
        let may_move = effects.will_change.transform || effects.animating.transform;
        !self.is_fragmented()
            && (!effects.transform.is_empty() || effects.perspective.is_some() || may_move)
    }

    pub(crate) fn border(&self) -> Edges {
        match &self.collapsed_borders {
            Some(borders) => borders.map(|border| border.width / 2.0),
            None if self.is_styled() && !self.is_table_part() => self.style.frame.border_width,
            None => Edges::ZERO,
        }
    }

    /// Percentages are of the containing block's width.
    pub(super) fn padding(&self, basis: f32) -> Edges {
        let padding = self.style.frame.padding.clone();
        if self.has_padding() { padding.map(|side| side.resolve(basis)) } else { Edges::ZERO }
    }

    pub(super) fn has_padding(&self) -> bool {
        !(matches!(self.kind, Kind::Table) && self.collapsed_borders.is_some())
    }

    /// `auto` is 0.
    pub(super) fn margin(&self, basis: f32) -> Edges {
        let margin = self.style.frame.margin.clone();
        margin.map(|side| side.map_or(0.0, |length| length.resolve(basis)))
    }

    /// Its border box, relative to its own corner.
    pub(crate) fn border_box(&self) -> Rect {
        if self.is_fragmented() {
            let rects = self.fragments.iter().map(|fragment| fragment.rect);
            return rects.reduce(|a, b| a.union(b)).unwrap_or_default();
        }
        Rect::new(0.0, 0.0, self.layout.size.width.into(), self.layout.size.height.into())
    }

    pub(crate) fn padding_box(&self) -> Rect {
        inside(self.border_box(), self.layout.border)
    }

    pub(crate) fn content_box(&self) -> Rect {
        inside(self.padding_box(), self.layout.padding)
    }

    pub(crate) fn location(&self) -> Vec2 {
        Vec2::new(self.layout.location.x.into(), self.layout.location.y.into())
    }
}

/// What is left of `rect` within `edges`.
pub(crate) fn inside(rect: Rect, edges: Edges) -> Rect {
    let edges = edges.map(f64::from);
    let (x0, y0) = (rect.x0 + edges.left, rect.y0 + edges.top);
    Rect::new(x0, y0, (rect.x1 - edges.right).max(x0), (rect.y1 - edges.bottom).max(y0))
}

/// The boxes of an element, with the style that they were made from.
pub(super) struct Generated {
    pub(super) style: ElementStyle,
    pub(super) boxes: SmallVec<[BoxId; 1]>,
}

pub(crate) struct BoxTree {
    boxes: Vec<LayoutBox>,
    free: Vec<BoxId>,
    pub(super) generated: FxHashMap<NodeId, Generated>,
    pub(crate) viewport: Size<f32>,
    /// How far each element, and the document, has been asked to scroll.
    pub(crate) scroll_offsets: FxHashMap<NodeId, Vec2>,
    /// The root or the body, whose `overflow` applies to the viewport in its place.
    pub(super) overflow_donor: Option<(NodeId, Point<Overflow>)>,
    pub(super) plain_frame: Rc<FrameStyle>,
    /// The root element and the body.
    pub(super) page_nodes: [Option<NodeId>; 2],
    pub(crate) quirks: bool,
}

impl BoxTree {
    pub(crate) fn new(viewport: Size<f32>) -> Self {
        let style = Rc::new(ComputedStyle::anonymous(&ComputedStyle::initial(), Display::FlowRoot));
        Self {
            boxes: vec![LayoutBox::new(NodeId::DOCUMENT, Part::Anonymous, style, Kind::Block)],
            free: Vec::new(),
            generated: FxHashMap::default(),
            viewport,
            scroll_offsets: FxHashMap::default(),
            overflow_donor: None,
            plain_frame: ComputedStyle::anonymous(&ComputedStyle::initial(), Display::Block).frame,
            page_nodes: [None; 2],
            quirks: false,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.boxes.len() - self.free.len()
    }

    pub(super) fn add(&mut self, new: LayoutBox) -> BoxId {
        let Some(id) = self.free.pop() else {
            self.boxes.push(new);
            return BoxId(self.boxes.len() as u32 - 1);
        };
        self[id] = new;
        id
    }

    pub(super) fn adopt(&mut self, parent: BoxId, children: Vec<BoxId>) {
        for &child in &children {
            self[child].parent = Some(parent);
        }
        self[parent].children = children;
    }

    /// Frees one box, and returns the children that no other box has adopted meanwhile.
    pub(super) fn remove(&mut self, id: BoxId) -> Vec<BoxId> {
        let blank =
            LayoutBox::new(self[id].node, Part::Anonymous, self[id].style.clone(), Kind::Break);
        let LayoutBox { node, mut children, .. } = std::mem::replace(&mut self[id], blank);
        self.free.push(id);
        if let Some(generated) = self.generated.get_mut(&node) {
            generated.boxes.retain(|other| *other != id);
            if generated.boxes.is_empty() {
                self.generated.remove(&node);
            }
        }
        children.retain(|&child| self[child].parent == Some(id));
        children
    }

    /// One box, or several for an inline element that blocks have cut up.
    pub(crate) fn boxes_of(&self, node: NodeId) -> &[BoxId] {
        self.generated.get(&node).map_or(&[], |generated| &generated.boxes)
    }

    /// `id` and its ancestors, nearest first.
    pub(crate) fn lineage(&self, id: BoxId) -> impl Iterator<Item = BoxId> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    /// The box that the location of `id` is relative to, and that scrolls and clips it.
    pub(crate) fn anchor(&self, id: BoxId) -> Option<BoxId> {
        if self[id].is_out_of_flow() { self[id].container } else { self[id].parent }
    }

    /// The `overflow` that takes effect on `id`.
    pub(crate) fn overflow(&self, id: BoxId) -> Point<Overflow> {
        let this = &self[id];
        let is_donor =
            this.part == Part::Own && self.overflow_donor.is_some_and(|(n, _)| n == this.node);
        if is_donor || this.is_fragmented() || this.is_table_part() {
            Point { x: Overflow::Visible, y: Overflow::Visible }
        } else {
            this.style.frame.overflow
        }
    }

    /// The `overflow` that decides whether the wheel and the keys scroll `id`.
    pub(crate) fn overflow_for_user(&self, id: BoxId) -> Point<Overflow> {
        self.overflow_donor
            .filter(|_| id == BoxId::VIEWPORT)
            .map_or(self.overflow(id), |donor| donor.1)
    }

    /// The block that follows the lines on which `inline` is.
    pub(crate) fn block_after(&self, inline: BoxId) -> Option<BoxId> {
        let lines = self.lineage(inline).find(|&id| !self[id].is_fragmented())?;
        self[self[lines].parent?].children.iter().copied().skip_while(|&id| id != lines).nth(1)
    }

    pub(crate) fn is_scroll_container(&self, id: BoxId) -> bool {
        !matches!(self.overflow(id).x, Overflow::Visible | Overflow::Clip)
    }

    /// Makes `id` and its ancestors lay themselves out anew.
    pub(super) fn needs_layout(&mut self, id: BoxId) {
        let mut next = Some(id);
        while let Some(id) = next {
            self[id].cache.clear();
            next = self[id].parent;
        }
    }
}

impl Index<BoxId> for BoxTree {
    type Output = LayoutBox;

    fn index(&self, id: BoxId) -> &LayoutBox {
        &self.boxes[id.0 as usize]
    }
}

impl IndexMut<BoxId> for BoxTree {
    fn index_mut(&mut self, id: BoxId) -> &mut LayoutBox {
        &mut self.boxes[id.0 as usize]
    }
}
