//! A US keyboard.

use crate::input::Modifiers;

/// Each key that types something other than a letter: its place, what it types without and with Shift,
/// and its `keyCode`.
#[rustfmt::skip]
const SYMBOLS: [(&str, &str, &str, u32); 22] = [
    ("Digit1", "1", "!", 49), ("Digit2", "2", "@", 50), ("Digit3", "3", "#", 51), ("Digit4", "4", "$", 52),
    ("Digit5", "5", "%", 53), ("Digit6", "6", "^", 54), ("Digit7", "7", "&", 55), ("Digit8", "8", "*", 56),
    ("Digit9", "9", "(", 57), ("Digit0", "0", ")", 48), ("Space", " ", " ", 32), ("Semicolon", ";", ":", 186),
    ("Equal", "=", "+", 187), ("Comma", ",", "<", 188), ("Minus", "-", "_", 189), ("Period", ".", ">", 190),
    ("Slash", "/", "?", 191), ("Backquote", "`", "~", 192), ("BracketLeft", "[", "{", 219),
    ("Backslash", "\\", "|", 220), ("BracketRight", "]", "}", 221), ("Quote", "'", "\"", 222),
];

/// <https://w3c.github.io/uievents/#fixed-virtual-key-codes>
#[rustfmt::skip]
const NAMED: [(&str, u32); 17] = [
    ("Backspace", 8), ("Tab", 9), ("Enter", 13), ("Shift", 16), ("Control", 17), ("Alt", 18),
    ("Escape", 27), ("PageUp", 33), ("PageDown", 34), ("End", 35), ("Home", 36), ("ArrowLeft", 37),
    ("ArrowUp", 38), ("ArrowRight", 39), ("ArrowDown", 40), ("Delete", 46), ("Meta", 91),
];
const F1: u32 = 112;
const NUMPAD_0: u32 = 96;
const MODIFIERS: [&str; 4] = ["Shift", "Control", "Alt", "Meta"];

/// The `keyCode` of the key that means `key`, and lies at `code`. It is 0 if there is none.
pub fn key_code(key: &str, code: &str) -> u32 {
    let named = NAMED.iter().find(|(name, _)| *name == key).map(|&(_, number)| number);
    let symbol = SYMBOLS.iter().find(|(place, ..)| *place == code).map(|&(.., number)| number);
    let letter = code.strip_prefix("Key").and_then(|letter| letter.chars().next());
    let numbered =
        |start: &str, first: u32| first.checked_add(code.strip_prefix(start)?.parse().ok()?);
    let in_a_row = numbered("F", F1 - 1).or(numbered("Numpad", NUMPAD_0));
    named.or(symbol).or(letter.map(u32::from)).or(in_a_row).unwrap_or(0)
}

/// The meaning and the place of a key. A flow may name it by either.
pub(super) fn key_and_code(name: &str) -> (String, String) {
    let side_less = name.trim_end_matches("Left").trim_end_matches("Right");
    let is_letter =
        |text: &str| matches!(text.as_bytes(), [letter] if letter.is_ascii_alphabetic());
    match SYMBOLS.iter().find(|(place, plain, shifted, _)| [place, plain, shifted].contains(&&name))
    {
        Some(&(place, plain, ..)) => {
            (if name == place { plain } else { name }.into(), place.into())
        }
        None if is_letter(name) => (name.into(), format!("Key{}", name.to_ascii_uppercase())),
        None if let Some(letter) = name.strip_prefix("Key").filter(|rest| is_letter(rest)) => {
            (letter.to_ascii_lowercase(), name.into())
        }
        None if let Some(key) =
            name.strip_prefix("Numpad").filter(|key| key.len() == 1 || *key == "Enter") =>
        {
            (key.into(), name.into())
        }
        None if MODIFIERS.contains(&name) => (name.into(), format!("{name}Left")),
        None if MODIFIERS.contains(&side_less) => (side_less.into(), name.into()),
        None if matches!(name, "\n" | "\r") => ("Enter".into(), "Enter".into()),
        None if name.chars().count() == 1 => (name.into(), String::new()),
        None => (name.into(), name.into()),
    }
}

impl Modifiers {
    /// Notes that `key` has gone down or up, if it is one of them.
    pub(super) fn note(&mut self, key: &str, is_down: bool) {
        match key {
            "Shift" => self.shift = is_down,
            "Control" => self.ctrl = is_down,
            "Alt" => self.alt = is_down,
            "Meta" => self.meta = is_down,
            _ => {}
        }
    }
}
