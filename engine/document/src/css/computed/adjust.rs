//! The rules by which one property's computed value depends on another's.

use std::rc::Rc;

use taffy::{Point, Rect};

use super::ComputedStyle;
use super::keywords::{BorderStyle, Display, Float, Overflow, Position, TextAlign};
use super::svg::PlacedBy;
use crate::Element;

/// The kinds of element whose style is adjusted in a way of their own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Root,
    /// It has content of its own, which `display: contents` cannot unwrap.
    Replaced,
    Table,
    /// A `<th>` for which no author sets `text-align`.
    CentredHeader,
    /// It is inside an `<svg>`.
    SvgContent(PlacedBy),
    Other,
}

impl Role {
    pub(crate) fn of(element: &Element, is_root: bool) -> Self {
        match element.html_tag().unwrap_or_default() {
            _ if is_root => Self::Root,
            "br" | "canvas" | "embed" | "iframe" | "img" | "input" | "meter" | "object"
            | "progress" | "select" | "textarea" | "video" => Self::Replaced,
            "table" => Self::Table,
            "th" => Self::CentredHeader,
            _ => Self::Other,
        }
    }
}

impl Display {
    pub(crate) fn is_inline_level(self) -> bool {
        use Display::*;
        matches!(self, Inline | InlineBlock | InlineFlex | InlineGrid | InlineTable)
    }

    /// <https://drafts.csswg.org/css-display/#blockify>
    fn blockified(self) -> Self {
        use Display::*;
        match self {
            InlineFlex | Flex => Flex,
            InlineGrid | Grid => Grid,
            InlineTable | Table => Table,
            FlowRoot | ListItem | Contents | None => self,
            _ => Block,
        }
    }
}

/// Sets a field of a group, which is copied only if that changes it.
macro_rules! set {
    ($style:ident.$group:ident.$field:ident = $value:expr) => {{
        let value = $value;
        if $style.$group.$field != value {
            Rc::make_mut(&mut $style.$group).$field = value;
        }
    }};
}

impl ComputedStyle {
    pub(crate) fn derive_font_size(&mut self) {
        set!(self.text.font_size = self.text.size_in_px());
    }

    /// Fills in the fields that follow from longhands without being one.
    pub(crate) fn derive_fields(&mut self) {
        self.derive_font_size();
        let (styles, widths) = (self.box_paint.border_style, self.geometry.declared_border_width);
        // A width that is initial, or is being animated, has not been snapped yet.
        let ratio = self.pixel_ratio;
        let shown = |style, width| match style {
            BorderStyle::None | BorderStyle::Hidden => 0.0,
            _ => ratio.snap_as_border_width(width),
        };
        let border_width = Rect {
            top: shown(styles.top, widths.top),
            right: shown(styles.right, widths.right),
            bottom: shown(styles.bottom, widths.bottom),
            left: shown(styles.left, widths.left),
        };
        set!(self.geometry.border_width = border_width);
        if self.box_paint.outline_style != BorderStyle::None {
            set!(
                self.box_paint.outline_width =
                    ratio.snap_as_border_width(self.box_paint.outline_width)
            );
        }
        set!(self.effects.transform = self.effects.transform_parts.concat());
    }

    /// Corrects the result of the cascade, as Chromium's `StyleAdjuster` does.
    pub(crate) fn adjust(&mut self, role: Role, parent: &Self) {
        if let Role::SvgContent(placed_by) = role {
            self.placed_by = placed_by;
            set!(self.geometry.position = Position::Static);
            set!(self.geometry.float = Float::None);
        }
        self.adjust_display(role, parent);
        self.adjust_overflow();
        self.adjust_text_align(role);
    }

    /// <https://drafts.csswg.org/css2/#dis-pos-flo>, and
    /// <https://drafts.csswg.org/css-display/#transformations>
    fn adjust_display(&mut self, role: Role, parent: &Self) {
        let is_out_of_flow = matches!(self.geometry.position, Position::Absolute | Position::Fixed);
        if is_out_of_flow {
            set!(self.geometry.float = Float::None);
        }
        let display = match (self.geometry.display, role) {
            (Display::Contents, Role::Root) => Display::Block,
            (Display::Contents, Role::Replaced) => Display::None,
            (display, _) => display,
        };
        // The static position of an out-of-flow box depends on what it would have been.
        set!(self.geometry.was_inline = display.is_inline_level());
        let is_blockified = role == Role::Root
            || parent.holds_items
            || self.geometry.float != Float::None
            || is_out_of_flow;
        set!(self.geometry.display = if is_blockified { display.blockified() } else { display });
        self.holds_items = match display {
            Display::Contents => parent.holds_items,
            _ => matches!(display.blockified(), Display::Flex | Display::Grid),
        };
    }

    /// A box that scrolls along one axis is a scroll container along both:
    /// <https://drafts.csswg.org/css-overflow/#overflow-control>
    fn adjust_overflow(&mut self) {
        let Point { x, y } = self.geometry.overflow;
        let scrolls = |axis| !matches!(axis, Overflow::Visible | Overflow::Clip);
        if scrolls(x) || scrolls(y) {
            let scrolling = |axis| match axis {
                Overflow::Visible => Overflow::Auto,
                Overflow::Clip => Overflow::Hidden,
                axis => axis,
            };
            set!(self.geometry.overflow = Point { x: scrolling(x), y: scrolling(y) });
        }
    }

    fn adjust_text_align(&mut self, role: Role) {
        let text_align = match (role, self.text.text_align) {
            (Role::CentredHeader, TextAlign::Start) => TextAlign::Center,
            // `<center>` moves a table, and leaves the text in its cells alone.
            (
                Role::Table,
                TextAlign::BlocksLeft | TextAlign::BlocksCenter | TextAlign::BlocksRight,
            ) => TextAlign::Start,
            (_, align) => align,
        };
        set!(self.text.text_align = text_align);
    }
}
