//! From an SVG paint to a brush of the picture.

use std::sync::Arc;

use browserlab_raster::{Brush, Color, Effect, Item, PatternBrush, PixelSize};
use kurbo::{Affine, Rect};

use super::State;
use crate::layout::svg::{Ink, InkSource, Pattern};
use crate::paint::painter::Painter;

/// A pattern's tile is drawn in at most this many pixels each way, and enlarged beyond that.
const MAX_TILE_SIDE: f64 = 2048.0;

impl Painter<'_> {
    /// `None` if it would paint nothing.
    pub(super) fn svg_brush(&mut self, ink: &Ink, alpha: f32, state: State) -> Option<Brush> {
        self.brush_for(&ink.source, ink.opacity * alpha, state)
    }

    fn brush_for(&mut self, source: &InkSource, alpha: f32, state: State) -> Option<Brush> {
        let faded = |color: Color| Color { alpha: color.alpha * alpha, ..color };
        let (ink, state) = match source {
            _ if alpha <= 0.0 => return None,
            InkSource::Color(color) => {
                return (color.alpha > 0.0).then(|| Brush::Color(faded(*color)));
            }
            InkSource::Gradient(gradient) => {
                let mut placed = gradient.clone();
                placed.transform = state.transform * gradient.transform;
                placed.stops.iter_mut().for_each(|stop| stop.1 = faded(stop.1));
                return Some(Brush::Gradient(placed));
            }
            InkSource::Pattern(pattern) => return self.pattern_brush(pattern, alpha, state),
            InkSource::ContextFill => state.context.map(|it| (&it.paints.fill, it.state))?,
            InkSource::ContextStroke => state.context.map(|it| (&it.paints.stroke, it.state))?,
        };
        self.brush_for(&ink.as_ref()?.source, alpha, state)
    }

    /// Paints one tile, in as many whole pixels as the screen shows it in.
    fn pattern_brush(&mut self, pattern: &Pattern, alpha: f32, state: State) -> Option<Brush> {
        if state.is_in_pattern {
            return None;
        }
        let placed = state.transform * pattern.transform;
        let [a, b, c, d, ..] = placed.then_scale(self.ratio().get()).as_coeffs();
        let pixels = |length: f64| length.round().clamp(1.0, MAX_TILE_SIDE);
        let width = pixels(pattern.tile.width * a.hypot(b));
        let height = pixels(pattern.tile.height * c.hypot(d));
        let to_pixels =
            Affine::scale_non_uniform(width / pattern.tile.width, height / pattern.tile.height);
        let inside = State {
            transform: to_pixels * pattern.content_transform,
            in_sight: Rect::new(0.0, 0.0, width, height),
            is_copy: true,
            is_in_pattern: true,
            context: None,
            ..state
        };
        let start = self.items.len();
        let fade = Effect { opacity: alpha, ..self.svg_effect(state.owner, Affine::IDENTITY) };
        self.open_svg_group(Item::Effect(Box::new(fade)), state.owner);
        self.paint_node(&pattern.content, inside);
        self.close_svg_groups(1);
        let items = Arc::from(self.items.split_off(start));
        self.claim_for(state.owner);
        let (tile, transform) =
            (PixelSize::new(width as u32, height as u32), placed * to_pixels.inverse());
        Some(Brush::Pattern(Box::new(PatternBrush { items, tile, transform })))
    }
}
