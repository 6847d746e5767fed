//! One stage of the pipeline as a list, of which only the lines in sight are drawn.

use browserlab_protocol::inspect::Line;
use egui::{Button, Frame, RichText, ScrollArea, Ui, vec2};

use super::selection::{Pane, Selection};
use crate::widgets::count;

const ROW: f32 = 17.0;
const INDENT: f32 = 10.0;
/// Deeper lines are not indented further.
const MAX_DEPTH: usize = 24;

pub(super) struct List<'a> {
    pub(super) pane: Pane,
    pub(super) lines: &'a [Line],
    /// The lines that go with the selection, if there is one.
    pub(super) linked: Option<&'a [usize]>,
    /// Whether to scroll to the first of those.
    pub(super) reveals: bool,
    /// The lines from this one on are greyed.
    pub(super) drawn: Option<usize>,
}

impl List<'_> {
    /// Returns what the user chose.
    pub(super) fn show(&self, ui: &mut Ui) -> Option<Selection> {
        ui.horizontal(|ui| {
            ui.strong(self.pane.title());
            let all = count(self.lines.len());
            ui.weak(match self.linked {
                Some([]) => format!("none of {all} goes with the selection"),
                Some(linked) => format!("{} of {all} selected", count(linked.len())),
                None => all,
            });
        });
        let frame =
            Frame::new().fill(ui.visuals().extreme_bg_color).inner_margin(3).corner_radius(3);
        frame.show(ui, |ui| self.rows(ui)).inner
    }

    fn rows(&self, ui: &mut Ui) -> Option<Selection> {
        let spacing = ui.spacing_mut();
        (spacing.item_spacing, spacing.button_padding) = (vec2(0.0, 0.0), vec2(3.0, 0.0));
        spacing.interact_size.y = ROW;
        let (mut area, mut chosen) = (ScrollArea::both().auto_shrink(false), None);
        let linked = self.linked.unwrap_or_default();
        if let Some(&first) = linked.first().filter(|_| self.reveals) {
            area = area.vertical_scroll_offset(
                (first as f32 * ROW - ui.available_height() / 3.0).max(0.0),
            );
        }
        area.show_rows(ui, ROW, self.lines.len(), |ui, shown| {
            for (index, line) in shown.clone().zip(&self.lines[shown]) {
                ui.horizontal(|ui| {
                    ui.add_space(line.depth.min(MAX_DEPTH) as f32 * INDENT);
                    let mut text = RichText::new(&line.text).monospace().size(12.0);
                    if self.drawn.is_some_and(|drawn| index >= drawn) {
                        text = text.color(ui.visuals().weak_text_color().gamma_multiply(0.6));
                    }
                    let button = Button::selectable(linked.binary_search(&index).is_ok(), text);
                    let response = ui
                        .push_id(index, |ui| ui.add(button.wrap_mode(egui::TextWrapMode::Extend)))
                        .inner;
                    if response.gained_focus() {
                        response.scroll_to_me(None);
                    }
                    if response.clicked() {
                        chosen = Selection::of(self.pane, index, line);
                    }
                });
            }
        });
        chosen
    }
}
