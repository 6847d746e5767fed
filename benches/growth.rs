//! How the DOM's and the canvas's everyday loops grow with ten times the work, and the memory of a
//! page that deletes its textures.
//!
//! Each figure is the median of fresh renderers.

use std::collections::BTreeMap;

use browserlab_protocol::message::Output;
use browserlab_session::{Options, Page, Recording, Session, Update};

const ROUNDS: usize = 7;
const LOOPS: &str = include_str!("scripts/loops.js");
const DELETED_TEXTURES: &str = "
    const gl = document.createElement('canvas').getContext('webgl'), pixels = new Uint8Array(4 << 20), kept = [];
    (async () => {
        for (let i = 0; i < COUNT; i++) {
            kept.push(gl.createTexture());
            gl.bindTexture(gl.TEXTURE_2D, kept[i]);
            gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 1024, 1024, 0, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
            gl.deleteTexture(kept[i]);
            if (i % 5 === 0) await new Promise((resolve) => setTimeout(resolve));
        }
        gl.finish();
    })()";

fn run(script: &str, path: &str) -> (Vec<String>, Recording) {
    let html = format!("<!doctype html><body><script>{script}</script>");
    let (mut options, mut log) = (Options::default(), Vec::new());
    options.timeout *= 10;
    options.duration = options.timeout;
    options.config.set("render.path", path).unwrap();
    let observe = |update: &Update| {
        if let Update::Output(Output::Console(line)) = update {
            log.push(line.clone());
        }
    };
    let page = Page::from_memory("page.html", html.into_bytes());
    let recording =
        Session::new(env!("CARGO_BIN_EXE_browserlab")).run(&page, &options, observe).unwrap();
    assert!(recording.outcome.is_ok() && recording.uncaught == 0, "{recording:?}");
    (log, recording)
}

fn loops(path: &str) {
    println!(
        "\nMeasured ms on the {path} path, for one size and ten times that. The target is a ratio of at most 15."
    );
    let mut samples: BTreeMap<String, [Vec<f64>; 2]> = BTreeMap::new();
    // Each loop has a renderer to itself, so that none pays for the garbage of another.
    let line_of = |loop_number| run(&format!("const CHOSEN = {loop_number};{LOOPS}"), path).0.pop();
    for line in (0..ROUNDS).flat_map(|_| (0..).map_while(line_of)) {
        let (name, times): (String, [f64; 2]) = serde_json::from_str(&line).unwrap();
        for (sizes, time) in samples.entry(name).or_default().iter_mut().zip(times) {
            sizes.push(time);
        }
    }
    for (name, sizes) in samples {
        let [small, large] = sizes.map(|mut times| {
            times.sort_by(f64::total_cmp);
            times[ROUNDS / 2]
        });
        println!("{name:<36} {small:6.1} {large:6.1}   ratio {:4.1}", large / small);
    }
}

fn main() {
    loops("software");
    loops("hardware");
    let [few, many] = [50, 500].map(|count| {
        let script = format!("const COUNT = {count};{DELETED_TEXTURES}");
        run(&script, "hardware").1.peak_memory.unwrap() / 1_000_000
    });
    println!(
        "\n50 and 500 textures of 4 MiB, each deleted and kept: measured peaks of {few} and {many} MB."
    );
}
