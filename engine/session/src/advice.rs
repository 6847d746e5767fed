//! What a page does that costs it dearly, found in its trace.

use std::collections::BTreeMap;
use std::time::Duration;

use browserlab_protocol::{Buffers, ClockKind, Config, RenderPath};
use browserlab_trace::{Category, Event};

/// A page that compiles code without end has lines without end.
const MAX_TALLIES: usize = 1000;
const FRAME: Duration = Duration::from_micros(16_667);
/// So many forced layouts in one task make a loop.
const LOOP: u64 = 5;
const MIN_CHURN_BYTES: u64 = 64 << 20;
/// Repainting counts from so many frames on, if nine in ten have more than a default tile of it.
const MIN_FRAMES: u64 = 20;
const MIN_REPAINTED_BYTES: u64 = 256 * 256 * 4;

/// One habit of a page, at one place.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// `file:line`, if script is the cause.
    pub line: Option<String>,
    /// What happened, what it cost, and what to do instead.
    pub text: String,
    /// If a setting would cure it, the `--vary` that shows so.
    pub vary: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Habit {
    CanvasReadback,
    WebGlReadback,
    ReadPixels,
    Decode,
    LayoutLoop,
    DroppedContext,
    BufferChurn,
    ObjectChurn,
    Repaint,
}

#[derive(Debug, Clone, Copy, Default)]
struct Tally {
    count: u64,
    time: Duration,
    /// Bytes. For contexts, evictions. For repaints, the frames in which things only moved or faded.
    amount: u64,
}

impl Tally {
    fn add(&mut self, other: Self) {
        self.count += other.count;
        self.time = self.time.saturating_add(other.time);
        self.amount = self.amount.saturating_add(other.amount);
    }
}

/// What was rastered of one layer for one frame.
#[derive(Debug, Clone, Copy, Default)]
struct Repaint {
    tiles: Tally,
    /// Those of tiles that show no image and no canvas.
    plain_bytes: u64,
    has_only_moved: bool,
}

/// The evidence so far.
#[derive(Debug, Clone, Default)]
pub struct Advice {
    /// By habit, line and subject.
    tallies: BTreeMap<(Habit, String, String), Tally>,
    layouts_in_task: BTreeMap<String, Tally>,
    repaints_in_frame: BTreeMap<String, Repaint>,
    /// The line that registered the callback that ran last, which is what a frame is put down to.
    callback: String,
    /// Whether a canvas has been drawn on since the last frame.
    has_drawn: bool,
    frames: u64,
    missing: BTreeMap<String, String>,
}

impl Advice {
    pub(crate) fn add(&mut self, event: &Event) {
        let text = |key| event.text(key).unwrap_or_default().to_owned();
        let number = |key| event.arg(key).and_then(|value| value.as_u64());
        let is_set = |key| event.arg(key).is_some_and(|flag| *flag == true);
        let one = || {
            let stated = number("microseconds").map(Duration::from_micros);
            let amount =
                number("bytes").or(number("pixels").map(|pixels| pixels.saturating_mul(4)));
            Tally {
                count: 1,
                time: stated.unwrap_or(event.end() - event.start),
                amount: amount.unwrap_or(0),
            }
        };
        match &*event.name {
            // A page's own marks may have any name.
            _ if matches!(event.category, Category::UserTiming | Category::Console) => {}
            "GetImageData" if event.text("backend") == Some("accelerated") => {
                self.tally(Habit::CanvasReadback, text("calledBy"), "", one());
            }
            "ReadForExport" | "ReadForDrawing" => {
                let habit =
                    if is_set("webgl") { Habit::WebGlReadback } else { Habit::CanvasReadback };
                self.tally(habit, text("calledBy"), "", one());
            }
            "Flush" if one().amount > 0 => self.has_drawn = true,
            "WebGLStall" if event.text("call") == Some("readPixels") => {
                self.tally(Habit::ReadPixels, text("calledBy"), "", one());
            }
            "BlockedByDecode" if one().time > FRAME => {
                self.tally(Habit::Decode, text("calledBy"), &text("url"), one())
            }
            "BuffersReclaimed" => self.tally(Habit::BufferChurn, text("calledBy"), "", one()),
            "ObjectsReclaimed" => self.tally(Habit::ObjectChurn, text("calledBy"), "", one()),
            "WebGLContextCollected" => {
                self.tally(Habit::DroppedContext, text("createdAt"), "", one())
            }
            "WebGLContextEvicted" if event.arg("reachable").is_some_and(|flag| *flag == false) => {
                self.tally(
                    Habit::DroppedContext,
                    text("createdAt"),
                    "",
                    Tally { amount: 1, ..one() },
                );
            }
            "Layout" if event.text("forcedBy").is_some() => {
                self.layouts_in_task.entry(text("forcedBy")).or_default().add(one());
            }
            "RunTask" => self.end_task(),
            "FunctionCall" => self.callback = text("registeredBy"),
            "RasterTask" if event.arg("visible").is_none_or(|flag| *flag == true) => {
                let layer =
                    event.arg("layer").map_or("The page".into(), |layer| format!("Layer {layer}"));
                let repaint = self.repaints_in_frame.entry(layer).or_default();
                repaint.tiles.add(one());
                let plain = number("plainPixels").unwrap_or(0).saturating_mul(4);
                repaint.plain_bytes = repaint.plain_bytes.saturating_add(plain);
                repaint.has_only_moved = is_set("moved");
            }
            "DrawFrame" => self.end_frame(),
            "MissingApi" if self.missing.len() < MAX_TALLIES => {
                _ = self.missing.insert(text("api"), text("calledBy"))
            }
            _ => {}
        }
    }

    fn tally(&mut self, habit: Habit, line: String, subject: &str, more: Tally) {
        let key = (habit, line, subject.to_owned());
        if self.tallies.len() < MAX_TALLIES || self.tallies.contains_key(&key) {
            self.tallies.entry(key).or_default().add(more);
        }
    }

    fn end_task(&mut self) {
        for (line, layouts) in std::mem::take(&mut self.layouts_in_task) {
            if layouts.count >= LOOP {
                self.tally(Habit::LayoutLoop, line, "", layouts);
            }
        }
    }

    fn end_frame(&mut self) {
        self.frames += 1;
        let line = std::mem::take(&mut self.callback);
        let has_drawn = std::mem::take(&mut self.has_drawn);
        for (layer, repaint) in std::mem::take(&mut self.repaints_in_frame) {
            // A canvas that changes has to be repainted.
            let needless = if has_drawn { repaint.plain_bytes } else { repaint.tiles.amount };
            if needless > MIN_REPAINTED_BYTES {
                let frame =
                    Tally { count: 1, amount: repaint.has_only_moved.into(), ..repaint.tiles };
                self.tally(Habit::Repaint, line.clone(), &layer, frame);
            }
        }
    }

    /// The standard APIs that the page looked for in vain, each with the first line that did.
    pub fn missing_apis(&self) -> impl Iterator<Item = (&str, &str)> {
        self.missing.iter().map(|(api, line)| (&**api, &**line))
    }

    /// For a page that ran under `config`, the dearest first. A clean page has none.
    pub fn findings(&self, config: &Config) -> Vec<Finding> {
        let mut tallies = Vec::from_iter(&self.tallies);
        if config.clock == ClockKind::Real {
            tallies.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.time));
        }
        let finding = |((habit, line, subject), tally): (&(_, String, String), _)| {
            let (text, vary) = self.describe(*habit, subject, tally, config)?;
            Some(Finding { line: Some(line.clone()).filter(|line| !line.is_empty()), text, vary })
        };
        tallies.into_iter().filter_map(finding).collect()
    }

    fn describe(
        &self,
        habit: Habit,
        subject: &str,
        tally: &Tally,
        config: &Config,
    ) -> Option<(String, Option<String>)> {
        let (Tally { count, time, amount }, is_timed) = (*tally, config.clock == ClockKind::Real);
        let cost = if is_timed {
            format!(", {:.1} ms measured", time.as_secs_f64() * 1e3)
        } else {
            String::new()
        };
        let vary = |is_cure: bool, vary: &str| is_cure.then(|| vary.to_owned());
        Some(match habit {
            Habit::CanvasReadback if count > 1 => (
                format!(
                    "{count} readbacks from a GPU canvas{cost}. {}",
                    if config.canvas_honor_will_read_frequently {
                        "Pass willReadFrequently: true to getContext."
                    } else {
                        "Read less often."
                    }
                ),
                vary(true, "canvas.accelerate=true,false"),
            ),
            Habit::WebGlReadback if count > 1 => (
                format!(
                    "{count} readbacks from a WebGL canvas{cost}. Read less often, or leave the pixels on the GPU."
                ),
                None,
            ),
            Habit::ReadPixels if count > 1 => (
                format!(
                    "{count} calls of readPixels waited for the GPU{cost}. Read less often, or leave the pixels there."
                ),
                None,
            ),
            Habit::Decode if is_timed && count == 1 => (
                format!(
                    "Decoding {subject} blocked a frame{cost}. Use a smaller image, await its decode() first, or use createImageBitmap."
                ),
                None,
            ),
            Habit::Decode if is_timed => (
                format!(
                    "Decoding {subject} blocked {count} frames{cost}. Keep it as an ImageBitmap, which stays decoded."
                ),
                vary(
                    true,
                    &format!(
                        "images.cache_mib={},{}",
                        config.images_cache_mib,
                        config.images_cache_mib.saturating_mul(4).max(1024)
                    ),
                ),
            ),
            Habit::LayoutLoop => (
                format!(
                    "{count} layouts were forced in a loop{cost}. Read all sizes first, and then make all changes."
                ),
                None,
            ),
            Habit::DroppedContext if count > 1 => (
                format!(
                    "{count} WebGL contexts were dropped without release{}. Call WEBGL_lose_context's loseContext(), or use one again.",
                    match amount {
                        0 => String::new(),
                        _ => format!(", and {amount} of them held a slot until they were evicted"),
                    }
                ),
                vary(amount > 0, "webgl.collect_before_evict=false,true"),
            ),
            Habit::BufferChurn if amount >= MIN_CHURN_BYTES => (
                format!(
                    "{} MB of buffers were made and dropped, which took {count} collections{cost}. Use one buffer again.",
                    amount / 1_000_000
                ),
                vary(config.readback_buffers == Buffers::Fresh, "readback.buffers=fresh,pooled"),
            ),
            Habit::ObjectChurn if amount >= MIN_CHURN_BYTES => (
                format!(
                    "{} MB of canvases, WebGL objects or the like were made and dropped, which took {count} collections{cost}. Use one again.",
                    amount / 1_000_000
                ),
                None,
            ),
            Habit::Repaint if count >= MIN_FRAMES && count * 10 >= self.frames * 9 => {
                let only_moves = amount * 2 > count;
                let cure = match config.render_path {
                    _ if only_moves => {
                        "It only moves or fades, which a layer of the hardware path does without that."
                    }
                    RenderPath::Software => {
                        "On the hardware path, the transform and the opacity of an element with will-change can change without that."
                    }
                    RenderPath::Hardware => {
                        "Change only the transform or the opacity of an element with will-change."
                    }
                };
                (
                    format!(
                        "{subject} was repainted in {count} of {} frames{cost}. {cure}",
                        self.frames
                    ),
                    vary(only_moves, "render.path=software,hardware"),
                )
            }
            _ => return None,
        })
    }
}

impl Finding {
    /// The command that proves its cure, for a shell. `page` is the page with its flags.
    pub fn proof(&self, page: &[String]) -> Option<String> {
        let words = ["browserlab", "compare"].into_iter().chain(page.iter().map(String::as_str));
        // Settings are ours and need no quotes, though they have `=` and `,`.
        Some(format!("{} --vary {}", shlex::try_join(words).ok()?, self.vary.as_ref()?))
    }
}

#[cfg(test)]
mod tests {
    use browserlab_trace::Phase;

    use super::*;

    #[test]
    fn a_decode_is_a_finding_only_if_it_outlasts_a_frame() {
        let mut advice = Advice::default();
        for (url, time) in [("icon.png", 16_000_u64), ("photo.jpg", 40_000)] {
            let args =
                [("url", url.into()), ("microseconds", time.into()), ("calledBy", "a.js:3".into())];
            advice.add(&Event::now(1, Category::Canvas, "BlockedByDecode", Phase::Instant, &args));
        }
        let [Finding { line, text, vary: None }] = &advice.findings(&Config::default())[..] else {
            panic!()
        };
        assert_eq!(line.as_deref(), Some("a.js:3"));
        assert!(
            text.starts_with("Decoding photo.jpg blocked a frame, 40.0 ms measured."),
            "{text}"
        );
    }
}
