//! The last rounds: the time of a call, and its stages.

use std::collections::{BTreeSet, VecDeque};

use browserlab_scenarios::number;
use browserlab_trace::Stage;
use egui::{Color32, Ui};
use egui_plot::{Bar, BarChart, GridInput, GridMark, Line, LineStyle, Plot};

use super::SIDES;
use super::harness::{HISTORY, Round};
use super::turn::Turn;
use crate::theme::{self, BLUE, GREEN, VERMILION};
use crate::widgets::{legend_entry, round_step, still_plot, tick};

/// Each side's stages are stacked for this many rounds.
const STACKED_ROUNDS: usize = 9;
/// From one side's first bar to the next side's.
const PITCH: usize = STACKED_ROUNDS + 2;

pub(super) fn show(ui: &mut Ui, rounds: &VecDeque<Round>) {
    ui.columns_const(|[left, right]| {
        times(left, rounds);
        stages(right, rounds);
    });
}

fn plot<'a>(ui: &Ui, name: &str) -> Plot<'a> {
    let plot = still_plot(ui, name).y_axis_label("ms per read");
    let figure = |mark: GridMark, _: &_| tick(mark.value, round_step(mark.step_size / 3.0));
    plot.x_grid_spacer(marks).y_grid_spacer(marks).y_axis_formatter(figure)
}

fn marks(GridInput { bounds: (low, high), .. }: GridInput) -> Vec<GridMark> {
    let step = round_step((high - low) / 6.0);
    let numbers = ((low / step).ceil() as i64..=(high / step).floor() as i64).take(10);
    numbers
        .map(|number| GridMark { value: number as f64 * step, step_size: (high - low) / 2.0 })
        .collect()
}

/// One disturbed round must not flatten the rest.
fn ceiling<'a>(rounds: impl Iterator<Item = &'a Round>) -> f64 {
    let slowest = |round: &Round| round.turns.iter().map(Turn::total).fold(0.0, f64::max);
    let mut times = Vec::from_iter(rounds.map(slowest));
    times.sort_by(f64::total_cmp);
    let usual = times.get(times.len() * 9 / 10).copied().unwrap_or(1.0);
    (times.last().copied().unwrap_or(1.0).min(usual * 2.0) * 1.1).max(1e-3)
}

fn times(ui: &mut Ui, rounds: &VecDeque<Round>) {
    let colors = [if ui.visuals().dark_mode { theme::SKY } else { BLUE }, VERMILION, GREEN];
    ui.horizontal_wrapped(|ui| {
        ui.strong("Time blocked");
        legend_entry(ui, colors[0], "software path (dashed)");
        legend_entry(ui, colors[1], "accelerated path");
        legend_entry(ui, colors[2], "with a fence (dotted)");
    });
    let first = rounds.front().map_or(1.0, |round| round.turns[0].round as f64);
    plot(ui, "times").x_axis_label("round").show(ui, |plot| {
        plot.set_plot_bounds_x(first - 0.5..=first + rounds.len().clamp(20, HISTORY) as f64);
        plot.set_plot_bounds_y(0.0..=ceiling(rounds.iter()));
        let styles = [LineStyle::dashed_dense(), LineStyle::Solid, LineStyle::dotted_dense()];
        for (side, style) in styles.into_iter().enumerate() {
            let turns = rounds.iter().map(|round| &round.turns[side]);
            let points = Vec::from_iter(turns.map(|turn| [turn.round as f64, turn.total()]));
            plot.line(Line::new(SIDES[side], points).color(colors[side]).width(2.0).style(style));
        }
    });
}

fn stages(ui: &mut Ui, rounds: &VecDeque<Round>) {
    let shown = rounds.range(rounds.len().saturating_sub(STACKED_ROUNDS)..);
    let turns = shown.clone().flat_map(|round| &round.turns);
    let stages = BTreeSet::from_iter(turns.flat_map(|turn| turn.stages.keys().copied()));
    // What is too thin to be seen needs no name.
    let top = ceiling(shown.clone());
    let is_seen = |stage: &&Stage| {
        shown
            .clone()
            .flat_map(|round| &round.turns)
            .any(|turn| turn.time_in(&[**stage]) > top / 60.0)
    };
    ui.horizontal_wrapped(|ui| {
        ui.strong("Stages");
        for &stage in stages.iter().filter(is_seen) {
            legend_entry(ui, theme::of_stage(stage, ui), stage.label());
        }
    });
    let mut bars = Vec::new();
    for (index, round) in shown.enumerate() {
        for (side, turn) in round.turns.iter().enumerate() {
            let mut base = 0.0;
            // What all sides pay lies at the bottom, where it can be compared.
            for (&stage, &time) in turn.stages.iter().rev() {
                let bar =
                    Bar::new((side * PITCH + index) as f64, time).base_offset(base).width(0.85);
                let name = format!("{}: {} ms", stage.label(), number(time));
                bars.push(
                    bar.fill(theme::of_stage(stage, ui))
                        .stroke((0.0, Color32::TRANSPARENT))
                        .name(name),
                );
                base += time;
            }
        }
    }
    let middles = [0, 1, 2].map(|side| (side * PITCH) as f64 + (STACKED_ROUNDS - 1) as f64 / 2.0);
    let plot = plot(ui, "stages")
        .x_axis_label(format!("the last {STACKED_ROUNDS} rounds"))
        .x_grid_spacer(move |_| middles.map(|value| GridMark { value, step_size: 100.0 }).to_vec())
        .x_axis_formatter(move |mark, _| {
            SIDES[mark.value as usize / PITCH % SIDES.len()].to_lowercase()
        })
        .show_grid([false, true]);
    plot.show(ui, |plot| {
        plot.set_plot_bounds_x(-1.0..=(SIDES.len() * PITCH - 2) as f64);
        plot.set_plot_bounds_y(0.0..=top);
        plot.bar_chart(
            BarChart::new("", bars).element_formatter(Box::new(|bar, _| bar.name.clone())),
        );
    });
}
