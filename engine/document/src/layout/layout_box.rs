//! One box of the render tree: what kind it is, and what layout has found out about it.

use std::rc::Rc;
use std::sync::Arc;

use browserlab_raster::{Filter, GlyphRun};
use kurbo::{Rect, Vec2};
use taffy::{Baselines, DetailedLayoutInfo, Size};

use super::CollapsedBorder;
use super::cache::Cache;
use super::controls::Widget;
use super::inline::Paragraph;
use super::tree::BoxId;
use crate::NodeId;
use crate::css::computed::ComputedStyle;
use crate::css::computed::compositing::FilterFunction;
use crate::css::computed::keywords::{Display, Float, ListStyleType, Position};
use crate::style::ElementStyle;

/// A length for each side of a box.
pub(crate) type Edges = taffy::Rect<f32>;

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
    /// The document of an `<iframe>`.
    Frame,
    /// The shapes of an outermost `<svg>`. With a ratio and no natural size, it fills the width it is given.
    Svg {
        has_only_ratio: bool,
    },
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
    /// For text, which of its paragraph's clusters it shows.
    pub(super) clusters: std::ops::Range<u32>,
}

pub(crate) struct LayoutBox {
    /// The element that it belongs to. For text, that is the parent.
    pub(crate) node: NodeId,
    /// For text, the node that has it, unless it is generated.
    pub(crate) text_node: Option<NodeId>,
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
    pub(super) is_shrink_to_fit: bool,
    /// Whether it is a `<bdo>`, whose text all runs its way.
    pub(super) overrides_direction: bool,
    /// Whether it is a list item's marker with `list-style-position: outside`.
    pub(super) is_outside_marker: bool,
    /// Whether it is the legend that sits on a fieldset's border.
    pub(crate) is_legend: bool,
    /// For a `<foreignObject>`, the way from its corner to that of the outermost `<svg>`.
    pub(super) svg_transform: Option<Box<kurbo::Affine>>,
    /// What its `clip-path`, `mask` and `filter` come to, if any of them names an SVG element.
    pub(crate) svg_references: Option<Box<super::svg::BoxReferences>>,

    /// Its size, and its place relative to its [container](BoxTree::container).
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
    pub(super) containing_block: Option<BoxId>,
    /// The out-of-flow boxes whose containing block it is.
    pub(super) out_of_flow_children: Vec<BoxId>,
    /// Counting only those whose containing block is outside it. They are not in its overflow.
    pub(crate) has_out_of_flow_descendants: bool,
    pub(super) grid: DetailedLayoutInfo,
    pub(super) cache: Cache,

    /// All that it and its descendants draw, relative to its own corner.
    pub(crate) ink_overflow: Rect,
    /// How far its content reaches, which is how far it could scroll.
    pub(super) scrollable_overflow: Rect,
    /// Those move without a layout, and so may leave its ink overflow.
    pub(crate) has_sticky_or_animated_descendants: bool,
    pub(super) has_stale_bounds: bool,
}

impl LayoutBox {
    pub(super) fn new(node: NodeId, part: Part, style: Rc<ComputedStyle>, kind: Kind) -> Self {
        Self {
            node,
            text_node: None,
            part,
            style,
            kind,
            parent: None,
            children: Vec::new(),
            ordinal: 0,
            span: Size { width: 1, height: 1 },
            is_shrink_to_fit: false,
            overrides_direction: false,
            is_outside_marker: false,
            is_legend: false,
            svg_transform: None,
            svg_references: None,
            layout: taffy::Layout::new(),
            fragments: Vec::new(),
            collapsed_borders: None,
            baselines: Baselines::NONE,
            baseline_shift: 0.0,
            ignores_ratio: false,
            measured_limits: [None; 2],
            containing_block: None,
            out_of_flow_children: Vec::new(),
            has_out_of_flow_descendants: false,
            grid: DetailedLayoutInfo::None,
            cache: Cache::default(),
            ink_overflow: Rect::ZERO,
            scrollable_overflow: Rect::ZERO,
            has_sticky_or_animated_descendants: false,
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
        match (&self.kind, self.style.geometry.display) {
            _ if self.is_fragmented() => Display::Inline,
            (Kind::Block, Display::Inline) if self.is_shrink_to_fit => Display::InlineBlock,
            (Kind::Block, Display::Inline) => Display::Block,
            (_, display) => display,
        }
    }

    pub(crate) fn position(&self) -> Position {
        if self.is_styled() { self.style.geometry.position } else { Position::Static }
    }

    pub(crate) fn is_out_of_flow(&self) -> bool {
        matches!(self.position(), Position::Absolute | Position::Fixed)
    }

    pub(crate) fn is_floated(&self) -> bool {
        self.is_styled() && self.style.geometry.float != Float::None && !self.is_out_of_flow()
    }

    pub(crate) fn is_inline_level(&self) -> bool {
        self.display().is_inline_level()
    }

    /// Whether it starts a coordinate space, which also makes it contain all positioned boxes.
    pub(crate) fn is_transformed(&self) -> bool {
        let effects = &self.style.effects;
        let may_move = effects.will_change.transform || effects.animating.transform;
        let may_move = may_move || self.svg_transform.is_some();
        !self.is_fragmented()
            && (!effects.transform.is_empty() || effects.perspective.is_some() || may_move)
    }

    /// Whether it is the containing block of all positioned boxes in it, even of fixed ones.
    pub(crate) fn contains_fixed(&self) -> bool {
        let (effects, compositing) = (&self.style.effects, &self.style.compositing);
        let may_filter = !compositing.filter.is_empty()
            || !compositing.backdrop_filter.is_empty()
            || effects.will_change.filter
            || effects.animating.filter;
        self.is_transformed()
            || (may_filter && self.is_styled() && !self.is_fragmented() && !self.is_root())
    }

    /// Whether it is the box of the root element.
    pub(crate) fn is_root(&self) -> bool {
        self.parent == Some(BoxId::VIEWPORT)
    }

    /// What its `filter` does, in CSS pixels.
    pub(crate) fn filters(&self) -> Vec<Filter> {
        if let Some(references) = &self.svg_references {
            return references.filters.clone();
        }
        let list = if self.is_styled() { &self.style.compositing.filter[..] } else { &[] };
        FilterFunction::to_filters(list, self.style.foreground.color)
    }

    pub(crate) fn border(&self) -> Edges {
        match &self.collapsed_borders {
            Some(borders) => borders.map(|border| border.width / 2.0),
            None if self.is_styled() && !self.is_table_part() => self.style.geometry.border_width,
            None => Edges::ZERO,
        }
    }

    /// Percentages are of the containing block's width.
    pub(super) fn padding(&self, basis: f32) -> Edges {
        let padding = self.style.geometry.padding.clone();
        if self.has_padding() { padding.map(|side| side.resolve(basis)) } else { Edges::ZERO }
    }

    pub(super) fn has_padding(&self) -> bool {
        !(matches!(self.kind, Kind::Table) && self.collapsed_borders.is_some())
    }

    /// `auto` is 0.
    pub(super) fn margin(&self, basis: f32) -> Edges {
        let margin = self.style.geometry.margin.clone();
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
