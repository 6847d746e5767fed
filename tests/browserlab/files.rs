//! Files as people and other programs save them.

use browserlab_scenarios::{read_text, read_trace};
use browserlab_trace::{Event, Phase};

use crate::support::{Folder, repository};

/// Each span's name, and the milliseconds that it took in all and by itself.
fn spans_of(name: &str) -> Vec<String> {
    let mut events = read_trace(&repository(&format!("tests/traces/{name}.json"))).unwrap().events;
    events.sort_by_key(|event| event.start);
    let describe = |event: Event| match event.phase {
        Phase::Span { duration, self_time } => {
            format!("{} {} {}", event.name, duration.as_millis(), self_time.as_millis())
        }
        phase => panic!("{phase:?}"),
    };
    events.into_iter().map(describe).collect()
}

#[test]
fn untidy_traces_read_as_their_writers_meant() {
    assert_eq!(spans_of("unsorted-pairs"), ["outer 10 8", "inner 2 2", "late 6 6", "last 1 1"]);
    assert_eq!(spans_of("string-times"), ["outer 9 7", "inner 2 2"]);
    assert_eq!(spans_of("bad-bytes-in-name"), ["outer \u{fffd} 9 7", "größe 2 2"]);
}

#[test]
fn a_typed_file_that_is_not_text_is_refused_with_its_line() {
    let folder = Folder::with(&[("p.html", "")]);
    folder.write("b.toml", b"\r\n# gr\xf6\xdfe\r\n");
    for command in ["run p.html --budget b.toml", "bench b.toml"] {
        folder.run(command).expect(2, "b.toml: line 2 is not valid text");
    }
    folder.write("b.toml", "\u{feff}größe\r\n");
    assert_eq!(read_text(&folder.path("b.toml")).unwrap(), "größe\n");
}
