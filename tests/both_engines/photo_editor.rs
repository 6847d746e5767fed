//! `examples/photo-editor`.

use serde_json::Value;

use super::places;
use crate::ENGINE;
use crate::folder::{Folder, repository};

fn summary_of(version: &str) -> Value {
    let (folder, editor) = (Folder::with(&[]), repository("examples/photo-editor"));
    let mut command = folder.command(&format!(
        "run --engine {ENGINE} --path hardware --json s.json --duration 0 --timeout 300 --steps"
    ));
    let output = command
        .args([editor.join("flow.json"), editor.join(format!("{version}.html"))])
        .output()
        .unwrap();
    crate::folder::Finished::from(output).expect(0, "");
    folder.json("s.json")
}

#[test]
fn each_habit_of_the_slow_editor_is_found_on_the_line_that_names_it() {
    let source = std::fs::read_to_string(repository("examples/photo-editor/slow.js")).unwrap();
    let marked = (1..).zip(source.lines()).filter_map(|(number, line)| {
        let (code, kind) = line.split_once(" // ")?;
        (!code.trim().is_empty()).then(|| format!("{kind} slow.js:{number}"))
    });
    let (long, mut others): (Vec<_>, Vec<_>) =
        marked.partition(|place| place.starts_with("long-script"));
    others.sort();
    let summary = summary_of("slow");
    assert_eq!((places(&summary), others.len()), (others, 6));

    let findings = summary["findings"].as_array().unwrap();
    assert!(findings.iter().map(|it| it["ms"].as_f64().unwrap()).is_sorted_by(|a, b| a >= b));
    let counting =
        findings.iter().find(|it| it["text"].as_str().unwrap().contains("mostly in countColours"));
    let found = Vec::from_iter(counting.map(|it| format!("long-script slow.js:{}", it["line"])));
    assert_eq!(found, if ENGINE == "chromium" { long } else { Vec::new() });
}

#[test]
fn the_fixed_editor_has_none() {
    assert_eq!(places(&summary_of("fixed")), [""; 0]);
}
