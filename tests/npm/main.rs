//! The checks that need `npm ci`: other people's libraries in our engine, and our files in their
//! tools. Run them with `cargo test --workspace --test npm`.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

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
