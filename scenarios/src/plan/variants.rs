//! Which variants an experiment runs: its own, the control, and their peers in Chromium.

use browserlab_protocol::{Config, NetworkProfile, RenderPath};
use browserlab_session::Page;

use super::require_real_clock;
use crate::experiment::kind::ExperimentKind;
use crate::experiment::spec::{self, Spec};
use crate::results::{CONTROL, Params, VariantInfo};
use crate::{Bench, Error, Experiment, Machine, text};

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

/// All that an experiment may run at a point.
pub(super) struct Variants {
    ours: Vec<Variant>,
    peers: Vec<Variant>,
    pub(super) control: Variant,
}

impl Variants {
    /// Those of our engine that can run here, the control, and with `--vs` their peers in Chromium.
    pub(super) fn choose(
        experiment: &Experiment,
        bench: &Bench,
        machine: &Machine,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let mut ours = chosen_variants(experiment, bench, warnings)?;
        drop_those_that_need_a_gpu(&mut ours, machine, warnings);
        let control = ours.first().ok_or_else(|| nothing_to_run(experiment, machine))?.control();
        let peers = choose_peers(&mut ours, &experiment.spec, bench, warnings);
        Ok(Self { ours, peers, control })
    }

    /// In the order that results list them.
    pub(super) fn into_list(self) -> Vec<Variant> {
        [self.ours, self.peers, vec![self.control]].concat()
    }

    /// Those of ours that are `wanted`, and then their peers.
    pub(super) fn with_peers(&self, wanted: impl Fn(&Variant) -> bool) -> Vec<Variant> {
        let ours = self.ours.iter().filter(|variant| wanted(variant));
        let is_needed = |peer: &&Variant| {
            ours.clone().any(|variant| variant.info.peer.as_ref() == Some(&peer.info.name))
        };
        ours.clone().chain(self.peers.iter().filter(is_needed)).cloned().collect()
    }
}

/// The experiment's variants that the options of `bench` leave in, with its settings on top of theirs.
fn chosen_variants(
    experiment: &Experiment,
    bench: &Bench,
    warnings: &mut Vec<String>,
) -> Result<Vec<Variant>, Error> {
    let listed = &experiment.spec.variants;
    let mut variants = Vec::new();
    for variant in listed.iter().filter(|variant| is_chosen(variant, bench)) {
        let config = variant.overrides().map_err(Error::BadInput)?.then(&bench.overrides).config();
        require_real_clock(&config)?;
        let baseline = variant.baseline.as_ref().unwrap_or(&listed[0].name);
        let baseline = (*baseline != variant.name).then(|| baseline.clone());
        variants.push(Variant {
            params: variant.params.clone(),
            page: experiment.variant_pages.get(&variant.name).map(|(page, _)| page.clone()),
            ..Variant::ours(&variant.name, &variant.description, config, baseline)
        });
    }
    if bench.overrides.changes_more_than_path() {
        let overrides = &bench.overrides;
        warnings.push(format!(
            "Every variant ran with {overrides}, so none is quite what its name says."
        ));
    }
    Ok(variants)
}

/// It drops none if the machine has an adapter.
fn drop_those_that_need_a_gpu(
    variants: &mut Vec<Variant>,
    machine: &Machine,
    warnings: &mut Vec<String>,
) {
    let Some(advice) = &machine.no_adapter else { return };
    let count = variants.len();
    variants.retain(|variant| variant.path() != RenderPath::Hardware);
    if variants.len() < count {
        warnings.push(format!("Only the software half ran, because {advice}."));
    }
}

fn nothing_to_run(experiment: &Experiment, machine: &Machine) -> Error {
    let cause = match &machine.no_adapter {
        Some(advice) => advice.to_string(),
        None => "none matches the options".into(),
    };
    Error::bad_input(format!("{} has no variant to run: {cause}", experiment.id()))
}

fn choose_peers(
    ours: &mut [Variant],
    spec: &Spec,
    bench: &Bench,
    warnings: &mut Vec<String>,
) -> Vec<Variant> {
    match (&bench.chromium, &spec.kind) {
        (None, _) => Vec::new(),
        (Some(_), ExperimentKind::Spans { spans, .. }) if !spans.are_in_chromium() => {
            warnings.push(
                "Chromium was not run, since this experiment reads the lab's own trace.".into(),
            );
            Vec::new()
        }
        (Some(_), _) => {
            let (threaded, unthreaded): (Vec<_>, Vec<_>) =
                ours.iter_mut().partition(|variant| variant.config().compositor_threaded);
            if !unthreaded.is_empty() {
                let names =
                    text::list(unthreaded.iter().map(|variant| format!("`{}`", variant.info.name)));
                warnings.push(format!("Chromium cannot follow `compositor.threaded=false`, so it was not run for {names}."));
            }
            add_peers(threaded)
        }
    }
}

/// `--path` picks among variants that are defined by their path, and does not rename them.
pub(super) fn is_chosen(variant: &spec::Variant, bench: &Bench) -> bool {
    let own_path = variant.overrides().ok().and_then(|own| own.path());
    let paths = own_path.zip(bench.overrides.path());
    bench.includes(variant.when) && paths.is_none_or(|(own, chosen)| own == chosen)
}

/// Names each variant's peer, and returns the distinct peers.
fn add_peers(variants: Vec<&mut Variant>) -> Vec<Variant> {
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
