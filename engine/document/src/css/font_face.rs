//! `@font-face`: <https://drafts.csswg.org/css-fonts-4/#font-face-rule>

use std::ops::RangeInclusive;

use cssparser::{ParseError, Parser, UnicodeRange};
use url::Url;

use super::declarations::for_each_declaration;
use super::input::{Input, read};
use super::syntax::Syntax;
use super::syntax::amounts::FontWeight;
use super::syntax::text::FontStretch;
use super::token::{Token, read_tokens};
use crate::css::computed::values::FontFamily;

const FORMATS: [&str; 5] = ["woff2", "woff", "truetype", "opentype", "collection"];

/// A font that a page offers.
#[derive(Debug, Clone, PartialEq)]
pub struct FontFace {
    /// The name by which `font-family` asks for it.
    pub family: String,
    /// Where it may be found, best first. Formats that cannot be read are left out.
    pub sources: Vec<Url>,
    /// The weights that it is for.
    pub weight: RangeInclusive<f32>,
    /// The widths that it is for, in percent. `None` for those of its file.
    pub(crate) stretch: Option<RangeInclusive<f32>>,
    /// Whether it is italic or oblique.
    pub italic: bool,
    /// The characters that it is for.
    pub unicode_range: Vec<RangeInclusive<u32>>,
}

impl FontFace {
    /// One that script describes, by descriptors' names and values. A bad value is ignored.
    pub fn described(family: String, descriptors: &[(&str, String)], base: Option<&Url>) -> Self {
        let mut face = Self {
            family,
            sources: Vec::new(),
            weight: 400.0..=400.0,
            stretch: None,
            italic: false,
            unicode_range: vec![0..=char::MAX.into()],
        };
        for (name, value) in descriptors {
            face.describe(name, &mut Parser::new(value), base);
        }
        face
    }

    /// Changes the descriptor `name`, and returns whether `value` is valid for it.
    pub(crate) fn set(&mut self, name: &str, value: &str) -> bool {
        self.describe(name, &mut Parser::new(value), None).is_some()
    }

    /// Its `font-stretch`, as CSS writes that.
    pub fn written_stretch(&self) -> String {
        match self.stretch.clone().map_or((100.0, 100.0), RangeInclusive::into_inner) {
            (from, to) if from == to => FontStretch::name(from),
            (from, to) => format!("{from}% {to}%"),
        }
    }

    /// Reads the inside of the rule.
    pub(super) fn read(parser: &mut Parser, base: Option<&Url>) -> Option<Self> {
        let mut face = Self::described(String::new(), &[], base);
        for_each_declaration(parser, |name, parser| {
            face.describe(&name.to_ascii_lowercase(), parser, base)
        });
        (!face.family.is_empty() && !face.sources.is_empty()).then_some(face)
    }

    fn describe(&mut self, name: &str, parser: &mut Parser, base: Option<&Url>) -> Option<()> {
        if name == "unicode-range" {
            let range =
                |parser: &mut Parser| UnicodeRange::parse(parser).map_err(ParseError::<()>::from);
            let ranges = parser.parse_comma_separated(range).ok()?;
            self.unicode_range = ranges.iter().map(|range| range.start..=range.end).collect();
            return Some(());
        }
        let tokens = read_tokens(parser, base, false)?;
        match name {
            "font-family" => {
                let FontFamily::Named(family) = read(&tokens, FontFamily::parse)? else {
                    return None;
                };
                self.family = family;
            }
            "src" => {
                self.sources = tokens.split(|t| *t == Token::COMMA).filter_map(source).collect()
            }
            "font-weight" => self.weight = read(&tokens, range::<FontWeight>)?,
            "font-stretch" => self.stretch = Some(read(&tokens, range::<FontStretch>)?),
            "font-style" => {
                self.italic = matches!(tokens.first()?.as_word()?, "italic" | "oblique")
            }
            _ => {}
        }
        Some(())
    }
}

fn range<S: Syntax<Value = f32>>(input: &mut Input) -> Option<RangeInclusive<f32>> {
    let first = S::parse(input)?;
    let second = S::parse(input).unwrap_or(first);
    Some(first.min(second)..=first.max(second))
}

fn source(tokens: &[Token]) -> Option<Url> {
    let [Token::Url(_, Some(url)), hints @ ..] = tokens else { return None };
    let is_readable = match hints.first() {
        Some(Token::Function(name, format)) if &**name == "format" => match format.first()? {
            Token::Text(format) | Token::Word { lower: format, .. } => {
                FORMATS.contains(&format.to_ascii_lowercase().trim_end_matches("-variations"))
            }
            _ => false,
        },
        _ => !url.path().ends_with(".eot"),
    };
    is_readable.then(|| Url::clone(url))
}
