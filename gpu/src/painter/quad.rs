//! An upright rectangle of whole pixels, as four vertices.

use browserlab_raster::{PixelRect, PixelSize};
use vello_common::kurbo::{Affine, Point, Rect, Vec2};

use super::brush::Brush;
use super::pipelines::{CoverageKind, PaintKind};

/// Four vertices with every attribute take less than this.
pub(super) const MAX_QUAD_BYTES: usize = 512;

/// How much a quad covers of each of its pixels.
#[derive(Clone, Copy)]
pub(super) enum Coverage {
    Whole,
    /// What lies inside a parallelogram. The transform gives a point's distances from the left and
    /// the top edge, and the vector has the distances between opposite edges.
    Edges(Affine, Vec2),
    /// What the atlas has this far from the pixel.
    Mask([f32; 2]),
}

impl Coverage {
    pub(super) fn of_rect(rect: Rect) -> Self {
        Self::Edges(Affine::translate(Point::ZERO - rect.origin()), rect.size().to_vec2())
    }

    /// `rect`, which `transform` takes to device pixels.
    pub(super) fn of_turned_rect(rect: Rect, transform: Affine) -> Self {
        let [a, b, c, d, ..] = transform.as_coeffs();
        let area = transform.determinant().abs();
        // How far apart two edges are for each unit that lies between them in `rect`.
        let (across, down) = (area / Vec2::new(c, d).length(), area / Vec2::new(a, b).length());
        let to_rect = transform.inverse().then_translate(Point::ZERO - rect.origin());
        let size = Vec2::new(rect.width() * across, rect.height() * down);
        Self::Edges(to_rect.then_scale_non_uniform(across, down), size)
    }

    /// A mask that has `place` in the atlas, with its top left at the pixel `[x, y]`.
    pub(super) fn of_mask(place: PixelRect, [x, y]: [i32; 2]) -> Self {
        Self::Mask([place.x as f32 - x as f32, place.y as f32 - y as f32])
    }

    pub(super) fn kind(&self) -> CoverageKind {
        match self {
            Self::Whole => CoverageKind::Whole,
            Self::Edges(..) => CoverageKind::Edges,
            Self::Mask(_) => CoverageKind::Mask,
        }
    }
}

/// Adds the corners of `area` in reading order, with the attributes that `pipelines.rs` lists.
pub(super) fn write_vertices(
    vertices: &mut Vec<u8>,
    area: PixelRect,
    coverage: Coverage,
    brush: &Brush,
    surface: PixelSize,
) {
    let Rect { x0, y0, x1, y1 } = area.into();
    let [across, down] = [surface.width, surface.height].map(|side| 2.0 / f64::from(side));
    for corner in [(x0, y0), (x1, y0), (x0, y1), (x1, y1)].map(Point::from) {
        write_pair(vertices, Vec2::new(corner.x * across - 1.0, 1.0 - corner.y * down));
        vertices.extend_from_slice(&brush.color);
        if brush.kind != PaintKind::Color {
            write_pair(vertices, (brush.to_paint * corner).to_vec2());
        }
        if brush.kind.is_gradient() {
            write(vertices, brush.ramp);
            write(vertices, brush.circles);
        }
        match coverage {
            Coverage::Whole => {}
            Coverage::Edges(to_distances, size) => {
                let distances = (to_distances * corner).to_vec2();
                write_pair(vertices, distances);
                write_pair(vertices, size - distances);
            }
            Coverage::Mask(way) => write(vertices, way),
        }
        if let Some(way) = brush.to_backdrop {
            write(vertices, way);
        }
    }
}

#[inline]
fn write_pair(vertices: &mut Vec<u8>, pair: Vec2) {
    write(vertices, [pair.x as f32, pair.y as f32]);
}

#[inline]
fn write<const N: usize>(vertices: &mut Vec<u8>, numbers: [f32; N]) {
    vertices.extend_from_slice(numbers.map(f32::to_ne_bytes).as_flattened());
}
