//! A few plain sentences on what the rows say. Each rests on an interval.

use browserlab_trace::Stage;

use super::roles::Roles;
use super::{agreement, paired_ratio, stage_changes};
use crate::experiment::highlights::Highlights;
use crate::experiment::spec::Measure;
use crate::results::{
    CONTROL, Contrast, Kind, Outcome, Row, TOTAL_PSS, VariantInfo, Verdict, WALL_TIME, stage_metric,
};
use crate::stats::Estimate;
use crate::text::{self, interval, number, percent};
use crate::{Machine, units};

/// A stage is named only if it is at least this share of what is being explained.
const NOTABLE_SHARE: f64 = 0.1;

/// They follow the findings on `races`, which say more than the ends of a sweep do.
pub(super) fn of_experiment(
    outcome: &Outcome,
    highlights: Highlights,
    races: Vec<String>,
    machine: &Machine,
) -> Vec<String> {
    let roles = Roles::new(outcome, highlights);
    let has_races = !races.is_empty();
    let mut findings = races;
    if outcome.measure == Measure::Frames && outcome.axis.is_none() {
        findings.extend(
            first_rows(outcome, &roles.ours).into_iter().map(|row| frame_rate(outcome, row)),
        );
    } else {
        findings.extend(among_our_variants(outcome, &roles, has_races));
        findings.extend(between_engines(outcome, &roles));
    }
    if findings.is_empty() {
        findings.extend(outcome.headlines().next().map(|row| {
            let ([verb, _], range) = (wording(row), interval(row.ci95));
            format!("{} {verb} {} (95% interval {range}).", name_of(row), amount(row))
        }));
    }
    findings.extend(verdicts(outcome));
    findings.extend(software_adapter(outcome, machine));
    findings
}

fn among_our_variants(outcome: &Outcome, roles: &Roles, has_races: bool) -> Vec<String> {
    if outcome.axis.is_none() {
        return at_first_point(outcome, roles);
    }
    if outcome.measure == Measure::Spans && !has_races {
        return roles
            .ours
            .iter()
            .filter_map(|variant| cheapest_and_dearest(outcome, variant))
            .collect();
    }
    let mut findings = Vec::new();
    for (_, sweep) in outcome.facets() {
        findings.extend(switches(&sweep, roles));
        if !has_races {
            let compared = roles.against_baseline.iter();
            findings.extend(compared.flat_map(|variant| ends_of_sweep(&sweep, variant)));
        }
    }
    findings
}

fn between_engines(outcome: &Outcome, roles: &Roles) -> Vec<String> {
    let ratios =
        roles.against_chromium.iter().filter_map(|variant| against_chromium(outcome, variant));
    let memory = roles.ours.iter().filter_map(|variant| memory_against_chromium(outcome, variant));
    ratios.chain(agreement::findings(outcome)).chain(memory).collect()
}

/// A page that stands still shows no frame at all, so rates are given as they are, and not as ratios.
fn frame_rate(outcome: &Outcome, row: &Row) -> String {
    let shows = |row: &Row| {
        format!("{} shows {} (95% interval {})", name_of(row), amount(row), interval(row.ci95))
    };
    let place = place_of(outcome, row);
    match outcome.peer_of(row) {
        Some(peer) => {
            format!("{place}{}, and {}.", shows(row), shows(peer))
        }
        None => format!("{place}{}.", shows(row)),
    }
}

/// How a sentence on `row` begins, if its variant was measured at other points too.
fn place_of(outcome: &Outcome, row: &Row) -> String {
    let has_other_points = outcome.measured(&row.variant).nth(1).is_some();
    if has_other_points { format!("At {}, ", text::point(&row.params)) } else { String::new() }
}

pub(super) fn of_comparison(outcome: &Outcome, machine: &Machine) -> Vec<String> {
    let rows = outcome.headlines().filter(|row| row.variant != CONTROL);
    let mut findings =
        Vec::from_iter(rows.clone().filter_map(|row| against_baseline(outcome, row)));
    findings.extend(rows.clone().filter_map(|row| start_to_end(outcome, row)));
    findings.extend(rows.filter_map(fell_back).take(1));
    // Chromium draws with an adapter of its own.
    findings.extend(software_adapter(outcome, machine).filter(|_| machine.chromium.is_none()));
    findings
}

/// One comparison leads, the explanations follow, and then come the other comparisons.
fn at_first_point(outcome: &Outcome, roles: &Roles) -> Vec<String> {
    let mut comparisons = first_rows(outcome, &roles.against_baseline)
        .into_iter()
        .filter_map(|row| against_baseline(outcome, row));
    let examples = first_rows(outcome, &roles.examples);
    let mut accelerated = examples.iter().filter(|row| row.is_accelerated());

    let mut findings = Vec::from_iter(comparisons.next());
    findings.extend(accelerated.find_map(|row| why_accelerated_costs(outcome, row)));
    findings.extend(examples.first().and_then(|row| makeup(outcome, row)));
    findings.extend(examples.iter().find_map(|row| fell_back(row)));
    findings.extend(comparisons);
    findings
}

/// The row of each variant at the first point that it was measured at.
fn first_rows<'a>(outcome: &'a Outcome, variants: &[&'a VariantInfo]) -> Vec<&'a Row> {
    variants.iter().filter_map(|variant| outcome.measured(&variant.name).next()).collect()
}

fn switches(sweep: &Outcome, roles: &Roles) -> Vec<String> {
    let variants = roles.reference.iter().chain(&roles.against_baseline);
    variants.filter_map(|variant| switch(sweep, variant)).collect()
}

fn name_of(row: &Row) -> String {
    format!("`{}`", row.variant)
}

fn amount(row: &Row) -> String {
    format!("{} {}", number(row.median), row.unit)
}

/// Only a time is taken, and is long.
fn wording(row: &Row) -> [&'static str; 2] {
    if units::is_time(&row.unit) { ["takes", "long"] } else { ["gives", "much"] }
}

fn times(ratio: Estimate) -> String {
    format!("{} times (95% interval {})", number(ratio.value), interval(ratio.ci95))
}

fn against_baseline(outcome: &Outcome, row: &Row) -> Option<String> {
    let baseline =
        outcome.row(&row.params, outcome.variant(&row.variant)?.baseline.as_ref()?, &row.metric)?;
    let ratio = outcome.ratio(row, Some(&baseline.variant))?;
    let place = place_of(outcome, row);
    let sentence = if ratio.contains(1.0) {
        format!(
            "{} ({}) cannot be told apart from {} ({}): the ratio is between {} and {}.",
            name_of(row),
            amount(row),
            name_of(baseline),
            amount(baseline),
            number(ratio.ci95[0]),
            number(ratio.ci95[1])
        )
    } else {
        format!(
            "{} {} {}, {} the {} of {}.",
            name_of(row),
            wording(row)[0],
            amount(row),
            times(ratio),
            amount(baseline),
            name_of(baseline)
        )
    };
    Some(format!("{place}{sentence}{}", moved_stages(outcome, row, baseline).unwrap_or_default()))
}

/// A setting such as `network.profile` changes only how long a page sits idle.
fn start_to_end(outcome: &Outcome, row: &Row) -> Option<String> {
    let is_it =
        |difference: &&Contrast| difference.of == row.variant && difference.metric == WALL_TIME;
    let Contrast { estimate, to, .. } = outcome.differences.iter().find(is_it)?;
    let (change, direction) =
        (number(estimate.value.abs()), if estimate.value > 0.0 { "longer" } else { "less" });
    (!estimate.contains(0.0)).then(|| {
        format!(
            "From start to end, idle time included, {} takes {change} ms {direction} than `{to}`.",
            name_of(row)
        )
    })
}

/// The stages that clearly differ, largest first.
fn moved_stages(outcome: &Outcome, row: &Row, baseline: &Row) -> Option<String> {
    let mut changes = stage_changes::clear_changes(outcome, row, baseline);
    changes.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    let floor = (changes.first()?.1.abs() * NOTABLE_SHARE).max(baseline.median * 0.01);
    let named = changes.iter().take(4).filter(|(_, change)| change.abs() >= floor);
    let named = text::list(named.map(|(stage, change)| {
        format!(
            "{} ({}{} ms)",
            stage.label(),
            if *change > 0.0 { "+" } else { "" },
            number(*change)
        )
    }));
    (!named.is_empty()).then(|| format!(" What differs: {named}."))
}

fn why_accelerated_costs(outcome: &Outcome, row: &Row) -> Option<String> {
    let stages = outcome.stages(row);
    let time = |wanted: Stage| {
        stages
            .iter()
            .find(|(stage, row)| *stage == wanted && row.median > 0.0)
            .map(|(_, row)| amount(row))
    };
    Some(format!(
        "A software canvas is already in the page's memory. To read an accelerated one, the page must message the GPU process and be \
         woken by it ({}), wait until the GPU has finished any drawing and copied the texture to a buffer ({}), and have that buffer copied to shared memory ({}).",
        time(Stage::Ipc)?,
        time(Stage::GpuWait)?,
        time(Stage::GpuCopy)?
    ))
}

fn makeup(outcome: &Outcome, row: &Row) -> Option<String> {
    let mut stages = outcome.stages(row);
    stages.sort_by(|a, b| b.1.median.total_cmp(&a.1.median));
    let whole: f64 = stages.iter().map(|(_, row)| row.median).sum();
    let notable = stages.iter().filter(|(_, row)| row.median > whole * NOTABLE_SHARE);
    let named = text::list(
        notable.map(|(stage, row)| format!("{} ({})", stage.label(), percent(row.median / whole))),
    );
    (!named.is_empty()).then(|| format!("The {} of {} goes to {named}.", amount(row), name_of(row)))
}

fn fell_back(row: &Row) -> Option<String> {
    let reason = row.reason.as_ref()?;
    Some(format!(
        "{} is on the hardware path, but its canvas ended up in software because {reason}.",
        name_of(row)
    ))
}

/// Where in a sweep a variant's canvas moves to the GPU.
fn switch(outcome: &Outcome, variant: &VariantInfo) -> Option<String> {
    let rows = outcome.measured(&variant.name);
    let (below, above) =
        rows.clone().zip(rows.skip(1)).find(|(a, b)| !a.is_accelerated() && b.is_accelerated())?;
    let (from, to) = (text::point(&below.params), text::point(&above.params));
    Some(format!(
        "{} moves to the GPU between {from} and {to}. Below that the canvas is in software because {}.",
        name_of(below),
        below.reason.as_ref()?
    ))
}

/// The first point that differs in kind from the baseline, and the last.
fn ends_of_sweep(outcome: &Outcome, variant: &VariantInfo) -> Vec<String> {
    let mut rows = outcome.measured(&variant.name);
    let last = rows.next_back();
    let first = rows.clone().find(|row| row.is_accelerated()).or(rows.next());
    first.into_iter().chain(last).filter_map(|row| against_baseline(outcome, row)).collect()
}

fn cheapest_and_dearest(outcome: &Outcome, variant: &VariantInfo) -> Option<String> {
    let mut rows = Vec::from_iter(outcome.measured(&variant.name));
    rows.sort_by(|a, b| a.median.total_cmp(&b.median));
    let [least, .., most] = rows[..] else { return None };
    let ratio = paired_ratio(most, least)?;
    let [cheap, dear] =
        [least, most].map(|row| format!("{} ({})", text::point(&row.params), amount(row)));
    Some(if ratio.contains(1.0) {
        format!(
            "For {}, even the cheapest point, {cheap}, cannot be told apart from the dearest, {dear}.",
            name_of(least)
        )
    } else {
        format!(
            "{} is cheapest at {cheap}. At {dear} it takes {} as long.",
            name_of(least),
            times(ratio)
        )
    })
}

fn memory_against_chromium(outcome: &Outcome, variant: &VariantInfo) -> Option<String> {
    let params = &outcome.measured(&variant.name).next()?.params;
    let ours = outcome.row(params, &variant.name, TOTAL_PSS)?;
    let theirs = outcome.row(params, variant.peer.as_ref()?, TOTAL_PSS)?;
    Some(format!(
        "{} holds {} of PSS over all its processes, {} the {} of {}.",
        name_of(ours),
        amount(ours),
        times(paired_ratio(ours, theirs)?),
        amount(theirs),
        name_of(theirs)
    ))
}

fn against_chromium(outcome: &Outcome, variant: &VariantInfo) -> Option<String> {
    let peer = variant.peer.as_deref()?;
    let mut ratios = Vec::from_iter(
        outcome.measured(&variant.name).filter_map(|row| outcome.ratio_to_peer(row)),
    );
    ratios.sort_by(|a, b| a.value.total_cmp(&b.value));
    let share = match ratios[..] {
        [] => return None,
        [only] => times(only),
        [least, .., most] => format!(
            "{} to {} times, depending on the point,",
            number(least.value),
            number(most.value)
        ),
    };
    let [verb, measure] = wording(outcome.measured(&variant.name).next()?);
    Some(format!("`{}` {verb} {share} as {measure} as `{peer}`.", variant.name))
}

fn verdicts(outcome: &Outcome) -> Option<String> {
    outcome.claims.first()?;
    let counted = [Verdict::Reproduced, Verdict::Contradicted, Verdict::Inconclusive]
        .into_iter()
        .filter_map(|verdict| {
            let count = outcome.claims.iter().filter(|claim| claim.verdict == verdict).count();
            (count > 0).then(|| format!("{count} {}", verdict.name()))
        });
    Some(format!("Of the claims tested: {}.", text::list(counted)))
}

fn software_adapter(outcome: &Outcome, machine: &Machine) -> Option<String> {
    let adapter = machine.adapter.as_ref().filter(|adapter| adapter.software)?;
    // A page may draw without reading, or read without marking its runs, so either sign will do.
    let used_gpu = |row: &&Row| {
        [Stage::GpuWait, Stage::Composite, Stage::Upload].map(stage_metric).contains(&row.metric)
            || row.metric == "span.Composite"
            || (row.kind == Kind::Measured && row.is_accelerated())
    };
    outcome.rows.iter().find(used_gpu)?;
    let models = if outcome.models.is_empty() {
        ""
    } else {
        " The modelled figures show two real GPUs of 2014."
    };
    Some(format!(
        "The GPU here is a software adapter, {}: its pixels cross two processes but no bus, so a real GPU will differ.{models}",
        adapter.name
    ))
}
