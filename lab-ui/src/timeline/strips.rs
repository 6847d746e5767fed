//! The bands above the lanes: the ruler, the frames and the counters.

use egui::{Align2, Color32, Mesh, Painter, Rect, Shape, Stroke, Ui, pos2, vec2};

use super::index::Index;
use super::row::Time;
use super::series::{Counter, Frames};
use super::window::Window;
use crate::theme::{self, BLUE, GREEN, LABEL, ORANGE, PURPLE, SKY, VERMILION};
use crate::widgets::{bytes, count, round_step, tick};

pub(super) const RULER: f32 = 20.0;
pub(super) const FRAMES: f32 = 42.0;
pub(super) const COUNTERS: f32 = 34.0;
const FRAME_BUDGET: f32 = 1e9 / 60.0;

/// Also draws a line for each tick down to `bottom`, and a notch for each match.
pub(super) fn ruler(
    ui: &Ui,
    painter: &Painter,
    rect: Rect,
    bottom: f32,
    window: &Window,
    index: &Index,
) {
    let step = round_step(window.per_point() * 110.0);
    let (unit, name) = if step >= 1e8 { (1e9, "s") } else { (1e6, "ms") };
    painter.rect_filled(rect, 0.0, ui.visuals().faint_bg_color);
    let [first, last] =
        [window.start, window.start + window.length].map(|time| (time / step) as i64);
    for time in (first - 1..=last).map(|number| number as f64 * step) {
        let (x, text) =
            (window.x_of(time as Time), format!("{} {name}", tick(time / unit, step / unit)));
        painter.vline(
            x,
            rect.top()..=bottom,
            Stroke::new(1.0, theme::rule(ui).color.gamma_multiply(0.5)),
        );
        painter.text(
            pos2(x + 3.0, rect.top() + 1.0),
            Align2::LEFT_TOP,
            text,
            LABEL,
            ui.visuals().text_color(),
        );
    }
    let ([from, to], mut notches) = (window.ends(), Mesh::default());
    index.matches.visit(from, to, (window.per_point() * 2.0) as Time + 1, |slice| {
        let corner = pos2(window.x_of(slice.start) - 1.0, rect.bottom() - 5.0);
        notches.add_colored_rect(Rect::from_min_size(corner, vec2(2.0, 5.0)), VERMILION);
    });
    painter.add(notches);
}

/// A bar for each frame, as tall as it took from its tick. A dropped one hangs from the top.
pub(super) fn frames(ui: &Ui, painter: &Painter, rect: Rect, window: &Window, frames: &Frames) {
    let ([from, to], mut mesh) = (window.ends(), Mesh::default());
    let y_of = |took: f32| rect.bottom() - (took / FRAME_BUDGET / 2.5).min(1.0) * rect.height();
    let (drawn, dropped) = (frames.drawn.around(from, to), frames.dropped.around(from, to));
    for frames in columns(drawn, window) {
        let Some(&(tick, took)) = frames.iter().max_by_key(|(_, took)| *took) else { continue };
        let (left, color) =
            (window.x_of(tick), if took as f32 > FRAME_BUDGET { ORANGE } else { GREEN });
        let right = (window.x_of(tick + took) - 1.0).max(left + 1.5);
        let top = y_of(took as f32).min(rect.bottom() - 2.0);
        mesh.add_colored_rect(Rect::from_x_y_ranges(left..=right, top..=rect.bottom()), color);
    }
    for ticks in columns(dropped, window) {
        let left = window.x_of(ticks[0].0);
        let right = (window.x_of(ticks[0].0 + FRAME_BUDGET as Time) - 1.0).max(left + 1.5);
        mesh.add_colored_rect(
            Rect::from_x_y_ranges(left..=right, rect.top()..=rect.top() + 5.0),
            VERMILION,
        );
    }
    painter.add(mesh);
    let (y, ink) = (y_of(FRAME_BUDGET), ui.visuals().text_color());
    painter.extend(Shape::dashed_line(
        &[pos2(rect.left(), y), pos2(rect.right(), y)],
        Stroke::new(1.0, ink),
        4.0,
        4.0,
    ));
    caption(ui, painter, pos2(rect.right() - 46.0, y - 7.0), "16.7 ms".into(), None);
    let drawn = drawn.iter().take(1).filter(|(tick, took)| tick + took >= from).count()
        + drawn.len().saturating_sub(1);
    let is_over = |(tick, ()): &&(Time, ())| tick + (FRAME_BUDGET as Time) < from;
    let dropped = dropped.len() - dropped.iter().take(1).filter(is_over).count();
    let title = format!("Frames: {} drawn, {} dropped", count(drawn), count(dropped));
    caption(ui, painter, rect.left_top() + vec2(3.0, 5.0), title, None);
    painter.hline(rect.x_range(), rect.bottom(), theme::rule(ui));
}

/// Each counter is a line from zero to its own peak, but those of bytes share one scale. Its label
/// has its value at `time`.
pub(super) fn counters(
    ui: &Ui,
    painter: &Painter,
    rect: Rect,
    window: &Window,
    counters: &[Counter],
    time: Time,
) {
    let ([from, to], mut corner) = (window.ends(), rect.left_bottom() + vec2(3.0, -16.0));
    let colored = counters.iter().zip([SKY, PURPLE, GREEN, ORANGE, BLUE, VERMILION]);
    let most_bytes =
        counters.iter().filter(|one| one.is_bytes).map(|one| one.peak).fold(0.0, f64::max);
    for (counter, color) in colored.clone() {
        let peak = if counter.is_bytes { most_bytes } else { counter.peak };
        let y_of = |value: f64| {
            rect.bottom() - 1.0 - (value / peak.max(1.0)).max(0.0) as f32 * (rect.height() - 4.0)
        };
        let (mut mesh, mut last) = (Mesh::default(), None::<egui::Pos2>);
        let peaks = columns(counter.samples.around(from, to), window).map(|samples| {
            pos2(
                window.x_of(samples[0].0),
                y_of(samples.iter().map(|(_, value)| *value).fold(0.0, f64::max)),
            )
        });
        for point in peaks.map(Some).chain([None]) {
            if let Some(last) = last {
                let point = point.unwrap_or(pos2(rect.right(), last.y));
                mesh.add_colored_rect(
                    Rect::from_two_pos(last, pos2(point.x, last.y)).expand(0.7),
                    color,
                );
                mesh.add_colored_rect(
                    Rect::from_two_pos(pos2(point.x, last.y), point).expand(0.7),
                    color,
                );
            }
            last = point;
        }
        painter.add(mesh);
    }
    for (counter, color) in colored {
        let value = counter.samples.around(time, time).last().map_or(0.0, |(_, value)| *value);
        let value = match value {
            _ if counter.is_bytes => bytes(value),
            0.0.. if value.fract() == 0.0 => count(value as u64),
            _ => browserlab_scenarios::number(value),
        };
        corner.x +=
            caption(ui, painter, corner, format!("{}: {value}", counter.name), Some(color)) + 12.0;
    }
    painter.hline(rect.x_range(), rect.bottom(), theme::rule(ui));
}

/// Text that stays readable over a chart. Returns its width.
fn caption(
    ui: &Ui,
    painter: &Painter,
    corner: egui::Pos2,
    text: String,
    key: Option<Color32>,
) -> f32 {
    let galley = painter.layout_no_wrap(text, LABEL, ui.visuals().text_color());
    let indent = vec2(key.map_or(0.0, |_| 12.0), 0.0);
    let paper = Rect::from_min_size(corner, galley.size() + indent);
    painter.rect_filled(paper, 2.0, ui.visuals().extreme_bg_color.gamma_multiply(0.85));
    if let Some(color) = key {
        painter.rect_filled(
            Rect::from_min_size(corner + vec2(0.0, 3.0), vec2(9.0, 9.0)),
            2.0,
            color,
        );
    }
    painter.galley(corner + indent, galley, Color32::BLACK);
    paper.width()
}

/// The samples in runs, each no wider than two points. None is empty.
fn columns<'a, T>(
    mut samples: &'a [(Time, T)],
    window: &Window,
) -> impl Iterator<Item = &'a [(Time, T)]> {
    let grain = (window.per_point() * 2.0) as Time;
    std::iter::from_fn(move || {
        let limit = samples.first()?.0.saturating_add(grain);
        samples.split_off(..samples.partition_point(|(time, _)| *time <= limit))
    })
}
