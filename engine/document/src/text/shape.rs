//! From the characters of a paragraph to glyphs, with parley's engine.
//!
//! It also finds each character's direction and the places where a line may break.

use std::ops::Range;
use std::rc::Rc;

use browserlab_raster::Font;
use parlance::{BaseDirection, FontFeature, Tag};
use parley_engine::break_overrides::CHROMIUM_LINE_BREAK_OVERRIDE;
use parley_engine::itemize::{Item, Segment};
use parley_engine::shape::CharCluster;
use parley_engine::{
    Analysis, AnalysisDataSources, AnalysisOptions, Analyzer, FontInstanceRef, FontSelector, Glyph,
    InlineObject, LineBreakConfig, ShapeOptions, ShapedRun, ShapedText, Shaper,
};

use super::capitals;
use super::face::{Face, Metrics};
use super::fonts::{Candidate, Fonts, Stack};
use crate::css::computed::TextStyle;
use crate::css::computed::keywords::{Direction, WhiteSpace, WordBreak};

/// Stands in the text for an image or an inline block.
pub(crate) const OBJECT: char = '\u{fffc}';
/// Shows nothing, but lets a line break, and gives a line that is otherwise empty its height.
pub(crate) const ZERO_WIDTH_SPACE: char = '\u{200b}';
pub(crate) const NO_BREAK_SPACE: char = '\u{a0}';

/// Bytes of a paragraph in one style. Spans are never empty, and together cover the paragraph.
pub(crate) struct Span {
    pub(crate) bytes: Range<usize>,
    pub(crate) style: Rc<TextStyle>,
}

/// A paragraph's glyphs, in the order of its characters.
#[derive(Default)]
pub(crate) struct Shaped {
    pub(crate) clusters: Vec<Cluster>,
    pub(crate) glyphs: Vec<Glyph>,
    pub(crate) fonts: Vec<(Font, Metrics)>,
}

impl Shaped {
    pub(crate) fn width(&self) -> f32 {
        self.clusters.iter().map(|cluster| cluster.advance).sum()
    }
}

/// Characters whose glyphs cannot be parted: usually one of each.
#[derive(Debug, Clone)]
pub(crate) struct Cluster {
    pub(crate) bytes: Range<u32>,
    pub(crate) glyphs: Range<u32>,
    pub(crate) font: u32,
    pub(crate) advance: f32,
    /// Its depth of nested directions. Odd levels run from right to left.
    pub(crate) level: u8,
    pub(crate) may_break_before: bool,
}

/// Puts `items` in order from left to right. This is rule L2 of <https://unicode.org/reports/tr9/>:
/// each run is reversed, from the deepest level outwards.
pub(crate) fn reorder_visually<T>(items: &mut [T], level_of: impl Fn(&T) -> u8) {
    for level in (1..=items.iter().map(&level_of).max().unwrap_or(0)).rev() {
        items.split_mut(|item| level_of(item) < level).for_each(<[T]>::reverse);
    }
}

/// Buffers and caches that are kept from one paragraph to the next.
#[derive(Default)]
pub(super) struct Scratch {
    analyzer: Analyzer,
    analysis: Analysis,
    shaper: Option<Box<Shaper>>,
    shaped: ShapedText,
}

impl Fonts {
    pub(crate) fn shape(&mut self, text: &str, spans: &[Span], direction: Direction) -> Shaped {
        if text.is_empty() {
            return Shaped::default();
        }
        let made_up = self.make_up_capitals(text, spans);
        let (text, spans) = made_up.as_ref().map_or((text, spans), |(text, spans)| (text, spans));
        let mut scratch = std::mem::take(&mut self.scratch);
        analyze(text, spans, direction, &mut scratch);
        let features = Vec::from_iter(spans.iter().map(|span| features(&span.style)));
        let mut char_end = 0;
        let items = spans.iter().zip(&features).map(|(span, features)| {
            char_end += text[span.bytes.clone()].chars().count() as u32;
            let (font_size, point_size) = (span.style.font_size, span.style.font_size);
            let options =
                ShapeOptions { font_size, point_size, language: None, features, variations: &[] };
            Item { char_end, options }
        });
        let styles = vec![0; scratch.analysis.char_info().len()];
        let selector =
            Selector { stack: self.stack(&spans[0].style), fonts: self, spans, face: None };
        let Scratch { analysis, shaper, shaped, .. } = &mut scratch;
        let shaper = shaper.get_or_insert_default();
        shaper.shape_text(text, analysis, &styles, items, selector, false, shaped);
        let result = collect(shaped);
        self.scratch = scratch;
        result
    }
}

fn analyze(text: &str, spans: &[Span], direction: Direction, scratch: &mut Scratch) {
    let line_break = spans.iter().filter_map(|span| {
        let word_break = match span.style.word_break {
            WordBreak::BreakAll => parlance::WordBreak::BreakAll,
            WordBreak::KeepAll => parlance::WordBreak::KeepAll,
            WordBreak::Normal | WordBreak::BreakWord => return None,
        };
        Some((span.bytes.clone(), LineBreakConfig { word_break, ..Default::default() }))
    });
    let break_spaces = spans.iter().filter(|s| s.style.white_space == WhiteSpace::BreakSpaces);
    let objects = text.match_indices(OBJECT).map(|(text_byte_start, _)| InlineObject {
        text_byte_start,
        break_before: Some(true),
        break_after: Some(true),
    });
    let breaks_words = spans.iter().any(|span| span.style.word_break == WordBreak::BreakAll);
    let options = AnalysisOptions {
        base_direction: match direction {
            Direction::Ltr => BaseDirection::Ltr,
            Direction::Rtl => BaseDirection::Rtl,
        },
        line_break: &Vec::from_iter(line_break),
        break_spaces: &Vec::from_iter(break_spaces.map(|span| span.bytes.clone())),
        // Chromium's table for ASCII would keep the letters of a word together.
        line_break_override: (!breaks_words).then_some(CHROMIUM_LINE_BREAK_OVERRIDE),
        inline_objects: &Vec::from_iter(objects),
    };
    let data = AnalysisDataSources::default();
    scratch.analyzer.analyze(text, &options, &mut scratch.analysis, &data);
}

fn features(style: &TextStyle) -> Vec<FontFeature> {
    let set = |tag, value| FontFeature::new(Tag::new(tag), value);
    let mut features = Vec::from_iter(style.tabular_numbers.then(|| set(b"tnum", 1)));
    features.extend(style.is_unkerned.then(|| set(b"kern", 0)));
    features.extend(capitals::features(style.font_variant_caps).iter().map(|tag| set(*tag, 1)));
    if style.letter_spacing != 0.0 {
        features.extend([set(b"liga", 0), set(b"clig", 0)]);
    }
    features
}

fn collect(text: &ShapedText) -> Shaped {
    let mut shaped = Shaped::default();
    shaped.clusters.reserve_exact(text.shaped_clusters().len());
    shaped.glyphs.reserve_exact(text.shaped_clusters().len());
    for (index, run) in text.runs().iter().enumerate() {
        let font = font_of(run, text);
        let known = shaped.fonts.iter().position(|(known, _)| *known == font);
        let font = known.unwrap_or_else(|| {
            shaped.fonts.push((font, run.font_metrics.into()));
            shaped.fonts.len() - 1
        });
        let slice = text.run_slice(index as u32);
        for (index, cluster) in slice.shaped_clusters_range().zip(slice.shaped_clusters()) {
            let first = shaped.glyphs.len();
            shaped.glyphs.extend(slice.shaped_cluster_glyphs(index));
            let bytes = slice.text_byte_range(cluster.chars_range());
            shaped.clusters.push(Cluster {
                bytes: bytes.start as u32..bytes.end as u32,
                glyphs: first as u32..shaped.glyphs.len() as u32,
                font: font as u32,
                advance: shaped.glyphs[first..].iter().map(|glyph| glyph.advance).sum(),
                level: run.bidi_level.to_u8(),
                may_break_before: cluster.is_soft_wrap_opportunity_before(),
            });
        }
    }
    shaped
}

fn font_of(run: &ShapedRun, text: &ShapedText) -> Font {
    let instance = &text.fonts()[run.font_index];
    let (file, file_id) = instance.font.data.clone().into_raw_parts();
    let coordinates = &text.normalized_coords()[run.normalized_coords_range.clone()];
    Font {
        file_id,
        file,
        index: instance.font.index,
        size: run.font_size,
        coordinates: coordinates.iter().map(|coordinate| coordinate.to_bits()).collect(),
        embolden: instance.synthesis.embolden(),
        skew: instance.synthesis.skew().unwrap_or(0.0),
    }
}

/// Picks the first face of a span's stack that has a cluster's characters.
struct Selector<'a> {
    fonts: &'a mut Fonts,
    spans: &'a [Span],
    stack: Rc<Stack>,
    face: Option<Rc<Face>>,
}

impl FontSelector for Selector<'_> {
    fn begin_segment(&mut self, segment: &Segment, _: &ShapeOptions) {
        let start = segment.range.byte_range.start;
        let span = &self.spans[self.spans.partition_point(|span| span.bytes.end <= start)];
        self.stack = self.fonts.stack(&span.style);
    }

    fn select_font(
        &mut self,
        segment: &Segment,
        _: &ShapeOptions,
        cluster: &mut CharCluster,
    ) -> Option<FontInstanceRef<'_>> {
        let first = cluster.chars().first().map_or(' ', |first| first.ch);
        let is_invisible = first.is_control() || first == OBJECT;
        let own = self.stack.candidates.iter().find_map(|candidate| match candidate {
            Candidate::Ready(face) => {
                let mut covers = || cluster.calculate_coverage(|c| face.covers(c)).is_complete();
                (is_invisible || covers()).then(|| face.clone())
            }
            Candidate::Missing(id) => {
                self.fonts.want(*id, first);
                None
            }
        });
        let face = own
            .or_else(|| self.stack.primary.covers(first).then(|| self.stack.primary.clone()))
            .or_else(|| self.fonts.system.find(first, segment.script, &self.stack.request))
            .unwrap_or_else(|| self.stack.primary.clone());
        Some(self.face.insert(face).instance.as_ref())
    }
}
