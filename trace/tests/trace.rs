//! From the recording calls to Chrome's JSON. Tracing is process-wide, so this is one test.

use std::sync::atomic::AtomicU64;

use browserlab_trace::{
    self as trace, Event, Phase, Place, Reader, Stage, Timestamp, Value, events,
};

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
    drop(events::Paint.begin());
    let ring: &[AtomicU64] = Vec::from_iter((0..1100).map(|_| AtomicU64::new(0))).leak();
    trace::start(ring);
    let mut reader = Reader::new(42);

    let outer = events::EvaluateScript { file: "a\"b", line: 1 }.begin();
    drop(events::Convert { bytes: 12 }.begin());
    drop(outer);
    let events = drain(&mut reader, ring);
    assert_eq!(names(&events), ["Convert", "EvaluateScript"]);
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

    let flooded = events::HitTest.begin();
    (0..1000).for_each(|_| events::PageEnded.mark());
    drop(flooded);
    let events = drain(&mut reader, ring);
    assert_eq!(&*events.last().unwrap().name, "HitTest");
    assert_eq!(events.len() as u64 - 1 + Reader::dropped(ring), 1000);

    let _hung = events::RunTask.begin();
    let mut events = drain(&mut reader, ring);
    assert_eq!(events, []);
    reader.finish(Timestamp::now(), |event| events.push(event));
    assert_eq!(names(&events), ["RunTask"]);
    assert_eq!(events[0].arg("unfinished"), Some(&true.into()));
}

#[test]
fn a_typed_event_comes_back_from_a_file_and_a_mark_of_its_name_is_not_one() {
    let called_by = Some(Place::new("http://a.test:8/b.js", 3, 7));
    let read = events::GetImageData { backend: events::ACCELERATED, bytes: 4, called_by };
    let event = read.to_event(1, Phase::Instant);
    assert_eq!(event.text("calledBy"), Some("http://a.test:8/b.js:3"));
    let mark = Event { category: trace::Category::UserTiming, ..event.clone() };

    let mut json = Vec::new();
    trace::write_chrome_json(&mut json, &[mark, event], 0).unwrap();
    let saved = trace::read_chrome_json(&json[..]).unwrap();
    assert_eq!(
        Vec::from_iter(saved.events.iter().filter_map(events::Typed::of)),
        [events::Typed::GetImageData(read)]
    );
}
