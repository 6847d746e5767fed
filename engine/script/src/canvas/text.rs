//! Text on the 2D canvas: <https://html.spec.whatwg.org/#drawing-text-to-the-bitmap>
//!
//! Glyphs become an ordinary path, so both back ends draw them as they draw any other.

use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, Trace};
use browserlab_document::{CanvasFont, TextLine};
use browserlab_raster::{DrawOp, FillRule, GlyphRun, Shape};
use kurbo::{Affine, BezPath, Rect, Shape as _, Vec2};

use super::context::{This, all_finite, stroke_of, with_global_alpha};
use crate::webidl::{self, Interface};
use crate::{cssom, rendering};

/// Each keyword, with the share of the text that lies left of the anchor.
const ALIGNS: [(&str, f64); 5] =
    [("start", 0.0), ("end", 1.0), ("left", 0.0), ("right", 1.0), ("center", 0.5)];
/// Each keyword, with its height over the alphabetic baseline. As in Chromium, the hanging one is
/// at four fifths of the ascent.
const BASELINES: [(&str, Height); 6] = [
    ("alphabetic", |_| 0.0),
    ("hanging", |line| line.font_box[0] * 0.8),
    ("ideographic", |line| -line.font_box[1]),
    ("top", |line| line.em_box[0]),
    ("middle", |line| (line.em_box[0] - line.em_box[1]) / 2.0),
    ("bottom", |line| -line.em_box[1]),
];

type Height = fn(&TextLine) -> f32;

/// The text's share of the drawing state.
#[derive(Clone, Default)]
pub(super) struct TextState {
    /// `None` for the default, so that a canvas without text never starts the style system.
    font: Option<CanvasFont>,
    /// Indices into the tables above.
    align: usize,
    baseline: usize,
}

/// Measured from the anchor, with y downwards.
#[derive(Trace, Finalize, JsData)]
#[boa_gc(unsafe_empty_trace)]
struct TextMetrics {
    ink: Rect,
    font: Rect,
    baselines: [f64; 3],
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::extend("CanvasRenderingContext2D", context)
        .attribute("font", |_: &mut Context, this: This| font_of(&this).to_string(), set_font)
        .include(keyword("textAlign", &ALIGNS, |state| &mut state.align))
        .include(keyword("textBaseline", &BASELINES, |state| &mut state.baseline))
        .method("fillText", fill_text)
        .method("strokeText", stroke_text)
        .method("measureText", measure_text);
    Interface::new("TextMetrics", context)
        .field("width", |this: &TextMetrics| this.font.width())
        .field("actualBoundingBoxLeft", |this: &TextMetrics| -this.ink.x0)
        .field("actualBoundingBoxRight", |this: &TextMetrics| this.ink.x1)
        .field("actualBoundingBoxAscent", |this: &TextMetrics| -this.ink.y0)
        .field("actualBoundingBoxDescent", |this: &TextMetrics| this.ink.y1)
        .field("fontBoundingBoxAscent", |this: &TextMetrics| -this.font.y0)
        .field("fontBoundingBoxDescent", |this: &TextMetrics| this.font.y1)
        .field("alphabeticBaseline", |this: &TextMetrics| -this.baselines[0])
        .field("hangingBaseline", |this: &TextMetrics| -this.baselines[1])
        .field("ideographicBaseline", |this: &TextMetrics| -this.baselines[2])
        .expose()
}

/// An attribute that takes one of the names in `table`, and ignores any other.
fn keyword<T: 'static>(
    name: &'static str,
    table: &'static [(&'static str, T)],
    field: fn(&mut TextState) -> &mut usize,
) -> impl FnOnce(Interface) -> Interface {
    let get = move |_: &mut Context, this: This| table[*field(&mut this.state.borrow_mut().text)].0;
    let set = move |_: &mut Context, this: This, value: String| {
        if let Some(index) = table.iter().position(|(name, _)| *name == value) {
            *field(&mut this.state.borrow_mut().text) = index;
        }
    };
    move |interface| interface.attribute(name, get, set)
}

fn font_of(this: &This) -> CanvasFont {
    this.state.borrow_mut().text.font.get_or_insert_default().clone()
}

fn set_font(_: &mut Context, this: This, text: String) {
    if let Some(font) = cssom::parse_in_page(|source| CanvasFont::parse(&text, source)) {
        this.state.borrow_mut().text.font = Some(font);
    }
}

/// The shaped text, and the way from its anchor to the start of its baseline.
fn prepare(this: &This, text: &str, context: &mut Context) -> (TextLine, Vec2) {
    let line = rendering::shape_line(text, &font_of(this), context);
    let TextState { align, baseline, .. } = this.state.borrow().text;
    let start =
        Vec2::new(-ALIGNS[align].1 * f64::from(line.width), BASELINES[baseline].1(&line).into());
    (line, start)
}

fn glyphs_of(line: &TextLine) -> BezPath {
    line.runs.iter().flat_map(GlyphRun::outline).collect()
}

/// The glyphs in the user's coordinates, squeezed into `max_width` if they are wider.
fn place(
    this: &This,
    text: &str,
    [x, y]: [f64; 2],
    max_width: Option<f64>,
    context: &mut Context,
) -> Option<BezPath> {
    if !all_finite(&[x, y]) || max_width.is_some_and(|width| !width.is_finite() || width <= 0.0) {
        return None;
    }
    let (line, start) = prepare(this, text, context);
    let squeeze = max_width.map_or(1.0, |width| (width / f64::from(line.width)).min(1.0));
    let placement = Affine::translate(start).then_scale_non_uniform(squeeze, 1.0);
    Some(placement.then_translate(Vec2::new(x, y)) * glyphs_of(&line))
}

fn fill_text(
    context: &mut Context,
    this: This,
    text: String,
    at: [f64; 2],
    max_width: Option<f64>,
) {
    let Some(path) = place(&this, &text, at, max_width, context) else { return };
    this.draw(|state| DrawOp {
        shape: Shape::Fill(state.transform * path, FillRule::NonZero),
        paint: with_global_alpha(state.fill, state),
    });
}

fn stroke_text(
    context: &mut Context,
    this: This,
    text: String,
    at: [f64; 2],
    max_width: Option<f64>,
) {
    let Some(path) = place(&this, &text, at, max_width, context) else { return };
    this.draw(|state| stroke_of(path, state));
}

fn measure_text(context: &mut Context, this: This, text: String) -> JsObject {
    let (line, start) = prepare(&this, &text, context);
    let [ascent, descent] = line.font_box.map(f64::from);
    let metrics = TextMetrics {
        ink: glyphs_of(&line).bounding_box() + start,
        font: Rect::new(0.0, -ascent, line.width.into(), descent) + start,
        baselines: std::array::from_fn(|index| start.y - f64::from(BASELINES[index].1(&line))),
    };
    webidl::create("TextMetrics", metrics, context).upcast()
}
