//! What comes before the type in a declaration (sections 4.3 and 4.7, of either version).

use super::Parser;
use crate::Stage;
use crate::log::Result;
use crate::token::Kind;
use crate::tree::{Interpolation, Storage};

const WORDS: &[&str] = &["const", "uniform", "invariant"];
const WORDS_100: &[&str] = &["attribute", "varying"];
const WORDS_300: &[&str] = &["in", "out", "centroid", "flat", "smooth", "layout"];

#[derive(Default, PartialEq)]
pub(super) struct Qualifiers {
    pub is_const: bool,
    pub invariant: bool,
    pub interpolation: Option<Interpolation>,
    pub layout: Layout,
    /// If it is an input, an output or a uniform.
    pub storage: Option<Storage>,
}

/// What `layout(...)` says.
#[derive(Default, PartialEq)]
pub(super) struct Layout {
    pub location: Option<u32>,
    pub is_row_major: Option<bool>,
    pub is_std140: bool,
}

impl Parser {
    pub(super) fn at_qualifier(&self) -> bool {
        let own = if self.is_es300() { WORDS_300 } else { WORDS_100 };
        WORDS.iter().chain(own).any(|word| self.peek().is(word))
    }

    /// They can come in this order only.
    pub(super) fn qualifiers(&mut self) -> Result<Qualifiers> {
        let start = self.peek().clone();
        let mut read = Qualifiers { invariant: self.eat("invariant"), ..Qualifiers::default() };
        if self.is_es300() {
            let kinds = [("flat", Interpolation::Flat), ("smooth", Interpolation::Smooth)];
            read.interpolation = kinds.into_iter().find(|(word, _)| self.eat(word)).map(|it| it.1);
            read.layout = self.layout()?;
            if self.eat("centroid") && read.interpolation != Some(Interpolation::Flat) {
                read.interpolation = Some(Interpolation::Centroid);
            }
        }
        read.is_const = self.eat("const");
        if !read.is_const {
            read.storage = self.storage_qualifier()?;
        }

        let is_varying = read.storage == Some(Storage::Varying);
        let is_misplaced = read.interpolation.is_some() && !is_varying;
        start.forbid(is_misplaced, "only a varying can be flat, smooth or centroid")?;
        let is_located = matches!(read.storage, Some(Storage::Attribute | Storage::Output));
        let message = "only a vertex shader's input or a fragment shader's output has a location";
        start.forbid(read.layout.location.is_some() && !is_located, message)?;
        Ok(read)
    }

    fn storage_qualifier(&mut self) -> Result<Option<Storage>> {
        let storage = match (&*self.peek().text, self.module.stage) {
            _ if !self.at_qualifier() => return Ok(None),
            ("uniform", _) => Storage::Uniform,
            ("attribute" | "in", Stage::Vertex) => Storage::Attribute,
            ("attribute", _) => return self.peek().error("only a vertex shader has attributes"),
            ("out", Stage::Fragment) => Storage::Output,
            ("varying" | "in" | "out", _) => Storage::Varying,
            _ => return self.peek().error("the qualifiers are in the wrong order"),
        };
        self.next();
        Ok(Some(storage))
    }

    /// Reads `layout(...)`, if that is next (3.00, section 4.3.8).
    pub(super) fn layout(&mut self) -> Result<Layout> {
        let mut layout = Layout::default();
        if !self.eat("layout") {
            return Ok(layout);
        }
        self.expect("(")?;
        loop {
            let word = self.next();
            match &*word.text {
                "location" => layout.location = Some(self.location()?),
                "row_major" | "column_major" => layout.is_row_major = Some(word.is("row_major")),
                "std140" => layout.is_std140 = true,
                "shared" | "packed" => return word.error("WebGL has only the layout std140"),
                _ => return word.error("not a layout qualifier"),
            }
            if !self.eat(",") {
                return self.expect(")").map(|()| layout);
            }
        }
    }

    fn location(&mut self) -> Result<u32> {
        self.expect("=")?;
        let number = self.next();
        number.forbid(number.kind != Kind::Number, "a location must be written as a number")?;
        u32::try_from(number.integer()?).or_else(|_| number.error("the location is out of range"))
    }
}
