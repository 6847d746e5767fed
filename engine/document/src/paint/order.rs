//! The order in which boxes are painted: <https://drafts.csswg.org/css2/#painting-order>
//!
//! A positioned box is *stacked*: it is taken out of its turn, and painted whole before or after
//! the normal flow of its stacking context. What is out of sight is skipped.

use std::sync::Arc;

use browserlab_raster::{ClipPath, Compositing, Effect, Filter, PixelRatio, Promotion, RoundedBox};
use kurbo::{Rect, Vec2};

use super::border::shape_of;
use super::effects::BoxEffects;
use super::groups::Groups;
use super::hit_test::hit_shapes;
use super::property_trees::{Built, Threaded, TreeBuilder, translation};
use crate::layout::tree::{BoxId, BoxTree, Kind, LayoutBox};

const EVERYWHERE: Rect = Rect::new(-1e9, -1e9, 1e9, 1e9);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    /// Shadows, backgrounds and the border.
    Frame,
    /// Text, an image or a control's face.
    Content,
    /// A table's, which go over its cells.
    CollapsedBorders,
    Outline,
    /// What hides parts of all the others, and of its descendants.
    Mask,
}

/// A box, where it is in the current group, and the part of that group that matters.
#[derive(Debug, Clone, Copy)]
pub(super) struct Placed {
    pub(super) id: BoxId,
    pub(super) corner: Vec2,
    pub(super) in_sight: Rect,
}

pub(super) trait Visitor {
    fn visit(&mut self, step: Step, placed: Placed);
    fn push_clip(&mut self, clip: RoundedBox);
    fn push_clip_path(&mut self, clip: Arc<ClipPath>);
    fn push_effect(&mut self, id: BoxId, effect: Effect);
    fn pop(&mut self);
    /// Whether the page has a background of its own, and not just the browser's white.
    fn has_canvas_background(&self) -> bool;
}

/// The normal flow is walked once for each of these.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Blocks,
    Floats,
    Inlines,
}

/// What part of the page is walked, and for whom.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub(crate) area: Rect,
    /// How far beyond what is in sight a box is walked if the compositor may move it.
    pub(crate) slack: f64,
    pub(crate) threaded: Option<Threaded<'a>>,
}

/// The viewport, or a transformed or filtered box. Corners below it count from its own, as things are scrolled now.
#[derive(Clone, Copy)]
struct Origin {
    id: BoxId,
    corner: Vec2,
    in_sight: Rect,
}

/// The boxes that clip a box, outermost first, each with its shape.
type Clips = Vec<(BoxId, RoundedBox)>;

struct Walk<'a, V> {
    tree: &'a BoxTree,
    groups: Groups<'a, V>,
    origin: Origin,
    slack: f64,
}

/// Visits all that may show within `scope`, and returns the property trees of that.
pub(super) fn walk<'a>(
    tree: &'a BoxTree,
    scope: Scope<'a>,
    visitor: &'a mut impl Visitor,
) -> Built {
    let origin = Origin { id: BoxId::VIEWPORT, corner: Vec2::ZERO, in_sight: scope.area };
    let groups = Groups::new(visitor, TreeBuilder::new(tree, scope.threaded));
    let mut walk = Walk { tree, groups, origin, slack: scope.slack };
    walk.stacked_box(BoxId::VIEWPORT);
    walk.groups.close_to(0);
    walk.groups.builder.finish()
}

impl<V: Visitor> Walk<'_, V> {
    /// A stacked box with all that is inside it.
    fn stacked_box(&mut self, id: BoxId) {
        let (corner, clips) = self.locate(id);
        let clipped = |area, &(id, clip): &(BoxId, RoundedBox)| self.inside_clip(id, clip, area);
        let in_sight = clips.iter().fold(self.origin.in_sight, clipped);
        let placed = Placed { id, corner, in_sight };
        if !self.may_show(placed) {
            return;
        }
        // The clips stay open afterwards, since the next stacked box often has the same.
        self.enter_surroundings(id, &clips);
        if !self.tree.has_effect(id) {
            return self.stacking_order(placed, &clips);
        }
        let (outer_origin, depth) = (self.origin, self.groups.depth());
        let placed = self.enter_effect(placed);
        self.stacking_order(placed, &[]);
        if self.tree[id].style.compositing.has_mask() {
            self.groups.close_to(depth + 1);
            self.visit(Step::Mask, placed);
        }
        self.groups.close_to(depth);
        self.origin = outer_origin;
    }

    fn stacking_order(&mut self, placed: Placed, clips: &[(BoxId, RoundedBox)]) {
        let mut stacked = Vec::new();
        if self.tree.is_stacking_context(placed.id) {
            // A positioned descendant may escape the clips that this box is inside.
            let in_sight = self.origin.in_sight.union(placed.in_sight);
            self.collect_stacked(Placed { in_sight, ..placed }, &mut stacked);
            stacked.sort_by_key(|&(z_index, _)| z_index);
        }
        let (behind, in_front) = stacked.split_at(stacked.partition_point(|&(z, _)| z < 0));
        let (depth, isolates) = (self.groups.depth(), self.isolates(placed.id, &stacked));
        if isolates {
            self.groups.open_isolated(placed.id, Compositing::default(), None);
        }

        // Steps 1 and 2: the box's own background and border.
        self.visit(Step::Frame, placed);
        // Step 3: stacking contexts with a negative z-index.
        if !behind.is_empty() {
            behind.iter().for_each(|&(_, id)| self.stacked_box(id));
            self.groups.set_clips(clips);
            let own_space = self.groups.builder.space_of(placed.id);
            self.groups.enter_space(placed.id, own_space);
        }
        // Steps 4 to 7: the normal flow.
        self.contents(placed);
        // Steps 8 and 9: the other stacked boxes.
        in_front.iter().for_each(|&(_, id)| self.stacked_box(id));
        if isolates {
            self.groups.close_to(depth);
        }
    }

    /// Whether `id` must keep what is behind it from the blend modes of its `stacked` boxes. The
    /// page's background counts as the root's own, though it has been painted already.
    fn isolates(&self, id: BoxId, stacked: &[(i32, BoxId)]) -> bool {
        let blends_with_canvas =
            self.tree[id].is_root() && self.groups.visitor.has_canvas_background();
        id != BoxId::VIEWPORT
            && !blends_with_canvas
            && stacked.iter().any(|&(_, id)| self.tree.blends(id))
    }

    /// The corner of a box, and the clips that it is inside below the origin.
    fn locate(&self, id: BoxId) -> (Vec2, Clips) {
        let (tree, origin) = (self.tree, self.origin);
        let chain =
            Vec::from_iter(tree.containers(id).take_while(|&container| container != origin.id));
        let (mut corner, mut clips, mut container) = (origin.corner, Vec::new(), origin.id);
        for &next in chain.iter().rev() {
            clips.extend(self.clip_of(container, corner).map(|clip| (container, clip)));
            (corner, container) = (corner + tree.offset(next), next);
        }
        (corner, clips)
    }

    fn clip_of(&self, id: BoxId, corner: Vec2) -> Option<RoundedBox> {
        let (clip, this, ratio) =
            (self.tree.overflow_clip(id)?, &self.tree[id], self.tree.pixel_ratio);
        if clip != this.padding_box() {
            return Some(ratio.snap_rect(clip + corner).into());
        }
        Some(shape_of(this, this.border_box() + corner, ratio).inset(this.layout.border))
    }

    /// What of `in_sight` matters inside the clip of `id`. If the compositor can scroll that, it is
    /// also what may be scrolled into the clip.
    fn inside_clip(&self, id: BoxId, clip: RoundedBox, in_sight: Rect) -> Rect {
        let seen = in_sight.intersect(clip.rect);
        if seen.is_zero_area() || !self.groups.builder.is_composited_scroller(id) {
            return seen;
        }
        seen.inflate(self.slack, self.slack)
    }

    fn may_show(&mut self, Placed { id, corner, in_sight }: Placed) -> bool {
        let (tree, this) = (self.tree, &self.tree[id]);
        if id == BoxId::VIEWPORT || self.groups.builder.moves_on_compositor(id) {
            return true;
        }
        let mut ink = this.ink_overflow;
        if this.is_transformed() {
            if tree.hides_its_back(id) {
                return false;
            }
            ink = tree.transform(id).bounds_of(ink);
        }
        let slack = if tree.promotion(id).is_some() { self.slack } else { 0.0 };
        may_paint_outside_ink(this) || (ink + corner).overlaps(in_sight.inflate(slack, slack))
    }

    /// Opens the `clips` around `id`, and goes to the space that it lies in. That can differ from
    /// theirs: an absolute box in a faded one does not scroll with that, if its containing block is
    /// further out. A box with a layer gets there by its own transform.
    fn enter_surroundings(&mut self, id: BoxId, clips: &[(BoxId, RoundedBox)]) {
        self.groups.set_clips(clips);
        if self.tree.promotion(id).is_none() {
            let space = self.groups.builder.space_around(id);
            self.groups.enter_space(id, space);
        }
    }

    /// Opens the effect of a box, and returns where the box is inside it.
    fn enter_effect(&mut self, Placed { id, mut corner, mut in_sight }: Placed) -> Placed {
        let (tree, this) = (self.tree, &self.tree[id]);
        let (promotion, current) = (tree.promotion(id), self.groups.state.space);
        if promotion.is_some() {
            in_sight = in_sight.inflate(self.slack, self.slack);
        }
        let builder = &mut self.groups.builder;
        let around = builder.space_around(id);
        let mut space = builder.reachable(around, current);
        let mut transform = translation(space.shift - current.shift);
        if this.is_transformed() {
            let inner_corner = inner_corner(this, corner, tree.pixel_ratio);
            let (inner, to_outer) = builder.add_transformed(id, space, corner, inner_corner);
            (space, corner, transform) = (inner, inner_corner, transform * to_outer);
            let is_predictable =
                transform.as_affine().is_some() && !builder.moves_on_compositor(id);
            in_sight = match transform.inverse().filter(|_| is_predictable) {
                Some(inverse) => inverse.bounds_of(in_sight - current.shift),
                None => EVERYWHERE,
            };
            self.origin = Origin { id, corner, in_sight };
        }
        let BoxEffects { outer, clip, inner_filters } = tree.effects_of(id, corner - space.shift);
        self.groups.open_effect(id, space, transform, this.style.effects.opacity, promotion, outer);
        if let Some(clip) = clip {
            self.groups.open_clip_path(clip);
        }
        if !inner_filters.is_empty() {
            let promotion =
                this.style.effects.animating.filter.then_some(Promotion::FilterAnimation);
            self.groups.open_isolated(id, Compositing::filtered(inner_filters), promotion);
        }
        self.widen_sight(Placed { id, corner, in_sight })
    }

    /// A filter can bring into sight what is out of it.
    fn widen_sight(&mut self, Placed { id, corner, in_sight }: Placed) -> Placed {
        let this = &self.tree[id];
        if this.style.compositing.filter.is_empty() {
            return Placed { id, corner, in_sight };
        }
        let reach = Filter::source_reach(&this.filters());
        let in_sight = in_sight + reach;
        self.origin = if this.contains_fixed() {
            Origin { id, corner, in_sight }
        } else {
            Origin { in_sight: self.origin.in_sight + reach, ..self.origin }
        };
        Placed { id, corner, in_sight }
    }

    /// The stacked boxes of the stacking context that `parent` is in, as far as they are below
    /// `parent`, each with its z-index.
    fn collect_stacked(&self, parent: Placed, stacked: &mut Vec<(i32, BoxId)>) {
        let (tree, mut in_sight) = (self.tree, parent.in_sight);
        if self.groups.builder.is_composited_scroller(parent.id) {
            in_sight = in_sight.inflate(self.slack, self.slack);
        }
        for &id in &tree[parent.id].children {
            let this = &tree[id];
            if tree.is_stacking_context(id) {
                stacked.push((tree.z_index(id).unwrap_or(0), id));
                continue;
            }
            let corner = if this.is_out_of_flow() {
                self.locate(id).0
            } else {
                parent.corner + tree.offset(id)
            };
            if may_paint_outside_ink(this) || (this.ink_overflow + corner).overlaps(in_sight) {
                stacked.extend(tree.is_stacked(id).then_some((0, id)));
                self.collect_stacked(Placed { id, corner, in_sight }, stacked);
            }
        }
    }

    /// All of a box but its frame and its stacked descendants.
    fn contents(&mut self, placed: Placed) {
        for phase in [Phase::Blocks, Phase::Floats, Phase::Inlines] {
            self.inside(placed, phase);
        }
    }

    /// What is inside a box, as far as it belongs to `phase`.
    fn inside(&mut self, placed: Placed, phase: Phase) {
        let (tree, depth) = (self.tree, self.groups.depth());
        let this = &tree[placed.id];
        if phase == Phase::Inlines {
            self.visit(Step::Content, placed);
        }
        let mut in_sight = placed.in_sight;
        if !this.children.is_empty()
            && let Some(clip) = self.clip_of(placed.id, placed.corner)
        {
            in_sight = self.inside_clip(placed.id, clip, in_sight);
            self.groups.open_clip(placed.id, clip);
        }
        for &id in &this.children {
            let corner = placed.corner + tree.offset(id);
            if (tree[id].ink_overflow + corner).overlaps(in_sight) && !tree.is_stacked(id) {
                self.in_flow(Placed { id, corner, in_sight }, phase);
            }
        }
        self.groups.close_to(depth);
        match phase {
            Phase::Blocks if matches!(this.kind, Kind::Table) => {
                self.visit(Step::CollapsedBorders, placed)
            }
            Phase::Inlines => self.visit(Step::Outline, placed),
            _ => {}
        }
    }

    /// A box that is not stacked. A float, an inline block and a flex or grid item are painted whole
    /// when their phase comes. The contents of any other box each wait for their own.
    fn in_flow(&mut self, placed: Placed, phase: Phase) {
        let (this, is_item) = (&self.tree[placed.id], self.tree.is_flex_or_grid_item(placed.id));
        let is_atomic = is_item || (this.is_inline_level() && !this.is_fragmented());
        let own_phase = if this.is_floated() && !is_item {
            Phase::Floats
        } else if is_atomic || this.is_fragmented() {
            Phase::Inlines
        } else {
            Phase::Blocks
        };
        if phase == own_phase {
            self.visit(Step::Frame, placed);
        }
        if is_atomic || this.is_floated() {
            if phase == own_phase {
                self.contents(placed);
            }
        } else if phase != Phase::Blocks || !matches!(this.kind, Kind::Lines(_)) {
            self.inside(placed, phase);
        }
    }

    /// The visitor sees the box in the current space, where it stays however that is scrolled.
    fn visit(&mut self, step: Step, Placed { id, corner, in_sight }: Placed) {
        let (tree, state) = (self.tree, self.groups.state);
        let (corner, in_sight) = (corner - state.space.shift, in_sight - state.space.shift);
        if step == Step::Frame {
            let shapes = || hit_shapes(tree, id, corner);
            self.groups.builder.add_wheel_regions(id, shapes, state.space, state.clip);
        }
        self.groups.visitor.visit(step, Placed { id, corner, in_sight });
    }
}

/// Whether it has descendants that are placed from further out, or that move by themselves.
fn may_paint_outside_ink(this: &LayoutBox) -> bool {
    this.has_out_of_flow_descendants || this.has_sticky_or_animated_descendants
}

/// Where a transformed box is in its own space. It keeps its fraction of a pixel, so that its edges
/// snap as they would outside. Tiles start at the origin, so a small box keeps away from there, and
/// its shadow and its glyphs' overhang then share its one tile.
fn inner_corner(this: &LayoutBox, corner: Vec2, ratio: PixelRatio) -> Vec2 {
    let margin = |side: f32| {
        if ratio.length_to_device(side.into()) <= 192.0 { 32.0 * ratio.device_pixel() } else { 0.0 }
    };
    corner - Vec2::new(ratio.floor(corner.x), ratio.floor(corner.y))
        + Vec2::new(margin(this.layout.size.width), margin(this.layout.size.height))
}
