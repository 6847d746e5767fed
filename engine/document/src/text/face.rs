//! One font file, as it serves one weight and slant.

use std::ops::RangeInclusive;

use fontique::{Blob, CharmapIndex, FontInfo, SourceId, SourceInfo, SourceKind, Synthesis};
use parley_engine::{FontData, FontInstance, FontMetrics};
use skrifa::MetadataProvider;
use skrifa::instance::{LocationRef, Size};
use skrifa::raw::TableProvider;

/// How a font sits on a line, in pixels. Ascent and descent are whole, as in Chromium.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Metrics {
    pub(crate) ascent: f32,
    pub(crate) descent: f32,
    /// What `line-height: normal` comes to.
    pub(crate) line_height: f32,
    pub(crate) x_height: f32,
}

impl From<FontMetrics> for Metrics {
    fn from(font: FontMetrics) -> Self {
        let (ascent, descent) = (font.ascent.round(), font.descent.round());
        let x_height = font.x_height.unwrap_or(font.ascent * 0.56);
        Self { ascent, descent, line_height: ascent + descent + font.leading.round(), x_height }
    }
}

pub(super) struct Face {
    pub(super) instance: FontInstance,
    charmap: CharmapIndex,
    /// The characters that it may be used for, or nothing for all.
    pub(super) unicode_range: Vec<RangeInclusive<u32>>,
}

/// Reads the names and tables of a font in memory.
pub(super) fn describe(file: Blob<u8>, index: u32) -> Option<FontInfo> {
    FontInfo::from_source(SourceInfo::new(SourceId::new(), SourceKind::Memory(file)), index)
}

pub(super) fn is_in(ranges: &[RangeInclusive<u32>], character: char) -> bool {
    ranges.is_empty() || ranges.iter().any(|range| range.contains(&character.into()))
}

impl Face {
    pub(super) fn new(font: FontData, charmap: CharmapIndex, synthesis: Synthesis) -> Self {
        Self { instance: FontInstance { font, synthesis }, charmap, unicode_range: Vec::new() }
    }

    pub(super) fn from_info(info: &FontInfo, synthesis: Synthesis) -> Option<Self> {
        let font = FontData::new(info.load(None)?, info.index());
        Some(Self::new(font, info.charmap_index(), synthesis))
    }

    fn glyph(&self, character: char) -> Option<u32> {
        let charmap = self.charmap.charmap(self.instance.font.data.as_ref())?;
        charmap.map(character).filter(|&glyph| glyph != 0)
    }

    pub(super) fn covers(&self, character: char) -> bool {
        is_in(&self.unicode_range, character) && self.glyph(character).is_some()
    }

    pub(super) fn metrics(&self, size: f32) -> Metrics {
        let metrics = FontMetrics::from_font_instance(&self.instance, size, &[]);
        metrics.unwrap_or(FontMetrics::fallback(size)).into()
    }

    fn tables(&self) -> Option<skrifa::FontRef<'_>> {
        skrifa::FontRef::from_index(self.instance.font.data.as_ref(), self.instance.font.index).ok()
    }

    /// How much of the em square is above the baseline, by the ratio of its typographic metrics.
    pub(super) fn share_above_baseline(&self) -> f32 {
        let table = self.tables().and_then(|font| font.os2().ok());
        let typographic =
            table.map(|os2| [os2.s_typo_ascender(), os2.s_typo_descender()].map(f32::from));
        let Metrics { ascent, descent, .. } = self.metrics(1000.0);
        let [above, below] =
            typographic.filter(|[above, _]| *above > 0.0).unwrap_or([ascent, descent]);
        (above / (above + below.abs()).max(1.0)).clamp(0.0, 1.0)
    }

    pub(super) fn advance(&self, character: char, size: f32) -> Option<f32> {
        let metrics = self.tables()?.glyph_metrics(Size::new(size), LocationRef::default());
        metrics.advance_width(self.glyph(character)?.into())
    }

    /// The average and the greatest width of its glyphs, in whole pixels.
    pub(super) fn glyph_widths(&self, size: f32) -> Option<(f32, f32)> {
        let metrics = self.tables()?.metrics(Size::new(size), LocationRef::default());
        let bounds = metrics.bounds?;
        Some((metrics.average_width?.round(), (bounds.x_max - bounds.x_min).round()))
    }
}
