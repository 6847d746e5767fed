//! The processor time of one frame of the whole lab with a trace in its timeline: input, layout,
//! drawing and tessellation, at 1280x720. The two traces are equally dense, and are zoomed in step
//! by step with the W key, from all of the trace to a few microseconds.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use browserlab_lab_ui::{Lab, Setup};
use browserlab_session::Session;
use egui::{Context, Event, Key, Modifiers, RawInput, Rect, pos2};
use rustix::time::{ClockId, clock_gettime};

const FRAMES: usize = 31;
/// Eight presses of W zoom in five times.
const PRESSES_PER_STEP: usize = 8;
const STEPS: usize = 11;

/// Frames of 60 Hz with about 50 nested spans each, on four threads, with flows and a counter.
fn write_trace(file: &Path, spans: usize) -> std::io::Result<()> {
    const NAMES: [&str; 6] =
        ["RunTask", "FunctionCall", "Layout", "Paint", "RasterTask", "MinorGC"];
    let (mut out, mut random) =
        (BufWriter::new(std::fs::File::create(file)?), fastrand::Rng::with_seed(1));
    let (mut frame, mut written) = (0, 0);
    write!(out, "[")?;
    while written < spans {
        let tick = f64::from(frame) * 16_667.0;
        let mut pending = Vec::from_iter(
            (1..=4).map(|thread| (thread, 0, tick, 3000.0 + 12_000.0 * random.f64())),
        );
        for (phase, name, at, thread) in [
            ("I", "BeginFrame", 0, 1),
            ("I", "DrawFrame", 9000, 1),
            ("s", "Flow", 100, 1),
            ("f", "Flow", 900, 2),
        ] {
            let ts = tick + f64::from(at);
            writeln!(
                out,
                r#"{{"ph":"{phase}","name":"{name}","ts":{ts},"tid":{thread},"id":{frame},"args":{{"frameSeqId":{frame}}}}},"#
            )?;
        }
        writeln!(
            out,
            r#"{{"ph":"C","name":"Memory","ts":{tick},"args":{{"bytes":{}}}}},"#,
            random.u32(..)
        )?;
        while let Some((thread, depth, start, length)) = pending.pop().filter(|_| written < spans) {
            let name = NAMES[random.usize(..NAMES.len())];
            writeln!(
                out,
                r#"{{"ph":"X","name":"{name}","ts":{start:.3},"dur":{length:.3},"tid":{thread}}},"#
            )?;
            written += 1;
            let children = if depth < [4, 2, 1, 1][thread - 1] { random.u32(2..=3) } else { 0 };
            let share = length / f64::from(children);
            pending.extend((0..children).map(|child| {
                (
                    thread,
                    depth + 1,
                    start + share * (f64::from(child) + 0.02),
                    share * (0.2 + 0.7 * random.f64()),
                )
            }));
        }
        frame += 1;
    }
    write!(out, "{{}}]")
}

struct Window {
    context: Context,
    lab: Lab,
}

impl Window {
    fn open(spans: usize) -> Result<Self, Box<dyn std::error::Error>> {
        let (folder, context) = (tempfile::tempdir()?, Context::default());
        let mut setup = Setup::new(Session::new(env!("CARGO_BIN_EXE_browserlab")));
        (setup.target, setup.state_file) = (Some(folder.path().join("trace.json")), None);
        write_trace(&folder.path().join("trace.json"), spans)?;
        Ok(Self { lab: Lab::new(setup, &context)?, context })
    }

    /// Returns this thread's processor time.
    fn frame(&mut self, key: Option<Key>) -> Duration {
        let now = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
        let stroke = |key| {
            [true, false].map(|pressed| Event::Key {
                key,
                physical_key: None,
                pressed,
                repeat: false,
                modifiers: Modifiers::NONE,
            })
        };
        let screen_rect = Some(Rect::from_min_max(pos2(0.0, 0.0), pos2(1280.0, 720.0)));
        let input = RawInput {
            screen_rect,
            events: key.into_iter().flat_map(stroke).collect(),
            ..RawInput::default()
        };
        let started = now();
        let mut output = self.context.run_ui(input, |ui| self.lab.show(ui));
        std::hint::black_box(self.context.tessellate(output.shapes, output.pixels_per_point));
        output.textures_delta.clear();
        now() - started
    }

    fn zoom(&mut self, presses: usize) {
        (0..presses).for_each(|_| _ = self.frame(Some(Key::W)));
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut windows = [Window::open(100_000)?, Window::open(1_000_000)?];
    windows.iter_mut().for_each(|window| (0..5).for_each(|_| _ = window.frame(None)));
    println!(
        "Measured ms of CPU for each frame, as the median (and the worst) of {FRAMES}, while panning"
    );
    println!("{:>10} {:>16} {:>16} {:>6}", "zoom", "100,000 spans", "1,000,000 spans", "ratio");
    for step in 0..STEPS {
        let mut times = [Vec::new(), Vec::new()];
        for frame in 0..FRAMES {
            for (window, times) in windows.iter_mut().zip(&mut times) {
                times.push(window.frame(Some([Key::D, Key::A][frame % 2])).as_secs_f64() * 1e3);
            }
        }
        times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
        let [few, many] = times
            .each_ref()
            .map(|times| format!("{:.2} ({:.2})", times[FRAMES / 2], times[FRAMES - 1]));
        println!(
            "{:>9}x {few:>16} {many:>16} {:>6.2}",
            5_u64.pow(step as u32),
            times[1][FRAMES / 2] / times[0][FRAMES / 2]
        );
        windows.iter_mut().for_each(|window| window.zoom(PRESSES_PER_STEP));
    }
    Ok(())
}
