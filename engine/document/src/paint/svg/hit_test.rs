//! Which SVG elements are under a point: <https://svgwg.org/svg2-draft/interact.html#PointerEventsProperty>

use kurbo::{Affine, Point, Rect, Vec2};

use crate::NodeId;
use crate::css::computed::ComputedStyle;
use crate::css::computed::keywords::{PointerEvents, Visibility};
use crate::css::computed::svg::SvgPaint;
use crate::layout::svg::{Clip, MAX_COPIES, ShapeContent, SvgContent, SvgNode, Text};
use crate::layout::tree::{BoxId, BoxTree};

struct Probe {
    /// In the coordinates of the picture.
    point: Point,
    hits: Vec<NodeId>,
    copies_left: u32,
}

/// The elements at `point` in the outermost `<svg>` whose box has its corner at `corner`, from back
/// to front. A `<use>` stands for all that it shows.
pub(in crate::paint) fn elements_at(
    tree: &BoxTree,
    id: BoxId,
    corner: Vec2,
    point: Point,
) -> Vec<NodeId> {
    let mut probe = Probe { point, hits: Vec::new(), copies_left: MAX_COPIES };
    if let Some(root) = tree.svg.root(tree[id].node)
        && tree.svg_clip(id, corner).is_none_or(|clip| clip.contains(point))
    {
        probe.visit(root, tree.svg_origin(id, corner), None);
    }
    probe.hits.dedup();
    probe.hits
}

/// Which of its fill and its stroke can be hit.
fn targets(style: &ComputedStyle) -> (bool, bool) {
    use PointerEvents::*;
    let events = style.foreground.pointer_events;
    let needs_visibility =
        matches!(events, Auto | Visible | VisibleFill | VisibleStroke | VisiblePainted);
    let paint = &style.svg_paint;
    match events {
        _ if needs_visibility && style.foreground.visibility != Visibility::Visible => {
            (false, false)
        }
        None => (false, false),
        Auto | Painted | VisiblePainted => {
            (paint.fill != SvgPaint::None, paint.stroke != SvgPaint::None)
        }
        Fill | VisibleFill => (true, false),
        Stroke | VisibleStroke => (false, true),
        All | Visible | BoundingBox => (true, true),
    }
}

/// Unlike [`Rect::contains`], this counts every edge.
fn touches(rect: Rect, point: Point) -> bool {
    rect.overlaps(Rect::from_points(point, point))
}

fn is_in_clip(clip: &Clip, point: Point) -> bool {
    clip.paths().any(|(path, rule)| browserlab_raster::Shape::Fill(path, rule).contains(point))
}

impl Probe {
    /// `outer` leads from the parent's user space to the picture. `host` is the `<use>` that shows it.
    fn visit(&mut self, node: &SvgNode, outer: Affine, host: Option<NodeId>) {
        let is_near = |ink| touches(outer.transform_rect_bbox(ink), self.point);
        if !node.placed_ink().is_some_and(is_near) || (host.is_some() && self.copies_left == 0) {
            return;
        }
        self.copies_left -= u32::from(host.is_some());
        let transform = outer * node.transform;
        let (point, target) = (transform.inverse() * self.point, host.unwrap_or(node.element));
        let mut clips = node.effects.iter().flat_map(|effects| &effects.clips);
        if !clips.all(|clip| is_in_clip(clip, point)) {
            return;
        }
        let is_in_box = touches(node.bounding_box, point);
        if node.style.foreground.pointer_events == PointerEvents::BoundingBox && is_in_box {
            self.hits.push(target);
        }
        match &node.content {
            SvgContent::Group(group) if group.clip.is_none_or(|clip| touches(clip, point)) => {
                let host = host.or(group.copy.as_ref().map(|_| node.element));
                group.children.iter().for_each(|child| self.visit(child, transform, host));
            }
            SvgContent::Shape(shape) if self.is_in_shape(node, shape, transform) => {
                self.hits.push(target);
            }
            SvgContent::Text(text) => {
                self.hits.extend(spans_at(text, point).map(|span| host.unwrap_or(span)));
            }
            SvgContent::Image(_) if is_in_box && is_image_a_target(&node.style) => {
                self.hits.push(target);
            }
            _ => {}
        }
    }

    fn is_in_shape(&self, node: &SvgNode, shape: &ShapeContent, transform: Affine) -> bool {
        let contains = |drawing: &browserlab_raster::Drawing, to_picture: Affine| {
            drawing.contains(to_picture.inverse() * self.point, to_picture.spectral_norm())
        };
        let is_in_stroke = || {
            let stroke = shape.stroke(&node.style, transform);
            stroke.is_some_and(|(drawing, to_picture)| contains(&drawing, to_picture))
        };
        let (fill, stroke) = targets(&node.style);
        (fill && contains(shape.fill(&node.style), transform)) || (stroke && is_in_stroke())
    }
}

/// Text is hit anywhere in its glyph cells.
fn spans_at(text: &Text, point: Point) -> impl Iterator<Item = NodeId> {
    text.cells().iter().filter_map(move |cell| {
        let span = &text.spans[cell.span];
        let is_inside = touches(text.rect_of(cell), cell.transform?.inverse() * point);
        (is_inside && targets(&span.style) != (false, false)).then_some(span.element)
    })
}

/// An image counts as painted, whatever its `fill`.
fn is_image_a_target(style: &ComputedStyle) -> bool {
    let is_visible = style.foreground.visibility == Visibility::Visible;
    match style.foreground.pointer_events {
        PointerEvents::Auto | PointerEvents::VisiblePainted => is_visible,
        PointerEvents::Painted => true,
        _ => targets(style).0,
    }
}
