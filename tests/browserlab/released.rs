//! Files that users stored with a release. Each folder of `tests/released` is named after its commit.

use browserlab_scenarios::{Lesson, Results, read_text};
use browserlab_session::Recording;
use serde_json::Value;

use crate::support::{Folder, repository};

/// A copy of all that was stored with the first release.
pub(crate) fn stored() -> Folder {
    let folder = Folder::with(&[]);
    for file in std::fs::read_dir(repository("tests/released/1a55d5b")).unwrap() {
        let file = file.unwrap();
        folder.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    folder
}

/// Fields may have been added since.
fn assert_holds_all_of(now: &Value, then: &Value, path: &str) {
    match then {
        Value::Object(fields) => fields.iter().for_each(|(key, value)| {
            assert_holds_all_of(&now[key], value, &format!("{path}.{key}"))
        }),
        Value::Array(items) => {
            assert_eq!(now.as_array().map(Vec::len), Some(items.len()), "{path}");
            (0..items.len()).for_each(|at| assert_holds_all_of(&now[at], &items[at], path));
        }
        _ => assert_eq!(now, then, "{path}"),
    }
}

#[test]
fn results_open_whole() {
    let folder = stored();
    for name in ["getimagedata-results.json", "strip-results.json"] {
        let results = Results::from_json(&folder.read(name)).unwrap();
        assert_holds_all_of(&serde_json::to_value(&results).unwrap(), &folder.json(name), name);
        assert!(results.sections().iter().all(|section| !section.charts.is_empty()), "{name}");
    }
}

#[test]
fn an_experiment_runs_and_is_judged_against_its_results() {
    let folder = stored();
    // Whether it has regressed is a matter of timing.
    let finished = folder.run("bench strip.toml --out out --baseline strip-results.json");
    assert!(finished.stdout.contains("of 4 measured figures"), "{}", finished.stderr);
    assert!(!finished.stdout.contains("gone"), "{}", finished.stdout);
}

#[test]
fn a_budget_is_kept() {
    let folder = stored();
    folder.write("p.html", "<p>Text");
    folder
        .run("run p.html --budget budget.toml")
        .expect(0, "kept    `Layout` count: 1, 100 allowed");
}

#[test]
fn a_lesson_opens() {
    let lesson = Lesson::open(&stored().path("thrash-lesson.toml")).unwrap();
    assert_eq!(Vec::from_iter(lesson.answers()), ["One", "Twenty"]);
}

#[test]
fn a_trace_opens_with_all_its_spans() {
    let folder = stored();
    let recording = Recording::from_trace(&read_text(&folder.path("trace.json")).unwrap()).unwrap();
    let trace = folder.json("trace.json");
    let spans = trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X");
    assert_eq!(
        recording.summary.spans.values().map(|total| total.count).sum::<u64>(),
        spans.count() as u64
    );
}
