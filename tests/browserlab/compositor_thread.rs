//! The compositor thread: what goes on without the main thread, and what has to wait for it.

use std::time::Duration;

use browserlab_protocol::input::{Input, Modifiers};
use browserlab_protocol::inspect::Ask;
use browserlab_raster::{PixelRatio, PixelSize, Viewport};
use browserlab_session::Page;
use browserlab_trace::{Event, Phase};

use crate::frames::{difference, draw, draw_until};
use crate::live::Watched;
use crate::offscreen::HAND_OVER;
use crate::support::{HARDWARE, Ran};

const UNTHREADED: (&str, &str) = ("compositor.threaded", "false");
const RED: [u8; 3] = [255, 0, 0];
const LIME: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// After the change, script is blocked for half a second.
const BLOCKED: &str = "<script>soon(() => {
    for (const end = performance.now() + 500; performance.now() < end;);
    setTimeout(() => performance.mark('end'));
})</script>";

impl Ran {
    /// How many events called `name` lie between the marks `change` and `end`.
    fn count_until_end(&self, name: &str) -> usize {
        let end = self.events("end")[0].start;
        self.after_change(name).iter().filter(|event| event.start < end).count()
    }

    fn compositor_thread(&self) -> Option<u32> {
        let names = self.events("thread_name");
        Some(names.iter().find(|event| event.text("name") == Some("Compositor"))?.tid)
    }
}

fn animated(keyframe: &str) -> String {
    format!(
        "<style>@keyframes go {{ to {{ {keyframe} }} }}</style>
        <p style='position: relative; left: 0; width: 50px; background: red; animation: go 1s linear'>A</p>"
    )
}

#[test]
fn animations_of_transform_and_opacity_go_on_while_script_is_blocked() {
    let frames = |keyframe, settings: &[_]| {
        let ran = draw(&format!("{}{BLOCKED}", animated(keyframe)), settings);
        (ran.count_until_end("DrawFrame"), ran.count_until_end("Paint"))
    };
    for keyframe in ["transform: translateX(500px)", "rotate: 1turn; opacity: 0.5"] {
        let (drawn, painted) = frames(keyframe, &[HARDWARE]);
        assert!((29..=31).contains(&drawn) && painted == 0, "{keyframe}: {drawn} {painted}");
        assert!(frames(keyframe, &[HARDWARE, UNTHREADED]).0 <= 1, "{keyframe}");
    }
    for keyframe in ["left: 500px", "left: 500px; opacity: 0.5"] {
        assert!(frames(keyframe, &[HARDWARE]).0 <= 1, "{keyframe}");
    }
}

#[test]
fn so_do_those_that_script_starts() {
    let frames = |keyframe| {
        let html = format!(
            "<p id=a style='position: relative; left: 0; width: 50px; background: red'>A</p>
            <script>a.animate({{ {keyframe} }}, 1000)</script>{BLOCKED}"
        );
        let ran = draw(&html, &[HARDWARE]);
        (ran.count_until_end("DrawFrame"), ran.count_until_end("Paint"))
    };
    for keyframe in ["transform: 'translateX(500px)'", "rotate: '1turn', opacity: [1, 0.5, 1]"] {
        let (drawn, painted) = frames(keyframe);
        assert!((29..=31).contains(&drawn) && painted == 0, "{keyframe}: {drawn} {painted}");
    }
    assert!(frames("left: '500px'").0 <= 1);
}

#[test]
fn script_controls_an_animation_on_the_thread_as_it_would_without_it() {
    let html = "<p id=a>A</p><script>
        const move = a.animate({ translate: '600px' }, { duration: 300, easing: 'ease' });
        const look = () => console.log(move.playState, Math.round(move.currentTime), a.getBoundingClientRect().x);
        move.onfinish = () => console.log('finish', Math.floor(performance.now()));
        setTimeout(() => { look(); move.pause(); }, 110);
        setTimeout(() => { look(); move.playbackRate = 0.5; move.reverse(); }, 210);
        for (const time of [290, 595]) setTimeout(look, time);
        </script>";
    let (threaded, unthreaded) = (draw(html, &[HARDWARE]), draw(html, &[HARDWARE, UNTHREADED]));
    assert_eq!((threaded.console.len(), &threaded.console), (5, &unthreaded.console));
    assert!(threaded.events("Paint").len() <= 6 && unthreaded.events("Paint").len() > 15);
}

#[test]
fn an_animation_that_something_inherits_stays_on_the_main_thread() {
    let paints = |rule: &str| {
        let html =
            "<script>soon(() => {}); setTimeout(() => performance.mark('end'), 600)</script>";
        let page = animated("opacity: 0; translate: 9px").replace(">A<", "><b>A</b><");
        draw(&format!("<style>{rule}</style>{page}{html}"), &[HARDWARE]).count_until_end("Paint")
    };
    assert_eq!(paints("* { box-sizing: inherit }"), 0);
    for rule in
        ["b { opacity: inherit }", "p::after { content: 'B'; display: block; translate: inherit }"]
    {
        assert!(paints(rule) >= 29, "{rule}");
    }
}

#[test]
fn script_sees_such_an_animation_as_it_would_without_the_thread() {
    let html = "<style>@keyframes go { to { transform: translateX(600px) } }</style>
        <p id=a style='animation: go 200ms 50ms linear 2'>A</p><p id=b style='transition: opacity 300ms'>B</p><script>
        for (const type of ['animationstart', 'animationiteration', 'animationend', 'transitionstart', 'transitionend'])
            addEventListener(type, () => console.log(type, Math.floor(performance.now())));
        const look = () => console.log(a.getBoundingClientRect().x, getComputedStyle(b).opacity);
        setTimeout(() => { b.style.opacity = 0; look(); }, 110);
        for (const time of [175, 290, 395]) setTimeout(look, time);
        </script>";
    let (threaded, unthreaded) = (draw(html, &[HARDWARE]), draw(html, &[HARDWARE, UNTHREADED]));
    assert_eq!((threaded.console.len(), &threaded.console), (9, &unthreaded.console));
    assert!(threaded.events("Paint").len() <= 5 && unthreaded.events("Paint").len() > 20);
}

#[test]
fn the_thread_draws_an_animation_as_paint_would() {
    let html = "<style>@keyframes turn { 40% { transform: translate(50%, calc(10% + 9px)) } to { transform: rotateY(200deg) } }
        @keyframes grow { from { scale: 0; opacity: 0 } } @keyframes enter { from { translate: -9000px } }
        div { width: 90px; height: 90px; background: linear-gradient(red, blue); animation: 1s ease-in-out both }</style>
        <section style='perspective: 300px'><div style='animation-name: turn'>Turns</div></section>
        <div style='animation-name: turn; backface-visibility: hidden'>Hides</div>
        <div style='animation-name: grow'>Grows</div><div style='animation: enter 200ms steps(4)'>Enters</div>
        <div id=a>Swings</div><script>a.animate({ rotate: '90deg' }, { duration: 400, fill: 'both' });
        a.animate({ rotate: '-30deg' }, { duration: 700, iterations: 2, direction: 'alternate', easing: 'ease' })</script>";
    let page = Page::from_memory("test.html", html.as_bytes());
    for milliseconds in [310, 910] {
        let [threaded, unthreaded] = ["true", "false"].map(|is_threaded| {
            draw_until(&page, &[HARDWARE, (UNTHREADED.0, is_threaded)], |options| {
                options.duration = Duration::from_millis(milliseconds);
            })
        });
        assert_eq!(
            difference(threaded.frame(), unthreaded.frame(), 1),
            0.0,
            "after {milliseconds} ms"
        );
    }
}

/// A tall page with a fixed bar, a sticky one, and a box that scrolls, with a sticky bar of its own.
const SCROLLERS: &str = "<style>div { height: 100px } .bar { height: 20px; width: 50px; top: 0; z-index: 1; background: blue }</style>
    <div id=box style='overflow: auto; margin-left: 200px; position: relative; top: 300px; height: 200px'>
      <div class=bar style='position: sticky'></div><div style='height: 980px; background: red'>Text</div>
      <div style='position: relative; height: 900px; background: lime'></div></div>
    <div class=bar style='position: fixed; left: 100px'></div><div class=bar style='position: sticky'></div>
    <div style='width: 200px; height: 9000px; background: linear-gradient(red 50px, lime 0)'></div>";

#[test]
fn scrolling_by_script_paints_only_beyond_what_was_rastered() {
    let scroll = |top: u32, settings: &[_]| {
        let script = format!(
            "<script>soon(() => {{ scrollTo(0, {top}); box.scrollTop = 1000; }});
            box.onscroll = onscroll = ({{ type }}) => console.log(type)</script>"
        );
        draw(&format!("{SCROLLERS}{script}"), settings)
    };
    let near = scroll(280, &[HARDWARE]);
    assert_eq!(["Paint", "Commit"].map(|name| near.after_change(name).len()), [0, 1]);
    assert_eq!(near.console, ["scroll"; 2]);
    let places = [(9, 9), (109, 9), (9, 99), (209, 29), (209, 99)];
    assert_eq!(places.map(|(x, y)| near.pixel(x, y)), [BLUE, BLUE, LIME, BLUE, LIME]);

    let unthreaded = scroll(280, &[HARDWARE, UNTHREADED]);
    assert_eq!(unthreaded.after_change("Paint").len(), 1);
    assert_eq!(difference(near.frame(), unthreaded.frame(), 0), 0.0);

    let far = scroll(6000, &[HARDWARE]);
    assert_eq!((far.after_change("Paint").len(), far.pixel(9, 99)), (1, LIME));
}

#[test]
fn each_commit_has_an_arrow_to_the_compositor_thread() {
    let ran = draw(&animated("opacity: 0"), &[HARDWARE]);
    let thread = ran.compositor_thread().unwrap();
    let arrows_in = |span: &str, id_of: fn(Phase) -> Option<u64>| {
        let arrow_in = |span: &Event| {
            let is_inside = |arrow: &&Event| {
                arrow.tid == span.tid && (span.start..=span.end()).contains(&arrow.start)
            };
            ran.events("CommitFlow").into_iter().find(is_inside).and_then(|end| id_of(end.phase))
        };
        Vec::from_iter(ran.events(span).into_iter().map(|span| arrow_in(span).unwrap()))
    };
    let tails =
        arrows_in("Commit", |end| if let Phase::FlowStart(id) = end { Some(id) } else { None });
    let heads =
        arrows_in(
            "ActivateLayerTree",
            |end| if let Phase::FlowEnd(id) = end { Some(id) } else { None },
        );
    assert_eq!((tails.len(), &tails), (2, &heads));
    assert!(ran.events("DrawFrame").iter().all(|event| event.tid == thread));
    assert_eq!(ran.recording.summary.frames_dropped, 0);

    for settings in [&[][..], &[HARDWARE, UNTHREADED]] {
        assert_eq!(draw("Text", settings).compositor_thread(), None);
    }
}

/// A live page on the real clock, whose script can be blocked for as long as a test likes.
fn open_live(html: &str) -> Watched {
    let html = format!(
        "<!doctype html><body style='margin: 0'>{html}<script>
        onload = () => requestAnimationFrame(() => setTimeout(() => console.log('ready')))</script>"
    );
    let live = Watched::open(&html, HARDWARE.1);
    live.wait_for_line("ready");
    live
}

impl Watched {
    fn block_for_ever(&self) {
        self.0.ask(Ask::Evaluate("console.log('blocked'); for (;;);".into()));
        self.wait_for_line("blocked");
    }

    fn wheel(&self, (x, y): (f64, f64), delta_y: f64) {
        let modifiers = Modifiers::default();
        self.0.send_input(Input::Wheel { x, y, delta_x: 0.0, delta_y, modifiers });
    }

    /// The colours at `places` of the next frame.
    fn next_frame<const N: usize>(&self, places: [(usize, usize); N]) -> [[u8; 3]; N] {
        let picture = self.frame_of(PixelSize::new(800, 600));
        let (size, bytes) = picture.pixels().unwrap();
        places.map(|(x, y)| *bytes[y * size.row_bytes() + 4 * x..].first_chunk().unwrap())
    }

    /// Waits for a frame that has those `colors` there.
    fn wait_to_see<const N: usize>(&self, places: [(usize, usize); N], colors: [[u8; 3]; N]) {
        while self.next_frame(places) != colors {}
    }
}

#[test]
fn the_frames_of_workers_reach_the_screen_while_script_is_blocked() {
    let live = open_live(&format!(
        "<script>{HAND_OVER}
        const fill = (options) => `(canvas) => onmessage = () => {{
            const context = canvas.getContext('2d', ${{options}});
            context.fillStyle = 'lime';
            context.fillRect(0, 0, 300, 150);
        }}`;
        const workers = [fill('{{}}'), fill('{{ willReadFrequently: true }}'), (canvas) => onmessage = () => {{
            const gl = canvas.getContext('webgl');
            gl.clearColor(0, 0, 1, 1);
            gl.clear(gl.COLOR_BUFFER_BIT);
        }}].map(handOver)</script>"
    ));
    live.0.ask(Ask::Evaluate(
        "for (const worker of workers) worker.postMessage(0); for (;;);".into(),
    ));
    live.wait_to_see([(9, 9), (9, 159), (9, 309)], [LIME, LIME, BLUE]);
}

#[test]
fn the_lab_sees_an_animation_move_while_script_is_blocked() {
    let live = open_live(
        "<style>@keyframes fade { to { opacity: 0 } }</style>
        <div style='height: 9px; background: red; animation: fade 3s linear infinite'></div>",
    );
    live.block_for_ever();
    let mut shades = std::collections::BTreeSet::new();
    while shades.len() < 5 {
        shades.insert(live.next_frame([(0, 0)]));
    }
}

#[test]
fn the_wheel_scrolls_while_script_is_blocked_unless_a_listener_there_is_not_passive() {
    let live = open_live(&format!(
        "{SCROLLERS}<div id=a style='position: fixed; top: 0; left: 600px; width: 50px'></div>
        <div onwheel='0' style='position: fixed; top: 0; left: 700px; width: 50px'></div>
        <svg style='position: fixed; top: 0; left: 500px; width: 50px'><rect id=zoom width=50 height=50 /></svg><script>
        zoom.addEventListener('wheel', () => {{}});
        for (const target of [window, document, document.body]) target.addEventListener('wheel', () => {{}});
        box.addEventListener('wheel', () => {{}}, {{ passive: true }});
        a.addEventListener('wheel', () => {{}})</script>"
    ));
    live.wait_to_see([(209, 399), (9, 230)], [RED, RED]);
    live.block_for_ever();
    // These three have to wait. If they did not, the page would end up too far down.
    live.wheel((509.0, 9.0), 900.0);
    live.wheel((609.0, 9.0), 900.0);
    live.wheel((709.0, 9.0), 900.0);
    live.wheel((209.0, 399.0), 1000.0);
    live.wheel((9.0, 399.0), 280.0);
    let places = [(9, 9), (109, 9), (9, 99), (209, 29), (209, 99)];
    live.wait_to_see(places, [BLUE, BLUE, LIME, BLUE, LIME]);
}

#[test]
fn script_hears_of_the_wheel_and_may_cancel_it_only_if_it_said_so() {
    let live = open_live(&format!(
        "{SCROLLERS}<script>
        const cancel = (event) => {{ event.preventDefault(); console.log('wheel', event.deltaY, event.defaultPrevented); }};
        addEventListener('wheel', cancel);
        box.addEventListener('wheel', (event) => event.deltaY === 7 && event.preventDefault());
        onscroll = () => console.log('page at', scrollY);
        box.onscroll = () => console.log('box at', box.scrollTop)</script>"
    ));
    live.wheel((9.0, 399.0), 30.0);
    live.wait_for_line("wheel 30 false");
    live.wait_for_line("page at 30");
    live.wheel((209.0, 399.0), 7.0);
    live.wheel((209.0, 399.0), 20.0);
    live.wait_for_line("wheel 7 true");
    live.wait_for_line("box at 20");

    // The trace comes a little after the console, and in order.
    live.0.ask(Ask::Evaluate("performance.mark('end')".into()));
    live.wait(|all| all.events().iter().any(|event| &*event.name == "end").then_some(()));
    let painted_after_wheel = live.wait(|all| {
        let first = all.events().iter().find(|event| event.text("data.type") == Some("wheel"))?;
        Some(all.events().iter().any(|event| &*event.name == "Paint" && event.start > first.start))
    });
    assert!(!painted_after_wheel);
}

#[test]
fn the_wheel_counts_in_css_pixels_on_a_dense_screen() {
    let live = open_live(&format!(
        "{SCROLLERS}<script>onscroll = () => console.log('page at', scrollY);
        box.onscroll = () => console.log('box at', box.scrollTop)</script>"
    ));
    let dense = Viewport { pixel_ratio: PixelRatio::new(2.0), ..Viewport::new(400, 400) };
    live.0.ask(Ask::Resize(dense));
    live.frame_of(dense.device_size());
    live.wheel((209.0, 349.0), 20.5);
    live.wait_for_line("box at 20.5");
    live.wheel((109.0, 199.0), 30.0);
    live.wait_for_line("page at 30");
}

#[test]
fn the_wheel_finds_a_gap_beyond_the_picture_until_the_main_thread_paints() {
    for (is_blocked, color) in [(true, [255; 3]), (false, LIME)] {
        let live = open_live(
            "<div style='height: 9px; background: red'></div>
            <div style='margin-top: 7000px; height: 2000px; background: lime'></div>",
        );
        live.wait_to_see([(0, 0)], [RED]);
        if is_blocked {
            live.block_for_ever();
        }
        live.wheel((9.0, 9.0), 8000.0);
        live.wait_to_see([(0, 0)], [color]);
    }
}

#[test]
fn an_image_that_is_scrolled_to_appears_though_the_page_is_never_idle() {
    let live = open_live(
        "<div style='height: 9px; background: red'></div><div id=far style='margin-top: 1000px; height: 900px'></div>",
    );
    live.0.ask(Ask::Evaluate(
        "const source = Object.assign(document.createElement('canvas'), { width: 9, height: 9 });
        const context = source.getContext('2d');
        context.fillStyle = 'lime';
        context.fillRect(0, 0, 9, 9);
        const image = Object.assign(new Image(900, 900), { src: source.toDataURL() });
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => port2.postMessage(0);
        image.onload = () => {
            port2.postMessage(0);
            far.append(image);
            requestAnimationFrame(() => setTimeout(() => console.log('busy')));
        }"
        .into(),
    ));
    live.wait_for_line("busy");
    live.wheel((9.0, 9.0), 1100.0);
    live.wait_to_see([(9, 9)], [LIME]);
}

#[test]
fn the_first_turn_of_the_wheel_shows_no_unfinished_drawing() {
    let live = open_live(
        "<canvas style='position: fixed'></canvas>
        <div style='margin-left: 400px; height: 9000px; background: linear-gradient(red 50px, blue 0)'></div><script>
        const context = document.querySelector('canvas').getContext('2d');
        const fill = (color) => { context.fillStyle = color; context.fillRect(0, 0, 300, 150); };
        fill('lime')</script>",
    );
    live.wait_to_see([(9, 9), (409, 9)], [LIME, RED]);
    let unfinished =
        "fill('red'); context.getImageData(0, 0, 1, 1); console.log('blocked'); for (;;);";
    live.0.ask(Ask::Evaluate(unfinished.into()));
    live.wait_for_line("blocked");
    live.wheel((409.0, 9.0), 100.0);
    let scrolled = std::iter::repeat_with(|| live.next_frame([(9, 9), (409, 9)]))
        .find(|[_, page]| *page == BLUE);
    assert_eq!(scrolled, Some([LIME, BLUE]));
}
