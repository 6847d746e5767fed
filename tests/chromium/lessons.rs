//! The lessons' questions, put to Chromium, wherever a count can answer them.

use browserlab_scenarios::Lesson;

use crate::counts::{Traced, session};

/// The page of a built-in lesson, with the `query` of one variant and else a short protocol.
fn ask(id: &str, query: &str, path: &str) -> Traced {
    ask_after("", id, query, path)
}

/// `script` runs before the page's own.
fn ask_after(script: &str, id: &str, query: &str, path: &str) -> Traced {
    let lesson = Lesson::built_in().into_iter().find(|lesson| lesson.id == id).unwrap();
    let query = format!("{query}&runs=1&calls=8");
    let pairs = query.split('&').filter_map(|pair| pair.split_once('='));
    let page = lesson
        .page(&session())
        .unwrap()
        .with_query(pairs.map(|(name, value)| (name, value.into())));
    let html = String::from_utf8(page.source().unwrap()).unwrap();
    let html = html.replacen("<script", &format!("<script>{script}</script><script"), 1);
    Traced::of(&page.with_source(html.into_bytes()), path)
}

/// Has each call of `method` logged.
fn logging(method: &str) -> String {
    format!(
        "{{ const call = {method}; {method} = function (...all) {{ console.log('call'); return call.apply(this, all) }} }}"
    )
}

fn logged_calls(traced: &Traced) -> usize {
    traced.console.iter().filter(|line| *line == "call").count()
}

#[test]
fn a_new_colour_needs_no_layout() {
    let layouts = |change| ask("html-to-pixels", change, "software").per_call("Layout");
    assert_eq!(["change=recolour", "change=resize"].map(layouts), [0.0, 1.0]);
}

#[test]
fn an_animated_transform_needs_no_raster() {
    // Tiles that the first frames asked for may still come in, so this looks at many frames.
    let is_rastered = |by| ask("layers-and-tiles", by, "hardware").per_call("RasterTask") > 0.5;
    assert_eq!(["by=transform&calls=60", "by=left&calls=60"].map(is_rastered), [false, true]);
}

#[test]
fn a_canvas_of_either_size_has_left_the_gpu_before_it_is_timed() {
    for (id, query) in
        [("gpu-readback", ""), ("size-cliff", "width=256"), ("size-cliff", "width=257")]
    {
        assert_eq!(ask(id, query, "hardware").readbacks(), 0, "{id} {query}");
    }
}

#[test]
fn only_a_bitmap_spares_a_canvas_its_decode() {
    for path in ["software", "hardware"] {
        let decodes = |wait| ask("decode-drop", wait, path).decodes_on_main_thread();
        assert_eq!(["wait=load", "wait=decode", "wait=bitmap"].map(decodes), [1, 1, 0], "{path}");
    }
}

#[test]
fn an_upload_decodes_an_image_but_not_a_bitmap() {
    let decodes = |route| ask("texture-routes", route, "hardware").decodes_on_main_thread();
    assert_eq!(["route=image", "route=ImageBitmap"].map(decodes), [1, 0]);
}

#[test]
fn a_label_takes_one_upload_for_each_change() {
    let script = logging("WebGLRenderingContext.prototype.texImage2D");
    // There is one change before the eight that are timed.
    assert_eq!(logged_calls(&ask_after(&script, "text-on-webgl", "kind=canvas", "hardware")), 9);
}

#[test]
fn ten_kernels_take_one_upload() {
    let script = logging("GPUQueue.prototype.writeBuffer");
    assert_eq!(logged_calls(&ask_after(&script, "lazy-vectors", "", "hardware")), 1);
}

#[test]
fn all_but_sixteen_contexts_are_evicted_unless_they_are_released_or_used_again() {
    let marks = "console.timeStamp('run-start'), console.timeStamp('run-end 1')";
    let evictions =
        |habit| ask_after(marks, "seventeenth-context", habit, "hardware").console.remove(0);
    let habits = ["habit=drop", "habit=release", "habit=pool"];
    assert_eq!(habits.map(evictions), ["SAMPLE 24", "SAMPLE 0", "SAMPLE 0"]);
    let busy = ask_after(marks, "seventeenth-context", "habit=drop&busy=true", "hardware");
    assert_eq!(busy.console[1], "FIGURE busyLost 0");
}

#[test]
fn a_forgotten_handler_keeps_every_dialog() {
    let heap = |query| {
        let traced = ask("finding-a-leak", query, "software");
        traced.named("MajorGC").last().unwrap()["args"]["usedHeapSizeAfter"].as_f64().unwrap()
    };
    let [leaking, mended] = ["unsubscribes=false", "unsubscribes=true"].map(heap);
    assert!(leaking > mended * 1.3, "{leaking} {mended}");
}
