use std::time::Duration;

use crate::{Category, Event, Phase, Span, Timestamp};

/// The thread that traces first in a process, which is the one that runs the page.
const MAIN_THREAD: u32 = 1;

/// The broad kinds of work, as DevTools' summary has them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    /// Getting the processes ready.
    Startup,
    /// Waiting for resources and parsing them.
    Loading,
    /// Running script and what it calls.
    Scripting,
    /// Style, layout and layers.
    Rendering,
    /// From boxes to pixels.
    Painting,
    /// What else Chromium does on that thread.
    System,
}

impl Activity {
    /// Every activity, in the order that a page meets them.
    pub const ALL: [Self; 6] = [
        Self::Startup,
        Self::Loading,
        Self::Scripting,
        Self::Rendering,
        Self::Painting,
        Self::System,
    ];

    /// Its name for people.
    pub fn label(self) -> &'static str {
        match self {
            Self::Startup => "start-up",
            Self::Loading => "loading",
            Self::Scripting => "scripting",
            Self::Rendering => "rendering",
            Self::Painting => "painting",
            Self::System => "system",
        }
    }
}

struct Facts {
    span_name: &'static str,
    key: &'static str,
    label: &'static str,
    activity: Activity,
    category: Category,
}

macro_rules! stages {
    ($($(#[$doc:meta])* $stage:ident = $span_name:literal, $key:literal, $label:literal, $activity:ident, $category:ident;)*) => {
        /// What the renderer's main thread is spending time on, or what comes before and after it.
        ///
        /// Each span's self time belongs to exactly one stage, so the stages add up to the whole.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Stage {
            $($(#[$doc])* $stage,)*
        }

        impl Stage {
            /// Every stage, in the order that pixels meet them.
            pub const ALL: &[Self] = &[$(Self::$stage),*];

            #[inline]
            fn facts(self) -> Facts {
                match self {
                    $(Self::$stage => Facts {
                        span_name: $span_name,
                        key: $key,
                        label: $label,
                        activity: Activity::$activity,
                        category: Category::$category,
                    },)*
                }
            }
        }
    };
}

// Each has its span, its key in result files, its label, its activity and its span's category.
stages! {
    /// The browser process, until it starts the renderer.
    BrowserStart = "StartBrowser", "browser-start", "browser start-up", Startup, Startup;
    /// Starting the renderer process, until it runs our code.
    RendererStart = "StartRenderer", "renderer-start", "renderer start-up", Startup, Startup;
    /// Making boa's context and the Web APIs in it.
    Realm = "CreateRealm", "realm", "creating the realm", Startup, Startup;
    /// With nothing to do but wait for a response, before `load` or in a synchronous request.
    Network = "WaitForNetwork", "network", "waiting for the network", Loading, Loading;
    /// Parsing HTML.
    Parse = "ParseHTML", "parse", "HTML parsing", Loading, Loading;
    /// Parsing style sheets.
    ParseCss = "ParseAuthorStyleSheet", "parse-css", "CSS parsing", Loading, Loading;
    /// Running script and the bindings, outside every other stage.
    Script = "RunTask", "script", "script", Scripting, TimelineDetail;
    /// Idle within a timed run, until the operation's promise settles. It has no span in a trace.
    Await = "Await", "await", "waiting for a promise", Scripting, Timeline;
    /// Matching selectors and computing styles.
    Style = "UpdateLayoutTree", "style", "style", Rendering, Rendering;
    /// Placing boxes and text.
    Layout = "Layout", "layout", "layout", Rendering, Rendering;
    /// Cutting the display list into layers.
    Layerize = "Layerize", "layerize", "layerizing", Rendering, Rendering;
    /// Finding what is under the pointer.
    HitTest = "HitTest", "hit-test", "hit testing", Rendering, Rendering;
    /// The rest of a frame's work.
    Frame = "UpdateRendering", "frame", "frame upkeep", Rendering, Rendering;
    /// Making the display list.
    Paint = "Paint", "paint", "paint", Painting, Painting;
    /// Finding what has changed since the last frame.
    Commit = "Commit", "commit", "commit", Painting, Painting;
    /// Decoding images.
    Decode = "Decode Image", "decode", "image decoding", Painting, Raster;
    /// Turning the display list into pixels, or waiting for the workers that do.
    Raster = "Raster", "raster", "raster", Painting, Painting;
    /// Handing tiles and images to the GPU process.
    Upload = "UploadTile", "upload", "upload", Painting, Raster;
    /// Having the GPU process put the layers together.
    Composite = "Composite", "composite", "compositing", Painting, Painting;
    /// Waiting for the GPU process to start.
    GpuStart = "StartGpu", "gpu-start", "GPU start-up", Startup, Canvas;
    /// Playing recorded drawing, or writing it and its pixels to the command buffer.
    Flush = "Flush", "flush", "flush", Painting, Canvas;
    /// Waking the GPU process and being woken by it.
    Ipc = "IPC", "ipc", "IPC", Painting, Canvas;
    /// Blocked while the GPU finishes drawing and copies the texture to a mappable buffer.
    GpuWait = "GpuWait", "gpu-wait", "GPU wait", Painting, Canvas;
    /// Blocked while the GPU process copies that buffer to shared memory.
    GpuCopy = "GpuCopy", "gpu-copy", "GPU copy", Painting, Canvas;
    /// Running boa's own collector, which is what really frees memory.
    Reclaim = "Reclaim", "reclaim", "boa's collector", Scripting, Canvas;
    /// The pauses and steps of the generational collector.
    Gc = "MajorGC", "gc", "generational collector", Scripting, Timeline;
    /// Reading boa's heap, to feed that collector or to answer a question.
    Census = "ReadHeap", "census", "reading boa's heap", Scripting, Timeline;
    /// Getting a buffer, with its page faults.
    Allocate = "Allocate", "allocate", "allocation", Scripting, Canvas;
    /// Converting between premultiplied and straight alpha.
    Convert = "Convert", "convert", "conversion", Scripting, Canvas;
    /// Reading the last frame back, bringing it to the browser process, and encoding it there.
    Screenshot = "SaveScreenshot", "screenshot", "saving the screenshot", Painting, Painting;
    /// In Chromium, the parts of its tasks that no other stage covers. It has no span in a trace.
    System = "System", "system", "other browser work", System, Other;
}

impl Stage {
    /// The name of its span in a trace, such as `GpuWait`.
    pub fn span_name(self) -> &'static str {
        self.facts().span_name
    }

    /// Its key in result files, such as `gpu-wait`.
    pub fn key(self) -> &'static str {
        self.facts().key
    }

    /// Its name for people, such as "GPU wait".
    pub fn label(self) -> &'static str {
        self.facts().label
    }

    /// The kind of work that it is.
    pub fn activity(self) -> Activity {
        self.facts().activity
    }

    /// Whether it is the work of boa, which tells little about what V8 would take.
    pub fn is_boa(self) -> bool {
        matches!(self, Self::Script | Self::Reclaim)
    }

    /// Whether it is the lab's own work, or the same for every page.
    pub fn is_overhead(self) -> bool {
        self.activity() == Activity::Startup || matches!(self, Self::Census | Self::Screenshot)
    }

    pub(crate) fn category(self) -> Category {
        self.facts().category
    }

    /// Begins a span of this stage.
    pub fn begin(self) -> Span {
        crate::span(self.facts().category, self.span_name(), &[])
    }

    /// Begins a span of this stage that handles `bytes`.
    #[inline]
    pub fn span(self, bytes: usize) -> Span {
        crate::span(self.facts().category, self.span_name(), &[("bytes", bytes.into())])
    }

    /// Records a span of this stage that is already over.
    pub fn record(self, start: Timestamp, end: Timestamp, bytes: usize) {
        let args = [("bytes", bytes.into())];
        crate::complete(self.facts().category, self.span_name(), start, end, &args);
    }

    /// The stage that a span called `name` has of its own.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "UpdateStyle" => Some(Self::Style),
            "UpdateRenderTree" => Some(Self::Layout),
            "ReadImageHeader" | "AllocateImage" | "DecodePixels" | "ApplyProfile"
            | "ConvertAlpha" | "OrientImage" => Some(Self::Decode),
            "RasterTask" | "ReduceImage" => Some(Self::Raster),
            "CollectInBoa" => Some(Self::Reclaim),
            "MinorGC" | "IncrementalMarking" | "IncrementalSweeping" => Some(Self::Gc),
            "UploadImage" | "UploadBuffer" => Some(Self::Upload),
            "ReadFrame" => Some(Self::Screenshot),
            _ => Self::ALL.iter().copied().find(|stage| stage.span_name() == name),
        }
    }

    /// The stage that `event` counts towards and by how much, if it is a span of the renderer's
    /// main thread or of start-up. Workers and the GPU process count only as they keep it waiting.
    pub fn of(event: &Event) -> Option<(Self, Duration)> {
        let Phase::Span { self_time, .. } = event.phase else { return None };
        if event.tid != MAIN_THREAD || matches!(event.category, Category::Gpu | Category::Lab) {
            return None;
        }
        let stage = Self::named(&event.name).or(match event.category {
            Category::Startup => None,
            Category::Loading => Some(Self::Parse),
            Category::Rendering | Category::Frames => Some(Self::Frame),
            Category::Painting => Some(Self::Paint),
            Category::Raster => Some(Self::Raster),
            _ => Some(Self::Script),
        })?;
        Some((stage, self_time))
    }
}
