//! The size of an image, a canvas or a control: <https://drafts.csswg.org/css2/#min-max-widths>

use taffy::{
    AvailableSpace, Baselines, LayoutInput, LayoutOutput, MaybeMath, Point, RequestedAxis, RunMode,
    Size, SizingMode,
};

use super::compute::{Pass, layout_input};
use super::controls::{ARROW_WIDTH, SELECT_INSET, Widget};
use super::tree::{BoxId, Content, Edges, LayoutBox, Natural};
use crate::css::computed::keywords::{Appearance, BoxSizing};
use crate::css::computed::values::{Length, Sizing};

/// What a box's style asks of the size of its content.
pub(super) struct Wishes {
    pub(super) size: Size<Option<f32>>,
    pub(super) min: Size<Option<f32>>,
    pub(super) max: Size<Option<f32>>,
    /// Its padding and border.
    pub(super) edges: Edges,
}

impl LayoutBox {
    pub(super) fn wishes(&self, input: &LayoutInput) -> Wishes {
        let (frame, parent) = (&self.style.frame, input.parent_size);
        let edges = self.padding(parent.width.unwrap_or(0.0)) + self.border();
        let included =
            if frame.box_sizing == BoxSizing::Border { edges.sum_axes() } else { Size::ZERO };
        let resolve = |sizing: &Size<Sizing>| {
            let size = Size {
                width: definite(&sizing.width, parent.width),
                height: definite(&sizing.height, parent.height),
            };
            size.maybe_sub(included).maybe_max(Size::ZERO)
        };
        // The size of the content along one axis still depends on what is asked of the other.
        let [size, min, max] =
            [&frame.size, &frame.min_size, &frame.max_size].map(resolve).map(|wish| {
                match (input.sizing_mode, input.axis) {
                    (SizingMode::InherentSize, _) => wish,
                    (_, RequestedAxis::Horizontal) => Size { width: None, ..wish },
                    (_, RequestedAxis::Vertical) => Size { height: None, ..wish },
                    (_, RequestedAxis::Both) => Size::NONE,
                }
            });
        Wishes { size, min, max, edges }
    }

    /// A percentage of a container that is being squeezed comes to nothing:
    /// <https://drafts.csswg.org/css-sizing-3/#min-content-zero>
    fn squeezed_width(&self, input: &LayoutInput) -> Option<f32> {
        let squeezed = |sizing: &Sizing| {
            definite(sizing, Some(0.0)).filter(|_| definite(sizing, None).is_none())
        };
        let (width, limit) =
            (squeezed(&self.style.frame.size.width), squeezed(&self.style.frame.max_size.width));
        match input.sizing_mode {
            SizingMode::ContentSize => width,
            SizingMode::InherentSize => {
                width.or(limit).filter(|_| input.parent_size.width.is_none())
            }
        }
    }
}

/// In pixels, unless it is a keyword, or a percentage of something unknown.
pub(super) fn definite(sizing: &Sizing, basis: Option<f32>) -> Option<f32> {
    match sizing {
        Sizing::Length(Length::Px(px)) => Some(*px),
        Sizing::Length(length) => basis.map(|basis| length.resolve(basis)),
        _ => None,
    }
}

impl Pass<'_> {
    pub(super) fn compute_replaced(
        &mut self,
        id: BoxId,
        natural: Natural,
        content: Content,
        input: LayoutInput,
    ) -> LayoutOutput {
        let this = &self.tree[id];
        let wishes = this.wishes(&input);
        let known = input.known_dimensions.maybe_sub(wishes.edges.sum_axes()).maybe_max(Size::ZERO);
        let mut size = content_size(natural.size, this.aspect_ratio(), known, &wishes);
        if input.available_space.width == AvailableSpace::MinContent && known.width.is_none() {
            size.width =
                size.width.maybe_min(this.squeezed_width(&input)).maybe_max(wishes.min.width);
        }

        let mut output = LayoutOutput::from_outer_size(size + wishes.edges.sum_axes());
        if let (Content::Widget(widget), RunMode::PerformLayout) = (content, input.run_mode) {
            let baseline = self.place_value(id, widget, size, wishes.edges).or(match widget {
                Widget::Checkbox | Widget::Radio | Widget::Range => Some(output.size.height),
                _ => None,
            });
            output.baselines = Baselines { first: baseline, last: baseline };
        }
        output
    }

    /// Lays out the text in a control, and returns the baseline that it gives the control.
    fn place_value(
        &mut self,
        id: BoxId,
        widget: Widget,
        size: Size<f32>,
        edges: Edges,
    ) -> Option<f32> {
        let lines = *self.tree[id].children.first()?;
        let has_arrow =
            widget == Widget::Select && self.tree[id].style.look.appearance == Appearance::Auto;
        let (before, after) = if has_arrow { (SELECT_INSET, ARROW_WIDTH) } else { (0.0, 0.0) };
        let width = (size.width - before - after).max(0.0);
        let known_dimensions = Size { width: Some(width), height: None };
        let input = LayoutInput { known_dimensions, ..layout_input(width, known_dimensions) };
        let output = self.compute(lines, input, None);

        let is_centred = widget != Widget::TextArea;
        let y = edges.top + if is_centred { (size.height - output.size.height) / 2.0 } else { 0.0 };
        let layout = &mut self.tree[lines].layout;
        (layout.location, layout.size) = (Point { x: edges.left + before, y }, output.size);
        output.baselines.first.filter(|_| is_centred).map(|baseline| y + baseline)
    }
}

fn content_size(
    natural: Size<f32>,
    ratio: Option<f32>,
    known: Size<Option<f32>>,
    wishes: &Wishes,
) -> Size<f32> {
    let Wishes { min, max, .. } = *wishes;
    let given = known.or(wishes.size.maybe_clamp(min, max));
    let wanted = match (given.width, given.height, ratio) {
        (Some(width), None, Some(ratio)) => Size { width, height: width / ratio },
        (None, Some(height), Some(ratio)) => Size { width: height * ratio, height },
        // Limits on either side scale both, as far as the other side's limits allow.
        (None, None, Some(ratio)) => {
            let widths = |limit: Size<Option<f32>>| limit.height.map(|height| height * ratio);
            let width = natural.width.maybe_clamp(widths(min), widths(max));
            let width = width.maybe_clamp(min.width, max.width);
            Size { width, height: width / ratio }
        }
        _ => natural,
    };
    given.unwrap_or(wanted.maybe_clamp(min, max))
}
