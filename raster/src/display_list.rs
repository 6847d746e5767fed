//! Recorded drawing. The canvas's state is resolved as each operation is recorded, so an
//! operation stands alone and either back end can play it.

use std::sync::Arc;

use kurbo::{Affine, BezPath, Circle, Rect, Stroke, Vec2};
use serde::{Deserialize, Serialize};

use crate::{Composite, Filter, GlyphRun, Mask};

/// What is to be drawn on one surface.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct DisplayList {
    /// In painting order.
    pub ops: Vec<DrawOp>,
    /// What they refer to.
    pub clips: Vec<Clip>,
    /// What their [`PlacedMask`]s refer to.
    pub masks: Vec<Arc<Mask>>,
}

impl DisplayList {
    /// Whether one that came from another process keeps to the sizes that a back end counts on.
    pub fn is_well_formed(&self) -> bool {
        let mut shadows = self.ops.iter().filter_map(|op| op.shadow);
        self.masks.iter().all(|mask| PlacedMask::can_have(mask))
            && shadows.all(|shadow| (0.0..=CastShadow::MAX_SIGMA).contains(&shadow.sigma))
    }
}

impl From<DrawOp> for DisplayList {
    fn from(op: DrawOp) -> Self {
        Self { ops: vec![op], ..Self::default() }
    }
}

/// Drawing changes only the pixels that are inside a shape, and inside an earlier clip.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Clip {
    /// That shape.
    pub shape: Shape,
    /// The index of that clip.
    pub parent: Option<usize>,
}

/// One change to a surface: where, and with what.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DrawOp {
    /// The pixels that it covers.
    pub shape: Shape,
    /// What happens to them.
    pub paint: Paint,
    /// How the paint meets what is there.
    pub composite: Composite,
    /// The index of its clip.
    pub clip: Option<usize>,
    /// What the painted shape goes through first, in device pixels.
    pub filters: Option<Arc<[Filter]>>,
    /// If there is one, only this is drawn, and the shape just casts it.
    pub shadow: Option<CastShadow>,
}

impl DrawOp {
    /// One that simply lays `paint` over `shape`.
    pub fn new(shape: Shape, paint: Paint) -> Self {
        let composite = Composite::SourceOver;
        Self { shape, paint, composite, clip: None, filters: None, shadow: None }
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        let stops = if let Paint::Gradient(paint) = &self.paint { &paint.stops[..] } else { &[] };
        let filters = self.filters.as_deref().unwrap_or_default();
        size_of::<Self>() + self.shape.bytes() + size_of_val(stops) + size_of_val(filters)
    }

    /// Its shape and its paint alone, taken through `transform`.
    pub fn caster(&self, transform: Affine) -> Self {
        let mut paint = self.paint.clone();
        match &mut paint {
            Paint::Image(ImagePaint { transform: own, .. })
            | Paint::Gradient(GradientPaint { transform: own, .. }) => *own = transform * *own,
            Paint::Color(_) | Paint::Clear => {}
        }
        let shape = match self.shape.clone() {
            Shape::Rect(rect, own) => Shape::Rect(rect, transform * own),
            Shape::Fill(path, rule) => Shape::Fill(transform * path, rule),
            Shape::Stroke(path, pen, own) => Shape::Stroke(path, pen, transform * own),
            glyphs @ Shape::Glyphs(_) => glyphs,
            Shape::Text(runs, own) => Shape::Text(runs, transform * own),
        };
        Self::new(shape, paint)
    }
}

/// The alpha of what would be drawn, moved, blurred and coloured.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct CastShadow {
    /// In device pixels.
    pub offset: Vec2,
    /// The blur's standard deviation, in device pixels.
    pub sigma: f64,
    /// Its colour where it is densest.
    pub color: Color,
}

impl CastShadow {
    /// Chromium's blur stops at about this.
    pub const MAX_SIGMA: f64 = 128.0;
}

/// An area of a surface.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// A rectangle, and the transform that takes it to device pixels.
    Rect(Rect, Affine),
    /// The inside of a path in device pixels.
    Fill(BezPath, FillRule),
    /// The ink of a pen that follows a path, and the transform that takes both to device pixels.
    Stroke(BezPath, Box<Stroke>, Affine),
    /// Text on its way to the hardware back end. It has no outline and cannot be transformed, so it
    /// has a plain colour and needs no [`Layer`](crate::Layer).
    Glyphs(Vec<PlacedMask>),
    /// Glyphs, and the transform that takes their origin to device pixels. Fonts stay in their
    /// process, so this must become `Glyphs` or a `Fill` to leave it.
    #[serde(skip)]
    Text(Arc<[GlyphRun]>, Affine),
}

impl Shape {
    /// The memory that it takes beyond its own size.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Rect(..) => 0,
            Self::Fill(path, _) => size_of_val(path.elements()),
            Self::Stroke(path, pen, _) => {
                size_of_val(path.elements()) + size_of_val(&pen.dash_pattern[..])
            }
            Self::Glyphs(glyphs) => size_of_val(&glyphs[..]),
            Self::Text(runs, _) => runs.iter().map(|run| size_of_val(&run.glyphs[..])).sum(),
        }
    }
}

/// One glyph.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlacedMask {
    /// An index into the list's masks.
    pub mask: u32,
    /// The pixel at that mask's top left.
    pub corner: [i32; 2],
}

impl PlacedMask {
    /// The most pixels that its mask can have across or down.
    pub const MAX_SIDE: u32 = 512;

    /// Whether `mask` is within that limit, and has the bytes that its size says.
    pub fn can_have(mask: &Mask) -> bool {
        let size = mask.size();
        size.width.max(size.height) <= Self::MAX_SIDE && size.area() == mask.bytes().len() as u64
    }
}

/// Which points are inside a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum FillRule {
    /// Those that it winds around.
    NonZero,
    /// Those that it encloses an odd number of times.
    EvenOdd,
}

/// What is done to the pixels of a shape.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Paint {
    /// A colour is laid over them.
    Color(Color),
    /// An image is laid over them.
    Image(ImagePaint),
    /// A gradient is laid over them.
    Gradient(GradientPaint),
    /// They become transparent.
    Clear,
}

/// An sRGB colour with straight alpha.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Color {
    /// Red, green and blue.
    pub rgb: [u8; 3],
    /// From 0 to 1.
    pub alpha: f32,
}

impl Color {
    /// Opaque black.
    pub const BLACK: Self = Self { rgb: [0; 3], alpha: 1.0 };
}

/// An image, placed on a surface.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ImagePaint {
    /// An index into the images that are played with the list: bitmaps or textures.
    pub image: usize,
    /// From the image's pixels to device pixels.
    pub transform: Affine,
    /// From 0 to 1.
    pub alpha: f32,
    /// Bilinear filtering, as opposed to the nearest pixel.
    pub smooth: bool,
    /// Whether it tiles the plane. If not, its edge pixels go on outwards.
    pub repeats: bool,
}

/// A gradient, placed on a surface. Its first and last colours go on outwards.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GradientPaint {
    /// How its colours spread.
    pub spread: Spread,
    /// Two or more, in order from 0 to 1. Colours are mixed with straight alpha.
    pub stops: Vec<(f32, Color)>,
    /// From its own coordinates to device pixels.
    pub transform: Affine,
}

/// Where a gradient goes from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Spread {
    /// From the origin to (1, 0).
    Linear,
    /// From one circle to another.
    Radial(Circle, Circle),
    /// Once around the origin, clockwise from the x axis.
    Conic,
}
