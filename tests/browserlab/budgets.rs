//! `run --budget` and `bench --baseline`.

use crate::support::Folder;

/// Its measures are given, not timed: 10, 20, ... 200 ms.
const PAGE: &str = "<script>for (let i = 1; i <= 20; i++) performance.measure('physics', { start: 0, duration: 10 * i })</script>";

fn judged(limits: &str, flags: &str, status: i32, expected: &str) {
    let folder =
        Folder::with(&[("p.html", PAGE), ("b.toml", &format!("format = 1\nlimits = [{limits}]"))]);
    folder.run(format!("run p.html --budget b.toml {flags}").trim_end()).expect(status, expected);
}

#[test]
fn each_kind_of_limit_holds_at_its_figure_and_breaks_below_it() {
    for (key, figure) in
        [("max_ms", 200), ("median_ms", 100), ("p95_ms", 190), ("total_ms", 2100), ("count", 20)]
    {
        judged(
            &format!("{{ measure = 'physics', {key} = {figure} }}"),
            "",
            0,
            &format!("kept    `physics` {key}: {figure}"),
        );
        judged(
            &format!("{{ measure = 'physics', {key} = {} }}", figure - 1),
            "",
            1,
            &format!("BROKEN  `physics` {key}"),
        );
    }
    judged(
        "{ span = 'EvaluateScript', count = 0 }",
        "--set clock=virtual",
        1,
        "the budget was broken",
    );
    judged("{ span = 'MajorGC', count = 0 }", "", 0, "kept");
}

#[test]
fn a_limit_that_cannot_be_checked_is_not_taken_for_kept() {
    judged(
        "{ measure = 'phisics', max_ms = 999 }",
        "",
        1,
        "never happened; did you mean `physics`?",
    );
    judged("{ span = 'physics', max_ms = 999 }", "", 1, "it is no `span` but a `measure`");
    judged("{ span = 'Layout' }", "", 2, "limit 1: it needs `max_ms`");
    judged("{ span = 'Layout', max = 1 }", "", 2, "unknown field `max`");
    judged("{ span = 'Layout', max_ms = 1 }", "--set clock=virtual", 2, "only `count`");
}

#[test]
fn a_baseline_fails_a_run_only_if_that_is_worse() {
    let folder = Folder::with(&[(
        "e.toml",
        "page = 'e.html'\nprotocol = { processes = 3 }\nvariants = [{ name = 'a' }]",
    )]);
    let bench = |sample: u32, flags: &str| {
        folder.write(
            "e.html",
            format!("<script>console.log('SAMPLE {sample}'), console.log('DONE')</script>"),
        );
        folder.run(&format!("bench e.toml {flags}"))
    };
    bench(10, "--out before").expect(0, "");
    let against = "--out now --baseline before/results.json";
    assert!(bench(10, against).expect(0, "").stdout.contains("0 worse and 0 better"));
    assert!(bench(9, against).expect(0, "").stdout.contains("0 worse and 1 better"));
    assert!(bench(11, against).expect(1, "regressed").stdout.contains("regressed: e a: 11.0 ms"));
    folder
        .run("bench cold-start --baseline before/results.json")
        .expect(2, "it has no results of `cold-start`");
}

#[test]
fn a_span_that_is_not_traced_cannot_keep_its_limit() {
    let files = [("p.html", "<p>Text"), ("b.toml", "limits = [{ span = 'Layout', count = 0 }]")];
    Folder::with(&files)
        .run("run p.html --budget b.toml --set trace.rendering=false")
        .expect(1, "`Layout` cannot be checked with trace.rendering off");
}
