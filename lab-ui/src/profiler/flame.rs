//! The flame chart: time runs to the right, and each call hangs below its caller.

use std::ops::Range;

use browserlab_profile::cpu::{Bar, Function, IDLE, Profile};
use egui::{Align2, Color32, Rect, Response, ScrollArea, Sense, Ui, pos2, vec2};

use crate::theme::{GREEN, LABEL, ORANGE, PURPLE, SKY, YELLOW};
use crate::widgets::{duration, time};

const ROW_HEIGHT: f32 = 18.0;
const MIN_LABELLED_WIDTH: f32 = 24.0;
/// In seconds, as all times here are.
const MIN_SHOWN: f64 = 1e-5;

pub(super) struct Flame {
    rows: Vec<Vec<Bar>>,
    whole: Range<f64>,
    shown: Range<f64>,
}

impl Flame {
    pub(super) fn of(profile: &Profile) -> Self {
        let mut rows = profile.flame_chart();
        rows.iter_mut()
            .take(1)
            .for_each(|row| row.retain(|bar| profile.function_of(bar.call).name != IDLE));
        let top = rows.first().map_or(&[][..], Vec::as_slice);
        let start = top.first().map_or(0.0, |bar| bar.start.as_secs_f64());
        let whole =
            start..top.last().map_or(0.0, |bar| bar.end.as_secs_f64()).max(start + MIN_SHOWN);
        Self { rows, shown: whole.clone(), whole }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, profile: &Profile) {
        ui.horizontal_wrapped(|ui| {
            if ui.button("Show all").clicked() {
                self.shown = self.whole.clone();
            }
            let [start, end] = [self.shown.start, self.shown.end].map(|seconds| time(seconds * 1e9));
            ui.weak(format!("From {start} to {end}. Drag to move, Ctrl+wheel to zoom, or click a call to fill the width with it."));
        });
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let height = (self.rows.len() as f32 * ROW_HEIGHT).max(ui.available_height());
            let (rect, response) =
                ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click_and_drag());
            self.steer(ui, &response);
            if let Some(bar) = self.draw(ui, rect, profile, &response) {
                if response.clicked() {
                    self.shown = bar.start.as_secs_f64()..bar.end.as_secs_f64();
                }
                response.on_hover_text_at_pointer(format!(
                    "{}: {}",
                    profile.function_of(bar.call),
                    duration(bar.end - bar.start)
                ));
            }
        });
    }

    fn steer(&mut self, ui: &Ui, response: &Response) {
        let (rect, length) = (response.rect, self.shown.end - self.shown.start);
        let pointer = response.hover_pos().map(|at| f64::from((at.x - rect.min.x) / rect.width()));
        let zoom = pointer.map_or(1.0, |_| f64::from(ui.input(|input| input.zoom_delta())));
        let wanted = (length / zoom).max(MIN_SHOWN).min(self.whole.end - self.whole.start);
        let start = self.shown.start + (length - wanted) * pointer.unwrap_or(0.0)
            - f64::from(response.drag_delta().x / rect.width()) * length;
        let start = start.min(self.whole.end - wanted).max(self.whole.start);
        self.shown = start..start + wanted;
    }

    /// Returns the bar under the pointer.
    fn draw(&self, ui: &Ui, rect: Rect, profile: &Profile, response: &Response) -> Option<Bar> {
        let per_point = (self.shown.end - self.shown.start) / f64::from(rect.width());
        let x = |time: std::time::Duration| {
            (rect.min.x + ((time.as_secs_f64() - self.shown.start) / per_point) as f32)
                .clamp(rect.min.x, rect.max.x)
        };
        let (painter, mut hovered) = (ui.painter_at(rect), None);
        let rows = (0..).map(|depth| rect.min.y + depth as f32 * ROW_HEIGHT).zip(&self.rows);
        for (top, row) in
            rows.filter(|(top, _)| ui.clip_rect().y_range().expand(ROW_HEIGHT).contains(*top))
        {
            let mut rest =
                &row[row.partition_point(|bar| bar.end.as_secs_f64() <= self.shown.start)..];
            while let Some((bar, later)) =
                rest.split_first().filter(|(bar, _)| bar.start.as_secs_f64() < self.shown.end)
            {
                let (function, left) = (profile.function_of(bar.call), x(bar.start));
                let shape = Rect::from_min_max(
                    pos2(left, top),
                    pos2((x(bar.end) - 0.5).max(left + 1.0), top + ROW_HEIGHT - 1.0),
                );
                painter.rect_filled(shape, 0.0, color(function));
                if shape.width() >= MIN_LABELLED_WIDTH {
                    painter.with_clip_rect(shape).text(
                        shape.left_center() + vec2(3.0, 0.0),
                        Align2::LEFT_CENTER,
                        function.label(),
                        LABEL,
                        Color32::BLACK,
                    );
                }
                hovered = hovered
                    .or(response.hover_pos().filter(|at| shape.contains(*at)).and(Some(*bar)));
                // The bars that end within the same point would not be seen.
                let covered = bar.start.as_secs_f64() + per_point;
                rest = &later[later.partition_point(|bar| bar.end.as_secs_f64() <= covered)..];
            }
        }
        hovered
    }
}

fn color(function: &Function) -> Color32 {
    match function.line {
        0 if function.name.contains("collector") => YELLOW,
        0 => Color32::from_gray(170),
        line => [ORANGE, SKY, GREEN, PURPLE][(line + function.column) as usize % 4],
    }
}
