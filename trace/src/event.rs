use std::sync::Arc;
use std::time::Duration;

use crate::{Arg, Timestamp};

/// The argument of a span that was still open when its trace ended.
pub(crate) const UNFINISHED: &str = "unfinished";

/// The group that an event is filed under. DevTools finds its events by category and name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Category {
    /// Scripting, as DevTools' timeline shows them.
    Timeline,
    /// What DevTools records only on request: tasks.
    TimelineDetail,
    /// `console.time`.
    Console,
    /// `performance.mark` and `performance.measure`.
    UserTiming,
    /// Canvas work in the renderer.
    Canvas,
    /// Work in the GPU process.
    Gpu,
    /// Names of processes and threads.
    Metadata,
    /// Requests, and parsing HTML and style sheets.
    Loading,
    /// Style, layout and layers.
    Rendering,
    /// Making the display list.
    Painting,
    /// Turning it into pixels, and decoding images.
    Raster,
    /// The start of each frame, and whether it was drawn or dropped.
    Frames,
    /// Starting a process, up to its first task.
    Startup,
    /// Showing the page in the lab, which is not the page's work.
    Lab,
    /// Anything else in another browser's trace.
    Other,
}

impl Category {
    pub(crate) const ALL: [Self; 15] = [
        Self::Timeline,
        Self::TimelineDetail,
        Self::Console,
        Self::UserTiming,
        Self::Canvas,
        Self::Gpu,
        Self::Metadata,
        Self::Loading,
        Self::Rendering,
        Self::Painting,
        Self::Raster,
        Self::Frames,
        Self::Startup,
        Self::Lab,
        Self::Other,
    ];

    pub(crate) fn chrome_name(self) -> &'static str {
        match self {
            Self::Timeline | Self::Loading | Self::Rendering | Self::Painting => {
                "devtools.timeline"
            }
            Self::TimelineDetail | Self::Raster | Self::Startup => {
                "disabled-by-default-devtools.timeline"
            }
            Self::Frames => "disabled-by-default-devtools.timeline.frame",
            Self::Console => "blink.console",
            Self::UserTiming => "blink.user_timing",
            Self::Canvas => "canvas",
            Self::Gpu => "gpu",
            Self::Metadata => "__metadata",
            Self::Lab => "browserlab.lab",
            Self::Other => "other",
        }
    }
}

/// The shape of an event in time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// A stretch of work on one thread.
    Span {
        /// From start to end.
        duration: Duration,
        /// The part of `duration` that no child span covers.
        self_time: Duration,
    },
    /// A single moment.
    Instant,
    /// The tail of an arrow, in the enclosing span.
    FlowStart(u64),
    /// The head of the arrow with the same id.
    FlowEnd(u64),
    /// The start of a stretch that need not nest with others.
    AsyncBegin(u64),
    /// The end of the stretch with the same id.
    AsyncEnd(u64),
    /// A fact about a process or thread.
    Metadata,
    /// The value of each of its arguments from now on.
    Counter,
}

impl Phase {
    /// A span with nothing inside it.
    pub fn lasting(duration: Duration) -> Self {
        Self::Span { duration, self_time: duration }
    }
}

/// The value of an event's argument.
pub type Value = serde_json::Value;

/// One thing that happened.
#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    /// What happened.
    pub name: Arc<str>,
    /// The group that it is filed under.
    pub category: Category,
    /// Its shape in time.
    pub phase: Phase,
    /// When it began.
    pub start: Timestamp,
    /// The process that it happened in.
    pub pid: u32,
    /// The thread, numbered within that process from 1.
    pub tid: u32,
    /// Its details. A dot in a key nests: `data.url` is saved as `{"data": {"url": ...}}`.
    pub args: Vec<(Arc<str>, Value)>,
}

impl Event {
    /// An event that happens now, on the first thread of process `pid`.
    pub fn now(
        pid: u32,
        category: Category,
        name: &str,
        phase: Phase,
        args: &[(&str, Arg)],
    ) -> Self {
        let args = args.iter().map(|&(key, arg)| (key.into(), arg.into())).collect();
        Self { name: name.into(), category, phase, start: Timestamp::now(), pid, tid: 1, args }
    }

    /// When it was over. For all but a span, that is when it began.
    pub fn end(&self) -> Timestamp {
        match self.phase {
            Phase::Span { duration, .. } => self.start + duration,
            _ => self.start,
        }
    }

    /// From its start to its end.
    pub fn duration(&self) -> Duration {
        self.end() - self.start
    }

    /// Whether it is one of the page's own marks or measures.
    pub fn is_user_timing(&self) -> bool {
        matches!(self.category, Category::UserTiming | Category::Console)
    }

    /// Whether it was still open when its trace ended.
    pub fn is_unfinished(&self) -> bool {
        self.arg(UNFINISHED).is_some()
    }

    /// The argument called `key`.
    pub fn arg(&self, key: &str) -> Option<&Value> {
        self.args.iter().find(|(name, _)| &**name == key).map(|(_, value)| value)
    }

    /// The argument called `key`, if it is text.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.arg(key)?.as_str()
    }
}
