//! A block of declarations, with its shorthands expanded and what is invalid left out.

use std::rc::Rc;

use cssparser::{
    AtRuleParser, CowRcStr, DeclarationParser, ParseError, Parser, ParserState,
    QualifiedRuleParser, RuleBodyItemParser, RuleBodyParser,
};
use url::Url;

use super::input::read;
use super::property::{Named, Property};
use super::shorthands::Shorthand;
use super::token::{Token, Tokens, read_tokens, write_tokens};
use super::unsupported::Unsupported;
use super::variables::has_references;

/// Where some CSS comes from.
pub struct Source<'a> {
    /// What its URLs are relative to.
    pub base: Option<&'a Url>,
    /// Whether the page is in quirks mode.
    pub quirks: bool,
    /// Where to count what it uses and this engine lacks.
    pub unsupported: &'a mut Unsupported,
}

/// What a rule or a `style` attribute says.
#[derive(Debug, Clone, Default)]
pub struct Declarations(pub(crate) Vec<Declaration>);

#[derive(Debug, Clone)]
pub(crate) struct Declaration {
    pub(crate) property: Property,
    pub(crate) value: Value,
    pub(crate) important: bool,
    /// Shared by all longhands of a shorthand.
    pub(crate) written: Rc<Written>,
}

/// A declaration as the author had it.
#[derive(Debug)]
pub(crate) struct Written {
    pub(crate) shorthand: Option<&'static Shorthand>,
    pub(crate) tokens: Tokens,
    /// Kept only for a custom property, in which every character may matter to script.
    pub(crate) text: Option<Rc<str>>,
}

#[derive(Debug, Clone)]
pub(crate) enum Value {
    Tokens(Tokens),
    /// The written tokens have a `var()`, so they can only be understood for an element.
    Pending,
    Wide(Wide),
}

/// The keywords that every property takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wide {
    Initial,
    Inherit,
    Unset,
    Revert,
    RevertLayer,
}

impl Wide {
    pub(crate) const WORDS: &[(Self, &str)] = &[
        (Self::Initial, "initial"),
        (Self::Inherit, "inherit"),
        (Self::Unset, "unset"),
        (Self::Revert, "revert"),
        (Self::RevertLayer, "revert-layer"),
    ];

    pub(crate) fn of(tokens: &[Token]) -> Option<Self> {
        let [token] = tokens else { return None };
        Self::WORDS.iter().find(|word| token.as_word() == Some(word.1)).map(|word| word.0)
    }
}

impl Declarations {
    /// Parses the text of a `style` attribute.
    pub fn parse(text: &str, source: &mut Source) -> Self {
        Self::read(&mut Parser::new(text), source)
    }

    pub(crate) fn read(parser: &mut Parser, source: &mut Source) -> Self {
        let mut block = Self::default();
        for_each_declaration(parser, |name, parser| block.read_one(name, parser, source));
        block
    }

    /// Adds the declaration of `name`, whose value is the rest of `parser`.
    pub(crate) fn read_one(
        &mut self,
        name: &str,
        parser: &mut Parser,
        source: &mut Source,
    ) -> Option<()> {
        let (start, is_custom) = (parser.position(), name.starts_with("--"));
        let mut tokens = read_tokens(parser, source.base, is_custom)?;
        let mut text = parser.slice_from(start);
        let important = matches!(&tokens[..], [.., Token::Delimiter('!'), last] if last.as_word() == Some("important"));
        if important {
            tokens.truncate(tokens.len() - 2);
            text = text.rsplit_once('!').map_or(text, |(value, _)| value);
        }
        self.add(name, tokens, is_custom.then(|| text.trim().into()), important, source)
    }

    pub(crate) fn add(
        &mut self,
        name: &str,
        mut tokens: Vec<Token>,
        text: Option<Rc<str>>,
        important: bool,
        source: &mut Source,
    ) -> Option<()> {
        let Some(named) = Named::find(name) else {
            source.unsupported.property(name, &tokens);
            return None;
        };
        if source.quirks {
            apply_quirks(&name.to_ascii_lowercase(), &mut tokens);
        }
        let shorthand =
            if let Named::Shorthand(shorthand) = named { Some(shorthand) } else { None };
        let written = Rc::new(Written { shorthand, tokens: tokens.into(), text });
        let properties = named.properties();
        let values = values(&named, &written.tokens, properties.len());
        let is_partial = shorthand.is_some_and(|shorthand| shorthand.is_partial(&written.tokens));
        if values.is_none() || is_partial {
            source.unsupported.note(&format!("{name}: {}", write_tokens(&written.tokens)));
        }
        let declare = |(property, value)| Declaration {
            property,
            value,
            important,
            written: written.clone(),
        };
        self.0.extend(properties.iter().cloned().zip(values?).map(declare));
        Some(())
    }
}

/// The value of each of the `count` properties that a declaration sets, if it is valid.
fn values(named: &Named, tokens: &Tokens, count: usize) -> Option<Vec<Value>> {
    if tokens.iter().any(|t| matches!(t, Token::Delimiter('!')) || *t == Token::Other(";".into())) {
        return None;
    }
    let value = match (Wide::of(tokens), named) {
        (Some(wide), _) => Value::Wide(wide),
        _ if has_references(tokens) => Value::Pending,
        (_, Named::Shorthand(shorthand)) => {
            return Some(shorthand.expand(tokens)?.into_iter().map(Value::Tokens).collect());
        }
        (_, Named::One(Property::Longhand(_, [id, _]))) => {
            read(tokens, id.skip).map(|()| Value::Tokens(tokens.clone()))?
        }
        (_, Named::One(Property::Inert(name))) => {
            let has = |word| tokens.iter().any(|token| token.as_word() == Some(word));
            let is_dark = *name == "color-scheme" && has("dark") && !has("light");
            (!tokens.is_empty() && !is_dark).then(|| Value::Tokens(tokens.clone()))?
        }
        (_, Named::One(_)) => Value::Tokens(tokens.clone()),
    };
    Some(vec![value; count])
}

/// Lengths without a unit and colours without a hash: <https://quirks.spec.whatwg.org/#css>
fn apply_quirks(name: &str, tokens: &mut [Token]) {
    const LENGTHS: &str = "width height top right bottom left margin padding font-size text-indent \
        vertical-align letter-spacing word-spacing border-spacing background-position";
    let takes_length = name != "line-height"
        && LENGTHS.split(' ').any(|end| name.ends_with(end))
        && !matches!(name, "border-top" | "border-right" | "border-bottom" | "border-left");
    let takes_color = name == "color" || (name.starts_with('b') && name.ends_with("-color"));
    for token in tokens {
        *token = match &*token {
            Token::Number(value, _) if takes_length => Token::Dimension(*value, "px".into()),
            Token::Number(_, Some(digits)) if takes_color => {
                Token::Hash(format!("{digits:06}").into())
            }
            Token::Dimension(digits, rest) if takes_color => {
                Token::Hash(format!("{:0>6}", format!("{digits}{rest}")).into())
            }
            Token::Word { lower, .. }
                if takes_color && lower.bytes().all(|b| b.is_ascii_hexdigit()) =>
            {
                Token::Hash(lower.clone())
            }
            _ => continue,
        };
    }
}

/// Gives `read` the name and value of each declaration in a block that has no rules in it.
pub(crate) fn for_each_declaration(
    parser: &mut Parser,
    read: impl FnMut(&str, &mut Parser) -> Option<()>,
) {
    RuleBodyParser::new(parser, &mut Reader(read)).for_each(drop);
}

struct Reader<F>(F);

impl<'i, F: FnMut(&str, &mut Parser) -> Option<()>> DeclarationParser<'i> for Reader<F> {
    type Declaration = ();
    type Error = ();

    fn parse_value(
        &mut self,
        name: CowRcStr<'i>,
        parser: &mut Parser<'i>,
        _: &ParserState,
    ) -> Result<(), ParseError<()>> {
        self.0(&name, parser).ok_or(ParseError::unexpected_token())
    }
}

impl<F> AtRuleParser<'_> for Reader<F> {
    type Prelude = ();
    type AtRule = ();
    type Error = ();
}

impl<F> QualifiedRuleParser<'_> for Reader<F> {
    type Prelude = ();
    type QualifiedRule = ();
    type Error = ();
}

impl<F: FnMut(&str, &mut Parser) -> Option<()>> RuleBodyItemParser<'_, (), ()> for Reader<F> {
    fn parse_declarations(&self) -> bool {
        true
    }

    fn parse_qualified(&self) -> bool {
        false
    }
}
