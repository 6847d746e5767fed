//! Small parts that several views share.

mod columns;
mod markdown;
mod path_prompt;
mod saver;
mod settings;

use browserlab_scenarios::number;
pub(crate) use columns::{Row, columns};
use egui::{Align, Color32, Frame, Layout, RichText, Sense, Ui, vec2};
pub(crate) use markdown::{markdown, prose, with_code};
pub(crate) use path_prompt::{PathPrompt, typed_path};
pub(crate) use saver::Saver;
pub(crate) use settings::{preset_name, setting_control};

/// Fills a view with the window's background, and a margin.
pub(crate) fn sheet<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    egui::CentralPanel::default().show(ui, contents).inner
}

/// Says why there is nothing to see, and what to do next.
pub(crate) fn empty_state(ui: &mut Ui, title: &str, advice: &str) {
    ui.with_layout(Layout::top_down(Align::Center), |ui| {
        ui.add_space((ui.available_height() * 0.3).min(120.0));
        ui.heading(title);
        ui.weak(advice);
    });
}

/// Something that the reader should know before trusting what is near it.
pub(crate) fn warning(ui: &mut Ui, text: &str) {
    let color = ui.visuals().warn_fg_color;
    Frame::new().fill(color.gamma_multiply(0.12)).inner_margin(6).corner_radius(4).show(ui, |ui| {
        ui.set_width(ui.available_width());
        if text.contains('\n') {
            ui.label(message(text));
        } else {
            prose(ui, text);
        }
    });
}

/// A parser's message of several lines points at a column, which needs a fixed width.
pub(crate) fn message(text: &str) -> RichText {
    if text.contains('\n') { RichText::new(text).monospace() } else { RichText::new(text) }
}

pub(crate) fn swatch(ui: &mut Ui, color: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(11.0, 11.0), Sense::hover());
    ui.painter().rect_filled(rect, 2.0, color);
}

/// An entry of a legend. It is kept on one line. Returns the square of its colour.
pub(crate) fn legend_entry(ui: &mut Ui, color: Color32, name: &str) -> egui::Rect {
    let text =
        ui.painter().layout_no_wrap(name.into(), crate::theme::LABEL, ui.visuals().text_color());
    let (rect, _) = ui.allocate_exact_size(text.size() + vec2(17.0, 0.0), Sense::hover());
    let square =
        egui::Rect::from_center_size(rect.left_center() + vec2(5.5, 0.0), vec2(11.0, 11.0));
    ui.painter().rect_filled(square, 2.0, color);
    ui.painter().galley(rect.min + vec2(15.0, 0.0), text, color);
    square
}

/// A plot that leaves the wheel and the mouse to what is around it.
pub(crate) fn still_plot<'a>(ui: &Ui, name: &str) -> egui_plot::Plot<'a> {
    egui_plot::Plot::new(name)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .sense(Sense::hover())
        .grid_color(ui.visuals().weak_text_color().gamma_multiply(0.45))
        .y_axis_min_width(38.0)
}

pub(crate) fn title(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).size(15.5).strong());
}

pub(crate) fn time(nanoseconds: f64) -> String {
    match nanoseconds.abs() {
        1e9.. => format!("{} s", number(nanoseconds / 1e9)),
        1e5.. => format!("{} ms", number(nanoseconds / 1e6)),
        _ => format!("{} µs", number(nanoseconds / 1e3)),
    }
}

pub(crate) fn duration(duration: std::time::Duration) -> String {
    time(duration.as_nanos() as f64)
}

pub(crate) fn bytes(count: f64) -> String {
    match count {
        1e6.. => format!("{} MB", number(count / 1e6)),
        1e3.. => format!("{} kB", number(count / 1e3)),
        _ => format!("{count:.0} bytes"),
    }
}

/// Such as `65,792`.
pub(crate) fn count(value: impl TryInto<u64>) -> String {
    let digits = value.try_into().unwrap_or_default().to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    Vec::from_iter(groups).join(",")
}

/// A round step of at least `least`: one, two or five times a power of ten.
pub(crate) fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|times| times * power)
        .find(|step| *step >= least)
        .unwrap_or(10.0 * power)
}

/// A tick's value, with as many decimals as `step` has.
pub(crate) fn tick(value: f64, step: f64) -> String {
    let decimals = (-step.log10().floor()).clamp(0.0, 12.0) as usize;
    format!("{:.decimals$}", value + 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_have_a_unit_that_suits_their_size() {
        assert_eq!([950.0, 2.5e5, 3e9].map(time), ["0.950 µs", "0.250 ms", "3.00 s"]);
        assert_eq!([12.0, 262_144.0, 3.2e6].map(bytes), ["12 bytes", "262 kB", "3.20 MB"]);
        assert_eq!([0, 999, 65_792, 1_000_000].map(count), ["0", "999", "65,792", "1,000,000"]);
        assert_eq!([0.3, 1.0, 11.0, 60.0].map(round_step), [0.5, 1.0, 20.0, 100.0]);
    }
}
