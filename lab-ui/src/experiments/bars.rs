//! Bar charts. A measured bar is filled, a modelled one dashed and a published one hatched.

use std::collections::BTreeSet;

use browserlab_scenarios::number;
use browserlab_scenarios::view::{Bar, BarChart, Change, Kind};
use egui::{
    Align2, Color32, Painter, Rangef, Rect, Role, Sense, Shape, Stroke, StrokeKind, Ui, WidgetInfo,
    pos2, vec2,
};

use crate::theme::{self, LABEL};
use crate::widgets::{legend_entry, round_step, tick, title};

const PITCH: f32 = 22.0;
const THICKNESS: f32 = 15.0;
const AXIS: f32 = 36.0;
const NOTE_WIDTH: f32 = 150.0;

/// The bars of `other` go under those of the same name.
pub(super) fn show(ui: &mut Ui, chart: &BarChart, other: Option<&BarChart>) {
    let is_twin = |a: &Bar, b: &Bar| (&a.label, a.kind) == (&b.label, b.kind);
    let others =
        || other.into_iter().flat_map(|other| &other.bars).filter(|bar| bar.kind == Kind::Measured);
    let mut bars = Vec::new();
    for bar in &chart.bars {
        let tag = if other.is_some() && bar.kind == Kind::Measured { " (A)" } else { "" };
        bars.push((format!("{}{tag}", bar.label), bar));
        bars.extend(
            others()
                .filter(|twin| is_twin(bar, twin))
                .map(|twin| (format!("{} (B)", twin.label), twin)),
        );
    }
    let alone = others().filter(|bar| !chart.bars.iter().any(|twin| is_twin(bar, twin)));
    bars.extend(alone.map(|bar| (format!("{} (B)", bar.label), bar)));

    title(ui, &chart.title);
    legend(ui, bars.iter().map(|(_, bar)| *bar));
    let most = bars.iter().map(|(_, bar)| bar.end()).fold(f64::MIN_POSITIVE, f64::max);
    let frame = Frame::new(
        ui,
        bars.iter().map(|(label, _)| label.as_str()),
        [0.0, most],
        &chart.axis_label,
    );
    for (index, (label, bar)) in bars.iter().enumerate() {
        let whole = frame.bar(index, 0.0, bar.total);
        let (sum, mut start) = (bar.stages.iter().map(|(_, time)| time).sum::<f64>(), 0.0);
        for &(stage, time) in &bar.stages {
            let end = start + time / sum * bar.total;
            frame.painter.rect_filled(
                frame.bar(index, start, end),
                0.0,
                theme::of_stage(stage, ui),
            );
            start = end;
        }
        if bar.stages.is_empty() {
            draw_kind(ui, &frame.painter, whole, bar.kind);
        }
        let note = if bar.kind == Kind::Measured {
            bar.note.clone()
        } else {
            format!("{}, {}", bar.note, bar.kind.name())
        };
        let stages = bar
            .stages
            .iter()
            .map(|(stage, time)| format!("\n{}: {} ms", stage.label(), number(*time)));
        let interval =
            bar.ci95.map(|ends| format!("\n95% interval: {}", ends.map(number).join(" to ")));
        let tooltip = String::from_iter([label.clone()].into_iter().chain(interval).chain(stages));
        frame.finish_row(ui, index, bar.total, bar.ci95, &note).on_hover_text(tooltip);
    }
}

/// How each stage has changed, to either side of zero.
pub(crate) fn show_changes(ui: &mut Ui, changes: &[Change]) {
    let reach =
        changes.iter().map(|change| change.milliseconds.value.abs() * 1.3).fold(1e-3, f64::max);
    let labels = changes.iter().map(|change| change.stage.label());
    let frame = Frame::new(
        ui,
        labels,
        [-reach, reach],
        "current minus previous (ms, measured); whiskers are 95% intervals",
    );
    for (index, Change { stage, milliseconds, .. }) in changes.iter().enumerate() {
        let is_clear = !milliseconds.contains(0.0);
        let color = theme::of_stage(*stage, ui).gamma_multiply(if is_clear { 1.0 } else { 0.35 });
        frame.painter.rect_filled(frame.bar(index, 0.0, milliseconds.value), 0.0, color);
        let sign = if milliseconds.value > 0.0 { "+" } else { "" };
        let note = if is_clear {
            format!("{sign}{} ms", number(milliseconds.value))
        } else {
            "no clear change".into()
        };
        frame.finish_row(ui, index, milliseconds.value, Some(milliseconds.ci95), &note);
    }
}

fn legend<'a>(ui: &mut Ui, bars: impl Iterator<Item = &'a Bar> + Clone) {
    ui.horizontal_wrapped(|ui| {
        let stages =
            BTreeSet::from_iter(bars.clone().flat_map(|bar| &bar.stages).map(|(stage, _)| *stage));
        for stage in stages {
            legend_entry(ui, theme::of_stage(stage, ui), stage.label());
        }
        for kind in [Kind::Measured, Kind::Modelled, Kind::Published] {
            if bars.clone().any(|bar| bar.kind == kind) {
                let name = if kind == Kind::Measured { "filled: measured" } else { kind.name() };
                let key = legend_entry(ui, Color32::TRANSPARENT, name);
                draw_kind(ui, ui.painter(), key, kind);
            }
        }
    });
}

fn draw_kind(ui: &Ui, painter: &Painter, rect: Rect, kind: Kind) {
    let stroke = Stroke::new(1.0, ui.visuals().weak_text_color());
    match kind {
        Kind::Measured => drop(painter.rect_filled(rect, 0.0, Color32::GRAY)),
        Kind::Modelled => {
            let corners = [
                rect.left_top(),
                rect.right_top(),
                rect.right_bottom(),
                rect.left_bottom(),
                rect.left_top(),
            ];
            painter.extend(Shape::dashed_line(&corners, stroke, 4.0, 3.0));
        }
        Kind::Published => {
            painter.rect_stroke(rect, 0.0, stroke, StrokeKind::Inside);
            let hatching = painter.with_clip_rect(rect);
            for x in (0..(rect.width() + rect.height()) as usize)
                .step_by(6)
                .map(|x| rect.left() + x as f32)
            {
                hatching.line_segment(
                    [pos2(x, rect.top()), pos2(x - rect.height(), rect.bottom())],
                    stroke,
                );
            }
        }
    }
}

/// Labelled rows over an axis.
struct Frame {
    painter: Painter,
    rect: Rect,
    id: egui::Id,
    x: Rangef,
    range: [f64; 2],
    labels: Vec<String>,
}

impl Frame {
    fn new<'a>(
        ui: &mut Ui,
        labels: impl Iterator<Item = &'a str>,
        range: [f64; 2],
        axis: &str,
    ) -> Self {
        let (labels, ink) = (Vec::from_iter(labels.map(String::from)), ui.visuals().text_color());
        let size = vec2(ui.available_width(), labels.len() as f32 * PITCH + AXIS);
        let (rect, response) = ui.allocate_exact_size(size, Sense::hover());
        let painter = ui.painter_at(rect);
        let galleys = Vec::from_iter(
            labels.iter().map(|label| painter.layout_no_wrap(label.clone(), LABEL, ink)),
        );
        let gutter =
            galleys.iter().map(|galley| galley.size().x).fold(0.0, f32::max).min(size.x * 0.4)
                + 10.0;
        let x = Rangef::new(
            rect.left() + gutter,
            (rect.right() - NOTE_WIDTH).max(rect.left() + gutter + 40.0),
        );
        for (index, galley) in galleys.into_iter().enumerate() {
            painter.galley(
                pos2(x.min - 8.0 - galley.size().x, rect.top() + index as f32 * PITCH + 4.0),
                galley,
                ink,
            );
        }
        let frame = Self { painter, rect, id: response.id, x, range, labels };
        let (step, bottom) =
            (round_step((range[1] - range[0]) * 60.0 / f64::from(x.span())), rect.bottom() - AXIS);
        let numbers = (range[0] / step).ceil() as i64..=(range[1] / step).floor() as i64;
        for value in numbers.take(100).map(|number| number as f64 * step) {
            frame.painter.vline(frame.x_of(value), rect.top()..=bottom, theme::rule(ui));
            frame.painter.text(
                pos2(frame.x_of(value), bottom + 2.0),
                Align2::CENTER_TOP,
                tick(value, step),
                LABEL,
                ink,
            );
        }
        frame.painter.text(
            pos2(x.center(), rect.bottom() - 2.0),
            Align2::CENTER_BOTTOM,
            axis,
            LABEL,
            ink,
        );
        frame
    }

    fn x_of(&self, value: f64) -> f32 {
        let [low, high] = self.range;
        egui::lerp(self.x, ((value - low) / (high - low)).clamp(0.0, 1.0) as f32)
    }

    fn bar(&self, index: usize, from: f64, to: f64) -> Rect {
        let top = self.rect.top() + index as f32 * PITCH + (PITCH - THICKNESS) / 2.0;
        Rect::from_two_pos(pos2(self.x_of(from), top), pos2(self.x_of(to), top + THICKNESS))
    }

    /// Draws a row's whisker and its note.
    fn finish_row(
        &self,
        ui: &Ui,
        index: usize,
        value: f64,
        ci95: Option<[f64; 2]>,
        note: &str,
    ) -> egui::Response {
        let ([low, high], ink) = (ci95.unwrap_or([value; 2]), ui.visuals().strong_text_color());
        let whisker = self.bar(index, low, high).shrink2(vec2(0.0, 3.0));
        if ci95.is_some() {
            self.painter.hline(whisker.x_range(), whisker.center().y, (1.2, ink));
            let [least, most] = self.range;
            for (end, outwards) in [(low, -1.0), (high, 1.0)] {
                if (least..=most).contains(&end) {
                    self.painter.vline(self.x_of(end), whisker.y_range(), (1.2, ink));
                } else {
                    // An end that runs off the axis gets an arrowhead.
                    let tip = pos2(self.x_of(end), whisker.center().y);
                    let [above, below] = [-4.0, 4.0].map(|y| tip + vec2(-7.0 * outwards, y));
                    self.painter.add(Shape::convex_polygon(
                        vec![tip, above, below],
                        ink,
                        Stroke::NONE,
                    ));
                }
            }
        }
        let after = pos2(whisker.right().max(self.x_of(0.0)) + 6.0, whisker.center().y);
        self.painter.text(after, Align2::LEFT_CENTER, note, LABEL, ui.visuals().text_color());
        let response = ui.interact(
            Rect::from_x_y_ranges(self.rect.x_range(), whisker.y_range().expand(6.0)),
            self.id.with(index),
            Sense::hover(),
        );
        response.widget_info(|| {
            WidgetInfo::labeled(Role::Label, true, format!("{}: {note}", self.labels[index]))
        });
        response
    }
}
