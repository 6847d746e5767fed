//! Small capitals: <https://drafts.csswg.org/css-fonts-4/#font-variant-caps-prop>
//!
//! A font that has them supplies them by an OpenType feature. For any other they are made up from
//! its capitals, in a smaller size.

use std::rc::Rc;

use super::{Fonts, Span};
use crate::css::computed::TextStyle;
use crate::css::computed::keywords::FontVariantCaps as Caps;

/// Chromium's size for made-up small capitals.
const SCALE: f32 = 0.7;

/// The OpenType features that `caps` turns on.
pub(super) fn features(caps: Caps) -> &'static [&'static [u8; 4]] {
    match caps {
        Caps::Normal => &[],
        Caps::Small => &[b"smcp"],
        Caps::AllSmall => &[b"smcp", b"c2sc"],
        Caps::Petite => &[b"pcap"],
        Caps::AllPetite => &[b"pcap", b"c2pc"],
        Caps::Unicase => &[b"unic"],
        Caps::Titling => &[b"titl"],
    }
}

impl Fonts {
    /// The text and the spans to shape instead, if any span asks for other capitals. Each character
    /// keeps its bytes' place.
    pub(super) fn make_up_capitals(
        &mut self,
        text: &str,
        spans: &[Span],
    ) -> Option<(String, Vec<Span>)> {
        spans.iter().find(|span| span.style.font_variant_caps != Caps::Normal)?;
        let (mut shown, mut parts) = (String::with_capacity(text.len()), Vec::new());
        for Span { bytes, style } in spans {
            let face = self.stack(style).primary.clone();
            let caps = style.font_variant_caps;
            if caps == Caps::Titling || features(caps).iter().all(|tag| face.has_feature(tag)) {
                shown += &text[bytes.clone()];
                parts.push(Span { bytes: bytes.clone(), style: style.clone() });
            } else {
                append_made_up(&text[bytes.clone()], style, &mut shown, &mut parts);
            }
        }
        Some((shown, parts))
    }
}

fn append_made_up(text: &str, style: &TextStyle, shown: &mut String, parts: &mut Vec<Span>) {
    let caps = style.font_variant_caps;
    let [full, small] = [style.font_size, (style.font_size * SCALE).round()].map(|font_size| {
        Rc::new(TextStyle { font_size, font_variant_caps: Caps::Normal, ..style.clone() })
    });
    let mut was_small = None;
    for character in text.chars() {
        let capital = capital_of(character);
        let is_small = match (caps, was_small) {
            (_, Some(was_small)) if is_accent(character) => was_small,
            (Caps::AllSmall | Caps::AllPetite, _) => true,
            (Caps::Unicase, _) => capital.is_none(),
            _ => capital.is_some(),
        };
        let start = shown.len();
        shown.push(capital.filter(|_| is_small).unwrap_or(character));
        match parts.last_mut().filter(|_| was_small == Some(is_small)) {
            Some(part) => part.bytes.end = shown.len(),
            None => {
                let style = if is_small { small.clone() } else { full.clone() };
                parts.push(Span { bytes: start..shown.len(), style });
            }
        }
        was_small = Some(is_small);
    }
}

/// DEVIATION: a letter whose capital has another length in UTF-8, such as `ß`, counts as having none.
fn capital_of(letter: char) -> Option<char> {
    let mut capitals = letter.to_uppercase();
    let capital = capitals.next().filter(|_| capitals.len() == 0)?;
    (capital != letter && capital.len_utf8() == letter.len_utf8()).then_some(capital)
}

/// A combining accent must be shaped with its letter.
fn is_accent(character: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&character)
}
