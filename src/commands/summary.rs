//! What `run` says at the end about where the time went.

use std::time::Duration;

use browserlab_protocol::{ClockKind, Config};
use browserlab_scenarios::number;
use browserlab_session::Recording;
use browserlab_trace::{Activity, Stage};

use super::{remark, script_summary};

/// The places that forced the most layouts are listed, up to this many.
const MAX_FORCED_LAYOUTS: usize = 5;

pub(super) fn summarise(recording: &Recording, config: &Config) {
    let is_timed = config.clock == ClockKind::Real;
    if is_timed {
        times(recording, config);
        reads(recording);
    } else {
        remark("\nThe clock was virtual, so nothing was timed.");
    }
    frames(recording, is_timed);
    script_summary::collections(&recording.collections, is_timed);
    recording
        .sights
        .profile
        .value
        .iter()
        .for_each(|profile| script_summary::profile(profile, is_timed));
    for (reason, count) in &recording.fallbacks {
        remark(format_args!("Moved to software: {count} x because {reason}"));
    }
    if let Some(adapter) = &recording.adapter {
        remark(format_args!("Adapter: {adapter}"));
    }
    if recording.lost_events > 0 {
        remark(format_args!(
            "warning: {} trace events did not fit in their buffer and were dropped; raise trace.buffer_kib or trace fewer layers",
            recording.lost_events
        ));
    }
    if let unkept @ 1.. = recording.dropped_events() - recording.lost_events {
        remark(format_args!(
            "warning: {unkept} trace events did not fit in the file and were dropped"
        ));
    }
}

pub(super) fn milliseconds(duration: Duration) -> String {
    number(duration.as_secs_f64() * 1e3)
}

/// The stages of `activity`, longest first.
fn stages_of(recording: &Recording, activity: Activity) -> Vec<(Stage, Duration)> {
    let all =
        recording.startup.iter().chain(&recording.stages).map(|(&stage, &time)| (stage, time));
    let mut stages = Vec::from_iter(all.filter(|(stage, _)| stage.activity() == activity));
    stages.sort_by_key(|&(_, time)| std::cmp::Reverse(time));
    stages
}

fn sum(stages: &[(Stage, Duration)]) -> Duration {
    stages.iter().map(|(_, time)| time).sum()
}

fn times(recording: &Recording, config: &Config) {
    let before = recording.startup.get(&Stage::BrowserStart).copied().unwrap_or_default();
    let whole = before + recording.wall_time;
    let share = |time: Duration| format!("{:.0}%", time.div_duration_f64(whole) * 100.0);
    let memory =
        recording.peak_memory.map_or("not known on this system, so not capped".into(), |bytes| {
            format!("{} MB", bytes / 1_000_000)
        });
    remark(format_args!("\nMeasured: {} ms in all; peak memory {memory}", milliseconds(whole)));

    let line = |label: &str, time| {
        remark(format_args!("  {label:<24}{:>9} ms {:>4}", milliseconds(time), share(time)));
    };
    let activities = Activity::ALL.map(|activity| (activity, stages_of(recording, activity)));
    for (activity, stages) in &activities {
        line(activity.label(), sum(stages));
        stages.iter().for_each(|(stage, time)| line(&format!("  {}", stage.label()), *time));
    }
    line("idle", whole.saturating_sub(activities.iter().map(|(_, stages)| sum(stages)).sum()));

    // Start-up is the same for every page, so it is no page's bottleneck.
    let of_page = activities.iter().filter(|(activity, _)| *activity != Activity::Startup);
    let untraced = config.untraced_layers();
    if !untraced.is_empty() {
        remark(format_args!(
            "No bottleneck is named: with {} off, that work counts as whatever surrounds it, or as idle.",
            untraced.join(" and ")
        ));
    } else if recording.lost_events > 0 {
        remark("No bottleneck is named: the times lack the events that were dropped.");
    } else if let Some((activity, stages)) = of_page.max_by_key(|(_, stages)| sum(stages))
        && let Some((stage, time)) = stages.first()
    {
        remark(format_args!(
            "Bottleneck: {}, with {} of the time. Its largest stage is {} ({} ms).",
            activity.label(),
            share(sum(stages)),
            stage.label(),
            milliseconds(*time)
        ));
    }
}

fn frames(recording: &Recording, is_timed: bool) {
    if recording.frames_drawn + recording.frames_dropped > 0 {
        let Recording { frames_drawn, frames_dropped, .. } = recording;
        remark(format_args!("Frames: {frames_drawn} drawn, {frames_dropped} dropped"));
    }
    let mut places = Vec::from_iter(&recording.forced_layouts);
    places.sort_by_key(|(_, forced)| std::cmp::Reverse(forced.count));
    for (place, forced) in places.iter().take(MAX_FORCED_LAYOUTS) {
        let time = is_timed.then(|| format!(", {} ms in all", milliseconds(forced.time)));
        remark(format_args!(
            "Forced layout: {} x by {place}{}",
            forced.count,
            time.unwrap_or_default()
        ));
    }
    if let others @ 1.. = places.len().saturating_sub(MAX_FORCED_LAYOUTS) {
        remark(format_args!("Forced layout: by {others} more places; --trace has them all"));
    }
}

fn reads(recording: &Recording) {
    for (backend, reads) in &recording.reads {
        let each = milliseconds(reads.time.div_f64(reads.calls as f64));
        let megabytes = number(reads.bytes as f64 / 1e6);
        remark(format_args!(
            "getImageData, {backend}: {} x {each} ms, {megabytes} MB in all",
            reads.calls
        ));
    }
}
