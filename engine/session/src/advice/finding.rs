//! Puts a tally into words: what happened, what it cost, and what cures it in Chrome too.

use std::time::Duration;

use browserlab_protocol::{Buffers, ClockKind, Config, RenderPath};
use serde::Serialize;

use super::{Advice, BUFFERS, CANVAS, OBJECTS, READ_PIXELS, Tally};

const MIN_CHURN_BYTES: u64 = 64 << 20;
/// Repainting counts from so many frames on, if nine in ten have it.
const MIN_FRAMES: u64 = 20;

/// The habits that cost a page dearly.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Habit {
    /// Fetching pixels from the GPU.
    Readback,
    /// Decoding images on the main thread.
    Decode,
    /// Reading sizes between changes.
    ForcedLayout,
    /// Leaving WebGL contexts to the collector.
    DroppedContexts,
    /// Making and dropping large buffers, canvases or WebGL objects.
    BufferChurn,
    /// Rastering the same area in every frame.
    Repaint,
    /// Running script for over 50 ms at a time. Only Chromium can tell, since boa is slower than V8.
    LongScript,
}

/// All of one habit on one line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    /// What the page does.
    pub habit: Habit,
    /// `file:line`, or from Chromium `file:line:column`, if script is the cause.
    pub line: Option<String>,
    /// How often it does that.
    pub count: u64,
    /// The time that this took.
    pub time: Duration,
    /// What happened, what it cost, and what to do instead.
    pub text: String,
    /// If a setting would cure it, the `--vary` that shows so.
    pub vary: Option<String>,
}

impl Finding {
    /// `None` if there is too little of the habit to mention.
    pub(super) fn new(
        habit: Habit,
        line: &str,
        tally: &Tally,
        &Advice { frames, is_for_chromium, .. }: &Advice,
        config: &Config,
    ) -> Option<Self> {
        let is_timed = config.clock == ClockKind::Real;
        let words = match habit {
            Habit::Readback if tally.count > 1 => readback(tally, config),
            Habit::Decode if is_timed => decode(tally, is_for_chromium || !line.is_empty(), config),
            Habit::LongScript => long_script(tally),
            Habit::ForcedLayout => forced_layout(tally),
            Habit::DroppedContexts if tally.count > 1 => dropped_contexts(tally),
            Habit::BufferChurn if tally.amount >= MIN_CHURN_BYTES => churn(tally, config),
            Habit::Repaint if tally.count >= MIN_FRAMES && tally.count * 10 >= frames * 9 => {
                repaint(tally, frames, config)
            }
            _ => return None,
        };
        // A dropped context costs a slot, and no time that could be put down to it.
        let cost = if is_timed && habit != Habit::DroppedContexts {
            format!(", {:.1} ms measured", tally.time.as_secs_f64() * 1e3)
        } else {
            String::new()
        };
        Some(Self {
            habit,
            line: (!line.is_empty()).then(|| line.into()),
            count: tally.count,
            time: tally.time,
            text: format!("{}{cost}. {}", words.happened, words.cure),
            vary: words.vary,
        })
    }

    /// The command that proves its cure, for a shell. `page` is the page with its flags.
    pub fn proof(&self, page: &[String]) -> Option<String> {
        let words = ["browserlab", "compare"].into_iter().chain(page.iter().map(String::as_str));
        // Settings are ours and need no quotes, though they have `=` and `,`.
        Some(format!("{} --vary {}", shlex::try_join(words).ok()?, self.vary.as_ref()?))
    }
}

struct Words {
    happened: String,
    cure: &'static str,
    vary: Option<String>,
}

fn readback(tally: &Tally, config: &Config) -> Words {
    let happened = match tally.only_subject() {
        Some(CANVAS) => "readbacks from a GPU canvas",
        Some(READ_PIXELS) => "calls of readPixels waited for the GPU",
        Some(_) => "readbacks from a WebGL canvas",
        None => "readbacks from the GPU",
    };
    let is_of_2d = tally.subjects.contains(CANVAS);
    let cure = match (is_of_2d && config.canvas_honor_will_read_frequently, tally.only_subject()) {
        (true, Some(_)) => "Pass willReadFrequently: true to getContext.",
        (true, None) => {
            "Give a 2D canvas willReadFrequently: true, and read from WebGL less often."
        }
        (false, _) => "Read less often, or leave the pixels on the GPU.",
    };
    let vary = is_of_2d.then(|| "canvas.accelerate=true,false".into());
    Words { happened: format!("{} {happened}", tally.count), cure, vary }
}

/// Script has an image decoded only by handing it to a canvas. Any other decode is for painting.
fn decode(tally: &Tally, is_for_canvas: bool, config: &Config) -> Words {
    let happened = match (tally.only_subject(), tally.count) {
        (Some(image), 1) => format!("Decoding {image} blocked a frame"),
        (Some(image), count) => format!("Decoding {image} {count} times blocked the main thread"),
        (None, 1) => "Decoding an image blocked a frame".into(),
        (None, count) => format!("{count} decodes of images blocked the main thread"),
    };
    let cure = match (is_for_canvas, tally.has_repeat) {
        (true, true) => "Keep it as an ImageBitmap, which stays decoded.",
        (true, false) if !config.images_canvas_shares_decodes => {
            "Fetch the file as a Blob, and draw what createImageBitmap makes of that, or use a smaller image."
        }
        (false, true) => "Use smaller images, so that they stay in the cache.",
        (_, false) => "Await its decode() first, or use a smaller image.",
    };
    let cache_mib = config.images_cache_mib;
    let larger_mib = cache_mib.saturating_mul(4).max(1024);
    let vary = tally.has_repeat.then(|| format!("images.cache_mib={cache_mib},{larger_mib}"));
    Words { happened, cure, vary }
}

fn forced_layout(tally: &Tally) -> Words {
    Words {
        happened: format!("{} layouts were forced in a loop", tally.count),
        cure: "Read all sizes first, and then make all changes.",
        vary: None,
    }
}

fn long_script(tally: &Tally) -> Words {
    // Each subject lists the hottest functions of a task, and all begin with the same.
    let names = tally.subjects.last().filter(|names| !names.is_empty());
    let within = names.map(|names| format!(", mostly in {names}")).unwrap_or_default();
    let tasks = if tally.count == 1 { "One task".into() } else { format!("{} tasks", tally.count) };
    Words {
        happened: format!("{tasks} ran script for over 50 ms{within}"),
        cure: "Do less there, split the work over several tasks, or move it to a worker.",
        vary: None,
    }
}

fn dropped_contexts(tally: &Tally) -> Words {
    let evicted = match tally.amount {
        0 => String::new(),
        count => format!(", and {count} of them held a slot until they were evicted"),
    };
    Words {
        happened: format!("{} WebGL contexts were dropped without release{evicted}", tally.count),
        cure: "Call WEBGL_lose_context's loseContext(), or use one again.",
        vary: (tally.amount > 0).then(|| "webgl.collect_before_evict=false,true".into()),
    }
}

fn churn(tally: &Tally, config: &Config) -> Words {
    let (what, cure) = match tally.only_subject() {
        Some(BUFFERS) => ("buffers", "Use one buffer again."),
        Some(OBJECTS) => ("canvases, WebGL objects or the like", "Use one again."),
        _ => ("buffers, canvases or WebGL objects", "Use one of each again."),
    };
    let can_pool = tally.subjects.contains(BUFFERS) && config.readback_buffers == Buffers::Fresh;
    Words {
        happened: format!("{} MB of {what} were made and dropped", tally.amount / 1_000_000),
        cure,
        vary: can_pool.then(|| "readback.buffers=fresh,pooled".into()),
    }
}

fn repaint(tally: &Tally, frames: u64, config: &Config) -> Words {
    let only_moves = tally.amount * 2 > tally.count;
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
    let what = match tally.only_subject() {
        Some(layer) => format!("{layer} was"),
        None => format!("{} layers were", tally.subjects.len()),
    };
    Words {
        happened: format!("{what} repainted in {} of {frames} frames", tally.count),
        cure,
        vary: only_moves.then(|| "render.path=software,hardware".into()),
    }
}
