//! The experiments view: runs one, or opens what an earlier run saved.

mod bars;
mod lines;
mod measurement;
mod section;

use browserlab_scenarios::{Bench, Experiment, Overrides, Results, ResultsFolder};
use egui::{Button, Panel, RichText, ScrollArea, Ui};

pub(crate) use self::bars::show_changes;
pub(crate) use self::measurement::{Findings, Measurement};
pub(crate) use self::section::{show_charts, show_figures, show_warnings, verdict_color};
use crate::job::Job;
use crate::lab::Shared;
use crate::opening::{self, Opened};
use crate::widgets::{PathPrompt, empty_state, prose, sheet, title, warning};

/// Results that are in the lab, under the name of their file or of their run.
struct Entry {
    name: String,
    content: Content,
}

enum Content {
    File(Box<Findings>),
    Run(Box<Measurement>),
}

impl Entry {
    fn findings(&self) -> Option<&Findings> {
        match &self.content {
            Content::File(findings) => Some(findings),
            Content::Run(measurement) => {
                measurement.findings.as_ref().filter(|found| !found.sections.is_empty())
            }
        }
    }
}

pub(crate) struct ExperimentsView {
    experiments: Vec<Experiment>,
    chosen: usize,
    overrides: Overrides,
    is_full: bool,
    /// Every run and file so far, so that a new one loses none.
    entries: Vec<Entry>,
    shown: usize,
    /// The entry that is laid over the shown one.
    laid_over: Option<usize>,
    open_prompt: Option<PathPrompt>,
    overlay_prompt: Option<PathPrompt>,
    export_prompt: Option<PathPrompt>,
    opening_overlay: Job<Result<Opened, String>>,
}

impl ExperimentsView {
    pub(crate) fn new(overrides: Overrides) -> Self {
        Self {
            experiments: Experiment::built_in(),
            chosen: 0,
            overrides,
            is_full: false,
            entries: Vec::new(),
            shown: 0,
            laid_over: None,
            open_prompt: None,
            overlay_prompt: None,
            export_prompt: None,
            opening_overlay: Job::default(),
        }
    }

    pub(crate) fn add(&mut self, experiment: Experiment) {
        let known = self
            .experiments
            .iter()
            .position(|known| known.id() == experiment.id() && known.title() == experiment.title());
        self.chosen = known.unwrap_or(self.experiments.len());
        self.experiments.splice(self.chosen..known.map_or(self.chosen, |at| at + 1), [experiment]);
    }

    pub(crate) fn open(&mut self, name: String, results: Results) {
        (self.shown, self.laid_over) =
            (self.push(name, Content::File(Box::new(results.into()))), None);
    }

    fn push(&mut self, name: String, content: Content) -> usize {
        self.entries.push(Entry { name: format!("{}. {name}", self.entries.len() + 1), content });
        self.entries.len() - 1
    }

    pub(crate) fn poll(&mut self) -> bool {
        self.entries.iter_mut().any(|entry| match &mut entry.content {
            Content::Run(run) => run.poll(),
            Content::File(_) => false,
        })
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, shared: &mut Shared) {
        Panel::left("experiments").default_size(300.0).size_range(220.0..=480.0).show(ui, |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                self.chooser(ui, shared);
                ui.separator();
                self.files(ui);
            });
        });
        sheet(ui, |ui| {
            if let Some(Entry { content: Content::Run(run), .. }) = self.entries.get_mut(self.shown)
            {
                run.offer_to_run_again(ui, shared);
            }
            self.results(ui);
        });
        self.answer_prompts(ui, shared);
    }

    fn chooser(&mut self, ui: &mut Ui, shared: &mut Shared) {
        ui.add_space(6.0);
        title(ui, "Run an experiment");
        for (index, experiment) in self.experiments.iter().enumerate() {
            ui.radio_value(&mut self.chosen, index, experiment.title())
                .on_hover_ui(|ui| prose(ui, experiment.description()));
        }
        ui.horizontal(|ui| {
            if Measurement::button(ui, "Run", true, shared) {
                let experiment = self.experiments[self.chosen].clone();
                let (full, overrides) = (self.is_full, self.overrides.clone());
                let (name, bench) =
                    (experiment.id().into(), Bench { full, overrides, ..Bench::default() });
                let run = Measurement::of_experiment(shared, ui.ctx(), bench, experiment);
                self.shown =
                    run.map_or(self.shown, |run| self.push(name, Content::Run(run.into())));
            }
            ui.checkbox(&mut self.is_full, "Full protocol")
                .on_hover_text("As published. It can take hours.");
        });
    }

    fn files(&mut self, ui: &mut Ui) {
        title(ui, "Results");
        for (index, entry) in self.entries.iter().enumerate() {
            ui.horizontal(|ui| {
                let mut is_over = self.laid_over == Some(index) && index != self.shown;
                let toggle = ui.add_enabled(
                    index != self.shown,
                    egui::Checkbox::new(&mut is_over, "lay over"),
                );
                if toggle.changed() {
                    self.laid_over = is_over.then_some(index);
                }
                if ui.add(Button::selectable(self.shown == index, &entry.name).truncate()).clicked()
                {
                    self.shown = index;
                }
            });
        }
        let has_results = self.entries.get(self.shown).and_then(Entry::findings).is_some();
        if ui.button("Open results...").clicked() {
            self.open_prompt = Some(PathPrompt::to_open(
                "A results.json or its folder, or your own experiment's TOML file",
            ));
        }
        if ui.add_enabled(has_results, Button::new("Lay results over these...")).clicked() {
            self.overlay_prompt = Some(PathPrompt::to_open("A second results.json, or its folder"));
        }
        if ui.add_enabled(has_results, Button::new("Export the report...")).clicked() {
            let what = "A folder for report.html, results.json, results.csv and the charts";
            self.export_prompt =
                Some(PathPrompt::to_save_in_folder(what, ResultsFolder::default_path()));
        }
    }

    fn answer_prompts(&mut self, ui: &Ui, shared: &mut Shared) {
        shared.to_open =
            PathPrompt::show(&mut self.open_prompt, ui.ctx()).or(shared.to_open.take());
        if let Some(path) = PathPrompt::show(&mut self.overlay_prompt, ui.ctx()) {
            self.opening_overlay = Job::start(ui.ctx(), move || opening::open(&path));
        }
        if let Some(opened) = self.opening_overlay.take() {
            match opened {
                Ok(Opened::Results(name, results)) => {
                    self.laid_over =
                        Some(self.push(name, Content::File(Box::new((*results).into()))))
                }
                Ok(_) => {
                    shared.notice =
                        Some(Err("Only a results.json can be laid over results.".into()))
                }
                Err(cause) => shared.notice = Some(Err(cause)),
            }
            ui.ctx().request_repaint();
        }
        let findings = self.entries.get(self.shown).and_then(Entry::findings);
        if let Some((folder, findings)) =
            PathPrompt::show(&mut self.export_prompt, ui.ctx()).zip(findings)
        {
            let saved = ResultsFolder::create(&folder, &[]).and_then(|folder| {
                folder.save(&findings.results)?;
                Ok(format!("Saved {}", folder.report().display()))
            });
            shared.notice = Some(saved.map_err(|error| error.to_string()));
        }
    }

    fn results(&self, ui: &mut Ui) {
        let Some(entry) = self.entries.get(self.shown) else {
            let advice =
                "Choose an experiment and press Run, or open the results.json of an earlier run.";
            return empty_state(ui, "No results yet", advice);
        };
        if let Content::Run(run) = &entry.content {
            run.show_status(ui);
        }
        let Some(findings) = entry.findings().filter(|findings| !findings.sections.is_empty())
        else {
            let advice = match entry.content {
                Content::Run(_) => "A figure appears once three fresh processes have measured it.",
                Content::File(_) => "This file holds no experiment. Open another, or press Run.",
            };
            return empty_state(ui, "No figures", advice);
        };
        let other =
            self.laid_over.filter(|other| *other != self.shown).map(|other| &self.entries[other]);
        let other = other.and_then(|other| Some((other, other.findings()?)));
        ScrollArea::vertical().id_salt(self.shown).auto_shrink(false).show(ui, |ui| {
            for (tag, (entry, findings)) in
                [("A", (entry, findings))].into_iter().chain(other.map(|other| ("B", other)))
            {
                let facts = findings.results.machine().to_string();
                let facts = Vec::from_iter(
                    facts
                        .lines()
                        .map(|line| line.split_once(' ').map_or(line, |(_, fact)| fact.trim())),
                );
                let tag = if other.is_some() {
                    format!("{tag} is {}. ", entry.name)
                } else {
                    String::new()
                };
                ui.label(
                    RichText::new(format!("{tag}Measured on {}.", facts.join("; "))).small().weak(),
                );
            }
            if !findings.results.is_complete() {
                ui.weak("This run has not reached its end. These are the figures so far.");
            }
            for (index, section) in findings.sections.iter().enumerate() {
                let twin = other.and_then(|(_, other)| {
                    other.sections.iter().find(|twin| twin.id == section.id)
                });
                if other.is_some() && twin.is_none() {
                    warning(
                        ui,
                        &format!("B has no results of `{}` to lay over these.", section.id),
                    );
                }
                ui.push_id(index, |ui| section::show(ui, section, twin));
                ui.add_space(16.0);
            }
        });
    }
}
