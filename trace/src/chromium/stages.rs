//! Gives each moment of Chromium's main thread to exactly one stage.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use crate::{Event, Phase, Stage};

/// A span of the main thread.
pub(super) struct Slice<'a> {
    pub(super) event: &'a Event,
    pub(super) stage: Stage,
    /// How many are around it.
    pub(super) depth: usize,
    /// Whether script has called for it.
    pub(super) is_in_script: bool,
}

impl Slice<'_> {
    pub(super) fn self_time(&self) -> Duration {
        if let Phase::Span { self_time, .. } = self.event.phase {
            self_time
        } else {
            Duration::ZERO
        }
    }
}

/// `None` for a span that is only a detail of the one around it.
fn stage_named(name: &str) -> Option<Stage> {
    Some(match name {
        "EvaluateScript" | "FunctionCall" | "EventDispatch" | "TimerFire"
        | "FireAnimationFrame" | "FireIdleCallback" | "RunMicrotasks" | "v8.compile"
        | "v8.compileModule" | "v8.evaluateModule" | "v8.callFunction" => Stage::Script,
        "MinorGC" | "MajorGC" => Stage::Gc,
        _ if name.starts_with("V8.GC") || name.starts_with("CppGC.") => Stage::Gc,
        "ParseHTML" => Stage::Parse,
        "ParseAuthorStyleSheet" => Stage::ParseCss,
        "UpdateLayoutTree" | "RecalculateStyles" => Stage::Style,
        "Layout" => Stage::Layout,
        "Layerize" => Stage::Layerize,
        "HitTest" => Stage::HitTest,
        "PrePaint" | "Paint" => Stage::Paint,
        "Commit" => Stage::Commit,
        "Decode Image" => Stage::Decode,
        "RasterImplementation::RasterCHROMIUM" => Stage::Flush,
        "GpuChannelHost::CreateViewCommandBuffer" => Stage::GpuStart,
        "RasterImplementation::ReadbackImagePixels"
        | "GLES2::ReadPixels"
        | "CommandBufferHelper::Finish"
        | "CommandBufferProxyImpl::WaitForGetOffset"
        | "CommandBufferProxyImpl::WaitForToken" => Stage::GpuWait,
        // That is the price of being watched, and none of the page's work.
        "CpuProfiler::StartProfiling" => Stage::RendererStart,
        _ => return None,
    })
}

/// The spans among one thread's `events`, each before those inside it.
pub(super) fn slices<'a>(events: &[&'a Event]) -> Vec<Slice<'a>> {
    let mut spans = Vec::from_iter(
        events.iter().copied().filter(|event| matches!(event.phase, Phase::Span { .. })),
    );
    spans.sort_by_key(|event| (event.start, Reverse(event.end())));
    let (mut slices, mut around) = (Vec::<Slice>::new(), Vec::<usize>::new());
    for event in spans {
        while around.pop_if(|index| slices[*index].event.end() <= event.start).is_some() {}
        let parent = around.last().map(|&index| &slices[index]);
        let stage =
            stage_named(&event.name).or(parent.map(|parent| parent.stage)).unwrap_or(Stage::System);
        let is_in_script =
            parent.is_some_and(|parent| parent.is_in_script || parent.stage == Stage::Script);
        slices.push(Slice { event, stage, depth: around.len(), is_in_script });
        around.push(slices.len() - 1);
    }
    slices
}

pub(super) fn totals(slices: &[Slice]) -> BTreeMap<Stage, Duration> {
    let mut totals = BTreeMap::<_, Duration>::new();
    for slice in slices {
        let total = totals.entry(slice.stage).or_default();
        *total = total.saturating_add(slice.self_time());
    }
    totals
}
