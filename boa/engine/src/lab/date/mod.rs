//! `Date.parse`, for the strings that V8 accepts.
//!
//! The standard defines only the ISO format. Pages also rely on `2021-03-04 05:06`, `03/04/2021`
//! and `March 4, 2021 5:06 PM`. So a text is read as ISO for as long as it fits, and loosely after
//! that: each number or word goes to the date, the time or the zone by what stands next to it.

mod fields;
mod tokens;

use self::fields::Fields;
use self::tokens::{Token, Tokens, Word};
use crate::JsString;
use crate::context::HostHooks;

/// Milliseconds since 1970.
pub(crate) fn parse(text: &JsString, hooks: &dyn HostHooks) -> Option<i64> {
    let mut parser = Parser { tokens: Tokens::of(text), fields: Fields::default() };
    if parser.iso_date()? {
        if parser.tokens.accept(Token::Word(Word::TimeMark)) {
            parser.iso_time()?;
            parser.fields.is_iso = true;
        } else if parser.tokens.peek() == Token::End {
            // Unlike any other form, an ISO date without a time is in UTC.
            parser.fields.zone.set_hours(0);
            parser.fields.is_iso = true;
        }
    }
    parser.loose_rest()?;
    parser.fields.resolve(hooks)
}

struct Parser {
    tokens: Tokens,
    fields: Fields,
}

impl Parser {
    /// Reads as much as fits `YYYY[-MM[-DD]]`, and returns whether that was well-formed.
    fn iso_date(&mut self) -> Option<bool> {
        let year = match self.tokens.sign() {
            Some(sign) => {
                let Some(year) = self.tokens.number_of(6, 0..=i32::MAX) else { return Some(false) };
                // There is no year minus zero.
                if sign < 0 && year == 0 {
                    return Some(false);
                }
                Some(sign * year)
            }
            None => self.tokens.number_of(4, 0..=i32::MAX),
        };
        let Some(year) = year else { return Some(false) };
        self.fields.date.try_push(year).ok()?;
        for range in [1..=12, 1..=31] {
            if !self.tokens.accept(Token::Symbol('-')) {
                break;
            }
            let Some(number) = self.tokens.number_of(2, range) else { return Some(false) };
            self.fields.date.try_push(number).ok()?;
        }
        Some(true)
    }

    /// Reads `HH:mm[:ss[.sss]]` and a zone, up to the end of the text.
    fn iso_time(&mut self) -> Option<()> {
        let Self { tokens, fields } = self;
        fields.time.push(tokens.number_of(2, 0..=24)?);
        tokens.accept(Token::Symbol(':')).then_some(())?;
        fields.time.push(tokens.number_of(2, 0..=59)?);
        if tokens.accept(Token::Symbol(':')) {
            fields.time.push(tokens.number_of(2, 0..=59)?);
            if tokens.accept(Token::Symbol('.')) {
                fields.time.push(tokens.milliseconds()?);
            }
        }
        if tokens.accept(Token::Word(Word::Z)) {
            fields.zone.set_hours(0);
        } else if let Some(sign) = tokens.sign() {
            let (hours, minutes) = match tokens.number_of(4, 0..=i32::MAX) {
                Some(both) => (both / 100, both % 100),
                None => {
                    let hours = tokens.number_of(2, 0..=23)?;
                    tokens.accept(Token::Symbol(':')).then_some(())?;
                    (hours, tokens.number_of(2, 0..=59)?)
                }
            };
            (hours <= 23 && minutes <= 59).then_some(())?;
            fields.zone.set(sign, hours, Some(minutes));
        }
        (tokens.peek() == Token::End).then_some(())
    }

    fn loose_rest(&mut self) -> Option<()> {
        // Before the first number, unknown words and signs are skipped. A weekday is such a word.
        let mut has_number = !self.fields.date.is_empty();
        loop {
            let may_be_offset = self.fields.zone.is_utc() || !self.fields.time.is_empty();
            if may_be_offset && let Some(sign) = self.tokens.sign() {
                self.loose_offset(sign)?;
                has_number = true;
                continue;
            }
            match self.tokens.read() {
                Token::End => return Some(()),
                Token::Number { value, .. } => {
                    self.loose_number(value)?;
                    has_number = true;
                }
                Token::Word(word) => self.loose_word(word, has_number)?,
                Token::Symbol('+' | '-' | ')') if has_number => return None,
                Token::Symbol(_) | Token::Space => {}
            }
        }
    }

    fn loose_number(&mut self, number: i32) -> Option<()> {
        let Self { tokens, fields } = self;
        if tokens.accept(Token::Symbol(':')) {
            if tokens.accept(Token::Symbol(':')) {
                fields.time.is_empty().then_some(())?;
                fields.time.extend([number, 0]);
            } else {
                fields.time.try_push(number).ok()?;
                tokens.accept(Token::Symbol('.'));
            }
        } else if tokens.accept(Token::Symbol('.')) && fields.time_expects(number) {
            fields.time.push(number);
            fields.end_time(tokens.milliseconds()?);
        } else if fields.zone.expects_minutes(number) {
            fields.zone.minutes = Some(number);
        } else if fields.time_expects(number) {
            fields.end_time(number);
            let may_follow = matches!(
                tokens.peek(),
                Token::End | Token::Space | Token::Word(Word::Z) | Token::Symbol('+' | '-')
            );
            may_follow.then_some(())?;
        } else {
            fields.date.try_push(number).ok()?;
            tokens.accept(Token::Symbol('-'));
        }
        Some(())
    }

    fn loose_word(&mut self, word: Word, has_number: bool) -> Option<()> {
        let Self { tokens, fields } = self;
        match word {
            Word::HalfOfDay { first_hour } if !fields.time.is_empty() => {
                fields.first_hour = Some(first_hour);
            }
            Word::Month(month) => {
                fields.named_month = Some(month);
                tokens.accept(Token::Symbol('-'));
            }
            Word::Zone { hours } if has_number => fields.zone.set_hours(hours),
            Word::Z if has_number => fields.zone.set_hours(0),
            _ if has_number || matches!(tokens.peek(), Token::Number { .. }) => return None,
            _ => {}
        }
        Some(())
    }

    /// Reads the `8`, `0800` or `08:` after the sign of a zone.
    fn loose_offset(&mut self, sign: i32) -> Option<()> {
        let (number, digits) = self.tokens.number().unwrap_or((0, 0));
        let (hours, minutes) = match digits {
            _ if self.tokens.peek() == Token::Symbol(':') => (number, None),
            1 | 2 => (number, Some(0)),
            3 | 4 => (number / 100, Some(number % 100)),
            _ => return None,
        };
        self.fields.zone.set(sign, hours, minutes);
        Some(())
    }
}
