use serde_json::json;

use super::*;

fn spans(json: &str) -> Vec<(String, u128, u128)> {
    let micros = |event: Event| match event.phase {
        Phase::Span { duration, self_time } => {
            Some((event.name.to_string(), duration.as_micros(), self_time.as_micros()))
        }
        _ => None,
    };
    read_chrome_json(json.as_bytes()).unwrap().events.into_iter().filter_map(micros).collect()
}

#[test]
fn pairs_become_spans_and_children_are_charged_to_their_parent() {
    let json = r#"[{"ph":"B","name":"a","ts":0,"pid":"p"}, {"ph":"X","name":"b","ts":2,"dur":3,"pid":"p"},
            {"ph":"X","name":"elsewhere","ts":2,"dur":3,"pid":7}, {"ph":"E","ts":10,"pid":"p"},
            {"ph":"P","name":"sample"}, {"ph":"B","name":"cut","ts":8},"#;
    let expected = [("b", 3, 3), ("elsewhere", 3, 3), ("cut", 2, 2), ("a", 10, 7)];
    assert_eq!(spans(json), expected.map(|(name, all, own)| (name.into(), all, own)));
}

#[test]
fn pairs_in_any_order_give_the_same_spans() {
    let mut edges = [("a", 0, 10), ("b", 0, 4), ("c", 4, 10), ("a", 5, 7), ("d", 10, 12)]
        .map(|(name, begin, end)| [("B", name, begin), ("E", name, end)])
        .concat();
    let expected = [("a", 2, 2), ("a", 10, 0), ("b", 4, 4), ("c", 6, 4), ("d", 2, 2)];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        random.shuffle(&mut edges);
        let entries =
            edges.iter().map(|(ph, name, ts)| json!({ "ph": ph, "name": name, "ts": ts }));
        let mut found = spans(&Value::from_iter(entries).to_string());
        found.sort();
        assert_eq!(found, expected.map(|(name, all, own)| (name.into(), all, own)), "{edges:?}");
    }
}

#[test]
fn ends_with_no_name_are_sorted_too() {
    let json = r#"[{"ph":"B","name":"second","ts":4}, {"ph":"B","name":"brief","ts":6}, {"ph":"E","ts":6},
            {"ph":"E","ts":10}, {"ph":"B","name":"first","ts":0}, {"ph":"E","ts":4}]"#;
    let expected = [("first", 4, 4), ("second", 6, 6), ("brief", 0, 0)];
    assert_eq!(spans(json), expected.map(|(name, all, own)| (name.into(), all, own)));
}

#[test]
fn async_spans_that_share_an_id_are_all_kept() {
    let edges = [
        ("b", "outer", 0),
        ("b", "inner", 1),
        ("b", "inner", 2),
        ("e", "inner", 3),
        ("b", "late", 4),
        ("e", "inner", 5),
        ("e", "outer", 6),
        ("e", "late", 7),
        ("b", "cut", 7),
        ("n", "", 9),
    ];
    let entries =
        edges.map(|(ph, name, ts)| json!({ "ph": ph, "name": name, "ts": ts, "id": "0x1" }));
    let events = read_chrome_json(json!(entries).to_string().as_bytes()).unwrap().events;
    let find = |phase| events.iter().find(|event| event.phase == phase).unwrap();
    let found = [1, 2, 3, 4, 5].map(|id| {
        let (begin, end) = (find(Phase::AsyncBegin(id)), find(Phase::AsyncEnd(id)));
        (&*begin.name, (end.start - begin.start).as_micros())
    });
    assert_eq!(found, [("outer", 6), ("inner", 4), ("inner", 1), ("late", 3), ("cut", 2)]);
}

#[test]
fn an_odd_field_costs_one_event_at_most() {
    let json = r#"{"traceEvents": [null, {"ph":"X","name":7,"cat":["a"],"ts":" 1.5","dur":"2","pid":"1"},
            {"ph":"X","name":"\ud83d \ude00 \ud83d\ude00 \\ud83d NaN,]","ts":2,"dur":1,"pid":1,"args":{"a":NaN,"b":-Infinity,}},
            {"ph":"X","name":"twice","name":"a	tab","ts":10,"dur":0,"tid":1.0,"args":"none"}, {"ph":"X","name":"no length","ts":1,"dur":NaN},
            {"ph":"X","name":"no time","ts":"soon"}, ]}"#;
    let expected = [("7", 2, 1), ("\u{fffd} \u{fffd} 😀 \\ud83d NaN,]", 1, 1), ("a\ttab", 0, 0)];
    assert_eq!(spans(json), expected.map(|(name, all, own)| (name.into(), all, own)));
    assert_eq!(read_chrome_json(json.as_bytes()).unwrap().dropped, 2);
    assert_eq!(read_chrome_json(json.as_bytes()).unwrap().events[2].tid, 1);
}

#[test]
fn spans_before_zero_stay_apart() {
    let json =
        r#"[{"ph":"X","name":"a","ts":-100,"dur":50}, {"ph":"X","name":"b","ts":-40,"dur":30}]"#;
    assert_eq!(spans(json), [("a".into(), 50, 50), ("b".into(), 30, 30)]);
}

#[test]
fn what_is_no_trace_is_refused_with_its_cause() {
    for (json, cause) in [
        (r#"{"name": "x"}"#, "traceEvents"),
        (r#"{"traceEvents": [{"ph":"X""#, "EOF"),
        ("[1]", "a trace event"),
        (r#"{"traceEvents":[],"metadata":{"source":"browserlab","format":2}}"#, "format is 2"),
    ] {
        let error = read_chrome_json(json.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn text_is_mended_wherever_a_chunk_of_it_ends() {
    let entry = r#"{"ph":"X","name":"\ud83d\ude00\ud83d \"NaN,]","ts":1,"dur":0,"args":{"a":-Infinity,  }},"#;
    for padding in 65_440..65_550 {
        let json =
            format!("[{{\"cat\":\"{}\"}},{entry}{}]", "x".repeat(padding), " ".repeat(70_000));
        assert_eq!(spans(&json), [("😀\u{fffd} \"NaN,]".into(), 0, 0)], "{padding}");
    }
}
