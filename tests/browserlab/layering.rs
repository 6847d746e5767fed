//! A crate imports only from the rows above its own in `docs/architecture.md`.

use std::process::Command;

use serde_json::Value;

const ROWS: [&str; 22] = [
    "boa-edits",
    "boa-string",
    "boa-gc",
    "boa-ast",
    "boa-parser",
    "boa-engine",
    "gc",
    "glsl",
    "profile",
    "trace",
    "raster",
    "protocol",
    "findings",
    "compositor",
    "gpu",
    "document",
    "script",
    "session",
    "remote",
    "scenarios",
    "lab-ui",
    "browserlab",
];
/// Libraries that only one crate may see.
const CONFINED: [(&str, &str); 4] =
    [("eframe", "lab-ui"), ("wgpu", "gpu"), ("vello_gpu", "gpu"), ("boa", "script")];

#[test]
fn crates_import_only_from_rows_above() {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--no-deps", "--offline", "--format-version=1"])
        .output()
        .unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    assert_eq!(packages.len(), ROWS.len());
    let short =
        |item: &Value| item["name"].as_str().unwrap().trim_start_matches("browserlab-").to_owned();
    let row = |name: &str| ROWS.iter().position(|row| *row == name);
    let is_shipped = |dependency: &&Value| dependency["kind"] != "dev";
    for package in packages {
        let name = short(package);
        for dependency in
            package["dependencies"].as_array().unwrap().iter().filter(is_shipped).map(short)
        {
            assert!(row(&dependency) < row(&name), "{name} imports {dependency}");
            assert!(
                CONFINED.iter().all(|(library, owner)| !dependency.starts_with(library)
                    || name == *owner
                    || name.starts_with(library)),
                "{name} sees {dependency}"
            );
        }
    }
}
