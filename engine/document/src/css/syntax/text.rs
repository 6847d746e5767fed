//! Fonts and lines: <https://drafts.csswg.org/css-fonts-4/>

use super::amounts::{Number, Unsigned, write_px};
use super::{Blend, Syntax, word_for};
use crate::css::computed::keywords::FontStyle;
use crate::css::computed::values::{FontFamily, FontSize, Length, LineHeight, VerticalAlign};
use crate::css::computed::{ComputedStyle, TextStyle};
use crate::css::input::{Input, read};
use crate::css::token::{Token, write_name, write_number, write_text};

/// Chromium's limit.
const MAX_FONT_SIZE: f32 = 10_000.0;

/// Each size keyword in pixels, for proportional fonts and for `monospace`.
const SIZE_KEYWORDS: &[([f32; 2], &str)] = &[
    ([9.0, 9.0], "xx-small"),
    ([10.0, 10.0], "x-small"),
    ([13.0, 12.0], "small"),
    ([16.0, 13.0], "medium"),
    ([18.0, 16.0], "large"),
    ([24.0, 20.0], "x-large"),
    ([32.0, 26.0], "xx-large"),
    ([48.0, 39.0], "xxx-large"),
];
const MONOSPACE_SCALE: f32 = 13.0 / 16.0;

const GENERIC_FAMILIES: &[(FontFamily, &str)] = &[
    (FontFamily::Serif, "serif"),
    (FontFamily::SansSerif, "sans-serif"),
    (FontFamily::Monospace, "monospace"),
    (FontFamily::SystemUi, "system-ui"),
    (FontFamily::Cursive, "cursive"),
    (FontFamily::Fantasy, "fantasy"),
];

impl Syntax for FontFamily {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        if let Some(generic) = input.choose(GENERIC_FAMILIES) {
            return Some(generic);
        }
        if let Some(quoted) = input.text() {
            return Some(Self::Named(quoted.to_string()));
        }
        // Only a word that stands alone can be mistaken for a keyword.
        let is_one_word = input.tokens.get(1).and_then(Token::as_word).is_none();
        let words = input.many(|input| match is_one_word {
            true => input.name().cloned(),
            false => input.token(|token| match token {
                Token::Word { written, .. } => Some(written.clone()),
                _ => None,
            }),
        })?;
        Some(Self::Named(words.join(" ")))
    }

    /// A name goes without quotes only if it would be read back as the same.
    fn write(family: &Self, _: &ComputedStyle) -> String {
        let Self::Named(name) = family else {
            return word_for(GENERIC_FAMILIES, family).unwrap_or_default();
        };
        let as_word = read(&[Token::word(&name.to_ascii_lowercase())], Self::parse);
        let is_plain = write_name(name) == *name && matches!(as_word, Some(Self::Named(_)));
        if is_plain { name.clone() } else { write_text(name) }
    }
}

/// `font-style`, with its angle.
pub(crate) struct Slant;

impl Syntax for Slant {
    type Value = FontStyle;

    fn parse(input: &mut Input) -> Option<FontStyle> {
        /// In degrees. Chromium draws a lesser slant upright.
        const LEAST_SLANT: f32 = 14.0;
        let style = FontStyle::parse(input)?;
        // A bare 0 after `oblique` is the font's size.
        let may_be_angle = !matches!(input.tokens.first(), Some(Token::Number(..)));
        match (style == FontStyle::Oblique && may_be_angle).then(|| input.angle()).flatten() {
            Some(angle) if angle.abs() > 90.0 => None,
            Some(angle) if angle < LEAST_SLANT => Some(FontStyle::Normal),
            _ => Some(style),
        }
    }

    fn write(slant: &FontStyle, style: &ComputedStyle) -> String {
        FontStyle::write(slant, style)
    }
}

/// `font-stretch`, in percent.
pub(crate) struct FontStretch;

impl FontStretch {
    pub(crate) const KEYWORDS: &[(f32, &str)] = &[
        (50.0, "ultra-condensed"),
        (62.5, "extra-condensed"),
        (75.0, "condensed"),
        (87.5, "semi-condensed"),
        (100.0, "normal"),
        (112.5, "semi-expanded"),
        (125.0, "expanded"),
        (150.0, "extra-expanded"),
        (200.0, "ultra-expanded"),
    ];

    /// Its keyword, if it has one, or else the percentage.
    pub(crate) fn name(percent: f32) -> String {
        word_for(Self::KEYWORDS, &percent).unwrap_or_else(|| write_number(percent) + "%")
    }
}

impl Syntax for FontStretch {
    type Value = f32;

    fn parse(input: &mut Input) -> Option<f32> {
        input.choose(Self::KEYWORDS).or_else(|| {
            input.token(|token| match *token {
                Token::Percent(fraction) if fraction >= 0.0 => Some(fraction * 100.0),
                _ => None,
            })
        })
    }

    fn write(percent: &f32, _: &ComputedStyle) -> String {
        write_number(*percent) + "%"
    }
}

impl TextStyle {
    fn is_monospace(&self) -> bool {
        *self.font_family == [FontFamily::Monospace]
    }

    /// What `font_size` should be, given the family.
    pub(crate) fn size_in_px(&self) -> f32 {
        let px = match self.declared_size {
            FontSize::Keyword(sizes) => sizes[usize::from(self.is_monospace())],
            FontSize::Scaled(px) if self.is_monospace() => px * MONOSPACE_SCALE,
            FontSize::Scaled(px) | FontSize::Px(px) => px,
        };
        px.clamp(0.0, MAX_FONT_SIZE)
    }
}

impl Syntax for FontSize {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        if let Some(sizes) = input.choose(SIZE_KEYWORDS) {
            return Some(Self::Keyword(sizes));
        }
        // Here `em` and its like refer to the parent's font.
        input.style = input.context.parent;
        let parent = &input.context.parent.text;
        let is_relative = match input.tokens.first()? {
            Token::Dimension(_, unit) => matches!(&**unit, "em" | "ex" | "ch"),
            token => matches!(token, Token::Percent(_) | Token::Word { .. }),
        };
        let step = input.choose(&[(1.0 / 1.2, "smaller"), (1.2, "larger")]).map(Length::Fraction);
        let px = step.or_else(|| input.parse::<Unsigned<Length>>())?.resolve(parent.font_size);
        Some(match parent.declared_size {
            _ if !is_relative => Self::Px(px),
            Self::Px(_) => Self::Px(px),
            _ if parent.is_monospace() => Self::Scaled(px / MONOSPACE_SCALE),
            _ => Self::Scaled(px),
        })
    }

    fn write(_: &Self, style: &ComputedStyle) -> String {
        write_px(style.text.font_size)
    }

    fn mix(from: &Self, to: &Self, blend: Blend) -> Option<Self> {
        let [start, end] = [from, to].map(|size| match *size {
            Self::Keyword([px, _]) | Self::Scaled(px) | Self::Px(px) => px,
        });
        let is_fixed = matches!((from, to), (Self::Px(_), _) | (_, Self::Px(_)));
        Some(if is_fixed { Self::Px } else { Self::Scaled }(blend.between(start, end)))
    }
}

impl Syntax for LineHeight {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        let number = input.parse::<Unsigned<Number>>().map(Self::Number);
        number.or_else(|| input.choose(&[(Self::Normal, "normal")])).or_else(|| {
            let px = input.parse::<Unsigned<Length>>()?.resolve(input.style.text.font_size);
            Some(Self::Px(crate::css::numeric::finite(px)))
        })
    }

    fn write(height: &Self, style: &ComputedStyle) -> String {
        match height {
            Self::Normal => "normal".into(),
            Self::Number(number) => write_px(number * style.text.font_size),
            Self::Px(px) => write_px(*px),
        }
    }

    fn mix(from: &Self, to: &Self, blend: Blend) -> Option<Self> {
        let mix = |from, to| Unsigned::<Number>::mix(from, to, blend);
        match (from, to) {
            (Self::Number(from), Self::Number(to)) => mix(from, to).map(Self::Number),
            (Self::Px(from), Self::Px(to)) => mix(from, to).map(Self::Px),
            _ => None,
        }
    }
}

const VERTICAL_ALIGNS: &[(VerticalAlign, &str)] = &[
    (VerticalAlign::Baseline, "baseline"),
    (VerticalAlign::Sub, "sub"),
    (VerticalAlign::Super, "super"),
    (VerticalAlign::Top, "top"),
    (VerticalAlign::Middle, "middle"),
    (VerticalAlign::Bottom, "bottom"),
    (VerticalAlign::TextTop, "text-top"),
    (VerticalAlign::TextBottom, "text-bottom"),
];

impl Syntax for VerticalAlign {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        input.choose(VERTICAL_ALIGNS).or_else(|| input.length().map(Self::Length))
    }

    fn write(align: &Self, style: &ComputedStyle) -> String {
        match align {
            Self::Length(length) => Length::write(length, style),
            word => word_for(VERTICAL_ALIGNS, word).unwrap_or_default(),
        }
    }

    fn mix(from: &Self, to: &Self, blend: Blend) -> Option<Self> {
        let (Self::Length(from), Self::Length(to)) = (from, to) else { return None };
        Length::mix(from, to, blend).map(Self::Length)
    }
}
