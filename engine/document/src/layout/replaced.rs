//! The size of a *replaced element*: an image, a canvas or a control, whose content CSS does not lay out.
//!
//! Its content has a *natural size*, and maybe a ratio. What the style leaves open follows from those:
//! <https://drafts.csswg.org/css2/#inline-replaced-width>

use taffy::{
    AvailableSpace, Baselines, LayoutInput, LayoutOutput, MaybeMath, Point, RunMode, Size,
    SizingMode,
};

use super::compute::{LayoutContext, layout_input};
use super::controls::{ARROW_WIDTH, SELECT_INSET, Widget};
use super::sizing::{SpecifiedSizes, definite};
use super::tree::{BoxId, Content, Edges, Kind, LayoutBox, Natural};
use crate::css::computed::keywords::Appearance;
use crate::css::computed::values::Sizing;

impl LayoutContext<'_> {
    pub(super) fn compute_replaced(
        &mut self,
        id: BoxId,
        mut natural: Natural,
        content: Content,
        input: LayoutInput,
    ) -> LayoutOutput {
        let this = &self.tree[id];
        let specified = this.specified_sizes(&input);
        let edges = specified.edges;
        if this.fills_its_room() {
            let room = input.parent_size.width.unwrap_or(0.0);
            natural.size.width =
                (room - (edges + this.margin(room)).horizontal_axis_sum()).max(0.0);
        }
        let known = input.known_dimensions.maybe_sub(edges.sum_axes()).maybe_max(Size::ZERO);
        let mut size = content_size(natural.size, this.aspect_ratio(), known, &specified);
        if input.available_space.width == AvailableSpace::MinContent && known.width.is_none() {
            size.width =
                size.width.maybe_min(this.compressed_width(&input)).maybe_max(specified.min.width);
        }

        let mut output = LayoutOutput::from_outer_size(size + edges.sum_axes());
        if let (Content::Widget(widget), RunMode::PerformLayout) = (content, input.run_mode) {
            let text_baseline = self.lay_out_control_text(id, widget, size, edges);
            let sits_on_border = matches!(widget, Widget::Checkbox | Widget::Radio | Widget::Range);
            let baseline = text_baseline.or(sits_on_border.then_some(output.size.height));
            output.baselines = Baselines { first: baseline, last: baseline };
        }
        output
    }

    /// Lays out the text in a control, and returns the baseline that it gives the control.
    fn lay_out_control_text(
        &mut self,
        id: BoxId,
        widget: Widget,
        size: Size<f32>,
        edges: Edges,
    ) -> Option<f32> {
        let lines = *self.tree[id].children.first()?;
        let has_arrow = widget == Widget::Select
            && self.tree[id].style.box_paint.appearance == Appearance::Auto;
        let (before, after) = if has_arrow { (SELECT_INSET, ARROW_WIDTH) } else { (0.0, 0.0) };
        let width = (size.width - before - after).max(0.0);
        let known_dimensions = Size { width: Some(width), height: None };
        let input = LayoutInput { known_dimensions, ..layout_input(width, known_dimensions) };
        let output = self.compute(lines, input, None);

        let is_single_line = widget != Widget::TextArea;
        let above = if is_single_line { (size.height - output.size.height) / 2.0 } else { 0.0 };
        let location = Point { x: edges.left + before, y: edges.top + above };
        self.tree[lines].layout.location = location;
        self.tree[lines].layout.size = output.size;
        let baseline = output.baselines.first?;
        is_single_line.then_some(location.y + baseline)
    }
}

/// `known` is what the parent has decided, as a flex container does. `ratio` is width over height.
fn content_size(
    natural: Size<f32>,
    ratio: Option<f32>,
    known: Size<Option<f32>>,
    specified: &SpecifiedSizes,
) -> Size<f32> {
    let SpecifiedSizes { preferred, min, max, .. } = *specified;
    // 1. A side that the parent or the style gives is settled.
    let given = known.or(preferred.maybe_clamp(min, max));
    // 2. The others follow from the ratio if there is one, and else are natural.
    let automatic = match (given.width, given.height, ratio) {
        (Some(width), None, Some(ratio)) => Size { width, height: width / ratio },
        (None, Some(height), Some(ratio)) => Size { width: height * ratio, height },
        (None, None, Some(ratio)) => scale_into_limits(natural.width, ratio, specified),
        _ => natural,
    };
    // 3. Their own limits have the last word, even if that distorts the picture.
    given.unwrap_or(automatic.maybe_clamp(min, max))
}

/// With neither side given, a limit on either scales both. This is the table of constraint violations
/// in <https://drafts.csswg.org/css2/#min-max-widths>.
fn scale_into_limits(natural_width: f32, ratio: f32, specified: &SpecifiedSizes) -> Size<f32> {
    let SpecifiedSizes { min, max, .. } = *specified;
    let as_width = |height: Option<f32>| height.map(|height| height * ratio);
    let width = natural_width
        .maybe_clamp(as_width(min.height), as_width(max.height))
        .maybe_clamp(min.width, max.width);
    Size { width, height: width / ratio }
}

impl LayoutBox {
    /// Whether it has a ratio and nothing that gives it a width, as an `<svg>` with only a `viewBox`.
    pub(super) fn fills_its_room(&self) -> bool {
        matches!(self.kind, Kind::Replaced(_, Content::Svg { has_only_ratio: true }))
            && self.style.geometry.size.width == Sizing::Auto
    }

    /// In a min-content width, the percentage in `width` or `max-width` is taken of zero. That is why an
    /// image with `max-width: 100%` lets its table cell shrink:
    /// <https://drafts.csswg.org/css-sizing-3/#min-content-zero>
    fn compressed_width(&self, input: &LayoutInput) -> Option<f32> {
        let compress = |sizing: &Sizing| {
            let has_percentage = definite(sizing, None).is_none();
            if has_percentage { definite(sizing, Some(0.0)) } else { None }
        };
        let geometry = &self.style.geometry;
        match (input.sizing_mode, input.parent_size.width) {
            (SizingMode::ContentSize, _) => compress(&geometry.size.width),
            (SizingMode::InherentSize, None) => {
                compress(&geometry.size.width).or(compress(&geometry.max_size.width))
            }
            (SizingMode::InherentSize, Some(_)) => None,
        }
    }
}
