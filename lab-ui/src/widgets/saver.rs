//! A button that asks for a path, and writes a file there on another thread.

use std::io::{self, Write};

use browserlab_scenarios::AtomicFile;
use egui::Ui;

use super::PathPrompt;
use crate::job::Job;

#[derive(Default)]
pub(crate) struct Saver {
    prompt: Option<PathPrompt>,
    saving: Job<Result<String, String>>,
}

impl Saver {
    /// Returns what to tell the user, once the file has been written or could not be.
    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        [what, suggestion]: [&'static str; 2],
        write: impl FnOnce(&mut dyn Write) -> io::Result<()> + Send + 'static,
    ) -> Option<Result<String, String>> {
        if ui.button("Save...").on_hover_text(what).clicked() {
            self.prompt = Some(PathPrompt::to_save(what, suggestion));
        }
        if let Some(path) = PathPrompt::show(&mut self.prompt, ui.ctx()) {
            self.saving = Job::start(ui.ctx(), move || {
                let saved = AtomicFile::create(&path).and_then(|file| file.write(|out| write(out)));
                saved
                    .map(|()| format!("Saved {}", path.display()))
                    .map_err(|error| error.to_string())
            });
        }
        self.saving.take()
    }
}
