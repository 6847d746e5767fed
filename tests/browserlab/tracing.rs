//! The layers of the trace, its bounded buffer, and what `run` gives at the end.

use std::collections::BTreeSet;

use browserlab_raster::{PixelSize, decode_image};
use browserlab_trace::{Category, Stage};

use crate::support::{Folder, having, run_script};

#[test]
fn each_layer_switches_off_its_own_categories_and_no_others() {
    let script =
        "pixel(context2d(4, 4), 0, 0); performance.mark('m'); document.body.append('text')";
    let categories = |settings: &[(&str, &str)]| {
        let ran = run_script(script, &[&[("render.path", "hardware")], settings].concat());
        BTreeSet::from_iter(
            ran.recording.events().iter().map(|event| format!("{:?}", event.category)),
        )
    };
    let all = categories(&[]);
    for (key, gone, kept) in [
        ("trace.loading", "Loading", "Timeline"),
        ("trace.script", "UserTiming", "Canvas"),
        ("trace.rendering", "Rendering", "Painting"),
        ("trace.paint", "Canvas", "Gpu"),
        ("trace.gpu", "Gpu", "Loading"),
    ] {
        let left = categories(&[(key, "false")]);
        assert!(
            all.contains(gone) && !left.contains(gone) && left.contains(kept),
            "{key}: {left:?}"
        );
    }
}

#[test]
fn a_request_is_traced_from_start_to_finish_and_waiting_for_it_is_a_stage() {
    let ran = run_script("fetch('absent')", &[("network.profile", "3g")]);
    let ids = |name| ran.texts(name, "data.requestId");
    assert_eq!(ids("ResourceSendRequest"), ["0", "1", "2"]);
    assert_eq!([ids("ResourceReceiveResponse"), ids("ResourceFinish")], [["0", "1", "2"]; 2]);
    assert_eq!(
        ran.texts("ResourceReceiveResponse", "data.mimeType"),
        ["text/html", "text/javascript", ""]
    );
    assert!(ran.recording.summary.stages.contains_key(&Stage::Network));
    let startup = ran.recording.events().iter().filter(|event| event.category == Category::Startup);
    assert_eq!(
        Vec::from_iter(startup.filter_map(|event| Some(Stage::of(event)?.0))),
        [Stage::RendererStart, Stage::Realm]
    );
}

#[test]
fn the_summary_counts_frames_and_forced_layouts_on_either_clock() {
    let page = "<p id=p>text<script>for (let i = 1; i <= 3; i++) { p.style.width = i + 'px'; p.offsetWidth; }</script>";
    let folder = Folder::with(&[("page.html", page)]);
    folder.run("run page.html").expect(0, "Forced layout: 3 x by page.html:1, ");
    let lines = "Frames: 1 drawn, 0 dropped\nForced layout: 3 x by page.html:1\n";
    folder.run("run page.html --set clock=virtual").expect(0, lines);
}

#[test]
fn a_screenshot_has_the_size_of_the_viewport_and_dumps_come_in_the_order_given() {
    let folder = Folder::with(&[
        ("page.html", "<body style='background: #00f'>"),
        ("hung.html", "<script>for (;;);</script>"),
    ]);
    let arguments =
        "run page.html --viewport 30x20 --screenshot out/s.png --dump layers --dump dom";
    let stdout = folder.run(arguments).expect(0, "").stdout;
    assert!(stdout.find("#document").is_some_and(|at| at > 0), "{stdout}");
    let bitmap = decode_image(&std::fs::read(folder.path("out/s.png")).unwrap()).unwrap();
    assert_eq!(
        (bitmap.size(), bitmap.bytes()),
        (PixelSize::new(30, 20), &[0, 0, 255, 255].repeat(600)[..])
    );

    folder
        .run("run hung.html --timeout 0.2 --screenshot none.png")
        .expect(124, "no screenshot was written");
    assert!(!folder.path("none.png").exists());
}

#[test]
fn the_summary_names_a_bottleneck_only_from_a_whole_trace_in_real_time() {
    let folder = Folder::with(&[
        (
            "busy.html",
            "<script>for (let i = 0; i < 30000; i++) console.timeStamp('x'.repeat(900))</script>",
        ),
        ("page.html", "<p>text"),
    ]);
    let stderr =
        folder.run("run page.html --set network.profile=edge").expect(0, "Bottleneck: ").stderr;
    for activity in ["start-up", "loading", "scripting", "rendering", "painting", "idle"] {
        assert!(stderr.contains(&format!("\n  {activity} ")), "{stderr}");
    }
    folder
        .run("run page.html --set trace.script=false")
        .expect(0, "No bottleneck is named: with trace.script off");
    let stderr =
        folder.run("run page.html --set clock=virtual").expect(0, "nothing was timed").stderr;
    assert!(!stderr.contains("Measured") && !stderr.contains(" ms"), "{stderr}");

    folder
        .run("run busy.html --set trace.buffer_kib=16 --trace t.json")
        .expect(0, "raise trace.buffer_kib");
    let trace = folder.json("t.json");
    assert_eq!(
        having(&trace["traceEvents"], &[("name", "ParseHTML")])[0]["args"]["beginData"]["frame"],
        "main"
    );
    let kept = having(&trace["traceEvents"], &[("name", "TimeStamp")]).len() as u64;
    assert!(kept < 30000 && kept + trace["metadata"]["droppedEvents"].as_u64().unwrap() >= 30000);
}
