//! Cuts source text into lines of tokens, without its comments (section 3).

use std::sync::Arc;

use crate::log::Result;

/// Far more than any real shader has, before or after its macros are expanded.
pub(crate) const MAX_TOKENS: usize = 1 << 20;

/// Longest first.
const LONG_SYMBOLS: [&str; 21] = [
    "<<=", ">>=", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "+=", "-=",
    "*=", "/=", "%=", "&=", "^=", "|=",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Word,
    Number,
    /// Any other character too: one that the language lacks is harmless in a skipped `#if`.
    Symbol,
    End,
}

#[derive(Debug, Clone)]
pub(crate) struct Token {
    pub kind: Kind,
    pub text: Arc<str>,
    pub line: i32,
    /// Whether white space comes before it, which tells `#define f(x)` from `#define f (x)`.
    pub spaced: bool,
    /// Whether it was met inside the macro that it names, and so is never expanded.
    pub spent: bool,
}

impl Token {
    pub(crate) fn new(kind: Kind, text: &str, line: i32) -> Self {
        Self { kind, text: text.into(), line, spaced: true, spent: false }
    }

    pub(crate) fn is(&self, text: &str) -> bool {
        &*self.text == text
    }

    /// Its value as a decimal, octal or hexadecimal integer, of which 32 bits are the pattern.
    pub(crate) fn integer(&self) -> Result<i32> {
        let text = self.text.strip_suffix(['u', 'U']).unwrap_or(&self.text);
        let (digits, radix) = match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
            Some(digits) => (digits, 16),
            None => (text, if text.starts_with('0') { 8 } else { 10 }),
        };
        match u32::from_str_radix(digits, radix) {
            Ok(value) => Ok(value as i32),
            Err(_) => self.error("not an integer that fits in 32 bits"),
        }
    }
}

/// The lines that have tokens. A comment is a space, even if it spans several lines.
pub(crate) fn lines(source: &str, max_length: usize) -> Result<Vec<Vec<Token>>> {
    let source = splice(source);
    let mut rest = source.as_str();
    let (mut lines, mut current) = (Vec::new(), Vec::new());
    let (mut line, mut spaced, mut count) = (1_i32, true, 0);
    while let Some(first) = rest.chars().next() {
        let (kind, length) = if rest.starts_with("//") {
            (None, rest.find('\n').unwrap_or(rest.len()))
        } else if let Some(comment) = rest.strip_prefix("/*") {
            match comment.find("*/") {
                Some(length) => (None, length + 4),
                None => return Token::new(Kind::Symbol, "/*", line).error("comment has no end"),
            }
        } else {
            measure(first, rest)
        };
        let text;
        (text, rest) = rest.split_at(length);
        if let Some(kind) = kind {
            let token = Token::new(kind, &text[..length.min(max_length)], line);
            if length > max_length {
                return token.error(format!("a token can have at most {max_length} characters"));
            }
            count += 1;
            token.forbid(count > MAX_TOKENS, "the shader is too long")?;
            current.push(Token { spaced, ..token });
        } else {
            line = line.saturating_add(text.matches('\n').count() as i32);
            if first == '\n' && !current.is_empty() {
                lines.push(std::mem::take(&mut current));
            }
        }
        spaced = kind.is_none();
    }
    lines.push(current);
    Ok(lines)
}

/// Joins lines that end in a backslash. Their breaks follow, so later lines keep their numbers.
fn splice(source: &str) -> String {
    let mut spliced = String::with_capacity(source.len());
    let mut owed = 0;
    for line in source.replace("\r\n", "\n").split_inclusive(['\n', '\r']) {
        let text = line.trim_end_matches(['\n', '\r']);
        owed += line.len() - text.len();
        match text.strip_suffix('\\') {
            Some(start) if text.len() < line.len() => spliced.push_str(start),
            _ => {
                spliced.push_str(text);
                spliced.extend(std::iter::repeat_n('\n', std::mem::take(&mut owed)));
            }
        }
    }
    spliced
}

/// The kind and the length of what `text` starts with. White space has no kind.
fn measure(first: char, text: &str) -> (Option<Kind>, usize) {
    let bytes = text.as_bytes();
    let in_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    if matches!(first, ' ' | '\t' | '\n' | '\x0b' | '\x0c') {
        (None, 1)
    } else if first.is_ascii_digit() || matches!(bytes, [b'.', b'0'..=b'9', ..]) {
        // Letters are taken too, so that `1.0f` is one number, and `1x` one bad number.
        let decimal = !matches!(bytes, [b'0', b'x' | b'X', ..]);
        let goes_on = |pair: &&[u8]| match **pair {
            [b'e' | b'E', b'+' | b'-'] => decimal,
            [_, byte] => in_word(byte) || byte == b'.',
            _ => false,
        };
        (Some(Kind::Number), 1 + bytes.windows(2).take_while(goes_on).count())
    } else if in_word(bytes[0]) {
        (Some(Kind::Word), text.bytes().take_while(|&byte| in_word(byte)).count())
    } else {
        let long = LONG_SYMBOLS.iter().find(|symbol| text.starts_with(**symbol));
        (Some(Kind::Symbol), long.map_or(first.len_utf8(), |symbol| symbol.len()))
    }
}

/// How tightly a binary operator binds, in the language and in `#if` alike (section 5.1).
pub(crate) fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "^^" => 2,
        "&&" => 3,
        "|" => 4,
        "^" => 5,
        "&" => 6,
        "==" | "!=" => 7,
        "<" | ">" | "<=" | ">=" => 8,
        "<<" | ">>" => 9,
        "+" | "-" => 10,
        "*" | "/" | "%" => 11,
        _ => return None,
    })
}
