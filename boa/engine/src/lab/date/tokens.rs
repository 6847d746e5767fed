//! The numbers, words and signs of a date string.

use std::collections::VecDeque;
use std::iter::Peekable;
use std::ops::RangeInclusive;

use crate::JsString;

/// Further digits of a number are ignored.
const MAX_DIGITS: u32 = 9;
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token {
    Number {
        value: i32,
        digits: u32,
    },
    Word(Word),
    /// Any other character. A whole remark in brackets comes as its `(`.
    Symbol(char),
    Space,
    End,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Word {
    /// From 1.
    Month(i32),
    /// AM or PM.
    HalfOfDay {
        first_hour: i32,
    },
    Zone {
        hours: i32,
    },
    Z,
    /// The `T` between an ISO date and its time.
    TimeMark,
    Unknown,
}

pub(super) struct Tokens(VecDeque<Token>);

impl Tokens {
    pub(super) fn of(text: &JsString) -> Self {
        let mut characters = text.as_str().code_points_lossy().peekable();
        Self(std::iter::from_fn(|| next_token(&mut characters)).collect())
    }

    pub(super) fn peek(&self) -> Token {
        self.0.front().copied().unwrap_or(Token::End)
    }

    pub(super) fn read(&mut self) -> Token {
        self.0.pop_front().unwrap_or(Token::End)
    }

    pub(super) fn accept(&mut self, token: Token) -> bool {
        self.0.pop_front_if(|next| *next == token).is_some()
    }

    /// Reads a `+` as 1, or a `-` as -1.
    pub(super) fn sign(&mut self) -> Option<i32> {
        let mut signs = [('+', 1), ('-', -1)].into_iter();
        signs.find(|&(symbol, _)| self.accept(Token::Symbol(symbol))).map(|(_, sign)| sign)
    }

    /// Reads a number. Returns it with the count of its digits.
    pub(super) fn number(&mut self) -> Option<(i32, u32)> {
        let Token::Number { value, digits } = self.peek() else { return None };
        self.read();
        Some((value, digits))
    }

    /// Reads a number only if it has that many digits and lies in `range`.
    pub(super) fn number_of(&mut self, count: u32, range: RangeInclusive<i32>) -> Option<i32> {
        let Token::Number { value, digits } = self.peek() else { return None };
        (digits == count && range.contains(&value)).then(|| self.read()).map(|_| value)
    }

    /// Reads a number as the digits after the point in a count of seconds.
    pub(super) fn milliseconds(&mut self) -> Option<i32> {
        let (value, digits) = self.number()?;
        Some((i64::from(value) * 1000 / 10_i64.pow(digits.min(MAX_DIGITS))) as i32)
    }
}

fn next_token(characters: &mut Peekable<impl Iterator<Item = char>>) -> Option<Token> {
    let is_of_word = |character: &char| *character >= 'A' && !is_space(character);
    let first = *characters.peek()?;
    let mut read_while = |test: fn(&char) -> bool| {
        String::from_iter(std::iter::from_fn(|| characters.next_if(test)))
    };
    Some(if first.is_ascii_digit() {
        let digits = read_while(char::is_ascii_digit);
        let significant =
            digits.bytes().skip_while(|&digit| digit == b'0').take(MAX_DIGITS as usize);
        let value = significant.fold(0, |value, digit| value * 10 + i32::from(digit - b'0'));
        Token::Number { value, digits: digits.len() as u32 }
    } else if is_of_word(&first) {
        Token::Word(word(&read_while(is_of_word).to_ascii_lowercase()))
    } else if is_space(&first) {
        read_while(is_space);
        Token::Space
    } else {
        skip_symbol(characters);
        Token::Symbol(first)
    })
}

fn is_space(character: &char) -> bool {
    character.is_whitespace() || *character == '\u{FEFF}'
}

/// Skips one character, or a whole remark such as `(Central European Time)`.
fn skip_symbol(characters: &mut impl Iterator<Item = char>) {
    let mut depth = 0;
    for character in characters {
        depth += i32::from(character == '(') - i32::from(character == ')');
        if depth <= 0 {
            break;
        }
    }
}

fn word(text: &str) -> Word {
    match text {
        "am" => Word::HalfOfDay { first_hour: 0 },
        "pm" => Word::HalfOfDay { first_hour: 12 },
        "t" => Word::TimeMark,
        "z" => Word::Z,
        "ut" | "utc" | "gmt" => Word::Zone { hours: 0 },
        "edt" => Word::Zone { hours: -4 },
        "est" | "cdt" => Word::Zone { hours: -5 },
        "cst" | "mdt" => Word::Zone { hours: -6 },
        "mst" | "pdt" => Word::Zone { hours: -7 },
        "pst" => Word::Zone { hours: -8 },
        _ => {
            let month = (1..).zip(MONTHS).find(|(_, name)| text.starts_with(name));
            month.map_or(Word::Unknown, |(number, _)| Word::Month(number))
        }
    }
}
