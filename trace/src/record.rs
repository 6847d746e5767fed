//! What a writer puts in the ring, and its encoding as 64-bit words.
//!
//! The encoding is by hand because it is the cost of a span: reading the clock twice takes half of
//! the 100 ns that one may cost, and a general serialiser took more than the other half.

use std::time::Duration;

use crate::{Arg, Category, Event, Phase, Timestamp, Value};

/// Long text (a `data:` URL, say) is cut, so that one event cannot fill the ring.
const MAX_TEXT_BYTES: usize = 1024;

/// A span is written as two records, so that a hang or a crash shows what was running.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Begin,
    End,
    Whole(Phase),
}

/// An event that borrows its text.
pub(crate) struct Record<'a> {
    pub(crate) kind: Kind,
    pub(crate) tid: u32,
    pub(crate) at: Timestamp,
    pub(crate) category: Category,
    pub(crate) name: &'a str,
    pub(crate) args: &'a [(&'a str, Arg<'a>)],
}

impl Record<'_> {
    #[inline]
    pub(crate) fn encode(&self, put: &mut impl FnMut(u64)) {
        let (tag, payload) = match self.kind {
            Kind::Begin => (0, 0),
            Kind::End => (1, 0),
            Kind::Whole(Phase::Span { duration, .. }) => (2, duration.as_nanos() as u64),
            Kind::Whole(Phase::Instant) => (3, 0),
            Kind::Whole(Phase::FlowStart(id)) => (4, id),
            Kind::Whole(Phase::FlowEnd(id)) => (5, id),
            Kind::Whole(Phase::AsyncBegin(id)) => (6, id),
            Kind::Whole(Phase::AsyncEnd(id)) => (7, id),
            Kind::Whole(Phase::Metadata) => (8, 0),
        };
        put(tag | (self.category as u64) << 8 | u64::from(self.tid) << 32);
        put(self.at.0);
        put(payload);
        encode_text(self.name, put);
        for &(key, arg) in self.args {
            encode_text(key, put);
            match arg {
                Arg::Count(count) => [0, count].into_iter().for_each(&mut *put),
                Arg::Flag(flag) => put(1 + u64::from(flag)),
                Arg::Text(text) => {
                    put(3);
                    encode_text(text, put);
                }
            }
        }
    }
}

#[inline]
fn encode_text(text: &str, put: &mut impl FnMut(u64)) {
    let bytes = &text.as_bytes()[..text.floor_char_boundary(MAX_TEXT_BYTES)];
    let (words, rest) = bytes.as_chunks();
    put(bytes.len() as u64);
    words.iter().for_each(|word| put(u64::from_le_bytes(*word)));
    put(rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)));
}

/// Reads a record of process `pid`, or `None` if it is malformed. `share` interns names.
pub(crate) fn decode(
    mut words: &[[u8; 8]],
    pid: u32,
    mut share: impl FnMut(&str) -> std::sync::Arc<str>,
) -> Option<(Kind, Event)> {
    let words = &mut words;
    let (head, start, payload) =
        (take_word(words)?, Timestamp(take_word(words)?), take_word(words)?);
    let duration = Duration::from_nanos(payload);
    let kind = match head as u8 {
        0 => Kind::Begin,
        1 => Kind::End,
        2 => Kind::Whole(Phase::Span { duration, self_time: duration }),
        3 => Kind::Whole(Phase::Instant),
        4 => Kind::Whole(Phase::FlowStart(payload)),
        5 => Kind::Whole(Phase::FlowEnd(payload)),
        6 => Kind::Whole(Phase::AsyncBegin(payload)),
        7 => Kind::Whole(Phase::AsyncEnd(payload)),
        8 => Kind::Whole(Phase::Metadata),
        _ => return None,
    };
    let category =
        Category::ALL.into_iter().find(|&category| category as u8 == (head >> 8) as u8)?;
    let (name, mut args) = (share(take_text(words)?), Vec::new());
    while !words.is_empty() {
        let key = share(take_text(words)?);
        let value = match take_word(words)? {
            0 => Value::from(take_word(words)?),
            flag @ (1 | 2) => Value::from(flag == 2),
            _ => Value::from(take_text(words)?),
        };
        args.push((key, value));
    }
    let phase = if let Kind::Whole(phase) = kind { phase } else { Phase::Instant };
    Some((kind, Event { name, category, phase, start, pid, tid: (head >> 32) as u32, args }))
}

fn take_word(words: &mut &[[u8; 8]]) -> Option<u64> {
    words.split_off_first().copied().map(u64::from_le_bytes)
}

fn take_text<'a>(words: &mut &'a [[u8; 8]]) -> Option<&'a str> {
    let length = usize::try_from(take_word(words)?).ok()?;
    str::from_utf8(&words.split_off(..length / 8 + 1)?.as_flattened()[..length]).ok()
}
