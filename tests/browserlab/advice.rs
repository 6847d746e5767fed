//! The findings that `run` ends with, and the APIs that it names as missing.

use crate::support::{Folder, repository, run_script};

/// What `run` prints from `heading` on.
fn section(heading: &str, page: &str, flags: &str) -> String {
    let folder = Folder::with(&[("p.html", page)]);
    let stderr =
        folder.run(&format!("run p.html --set clock=virtual {flags}")).expect(0, "").stderr;
    stderr.split_once(heading).map_or("", |(_, rest)| rest).into()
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
        "p.html:2: 3 readbacks from a GPU canvas.",
        "browserlab compare p.html --path hardware --vary canvas.accelerate=true,false",
        "p.html:3: 6 layouts were forced in a loop.",
        "MB of buffers were made and dropped",
        "p.html:6: 2 calls of readPixels",
        "p.html:7: 4 WebGL contexts were dropped without release",
        "p.html:8: Layer ",
    ] {
        assert!(findings.contains(expected), "{expected} in {findings}");
    }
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
    let page = "<body><script>window.Worker, typeof Mine, document.body.mine, ({}).animate;
        document.body.animate, 'geolocation' in navigator, Intl.Segmenter</script>";
    let names = section("tested for them.\n", page, "--path software");
    assert_eq!(
        names,
        "  p.html:1: Worker\n  p.html:2: Element.animate, Intl.Segmenter, navigator.geolocation\n"
    );
}

#[test]
fn nothing_on_the_list_of_missing_apis_is_there() {
    let list = std::fs::read_to_string(repository("engine/script/src/missing/apis.txt")).unwrap();
    let script = format!(
        "for (const [owner, ...names] of {list:?}.trim().split('\\n').map((line) => line.split(/:? /))) {{
            const object = window[owner].prototype ?? window[owner];
            names.filter((name) => name in object).forEach((name) => console.log(owner, name));
        }}
        console.log('DONE')"
    );
    assert_eq!(run_script(&script, &[]).console, ["DONE"]);
}
