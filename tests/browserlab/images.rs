//! When images are decoded, on which thread, and for how long their pixels are kept.

use browserlab_raster::{Encoding, PixelSize};
use browserlab_scenarios::Lesson;
use browserlab_session::Page;
use browserlab_trace::Stage;

use crate::support::{Folder, PATHS, Ran, repository, run_page, run_page_with, script_page};

/// One MiB of pixels.
const SIZE: PixelSize = PixelSize { width: 512, height: 512 };
const LOAD: &str = "const load = (src) => new Promise((resolve) =>
    Object.assign(new Image, { src, onload() { resolve(this); } })), g = context2d(4, 4);";

fn picture() -> Vec<u8> {
    Encoding::Png.encode(&[9, 8, 7, 255].repeat(SIZE.area() as usize), SIZE).unwrap()
}

/// `script` may await `load(src)`, and draw on `g`.
fn run(script: &str, settings: &[(&str, &str)]) -> Ran {
    let page = script_page(&format!("{LOAD} (async () => {{ {script} }})()"));
    run_page(&page.with_file("p", picture()), settings)
}

/// Each decode's cause, and whether it held up the main thread.
fn decodes(ran: &Ran) -> Vec<(&str, bool)> {
    let events = ran.events("Decode Image").into_iter();
    events.map(|event| (event.text("cause").unwrap(), Stage::of(event).is_some())).collect()
}

#[test]
fn images_behave_as_in_chromium_on_both_paths() {
    let page = Page::open(&repository("tests/pages/images.html"), None).unwrap();
    for path in PATHS {
        assert_eq!(run_page(&page, &[("render.path", path)]).console.last().unwrap(), "DONE");
    }
}

#[test]
fn only_an_image_in_sight_is_decoded() {
    let html =
        "<img src=p?1><img src=p?2 hidden><img src=p?3 style='position: absolute; top: 9000px'>";
    let page = Page::from_memory("test.html", html.as_bytes()).with_file("p", picture());
    for path in PATHS {
        let ran =
            run_page_with(&page, &[("render.path", path)], |options| options.screenshot = true);
        assert_eq!(decodes(&ran), [("paint", true)]);
    }
}

#[test]
fn a_decode_is_traced_with_its_file_and_its_stages() {
    let ran = run("await load('p?unused'); g.drawImage(await load('p'), 0, 0)", &[]);
    let [decode] = ran.events("Decode Image")[..] else { panic!("one image was drawn") };
    assert_eq!(["codec", "cause"].map(|key| decode.text(key).unwrap()), ["png", "draw"]);
    let numbers = ["bytes", "pixels"].map(|key| decode.arg(key).unwrap().as_u64().unwrap());
    assert_eq!(numbers, [picture().len() as u64, SIZE.area()]);
    for name in ["ReadImageHeader", "AllocateImage", "DecodePixels"] {
        let stages = Vec::from_iter(ran.events(name).iter().map(|span| Stage::of(span).unwrap().0));
        assert_eq!(stages, [Stage::Decode], "{name}");
    }
}

#[test]
fn decode_spares_the_page_its_decode_but_a_canvas_only_by_a_setting() {
    let upload = "const gl = new OffscreenCanvas(1, 1).getContext('webgl'); gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image)";
    for (using, own_decode) in [
        ("document.body.append(image)", None),
        ("g.drawImage(image, 0, 0)", Some("draw")),
        (upload, Some("upload")),
        ("await createImageBitmap(image)", Some("createImageBitmap")),
    ] {
        let script = format!(
            "const image = await load('p'); await Promise.all([image.decode(), image.decode()]); {using}"
        );
        for path in PATHS {
            let in_chrome =
                [("decode()", false)].into_iter().chain(own_decode.map(|cause| (cause, true)));
            assert_eq!(decodes(&run(&script, &[("render.path", path)])), Vec::from_iter(in_chrome));
            let shared =
                run(&script, &[("render.path", path), ("images.canvas_shares_decodes", "true")]);
            assert_eq!(decodes(&shared), [("decode()", false)]);
        }
    }
}

#[test]
fn a_bitmap_of_a_blob_leaves_the_main_thread_nothing_to_decode() {
    let script = "g.drawImage(await createImageBitmap(await (await fetch('p')).blob()), 0, 0);
        console.log(pixel(g, 0, 0))";
    for path in PATHS {
        let ran = run(script, &[("render.path", path)]);
        assert_eq!(decodes(&ran), [("createImageBitmap", false)]);
        assert_eq!(ran.console, ["9,8,7,255"]);
    }
}

#[test]
fn the_cache_drops_the_image_that_was_used_longest_ago() {
    let script = "const images = await Promise.all(['p?a', 'p?b', 'p?c'].map(load));
        for (const index of [0, 1, 0, 2, 0, 1, 1]) g.drawImage(images[index], 0, 0);";
    for path in PATHS {
        for (budget, counts) in [("3", [3, 0]), ("2", [4, 2]), ("0", [6, 5])] {
            let ran = run(script, &[("render.path", path), ("images.cache_mib", budget)]);
            let seen = ["Decode Image", "EvictImage"].map(|name| ran.events(name).len());
            assert_eq!(seen, counts, "{path}, {budget} MiB");
        }
    }
}

#[test]
fn under_a_virtual_clock_a_worker_takes_no_time() {
    let script = "const image = await load('p');
        setTimeout(() => console.log('timer'), 1);
        await image.decode();
        console.log('decoded')";
    assert_eq!(run(script, &[("clock", "virtual")]).console, ["decoded", "timer"]);
}

#[test]
fn a_short_file_shows_its_rows_with_a_warning() {
    let page = "<img src=half onload='const g = Object.assign(document.createElement(`canvas`), { height: 512 }).getContext(`2d`);
        g.drawImage(this, 0, 0); console.log([0, 511].map((y) => g.getImageData(0, y, 1, 1).data[3]).join())'>";
    let (folder, file) = (Folder::with(&[("page.html", page)]), picture());
    folder.write("half", &file[..file.len() / 2]);
    assert_eq!(
        folder.run("run page.html").expect(0, "cannot decode all of half").stdout,
        "255,0\n"
    );
}

#[test]
fn the_lesson_starts_with_one_picture_drawn_in_each_way() {
    let lesson = Lesson::built_in().into_iter().find(|lesson| lesson.id == "decode-drop").unwrap();
    let page = lesson.page(&browserlab_session::Session::new(crate::support::BINARY)).unwrap();
    // Its ball would otherwise roll for ever.
    let html =
        [page.source().unwrap(), b"<style>#ball { animation: none }</style>".into()].concat();
    let ran = run_page(&page.with_source(html), &[]);
    assert_eq!(
        decodes(&ran),
        [("draw", true), ("decode()", false), ("draw", true), ("createImageBitmap", false)]
    );
}

#[test]
fn an_svg_keeps_its_shape_in_a_box_of_another_unless_it_says_not_to() {
    let script = "document.body.style.margin = 0;
        for (const ratio of ['xMidYMid', 'none']) document.body.append(Object.assign(new Image(60, 20), {
            src: `data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 1 1'
                preserveAspectRatio='${ratio}'><rect width='1' height='1'/></svg>` }))";
    let page = script_page(script);
    let ran = run_page_with(&page, &[], |options| options.screenshot = true);
    let row = &ran.recording.screenshot.as_ref().unwrap().bytes()[10 * 800 * 4..];
    assert_eq!([5, 30, 65].map(|x| row[x * 4]), [255, 0, 0]);
}

#[test]
fn a_bitmap_is_made_only_of_a_whole_file_and_can_keep_unseen_colours() {
    let script = "context2d(40, 40).canvas.toBlob(async (blob) => {
            console.log(await createImageBitmap(blob.slice(0, 60)).catch((error) => error.name));
            const options = { premultiplyAlpha: 'none', resizeWidth: 2, resizeQuality: 'pixelated' };
            const bitmap = await createImageBitmap(new ImageData(Uint8ClampedArray.of(200, 100, 50, 0), 1), options);
            const gl = document.createElement('canvas').getContext('webgl'), texture = gl.createTexture(), bytes = new Uint8Array(4);
            gl.bindTexture(gl.TEXTURE_2D, texture), gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
            gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
            gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
            gl.readPixels(1, 1, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, bytes), console.log(bytes.join());
        })";
    assert_eq!(run_page(&script_page(script), &[]).console, ["InvalidStateError", "200,100,50,0"]);
}

#[test]
fn an_svg_in_the_page_stays_sharp_when_it_is_enlarged() {
    let svg = "<svg xmlns='http://www.w3.org/2000/svg' width='2' height='2'><rect width='1' height='2'/></svg>";
    let html = "<body style='margin: 0; background: url(half.svg) 0 0 / 200px'><img src=half.svg width=100 style='background: white'>";
    let page =
        Page::from_memory("page.html", html.as_bytes()).with_file("half.svg", svg.as_bytes());
    for path in PATHS {
        let ran =
            run_page_with(&page, &[("render.path", path)], |options| options.screenshot = true);
        let picture = ran.recording.screenshot.unwrap();
        let red =
            |(x, y): (usize, usize)| picture.bytes()[4 * (y * picture.size().width as usize + x)];
        assert_eq!([(49, 50), (50, 50), (99, 150), (100, 150)].map(red), [0, 255, 0, 255]);
    }
}

#[test]
fn a_zoom_reuses_what_it_has_drawn_and_reduced() {
    let script = "const [g, sheet, svg] = [context2d(9, 9), context2d(64, 64), new Image()];
        svg.src = `data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>`;
        svg.onload = () => {
            g.imageSmoothingQuality = 'high';
            for (let step = 0; step < 20; step++) g.drawImage(svg, 0, 0, 1100 + step, 9), g.drawImage(sheet.canvas, 0, 0, 8, 8);
        }";
    let ran = run_page(&script_page(script), &[]);
    assert_eq!(["Decode Image", "ReduceImage"].map(|name| ran.events(name).len()), [1, 1]);
}
