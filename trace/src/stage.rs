use std::time::Duration;

use crate::{Category, Event, Phase, Span, Timestamp};

/// What the renderer's main thread is spending time on.
///
/// Each span's self time belongs to exactly one stage, so the stages add up to the whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Parsing HTML.
    Parse,
    /// Running boa and the bindings, outside every other stage.
    Script,
    /// Decoding images.
    Decode,
    /// Waiting for the GPU process to start.
    GpuStart,
    /// Playing recorded drawing, or writing it and its pixels to the command buffer.
    Flush,
    /// Waking the GPU process and being woken by it.
    Ipc,
    /// Blocked while the GPU finishes drawing and copies the texture to a mappable buffer.
    GpuWait,
    /// Blocked while the GPU process copies that buffer to shared memory.
    GpuCopy,
    /// Running boa's collector to get dropped buffers back.
    Reclaim,
    /// Getting a buffer, with its page faults.
    Allocate,
    /// Converting between premultiplied and straight alpha.
    Convert,
}

impl Stage {
    /// Every stage, in the order that pixels meet them.
    pub const ALL: &[Self] = &[
        Self::Parse,
        Self::Script,
        Self::Decode,
        Self::GpuStart,
        Self::Flush,
        Self::Ipc,
        Self::GpuWait,
        Self::GpuCopy,
        Self::Reclaim,
        Self::Allocate,
        Self::Convert,
    ];

    /// The name of its span, its key in result files, and its name for people.
    fn names(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Parse => ("ParseHTML", "parse", "HTML parsing"),
            Self::Script => ("RunTask", "script", "script (boa)"),
            Self::Decode => ("Decode Image", "decode", "image decoding"),
            Self::GpuStart => ("StartGpu", "gpu-start", "GPU start-up"),
            Self::Flush => ("Flush", "flush", "flush"),
            Self::Ipc => ("IPC", "ipc", "IPC"),
            Self::GpuWait => ("GpuWait", "gpu-wait", "GPU wait"),
            Self::GpuCopy => ("GpuCopy", "gpu-copy", "GPU copy"),
            Self::Reclaim => ("Reclaim", "reclaim", "reclaiming"),
            Self::Allocate => ("Allocate", "allocate", "allocation"),
            Self::Convert => ("Convert", "convert", "conversion"),
        }
    }

    /// The name of its span in a trace, such as `GpuWait`.
    pub fn span_name(self) -> &'static str {
        self.names().0
    }

    /// Its key in result files, such as `gpu-wait`.
    pub fn key(self) -> &'static str {
        self.names().1
    }

    /// Its name for people, such as "GPU wait".
    pub fn label(self) -> &'static str {
        self.names().2
    }

    fn category(self) -> Category {
        match self {
            Self::Parse => Category::Timeline,
            Self::Script | Self::Decode => Category::TimelineDetail,
            _ => Category::Canvas,
        }
    }

    /// Begins a span of this stage that handles `bytes`.
    #[inline]
    pub fn span(self, bytes: usize) -> Span {
        crate::span(self.category(), self.span_name(), &[("bytes", bytes.into())])
    }

    /// Records a span of this stage that is already over.
    pub fn record(self, start: Timestamp, end: Timestamp, bytes: usize) {
        crate::complete(self.category(), self.span_name(), start, end, &[("bytes", bytes.into())]);
    }

    /// The stage that `event` counts towards and by how much, if it is a span of the renderer.
    pub fn of(event: &Event) -> Option<(Self, Duration)> {
        let Phase::Span { self_time, .. } = event.phase else { return None };
        let named = Self::ALL.iter().copied().find(|stage| stage.span_name() == &*event.name);
        (event.category != Category::Gpu).then(|| (named.unwrap_or(Self::Script), self_time))
    }
}
