//! How loading and drawing a page grows with ten times the elements.
//!
//! Each figure is the median of fresh renderers, taken in turns. The net ratio leaves out what an
//! empty page costs, which would otherwise flatter the larger page.

use std::time::Instant;

use browserlab_session::{Options, Page, Session};

const ROUNDS: usize = 9;

/// Each page is a start, and a piece of four elements that is repeated.
const PAGES: [(&str, &str, &str); 6] = [
    (
        "paragraphs",
        "",
        "<section><p>Some words, <b>a few bold</b> and <a href=#>a link</a>.</p></section>",
    ),
    ("one paragraph", "<p>", "<span>Some <b>words</b> <i>in <u>a row</u></i></span> "),
    (
        "flex",
        "<main style='display: flex; flex-wrap: wrap'>",
        "<div style='display: flex'><b>A</b><i>card</i><u>here</u></div>",
    ),
    (
        "grid",
        "<main style='display: grid; grid-template-columns: repeat(4, 1fr)'>",
        "<div><b>A</b> <i>card</i> <u>here</u></div>",
    ),
    (
        "table",
        "<style>tr:nth-child(odd) { background: #eee }</style><table>",
        "<tr><td>One<td>row of<td>three cells",
    ),
    (
        "floats",
        "<style>div { float: left; width: 90px }</style>",
        "<div><b>A</b> <i>card</i> <u>here</u></div>",
    ),
];

/// Milliseconds and megabytes, from the renderer's start until it has drawn the page.
fn measure(session: &Session, start: &str, piece: &str, elements: usize) -> [f64; 2] {
    let html = format!("<!doctype html>{start}{}", piece.repeat(elements / 4));
    let (page, mut options) =
        (Page::from_memory("page.html", html.into_bytes()), Options::default());
    options.screenshot = true;
    let started = Instant::now();
    let recording = session.run(&page, &options, |_| {}).unwrap();
    let time = started.elapsed().as_secs_f64() * 1e3;
    assert!(recording.outcome.is_ok() && recording.screenshot.is_some(), "{:?}", recording.outcome);
    [time, recording.peak_memory.unwrap() as f64 / 1e6]
}

fn main() {
    let session = Session::new(env!("CARGO_BIN_EXE_browserlab"));
    println!("Measured at 0, 2,000 and 20,000 elements. The target is a ratio of at most 12.");
    for (name, start, piece) in PAGES {
        let round =
            |_| [0, 2_000, 20_000].map(|elements| measure(&session, start, piece, elements));
        let rounds = Vec::from_iter((0..ROUNDS).map(round));
        print!("{name:<14}");
        for (metric, unit) in ["ms", "MB"].into_iter().enumerate() {
            let [empty, small, large] = [0, 1, 2].map(|size| {
                let mut samples = Vec::from_iter(rounds.iter().map(|round| round[size][metric]));
                samples.sort_by(f64::total_cmp);
                samples[ROUNDS / 2]
            });
            let (ratio, net) = (large / small, (large - empty) / (small - empty));
            print!(
                " | {empty:5.1} {small:6.1} {large:7.1} {unit}, ratio {ratio:4.1}, net {net:4.1}"
            );
        }
        println!();
    }
}
