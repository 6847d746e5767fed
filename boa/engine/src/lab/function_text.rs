//! The source text of a function that `new Function` makes.

use boa_ast::{LinearPosition, LinearSpan};

use crate::spanned_source_text::SourceText;
use crate::{JsString, SpannedSourceText};

/// The parameters and the body are parsed apart. With the right number of spaces before each, the
/// functions inside them get their places in this text.
pub(crate) struct FunctionText {
    pub(crate) whole: SpannedSourceText,
    pub(crate) before_parameters: Vec<u16>,
    pub(crate) before_body: Vec<u16>,
}

impl FunctionText {
    /// <https://tc39.es/ecma262/#sec-createdynamicfunction>
    pub(crate) fn new(
        is_async: bool,
        is_generator: bool,
        parameters: &[JsString],
        body: &JsString,
    ) -> Self {
        let [prefix, star] = [("async ", is_async), ("*", is_generator)]
            .map(|(word, is)| if is { word } else { "" });
        let spaces = |count| vec![u16::from(b' '); count];

        let mut units = Vec::from_iter(format!("{prefix}function{star} anonymous(").encode_utf16());
        let before_parameters = spaces(units.len());
        units
            .extend(Vec::from_iter(parameters.iter().map(JsString::to_vec)).join(&u16::from(b',')));
        units.extend("\n) {".encode_utf16());
        let before_body = spaces(units.len());
        units.extend("\n".encode_utf16().chain(body.iter()).chain("\n}".encode_utf16()));

        let mut text = boa_ast::SourceText::with_capacity(units.len());
        units.into_iter().for_each(|unit| text.collect_code_point(unit.into()));
        let span = LinearSpan::new(LinearPosition::new(0), text.cur_linear_position());
        let whole = SpannedSourceText::new(SourceText::new(text), Some(span));
        Self { whole, before_parameters, before_body }
    }
}
