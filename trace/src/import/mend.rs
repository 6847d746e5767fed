//! Makes JSON of what other programs write in its place.

use std::borrow::Cow;

/// What Python and JavaScript write for a number that JSON lacks.
const NOT_NUMBERS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];
/// The length of `\uXXXX`.
const ESCAPE_LENGTH: usize = 6;

/// Replaces half a surrogate pair with U+FFFD and `NaN` with `null`, escapes control characters,
/// and drops a comma that nothing follows. A file with none of these is not copied.
pub(super) fn mend(json: &str) -> Cow<'_, str> {
    let (mut mended, mut copied) = (String::new(), 0);
    let (mut at, mut is_in_string) = (0, false);
    while let Some(rest @ [first, ..]) = json.as_bytes().get(at..) {
        let (length, replacement) = match first {
            b'"' => {
                is_in_string = !is_in_string;
                (1, None)
            }
            _ if is_in_string => within_string(rest),
            _ => between_strings(rest),
        };
        if let Some(replacement) = replacement {
            mended.extend([&json[copied..at], &replacement]);
            copied = at + length;
        }
        at += length;
    }
    if copied == 0 { json.into() } else { (mended + &json[copied..]).into() }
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
