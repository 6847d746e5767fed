//! The virtual clock, and throttled loading.

use crate::support::{Folder, having, run_script};

const VIRTUAL: (&str, &str) = ("clock", "virtual");

#[test]
fn two_virtual_runs_log_the_same_lines() {
    let page = "<script async src=a.js></script><img src=missing.png onerror=note(`image`)><script>
        function note(what) { console.log(what, performance.now(), Date.now(), Math.random()); }
        console.time('all');
        setInterval(note, 7, 'timer');
        (function frame() { note('frame'); requestAnimationFrame(frame); })();
        setTimeout(() => console.timeEnd('all'), 500);</script>";
    let folder = Folder::with(&[("page.html", page), ("a.js", "note('async')")]);
    let [first, second] = ["none", "wifi"].map(|profile| {
        folder
            .run(&format!(
                "run page.html --duration 2 --set clock=virtual --set network.profile={profile}"
            ))
            .expect(0, "nothing was timed")
    });
    assert_eq!(first.stdout, second.stdout);
    assert_eq!(
        ["frame", "async", "image", "all: 500."].map(|line| first.stdout.matches(line).count()),
        [121, 1, 1, 1]
    );
    assert!(!first.stderr.contains("Measured"));
}

#[test]
fn a_virtual_clock_skips_waits_and_lets_a_polling_loop_end() {
    let script = "setTimeout(() => {
            for (const end = Date.now() + 50; Date.now() < end;);
            console.log(new Date().toISOString());
        }, 200_000)";
    assert_eq!(run_script(script, &[VIRTUAL]).console, ["2020-01-01T00:03:20.050Z"]);
}

#[test]
fn nothing_is_measured_under_a_virtual_clock() {
    let folder = Folder::with(&[("page.html", "")]);
    for arguments in ["bench --set clock=virtual", "compare page.html --vary clock=real,virtual"] {
        folder.run(arguments).expect(2, "nothing can be measured");
    }
}

#[test]
fn a_throttled_load_arrives_after_one_that_needs_no_network() {
    let script = "for (const src of ['harness.js', 'data:,']) Object.assign(new Image(), { src }).onerror = () => console.log(src)";
    assert_eq!(run_script(script, &[]).console, ["harness.js", "data:,"]);
    assert_eq!(
        run_script(script, &[("network.profile", "edge")]).console,
        ["data:,", "harness.js"]
    );
}

#[test]
fn compare_reports_idle_time_too() {
    let folder = Folder::with(&[("page.html", "")]);
    folder
        .run("compare page.html --vary network.profile=none,wifi --processes 3 --out out")
        .expect(0, "");
    let differences = &folder.json("out/results.json")["experiments"][0]["differences"];
    assert_eq!(
        having(differences, &[("of", "network.profile=wifi"), ("metric", "wallTime")]).len(),
        1
    );
}
