//! What an experiment will run: which variants, at which points.

use std::time::Duration;

use browserlab_protocol::{ClockKind, Config, NetworkProfile, RenderPath};
use browserlab_session::Page;

use crate::chromium::Browser;
use crate::experiment::kind::ExperimentKind;
use crate::experiment::spec::{self, Protocol, Spec};
use crate::measure::Measurement;
use crate::results::{CONTROL, Params, VariantInfo};
use crate::{Bench, Error, Experiment, Machine, text};

/// In a long sweep, the control runs at every so many points.
const CONTROL_SPACING: usize = 4;
/// With more points in one round, a cycle of turns would outlast a spell of noise.
const MAX_BLOCK_POINTS: usize = 8;

#[derive(Clone)]
pub(crate) enum Engine {
    Ours(Config),
    /// It follows only the path, the network profile and `gc.expose`.
    Chromium(Config),
}

#[derive(Clone)]
pub(crate) struct Variant {
    pub(crate) info: VariantInfo,
    pub(crate) engine: Engine,
    /// What it adds to the page's query.
    pub(crate) params: Params,
    /// Its own version of the page.
    pub(crate) page: Option<Page>,
}

impl Variant {
    pub(crate) fn ours(
        name: &str,
        description: &str,
        config: Config,
        baseline: Option<String>,
    ) -> Self {
        let info = VariantInfo {
            name: name.into(),
            description: description.into(),
            baseline,
            peer: None,
            settings: Some(config.clone()),
        };
        Self { info, engine: Engine::Ours(config), params: Params::new(), page: None }
    }

    /// The same again under another name.
    pub(crate) fn control(&self) -> Self {
        let name = &self.info.name;
        let description = format!("`{name}` again: any difference between the two is noise");
        let info = VariantInfo {
            name: CONTROL.into(),
            description,
            baseline: Some(name.clone()),
            peer: None,
            ..self.info.clone()
        };
        Self { info, ..self.clone() }
    }

    pub(crate) fn path(&self) -> RenderPath {
        self.config().render_path
    }

    pub(crate) fn config(&self) -> &Config {
        let (Engine::Ours(config) | Engine::Chromium(config)) = &self.engine;
        config
    }

    /// All of it that Chromium can follow.
    fn for_chromium(&self) -> (RenderPath, &Params, NetworkProfile, bool) {
        (self.path(), &self.params, self.config().network_profile, self.config().gc_expose)
    }

    fn in_chromium(&self) -> Self {
        let (path, name) = (self.path(), &self.info.name);
        let (name, description) = if self.page.is_none()
            && self.for_chromium() == (path, &Params::new(), NetworkProfile::None, false)
        {
            (format!("chromium-{path}"), format!("Chromium on its {path} path"))
        } else {
            (
                format!("chromium-{name}"),
                format!("Chromium with the page and the link of `{name}`, and its own policies"),
            )
        };
        let info = VariantInfo { name, description, baseline: None, peer: None, settings: None };
        Self { info, engine: Engine::Chromium(self.config().clone()), ..self.clone() }
    }
}

/// One variant at one point, with a measurement from each process so far.
pub(crate) struct Cell {
    pub(crate) params: Params,
    pub(crate) variant: Variant,
    pub(crate) processes: Vec<Measurement>,
    /// Its share of the time that its rounds took.
    pub(crate) time_spent: Duration,
}

impl Cell {
    pub(crate) fn new(params: Params, variant: Variant) -> Self {
        Self { params, variant, processes: Vec::new(), time_spent: Duration::ZERO }
    }

    /// If any process gave up, the rest alone would make the variant look better than it is.
    pub(crate) fn skipped(&self) -> Option<&str> {
        self.processes.iter().find_map(|process| process.skipped.as_deref())
    }

    /// Whether its page logs further figures, beside its samples.
    pub(crate) fn has_own_figures(&self) -> bool {
        let mut details = self.processes.iter().flat_map(|process| &process.details);
        details.any(|detail| detail.metric.starts_with("figure."))
    }

    /// The bytes that its last process held, if that one took turns.
    pub(crate) fn memory_in_turns(&self) -> Option<u64> {
        self.processes.last()?.memory_in_turns
    }
}

pub(crate) struct Point {
    pub(crate) params: Params,
    pub(crate) cells: Vec<Cell>,
}

impl Point {
    pub(crate) fn new(params: Params, variants: impl IntoIterator<Item = Variant>) -> Self {
        let cells =
            variants.into_iter().map(|variant| Cell::new(params.clone(), variant)).collect();
        Self { params, cells }
    }

    pub(crate) fn measurements(&self) -> impl Iterator<Item = &Measurement> {
        self.cells.iter().flat_map(|cell| &cell.processes)
    }
}

/// The indices of points whose cells share their rounds. Most blocks are a single point.
pub(crate) type Block = Vec<usize>;

/// The index of a point, and that of a cell in it.
pub(crate) type CellPlace = (usize, usize);

pub(crate) struct Plan {
    pub(crate) protocol: Protocol,
    pub(crate) variants: Vec<Variant>,
    pub(crate) points: Vec<Point>,
    pub(crate) blocks: Vec<Block>,
    /// How many batches of rounds have been begun.
    pub(crate) looks: u32,
    pub(crate) warnings: Vec<String>,
}

impl Plan {
    pub(crate) fn new(
        experiment: &Experiment,
        bench: &Bench,
        machine: &Machine,
    ) -> Result<Self, Error> {
        let (spec, mut warnings) = (&experiment.spec, Vec::new());

        let mut variants = Vec::new();
        for variant in spec.variants.iter().filter(|variant| is_chosen(variant, bench)) {
            let own = variant.overrides().map_err(Error::BadInput)?;
            let baseline = variant
                .baseline
                .clone()
                .or(Some(spec.variants[0].name.clone()))
                .filter(|name| *name != variant.name);
            let config = own.then(&bench.overrides).config();
            require_real_clock(&config)?;
            variants.push(Variant {
                params: variant.params.clone(),
                page: experiment.variant_pages.get(&variant.name).map(|(page, _)| page.clone()),
                ..Variant::ours(&variant.name, &variant.description, config, baseline)
            });
        }
        if bench.overrides.changes_more_than_path() {
            warnings.push(format!(
                "Every variant ran with {}, so none is quite what its name says.",
                bench.overrides
            ));
        }
        if let Some(advice) = &machine.no_adapter
            && variants.extract_if(.., |variant| variant.path() == RenderPath::Hardware).count() > 0
        {
            warnings.push(format!("Only the software half ran, because {advice}."));
        }
        let Some(control) = variants.first().map(Variant::control) else {
            let cause = machine
                .no_adapter
                .as_ref()
                .map_or("none matches the options".into(), ToString::to_string);
            return Err(Error::bad_input(format!(
                "{} has no variant to run: {cause}",
                experiment.id()
            )));
        };
        let peers = match (&bench.chromium, &spec.kind) {
            (Some(_), ExperimentKind::Spans { .. }) => {
                warnings.push(
                    "Chromium was not run, since this experiment reads the lab's own trace.".into(),
                );
                Vec::new()
            }
            (Some(_), _) => add_peers(&mut variants),
            (None, _) => Vec::new(),
        };

        let with_peers = |ours: Vec<Variant>| {
            let is_needed = |peer: &&Variant| {
                ours.iter().any(|variant| variant.info.peer.as_ref() == Some(&peer.info.name))
            };
            [ours.clone(), peers.iter().filter(is_needed).cloned().collect()].concat()
        };
        let mut points = Vec::new();
        let (planned, left): (Vec<_>, Vec<_>) = spec::points(&spec.params)
            .into_iter()
            .partition(|point| bench.full || !spec.needs_full(point));
        if !left.is_empty() {
            warnings
                .push(format!("Left for --full: {}.", text::list(left.iter().map(text::point))));
        }
        for (index, params) in planned.into_iter().enumerate() {
            let control = index.is_multiple_of(CONTROL_SPACING).then(|| control.clone());
            points
                .push(Point::new(params, with_peers(variants.clone()).into_iter().chain(control)));
        }
        for extra in spec.extra.iter().filter(|extra| bench.includes(extra.when)) {
            let chosen = Vec::from_iter(
                variants
                    .iter()
                    .filter(|variant| extra.variants.contains(&variant.info.name))
                    .cloned(),
            );
            for params in spec::points(&extra.params) {
                if points.iter().all(|point| point.params != params) {
                    points.push(Point::new(params, with_peers(chosen.clone())));
                }
            }
        }
        let protocol = spec.full_protocol.filter(|_| bench.full).unwrap_or(spec.protocol);
        let (variants, blocks) = ([variants, peers, vec![control]].concat(), blocks(&points, spec));
        Ok(Self { protocol, variants, points, blocks, looks: 0, warnings })
    }

    pub(crate) fn cell(&self, (point, cell): CellPlace) -> &Cell {
        &self.points[point].cells[cell]
    }

    pub(crate) fn cells_in(&self, block: &Block) -> Vec<CellPlace> {
        let places = |&point: &usize| (0..self.points[point].cells.len()).map(move |i| (point, i));
        block.iter().flat_map(places).collect()
    }

    pub(crate) fn cells_mut(&mut self, places: &[CellPlace]) -> Vec<&mut Cell> {
        let all = self.points.iter_mut().enumerate().flat_map(|(point, Point { cells, .. })| {
            cells.iter_mut().enumerate().map(move |(index, cell)| ((point, index), cell))
        });
        all.filter(|(place, _)| places.contains(place)).map(|(_, cell)| cell).collect()
    }

    /// Each Chromium that has run.
    pub(crate) fn browsers(&self) -> impl Iterator<Item = &Browser> {
        self.points.iter().flat_map(Point::measurements).filter_map(|one| one.browser.as_ref())
    }

    pub(crate) fn process_count(&self) -> u64 {
        self.points.iter().map(|point| point.cells.len() as u64).sum::<u64>()
            * u64::from(self.protocol.processes)
    }
}

/// `--path` picks among variants that are defined by their path, and does not rename them.
fn is_chosen(variant: &spec::Variant, bench: &Bench) -> bool {
    let own_path = variant.overrides().ok().and_then(|own| own.path());
    let paths = own_path.zip(bench.overrides.path());
    bench.includes(variant.when) && paths.is_none_or(|(own, chosen)| own == chosen)
}

/// Whether `spec` has this variant at this point, and only the options of `bench` leave it out.
pub(crate) fn is_left_out(spec: &Spec, bench: &Bench, name: &str, point: &Params) -> bool {
    let Some(variant) = spec.variants.iter().find(|variant| variant.name == name) else {
        return false;
    };
    let has_point = |grid: &Params| spec::points(grid).contains(point);
    let in_grid = has_point(&spec.params).then(|| bench.full || !spec.needs_full(point));
    let extras = spec
        .extra
        .iter()
        .filter(|extra| extra.variants.contains(&variant.name) && has_point(&extra.params));
    // For each list that has the point, whether that is run.
    let lists = Vec::from_iter(extras.map(|extra| bench.includes(extra.when)).chain(in_grid));
    !lists.is_empty() && (!is_chosen(variant, bench) || !lists.contains(&true))
}

/// A claim that divides one point by another can be paired only if the two share their rounds.
fn blocks(points: &[Point], spec: &Spec) -> Vec<Block> {
    let mut blocks = Vec::from_iter((0..points.len()).map(|index| vec![index]));
    if let ExperimentKind::Decodes { .. } = spec.kind {
        // The encoded files are held for one point at a time.
        return blocks;
    }
    for claim in spec.claims.iter().filter(|claim| claim.is_across_points()) {
        let is_used =
            |&index: &usize| claim.ratios().any(|it| it.covers(&points[index].params, spec));
        let is_joined = |block: &Block| block.iter().any(is_used);
        let joined = Vec::from_iter(blocks.iter().filter(|it| is_joined(it)).flatten().copied());
        if (2..=MAX_BLOCK_POINTS).contains(&joined.len()) {
            blocks.retain(|block| !is_joined(block));
            blocks.push(joined);
        }
    }
    blocks.sort();
    blocks
}

pub(crate) fn require_real_clock(config: &Config) -> Result<(), Error> {
    match config.clock {
        ClockKind::Real => Ok(()),
        ClockKind::Virtual => {
            Err(Error::bad_input("nothing can be measured under clock=virtual; it is for `run`"))
        }
    }
}

/// Names each variant's peer, and returns the distinct peers.
fn add_peers(variants: &mut [Variant]) -> Vec<Variant> {
    let mut peers: Vec<Variant> = Vec::new();
    for variant in variants {
        let twin = peers.iter().position(|peer| {
            peer.page.is_none()
                && variant.page.is_none()
                && peer.for_chromium() == variant.for_chromium()
        });
        let index = twin.unwrap_or_else(|| {
            let mut peer = variant.in_chromium();
            peer.info.baseline = peers.first().map(|first| first.info.name.clone());
            peers.push(peer);
            peers.len() - 1
        });
        variant.info.peer = Some(peers[index].info.name.clone());
    }
    peers
}
