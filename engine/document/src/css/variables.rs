//! Custom properties and `var()`: <https://drafts.csswg.org/css-variables/>

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::token::{MAX_DEPTH, Token, Tokens};

/// A value that grows beyond this many tokens, or nests too deeply, is invalid.
const MAX_TOKENS: usize = 20_000;
/// So is one at the end of a longer chain of properties on one element.
const MAX_CHAIN: usize = 64;

pub(crate) type Variables = FxHashMap<Rc<str>, Variable>;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Variable {
    pub(crate) tokens: Tokens,
    /// As it was written, if it had no `var()`.
    pub(crate) text: Option<Rc<str>>,
}

pub(crate) fn has_references(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| match token {
        Token::Function(name, inner) => matches!(&**name, "var" | "env") || has_references(inner),
        Token::Block(_, inner) => has_references(inner),
        _ => false,
    })
}

/// `tokens`, with each `var()` replaced by what `look_up` gives or by its fallback.
pub(crate) fn substitute(
    tokens: &[Token],
    look_up: &mut dyn FnMut(&Rc<str>) -> Option<Tokens>,
) -> Option<Tokens> {
    Substitution { look_up, budget: MAX_TOKENS }.copy(tokens, 0).map(Tokens::from)
}

struct Substitution<'a> {
    look_up: &'a mut dyn FnMut(&Rc<str>) -> Option<Tokens>,
    budget: usize,
}

impl Substitution<'_> {
    fn copy(&mut self, tokens: &[Token], depth: usize) -> Option<Vec<Token>> {
        self.budget = self.budget.checked_sub(tokens.len()).filter(|_| depth <= MAX_DEPTH)?;
        let mut out = Vec::with_capacity(tokens.len());
        for token in tokens {
            match token {
                Token::Function(name, inner) if matches!(&**name, "var" | "env") => {
                    let (variable, fallback) = match &inner[..] {
                        [Token::Word { written, .. }] => (written, None),
                        [Token::Word { written, .. }, Token::Delimiter(','), rest @ ..] => {
                            (written, Some(rest))
                        }
                        _ => return None,
                    };
                    let value = match &**name {
                        "var" => (self.look_up)(variable),
                        _ => variable.starts_with("safe-area-inset-").then(zero_px),
                    };
                    out.extend(self.copy(value.as_deref().or(fallback)?, depth)?);
                }
                Token::Function(name, inner) => {
                    out.push(Token::Function(name.clone(), self.copy(inner, depth + 1)?.into()));
                }
                Token::Block(bracket, inner) => {
                    out.push(Token::Block(*bracket, self.copy(inner, depth + 1)?.into()));
                }
                token => out.push(token.clone()),
            }
        }
        Some(out)
    }
}

fn zero_px() -> Tokens {
    [Token::Dimension(0.0, "px".into())].into()
}

/// Works out the custom properties that one element declares, which may refer to each other.
pub(crate) struct Resolver<'a> {
    pub(crate) inherited: &'a Variables,
    /// Those with a `var()` that is still to be replaced.
    pub(crate) pending: FxHashMap<Rc<str>, Tokens>,
    /// `None` for one that has no value.
    pub(crate) resolved: FxHashMap<Rc<str>, Option<Variable>>,
    chain: Vec<Rc<str>>,
    cyclic: FxHashSet<Rc<str>>,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(inherited: &'a Variables) -> Self {
        let (pending, resolved, chain, cyclic) = Default::default();
        Self { inherited, pending, resolved, chain, cyclic }
    }

    pub(crate) fn resolve_all(&mut self) {
        for name in Vec::from_iter(self.pending.keys().cloned()) {
            self.resolve(&name);
        }
    }

    fn resolve(&mut self, name: &Rc<str>) -> Option<Tokens> {
        if let Some(start) = self.chain.iter().position(|link| link == name) {
            self.cyclic.extend(self.chain[start..].iter().cloned());
            return None;
        }
        if self.chain.len() < MAX_CHAIN
            && let Some(tokens) = self.pending.remove(name)
        {
            self.chain.push(name.clone());
            let tokens = substitute(&tokens, &mut |other| self.resolve(other));
            self.chain.pop();
            let tokens = tokens.filter(|_| !self.cyclic.contains(name));
            self.resolved
                .insert(name.clone(), tokens.map(|tokens| Variable { tokens, text: None }));
        }
        let variable = self.resolved.get(name).map_or(self.inherited.get(name), Option::as_ref);
        variable.filter(|_| !self.pending.contains_key(name)).map(|one| one.tokens.clone())
    }
}
