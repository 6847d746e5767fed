//! What a writer puts in the ring, and its encoding as 64-bit words.
//!
//! The encoding is by hand because it is the cost of a span: reading the clock twice takes half of
//! the 100 ns that one may cost, and a general serialiser took more than the other half.

use std::time::Duration;

use crate::{Arg, Category, Event, Phase, Timestamp, Value};

/// Long text (a `data:` URL, say) is cut, so that one event cannot fill the ring.
const MAX_TEXT_BYTES: usize = 1024;

/// A span is written as two records, so that a hang or a crash shows what was running.
pub(crate) enum Record<T> {
    Begin(T),
    End { tid: u32, at: Timestamp },
    Whole(T, Phase),
}

/// An event that borrows its text.
pub(crate) struct Head<'a> {
    pub(crate) tid: u32,
    pub(crate) at: Timestamp,
    pub(crate) category: Category,
    pub(crate) name: &'a str,
    pub(crate) args: &'a [(&'a str, Arg<'a>)],
}

impl Record<Head<'_>> {
    #[inline(always)]
    pub(crate) fn encode(&self, put: &mut impl FnMut(u64)) {
        let (head, (tag, payload)) = match self {
            Self::End { tid, at } => {
                return [u64::from(*tid) << 32, at.0].into_iter().for_each(put);
            }
            Self::Begin(head) => (head, (1, 0)),
            Self::Whole(head, phase) => (head, encode_phase(*phase)),
        };
        put(tag | (head.category as u64) << 8 | u64::from(head.tid) << 32);
        put(head.at.0);
        put(payload);
        encode_text(head.name, put);
        for &(key, arg) in head.args {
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
fn encode_phase(phase: Phase) -> (u64, u64) {
    match phase {
        Phase::Span { duration, .. } => (2, duration.as_nanos() as u64),
        Phase::Instant => (3, 0),
        Phase::FlowStart(id) => (4, id),
        Phase::FlowEnd(id) => (5, id),
        Phase::AsyncBegin(id) => (6, id),
        Phase::AsyncEnd(id) => (7, id),
        Phase::Metadata => (8, 0),
        Phase::Counter => (9, 0),
    }
}

#[inline(always)]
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
) -> Option<Record<Event>> {
    let words = &mut words;
    let (head, start) = (take_word(words)?, Timestamp(take_word(words)?));
    let (tag, tid) = (head as u8, (head >> 32) as u32);
    if tag == 0 {
        return Some(Record::End { tid, at: start });
    }
    let payload = take_word(words)?;
    let duration = Duration::from_nanos(payload);
    let phase = match tag {
        1 | 2 => Phase::Span { duration, self_time: duration },
        3 => Phase::Instant,
        4 => Phase::FlowStart(payload),
        5 => Phase::FlowEnd(payload),
        6 => Phase::AsyncBegin(payload),
        7 => Phase::AsyncEnd(payload),
        9 => Phase::Counter,
        _ => Phase::Metadata,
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
    let event = Event { name, category, phase, start, pid, tid, args };
    Some(if tag == 1 { Record::Begin(event) } else { Record::Whole(event, phase) })
}

fn take_word(words: &mut &[[u8; 8]]) -> Option<u64> {
    words.split_off_first().copied().map(u64::from_le_bytes)
}

fn take_text<'a>(words: &mut &'a [[u8; 8]]) -> Option<&'a str> {
    let length = usize::try_from(take_word(words)?).ok()?;
    str::from_utf8(&words.split_off(..length / 8 + 1)?.as_flattened()[..length]).ok()
}
