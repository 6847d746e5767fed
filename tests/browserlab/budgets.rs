//! `run --budget`.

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
    judged("{ measure = 'render', max_ms = 9, count = 5 }", "", 1, "`render` never happened");
    judged("{ span = 'Layout' }", "", 2, "limit 1: it needs `max_ms`");
    judged("{ span = 'Layout', max = 1 }", "", 2, "unknown field `max`");
    judged("{ span = 'Layout', max_ms = 1 }", "--set clock=virtual", 2, "only `count`");
}

#[test]
fn a_name_that_cannot_match_is_refused_with_the_nearest() {
    judged("{ span = 'layout', count = 10 }", "", 1, "no such span; did you mean `Layout`?");
    judged("{ span = 'getImageData', count = 0 }", "", 1, "did you mean `GetImageData`?");
    judged("{ measure = 'Layout', count = 1 }", "", 1, "it is no `measure` but a `span`");
    judged("{ measure = 'phisics', count = 99 }", "", 1, "did you mean `physics`?");
    judged("{ measure = 'physics-retry', count = 0 }", "", 0, "kept");
}

#[test]
fn instants_are_counted_but_have_no_time() {
    judged("{ span = 'MarkLoad', count = 0 }", "", 1, "BROKEN  `MarkLoad` count: 1, 0 allowed");
    judged("{ span = 'MarkLoad', max_ms = 9 }", "", 1, "only its `count` can be limited");
}

#[test]
fn an_open_timing_or_a_page_that_was_cut_off_breaks_a_budget() {
    let limits = "limits = [{ measure = 'job', count = 9 }]";
    for (script, flags, status, expected) in [
        ("console.time('job')", "--duration 9", 1, "BROKEN  `job` was still being timed"),
        (
            "setTimeout(() => {}, 6e4)",
            "--duration 0",
            1,
            "BROKEN  the page was cut off by --duration",
        ),
        ("for (;;);", "--timeout 1", 124, "BROKEN  the page was cut off: timed out"),
    ] {
        let page =
            format!("<script>console.time('job'), console.timeEnd('job'); {script}</script>");
        let folder = Folder::with(&[("p.html", &page), ("b.toml", limits)]);
        folder.run(&format!("run p.html --budget b.toml {flags}")).expect(status, expected);
    }
}

#[test]
fn a_span_that_is_not_traced_cannot_keep_its_limit() {
    let files = [("p.html", "<p>Text"), ("b.toml", "limits = [{ span = 'Layout', count = 0 }]")];
    Folder::with(&files)
        .run("run p.html --budget b.toml --set trace.rendering=false")
        .expect(1, "`Layout` cannot be checked with trace.rendering off");
}
