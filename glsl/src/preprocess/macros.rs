//! Defines and expands macros, by the rules of C++ without `#` and `##`.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::spell;
use crate::log::Result;
use crate::token::{Kind, MAX_TOKENS, Token};

/// How deeply macro calls can nest in one another's arguments.
const MAX_NESTING: usize = 64;
const COMPUTED: [&str; 2] = ["__LINE__", "__FILE__"];

struct Macro {
    /// The position of each parameter, if it is called like a function.
    parameters: Option<HashMap<Arc<str>, usize>>,
    body: Vec<Token>,
    predefined: bool,
}

/// What is still to be scanned.
enum Pending {
    Token(Token),
    /// The end of a macro's replacement, beyond which its name expands again.
    EndOf(Arc<str>),
}

#[derive(Default)]
pub(super) struct Macros {
    /// The value of `__FILE__`.
    pub file: i32,
    defined: HashMap<Arc<str>, Arc<Macro>>,
    expanding: HashSet<Arc<str>>,
    /// Tokens copied so far. A few lines of macros that double each other would make billions.
    copied: usize,
    in_condition: bool,
}

impl Macros {
    pub(super) fn new(extensions: impl Iterator<Item = &'static str>) -> Self {
        let flags = ["GL_ES", "GL_FRAGMENT_PRECISION_HIGH"].into_iter().chain(extensions);
        let values = flags.chain(COMPUTED).map(|name| (name, "1")).chain([("__VERSION__", "100")]);
        let mut macros = Self::default();
        values.for_each(|(name, value)| macros.predefine(name, value));
        macros
    }

    pub(super) fn predefine(&mut self, name: &str, number: &str) {
        let body = vec![Token::new(Kind::Number, number, 0)];
        let new = Macro { parameters: None, body, predefined: true };
        self.defined.insert(name.into(), Arc::new(new));
    }

    pub(super) fn has(&self, name: &Token) -> bool {
        self.defined.contains_key(&name.text)
    }

    pub(super) fn define(&mut self, directive: &Token, rest: &[Token]) -> Result<()> {
        let [name @ Token { kind: Kind::Word, .. }, rest @ ..] = rest else {
            return directive.error("expected the name of a macro");
        };
        name.forbid(name.text.starts_with("GL_") || name.is("defined"), "the name is reserved")?;
        let (parameters, body) = match rest {
            [open, rest @ ..] if open.is("(") && !open.spaced => {
                let Some(close) = rest.iter().position(|token| token.is(")")) else {
                    return name.error("the parameters have no closing parenthesis");
                };
                (Some(parameters(name, &rest[..close])?), &rest[close + 1..])
            }
            _ => (None, rest),
        };
        if let Some(old) = self.defined.get(&name.text) {
            name.forbid(old.predefined, "a predefined macro cannot be changed")?;
            let same = old.parameters == parameters && spell(&old.body) == spell(body);
            name.forbid(!same, "the macro already has another definition")?;
        }
        let new = Macro { parameters, body: body.to_vec(), predefined: false };
        self.defined.insert(name.text.clone(), Arc::new(new));
        Ok(())
    }

    pub(super) fn undefine(&mut self, name: &Token) -> Result<()> {
        let predefined = self.defined.remove(&name.text).is_some_and(|old| old.predefined);
        name.forbid(predefined, "a predefined macro cannot be changed")
    }

    pub(super) fn expand(&mut self, tokens: &[Token]) -> Result<Vec<Token>> {
        self.in_condition = false;
        self.scan(tokens, 0)
    }

    /// Also answers the operator `defined`.
    pub(super) fn expand_condition(&mut self, tokens: &[Token]) -> Result<Vec<Token>> {
        self.in_condition = true;
        self.scan(tokens, 0)
    }

    fn scan(&mut self, tokens: &[Token], nesting: usize) -> Result<Vec<Token>> {
        let mut pending: Vec<_> = tokens.iter().rev().cloned().map(Pending::Token).collect();
        let mut output = Vec::new();
        while let Some(token) = self.next(&mut pending) {
            let line = token.line;
            let number = |value: i32| Token::new(Kind::Number, &value.to_string(), line);
            match self.defined.get(&token.text).cloned() {
                _ if self.in_condition && token.is("defined") => {
                    output.push(number(self.is_defined(&token, &mut pending)?.into()));
                }
                _ if token.is("__LINE__") => output.push(number(line)),
                _ if token.is("__FILE__") => output.push(number(self.file)),
                Some(found)
                    if !token.spent && (found.parameters.is_none() || self.opens(&mut pending)) =>
                {
                    let replacement = self.replace(&token, &found, &mut pending, nesting)?;
                    self.expanding.insert(token.text.clone());
                    pending.push(Pending::EndOf(token.text));
                    let moved = replacement.into_iter().map(|token| Token { line, ..token });
                    pending.extend(moved.rev().map(Pending::Token));
                }
                _ => output.push(token),
            }
        }
        Ok(output)
    }

    fn next(&mut self, pending: &mut Vec<Pending>) -> Option<Token> {
        loop {
            match pending.pop()? {
                Pending::Token(token) => {
                    let spent = token.spent || self.expanding.contains(&token.text);
                    return Some(Token { spent, ..token });
                }
                Pending::EndOf(name) => self.expanding.remove(&name),
            };
        }
    }

    /// Takes an opening parenthesis, if one is next.
    fn opens(&mut self, pending: &mut Vec<Pending>) -> bool {
        let Some(token) = self.next(pending) else { return false };
        let opens = token.is("(");
        if !opens {
            pending.push(Pending::Token(token));
        }
        opens
    }

    fn is_defined(&mut self, operator: &Token, pending: &mut Vec<Pending>) -> Result<bool> {
        let opened = self.opens(pending);
        let name = self.next(pending).filter(|name| name.kind == Kind::Word);
        let closed = !opened || self.next(pending).is_some_and(|token| token.is(")"));
        match name {
            Some(name) if closed => Ok(self.has(&name)),
            _ => operator.error("expected the name of a macro"),
        }
    }

    /// The macro's body, with the expanded arguments in place of its parameters.
    fn replace(
        &mut self,
        name: &Token,
        found: &Macro,
        pending: &mut Vec<Pending>,
        nesting: usize,
    ) -> Result<Vec<Token>> {
        self.charge(name, found.body.len())?;
        let Some(parameters) = &found.parameters else { return Ok(found.body.clone()) };
        name.forbid(nesting >= MAX_NESTING, "macro calls are nested too deeply")?;
        let mut arguments = self.arguments(name, pending)?;
        if parameters.is_empty() {
            arguments.pop_if(|last| last.is_empty());
        }
        name.forbid(arguments.len() != parameters.len(), "wrong number of macro arguments")?;
        for argument in &mut arguments {
            self.charge(name, argument.len())?;
            *argument = self.scan(argument, nesting + 1)?;
        }
        let mut replacement = Vec::new();
        for token in &found.body {
            match parameters.get(&token.text) {
                Some(&index) => {
                    self.charge(name, arguments[index].len())?;
                    replacement.extend_from_slice(&arguments[index]);
                }
                None => replacement.push(token.clone()),
            }
        }
        Ok(replacement)
    }

    fn arguments(&mut self, name: &Token, pending: &mut Vec<Pending>) -> Result<Vec<Vec<Token>>> {
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        while let Some(token) = self.next(pending) {
            if depth == 0 && (token.is(",") || token.is(")")) {
                arguments.push(std::mem::take(&mut current));
                if token.is(")") {
                    return Ok(arguments);
                }
            } else {
                depth += i32::from(token.is("(")) - i32::from(token.is(")"));
                current.push(token);
            }
        }
        name.error("the macro's arguments have no closing parenthesis")
    }

    fn charge(&mut self, name: &Token, tokens: usize) -> Result<()> {
        self.copied += tokens;
        name.forbid(self.copied > MAX_TOKENS, "macros expand to too many tokens")
    }
}

fn parameters(name: &Token, list: &[Token]) -> Result<HashMap<Arc<str>, usize>> {
    let mut positions = HashMap::new();
    for item in list.split(|token| token.is(",")).filter(|_| !list.is_empty()) {
        let [parameter @ Token { kind: Kind::Word, .. }] = item else {
            return name.error("expected names between the commas");
        };
        let repeated = positions.insert(parameter.text.clone(), positions.len()).is_some();
        parameter.forbid(repeated, "two parameters have this name")?;
    }
    Ok(positions)
}
