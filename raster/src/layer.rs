//! An operation that is first drawn on a surface of its own. Both back ends start here, so they
//! agree on where that lies, and it is no larger than what can be seen needs.

use kurbo::{Affine, Rect, Size, Vec2};

use crate::{
    BLUR_REACH, CastShadow, DrawOp, Filter, FilterEdge, FilterPass, ImagePaint, Paint, PixelRect,
    PixelSize, Shape,
};

/// A shadow with a wider blur is made at a smaller scale and enlarged, which bounds its cost.
const MAX_SHADOW_SIGMA: f64 = 4.0;
/// What a filter reads is at most this much wider, and taller, than what can be seen of its result.
const MAX_FILTER_MARGINS: u32 = 2048;

/// The two halves of such an operation.
#[derive(Debug)]
pub struct Layer {
    /// The size of the surface, which starts transparent.
    pub size: PixelSize,
    /// What is drawn on it.
    pub source: DrawOp,
    /// What then draws it, as its image 0, in the operation's place.
    pub result: DrawOp,
}

impl Layer {
    /// For the part of `op` in `visible`, as it is.
    pub fn for_mode(op: &DrawOp, visible: PixelRect) -> Self {
        let from_plane = Affine::translate(Rect::from(visible).origin().to_vec2());
        let area = inked(op, from_plane.inverse(), visible.size, 0.0);
        Self::of_area(op, from_plane.inverse(), area, from_plane)
    }

    /// For the part of the shadow of `op` in `visible`: <https://html.spec.whatwg.org/#shadows>
    ///
    /// The surface is to be coloured, and blurred with the standard deviation that comes with it.
    pub fn for_shadow(op: &DrawOp, shadow: CastShadow, visible: PixelRect) -> (Self, f64) {
        let shrink = (shadow.sigma / MAX_SHADOW_SIGMA).max(1.0);
        let (sigma, visible) = (shadow.sigma / shrink, Rect::from(visible));
        let reach = (sigma * BLUR_REACH).ceil();
        // The plane holds all that can be blurred into what is visible.
        let from_plane = Affine::translate((-reach, -reach))
            .then_scale(shrink)
            .then_translate(visible.origin().to_vec2());
        let into_plane = from_plane.inverse() * Affine::translate(shadow.offset);
        let plane = to_pixels(visible.size() / shrink + Size::new(2.0 * reach, 2.0 * reach));
        let area = inked(op, into_plane, plane, reach + 1.0);
        (Self::of_area(op, into_plane, area, from_plane), sigma)
    }

    /// For the part of `op` that `filters` bring into `visible`, or whose shadow then falls there.
    ///
    /// The surface is to go through the passes that come with it. The result casts the shadow.
    pub fn for_filters(
        op: &DrawOp,
        filters: &[Filter],
        visible: PixelRect,
    ) -> (Self, Vec<FilterPass>) {
        // Rectangles are measured from the corner of the part that is wanted, so they stay exact.
        let shadow = op.shadow.unwrap_or_default();
        let margin = op.shadow.map_or(0.0, |shadow| (shadow.sigma * BLUR_REACH).ceil() + 2.0);
        let corner = (Rect::from(visible).origin() - shadow.offset - Vec2::splat(margin)).floor();
        let wanted = (Rect::from(visible).size() + Size::new(2.0 * margin, 2.0 * margin)).to_rect();

        let needed = wanted + Filter::source_reach(filters);
        let into_plane = Affine::translate(-corner.to_vec2() - needed.origin().to_vec2());
        let area = inked(op, into_plane, to_pixels(needed.size()), 0.0);
        let area = near_to(area, wanted - needed.origin().to_vec2());
        let input = Rect::from(area) + needed.origin().to_vec2();
        let output = (input + Filter::reach(filters)).intersect(wanted);
        let output = output.with_size(output.size().max(Size::new(1.0, 1.0)));

        let placement = Affine::translate(corner.to_vec2() + output.origin().to_vec2());
        let result =
            DrawOp { shadow: op.shadow, ..image_op(op, to_pixels(output.size()), placement) };
        let layer = Self { size: area.size, source: source_op(op, into_plane, area), result };
        (layer, FilterPass::plan(filters, input, output, FilterEdge::Transparent))
    }

    /// The surface is `area` of a plane, which `from_plane` takes back to device pixels.
    fn of_area(op: &DrawOp, into_plane: Affine, area: PixelRect, from_plane: Affine) -> Self {
        let placement = from_plane.pre_translate(Rect::from(area).origin().to_vec2());
        Self {
            size: area.size,
            source: source_op(op, into_plane, area),
            result: image_op(op, area.size, placement),
        }
    }
}

fn to_pixels(size: Size) -> PixelSize {
    PixelSize::new(size.width.ceil() as u32, size.height.ceil() as u32)
}

/// The pixels of `plane` within `margin` of the shape of `op`. If there are none, any one will do.
fn inked(op: &DrawOp, into_plane: Affine, plane: PixelSize, margin: f64) -> PixelRect {
    let outline = op.caster(into_plane).shape.outline(plane);
    let area = outline.and_then(|outline| plane.crop_to(outline.bounds().inflate(margin, margin)));
    area.unwrap_or(PixelSize::new(1, 1).bounds())
}

/// As much of `area` as a filter may read, and as near to `wanted` as possible.
fn near_to(area: PixelRect, wanted: Rect) -> PixelRect {
    let cut = |start: u32, length: u32, low: f64, high: f64| {
        let kept = length.min(((high - low) as u32).saturating_add(MAX_FILTER_MARGINS));
        let centred = (low as u32).saturating_sub(MAX_FILTER_MARGINS / 2);
        (centred.clamp(start, start + length - kept), kept)
    };
    let (x, width) = cut(area.x, area.size.width, wanted.x0, wanted.x1);
    let (y, height) = cut(area.y, area.size.height, wanted.y0, wanted.y1);
    PixelRect { x, y, size: PixelSize::new(width, height) }
}

fn source_op(op: &DrawOp, into_plane: Affine, area: PixelRect) -> DrawOp {
    op.caster(into_plane.then_translate(-Rect::from(area).origin().to_vec2()))
}

/// Draws an image of `size` in the mode of `op`.
fn image_op(op: &DrawOp, size: PixelSize, transform: Affine) -> DrawOp {
    let covered = transform.transform_rect_bbox(size.bounds().into()).expand();
    let smooth = transform.determinant() != 1.0;
    let paint =
        Paint::Image(ImagePaint { image: 0, transform, alpha: 1.0, smooth, repeats: false });
    DrawOp { composite: op.composite, ..DrawOp::new(Shape::Rect(covered, Affine::IDENTITY), paint) }
}
