//! Colours and type, for a light and a dark window.
//!
//! The colours are Okabe and Ito's, which colour-blind readers can tell apart. No meaning rests on
//! colour alone: each also has a word, a place or a kind of line.

use browserlab_scenarios::view::stage_color;
use browserlab_trace::Stage;
use egui::{Color32, Context, FontId, Rgba, TextStyle, Theme, Ui, vec2};

pub(crate) const ORANGE: Color32 = Color32::from_rgb(0xe6, 0x9f, 0x00);
pub(crate) const SKY: Color32 = Color32::from_rgb(0x56, 0xb4, 0xe9);
pub(crate) const GREEN: Color32 = Color32::from_rgb(0x00, 0x9e, 0x73);
pub(crate) const YELLOW: Color32 = Color32::from_rgb(0xf0, 0xe4, 0x42);
pub(crate) const BLUE: Color32 = Color32::from_rgb(0x00, 0x72, 0xb2);
pub(crate) const VERMILION: Color32 = Color32::from_rgb(0xd5, 0x5e, 0x00);
pub(crate) const PURPLE: Color32 = Color32::from_rgb(0xcc, 0x79, 0xa7);

/// For what is drawn by hand: labels in charts, diagrams and the timeline.
pub(crate) const LABEL: FontId = FontId::proportional(12.0);

pub(crate) fn install(context: &Context) {
    context.all_styles_mut(|style| {
        let sizes = [
            (TextStyle::Small, FontId::proportional(12.0)),
            (TextStyle::Body, FontId::proportional(14.0)),
            (TextStyle::Button, FontId::proportional(14.0)),
            (TextStyle::Heading, FontId::proportional(19.0)),
            (TextStyle::Monospace, FontId::monospace(12.5)),
        ];
        style.text_styles = sizes.into();
        style.spacing.button_padding = vec2(7.0, 3.0);
        style.spacing.item_spacing = vec2(8.0, 5.0);
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        // A blinking cursor would repaint an idle window for ever.
        style.visuals.text_cursor.blink = false;
    });
    // egui's own text is too faint for small print.
    let inks = [
        (
            Theme::Light,
            25,
            90,
            Color32::from_rgb(0x8a, 0x54, 0x00),
            Color32::from_rgb(0xb0, 0x38, 0x00),
        ),
        (Theme::Dark, 222, 165, ORANGE, Color32::from_rgb(0xff, 0x8f, 0x5a)),
    ];
    context.style_mut_of(Theme::Light, |style| {
        style.visuals.hyperlink_color = BLUE;
        style.visuals.text_options = egui::Visuals::dark().text_options;
    });
    for (theme, text, weak, warning, error) in inks {
        context.style_mut_of(theme, |style| {
            let visuals = &mut style.visuals;
            visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(text);
            visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(text);
            visuals.weak_text_color = Some(Color32::from_gray(weak));
            (visuals.warn_fg_color, visuals.error_fg_color) = (warning, error);
        });
    }
}

pub(crate) fn of_stage(stage: Stage, ui: &Ui) -> Color32 {
    from_report(stage_color(stage), ui)
}

/// A colour of the report's, which is made for white paper.
pub(crate) fn from_report(hex: &str, ui: &Ui) -> Color32 {
    let color = Color32::from_hex(hex).unwrap_or(Color32::GRAY);
    let is_lost = ui.visuals().dark_mode && Rgba::from(color).intensity() < 0.1;
    if is_lost { color.lerp_to_gamma(Color32::WHITE, 0.4) } else { color }
}

/// For lines that should be seen and not noticed.
pub(crate) fn rule(ui: &Ui) -> egui::Stroke {
    ui.visuals().widgets.noninteractive.bg_stroke
}
