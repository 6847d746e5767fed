//! Puts a tally into words: what happened, what it cost, and what cures it in Chrome too.

use std::fmt;
use std::time::Duration;

use browserlab_protocol::{Buffers, ClockKind, Config, RenderPath};
use browserlab_trace::Place;
use serde::Serialize;

use super::repaints::Repaints;
use super::tally::Tally;
use super::{BUFFERS, CANVAS, OBJECTS, READ_BUFFER, READ_PIXELS};
use crate::{FRAME, Origins};

const MIN_CHURN_BYTES: u64 = 64 << 20;
const MIN_COPIED_BYTES: u64 = 32 << 20;
const MAX_NAMED_FUNCTIONS: usize = 3;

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
    /// Running script for over 50 ms at a time. Only an engine as fast as V8 can tell.
    LongScript,
    /// Copying large messages.
    MessageCopy,
}

/// All of one habit on one line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    /// What the page does.
    pub habit: Habit,
    /// Where, if script is the cause and its line is known.
    pub place: Place,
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
        place: &Place,
        tally: &Tally,
        repaints: &Repaints,
        origins: &Origins,
        config: &Config,
    ) -> Option<Self> {
        let is_timed = config.clock == ClockKind::Real;
        let words = match habit {
            Habit::Readback if tally.count > 1 => readback(tally, config),
            Habit::Decode if is_timed => decode(tally, config),
            Habit::LongScript => long_script(tally, origins),
            Habit::ForcedLayout => forced_layout(tally),
            Habit::DroppedContexts if tally.count > 1 => dropped_contexts(tally, config),
            Habit::BufferChurn if tally.amount >= MIN_CHURN_BYTES => churn(tally, config),
            Habit::MessageCopy if tally.amount >= MIN_COPIED_BYTES => message_copy(tally),
            // Chromium tells only their time.
            Habit::MessageCopy if tally.amount == 0 && is_timed && tally.time > FRAME => {
                message_copy(tally)
            }
            Habit::Repaint if repaints.is_habit(tally.count) => {
                repaint(tally, repaints.frames, config)
            }
            _ => return None,
        };
        // A dropped context costs a slot, and only some engines time its making.
        let is_free = habit == Habit::DroppedContexts && tally.time.is_zero();
        let cost = if is_timed && !is_free {
            format!(", {:.1} ms measured", tally.time.as_secs_f64() * 1e3)
        } else {
            String::new()
        };
        // The wait is as long there, but the page's own frames go on.
        let is_for_a_worker =
            habit == Habit::Readback && tally.blocks_page && is_timed && tally.time > FRAME;
        let elsewhere = if is_for_a_worker {
            " Or move the canvas to a worker, which can wait without blocking the page."
        } else {
            ""
        };
        Some(Self {
            habit,
            place: place.clone(),
            count: if tally.count == 0 { tally.amount } else { tally.count },
            time: tally.time,
            text: format!("{}{cost}. {}{elsewhere}", words.happened, words.cure),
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

/// Its place and its text.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.place.is_known() {
            write!(f, "{}: ", self.place)?;
        }
        f.write_str(&self.text)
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
        Some(READ_BUFFER) => "calls of getBufferSubData waited for the GPU",
        Some(_) => "readbacks from a WebGL canvas",
        None => "readbacks from the GPU",
    };
    let is_of_2d = tally.subjects.contains(CANVAS);
    let cure = match (is_of_2d && config.canvas_honor_will_read_frequently, tally.only_subject()) {
        (true, Some(_)) => "Pass willReadFrequently: true to getContext.",
        (true, None) => {
            "Give a 2D canvas willReadFrequently: true, and read from WebGL less often."
        }
        (false, Some(READ_PIXELS)) => {
            "In WebGL 2, read into a PIXEL_PACK_BUFFER, call fenceSync, and fetch the pixels with getBufferSubData once that is signalled."
        }
        (false, Some(READ_BUFFER)) => {
            "Give the buffer the usage STREAM_READ, call fenceSync after each write to it, and read it only once that is signalled."
        }
        (false, _) => "Read less often, or leave the pixels on the GPU.",
    };
    let vary = is_of_2d.then(|| "canvas.accelerate=true,false".into());
    let thread = if tally.blocks_page { "" } else { " in a worker" };
    Words { happened: format!("{} {happened}{thread}", tally.count), cure, vary }
}

fn decode(tally: &Tally, config: &Config) -> Words {
    let happened = match (tally.only_subject(), tally.count) {
        (Some(image), 1) => format!("Decoding {image} blocked a frame"),
        (Some(image), count) => format!("Decoding {image} {count} times blocked the main thread"),
        (None, 1) => "Decoding an image blocked a frame".into(),
        (None, count) => format!("{count} decodes of images blocked the main thread"),
    };
    let cure = match (tally.is_for_canvas, tally.has_repeat) {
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

fn message_copy(tally: &Tally) -> Words {
    let messages = match tally.count {
        1 => "One large message was copied".into(),
        count => format!("{count} large messages were copied"),
    };
    Words {
        happened: match tally.amount / 1_000_000 {
            0 => messages,
            megabytes => format!("{messages} ({megabytes} MB)"),
        },
        cure: "Put the data in buffers and transfer those, or send less.",
        vary: None,
    }
}

fn forced_layout(tally: &Tally) -> Words {
    Words {
        happened: match tally.count {
            0 => format!("{} recalculations of style were forced in a loop", tally.amount),
            count => format!("{count} layouts were forced in a loop"),
        },
        cure: "Read all sizes first, and then make all changes.",
        vary: None,
    }
}

fn long_script(tally: &Tally, origins: &Origins) -> Words {
    let mut functions = Vec::from_iter(&tally.functions);
    functions.sort_by_key(|(_, time)| std::cmp::Reverse(**time));
    let named = functions.iter().take(MAX_NAMED_FUNCTIONS).map(|((start, name), time)| {
        let name = origins.function_at(start).unwrap_or(name);
        format!("{name} ({:.0}%)", time.div_duration_f64(tally.time) * 100.0)
    });
    let within = match Vec::from_iter(named).join(", ") {
        names if names.is_empty() => names,
        names => format!(", mostly in {names}"),
    };
    let tasks = if tally.count == 1 { "One task".into() } else { format!("{} tasks", tally.count) };
    Words {
        happened: format!("{tasks} ran script for over 50 ms{within}"),
        cure: "Do less there, split the work over several tasks, or move it to a worker.",
        vary: None,
    }
}

fn dropped_contexts(tally: &Tally, config: &Config) -> Words {
    let has_filled_slots = tally.amount > 0 || tally.count > config.webgl_max_contexts.into();
    let evicted = match tally.amount {
        0 => String::new(),
        count => format!(", and {count} of them held a slot until they were evicted"),
    };
    Words {
        happened: format!("{} WebGL contexts were dropped without release{evicted}", tally.count),
        cure: "Call WEBGL_lose_context's loseContext(), or use one again.",
        vary: has_filled_slots.then(|| "webgl.collect_before_evict=false,true".into()),
    }
}

fn churn(tally: &Tally, config: &Config) -> Words {
    let (what, cure) = match tally.only_subject() {
        Some(BUFFERS) => ("buffers", "Use one buffer again."),
        Some(OBJECTS) => ("canvases, WebGL objects or the like", "Use one again."),
        _ => ("buffers, canvases or WebGL objects", "Use one of each again."),
    };
    let can_pool = tally.subjects.contains(BUFFERS) && config.readback_buffers == Buffers::Fresh;
    let megabytes = |bytes: u64| bytes / 1_000_000;
    let model = "is modelled from the scavenges that small buffers forced";
    let label = match tally.modelled_amount {
        0 => String::new(),
        all if all == tally.amount => format!(" (a size that {model})"),
        part => format!(" ({} MB of that {model})", megabytes(part)),
    };
    Words {
        happened: format!("{} MB of {what} were made and dropped{label}", megabytes(tally.amount)),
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
