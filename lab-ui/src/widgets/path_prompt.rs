//! Asks for a path. It can be typed, since not every desktop has a file dialog to offer.

use std::path::PathBuf;

use egui::{Button, Context, Id, Key, Modal, TextEdit};

use crate::job::Job;

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Open,
    OpenFolder,
    Save,
    SaveInFolder,
}

pub(crate) struct PathPrompt {
    purpose: Purpose,
    what: &'static str,
    text: String,
    is_new: bool,
    browsing: Job<Option<PathBuf>>,
    found_nothing: bool,
}

impl PathPrompt {
    pub(crate) fn to_open(what: &'static str) -> Self {
        Self::new(Purpose::Open, what, PathBuf::new())
    }

    pub(crate) fn to_open_folder(what: &'static str) -> Self {
        Self::new(Purpose::OpenFolder, what, PathBuf::new())
    }

    pub(crate) fn to_save(what: &'static str, suggestion: &str) -> Self {
        Self::new(Purpose::Save, what, suggestion.into())
    }

    pub(crate) fn to_save_in_folder(what: &'static str, suggestion: PathBuf) -> Self {
        Self::new(Purpose::SaveInFolder, what, suggestion)
    }

    fn new(purpose: Purpose, what: &'static str, suggestion: PathBuf) -> Self {
        let text = suggestion.to_string_lossy().into();
        Self { purpose, what, text, is_new: true, browsing: Job::default(), found_nothing: false }
    }

    /// Shows the prompt in `slot`, if there is one, and empties that once the user has decided.
    pub(crate) fn show(slot: &mut Option<Self>, context: &Context) -> Option<PathBuf> {
        let prompt = slot.as_mut()?;
        let modal = Modal::new(Id::unique(prompt.what)).show(context, |ui| prompt.contents(ui));
        if modal.should_close() || modal.inner.is_some() {
            *slot = None;
        }
        modal.inner
    }

    fn contents(&mut self, ui: &mut egui::Ui) -> Option<PathBuf> {
        match self.browsing.take() {
            Some(Some(path)) => (self.text, self.is_new) = (path.to_string_lossy().into(), true),
            Some(None) => self.found_nothing = true,
            None => {}
        }
        ui.set_width(560.0);
        ui.label(self.what);
        let field = ui.add(TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY));
        let field = field.accessible_name("Path");
        if std::mem::take(&mut self.is_new) {
            field.request_focus();
        }
        if let Ok(folder) = std::env::current_dir() {
            ui.weak(format!("A relative path starts from {}", folder.display()));
        }
        if self.found_nothing {
            ui.weak("Nothing was chosen. If this desktop shows no file dialog, type the path.");
        }
        let path = typed_path(&self.text);
        let (verb, is_harmless) = match self.purpose {
            Purpose::Open | Purpose::OpenFolder => ("Open", true),
            Purpose::Save if path.exists() => ("Replace that file", false),
            Purpose::SaveInFolder if path.join("results.json").exists() => {
                ("Replace the results there", false)
            }
            _ => ("Save", true),
        };
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let is_given = !path.as_os_str().is_empty();
        let buttons = ui.horizontal(|ui| {
            let is_confirmed = ui.add_enabled(is_given, Button::new(verb)).clicked();
            if ui.add_enabled(!self.browsing.is_running(), Button::new("Browse...")).clicked() {
                let purpose = self.purpose;
                self.browsing = Job::start(ui.ctx(), move || browse(purpose));
            }
            if ui.button("Cancel").clicked() {
                ui.close();
            }
            is_confirmed
        });
        (buttons.inner || is_entered && is_given && is_harmless).then_some(path)
    }
}

fn browse(purpose: Purpose) -> Option<PathBuf> {
    let dialog = rfd::FileDialog::new();
    match purpose {
        Purpose::Open => dialog.pick_file(),
        Purpose::Save => dialog.save_file(),
        Purpose::OpenFolder | Purpose::SaveInFolder => dialog.pick_folder(),
    }
}

/// A path as people type or paste it: perhaps in quotes, or from their home folder.
pub(crate) fn typed_path(text: &str) -> PathBuf {
    let text = text.trim();
    let unquoted =
        ['"', '\''].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote));
    let text = unquoted.unwrap_or(text);
    let in_home = text.strip_prefix("~/").zip(std::env::home_dir());
    in_home.map_or(text.into(), |(rest, home)| home.join(rest))
}
