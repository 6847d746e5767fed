//! Character classes under the `i` flag.
//!
//! Unicode folds the long s, `ſ`, to `s`, and the Kelvin sign to `k`. JavaScript does so only with
//! the `u` flag, and even then not for `\W`. regress always does, so its `/[\W_]/i` matches an `s`.

use regress::Regex;

/// Each with the ASCII letters that regress takes it for.
const LOOKALIKES: [(&str, [&str; 2]); 2] = [("\u{17F}", ["s", "S"]), ("\u{212A}", ["k", "K"])];
/// `\W` without those two.
const NOT_IN_WORDS: &str = r"\0-\/:-@\[-\^`\{-\u017E\u0180-\u2129\u212B-\u{10FFFF}";

/// `pattern` with its classes spelt so that they match the right letters. They must not nest, as
/// those of the `v` flag can.
pub(super) fn respell(pattern: &[u32], is_unicode: bool) -> Vec<u32> {
    let (mut respelt, mut class) = (Vec::new(), None::<Vec<u32>>);
    let mut rest = pattern;
    while let Some(&first) = rest.first() {
        let length = if first == u32::from('\\') { rest.len().min(2) } else { 1 };
        let token;
        (token, rest) = rest.split_at(length);
        match (&mut class, char::from_u32(first)) {
            (None, Some('[')) => class = Some(Vec::new()),
            (None, _) => respelt.extend(token),
            (Some(members), Some(']')) => {
                respelt.extend(if is_unicode { bracketed(members) } else { corrected(members) });
                class = None;
            }
            (Some(members), _) if is_unicode && token == spell(r"\W") => {
                members.extend(spell(NOT_IN_WORDS))
            }
            (Some(members), _) => members.extend(token),
        }
    }
    // regress reports a class that is never closed.
    if class.is_some() { pattern.to_vec() } else { respelt }
}

/// The class of `members`, with an exception for each letter that would get in through a lookalike.
fn corrected(members: &[u32]) -> Vec<u32> {
    let listed = members.strip_prefix(&[u32::from('^')]);
    let intruders = intruders(listed.unwrap_or(members));
    let (before, after) = match listed {
        _ if intruders.is_empty() => return bracketed(members),
        Some(_) => (format!("(?:(?-i:[{intruders}])|"), ")"),
        None => (format!("(?:(?!(?-i:[{intruders}]))"), ")"),
    };
    [spell(&before), bracketed(members), spell(after)].concat()
}

fn intruders(members: &[u32]) -> String {
    let is_wide = |&member: &u32| member > 0xFF || member == u32::from('\\');
    if !members.iter().any(is_wide) {
        return String::new();
    }
    // The escape keeps a second `^` from negating the class.
    let escape = spell(if members[0] == u32::from('^') { "\\" } else { "" });
    let class = bracketed(&[&escape, members].concat());
    let Ok(exact) = Regex::from_unicode(class.into_iter(), "") else { return String::new() };
    let has = |text: &str| exact.find(text).is_some();
    let wrong =
        LOOKALIKES.iter().filter(|(odd, letters)| has(odd) && !letters.iter().copied().any(has));
    wrong.flat_map(|(_, letters)| *letters).collect()
}

fn bracketed(members: &[u32]) -> Vec<u32> {
    [&[u32::from('[')], members, &[u32::from(']')]].concat()
}

fn spell(text: &str) -> Vec<u32> {
    text.chars().map(u32::from).collect()
}
