//! The same scripts in Node and in our engine must print the same: generated programs, and the real
//! work of minified packages.
//!
//! To hunt for a difference, choose other seeds. `BROWSERLAB_SEEDS=5000..50000` runs those in place
//! of each test's few.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{ROOT, stdout_of};

const PROGRAM_SEEDS: Range<u32> = 0..340;
const PACKAGE_SEEDS: Range<u32> = 0..2;

/// Each package of `packages.js`, and the minified build that it ships.
const PACKAGES: [(&str, &str); 15] = [
    ("meriyah", "dist/meriyah.umd.min.js"),
    ("marked", "lib/marked.umd.js"),
    ("js-yaml", "dist/browser/js-yaml.umd.min.js"),
    ("json5", "dist/index.min.js"),
    ("papaparse", "papaparse.min.js"),
    ("pako", "dist/browser/pako.umd.min.js"),
    ("fflate", "umd/index.js"),
    ("lz-string", "libs/lz-string.min.js"),
    ("handlebars", "dist/handlebars.min.js"),
    ("mustache", "mustache.min.js"),
    ("dayjs", "dayjs.min.js"),
    ("moment", "min/moment.min.js"),
    ("decimal.js-light", "decimal.min.js"),
    ("immutable", "dist/immutable.min.js"),
    ("lodash", "lodash.min.js"),
];

fn seeds_or(default: Range<u32>) -> Range<u32> {
    let Ok(chosen) = std::env::var("BROWSERLAB_SEEDS") else { return default };
    let parse = || {
        let (first, end) = chosen.split_once("..")?;
        Some(first.parse().ok()?..end.parse().ok()?)
    };
    let seeds: Option<Range<u32>> = parse();
    seeds.filter(|seeds| !seeds.is_empty()).expect("BROWSERLAB_SEEDS is a range, such as 0..5000")
}

fn beside_this_file(name: &str) -> PathBuf {
    Path::new(ROOT).join("tests/npm/against_node").join(name)
}

/// What each engine printed.
struct Printed {
    node: String,
    ours: String,
    /// Our standard error, which says why if the page stopped early.
    our_errors: String,
}

impl Printed {
    /// Runs `scripts` and then the statement `call` in both engines.
    fn by(scripts: &[PathBuf], call: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let last = folder.path().join("call.js");
        std::fs::write(&last, format!("{call}; console.log('DONE');")).unwrap();

        let mut node = Command::new("node");
        node.env("TZ", "UTC").arg(beside_this_file("in-node.mjs")).args(scripts).arg(&last);
        let node = stdout_of(&mut node);

        // A page can read nothing outside its folder.
        let mut html = String::from("<!DOCTYPE html><meta charset=utf-8>");
        for script in scripts {
            let name = script.file_name().unwrap().to_str().unwrap();
            std::fs::copy(script, folder.path().join(name)).unwrap();
            html += &format!("<script src='{name}'></script>");
        }
        let page = folder.path().join("page.html");
        std::fs::write(&page, html + "<script src='call.js'></script>").unwrap();

        let mut browser = Command::new(env!("CARGO_BIN_EXE_browserlab"));
        browser.env("TZ", "UTC").arg("run").arg(&page);
        let output = browser.args(["--timeout", "3600", "--wait-for", "DONE"]).output().unwrap();
        let [ours, our_errors] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { node, ours, our_errors }
    }

    /// The index of the first of Node's lines that ours does not match.
    fn first_difference(&self) -> Option<usize> {
        let mut ours = self.ours.lines();
        self.node.lines().position(|line| ours.next() != Some(line))
    }

    fn describe(&self, index: usize) -> String {
        let [node, ours] =
            [&self.node, &self.ours].map(|text| text.lines().nth(index).unwrap_or("(nothing)"));
        format!("line {}\n  Node: {node}\n  ours: {ours}\n{}", index + 1, self.our_errors)
    }
}

/// The scripts that write and run programs, in the order in which they must load.
fn generator() -> Vec<PathBuf> {
    let topics = std::fs::read_dir(beside_this_file("topics")).unwrap();
    let mut topics = Vec::from_iter(topics.map(|entry| entry.unwrap().path()));
    topics.sort();
    let mut scripts = Vec::from(["random.js", "grammar.js", "programs.js"].map(beside_this_file));
    scripts.extend(topics);
    scripts
}

/// The program of `seed`, and where its log in our engine leaves Node's.
fn explain(seed: u32) -> String {
    let program = Printed::by(&generator(), &format!("printProgram({seed})")).node;
    let logs = Printed::by(&generator(), &format!("printLog({seed})"));
    let difference = match logs.first_difference() {
        Some(index) => logs.describe(index),
        None => "no line when it runs alone, so the seeds before it matter".to_owned(),
    };
    format!("{}\nIts log differs at {difference}", program.trim_end_matches("DONE\n"))
}

#[test]
fn generated_programs_log_what_they_log_in_node() {
    let seeds = seeds_or(PROGRAM_SEEDS);
    let printed =
        Printed::by(&generator(), &format!("printDigests({}, {})", seeds.start, seeds.end));
    let finished = printed.node.lines().filter(|line| line.ends_with(" finished")).count();
    assert_eq!(finished, seeds.len(), "a grammar wrote a program that Node cannot finish");
    if let Some(index) = printed.first_difference() {
        let seed = seeds.start + index as u32;
        panic!("seed {seed} differs at {}\n{}", printed.describe(index), explain(seed));
    }
}

#[test]
fn minified_packages_give_the_results_that_they_give_in_node() {
    let seeds = seeds_or(PACKAGE_SEEDS);
    let mut differences = Vec::new();
    for (name, build) in PACKAGES {
        let mut scripts = vec![Path::new(ROOT).join("node_modules").join(name).join(build)];
        scripts.extend(["random.js", "inputs.js", "packages.js"].map(beside_this_file));
        let printed =
            Printed::by(&scripts, &format!("printWork('{name}', {}, {})", seeds.start, seeds.end));
        assert_eq!(printed.node.matches(name).count(), seeds.len(), "{}", printed.node);
        if let Some(index) = printed.first_difference() {
            differences.push(format!("{name} differs at {}", printed.describe(index)));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
