//! Reads the grammar (section 9) by recursive descent, and checks each part as it is read.
//!
//! One pass is enough because everything is declared before its use. It is also needed: an array's
//! type depends on the value of a constant expression.

mod blocks;
mod declarations;
mod expressions;
mod functions;
mod loops;
mod predeclared;
mod qualifiers;
mod scopes;
mod specifiers;
mod statements;
mod switches;
mod words;

use self::scopes::{Scopes, Symbol};
use crate::check::{calls, interface};
use crate::extension::Extension;
use crate::log::{Checked, Result};
use crate::preprocess::Source;
use crate::token::{Kind, Token};
use crate::tree::{FunctionId, Module, Storage, Uses};
use crate::types::Ty;
use crate::{Features, Stage, Version};

/// Bounds the parser's recursion, and keeps the translation within WGSL's 127 nested braces.
const MAX_NESTING: usize = 100;

struct Parser {
    source: Source,
    features: Features,
    position: usize,
    /// What is read beyond the last token.
    end: Token,
    nesting: usize,
    scopes: Scopes,
    module: Module,
    /// The components of all variables so far.
    components: usize,
    /// The components of all operands so far.
    operated: usize,
    /// How many structures have been declared.
    structs: usize,
    /// The function being read, and whether it has had a `return`.
    function: Option<(FunctionId, bool)>,
    /// What that function refers to, or outside of one, what the globals' initialisers do.
    uses: Uses,
    /// How many of each are around the statement being read.
    loops: usize,
    switches: usize,
    /// Whether `layout(row_major) uniform;` holds.
    is_row_major: bool,
}

pub(crate) fn module(source: Source, stage: Stage, features: Features) -> Result<Module> {
    let version = source.version;
    let has_draw_buffers = source.extensions.is_on(Extension::DrawBuffers, usize::MAX);
    let (variables, functions, initialisers) = Default::default();
    let mut parser = Parser {
        end: Token::new(Kind::End, "", source.tokens.last().map_or(1, |token| token.line)),
        source,
        features,
        position: 0,
        nesting: 0,
        scopes: Scopes::new(stage),
        module: Module {
            stage,
            version,
            has_draw_buffers,
            variables,
            functions,
            initialisers,
            main: 0,
        },
        components: 0,
        operated: 0,
        structs: 0,
        function: None,
        uses: Uses::default(),
        loops: 0,
        switches: 0,
        is_row_major: false,
    };
    parser.predeclare()?;
    parser.scopes.enter();
    let mut initialisers = Vec::new();
    while parser.peek().kind != Kind::End {
        parser.declaration(&mut initialisers)?;
    }
    parser.module.initialisers = initialisers;
    parser.finish()
}

impl Parser {
    fn finish(mut self) -> Result<Module> {
        let Some(Symbol::Functions(main)) = self.scopes.find("main") else {
            return self.end.error("missing main()");
        };
        self.module.main = main[0];
        calls::follow(&mut self.module, &self.uses)?;
        self.end.blame(interface::check_outputs(&self.module))?;
        let is_misplaced =
            self.source.all_invariant && self.is_es300() && self.module.stage == Stage::Fragment;
        self.end.forbid(is_misplaced, "invariant(all) is only for a vertex shader")?;
        if self.source.all_invariant && self.module.stage == Stage::Vertex {
            for variable in &mut self.module.variables {
                variable.invariant |=
                    matches!(variable.storage, Storage::Varying | Storage::BuiltInOutput);
            }
        }
        Ok(self.module)
    }

    fn is_es300(&self) -> bool {
        self.module.version == Version::Es300
    }

    /// Whether an extension, if there is one, is on at this point.
    fn require(&self, extension: Option<Extension>) -> Checked<()> {
        match extension {
            Some(extension) if !self.source.extensions.is_on(extension, self.position) => {
                Err(format!("needs the extension {}", extension.name()))
            }
            _ => Ok(()),
        }
    }

    /// In version 1.00 an array is no value, even inside a structure (sections 5.7 to 5.9, and 6.1).
    fn check_value(&self, token: &Token, ty: &Ty) -> Result<()> {
        let message = "in GLSL ES 1.00, arrays cannot be assigned, compared or returned";
        token.forbid(ty.has_array() && !self.is_es300(), message)
    }

    fn ahead(&self, distance: usize) -> &Token {
        self.source.tokens.get(self.position + distance).unwrap_or(&self.end)
    }

    fn peek(&self) -> &Token {
        self.ahead(0)
    }

    fn next(&mut self) -> Token {
        let token = self.peek().clone();
        self.position += 1;
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().is(text);
        self.position += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.unexpected(&format!("'{text}'")) }
    }

    fn unexpected<T>(&self, wanted: &str) -> Result<T> {
        let token = self.peek();
        match token.kind {
            Kind::End => token.error(format!("syntax error: expected {wanted} before the end")),
            _ if words::is_reserved(&token.text, self.module.version) => {
                token.error("the word is reserved")
            }
            _ => token.error(format!("syntax error: expected {wanted}")),
        }
    }

    fn at_identifier(&self) -> bool {
        self.peek().kind == Kind::Word
            && words::is_identifier(&self.peek().text, self.module.version)
    }

    fn identifier(&mut self) -> Result<Token> {
        if self.at_identifier() { Ok(self.next()) } else { self.unexpected("a name") }
    }

    /// An identifier that a shader is allowed to declare.
    fn new_name(&mut self) -> Result<Token> {
        let name = self.identifier()?;
        name.blame(words::declarable(&name.text))?;
        Ok(name)
    }

    /// Every cycle in the grammar passes through here.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.peek().forbid(self.nesting >= MAX_NESTING, "the code is nested too deeply")?;
        self.nesting += 1;
        let result = read(self);
        self.nesting -= 1;
        result
    }

    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.enter();
        let result = read(self);
        self.scopes.leave();
        result
    }
}
