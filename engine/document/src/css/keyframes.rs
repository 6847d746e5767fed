//! `@keyframes`: <https://drafts.csswg.org/css-animations/#keyframes>

use std::rc::Rc;

use cssparser::{
    AtRuleParser, ParseError, Parser, ParserState, QualifiedRuleParser, StyleSheetParser,
};

use super::declarations::{Declarations, Source};
use super::input::{Input, read};
use super::token::read_tokens;

/// Declarations with their offsets from 0 to 1, in order of offset.
#[derive(Debug)]
pub(crate) struct Keyframes(pub(crate) Vec<(f32, Rc<Declarations>)>);

impl Keyframes {
    /// Reads the inside of the rule.
    pub(super) fn read(parser: &mut Parser, source: &mut Source) -> Self {
        let mut frames =
            Vec::from_iter(StyleSheetParser::new(parser, &mut Reader(source)).flatten().flatten());
        frames.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self(frames)
    }
}

struct Reader<'a, 'b>(&'a mut Source<'b>);

type Frames = Vec<(f32, Rc<Declarations>)>;

impl QualifiedRuleParser<'_> for Reader<'_, '_> {
    type Prelude = Vec<f32>;
    type QualifiedRule = Frames;
    type Error = ();

    fn parse_prelude(&mut self, parser: &mut Parser) -> Result<Vec<f32>, ParseError<()>> {
        let offset = |input: &mut Input| {
            let named = input.choose(&[(0.0, "from"), (1.0, "to")]);
            named.or_else(|| input.fraction()).filter(|offset| (0.0..=1.0).contains(offset))
        };
        let tokens = read_tokens(parser, None, false);
        tokens
            .and_then(|all| read(&all, |input| input.list(offset)))
            .ok_or(ParseError::unexpected_token())
    }

    fn parse_block(
        &mut self,
        offsets: Vec<f32>,
        _: &ParserState,
        parser: &mut Parser,
    ) -> Result<Frames, ParseError<()>> {
        let mut block = Declarations::read(parser, self.0);
        block.0.retain(|declaration| !declaration.important);
        let block = Rc::new(block);
        Ok(offsets.into_iter().map(|offset| (offset, block.clone())).collect())
    }
}

impl AtRuleParser<'_> for Reader<'_, '_> {
    type Prelude = ();
    type AtRule = Frames;
    type Error = ();
}
