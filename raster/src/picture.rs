//! What a page looks like: a list of things to draw, back to front, in nested groups.
//!
//! Lengths are device pixels. Everything is resolved: playing a picture needs neither style nor
//! layout.

use std::sync::Arc;

use kurbo::{Affine, BezPath, Point, Rect};
use serde::{Deserialize, Serialize};

use crate::{ClipPath, Color, Compositing, EffectId, Font, PixelSize, Projection, RoundedBox};

/// One step of a picture. Every item that begins a group has its [`End`](Self::End).
#[derive(Debug, Clone, PartialEq)]
pub enum Item {
    /// Lays a brush over an area.
    Fill(Area, Brush),
    /// Draws the shadow of a box.
    Shadow(Box<Shadow>),
    /// Draws a run of text.
    Text(Arc<GlyphRun>, Point, TextPaint),
    /// Begins a group that shows only inside a box.
    Clip(RoundedBox),
    /// Begins a group that shows only inside some paths.
    ClipPath(Arc<ClipPath>),
    /// Begins a group that is moved, faded, filtered or blended as one.
    Effect(Box<Effect>),
    /// Ends the innermost group.
    End,
}

/// Where a brush goes.
#[derive(Debug, Clone, PartialEq)]
pub enum Area {
    /// A box.
    Box(RoundedBox),
    /// The points that a path encloses an odd number of times.
    Path(BezPath),
    /// A shape of inline SVG.
    Figure(crate::Figure),
}

/// What an area is filled with.
#[derive(Debug, Clone, PartialEq)]
pub enum Brush {
    /// One colour.
    Color(Color),
    /// Colours that blend into each other.
    Gradient(Box<Gradient>),
    /// An image or a canvas.
    Image(Box<ImageBrush>),
    /// A small picture that tiles the plane.
    Pattern(Box<PatternBrush>),
}

/// SVG's `<pattern>`.
#[derive(Debug, Clone, PartialEq)]
pub struct PatternBrush {
    /// What one tile shows, in its own pixels. None of them has a pattern itself.
    pub items: Arc<[Item]>,
    /// The size of a tile.
    pub tile: PixelSize,
    /// From those pixels to the picture's.
    pub transform: Affine,
}

/// Colours at positions from 0 to 1. They blend with premultiplied alpha, as CSS says.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Gradient {
    /// How a point of the gradient's own space gets its position.
    pub kind: GradientKind,
    /// From the gradient's own space to the picture's.
    pub transform: Affine,
    /// At least two, in order of position.
    pub stops: Vec<(f32, Color)>,
    /// Whether the stops repeat beyond 0 and 1. Otherwise the outermost colours carry on.
    pub repeats: bool,
}

/// The shape of a gradient.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum GradientKind {
    /// A point's position is its x.
    Linear,
    /// It is its distance from the origin.
    Radial,
    /// It is its angle around the origin, in turns, clockwise from the top.
    Conic,
    /// It is the point's distance from the origin, less so many 65,536ths of its x. That makes
    /// circles that grow from a focal point off their centre.
    Focal(u16),
}

/// Names pixels that the page holds. It changes whenever they do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ImageKey {
    /// The image or canvas.
    pub id: u64,
    /// How often it has been drawn on. For a vector image, the size that it is drawn in.
    pub version: u64,
}

impl ImageKey {
    /// This vector image, drawn in so many `pixels`.
    pub fn drawn_in(self, pixels: PixelSize) -> Self {
        Self { version: u64::from(pixels.width) << 32 | u64::from(pixels.height), ..self }
    }

    /// What [`drawn_in`](Self::drawn_in) was given.
    pub fn drawn_size(self) -> PixelSize {
        PixelSize::new((self.version >> 32) as u32, self.version as u32)
    }
}

/// An image, scaled to a rectangle.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ImageBrush {
    /// Its pixels.
    pub key: ImageKey,
    /// Their size.
    pub size: PixelSize,
    /// Where one whole copy of it lies.
    pub placement: Rect,
    /// Whether copies tile the plane. Otherwise its edge pixels repeat outwards.
    pub repeats: bool,
    /// Filtering, as opposed to the nearest pixel.
    pub smooth: bool,
}

/// One `box-shadow`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shadow {
    /// The box that casts it. An outer shadow shows only outside it, an inset one only inside.
    pub caster: RoundedBox,
    /// That box, offset and spread. An outer shadow is its inside, an inset one its outside.
    pub shape: RoundedBox,
    /// The standard deviation of the Gaussian blur.
    pub sigma: f64,
    /// Its colour.
    pub color: Color,
    /// Whether it falls inside the box.
    pub inset: bool,
}

/// Shaped glyphs of one font, placed from a point on their baseline.
#[derive(Debug, Clone, PartialEq)]
pub struct GlyphRun {
    /// The font, at its size.
    pub font: Font,
    /// Each glyph's id in that font, and its offset from the point.
    pub glyphs: Vec<(u32, [f32; 2])>,
    /// How far the run advances the pen.
    pub advance: f32,
    /// The characters that it shows, for dumps.
    pub text: Box<str>,
}

/// How glyphs are drawn.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TextPaint {
    /// Their colour.
    pub color: Color,
    /// The standard deviation of a Gaussian blur, for a `text-shadow`. Otherwise 0.
    pub sigma: f32,
}

/// What happens to a group as a whole.
#[derive(Debug, Clone, PartialEq)]
pub struct Effect {
    /// The same in every frame for the same element, and different for any other.
    pub id: u64,
    /// That element, such as `div#menu`, for dumps.
    pub label: String,
    /// From the group's space to its parent's.
    pub transform: Projection,
    /// From 0 to 1.
    pub opacity: f32,
    /// Why it wants a layer of its own, if it does.
    pub promotion: Option<Promotion>,
    /// Its node in the picture's property trees, which can give it another transform and opacity.
    pub node: Option<EffectId>,
    /// What is done to its pixels. With this, it is *isolated*: drawn on a transparent surface first.
    pub compositing: Option<Box<Compositing>>,
}

impl Effect {
    /// A group inside this many others gets no layer and no perspective, and fades each of its
    /// items by itself. It is not filtered, blended or masked.
    pub const MAX_DEPTH: usize = 32;

    /// An isolated group that is neither moved nor faded.
    pub fn isolated(id: u64, label: String, compositing: Compositing) -> Self {
        let (transform, compositing) = (Projection::IDENTITY, Some(Box::new(compositing)));
        Self { id, label, transform, opacity: 1.0, promotion: None, node: None, compositing }
    }
}

/// Why a group is worth a layer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Promotion {
    /// It holds just one fill, of a box with a canvas whose pixels are already on the GPU.
    AcceleratedCanvas,
    /// It has a 3D transform.
    Transform3d,
    /// `will-change` names its transform or opacity.
    WillChange,
    /// It stays put while the page scrolls.
    Fixed,
    /// It is `position: sticky`.
    Sticky,
    /// It scrolls apart from what is around it.
    Scroll,
    /// Its transform is being animated, so it may go anywhere.
    TransformAnimation,
    /// Its opacity is being animated.
    OpacityAnimation,
    /// Its filter is being animated.
    FilterAnimation,
}

impl std::fmt::Display for Promotion {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::AcceleratedCanvas => "accelerated canvas",
            Self::Transform3d => "3D transform",
            Self::WillChange => "will-change",
            Self::Fixed => "fixed position",
            Self::Sticky => "sticky position",
            Self::Scroll => "overflow scrolling",
            Self::TransformAnimation => "transform animation",
            Self::OpacityAnimation => "opacity animation",
            Self::FilterAnimation => "filter animation",
        })
    }
}
