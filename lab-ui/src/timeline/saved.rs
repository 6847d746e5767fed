//! A recording that is over, and is shown in place of the live page's: a file's, or that of a run in Chromium.

use browserlab_findings::Finding;
use browserlab_protocol::Config;
use browserlab_protocol::message::Screenshot;
use browserlab_session::{Engine, Recording};
use egui::{Image, Panel, TextureHandle, Ui};

use crate::page::{Source, findings, upload};
use crate::widgets::time;

pub(crate) struct Saved {
    pub(super) name: String,
    pub(super) recording: Recording,
    /// The page, if it can be run again.
    pub(super) source: Option<Source>,
    /// The page with its flags, as `compare` takes them.
    words: Vec<String>,
    findings: Vec<Finding>,
    remarks: Vec<String>,
    screenshot: Option<Screenshot>,
}

impl Saved {
    pub(crate) fn of_file(name: String, recording: Recording) -> Self {
        let config = recording.likely_config();
        Self::new(name, recording, &config)
    }

    pub(crate) fn of_run(source: Source, recording: Recording, config: &Config) -> Self {
        let words = findings::words_for(&source, &config.for_our_engine());
        let saved = Self::new(format!("{} in Chromium", source.name), recording, config);
        Self { words, source: Some(source), ..saved }
    }

    fn new(name: String, recording: Recording, config: &Config) -> Self {
        let is_a_page = recording.engine != Engine::Unknown;
        let mut remarks = Vec::from_iter(
            recording.exceptions.first().map(|first| format!("The page threw: {first}")),
        );
        remarks.extend(
            recording
                .outcome
                .as_ref()
                .err()
                .map(|failure| format!("The page was cut short: {failure}")),
        );
        if let Some(bottleneck) = recording.bottleneck(config).ok().filter(|_| is_a_page) {
            let (stage, nanoseconds) =
                (bottleneck.stage.label(), bottleneck.time.as_nanos() as f64);
            remarks.push(format!("Bottleneck: {stage}, with {} measured.", time(nanoseconds)));
        }
        if let Engine::Chromium(facts) = &recording.engine {
            remarks.extend(recording.summary.describe_canvases(&facts.canvases));
            remarks.extend(facts.lacks.iter().map(|lack| lack.lack_in_words()));
        }
        remarks.extend(findings::missing_apis(&recording.summary));
        let findings = if is_a_page { recording.summary.findings(config) } else { Vec::new() };
        let screenshot = recording.screenshot.as_ref().map(Screenshot::of);
        Self { name, recording, source: None, words: Vec::new(), findings, remarks, screenshot }
    }

    pub(super) fn show_findings(&self, ui: &mut Ui) {
        findings::show_list(ui, &self.findings, &self.words, &self.remarks);
    }

    /// The page as it was at its end, if there is a picture of that. `texture` keeps it between frames.
    pub(super) fn show_picture(&self, ui: &mut Ui, texture: &mut Option<TextureHandle>) {
        if let Some(screenshot) = self.screenshot.as_ref().filter(|_| texture.is_none()) {
            upload(screenshot, texture, ui.ctx());
        }
        if let Some(texture) = texture {
            let width =
                (ui.available_height() * texture.aspect_ratio()).min(ui.available_width() / 2.0);
            Panel::right("last picture").resizable(false).exact_size(width).show(ui, |ui| {
                ui.add(Image::new(&*texture).shrink_to_fit().alt_text("The page at its end"));
            });
        }
    }
}
