//! WebGL 2, beyond what `tests/pages/webgl2.html` checks against Chromium.

use browserlab_session::Page;

use crate::heap::figures;
use crate::support::{HARDWARE, PATHS, Ran, adapter, repository, run_page, run_script};

/// Runs `script` with a context `gl`, whose pixel pack buffer has `bytes` and the `usage`.
/// `read(green)` clears to a colour and reads that into the buffer, `fence()` gives a promise of how
/// often a new fence was polled in vain, and `show()` logs the green that the buffer has.
fn run_reads(bytes: u32, usage: &str, script: &str, settings: &[(&str, &str)]) -> Ran {
    adapter();
    let script = format!(
        "const gl = new OffscreenCanvas(64, 64).getContext('webgl2'), rgba = new Uint8Array(4);
        gl.bindBuffer(gl.PIXEL_PACK_BUFFER, gl.createBuffer()), gl.bufferData(gl.PIXEL_PACK_BUFFER, {bytes}, gl.{usage});
        function read(green) {{
            gl.clearColor(0, green / 255, 0, 1), gl.clear(gl.COLOR_BUFFER_BIT);
            gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, 0);
        }}
        async function fence() {{
            let sync = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0), polls = 0;
            for (; gl.clientWaitSync(sync, 0, 0) == gl.TIMEOUT_EXPIRED; polls++) await new Promise((next) => setTimeout(next));
            return polls;
        }}
        const show = () => (gl.getBufferSubData(gl.PIXEL_PACK_BUFFER, 0, rgba), console.log(rgba[1]));
        (async () => {{ {script} }})()"
    );
    run_script(&script, settings)
}

#[test]
fn it_behaves_as_in_chromium_on_both_paths() {
    adapter();
    for file in ["tests/pages/webgl2.html", "tests/pages/webgl2-shaders.html"] {
        for path in PATHS {
            let page = Page::open(&repository(file), None).unwrap();
            let ran = run_page(&page, &[("render.path", path)]);
            assert_eq!(ran.console.last().unwrap(), "DONE");
            assert_eq!(ran.texts("WebGLRefused", "reason"), [""; 0]);
        }
    }
}

#[test]
fn a_read_behind_a_fence_waits_for_nothing() {
    let script = "for (const green of [1, 2, 3]) { read(green); await fence(); show() }";
    let ran = run_reads(4, "STREAM_READ", script, &[HARDWARE]);
    assert_eq!(ran.console, ["1", "2", "3"]);
    assert_eq!(figures(&ran, "ReadShadowCopy", "bytes"), [4; 3]);
    assert_eq!(ran.events("WebGLStall").len(), 0);
    for name in ["InsertFence", "PassFence", "SyncSignaled"] {
        assert_eq!(figures(&ran, name, "fence"), [1, 2, 3], "{name}");
    }
}

#[test]
fn a_read_with_no_fresh_shadow_copy_is_a_stall() {
    let fenced = "read(7); await fence(); show()";
    for (bytes, usage, script) in [
        (4, "STREAM_READ", "read(7); show()"),
        (4, "STREAM_READ", "read(6); await fence(); read(7); show()"),
        (4, "STREAM_DRAW", fenced),
        (129 << 20, "STREAM_READ", fenced),
    ] {
        let ran = run_reads(bytes, usage, script, &[HARDWARE]);
        assert_eq!(ran.console, ["7"]);
        assert_eq!(ran.texts("WebGLStall", "call"), ["getBufferSubData"], "{usage}: {script}");
        assert_eq!(ran.events("ReadShadowCopy").len(), 0);
    }
}

#[test]
fn the_space_of_a_shadow_copy_is_used_again() {
    let script = "for (const mib of [50, 60, 70]) {
        gl.bufferData(gl.PIXEL_PACK_BUFFER, mib << 20, gl.STREAM_READ); read(mib); await fence(); show();
    }";
    let ran = run_reads(4, "STREAM_READ", script, &[HARDWARE]);
    assert_eq!(ran.console, ["50", "60", "70"]);
    assert_eq!(ran.events("ReadShadowCopy").len(), 3);
}

#[test]
fn on_a_virtual_clock_a_fence_is_signalled_in_the_next_task() {
    let script = "for (const green of [1, 2, 3]) read(green), console.log(await fence())";
    assert_eq!(run_reads(4, "STREAM_READ", script, &[("clock", "virtual")]).console, ["1"; 3]);
}

#[test]
fn the_context_limit_counts_both_kinds() {
    adapter();
    let script = "const kinds = ['webgl2', 'webgl', 'webgl2', 'webgl'];
        const all = kinds.map((kind) => new OffscreenCanvas(1, 1).getContext(kind));
        console.log(all.map((gl) => gl.isContextLost()).join())";
    let ran = run_script(script, &[("webgl.max_contexts", "2")]);
    assert_eq!(ran.console, ["true,true,false,false"]);
}

#[test]
fn damaged_calls_set_errors_and_the_gpu_process_refuses_none() {
    adapter();
    let rounds = std::env::var("BROWSERLAB_MUTATIONS").map_or(200, |count| count.parse().unwrap());
    let library = std::fs::read_to_string(repository("tests/pages/webgl2-mutations.js")).unwrap();
    let ran = run_script(&format!("{library}\nmutateCalls({rounds})"), &[HARDWARE]);
    let [refused, accepted, is_lost] = Vec::from_iter(ran.console[0].split(' '))[..] else {
        panic!("{:?}", ran.console)
    };
    assert!(refused != "0" && accepted != "1" && is_lost == "false", "{:?}", ran.console);
    assert_eq!(ran.texts("WebGLRefused", "reason"), [""; 0]);
}
