//! What a page does that costs it dearly, found in its trace.

mod finding;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use browserlab_protocol::{ClockKind, Config};
use browserlab_trace::{Category, Event};

pub use self::finding::{Finding, Habit};

/// A page that compiles code without end has lines without end. The same goes for images.
const MAX_TALLIES: usize = 1000;
const MAX_SUBJECTS: usize = 1000;
const FRAME: Duration = Duration::from_micros(16_667);
/// So many forced layouts in one task make a loop.
const LOOP: u64 = 5;
/// A layer counts as repainted if that took more than one tile of the default size.
const MIN_REPAINTED_BYTES: u64 = 256 * 256 * 4;

// The subjects of a readback.
const CANVAS: &str = "2D canvas";
const WEBGL_CANVAS: &str = "WebGL canvas";
const READ_PIXELS: &str = "readPixels";
// The subjects of churn.
const BUFFERS: &str = "buffers";
const OBJECTS: &str = "objects";

#[derive(Debug, Clone, Default)]
struct Tally {
    count: u64,
    time: Duration,
    /// Bytes. For contexts, evictions. For repaints, the frames in which things only moved or faded.
    amount: u64,
    /// What was read, decoded, dropped, repainted or run.
    subjects: BTreeSet<String>,
    /// Whether any of those came up twice.
    has_repeat: bool,
}

impl Tally {
    fn of(event: &Event) -> Self {
        let number = |key| event.arg(key).and_then(|value| value.as_u64());
        let stated_time = number("microseconds").map(Duration::from_micros);
        let bytes = number("bytes").or(number("pixels").map(|pixels| pixels.saturating_mul(4)));
        Self {
            count: 1,
            time: stated_time.unwrap_or(event.end() - event.start),
            amount: bytes.unwrap_or(0),
            ..Self::default()
        }
    }

    fn about(self, subject: &str) -> Self {
        Self { subjects: [subject.into()].into(), ..self }
    }

    fn add(&mut self, other: Self) {
        self.count += other.count;
        self.time = self.time.saturating_add(other.time);
        self.amount = self.amount.saturating_add(other.amount);
        self.has_repeat |= other.has_repeat || !self.subjects.is_disjoint(&other.subjects);
        let room = MAX_SUBJECTS.saturating_sub(self.subjects.len());
        self.subjects.extend(other.subjects.into_iter().take(room));
    }

    fn only_subject(&self) -> Option<&str> {
        self.subjects.first().filter(|_| self.subjects.len() == 1).map(String::as_str)
    }
}

/// What was rastered of one layer for one frame.
#[derive(Debug, Clone, Default)]
struct Repaint {
    tiles: Tally,
    /// Those of tiles that show no image and no canvas.
    plain_bytes: u64,
    has_only_moved: bool,
}

/// The evidence so far.
#[derive(Debug, Clone, Default)]
pub struct Advice {
    /// By habit and line.
    tallies: BTreeMap<(Habit, String), Tally>,
    /// By line. These count only if one task has enough of them.
    layouts_in_task: BTreeMap<String, Tally>,
    decodes_in_task: BTreeMap<String, Tally>,
    /// By layer.
    repaints_in_frame: BTreeMap<String, Repaint>,
    /// The line that registered the callback that ran last, which is what a frame is put down to.
    callback: String,
    /// Whether a canvas has been drawn on since the last frame.
    has_drawn: bool,
    frames: u64,
    missing: BTreeMap<String, String>,
    /// Chromium decodes on its main thread only for a canvas, whether or not the line is known.
    is_for_chromium: bool,
}

impl Advice {
    pub(crate) fn for_chromium() -> Self {
        Self { is_for_chromium: true, ..Self::default() }
    }

    pub(crate) fn add(&mut self, event: &Event) {
        let text = |key| event.text(key).unwrap_or_default().to_owned();
        let flag = |key| event.arg(key).and_then(|flag| flag.as_bool());
        let one = || Tally::of(event);
        match &*event.name {
            // A page's own marks may have any name.
            _ if matches!(event.category, Category::UserTiming | Category::Console) => {}
            "GetImageData" if event.text("backend") == Some("accelerated") => {
                self.tally(Habit::Readback, text("calledBy"), one().about(CANVAS));
            }
            "ReadForExport" | "ReadForDrawing" => {
                let subject = if flag("webgl") == Some(true) { WEBGL_CANVAS } else { CANVAS };
                self.tally(Habit::Readback, text("calledBy"), one().about(subject));
            }
            "WebGLStall" if event.text("call") == Some("readPixels") => {
                self.tally(Habit::Readback, text("calledBy"), one().about(READ_PIXELS));
            }
            "Flush" if one().amount > 0 => self.has_drawn = true,
            "BlockedByDecode" => {
                let decodes = self.decodes_in_task.entry(text("calledBy")).or_default();
                decodes.add(event.text("url").into_iter().fold(one(), Tally::about));
            }
            "BuffersReclaimed" => {
                self.tally(Habit::BufferChurn, text("calledBy"), one().about(BUFFERS));
            }
            "ObjectsReclaimed" => {
                self.tally(Habit::BufferChurn, text("calledBy"), one().about(OBJECTS));
            }
            "WebGLContextCollected" => self.tally(Habit::DroppedContexts, text("createdAt"), one()),
            "WebGLContextEvicted" if flag("reachable") == Some(false) => {
                self.tally(Habit::DroppedContexts, text("createdAt"), Tally { amount: 1, ..one() });
            }
            "Layout" if event.text("forcedBy").is_some() => {
                self.layouts_in_task.entry(text("forcedBy")).or_default().add(one());
            }
            "LongScript" => {
                self.tally(Habit::LongScript, text("calledBy"), one().about(&text("functions")))
            }
            "RunTask" => self.end_task(),
            "FunctionCall" => self.callback = text("registeredBy"),
            "RasterTask" if flag("visible") != Some(false) => self.add_raster_task(event),
            "DrawFrame" => self.end_frame(),
            "MissingApi" if self.missing.len() < MAX_TALLIES => {
                self.missing.insert(text("api"), text("calledBy"));
            }
            _ => {}
        }
    }

    fn tally(&mut self, habit: Habit, line: String, more: Tally) {
        let key = (habit, line);
        if self.tallies.len() < MAX_TALLIES || self.tallies.contains_key(&key) {
            self.tallies.entry(key).or_default().add(more);
        }
    }

    fn add_raster_task(&mut self, event: &Event) {
        let layer = event.arg("layer").map_or("The page".into(), |layer| format!("Layer {layer}"));
        let plain_pixels = event.arg("plainPixels").and_then(|pixels| pixels.as_u64()).unwrap_or(0);
        let repaint = self.repaints_in_frame.entry(layer).or_default();
        repaint.tiles.add(Tally::of(event));
        repaint.plain_bytes = repaint.plain_bytes.saturating_add(plain_pixels.saturating_mul(4));
        repaint.has_only_moved = event.arg("moved").is_some_and(|flag| *flag == true);
    }

    fn end_task(&mut self) {
        for (line, layouts) in std::mem::take(&mut self.layouts_in_task) {
            if layouts.count >= LOOP {
                self.tally(Habit::ForcedLayout, line, layouts);
            }
        }
        for (line, decodes) in std::mem::take(&mut self.decodes_in_task) {
            if decodes.time > FRAME {
                self.tally(Habit::Decode, line, decodes);
            }
        }
    }

    fn end_frame(&mut self) {
        self.frames += 1;
        let line = std::mem::take(&mut self.callback);
        let has_drawn = std::mem::take(&mut self.has_drawn);
        let (mut frame, mut has_only_moved) = (Tally::default(), true);
        for (layer, repaint) in std::mem::take(&mut self.repaints_in_frame) {
            // A canvas that changes has to be repainted.
            let needless = if has_drawn { repaint.plain_bytes } else { repaint.tiles.amount };
            if needless > MIN_REPAINTED_BYTES {
                frame.add(repaint.tiles.about(&layer));
                has_only_moved &= repaint.has_only_moved;
            }
        }
        if frame.count > 0 {
            let frame = Tally { count: 1, amount: has_only_moved.into(), ..frame };
            self.tally(Habit::Repaint, line, frame);
        }
    }

    /// The standard APIs that the page looked for in vain, each with the first line that did.
    pub fn missing_apis(&self) -> impl Iterator<Item = (&str, &str)> {
        self.missing.iter().map(|(api, line)| (&**api, &**line))
    }

    /// For a page that ran under `config`, the dearest first. A clean page has none.
    pub fn findings(&self, config: &Config) -> Vec<Finding> {
        let mut findings =
            Vec::from_iter(self.tallies.iter().filter_map(|((habit, line), tally)| {
                Finding::new(*habit, line, tally, self, config)
            }));
        if config.clock == ClockKind::Real {
            findings.sort_by_key(|finding| std::cmp::Reverse(finding.time));
        }
        findings
    }
}

#[cfg(test)]
mod tests {
    use browserlab_trace::Phase;

    use super::*;

    /// Each task is a list of decodes on one line: an image, and its milliseconds.
    fn findings_for(tasks: &[&[(&str, u64)]]) -> Vec<String> {
        let mut advice = Advice::default();
        for decodes in tasks {
            for &(url, time) in *decodes {
                let args = [
                    ("url", url.into()),
                    ("microseconds", (time * 1000).into()),
                    ("calledBy", "a.js:3".into()),
                ];
                let name = "BlockedByDecode";
                advice.add(&Event::now(1, Category::Canvas, name, Phase::Instant, &args));
            }
            advice.add(&Event::now(1, Category::Timeline, "RunTask", Phase::Instant, &[]));
        }
        advice.findings(&Config::default()).into_iter().map(|finding| finding.text).collect()
    }

    #[test]
    fn a_decode_is_a_finding_only_if_it_outlasts_a_frame() {
        let [text] = &findings_for(&[&[("icon.png", 16)], &[("photo.jpg", 40)]])[..] else {
            panic!()
        };
        assert!(
            text.starts_with("Decoding photo.jpg blocked a frame, 40.0 ms measured."),
            "{text}"
        );
        assert!(text.contains("createImageBitmap") && !text.contains("decode()"), "{text}");
    }

    #[test]
    fn the_decodes_of_one_line_are_summed() {
        let [text] = &findings_for(&[&[("a", 10), ("b", 10)], &[("c", 30)]])[..] else { panic!() };
        assert!(text.starts_with("3 decodes of images blocked the main thread, 50.0 ms"), "{text}");
    }
}
