//! WebGPU's compute part, and the vectors on it.

use browserlab_session::Page;

use crate::support::{HARDWARE, PATHS, Ran, adapter, repository, run_page};

fn with_vectors(page: Page) -> Page {
    adapter();
    page.with_file(
        "vectors.js",
        std::fs::read(repository("scenarios/experiments/vectors.js")).unwrap(),
    )
}

/// Runs `script` with a `gpu`, and a kernel `increment`.
fn run(script: &str, settings: &[(&str, &str)]) -> Ran {
    let html = format!(
        "<script src=vectors.js></script><script>vectors.open().then(async (gpu) => {{
        const increment = await gpu.kernel(`@group(0) @binding(0) var<storage, read_write> v: array<u32>;
            @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {{ v[id.x]++; }}`);
        {script} }})</script>"
    );
    run_page(&with_vectors(Page::from_memory("compute.html", html.as_bytes())), settings)
}

fn bytes(ran: &Ran, name: &str) -> Vec<u64> {
    ran.events(name).iter().map(|event| event.arg("bytes").unwrap().as_u64().unwrap()).collect()
}

#[test]
fn webgpu_behaves_as_in_chromium_on_both_paths() {
    let page = with_vectors(Page::open(&repository("tests/pages/webgpu.html"), None).unwrap());
    for path in PATHS {
        assert_eq!(run_page(&page, &[("render.path", path)]).console.last().unwrap(), "DONE");
    }
}

#[test]
fn ten_chained_kernels_take_one_upload_and_one_download() {
    let script = "const vector = gpu.vector(Uint32Array.of(1, 2, 3));
        for (let step = 0; step < 10; step++) increment(3, vector);
        console.log((await vector.read()).join());";
    let ran = run(script, &[]);
    assert_eq!(ran.console, ["11,12,13"]);
    assert_eq!([bytes(&ran, "UploadBuffer"), bytes(&ran, "DownloadBuffer")], [[12], [12]]);
    assert!(["vector upload", "vector download"].iter().all(|name| !ran.events(name).is_empty()));
}

#[test]
fn an_accelerated_canvas_reaches_a_kernel_without_leaving_the_gpu() {
    let script = "const context = new OffscreenCanvas(2, 1).getContext('2d');
        context.fillRect(0, 0, 1, 1);
        const pixels = gpu.fromCanvas(context.canvas);
        increment(2, pixels);
        console.log((await pixels.read()).join());";
    let ran = run(script, &[HARDWARE]);
    assert_eq!(ran.console, ["4278190081,1"]);
    assert_eq!(bytes(&ran, "CopyImageToTexture"), [8]);
    for name in ["GetImageData", "ReadPixels", "UploadImage", "UploadBuffer"] {
        assert!(ran.events(name).is_empty(), "{name}");
    }
}

#[test]
fn a_collection_frees_the_buffers_of_dead_vectors_alone() {
    let script = "const kept = gpu.zeros(Uint32Array, 5);
        (() => [kept, gpu.zeros(Uint32Array, 1000)].forEach((vector) => increment(1, vector)))();
        await new Promise((resolve) => setTimeout(resolve));
        console.timeStamp('before');
        gc();
        await new Promise((resolve) => setTimeout(resolve));
        console.log((await kept.read())[0]);";
    let ran = run(script, &[("gc.expose", "true")]);
    assert_eq!(
        (&ran.console[..], bytes(&ran, "BufferCollected")),
        (&["1".to_owned()][..], vec![4000])
    );
}

#[test]
fn dead_vectors_bring_on_their_own_collection() {
    let script =
        "for (let count = 0; count < 200; count++) increment(1, gpu.zeros(Uint32Array, 1 << 20));
        await gpu.finish();";
    let ran = run(script, &[]);
    assert!(ran.events("BufferCollected").len() >= 180);
}
