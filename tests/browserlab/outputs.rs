//! What is written never destroys what was there.

use std::fs::File;
use std::os::unix::fs::symlink;

use crate::support::{Finished, Folder};

fn experiment(id: &str) -> String {
    format!(
        "id = {id:?}\npage = 'p.html'\nprotocol = {{ processes = 3 }}\nparams = {{ n = [1, 2] }}\nvariants = [{{ name = 'a' }}]"
    )
}

const SAMPLE: &str = "<script>console.log('SAMPLE 1'), console.log('DONE')</script>";

#[test]
fn an_output_that_names_an_input_or_another_output_is_refused_before_anything_runs() {
    let files = [("p.html", SAMPLE), ("b.toml", "limits = [{ span = 'Layout', count = 9 }]")];
    let folder = Folder::with(&files);
    symlink("p.html", folder.path("link")).unwrap();
    std::fs::hard_link(folder.path("p.html"), folder.path("twin")).unwrap();
    for (flags, victim) in [
        ("--screenshot p.html", "the page"),
        ("--trace ./new/../p.html", "the page"),
        ("--json link", "the page"),
        ("--cpuprofile twin", "the page"),
        ("--budget b.toml --heap-snapshot b.toml", "the budget"),
        ("--screenshot new/both --trace new/./both", "--screenshot"),
    ] {
        let finished = folder.run(&format!("run p.html {flags}"));
        assert_eq!(finished.expect(2, &format!("would write over {victim}")).stdout, "");
    }
    assert!(files.iter().all(|(name, content)| folder.read(name) == *content));
    assert!(!folder.path("new").exists());
    folder.run("run p.html --trace /dev/null --screenshot /dev/null").expect(0, "");
}

#[test]
fn a_file_that_the_page_loads_is_not_replaced() {
    let folder =
        Folder::with(&[("p.html", "<script>fetch('data.json')</script>"), ("data.json", "[]")]);
    folder.run("run p.html --json data.json --trace t.json").expect(2, "which the page loads");
    assert!(folder.read("data.json") == "[]" && folder.path("t.json").exists());
}

#[test]
fn a_stream_is_added_to() {
    for stream in ["/dev/stdout", "/dev/fd/1", "log"] {
        let folder = Folder::with(&[("p.html", SAMPLE), ("log", "earlier\n")]);
        let log = File::options().append(true).open(folder.path("log")).unwrap();
        let mut command = folder.command(&format!("run p.html --json {stream}"));
        Finished::from(command.stdout(log).output().unwrap()).expect(0, "");
        assert!(folder.read("log").starts_with("earlier\nSAMPLE 1\nDONE\n{"), "{stream}");
    }
}

#[test]
fn one_output_that_fails_does_not_lose_the_others() {
    let folder = Folder::with(&[("p.html", SAMPLE), ("e.toml", &experiment("e"))]);
    folder.run("run p.html --trace /dev/full --cpuprofile c --json j").expect(1, "/dev/full");
    assert!(folder.json("c")["nodes"].is_array() && folder.json("j")["complete"] == true);

    folder.write("out/results.csv/in-the-way", "");
    folder.run("bench e.toml --out out").expect(1, "results.csv: it is a folder");
    assert!(
        ["results.json", "report.html", "e-time.svg"]
            .iter()
            .all(|name| folder.path("out").join(name).exists())
    );
}

#[test]
fn a_reused_folder_loses_its_stale_charts_and_nothing_else() {
    let folder = Folder::with(&[
        ("p.html", SAMPLE),
        ("a.toml", &experiment("a")),
        ("b.toml", &experiment("b")),
    ]);
    folder.run("bench a.toml --out out").expect(0, "");
    folder.write("out/a-copy.svg", folder.read("out/a-time.svg"));
    folder.write("out/a-relative.svg", "<svg>mine</svg>");
    folder.write("out/b-time.svg", "<svg>mine too</svg>");
    folder
        .run("bench b.toml --out out")
        .expect(1, "b-time.svg is not a file that browserlab wrote");
    assert!(!folder.path("out/a-time.svg").exists() && folder.path("out/a-copy.svg").exists());
    assert!(
        ["a-relative", "b-time"]
            .iter()
            .all(|name| folder.read(&format!("out/{name}.svg")).contains("mine"))
    );
    assert_eq!(folder.json("out/results.json")["experiments"][0]["id"], "b");
}

#[test]
fn a_run_that_measures_nothing_says_why_and_leaves_earlier_results() {
    let folder = Folder::with(&[("p.html", SAMPLE), ("e.toml", &experiment("e"))]);
    folder.run("bench e.toml --out out").expect(0, "");
    let earlier = folder.read("out/results.json");
    folder.write("p.html", "<script>console.log('SKIP no GPU')</script>");
    folder.run("bench e.toml --out out").expect(0, "has no figure at n=1 and n=2: no GPU");
    assert!(folder.read("out/results.json") == earlier && folder.path("out/e-time.svg").exists());
}

#[test]
fn a_folder_is_refused_if_it_holds_the_baseline_or_a_stranger_s_file() {
    let folder = Folder::with(&[("p.html", SAMPLE), ("e.toml", &experiment("e"))]);
    folder.run("bench e.toml --out base").expect(0, "");
    folder
        .run("bench e.toml --out base --baseline base/results.json")
        .expect(2, "over the baseline");
    for name in ["results.json", "results.csv", "report.html"] {
        folder.write(&format!("{name}.d/{name}"), "mine");
        folder
            .run(&format!("bench e.toml --out {name}.d"))
            .expect(2, "not a file that browserlab wrote");
        assert_eq!(folder.read(&format!("{name}.d/{name}")), "mine");
    }
}

#[test]
fn control_characters_are_spelled_out_in_every_file() {
    let toml = experiment("e").replace("'a'", r#""pl\u001b[31m\u0000ain\uffff""#);
    let folder = Folder::with(&[("p.html", SAMPLE), ("e.toml", &toml)]);
    folder.run("bench e.toml --out out").expect(0, "");
    for name in ["e-time.svg", "results.csv", "report.html"] {
        let text = folder.read(&format!("out/{name}"));
        assert!(
            text.contains(r"pl\u{1b}[31m") && !text.contains(['\u{1b}', '\0', '\u{ffff}']),
            "{name}"
        );
    }
}

#[test]
fn a_chart_marks_a_whisker_that_it_cuts_and_shows_all_of_its_subtitle() {
    let cpu = "A processor with a very long name ".repeat(6);
    let json = serde_json::json!({ "format": 1, "machine": { "cpu": cpu }, "experiments": [{ "id": "e",
        "rows": [{ "params": {}, "variant": "a", "metric": "time", "unit": "ms", "kind": "measured",
                   "median": 1, "ci95": [0.1, 90], "samples": [1] }] }] });
    let results = browserlab_scenarios::Results::from_json(&json.to_string()).unwrap();
    let folder = Folder::with(&[]);
    browserlab_scenarios::ResultsFolder::create(&folder.path(""), &[])
        .unwrap()
        .save(&results)
        .unwrap();
    let chart = folder.read("e-stages.svg");
    assert_eq!(chart.matches("class=\"cut-off\"").count(), 1);
    assert!(chart.contains("graphics adapter.") && !chart.contains('…'), "{chart}");
}

#[test]
fn only_html_is_run() {
    let folder = Folder::with(&[
        ("app.js", "console.log(1)"),
        ("e.toml", "page = 'p.html'"),
        ("logo.svg", "<svg/>"),
        ("index.php", "\u{feff}\n<script>console.log('ran')</script>"),
        ("plain.HTM", "Only text"),
    ]);
    folder.run("run plain.HTM --screenshot picture.html").expect(0, "");
    for file in ["app.js", "e.toml", "logo.svg", "picture.html"] {
        folder.run(&format!("run {file}")).expect(2, &format!("{file} is not HTML"));
    }
    assert_eq!(folder.run("run index.php").expect(0, "").stdout, "ran\n");
}
