//! Style sheets on their way into a page, and animations on its clock.

use crate::support::{Folder, run_script};

const READ: &str = "<script>const read = (name) => getComputedStyle(document.body)[name];</script>";

#[test]
fn a_script_waits_for_the_sheets_before_it_and_for_their_imports() {
    let page = format!(
        "<!DOCTYPE html>{READ}<link rel=stylesheet href=a.css onload='console.log(\"loaded\")'>
        <link rel='alternate stylesheet' href=off.css><link rel=stylesheet href=off.css disabled>
        <link rel=stylesheet href=off.css media=print>
        <body><script>console.log(read('order'), read('zIndex'), read('backgroundImage').endsWith('/in/x.png\")'));
        onload = () => console.log('window')</script>"
    );
    let folder = Folder::with(&[
        ("page.html", &page),
        ("a.css", "@import 'b.css'; body { order: 1 } @import 'off.css';"),
        ("b.css", "@import 'a.css'; body { order: 2; z-index: 2; background: url(in/x.png) }"),
        ("off.css", "body { order: 9 !important }"),
    ]);
    let stdout = folder.run("run page.html").expect(0, "").stdout;
    assert!(
        ["loaded\n1 2 true\nwindow\n", "1 2 true\nloaded\nwindow\n"].contains(&&*stdout),
        "{stdout}"
    );
}

#[test]
fn a_missing_sheet_and_unsupported_css_are_warnings() {
    let page = "<link rel=stylesheet href=gone.css onerror='console.log(\"error\")'>
        <style>p { columns: 2 } b { columns: 3; cursor: wait }</style>";
    let finished = Folder::with(&[("page.html", page)]).run("run page.html");
    let finished = finished.expect(0, "cannot load the style sheet gone.css");
    assert_eq!(finished.stderr.matches("CSS was ignored: `columns` (2)\n").count(), 1);
    assert_eq!(finished.stdout, "error\n");
}

#[test]
fn imports_stop_at_a_stated_depth() {
    let page = format!(
        "{READ}<style>@import '1.css';</style><body><script>console.log(read('order'))</script>"
    );
    let folder = Folder::with(&[("page.html", &page)]);
    for depth in 1..20 {
        let css =
            format!("@import '{}.css' layer; body {{ order: {depth} !important }}", depth + 1);
        folder.write(&format!("{depth}.css"), css);
    }
    assert_eq!(
        folder.run("run page.html").expect(0, "17.css: imports may be 16 deep").stdout,
        "16\n"
    );
}

#[test]
fn a_sheet_is_decoded_by_its_mark_or_its_rule_or_as_the_page_is() {
    let page = format!(
        "<meta charset=utf-8>{READ}<link rel=stylesheet href=a.css><body><script>console.log(read('fontFamily'))</script>"
    );
    let utf16 = "\u{feff}body { font-family: é }".encode_utf16().flat_map(u16::to_le_bytes);
    let latin = b"@charset \"latin1\"; body { font-family: \xe9 }".to_vec();
    for css in [utf16.collect(), latin, "body { font-family: é }".into()] {
        let folder = Folder::with(&[("page.html", &page)]);
        folder.write("a.css", css);
        assert_eq!(folder.run("run page.html").stdout, "é\n");
    }
}

#[test]
fn a_page_without_a_doctype_has_the_quirks() {
    let page = format!(
        "{READ}<body style='text-indent: 5; color: 00ff00'><script>console.log(read('textIndent'), read('color'))</script>"
    );
    for (doctype, stdout) in
        [("", "5px rgb(0, 255, 0)\n"), ("<!DOCTYPE html>", "0px rgb(0, 0, 0)\n")]
    {
        let folder = Folder::with(&[("page.html", &format!("{doctype}{page}"))]);
        assert_eq!(folder.run("run page.html").stdout, stdout);
    }
}

#[test]
fn an_animation_has_the_same_frames_every_time_on_the_virtual_clock() {
    let script = "document.head.innerHTML = '<style>@keyframes k { to { order: 60 } }</style>';
        const seen = [];
        requestAnimationFrame(function frame() {
            document.body.style.animation = 'k 0.1s linear forwards';
            seen.push(getComputedStyle(document.body).order);
            if (seen.length < 9) requestAnimationFrame(frame); else console.log(seen.join());
        });
        document.body.onanimationend = (event) => console.log('ended', event.elapsedTime);";
    let [first, second] = [(); 2].map(|()| run_script(script, &[("clock", "virtual")]));
    assert_eq!(first.console, ["ended 0.1", "0,10,20,30,40,50,60,60,60"]);
    assert_eq!(first.console, second.console);
    assert_eq!(first.events("ParseAuthorStyleSheet").len(), 1);
}
