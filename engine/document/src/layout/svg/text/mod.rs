//! SVG's text, which never wraps and can place each character by itself:
//! <https://svgwg.org/svg2-draft/text.html#TextLayoutAlgorithm>
//!
//! `collect.rs` gathers the characters and what the attributes say about each, `place.rs` shapes and
//! places them, and `on_path.rs` bends them along a `<textPath>`.

mod collect;
mod on_path;
mod place;

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use browserlab_raster::{Drawing, GlyphRun};
use kurbo::{Affine, Rect, Stroke};

use super::Paints;
use super::build::{Scope, SvgBuilder};
use super::node::Weight;
use crate::NodeId;
use crate::css::computed::ComputedStyle;
use crate::css::computed::values::DecorationLines;
use crate::text::Metrics;

/// A `<text>` with all that is inside it.
pub(crate) struct Text {
    /// The `<text>` itself, and then each element inside it in tree order.
    pub(crate) spans: Vec<TextSpan>,
    /// In the order of the characters.
    cells: Vec<Cell>,
    pub(crate) runs: Vec<TextRun>,
}

pub(crate) struct TextSpan {
    pub(crate) element: NodeId,
    pub(crate) style: Rc<ComputedStyle>,
    pub(crate) paints: Paints,
    pub(crate) pen: Option<Box<Stroke>>,
    pub(crate) metrics: Metrics,
    /// Its own and its ancestors' together. The opacity leaves out that of the `<text>`.
    pub(crate) opacity: f32,
    pub(crate) lines: DecorationLines,
    /// How far down from `y` its alphabetic baseline is.
    baseline: f64,
    /// The indices of the characters that are in it or in its descendants.
    characters: Range<usize>,
    /// Which of the text's paths it follows.
    path: Option<usize>,
}

/// The room of some characters whose glyphs cannot be parted: usually one of each.
pub(crate) struct Cell {
    pub(crate) span: usize,
    /// The index of its first character.
    character: usize,
    /// How many UTF-16 units it has.
    pub(crate) units: usize,
    pub(crate) advance: f64,
    pub(crate) is_right_to_left: bool,
    /// From its own space, whose origin is the left end of its baseline, to user space. `None` if it
    /// has fallen off its path.
    pub(crate) transform: Option<Affine>,
}

/// Glyphs of one span and one font that are painted together.
pub(crate) struct TextRun {
    pub(crate) span: usize,
    pub(crate) glyphs: Arc<GlyphRun>,
    /// From their origin to user space.
    pub(crate) transform: Affine,
}

impl Text {
    pub(crate) fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// Those of `element` and its descendants.
    pub(crate) fn cells_of(&self, element: NodeId) -> &[Cell] {
        let span = self.spans.iter().find(|span| span.element == element);
        span.map_or(&[], |span| &self.cells[cells_in(&self.cells, &span.characters)])
    }

    /// The *glyph cell* of `cell`, in its own space.
    pub(crate) fn rect_of(&self, cell: &Cell) -> Rect {
        let Metrics { ascent, descent, .. } = self.spans[cell.span].metrics;
        Rect::new(0.0, (-ascent).into(), cell.advance, descent.into()).abs()
    }

    pub(crate) fn bounding_box(&self, cells: &[Cell]) -> Option<Rect> {
        let placed = |cell: &Cell| Some(cell.transform?.transform_rect_bbox(self.rect_of(cell)));
        cells.iter().filter_map(placed).reduce(|a, b| a.union(b))
    }

    pub(super) fn measure(&self, weight: &mut Weight) -> (Rect, Option<Rect>) {
        let mut reach = 0.0_f64;
        for span in &self.spans {
            span.paints.add_weight(weight);
            let shadows = span.style.foreground.text_shadow.iter();
            let shadow = shadows.map(|it| it.offset.x.abs().max(it.offset.y.abs()) + 2.0 * it.blur);
            let overhang = f64::from(span.style.text.font_size + shadow.fold(0.0, f32::max));
            reach = reach.max(overhang + span.pen.as_deref().map_or(0.0, Drawing::reach_of));
        }
        weight.own = weight.own.max(u32::try_from(self.runs.len()).unwrap_or(u32::MAX));
        let bounding_box = self.bounding_box(&self.cells);
        (bounding_box.unwrap_or_default(), bounding_box.map(|rect| rect.inflate(reach, reach)))
    }
}

/// The indices of the cells that start among `characters`.
fn cells_in(cells: &[Cell], characters: &Range<usize>) -> Range<usize> {
    let first_from = |character| cells.partition_point(|cell| cell.character < character);
    first_from(characters.start)..first_from(characters.end)
}

impl SvgBuilder<'_> {
    pub(super) fn build_text(
        &mut self,
        id: NodeId,
        style: &Rc<ComputedStyle>,
        scope: Scope,
    ) -> Text {
        let collected = self.collect_text(id, style, scope);
        let mut text = place::lay_out(collected, self.inputs.fonts);
        // A gradient on a `<tspan>` spans the whole text.
        let bounding_box = text.bounding_box(&text.cells).unwrap_or_default();
        for span in &mut text.spans {
            let Some(element) = self.inputs.document.element(span.element) else { continue };
            let lengths = self.lengths(element, &span.style, scope.viewport);
            span.paints = self.paints(span.element, lengths, || bounding_box);
            span.pen = span.paints.pen(lengths);
        }
        text
    }
}
