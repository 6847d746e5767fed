//! Runs experiments: point by point, with a fresh process for every measurement.

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use browserlab_remote::Server;
use browserlab_session::{Failure, Options, Page, Session};

use crate::encoded::{self, Files};
use crate::experiment::spec::{Measure, Protocol};
use crate::measure::{self, DONE, Detail, Launcher, Measurement};
use crate::plan::{Engine, Plan, Point, Variant};
use crate::results::{Outcome, Params};
use crate::{Chromium, Error, Experiment, Machine, Overrides, Picture, Results, analysis, text};

/// How far a run has come.
#[derive(Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// It will start this many processes, and more where they are cheap.
    Planned(u64),
    /// It is starting the next of those, for this.
    Starting(&'a str),
    /// More rows are finished.
    Checkpoint(&'a Results),
    /// There are rows of a point that will get more processes. Only a live bench tells of these.
    Interim(&'a Results),
}

/// How to run experiments.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Bench {
    /// Follow each experiment's full protocol.
    pub full: bool,
    /// Run the same pages in this browser too.
    pub chromium: Option<Chromium>,
    /// Use this instead of a generated picture.
    pub picture: Option<Picture>,
    /// Settings for every variant.
    pub overrides: Overrides,
    /// Analyse after every round, for someone who is watching.
    pub live: bool,
}

impl Bench {
    /// Adds the outcome of each experiment to `results`. After an error, `results` still holds
    /// the rows that were finished.
    pub fn run(
        &self,
        session: &Session,
        experiments: &[Experiment],
        results: &mut Results,
        mut report: impl FnMut(Progress),
    ) -> Result<(), Error> {
        let fit = |experiment: &Experiment| match &self.picture {
            Some(picture) if experiment.spec.encoded => encoded::fit_to(experiment, picture),
            _ => Ok(experiment.clone()),
        };
        let experiments = experiments.iter().map(fit).collect::<Result<Vec<_>, _>>()?;
        let plans =
            experiments.iter().map(|experiment| Plan::new(experiment, self, &results.machine));
        let plans = plans.collect::<Result<Vec<_>, _>>()?;
        report(Progress::Planned(plans.iter().map(Plan::process_count).sum()));
        for (experiment, plan) in experiments.iter().zip(plans) {
            self.run_one(session, experiment, plan, results, &mut report)?;
        }
        results.complete = true;
        Ok(())
    }

    fn run_one(
        &self,
        session: &Session,
        experiment: &Experiment,
        mut plan: Plan,
        results: &mut Results,
        report: &mut impl FnMut(Progress),
    ) -> Result<(), Error> {
        let picture = match (&self.picture, experiment.spec.picture) {
            (None, Some(size)) => Some(Picture::generate(size)?),
            (picture, _) => picture.clone(),
        };
        let page = picture.iter().fold(experiment.page.clone(), |page, picture| {
            page.with_file("picture", picture.file.clone())
        });
        let (protocol, slot) = (plan.protocol, results.experiments.len());
        let is_launched = experiment.spec.measure == Measure::Launch;
        let launcher = is_launched.then(|| Launcher::new(session, experiment)).transpose()?;
        let files = experiment.spec.encoded.then(|| Files::new(self.picture.as_ref()));
        let illustration = experiment.spec.illustration.as_ref().map(|wanted| {
            measure::illustrate(session, &page, plan.variants[0].config(), wanted, experiment.id())
        });
        let illustration = illustration.transpose()?;
        let runner = Runner { bench: self, session, experiment, page, protocol, launcher, files };

        for index in 0..plan.points.len() {
            let started = Instant::now();
            for round in 0.. {
                let point = &mut plan.points[index];
                let goes_on = runner.run_round(point, round, started, &mut results.machine, report);
                let is_watched = self.live && round < protocol.processes;
                if matches!(goes_on, Ok(true)) && !is_watched {
                    continue;
                }
                let outcome =
                    analysis::of_experiment(experiment, &plan, picture.as_ref(), &results.machine);
                results.experiments.truncate(slot);
                results.experiments.push(Outcome { illustration: illustration.clone(), ..outcome });
                if !goes_on? {
                    break;
                }
                report(Progress::Interim(results));
            }
            report(Progress::Checkpoint(results));
        }
        Ok(())
    }
}

struct Runner<'a> {
    bench: &'a Bench,
    session: &'a Session,
    experiment: &'a Experiment,
    page: Page,
    protocol: Protocol,
    launcher: Option<Launcher>,
    files: Option<Files<'a>>,
}

impl Runner<'_> {
    /// Returns whether the point, which began at `started`, gets another. That depends on the time
    /// spent, never on whether a difference shows.
    fn run_round(
        &self,
        point: &mut Point,
        round: u32,
        started: Instant,
        machine: &mut Machine,
        report: &mut impl FnMut(Progress),
    ) -> Result<bool, Error> {
        let Protocol { processes, point_ms, stagger_ms, .. } = self.protocol;
        if stagger_ms > 0 {
            return self.run_staggered(point, machine, report).map(|()| false);
        }
        point.run(1, |params, variant| {
            let what = self.describe(params, variant);
            if round < processes {
                report(Progress::Starting(&what));
            }
            self.measure(params, variant, &what, machine)
        })?;
        let (done, budget) = (round + 1, Duration::from_millis(point_ms.into()));
        Ok(done < processes || started.elapsed() / done * (done + 1) <= budget)
    }

    /// For processes that may be long and nearly always idle. Only those are overlapped: a short
    /// one, whose work would suffer most, is over before the next starts.
    fn run_staggered(
        &self,
        point: &mut Point,
        machine: &mut Machine,
        report: &mut impl FnMut(Progress),
    ) -> Result<(), Error> {
        let finished = thread::scope(|scope| {
            let order = point.shuffled(self.protocol.processes).into_iter();
            let running =
                Vec::from_iter(order.take_while(|_| !self.session.is_interrupted()).map(|index| {
                    let (params, variant) = (&point.params, &point.cells[index].variant);
                    let (what, mut seen) = (self.describe(params, variant), machine.clone());
                    report(Progress::Starting(&what));
                    let (is_running, ended) = mpsc::channel::<()>();
                    let running = scope.spawn(move || {
                        let _closes_when_done = is_running;
                        (index, self.measure(params, variant, &what, &mut seen), seen)
                    });
                    let _ =
                        ended.recv_timeout(Duration::from_millis(self.protocol.stagger_ms.into()));
                    running
                }));
            let join = |thread: thread::ScopedJoinHandle<_>| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            Vec::from_iter(running.into_iter().map(join))
        });
        let mut outcome = Ok(());
        for (index, measurement, seen) in finished {
            if seen.chromium.is_some() {
                *machine = seen;
            }
            outcome = outcome.and(measurement.map(|one| point.cells[index].processes.push(one)));
        }
        if self.session.is_interrupted() {
            return Err(Error::Page {
                what: self.experiment.id().into(),
                failure: Failure::Interrupted,
            });
        }
        outcome
    }

    fn describe(&self, params: &Params, variant: &Variant) -> String {
        let (id, name) = (self.experiment.id(), &variant.info.name);
        format!("{id} {name} {}", text::point(params)).trim_end().into()
    }

    fn measure(
        &self,
        params: &Params,
        variant: &Variant,
        what: &str,
        machine: &mut Machine,
    ) -> Result<Measurement, Error> {
        let Protocol { runs, calls, run_ms, .. } = self.protocol;
        let mut query = params.clone();
        query.extend(variant.params.clone());
        query.extend(
            [("runs", runs), ("calls", calls), ("run_ms", run_ms)]
                .map(|(name, value)| (name.into(), value.into())),
        );
        let page = self
            .page
            .clone()
            .with_query(query.iter().map(|(name, value)| (name.as_str(), text::plain(value))));
        let page = match self.experiment.spec.server {
            true => match Server::start_for(self.session, page) {
                Ok(page) => page,
                Err(why) => {
                    return Ok(Measurement {
                        skipped: Some(why.to_string()),
                        ..Default::default()
                    });
                }
            },
            false => page,
        };
        let Some(files) = &self.files else {
            return self.measure_page(&page, params, variant, what, machine);
        };
        let file = files.get(&query)?;
        let (size, page) = (Detail::file_size(file.len()), page.with_file("picture", file));
        let mut measurement = self.measure_page(&page, params, variant, what, machine)?;
        measurement.details.insert(0, size);
        Ok(measurement)
    }

    fn measure_page(
        &self,
        page: &Page,
        params: &Params,
        variant: &Variant,
        what: &str,
        machine: &mut Machine,
    ) -> Result<Measurement, Error> {
        let mut options = Options::default();
        options.click.clone_from(&self.experiment.spec.click);
        options.wait_for = Some(DONE.into());
        options.timeout = Duration::from_secs(self.protocol.timeout_s.into());
        let (session, spec) = (self.session, &self.experiment.spec);
        options.config =
            spec.config_at(params, variant.config().clone()).map_err(Error::BadInput)?;
        let peer =
            self.bench.chromium.as_ref().filter(|_| matches!(variant.engine, Engine::Chromium(_)));
        let Some(chromium) = peer else {
            return match (&self.launcher, spec.measure) {
                (Some(launcher), _) => launcher.measure(session, &options, what),
                (None, Measure::Load) => measure::load(session, page, &options, what),
                (None, Measure::Spans) => measure::spans(session, page, &options, spec, what),
                (None, _) if spec.encoded => measure::decodes(session, page, &options, spec, what),
                (None, _) => measure::experiment(session, page, &options, spec, what),
            };
        };
        let measured = match (&self.launcher, spec.measure) {
            (Some(launcher), _) => chromium.launch(session, &launcher.page, &options, machine),
            (None, Measure::Load) => chromium.load(session, page, &options, machine),
            (None, _) => return chromium.measure(session, page, &options, spec, what, machine),
        };
        measured.map_err(|error| chromium.explain(&error, &options, what))
    }
}
