//! WebGL, beyond what `tests/pages/webgl.html` checks against Chromium.

use browserlab_session::Page;

use crate::support::{
    HARDWARE, PATHS, Ran, adapter, repository, run_page, run_page_with, run_script, script_page,
};

/// Runs `script` with a 40 px canvas in the page, its context `gl`, and `fill(red, green, blue, alpha)`.
fn run(options: &str, script: &str, path: &str) -> Ran {
    adapter();
    let script = format!(
        "document.body.style = 'margin: 0; background: #00f';
        document.body.innerHTML = '<canvas width=40 height=40></canvas>';
        const gl = document.querySelector('canvas').getContext('webgl', {options}), program = gl.createProgram();
        for (const [type, source] of [
            [gl.VERTEX_SHADER, 'attribute vec4 place; void main() {{ gl_Position = place; }}'],
            [gl.FRAGMENT_SHADER, 'uniform lowp vec4 colour; void main() {{ gl_FragColor = colour; }}'],
        ]) {{
            const shader = gl.createShader(type);
            gl.shaderSource(shader, source), gl.compileShader(shader), gl.attachShader(program, shader);
        }}
        gl.linkProgram(program), gl.useProgram(program), gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
        gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]), gl.STATIC_DRAW);
        gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0), gl.enableVertexAttribArray(0);
        const colour = gl.getUniformLocation(program, 'colour');
        const fill = (...channels) => (gl.uniform4fv(colour, channels), gl.drawArrays(gl.TRIANGLES, 0, 3));
        {script}"
    );
    let ran = run_page_with(&script_page(&script), &[("render.path", path)], |options| {
        options.screenshot = true
    });
    assert_eq!(ran.texts("WebGLRefused", "reason"), [""; 0]);
    ran
}

fn pixel(ran: &Ran, x: usize, y: usize) -> [u8; 4] {
    let picture = ran.recording.screenshot.as_ref().unwrap();
    picture.bytes().as_chunks().0[y * picture.size().width as usize + x]
}

#[test]
fn it_behaves_as_in_chromium_on_both_paths() {
    adapter();
    for path in PATHS {
        let page = Page::open(&repository("tests/pages/webgl.html"), None).unwrap();
        let ran = run_page(&page, &[("render.path", path)]);
        assert_eq!(ran.console.last().unwrap(), "DONE");
        assert_eq!(ran.texts("WebGLRefused", "reason"), [""; 0]);
    }
}

#[test]
fn the_page_shows_it_upright_and_starts_afresh_unless_it_is_preserved() {
    let script = "gl.enable(gl.SCISSOR_TEST), gl.scissor(0, 20, 40, 20), fill(1, 0, 0, 1);
        requestAnimationFrame(() => requestAnimationFrame(() => (gl.scissor(0, 0, 40, 20), fill(0, 1, 0, 0.2))))";
    for path in PATHS {
        let ran = run("{ premultipliedAlpha: false }", script, path);
        assert_eq!([pixel(&ran, 5, 5), pixel(&ran, 5, 35)], [[0, 0, 255, 255], [0, 51, 204, 255]]);
        let ran = run("{ preserveDrawingBuffer: true, alpha: false }", script, path);
        assert_eq!([pixel(&ran, 5, 5), pixel(&ran, 5, 35)], [[255, 0, 0, 255], [0, 255, 0, 255]]);
    }
}

#[test]
fn a_thousand_draws_take_one_flush_a_frame_and_one_pipeline() {
    let script = "let frames = 0;
        requestAnimationFrame(function frame() {
            for (let call = 0; call < 1000; call++) fill(call / 999, 0, 0, 1);
            if (++frames < 4) requestAnimationFrame(frame);
        })";
    let ran = run("{}", script, "hardware");
    let count = |event: &&browserlab_trace::Event| event.arg("commands").unwrap().as_u64().unwrap();
    let flushes = Vec::from_iter(ran.events("WebGLFlush").iter().map(count));
    assert_eq!(flushes[flushes.len() - 4..], [1001; 4], "each frame also clears the buffer");
    assert_eq!((ran.events("CreatePipeline").len(), ran.events("WebGLStall").len()), (1, 0));
    assert_eq!(pixel(&ran, 5, 5), [255, 0, 0, 255]);
}

#[test]
fn waits_are_traced_as_stalls_and_a_vertex_beyond_its_buffer_is_an_error() {
    let script = "gl.drawArrays(gl.TRIANGLES, 1, 3), console.log(gl.getError() == gl.INVALID_OPERATION);
        fill(1, 1, 1, 1), gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4)), gl.finish()";
    let ran = run("{}", script, "hardware");
    assert_eq!(ran.console, ["true"]);
    assert_eq!(ran.texts("WebGLStall", "call"), ["readPixels", "finish"]);
}

#[test]
fn an_overlay_is_uploaded_only_after_a_change_and_its_text_stays_text() {
    adapter();
    let script = "const gl = document.createElement('canvas').getContext('webgl'), stamp = overlays.createStamp(gl);
        const ink = async (overlay) => {
            const bytes = new Uint8Array(4 * 90 * 30);
            gl.clear(gl.COLOR_BUFFER_BIT), stamp(await overlay.update(), 0, 120, 90, 30);
            gl.readPixels(0, 0, 90, 30, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
            return bytes.filter((value, at) => at % 4 == 3 && value > 128).length;
        };
        (async () => {
            for (const Kind of [overlays.CanvasText, overlays.SvgText]) {
                const label = new Kind(gl, 90, 30), inks = [];
                for (const text of ['', '<a> &\\x01b', '<a> &\\x01b']) label.setText(text), label.update(), inks.push(await ink(label) > 100);
                console.log(inks.join(), label.uploads);
            }
            const pen = new overlays.Annotations(gl, 90, 30);
            pen.add([10, 10], true), pen.add([30, 10], false);
            console.log(await ink(pen) >= 80, pen.uploads);
        })()";
    let library = std::fs::read_to_string(repository("scenarios/experiments/overlays.js")).unwrap();
    let ran = run_page(&script_page(&format!("{library}\n{script}")), &[]);
    assert_eq!(ran.console, ["false,true,true 2", "false,true,true 2", "true 1"]);
}

#[test]
fn a_lost_context_still_makes_objects_but_they_belong_to_none() {
    let script = "gl.getExtension('WEBGL_lose_context').loseContext();
        const [buffer, shader] = [gl.createBuffer(), gl.createShader(gl.VERTEX_SHADER)];
        const other = document.createElement('canvas').getContext('webgl');
        console.log(buffer instanceof WebGLBuffer, shader instanceof WebGLShader, other.isShader(shader))";
    assert_eq!(run("{}", script, "software").console, ["true true false"]);
}

#[test]
fn a_deleted_object_gives_its_memory_back_though_script_keeps_it() {
    let peak = |count: u32| {
        let script = format!(
            "const gl = new OffscreenCanvas(1, 1).getContext('webgl'), data = new Uint8Array(4 << 20).fill(1), kept = [];
            for (let i = 0; i < {count}; i++) {{
                const [texture, buffer] = [gl.createTexture(), gl.createBuffer()];
                gl.bindTexture(gl.TEXTURE_2D, texture);
                gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 1024, 1024, 0, gl.RGBA, gl.UNSIGNED_BYTE, data);
                gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, buffer);
                gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, data, gl.STATIC_DRAW);
                gl.deleteTexture(texture), gl.deleteBuffer(buffer), kept.push(texture, buffer);
                gl.finish();
            }}"
        );
        run_script(&script, &[HARDWARE]).recording.peak_memory.unwrap() >> 20
    };
    // Keeping them would take 800 MiB more.
    let (few, many) = (peak(10), peak(110));
    assert!(many < few + 200, "{few} MiB, and then {many} MiB");
}
