//! The checks that need an installed Chromium, and one that needs nginx: `cargo test --workspace --test chromium`.

#[path = "../both_engines/mod.rs"]
mod both_engines;
mod counts;
mod cures;
mod effects;
mod engine;
#[path = "../layout/fixtures.rs"]
mod fixtures;
#[path = "../folder/mod.rs"]
mod folder;
mod iframes;
mod inline_svg;
mod jank;
mod lab;
mod lessons;
mod probe;
#[path = "../remote/in_chromium.rs"]
mod remote;
#[path = "../remote/support.rs"]
mod support;

use std::path::Path;
use std::process::Command;

use browserlab_scenarios::Chromium;
use browserlab_session::{Options, Page, Recording, Session};
use browserlab_trace::Phase;
use serde_json::Value;

const ENGINE: &str = "chromium";

/// Runs an experiment with `--vs chromium`, and returns the rows of its own metric.
fn rows_with_chromium(page: &str, rest_of_toml: &str) -> Vec<Value> {
    let outcome = outcome_with_chromium(page, rest_of_toml);
    let rows = outcome["rows"].as_array().unwrap();
    rows.iter().filter(|row| row["metric"] == "time").cloned().collect()
}

fn outcome_with_chromium(page: &str, rest_of_toml: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join(page);
    let toml = format!(
        "page = {page:?}\nprotocol = {{ processes = 3, runs = 1, calls = 3 }}\n{rest_of_toml}"
    );
    std::fs::write(folder.path().join("e.toml"), toml).unwrap();
    let mut bench = Command::new(env!("CARGO_BIN_EXE_browserlab"));
    let output = bench
        .args(["bench", "e.toml", "--vs", "chromium", "--out", "."])
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(String::from_utf8_lossy(&output.stdout).contains("Against Chromium"));
    assert!(
        ["e-chromium.svg", "e-frames.svg"].iter().any(|chart| folder.path().join(chart).exists())
    );
    let results: Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("results.json")).unwrap())
            .unwrap();
    results["experiments"][0].clone()
}

#[test]
fn chromium_takes_turns_too_and_the_findings_say_whether_the_engines_agree() {
    let variants = "variants = [
        { name = 'a', params = { ours = 2, theirs = 2 } },
        { name = 'b', params = { ours = 1, theirs = 1 } },
        { name = 'c', params = { ours = 1, theirs = 3 } }]";
    let outcome = outcome_with_chromium(
        "tests/chromium/given-samples.html",
        &format!("figures = {{ first = '', last = '' }}\n{variants}"),
    );
    let findings = outcome["findings"].to_string();
    assert!(findings.contains("engines agree that `b` wins"), "{findings}");
    assert!(findings.contains("disagree: `c` wins here, and `a` in Chromium"), "{findings}");
    let moments = |figure: &str| {
        let rows =
            outcome["rows"].as_array().unwrap().iter().filter(move |row| row["metric"] == figure);
        Vec::from_iter(rows.map(|row| row["samples"][0].as_f64().unwrap()))
    };
    let (firsts, lasts) = (moments("figure.first"), moments("figure.last"));
    assert!(firsts.len() == 7 && firsts.iter().all(|first| lasts.iter().all(|last| first < last)));
}

#[test]
fn the_test_pages_expect_what_chromium_does() {
    for page in "css custom-elements shadow-trees element-members dom nodes forms events canvas canvas-filter drawing offscreen library conveniences xml xml-parsing images fetch modules streams import-maps writing ranges animations effects visibility svg-boxes webassembly iframes history timing structured-clone workers"
        .split(' ')
    {
        let rows =
            rows_with_chromium(&format!("tests/pages/{page}.html"), "[[variants]]\nname = 'ours'");
        assert_eq!(rows[1]["variant"], "chromium-software");
        assert_eq!(rows[1]["median"], rows[0]["median"], "both made the same number of checks");
    }
}

#[test]
fn the_webgl_and_webgpu_pages_expect_what_chromium_does() {
    let variant = "variants = [{ name = 'ours', path = 'hardware' }]";
    for page in ["webgl", "webgl2", "webgl2-shaders", "webgl-images", "webgpu"] {
        let rows = rows_with_chromium(&format!("tests/pages/{page}.html"), variant);
        assert_eq!(rows[1]["variant"], "chromium-hardware");
        assert_eq!(rows[1]["median"], rows[0]["median"], "both made the same number of checks");
    }
}

#[test]
fn with_our_fonts_the_canvas_text_page_expects_what_chromium_does() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = [Page::open(&root.join("tests/pages/canvas-text.html"), None).unwrap()];
    let (session, fonts) =
        (Session::new(env!("CARGO_BIN_EXE_browserlab")), root.join("engine/document/fonts"));
    let consoles = Chromium::find().unwrap().lay_out(&session, &pages, &Options::default(), &fonts);
    assert_eq!(consoles.unwrap()[0].last().unwrap(), "DONE");
}

#[test]
fn a_load_and_a_launch_have_their_peers() {
    let page = "scenarios/experiments/cold-start.html";
    for (toml, peer) in [
        ("measure = 'launch'\nvariants = [{ name = 'ours' }]", "chromium-software"),
        (
            "measure = 'load'\nvariants = [{ name = '3g', set = { network.profile = '3g' } }]",
            "chromium-3g",
        ),
    ] {
        assert_eq!(rows_with_chromium(page, toml)[1]["variant"], peer);
    }
}

#[test]
fn chromium_is_called_accelerated_only_where_it_is() {
    let toml = "picture = { width = 64, height = 64 }
        params = { width = 300, height = 300 }
        variants = [{ name = 'a' }, { name = 'b', path = 'hardware' }, { name = 'unhinted', path = 'hardware', params = { hint = 'unset' } }]";
    let rows = rows_with_chromium("scenarios/experiments/getimagedata.html", toml);
    let backend =
        |variant: &str| &rows.iter().find(|row| row["variant"] == variant).unwrap()["backend"];
    assert_eq!(
        ["chromium-software", "chromium-hardware", "chromium-unhinted"].map(backend),
        ["software", "accelerated", "software"]
    );
}

/// The protocol only emulates a ratio, which leaves borders and scrolling as they are at 1.
#[test]
fn the_page_about_pixel_ratios_expects_what_chromium_does_on_such_a_screen() {
    for ratio in ["1", "1.5", "2"] {
        let folder = tempfile::tempdir().unwrap();
        let output = Command::new(Chromium::find().unwrap().executable())
            .args(["--headless", "--no-sandbox", "--user-data-dir=profile", "--dump-dom"])
            .args(["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"])
            .args(["--enable-logging=stderr", &format!("--force-device-scale-factor={ratio}")])
            .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pages/pixel-ratio.html"))
            .current_dir(&folder)
            .output()
            .unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(log.contains(&format!("\"DONE {ratio}\"")) && !log.contains("WRONG"), "{log}");
    }
}

#[test]
fn a_trace_that_chromium_saves_can_be_opened() {
    let folder = tempfile::tempdir().unwrap();
    let page = "<p>Text<script>console.time('timed'); document.body.offsetTop; console.timeEnd('timed')</script>";
    std::fs::write(folder.path().join("page.html"), page).unwrap();
    let output = Command::new(Chromium::find().unwrap().executable())
        .args(["--headless", "--no-sandbox", "--user-data-dir=profile", "--screenshot=page.png"])
        .args(["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"])
        .args(["--trace-startup=devtools.timeline,blink.console", "--trace-startup-duration=60"])
        .args(["--trace-startup-format=json", "--trace-startup-file=trace.json"])
        .arg(folder.path().join("page.html"))
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let json = std::fs::read_to_string(folder.path().join("trace.json")).unwrap();
    let recording = Recording::from_trace(&json).unwrap();
    let phases = |name: &'static str| {
        recording.events().iter().filter(move |event| &*event.name == name).map(|event| event.phase)
    };
    assert!(matches!(phases("Layout").next(), Some(Phase::Span { .. })));
    let timed = Vec::from_iter(phases("timed"));
    assert!(matches!(timed[..], [Phase::AsyncBegin(a), Phase::AsyncEnd(b)] if a == b), "{timed:?}");
}

/// With `BROWSERLAB_RECORD=1` this first rewrites every `tests/layout/NAME.boxes`, which is how a
/// new or edited fixture gets its recording. It needs Linux, where Chromium asks fontconfig.
#[test]
fn the_layout_recordings_are_what_chromium_lays_out() {
    let files = fixtures::all();
    let pages = Vec::from_iter(files.iter().map(|file| Page::open(file, None).unwrap()));
    let fonts = Path::new(env!("CARGO_MANIFEST_DIR")).join("engine/document/fonts");
    let session = Session::new(env!("CARGO_BIN_EXE_browserlab"));
    let mut options = Options::default();
    options.timeout *= 10;
    let consoles = Chromium::find().unwrap().lay_out(&session, &pages, &options, &fonts).unwrap();
    let logs = Vec::from_iter(consoles.iter().map(|lines| lines.join("\n") + "\n"));
    if std::env::var_os("BROWSERLAB_RECORD").is_some() {
        for (file, log) in files.iter().zip(&logs) {
            std::fs::write(fixtures::recording(file), log).unwrap();
        }
    }
    fixtures::assert_as_recorded(&files, &logs, 0.1);
}
