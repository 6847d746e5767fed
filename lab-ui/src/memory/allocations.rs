//! The allocation timeline: what was allocated when, and how much of that is still alive.

use std::ops::Range;

use browserlab_profile::heap::Period;
use egui::{Rect, Sense, Ui, pos2, vec2};

use crate::theme::{BLUE, ORANGE};
use crate::widgets::{bytes, duration, legend_entry};

const HEIGHT: f32 = 80.0;
const MAX_BARS: usize = 120;

/// Returns the ids of the objects that were born in the bar that was clicked.
pub(super) fn show(
    ui: &mut Ui,
    periods: &[Period],
    chosen: Option<&Range<u32>>,
) -> Option<Range<u32>> {
    let bars = Vec::from_iter(periods.chunks(periods.len().div_ceil(MAX_BARS).max(1)).map(|run| {
        let mut joined = run[0].clone();
        for next in &run[1..] {
            (joined.time.end, joined.ids.end) = (next.time.end, next.ids.end);
            (joined.allocated, joined.alive) =
                (joined.allocated + next.allocated, joined.alive + next.alive);
        }
        joined
    }));
    let faint = ui.visuals().weak_text_color().gamma_multiply(0.4);
    ui.horizontal_wrapped(|ui| {
        legend_entry(ui, faint, "allocated");
        legend_entry(ui, BLUE, "still alive");
        ui.weak("In order of time. Click a bar for its objects.");
    });
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::click());
    let most = bars.iter().map(|bar| bar.allocated.max(bar.alive)).max()?.max(1) as f32;
    let width = (rect.width() / bars.len() as f32).min(24.0);
    for (index, bar) in bars.iter().enumerate() {
        let left = rect.min.x + index as f32 * width;
        for (size, color) in [
            (bar.allocated, faint),
            (bar.alive, if chosen == Some(&bar.ids) { ORANGE } else { BLUE }),
        ] {
            let height = if size == 0 { 0.0 } else { (size as f32 / most * HEIGHT).max(1.5) };
            ui.painter().rect_filled(
                Rect::from_min_max(
                    pos2(left, rect.max.y - height),
                    pos2(left + width - 1.0, rect.max.y),
                ),
                0.0,
                color,
            );
        }
    }
    let bar = bars.get(((response.hover_pos()?.x - rect.min.x) / width) as usize)?;
    let [allocated, alive] = [bar.allocated, bar.alive].map(|size| bytes(size as f64));
    let text = format!(
        "{} to {}: {allocated} allocated, {alive} still alive",
        duration(bar.time.start),
        duration(bar.time.end)
    );
    response.on_hover_text_at_pointer(text).clicked().then(|| bar.ids.clone())
}
