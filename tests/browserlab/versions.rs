//! Versions of a page against each other. Each page states its own time, so nothing here is timed.

use crate::support::{Folder, having};

/// Measures `work` twice, each time for half of the `ms` in its query.
const STATED: &str = "<script>const duration = new URLSearchParams(location.search).get('ms') / 2;
    for (const start of [0, 0]) performance.measure('work', { start, duration });
    console.time('open')</script>";

fn gate(folder: &Folder, pages: &str, flags: &str) -> crate::support::Finished {
    folder.run(&format!("compare {pages} --processes 3 --out out {flags}"))
}

#[test]
fn a_gate_passes_within_its_allowance_and_fails_beyond_it() {
    let folder = Folder::with(&[("p.html", STATED)]);
    let flags = "--measure work --fail-if-slower 10";
    let kept = gate(&folder, "p.html?ms=100 p.html?ms=109 p.html?ms=50", flags).expect(0, "");
    assert!(kept.stdout.contains("kept       `p.html?ms=109` takes 1.09 times"), "{}", kept.stdout);
    let rows = crate::bench::rows(&folder);
    assert_eq!(
        having(&rows, &[("variant", "p.html?ms=50"), ("metric", "total")])[0]["median"],
        50.0
    );

    let broken =
        gate(&folder, "p.html?ms=100 p.html?ms=50 p.html?ms=111", flags).expect(1, "slower than");
    assert!(broken.stdout.contains("BROKEN     `p.html?ms=111`"), "{}", broken.stdout);
}

#[test]
fn a_gate_that_cannot_decide_says_so() {
    let folder = Folder::with(&[("p.html", STATED)]);
    let flags = "--measure work --fail-if-slower 10 --time-limit 0";
    gate(&folder, "p.html?ms=100 p.html?ms=0", flags).expect(3, "undecided");
}

#[test]
fn a_gate_never_passes_on_work_that_it_has_not_seen() {
    let folder = Folder::with(&[
        ("p.html", STATED),
        ("busy.html", "<script>setInterval(() => {}, 1)</script>"),
        ("throws.html", "<script>null.x</script>"),
        ("typo.html", "<script src=typo.js></script>"),
    ]);
    for (pages, flags, status, message) in [
        ("p.html p.html", "--measure wrok", 1, "did you mean `work`"),
        ("p.html p.html", "--measure open", 1, "never ended"),
        ("p.html busy.html", "--duration 1", 1, "busy.html cannot be judged: it was still busy"),
        ("p.html p.html", "--set trace.rendering=false", 1, "a layer of its trace is off"),
        ("p.html throws.html", "--duration 1", 1, "throws.html: "),
        ("p.html typo.html", "--duration 1", 1, "/typo.js fails to load"),
        ("p.html absent.html", "--duration 1", 2, "absent.html"),
        ("p.html", "--duration 1", 2, "two or more pages"),
        ("p.html p.html", "--vary tiles.size=64,128", 2, "cannot be used with"),
    ] {
        gate(&folder, pages, &format!("--fail-if-slower 10000 {flags}")).expect(status, message);
    }
}

#[test]
fn a_finding_that_comes_or_goes_is_named() {
    let page = |step| format!("<p id=p>x</p><script>for (let i = 0; i < 9; i++) {step}</script>");
    let folder = Folder::with(&[
        ("old/index.html", &page("p.style.width = p.offsetWidth - 1 + 'px'")),
        ("new/index.html", &page("p.style.width = i + 'px'")),
    ]);
    let finding = "index.html:1:68: 9 layouts were forced in a loop";
    for (pages, change) in [
        (
            "old/index.html new/index.html",
            "`new/index.html` no longer has this finding of `old/index.html`",
        ),
        ("new/index.html old/index.html", "`old/index.html` has a new finding"),
    ] {
        gate(&folder, pages, "--duration 5").expect(0, "");
        let findings = folder.json("out/results.json")["experiments"][0]["findings"].to_string();
        assert!(findings.contains(&format!("{change}: {finding}")), "{findings}");
    }
}

#[test]
fn a_variant_of_an_experiment_may_have_its_own_page() {
    let page =
        |sample| format!("<script>console.log('SAMPLE {sample}'); console.log('DONE')</script>");
    let toml = "page = 'a.html'\nprotocol = { processes = 3 }\nvariants = [{ name = 'a' }, { name = 'b', page = 'new/b.html' }]";
    let folder = Folder::with(&[("e.toml", toml), ("a.html", &page(2))]);
    folder.run("bench e.toml --out out").expect(2, "new/b.html");
    folder.write("new/b.html", page(5));
    folder.run("bench e.toml --out out").expect(0, "");
    let rows = crate::bench::rows(&folder);
    let medians =
        having(&rows, &[("metric", "time")]).into_iter().map(|row| row["median"].as_f64().unwrap());
    assert_eq!(Vec::from_iter(medians), [2.0, 5.0, 2.0]);
}

#[test]
fn a_file_may_carry_a_query_and_a_fragment() {
    let page = "<script>console.log(location.search + location.hash)</script>";
    let folder = Folder::with(&[("p.html", page), ("is#1?.html", page)]);
    assert_eq!(
        folder.run("run p.html?to=http://a/b#end").expect(0, "").stdout,
        "?to=http://a/b#end\n"
    );
    assert_eq!(folder.run("run is#1?.html").expect(0, "").stdout, "\n");
    assert_eq!(folder.run("run is#1?.html#x").expect(0, "").stdout, "#x\n");
    folder.run("run p.html?a --json p.html").expect(2, "the page");
}
