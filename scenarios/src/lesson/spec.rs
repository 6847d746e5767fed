//! The fields of a lesson's TOML file. `docs/lessons.md` describes each.

use serde::{Deserialize, Serialize};

use crate::results::Params;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Spec {
    #[serde(default, rename = "format")]
    _format: i64,
    pub(super) title: String,
    pub(super) page: String,
    pub(super) preset: Option<String>,
    pub(super) path: Option<String>,
    #[serde(default)]
    pub(super) set: Params,
    pub(super) steps: Vec<Step>,
    pub(super) question: String,
    #[serde(default)]
    pub(super) explanation: String,
    /// An experiment whose claims are the answers to choose from. Its page may be left out.
    pub(super) experiment: toml::Table,
}

/// One screen of a lesson.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// What to read, as Markdown.
    pub text: String,
    /// What to look at.
    #[serde(default)]
    pub panel: Panel,
    /// The settings that get a control.
    #[serde(default)]
    pub controls: Vec<String>,
    /// What is drawn over the page.
    #[serde(default)]
    pub overlays: Vec<Overlay>,
    /// The width and height that the readback panel's canvas starts with.
    pub canvas: Option<[u32; 2]>,
}

/// A part of the lab.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Panel {
    /// The live page.
    #[default]
    Page,
    /// The stages of its pipeline.
    Inspector,
    /// Its trace.
    Timeline,
    /// `getImageData` on both paths.
    Readback,
    /// The map of its heap.
    Heap,
    /// Its WebGL contexts and their slots.
    Contexts,
    /// Its heap snapshots.
    Snapshots,
    /// Its CPU profile.
    Profile,
    /// Its hidden classes and inline caches.
    Classes,
}

/// Something that the lab draws over a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Overlay {
    /// The grid of tiles.
    Tiles,
    /// The tiles that were rastered for the last frame.
    Repaints,
    /// The border of each layer, with its reason.
    Layers,
    /// The back end of each canvas.
    Canvases,
}
