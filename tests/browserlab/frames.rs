//! From a page to pixels, on both paths: what is drawn, and how little is done again.

use browserlab_protocol::message::Dump;
use browserlab_raster::Bitmap;
use browserlab_session::{Options, Page, Session};
use browserlab_trace::Event;

use crate::support::{BINARY, Folder, HARDWARE, Ran, adapter, repository, run_page_with};

const VIRTUAL: (&str, &str) = ("clock", "virtual");
pub(crate) const SOFTWARE: (&str, &str) = ("render.path", "software");
const SOFTWARE_CANVASES: (&str, &str) = ("canvas.accelerate", "false");
pub(crate) const GPU_RASTER: (&str, &str) = ("tiles.raster", "gpu");

/// Defines `soon`, which leaves a mark in the trace and then runs a change.
const PRELUDE: &str = "<!doctype html><style>body { margin: 0 }</style><script>
    const soon = (change) => setTimeout(() => { performance.mark('change'); change(); }, 100);
    </script>";

pub(crate) fn draw_page(page: &Page, settings: &[(&str, &str)]) -> Ran {
    run_page_with(page, &[settings, &[VIRTUAL]].concat(), |options| {
        options.screenshot = true;
        options.dumps = vec![Dump::RenderTree];
    })
}

/// For a page that is still moving when `end` has it stopped.
pub(crate) fn draw_until(
    page: &Page,
    settings: &[(&str, &str)],
    end: impl FnOnce(&mut Options),
) -> Ran {
    adapter();
    let mut options = Options { screenshot: true, keep_trace: true, ..Options::default() };
    options.timeout *= 5;
    settings
        .iter()
        .chain([&VIRTUAL])
        .for_each(|(key, value)| options.config.set(key, value).unwrap());
    end(&mut options);
    let recording = Session::new(BINARY).run(page, &options, |_| {}).unwrap();
    assert!(
        recording.outcome.is_ok() && recording.exceptions.is_empty(),
        "{:?}",
        recording.exceptions
    );
    Ran { console: Vec::new(), dumps: Vec::new(), recording }
}

pub(crate) fn draw(html: &str, settings: &[(&str, &str)]) -> Ran {
    draw_page(&Page::from_memory("test.html", format!("{PRELUDE}{html}").into_bytes()), settings)
}

impl Ran {
    pub(crate) fn frame(&self) -> &Bitmap {
        self.recording.screenshot.as_ref().unwrap()
    }

    pub(crate) fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        let start = y * self.frame().size().row_bytes() + 4 * x;
        *self.frame().bytes()[start..].first_chunk().unwrap()
    }

    pub(crate) fn after_change(&self, name: &str) -> Vec<&Event> {
        let changed_at = self.events("change")[0].start;
        self.events(name).into_iter().filter(|event| event.start > changed_at).collect()
    }
}

pub(crate) fn number(event: &Event, key: &str) -> f64 {
    event.arg(key).and_then(|value| value.as_f64()).unwrap()
}

/// The share of pixels in which some channel is more than `tolerance` apart.
pub(crate) fn difference(a: &Bitmap, b: &Bitmap, tolerance: u8) -> f64 {
    assert_eq!(a.size(), b.size());
    let pixels = a.bytes().chunks(4).zip(b.bytes().chunks(4));
    let differing =
        pixels.filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > tolerance));
    differing.count() as f64 / a.size().area() as f64
}

/// The random page of `scramble.js`, in the `modes` that it describes.
fn scrambled(seed: u32, modes: &[&str]) -> Page {
    let html = "<!doctype html><style>.a::before { content: attr(title) '*' } .a > * { color: teal }
        .b + * { margin-left: 9px } .b :first-child { display: block } body { min-height: 1500px }
        @keyframes slide { to { translate: 0 -50% } } @keyframes turn { to { transform: rotate(40deg) scale(0.5) } }
        @keyframes fade { to { opacity: 0 } }</style><body><script src=scramble.js></script>";
    let modes = modes.iter().map(|&mode| (mode, String::new()));
    Page::from_memory("test.html", html.as_bytes())
        .with_file("scramble.js", &include_bytes!("scramble.js")[..])
        .with_query(modes.chain([("seed", seed.to_string())]))
}

pub(crate) fn seeds(by_default: u32) -> std::ops::Range<u32> {
    0..std::env::var("SEEDS").map_or(by_default, |count| count.parse().unwrap())
}

#[test]
fn frames_that_are_only_scrolled_and_animated_equal_frames_that_are_painted() {
    let mut paints_saved = 0;
    // In seed 10, a positioned box escapes from a transformed table row.
    for seed in seeds(6).chain([10]) {
        let draw = |modes, path| {
            draw_until(&scrambled(seed, modes), &[path], |options| {
                options.wait_for = vec!["moved".into()];
            })
        };
        let (moved, painted) =
            (draw(&["moving"], HARDWARE), draw(&["moving", "repaint"], HARDWARE));
        let share = difference(moved.frame(), draw(&["moving"], SOFTWARE).frame(), 2);
        assert!(share < 0.002, "seed {seed} differs from the software path in {share}");
        // Which items share a layer depends on where they were when painted, and that changes the rounding.
        assert_eq!(difference(moved.frame(), painted.frame(), 2), 0.0, "seed {seed}");
        paints_saved += painted.events("Paint").len() - moved.events("Paint").len();
    }
    assert!(paints_saved >= 4 * seeds(6).len(), "{paints_saved}");
}

#[test]
fn incremental_frames_equal_frames_drawn_from_scratch() {
    let without_effects = seeds(12).flat_map(|seed| [(seed, "plain"), (seed, "components")]);
    for (seed, kind) in without_effects.chain(seeds(8).map(|seed| (seed, "effects"))) {
        let path = if seed % 4 == 3 { HARDWARE } else { SOFTWARE };
        let [stepwise, at_once] =
            ["stepwise", "at-once"].map(|mode| draw_page(&scrambled(seed, &[mode, kind]), &[path]));
        assert!(
            stepwise.events("DrawFrame").len() > at_once.events("DrawFrame").len(),
            "seed {seed}"
        );
        assert_eq!(stepwise.dumps, at_once.dumps, "seed {seed}, {kind}");
        assert_eq!(difference(stepwise.frame(), at_once.frame(), 0), 0.0, "seed {seed}, {kind}");
    }
}

#[test]
fn the_two_paths_draw_the_example_pages_alike() {
    for name in ["article", "dashboard", "gallery", "form", "feed"] {
        let page = Page::open(&repository(&format!("examples/pages/{name}.html")), None).unwrap();
        let software = draw_page(&page, &[SOFTWARE]);
        let colors = std::collections::HashSet::<_>::from_iter(software.frame().bytes().chunks(4));
        assert!(colors.len() > 200, "{name} has {} colours", colors.len());
        // The two canvas back ends anti-alias curves differently, so those get more tolerance.
        let cases = [
            (&[HARDWARE, SOFTWARE_CANVASES][..], 1),
            (&[HARDWARE, SOFTWARE_CANVASES, GPU_RASTER], 1),
            (&[HARDWARE], 8),
        ];
        for (settings, tolerance) in cases {
            let share = difference(software.frame(), draw_page(&page, settings).frame(), tolerance);
            assert!(share < 0.002, "{name} with {settings:?}: {share}");
        }
    }
}

#[test]
fn recolouring_a_small_box_rasters_one_tile_and_lays_out_nothing() {
    let html = format!(
        "<div id=box style='position: absolute; left: 300px; top: 300px; width: 20px; height: 20px;
        background: red'></div><p>{}</p><script>soon(() => box.style.background = 'lime')</script>",
        "Words fill the tiles around it. ".repeat(400)
    );
    let ran = draw(&html, &[HARDWARE]);
    assert!(ran.events("UploadTile").len() > 12);
    let counts = ["UpdateLayoutTree", "Layout", "RasterTask", "UploadTile"]
        .map(|name| ran.after_change(name).len());
    assert_eq!(counts, [1, 0, 1, 1]);
    assert_eq!(number(ran.after_change("UpdateLayoutTree")[0], "elementCount"), 1.0);
    assert_eq!(ran.pixel(310, 310), [0, 255, 0]);
}

#[test]
fn a_change_of_text_lays_out_only_its_ancestors() {
    let html = format!(
        "{}<script>soon(() => document.querySelectorAll('p')[250].append(' and more'))</script>",
        "<section><p>Some <b>words</b></p></section>".repeat(500)
    );
    let ran = draw(&html, &[]);
    // Its lines, the paragraph, the section, the body, the root and the viewport.
    let laid_out =
        ran.after_change("Layout").into_iter().map(|event| number(event, "beginData.dirtyObjects"));
    assert_eq!(Vec::from_iter(laid_out), [6.0]);
}

#[test]
fn a_forced_layout_names_its_line() {
    let html = "<p id=p>text</p><script>\np.style.width = '50px';\np.offsetWidth;\np.offsetHeight;\np.style.width = '9px';</script>";
    let ran = draw(html, &[]);
    let forced = Vec::from_iter(ran.events("Layout").iter().map(|event| event.text("forcedBy")));
    assert_eq!(forced, [Some("test.html:5"), None]);
}

#[test]
fn animating_transform_and_opacity_rasters_nothing() {
    let html = "<style>@keyframes go { to { transform: translateX(500px) rotate(90deg) } }
        @keyframes fade { to { opacity: 0.2 } }
        div { width: 90px; height: 90px; background: linear-gradient(red, blue) }</style>
        <div style='animation: go 1s paused'>Moves</div><div style='animation: fade 1s paused'>Fades</div>
        <p>Stays</p><script>
        for (const div of document.querySelectorAll('div')) div.style.animationPlayState = 'running';
        soon(() => setTimeout(() => performance.mark('end'), 500))</script>";
    let ran = draw(html, &[HARDWARE]);
    let during = |name| {
        ran.after_change(name).iter().filter(|e| e.start < ran.events("end")[0].start).count()
    };
    assert!(during("Composite") >= 29);
    assert_eq!([during("Layout"), during("RasterTask"), during("UploadTile")], [0; 3]);
}

#[test]
fn a_small_layer_with_a_shadow_is_one_tile() {
    let html = "<div style='width: 40px; will-change: transform; box-shadow: 0 0 9px'>j</div>";
    assert_eq!(draw(html, &[HARDWARE]).events("RasterTask").len(), 1);
}

#[test]
fn a_tall_page_keeps_to_its_tile_budget() {
    let html = format!(
        "{}<script>soon(async () => {{
            for (let top = 0; top < 100000; top += 9000) {{
                scrollTo(0, top);
                await new Promise((resolve) => setTimeout(resolve, 40));
            }}
            console.log(document.documentElement.scrollHeight);
        }})</script>",
        "<div style='height: 100px; background: linear-gradient(90deg, gold, teal)'>Row</div>"
            .repeat(1000)
    );
    let ran = draw(&html, &[HARDWARE, ("tiles.budget_mib", "8")]);
    assert_eq!(ran.console, ["100000"]);
    let first_frame = ran.events("DrawFrame")[0].start;
    let at_first = ran.events("RasterTask").into_iter().filter(|event| event.start < first_frame);
    assert_eq!(at_first.count(), 4 * 3);
    let memory = ran.events("TileMemory");
    let most = memory.iter().map(|event| number(event, "bytes")).fold(0.0, f64::max);
    assert!((7 << 20..=8 << 20).contains(&(most as u32)), "{most}");
}

#[test]
fn boxes_are_painted_in_stacking_order_and_clipped_by_their_containing_blocks() {
    let html = "<style>div { width: 100px; height: 100px } .at { position: absolute; top: 0 }</style>
        <div style='background: lime'></div><div class=at style='z-index: -1; background: red'></div>
        <div class=at style='left: 100px; z-index: 2; background: lime'></div>
        <div class=at style='left: 100px; opacity: 0.9'><div class=at style='z-index: 9; background: red'></div></div>
        <div style='overflow: hidden'><div class=at style='left: 200px; background: lime'></div></div>
        <div class=at style='left: 300px; width: 0; overflow: hidden'><div class=at style='background: red'></div>
          <div style='position: fixed; top: 0; left: 400px; background: lime'></div></div>
        <canvas id=c width=1 height=1 class=at style='left: 500px; width: 100px'></canvas>
        <script>soon(() => { const x = c.getContext('2d'); x.fillStyle = 'lime'; x.fillRect(0, 0, 1, 1) })</script>";
    for path in [SOFTWARE, HARDWARE] {
        let (ran, lime) = (draw(html, &[path]), [0, 255, 0]);
        let row = [50, 150, 250, 350, 450, 550].map(|x| ran.pixel(x, 50));
        assert_eq!(row, [lime, lime, lime, [255; 3], lime, lime], "{path:?}");
    }
}

#[test]
fn a_busy_main_thread_drops_frames() {
    let html = "<script>requestAnimationFrame(() => {
        requestAnimationFrame(() => {});
        for (const end = performance.now() + 60; performance.now() < end;);
    })</script>";
    assert_eq!(draw(html, &[]).events("DroppedFrame").len(), 2);
    let html =
        "<style>@keyframes fade { to { opacity: 0 } }</style><p style='animation: fade 300ms'>A</p>
        <script>soon(() => requestAnimationFrame(() => {
            for (const end = performance.now() + 60; performance.now() < end;);
        }))</script>";
    assert_eq!(draw(html, &[]).events("DroppedFrame").len(), 2, "an animation wants every tick");
}

#[test]
fn a_web_font_is_fetched_when_text_needs_it() {
    let html = "<style>@font-face { font-family: Own; src: url(missing.woff2), url(own.ttf) }
        @font-face { font-family: Unused; src: url(unused.ttf) }</style><span id=s style='font: 100px Own'>ii</span>
        <script>console.log(s.offsetWidth, document.fonts.status, document.fonts.check('9px Own'));
        document.fonts.ready.then((fonts) => console.log(s.offsetWidth, [...fonts].map((face) => face.status).join()));
        new FontFace('Bad', new Uint8Array(9)).load().catch((error) => console.log(error.name))</script>";
    let folder = Folder::with(&[("page.html", html)]);
    folder
        .write("own.ttf", include_bytes!("../../engine/document/fonts/LiberationMono-Regular.ttf"));
    let finished = folder.run("run page.html").expect(0, "cannot load the font missing.woff2");
    assert_eq!(finished.stdout, "56 loading false\nNetworkError\n120 loaded,unloaded\n");
    assert!(!finished.stderr.contains("unused.ttf"));
}

#[test]
fn an_image_that_is_shown_many_times_is_fetched_and_decoded_once() {
    let html = "<body style='background: url(a.png)' onload='document.body.append(Object.assign(new Image, { src: \"a.png\" }))'>";
    let page = Page::from_memory(
        "test.html",
        format!("{html}{}", "<img src=a.png>".repeat(50)).into_bytes(),
    );
    let ran = draw_page(&page.with_file("a.png", &include_bytes!("../layout/40x20.png")[..]), &[]);
    assert_eq!(["ResourceSendRequest", "Decode Image"].map(|name| ran.events(name).len()), [2, 1]);
    assert_eq!(ran.dumps[0].matches("size 40x20").count(), 51);
}

#[test]
fn each_stage_can_be_dumped() {
    let html =
        "<!doctype html><p id=a style='margin: 0; will-change: opacity; background: red'>Hi</p>";
    let folder = Folder::with(&[("page.html", html)]);
    let dump =
        |stage: &str| folder.run(&format!("run page.html --dump {stage}")).expect(0, "").stdout;
    let tree = "viewport at 0,0 size 800x600
  block html at 0,0 size 800x34
    block body at 8,8 size 784x18
      block p#a at 8,8 size 784x18
        lines at 8,8 size 784x18
          \"Hi\" at 8,8 size 16x17";
    assert_eq!(dump("render-tree").trim_end(), tree);
    assert!(dump("display-list").contains("\"Hi\""));
    assert!(
        dump("layers").lines().any(|line| line.contains("p#a") && line.contains("will-change"))
    );
}

#[test]
fn deep_nesting_and_huge_lengths_meet_their_limits() {
    let script = "let parent = document.body;
        for (let depth = 0; depth < 3000; depth++) {
            parent = parent.appendChild(document.createElement('div'));
            parent.style.display = ['flex', 'inline-block', 'grid', 'inline', 'table'][depth % 5];
        }";
    let huge = "<div style='width: 1e30px; height: 1e30px; margin: -1e9px 0; border: 1e9px dotted; font-size: 1e9px;
        line-height: 1e30; border-radius: 1e30px; box-shadow: 0 0 1e9px red; transform: scale(1e30);
        background: repeating-conic-gradient(red, blue 1e-9deg) 0 0 / 1px 1px'>Huge text</div>";
    let folder = Folder::with(&[
        ("deep.html", &format!("<body><script>{script}</script>")),
        ("huge.html", huge),
    ]);
    folder
        .run("run deep.html --screenshot a.png")
        .expect(0, "nested more than 1024 deep are not drawn");
    for path in crate::support::PATHS {
        folder.run(&format!("run huge.html --screenshot a.png --path {path}")).expect(0, "");
    }
}

#[test]
fn a_canvas_without_alpha_is_black_before_anything_is_drawn_on_it() {
    let html = "<canvas width=9 height=9></canvas><canvas width=9 height=9></canvas><script>
        const [, resized] = [...document.querySelectorAll('canvas')].map((canvas) => canvas.getContext('2d', { alpha: false }));
        resized.fillStyle = 'red';
        resized.fillRect(0, 0, 9, 9);
        soon(() => resized.canvas.width = 9);
        </script>";
    for path in [SOFTWARE, HARDWARE] {
        let ran = draw(html, &[path]);
        assert_eq!([4, 13, 22].map(|x| ran.pixel(x, 9)), [[0; 3], [0; 3], [255; 3]], "{path:?}");
    }
}
