//! What the lab remembers from one start to the next. `docs/formats.md` describes the file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use browserlab_scenarios::{AtomicFile, Overlay, read_text};
use egui::Context;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;
/// In points. Zooming in further would push views out of the window.
const LEAST_WIDTH: f32 = 840.0;
/// Dragging the window or typing changes the state in every frame.
const SAVE_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    format: u32,
    pub(crate) window: Geometry,
    pub(crate) zoom: f32,
    /// `None` follows the system.
    pub(crate) dark: Option<bool>,
    pub(crate) overlays: BTreeSet<Overlay>,
    pub(crate) lesson_folders: BTreeSet<String>,
    /// Edits that have not been saved, by the address of their page.
    pub(crate) drafts: BTreeMap<String, Draft>,
}

/// In points, at a zoom of 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Geometry {
    pub(crate) size: [f32; 2],
    pub(crate) position: Option<[f32; 2]>,
    pub(crate) maximized: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Draft {
    /// What the page held when the edits began.
    pub(crate) base: String,
    pub(crate) text: String,
}

impl Default for State {
    fn default() -> Self {
        Self {
            format: FORMAT,
            window: Geometry::default(),
            zoom: 1.0,
            dark: None,
            overlays: BTreeSet::new(),
            lesson_folders: BTreeSet::new(),
            drafts: BTreeMap::new(),
        }
    }
}

impl Default for Geometry {
    fn default() -> Self {
        Self { size: [1280.0, 720.0], position: None, maximized: false }
    }
}

impl State {
    pub(crate) fn note_window(&mut self, context: &Context) {
        self.zoom = context.zoom_factor();
        let widest_zoom = (self.zoom * context.viewport_rect().width() / LEAST_WIDTH).max(1.0);
        if self.zoom > widest_zoom * 1.01 {
            context.set_zoom_factor(widest_zoom);
        }
        let window = context.input(|input| input.viewport().clone());
        self.window.maximized = window.maximized == Some(true);
        if !self.window.maximized && window.minimized != Some(true) {
            self.window.size = (context.viewport_rect().size() * self.zoom).round().into();
            self.window.position =
                window.outer_rect.map(|rect| (rect.min * self.zoom).round().into());
        }
    }

    /// Takes on the drafts and folders that another lab has changed since this one saved `base`.
    fn merge(&mut self, base: &Self, theirs: Self) {
        for key in BTreeSet::from_iter(base.drafts.keys().chain(theirs.drafts.keys())) {
            if self.drafts.get(key) == base.drafts.get(key) {
                self.drafts.remove(key);
                self.drafts
                    .extend(theirs.drafts.get(key).map(|draft| (key.clone(), draft.clone())));
            }
        }
        self.lesson_folders.extend(theirs.lesson_folders.difference(&base.lesson_folders).cloned());
    }

    fn parse(json: &str) -> Result<Self, String> {
        let value: serde_json::Value =
            serde_json::from_str(json).map_err(|error| error.to_string())?;
        if let Some(format) = value["format"].as_u64().filter(|format| *format != u64::from(FORMAT))
        {
            return Err(format!(
                "its format is {format}, and this browserlab reads format {FORMAT}"
            ));
        }
        let mut state: Self = serde_json::from_value(value).map_err(|error| error.to_string())?;
        state.zoom = state.zoom.clamp(0.5, 4.0);
        state.window.size = state.window.size.map(|side| side.min(8192.0));
        Ok(state)
    }
}

pub(crate) fn default_file() -> Option<PathBuf> {
    Some(directories::BaseDirs::new()?.config_dir().join("browserlab/lab.json"))
}

/// The file, and what it is known to hold.
pub(crate) struct Store {
    file: Option<PathBuf>,
    saved: State,
    saved_at: Instant,
}

impl Store {
    /// A file that cannot be read is never written over, and the message says so.
    pub(crate) fn open(mut file: Option<PathBuf>) -> (Self, State, Option<String>) {
        let read = |file: &PathBuf| {
            let json = read_text(file).map_err(|error| error.to_string())?;
            State::parse(&json).map_err(|cause| format!("cannot use {}: {cause}", file.display()))
        };
        let loaded = file.as_ref().filter(|file| file.exists()).map(read).transpose();
        let complaint = loaded.as_ref().err().map(|cause| {
            file = None;
            format!("Nothing will be remembered until this file is repaired or removed: {cause}")
        });
        let state = loaded.ok().flatten().unwrap_or_default();
        (Self { file, saved: state.clone(), saved_at: Instant::now() }, state, complaint)
    }

    pub(crate) fn save_soon(&mut self, state: &State, context: &Context) -> Result<(), String> {
        match SAVE_INTERVAL.checked_sub(self.saved_at.elapsed()) {
            _ if self.file.is_none() || *state == self.saved => Ok(()),
            Some(wait) => {
                context.request_repaint_after(wait);
                Ok(())
            }
            None => self.save(state),
        }
    }

    pub(crate) fn save(&mut self, state: &State) -> Result<(), String> {
        let Some(file) = self.file.as_ref().filter(|_| *state != self.saved) else { return Ok(()) };
        let mut merged = state.clone();
        if let Some(theirs) = read_text(file).ok().and_then(|json| State::parse(&json).ok()) {
            merged.merge(&self.saved, theirs);
        }
        let written = AtomicFile::create(file)
            .and_then(|file| file.write(|out| Ok(serde_json::to_writer_pretty(out, &merged)?)));
        (self.saved, self.saved_at) = (state.clone(), Instant::now());
        written.map_err(|error| {
            self.file = None;
            format!("Nothing will be remembered: {error}")
        })
    }
}
