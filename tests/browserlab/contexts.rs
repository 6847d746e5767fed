//! The limit on WebGL contexts.

use browserlab_protocol::{Eviction, Preset};

use crate::heap::figures;
use crate::support::{Folder, Ran, adapter, run_script};

const MAKE: &str = "const make = (side = 64) => Object.assign(document.createElement('canvas'), { width: side, height: side }).getContext('webgl');
    const times = (count, action) => { for (let done = 0; done < count; done++) action() };";

fn run(script: &str, settings: &[(&str, &str)]) -> Ran {
    adapter();
    run_script(&format!("{MAKE}\n{script}"), settings)
}

fn evicted(ran: &Ran) -> Vec<u64> {
    figures(ran, "WebGLContextEvicted", "context")
}

#[test]
fn forty_small_contexts_evict_twenty_four_unless_something_cures_it() {
    let dropped = run("times(40, make)", &[]);
    assert_eq!(evicted(&dropped), Vec::from_iter(1..=24));
    assert!(dropped.recording.summary.collections.evicted.iter().all(|one| !one.was_reachable));
    for (script, settings) in [
        ("times(40, () => make(512))", &[][..]),
        ("times(40, () => { make(), gc() })", &[("gc.expose", "true")]),
        ("times(40, make)", &[("webgl.collect_before_evict", "true")]),
        ("times(40, make)", &[("webgl.collect_before_evict", "true"), ("gc.mirror", "true")]),
        ("times(40, () => make().getExtension('WEBGL_lose_context').loseContext())", &[]),
    ] {
        assert_eq!(evicted(&run(script, settings)), [0; 0], "{script} {settings:?}");
    }
    let uncounted = run("times(18, () => make(512))", &[("gc.count_external_memory", "false")]);
    assert_eq!(evicted(&uncounted), [1, 2]);
}

#[test]
fn a_scavenge_frees_no_slot() {
    let script = "times(16, make), times(20000, () => [{}]), make()";
    let ran = run(script, &[("gc.mirror", "true"), ("gc.nursery_kib", "256")]);
    assert!(!ran.events("MinorGC").is_empty() && evicted(&ran) == [1]);
}

#[test]
fn the_victim_is_the_least_recently_flushed_or_the_oldest() {
    let script = "const all = []; times(16, () => all.push(make())); all[0].flush(), make();
        console.log(all.findIndex((gl) => gl.isContextLost()))";
    assert_eq!(run(script, &[]).console, ["1"]);
    assert_eq!(Preset::Chrome2014.config().webgl_eviction, Eviction::LeastRecentlyFlushed);
    assert_eq!(run(script, &[("webgl.eviction", "oldest")]).console, ["0"]);
}

#[test]
fn an_evicted_context_comes_back_only_if_it_asked_to_and_another_is_collected() {
    let script = "const [asks, silent] = [make(), make()];
        asks.canvas.addEventListener('webglcontextlost', (event) => event.preventDefault());
        asks.canvas.addEventListener('webglcontextrestored', () => {
            const bytes = new Uint8Array(4);
            asks.clearColor(0, 1, 0, 1), asks.clear(asks.COLOR_BUFFER_BIT), asks.readPixels(63, 63, 1, 1, asks.RGBA, asks.UNSIGNED_BYTE, bytes);
            console.log('restored', bytes.join(), silent.isContextLost());
        });
        times(16, make);
        setTimeout(() => { console.log('lost', asks.isContextLost()), gc() }, 50)";
    assert_eq!(
        run(script, &[("gc.expose", "true")]).console,
        ["lost true", "restored 0,255,0,255 true"]
    );
}

#[test]
fn run_warns_as_chrome_does_and_explains_each_eviction() {
    adapter();
    let page = format!(
        "<script>{}\nconst kept = document.createElement('canvas').getContext('webgl');\ntimes(17, make)</script>",
        MAKE.replace('\n', "")
    );
    let stderr = Folder::with(&[("p.html", &page)]).run("run p.html").expect(0, "").stderr;
    assert_eq!(
        stderr
            .matches("WARNING: Too many active WebGL contexts. Oldest context will be lost.")
            .count(),
        2
    );
    assert!(
        stderr.contains("WebGL context 1, made at p.html:2; it was still reachable"),
        "{stderr}"
    );
    assert!(
        stderr.contains("WebGL context 2, made at p.html:1; it was no longer reachable"),
        "{stderr}"
    );
}
