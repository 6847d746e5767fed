//! SVG's text. In a plain colour it is the picture's text, and otherwise the outlines of its glyphs.

use std::sync::Arc;

use browserlab_raster::{Brush, Color, Drawing, FillRule, Item, TextPaint};
use kurbo::{Affine, BezPath, Rect, Shape as _, Vec2};

use super::State;
use super::shape::drawn;
use crate::css::computed::keywords::Visibility;
use crate::css::computed::svg::{ShapePart, VectorEffect};
use crate::css::computed::values::DecorationLines;
use crate::layout::svg::{Text, TextRun, TextSpan};
use crate::paint::painter::Painter;

impl Painter<'_> {
    pub(super) fn paint_svg_text(&mut self, text: &Text, state: State) {
        for run in &text.runs {
            let span = &text.spans[run.span];
            if span.style.foreground.visibility != Visibility::Visible {
                continue;
            }
            self.paint_run_shadows(run, span, state);
            for part in span.style.svg_paint.paint_order.0 {
                match part {
                    ShapePart::Fill => self.fill_run(run, span, state),
                    ShapePart::Stroke => self.stroke_run(run, span, state),
                    ShapePart::Markers => None,
                };
            }
            self.claim_for(if state.is_copy { state.owner } else { span.element });
        }
    }

    fn paint_run_shadows(&mut self, run: &TextRun, span: &TextSpan, state: State) {
        let foreground = &span.style.foreground;
        for shadow in foreground.text_shadow.iter().rev() {
            let color = shadow.color.resolve(foreground.color);
            let color = Color { alpha: color.alpha * span.opacity, ..color };
            let offset = Vec2::new(shadow.offset.x.into(), shadow.offset.y.into());
            let state = state.inside(Affine::translate(offset));
            self.push_glyphs(run, span, TextPaint { color, sigma: shadow.blur / 2.0 }, state);
        }
    }

    fn fill_run(&mut self, run: &TextRun, span: &TextSpan, state: State) -> Option<()> {
        let brush = self.svg_brush(span.paints.fill.as_ref()?, span.opacity, state)?;
        let mut paths = Vec::from_iter(lines_of(run, span));
        match brush {
            Brush::Color(color) => {
                self.push_glyphs(run, span, TextPaint { color, sigma: 0.0 }, state)
            }
            _ => paths.push(run.glyphs.outline()),
        }
        for path in paths {
            let drawing = Arc::new(Drawing::fill(path, FillRule::NonZero));
            let area = drawn(drawing, state.transform * run.transform, false);
            self.items.push(Item::Fill(area, brush.clone()));
        }
        Some(())
    }

    fn stroke_run(&mut self, run: &TextRun, span: &TextSpan, state: State) -> Option<()> {
        let brush = self.svg_brush(span.paints.stroke.as_ref()?, span.opacity, state)?;
        let mut path = run.glyphs.outline();
        path.extend(lines_of(run, span).into_iter().flatten());
        let (to_pen, from_pen) = match span.style.svg.vector_effect {
            VectorEffect::None => (run.transform, state.transform),
            VectorEffect::NonScalingStroke => (state.transform * run.transform, Affine::IDENTITY),
        };
        let drawing = Drawing::stroke(to_pen * path, span.pen.as_deref()?.clone());
        self.items.push(Item::Fill(drawn(Arc::new(drawing), from_pen, false), brush));
        Some(())
    }

    fn push_glyphs(&mut self, run: &TextRun, span: &TextSpan, paint: TextPaint, state: State) {
        let (glyphs, transform) = (run.glyphs.clone(), state.transform * run.transform);
        if let [1.0, 0.0, 0.0, 1.0, x, y] = transform.as_coeffs() {
            self.items.push(Item::Text(glyphs, (x, y).into(), paint));
        } else {
            let item = Item::Text(glyphs, kurbo::Point::ZERO, paint);
            self.push_transformed(item, transform, span.element);
        }
    }
}

/// What `text-decoration` draws along a run, in the run's space. It is painted as the glyphs are.
fn lines_of(run: &TextRun, span: &TextSpan) -> Option<BezPath> {
    let DecorationLines { underline, overline, line_through } = span.lines;
    let (thickness, ascent) = (span.style.text.font_size / 20.0, span.metrics.ascent);
    let places = [
        (underline, 1.5 * thickness),
        (overline, thickness - ascent),
        (line_through, -0.375 * ascent),
    ];
    let line = |&(_, top): &(bool, f32)| {
        Rect::new(0.0, top.into(), run.glyphs.advance.into(), (top + thickness).into()).to_path(0.0)
    };
    let path = BezPath::from_iter(places.iter().filter(|place| place.0).flat_map(line));
    (!path.elements().is_empty()).then_some(path)
}
