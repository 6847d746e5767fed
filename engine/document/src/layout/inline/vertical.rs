//! How high a line is, and where its baselines lie: <https://drafts.csswg.org/css2/#line-height>
//!
//! Distances count downwards.

use crate::css::computed::values::{LineHeight, VerticalAlign};
use crate::css::computed::{ComputedStyle, TextStyle};
use crate::layout::tree::{BoxId, BoxTree, Kind, LayoutBox};
use crate::text::Metrics;

/// The baseline of some box on a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Level(usize);

impl Level {
    /// The line's own.
    pub(super) const ROOT: Self = Self(0);
}

struct Baseline {
    group: usize,
    /// From its group's baseline.
    offset: f32,
    /// The font that the boxes inside align themselves with.
    metrics: Metrics,
    font_size: f32,
}

/// Boxes that hang on one baseline: the line's, or that of a box at the line's top or bottom.
struct Group {
    is_at_bottom: bool,
    top: f32,
    bottom: f32,
    /// Known once the line is settled.
    baseline: f32,
}

pub(super) struct Stacking {
    levels: Vec<Baseline>,
    groups: Vec<Group>,
    /// In quirks mode, only a box with text on the line makes it higher.
    quirks: bool,
}

pub(in crate::layout) fn line_height(style: &TextStyle, metrics: Metrics) -> f32 {
    let height = match style.line_height {
        LineHeight::Normal => metrics.line_height,
        LineHeight::Number(factor) => factor * style.font_size,
        LineHeight::Px(px) => px,
    };
    // Chromium counts in 64ths of a pixel, which adds up over the lines of a long page.
    (height.min(1e7) * 64.0 + 0.01).floor() / 64.0
}

/// How far text reaches above and below its baseline, with half of the leading on each side.
fn extent(style: &TextStyle, metrics: Metrics) -> (f32, f32) {
    let height = line_height(style, metrics);
    let above = metrics.ascent + ((height - metrics.ascent - metrics.descent) / 2.0).floor();
    (above, height - above)
}

impl Stacking {
    pub(super) fn new(style: &TextStyle, metrics: Metrics, quirks: bool) -> Self {
        let root = Baseline { group: 0, offset: 0.0, metrics, font_size: style.font_size };
        let mut stacking = Self { levels: vec![root], groups: Vec::new(), quirks };
        stacking.add_group(false);
        if !quirks {
            stacking.cover(Level::ROOT, extent(style, metrics));
        }
        stacking
    }

    fn add_group(&mut self, is_at_bottom: bool) -> usize {
        self.groups.push(Group { is_at_bottom, top: f32::MAX, bottom: f32::MIN, baseline: 0.0 });
        self.groups.len() - 1
    }

    fn cover(&mut self, level: Level, (above, below): (f32, f32)) {
        let Baseline { group, offset, .. } = self.levels[level.0];
        let group = &mut self.groups[group];
        (group.top, group.bottom) =
            (group.top.min(offset - above), group.bottom.max(offset + below));
    }

    /// Whether a `<br>` leaves the line's height to what is on it already.
    pub(super) fn ignores_breaks(&self) -> bool {
        self.quirks && self.groups.iter().any(|group| group.top <= group.bottom)
    }

    /// Glyphs from a fallback font count too, unless the line height is given.
    pub(super) fn add_text(
        &mut self,
        level: Level,
        style: &TextStyle,
        primary: Metrics,
        used: Metrics,
    ) {
        self.cover(level, extent(style, primary));
        if style.line_height == LineHeight::Normal {
            self.cover(level, extent(style, used));
        }
    }

    pub(super) fn add_inline(
        &mut self,
        parent: Level,
        style: &ComputedStyle,
        metrics: Metrics,
    ) -> Level {
        let extent = extent(&style.text, metrics);
        let level = self.align(parent, style, extent, metrics);
        if !self.quirks {
            self.cover(level, extent);
        }
        level
    }

    /// `baseline` is measured from the top of its border.
    pub(super) fn add_atomic(&mut self, parent: Level, this: &LayoutBox, baseline: f32) -> Level {
        let (size, margin) = (this.layout.size, this.layout.margin);
        let extent = (margin.top + baseline, size.height - baseline + margin.bottom);
        let level = self.align(parent, &this.style, extent, self.levels[parent.0].metrics);
        self.cover(level, extent);
        level
    }

    fn align(
        &mut self,
        parent: Level,
        style: &ComputedStyle,
        (above, below): (f32, f32),
        own: Metrics,
    ) -> Level {
        let Baseline { mut group, offset, metrics, font_size } = self.levels[parent.0];
        let offset = match &style.frame.vertical_align {
            VerticalAlign::Baseline => offset,
            VerticalAlign::Sub => offset + font_size / 5.0 + 1.0,
            VerticalAlign::Super => offset - font_size / 3.0 - 1.0,
            VerticalAlign::Middle => offset + (above - below - metrics.x_height) / 2.0,
            VerticalAlign::TextTop => offset - metrics.ascent + above,
            VerticalAlign::TextBottom => offset + metrics.descent - below,
            VerticalAlign::Length(up) => offset - up.resolve(line_height(&style.text, own)),
            edge @ (VerticalAlign::Top | VerticalAlign::Bottom) => {
                group = self.add_group(*edge == VerticalAlign::Bottom);
                0.0
            }
        };
        self.levels.push(Baseline { group, offset, metrics: own, font_size: style.text.font_size });
        Level(self.levels.len() - 1)
    }

    /// Puts the top of the line at `y`, and returns its height.
    pub(super) fn settle(&mut self, y: f32, has_content: bool) -> f32 {
        for group in self.groups.iter_mut().filter(|group| group.top > group.bottom || !has_content)
        {
            (group.top, group.bottom) = (0.0, 0.0);
        }
        let (mut top, mut bottom) = (self.groups[0].top, self.groups[0].bottom);
        for group in &self.groups[1..] {
            let excess = (group.bottom - group.top - (bottom - top)).max(0.0);
            if group.is_at_bottom { top -= excess } else { bottom += excess }
        }
        self.groups[0].top = top;
        for group in &mut self.groups {
            group.baseline =
                if group.is_at_bottom { y + bottom - top - group.bottom } else { y - group.top };
        }
        bottom - top
    }

    pub(super) fn baseline(&self, level: Level) -> f32 {
        self.groups[self.levels[level.0].group].baseline + self.levels[level.0].offset
    }
}

impl BoxTree {
    /// Where an image or an inline block meets the baseline, from the top of its border.
    pub(super) fn baseline_on_line(&self, id: BoxId) -> f32 {
        let this = &self[id];
        let baseline = match this.kind {
            Kind::Block if self.is_scroll_container(id) && !this.shrinks => None,
            Kind::Block => this.baselines.last,
            _ => this.baselines.first,
        };
        baseline.unwrap_or(this.layout.size.height + this.layout.margin.bottom)
    }
}
