//! From measurements to rows, ratios, verdicts and sentences.

mod claims;
pub(crate) mod delivery;
mod findings;
mod races;
mod references;

use std::collections::{BTreeMap, BTreeSet};

use browserlab_protocol::RenderPath;
use browserlab_trace::Stage;

use crate::experiment::spec::{self, Measure, Protocol, Spec};
use crate::measure::{Detail, Measurement};
use crate::plan::{Cell, Engine, Plan, Point};
use crate::results::{
    Axis, CONTROL, Contrast, Outcome, PEAK_MEMORY, Params, Row, WALL_TIME, product_of, stage_metric,
};
use crate::stats::{self, MIN_PROCESSES};
use crate::{Experiment, Machine, Picture, text};

/// If two identical variants cannot be pinned closer than this, the machine is too noisy.
const MAX_CONTROL_REACH: f64 = 0.2;

pub(crate) fn of_experiment(
    experiment: &Experiment,
    plan: &Plan,
    picture: Option<&Picture>,
    machine: &Machine,
) -> Outcome {
    let spec = &experiment.spec;
    let threshold = plan.variants.iter().find_map(|variant| match &variant.engine {
        Engine::Ours(config) if config.render_path == RenderPath::Hardware => {
            Some(config.canvas_min_accelerated_pixels)
        }
        _ => None,
    });
    let mut outcome = Outcome {
        id: experiment.id().into(),
        title: experiment.title().into(),
        description: spec.description.clone(),
        method: method(plan, spec, picture),
        measure: spec.measure,
        metric: spec.metric.clone(),
        unit: spec.unit.clone(),
        axis: axis(spec, threshold.filter(|pixels| *pixels > 0)),
        variants: plan.variants.iter().map(|variant| variant.info.clone()).collect(),
        warnings: plan.warnings.clone(),
        ..Outcome::default()
    };
    add_measurements(&mut outcome, &plan.points);
    let is_missing = |name: &&String| {
        !outcome.rows.is_empty()
            && outcome.rows.iter().all(|row| row.metric != format!("figure.{name}"))
    };
    let missing = Vec::from_iter(
        spec.figures
            .keys()
            .filter(is_missing)
            .map(|name| format!("No variant logged `FIGURE {name} <number>` in every process.")),
    );
    outcome.warnings.extend(missing);
    references::add(&mut outcome, spec);
    delivery::add_rows(&mut outcome);
    outcome.claims = spec.claims.iter().map(|claim| claims::judge(claim, spec, &outcome)).collect();
    outcome.findings = findings::of_experiment(&outcome, races::findings(&outcome, spec), machine);
    outcome.findings.extend(delivery::advice(&outcome, spec).unwrap_or_default());
    outcome
}

pub(crate) fn of_comparison(page_name: &str, point: Point, machine: &Machine) -> Outcome {
    let processes = point.cells.iter().map(|cell| cell.processes.len()).min().unwrap_or(0);
    let mut outcome = Outcome {
        id: "compare".into(),
        title: format!("What one setting costs on {page_name}"),
        description: "The time that the renderer's main thread was busy or blocked, over the page's whole life.".into(),
        method: format!("After one round that was thrown away, each value ran in {processes} fresh processes, interleaved in random order."),
        metric: "total".into(),
        unit: "ms".into(),
        variants: point.cells.iter().map(|cell| cell.variant.info.clone()).collect(),
        ..Outcome::default()
    };
    add_measurements(&mut outcome, &[point]);
    outcome.differences = differences(&outcome);
    outcome.findings = findings::of_comparison(&outcome, machine);
    outcome
}

fn method(plan: &Plan, spec: &Spec, picture: Option<&Picture>) -> String {
    let Protocol { processes, runs, calls, run_ms, stagger_ms, .. } = plan.protocol;
    // A page that does not mark its runs may not be following the protocol at all.
    let mut measurements = plan.points.iter().flat_map(Point::measurements);
    let contribution = match (
        measurements.any(|measurement| !measurement.stages.is_empty()),
        run_ms,
    ) {
        _ if spec.measure == Measure::Spans => format!(
            "reports the time in {} per call, over {} calls",
            text::list(spec.spans.clone()),
            u64::from(runs) * u64::from(calls)
        ),
        _ if spec.measure == Measure::Load => {
            "reports the time from the request for the page to a PNG of it after `load`".into()
        }
        _ if spec.measure == Measure::Launch => {
            "reports the time from its start to a PNG of the page after `load`, and its memory then"
                .into()
        }
        (false, _) => "reports the median of the samples that its page logged".into(),
        (true, _) if calls == 1 => format!("warms up, then reports the median of {runs} calls"),
        (true, 0) => format!("warms up, then reports the median of {runs} runs of {calls} calls"),
        (true, _) => format!(
            "warms up, then reports the median of {runs} runs of up to {calls} calls or about {run_ms} ms"
        ),
    };
    let picture = picture
        .map(|picture| format!(" The picture was {}.", picture.description))
        .unwrap_or_default();
    let overlap = match stagger_ms {
        0 => String::new(),
        _ => format!(" Any that took over {stagger_ms} ms overlapped with the next."),
    };
    format!(
        "Each variant ran in at least {processes} fresh processes at each point, interleaved in random order.{overlap} A process {contribution}.{picture}"
    )
}

/// The area if there is one, or else the only parameter that varies, if that is a positive number.
/// The facet does not count.
pub(crate) fn axis(spec: &Spec, threshold: Option<u32>) -> Option<Axis> {
    let (facet, mut grid) = (spec.facet.clone(), spec.params.clone());
    grid.retain(|name, _| Some(name) != facet.as_ref());
    let varying = grid.iter().filter(|(_, values)| spec::values_of(values).len() > 1);
    let axis = if spec.area.is_empty() {
        let factors = Vec::from_iter(varying.take(1).map(|(name, _)| name.clone()));
        let name = factors.concat();
        let label = spec.units.get(&name).map_or(name.clone(), |unit| format!("{name} ({unit})"));
        Axis { label, factors, threshold: None, facet }
    } else {
        Axis {
            label: "canvas area (pixels)".into(),
            factors: spec.area.clone(),
            threshold: threshold.map(f64::from),
            facet,
        }
    };
    let points = spec::points(&grid);
    let positions =
        points.iter().filter_map(|point| product_of(&axis.factors, point)).filter(|x| *x > 0.0);
    (points.len() > 1 && BTreeSet::from_iter(positions.map(f64::to_bits)).len() == points.len())
        .then_some(axis)
}

fn add_measurements(outcome: &mut Outcome, points: &[Point]) {
    let (mut warnings, mut skipped) = (BTreeSet::new(), BTreeMap::<_, Vec<_>>::new());
    for Point { params, cells } in points {
        for (cell, why) in cells.iter().filter_map(|cell| Some((cell, cell.skipped()?))) {
            skipped.entry((&cell.variant.info.name, why)).or_default().push(text::point(params));
        }
        let finished = cells
            .iter()
            .filter(|cell| cell.processes.len() >= MIN_PROCESSES && cell.skipped().is_none());
        let processes = finished.clone().flat_map(|cell| &cell.processes);
        warnings.extend(processes.clone().flat_map(|process| process.warnings.clone()));
        let stages =
            BTreeSet::from_iter(processes.flat_map(|process| process.stages.keys().copied()));
        for cell in finished {
            let rows = rows_of(outcome, params, cell, &stages);
            outcome.rows.extend(rows);
        }
    }
    warnings.extend(skipped.into_iter().map(|((name, why), points)| {
        let place = Some(text::list(points))
            .filter(|place| !place.is_empty())
            .map(|place| format!(" at {place}"));
        format!("`{name}` has no figure{}: {why}.", place.unwrap_or_default())
    }));
    outcome.ratios = ratios(outcome);
    outcome.warnings.extend(warnings.into_iter().chain(noise_warning(outcome)));
}

/// The headline row of a cell, then its stages, its details and its memory.
fn rows_of(outcome: &Outcome, params: &Params, cell: &Cell, stages: &BTreeSet<Stage>) -> Vec<Row> {
    let backends = BTreeSet::from_iter(cell.processes.iter().flat_map(|process| &process.backends));
    let backend =
        if backends.len() > 1 { Some("mixed".into()) } else { backends.first().copied().cloned() };
    let row = |metric: &str, unit: &str, samples| Row {
        backend: backend.clone(),
        ..Row::measured(params, &cell.variant.info.name, metric, unit, samples)
    };

    let mut headline = row(
        &outcome.metric,
        &outcome.unit,
        cell.processes.iter().map(|process| process.value).collect(),
    );
    if cell.variant.path() == RenderPath::Hardware && !headline.is_accelerated() {
        headline.reason = cell.processes[0].reason.clone();
    }
    let mut rows = vec![headline];
    if cell.processes.iter().all(|process| !process.stages.is_empty()) {
        let samples = |stage| {
            cell.processes
                .iter()
                .map(|process| process.stages.get(stage).copied().unwrap_or(0.0))
                .collect()
        };
        rows.extend(stages.iter().map(|stage| row(&stage_metric(*stage), "ms", samples(stage))));
    }
    for Detail { metric, unit, .. } in &cell.processes[0].details {
        let value = |process: &Measurement| {
            Some(process.details.iter().find(|detail| detail.metric == *metric)?.value)
        };
        let samples: Option<Vec<f64>> = cell.processes.iter().map(value).collect();
        rows.extend(samples.map(|samples| row(metric, unit, samples)));
    }
    let wall: Option<Vec<f64>> = cell.processes.iter().map(|process| process.wall_ms).collect();
    rows.extend(wall.map(|samples| row(WALL_TIME, "ms", samples)));
    let megabytes: Option<Vec<f64>> =
        cell.processes.iter().map(|process| Some(process.peak_memory? as f64 / 1e6)).collect();
    rows.extend(megabytes.map(|samples| row(PEAK_MEMORY, "MB", samples)));
    rows
}

fn ratios(outcome: &Outcome) -> Vec<Contrast> {
    let ratios_of = |row: &Row| {
        let others = outcome
            .variant(&row.variant)
            .into_iter()
            .flat_map(|variant| variant.baseline.iter().chain(&variant.peer));
        let others = others.filter_map(|other| outcome.row(&row.params, other, &row.metric));
        Vec::from_iter(others.filter_map(|other| {
            Some(Contrast::between(row, other, stats::ratio(&row.samples, &other.samples)?))
        }))
    };
    outcome.headlines().flat_map(ratios_of).collect()
}

fn differences(outcome: &Outcome) -> Vec<Contrast> {
    let difference_of = |row: &Row| {
        let baseline = outcome.row(
            &row.params,
            outcome.variant(&row.variant)?.baseline.as_ref()?,
            &row.metric,
        )?;
        Some(Contrast::between(row, baseline, stats::difference(&row.samples, &baseline.samples)))
    };
    outcome.rows.iter().filter_map(difference_of).collect()
}

fn noise_warning(outcome: &Outcome) -> Option<String> {
    let controls = Vec::from_iter(
        outcome.ratios.iter().filter(|ratio| ratio.of == CONTROL).map(|ratio| ratio.estimate),
    );
    controls.first()?;
    let reach = stats::median(&Vec::from_iter(controls.iter().map(|control| control.reach())));
    // One interval in twenty misses by chance, so a few misses in a long sweep are no alarm.
    let misses = controls.iter().filter(|control| !control.contains(1.0)).count();
    let symptom = if misses * 4 > controls.len() {
        "the control found a difference between two identical variants".into()
    } else if reach > MAX_CONTROL_REACH {
        format!(
            "by the control, a difference under {} at one point cannot be seen",
            text::percent(reach)
        )
    } else {
        return None;
    };
    Some(format!(
        "This machine is too noisy to tell small differences: {symptom}. Close other programs and run again."
    ))
}

#[cfg(test)]
mod tests {
    use browserlab_protocol::Config;

    use super::*;
    use crate::plan::Variant;

    fn warnings_for(first: [f64; 3], control: [f64; 3]) -> Vec<String> {
        let variant = Variant::ours("a", "", Config::default(), None);
        let mut point = Point::new(Params::new(), [variant.clone(), variant.control()]);
        for (cell, values) in point.cells.iter_mut().zip([first, control]) {
            cell.processes =
                values.map(|value| Measurement { value, ..Measurement::default() }).into();
        }
        let mut outcome = Outcome {
            variants: point.cells.iter().map(|cell| cell.variant.info.clone()).collect(),
            ..Outcome::default()
        };
        add_measurements(&mut outcome, &[point]);
        outcome.warnings
    }

    #[test]
    fn the_control_warns_of_spread_and_of_false_differences() {
        assert_eq!(warnings_for([1.0, 1.01, 0.99], [1.0, 1.02, 0.99]), [""; 0]);
        assert!(warnings_for([1.0, 1.5, 0.7], [1.0, 1.4, 0.6])[0].contains("cannot be seen"));
        assert!(
            warnings_for([1.0, 1.01, 0.99], [1.3, 1.31, 1.29])[0].contains("found a difference")
        );
    }
}
