//! Each cure that a finding advises, and each rule that the engine takes from Chrome, in Chromium.
//! Those for WebGL contexts and for layers are among the lessons.

use browserlab_raster::{Encoding, PixelSize};
use browserlab_session::Page;

use crate::counts::Traced;

/// Runs `setup`, and then marks `work` as a run. Both may await.
fn traced(setup: &str, work: &str, path: &str) -> Traced {
    let html = format!(
        "<!DOCTYPE html><body><script type=module>
        const context = (kind, options) => document.createElement('canvas').getContext(kind, options);
        const frames = async (count) => {{ while (count--) await new Promise(requestAnimationFrame) }};
        const load = () => new Promise((resolve) => Object.assign(new Image, {{ src: 'p', onload() {{ resolve(this) }} }}));
        {setup}; await frames(2); console.timeStamp('run-start'); {work}; console.timeStamp('run-end 1'); console.log('DONE')</script>"
    );
    let picture = Encoding::Png.encode(&[9, 8, 7, 255].repeat(512 * 512), PixelSize::new(512, 512));
    Traced::of(
        &Page::from_memory("p.html", html.into_bytes()).with_file("p", picture.unwrap()),
        path,
    )
}

#[test]
fn the_options_of_a_canvas_decide_how_many_reads_go_to_the_gpu() {
    let readbacks = |options| {
        let work = "for (let i = 0; i < 6; i++) g.fillRect(i, 0, 9, 9), g.getImageData(0, 0, 9, 9)";
        traced(&format!("const g = context('2d', {{ {options} }})"), work, "hardware").readbacks()
    };
    let options =
        ["", "willReadFrequently: true", "willReadFrequently: false", "desynchronized: true"];
    assert_eq!(options.map(readbacks), [2, 0, 6, 6]);
}

#[test]
fn reading_all_sizes_first_takes_one_layout() {
    let setup =
        "document.body.innerHTML = '<p>Text'.repeat(20); const all = [...document.body.children]";
    let layouts = |work| {
        traced(setup, &format!("{work}; document.body.offsetHeight"), "software")
            .named("Layout")
            .len()
    };
    assert_eq!(layouts("all.forEach((p) => p.style.width = p.offsetWidth - 1 + 'px')"), 20);
    assert_eq!(
        layouts(
            "all.map((p) => p.offsetWidth).forEach((width, i) => all[i].style.width = width - 1 + 'px')"
        ),
        1
    );
}

#[test]
fn only_a_bitmap_of_the_blob_keeps_a_decode_off_the_main_thread() {
    let draw = "const g = context('2d'); g.drawImage(image, 0, 0); g.getImageData(0, 0, 1, 1)";
    let upload = "const gl = context('webgl'); gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image)";
    for using in [draw, upload] {
        let decodes = |getting| {
            traced("", &format!("let image = {getting}; {using}"), "hardware")
                .decodes_on_main_thread()
        };
        let ways = [
            "await load(); await image.decode()",
            "document.body.appendChild(await load()); await frames(3)",
            "await createImageBitmap(await load())",
            "await createImageBitmap(await (await fetch('p')).blob())",
        ];
        assert_eq!(ways.map(decodes), [1, 1, 1, 0], "{using}");
    }
}

#[test]
fn a_bitmap_stays_decoded_however_often_it_is_used() {
    let decodes = |image| {
        let setup = format!(
            "const image = {image}, gl = context('webgl'); gl.bindTexture(gl.TEXTURE_2D, gl.createTexture())"
        );
        let work = "for (const time of 'abc') gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image)";
        traced(&setup, work, "hardware").named("Decode Image").len()
    };
    assert_eq!(["await load()", "await createImageBitmap(await load())"].map(decodes), [3, 0]);
}

#[test]
fn using_one_canvas_again_saves_the_collections() {
    let setup =
        "const make = () => new OffscreenCanvas(1000, 1000).getContext('2d'), kept = make(); gc()";
    let collects = |canvas| {
        let work = format!(
            "for (let i = 0; i < 100; i++) {{ const g = {canvas}; g.fillRect(i, 0, 9, 9), g.getImageData(0, 0, 1, 1) }}"
        );
        let traced = traced(setup, &work, "software");
        traced.named("MajorGC").len() + traced.named("MinorGC").len() > 0
    };
    assert_eq!(["make()", "kept"].map(collects), [true, false]);
}

#[test]
fn decode_spares_the_page_its_decode_when_the_image_is_shown() {
    let decodes = |setup| {
        let setup = format!("const image = await load(); {setup}");
        traced(&setup, "document.body.append(image); await frames(10)", "software")
            .named("Decode Image")
            .len()
    };
    assert_eq!(["", "await image.decode()"].map(decodes), [1, 0]);
}

#[test]
fn using_one_buffer_again_saves_the_collections() {
    let collects = |buffer| {
        let work = format!("for (let i = 0; i < 100; i++) ({buffer}).fill(i)");
        let traced = traced("const kept = new Uint8Array(5e6); gc()", &work, "software");
        traced.named("MajorGC").len() + traced.named("MinorGC").len() > 0
    };
    assert_eq!(["new Uint8Array(5e6)", "kept"].map(collects), [true, false]);
}

#[test]
fn will_change_lets_an_element_move_and_fade_without_a_repaint() {
    let is_rastered = |style| {
        let setup = format!(
            "document.body.innerHTML = '<p style=\"height: 300px; background: linear-gradient(red, blue); opacity: 0.9; transform: translateX(1px); {style}\">Text';
            await frames(10)"
        );
        let work = "for (let i = 2; i < 30; i++) {
            Object.assign(document.body.firstChild.style, { transform: `translateX(${i}px)`, opacity: 0.9 - i / 100 });
            await frames(1);
        }";
        traced(&setup, work, "software").named("RasterTask").len() >= 14
    };
    assert_eq!(["", "will-change: transform, opacity"].map(is_rastered), [true, false]);
}
