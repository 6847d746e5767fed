//! The diagram of the pixels' way from a canvas to script.

use browserlab_scenarios::number;
use browserlab_trace::Stage;
use egui::{
    Align2, Color32, FontId, Painter, Pos2, Rect, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2,
    vec2,
};

use super::turn::{Route, Turn};
use crate::theme;
use crate::widgets::bytes;

const PLACES: [&str; 4] = ["Renderer", "Shared memory", "GPU process", "GPU"];
/// For columns that are too narrow for those.
const SHORT_PLACES: [&str; 4] = ["Renderer", "Shared", "GPU proc.", "GPU"];
const RENDERER: usize = 0;
const SHARED_MEMORY: usize = 1;
const GPU_PROCESS: usize = 2;
const GPU: usize = 3;

const HEADER: f32 = 24.0;
const ROW: f32 = 37.0;
pub(super) const HEIGHT: f32 = HEADER + 4.0 + 5.0 * ROW;

struct Hop {
    from: usize,
    to: usize,
    what: &'static str,
    /// The first gives its colour. A hop with none is made while script is free.
    stages: &'static [Stage],
    has_pixels: bool,
}

/// The stages that only an accelerated read has.
pub(super) const TRIP: [Stage; 3] = [Stage::Ipc, Stage::GpuWait, Stage::GpuCopy];

const ALLOCATE: Hop = Hop {
    from: RENDERER,
    to: RENDERER,
    what: "Reclaim and allocate memory",
    stages: &[Stage::Allocate, Stage::Reclaim],
    has_pixels: true,
};

const SOFTWARE: [Hop; 2] = [
    ALLOCATE,
    Hop {
        from: RENDERER,
        to: RENDERER,
        what: "Convert the canvas's own pixels",
        stages: &[Stage::Convert],
        has_pixels: true,
    },
];

const ACCELERATED: [Hop; 5] = [
    Hop {
        from: RENDERER,
        to: GPU_PROCESS,
        what: "Ask, and hear back",
        stages: &[Stage::Ipc],
        has_pixels: false,
    },
    Hop {
        from: GPU,
        to: GPU_PROCESS,
        what: "Wait for the GPU's copy",
        stages: &[Stage::GpuWait],
        has_pixels: true,
    },
    Hop {
        from: GPU_PROCESS,
        to: SHARED_MEMORY,
        what: "Copy again",
        stages: &[Stage::GpuCopy],
        has_pixels: true,
    },
    ALLOCATE,
    Hop {
        from: SHARED_MEMORY,
        to: RENDERER,
        what: "Convert",
        stages: &[Stage::Convert],
        has_pixels: true,
    },
];

const FENCED: [Hop; 4] = [
    Hop {
        from: RENDERER,
        to: GPU_PROCESS,
        what: "Ask, and go on",
        stages: &[Stage::Flush, Stage::Ipc],
        has_pixels: false,
    },
    Hop {
        from: GPU,
        to: SHARED_MEMORY,
        what: "Travel, while script is free",
        stages: &[],
        has_pixels: true,
    },
    Hop {
        from: RENDERER,
        to: RENDERER,
        what: "Look at the fence",
        stages: &[Stage::Script],
        has_pixels: false,
    },
    Hop {
        from: SHARED_MEMORY,
        to: RENDERER,
        what: "Copy to the array",
        stages: &[Stage::Convert, Stage::GpuWait, Stage::GpuCopy],
        has_pixels: true,
    },
];

fn hops_of(turn: &Turn) -> &'static [Hop] {
    match turn.route {
        Route::Software => &SOFTWARE,
        Route::Accelerated => &ACCELERATED,
        Route::Fenced => &FENCED,
    }
}

/// A hop that takes `longest` milliseconds gets the thickest arrow, so that the diagrams compare.
pub(super) fn show(ui: &mut Ui, turn: &Turn, pixel_bytes: f64, longest: f64) {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::hover());
    let (painter, pitch) = (ui.painter_at(rect), rect.width() / PLACES.len() as f32);
    let x_of = |place: usize| rect.left() + (place as f32 + 0.5) * pitch;
    let names = if pitch < 108.0 { SHORT_PLACES } else { PLACES };
    for (place, name) in names.into_iter().enumerate() {
        let column =
            Rect::from_center_size(pos2(x_of(place), rect.center().y), vec2(pitch - 5.0, HEIGHT));
        draw_place(ui, &painter, column, name, turn.route != Route::Software || place == RENDERER);
    }
    for (index, hop) in hops_of(turn).iter().enumerate() {
        let top = rect.top() + HEADER + 4.0 + index as f32 * ROW;
        let (time, stroke) = match hop.stages.first() {
            None => (turn.free, Stroke::new(1.0, ui.visuals().weak_text_color())),
            Some(&stage) => {
                let time = turn.time_in(hop.stages);
                let width = 2.0 + 9.0 * (time / longest).min(1.0) as f32;
                (time, Stroke::new(width, theme::of_stage(stage, ui)))
            }
        };
        let (inset, y) = (if hop.from == hop.to { pitch * 0.3 } else { 0.0 }, top + 26.0);
        let (tail, head) = (pos2(x_of(hop.from) - inset, y), pos2(x_of(hop.to) + inset, y));
        draw_arrow(&painter, tail, head, stroke);

        let load = if hop.has_pixels { bytes(pixel_bytes) } else { "no pixels".into() };
        let text = format!("{}. {}: {} ms, {load}", index + 1, hop.what, number(time));
        let set = |size| {
            let ink = ui.visuals().strong_text_color();
            painter.layout_no_wrap(text.clone(), FontId::proportional(size), ink)
        };
        let galley = set(13.0 * ((rect.width() - 18.0) / set(13.0).size().x).clamp(0.8, 1.0));
        let left = (tail.x.midpoint(head.x) - galley.size().x / 2.0)
            .min(rect.right() - galley.size().x - 8.0)
            .max(rect.left() + 8.0);
        let label = Rect::from_min_size(pos2(left, top + 1.0), galley.size());
        painter.rect_filled(label.expand2(vec2(3.0, 0.0)), 2.0, ui.visuals().extreme_bg_color);
        painter.galley(label.min, galley, Color32::BLACK);
        ui.interact(label, response.id.with(index), Sense::hover())
            .widget_info(|| WidgetInfo::labeled(Role::Label, true, &text));
    }
}

pub(super) fn longest_hop(turn: &Turn) -> f64 {
    hops_of(turn).iter().map(|hop| turn.time_in(hop.stages)).fold(f64::MIN_POSITIVE, f64::max)
}

fn draw_place(ui: &Ui, painter: &Painter, column: Rect, name: &str, is_used: bool) {
    let (visuals, header) = (ui.visuals(), column.with_max_y(column.top() + HEADER));
    let fade = if is_used { 1.0 } else { 0.4 };
    painter.rect_filled(column, 4.0, visuals.extreme_bg_color.gamma_multiply(fade));
    painter.rect_filled(header, 4.0, visuals.widgets.inactive.bg_fill.gamma_multiply(fade));
    let ink = if is_used { visuals.strong_text_color() } else { visuals.weak_text_color() };
    painter.text(header.center(), Align2::CENTER_CENTER, name, FontId::proportional(13.5), ink);
    if !is_used {
        painter.text(
            column.center_bottom() - vec2(0.0, 50.0),
            Align2::CENTER_CENTER,
            "not involved",
            theme::LABEL,
            ink,
        );
    }
}

fn draw_arrow(painter: &Painter, tail: Pos2, head: Pos2, stroke: Stroke) {
    let (neck, wing) =
        (head + (tail - head).normalized() * 11.0, vec2(0.0, stroke.width / 2.0 + 3.5));
    painter.line_segment([tail, neck], stroke);
    painter.add(Shape::convex_polygon(
        vec![head, neck + wing, neck - wing],
        stroke.color,
        Stroke::NONE,
    ));
}
