//! Inline SVG: what is drawn, how little is done again, and its limits.

use browserlab_protocol::message::Dump;
use browserlab_session::Page;

use crate::folder::Folder;
use crate::frames::{GPU_RASTER, SOFTWARE, difference, draw, draw_page, number, seeds};
use crate::support::{HARDWARE, repository, run_page_with};

const WHITE: [u8; 3] = [255; 3];
const LIME: [u8; 3] = [0, 255, 0];

#[test]
fn the_two_paths_draw_it_alike() {
    for name in ["svg-picture", "svg-effects-picture"] {
        let page = Page::open(&repository(&format!("tests/pages/{name}.html")), None).unwrap();
        let software = draw_page(&page, &[SOFTWARE]);
        let colors = std::collections::HashSet::<_>::from_iter(software.frame().bytes().chunks(4));
        assert!(colors.len() > 1000, "{name} has {} colours", colors.len());
        for settings in [&[HARDWARE][..], &[HARDWARE, GPU_RASTER]] {
            let share = difference(software.frame(), draw_page(&page, settings).frame(), 3);
            assert!(share < 0.001, "{name} with {settings:?}: {share}");
        }
    }
}

#[test]
fn shapes_are_in_the_render_tree_and_the_display_list() {
    let html = "<!doctype html><svg width=100 height=100 viewBox='0 0 50 50'><g class=marks>
        <circle cx=10 cy=10 r=5 fill=red stroke=blue /></g><path d='M0 30h10v10z'/></svg>";
    let page = Page::from_memory("page.html", html.as_bytes());
    let dumps = run_page_with(&page, &[SOFTWARE], |options| {
        options.dumps = vec![Dump::RenderTree, Dump::DisplayList];
    })
    .dumps
    .concat();
    for line in [
        "replaced svg at 8,8 size 100x100",
        "svg-group g.marks at 18,18 size 20x20",
        "svg-shape path at 8,68 size 20x20",
        "fill circle in 18,18 20x20 #ff0000",
        "stroke circle in 17,17 22x22 #0000ff",
        "fill path in 8,68 20x20 #000000",
    ] {
        assert!(dumps.contains(line), "{line} is not in\n{dumps}");
    }
}

#[test]
fn a_circle_has_its_true_area_at_any_size_and_pixel_ratio() {
    for (radius, ratio) in [(0.6, 1.0), (1.0, 1.0), (3.3, 1.0), (20.0, 2.0), (60.0, 1.0)] {
        let html = format!("<svg><circle cx=70.3 cy=70.8 r={radius} /></svg>");
        let ran = draw(&html, &[SOFTWARE, ("screen.pixel_ratio", &ratio.to_string())]);
        let ink: f64 = ran.frame().bytes().chunks(4).map(|pixel| f64::from(!pixel[0])).sum();
        let area = std::f64::consts::PI * (radius * ratio) * (radius * ratio);
        assert!((ink / 255.0 - area).abs() < 0.2 + area / 200.0, "{radius}: {}", ink / 255.0);
    }
}

#[test]
fn moving_one_circle_restyles_nothing_and_rasters_one_tile() {
    let circle = |index| format!("<circle cx={} cy={} r=4 />", index % 40 * 20, index / 40 * 20);
    let circles = String::from_iter((0..1000).map(circle));
    let html = format!(
        "<p>Text</p><svg width=800 height=500><g>{circles}<circle id=mark cx=110 cy=110 r=5 fill=lime /></g></svg>
        <script>soon(() => mark.setAttribute('cx', 130))</script>"
    );
    let ran = draw(&html, &[HARDWARE]);
    assert_eq!(number(ran.after_change("UpdateLayoutTree")[0], "elementCount"), 0.0);
    // The circle, its group and the root.
    assert_eq!(number(ran.after_change("Layout")[0], "beginData.dirtyObjects"), 3.0);
    assert_eq!(ran.after_change("RasterTask").len(), 1);
    assert_eq!([ran.pixel(110, 160), ran.pixel(130, 160)], [WHITE, LIME]);
}

#[test]
fn an_animation_inside_runs_on_the_main_thread_to_its_end() {
    let html = "<style>@keyframes slide { to { transform: translate(100px) } }</style>
        <svg><rect width=20 height=20 fill=lime style='animation: slide 200ms forwards'/></svg>";
    let ran = draw(html, &[HARDWARE]);
    assert!(ran.events("Paint").len() >= 10);
    assert_eq!([ran.pixel(10, 10), ran.pixel(110, 10)], [WHITE, LIME]);
}

#[test]
fn a_use_shows_a_part_of_another_file_of_its_own_origin() {
    let icons = "<svg xmlns='http://www.w3.org/2000/svg'><linearGradient id='paint'><stop stop-color='blue'/></linearGradient>
        <symbol id='icon' viewBox='0 0 2 1'><rect width='1' height='1'/><rect x='1' width='1' height='1' fill='url(#paint)'/></symbol></svg>";
    let html = "<body style='margin: 0'><style>rect { fill: red }</style>
        <svg width=40 height=20 fill=lime><use href=icons.svg#icon /></svg>";
    let page =
        Page::from_memory("page.html", html.as_bytes()).with_file("icons.svg", icons.as_bytes());
    let ran = draw_page(&page, &[SOFTWARE]);
    assert_eq!([ran.pixel(10, 10), ran.pixel(30, 10)], [LIME, [0, 0, 255]]);
}

#[test]
fn incremental_frames_equal_frames_drawn_from_scratch() {
    let html = "<!doctype html><style>div { float: left } .a .b { fill: teal } .c > :first-child { stroke: red }
        .d circle { display: none }</style><body><script src=scramble.js></script>";
    for seed in seeds(16) {
        let path = if seed % 4 == 3 { HARDWARE } else { SOFTWARE };
        let [stepwise, at_once] = ["stepwise", "at-once"].map(|mode| {
            let page = Page::from_memory("test.html", html.as_bytes())
                .with_file("scramble.js", &include_bytes!("scramble-svg.js")[..])
                .with_query([(mode, String::new()), ("seed", seed.to_string())]);
            draw_page(&page, &[path])
        });
        assert!(stepwise.events("Paint").len() > at_once.events("Paint").len(), "seed {seed}");
        assert_eq!(stepwise.dumps, at_once.dumps, "seed {seed}");
        assert_eq!(difference(stepwise.frame(), at_once.frame(), 0), 0.0, "seed {seed}");
    }
}

/// Twelve levels of `level`, each of which refers ten times to the one before by `#PREVIOUS`.
fn nest(open: &str, reference: &str, close: &str) -> String {
    let level = |at: usize| {
        let references = reference.replace("PREVIOUS", &format!("n{}", at - 1)).repeat(10);
        format!("{} id=n{at}>{references}{close}", open)
    };
    format!(
        "<defs>{open} id=n0><rect width=9 height=9 />{close}{}</defs>",
        String::from_iter((1..13).map(level))
    )
}

#[test]
fn what_is_not_drawn_is_named_and_the_rest_still_is() {
    const CYCLE: &str = "leads back to itself";
    const TOO_MANY: &str = "leads to more than 50000 elements";
    let deep = "<g>".repeat(300) + "<rect/>" + &"</g>".repeat(300);
    let uses = nest("<g", "<use href=#PREVIOUS />", "</g>");
    let marked = "<path d='M0 0h9' marker-end=url(#PREVIOUS) />";
    let masked = "<rect width=9 height=9 mask=url(#PREVIOUS) />";
    let cases = [
        ("<g id=a><use href=#b /></g><g id=b><use href=#a /></g>".into(), CYCLE),
        ("<marker id=a><path d='M0 0h9' marker-end=url(#a) /></marker><path d='M0 0h9' marker-end=url(#a) />".into(), CYCLE),
        ("<clipPath id=a clip-path=url(#a)><rect width=9 height=9 /></clipPath><rect width=9 height=9 clip-path=url(#a) />".into(), CYCLE),
        ("<mask id=a><rect width=9 height=9 mask=url(#a) /></mask><rect width=9 height=9 mask=url(#a) />".into(), CYCLE),
        (uses.clone() + "<use href=#n12 />", TOO_MANY),
        (uses + &"<use href=#n4 x=-99 />".repeat(30), "only the first 250000"),
        (nest("<marker", marked, "</marker>") + &marked.replace("PREVIOUS", "n12"), TOO_MANY),
        (nest("<mask", masked, "</mask>") + &masked.replace("PREVIOUS", "n12"), TOO_MANY),
        (deep, "nested more than 256 deep"),
        ("<path d='M0 0h1e9' stroke=red stroke-dasharray=1e-3 />".into(), "is drawn solid"),
        ("<pattern id=a width=1 height=1><rect width=9 height=9 fill=url(#a) /></pattern><rect width=9 height=9 fill=url(#a) />".into(), "pattern inside another"),
        (format!("<filter id=a>{}</filter><rect width=9 height=9 filter=url(#a) />", "<feBlend/>".repeat(60)), "more than 100 steps"),
        ("<filter id=a><feTurbulence/></filter><rect width=9 height=9 filter=url(#a) />".into(), "<feTurbulence> is not supported"),
        ("<rect><animate/></rect>".into(), "<animate> is not supported"),
        ("<rect fill=url(other.svg#a) />".into(), "another file"),
        ("<use href=gone.svg#a />".into(), "cannot fully load gone.svg"),
        ("<rect style='outline: solid'/>".into(), "`outline` is not drawn"),
    ];
    for (content, warning) in cases {
        let page = format!("<svg>{content}<rect x=50 width=20 height=20 fill=lime /></svg>");
        let folder = Folder::with(&[("page.html", &page)]);
        let finished = folder.run("run page.html --dump display-list").expect(0, warning);
        assert!(finished.stdout.contains("fill 58,8 20x20 #00ff00"), "{warning}");
    }
}
