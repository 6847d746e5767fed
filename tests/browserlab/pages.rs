//! What script sees.

use browserlab_raster::{PixelSize, encode_jpeg};
use browserlab_session::Page;

use crate::support::{Folder, PATHS, repository, run_page, run_script};

fn console_of(file: &str, path: &str) -> Vec<String> {
    run_page(&Page::open(&repository(file), None).unwrap(), &[("render.path", path)]).console
}

#[test]
fn the_dom_behaves_as_in_chromium() {
    for page in [
        "animations",
        "effects",
        "dom",
        "nodes",
        "forms",
        "library",
        "conveniences",
        "xml",
        "xml-parsing",
        "ranges",
        "visibility",
        "svg-boxes",
        "svg-dom",
        "iframes",
        "history",
        "timing",
    ] {
        let console = console_of(&format!("tests/pages/{page}.html"), "software");
        assert_eq!(console.last().unwrap(), "DONE");
    }
}

#[test]
fn css_computes_as_in_chromium() {
    assert_eq!(console_of("tests/pages/css.html", "software").last().unwrap(), "DONE");
}

#[test]
fn events_and_timers_behave_as_in_chromium() {
    assert_eq!(console_of("tests/pages/events.html", "software").last().unwrap(), "DONE");
}

#[test]
fn geometry_and_scrolling_behave_as_in_chromium() {
    assert_eq!(console_of("tests/pages/geometry.html", "software").last().unwrap(), "DONE");
}

#[test]
fn the_canvas_behaves_as_in_chromium_on_both_paths() {
    for path in PATHS {
        assert_eq!(console_of("tests/pages/canvas.html", path).last().unwrap(), "DONE");
        assert_eq!(console_of("tests/pages/canvas-filter.html", path).last().unwrap(), "DONE");
        assert_eq!(console_of("tests/pages/drawing.html", path).last().unwrap(), "DONE");
    }
}

#[test]
fn canvas_text_behaves_as_in_chromium_on_both_paths() {
    for path in PATHS {
        assert_eq!(console_of("tests/pages/canvas-text.html", path).last().unwrap(), "DONE");
    }
}

#[test]
fn canvas_text_fetches_a_web_font_and_can_embolden_it() {
    let html =
        "<style>@font-face { font-family: Own; src: url(own.ttf) }</style><canvas></canvas><script>
        const g = document.querySelector('canvas').getContext('2d');
        const width = () => Math.round(g.measureText('I').width);
        g.font = 'bold 100px Own, Arial';
        console.log(width());
        document.fonts.ready.then(() => {
            g.fillText('I', 0, 90);
            const alphas = g.getImageData(0, 55, 60, 1).data.filter((_, at) => at % 4 === 3);
            console.log(width(), alphas.slice(25, 36).every((alpha) => alpha === 255), alphas[20]);
        })</script>";
    let font = include_bytes!("../../engine/document/fonts/LiberationMono-Regular.ttf");
    let page = Page::from_memory("test.html", html.as_bytes()).with_file("own.ttf", &font[..]);
    assert_eq!(run_page(&page, &[]).console, ["28", "60 true 0"]);
}

#[test]
fn every_reported_fault_is_absent_on_both_paths() {
    let files =
        std::fs::read_dir(repository("tests/cases")).unwrap().map(|entry| entry.unwrap().path());
    let cases = Vec::from_iter(files.filter(|file| file.extension().unwrap() == "html"));
    assert!(!cases.is_empty());
    for case in cases {
        let expected = std::fs::read_to_string(case.with_extension("expected")).unwrap();
        for path in PATHS {
            let ran = run_page(&Page::open(&case, None).unwrap(), &[("render.path", path)]);
            assert_eq!(ran.console, [expected.trim()], "{} in {path}", case.display());
        }
    }
}

#[test]
fn a_locale_that_cannot_be_formatted_gets_a_warning() {
    let folder = Folder::with(&[(
        "p.html",
        "<script>console.log((1234.5).toLocaleString('de-de'))</script>",
    )]);
    let finished = folder.run("run p.html").expect(0, "Intl cannot format for the locale de-DE");
    assert_eq!(finished.stdout, "1,234.5\n");
}

#[test]
fn a_benchmark_page_of_2014_runs_unedited() {
    let page = "<html><body><canvas id=canvas></canvas><button id=run-test>go</button><img src=photo.jpg><script>
        var context = document.querySelector('#canvas').getContext('2d'), image = new Image(), runs = 0;
        if (!chrome.benchmarking) document.querySelector('#run-test').disabled = 'disabled';
        image.onload = function () { context.drawImage(image, 0, 0, 300, 150); };
        image.src = 'photo.jpg';
        function run() {
            var timer = new chrome.Interval(), idle = timer.microseconds();
            timer.start();
            var red = context.getImageData(0, 0, canvas.width, canvas.height).data[0];
            timer.stop();
            console.log(idle, timer.microseconds() === timer.microseconds(), timer.microseconds() > 0, red);
            if (++runs < 2) setTimeout(run.bind(this), 10);
        }
        document.querySelector('#run-test').onclick = run;</script>";
    let folder = Folder::with(&[("old.html", page)]);
    folder.write("photo.jpg", encode_jpeg(&[128; 256], PixelSize::new(8, 8), 100).unwrap());
    let finished =
        folder.run("run old.html --click #run-test").expect(0, "getImageData, software: 2 x");
    assert_eq!(finished.stdout, "0 true true 128\n".repeat(2));
}

#[test]
fn what_is_not_implemented_is_absent() {
    let script = "const g = context2d(1, 1);
        console.log('lang' in g,
            'requestPointerLock' in document.body, typeof EventSource, typeof console.profile, document.createElement('canvas').getContext('webgpu'))";
    assert_eq!(run_script(script, &[]).console, ["false false undefined undefined null"]);

    let script = "const members = { input: 'showPicker', audio: 'captureStream' };
        console.log(Object.keys(members).filter((tag) => members[tag] in document.createElement(tag)).length,
            ['AudioContext', 'SharedArrayBuffer', 'indexedDB'].filter((name) => name in window).length, 'execCommand' in document)";
    assert_eq!(run_script(script, &[]).console, ["0 0 false"]);
}

#[test]
fn the_console_formats_and_traces() {
    let script = "console.log('%s is %d%% %cdone', 'it', 99.9, 'color: red', 1, document.body);
        console.time('t'); console.timeEnd('t'); console.timeStamp('here'); performance.mark('my mark');";
    let ran = run_script(script, &[]);
    assert_eq!(ran.console[0], "it is 99% done 1 body");
    assert!(ran.console[1].starts_with("t: ") && ran.console[1].ends_with(" ms"));
    assert_eq!((ran.events("t").len(), ran.events("my mark").len()), (2, 1));
    assert_eq!(ran.texts("TimeStamp", "data.message"), ["here"]);
}

#[test]
fn a_collection_spares_every_node_that_script_can_reach() {
    let script = "const leaf = (() => {
            const root = document.createElement('div');
            root.innerHTML = '<i></i><canvas></canvas>';
            root.note = 'kept';
            root.addEventListener('ping', () => console.log('heard'));
            root.lastChild.getContext('2d').fillRect(0, 0, 1, 1);
            return root.firstChild;
        })();
        document.body.appendChild(document.createElement('p')).note = 'attached';
        for (let i = 0; i < 120000; i++) document.createElement('div').append('garbage');
        leaf.dispatchEvent(new Event('ping', { bubbles: true }));
        console.log(leaf.parentNode.note, document.querySelector('p').note, pixel(leaf.nextSibling.getContext('2d'), 0, 0));";
    let ran = run_script(script, &[]);
    assert!(!ran.events("Reclaim").is_empty());
    assert_eq!(ran.console, ["heard", "kept attached 0,0,0,255"]);
}

#[test]
fn a_collection_spares_what_only_a_record_an_attribute_or_a_document_leads_to() {
    let script = "const [attribute, text] = (() => {
            const other = document.implementation.createHTMLDocument();
            const element = Object.assign(document.createElement('p'), { id: 'x', note: 'element' });
            other.note = 'document';
            return [element.getAttributeNode('id'), other.createTextNode('')];
        })();
        new MutationObserver(([, { removedNodes }]) => console.log(removedNodes[0].note)).observe(document.body, { childList: true });
        Object.assign(document.body.appendChild(document.createElement('i')), { note: 'record' }).remove();
        for (let i = 0; i < 120000; i++) document.createElement('div').append('garbage');
        console.log(attribute.ownerElement.note, text.ownerDocument.note);";
    let ran = run_script(script, &[]);
    assert!(!ran.events("Reclaim").is_empty());
    assert_eq!(ran.console, ["element document", "record"]);
}

#[test]
fn an_observer_lives_only_as_long_as_what_it_observes() {
    let script = "const watch = (node) => {
            const observer = new MutationObserver(() => console.log('heard'));
            observer.observe(node, { attributes: true });
            return new WeakRef(observer);
        };
        const kept = document.createElement('p');
        const observers = [document.createElement('p'), kept].map(watch);
        setTimeout(() => {
            for (let i = 0; i < 120000; i++) document.createElement('div').append('garbage');
            console.log(observers.map((observer) => observer.deref() !== undefined).join());
            kept.id = 'changed';
        });";
    assert_eq!(run_script(script, &[]).console, ["false,true", "heard"]);
}

#[test]
fn no_depth_of_nesting_overflows_the_stack() {
    let script = "let root = document.createElement('b');
        const leaf = root.appendChild(new Text('x'));
        for (let i = 0; i < 100000; i++) root = document.createElement('b').appendChild(root).parentNode;
        const copy = document.implementation.createHTMLDocument().importNode(root, true);
        root.addEventListener('ping', () => console.log('heard'));
        leaf.dispatchEvent(new Event('ping', { bubbles: true }));
        copy.normalize();
        console.log(copy.isEqualNode(root), copy.innerHTML.length, copy.textContent, root.compareDocumentPosition(leaf));";
    assert_eq!(run_script(script, &[]).console, ["heard", "true 700001 x 20"]);
}

#[test]
fn an_xhtml_page_is_parsed_as_xml() {
    let page = r#"<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><body>
        <style><![CDATA[ body > div { width: 70px } ]]></style><div id="a"/><div id="b">é</div>
        <script>console.log(a.offsetWidth, a.nextSibling === b, b.textContent, b.tagName, document.contentType);
        customElements.define('x-y', class extends HTMLElement { constructor() { super(); console.log(this.parentNode) } })</script>
        <x-y>z</x-y><script>console.log(document.querySelector('x-y').textContent)</script>
        <p></b><script>console.log('past the error')</script></body></html>"#;
    let finished = Folder::with(&[("page.xhtml", page)]).run("run page.xhtml").expect(0, "");
    assert_eq!(finished.stdout, "70 true é div application/xhtml+xml\nnull\nz\n");
}

#[test]
fn a_script_can_use_a_variable_that_a_later_one_declares() {
    let html = "<script>(() => { window.bump = () => [++count, limit, new Late().name, window.other] })()</script>
        <script>let count = 1; const { limit, other } = { limit: 5, other: 6 }; class Late { name = 'late' }
        console.log(bump().join(), count)</script>";
    let console = run_page(&Page::from_memory("page.html", html.as_bytes()), &[]).console;
    assert_eq!(console, ["2,5,late, 2"]);
}
