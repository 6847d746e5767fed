//! Each application of `apps/` logs what it does in Chromium, and looks as it does there.

use std::path::Path;
use std::process::Command;

use browserlab_raster::decode_image;
use browserlab_scenarios::Chromium;
use browserlab_session::{Options, Page, Session};

use crate::{ROOT, run_under, stdout_of};

fn assert_as_in_chromium(name: &str) {
    let root = Path::new(ROOT);
    compare_with_chromium(root, &root.join(format!("tests/npm/apps/{name}.html")));
}

fn compare_with_chromium(root: &Path, html: &Path) {
    let (page, folder) = (Page::open(html, Some(root)).unwrap(), tempfile::tempdir().unwrap());
    let (session, mut options) =
        (Session::new(env!("CARGO_BIN_EXE_browserlab")), Options::default());
    options.timeout *= 5;
    let fonts = Path::new(ROOT).join("engine/document/fonts");
    let (console, png) =
        Chromium::find().unwrap().look_at(&session, &page, &options, &fonts).unwrap();
    let theirs = decode_image(&png).unwrap();
    // Those are about what the browser lacks.
    let results = |lines: &str| {
        Vec::from_iter(lines.lines().filter(|line| !line.starts_with("THREE.")).map(String::from))
    };
    for path in ["software", "hardware"] {
        let file = folder.path().join("ours.png");
        let logged = run_under(
            root,
            html,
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
fn three_js_draws_shadows_and_a_post_processing_pass_as_in_chromium() {
    assert_as_in_chromium("three");
}

#[test]
fn babylon_js_draws_on_webgl_2_as_in_chromium() {
    assert_as_in_chromium("babylon");
}

#[test]
fn an_older_three_js_runs_on_webgl_1_as_in_chromium() {
    assert_as_in_chromium("three-r149");
}

#[test]
fn d3_moves_its_axes_and_bars_as_in_chromium() {
    assert_as_in_chromium("d3");
}

#[test]
fn phaser_draws_a_textured_scene_as_in_chromium() {
    assert_as_in_chromium("phaser");
}

#[test]
fn pixi_draws_sprites_filters_and_text_as_in_chromium() {
    assert_as_in_chromium("pixi");
}

#[test]
fn pdf_js_draws_a_page_with_its_worker_as_in_chromium() {
    assert_as_in_chromium("pdf");
}

#[test]
fn p5_draws_a_sketch_as_in_chromium() {
    assert_as_in_chromium("p5");
}

#[test]
fn lit_renders_its_components_as_in_chromium() {
    assert_as_in_chromium("lit");
}

#[test]
fn sqlite_answers_queries_in_webassembly_as_in_chromium() {
    assert_as_in_chromium("sqlite");
}

#[test]
fn a_vue_application_built_with_vite_follows_its_routes_as_in_chromium() {
    let built = tempfile::tempdir().unwrap();
    let mut vite = Command::new("node");
    vite.args(["node_modules/vite/bin/vite.js", "build", "tests/npm/apps/vue", "--outDir"]);
    stdout_of(vite.arg(built.path()));
    compare_with_chromium(built.path(), &built.path().join("index.html"));
}
