//! What one setting costs on any page.

use browserlab_protocol::{Config, RenderPath, Setting};
use browserlab_session::{End, Options, Page, Session};

use crate::measure::{self, Detail, Measurement, milliseconds};
use crate::plan::{Cell, Point, Variant, require_real_clock};
use crate::results::Params;
use crate::{Error, Progress, Results, analysis, rounds};

/// A page, and the values of one setting to run it under.
pub struct Comparison {
    name: String,
    /// The settings that differ between the variants.
    keys: Vec<String>,
    page: Page,
    options: Options,
    /// The variants, with all that has been measured of them.
    point: Point,
    looks: u32,
}

impl Comparison {
    /// `vary` is `KEY=A,B[,...]`. `name` is what to call the page.
    pub fn new(name: &str, page: Page, options: Options, vary: &str) -> Result<Self, Error> {
        let malformed = || {
            Error::bad_input(format!(
                "--vary takes a setting and two or more different values, such as readback.convert=simd,scalar, not `{vary}`"
            ))
        };
        let (key, values) = vary.split_once('=').ok_or_else(malformed)?;
        let mut variants: Vec<Variant> = Vec::new();
        for value in values.split(',') {
            let mut config = options.config.clone();
            config.set(key, value).map_err(Error::bad_input)?;
            require_real_clock(&config)?;
            if variants.iter().any(|variant| variant.info.settings.as_ref() == Some(&config)) {
                return Err(malformed());
            }
            let baseline = variants.first().map(|first| first.info.name.clone());
            variants.push(Variant::ours(
                &format!("{}={}", key.trim(), value.trim()),
                "",
                config,
                baseline,
            ));
        }
        if variants.len() < 2 {
            return Err(malformed());
        }
        variants.push(variants[0].control());
        let (keys, point) = (vec![key.trim().into()], Point::new(Params::new(), variants));
        Ok(Self { name: name.into(), keys, page, options, point, looks: 0 })
    }

    /// The settings of `options`, called `current`, against `previous`.
    pub fn against(
        name: &str,
        page: Page,
        options: Options,
        previous: Config,
    ) -> Result<Self, Error> {
        let current = options.config.clone();
        [&previous, &current].into_iter().try_for_each(require_real_clock)?;
        let differs =
            |setting: &&Setting| setting.value_in(&current) != setting.value_in(&previous);
        let keys =
            Vec::from_iter(Config::SETTINGS.iter().filter(differs).map(|one| one.key.into()));
        let [was, is] = [(&previous, &current), (&current, &previous)]
            .map(|(config, other)| config.changes_from(other).join(", "));
        let first = Variant::ours("previous", &was, previous, None);
        let second = Variant::ours("current", &is, current, Some(first.info.name.clone()));
        let point = Point::new(Params::new(), [first.clone(), second, first.control()]);
        Ok(Self { name: name.into(), keys, page, options, point, looks: 0 })
    }

    /// Runs the page in `processes` more fresh processes for each value, and adds the outcome of all
    /// so far to `results`. After an error, `results` still holds the rows that were finished.
    pub fn run(
        &mut self,
        session: &Session,
        processes: u32,
        results: &mut Results,
        mut report: impl FnMut(Progress),
    ) -> Result<(), Error> {
        let variants = Vec::from_iter(self.point.cells.iter().map(|cell| cell.variant.clone()));
        report(Progress::Planned(variants.len() as u64 * u64::from(processes + 1)));
        self.looks += 1;
        let mut run_round = |point: &mut Point| {
            let measure =
                |cell: &Cell, _| measure(session, &self.page, &self.options, &cell.variant);
            let starting = |cell: &Cell| report(Progress::Starting(&cell.variant.info.name));
            rounds::run_round(point.cells.iter_mut().collect(), self.looks, &measure, starting)
        };
        // One round that is thrown away fills the caches of the disk and the shader compiler.
        let warmed_up = run_round(&mut Point::new(Params::new(), variants));
        let ran =
            warmed_up.and_then(|()| (0..processes).try_for_each(|_| run_round(&mut self.point)));
        let warnings = self.keys.iter().filter_map(|key| self.why_pointless(key));
        let mut outcome = analysis::of_comparison(&self.name, &self.point, &results.machine);
        outcome.warnings.extend(warnings);
        results.experiments.push(outcome);
        results.complete = ran.is_ok();
        ran
    }

    /// Without this, a setting that never came into play would seem to cost nothing.
    fn why_pointless(&self, key: &str) -> Option<String> {
        let needs_gpu = key.starts_with("canvas.")
            || key.starts_with("tiles.")
            || matches!(key, "readback.overlap" | "readback.strip_kib");
        let is_in_software =
            self.point.cells.iter().all(|cell| cell.variant.path() == RenderPath::Software);
        let cause = if needs_gpu && is_in_software {
            "acts only on the hardware path: add --path hardware"
        } else if key.starts_with("readback.")
            && self.point.measurements().all(|measurement| measurement.backends.is_empty())
        {
            "acts on getImageData, which this page never called"
        } else if key.starts_with("trace.") {
            "changes what the stages are made from, so only the time from start to end compares"
        } else {
            return None;
        };
        Some(format!("`{key}` {cause}."))
    }
}

fn measure(
    session: &Session,
    page: &Page,
    options: &Options,
    variant: &Variant,
) -> Result<Measurement, Error> {
    let mut options = options.clone();
    options.config = variant.config().clone();
    let (recording, mut measurement) =
        measure::record(session, page, &options, &variant.info.name, |_| {})?;
    if recording.outcome == Ok(End::StillBusy) {
        let warning = "The page was still busy when --duration ended, so a faster setting may simply have done more work. Use --wait-for to compare equal work.";
        measurement.warnings.insert(warning.into());
    }
    measurement.stages =
        recording.stages.iter().map(|(&stage, &time)| (stage, milliseconds(time))).collect();
    measurement.wall_ms = Some(milliseconds(recording.wall_time));
    measurement.details.push(Detail::evictions(recording.collections.evictions));
    measurement.value = measurement.stages.values().sum();
    Ok(measurement)
}
