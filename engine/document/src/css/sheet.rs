//! A style sheet: its rules as they were written, before any condition is tested.

use std::rc::Rc;

use cssparser::{
    AtRuleParser, CowRcStr, DeclarationParser, ParseError, Parser, ParserState,
    QualifiedRuleParser, RuleBodyItemParser, RuleBodyParser, StyleSheetParser,
};
use url::Url;

use super::conditions::{Media, is_supported};
use super::declarations::{Declarations, Source};
use super::font_face::FontFace;
use super::input::{Input, read};
use super::keyframes::Keyframes;
use super::selector::{RuleSelectors, Selectors};
use super::syntax::Syntax;
use super::syntax::motion::KeyframesName;
use super::token::{MAX_DEPTH, Token, read_tokens, resolve_url};

/// The rules of a `<style>` element or of a file.
#[derive(Debug, Clone, Default)]
pub struct StyleSheet {
    /// Each with its source text.
    pub(crate) rules: Vec<(Rule, Rc<str>)>,
}

/// The parts of `a.b`. An anonymous layer has none.
pub(crate) type LayerName = Vec<Rc<str>>;

#[derive(Debug, Clone)]
pub(crate) enum Rule {
    /// With the rules that are nested in it.
    Style(Selectors, Rc<Declarations>, Rc<[Rule]>),
    /// `@media`, or a `@supports` that is already decided.
    Conditional(Media, Rc<[Rule]>),
    Layer(LayerName, Rc<[Rule]>),
    /// `@layer a, b;`
    LayerOrder(Vec<LayerName>),
    Import(Url, Media, Option<LayerName>),
    FontFace(Rc<FontFace>),
    Keyframes(Rc<str>, Rc<Keyframes>),
    /// A rule that is valid and has nothing to say about a screen.
    Idle,
}

impl StyleSheet {
    /// Parses `text`, leaving out what is invalid as the standard says.
    pub fn parse(text: &str, source: &mut Source) -> Self {
        let mut reader =
            Reader { source, parent: None, block: Default::default(), may_import: true, depth: 0 };
        let mut parser = Parser::new(text);
        let (mut rules, mut parser) = (Vec::new(), StyleSheetParser::new(&mut parser, &mut reader));
        loop {
            parser.input.skip_whitespace();
            let start = parser.input.position();
            match parser.next() {
                Some(Ok(Some(rule))) => {
                    parser.parser.may_import &=
                        matches!(rule, Rule::Import(..) | Rule::LayerOrder(_));
                    rules.push((rule, parser.input.slice_from(start).into()));
                }
                Some(_) => {}
                None => return Self { rules },
            }
        }
    }

    /// The sheets that it imports.
    pub fn imports(&self) -> impl Iterator<Item = &Url> {
        self.rules
            .iter()
            .filter_map(|rule| if let Rule::Import(url, ..) = &rule.0 { Some(url) } else { None })
    }
}

struct Reader<'a, 'b> {
    source: &'a mut Source<'b>,
    /// The selectors of the style rule that this is inside.
    parent: Option<&'a RuleSelectors>,
    /// The declarations since the last nested rule.
    block: Declarations,
    may_import: bool,
    depth: usize,
}

type Parsed<T> = Result<T, ParseError<()>>;

impl Reader<'_, '_> {
    /// The rules inside braces. Declarations among them become rules with `parent`'s selectors.
    fn body(&mut self, parent: Option<&RuleSelectors>, parser: &mut Parser) -> Vec<Rule> {
        let (source, depth) = (&mut *self.source, self.depth + 1);
        if depth > MAX_DEPTH {
            source.unsupported.note(&format!("rules nested more than {MAX_DEPTH} deep"));
            return Vec::new();
        }
        let mut reader =
            Reader { source, parent, block: Default::default(), may_import: false, depth };
        let (mut rules, mut items) = (Vec::new(), RuleBodyParser::new(parser, &mut reader));
        loop {
            let item = items.next();
            if matches!(item, Some(Ok(None) | Err(_))) {
                continue;
            }
            let block = std::mem::take(&mut items.parser.block);
            if let Some(parent) = parent.filter(|_| !block.0.is_empty()) {
                rules.push(Rule::Style(parent.list.clone(), Rc::new(block), Rc::default()));
            }
            let Some(Ok(Some(rule))) = item else { return rules };
            rules.push(rule);
        }
    }

    fn import(&self, input: &mut Input) -> Option<Rule> {
        let url = input.token(|token| match token {
            Token::Url(text, _) | Token::Text(text) => resolve_url(text, self.source.base),
            _ => None,
        })?;
        let named = input.function(|name, input| layer_name(input).filter(|_| name == "layer"));
        let layer = named.or_else(|| input.eat("layer").then(Vec::new));
        let condition = input.token(|token| match token {
            Token::Function(name, inner) if &**name == "supports" => {
                is_supported(&[Token::Block('(', inner.clone())])
            }
            _ => None,
        });
        let media = Media(std::mem::take(&mut input.tokens).into());
        Some(if condition == Some(false) { Rule::Idle } else { Rule::Import(url, media, layer) })
    }
}

fn layer_name(input: &mut Input) -> Option<LayerName> {
    let mut parts = vec![input.name()?.clone()];
    while input.eat_delimiter('.') {
        parts.push(input.name()?.clone());
    }
    Some(parts)
}

impl<'i> QualifiedRuleParser<'i> for Reader<'_, '_> {
    type Prelude = Result<RuleSelectors, &'i str>;
    type QualifiedRule = Option<Rule>;
    type Error = ();

    /// A failure waits for a block, without which this was no rule but a broken declaration.
    fn parse_prelude(&mut self, parser: &mut Parser<'i>) -> Parsed<Self::Prelude> {
        let start = parser.position();
        let selectors = RuleSelectors::read(parser, self.parent);
        while parser.next().is_ok() {}
        Ok(selectors.ok_or(parser.slice_from(start).trim()))
    }

    fn parse_block(
        &mut self,
        selectors: Self::Prelude,
        _: &ParserState,
        parser: &mut Parser<'i>,
    ) -> Parsed<Option<Rule>> {
        let selectors = selectors.map_err(|text| {
            self.source.unsupported.note(text);
            ParseError::unexpected_token()
        })?;
        selectors.unsupported().for_each(|name| self.source.unsupported.note(&name));
        let mut rules = self.body(Some(&selectors), parser);
        // The declarations before any nested rule are its own.
        let own = match rules.first() {
            Some(Rule::Style(list, block, _)) if list.is_same(&selectors.list) => {
                Some(block.clone())
            }
            _ => None,
        };
        let nested = rules.drain(usize::from(own.is_some())..).collect();
        Ok(Some(Rule::Style(selectors.list, own.unwrap_or_default(), nested)))
    }
}

impl<'i> AtRuleParser<'i> for Reader<'_, '_> {
    type Prelude = (String, Vec<Token>);
    type AtRule = Option<Rule>;
    type Error = ();

    fn parse_prelude(
        &mut self,
        name: CowRcStr<'i>,
        parser: &mut Parser<'i>,
    ) -> Parsed<Self::Prelude> {
        let tokens = read_tokens(parser, self.source.base, false);
        Ok((name.to_ascii_lowercase(), tokens.ok_or(ParseError::unexpected_token())?))
    }

    fn rule_without_block(
        &mut self,
        (name, tokens): Self::Prelude,
        _: &ParserState,
    ) -> Result<Option<Rule>, ()> {
        Ok(match &*name {
            "import" if self.may_import => read(&tokens, |input| self.import(input)),
            "layer" => read(&tokens, |input| input.list(layer_name)).map(Rule::LayerOrder),
            "charset" => None,
            _ => {
                self.source.unsupported.note(&format!("@{name}"));
                None
            }
        })
    }

    fn parse_block(
        &mut self,
        (name, tokens): Self::Prelude,
        _: &ParserState,
        parser: &mut Parser<'i>,
    ) -> Parsed<Option<Rule>> {
        let mut body = || self.body(self.parent, parser).into();
        let rule = match &*name {
            "media" => Some(Rule::Conditional(Media(tokens.into()), body())),
            "supports" => is_supported(&tokens).map(|holds| {
                Rule::Conditional(Media::default(), if holds { body() } else { Rc::default() })
            }),
            "layer" if tokens.is_empty() => Some(Rule::Layer(Vec::new(), body())),
            "layer" => read(&tokens, layer_name).map(|name| Rule::Layer(name, body())),
            "font-face" => {
                FontFace::read(parser, self.source.base).map(|face| Rule::FontFace(face.into()))
            }
            "keyframes" | "-webkit-keyframes" => read(&tokens, KeyframesName::parse)
                .map(|name| Rule::Keyframes(name, Keyframes::read(parser, self.source).into())),
            "page" => Some(Rule::Idle),
            _ => {
                self.source.unsupported.note(&format!("@{name}"));
                None
            }
        };
        while parser.next().is_ok() {}
        Ok(rule)
    }
}

impl<'i> DeclarationParser<'i> for Reader<'_, '_> {
    type Declaration = Option<Rule>;
    type Error = ();

    fn parse_value(
        &mut self,
        name: CowRcStr<'i>,
        parser: &mut Parser<'i>,
        _: &ParserState,
    ) -> Parsed<Option<Rule>> {
        let read = self.block.read_one(&name, parser, self.source);
        read.map(|()| None).ok_or(ParseError::unexpected_token())
    }
}

impl RuleBodyItemParser<'_, Option<Rule>, ()> for Reader<'_, '_> {
    fn parse_declarations(&self) -> bool {
        self.parent.is_some()
    }

    fn parse_qualified(&self) -> bool {
        true
    }
}
