//! `measure = "load"`: from the request for the document to a PNG of the loaded page.

use std::io;
use std::time::{Duration, Instant};

use browserlab_session::{Options, Page, Session, Update};
use browserlab_trace::Stage;
use browserlab_trace::events::{DrawFrame, ResourceFinish};

use super::{Detail, Measurement, milliseconds, record};
use crate::Error;

pub(crate) fn load(
    session: &Session,
    page: &Page,
    options: &Options,
    what: &str,
) -> Result<Measurement, Error> {
    let mut options = options.clone();
    (options.wait_for, options.duration, options.screenshot) = (Vec::new(), Duration::ZERO, true);
    let mut bytes = 0.0;
    let (mut recording, mut measurement) = record(session, page, &options, what, |update| {
        if let Update::Trace(event) = update
            && let Some(finished) = ResourceFinish::read(event)
        {
            bytes += finished.decoded_bytes as f64;
        }
    })?;
    let encoding = Instant::now();
    recording.write_screenshot(io::sink())?;
    let encoding = encoding.elapsed();

    // The renderer asks for the document as soon as it runs.
    let before = recording.summary.startup.remove(&Stage::RendererStart).unwrap_or_default();
    *recording.summary.stages.entry(Stage::Screenshot).or_default() += encoding;
    let stages = recording.summary.startup.iter().chain(&recording.summary.stages);
    measurement.stages = stages.map(|(&stage, &time)| (stage, milliseconds(time))).collect();
    measurement.value = milliseconds(recording.wall_time.saturating_sub(before) + encoding);
    measurement.details = vec![
        Detail::new("bytes", "loaded", "kB", bytes / 1e3),
        Detail::new("count", DrawFrame::NAME, "", recording.summary.frames_drawn as f64),
    ];
    Ok(measurement)
}
