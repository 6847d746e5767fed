//! Where a canvas lives, and what reading it leaves in the trace and in memory.

use std::time::Duration;

use browserlab_trace::{Event, Phase, Stage};

use crate::support::{HARDWARE, PATHS, adapter, run_script};

fn end(event: &Event) -> browserlab_trace::Timestamp {
    let Phase::Span { duration, .. } = event.phase else { panic!("{event:?} is not a span") };
    event.start + duration
}

fn bytes(event: &Event) -> u64 {
    event.arg("bytes").unwrap().as_u64().unwrap()
}

#[test]
fn the_policy_decides_which_back_end_answers_each_read() {
    let threshold = ("canvas.min_accelerated_pixels", "65792");
    let (never, deaf) =
        (("canvas.readbacks_before_fallback", "0"), ("canvas.honor_will_read_frequently", "false"));
    for (canvas, setting, expected) in [
        ("9, 9, {}", HARDWARE, "aass"),
        ("9, 9, {}", ("render.path", "software"), "ssss"),
        ("9, 9, {}", ("canvas.accelerate", "false"), "ssss"),
        ("9, 9, {}", never, "aaaa"),
        ("9, 9, { willReadFrequently: true }", HARDWARE, "ssss"),
        ("9, 9, { willReadFrequently: false }", HARDWARE, "aaaa"),
        ("9, 9, { willReadFrequently: true }", deaf, "aass"),
        ("9, 9, { willReadFrequently: false }", deaf, "aass"),
        ("9, 9, { desynchronized: true }", HARDWARE, "aaaa"),
        ("256, 256", threshold, "ssss"),
        ("257, 256", threshold, "aaaa"),
    ] {
        let ran = run_script(
            &format!("const g = context2d({canvas}); for (const i of 'four') pixel(g, 0, 0)"),
            &[HARDWARE, setting],
        );
        let backends = String::from_iter(
            ran.texts("GetImageData", "backend").iter().map(|backend| &backend[..1]),
        );
        assert_eq!(backends, expected, "{canvas} {setting:?}");
        assert_eq!(ran.events("CanvasFallback").len(), usize::from(expected == "aass"));
        assert_eq!(
            ran.recording.adapter.is_some(),
            setting != ("render.path", "software"),
            "only the hardware path has a GPU process"
        );
    }
}

#[test]
fn a_move_to_software_keeps_every_pixel_and_says_why() {
    let script = "const g = context2d(64, 64, {}), image = g.createImageData(64, 64);
        image.data.forEach((_, i) => image.data[i] = i * 7 % 251);
        g.putImageData(image, 0, 0);
        g.fillRect(3, 3, 9, 9);
        console.log(new Set([1, 2, 3].map(() => g.getImageData(0, 0, 64, 64).data.join())).size)";
    let ran = run_script(script, &[HARDWARE]);
    assert_eq!(ran.console, ["1"]);
    assert_eq!(ran.events("ReadPixels").len(), 2, "the move is the second read's readback");
    assert_eq!(
        ran.texts("CanvasFallback", "reason"),
        ["its readbacks reached 2 (canvas.readbacks_before_fallback)"]
    );
}

#[test]
fn a_canvas_or_an_image_beyond_the_texture_limit_moves_to_software() {
    let limit = adapter().max_texture_side;
    let script = format!(
        "const [fits, wide, target] = [{limit}, {limit} + 1, 2].map((width) => context2d(width, 1));
        for (const g of [fits, wide]) {{ g.fillRect(g.canvas.width - 1, 0, 1, 1); console.log(pixel(g, g.canvas.width - 1, 0)); }}
        target.fillStyle = 'red';
        target.fillRect(0, 0, 1, 1);
        target.drawImage(wide.canvas, 1 - {limit}, 0);
        console.log(target.getImageData(0, 0, 2, 1).data.join())"
    );
    let ran = run_script(&script, &[HARDWARE]);
    assert_eq!(ran.console, ["0,0,0,255", "0,0,0,255", "255,0,0,255,0,0,0,255"]);
    assert_eq!(ran.texts("GetImageData", "backend"), ["accelerated", "software", "software"]);
    assert_eq!(
        ran.texts("CanvasFallback", "reason")
            .iter()
            .filter(|reason| reason.contains("texture limit"))
            .count(),
        2
    );
}

#[test]
fn an_accelerated_read_is_traced_by_stage_and_strip() {
    let script =
        "const g = context2d(256, 1000); g.fillRect(0, 0, 5, 5); g.getImageData(0, 0, 256, 1000)";
    let ran = run_script(
        script,
        &[HARDWARE, ("readback.strip_kib", "300"), ("readback.overlap", "false")],
    );
    let call = ran.events("GetImageData")[0];
    let is_inside = |event: &&Event| {
        event.pid == call.pid && event.start >= call.start && end(event) <= end(call)
    };
    let mut in_stages = Duration::ZERO;
    for stage in
        [Stage::Flush, Stage::Ipc, Stage::GpuWait, Stage::GpuCopy, Stage::Allocate, Stage::Convert]
    {
        let spans = Vec::from_iter(
            ran.recording
                .events()
                .iter()
                .filter(|span| Stage::named(&span.name) == Some(stage))
                .filter(is_inside),
        );
        assert!(!spans.is_empty() && spans.iter().all(|span| bytes(span) > 0), "{stage:?}");
        in_stages += spans.iter().map(|span| end(span) - span.start).sum::<std::time::Duration>();
    }
    assert!(in_stages <= end(call) - call.start, "the stages overlap");

    let reads = ran.events("ReadPixels");
    assert_eq!(Vec::from_iter(reads.iter().map(|read| bytes(read) / 1024)), [300, 300, 300, 100]);
    assert_eq!(ran.events("Convert").into_iter().map(bytes).sum::<u64>(), bytes(call));
    for read in reads {
        let arrows = ran.events("Readback");
        let head = arrows
            .iter()
            .find(|arrow| arrow.pid == read.pid && (read.start..=end(read)).contains(&arrow.start))
            .unwrap();
        let Phase::FlowEnd(id) = head.phase else { panic!("{head:?}") };
        assert!(
            read.pid != call.pid
                && arrows
                    .iter()
                    .any(|tail| tail.pid == call.pid && tail.phase == Phase::FlowStart(id))
        );
    }
}

#[test]
fn every_readback_setting_gives_the_same_bytes() {
    let script = "const g = context2d(901, 700), row = g.createImageData(901, 1);
        row.data.forEach((_, i) => row.data[i] = i * 13 % 256);
        for (let y = 0; y < 700; y++) g.putImageData(row, y % 41 - 20, y);
        const words = new Uint32Array(g.getImageData(-3, -2, 910, 705).data.buffer);
        let hash = 0;
        for (let i = 0; i < words.length; i += 7) hash = (hash * 31 + words[i]) % 1000000007;
        console.log(hash)";
    let expected =
        run_script(script, &[("readback.convert", "scalar"), ("readback.buffers", "fresh")])
            .console;
    assert_eq!(run_script(script, &[]).console, expected);
    for setting in [
        HARDWARE,
        ("readback.strip_kib", "0"),
        ("readback.strip_kib", "100"),
        ("readback.overlap", "false"),
    ] {
        assert_eq!(run_script(script, &[HARDWARE, setting]).console, expected, "{setting:?}");
    }
}

#[test]
fn a_dropped_read_is_freed_without_a_collection_and_a_kept_one_is_not() {
    let reads = "const g = context2d(1000, 800), read = () => g.getImageData(0, 0, 1000, 800); g.fillRect(0, 0, 1, 1);";
    let collections = |count: u32| {
        let script = format!("{reads} for (let i = 0; i < {count}; i++) read().data[0]");
        run_script(&script, &[("gc.count_external_memory", "false")]).events("CollectInBoa").len()
    };
    assert_eq!(collections(60), collections(1));

    for (keep, pixels) in [
        ("read()", "kept.data"),
        ("read().data", "kept"),
        ("read().data.subarray(0, 4)", "kept"),
        ("read().data.buffer", "new Uint8Array(kept)"),
        ("new ImageData(read().data, 1000)", "kept.data"),
        ("new WeakMap([[g, read()]])", "kept.get(g).data"),
    ] {
        let script = format!(
            "{reads} const kept = {keep}; read(), read(), read(); console.log({pixels}[3])"
        );
        assert_eq!(run_script(&script, &[]).console, ["255"], "{keep}");
    }
    let weakly = "const weak = new WeakRef(read()); setTimeout(() => (read(), console.log(weak.deref()?.data[3] !== undefined || !weak.deref())))";
    assert_eq!(run_script(&format!("{reads} {weakly}"), &[]).console, ["true"]);
}

/// Each loop drops over a gigabyte. The cap is far above the start, and far below that.
#[test]
fn memory_stays_flat_whatever_is_dropped() {
    let loops = [
        "const g = context2d(1000, 800); for (let i = 0; i < 400; i++) g.getImageData(0, 0, 1000, 800 - i % 7 * 40)",
        "const g = context2d(1, 1); for (let i = 0; i < 300; i++) new Uint8Array(4e6); pixel(g, 0, 0)",
        "for (let i = 0; i < 80; i++) { document.body.innerHTML = '<canvas width=2000 height=2000></canvas>';
            const g = document.querySelector('canvas').getContext('2d'); g.fillRect(0, 0, 2000, 2000); pixel(g, 0, 0); }",
    ];
    for (path, buffers) in PATHS.into_iter().zip(["fresh", "pooled"]) {
        let settings = [("render.path", path), ("readback.buffers", buffers)];
        let peak = |script| run_script(script, &settings).recording.peak_memory.unwrap();
        let start = peak("const g = context2d(9, 9); g.fillRect(0, 0, 1, 1); pixel(g, 0, 0)");
        for script in loops {
            let growth = peak(script).saturating_sub(start);
            assert!(growth < 200_000_000, "{path}: {growth} bytes for {script}");
        }
    }
}

#[test]
fn a_page_neither_outruns_the_gpu_nor_ends_before_it() {
    let script = "const g = context2d(200, 200);
        (function frame(n) { g.fillRect(n, 0, 99, 99); if (n < 6) setTimeout(frame, 0, n + 1); })(1)";
    let ran = run_script(script, &[HARDWARE]);
    let (flushes, draws) = (ran.events("Flush"), ran.events("Draw"));
    assert_eq!((flushes.len(), draws.len()), (6, 6));
    assert!(draws.iter().all(|draw| draw.arg("unfinished").is_none()));
    assert!(
        draws.iter().zip(&flushes[1..]).all(|(draw, next_flush)| end(draw) <= next_flush.start)
    );
}
