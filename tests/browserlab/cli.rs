//! `run`, `list` and `doctor`: output, exit status and bad input.

use crate::support::{Finished, Folder};

#[test]
fn bad_input_exits_2_and_suggests_the_nearest_name() {
    let folder = Folder::with(&[("page.html", "<button id=run-test></button>"), ("sub/x", "")]);
    for (arguments, message) in [
        ("run pgae.html", "cannot read pgae.html: no such file; did you mean `page.html`?"),
        ("run sub", "it is a folder"),
        ("run page.html --root sub", "outside the root"),
        ("run page.html --set readback.conver=simd", "did you mean `readback.convert`?"),
        ("run page.html --set readback.convert", "KEY=VALUE"),
        ("run page.html --path hardwear", "did you mean `hardware`?"),
        ("run page.html --preset chrome2014", "did you mean `chrome-2014`?"),
        ("run page.html --timeout nan", "a number of seconds"),
        ("run page.html --click #runtest", "did you mean `#run-test`?"),
        ("run page.html --trace page.html/t.json", "cannot write page.html/t.json"),
        ("run page.html --screenshot sub", "cannot write"),
        ("run page.html --viewport 800", "such as 1280x720"),
        ("run page.html --viewport 0x600", "from 1 to 8192"),
        ("run page.html --dump layer", "layers"),
        ("bench canvassize", "did you mean `canvas-size`?"),
        ("bench missing.toml", "no such file"),
        ("bench --image page.html", "not a JPEG, PNG"),
        ("compare page.html --vary render.path=software", "two or more"),
        ("compare page.html --vary path=software,hardware", "did you mean `render.path`?"),
    ] {
        assert_eq!(folder.run(arguments).expect(2, message).stdout, "");
    }
    assert!(!folder.path("results").exists());
}

#[test]
fn a_script_error_gives_file_line_and_stack_and_the_page_goes_on() {
    let folder = Folder::with(&[
        (
            "page.html",
            "<script src='my lib.js'></script>\n<script>\nouter();\n</script>\n<script>\nlet = ;(</script>\n<script>console.log('on');\n(async () => document.querySelector('>'))()</script>",
        ),
        ("my lib.js", "function outer() { inner(); }\n\nfunction inner() { null.x; }"),
    ]);
    let finished = folder.run("run page.html").expect(1, "error: the page threw 3 exceptions");
    assert_eq!(finished.stdout, "on\n");
    let lines = Vec::from_iter(finished.stderr.lines());
    for (line, start) in lines.iter().zip([
        "my lib.js:3:",
        "    at inner (my lib.js:3:",
        "    at outer (my lib.js:1:",
        "    at <main> (page.html:3:",
        "page.html:6:",
    ]) {
        assert!(line.starts_with(start), "{}", finished.stderr);
    }
    assert!(lines[0].contains("Uncaught TypeError") && lines[4].contains("Uncaught SyntaxError"));
    assert!(
        lines.iter().any(|line| line.starts_with("page.html:8:")
            && line.contains("(in promise) SyntaxError: '>' is not")),
        "{}",
        finished.stderr
    );
}

#[test]
fn a_run_ends_when_idle_at_the_awaited_line_or_after_its_duration() {
    let folder = Folder::with(&[
        ("idle.html", "<p class=a>x</p><script>setTimeout(() => console.log('late'), 50)</script>"),
        (
            "busy.html",
            "<script>let n = 0; (function frame() { console.log('frame', ++n); requestAnimationFrame(frame); })()</script>",
        ),
    ]);
    let dumped = folder.run("run idle.html --dump dom").expect(0, "Measured").stdout;
    assert!(dumped.starts_with("late\n#document\n  <html>\n    <head>\n    <body>\n      <p class=\"a\">\n        \"x\"\n"), "{dumped}");
    folder.run("run idle.html --wait-for RESULT").expect(124, "went idle without logging");
    folder.run("run busy.html --duration 0.1").expect(0, "still busy");
    let awaited =
        Finished::from(folder.command("run busy.html --wait-for").arg("frame 3").output().unwrap());
    assert_eq!(awaited.expect(0, "").stdout, "frame 1\nframe 2\nframe 3\n");
}

#[test]
fn a_page_cannot_leave_its_root() {
    let sources = [
        "/top.js",
        "../../secret.js",
        "..%2F..%2Fsecret.js",
        "link.js",
        "http://127.0.0.1:9/top.js",
        "file:///secret.js",
    ];
    let page: String = sources.map(|src| format!("<script src='{src}'></script>")).concat();
    let folder = Folder::with(&[
        ("site/in/page.html", &page),
        ("site/top.js", "console.log('top')"),
        ("secret.js", "console.log('secret')"),
    ]);
    std::os::unix::fs::symlink(folder.path("secret.js"), folder.path("site/in/link.js")).unwrap();
    let finished =
        folder.run("run site/in/page.html --root site").expect(0, "leads outside the root");
    assert_eq!(
        (&*finished.stdout, finished.stderr.matches("warning: cannot load").count()),
        ("top\n", 5)
    );
}

#[test]
fn list_and_doctor_describe_this_build() {
    let folder = Folder::with(&[]);
    let listed = folder.run("list").expect(0, "").stdout;
    assert!(
        ["getimagedata", "canvas-size", "readback.convert=simd|scalar", "chrome-2014"]
            .iter()
            .all(|name| listed.contains(name))
    );
    let checked = folder.run("doctor").expect(0, "").stdout;
    assert!(
        ["Adapter", "JPEG", "resolution", "Noise", "read the right pixel back"]
            .iter()
            .all(|word| checked.contains(word))
    );
}

#[test]
fn what_the_canvas_ignores_is_named_once() {
    let page =
        "<canvas></canvas><script>const g = document.querySelector('canvas').getContext('2d');
        g.filter = 'url(#a)', g.filter = 'url(#b)', g.filter = 'none';
        g.fillStyle = g.strokeStyle = 'color(rec2020 1 0 0)';
        g.getImageData(0, 0, 1, 1, { colorSpace: 'display-p3' })</script>";
    let stderr = Folder::with(&[("page.html", page)]).run("run page.html").expect(0, "").stderr;
    assert_eq!(
        ["`filter` changes nothing", "rec2020", "display-p3"]
            .map(|name| stderr.matches(name).count()),
        [1; 3]
    );
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    let script = Folder::with(&[]).run("completions bash").expect(0, "").stdout;
    assert!(script.contains("doctor") && script.contains("--heap-snapshot"));
}
