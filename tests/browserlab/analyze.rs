//! `analyze`, on our own traces. `tests/chromium/engine.rs` has Chromium's.

use std::io::Write;

use crate::support::{Folder, repository};

const PAGE: &str = "<p id=p>x</p><script>
    for (let i = 0; i < 9; i++) p.style.width = p.offsetWidth - 1 + 'px';
    console.time('work'); console.timeEnd('work')</script>";

#[test]
fn a_trace_gives_the_summary_that_its_run_gave() {
    let folder =
        Folder::with(&[("p.html", PAGE), ("b.toml", "[[limits]]\nmeasure = 'work'\ncount = 0")]);
    folder
        .run("run p.html --path hardware --screenshot s.png --trace t.json --json run.json")
        .expect(0, "");
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(folder.read("t.json").as_bytes()).unwrap();
    folder.write("t.json.gz", packed.finish().unwrap());

    folder
        .run("analyze t.json.gz --json again.json")
        .expect(0, "p.html:2:51: 9 layouts were forced in a loop");
    let (run, again) = (folder.json("run.json"), folder.json("again.json"));
    for key in ["engine", "complete", "bottleneck", "stages", "spans", "frames", "findings"] {
        assert_eq!(run[key], again[key], "{key}");
    }
    folder.run("analyze t.json --budget b.toml").expect(1, "BROKEN");
}

#[test]
fn the_trace_of_a_page_that_hung_keeps_no_budget() {
    let folder = Folder::with(&[
        ("p.html", "<script>for (;;);</script>"),
        ("b.toml", "[[limits]]\nspan = 'Layout'\ncount = 9"),
    ]);
    folder.run("run p.html --trace t.json --timeout 2").expect(124, "");
    folder.run("analyze t.json --budget b.toml --json s.json").expect(1, "cut off");
    assert_eq!(folder.json("s.json")["complete"], false);
}

#[test]
fn what_is_no_trace_of_a_page_is_refused() {
    let folder = Folder::with(&[("text.json", "{ nothing"), ("t.json", "[]")]);
    folder
        .write("other.json", std::fs::read(repository("tests/traces/string-times.json")).unwrap());
    for (arguments, message) in [
        ("absent.json", "no such file"),
        ("text.json", "line 1 column 3"),
        ("other.json", "it has no page"),
        ("t.json --json t.json", "the trace"),
    ] {
        folder.run(&format!("analyze {arguments}")).expect(2, message);
    }
}
