//! What a trace has to be recorded with, for each kind of finding.

use super::names::{CANVAS_READBACK, WEBGL_READBACK};
use super::notes::Note;
use super::thread::Thread;
use crate::Event;

const ONLY_IN_GPU: [&str; 4] =
    [CANVAS_READBACK, WEBGL_READBACK, "CommandBufferHelper::", "WidgetBase::WillBeginMainFrame"];

/// What a trace needs for some of the findings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// Script, layout and paint.
    Timeline,
    /// Tasks, decodes and rastering.
    Tasks,
    /// Readbacks.
    Gpu,
    /// Lines and functions.
    Samples,
    /// The notes of our probe, with Blink's own events and histograms.
    Probe,
}

impl Evidence {
    /// The categories that Chromium has to record for it.
    pub fn categories(self) -> &'static [&'static str] {
        match self {
            Self::Timeline => &["devtools.timeline"],
            Self::Tasks => &["disabled-by-default-devtools.timeline"],
            Self::Gpu => &["gpu"],
            Self::Samples => &["disabled-by-default-v8.cpu_profiler"],
            Self::Probe => &["blink", "disabled-by-default-histogram_samples"],
        }
    }

    /// A sentence on what cannot be found without it.
    pub fn lack_in_words(self) -> String {
        let findings = match self {
            Self::Timeline => "forced layout or long script",
            Self::Tasks => "decodes or repaints",
            Self::Gpu => "readbacks",
            Self::Samples => "hot functions, or the lines of readbacks and decodes",
            Self::Probe => {
                return "The trace lacks the notes that `run --engine chromium` adds at a page's end, so it cannot show dropped contexts or buffer churn.".into();
            }
        };
        format!(
            "The trace has no events of the category `{}`, so it cannot show {findings}.",
            self.categories()[0]
        )
    }

    /// Some process of a browser has events of each category that is on.
    pub(super) fn lacking_in(events: &[Event], main: &Thread) -> Vec<Self> {
        let has = |evidence: &Self| match evidence {
            Self::Samples => main.samples.is_some(),
            Self::Probe => main.notes.iter().any(|(_, note)| matches!(note, Note::Kept { .. })),
            // Some events of this category are recorded under another one too, so those prove nothing.
            Self::Gpu => events
                .iter()
                .any(|event| ONLY_IN_GPU.iter().any(|start| event.name.starts_with(start))),
            _ => events
                .iter()
                .any(|event| evidence.categories().contains(&event.category.chrome_name())),
        };
        [Self::Timeline, Self::Tasks, Self::Gpu, Self::Samples, Self::Probe]
            .into_iter()
            .filter(|evidence| !has(evidence))
            .collect()
    }
}
