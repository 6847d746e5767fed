//! Sizes that follow from a box's content: <https://drafts.csswg.org/css-sizing-3/#intrinsic>

use taffy::{AvailableSpace, LayoutInput, RequestedAxis, RunMode, Size, SizingMode};

use super::compute::{Pass, layout_input};
use super::tree::{BoxId, Kind};
use crate::css::computed::keywords::BoxSizing;
use crate::css::computed::values::Sizing;

impl Pass<'_> {
    /// taffy has no keywords for limits, so a parent turns its children's into lengths first.
    pub(super) fn measure_limits(&mut self, id: BoxId, parent: LayoutInput) {
        let (this, frame) = (&self.tree[id], &self.tree[id].style.frame);
        let room = parent
            .known_dimensions
            .width
            .map_or(parent.available_space.width, AvailableSpace::Definite);
        let rooms = [&frame.min_size.width, &frame.max_size.width].map(|limit| match limit {
            _ if this.is_fragmented() || this.is_table_part() => None,
            Sizing::MinContent => Some(AvailableSpace::MinContent),
            Sizing::MaxContent => Some(AvailableSpace::MaxContent),
            Sizing::FitContent => Some(room),
            _ => None,
        });
        let input =
            LayoutInput { sizing_mode: SizingMode::ContentSize, ..layout_input(0.0, Size::NONE) };
        let is_outside = frame.box_sizing == BoxSizing::Content && rooms != [None; 2];
        let edges = if is_outside { this.wishes(&input).edges.horizontal_axis_sum() } else { 0.0 };
        self.tree[id].measured_limits = [None; 2];
        self.tree[id].measured_limits =
            rooms.map(|room| Some(self.measure_width(id, room?, input) - edges));
    }

    /// Decides an open width as `fit-content` does: as wide as the content wants, within the room
    /// if it can be.
    pub(super) fn fit_to_room(&mut self, id: BoxId, mut input: LayoutInput) -> LayoutInput {
        if let (None, AvailableSpace::Definite(room)) =
            (input.known_dimensions.width, input.available_space.width)
        {
            let widest = self.measure_width(id, AvailableSpace::MaxContent, input);
            let width = if widest <= room {
                widest
            } else {
                self.measure_width(id, AvailableSpace::MinContent, input).max(room)
            };
            input.known_dimensions.width = Some(width);
        }
        input
    }

    pub(super) fn measure_width(
        &mut self,
        id: BoxId,
        room: AvailableSpace,
        mut input: LayoutInput,
    ) -> f32 {
        (input.run_mode, input.axis) = (RunMode::ComputeSize, RequestedAxis::Horizontal);
        input.available_space.width = room;
        self.compute(id, input, None).size.width
    }

    /// Records the size of a box that taffy does not place, in a containing block `basis` wide.
    pub(super) fn set_size(&mut self, id: BoxId, size: Size<f32>, basis: f32) {
        let this = &mut self.tree[id];
        let (padding, border, margin) = (this.padding(basis), this.border(), this.margin(basis));
        this.layout = taffy::Layout { size, padding, border, margin, ..this.layout };
    }

    /// A height that comes from `aspect-ratio` grows rather than let the content spill out.
    pub(super) fn make_room_for_content(
        &mut self,
        id: BoxId,
        mut input: LayoutInput,
    ) -> LayoutInput {
        let (this, frame) = (&self.tree[id], &self.tree[id].style.frame);
        let is_in_flow =
            this.parent.is_some_and(|parent| matches!(self.tree[parent].kind, Kind::Block));
        if let Some(height) = input.known_dimensions.height.or(input
            .known_dimensions
            .width
            .zip(frame.aspect_ratio.ratio)
            .map(|(width, ratio)| width / ratio))
            && frame.aspect_ratio.ratio.is_some()
            && [&frame.size.height, &frame.min_size.height, &frame.max_size.height]
                == [&Sizing::Auto; 3]
            && is_in_flow
            && !(this.is_out_of_flow()
                || self.tree.is_scroll_container(id)
                || matches!(this.kind, Kind::Replaced(..)))
        {
            let known_dimensions = Size { height: None, ..input.known_dimensions };
            self.tree[id].ignores_ratio = true;
            let measure = LayoutInput { run_mode: RunMode::ComputeSize, known_dimensions, ..input };
            let content = self.compute_by_kind(id, measure, None).size.height;
            self.tree[id].ignores_ratio = false;
            if content > height {
                input.known_dimensions.height = Some(content);
            }
        }
        input
    }
}
