//! Lessons: steps to read, a page to play with, and a question that an experiment answers.

mod spec;

use std::path::{Path, PathBuf};

use browserlab_protocol::{Config, UnknownName};
use browserlab_remote::Server;
use browserlab_session::{Page, PageError, Session};

use self::spec::Spec;
pub use self::spec::{Overlay, Panel, Step};
use crate::experiment::check::{self, Checked, require};
use crate::experiment::spec::Variant;
use crate::{Error, Experiment, Picture, read_text};

macro_rules! built_in {
    ($id:literal) => {
        built_in!($id, "lessons", $id)
    };
    ($id:literal, $folder:literal, $page:literal) => {
        (
            $id,
            include_str!(concat!("../../lessons/", $id, ".toml")),
            include_str!(concat!("../../", $folder, "/", $page, ".html")),
        )
    };
}

/// Each one's name, TOML and page.
const BUILT_IN: &[(&str, &str, &str)] = &[
    built_in!("html-to-pixels"),
    built_in!("layers-and-tiles"),
    built_in!("gpu-readback"),
    built_in!("size-cliff"),
    built_in!("load-time"),
    built_in!("decode-drop"),
    built_in!("texture-routes", "experiments", "texture-upload"),
    built_in!("text-on-webgl", "experiments", "text-texture"),
    built_in!("scavenger", "lessons", "heap-playground"),
    built_in!("mark-and-compact", "lessons", "heap-playground"),
    built_in!("seventeenth-context", "experiments", "webgl-contexts"),
    built_in!("finding-a-leak"),
    built_in!("stale-pointer", "experiments", "conservative-stack"),
    built_in!("shapes", "experiments", "hidden-classes"),
    built_in!("sampling-or-instrumenting", "experiments", "profilers"),
    built_in!("long-string", "experiments", "string-building"),
    built_in!("one-frame-in-flight", "experiments", "remote-webgl"),
    built_in!("lazy-vectors"),
];

/// The newest version of the format, and the one that a file without `format` is in.
const FORMAT: i64 = 1;
/// The longest side of a canvas in the readback panel.
pub const MAX_CANVAS_SIDE: u32 = 4096;

/// A lesson, checked and ready to show.
#[derive(Debug, Clone)]
pub struct Lesson {
    /// Its name in commands.
    pub id: String,
    /// Its name for people.
    pub title: String,
    /// The settings that its page starts under.
    pub config: Config,
    /// What comes before the question. There is at least one.
    pub steps: Vec<Step>,
    /// What the student predicts, as Markdown.
    pub question: String,
    /// What the student reads after the run, as Markdown.
    pub explanation: String,
    /// The run. Each of its claims is one answer to the question.
    pub experiment: Experiment,
    page: Page,
}

impl Lesson {
    /// The lessons that are embedded in the binary.
    pub fn built_in() -> Vec<Self> {
        let load = |&(id, toml, html): &(&str, &str, &str)| {
            let page = |path: &str| {
                Page::from_memory(path.rsplit('/').next().unwrap_or(path), html.as_bytes())
            };
            Self::parse(id, toml, |path| Ok((page(path), None)))
                .expect("the tests load every built-in lesson")
        };
        BUILT_IN.iter().map(load).collect()
    }

    /// The lesson in `file`.
    pub fn open(file: &Path) -> Result<Self, Error> {
        let id = file.file_stem().unwrap_or_default().to_string_lossy();
        Self::parse(&id, &read_text(file)?, |name| Experiment::page_beside(file, name))
            .map_err(|cause| Error::bad_input(format!("{}: {cause}", file.display())))
    }

    /// The TOML files in `folder`, by name.
    pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
        let entries = std::fs::read_dir(folder)
            .map_err(|error| Error::bad_input(PageError::unreadable(folder, &error)))?;
        let mut files = Vec::from_iter(entries.flatten().map(|entry| entry.path()));
        files.retain(|file| {
            let is_hidden = file.file_name().is_some_and(|name| name.as_encoded_bytes()[0] == b'.');
            !is_hidden && file.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"))
        });
        files.sort();
        Ok(files)
    }

    /// Whether a TOML file is meant as a lesson, and not as an experiment.
    pub fn is_lesson(text: &str) -> bool {
        let has_own_key = |table: toml::Table| {
            ["steps", "question", "experiment"].iter().any(|key| table.contains_key(*key))
        };
        text.parse().map_or_else(|_| text.contains("[[steps]]"), has_own_key)
    }

    /// The answers to choose from, in the order of the experiment's claims.
    pub fn answers(&self) -> impl Iterator<Item = &str> {
        self.experiment.spec.claims.iter().map(|claim| claim.text.as_str())
    }

    /// The page to show, with the experiment's picture and its server if it has them.
    pub fn page(&self, session: &Session) -> Result<Page, Error> {
        let picture = self.experiment.spec.kind.picture().map(Picture::generate).transpose()?;
        let page = match self.experiment.spec.kind.has_server() {
            true => Server::start_for(session, self.page.clone()).map_err(Error::bad_input)?,
            false => self.page.clone(),
        };
        Ok(picture.into_iter().fold(page, |page, picture| page.with_file("picture", picture.file)))
    }

    fn parse(
        id: &str,
        text: &str,
        open_page: impl Fn(&str) -> Checked<(Page, Option<PathBuf>)>,
    ) -> Checked<Self> {
        let Spec {
            title,
            page,
            preset,
            path,
            set,
            steps,
            question,
            explanation,
            mut experiment,
            ..
        } = check::parse_versioned(text, FORMAT)?;
        let config = Variant { preset, path, set, ..Variant::default() }.overrides()?.config();
        require(!steps.is_empty(), "`steps` is empty")?;
        for (index, step) in steps.iter().enumerate() {
            check_step(step).map_err(|cause| format!("step {}: {cause}", index + 1))?;
        }
        experiment.entry("page").or_insert(page.clone().into());
        experiment.entry("title").or_insert(title.clone().into());
        let spec = check::from_table(experiment).map_err(|cause| format!("experiment: {cause}"))?;
        require(
            spec.claims.len() >= 2,
            "the experiment needs a claim for each of two or more answers",
        )?;
        let experiment = Experiment::new(id, spec, &open_page)?;
        let page = Experiment::with_helper(open_page(&page)?.0);
        Ok(Self { id: id.into(), title, config, steps, question, explanation, experiment, page })
    }
}

fn check_step(step: &Step) -> Checked {
    let keys = Config::SETTINGS.iter().map(|setting| setting.key);
    for key in &step.controls {
        require(
            keys.clone().any(|known| known == key),
            UnknownName::new("setting", key, keys.clone()),
        )?;
    }
    require(
        step.canvas.iter().flatten().all(|side| (1..=MAX_CANVAS_SIDE).contains(side)),
        format!("the sides of `canvas` must be from 1 to {MAX_CANVAS_SIDE}"),
    )
}
