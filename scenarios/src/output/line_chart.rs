//! Series against a logarithmic axis. Measured ones are solid, with dots and whiskers.

use maud::{Markup, html};

use super::svg::{self, GRID, INK, MUTED, Scale, WIDTH, px, tick_label};
use crate::results::Kind;
use crate::stats::Estimate;

const LEFT: f64 = 72.0;
const RIGHT: f64 = WIDTH - 24.0;
const BOTTOM: f64 = 340.0;

/// One figure of a sweep.
#[derive(Debug, Clone)]
pub struct Dot {
    /// Its point.
    pub x: f64,
    /// Its value.
    pub y: Estimate,
    /// All of that in words.
    pub tooltip: String,
}

/// The figures of one variant.
#[derive(Debug, Clone)]
pub struct Series {
    /// Its entry in the legend.
    pub label: String,
    /// Where they come from.
    pub kind: Kind,
    /// As `#rrggbb`.
    pub color: &'static str,
    /// From left to right.
    pub dots: Vec<Dot>,
}

/// Series on two logarithmic axes.
#[derive(Debug, Clone)]
pub struct LineChart {
    /// What it shows.
    pub title: String,
    /// What it was measured on.
    pub subtitle: String,
    /// What is swept.
    pub x_label: String,
    /// What is measured.
    pub y_label: String,
    /// Each has a dot at least.
    pub series: Vec<Series>,
    /// A vertical line, with its label.
    pub marker: Option<(f64, String)>,
    /// A horizontal line.
    pub level: Option<f64>,
}

impl LineChart {
    pub(super) fn render(&self) -> Markup {
        let dots = self.series.iter().flat_map(|series| &series.dots);
        let x = Scale::logarithmic(dots.clone().map(|dot| dot.x), [LEFT, RIGHT]);
        // One wild interval must not flatten everything else, so it may run off the chart.
        let reach = |dot: &Dot| {
            [dot.y.ci95[0].max(dot.y.value / 1.5), dot.y.ci95[1].min(dot.y.value * 1.5)]
        };
        let y = Scale::logarithmic(dots.flat_map(reach).chain(self.level), [BOTTOM, 0.0]);
        let legend = Vec::from_iter(
            self.series.iter().map(|series| (series.label.clone(), stroke(series, "0,6 22,6"))),
        );
        let plot = html! {
            (self.axes(&x, &y))
            @for series in &self.series { (draw(series, &x, &y)) }
        };
        svg::frame(&self.title, &self.subtitle, &legend, BOTTOM + 52.0, plot)
    }

    fn axes(&self, x: &Scale, y: &Scale) -> Markup {
        html! {
            @for &tick in &y.ticks {
                line x1=(LEFT) x2=(RIGHT) y1=(px(y.at(tick))) y2=(px(y.at(tick))) stroke=(GRID) {}
                text x=(LEFT - 8.0) y=(px(y.at(tick) + 4.0)) text-anchor="end" fill=(MUTED) { (tick_label(tick)) }
            }
            @for &tick in &x.ticks {
                line x1=(px(x.at(tick))) x2=(px(x.at(tick))) y1="0" y2=(BOTTOM) stroke=(GRID) {}
                text x=(px(x.at(tick))) y=(BOTTOM + 18.0) text-anchor="middle" fill=(MUTED) { (tick_label(tick)) }
            }
            rect x=(LEFT) width=(RIGHT - LEFT) height=(BOTTOM) fill="none" stroke=(GRID) {}
            text x=(LEFT.midpoint(RIGHT)) y=(BOTTOM + 40.0) text-anchor="middle" { (self.x_label) ", log scale" }
            text transform={ "translate(22 " (BOTTOM / 2.0) ") rotate(-90)" } text-anchor="middle" { (self.y_label) ", log scale" }
            @if let Some(level) = self.level {
                line x1=(LEFT) x2=(RIGHT) y1=(px(y.at(level))) y2=(px(y.at(level))) stroke=(MUTED) {}
            }
            @if let Some((at, label)) = self.marker.as_ref().filter(|(at, _)| x.at(*at) > LEFT && x.at(*at) < RIGHT) {
                line x1=(px(x.at(*at))) x2=(px(x.at(*at))) y1="0" y2=(BOTTOM) stroke=(INK) stroke-dasharray="2 3" {}
                text x=(px(x.at(*at) + 6.0)) y="16" { (label) }
            }
        }
    }
}

fn stroke(series: &Series, points: &str) -> Markup {
    let dashes = (series.kind != Kind::Measured).then_some("6 4");
    html! { polyline points=(points) fill="none" stroke=(series.color) stroke-width="2" stroke-dasharray=[dashes] {} }
}

fn draw(series: &Series, x: &Scale, y: &Scale) -> Markup {
    let points = Vec::from_iter(
        series.dots.iter().map(|dot| format!("{},{}", px(x.at(dot.x)), px(y.at(dot.y.value)))),
    );
    let fill = match series.kind {
        Kind::Measured => series.color,
        Kind::Modelled => "transparent",
        Kind::Published => "#fff",
    };
    html! {
        (stroke(series, &points.join(" ")))
        @for dot in &series.dots {
            @let at = px(x.at(dot.x));
            line x1=(at) x2=(at) y1=(px(y.at(dot.y.ci95[0]))) y2=(px(y.at(dot.y.ci95[1]))) stroke=(series.color) opacity="0.6" {}
            @for (end, degrees) in dot.y.ci95.into_iter().zip([90, -90]) {
                @if end != dot.y.value && !y.holds(end) { (svg::arrowhead(x.at(dot.x), y.at(end), degrees, series.color)) }
            }
            circle cx=(at) cy=(px(y.at(dot.y.value))) r="3" fill=(fill) stroke=[(series.kind == Kind::Published).then_some(series.color)] {
                title { (dot.tooltip) }
            }
        }
    }
}
