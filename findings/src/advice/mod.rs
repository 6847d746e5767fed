//! What a page does that costs it dearly, found in its trace.

mod finding;
mod repaints;
mod tally;

use std::collections::BTreeMap;
use std::mem::take;
use std::time::Duration;

use browserlab_protocol::{ClockKind, Config};
use browserlab_trace::Place;
use browserlab_trace::events::{self, Typed};

pub use self::finding::{Finding, Habit};
use self::repaints::Repaints;
use self::tally::Tally;
use crate::{FRAME, Origins};

/// A page that compiles code without end has lines without end.
const MAX_TALLIES: usize = 1000;
/// So many forced layouts in one task make a loop.
const LOOP: u64 = 5;
/// A message is large from here on, or, where the trace has no sizes, if it takes so long to make.
const LARGE_MESSAGE_BYTES: usize = 1 << 20;
const SLOW_MESSAGE: Duration = Duration::from_millis(2);

// The subjects of a readback.
const CANVAS: &str = "2D canvas";
const WEBGL_CANVAS: &str = "WebGL canvas";
const READ_PIXELS: &str = "readPixels";
const READ_BUFFER: &str = "getBufferSubData";
// The subjects of churn.
const BUFFERS: &str = "buffers";
const OBJECTS: &str = "objects";

/// The evidence so far.
#[derive(Debug, Clone, Default)]
pub(crate) struct Advice {
    tallies: BTreeMap<(Habit, Place), Tally>,
    /// These count only if one task has enough of them on one line.
    layouts_in_task: BTreeMap<Place, Tally>,
    decodes_in_task: BTreeMap<Place, Tally>,
    functions_in_task: BTreeMap<(Place, String), Duration>,
    repaints: Repaints,
}

impl Advice {
    /// `duration` is that of the event, if it is a span.
    pub(crate) fn add(&mut self, event: &Typed, duration: Duration) {
        self.add_waste(event, Tally { blocks_page: true, ..Tally::once(duration) });
        self.add_jank(event, duration);
    }

    /// A worker is where long work belongs, and it has no frame to hold up.
    pub(crate) fn add_in_worker(&mut self, event: &Typed, duration: Duration) {
        self.add_waste(event, Tally::once(duration));
    }

    /// The habits that are dear on any thread. `once` is the event's own tally.
    fn add_waste(&mut self, event: &Typed, once: Tally) {
        let once = || once;
        match event {
            Typed::GetImageData(read) if read.backend == events::ACCELERATED => {
                self.tally(
                    Habit::Readback,
                    read.called_by.clone().unwrap_or_default(),
                    once().about(CANVAS),
                );
            }
            Typed::ReadForExport(events::ReadForExport { called_by, is_webgl })
            | Typed::ReadForDrawing(events::ReadForDrawing { called_by, is_webgl }) => {
                let subject = if *is_webgl { WEBGL_CANVAS } else { CANVAS };
                self.tally(Habit::Readback, called_by.clone(), once().about(subject));
            }
            Typed::WebGlStall(stall) if matches!(stall.call, READ_PIXELS | READ_BUFFER) => {
                let place = stall.called_by.clone().unwrap_or_default();
                self.tally(Habit::Readback, place, once().about(stall.call));
            }

            Typed::BuffersReclaimed(events::BuffersReclaimed { bytes, time, called_by }) => {
                let dropped = Tally::once(*time).with_amount(*bytes as u64);
                self.tally(Habit::BufferChurn, called_by.clone(), dropped.about(BUFFERS));
            }
            Typed::SmallBuffersReclaimed(buffers) => {
                let bytes = buffers.modelled_bytes as u64;
                let dropped =
                    Tally { amount: bytes, modelled_amount: bytes, ..Tally::once(buffers.time) };
                self.tally(Habit::BufferChurn, buffers.called_by.clone(), dropped.about(BUFFERS));
            }
            Typed::ObjectsReclaimed(events::ObjectsReclaimed { bytes, time, called_by }) => {
                let dropped = Tally::once(*time).with_amount(*bytes as u64);
                self.tally(Habit::BufferChurn, called_by.clone(), dropped.about(OBJECTS));
            }
            Typed::WebGlContextCollected(context) => {
                let dropped = Tally::once(context.time.unwrap_or_default());
                self.tally(Habit::DroppedContexts, context.created_at.clone(), dropped);
            }
            Typed::WebGlContextEvicted(context) if !context.is_reachable => {
                self.tally(
                    Habit::DroppedContexts,
                    context.created_at.clone(),
                    once().with_amount(1),
                );
            }

            Typed::MessageSerialized(message) if is_large(message) => {
                let copy = Tally::once(message.time).with_amount(message.copied_bytes as u64);
                self.tally(Habit::MessageCopy, message.called_by.clone().unwrap_or_default(), copy);
            }
            _ => {}
        }
    }

    /// Those that hold up the page's frames.
    fn add_jank(&mut self, event: &Typed, duration: Duration) {
        let once = || Tally::once(duration);
        match event {
            Typed::BlockedByDecode(decode) => self.add_decode(decode),
            Typed::Layout(events::Layout { forced_by: Some(place), .. }) => {
                self.layouts_in_task.entry(place.clone()).or_default().add(once());
            }
            Typed::UpdateLayoutTree(events::UpdateLayoutTree {
                forced_by: Some(place), ..
            }) => {
                let restyled = Tally { amount: 1, time: duration, ..Tally::default() };
                self.layouts_in_task.entry(place.clone()).or_default().add(restyled);
            }
            Typed::HotFunction(events::HotFunction { name, start, time }) => {
                self.functions_in_task.insert((start.clone(), name.to_string()), *time);
            }
            Typed::LongScript(script) => {
                let functions = take(&mut self.functions_in_task);
                self.tally(
                    Habit::LongScript,
                    script.place.clone(),
                    Tally { functions, ..Tally::once(script.time) },
                );
            }
            Typed::RunTask(_) => self.end_task(),

            Typed::FunctionCall(call) => {
                self.repaints.callback = call.registered_by.clone().unwrap_or_default();
            }
            Typed::Flush(flush) if flush.bytes > 0 => self.repaints.has_drawn = true,
            Typed::RasterTask(task) if task.is_visible != Some(false) => {
                self.repaints.add_task(task, duration)
            }
            // A compositor thread also draws frames that script has had no part in.
            Typed::ActivateLayerTree(_) => {
                self.repaints.has_compositor_thread = true;
                self.end_main_frame();
            }
            Typed::DrawFrame(_) if !self.repaints.has_compositor_thread => self.end_main_frame(),
            _ => {}
        }
    }

    fn end_main_frame(&mut self) {
        if let Some((line, frame)) = self.repaints.end_frame() {
            self.tally(Habit::Repaint, line, frame);
        }
    }

    fn tally(&mut self, habit: Habit, place: Place, more: Tally) {
        let key = (habit, place);
        if self.tallies.len() < MAX_TALLIES || self.tallies.contains_key(&key) {
            self.tallies.entry(key).or_default().add(more);
        }
    }

    /// Script has an image decoded only by handing it to a canvas. Any other decode is for painting.
    fn add_decode(&mut self, decode: &events::BlockedByDecode) {
        let is_for_canvas = decode.is_for_canvas.unwrap_or(decode.called_by.is_known());
        let tally = Tally { is_for_canvas, ..Tally::once(decode.time) };
        let decodes = self.decodes_in_task.entry(decode.called_by.clone()).or_default();
        decodes.add(decode.url.into_iter().fold(tally, Tally::about));
    }

    fn end_task(&mut self) {
        // Style alone is often forced, and mostly cheap.
        let is_a_loop =
            |line: &Tally| line.count >= LOOP || (line.amount >= LOOP && line.time > FRAME);
        for (place, layouts) in on_lines_where(take(&mut self.layouts_in_task), is_a_loop) {
            self.tally(Habit::ForcedLayout, place, layouts);
        }
        for (place, decodes) in
            on_lines_where(take(&mut self.decodes_in_task), |line| line.time > FRAME)
        {
            self.tally(Habit::Decode, place, decodes);
        }
    }

    pub(crate) fn places(&self) -> impl Iterator<Item = &Place> {
        let functions = self.tallies.values().flat_map(|tally| tally.functions.keys());
        self.tallies.keys().map(|(_, place)| place).chain(functions.map(|(start, _)| start))
    }

    pub(crate) fn findings(&self, origins: &Origins, config: &Config) -> Vec<Finding> {
        // 1. Sum up each habit on each line as it was written. The commonest place on it gives the column.
        let mut commonest_first = Vec::from_iter(&self.tallies);
        commonest_first.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.count));
        let mut by_line = BTreeMap::new();
        for ((habit, place), tally) in commonest_first {
            let place = origins.of(place);
            let (_, sum) =
                by_line.entry((*habit, place.whole_line())).or_insert((place, Tally::default()));
            sum.add(tally.clone());
        }

        // 2. Put those into words that there is enough of.
        let mut findings =
            Vec::from_iter(by_line.iter().filter_map(|((habit, _), (place, tally))| {
                Finding::new(*habit, place, tally, &self.repaints, origins, config)
            }));
        if config.clock == ClockKind::Real {
            findings.sort_by_key(|finding| std::cmp::Reverse(finding.time));
        }
        findings
    }
}

fn is_large(message: &events::MessageSerialized) -> bool {
    match (message.copied_bytes, message.transferred_bytes) {
        (0, 0) => message.time >= SLOW_MESSAGE,
        (copied, _) => copied >= LARGE_MESSAGE_BYTES,
    }
}

/// Those of `tallies` on whose line all together are enough.
fn on_lines_where(
    tallies: BTreeMap<Place, Tally>,
    is_enough: impl Fn(&Tally) -> bool,
) -> impl Iterator<Item = (Place, Tally)> {
    let mut lines = BTreeMap::<_, Tally>::new();
    for (place, tally) in &tallies {
        lines.entry(place.whole_line()).or_default().add(tally.clone());
    }
    tallies.into_iter().filter(move |(place, _)| is_enough(&lines[&place.whole_line()]))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each task is a list of decodes on one line: an image, and its milliseconds.
    fn findings_for(tasks: &[&[(&str, u64)]]) -> Vec<String> {
        let mut advice = Advice::default();
        for decodes in tasks {
            for (&(url, time), column) in decodes.iter().zip(1..) {
                let decode = events::BlockedByDecode {
                    url: Some(url),
                    time: Duration::from_millis(time),
                    called_by: Place::new("a.js", 3, column),
                    is_for_canvas: None,
                };
                advice.add(&Typed::BlockedByDecode(decode), Duration::ZERO);
            }
            advice.add(&Typed::RunTask(events::RunTask), Duration::ZERO);
        }
        let findings = advice.findings(&Origins::default(), &Config::default());
        findings.into_iter().map(|finding| finding.text).collect()
    }

    #[test]
    fn places_on_one_line_are_summed_unless_it_is_minified_or_mapped_apart() {
        let (mut advice, mut origins) = (Advice::default(), Origins::default());
        for column in [9, 20, 20, 30, 30, 5000, 5000] {
            let read =
                events::ReadForExport { called_by: Place::new("a.js", 1, column), is_webgl: false };
            advice.add(&Typed::ReadForExport(read), Duration::from_millis(1));
        }
        let generated = Place::new("a.js", 1, 30);
        origins.add(events::SourceMapped {
            generated,
            file: "b.ts",
            line: 7,
            column: 2,
            function: None,
        });
        let findings = advice.findings(&origins, &Config::default());
        let found = Vec::from_iter(findings.iter().map(|it| format!("{} x{}", it.place, it.count)));
        assert_eq!(found, ["a.js:1:20 x3", "a.js:1:5000 x2", "b.ts:7:2 x2"]);
    }

    #[test]
    fn repainting_is_a_habit_in_nearly_all_frames_or_in_a_long_run_of_them() {
        for (repainted, others, is_habit) in
            [(19, 0, false), (20, 2, true), (79, 99, false), (80, 99, true)]
        {
            let mut advice = Advice::default();
            for frame in 0..repainted + others {
                let pixels = Some(if frame < repainted { 100_000 } else { 100 });
                advice.add(
                    &Typed::RasterTask(events::RasterTask { pixels, ..Default::default() }),
                    FRAME,
                );
                advice.add(&Typed::DrawFrame(Default::default()), Duration::ZERO);
            }
            let findings = advice.findings(&Origins::default(), &Config::default());
            assert_eq!(findings.len(), usize::from(is_habit), "{repainted} and {others}");
        }
    }

    #[test]
    fn churn_says_how_much_of_its_size_is_modelled() {
        let text_for = |bytes, modelled_bytes| {
            let mut advice = Advice::default();
            let large = events::BuffersReclaimed { bytes, ..Default::default() };
            let small = events::SmallBuffersReclaimed { modelled_bytes, ..Default::default() };
            advice.add(&Typed::BuffersReclaimed(large), Duration::ZERO);
            advice.add(&Typed::SmallBuffersReclaimed(small), Duration::ZERO);
            advice.findings(&Origins::default(), &Config::default()).remove(0).text
        };
        assert!(text_for(90_000_000, 0).starts_with("90 MB of buffers were made and dropped, "));
        assert!(text_for(0, 90_000_000).contains("dropped (a size that is modelled from"));
        let mixed = text_for(60_000_000, 30_000_000);
        assert!(
            mixed.starts_with("90 MB") && mixed.contains("(30 MB of that is modelled"),
            "{mixed}"
        );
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
