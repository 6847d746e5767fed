//! Recorded drawing. The canvas's state is resolved as each operation is recorded, so an
//! operation stands alone and either back end can play it.

use kurbo::{Affine, BezPath, Rect, Stroke};
use serde::{Deserialize, Serialize};

/// Operations in painting order.
pub type DisplayList = Vec<DrawOp>;

/// One change to a surface: where, and with what.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DrawOp {
    /// The pixels that it covers.
    pub shape: Shape,
    /// What happens to them.
    pub paint: Paint,
}

impl DrawOp {
    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + match &self.shape {
                Shape::Rect(..) => 0,
                Shape::Fill(path, _) | Shape::Stroke(path, ..) => size_of_val(path.elements()),
            }
    }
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
    /// From the image's pixels to device pixels. Its edge pixels repeat outwards.
    pub transform: Affine,
    /// From 0 to 1.
    pub alpha: f32,
    /// Bilinear filtering, as opposed to the nearest pixel.
    pub smooth: bool,
}
