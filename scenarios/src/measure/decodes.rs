//! A page that times one decode for each sample, set against the codec's own time in the trace.

use browserlab_protocol::message::Output;
use browserlab_session::{Options, Page, Session, Update};
use browserlab_trace::Phase;
use browserlab_trace::events::DecodePixels;

use super::{Detail, Logged, Measurement, milliseconds, record};
use crate::experiment::spec::Spec;
use crate::{Error, stats};

pub(crate) fn decodes(
    session: &Session,
    page: &Page,
    options: &Options,
    spec: &Spec,
    what: &str,
) -> Result<Measurement, Error> {
    let (mut logged, mut in_codec) = (Logged::default(), Vec::new());
    let (_, mut measurement) = record(session, page, options, what, |update| match update {
        Update::Output(Output::Console(line)) => logged.add(line),
        Update::Trace(event)
            if &*event.name == DecodePixels::NAME
                && let Phase::Span { duration, .. } = event.phase =>
        {
            in_codec.push(milliseconds(duration))
        }
        _ => {}
    })?;
    logged.fill(&mut measurement, spec, what)?;
    // Any decodes before those of the samples were the page's warm-up.
    if measurement.skipped.is_none()
        && let Some(warm_up) = in_codec.len().checked_sub(logged.sample_count())
    {
        let codec = stats::median(&in_codec[warm_up..]);
        let overhead = (measurement.value / codec - 1.0).max(0.0) * 100.0;
        measurement.details.extend([
            Detail::new("span", DecodePixels::NAME, "ms", codec),
            Detail::new("share", "overhead", "%", overhead),
        ]);
    }
    Ok(measurement)
}
