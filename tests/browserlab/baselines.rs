//! `bench --baseline`. The pages log given figures, so nothing depends on a timing.

use serde_json::json;

use crate::support::{Finished, Folder};

const AGAINST: &str = "--out now --baseline before/results.json";

fn experiment(folder: &Folder, place: &str, keys: &str, logged: &str) {
    let toml = format!(
        "page = 'e.html'\nprotocol = {{ processes = 3 }}\nvariants = [{{ name = 'a' }}]\n{keys}"
    );
    folder.write(&format!("{place}e.toml"), toml);
    let page = format!(
        "<script>const n = new URLSearchParams(location.search).get('n'); console.log({logged}), console.log('DONE')</script>"
    );
    folder.write(&format!("{place}e.html"), page);
}

/// Records `before`, and then judges `now` against it. Each has further keys, and what its page logs.
fn judged(before: (&str, &str), now: (&str, &str)) -> Finished {
    let folder = Folder::with(&[]);
    experiment(&folder, "", before.0, before.1);
    folder.run("bench e.toml --out before").expect(0, "");
    experiment(&folder, "", now.0, now.1);
    folder.run(&format!("bench e.toml {AGAINST}"))
}

#[test]
fn only_a_figure_that_is_worse_fails() {
    let against_ten =
        |sample: u32| judged(("", "'SAMPLE 10'"), ("", &format!("'SAMPLE {sample}'")));
    assert!(against_ten(10).expect(0, "").stdout.contains("0 worse and 0 better"));
    assert!(against_ten(9).expect(0, "").stdout.contains("0 worse and 1 better"));
    assert!(against_ten(11).expect(1, "regressed").stdout.contains("regressed: e a: 11.0 ms"));
    judged(("", "'SAMPLE 0'"), ("", "'SAMPLE 1'")).expect(1, "regressed");
}

#[test]
fn the_ratio_decides_and_says_what_it_could_have_missed() {
    let folder = Folder::with(&[]);
    experiment(&folder, "", "", "'SAMPLE 15'");
    folder.run("bench e.toml --out before").expect(0, "");
    let against = |samples: [f64; 5]| {
        let mut results = folder.json("before/results.json");
        let row = &mut results["experiments"][0]["rows"][0];
        // The row's own interval holds today's figure.
        (row["samples"], row["median"], row["ci95"]) =
            (json!(samples), json!(samples[2]), json!([6, 16]));
        folder.write("before/results.json", results.to_string());
        folder.run(&format!("bench e.toml {AGAINST}"))
    };
    against([8.0, 9.0, 10.0, 11.0, 12.0]).expect(1, "regressed");
    let stdout = against([12.0, 13.5, 15.0, 16.5, 18.0]).expect(0, "").stdout;
    assert!(stdout.contains("could have missed a regression of up to 23%, at e a."), "{stdout}");
}

#[test]
fn a_unit_that_is_no_cost_needs_its_direction() {
    let (fps, higher) = ("unit = 'fps'", "unit = 'fps'\nbetter = 'higher'");
    judged((fps, "'SAMPLE 60'"), (fps, "'SAMPLE 20'")).expect(1, "add `better = \"higher\"`");
    judged((fps, "'SAMPLE 60'"), (higher, "'SAMPLE 20'")).expect(1, "regressed");
    judged((higher, "'SAMPLE 20'"), (higher, "'SAMPLE 60'")).expect(0, "");
}

#[test]
fn a_point_that_has_gone_fails_unless_a_flag_left_it_out() {
    let before = ("params = { n = [1, 2] }", "'SAMPLE 1'");
    let skipped = judged(before, (before.0, "n == 2 ? 'SKIP too slow' : 'SAMPLE 1'"));
    assert!(skipped.expect(1, "has gone").stdout.contains("gone: e a n=2"));
    judged(before, ("params = { n = 1 }", before.1)).expect(1, "has gone");
    judged(before, ("params = { n = [1, 2] }\nfull_above = { n = 1 }", before.1)).expect(0, "");
}

#[test]
fn experiments_with_one_file_name_are_kept_apart() {
    let folder = Folder::with(&[]);
    experiment(&folder, "a/", "", "'SAMPLE 1'");
    experiment(&folder, "b/", "", "'SAMPLE 10'");
    folder.run("bench b/e.toml a/e.toml --out before").expect(0, "");
    folder.run(&format!("bench a/e.toml b/e.toml {AGAINST}")).expect(0, "");
    experiment(&folder, "a/", "", "'SAMPLE 5'");
    folder.run(&format!("bench b/e.toml {AGAINST}")).expect(0, "");
    folder.run(&format!("bench a/e.toml {AGAINST}")).expect(1, "regressed");
    folder.run("bench b/e.toml --out only-b").expect(0, "");
    folder
        .run("bench a/e.toml --baseline only-b/results.json")
        .expect(2, "it has no results of `e`");
    std::fs::rename(folder.path("b"), folder.path("moved")).unwrap();
    folder.run("bench moved/e.toml --baseline only-b/results.json").expect(0, "");
    folder
        .run(&format!("bench cold-start {AGAINST}"))
        .expect(2, "it has no results of `cold-start`");
}
