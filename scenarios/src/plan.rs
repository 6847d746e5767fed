//! What an experiment will run: which variants, at which points.

use browserlab_protocol::{ClockKind, Config, NetworkProfile, RenderPath};

use crate::experiment::spec::{self, Measure, Protocol, When};
use crate::measure::Measurement;
use crate::results::{CONTROL, Params, VariantInfo};
use crate::{Bench, Error, Experiment, Machine, text};

/// In a long sweep, the control runs at every so many points.
const CONTROL_SPACING: usize = 4;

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
        Self { info, engine: Engine::Ours(config), params: Params::new() }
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
        let (name, description) = if self.for_chromium()
            == (path, &Params::new(), NetworkProfile::None, false)
        {
            (format!("chromium-{path}"), format!("Chromium on its {path} path"))
        } else {
            (
                format!("chromium-{name}"),
                format!("Chromium with the page and the link of `{name}`, and its own policies"),
            )
        };
        let info = VariantInfo { name, description, baseline: None, peer: None, settings: None };
        Self { info, engine: Engine::Chromium(self.config().clone()), params: self.params.clone() }
    }
}

/// One variant at one point, with a measurement from each process so far.
pub(crate) struct Cell {
    pub(crate) variant: Variant,
    pub(crate) processes: Vec<Measurement>,
}

impl Cell {
    /// If any process gave up, the rest alone would make the variant look better than it is.
    pub(crate) fn skipped(&self) -> Option<&str> {
        self.processes.iter().find_map(|process| process.skipped.as_deref())
    }
}

pub(crate) struct Point {
    pub(crate) params: Params,
    pub(crate) cells: Vec<Cell>,
}

impl Point {
    pub(crate) fn new(params: Params, variants: impl IntoIterator<Item = Variant>) -> Self {
        Self {
            params,
            cells: variants
                .into_iter()
                .map(|variant| Cell { variant, processes: Vec::new() })
                .collect(),
        }
    }

    pub(crate) fn measurements(&self) -> impl Iterator<Item = &Measurement> {
        self.cells.iter().flat_map(|cell| &cell.processes)
    }

    /// Gives every cell one new process in each round, in an order that is shuffled each time, so
    /// that a change in the machine's mood falls on all of them alike.
    pub(crate) fn run(
        &mut self,
        rounds: u32,
        mut measure: impl FnMut(&Params, &Variant) -> Result<Measurement, Error>,
    ) -> Result<(), Error> {
        for index in self.shuffled(rounds) {
            let cell = &mut self.cells[index];
            if cell.skipped().is_none() {
                cell.processes.push(measure(&self.params, &cell.variant)?);
            }
        }
        Ok(())
    }

    /// The cells of `rounds` rounds by index, each round in a new order.
    pub(crate) fn shuffled(&self, rounds: u32) -> Vec<usize> {
        let round = |_| {
            let mut order = Vec::from_iter(0..self.cells.len());
            fastrand::shuffle(&mut order);
            order
        };
        (0..rounds).flat_map(round).collect()
    }
}

pub(crate) struct Plan {
    pub(crate) protocol: Protocol,
    pub(crate) variants: Vec<Variant>,
    pub(crate) points: Vec<Point>,
    pub(crate) warnings: Vec<String>,
}

impl Plan {
    pub(crate) fn new(
        experiment: &Experiment,
        bench: &Bench,
        machine: &Machine,
    ) -> Result<Self, Error> {
        let (spec, mut warnings) = (&experiment.spec, Vec::new());
        let applies = |when| match when {
            When::Always => true,
            When::Full => bench.full,
            When::Vs => bench.chromium.is_some(),
            When::Image => bench.picture.is_some(),
        };

        let mut variants = Vec::new();
        for variant in spec.variants.iter().filter(|variant| applies(variant.when)) {
            let own = variant.overrides().map_err(Error::BadInput)?;
            // `--path` picks among variants that are defined by their path, and does not rename them.
            if own.path().zip(bench.overrides.path()).is_none_or(|(own, chosen)| own == chosen) {
                let baseline = variant
                    .baseline
                    .clone()
                    .or(Some(spec.variants[0].name.clone()))
                    .filter(|name| *name != variant.name);
                let config = own.then(&bench.overrides).config();
                require_real_clock(&config)?;
                variants.push(Variant {
                    params: variant.params.clone(),
                    ..Variant::ours(&variant.name, &variant.description, config, baseline)
                });
            }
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
        let peers = match (&bench.chromium, spec.measure) {
            (Some(_), Measure::Spans) => {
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
        for extra in spec.extra.iter().filter(|extra| applies(extra.when)) {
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
        Ok(Self { protocol, variants: [variants, peers, vec![control]].concat(), points, warnings })
    }

    pub(crate) fn process_count(&self) -> u64 {
        self.points.iter().map(|point| point.cells.len() as u64).sum::<u64>()
            * u64::from(self.protocol.processes)
    }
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
        let twin = peers.iter().position(|peer| peer.for_chromium() == variant.for_chromium());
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
