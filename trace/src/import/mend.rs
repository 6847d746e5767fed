//! Makes JSON of what other programs write in its place.

use std::io::{self, Read};

/// What Python and JavaScript write for a number that JSON lacks.
const NOT_NUMBERS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];
/// The length of `\uXXXX`.
const ESCAPE_LENGTH: usize = 6;
/// No step needs more than a surrogate pair, but for white space.
const LOOKAHEAD: usize = 2 * ESCAPE_LENGTH;
const CHUNK_BYTES: usize = 64 << 10;

/// Replaces half a surrogate pair with U+FFFD and `NaN` with `null`, escapes control characters,
/// and drops a comma that nothing follows. It holds only a chunk of the text at a time.
pub(super) struct Mended<R> {
    source: R,
    unmended: Vec<u8>,
    mended: io::Cursor<Vec<u8>>,
    is_in_string: bool,
}

impl<R: Read> Mended<R> {
    pub(super) fn new(source: R) -> Self {
        Self { source, unmended: Vec::new(), mended: io::Cursor::default(), is_in_string: false }
    }

    /// Returns whether the source has ended.
    fn mend_chunk(&mut self) -> io::Result<bool> {
        // Chunks grow with a long run of white space, so that it is not searched again and again.
        let wanted = CHUNK_BYTES.max(self.unmended.len()) as u64;
        let has_ended = (&mut self.source).take(wanted).read_to_end(&mut self.unmended)? == 0;
        let json = &self.unmended;
        let end = if has_ended {
            json.len()
        } else {
            json.trim_ascii_end().len().saturating_sub(LOOKAHEAD)
        };

        let (mut mended, mut copied, mut at) = (Vec::new(), 0, 0);
        while at < end {
            let (length, replacement) = match json[at] {
                b'"' => {
                    self.is_in_string = !self.is_in_string;
                    (1, None)
                }
                _ if self.is_in_string => within_string(&json[at..]),
                _ => between_strings(&json[at..]),
            };
            if let Some(replacement) = replacement {
                mended.extend_from_slice(&json[copied..at]);
                mended.extend_from_slice(replacement.as_bytes());
                copied = at + length;
            }
            at = json.len().min(at + length);
        }
        mended.extend_from_slice(&json[copied..at]);
        self.unmended.drain(..at);
        self.mended = io::Cursor::new(mended);
        Ok(has_ended)
    }
}

impl<R: Read> Read for Mended<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut has_ended = false;
        while self.mended.position() == self.mended.get_ref().len() as u64 && !has_ended {
            has_ended = self.mend_chunk()?;
        }
        self.mended.read(out)
    }
}

/// How many bytes of `rest` belong together, and what replaces them if they are wrong.
type Step = (usize, Option<String>);

fn within_string(rest: &[u8]) -> Step {
    match rest[0] {
        b'\\' => match (code_unit(rest), rest.get(ESCAPE_LENGTH..).and_then(code_unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (2 * ESCAPE_LENGTH, None),
            (Some(0xd800..0xe000), _) => (ESCAPE_LENGTH, Some(char::REPLACEMENT_CHARACTER.into())),
            _ => (2, None),
        },
        control @ ..b' ' => (1, Some(format!("\\u{control:04x}"))),
        _ => (1, None),
    }
}

fn between_strings(rest: &[u8]) -> Step {
    match rest[0] {
        b',' if matches!(rest[1..].trim_ascii_start(), [b']' | b'}', ..]) => (1, Some(" ".into())),
        b'N' | b'I' | b'-' => NOT_NUMBERS
            .iter()
            .find(|word| rest.starts_with(word.as_bytes()))
            .map_or((1, None), |word| (word.len(), Some("null".into()))),
        _ => (1, None),
    }
}

/// The value of the `\uXXXX` that `bytes` starts with.
fn code_unit(bytes: &[u8]) -> Option<u16> {
    let digits = bytes.get(..ESCAPE_LENGTH)?.strip_prefix(b"\\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}
