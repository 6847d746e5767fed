//! From the recording calls to Chrome's JSON. Tracing is process-wide, so this is one test.

use std::sync::atomic::AtomicU64;

use browserlab_trace::{self as trace, Category, Event, Phase, Reader, Stage, Timestamp, Value};

fn drain(reader: &mut Reader, ring: &[AtomicU64]) -> Vec<Event> {
    let mut events = Vec::new();
    reader.drain(ring, |event| events.push(event));
    events
}

fn names(events: &[Event]) -> Vec<&str> {
    events.iter().map(|event| &*event.name).collect()
}

#[test]
fn spans_nest_survive_overflow_and_export() {
    drop(trace::span(Category::Canvas, "BeforeStart", &[]));
    let ring: &[AtomicU64] = Vec::from_iter((0..1100).map(|_| AtomicU64::new(0))).leak();
    trace::start(ring);
    let mut reader = Reader::new(42);

    let outer = trace::span(Category::Timeline, "Outer", &[("data.url", "a\"b".into())]);
    drop(Stage::Convert.span(12));
    drop(outer);
    let events = drain(&mut reader, ring);
    assert_eq!(names(&events), ["Convert", "Outer"]);
    let (Some((Stage::Convert, inner)), Phase::Span { duration, self_time }) =
        (Stage::of(&events[0]), events[1].phase)
    else {
        panic!("both should be spans: {events:?}");
    };
    assert_eq!(self_time + inner, duration);

    let mut json = Vec::new();
    trace::write_chrome_json(&mut json, &events, 0).unwrap();
    let json: Value = serde_json::from_slice(&json).unwrap();
    let first = &json["traceEvents"][0];
    assert_eq!((&first["ph"], &first["pid"]), (&"X".into(), &42.into()));
    assert_eq!(first["args"]["data"]["url"], "a\"b");
    assert_eq!(json["traceEvents"][1]["args"]["bytes"], 12);

    let flooded = trace::span(Category::Canvas, "Flooded", &[]);
    (0..1000).for_each(|_| trace::instant(Category::Canvas, "Tick", &[]));
    drop(flooded);
    let events = drain(&mut reader, ring);
    assert_eq!(&*events.last().unwrap().name, "Flooded");
    assert_eq!(events.len() as u64 - 1 + Reader::dropped(ring), 1000);

    let _hung = trace::span(Category::Canvas, "Hung", &[]);
    let mut events = drain(&mut reader, ring);
    assert_eq!(events, []);
    reader.finish(Timestamp::now(), |event| events.push(event));
    assert_eq!(names(&events), ["Hung"]);
    assert_eq!(events[0].arg("unfinished"), Some(&true.into()));
}
