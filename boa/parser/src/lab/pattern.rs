//! Spelling a pattern so that regress reads its surrogates as the standard does.
//!
//! regress joins the escapes `\uD83D\uDE42` into one code point even without the `u` flag, where
//! they are two units. After a lead surrogate's escape it also swallows any other `\u`.

use std::ops::RangeInclusive;

const LEADS: RangeInclusive<u32> = 0xD800..=0xDBFF;
const TRAILS: RangeInclusive<u32> = 0xDC00..=0xDFFF;
/// Of `\uXXXX`.
const ESCAPE_LENGTH: usize = 6;

/// The characters to give to regress: code points with the `u` or `v` flag, and else code units.
#[must_use]
pub fn for_regress(pattern: &[u16], is_unicode: bool) -> Vec<u32> {
    let characters = if is_unicode { code_points(pattern) } else { code_units(pattern) };
    let (mut rest, mut respelt) = (characters.as_slice(), Vec::new());
    while !rest.is_empty() {
        let length = match escaped_unit(rest) {
            Some(unit) if !is_unicode && (LEADS.contains(&unit) || TRAILS.contains(&unit)) => {
                respelt.push(unit);
                ESCAPE_LENGTH
            }
            Some(unit) if LEADS.contains(&unit) && !begins_with_trail(&rest[ESCAPE_LENGTH..]) => {
                respelt.extend(format!("\\u{{{unit:X}}}").chars().map(u32::from));
                ESCAPE_LENGTH
            }
            // Without the flag this is the letter, and what follows says how often.
            None if !is_unicode && begins_with(rest, "\\u{") => 1,
            _ => {
                let length = kept_length(rest);
                respelt.extend(&rest[..length]);
                length
            }
        };
        rest = &rest[length..];
    }
    respelt
}

fn code_units(pattern: &[u16]) -> Vec<u32> {
    pattern.iter().copied().map(u32::from).collect()
}

fn code_points(pattern: &[u16]) -> Vec<u32> {
    let decoded = char::decode_utf16(pattern.iter().copied());
    decoded.map(|one| one.map_or_else(|lone| lone.unpaired_surrogate().into(), u32::from)).collect()
}

fn begins_with(text: &[u32], start: &str) -> bool {
    text.iter().copied().take(start.len()).eq(start.chars().map(u32::from))
}

fn begins_with_trail(text: &[u32]) -> bool {
    escaped_unit(text).is_some_and(|unit| TRAILS.contains(&unit))
}

/// The value of the `\uXXXX` that `text` begins with.
fn escaped_unit(text: &[u32]) -> Option<u32> {
    let digits = text.get(2..ESCAPE_LENGTH).filter(|_| begins_with(text, "\\u"))?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit * 16 + char::from_u32(digit)?.to_digit(16)?))
}

/// How many characters at the start of `text` belong together, and stay as they are.
fn kept_length(text: &[u32]) -> usize {
    let is_lookbehind = begins_with(text, "(?<=") || begins_with(text, "(?<!");
    // In a group's name, a pair of escapes is one code point with any flags.
    if begins_with(text, "\\k<") || (begins_with(text, "(?<") && !is_lookbehind) {
        let end = text.iter().position(|&character| character == u32::from('>'));
        end.unwrap_or(text.len())
    } else if begins_with(text, "\\") {
        text.len().min(2)
    } else {
        1
    }
}
