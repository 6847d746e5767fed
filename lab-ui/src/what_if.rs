//! What if: every setting, and what changing some of them costs on the page.

use std::time::Duration;

use browserlab_protocol::{Config, Preset};
use browserlab_scenarios::view::{Change, Section};
use browserlab_scenarios::{Comparison, number};
use browserlab_session::{Options, Page};
use egui::{Button, Panel, RichText, ScrollArea, TextEdit, Ui};

use crate::experiments::{Measurement, show_changes, show_charts, show_figures, show_warnings};
use crate::lab::Shared;
use crate::page::Tab;
use crate::widgets::{empty_state, preset_name, prose, setting_control, sheet, title};

/// For each set of settings, as `compare` has by default.
const PROCESSES: u32 = 7;
/// How long a page that never comes to rest is run after `load`.
const DURATION: Duration = Duration::from_secs(1);

pub(crate) struct WhatIfView {
    /// What the current settings are measured against.
    previous: Config,
    /// The settings that were measured last. They become the previous ones at the next change.
    measured: Option<Config>,
    uses_readback_page: bool,
    click: String,
    /// With what it compares, in words.
    run: Option<(String, Measurement)>,
}

impl WhatIfView {
    pub(crate) fn new(previous: Config) -> Self {
        Self {
            previous,
            measured: None,
            uses_readback_page: false,
            click: String::new(),
            run: None,
        }
    }

    pub(crate) fn poll(&mut self) -> bool {
        self.run.as_mut().is_some_and(|(_, run)| run.poll())
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, tab: &mut Tab, shared: &mut Shared) {
        Panel::left("settings")
            .default_size(440.0)
            .size_range(300.0..=640.0)
            .show(ui, |ui| self.settings(ui, &mut tab.config));
        let has_result = self.run.as_ref().is_some_and(|(_, run)| run.has_succeeded());
        if let Some(measured) =
            self.measured.take_if(|measured| *measured != tab.config).filter(|_| has_result)
        {
            self.previous = measured;
        }
        sheet(ui, |ui| {
            self.controls(ui, tab, shared);
            ui.separator();
            let Some((what, run)) = &mut self.run else {
                return empty_state(
                    ui,
                    "Nothing measured yet",
                    "Change a setting or choose a preset, and press Measure.",
                );
            };
            run.offer_to_run_again(ui, shared);
            run.show_status(ui);
            if let Some(section) =
                run.findings.as_ref().and_then(|findings| findings.sections.first())
            {
                ScrollArea::vertical()
                    .auto_shrink(false)
                    .show(ui, |ui| show_outcome(ui, what, section));
            }
        });
    }

    fn settings(&self, ui: &mut Ui, config: &mut Config) {
        ui.add_space(6.0);
        ui.horizontal_wrapped(|ui| {
            for &preset in Preset::ALL.iter().rev() {
                // No preset is about the path.
                let mut whole = preset.config();
                whole.render_path = config.render_path;
                if ui
                    .selectable_label(*config == whole, preset_name(preset))
                    .on_hover_text(format!("--preset {preset}"))
                    .clicked()
                {
                    *config = whole;
                }
            }
        });
        ui.separator();
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for setting in
                Config::SETTINGS.iter().filter(|one| !Config::CHROMIUM_ONLY.contains(&one.key))
            {
                let has_changed = setting.value_in(config) != setting.value_in(&self.previous);
                setting_control(ui, setting, config, has_changed);
                ui.add_space(8.0);
            }
        });
    }

    fn controls(&mut self, ui: &mut Ui, tab: &mut Tab, shared: &mut Shared) {
        ui.horizontal_wrapped(|ui| {
            ui.label("On");
            ui.radio_value(&mut self.uses_readback_page, false, &tab.source.name);
            ui.radio_value(&mut self.uses_readback_page, true, "100 reads of a 1000x800 canvas");
            let field = TextEdit::singleline(&mut self.click)
                .hint_text("a selector to click after load")
                .desired_width(190.0);
            ui.add_enabled(!self.uses_readback_page, field).accessible_name("Click after load");
        });
        let changes = describe(&self.previous, &tab.config);
        ui.horizontal(|ui| {
            if Measurement::button(ui, "Measure", !changes.is_empty(), shared) {
                self.start(ui, tab, &changes, shared);
            }
            if ui.add_enabled(!changes.is_empty(), Button::new("Undo the changes")).clicked() {
                (tab.config, self.measured) = (self.previous.clone(), None);
            }
            ui.vertical(|ui| {
                ui.add_space(ui.spacing().button_padding.y);
                prose(
                    ui,
                    if changes.is_empty() {
                        "The settings are the same as the previous ones."
                    } else {
                        &changes
                    },
                )
            });
        });
    }

    fn start(&mut self, ui: &Ui, tab: &Tab, changes: &str, shared: &mut Shared) {
        let mut options = Options::default();
        (options.config, options.viewport, options.duration) =
            (tab.config.clone(), tab.viewport, DURATION);
        let (name, page) = if self.uses_readback_page {
            (
                "100 reads".into(),
                Page::from_memory("reads.html", &include_bytes!("../pages/reads.html")[..]),
            )
        } else {
            options.click =
                Some(self.click.trim().to_owned()).filter(|selector| !selector.is_empty());
            (tab.source.name.clone(), tab.source.page.clone())
        };
        let (what, previous) = (format!("On {name}: {changes}"), self.previous.clone());
        let run = match Comparison::against(&name, page, options, previous) {
            Ok(mut comparison) => {
                Measurement::start(shared, ui.ctx(), move |session, results, report| {
                    comparison.run(session, PROCESSES, results, report)
                })
            }
            Err(error) => return shared.notice = Some(Err(error.to_string())),
        };
        (self.run, self.measured) = (run.map(|run| (what, run)), Some(tab.config.clone()));
    }
}

fn describe(previous: &Config, current: &Config) -> String {
    let changes = Config::SETTINGS
        .iter()
        .map(|setting| (setting.key, setting.value_in(previous), setting.value_in(current)));
    let changes = changes
        .filter(|(_, was, is)| was != is)
        .map(|(key, was, is)| format!("`{key}` from {was} to {is}"));
    Vec::from_iter(changes).join(", ")
}

fn show_outcome(ui: &mut Ui, what: &str, section: &Section) {
    let size = |change: &Change| change.milliseconds.value.abs();
    let mut changes = section.changes.clone();
    changes.sort_by(|a, b| size(b).total_cmp(&size(a)));
    // Tiny stages would only crowd the chart.
    let largest = changes.first().map_or(0.0, size);
    changes.retain(|change| size(change) >= largest / 100.0);
    ui.label(
        RichText::new(match changes.iter().find(|change| !change.milliseconds.contains(0.0)) {
            Some(Change { stage, milliseconds, .. }) => {
                let direction = if milliseconds.value > 0.0 { "more" } else { "less" };
                format!(
                    "The stage that moved most is {}: {} ms {direction}.",
                    stage.label(),
                    number(milliseconds.value.abs())
                )
            }
            None => "No stage has clearly moved.".into(),
        })
        .size(16.5)
        .strong(),
    );
    prose(ui, what);
    show_warnings(ui, section);
    show_changes(ui, &changes);
    ui.add_space(8.0);
    title(ui, "Findings");
    section.findings.iter().for_each(|finding| prose(ui, finding));
    ui.add_space(8.0);
    show_charts(ui, section, None);
    show_figures(ui, section);
}
