//! The findings that `run` ends with, and the APIs that it names as missing.

use crate::support::{Folder, repository, run_script};

/// What `run` prints from `heading` to the next empty line.
fn section(heading: &str, page: &str, flags: &str) -> String {
    let folder = Folder::with(&[("p.html", page)]);
    let stderr =
        folder.run(&format!("run p.html --set clock=virtual {flags}")).expect(0, "").stderr;
    let rest = stderr.split_once(heading).map_or("", |(_, rest)| rest);
    rest.find("\n\n").map_or(rest, |end| &rest[..=end]).into()
}

#[test]
fn each_habit_is_found_on_its_line() {
    let page = "<body><p>Text<script>const make = (kind) => document.createElement('canvas').getContext(kind, { willReadFrequently: false });
        for (let g = make('2d'), i = 0; i < 3; i++) g.getImageData(0, 0, 1, 1);
        for (let i = 0; i < 6; i++) document.body.style.width = document.body.offsetWidth - 1 + 'px';
        for (let i = 0; i < 30; i++) new ArrayBuffer(5e6);
        const gl = make('webgl');
        for (let i = 0; i < 2; i++) gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
        (() => { for (let i = 0; i < 20; i++) document.createElement('canvas').getContext('webgl') })();
        let frame = 0; (function next() { document.body.style.background = `linear-gradient(red, hsl(${frame++} 50% 50%))`; if (frame < 40) requestAnimationFrame(next) })()
        </script>";
    let findings = section("Findings", page, "--path hardware");
    for expected in [
        "p.html:2:67: 3 readbacks from a GPU canvas.",
        "browserlab compare p.html --path hardware --vary canvas.accelerate=true,false",
        "p.html:3:79: 6 layouts were forced in a loop.",
        "MB of buffers were made and dropped",
        "p.html:6:50: 2 calls of readPixels",
        "p.html:7:90: 4 WebGL contexts were dropped without release",
        "p.html:8:162: Layer ",
    ] {
        assert!(findings.contains(expected), "{expected} in {findings}");
    }
}

#[test]
fn a_readback_is_found_whatever_asks_for_it_and_webgl_gets_its_own_advice() {
    let page = "<canvas id=c></canvas><script>c.getContext('webgl');
        for (let i = 0; i < 2; i++) c.toDataURL();
        const make = (willReadFrequently) => new OffscreenCanvas(400, 400).getContext('2d', { willReadFrequently });
        for (let g = make(true), i = 0; i < 3; i++) g.drawImage(c, 0, 0);
        for (let g = make(false), i = 0; i < 4; i++) g.drawImage(c, 0, 0);
        </script>";
    let advice = "readbacks from a WebGL canvas. Read less often, or leave the pixels on the GPU.";
    assert_eq!(
        section("Findings\n", page, "--path hardware"),
        format!("  p.html:2:48: 2 {advice}\n  p.html:4:64: 3 {advice}\n")
    );
}

#[test]
fn the_cure_that_is_named_for_read_pixels_ends_the_finding_and_half_of_it_does_not() {
    let findings_for = |read: &str| {
        let page = format!(
            "<script>const gl = new OffscreenCanvas(9, 9).getContext('webgl2'), pixels = new Uint8Array(4);
            const readInto = (to) => gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, to);
            const start = () => {{ gl.bindBuffer(gl.PIXEL_PACK_BUFFER, gl.createBuffer()); gl.bufferData(gl.PIXEL_PACK_BUFFER, 4, gl.STREAM_READ); readInto(0) }};
            const signalled = async () => {{ for (const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0); gl.clientWaitSync(fence, 0, 0) === gl.TIMEOUT_EXPIRED;) await new Promise((go) => setTimeout(go)) }};
            const fetchPixels = () => gl.getBufferSubData(gl.PIXEL_PACK_BUFFER, 0, pixels);
            (async () => {{ for (let i = 0; i < 3; i++) {{ {read} }} }})()</script>"
        );
        section("Findings\n", &page, "--path hardware")
    };
    let blocking = findings_for("readInto(pixels)");
    assert!(
        blocking.contains("3 calls of readPixels") && blocking.contains("fenceSync"),
        "{blocking}"
    );
    let unfenced = findings_for("start(); fetchPixels()");
    assert!(
        unfenced.contains("p.html:5:") && unfenced.contains("3 calls of getBufferSubData"),
        "{unfenced}"
    );
    assert_eq!(findings_for("start(); await signalled(); fetchPixels()"), "");
}

#[test]
fn dropped_canvases_and_webgl_objects_are_churn_and_deleted_ones_are_not() {
    let canvases = "new OffscreenCanvas(1000, 1000).getContext('2d', { willReadFrequently: true }).getImageData(0, 0, 1, 1)";
    let buffers = "gl.bindBuffer(gl.ARRAY_BUFFER, last = gl.createBuffer()), gl.bufferData(gl.ARRAY_BUFFER, 4e6, gl.STATIC_DRAW)";
    let deleted = format!("{buffers}, gl.deleteBuffer(last)");
    for (step, is_churn) in [(canvases, true), (buffers, true), (&deleted, false)] {
        let page = format!(
            "<script>var last, gl = new OffscreenCanvas(1, 1).getContext('webgl');
            for (let i = 0; i < 60; i++) {step}</script>"
        );
        let findings = section("Findings", &page, "--path software");
        let is_found = findings.contains("p.html:2:") && findings.contains("MB of canvases, WebGL");
        assert_eq!((is_found, findings.is_empty()), (is_churn, !is_churn), "{step}: {findings}");
    }
}

#[test]
fn the_hardware_path_is_offered_only_for_repaints_that_it_cures() {
    let page = |change: &str| {
        format!(
            "<div id=d style='width: 700px; height: 400px; background: red; will-change: transform'></div>
            <canvas id=c width=9 height=9></canvas>
            <script>let n = 0; (function next() {{ {change}; if (++n < 40) requestAnimationFrame(next) }})()</script>"
        )
    };
    let findings = |change: &str, path| section("Findings", &page(change), path);
    let fade = "d.style.opacity = 0.9 - n / 50";
    assert!(findings(fade, "--path software").contains("--vary render.path=software,hardware"));
    assert_eq!(findings(fade, "--path hardware"), "");
    let without_layer =
        findings(&format!("d.style.willChange = 'auto'; {fade}"), "--path software");
    assert!(without_layer.contains("repainted") && !without_layer.contains("--vary"));
    for path in ["--path software", "--path hardware"] {
        let recolour = "d.style.background = `linear-gradient(red, rgb(0 0 ${n}))`; c.getContext('2d').fillRect(0, 0, 9, 9)";
        let findings = findings(recolour, path);
        assert!(
            findings.contains("was repainted in") && !findings.contains("--vary"),
            "{findings}"
        );
    }
}

#[test]
fn frames_that_only_the_compositor_thread_makes_do_not_hide_a_habit_of_repainting() {
    let page =
        "<style>@keyframes go { to { opacity: 0 } }</style><p style='animation: go 2s'>Fades</p>
        <div id=d style='width: 700px; height: 400px'></div><script>let n = 0; (function next() {
            d.style.background = `linear-gradient(red, rgb(0 0 ${n}))`;
            if (++n < 40) setTimeout(next, 50);
        })()</script>";
    let findings = section("Findings", page, "--path hardware");
    assert!(findings.contains("was repainted in"), "{findings}");
}

#[test]
fn a_clean_page_gets_no_findings() {
    let page = "<style>@keyframes go { to { transform: translateX(99px) } }</style>
        <div style='height: 400px; background: teal; animation: go 1s'></div><script>
        const g = document.createElement('canvas').getContext('2d', { willReadFrequently: true });
        for (let i = 0; i < 9; i++) g.getImageData(0, 0, 9, 9), document.body.offsetWidth;
        for (let i = 0; i < 20; i++) document.createElement('canvas').getContext('webgl').getExtension('WEBGL_lose_context').loseContext();
        </script>";
    assert_eq!(section("Findings", page, "--path hardware"), "");
    let game = "<canvas width=600 height=400></canvas><script>const g = document.querySelector('canvas').getContext('2d');
        (function next(time) { g.fillRect(time / 9, 0, 9, 9); requestAnimationFrame(next) })(0)</script>";
    assert_eq!(section("Findings", game, "--duration 0.5"), "");
}

#[test]
fn a_missing_api_is_named_with_its_line_and_a_page_s_own_names_are_not() {
    let page = "<body><script>window.AudioContext, typeof Mine, document.body.mine, ({}).requestFullscreen;
        document.body.requestFullscreen, 'geolocation' in navigator, Intl.DisplayNames</script>";
    let names = section("tested for them.\n", page, "--path software");
    assert_eq!(
        names,
        "  p.html:1: AudioContext\n  p.html:2: Element.requestFullscreen, Intl.DisplayNames, navigator.geolocation\n"
    );
}

#[test]
fn missing_members_of_classes_and_single_objects_are_named_in_the_order_of_their_lines() {
    let page = format!(
        "<script>\nCSS.paintWorklet, [] instanceof Array, new Error().when{}new EventTarget().when, screen.orientation, new Intl.NumberFormat().formatRange</script>",
        "\n".repeat(8)
    );
    assert_eq!(
        section("tested for them.\n", &page, "--path software"),
        "  p.html:2: CSS.paintWorklet\n  p.html:10: EventTarget.when, Intl.NumberFormat.formatRange, screen.orientation\n"
    );
}

#[test]
fn what_a_worker_misses_is_named_too() {
    let worker = "typeof indexedDB, self.caches, typeof document, typeof alert, navigator.locks";
    let page = format!("<script>new Worker(URL.createObjectURL(new Blob([{worker:?}])))</script>");
    let names = section("tested for them.\n", &page, "--path software");
    let named = ["indexedDB", "caches", "navigator.locks", "document", "alert"]
        .map(|it| names.contains(it));
    assert_eq!(named, [true, true, true, false, false], "{names}");
}

#[test]
fn nothing_on_the_list_of_missing_apis_is_there() {
    let list = std::fs::read_to_string(repository("engine/script/src/missing/apis.txt")).unwrap();
    let script = format!(
        "const rows = {list:?}.trim().split('\\n').map((line) => line.split(/:? /));
        for (const [owner, ...names] of rows.filter(([owner]) => owner !== 'worker')) {{
            const object = owner.split('.').reduce((outer, name) => outer[name], window);
            const objects = [object, object.prototype ?? {{}}];
            const isThere = (name) => name in objects[1] || Object.hasOwn(objects[0], name) && name !== 'name';
            names.filter(isThere).forEach((name) => console.log(owner, name));
        }}
        const worker = new Worker('data:text/javascript,onmessage = ({{ data }}) => postMessage(data.filter((name) => name in self))');
        worker.postMessage(rows.find(([owner]) => owner === 'worker').slice(1));
        worker.onmessage = ({{ data }}) => console.log(...data, 'DONE')"
    );
    assert_eq!(run_script(&script, &[]).console, ["DONE"]);
}

#[test]
fn large_messages_are_a_finding_unless_they_are_transferred() {
    let page = "<script>const { port1 } = new MessageChannel(), buffers = [1, 2, 3, 4].map(() => new ArrayBuffer(10e6));
        for (const buffer of buffers) port1.postMessage(buffer);
        for (const buffer of buffers) port1.postMessage(buffer, [buffer])</script>";
    let folder = Folder::with(&[("p.html", page)]);
    folder.run("run p.html --json s.json").expect(0, "4 large messages were copied (40 MB)");
    let summary = folder.json("s.json");
    let copies = crate::support::having(&summary["findings"], &[("kind", "message-copy")]);
    assert_eq!(Vec::from_iter(copies.iter().map(|finding| &finding["line"])), [2]);
    assert_eq!(summary["messages"]["transferred_bytes"], 40_000_000);
}
