//! Runs one test in the binary, and says whether it passed.

use std::path::Path;
use std::process::Command;

use browserlab_raster::{Bitmap, decode_image};
use serde_json::Value;

use crate::Arguments;
use crate::case::{Case, Reference};

const RESULT_PREFIX: &str = "WPT_RESULT";

#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) passed: bool,
    /// How many of the harness's subtests passed, and how many it reported.
    pub(crate) subtests: [u64; 2],
    /// The first failure, or a reason to doubt a pass.
    pub(crate) note: String,
}

pub(crate) fn judge(case: &Case, arguments: &Arguments) -> Outcome {
    let outcome = match case.references[..] {
        [] => run_harness(case, arguments),
        _ => compare(case, arguments),
    };
    outcome.unwrap_or_else(|note| Outcome { note, ..Outcome::default() })
}

/// Returns what the binary printed, and the line of stderr that best explains a failure.
fn run(page: &Path, flags: &[&str], arguments: &Arguments) -> Result<(String, String), String> {
    let mut command = Command::new(&arguments.binary);
    command.arg("run").arg(page).arg("--root").arg(&arguments.wpt).args(flags);
    command.args(["--set", "clock=virtual", "--timeout", &arguments.timeout.to_string()]);
    command.args(arguments.set.iter().flat_map(|setting| ["--set", setting]));
    let output = command.output().map_err(|error| format!("cannot start the binary: {error}"))?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    let complaint =
        stderr.lines().find(|line| line.contains("panicked") || line.starts_with("error"));
    let complaint = complaint.map_or(output.status.to_string(), String::from);
    Ok((String::from_utf8_lossy(&output.stdout).into(), complaint))
}

fn run_harness(case: &Case, arguments: &Arguments) -> Result<Outcome, String> {
    let (stdout, complaint) = run(&case.file, &["--wait-for", RESULT_PREFIX], arguments)?;
    let json = stdout.lines().find_map(|line| line.strip_prefix(RESULT_PREFIX));
    let result = json.and_then(|json| serde_json::from_str::<Value>(json).ok());
    let result = result.ok_or(format!("no result: {complaint}"))?;
    let failure = &result["failures"][0];
    let texts = [&result["message"], &failure["name"], &failure["status"], &failure["message"]];
    let mut note = Vec::from_iter(texts.into_iter().filter_map(Value::as_str)).join(": ");
    if note.is_empty() && result["status"] != "PASS" {
        note = format!("the harness ended with {}", result["harness"]);
    }
    let subtests = ["passed", "total"].map(|key| result[key].as_u64().unwrap_or(0));
    Ok(Outcome { passed: result["status"] == "PASS", subtests, note })
}

fn screenshot(page: &Path, arguments: &Arguments) -> Result<Bitmap, String> {
    let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
    let file = folder.path().join("page.png");
    let (_, complaint) = run(page, &["--screenshot", &file.to_string_lossy()], arguments)?;
    let bytes = std::fs::read(file).map_err(|_| format!("no screenshot: {complaint}"))?;
    decode_image(&bytes).map_err(|error| error.to_string())
}

/// One `match` must be like the test, and no `mismatch` may be.
fn compare(case: &Case, arguments: &Arguments) -> Result<Outcome, String> {
    let picture = screenshot(&case.file, arguments)?;
    let mut verdicts = Vec::new();
    for Reference { file, must_match } in &case.references {
        let (levels, pixels) = difference(&picture, &screenshot(file, arguments)?);
        let name = file.file_name().unwrap_or_default().display();
        match (must_match, case.tolerance.allows(levels, pixels)) {
            (true, true) => verdicts.push(Ok(())),
            (true, false) => {
                verdicts.push(Err(format!("{pixels} pixels differ from {name}, by up to {levels}")))
            }
            (false, true) => return Err(format!("it looks like {name}, and must not")),
            (false, false) => {}
        }
    }
    verdicts.into_iter().reduce(Result::or).transpose()?;
    let is_blank = picture.bytes().iter().all(|&byte| byte == u8::MAX);
    Ok(Outcome { passed: true, subtests: [0, 0], note: if is_blank { "blank" } else { "" }.into() })
}

/// The largest difference in any channel, and how many pixels differ at all.
fn difference(a: &Bitmap, b: &Bitmap) -> (usize, usize) {
    let pairs = a.bytes().chunks(4).zip(b.bytes().chunks(4)).filter(|(a, b)| a != b);
    let gaps = pairs.filter_map(|(a, b)| a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).max());
    gaps.fold((0, 0), |(largest, count), gap| (largest.max(gap.into()), count + 1))
}
