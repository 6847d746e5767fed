//! Finding and loading experiments.

pub(crate) mod check;
mod file;
pub(crate) mod highlights;
pub(crate) mod kind;
pub(crate) mod spec;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use browserlab_protocol::UnknownName;
use browserlab_session::Page;

use self::highlights::Highlights;
use self::spec::Spec;
use crate::{Error, read_text};

macro_rules! built_in {
    ($id:literal) => {
        (
            include_str!(concat!("../../experiments/", $id, ".toml")),
            include_str!(concat!("../../experiments/", $id, ".html")),
        )
    };
}

/// Each one's TOML and page.
const BUILT_IN: &[(&str, &str)] = &[
    built_in!("getimagedata"),
    built_in!("canvas-size"),
    built_in!("canvas-draw"),
    built_in!("image-decode"),
    built_in!("off-thread-decode"),
    built_in!("texture-upload"),
    built_in!("text-texture"),
    built_in!("worker-canvas"),
    built_in!("svg-or-canvas"),
    built_in!("tiles"),
    built_in!("jank"),
    built_in!("page-load"),
    built_in!("worker-start"),
    built_in!("worker-message"),
    built_in!("cold-start"),
    built_in!("webgl-contexts"),
    built_in!("gc-pauses"),
    built_in!("string-building"),
    built_in!("conservative-stack"),
    built_in!("todo-list"),
    built_in!("hidden-classes"),
    built_in!("profilers"),
    built_in!("remote-webgl"),
    built_in!("gpu-compute"),
    built_in!("async-readback"),
];
const HELPER: &str = include_str!("../../experiments/browserlab.js");
const STYLE: &str = include_str!("../../experiments/browserlab.css");
const OVERLAYS: &str = include_str!("../../experiments/overlays.js");
const VECTORS: &str = include_str!("../../experiments/vectors.js");

/// A page, and where it is on disk unless it is built in.
pub(crate) type Located = (Page, Option<PathBuf>);

/// A page, with the points and variants to run it at and the claims to test.
#[derive(Debug, Clone)]
pub struct Experiment {
    id: String,
    pub(crate) spec: Spec,
    pub(crate) highlights: Highlights,
    pub(crate) page: Page,
    /// Where the page is on disk, unless it is built in.
    pub(crate) page_file: Option<PathBuf>,
    /// The same for its TOML.
    file: Option<PathBuf>,
    /// The pages that variants have of their own, by the variant's name.
    pub(crate) variant_pages: BTreeMap<String, Located>,
}

impl Experiment {
    /// The experiments that are embedded in the binary.
    pub fn built_in() -> Vec<Self> {
        let load = |&(toml, html): &(&str, &str)| {
            let open = |name: &str| Ok((Page::from_memory(name, html.as_bytes()), None));
            let experiment = check::parse(toml).and_then(|spec| Self::new("", spec, open));
            let experiment = experiment.expect("the tests load every built-in experiment");
            Self { highlights: Highlights::of_built_in(&experiment.id), ..experiment }
        };
        BUILT_IN.iter().map(load).collect()
    }

    /// The built-in experiment with this name, or else the one in this file.
    pub fn find(name_or_file: &Path) -> Result<Self, Error> {
        let (name, built_in) = (name_or_file.to_string_lossy(), Self::built_in());
        if let Some(experiment) =
            built_in.iter().find(|experiment| experiment.id.eq_ignore_ascii_case(&name))
        {
            Ok(experiment.clone())
        } else if name_or_file.is_file() || name.contains(['.', '/']) {
            Self::open(name_or_file)
        } else {
            Err(Error::bad_input(UnknownName::new(
                "experiment",
                &name,
                built_in.iter().map(Self::id),
            )))
        }
    }

    fn open(file: &Path) -> Result<Self, Error> {
        let text = read_text(file)?;
        let complain = |cause: String| Error::bad_input(format!("{}: {cause}", file.display()));
        if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("html")) {
            return Err(complain(
                "this is a page; give an experiment's TOML file, or use `run` or `compare`".into(),
            ));
        }
        let spec = check::parse(&text).map_err(complain)?;
        let id = file.file_stem().unwrap_or_default().to_string_lossy();
        let experiment =
            Self::new(&id, spec, |name| Self::page_beside(file, name)).map_err(complain)?;
        Ok(Self { file: Some(file.canonicalize()?), ..experiment })
    }

    /// Finds each experiment once. Those that would have the same id get their files added to it.
    pub fn find_all(names_or_files: &[PathBuf]) -> Result<Vec<Self>, Error> {
        let mut all = Vec::<Self>::new();
        for name in names_or_files {
            let found = Self::find(name)?;
            if !all.iter().any(|known| (&known.id, &known.file) == (&found.id, &found.file)) {
                all.push(found);
            }
        }
        let ids = Vec::from_iter(all.iter().map(|experiment| experiment.id.clone()));
        for experiment in &mut all {
            let is_shared = ids.iter().filter(|id| **id == experiment.id).count() > 1;
            if let Some(file) = experiment.file_label().filter(|_| is_shared) {
                experiment.id = format!("{} ({file})", experiment.id);
            }
        }
        Ok(all)
    }

    /// Its TOML file as results name it: from the working folder, so that no home folder shows.
    pub(crate) fn file_label(&self) -> Option<String> {
        /// Enough to tell files outside the working folder apart.
        const LAST_PARTS: usize = 3;
        let (file, here) = (self.file.as_ref()?, std::env::current_dir().ok()?);
        let parts = Vec::from_iter(file.iter());
        let tail = PathBuf::from_iter(&parts[parts.len().saturating_sub(LAST_PARTS)..]);
        Some(file.strip_prefix(here).unwrap_or(&tail).display().to_string())
    }

    /// Whether `file` is still there as another experiment, which shares only the name of this one's.
    pub(crate) fn is_namesake_of(&self, file: Option<&str>) -> bool {
        let other = file.and_then(|file| Path::new(file).canonicalize().ok());
        self.spec.id.is_none() && other.is_some() && other != self.file
    }

    /// The files on disk that it is made of.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let of_variants = self.variant_pages.values().flat_map(|(_, file)| file);
        self.file.iter().chain(&self.page_file).chain(of_variants).map(PathBuf::as_path)
    }

    /// The page that `file` calls `name`, and where it is.
    pub(crate) fn page_beside(file: &Path, name: &str) -> check::Checked<Located> {
        let page_file = file.with_file_name("").join(name);
        let page = Page::open(&page_file, None).map_err(|error| error.to_string())?;
        check::require(!page.is_remote(), "`page` must be a file, not a URL")?;
        Ok((page, Some(page_file)))
    }

    /// `open` finds each page that `spec` names.
    pub(crate) fn new(
        default_id: &str,
        spec: Spec,
        open: impl Fn(&str) -> check::Checked<Located>,
    ) -> check::Checked<Self> {
        let open = |name: &str| open(name).map(|(page, file)| (Self::with_helper(page), file));
        let (page, page_file) = open(&spec.page)?;
        let mut variant_pages = BTreeMap::new();
        for variant in &spec.variants {
            if let Some(name) = &variant.page {
                variant_pages.insert(variant.name.clone(), open(name)?);
            }
        }
        let id = spec.id.as_deref().unwrap_or(default_id).into();
        let highlights = Highlights::default();
        Ok(Self { id, spec, highlights, page, page_file, file: None, variant_pages })
    }

    pub(crate) fn with_helper(page: Page) -> Page {
        page.with_file("browserlab.js", HELPER.as_bytes())
            .with_file("browserlab.css", STYLE.as_bytes())
            .with_file("overlays.js", OVERLAYS.as_bytes())
            .with_file("vectors.js", VECTORS.as_bytes())
    }

    /// What it does. Code stands between backticks.
    pub fn description(&self) -> &str {
        &self.spec.description
    }

    /// Its name in commands and results.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// One line on what it measures.
    pub fn title(&self) -> &str {
        self.spec.title.as_deref().unwrap_or(&self.id)
    }
}
