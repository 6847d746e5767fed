//! Sweeps on logarithmic axes. Measured series are solid with whiskers, modelled ones dashed, and
//! published figures are diamonds.

use std::ops::RangeInclusive;

use browserlab_scenarios::view::{Dot, Kind, LineChart, Series};
use egui::{Color32, Stroke, Ui};
use egui_plot::{
    GridInput, GridMark, HLine, HoverPosition, Line, LineStyle, MarkerShape, PlotUi, Points, VLine,
};

use crate::theme;
use crate::widgets::{count, legend_entry, still_plot, tick, title};

const HEIGHT: f32 = 300.0;

/// Of `other`, the measured series are added with hollow squares and dotted lines.
pub(super) fn show(ui: &mut Ui, chart: &LineChart, other: Option<&LineChart>) {
    let others =
        other.into_iter().flat_map(|other| &other.series).filter(|one| one.kind == Kind::Measured);
    let all = chart
        .series
        .iter()
        .map(|series| (series, false))
        .chain(others.map(|series| (series, true)));
    let all = Vec::from_iter(
        all.map(|(series, is_other)| (series, is_other, theme::from_report(series.color, ui))),
    );
    let name = |series: &Series, is_other| match (other, is_other) {
        (_, true) => format!("{} (B)", series.label),
        (Some(_), _) if series.kind == Kind::Measured => format!("{} (A)", series.label),
        _ => series.label.clone(),
    };
    title(ui, &chart.title);
    ui.horizontal_wrapped(|ui| {
        for &(series, is_other, color) in &all {
            let key = legend_entry(ui, Color32::TRANSPARENT, &name(series, is_other));
            match series.kind {
                Kind::Measured if is_other => drop(ui.painter().rect_stroke(
                    key.shrink(1.5),
                    0.0,
                    (1.5, color),
                    egui::StrokeKind::Middle,
                )),
                Kind::Measured => drop(ui.painter().circle_filled(key.center(), 4.5, color)),
                Kind::Modelled => ui.painter().extend(egui::Shape::dashed_line(
                    &[key.left_center(), key.right_center()],
                    Stroke::new(2.0, color),
                    4.0,
                    3.0,
                )),
                Kind::Published => {
                    let corners = vec![
                        key.center_top(),
                        key.right_center(),
                        key.center_bottom(),
                        key.left_center(),
                    ];
                    ui.painter().add(egui::Shape::closed_line(corners, (1.5, color)));
                }
            }
        }
        chart.marker.iter().for_each(|(_, label)| {
            drop(ui.label(egui::RichText::new(format!("Vertical line: {label}")).small().weak()))
        });
    });
    let tooltip = |position: &HoverPosition| match position {
        HoverPosition::NearDataPoint { plot_name, index, .. } => {
            let (series, ..) =
                all.iter().find(|(series, is_other, _)| name(series, *is_other) == *plot_name)?;
            Some(placed(series).nth(*index)?.tooltip.clone())
        }
        HoverPosition::Elsewhere { .. } => None,
    };
    let dots = all.iter().flat_map(|(series, ..)| placed(series));
    let xs = bounds(dots.clone().map(|dot| dot.x));
    // One wild interval must not flatten everything else, so it may run off the chart.
    let reach =
        |dot: &Dot| [dot.y.ci95[0].max(dot.y.value / 1.5), dot.y.ci95[1].min(dot.y.value * 1.5)];
    let ys = bounds(dots.flat_map(reach).chain(chart.level));
    let ink = ui.visuals().weak_text_color();
    let plot = still_plot(ui, &chart.title).height(HEIGHT).label_formatter(tooltip);
    let plot = plot
        .x_axis_label(format!("{}, logarithmic", chart.x_label))
        .y_axis_label(format!("{}, logarithmic", chart.y_label));
    let plot = plot
        .x_grid_spacer(marks)
        .y_grid_spacer(marks)
        .x_axis_formatter(label)
        .y_axis_formatter(label);
    plot.show(ui, |plot| {
        plot.set_plot_bounds_x(xs);
        plot.set_plot_bounds_y(ys.clone());
        chart
            .marker
            .iter()
            .for_each(|(x, _)| plot.vline(VLine::new("", x.log10()).color(ink).allow_hover(false)));
        chart
            .level
            .iter()
            .for_each(|y| plot.hline(HLine::new("", y.log10()).color(ink).allow_hover(false)));
        for &(series, is_other, color) in &all {
            draw(plot, series, name(series, is_other), is_other, color);
            mark_cut_whiskers(plot, series, &ys, color);
        }
    });
}

/// A logarithmic axis has no place for zero.
fn placed(series: &Series) -> impl Iterator<Item = &Dot> + Clone {
    series.dots.iter().filter(|dot| dot.x > 0.0 && dot.y.value > 0.0)
}

fn bounds(values: impl Iterator<Item = f64> + Clone) -> RangeInclusive<f64> {
    let logarithms = values.map(f64::log10).filter(|value| value.is_finite());
    let [low, high] =
        [f64::min, f64::max].map(|pick| logarithms.clone().reduce(pick).unwrap_or(0.0));
    let margin = ((high - low) * 0.05).max(0.1);
    low - margin..=high + margin
}

fn draw(plot: &mut PlotUi, series: &Series, name: String, is_other: bool, color: Color32) {
    let points = Vec::from_iter(placed(series).map(|dot| [dot.x.log10(), dot.y.value.log10()]));
    let line = Line::new(&name, points.clone()).color(color).width(1.8);
    let dots = Points::new(&name, points).color(color).radius(3.2);
    match series.kind {
        Kind::Modelled => plot.line(line.style(LineStyle::dashed_loose())),
        Kind::Published => plot.points(dots.shape(MarkerShape::Diamond).radius(5.5).filled(false)),
        Kind::Measured => {
            plot.line(if is_other {
                line.style(LineStyle::dotted_dense()).width(1.0)
            } else {
                line
            });
            plot.points(if is_other {
                dots.shape(MarkerShape::Square).radius(5.0).filled(false)
            } else {
                dots
            });
            for dot in placed(series) {
                let ends = dot.y.ci95.map(|y| [dot.x.log10(), y.max(dot.y.value / 1e3).log10()]);
                plot.line(Line::new("", ends.to_vec()).color(color).width(1.0).allow_hover(false));
            }
        }
    }
}

/// Puts an arrowhead where a whisker leaves the plot, whose bounds are `ys`.
fn mark_cut_whiskers(plot: &mut PlotUi, series: &Series, ys: &RangeInclusive<f64>, color: Color32) {
    let inset = (ys.end() - ys.start()) * 0.015;
    for dot in placed(series) {
        let [low, high] = dot.y.ci95.map(f64::log10);
        let ends = [
            (low < *ys.start(), ys.start() + inset, MarkerShape::Down),
            (high > *ys.end(), ys.end() - inset, MarkerShape::Up),
        ];
        for (_, y, shape) in ends.into_iter().filter(|(is_cut, ..)| *is_cut) {
            let head = Points::new("", vec![[dot.x.log10(), y]]).shape(shape).radius(5.0);
            plot.points(head.color(color).allow_hover(false));
        }
    }
}

/// Powers of ten, and over a short axis some of their multiples.
fn marks(GridInput { bounds: (low, high), .. }: GridInput) -> Vec<GridMark> {
    let multiples: &[f64] = match high - low {
        ..0.8 => &[1.0, 1.2, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0],
        ..3.0 => &[1.0, 2.0, 5.0],
        _ => &[1.0],
    };
    let powers = (low.floor() as i32..=high.ceil() as i32).take(40).map(f64::from);
    let values =
        powers.flat_map(|power| multiples.iter().map(move |multiple| power + multiple.log10()));
    let in_view = values.filter(|value| (low..=high).contains(value));
    in_view.map(|value| GridMark { value, step_size: (high - low) / 3.0 }).collect()
}

fn label(mark: GridMark, _: &RangeInclusive<f64>) -> String {
    match 10_f64.powf(mark.value) {
        value @ 9.9.. => count(value.round() as u64),
        value => tick(value, value / 10.0).trim_end_matches('0').trim_end_matches('.').into(),
    }
}
