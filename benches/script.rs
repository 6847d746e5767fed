//! Script's speed beside V8's interpreter, its growth with ten times the input, and the memory
//! that parsing a large JSON text takes. It needs `node`.
//!
//! Each figure of speed is the median of fresh processes, which the two engines start in turns.

use std::process::Command;

use browserlab_protocol::message::Output;
use browserlab_session::{Options, Page, Recording, Session, Update};

const ROUNDS: usize = 7;
const SPEED: &str = include_str!("scripts/speed.js");
const GROWTH: &str = include_str!("scripts/growth.js");
const LARGE_JSON: &str = "
    const item = { id: 12345, name: 'some name of a thing', tags: ['a', 'bb', 'ccc'], pos: { x: 1.5, y: 2.25 }, ok: true, n: null };
    const text = `[${Array(200000).fill(JSON.stringify(item))}]`;
    console.log(`${text.length / 1e6}|${JSON.parse(text).length}`);";

/// The lines that a script has logged, each cut at its bars.
type Log = Vec<Vec<String>>;

fn cells(line: &str) -> Vec<String> {
    line.split('|').map(String::from).collect()
}

fn number(cell: &str) -> f64 {
    cell.parse().unwrap()
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn in_browserlab(script: &str) -> (Log, Recording) {
    let page = Page::from_memory("page.html", format!("<script>{script}</script>").into_bytes());
    let (mut options, mut log) = (Options::default(), Log::new());
    options.timeout *= 10;
    let observe = |update: &Update| {
        if let Update::Output(Output::Console(line)) = update {
            log.push(cells(line));
        }
    };
    let session = Session::new(env!("CARGO_BIN_EXE_browserlab"));
    let recording = session.run(&page, &options, observe).unwrap();
    assert!(recording.outcome.is_ok() && recording.uncaught == 0, "{recording:?}");
    (log, recording)
}

fn in_node(script: &str) -> Log {
    let output = Command::new("node").args(["--jitless", "--eval", script]).output();
    let output = output.expect("this benchmark needs Node.js, as `node` on the PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).lines().map(cells).collect()
}

fn speed() {
    println!("Measured ms, in browserlab and in `node --jitless`. The first three have targets:");
    println!("ratios of at most 3, 5 and 4. In brackets are the least and the greatest round's.");
    let rounds = Vec::from_iter((0..ROUNDS).map(|_| [in_browserlab(SPEED).0, in_node(SPEED)]));
    let [ours, theirs] = &rounds[0];
    for (row, (work, peer)) in ours.iter().zip(theirs).enumerate() {
        assert_eq!(work[2], peer[2], "the two engines must compute the same for {}", work[0]);
        let times = |engine: usize| rounds.iter().map(move |round| number(&round[engine][row][1]));
        let ratios = || times(0).zip(times(1)).map(|(ours, theirs)| ours / theirs);
        println!(
            "{:<28} {:6.1} {:6.1}   ratio {:4.2} ({:.2} to {:.2})",
            work[0],
            median(times(0)),
            median(times(1)),
            median(ratios()),
            ratios().fold(f64::MAX, f64::min),
            ratios().fold(0.0, f64::max),
        );
    }
}

fn growth() {
    println!(
        "\nMeasured ms, for one size and ten times that. The target is a ratio of at most 15."
    );
    for row in in_browserlab(GROWTH).0 {
        let [small, large] = [1, 2].map(|column| number(&row[column]));
        println!("{:<28} {small:6.1} {large:6.1}   ratio {:4.1}", row[0], large / small);
    }
}

fn large_json() {
    let (log, recording) = in_browserlab(LARGE_JSON);
    let (size, peak) = (number(&log[0][0]), recording.peak_memory.unwrap() / 1_000_000);
    println!(
        "\nJSON.parse of {size:.0} MB: a measured peak of {peak} MB. The target is under 400."
    );
}

fn main() {
    speed();
    growth();
    large_json();
}
