//! Text on the 2D canvas: <https://html.spec.whatwg.org/#drawing-text-to-the-bitmap>

use std::rc::Rc;

use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, Trace};
use browserlab_document::TextLine;
use browserlab_raster::{GlyphRun, Shape};
use kurbo::{Affine, BezPath, Rect, Shape as _, Vec2};

use super::context::{This, all_finite};
use super::state::keyword;
use super::{font, shapes};
use crate::webidl::{self, Interface};

const ALIGNS: &[(&str, usize)] =
    &[("start", 0), ("end", 1), ("left", 2), ("right", 3), ("center", 4)];
/// For each, the share of the text that lies left of the anchor, from left to right and the other way.
const SHARES: [[f64; 2]; 5] = [[0.0, 1.0], [1.0, 0.0], [0.0; 2], [1.0; 2], [0.5; 2]];
const BASELINES: &[(&str, usize)] = &[
    ("alphabetic", 0),
    ("hanging", 1),
    ("ideographic", 2),
    ("top", 3),
    ("middle", 4),
    ("bottom", 5),
];
/// For each, its height over the alphabetic one.
const HEIGHTS: [Height; 6] = [
    |_| 0.0,
    |line| line.hanging,
    |line| line.ideographic,
    |line| line.em_box[0],
    |line| (line.em_box[0] - line.em_box[1]) / 2.0,
    |line| -line.em_box[1],
];

type Height = fn(&TextLine) -> f32;

/// Measured from the anchor, with y downwards.
#[derive(Trace, Finalize, JsData)]
#[boa_gc(unsafe_empty_trace)]
struct TextMetrics {
    line: Rc<TextLine>,
    /// Where its baseline begins.
    start: Vec2,
}

impl TextMetrics {
    fn ink(&self) -> Rect {
        glyphs_of(&self.line).bounding_box() + self.start
    }

    fn height_of(&self, baseline: usize) -> f64 {
        f64::from(HEIGHTS[baseline](&self.line)) - self.start.y
    }
}

pub(super) fn members(interface: Interface) -> Interface {
    interface
        .include(font::members)
        .include(keyword("textAlign", ALIGNS, |state| &mut state.text.align))
        .include(keyword("textBaseline", BASELINES, |state| &mut state.text.baseline))
        .method("fillText", fill_text)
        .method("strokeText", stroke_text)
        .method("measureText", |context: &mut Context, this: This, text: String| -> JsObject {
            webidl::create("TextMetrics", prepare(&this, text, context), context).upcast()
        })
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("TextMetrics", context)
        .field("width", |this: &TextMetrics| this.line.width)
        .field("actualBoundingBoxLeft", |this: &TextMetrics| -this.ink().x0)
        .field("actualBoundingBoxRight", |this: &TextMetrics| this.ink().x1)
        .field("actualBoundingBoxAscent", |this: &TextMetrics| -this.ink().y0)
        .field("actualBoundingBoxDescent", |this: &TextMetrics| this.ink().y1)
        .field("fontBoundingBoxAscent", |this: &TextMetrics| {
            f64::from(this.line.font_box[0]) - this.start.y
        })
        .field("fontBoundingBoxDescent", |this: &TextMetrics| {
            f64::from(this.line.font_box[1]) + this.start.y
        })
        .field("alphabeticBaseline", |this: &TextMetrics| this.height_of(0))
        .field("hangingBaseline", |this: &TextMetrics| this.height_of(1))
        .field("ideographicBaseline", |this: &TextMetrics| this.height_of(2))
        .expose()
}

fn prepare(this: &This, text: String, context: &mut Context) -> TextMetrics {
    let is_rtl = this.is_rtl();
    let (line, state) = (font::shape(this, text, is_rtl, context), this.state.borrow());
    let share = SHARES[state.text.align][usize::from(is_rtl)];
    let start =
        Vec2::new(-share * f64::from(line.width), HEIGHTS[state.text.baseline](&line).into());
    TextMetrics { line, start }
}

fn glyphs_of(line: &TextLine) -> BezPath {
    line.runs.iter().flat_map(GlyphRun::outline).collect()
}

/// The line, and what takes it to the user's coordinates, squeezed into `max_width` if it is wider.
fn place(
    this: &This,
    text: String,
    [x, y]: [f64; 2],
    max_width: Option<f64>,
    context: &mut Context,
) -> Option<(Rc<TextLine>, Affine)> {
    if !all_finite(&[x, y]) || max_width.is_some_and(|width| !width.is_finite() || width <= 0.0) {
        return None;
    }
    let TextMetrics { line, start } = &prepare(this, text, context);
    let squeeze = max_width.map_or(1.0, |width| (width / f64::from(line.width).abs()).min(1.0));
    let placement = Affine::translate(*start).then_scale_non_uniform(squeeze, 1.0);
    Some((line.clone(), placement.then_translate(Vec2::new(x, y))))
}

fn fill_text(
    context: &mut Context,
    this: This,
    text: String,
    at: [f64; 2],
    max_width: Option<f64>,
) {
    let Some((line, placement)) = place(&this, text, at, max_width, context) else { return };
    let [a, b, c, d, x, y] = (this.state.borrow().transform * placement).as_coeffs();
    // As in Chromium, a level baseline sits on whole pixels.
    let transform = Affine::new([a, b, c, d, x, if b == 0.0 { (y + 0.5).floor() } else { y }]);
    shapes::fill(&this, Shape::Text(line.runs.clone(), transform));
}

fn stroke_text(
    context: &mut Context,
    this: This,
    text: String,
    at: [f64; 2],
    max_width: Option<f64>,
) {
    let Some((line, placement)) = place(&this, text, at, max_width, context) else { return };
    shapes::stroke(&this, placement * glyphs_of(&line));
}
