//! A compiled pattern.
//!
//! regress always searches on to the end of the text. A tokeniser, whose patterns are sticky or
//! begin with `^` and mostly fail, would then take quadratic time. Such a pattern `p` is run as
//! `(?:p)|()`, which always matches where it starts. The extra group tells that `p` did not.

use std::cell::OnceCell;
use std::iter::Peekable;
use std::str::{Chars, FromStr};

use boa_parser::lexer::regex::RegExpFlags;
use regress::{Flags, Match, Regex};

use super::ignoring_case;
use crate::{JsNativeError, JsResult, JsString, js_str};

#[derive(Debug)]
pub(crate) struct Matcher {
    pattern: JsString,
    flags: RegExpFlags,
    searching: Regex,
    /// If the pattern can match only where the search starts. It is compiled on its first use.
    anchored: OnceCell<Option<Regex>>,
}

impl Matcher {
    pub(super) fn new(pattern: &JsString, flags: &JsString) -> JsResult<Self> {
        let invalid = |cause: String| JsNativeError::syntax().with_message(cause);
        let flags = RegExpFlags::from_str(&flags.to_std_string_escaped()).map_err(invalid)?;
        let searching = compile(pattern, flags).map_err(|error| {
            invalid(format!("Invalid regular expression: /{}/: {error}", pattern.display_lossy()))
        })?;
        Ok(Self { pattern: pattern.clone(), flags, searching, anchored: OnceCell::new() })
    }

    pub(super) fn find(&self, text: &[u16], start: usize) -> Option<Match> {
        let Some(anchored) = self.anchored.get_or_init(|| self.compile_anchored()) else {
            let found = self.search(text, start)?;
            let is_sticky = self.flags.contains(RegExpFlags::STICKY);
            return (!is_sticky || found.start() == start).then_some(found);
        };
        let mut found = run(anchored, self.flags, text, start)?;
        let has_failed = found.captures.pop()?.is_some();
        (!has_failed).then_some(found)
    }

    /// The first match at or after `start`, even of a sticky pattern.
    pub(super) fn search(&self, text: &[u16], start: usize) -> Option<Match> {
        run(&self.searching, self.flags, text, start)
    }

    fn compile_anchored(&self) -> Option<Regex> {
        let needs_text_start = !self.flags.contains(RegExpFlags::MULTILINE)
            && begins_with_caret(&mut self.pattern.to_std_string_lossy().chars().peekable());
        if !needs_text_start && !self.flags.contains(RegExpFlags::STICKY) {
            return None;
        }
        let parts = [js_str!("(?:"), self.pattern.as_str(), js_str!(")|()")];
        let anchored = compile(&JsString::concat_array(&parts), self.flags).ok()?;
        // `\3` is an octal escape in a pattern with two groups, and must not come to mean ours.
        let our_group = run(&anchored, self.flags, &[], 0)?.captures.len();
        let reference = JsString::from(format!("\\{our_group}"));
        self.pattern.index_of(reference.as_str(), 0).is_none().then_some(anchored)
    }
}

fn is_unicode(flags: RegExpFlags) -> bool {
    flags.intersects(RegExpFlags::UNICODE | RegExpFlags::UNICODE_SETS)
}

fn compile(pattern: &JsString, flags: RegExpFlags) -> Result<Regex, regress::Error> {
    let mut characters = boa_parser::lab::for_regress(&pattern.to_vec(), is_unicode(flags));
    if flags.contains(RegExpFlags::IGNORE_CASE) && !flags.contains(RegExpFlags::UNICODE_SETS) {
        characters = ignoring_case::respell(&characters, is_unicode(flags));
    }
    Regex::from_unicode(characters.into_iter(), Flags::from(flags))
}

fn run(regex: &Regex, flags: RegExpFlags, text: &[u16], start: usize) -> Option<Match> {
    if is_unicode(flags) {
        regex.find_from_utf16(text, start).next()
    } else {
        regex.find_from_ucs2(text, start).next()
    }
}

/// Whether each alternative begins with `^`, or with a group of which that holds. It reads up to the
/// end of the pattern, or of the group that `characters` is in.
fn begins_with_caret(characters: &mut Peekable<Chars<'_>>) -> bool {
    let (mut holds, mut is_at_start) = (true, true);
    while let Some(character) = characters.next().filter(|&character| character != ')') {
        let is_caret = match character {
            '(' => {
                let is_plain =
                    characters.next_if_eq(&'?').is_none() || characters.next_if_eq(&':').is_some();
                let begins = begins_with_caret(characters);
                is_plain && begins && !matches!(characters.peek(), Some('?' | '*' | '{'))
            }
            '[' => {
                while let Some(member) = characters.next().filter(|&member| member != ']') {
                    characters.next_if(|_| member == '\\');
                }
                false
            }
            _ => {
                characters.next_if(|_| character == '\\');
                character == '^'
            }
        };
        holds &= is_caret || !is_at_start;
        is_at_start = character == '|';
    }
    holds && !is_at_start
}
