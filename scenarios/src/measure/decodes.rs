//! A page that times one decode for each sample, set against the codec's own time in the trace.

use browserlab_protocol::message::Output;
use browserlab_session::{Options, Page, Session, Update};
use browserlab_trace::Phase;

use super::{Detail, Measurement, SAMPLE, median_sample, milliseconds, record};
use crate::{Error, stats};

const CODEC_SPAN: &str = "DecodePixels";

pub(crate) fn decodes(
    session: &Session,
    page: &Page,
    options: &Options,
    what: &str,
) -> Result<Measurement, Error> {
    let (mut samples, mut in_codec) = (Vec::new(), Vec::new());
    let (_, mut measurement) = record(session, page, options, what, |update| match update {
        Update::Output(Output::Console(line)) if line.starts_with(SAMPLE) => {
            samples.push(line.clone())
        }
        Update::Trace(event)
            if &*event.name == CODEC_SPAN
                && let Phase::Span { duration, .. } = event.phase =>
        {
            in_codec.push(milliseconds(duration))
        }
        _ => {}
    })?;
    measurement.value = median_sample(&samples, what)?;
    // Any decodes before those of the samples were the page's warm-up.
    if let Some(warm_up) = in_codec.len().checked_sub(samples.len()) {
        let codec = stats::median(&in_codec[warm_up..]);
        let overhead = (measurement.value / codec - 1.0).max(0.0) * 100.0;
        measurement.details.extend([
            Detail::new("span", CODEC_SPAN, "ms", codec),
            Detail::new("share", "overhead", "%", overhead),
        ]);
    }
    Ok(measurement)
}
