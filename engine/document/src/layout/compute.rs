//! Layout: finding the size and the place of each box.
//!
//! Constraints go down the tree and sizes come up. A parent hands a child a [`LayoutInput`], which says
//! how much space there is and which dimensions are already decided. The child answers with a
//! [`LayoutOutput`], which has its size and its baselines, and the parent then places it. Chromium's
//! names for the two are `ConstraintSpace` and `LayoutResult`.
//!
//! A parent may first only *measure* a child, perhaps several times, before it has it laid out for
//! good. Each box caches its answers, or nested boxes would take exponential time.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use taffy::{
    AvailableSpace, BlockContext, Clear, LayoutInput, LayoutOutput, Line, RequestedAxis, RunMode,
    Size, SizingMode,
};

use super::taffy_style::BoxStyle;
use super::tree::{BoxId, BoxTree, Kind};
use crate::Fonts;
use crate::css::computed::values::Calc;

/// What every layout algorithm needs. It lives for one layout of the tree.
pub(super) struct LayoutContext<'a> {
    pub(super) tree: &'a mut BoxTree,
    pub(super) fonts: &'a mut Fonts,
    /// The `calc()` values that taffy holds handles to.
    pub(super) calcs: RefCell<FxHashMap<u64, Arc<Calc>>>,
    boxes_laid_out: usize,
}

impl BoxTree {
    pub(crate) fn is_laid_out(&self) -> bool {
        self[BoxId::VIEWPORT].cache.is_laid_out()
    }

    /// Lays out the boxes that need it, and returns how many those were.
    pub(crate) fn lay_out(&mut self, fonts: &mut Fonts) -> usize {
        let size = self.viewport;
        let input = LayoutInput {
            known_dimensions: size.map(Some),
            ..layout_input(size.width, size.map(Some))
        };
        let mut context =
            LayoutContext { tree: self, fonts, calcs: RefCell::default(), boxes_laid_out: 0 };
        context.compute(BoxId::VIEWPORT, input, None);
        context.tree[BoxId::VIEWPORT].layout.size = size;
        context.boxes_laid_out
    }

    /// The same for a box that has been given its `size` from outside CSS: a `<foreignObject>`.
    pub(super) fn lay_out_alone(&mut self, id: BoxId, size: Size<f32>, fonts: &mut Fonts) -> usize {
        let (known_dimensions, calcs) = (size.map(Some), RefCell::default());
        let input = LayoutInput { known_dimensions, ..layout_input(size.width, known_dimensions) };
        let mut context = LayoutContext { tree: self, fonts, calcs, boxes_laid_out: 0 };
        context.compute(id, input, None);
        context.set_size(id, size, size.width);
        context.boxes_laid_out
    }
}

/// Asks a box to lay itself out in `available_width`. Percentages are of the size of `containing_block`.
pub(super) fn layout_input(
    available_width: f32,
    containing_block: Size<Option<f32>>,
) -> LayoutInput {
    LayoutInput {
        run_mode: RunMode::PerformLayout,
        sizing_mode: SizingMode::InherentSize,
        axis: RequestedAxis::Both,
        known_dimensions: Size::NONE,
        known_dimensions_are_definite: Size { width: true, height: true },
        parent_size: containing_block,
        available_space: Size {
            width: AvailableSpace::Definite(available_width.max(0.0)),
            height: AvailableSpace::MaxContent,
        },
        vertical_margins_are_collapsible: Line::FALSE,
    }
}

impl LayoutContext<'_> {
    /// Measures or lays out one box, unless its cache has the answer. `floats` is the block formatting
    /// context that the box shares with its parent, if it does.
    pub(super) fn compute(
        &mut self,
        id: BoxId,
        mut input: LayoutInput,
        mut floats: Option<&mut BlockContext>,
    ) -> LayoutOutput {
        if input.parent_size.height.is_none() {
            input.parent_size.height = self.tree.quirky_height_basis(id);
        }

        // Floats beside a box are not in its cache key, and floats that it adds are not in its output.
        // So a box that has to do with either cannot use its cache.
        let is_beside_floats = floats.as_deref().is_some_and(|floats| {
            floats.has_active_floats(0.0) || floats.has_adjoining_float(Clear::Both)
        });
        let key = self.tree.cache_key(id, input);
        if !is_beside_floats && let Some(output) = self.tree[id].cache.get(&key) {
            return output;
        }

        let floats_before = floats.as_deref().map(BlockContext::float_mark);
        let output = self.compute_uncached(id, input, floats.as_deref_mut());
        let adds_floats = floats
            .zip(floats_before)
            .is_some_and(|(floats, before)| floats.floats_placed_since(before).count() > 0);
        if !is_beside_floats && !adds_floats {
            self.tree[id].cache.store(&key, &output);
        }
        output
    }

    fn compute_uncached(
        &mut self,
        id: BoxId,
        input: LayoutInput,
        floats: Option<&mut BlockContext>,
    ) -> LayoutOutput {
        self.tree[id].cache.forget_layout();
        self.tree[id].has_stale_bounds = true;
        let input = self.apply_automatic_minimum_height(id, input);
        let mut output = self.run_algorithm(id, input, floats);
        if input.run_mode == RunMode::PerformLayout {
            self.boxes_laid_out += 1;
            self.lay_out_out_of_flow_boxes(id, &mut output);
            self.record_baselines(id, &mut output);
            self.place_outside_marker(id, &output);
        }
        output
    }

    /// Runs the algorithm of the box's formatting context, which calls [`compute`](Self::compute) for
    /// each child in turn.
    pub(super) fn run_algorithm(
        &mut self,
        id: BoxId,
        input: LayoutInput,
        floats: Option<&mut BlockContext>,
    ) -> LayoutOutput {
        for index in 0..self.tree[id].children.len() {
            self.measure_keyword_limits(self.tree[id].children[index], input);
        }
        match self.tree[id].kind {
            Kind::Flex => {
                let input = self.apply_fit_content_width(id, input);
                taffy::compute_flexbox_layout(self, id.into(), input)
            }
            Kind::Grid => {
                let input = self.apply_fit_content_width(id, input);
                taffy::compute_grid_layout(self, id.into(), input)
            }
            Kind::Table => self.compute_table(id, input),
            Kind::Lines(_) => self.compute_lines(id, input, floats),
            Kind::Replaced(natural, content) => self.compute_replaced(id, natural, content, input),
            _ => taffy::compute_block_layout(self, id.into(), input, floats),
        }
    }

    /// An absolute or fixed box cannot be laid out until its containing block has a size. So it is
    /// passed up the tree as a *candidate* in each output, until a box claims it here:
    /// <https://drafts.csswg.org/css-position-3/#def-cb>
    fn lay_out_out_of_flow_boxes(&mut self, id: BoxId, output: &mut LayoutOutput) {
        self.tree[id].out_of_flow_children.clear();
        taffy::compute_oof_layout(self, id.into(), output);
        self.tree[id].has_out_of_flow_descendants = !output.oof_candidates.is_empty();
    }

    /// taffy gives a block only its first baseline, and an inline block is aligned by its last.
    fn record_baselines(&mut self, id: BoxId, output: &mut LayoutOutput) {
        if matches!(self.tree[id].kind, Kind::Block) {
            let mut children = self.flow_children(id).iter().rev();
            output.baselines.last = children.find_map(|&child| self.last_baseline_from(child));
        }
        self.tree[id].baselines = output.baselines;
    }

    /// The last baseline that a child gives its block, measured from the top of that block.
    fn last_baseline_from(&self, id: BoxId) -> Option<f32> {
        let child = &self.tree[id];
        if child.is_floated() || child.is_out_of_flow() {
            return None;
        }
        let baseline = match child.kind {
            Kind::Block if self.tree.is_scroll_container(id) && !child.is_shrink_to_fit => {
                child.layout.size.height + child.layout.margin.bottom
            }
            Kind::Table => return None,
            Kind::Flex | Kind::Grid => child.baselines.first?,
            _ => child.baselines.last?,
        };
        Some(child.layout.location.y + baseline)
    }

    /// The children that take part in the layout of `id`: all but a list marker outside it.
    pub(super) fn flow_children(&self, id: BoxId) -> &[BoxId] {
        match self.tree[id].children.split_last() {
            Some((&last, others)) if self.tree[last].is_outside_marker => others,
            _ => &self.tree[id].children,
        }
    }

    pub(super) fn style(&self, id: impl Into<BoxId>) -> BoxStyle<'_> {
        BoxStyle::new(self.tree, id.into(), &self.calcs)
    }
}
