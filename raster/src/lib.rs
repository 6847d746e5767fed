//! Pixels on the CPU: the list of drawing operations that both back ends play, the software back
//! end, conversion between premultiplied and straight alpha, and the image codecs.
//!
//! In: a [`DisplayList`] or an image file. Out: a [`Bitmap`].
//! Start reading at `display_list.rs` for a canvas, at `picture.rs` and then `quad.rs` for a page,
//! at `filter/mod.rs` for filters, at `convert.rs` for readback, and at `codec/mod.rs` for a file.

mod bitmap;
mod blending;
mod clip_stack;
mod codec;
mod composite;
mod compositing;
mod convert;
mod display_list;
mod dump;
mod figure;
mod filter;
mod font;
mod geometry;
mod glyph;
mod inner_joins;
mod layer;
mod mask;
mod outline;
mod picture;
mod projection;
mod property_trees;
mod quad;
mod reduce;
mod reshape;
mod rounded_box;
mod seams;
mod shade;
mod shadow;
mod software;
mod viewport;

pub use bitmap::Bitmap;
pub use clip_stack::ClipStack;
pub use codec::{
    DecodeError, DecodeOptions, Decoded, Encoding, FontFinder, ImageHeader, NaturalSize, decode,
    decode_image, decode_reusing, draw_svg, encode_jpeg, encode_jpeg_in_bands, encode_png,
    is_decodable_type,
};
pub use composite::Composite;
pub use compositing::{Backdrop, ClipPath, Compositing, MaskMode};
pub use convert::{Kernel, premultiply};
pub use display_list::{
    CastShadow, Clip, Color, DisplayList, DrawOp, FillRule, GradientPaint, ImagePaint, Paint,
    PlacedMask, Shape, Spread,
};
pub use dump::{describe_items, dump_picture, dump_rect};
pub use figure::{Drawing, Figure, uniform_scale};
pub use filter::{ColorMatrix, Filter, FilterEdge, FilterPass, PassKind};
pub use font::Font;
pub use geometry::{BYTES_PER_PIXEL, PixelRect, PixelSize};
pub use layer::Layer;
pub use mask::{BLUR_REACH, Mask};
pub use outline::Outline;
pub use picture::{
    Area, Brush, Effect, GlyphRun, Gradient, GradientKind, ImageBrush, ImageKey, Item,
    PatternBrush, Promotion, Shadow, TextPaint,
};
pub use projection::Projection;
pub use property_trees::{
    Animated, ClipId, ClipNode, Curve, EffectId, EffectNode, PropertyTrees, ScrollId, ScrollNode,
    SharedCurve, StickyConstraint, TransformId, TransformKind, TransformNode, WheelRegion,
    WheelTarget,
};
pub use quad::{Edge, Pixel, Quad, Ramp, Sampler, Source, Step, Texels};
pub use rounded_box::RoundedBox;
pub use shade::{Shader, blend};
pub use software::play;
pub use viewport::{CssSize, Device, Lengths, PixelRatio, Viewport};
