//! regress reads 16-bit units, and most strings have 8. Each long one is widened only once.

use std::ops::Range;

use crate::JsString;
use crate::string::JsStrVariant;

/// Widening a shorter text costs less than running a pattern on it.
const MIN_KEPT_UNITS: usize = 256;
/// A loop over one text often runs other patterns on parts of it, or on other texts.
const MAX_KEPT: usize = 32;

#[derive(Debug, Default)]
pub(super) struct WideTexts {
    short: Vec<u16>,
    /// The one used last comes last.
    kept: Vec<Widened>,
}

#[derive(Debug)]
struct Widened {
    /// Held so that nothing else can come to lie at `addresses`.
    owner: JsString,
    addresses: Range<usize>,
    units: Vec<u16>,
}

impl WideTexts {
    pub(super) fn units<'a>(&'a mut self, text: &'a JsString) -> &'a [u16] {
        // What only this list holds can never be asked for again.
        self.kept.retain(|kept| kept.owner.refcount() != Some(1));
        match text.as_str().variant() {
            JsStrVariant::Utf16(units) => units,
            JsStrVariant::Latin1(bytes) if bytes.len() < MIN_KEPT_UNITS => {
                self.short.clear();
                self.short.extend(widen(bytes));
                &self.short
            }
            JsStrVariant::Latin1(bytes) => self.long(text, bytes),
        }
    }

    /// Texts are known by their addresses, so that the slices of one share its widened copy.
    fn long(&mut self, text: &JsString, bytes: &[u8]) -> &[u16] {
        let start = bytes.as_ptr().addr();
        let end = start + bytes.len();
        let covers = |kept: &Widened| kept.addresses.start <= start && end <= kept.addresses.end;
        let widened = match self.kept.iter().position(covers) {
            Some(place) => self.kept.remove(place),
            None => {
                let (owner, units) = (text.whole().clone(), widen(bytes).collect());
                Widened { owner, addresses: start..end, units }
            }
        };
        if self.kept.len() == MAX_KEPT {
            self.kept.remove(0);
        }
        let widened = self.kept.push_mut(widened);
        &widened.units[start - widened.addresses.start..][..bytes.len()]
    }
}

fn widen(bytes: &[u8]) -> impl Iterator<Item = u16> {
    bytes.iter().copied().map(u16::from)
}
