//! A box's style in taffy's terms.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use taffy::{
    AlignContent, AlignItems, CalcHandle, ContainingBlockClaims, Dimension, GridPlacement,
    LengthPercentage, LengthPercentageAuto, Line, Point, Rect, Size,
};

use super::tree::{BoxId, BoxTree, Content, Kind, LayoutBox};
use crate::css::computed::keywords::*;
use crate::css::computed::values::{Calc, JustifyContent, Length, Sizing, VerticalAlign};
use crate::css::computed::{FlexGridStyle, GeometryStyle};

pub(super) struct BoxStyle<'a> {
    tree: &'a BoxTree,
    id: BoxId,
    this: &'a LayoutBox,
    geometry: &'a GeometryStyle,
    pub(super) flex_grid: &'a FlexGridStyle,
    calcs: &'a RefCell<FxHashMap<u64, Arc<Calc>>>,
}

impl<'a> BoxStyle<'a> {
    pub(super) fn new(
        tree: &'a BoxTree,
        id: BoxId,
        calcs: &'a RefCell<FxHashMap<u64, Arc<Calc>>>,
    ) -> Self {
        let this = &tree[id];
        Self {
            tree,
            id,
            this,
            geometry: &this.style.geometry,
            flex_grid: &this.style.flex_grid,
            calcs,
        }
    }

    pub(super) fn handle(&self, calc: &Arc<Calc>) -> CalcHandle {
        let address = Arc::as_ptr(calc).addr() as u64;
        self.calcs.borrow_mut().entry(address).or_insert_with(|| calc.clone());
        CalcHandle::from_bits(address)
    }

    pub(super) fn length(&self, length: &Length) -> LengthPercentage {
        match length {
            Length::Px(px) => LengthPercentage::length(*px),
            Length::Fraction(fraction) => LengthPercentage::percent(*fraction),
            Length::Calc(calc) => LengthPercentage::calc(self.handle(calc)),
        }
    }

    fn length_or_auto(&self, length: &Option<Length>) -> LengthPercentageAuto {
        length.as_ref().map_or(LengthPercentageAuto::auto(), |length| self.length(length).into())
    }

    fn dimension(&self, sizing: &Sizing) -> Dimension {
        match sizing {
            Sizing::Auto => Dimension::auto(),
            Sizing::Length(length) => self.length(length).into(),
            Sizing::MinContent => Dimension::min_content(),
            Sizing::MaxContent => Dimension::max_content(),
            Sizing::FitContent => Dimension::fit_content(),
            Sizing::Stretch => Dimension::stretch(),
            Sizing::Content => Dimension::content(),
        }
    }

    fn limits(&self, limits: &Size<Sizing>, measured: Option<f32>) -> Size<LengthPercentageAuto> {
        let limit = |sizing: &Sizing| match sizing {
            Sizing::Length(length) if !self.is_cell() => self.length(length).into(),
            _ => LengthPercentageAuto::auto(),
        };
        Size {
            width: measured.map_or(limit(&limits.width), LengthPercentageAuto::length),
            height: limit(&limits.height),
        }
    }

    /// A cell's table decides its size.
    fn is_cell(&self) -> bool {
        self.geometry.display == Display::TableCell && matches!(self.this.kind, Kind::Block)
    }

    /// `left` and `right` mean `start` along an axis that has neither.
    pub(super) fn justification(&self, is_across: bool) -> AlignContent {
        let JustifyContent { alignment, side } = self.flex_grid.justify_content;
        let is_at_end =
            is_across && side.is_some_and(|side| side != self.this.style.text.direction);
        if is_at_end { AlignContent::END } else { alignment }
    }

    pub(super) fn gaps(&self) -> Size<LengthPercentage> {
        let gap = |gap: &Option<Length>| self.length(gap.as_ref().unwrap_or(&Length::ZERO));
        Size { width: gap(&self.flex_grid.gap.width), height: gap(&self.flex_grid.gap.height) }
    }
}

fn each_side<T, U>(sides: &Rect<T>, convert: impl Fn(&T) -> U) -> Rect<U> {
    let Rect { left, right, top, bottom } = sides;
    Rect { left, right, top, bottom }.map(convert)
}

impl taffy::CoreStyle for BoxStyle<'_> {
    type CustomIdent = String;

    /// Whether it shares its parent's floats, and lets margins through.
    fn is_block(&self) -> bool {
        let this = self.this;
        let is_root = this.parent == Some(BoxId::VIEWPORT);
        let has_legend = this.children.first().is_some_and(|&first| self.tree[first].is_legend);
        matches!(this.kind, Kind::Block | Kind::Lines(_))
            && matches!(this.display(), Display::Block | Display::ListItem)
            && !(this.is_shrink_to_fit || this.is_legend || has_legend || is_root)
    }

    fn is_compressible_replaced(&self) -> bool {
        matches!(self.this.kind, Kind::Replaced(..))
    }

    /// Unlike an image, a control stretches to its grid area or between its insets.
    fn is_replaced(&self) -> bool {
        matches!(self.this.kind, Kind::Replaced(_, content) if !matches!(content, Content::Widget(_)))
    }

    fn box_sizing(&self) -> taffy::BoxSizing {
        match self.geometry.box_sizing {
            BoxSizing::Content => taffy::BoxSizing::ContentBox,
            BoxSizing::Border => taffy::BoxSizing::BorderBox,
        }
    }

    fn direction(&self) -> taffy::Direction {
        match self.this.style.text.direction {
            Direction::Ltr => taffy::Direction::Ltr,
            Direction::Rtl => taffy::Direction::Rtl,
        }
    }

    /// Scroll bars take no room here, so `scroll` lays out as `hidden` does.
    fn overflow(&self) -> Point<taffy::Overflow> {
        self.tree.overflow(self.id).map(|overflow| match overflow {
            Overflow::Visible => taffy::Overflow::Visible,
            Overflow::Clip => taffy::Overflow::Clip,
            _ => taffy::Overflow::Hidden,
        })
    }

    fn position(&self) -> taffy::Position {
        match self.this.position() {
            Position::Static => taffy::Position::Static,
            Position::Relative => taffy::Position::Relative,
            Position::Absolute => taffy::Position::Absolute,
            Position::Fixed => taffy::Position::Fixed,
            Position::Sticky => taffy::Position::Sticky,
        }
    }

    fn inset(&self) -> Rect<LengthPercentageAuto> {
        each_side(&self.geometry.inset, |side| self.length_or_auto(side))
    }

    fn is_containing_block(&self) -> ContainingBlockClaims {
        let fixed = self.id == BoxId::VIEWPORT || self.this.contains_fixed();
        ContainingBlockClaims { absolute: fixed || self.this.position() != Position::Static, fixed }
    }

    fn size(&self) -> Size<Dimension> {
        let side = |side| if self.is_cell() { Dimension::auto() } else { self.dimension(side) };
        let Size { width, height } = &self.geometry.size;
        // taffy measures a flex item without telling it how much room there is to fill.
        let fills_container = self.this.fills_its_room()
            && *height == Sizing::Auto
            && self.this.parent.is_some_and(|id| matches!(self.tree[id].kind, Kind::Flex));
        let width = if fills_container { Dimension::percent(1.0) } else { side(width) };
        Size { width, height: side(height) }
    }

    fn min_size(&self) -> Size<LengthPercentageAuto> {
        let mut limits = self.limits(&self.geometry.min_size, self.this.measured_limits[0]);
        if let Some(height) = self.tree.quirky_min_height(self.id) {
            limits.height = LengthPercentageAuto::length(height);
        }
        limits
    }

    fn max_size(&self) -> Size<LengthPercentageAuto> {
        self.limits(&self.geometry.max_size, self.this.measured_limits[1])
    }

    fn aspect_ratio(&self) -> Option<f32> {
        let Size { width, height } = &self.geometry.size;
        let is_fixed =
            matches!((width, height), (Sizing::Length(_), Sizing::Length(Length::Px(_))));
        // In a flex container an image applies its ratio itself, and knows of borders and limits.
        let is_flex_item =
            self.this.parent.is_some_and(|id| matches!(self.tree[id].kind, Kind::Flex));
        let applies_it = is_flex_item && self.is_replaced() && !self.this.is_out_of_flow();
        self.this.aspect_ratio().filter(|_| !(is_fixed || applies_it || self.this.ignores_ratio))
    }

    fn margin(&self) -> Rect<LengthPercentageAuto> {
        let mut margin = each_side(&self.geometry.margin, |side| self.length_or_auto(side));
        // A legend takes the place of its fieldset's top border, and the padding follows it.
        if let Some(fieldset) = self.this.parent.filter(|_| self.this.is_legend) {
            let (border, padding) =
                (self.tree[fieldset].border().top, self.tree[fieldset].padding(0.0).top);
            margin.top = LengthPercentageAuto::length(-border - padding);
            margin.bottom = LengthPercentageAuto::length(padding + self.this.margin(0.0).bottom);
        }
        margin
    }

    fn padding(&self) -> Rect<LengthPercentage> {
        let has_padding = self.this.has_padding();
        each_side(&self.geometry.padding, |side| {
            self.length(if has_padding { side } else { &Length::ZERO })
        })
    }

    fn border(&self) -> Rect<LengthPercentage> {
        let border = self.this.border();
        Rect { top: border.top + self.this.baseline_shift, ..border }.map(LengthPercentage::length)
    }
}

impl LayoutBox {
    pub(super) fn aspect_ratio(&self) -> Option<f32> {
        let wanted = self.style.geometry.aspect_ratio;
        match self.kind {
            Kind::Replaced(natural, _)
                if natural.keeps_ratio && (wanted.auto || wanted.ratio.is_none()) =>
            {
                Some(natural.size.width / natural.size.height)
            }
            _ => wanted.ratio,
        }
    }

    pub(super) fn float(&self) -> taffy::Float {
        match self.style.geometry.float {
            Float::Left if self.is_floated() => taffy::Float::Left,
            Float::Right if self.is_floated() => taffy::Float::Right,
            _ => taffy::Float::None,
        }
    }

    pub(super) fn clear(&self) -> taffy::Clear {
        match self.style.geometry.clear {
            Clear::None => taffy::Clear::None,
            Clear::Left => taffy::Clear::Left,
            Clear::Right => taffy::Clear::Right,
            Clear::Both => taffy::Clear::Both,
        }
    }
}

impl taffy::BlockContainerStyle for BoxStyle<'_> {
    fn text_align(&self) -> taffy::TextAlign {
        match self.this.style.text.text_align {
            TextAlign::BlocksLeft => taffy::TextAlign::LegacyLeft,
            TextAlign::BlocksRight => taffy::TextAlign::LegacyRight,
            TextAlign::BlocksCenter => taffy::TextAlign::LegacyCenter,
            _ => taffy::TextAlign::Auto,
        }
    }

    fn align_content(&self) -> AlignContent {
        let is_button =
            self.this.is_shrink_to_fit && self.this.style.geometry.display != Display::Inline;
        match self.geometry.vertical_align {
            _ if self.flex_grid.align_content != AlignContent::NORMAL => {
                self.flex_grid.align_content
            }
            VerticalAlign::Middle if self.is_cell() => AlignContent::SAFE_CENTER,
            VerticalAlign::Bottom if self.is_cell() => AlignContent::SAFE_END,
            _ if is_button => AlignContent::SAFE_CENTER,
            _ => AlignContent::NORMAL,
        }
    }
}

/// The methods that several of taffy's traits have in common.
macro_rules! shared {
    (self_alignment) => {
        fn align_self(&self) -> Option<AlignItems> {
            self.flex_grid.align_self
        }

        fn justify_self(&self) -> Option<AlignItems> {
            self.flex_grid.justify_self
        }
    };
    (placement) => {
        fn grid_row(&self) -> Line<GridPlacement> {
            self.flex_grid.grid_row.clone()
        }

        fn grid_column(&self) -> Line<GridPlacement> {
            self.flex_grid.grid_column.clone()
        }
    };
}

impl taffy::BlockItemStyle for BoxStyle<'_> {
    shared!(self_alignment);

    /// To taffy, that is any box that does not stretch to its container's width.
    fn is_table(&self) -> bool {
        self.this.is_shrink_to_fit || self.this.is_legend || matches!(self.this.kind, Kind::Table)
    }

    fn align_content(&self) -> AlignContent {
        taffy::BlockContainerStyle::align_content(self)
    }

    fn float(&self) -> taffy::Float {
        self.this.float()
    }

    fn clear(&self) -> taffy::Clear {
        self.this.clear()
    }
}

impl taffy::OofItemStyle for BoxStyle<'_> {
    shared!(self_alignment);
    shared!(placement);

    fn is_table(&self) -> bool {
        matches!(self.this.kind, Kind::Table)
    }
}

impl taffy::GridItemStyle for BoxStyle<'_> {
    shared!(self_alignment);
    shared!(placement);
}

impl taffy::FlexboxContainerStyle for BoxStyle<'_> {
    fn flex_direction(&self) -> taffy::FlexDirection {
        match self.flex_grid.flex_direction {
            FlexDirection::Row => taffy::FlexDirection::Row,
            FlexDirection::RowReverse => taffy::FlexDirection::RowReverse,
            FlexDirection::Column => taffy::FlexDirection::Column,
            FlexDirection::ColumnReverse => taffy::FlexDirection::ColumnReverse,
        }
    }

    fn flex_wrap(&self) -> taffy::FlexWrap {
        match self.flex_grid.flex_wrap {
            FlexWrap::NoWrap => taffy::FlexWrap::NoWrap,
            FlexWrap::Wrap => taffy::FlexWrap::Wrap,
            FlexWrap::WrapReverse => taffy::FlexWrap::WrapReverse,
        }
    }

    fn gap(&self) -> Size<LengthPercentage> {
        self.gaps()
    }

    fn align_content(&self) -> AlignContent {
        self.flex_grid.align_content
    }

    fn align_items(&self) -> AlignItems {
        self.flex_grid.align_items
    }

    fn justify_content(&self) -> AlignContent {
        self.justification(matches!(
            self.flex_grid.flex_direction,
            FlexDirection::Row | FlexDirection::RowReverse
        ))
    }
}

impl taffy::FlexboxItemStyle for BoxStyle<'_> {
    fn flex_basis(&self) -> Dimension {
        self.dimension(&self.flex_grid.flex_basis)
    }

    fn flex_grow(&self) -> f32 {
        self.flex_grid.flex_grow
    }

    fn flex_shrink(&self) -> f32 {
        self.flex_grid.flex_shrink
    }

    fn align_self(&self) -> Option<AlignItems> {
        self.flex_grid.align_self
    }
}
