//! Horizontal bars, each a stack of stages.

use std::collections::BTreeSet;

use browserlab_trace::Stage;
use maud::{Markup, html};

use super::svg::{
    self, CHARACTER_WIDTH, GRID, INK, MUTED, Scale, WIDTH, fit, px, stage_color, tick_label,
};
use crate::results::Kind;
use crate::text::number;

const PITCH: f64 = 26.0;
const THICKNESS: f64 = 17.0;
const RIGHT: f64 = WIDTH - 100.0;

/// One figure.
#[derive(Debug, Clone)]
pub struct Bar {
    /// What is written before it.
    pub label: String,
    /// Where it comes from.
    pub kind: Kind,
    /// Its length.
    pub total: f64,
    /// The ends of its whisker.
    pub ci95: Option<[f64; 2]>,
    /// The milliseconds that share its length out. A bar without stages is drawn whole.
    pub stages: Vec<(Stage, f64)>,
    /// What is written after it.
    pub note: String,
}

/// Bars on one linear axis.
#[derive(Debug, Clone)]
pub struct BarChart {
    /// What it shows.
    pub title: String,
    /// What it was measured on.
    pub subtitle: String,
    /// The quantity and its unit.
    pub axis_label: String,
    /// From top to bottom.
    pub bars: Vec<Bar>,
}

impl BarChart {
    pub(super) fn render(&self) -> Markup {
        let longest_label =
            self.bars.iter().map(|bar| bar.label.chars().count()).max().unwrap_or(0);
        let left = (longest_label as f64 * CHARACTER_WIDTH + 28.0).min(WIDTH * 0.4);
        let scale =
            Scale::linear(self.bars.iter().map(Bar::end).fold(0.0, f64::max), [left, RIGHT]);
        let bottom = self.bars.len() as f64 * PITCH;
        let plot = html! {
            @for &tick in &scale.ticks {
                line x1=(px(scale.at(tick))) x2=(px(scale.at(tick))) y1="0" y2=(bottom) stroke=(GRID) {}
                text x=(px(scale.at(tick))) y=(bottom + 16.0) text-anchor="middle" fill=(MUTED) { (tick_label(tick)) }
            }
            text x=(px(left.midpoint(RIGHT))) y=(bottom + 36.0) text-anchor="middle" { (self.axis_label) }
            @for (index, bar) in self.bars.iter().enumerate() {
                g transform={ "translate(0 " (index as f64 * PITCH + 4.0) ")" } {
                    text x=(px(left - 8.0)) y="13" text-anchor="end" { (fit(&bar.label, left - 16.0)) }
                    (bar.draw(&scale))
                }
            }
        };
        svg::frame(&self.title, &self.subtitle, &self.legend(), bottom + 48.0, plot)
    }

    fn legend(&self) -> Vec<(String, Markup)> {
        let stages = BTreeSet::from_iter(
            self.bars.iter().flat_map(|bar| &bar.stages).map(|(stage, _)| *stage),
        );
        let stages = stages.into_iter().map(|stage| {
            (
                stage.label().into(),
                html! { rect width="22" height="12" fill=(stage_color(stage)) {} },
            )
        });
        let kinds = [
            (Kind::Measured, "measured"),
            (Kind::Published, "published"),
            (Kind::Modelled, "modelled"),
        ];
        let shown = kinds.into_iter().filter(|(kind, _)| {
            self.bars.iter().any(|bar| bar.kind == *kind && bar.stages.is_empty())
        });
        stages
            .chain(shown.map(|(kind, label)| (label.into(), whole(kind, 0.0, 22.0, 12.0))))
            .collect()
    }
}

impl Bar {
    /// How far the axis should reach for it. A wild interval may run off the chart.
    pub fn end(&self) -> f64 {
        self.ci95.map_or(self.total, |[_, high]| high.min(self.total * 1.5))
    }

    fn draw(&self, scale: &Scale) -> Markup {
        // The stages' medians need not add up to the median of the whole, so they share it out.
        let sum: f64 = self.stages.iter().map(|(_, time)| time).sum();
        let mut start = 0.0;
        let segments = Vec::from_iter(self.stages.iter().map(|&(stage, time)| {
            let from = scale.at(start);
            start += time / sum * self.total;
            (stage, time, from, scale.at(start) - from)
        }));
        html! {
            @if segments.is_empty() { (whole(self.kind, scale.at(0.0), scale.at(self.total) - scale.at(0.0), THICKNESS)) }
            @for (stage, time, x, width) in segments {
                rect x=(px(x)) width=(px(width)) height=(THICKNESS) fill=(stage_color(stage)) { title { (stage.label()) ": " (number(time)) " ms" } }
            }
            @if let Some([low, high]) = self.ci95 {
                path d={ "M" (px(scale.at(low))) " 4v9M" (px(scale.at(low))) " 8.5H" (px(scale.at(high))) @if scale.holds(high) { "M" (px(scale.at(high))) " 4v9" } } stroke=(INK) fill="none" {}
                @if !scale.holds(high) { (svg::arrowhead(scale.at(high), 8.5, 0, INK)) }
            }
            text x=(px(scale.at(self.ci95.map_or(self.total, |[_, high]| high)) + 6.0)) y="13" { (self.note) }
        }
    }
}

fn whole(kind: Kind, x: f64, width: f64, height: f64) -> Markup {
    let fill = if kind == Kind::Measured { "#cbd2d9" } else { "#fff" };
    html! { rect x=(px(x)) width=(px(width)) height=(height) fill=(fill) stroke=(MUTED) stroke-dasharray=[(kind == Kind::Modelled).then_some("4 3")] {} }
}
