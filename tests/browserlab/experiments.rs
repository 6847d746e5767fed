//! The built-in experiments on loading and drawing, cut short. They assert counts and bytes.

use browserlab_raster::{Encoding, PixelSize};
use browserlab_scenarios::Results;
use serde_json::Value;

use crate::bench::{rows, shortened};
use crate::support::{Finished, Folder, adapter, having};

fn medians(rows: &Value, variant: &str, metric: &str) -> Vec<f64> {
    let rows = having(rows, &[("variant", variant), ("metric", metric)]);
    rows.iter().map(|row| row["median"].as_f64().unwrap()).collect()
}

fn claims(folder: &Folder) -> Vec<Value> {
    folder.json("out/results.json")["experiments"][0]["claims"].as_array().unwrap().clone()
}

#[test]
fn tiles_counts_what_each_kind_of_change_rasters() {
    adapter();
    let folder = shortened("tiles", |toml| toml.replace("[64, 128, 256, 512, 1024]", "[64, 128]"));
    folder.run("bench e.toml --out out").expect(0, "");
    let rows = rows(&folder);
    assert_eq!(medians(&rows, "change", "count.UploadTile"), [1.0, 1.0]);
    let kilobytes = medians(&rows, "change", "bytes.UploadTile");
    assert_eq!(
        Vec::from_iter(kilobytes.iter().map(|size| (size * 1e3).round())),
        [16384.0, 65536.0]
    );
    assert_eq!(medians(&rows, "animation", "count.RasterTask"), [0.0, 0.0]);
    assert!(medians(&rows, "scroll", "count.RasterTask").iter().all(|tiles| *tiles > 1.0));
    assert!(claims(&folder)[..3].iter().all(|claim| claim["verdict"] == "reproduced"));
    assert!(folder.read("out/tiles-count-rastertask.svg").contains("tile (px)"));
}

#[test]
fn page_load_carries_the_published_weight_and_draws_it() {
    let folder = Folder::with(&[]);
    folder.run("bench page-load --set network.profile=none --out out").expect(0, "");
    let rows = rows(&folder);
    assert_eq!(medians(&rows, "edge", "bytes.loaded")[0].round(), 2128.0);
    for stage in ["parse", "layout", "decode", "raster"] {
        assert_eq!(medians(&rows, "wifi", &format!("stage.{stage}")).len(), 1, "{stage}");
    }
}

#[test]
fn cold_start_splits_a_launch_by_process_and_stage() {
    adapter();
    let folder = shortened("cold-start", |toml| toml);
    folder.run("bench e.toml --out out").expect(0, "");
    let rows = rows(&folder);
    for metric in [
        "stage.browser-start",
        "stage.renderer-start",
        "stage.realm",
        "stage.layout",
        "busy.Renderer",
    ] {
        assert!(medians(&rows, "software", metric)[0] > 0.0, "{metric}");
    }
    let has_gpu_process = |variant| medians(&rows, variant, "busy.GPU Process").len() == 1;
    assert_eq!(["software", "hardware"].map(has_gpu_process), [false, true]);
    assert_eq!(
        medians(&rows, "software", "pss.total").len(),
        usize::from(cfg!(target_os = "linux"))
    );
    // The first two need Chromium.
    assert_eq!(
        Vec::from_iter(claims(&folder).iter().map(|claim| claim["measured"].is_object())),
        [false, false, true, true]
    );
}

/// Runs `bench e.toml` with `options`, keeping the cache of pictures inside `folder`.
fn bench_with_own_cache(folder: &Folder, options: &str) -> String {
    let mut command = folder.command(&format!("bench e.toml {options}"));
    command.env("HOME", folder.path("")).env("XDG_CACHE_HOME", folder.path("Library/Caches"));
    Finished::from(command.output().unwrap()).expect(0, "").stdout
}

#[test]
fn image_decode_sets_size_beside_time_and_keeps_its_files() {
    let folder = shortened("image-decode", |toml| toml.replace("side = 2563 }", "side = 122 }"));
    let stdout = bench_with_own_cache(&folder, "--out out");
    assert!(stdout.contains("Left for --full: side=150, side=184"), "{stdout}");
    let rows = rows(&folder);
    assert_eq!(medians(&rows, "bmp", "size.file"), [30.054, 44.95]);
    let [decode, over_3g] =
        ["decode", "delivery.3g"].map(|metric| medians(&rows, "bmp", metric)[0]);
    assert_eq!((over_3g - decode).round(), (100.0 + 30_054.0 * 8.0 / 750.0_f64).round());
    for format in ["jpeg", "png", "webp"] {
        assert_eq!(medians(&rows, format, "span.DecodePixels").len(), 2, "{format}");
    }

    let cache = std::fs::read_dir(folder.path("Library/Caches/browserlab/pictures")).unwrap();
    let mut files = Vec::from_iter(cache.map(|entry| entry.unwrap().path()));
    assert_eq!(files.len(), 6);
    files.retain(|file| file.extension().unwrap() == "png");
    files.sort();
    // A sound file in the cache is served as it is, and a damaged one is made again.
    let flat = Encoding::Png.encode(&[255; 40_000], PixelSize::new(100, 100)).unwrap();
    std::fs::write(&files[0], &flat).unwrap();
    std::fs::write(&files[1], "damaged").unwrap();
    bench_with_own_cache(&folder, "--out out");
    let expected = [flat.len() as f64 / 1e3, medians(&rows, "png", "size.file")[1]];
    assert_eq!(medians(&crate::bench::rows(&folder), "png", "size.file"), expected);
}

#[test]
fn image_decode_says_which_format_to_ship_a_picture_in() {
    let folder = shortened("image-decode", |toml| toml);
    // Noise from a small palette, with transparency: only the lossless WebP can pack it well.
    let mut random = fastrand::Rng::with_seed(1);
    let pixels = Vec::from_iter(
        (0..300 * 200).flat_map(|_| [[255, 0, 0, 255], [0, 255, 0, 9]][random.usize(..2)]),
    );
    folder.write("logo", Encoding::QuickPng.encode(&pixels, PixelSize::new(300, 200)).unwrap());
    let stdout = bench_with_own_cache(&folder, "--image logo --out out");
    assert!(stdout.contains("Going by 3g, ship `webp` ("), "{stdout}");
    let rows = rows(&folder);
    let variants =
        Vec::from_iter(having(&rows, &[("metric", "size.file")]).iter().map(|row| &row["variant"]));
    assert_eq!(variants, ["png", "webp", "webp-80", "original", "control"]);
    assert_eq!(rows[0]["params"]["side"], 300);
    assert!(!folder.path("Library/Caches/browserlab").exists());
}

#[test]
fn texture_upload_decodes_on_the_main_thread_only_by_the_routes_that_must() {
    adapter();
    let folder = shortened("texture-upload", |toml| toml);
    folder.run("bench e.toml --out out").expect(0, "");
    let rows = rows(&folder);
    let decodes = |route| medians(&rows, route, "stage.decode").iter().any(|time| *time > 0.0);
    let routes = ["image", "canvas", "ImageData", "array", "ImageBitmap"];
    assert_eq!(routes.map(decodes), [true, true, true, false, false]);
    let has = |step| routes.map(|route| medians(&rows, route, step).len() == 1);
    assert_eq!([has("figure.texImage2D"), has("figure.screen")], [[true; 5]; 2]);
    assert_eq!(has("figure.drawImage"), [false, true, true, false, false]);
    assert_eq!(has("figure.getImageData"), [false, false, true, false, false]);
}

#[test]
fn off_thread_decode_shows_one_picture_by_every_route_and_counts_what_is_copied() {
    adapter();
    let folder = shortened("off-thread-decode", |toml| toml.replace("side = 2048", "side = 128"));
    folder.run("bench e.toml --out out").expect(0, "");
    let (rows, megabytes) = (rows(&folder), 128.0 * 128.0 * 4.0 / 1e6);
    let sent = |variant: &str| {
        ["figure.copied", "figure.transferred"].map(|figure| medians(&rows, variant, figure)[0])
    };
    assert_eq!(sent("main"), [0.0; 2]);
    for route in ["iframe", "script", "wasm", "bitmap"] {
        assert_eq!(sent(&format!("{route}-copy")), [megabytes, 0.0]);
        assert_eq!(sent(&format!("{route}-transfer")), [0.0, megabytes]);
    }
}

#[test]
fn worker_canvas_counts_the_page_s_frames_on_either_thread_and_path() {
    adapter();
    let folder = shortened("worker-canvas", |toml| toml.replace("side = 2048", "side = 64"));
    folder.run("bench e.toml --out out").expect(0, "");
    let rows = rows(&folder);
    for variant in ["main", "worker", "main-software", "worker-software"] {
        let [share, pass] = ["frames", "figure.pass"].map(|name| medians(&rows, variant, name)[0]);
        assert!(share > 0.0 && share <= 100.0 && pass > 0.0, "{variant}: {share} {pass}");
    }
}

#[test]
fn svg_or_canvas_charges_each_chart_for_its_own_steps() {
    let folder = shortened("svg-or-canvas", |toml| {
        let (setup, _claims) = toml.split_once("[[claims]]").unwrap();
        setup.replace("[100, 1000, 5000, 10000]", "[100, 200]")
    });
    folder.run("bench e.toml --out out").expect(0, "");
    let rows = rows(&folder);
    let does = |variant| {
        ["span.UpdateRenderTree", "span.Flush"].map(|span| medians(&rows, variant, span)[0] > 0.0)
    };
    assert_eq!([does("svg"), does("canvas")], [[true, false], [false, true]]);
}

#[test]
fn text_texture_reports_both_kinds_of_text_magnified() {
    adapter();
    let folder = shortened("text-texture", |toml| toml);
    folder.run("bench e.toml --out out").expect(0, "");
    assert!(folder.read("out/report.html").contains("<img src=\"data:image/png;base64,"));
    let results = Results::from_json(&folder.read("out/results.json")).unwrap();
    let picture = results.sections()[0].illustration.as_ref().unwrap().bitmap().unwrap();
    let (pixels, width) = (picture.bytes().as_chunks::<4>().0, picture.size().width as usize);
    let is_ink_in = |half| move |at: &usize| pixels[*at][0] < 40 && at % width * 2 / width == half;
    let ink = [0, 1].map(|half| (0..pixels.len()).filter(is_ink_in(half)).count());
    assert!(ink.iter().all(|count| *count > 2000), "{ink:?}");
    assert!((10.0..90.0).contains(&medians(&rows(&folder), "svg", "figure.blur")[0]));
}

fn verdicts(folder: &Folder) -> Vec<String> {
    folder.run("bench e.toml --out out").expect(0, "");
    assert!(
        claims(folder).iter().all(|claim| !claim["measured"].is_null()),
        "{:?}",
        claims(folder)
    );
    claims(folder).iter().map(|claim| claim["verdict"].as_str().unwrap().into()).collect()
}

#[test]
fn webgl_contexts_reproduces_every_claim() {
    adapter();
    let folder = shortened("webgl-contexts", |toml| toml.replace("pause_ms = 50", "pause_ms = 0"));
    assert_eq!(verdicts(&folder), ["reproduced"; 11]);
}

#[test]
fn gc_pauses_has_fewer_scavenges_in_a_larger_nursery() {
    let protocol = "protocol = { processes = 3, runs = 1, calls = 2, time_s = 0 }";
    let folder = shortened("gc-pauses", |toml| {
        let lines =
            toml.lines().map(|line| if line.starts_with("protocol") { protocol } else { line });
        Vec::from_iter(lines).join("\n").replace("[512, 1024, 2048, 4096]", "[512, 4096]")
    });
    folder.run("bench e.toml --out out").expect(0, "");
    let scavenges = medians(&rows(&folder), "incremental", "count.MinorGC");
    assert!(scavenges[0] >= 1.0 && scavenges[1] <= 0.5, "{scavenges:?}");
}

#[test]
fn string_building_builds_the_text_in_each_way_and_measures_all_its_claims() {
    // The same points at a fortieth of the length, where the last still takes two shards.
    let folder = shortened("string-building", |toml| {
        toml.replace(
            "[50000, 100000, 200000, 400000, 800000, 1600000, 3200000]",
            "[1250, 10000, 80000]",
        )
        .replace("[50000, 200000]", "[1250, 5000]")
        .replace("[400000, 400000]", "[10000, 10000]")
        .replace("[3200000, 3200000]", "[80000, 80000]")
    });
    assert_eq!(verdicts(&folder).len(), 3);
    assert_eq!(
        ["shards", "append", "join"].map(|way| medians(&rows(&folder), way, "build").len()),
        [3, 3, 3]
    );
}

#[test]
fn the_results_say_which_points_a_page_skipped_and_why() {
    let toml = "page = 'e.html'
        params = { size = [1, 2, 3] }
        protocol = { processes = 3, runs = 1 }
        variants = [{ name = 'only' }]";
    let page = "<script>
        const size = new URLSearchParams(location.search).get('size');
        console.log(size === '1' ? 'SAMPLE 5' : 'SKIP it is too large');
        console.log('DONE');
        </script>";
    let folder = Folder::with(&[("e.toml", toml), ("e.html", page)]);
    let stdout = folder.run("bench e.toml --out out").expect(0, "").stdout;
    assert!(
        stdout.contains("`only` has no figure at size=2 and size=3: it is too large."),
        "{stdout}"
    );
    assert_eq!(medians(&rows(&folder), "only", "time").len(), 1);
}

#[test]
fn hidden_classes_and_profilers_measure_all_their_claims() {
    assert_eq!(verdicts(&shortened("hidden-classes", |toml| toml)).len(), 3);
    assert_eq!(verdicts(&shortened("profilers", |toml| toml)).len(), 7);
}

#[test]
fn gpu_compute_checks_its_answers_and_shows_the_transfers_apart() {
    adapter();
    let folder = shortened("gpu-compute", |toml| {
        toml.replace("[64, 256, 1024, 4096, 16384, 65536, 262144, 1048576]", "[64, 256]")
            .replace("\nprotocol = {", "\nprotocol = { run_ms = 60000,")
    });
    let finished = folder.run("bench e.toml --out out").expect(0, "");
    let rows = rows(&folder);
    for (variant, metric) in [
        ("script", "time"),
        ("native", "time"),
        ("gpu", "figure.upload"),
        ("gpu", "figure.download"),
    ] {
        assert_eq!(medians(&rows, variant, metric).len(), 8, "{variant} {metric}");
    }
    assert!(finished.stdout.contains("For mandelbrot, `gpu`"));
    assert!(folder.read("out/gpu-compute-sort-parts.svg").contains("download, gpu"));
}

#[test]
fn async_readback_gets_the_pixels_that_it_drew_by_each_route() {
    adapter();
    let folder = shortened("async-readback", |toml| toml.replace("[256, 1024, 2048]", "[256]"));
    folder.run("bench e.toml --out out").expect(0, "");
    let rows = rows(&folder);
    for variant in ["blocking", "fence", "map"] {
        assert_eq!(medians(&rows, variant, "figure.arrival").len(), 2, "{variant}");
    }
    assert_eq!(medians(&rows, "blocking", "figure.frames"), [0.0, 0.0]);
}

#[test]
fn remote_webgl_splits_a_frame_into_its_stages() {
    adapter();
    let folder = shortened("remote-webgl", |toml| {
        toml.replace("[1, 2, 4, 8]", "[2]")
            .replace("name = \"1920x1080\"", "name = \"1920x1080\"\nwhen = \"full\"")
    });
    folder.run("bench e.toml --out out").expect(0, "");
    let rows = rows(&folder);
    for figure in ["fps", "file", "render", "readback", "encode", "send", "decode"] {
        for variant in ["480x320", "polling"] {
            assert!(
                medians(&rows, variant, &format!("figure.{figure}"))[0] > 0.0,
                "{variant} {figure}"
            );
        }
    }
    assert!(
        medians(&rows, "1024x768", "figure.file")[0] > medians(&rows, "480x320", "figure.file")[0]
    );
}
