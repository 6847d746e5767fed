//! The checks that need `npm ci` and Chromium: other people's libraries in our engine, and our files in their
//! tools. Run them with `cargo test --workspace --test npm`.

mod against_node;

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use browserlab_raster::decode_image;
use browserlab_scenarios::Chromium;
use browserlab_session::{Options, Page, Session};
use serde_json::{Value, json};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn stdout_of(command: &mut Command) -> String {
    assert!(Path::new(ROOT).join("node_modules").exists(), "run `npm ci` first");
    let output = command.current_dir(ROOT).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// What a page of this folder logs.
fn run(page: &str, arguments: &[&OsStr]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_browserlab"));
    command.args(["run", &format!("tests/npm/{page}"), "--root", ".", "--timeout", "300"]);
    stdout_of(command.args(["--wait-for", "DONE"]).args(arguments))
}

/// What a script of this folder finds in `file`.
fn read_with(script: &str, file: &Path) -> Value {
    let found = stdout_of(Command::new("node").arg(format!("tests/npm/{script}")).arg(file));
    serde_json::from_str(found.lines().last().unwrap()).unwrap()
}

#[test]
fn probes_change_nothing_in_minified_libraries() {
    let [plain, sampled, structural] = ["off", "sampling", "structural"].map(|mode| {
        let setting = format!("profile.mode={mode}");
        run("minified.html", &["--set".as_ref(), setting.as_ref()])
    });
    assert!(plain.contains("lodash.min.js:") && plain.contains("<li>2</li>"), "{plain}");
    assert_eq!([sampled, structural], [plain.clone(), plain]);
}

#[test]
fn memlab_finds_a_leak_in_our_heap_snapshot() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("leak.heapsnapshot");
    run("leak.html", &["--heap-snapshot".as_ref(), file.as_ref()]);
    let found = read_with("read-snapshot.mjs", &file);
    assert_eq!((&found["leaks"], &found["path"]), (&json!(100), &json!(["cache", "entries", 0])));
    let retained = found["retainedByStore"].as_u64().unwrap();
    assert!((2_000_000..2_100_000).contains(&retained), "{found}");
}

#[test]
fn devtools_finds_the_frames_timings_requests_and_samples_in_our_trace() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("trace.json");
    run(
        "traced.html",
        &["--set".as_ref(), "profile.mode=sampling".as_ref(), "--trace".as_ref(), file.as_ref()],
    );
    let found = read_with("read-trace.mjs", &file);
    assert!(found["frames"].as_u64().unwrap() >= 5, "{found}");
    assert_eq!(
        (&found["timings"], &found["requests"]),
        (&json!(["measured", "timed"]), &json!(["traced.html", "jquery.min.js"]))
    );
    assert!(found["sampled"].as_array().unwrap().contains(&json!("spin")), "{found}");
}

/// An application of `apps/` logs what it does in Chromium, and looks as it does there.
fn assert_as_in_chromium(name: &str) {
    let (root, folder) = (Path::new(ROOT), tempfile::tempdir().unwrap());
    let page = Page::open(&root.join(format!("tests/npm/apps/{name}.html")), Some(root)).unwrap();
    let (session, mut options) =
        (Session::new(env!("CARGO_BIN_EXE_browserlab")), Options::default());
    options.timeout *= 5;
    let fonts = root.join("engine/document/fonts");
    let (console, png) =
        Chromium::find().unwrap().look_at(&session, &page, &options, &fonts).unwrap();
    let theirs = decode_image(&png).unwrap();
    // Those are about what the browser lacks.
    let results = |lines: &str| {
        Vec::from_iter(lines.lines().filter(|line| !line.starts_with("THREE.")).map(String::from))
    };
    for path in ["software", "hardware"] {
        let file = folder.path().join("ours.png");
        let logged = run(
            &format!("apps/{name}.html"),
            &["--path".as_ref(), path.as_ref(), "--screenshot".as_ref(), file.as_ref()],
        );
        assert_eq!(results(&logged), results(&console.join("\n")));
        let ours = decode_image(&std::fs::read(file).unwrap()).unwrap();
        let pixels = || ours.bytes().chunks(4).zip(theirs.bytes().chunks(4));
        let inked = pixels().filter(|(_, theirs)| *theirs != [255; 4]).count();
        let apart =
            pixels().filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 64)).count();
        assert!(inked > 10_000 && apart * 100 < inked, "{path}: {apart} of {inked} pixels differ");
    }
}

#[test]
fn jquery_runs_as_in_chromium() {
    assert_as_in_chromium("jquery");
}

#[test]
fn react_runs_as_in_chromium() {
    assert_as_in_chromium("react");
}

#[test]
fn chart_js_runs_as_in_chromium() {
    assert_as_in_chromium("chart");
}

#[test]
fn three_js_runs_as_in_chromium() {
    assert_as_in_chromium("three");
}

#[test]
fn phaser_draws_a_textured_scene_as_in_chromium() {
    assert_as_in_chromium("phaser");
}

/// The scripts that test our edits to boa expect what V8 does.
#[test]
fn the_cases_for_boa_hold_in_chromium() {
    let (root, folder) = (Path::new(ROOT), tempfile::tempdir().unwrap());
    let (session, chromium) =
        (Session::new(env!("CARGO_BIN_EXE_browserlab")), Chromium::find().unwrap());
    let (tests, fonts) = (root.join("boa/engine/tests"), root.join("engine/document/fonts"));
    std::fs::copy(tests.join("checks.js"), folder.path().join("checks.js")).unwrap();
    let html = folder.path().join("page.html");
    let scripts = "<meta charset=utf-8><script src=checks.js></script><script src=case.js></script>
        <script>setTimeout(() => { console.log(report()); console.log('DONE'); })</script>";
    std::fs::write(&html, scripts).unwrap();

    for case in std::fs::read_dir(tests.join("cases")).unwrap() {
        let case = case.unwrap().path();
        std::fs::copy(&case, folder.path().join("case.js")).unwrap();
        let page = Page::open(&html, None).unwrap();
        let (console, _) = chromium.look_at(&session, &page, &Options::default(), &fonts).unwrap();
        assert_eq!(console, ["all checks hold", "DONE"], "{}", case.display());
    }
}
