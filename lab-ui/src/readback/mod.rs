//! The readback view: `getImageData` on a software and on an accelerated canvas, and WebGL's read
//! without a stall, side by side.

mod harness;
mod plots;
mod route;
mod turn;

use browserlab_protocol::{Config, Preset};
use browserlab_scenarios::{MAX_CANVAS_SIDE, number};
use egui::{
    Align, Button, ComboBox, DragValue, Label, Layout, RichText, ScrollArea, Slider, Stroke, Ui,
};

use self::harness::{HISTORY, Harness, Workload};
use self::turn::{Route, Turn};
use crate::lab::Shared;
use crate::widgets::{count, empty_state, preset_name, sheet, title};

const SIDES: [&str; 3] = ["Software path", "Accelerated path", "With a fence"];
const PRESETS: [Preset; 3] = [Preset::Chrome2014, Preset::ChromeCurrent, Preset::Default];
/// The slider's ends. The fields beside it reach further.
const SLIDER: [f32; 2] = [64.0, 2048.0];
/// The diagrams show the middle one of this many rounds.
const SETTLING_ROUNDS: usize = 9;
/// With nothing changed for this many rounds it pauses, so that a lab left open costs nothing.
const RESTLESS_ROUNDS: usize = 2 * HISTORY;

pub(crate) struct ReadbackView {
    /// `None` takes the page's settings.
    preset: Option<Preset>,
    workload: Workload,
    is_paused: bool,
    unchanged_rounds: usize,
    harness: Option<Harness>,
}

impl ReadbackView {
    pub(crate) fn under(config: &Config) -> Self {
        let workload = Workload { size: [400, 400], will_read_frequently: None };
        Self {
            preset: preset_of(config),
            workload,
            is_paused: false,
            unchanged_rounds: 0,
            harness: None,
        }
    }

    pub(crate) fn adopt(&mut self, config: &Config) {
        self.preset = preset_of(config);
    }

    pub(crate) fn set_size(&mut self, size: [u32; 2]) {
        (self.workload.size, self.is_paused, self.unchanged_rounds) = (size, false, 0);
    }

    pub(crate) fn set_active(&mut self, is_active: bool) {
        if let Some(harness) = &mut self.harness {
            harness.order(Some(self.workload).filter(|_| is_active && !self.is_paused));
        }
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, own: &Config, shared: &Shared) {
        sheet(ui, |ui| {
            let before = self.workload;
            ui.horizontal_wrapped(|ui| self.policy_controls(ui, own));
            let config = self.preset.map_or_else(|| own.clone(), Preset::config);
            ui.horizontal_wrapped(|ui| {
                self.size_controls(ui, config.canvas_min_accelerated_pixels)
            });
            let is_settled = ui.ctx().dragged_id().is_none();
            if self.harness.take_if(|harness| is_settled && harness.config != config).is_some()
                || self.workload != before
            {
                (self.is_paused, self.unchanged_rounds) = (false, 0);
            }
            ui.separator();
            if shared.is_measuring {
                return empty_state(ui, "Waiting", "This view goes on when the measurement ends.");
            }
            let harness = self
                .harness
                .get_or_insert_with(|| Harness::start(&shared.session, config, ui.ctx()));
            self.unchanged_rounds += harness.collect();
            if self.unchanged_rounds >= RESTLESS_ROUNDS {
                (self.is_paused, self.unchanged_rounds) = (true, 0);
                ui.ctx().request_repaint();
            }
            if let Some(cause) = &harness.failure {
                empty_state(ui, "The comparison has stopped", &format!("Cause: {cause}."));
                if ui.vertical_centered(|ui| ui.button("Start again")).inner.clicked() {
                    self.harness = None;
                }
            } else {
                show_rounds(ui, harness);
            }
        });
    }

    fn policy_controls(&mut self, ui: &mut Ui, own: &Config) {
        if ui
            .add(
                Button::new(if self.is_paused { "Resume" } else { "Pause" })
                    .min_size([66.0, 0.0].into()),
            )
            .clicked()
        {
            (self.is_paused, self.unchanged_rounds) = (!self.is_paused, 0);
        }
        ui.label("Rules and costs:");
        for preset in PRESETS {
            ui.selectable_value(&mut self.preset, Some(preset), preset_name(preset));
        }
        if preset_of(own).is_none() || self.preset.is_none() {
            ui.selectable_value(&mut self.preset, None, "Your settings");
        }
        ui.separator();
        let name = ui.label(RichText::new("willReadFrequently").monospace());
        let hint = &mut self.workload.will_read_frequently;
        let text = |hint: Option<bool>| hint.map_or("not given".into(), |hint| hint.to_string());
        let list = ComboBox::from_id_salt("hint").width(84.0).selected_text(text(*hint)).show_ui(
            ui,
            |ui| {
                for choice in [None, Some(false), Some(true)] {
                    ui.selectable_value(hint, choice, text(choice));
                }
            },
        );
        list.response
            .labelled_by(name.id)
            .on_hover_text("What the page passes to getContext. Chrome of 2014 ignores it.");
    }

    fn size_controls(&mut self, ui: &mut Ui, threshold: u32) {
        let ([width, height], [least, most]) = (&mut self.workload.size, SLIDER);
        let name = ui.label("Canvas size:");
        ui.spacing_mut().slider_width = (ui.available_width() - 520.0).clamp(160.0, 520.0);
        let mut side = ((*width * *height) as f32).sqrt();
        let slider = Slider::new(&mut side, least..=most)
            .logarithmic(true)
            .smart_aim(false)
            .show_value(false);
        let slider = ui.add(slider.clamping(egui::SliderClamping::Edits)).labelled_by(name.id);
        if slider.changed() {
            (*width, *height) = (side.round() as u32, side.round() as u32);
        }
        let place = ((threshold as f32).sqrt() / least).ln() / (most / least).ln();
        if (0.0..=1.0).contains(&place) {
            let x = egui::lerp(slider.rect.x_range().shrink(slider.rect.height() / 2.5), place);
            ui.painter().vline(x, slider.rect.y_range(), Stroke::new(2.0, crate::theme::VERMILION));
        }
        for (side, name, prefix) in [(&mut *width, "Width", ""), (&mut *height, "Height", "× ")] {
            let field = DragValue::new(side).range(1..=MAX_CANVAS_SIDE).speed(0.2).prefix(prefix);
            ui.add(field.update_while_editing(false)).accessible_name(name);
        }
        let pixels = *width * *height;
        ui.label(match threshold {
            0 => format!("{} pixels. These rules have no threshold.", count(pixels)),
            _ if pixels < threshold => {
                format!("{} pixels: under the threshold of {}", count(pixels), count(threshold))
            }
            _ => format!(
                "{} pixels: at or over the threshold of {}",
                count(pixels),
                count(threshold)
            ),
        });
    }
}

/// The preset that `config` is, but for its path.
fn preset_of(config: &Config) -> Option<Preset> {
    let is_it = |preset: &Preset| {
        let mut own = preset.config();
        own.render_path = config.render_path;
        own == *config
    };
    PRESETS.into_iter().find(is_it)
}

fn show_rounds(ui: &mut Ui, harness: &Harness) {
    let Some(last) = harness.rounds.back() else {
        return empty_state(
            ui,
            "Starting three renderers and their GPU processes...",
            "The first figures follow in a moment.",
        );
    };
    let recent = harness
        .rounds
        .iter()
        .rev()
        .take(SETTLING_ROUNDS)
        .take_while(|round| round.workload == last.workload);
    let turns = [0, 1, 2].map(|side| {
        let mut turns = Vec::from_iter(recent.clone().map(|round| &round.turns[side]));
        turns.sort_by(|a, b| a.total().total_cmp(&b.total()));
        turns[(turns.len() - 1) / 2]
    });
    let height = ui.available_height();
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.label(RichText::new(headline(turns)).size(16.5).strong());
        ui.add_space(2.0);
        let longest = turns.map(route::longest_hop).into_iter().fold(0.0, f64::max);
        ui.spacing_mut().item_spacing.x = 18.0;
        ui.columns(SIDES.len(), |columns| {
            for ((ui, name), turn) in columns.iter_mut().zip(SIDES).zip(turns) {
                show_side(ui, name, turn, last.workload, longest);
            }
        });
        ui.spacing_mut().item_spacing.x = 8.0;
        let room = (height - ui.min_rect().height() - 30.0).max(150.0);
        ui.allocate_ui([ui.available_width(), room].into(), |ui| plots::show(ui, &harness.rounds));
        let method = "Measured live. The sides take turns, and each diagram is the middle one of its last rounds. \
            For figures with intervals, run an experiment.";
        ui.label(RichText::new(method).small().weak());
    });
}

fn show_side(ui: &mut Ui, name: &str, turn: &Turn, workload: Workload, longest: f64) {
    if turn.calls == 0 {
        return empty_state(ui, name, "This route needs WebGL 2, and so a graphics adapter.");
    }
    let unit = if ui.available_width() < 270.0 { "ms" } else { "ms blocked" };
    ui.horizontal(|ui| {
        title(ui, name);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            title(ui, &format!("{} {unit}", number(turn.total())));
        });
    });
    let about = match turn.route {
        Route::Software => format!("The canvas is in software, because {}.", turn.reason),
        Route::Accelerated => format!("The canvas is on the GPU, because {}.", turn.reason),
        Route::Fenced => "WebGL 2 reads into a pixel buffer, and script fetches that when a fence says it is full.".into(),
    };
    ui.allocate_ui([ui.available_width(), 34.0].into(), |ui| {
        ui.set_min_height(34.0);
        ui.with_layout(Layout::top_down(Align::Min), |ui| ui.add(Label::new(about).wrap()));
    });
    route::show(ui, turn, workload.bytes(), longest);
}

fn headline([software, hardware, _]: [&Turn; 3]) -> String {
    if hardware.route == Route::Software {
        return "Both 2D canvases are in software, so both getImageData calls take the same route."
            .into();
    }
    let trip = number(hardware.time_in(&route::TRIP));
    let trip = format!("Script stands still for {trip} ms while the pixels travel (hops 1 to 3).");
    match hardware.total() / software.total() {
        ratio @ 1.05.. => {
            format!("getImageData from the GPU takes {ratio:.1} times as long. {trip}")
        }
        _ => format!("{trip} Just now, the other stages' noise hides that in the totals."),
    }
}
