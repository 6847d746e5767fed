//! What is under the mouse: the last thing that would be painted there.

use std::sync::Arc;

use browserlab_raster::{ClipPath, Effect, RoundedBox};
use kurbo::{Point, Rect, Vec2};

use super::border::shape_of;
use super::order::{Placed, Scope, Step, Visitor, walk};
use crate::css::computed::keywords::{PointerEvents, Visibility};
use crate::layout::tree::{BoxId, BoxTree, Kind};

struct Probe<'a> {
    tree: &'a BoxTree,
    /// The point in each open group, or `None` where that group does not reach it.
    points: Vec<Option<Point>>,
    hits: Vec<BoxId>,
}

/// The boxes at `point` of the page, from back to front.
pub(crate) fn hit_test(tree: &BoxTree, point: Point) -> Vec<BoxId> {
    let mut probe = Probe { tree, points: vec![Some(point)], hits: Vec::new() };
    let area = Rect::from_center_size(point, (1.0, 1.0));
    walk(tree, Scope { area, slack: 0.0, threaded: None }, &mut probe);
    probe.hits
}

/// Where the pointer is over a box whose corner is at `corner`.
pub(super) fn hit_shapes(tree: &BoxTree, id: BoxId, corner: Vec2) -> Vec<RoundedBox> {
    let (this, foreground) = (&tree[id], &tree[id].style.foreground);
    let is_target = foreground.visibility == Visibility::Visible
        && foreground.pointer_events != PointerEvents::None
        && (this.is_styled() || matches!(this.kind, Kind::Text(_)));
    if !is_target {
        Vec::new()
    } else if this.is_fragmented() {
        this.fragments.iter().map(|fragment| (fragment.rect + corner).into()).collect()
    } else {
        vec![shape_of(this, this.border_box() + corner, tree.pixel_ratio).outer]
    }
}

impl Probe<'_> {
    fn point(&self) -> Option<Point> {
        *self.points.last()?
    }
}

impl Visitor for Probe<'_> {
    fn visit(&mut self, step: Step, Placed { id, corner, .. }: Placed) {
        let Some(point) = self.point().filter(|_| step == Step::Frame) else { return };
        if hit_shapes(self.tree, id, corner).iter().any(|shape| shape.contains(point)) {
            self.hits.push(id);
        }
    }

    fn push_clip(&mut self, clip: RoundedBox) {
        self.points.push(self.point().filter(|&point| clip.contains(point)));
    }

    fn push_clip_path(&mut self, clip: Arc<ClipPath>) {
        self.points.push(self.point().filter(|&point| clip.contains(point)));
    }

    fn has_canvas_background(&self) -> bool {
        // That only decides on a group, which changes no hit.
        true
    }

    fn push_effect(&mut self, _: BoxId, effect: Effect) {
        self.points
            .push(self.point().zip(effect.transform.inverse()).map(|(point, back)| back * point));
    }

    fn pop(&mut self) {
        self.points.pop();
    }
}
