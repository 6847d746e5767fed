//! What is under the mouse: the last thing that would be painted there.

use std::sync::Arc;

use browserlab_raster::{ClipPath, Effect, RoundedBox};
use kurbo::{Point, Rect, Vec2};

use super::border::shape_of;
use super::order::{Placed, Scope, Step, Visitor, walk};
use crate::NodeId;
use crate::css::computed::keywords::{PointerEvents, Visibility};
use crate::layout::tree::{BoxId, BoxTree, Kind, LayoutBox};

struct Probe<'a> {
    tree: &'a BoxTree,
    /// The point in each open group, or `None` where that group does not reach it.
    points: Vec<Option<Point>>,
    hits: Vec<Hit>,
}

/// Something that is under the mouse.
pub(crate) struct Hit {
    pub(crate) element: NodeId,
    /// Its child, if that is the text that was hit.
    pub(crate) text: Option<NodeId>,
}

impl Hit {
    pub(crate) fn on(this: &LayoutBox) -> Self {
        Self { element: this.node, text: this.text_node }
    }
}

/// What is at `point` of the page, from back to front.
pub(crate) fn hit_test(tree: &BoxTree, point: Point) -> Vec<Hit> {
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
        let (tree, Some(point)) = (self.tree, self.point()) else { return };
        let is_inside = || hit_shapes(tree, id, corner).iter().any(|shape| shape.contains(point));
        if step == Step::Frame && is_inside() {
            self.hits.push(Hit::on(&tree[id]));
        } else if step == Step::Content && tree[id].is_svg() {
            let elements = super::svg::elements_at(tree, id, corner, point);
            self.hits.extend(elements.into_iter().map(|element| Hit { element, text: None }));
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
