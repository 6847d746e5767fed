//! Pixels on the CPU: the list of drawing operations that both back ends play, the software back
//! end, conversion between premultiplied and straight alpha, and the image codecs.
//!
//! In: a [`DisplayList`] or an image file. Out: a [`Bitmap`].
//! Start reading at `display_list.rs` for drawing and at `convert.rs` for readback.

mod bitmap;
mod codec;
mod convert;
mod display_list;
mod font;
mod geometry;
mod outline;
mod picture;
mod projection;
mod rounded_box;
mod scale;
mod software;

pub use bitmap::Bitmap;
pub use codec::{DecodeError, ImageHeader, decode_image, encode_jpeg, encode_png};
pub use convert::{Kernel, premultiply};
pub use display_list::{Color, DisplayList, DrawOp, FillRule, ImagePaint, Paint, Shape};
pub use font::Font;
pub use geometry::{BYTES_PER_PIXEL, PixelRect, PixelSize};
pub use outline::Outline;
pub use picture::{
    Area, Brush, Effect, GlyphRun, Gradient, GradientKind, ImageBrush, ImageKey, Item, Promotion,
    Shadow, TextPaint,
};
pub use projection::Projection;
pub use rounded_box::RoundedBox;
pub use software::play;
