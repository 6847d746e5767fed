//! Runs experiments: point by point, with a fresh process for every measurement.

use std::time::{Duration, Instant};

use browserlab_session::{Options, Page, Session};

use crate::experiment::spec::Protocol;
use crate::measure::{self, DONE, Measurement};
use crate::plan::{Engine, Plan, Point, Variant};
use crate::results::Params;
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
        let runner = Runner { bench: self, session, experiment, page, protocol };

        for index in 0..plan.points.len() {
            let ran = runner.run_point(&mut plan.points[index], &mut results.machine, report);
            results.experiments.truncate(slot);
            results.experiments.push(analysis::of_experiment(
                experiment,
                &plan,
                picture.as_ref(),
                &results.machine,
            ));
            ran?;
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
}

impl Runner<'_> {
    /// How many rounds run depends on the time spent, never on whether a difference shows.
    fn run_point(
        &self,
        point: &mut Point,
        machine: &mut Machine,
        report: &mut impl FnMut(Progress),
    ) -> Result<(), Error> {
        let (started, budget) =
            (Instant::now(), Duration::from_millis(self.protocol.point_ms.into()));
        for round in 0.. {
            let is_planned = round < self.protocol.processes;
            if !is_planned && started.elapsed() / round * (round + 1) > budget {
                break;
            }
            point.run(1, |params, variant| {
                let what = format!(
                    "{} {} {}",
                    self.experiment.id(),
                    variant.info.name,
                    text::point(params)
                );
                if is_planned {
                    report(Progress::Starting(what.trim_end()));
                }
                self.measure(params, variant, what.trim_end(), machine)
            })?;
        }
        Ok(())
    }

    fn measure(
        &self,
        params: &Params,
        variant: &Variant,
        what: &str,
        machine: &mut Machine,
    ) -> Result<Measurement, Error> {
        let Protocol { runs, calls, run_ms, timeout_s, .. } = self.protocol;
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

        let mut options = Options::default();
        options.click.clone_from(&self.experiment.spec.click);
        options.wait_for = Some(DONE.into());
        options.timeout = Duration::from_secs(timeout_s.into());
        match (&variant.engine, &self.bench.chromium) {
            (Engine::Ours(config), _) => {
                options.config = config.clone();
                measure::experiment(self.session, &page, &options, what)
            }
            (Engine::Chromium(path), Some(chromium)) => {
                options.config.render_path = *path;
                chromium.measure(self.session, &page, &options, what, machine)
            }
            (Engine::Chromium(_), None) => {
                unreachable!("a plan has peers only when there is a browser")
            }
        }
    }
}
