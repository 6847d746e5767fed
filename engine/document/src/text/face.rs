//! One font file, as it serves one weight and slant.

use std::ops::RangeInclusive;

use fontique::{Blob, CharmapIndex, FontInfo, SourceId, SourceInfo, SourceKind, Synthesis};
use parley_engine::{FontData, FontInstance, FontMetrics};
use skrifa::instance::{LocationRef, Size};
use skrifa::raw::TableProvider;
use skrifa::{MetadataProvider, Tag};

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

    /// How far the baseline `tag` lies above the alphabetic one, in ems, if the font says so:
    /// <https://learn.microsoft.com/typography/opentype/spec/base>
    pub(super) fn baseline(&self, tag: &[u8; 4]) -> Option<f32> {
        let font = self.tables()?;
        let axis = font.base().ok()?.horiz_axis()?.ok()?;
        let tags = axis.base_tag_list()?.ok()?.baseline_tags();
        let index = tags.iter().position(|known| known.get() == Tag::new(tag))?;
        let scripts = axis.base_script_list().ok()?;
        let mut records = scripts.base_script_records().iter();
        let default = records.find(|script| script.base_script_tag() == Tag::new(b"DFLT"))?;
        let values = default.base_script(scripts.offset_data()).ok()?.base_values()?.ok()?;
        let height = values.base_coords().get(index).ok()?.coordinate();
        Some(f32::from(height) / f32::from(font.head().ok()?.units_per_em().max(1)))
    }

    /// Whether it can substitute glyphs by the OpenType feature `tag`.
    pub(super) fn has_feature(&self, tag: &[u8; 4]) -> bool {
        let list = self.tables().and_then(|font| font.gsub().ok()?.feature_list().ok());
        let records = list.map(|list| list.feature_records()).unwrap_or_default();
        records.iter().any(|record| record.feature_tag() == Tag::new(tag))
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
