//! Rows of a name and some figures, of which only those in sight are drawn.

use egui::{Align2, Response, Role, ScrollArea, Sense, TextStyle, Ui, WidgetInfo, vec2};

const ROW_HEIGHT: f32 = 20.0;
const FIGURE_WIDTH: f32 = 84.0;
const INDENT: f32 = 14.0;

#[derive(Default)]
pub(crate) struct Row {
    pub(crate) depth: usize,
    pub(crate) name: String,
    pub(crate) figures: Vec<String>,
    pub(crate) is_selected: bool,
}

/// Fills `height` with `count` rows under `header`. Returns the one that was clicked.
pub(crate) fn columns(
    ui: &mut Ui,
    header: &[&str],
    height: f32,
    count: usize,
    row: impl Fn(usize) -> Row,
) -> Option<usize> {
    let (name, figures) = header.split_first()?;
    ui.push_id(name, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let width = ui.available_width() - ui.spacing().scroll.allocated_width();
        let heading = Row {
            name: name.to_string(),
            figures: figures.iter().map(ToString::to_string).collect(),
            ..Row::default()
        };
        draw(ui, &heading, width, Sense::hover());
        let area = ScrollArea::vertical()
            .max_height(height - ROW_HEIGHT)
            .min_scrolled_height(0.0)
            .auto_shrink(false);
        let clicked = area.show_rows(ui, ROW_HEIGHT, count, |ui, shown| {
            shown.filter(|&index| draw(ui, &row(index), width, Sense::click()).clicked()).last()
        });
        clicked.inner
    })
    .inner
}

fn draw(ui: &mut Ui, row: &Row, width: f32, sense: Sense) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(width, ROW_HEIGHT), sense);
    let (visuals, is_heading) = (ui.visuals(), !sense.senses_click());
    if row.is_selected || (response.hovered() && !is_heading) {
        let fill = if row.is_selected {
            visuals.selection.bg_fill
        } else {
            visuals.widgets.hovered.weak_bg_fill
        };
        ui.painter().rect_filled(rect, 2.0, fill);
    }
    let (font, color) = (
        TextStyle::Body.resolve(ui.style()),
        if is_heading { visuals.weak_text_color() } else { visuals.text_color() },
    );
    for (place, figure) in row.figures.iter().rev().enumerate() {
        let right = rect.right_center() - vec2(4.0 + place as f32 * FIGURE_WIDTH, 0.0);
        ui.painter().text(right, Align2::RIGHT_CENTER, figure, font.clone(), color);
    }
    let room = rect.with_max_x(rect.max.x - row.figures.len() as f32 * FIGURE_WIDTH);
    let left =
        room.left_center() + vec2(4.0 + (row.depth as f32 * INDENT).min(room.width() / 2.0), 0.0);
    ui.painter_at(room).text(
        left,
        Align2::LEFT_CENTER,
        row.name.replace(char::is_control, " "),
        font,
        color,
    );
    let label = || format!("{}: {}", row.name, row.figures.join(", "));
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, row.is_selected, label()));
    response.on_hover_text(&row.name)
}
