//! The fill, the stroke and the markers of a shape.

use std::sync::Arc;

use browserlab_raster::{Area, Drawing, Figure, Item, uniform_scale};
use kurbo::{Affine, Point, Rect, Vec2};

use super::{Context, State};
use crate::css::computed::svg::{ShapePart, ShapeRendering, VectorEffect};
use crate::layout::svg::{ShapeContent, SvgNode};
use crate::paint::painter::Painter;
use crate::svg::Shape;

impl Painter<'_> {
    /// `alpha` is an opacity that is to go into its paints.
    pub(super) fn paint_shape(
        &mut self,
        node: &SvgNode,
        content: &ShapeContent,
        alpha: f32,
        state: State,
    ) {
        for part in node.style.svg_paint.paint_order.0 {
            let ink = match part {
                ShapePart::Fill => &content.paints.fill,
                ShapePart::Stroke => &content.paints.stroke,
                ShapePart::Markers => {
                    self.paint_markers(content, state);
                    continue;
                }
            };
            let Some(brush) = ink.as_ref().and_then(|ink| self.svg_brush(ink, alpha, state)) else {
                continue;
            };
            let area = match part {
                ShapePart::Fill => self.fill_area(node, content, state.transform),
                _ => stroke_area(node, content, state.transform),
            };
            self.items.extend(area.map(|area| Item::Fill(area, brush)));
        }
    }

    fn paint_markers(&mut self, content: &ShapeContent, state: State) {
        let context = Context { paints: &content.paints, state };
        for marker in &content.markers {
            self.claim_for(state.owner);
            self.paint_node(marker, State { is_copy: true, context: Some(&context), ..state });
        }
    }

    fn fill_area(&self, node: &SvgNode, content: &ShapeContent, transform: Affine) -> Option<Area> {
        if let Shape::Rect(rect, Vec2::ZERO) = content.shape
            && let [_, 0.0, 0.0, ..] | [0.0, _, _, 0.0, ..] = transform.as_coeffs()
        {
            return Some(self.rect_area(transform.transform_rect_bbox(rect), is_crisp(node)));
        }
        if let Some((centre, outer, _)) = as_circle(node, content, transform) {
            return Some(Area::Figure(Figure::Ring { centre, outer, inner: 0.0 }));
        }
        // A line has no inside.
        let has_area = !node.bounding_box.is_zero_area();
        has_area.then(|| drawn(content.fill(&node.style).clone(), transform, is_crisp(node)))
    }

    /// A box on whole pixels needs no mask, and can hide what is behind it.
    fn rect_area(&self, rect: Rect, is_crisp: bool) -> Area {
        let snapped = self.snap(rect);
        if is_crisp || snapped == rect {
            Area::Box(snapped.into())
        } else {
            Area::Figure(Figure::Rect(rect))
        }
    }
}

fn stroke_area(node: &SvgNode, content: &ShapeContent, transform: Affine) -> Option<Area> {
    let pen = content.pen.as_ref()?;
    if let Some((centre, radius, scale)) = as_circle(node, content, transform)
        && pen.dash_pattern.is_empty()
    {
        let scales = node.style.svg.vector_effect == VectorEffect::None;
        let reach = pen.width / 2.0 * if scales { scale } else { 1.0 };
        let (outer, inner) = (radius + reach, (radius - reach).max(0.0));
        return Some(Area::Figure(Figure::Ring { centre, outer, inner }));
    }
    let (drawing, transform) = content.stroke(&node.style, transform)?;
    Some(drawn(drawing, transform, is_crisp(node)))
}

/// Its centre and its radius in the picture, and how much it has been scaled, if it is a circle there.
fn as_circle(
    node: &SvgNode,
    content: &ShapeContent,
    transform: Affine,
) -> Option<(Point, f64, f64)> {
    let Shape::Ellipse(centre, radii) = content.shape else { return None };
    let scale = uniform_scale(transform).filter(|_| radii.x == radii.y && !is_crisp(node))?;
    Some((transform * centre, radii.x * scale, scale))
}

pub(super) fn drawn(drawing: Arc<Drawing>, transform: Affine, is_crisp: bool) -> Area {
    Area::Figure(Figure::Drawing { drawing, transform, is_crisp })
}

fn is_crisp(node: &SvgNode) -> bool {
    let rendering = node.style.svg_paint.shape_rendering;
    matches!(rendering, ShapeRendering::CrispEdges | ShapeRendering::OptimizeSpeed)
}
