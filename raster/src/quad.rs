//! The last form that a picture takes before it is pixels: rectangles of paint, seen through masks.
//!
//! A [`Shader`](crate::Shader) draws them on the CPU, and its twin draws them in the GPU process.
//! Both get the same masks, which is why the two agree at every edge.

use std::sync::Arc;

use kurbo::Affine;
use serde::{Deserialize, Serialize};

use crate::{
    Color, Composite, FilterPass, Gradient, GradientKind, ImageKey, Mask, PixelRect, PixelSize,
    Projection,
};

/// Premultiplied red, green, blue and alpha.
pub type Pixel = [u8; 4];

/// One thing to do to the surface on top of a stack.
#[derive(Debug, Clone)]
pub enum Step {
    /// Draws on it.
    Draw(Quad),
    /// Draws on it with another operator than source-over. Only the quad's rectangle changes.
    Blend(Quad, Composite),
    /// Puts a transparent surface on top of it.
    Open(PixelSize),
    /// Takes it off the stack. Until the next `Close`, it is [`Texels::Group`].
    Close,
    /// Replaces [`Texels::Group`] by what a pass makes of it.
    Filter(Box<FilterPass>),
}

/// Paint that is laid over a rectangle.
#[derive(Debug, Clone)]
pub struct Quad {
    /// Where, inside the surface.
    pub rect: PixelRect,
    /// The paint.
    pub source: Source,
    /// How much of it shows.
    pub alpha: u8,
    /// How much shows at each pixel, and the index of the byte for the top left of `rect`.
    pub mask: Option<(Arc<Mask>, usize)>,
}

/// Gives each pixel of a surface a colour.
#[derive(Debug, Clone)]
pub enum Source {
    /// The same everywhere.
    Color(Pixel),
    /// From a gradient.
    Ramp(Arc<Ramp>),
    /// From an image.
    Image(Arc<Sampler>),
}

/// An image, placed on a surface.
#[derive(Debug, Clone, PartialEq)]
pub struct Sampler {
    /// Its pixels.
    pub texels: Texels,
    /// From the surface to the unit square, which the image fills.
    pub to_unit: Projection,
    /// What lies outside that square.
    pub edge: Edge,
    /// Bilinear filtering, as opposed to the nearest pixel.
    pub smooth: bool,
}

/// Names the pixels that a [`Sampler`] reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Texels {
    /// One of the page's images, reduced to at most this size.
    Image(ImageKey, PixelSize),
    /// A texture in the GPU process.
    Texture(u64),
    /// The surface that was closed last.
    Group,
    /// A surface below the top of the stack, by its place from the bottom.
    Surface(usize),
}

/// What lies outside an image.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Edge {
    /// Its outermost pixels.
    Extend,
    /// More copies of it.
    Repeat,
    /// Nothing. Filtering then gives it a smooth outline.
    Transparent,
}

/// A gradient as a table of colours.
#[derive(Debug, Clone, PartialEq)]
pub struct Ramp {
    /// How a point of the gradient's own space gets its position.
    pub kind: GradientKind,
    /// From the surface to that space.
    pub to_gradient: Affine,
    /// The colour before position 0, those of equal steps from 0 to 1, and the one after 1.
    pub colors: Vec<Pixel>,
    /// Whether the steps repeat.
    pub repeats: bool,
}

impl Ramp {
    const MAX_STEPS: f64 = 4095.0;

    /// The table for `gradient`, when `transform` takes its picture to the surface.
    pub fn new(gradient: &Gradient, transform: Affine) -> Option<Self> {
        let transform = transform * gradient.transform;
        let [a, b, c, d, ..] = transform.as_coeffs();
        let length = match gradient.kind {
            GradientKind::Linear => a.hypot(b),
            GradientKind::Radial => a.hypot(b).max(c.hypot(d)),
            GradientKind::Conic | GradientKind::Focal(_) => Self::MAX_STEPS,
        };
        // An odd number of steps to a pixel keeps its centre away from the border between two.
        let steps = (3.0 * length.round()).clamp(15.0, Self::MAX_STEPS) as u32;
        let stops = &gradient.stops;
        let (first, last) = (stops.first()?.1, stops.last()?.1);
        let mut next = 0;
        let between = (0..steps).map(|step| {
            let position = (step as f32 + 0.5) / steps as f32;
            next += stops[next..].iter().take_while(|stop| stop.0 <= position).count();
            let (from, to) = (stops[next.saturating_sub(1)], stops[next.min(stops.len() - 1)]);
            let share = if to.0 > from.0 { (position - from.0) / (to.0 - from.0) } else { 0.0 };
            let (from, to) = (from.1.channels(), to.1.channels());
            std::array::from_fn(|c| (from[c] + (to[c] - from[c]) * share + 0.5) as u8)
        });
        let colors = [first.to_pixel()].into_iter().chain(between).chain([last.to_pixel()]);
        let (kind, to_gradient, repeats) = (gradient.kind, transform.inverse(), gradient.repeats);
        (steps > 0 && to_gradient.is_finite()).then(|| Self {
            kind,
            to_gradient,
            colors: colors.collect(),
            repeats,
        })
    }
}

impl Color {
    /// The nearest pixel.
    pub fn to_pixel(self) -> Pixel {
        self.channels().map(|channel| (channel + 0.5) as u8)
    }

    /// Premultiplied, from 0 to 255.
    fn channels(self) -> [f32; 4] {
        let [red, green, blue] = self.rgb;
        [red, green, blue, 255].map(|channel| f32::from(channel) * self.alpha.clamp(0.0, 1.0))
    }
}
