//! Turns, and more rounds for an undecided claim.

use serde_json::Value;

use crate::support::{Folder, having};

fn outcome(keys: &str, script: &str) -> Value {
    let folder = Folder::with(&[
        ("e.toml", &format!("page = 'p.html'\n{keys}")),
        ("p.html", &format!("<script src=/browserlab.js></script><script>{script}</script>")),
    ]);
    folder.run("bench e.toml --out out").expect(0, "");
    folder.json("out/results.json")["experiments"][0].take()
}

fn samples(outcome: &Value, variant: &str, metric: &str) -> Vec<f64> {
    let row = having(&outcome["rows"], &[("variant", variant), ("metric", metric)])[0];
    serde_json::from_value(row["samples"].clone()).unwrap()
}

#[test]
fn the_processes_of_a_round_take_turns() {
    let outcome = outcome(
        "protocol = { processes = 3 }\nfigures = { first = '', last = '' }\nvariants = [{ name = 'a' }, { name = 'b' }]",
        "(async () => {
            for (const name of ['first', 'last']) {
                await browserlab.turn();
                console.log('FIGURE', name, performance.timeOrigin + performance.now());
                console.log('SAMPLE 1');
            }
            await browserlab.done();
        })()",
    );
    let moments = |figure| ["a", "b", "control"].map(|variant| samples(&outcome, variant, figure));
    let (firsts, lasts) = (moments("figure.first"), moments("figure.last"));
    for round in 0..3 {
        let is_before_all_lasts =
            |first: &Vec<f64>| lasts.iter().all(|last| first[round] < last[round]);
        assert!(firsts.iter().all(is_before_all_lasts), "{firsts:?} {lasts:?}");
    }
    assert!(outcome["method"].as_str().unwrap().contains("took turns"));
}

#[test]
fn measure_awaits_a_promise() {
    let outcome = outcome(
        "protocol = { processes = 3, runs = 2, calls = 3 }\nfigures = { overlaps = '' }\nvariants = [{ name = 'a' }]",
        "let pending = 0;
        browserlab.measure(() => {
            console.log('FIGURE overlaps', pending++);
            return new Promise((resolve) => setTimeout(resolve, 5)).then(() => pending--);
        })",
    );
    assert_eq!(samples(&outcome, "a", "figure.overlaps"), [0.0; 3]);
    assert_eq!(samples(&outcome, "a", "stage.await").len(), 3);
}

#[test]
fn skip_alone_ends_a_page() {
    for (line, keys) in [("SKIP too slow", ""), ("SKIP", "measure = 'spans'\nspans = ['Layout']")] {
        let outcome = outcome(
            &format!("params = {{ n = [1, 2] }}\nprotocol = {{ processes = 3, calls = 1 }}\nvariants = [{{ name = 'a' }}]\n{keys}"),
            &format!("setInterval(() => {{}}, 1000); console.log('SKIPPED is another word');
                browserlab.params.get('n') == 2 ? console.log('{line}') : browserlab.measure(() => {{}})"),
        );
        assert!(outcome["warnings"].to_string().contains("`a` has no figure at n=2"), "{outcome}");
    }
}

#[test]
fn only_an_undecided_claim_gets_more_rounds() {
    // Three of these samples cannot tell 1.3 from 1, but a few dozen can.
    let keys = "protocol = { processes = 3, time_s = 600 }
        variants = [{ name = 'a' }, { name = 'b', params = { k = 1.3 } }, { name = 'c', params = { k = 1e9 } }]
        claims = [
            { text = 'narrow', ratio = { of = 'b', to = 'a' }, at_least = 1.05, at_most = 1.6 },
            { text = 'plain', ratio = { of = 'c', to = 'a' }, at_least = 1 },
        ]";
    let script = "console.log('SAMPLE', (browserlab.params.get('k') ?? 1) * (1 + Math.random() / 2)), console.log('DONE')";
    // One time in some hundreds, three samples are close enough together by chance.
    let mut tries = (0..3).map(|_| outcome(keys, script));
    let outcome = tries.find(|outcome| samples(outcome, "b", "time").len() > 3).unwrap();
    assert_ne!(outcome["claims"][0]["verdict"], "inconclusive");
    assert_eq!(samples(&outcome, "a", "time").len(), samples(&outcome, "b", "time").len());
    assert_eq!(samples(&outcome, "c", "time").len(), 3);
    assert_eq!(outcome["warnings"], serde_json::json!([]));
}
