//! Inline layout: <https://drafts.csswg.org/css2/#inline-formatting>
//!
//! `paragraph.rs` flattens inline boxes into shaped items, once. For each width, `breaking.rs` then
//! cuts them into lines, `line.rs` puts each line's items side by side, and `vertical.rs` aligns them.

mod breaking;
mod line;
mod paragraph;
mod vertical;

use taffy::{
    AvailableSpace, AxisStaticEdge, AxisStaticPosition, BlockContext, BlockFormattingContext,
    Clear, ContainingBlockClaims, ContentSlot, LayoutContainingBlock, LayoutInput, LayoutOutput,
    OofCandidate, OofCandidates, OofPositioningArea, Point, RequestedAxis, RunMode, Size,
};

use super::compute::{Pass, layout_input};
use super::tree::{BoxId, Kind};
use crate::css::computed::keywords::{Direction, Position};
use crate::css::computed::values::Sizing;
use breaking::Fit;
pub(crate) use paragraph::Paragraph;
use paragraph::{Item, ItemKind};
pub(super) use vertical::line_height;

/// The state of one paragraph while its lines are stacked.
struct Flow<'a, 'b> {
    id: BoxId,
    paragraph: &'a Paragraph,
    floats: &'a mut BlockContext<'b>,
    width: f32,
    /// False when only its height is asked for.
    is_final: bool,
    y: f32,
    /// The floats among the items before this one have their places.
    next_float: usize,
    output: LayoutOutput,
}

impl Pass<'_> {
    pub(super) fn compute_lines(
        &mut self,
        id: BoxId,
        input: LayoutInput,
        floats: Option<&mut BlockContext>,
    ) -> LayoutOutput {
        let Kind::Lines(shaped) = &mut self.tree[id].kind else { return LayoutOutput::HIDDEN };
        let mut paragraph =
            shaped.take().unwrap_or_else(|| Box::new(Paragraph::new(self.tree, id, self.fonts)));
        let width = match (input.known_dimensions.width, input.available_space.width) {
            (Some(width), _) => width,
            (None, AvailableSpace::Definite(room)) => {
                let widest =
                    self.content_width(id, &mut paragraph, AvailableSpace::MaxContent, input);
                let narrowest =
                    self.content_width(id, &mut paragraph, AvailableSpace::MinContent, input);
                room.min(widest).max(narrowest)
            }
            (None, room) => self.content_width(id, &mut paragraph, room, input),
        };
        let mut output = LayoutOutput::from_outer_size(Size { width, height: 0.0 });
        if input.run_mode == RunMode::PerformLayout || input.axis != RequestedAxis::Horizontal {
            self.size_items(&mut paragraph, Size { width: Some(width), ..input.parent_size });
            let is_final = input.run_mode == RunMode::PerformLayout;
            let mut own_floats = BlockFormattingContext::new();
            let mut stack = |floats: &mut BlockContext| {
                let output = output.clone();
                self.stack_lines(Flow {
                    id,
                    paragraph: &paragraph,
                    floats,
                    width,
                    is_final,
                    y: 0.0,
                    next_float: 0,
                    output,
                })
            };
            output = match floats {
                Some(floats) => stack(floats),
                None => stack(&mut own_floats.root_block_context()),
            };
        }
        output.size.height = input.known_dimensions.height.unwrap_or(output.size.height);
        self.tree[id].kind = Kind::Lines(Some(paragraph));
        output
    }

    /// The longest line when lines break wherever they can, or only where they must.
    fn content_width(
        &mut self,
        id: BoxId,
        paragraph: &mut Paragraph,
        room: AvailableSpace,
        input: LayoutInput,
    ) -> f32 {
        let parent = Size { width: None, ..input.parent_size };
        for item in &mut paragraph.items {
            item.width = match item.kind {
                ItemKind::Atomic | ItemKind::Float => {
                    let room = self.own_room(item.owner).unwrap_or(room);
                    let width = self.measure_width(item.owner, room, layout_input(0.0, parent));
                    width + self.tree[item.owner].margin(0.0).horizontal_axis_sum()
                }
                ItemKind::Open | ItemKind::Close => self.size_edge(item, 0.0),
                _ => continue,
            };
        }
        let indent = paragraph.indent(self.tree, id, 0.0);
        breaking::longest_line(&paragraph.items, room == AvailableSpace::MinContent, indent)
    }

    fn own_room(&self, id: BoxId) -> Option<AvailableSpace> {
        match self.tree[id].style.frame.size.width {
            Sizing::MinContent => Some(AvailableSpace::MinContent),
            Sizing::MaxContent => Some(AvailableSpace::MaxContent),
            _ => None,
        }
    }

    /// Lays out the inline blocks and floats, and gives them and the inline boxes' edges widths.
    fn size_items(&mut self, paragraph: &mut Paragraph, parent: Size<Option<f32>>) {
        let basis = parent.width.unwrap_or(0.0);
        paragraph.escaping.clear();
        for item in &mut paragraph.items {
            item.width = match item.kind {
                ItemKind::Atomic | ItemKind::Float => {
                    let margins = self.tree[item.owner].margin(basis).horizontal_axis_sum();
                    let mut input = layout_input(basis - margins, parent);
                    input.available_space.width =
                        self.own_room(item.owner).unwrap_or(input.available_space.width);
                    let output = self.compute(item.owner, input, None);
                    self.set_size(item.owner, output.size, basis);
                    if !output.oof_candidates.is_empty() {
                        paragraph.escaping.push((item.owner, output.oof_candidates));
                    }
                    output.size.width + margins
                }
                ItemKind::Open | ItemKind::Close => self.size_edge(item, basis),
                _ => continue,
            };
        }
    }

    /// The margin, border and padding at one end of an inline box.
    fn size_edge(&mut self, item: &Item, basis: f32) -> f32 {
        self.set_size(item.owner, Size::ZERO, basis);
        let inline = &self.tree[item.owner];
        let Kind::Inline { has_start, has_end } = inline.kind else { return 0.0 };
        let (is_start, layout) = (item.kind == ItemKind::Open, &inline.layout);
        let edges = layout.margin + layout.border + layout.padding;
        match (is_start, inline.style.text.direction) {
            (true, _) if !has_start => 0.0,
            (false, _) if !has_end => 0.0,
            (true, Direction::Ltr) | (false, Direction::Rtl) => edges.left,
            _ => edges.right,
        }
    }

    fn stack_lines(&mut self, mut flow: Flow) -> LayoutOutput {
        if flow.floats.is_bfc_root() {
            flow.floats.set_width(flow.width);
        }
        self.clear_fragments(flow.id);
        let (items, mut start) = (&flow.paragraph.items, 0);
        while start < items.len() {
            let indent = if start == 0 {
                flow.paragraph.indent(self.tree, flow.id, flow.width)
            } else {
                0.0
            };
            let (slot, fit) = self.find_room(&mut flow, start, indent);
            flow.y = slot.y;
            self.place_line(&mut flow, start..fit.end, &slot, indent);
            while self.place_next_float(&mut flow, start, fit.end, f32::INFINITY, 0.0) {}
            let last = &self.tree[items[fit.end - 1].owner];
            if matches!(last.kind, Kind::Break) {
                flow.y =
                    flow.floats.cleared_threshold(last.clear()).map_or(flow.y, |y| y.max(flow.y));
            }
            start = fit.end;
        }
        flow.output.size.height = flow.y;
        if flow.floats.is_bfc_root() {
            flow.output.size.height = flow.y.max(flow.floats.floated_content_height_contribution());
        }
        flow.output.margins_can_collapse_through =
            flow.output.baselines.first.is_none() && flow.y == 0.0;
        if flow.is_final {
            self.position_inlines(&mut flow);
        }
        flow.output
    }

    /// Finds the highest place between the floats where a line that begins at `start` fits.
    fn find_room(&mut self, flow: &mut Flow, start: usize, indent: f32) -> (ContentSlot, Fit) {
        let mut below = None;
        loop {
            let mut slot =
                flow.floats.find_content_slot(flow.y, flow.paragraph.strut, Clear::None, below);
            if slot.segment_id.is_none() {
                (slot.x, slot.width) = (0.0, flow.width);
            }
            let fit = breaking::fit(&flow.paragraph.items, start, indent, slot.width);
            if self.place_next_float(flow, start, fit.end, slot.width, indent) {
                below = None;
            } else if fit.overflows && slot.segment_id.is_some() && slot.width < flow.width {
                below = slot.segment_id;
            } else {
                return (slot, fit);
            }
        }
    }

    /// Places the first waiting float on the line, if it fits in `room` after what precedes it.
    fn place_next_float(
        &mut self,
        flow: &mut Flow,
        start: usize,
        end: usize,
        room: f32,
        indent: f32,
    ) -> bool {
        let items = &flow.paragraph.items;
        let waiting = flow.next_float.max(start)..end;
        let Some(index) = waiting.into_iter().find(|&i| items[i].kind == ItemKind::Float) else {
            return false;
        };
        let used = breaking::width_of(&items[start..index], indent);
        if used > indent && used + items[index].width > room {
            return false;
        }
        let float = &mut self.tree[items[index].owner];
        let (margin, id) = (float.layout.margin, items[index].owner.0.into());
        let side = float.float().float_direction().unwrap_or(taffy::FloatDirection::Left);
        let size = float.layout.size + margin.sum_axes();
        let corner = flow.floats.place_floated_box(id, size, flow.y, side, float.clear(), false);
        float.layout.location = Point { x: corner.x + margin.left, y: corner.y + margin.top };
        flow.next_float = index + 1;
        true
    }

    fn clear_fragments(&mut self, id: BoxId) {
        for index in 0..self.tree[id].children.len() {
            let child = self.tree[id].children[index];
            if self.tree[child].is_fragmented() {
                let inline = &mut self.tree[child];
                inline.fragments.clear();
                inline.contained.clear();
                (inline.has_stale_bounds, inline.leaks) = (true, false);
                inline.layout.location = Point::ZERO;
                self.clear_fragments(child);
            }
        }
    }

    /// Shifts relatively positioned boxes, and passes on the out-of-flow boxes inside.
    fn position_inlines(&mut self, flow: &mut Flow) {
        let mut waiting = Vec::new();
        for item in &flow.paragraph.items {
            match item.kind {
                ItemKind::Open | ItemKind::Atomic | ItemKind::Float => {
                    let this = &mut self.tree[item.owner];
                    this.layout.location = this.layout.location + this.relative_offset(flow.width);
                }
                ItemKind::OutOfFlow => {
                    waiting.push((item.owner, self.static_position(item.owner, flow.id)))
                }
                _ => {}
            }
        }
        for (owner, candidates) in &flow.paragraph.escaping {
            let mut candidates = candidates.clone();
            candidates.translate(self.tree[*owner].layout.location);
            waiting.extend(candidates.iter().map(|candidate| (*owner, *candidate)));
        }
        for (owner, candidate) in waiting {
            let mut left = self.offer_to_inlines(owner, candidate);
            flow.output.oof_candidates.append(&mut left);
        }
    }

    /// The line has left the place where the box would have been in its location.
    fn static_position(&self, id: BoxId, lines: BoxId) -> OofCandidate {
        let (this, is_ltr) =
            (&self.tree[id], self.tree[lines].style.text.direction == Direction::Ltr);
        let edge = if is_ltr { AxisStaticEdge::Start } else { AxisStaticEdge::End };
        let static_position = Point {
            x: AxisStaticPosition::from_edge(this.layout.location.x, edge),
            y: AxisStaticPosition::from_edge(this.layout.location.y, AxisStaticEdge::Start),
        };
        let position = taffy::CoreStyle::position(&self.style(id));
        OofCandidate { node: id.into(), order: 0, position, static_position }
    }

    /// Lets the nearest positioned inline box around `inner` contain `candidate`. Returns what is
    /// still without a containing block.
    fn offer_to_inlines(&mut self, inner: BoxId, candidate: OofCandidate) -> OofCandidates {
        let mut left = OofCandidates::new();
        left.push(candidate);
        let inlines =
            self.tree.lineage(inner).skip(1).take_while(|&id| self.tree[id].is_fragmented());
        for id in Vec::from_iter(inlines) {
            let inline = &self.tree[id];
            if let (Some(first), Some(last)) = (inline.fragments.first(), inline.fragments.last())
                && inline.position() != Position::Static
            {
                let span = kurbo::Rect {
                    x1: last.rect.x1.max(first.rect.x0),
                    y1: last.rect.y1,
                    ..first.rect
                };
                let span = super::tree::inside(span, inline.border());
                let area = OofPositioningArea {
                    size: Size { width: span.width() as f32, height: span.height() as f32 },
                    offset: Point { x: span.x0 as f32, y: span.y0 as f32 },
                };
                let direction = taffy::CoreStyle::direction(&self.style(id));
                let claims = ContainingBlockClaims { absolute: true, fixed: false };
                let result = taffy::compute_oof_layout_for_area(
                    self,
                    id.into(),
                    left.as_slice(),
                    area,
                    direction,
                    claims,
                );
                self.add_hoisted_children(id.into(), &result.hoisted);
                left = result.unclaimed;
            }
            self.tree[id].leaks |= !left.is_empty();
            left.translate(self.tree[id].layout.location);
        }
        left
    }
}
