//! One unbroken line in one font, as a canvas draws it:
//! <https://html.spec.whatwg.org/#text-preparation-algorithm>

use std::rc::Rc;
use std::sync::Arc;

use browserlab_raster::GlyphRun;

use super::shape::Cluster;
use super::{Fonts, Shaped, Span, reorder_visually};
use crate::css::computed::TextStyle;

/// A value of the `font` shorthand that belongs to no element.
#[derive(Debug, Clone)]
pub struct CanvasFont(pub(crate) Rc<TextStyle>);

/// Shaped text that starts at the origin, on its baseline.
#[derive(Debug, Clone)]
pub struct TextLine {
    /// From left to right. Their glyphs are all placed from the start of the line.
    pub runs: Arc<[GlyphRun]>,
    /// How far it advances the pen.
    pub width: f32,
    /// How far its first font reaches above and below the baseline.
    pub font_box: [f32; 2],
    /// The same for that font's em square.
    pub em_box: [f32; 2],
    /// How far its hanging baseline lies above the alphabetic one.
    pub hanging: f32,
    /// The same for its ideographic baseline.
    pub ideographic: f32,
}

impl Fonts {
    /// It changes whenever lines must be shaped anew.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Shapes `text`, with a space in place of each tab and line break.
    pub fn shape_line(&mut self, text: &str, font: &CanvasFont) -> TextLine {
        let style = &font.0;
        let text = text.replace(['\t', '\n', '\x0b', '\x0c', '\r'], " ");
        let span = Span { bytes: 0..text.len(), style: style.clone() };
        let mut shaped = self.shape(&text, &[span], style.direction);
        reorder_visually(&mut shaped.clusters, |cluster| cluster.level);
        let mut width = 0.0;
        let by_font = shaped.clusters.chunk_by(|a, b| a.font == b.font);
        let runs =
            by_font.map(|clusters| run_of(clusters, &shaped, (&text, style), &mut width)).collect();

        let (metrics, size) = (self.metrics(style), style.font_size);
        let face = self.stack(style).primary.clone();
        let above = face.share_above_baseline();
        let em_box = [size * above, size * (1.0 - above)];
        // Where the font does not say, the estimates are Chromium's.
        let hanging = face.baseline(b"hang").map_or(metrics.ascent * 0.8, |ems| ems * size);
        let ideographic = face.baseline(b"ideo").map_or(-metrics.descent, |ems| ems * size);
        let font_box = [metrics.ascent, metrics.descent];
        TextLine { runs, width, font_box, em_box, hanging, ideographic }
    }
}

fn run_of(
    clusters: &[Cluster],
    shaped: &Shaped,
    (text, style): (&str, &TextStyle),
    pen: &mut f32,
) -> GlyphRun {
    let (start, mut glyphs) = (*pen, Vec::new());
    let indices = |range: &std::ops::Range<u32>| range.start as usize..range.end as usize;
    for cluster in clusters {
        for glyph in &shaped.glyphs[indices(&cluster.glyphs)] {
            glyphs.push((glyph.id, [*pen + glyph.x, glyph.y]));
            *pen += glyph.advance;
        }
        let is_space = matches!(text.get(indices(&cluster.bytes)), Some(" " | "\u{a0}"));
        *pen += style.letter_spacing + if is_space { style.word_spacing } else { 0.0 };
    }
    GlyphRun {
        font: shaped.fonts[clusters[0].font as usize].0.clone(),
        glyphs,
        advance: *pen - start,
        text: clusters.iter().filter_map(|cluster| text.get(indices(&cluster.bytes))).collect(),
    }
}
