//! `bench` and `compare`: what they run and what they write. Nothing here depends on a timing.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{Finished, Folder, adapter, having, repository};

const QUICK: &str = "protocol = { processes = 3, runs = 1, calls = 2, time_s = 0 }";
/// Reports the product of its parameters, so that the results are known.
const ARITHMETIC: &str = "<script>const p = new URLSearchParams(location.search);
    console.log('SAMPLE', (p.get('n') ?? 1) * (p.get('k') ?? 1)); console.log('DONE')</script>";

/// A copy of a built-in experiment with a small picture and a quick protocol.
pub(crate) fn shortened(id: &str, edit: impl Fn(String) -> String) -> Folder {
    let read = |extension| {
        std::fs::read_to_string(repository(&format!("scenarios/experiments/{id}.{extension}")))
            .unwrap()
    };
    let shorten = |line: &str| match line.split_once(" =") {
        Some(("protocol", _)) => QUICK.into(),
        Some(("picture", _)) => "picture = { width = 64, height = 48 }".into(),
        _ => line.to_owned(),
    };
    let toml = Vec::from_iter(read("toml").lines().map(shorten)).join("\n");
    Folder::with(&[("e.toml", &edit(toml)), (&format!("{id}.html"), &read("html"))])
}

pub(crate) fn rows(folder: &Folder) -> Value {
    folder.json("out/results.json")["experiments"][0]["rows"].take()
}

#[test]
fn getimagedata_measures_each_variant_where_it_says() {
    let folder = shortened("getimagedata", |toml| toml);
    let stdout = folder.run("bench e.toml --out out").expect(0, "report.html").stdout;
    let results = folder.json("out/results.json");
    assert_eq!((&results["format"], &results["complete"]), (&json!(1), &json!(true)));
    assert_eq!(results["machine"]["adapter"]["name"], adapter().name);

    let rows = rows(&folder);
    let measured = having(&rows, &[("metric", "getImageData"), ("kind", "measured")]);
    let placed = Vec::from_iter(
        measured
            .iter()
            .map(|row| format!("{} {}", row["variant"], row["backend"]).replace('"', "")),
    );
    assert_eq!(
        placed,
        [
            "software software",
            "hardware accelerated",
            "chrome-current-software software",
            "chrome-current-hardware accelerated",
            "unhinted software",
            "default-software software",
            "default-hardware accelerated",
            "control software",
        ]
    );
    for row in measured {
        let [low, median, high] =
            [&row["ci95"][0], &row["median"], &row["ci95"][1]].map(|value| value.as_f64().unwrap());
        assert!(low <= median && median <= high && row["samples"].as_array().unwrap().len() == 3);
    }
    for stage in ["flush", "ipc", "gpu-wait", "gpu-copy", "allocate", "convert"] {
        assert_eq!(
            having(&rows, &[("variant", "hardware"), ("metric", &format!("stage.{stage}"))]).len(),
            1
        );
    }
    // Frames are drawn between the timed runs, and are no part of them.
    for stage in ["layout", "paint", "raster", "composite", "network"] {
        assert_eq!(having(&rows, &[("metric", &format!("stage.{stage}"))]).len(), 0, "{stage}");
    }
    assert_eq!(
        ["published", "modelled"].map(|kind| having(&rows, &[("kind", kind)]).len()),
        [4, 2]
    );
    assert!(
        results["experiments"][0]["claims"]
            .as_array()
            .unwrap()
            .iter()
            .all(|claim| claim["measured"].is_object())
    );
    assert!(stdout.contains("-5.3%") && stdout.contains("Findings"), "{stdout}");
}

#[test]
fn the_sweep_changes_back_end_at_the_threshold() {
    adapter();
    let two_sizes = |toml: String| {
        let (before, rest) = toml.split_once("side = [\n").unwrap();
        format!("{before}side = [225, 276]{}", rest.split_once(']').unwrap().1)
    };
    let folder = shortened("canvas-size", two_sizes);
    folder.run("bench e.toml --out out").expect(0, "");
    let rows = rows(&folder);
    let hardware = having(&rows, &[("variant", "hardware"), ("metric", "getImageData")]);
    let placed =
        Vec::from_iter(hardware.iter().map(|row| json!([row["params"]["side"], row["backend"]])));
    assert_eq!(placed, [json!([225, "software"]), json!([276, "accelerated"])]);
    assert!(having(&rows, &[("kind", "modelled")]).iter().all(|row| row["extrapolated"] == true));
    for chart in ["time", "relative", "stages"] {
        assert!(
            folder
                .read("out/report.html")
                .contains(&folder.read(&format!("out/canvas-size-{chart}.svg")))
        );
    }
    assert!(folder.read("out/canvas-size-relative.svg").contains("accelerated from 65792 pixels"));
}

#[test]
fn without_an_adapter_the_software_half_runs_with_advice() {
    let folder = shortened("getimagedata", |toml| toml);
    let finished = Finished::from(
        folder.command("bench e.toml --out out").env("WGPU_BACKEND", "dx12").output().unwrap(),
    );
    assert!(finished.expect(0, "").stdout.contains("mesa-vulkan-drivers"));
    assert_eq!(
        having(&rows(&folder), &[("kind", "measured"), ("backend", "accelerated")]).len(),
        0
    );
    let results = folder.json("out/results.json");
    assert_eq!(
        (&results["machine"]["adapter"], &results["experiments"][0]["claims"][0]["verdict"]),
        (&Value::Null, &json!("inconclusive"))
    );
}

#[test]
fn claims_get_their_verdicts_and_users_text_stays_text() {
    let claim = |bounds| {
        format!(
            "[[claims]]\ntext = '<b>x</b>'\nratio = {{ of = '=triple', to = '<script>' }}\n{bounds}\n"
        )
    };
    let toml = format!(
        "id = '../@x'\ntitle = '<img src=x>'\npage = 'p.html'\n{QUICK}\nparams = {{ n = [2, 5] }}\n\
         [[variants]]\nname = '<script>'\n[[variants]]\nname = '=triple'\nparams = {{ k = 3 }}\nset = {{ readback.convert = 'scalar' }}\n{}{}",
        claim("at_least = 2.9"),
        claim("at_most = 2.9")
    );
    let folder = Folder::with(&[("p.html", ARITHMETIC)]);
    // As Notepad saves "Unicode": UTF-16 with a byte order mark and CRLF.
    folder.write(
        "E.TOML",
        Vec::from_iter(
            format!("\u{feff}{}", toml.replace('\n', "\r\n"))
                .encode_utf16()
                .flat_map(u16::to_le_bytes),
        ),
    );
    folder.run("bench E.TOML --out out").expect(0, "");

    let outcome = &folder.json("out/results.json")["experiments"][0];
    let medians = Vec::from_iter(
        having(&outcome["rows"], &[("variant", "=triple"), ("metric", "time")])
            .iter()
            .map(|row| row["median"].as_f64().unwrap()),
    );
    assert_eq!(medians, [6.0, 15.0]);
    assert_eq!(
        [&outcome["claims"][0]["verdict"], &outcome["claims"][1]["verdict"]],
        ["reproduced", "contradicted"]
    );
    assert_eq!(outcome["variants"][1]["settings"]["readback.convert"], "scalar");
    for page in [folder.read("out/report.html"), folder.read("out/x-time.svg")] {
        assert!(
            page.contains("&lt;script&gt;")
                && !["<script", "<img", "<b>x"].iter().any(|tag| page.contains(tag))
        );
    }
    let records = Vec::from_iter(
        csv::Reader::from_path(folder.path("out/results.csv"))
            .unwrap()
            .into_records()
            .map(Result::unwrap),
    );
    assert!(records.iter().any(|record| &record[2] == "'=triple"));
    assert!(!records.iter().flatten().any(|cell| cell.starts_with(['=', '+', '@'])));
}

#[test]
fn a_malformed_experiment_names_its_fault() {
    let folder = Folder::with(&[("p.html", ARITHMETIC)]);
    for (toml, message) in [
        ("page = 'p.html", "line 1"),
        ("pgae = 'p.html'", "did you mean `page`?"),
        ("page = 'pp.html'", "did you mean `p.html`?"),
        ("format = 2\nfuture = 1", "reads format 1"),
        ("page = 'p.html'\nprotocol = { processes = 1 }", "from 3 to"),
        ("page = 'p.html'\nparams = { n = [] }", "`n` needs"),
        ("page = 'p.html'\narea = ['sied']\nparams = { side = 1 }", "did you mean `side`?"),
        (
            "page = 'p.html'\n[[variants]]\nname = 'a'\nset = { 'render.paht' = 1 }",
            "did you mean `render.path`?",
        ),
        ("page = 'p.html'\nmeasure = 'spans'", "`spans` is required"),
        ("page = 'p.html'\nmeasure = 'launch'\nparams = { n = 1 }", "a plain file"),
        ("page = 'p.html'\nvary = { 'tiles.size' = 'n' }", "needs the parameter `n`"),
        ("page = 'p.html'\nvary = { 'tiles.size' = 'n' }\nparams = { n = 'big' }", "whole number"),
        (
            "page = 'p.html'\nvary = { 'tiles.size' = 'n' }\nparams = { n = [64, 8] }",
            "from 16 to 4096",
        ),
        (
            "page = 'p.html'\n[[variants]]\nname = 'a'\nset = { 'tiles.prepaint_px' = 3001 }",
            "from 0 to 3000",
        ),
        (
            "page = 'p.html'\n[[claims]]\ntext = ''\nat_most = 1\nratio = { of = 'software', metric = 'peakmemory' }",
            "did you mean `peakMemory`?",
        ),
        (
            "page = 'p.html'\n[[claims]]\ntext = ''\nat_most = 1\nratio = { of = 'hardwar', to = 'software' }",
            "did you mean `hardware`?",
        ),
    ] {
        folder.write("e.toml", toml);
        folder.run("bench e.toml").expect(2, message);
    }
}

#[test]
fn an_interrupted_run_keeps_the_rows_that_it_finished() {
    let page =
        ARITHMETIC.replace("console.log('SAMPLE'", "while (p.get('n') == 2); console.log('SAMPLE'");
    let folder = Folder::with(&[
        ("p.html", &page),
        ("e.toml", &format!("page = 'p.html'\n{QUICK}\nparams = {{ n = [1, 2] }}")),
    ]);
    let mut bench = folder
        .command("bench e.toml --path software --out out")
        .stderr(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let mut stderr = BufReader::new(bench.stderr.take().unwrap()).lines();
    assert!(stderr.next().unwrap().unwrap().contains("% done"));
    kill_process(Pid::from_child(&bench), Signal::INT).unwrap();
    assert_eq!(bench.wait().unwrap().code(), Some(130));

    assert_eq!(folder.json("out/results.json")["complete"], false);
    let rows = rows(&folder);
    assert_eq!(
        Vec::from_iter(having(&rows, &[("metric", "time")]).iter().map(|row| &row["params"]["n"])),
        [1, 1]
    );
    let files =
        std::fs::read_dir(folder.path("out")).unwrap().map(|entry| entry.unwrap().file_name());
    let mut files = Vec::from_iter(files);
    files.sort();
    assert_eq!(
        files,
        ["e-relative.svg", "e-time.svg", "report.html", "results.csv", "results.json"]
    );
}

#[test]
fn compare_reports_the_difference_in_each_stage() {
    adapter();
    let page = "<script>document.createElement('canvas').getContext('2d').getImageData(0, 0, 99, 99)</script>";
    let folder = Folder::with(&[("p.html", page)]);
    let finished = folder
        .run("compare p.html --vary render.path=software,hardware --processes 3 --out out")
        .expect(0, "");
    assert!(finished.stdout.contains("GPU wait"), "{}", finished.stdout);
    let differences = &folder.json("out/results.json")["experiments"][0]["differences"];
    let wait = having(
        differences,
        &[
            ("of", "render.path=hardware"),
            ("to", "render.path=software"),
            ("metric", "stage.gpu-wait"),
        ],
    );
    assert!(wait[0]["value"].as_f64().unwrap() > 0.0 && wait[0]["ci95"].is_array());
    assert_eq!(
        having(differences, &[("of", "control"), ("metric", "stage.gpu-wait")])[0]["value"],
        0.0
    );
}

#[test]
fn compare_counts_evicted_contexts() {
    adapter();
    let page = "<script>for (let i = 0; i < 20; i++) new OffscreenCanvas(1, 1).getContext('webgl')</script>";
    let folder = Folder::with(&[("p.html", page)]);
    let finished = folder
        .run("compare p.html --vary webgl.collect_before_evict=false,true --processes 3 --out out")
        .expect(0, "");
    let (_, table) = finished.stdout.split_once("Measured details\n").unwrap();
    let words = Vec::from_iter(table.split_whitespace()).join(" ");
    assert!(words.starts_with("variant WebGLContextEvicted number"), "{table}");
    assert!(words.contains("evict=false 4.00 webgl.collect_before_evict=true 0 "), "{table}");
}

#[test]
fn a_setting_outside_its_range_is_refused() {
    let folder = Folder::with(&[("p.html", "")]);
    for (command, range) in [
        ("run p.html --set tiles.size=15", "a whole number from 16 to 4096, not `15`"),
        ("run p.html --set tiles.size=4097", "from 16 to 4096"),
        ("run p.html --set tiles.prepaint_px=3001", "from 0 to 3000"),
        ("run p.html --set trace.buffer_kib=17", "a power of two from 16 to 1048576"),
        ("run p.html --set trace.buffer_kib=8", "a power of two from 16 to 1048576"),
        ("compare p.html --vary tiles.size=16,8", "from 16 to 4096, not `8`"),
    ] {
        folder.run(command).expect(2, range);
    }
    folder.run("run p.html --set tiles.size=4096 --set tiles.prepaint_px=0").expect(0, "");
}

#[test]
fn compare_says_only_what_happened() {
    adapter();
    let page =
        "<script>document.createElement('canvas').getContext('2d').fillRect(0, 0, 9, 9)</script>";
    let folder = Folder::with(&[("p.html", page)]);
    let said = |vary| {
        folder.run(&format!("compare p.html --vary {vary} --processes 3 --out out")).expect(0, "");
        folder.read("out/results.json")
    };
    assert!(!said("render.path=software,hardware").contains("ended up in software"));
    assert!(said("canvas.accelerate=true,false").contains("add --path hardware"));
    assert!(said("tiles.size=128,256").contains("add --path hardware"));
    assert!(said("readback.convert=simd,scalar").contains("never called"));
}

#[test]
fn a_software_adapter_is_named_for_a_page_that_marks_no_runs() {
    let page = format!(
        "<script>document.createElement('canvas').getContext('2d').getImageData(0, 0, 1, 1)</script>{ARITHMETIC}"
    );
    let folder =
        Folder::with(&[("p.html", &page), ("e.toml", &format!("page = 'p.html'\n{QUICK}"))]);
    folder.run("bench e.toml --out out").expect(0, "");
    assert_eq!(
        folder.read("out/results.json").contains("The GPU here is a software adapter"),
        adapter().software
    );
}
