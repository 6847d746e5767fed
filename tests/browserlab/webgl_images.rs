//! WebGL's textures and framebuffers, beyond what `tests/pages/webgl-images.html` checks against Chromium.

use browserlab_session::Page;

use crate::heap::figures;
use crate::support::{HARDWARE, PATHS, Ran, adapter, repository, run_page, run_script};

/// Runs `script` with a context `gl`, whose bound texture is attached to its framebuffer.
/// `define(side, pixels)` gives that an image, and `show(x, y)` logs one of its pixels.
fn run(script: &str) -> Ran {
    adapter();
    let script = format!(
        "const gl = new OffscreenCanvas(1, 1).getContext('webgl2'), texture = gl.createTexture();
        gl.bindTexture(gl.TEXTURE_2D, texture), gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
        gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
        const define = (side, pixels) => gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, side, side, 0, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
        function show(x, y, pixel = new Uint8Array(4)) {{
            gl.readPixels(x, y, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel), console.log(pixel.join());
        }}
        {script}"
    );
    let ran = run_script(&script, &[HARDWARE]);
    assert_eq!(ran.texts("WebGLRefused", "reason"), [""; 0]);
    ran
}

#[test]
fn they_behave_as_in_chromium_on_both_paths() {
    adapter();
    for path in PATHS {
        let page = Page::open(&repository("tests/pages/webgl-images.html"), None).unwrap();
        let ran = run_page(&page, &[("render.path", path)]);
        assert_eq!(ran.console.last().unwrap(), "DONE");
        assert_eq!(ran.texts("WebGLRefused", "reason"), [""; 0]);
    }
}

#[test]
fn an_upload_is_one_copy_and_no_wait() {
    let ran = run("define(4096, new Uint8Array(4 << 24).fill(7))");
    assert_eq!(figures(&ran, "UploadImage", "bytes"), [64 << 20]);
    // Only the frame after it waits.
    let uploaded = ran.events("UploadImage")[0].end();
    assert!(ran.events("GpuWait").iter().all(|wait| wait.start >= uploaded));
}

#[test]
fn uploads_beyond_the_transfer_buffer_arrive_whole_and_in_order() {
    let ran = run("const pixels = new Uint8Array(4 * 4100 * 4100);
        define(4100, pixels.fill(1));
        gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, true), define(4100, pixels.fill(2).fill(3, 0, 4));
        show(0, 0), show(0, 4099)");
    assert_eq!(ran.console, ["2,2,2,2", "3,3,3,3"]);
}

#[test]
fn part_of_an_accelerated_canvas_stays_on_the_gpu() {
    let ran = run("const context = new OffscreenCanvas(300, 300).getContext('2d', { willReadFrequently: false });
        context.fillStyle = 'lime', context.fillRect(10, 0, 1, 1);
        gl.pixelStorei(gl.UNPACK_SKIP_PIXELS, 10), define(2, context.canvas), show(0, 0), show(1, 0)");
    assert_eq!(ran.console, ["0,255,0,255", "0,0,0,0"]);
    assert_eq!(ran.texts("TexImage", "source"), ["canvas"]);
    assert_eq!((ran.events("UploadImage").len(), ran.events("ReadPixels").len()), (0, 2));
}

#[test]
fn a_huge_texture_is_refused_and_the_context_goes_on() {
    let ran = run("gl.bindTexture(gl.TEXTURE_3D, gl.createTexture()), gl.bindTexture(gl.TEXTURE_CUBE_MAP, gl.createTexture());
        for (const make of [
            () => gl.texStorage3D(gl.TEXTURE_3D, 1, gl.RGBA32F, 2048, 2048, 2048),
            () => gl.texImage3D(gl.TEXTURE_3D, 0, gl.R8, 1024, 1024, 1025, 0, gl.RED, gl.UNSIGNED_BYTE, null),
            () => gl.texStorage2D(gl.TEXTURE_CUBE_MAP, 1, gl.RGBA8, 8192, 8192),
        ]) make(), console.log(gl.getError() == gl.OUT_OF_MEMORY);
        define(1, Uint8Array.of(1, 2, 3, 4)), show(0, 0)");
    assert_eq!(ran.console, ["true", "true", "true", "1,2,3,4"]);
}

#[test]
fn damaged_calls_set_errors_and_never_reach_the_driver() {
    let read = |name| std::fs::read_to_string(repository(name)).unwrap();
    let library =
        read("tests/pages/webgl2-mutations.js") + &read("tests/pages/webgl-image-calls.js");
    adapter();
    let ran =
        run_script(&format!("{library}\nmutateCalls(150, imageCalls, IMAGE_SHADERS)"), &[HARDWARE]);
    let [refused, accepted, is_lost] = Vec::from_iter(ran.console[0].split(' '))[..] else {
        panic!("{:?}", ran.console)
    };
    assert!(refused != "0" && accepted != "1" && is_lost == "false", "{:?}", ran.console);
    // On OpenGL, wgpu cannot bind multisampled depths for a blit.
    let is_known = |reason: &str| adapter().api == "gl" && reason.contains("TEXTURE_BINDING");
    let reasons = ran.texts("WebGLRefused", "reason");
    assert!(reasons.iter().all(|reason| is_known(reason)), "{reasons:?}");
}
