//! The groups that an SVG element needs for its filter, clip paths and mask.
//!
//! They stay in the picture's coordinates, like the shapes in them.

use std::sync::Arc;

use browserlab_raster::{Area, Brush, ClipPath, Compositing, Effect, Filter, Item};
use kurbo::{Affine, Rect, Shape as _};

use super::State;
use crate::layout::svg::{Clip, Effects, FilterGraph, FilterStep, Mask, SvgNode};
use crate::paint::order::Placed;
use crate::paint::painter::Painter;

impl Painter<'_> {
    /// <https://drafts.fxtf.org/compositing/#compositingandblendingorder>
    pub(super) fn paint_with_effects(&mut self, node: &SvgNode, effects: &Effects, state: State) {
        let mut inside = state;
        for clip in &effects.clips {
            inside = self.open_svg_clip(clip, inside);
        }
        match &effects.filter {
            Some(graph) => self.paint_filter(graph, node, inside, &mut false),
            None => self.paint_content(node, 1.0, inside),
        }
        self.close_svg_groups(effects.clips.len());
        if let Some(mask) = &effects.mask {
            self.paint_svg_mask(mask, Compositing::mask(mask.mode), state);
        }
    }

    /// The `<mask>` of an HTML box, as one layer of its mask.
    pub(in crate::paint) fn paint_mask_element(&mut self, Placed { id, corner, in_sight }: Placed) {
        let this = &self.tree[id];
        // A mask that does not exist is transparent.
        let Some(mask) = this.svg_references.as_ref().and_then(|it| it.effects.mask.as_ref())
        else {
            return;
        };
        let origin = self.snap(this.border_box() + corner).origin();
        let state = State::new(Affine::translate(origin.to_vec2()), in_sight, this.node);
        self.paint_svg_mask(mask, Compositing::filtered(mask.mode.to_alpha()), state);
    }

    fn paint_svg_mask(&mut self, mask: &Mask, compositing: Compositing, state: State) {
        self.in_svg_group(compositing, state, |painter| {
            let Some(content) = &mask.content else { return };
            let inside = painter.open_svg_clip(&Clip::Rect(mask.region), state);
            painter.paint_node(content, State { is_copy: true, ..inside.inside(mask.transform) });
            painter.close_svg_groups(1);
        });
    }

    /// From the second time on, the element counts as a copy, so that nested filters meet that limit.
    fn paint_filter(
        &mut self,
        graph: &FilterGraph,
        node: &SvgNode,
        state: State,
        is_again: &mut bool,
    ) {
        match &graph.step {
            FilterStep::Source => {
                let is_copy = std::mem::replace(is_again, true) || state.is_copy;
                self.paint_content(node, 1.0, State { is_copy, ..state });
            }
            FilterStep::Flood(_, color) if color.alpha == 0.0 => {}
            FilterStep::Flood(rect, color) => {
                let area = match self.filter_region(*rect, state) {
                    Clip::Rect(rect) => Area::Box(rect.into()),
                    Clip::Paths(_) => Area::Path(state.transform * rect.to_path(0.0)),
                };
                self.items.push(Item::Fill(area, Brush::Color(*color)));
                self.claim_for(state.owner);
            }
            FilterStep::Clipped(input, rect) => {
                let inside = self.open_placed_clip(self.filter_region(*rect, state), state);
                self.paint_filter(input, node, inside, is_again);
                self.close_svg_groups(1);
            }
            FilterStep::Filtered(input, filters) => {
                let filters =
                    Vec::from_iter(filters.iter().map(|it| it.transformed(state.transform)));
                let wider =
                    State { in_sight: state.in_sight + Filter::source_reach(&filters), ..state };
                self.in_svg_group(Compositing::filtered(filters), state, |painter| {
                    painter.paint_filter(input, node, wider, is_again);
                });
            }
            FilterStep::Combined(below, above, operator) => {
                self.in_svg_group(Compositing::default(), state, |painter| {
                    painter.paint_filter(below, node, state, is_again);
                    painter.in_svg_group(Compositing::blended(*operator), state, |painter| {
                        painter.paint_filter(above, node, state, is_again);
                    });
                });
            }
        }
    }

    /// A filter works on whole pixels, so an upright region takes in all that it touches.
    fn filter_region(&self, rect: Rect, state: State) -> Clip {
        match Clip::Rect(rect).transformed(state.transform) {
            Clip::Rect(rect) => {
                let ratio = self.ratio().get();
                Clip::Rect(rect.scale_from_origin(ratio).expand().scale_from_origin(ratio.recip()))
            }
            turned => turned,
        }
    }

    /// Opens one group, and returns the state inside it.
    pub(super) fn open_svg_clip<'a>(&mut self, clip: &Clip, state: State<'a>) -> State<'a> {
        self.open_placed_clip(clip.transformed(state.transform), state)
    }

    fn open_placed_clip<'a>(&mut self, clip: Clip, state: State<'a>) -> State<'a> {
        let (bounds, item) = match clip {
            Clip::Rect(rect) => (rect, Item::Clip(rect.into())),
            Clip::Paths(paths) => {
                let clip = ClipPath { paths };
                (clip.bounds(), Item::ClipPath(Arc::new(clip)))
            }
        };
        self.open_svg_group(item, state.owner);
        State { in_sight: state.in_sight.intersect(bounds), ..state }
    }

    pub(super) fn in_svg_group(
        &mut self,
        compositing: Compositing,
        state: State,
        paint: impl FnOnce(&mut Self),
    ) {
        let compositing = Some(Box::new(compositing));
        let effect = Effect { compositing, ..self.svg_effect(state.owner, Affine::IDENTITY) };
        self.open_svg_group(Item::Effect(Box::new(effect)), state.owner);
        paint(self);
        self.close_svg_groups(1);
    }
}
