//! Runs one process of an experiment, in our engine or in Chromium.

use std::time::Duration;

use browserlab_remote::Server;
use browserlab_session::{Options, Page, Session, Turnstile};

use crate::encoded::Files;
use crate::experiment::spec::{Measure, Protocol};
use crate::measure::{self, DONE, Detail, Launcher, Measurement, SKIP};
use crate::plan::{Cell, Engine};
use crate::results::Params;
use crate::{Bench, Error, Experiment, Machine, Picture, text};

/// All that the processes of one experiment share.
pub(crate) struct Runner<'a> {
    bench: &'a Bench,
    pub(crate) session: &'a Session,
    pub(crate) experiment: &'a Experiment,
    machine: Machine,
    protocol: Protocol,
    pub(crate) picture: Option<Picture>,
    pub(crate) page: Page,
    launcher: Option<Launcher>,
    files: Option<Files<'a>>,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(
        bench: &'a Bench,
        session: &'a Session,
        experiment: &'a Experiment,
        protocol: Protocol,
        machine: Machine,
    ) -> Result<Self, Error> {
        let spec = &experiment.spec;
        let picture = match (&bench.picture, spec.picture) {
            (None, Some(size)) => Some(Picture::generate(size)?),
            (picture, _) => picture.clone(),
        };
        let page = with_picture(&experiment.page, picture.as_ref());
        let is_launched = spec.measure == Measure::Launch;
        let launcher = is_launched.then(|| Launcher::new(session, experiment)).transpose()?;
        let files = spec.encoded.then(|| Files::new(bench.picture.as_ref()));
        Ok(Self { bench, session, experiment, machine, protocol, picture, page, launcher, files })
    }

    /// Such as `canvas-size hardware side=276`.
    pub(crate) fn describe(&self, cell: &Cell) -> String {
        let (id, name) = (self.experiment.id(), &cell.variant.info.name);
        format!("{id} {name} {}", text::point(&cell.params)).trim_end().into()
    }

    pub(crate) fn measure(
        &self,
        cell: &Cell,
        turnstile: Option<Turnstile>,
    ) -> Result<Measurement, Error> {
        let query = self.query(cell);
        let pairs = query.iter().map(|(name, value)| (name.as_str(), text::plain(value)));
        let page = cell.variant.page.as_ref().unwrap_or(&self.experiment.page);
        let mut page = with_picture(page, self.picture.as_ref()).with_query(pairs);
        if self.experiment.spec.server {
            page = match Server::start_for(self.session, page) {
                Ok(page) => page,
                Err(why) => return Ok(Measurement::skipped(why.to_string())),
            };
        }
        let Some(files) = &self.files else {
            return self.measure_page(&page, cell, turnstile);
        };
        let file = files.get(&query)?;
        let (size, page) = (Detail::file_size(file.len()), page.with_file("picture", file));
        let mut measurement = self.measure_page(&page, cell, turnstile)?;
        measurement.details.insert(0, size);
        Ok(measurement)
    }

    fn query(&self, cell: &Cell) -> Params {
        let Protocol { runs, calls, run_ms, .. } = self.protocol;
        let protocol = [("runs", runs), ("calls", calls), ("run_ms", run_ms)];
        let mut query = cell.params.clone();
        query.extend(cell.variant.params.clone());
        query.extend(protocol.map(|(name, value)| (name.into(), value.into())));
        query
    }

    fn measure_page(
        &self,
        page: &Page,
        cell: &Cell,
        turnstile: Option<Turnstile>,
    ) -> Result<Measurement, Error> {
        let (session, spec, what) = (self.session, &self.experiment.spec, &self.describe(cell));
        let mut options = Options::default();
        options.click.clone_from(&spec.click);
        options.wait_for = vec![DONE.into(), SKIP.into()];
        options.timeout = Duration::from_secs(self.protocol.timeout_s.into());
        options.config =
            spec.config_at(&cell.params, cell.variant.config().clone()).map_err(Error::BadInput)?;
        // A load is timed from its very start, so it cannot wait for a turn on the way.
        options.turnstile = turnstile.filter(|_| spec.measure.has_calls());

        match (&cell.variant.engine, &self.bench.chromium, &self.launcher) {
            (Engine::Chromium(_), Some(chromium), _) => {
                chromium.measure(session, page, &options, spec, what, &self.machine)
            }
            (.., Some(launcher)) => launcher.measure(session, &options, what),
            _ => match spec.measure {
                Measure::Load => measure::load(session, page, &options, what),
                Measure::Spans => measure::spans(session, page, &options, spec, what),
                _ if spec.encoded => measure::decodes(session, page, &options, spec, what),
                _ => measure::experiment(session, page, &options, spec, what),
            },
        }
    }
}

fn with_picture(page: &Page, picture: Option<&Picture>) -> Page {
    match picture {
        Some(picture) => page.clone().with_file("picture", picture.file.clone()),
        None => page.clone(),
    }
}
