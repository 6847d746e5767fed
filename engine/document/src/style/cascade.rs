//! From the rules that match an element to its computed style.
//!
//! <https://drafts.csswg.org/css-cascade-5/#cascading>

use std::cmp::Reverse;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::Declarations;
use crate::css::computed::ComputedStyle;
use crate::css::computed::keywords::Direction;
use crate::css::declarations::{Declaration, Value, Wide};
use crate::css::input::Context;
use crate::css::longhands::LONGHANDS;
use crate::css::property::{LonghandId, Property};
use crate::css::token::Tokens;
use crate::css::variables::{Resolver, Variable, Variables, substitute};

/// Where declarations come from. A later level wins, unless both are `!important`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Level {
    UserAgent,
    /// Attributes such as `width` and `bgcolor`.
    Hints,
    /// With the rank of its layer.
    Author(u32),
    Inline,
    Keyframe,
}

/// Declarations that apply to an element. Two are equal if they are the very same block.
#[derive(Clone)]
pub(super) struct Matched {
    pub(super) level: Level,
    pub(super) block: Rc<Declarations>,
}

impl PartialEq for Matched {
    fn eq(&self, other: &Self) -> bool {
        self.level == other.level && Rc::ptr_eq(&self.block, &other.block)
    }
}

impl Eq for Matched {}

impl Hash for Matched {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Rc::as_ptr(&self.block).hash(state);
    }
}

type Ranked<'a> = (Level, &'a Declaration);

/// The style that `matched`, weakest first, gives. Also says whether it took a property from the
/// parent that is not inherited by itself.
pub(super) fn cascade(matched: &[Matched], context: &Context) -> (ComputedStyle, bool) {
    let ranked = rank(matched);
    let mut style = ComputedStyle::inheriting(context.parent);
    compute_variables(&ranked, &mut style.variables);
    // Which side a logical property is for depends on the direction.
    let is_direction = |one: &Property| one.longhand(Direction::Ltr) == Some(LonghandId::DIRECTION);
    if let Some(declaration) = winner(&ranked, is_direction) {
        compute(LonghandId::DIRECTION, declaration, context, &mut style);
    }
    let direction = style.text.direction;
    let mut winners = vec![None; LONGHANDS.len()];
    for &(_, declaration) in &ranked {
        if let Some(id) = declaration.property.longhand(direction) {
            winners[id.0] = Some(declaration);
        }
    }
    let mut inherits_explicitly = false;
    for id in LonghandId::all() {
        let mut declaration = winners[id.0];
        if declaration.is_some_and(is_revert) {
            declaration = winner(&ranked, |one| one.longhand(direction) == Some(id));
        }
        if let Some(declaration) = declaration {
            inherits_explicitly |= compute(id, declaration, context, &mut style);
        }
        if id == LonghandId::FONT_SIZE {
            style.derive_font_size();
        }
    }
    style.derive_fields();
    (style, inherits_explicitly)
}

/// Every declaration, weakest first.
fn rank(matched: &[Matched]) -> Vec<Ranked<'_>> {
    let all = matched
        .iter()
        .flat_map(|one| one.block.0.iter().map(|declaration| (one.level, declaration)));
    let (mut important, mut ranked): (Vec<_>, Vec<_>) = all.partition(|(_, one)| one.important);
    // Importance turns the levels around, except that a `style` attribute still beats any sheet.
    important.sort_by_key(|&(level, _)| {
        (level == Level::UserAgent, level == Level::Inline, Reverse(level))
    });
    ranked.append(&mut important);
    ranked
}

fn is_revert(declaration: &Declaration) -> bool {
    matches!(declaration.value, Value::Wide(Wide::Revert | Wide::RevertLayer))
}

/// The strongest declaration of a property, once what `revert` takes back is left out.
fn winner<'a>(ranked: &[Ranked<'a>], is_it: impl Fn(&Property) -> bool) -> Option<&'a Declaration> {
    let mut ceiling = None;
    for &(level, declaration) in ranked.iter().rev().filter(|(_, one)| is_it(&one.property)) {
        match declaration.value {
            _ if ceiling.is_some_and(|ceiling| level >= ceiling) => {}
            Value::Wide(Wide::Revert) => ceiling = Some(level.min(Level::Hints)),
            Value::Wide(Wide::RevertLayer) => ceiling = Some(level),
            _ => return Some(declaration),
        }
    }
    None
}

/// Sets one longhand. Returns whether that was an explicit `inherit`.
fn compute(
    id: LonghandId,
    declaration: &Declaration,
    context: &Context,
    style: &mut ComputedStyle,
) -> bool {
    let value = match &declaration.value {
        Value::Pending => {
            &resolve(declaration, &style.variables).unwrap_or(Value::Wide(Wide::Unset))
        }
        value => value,
    };
    let wide = match value {
        Value::Tokens(tokens) if (id.compute)(tokens, context, style).is_some() => return false,
        Value::Wide(wide) => *wide,
        _ => Wide::Unset,
    };
    if wide == Wide::Inherit || (wide != Wide::Initial && id.inherits()) {
        (id.copy)(context.parent, style);
        return !id.inherits();
    }
    (id.compute)(&id.initial_tokens(), context, style);
    false
}

/// The value of a declaration that has a `var()` in it.
fn resolve(declaration: &Declaration, variables: &Variables) -> Option<Value> {
    let written = &declaration.written;
    let tokens =
        substitute(&written.tokens, &mut |name| Some(variables.get(name)?.tokens.clone()))?;
    Some(match (Wide::of(&tokens), written.shorthand) {
        (Some(wide), _) => Value::Wide(wide),
        (None, None) => Value::Tokens(tokens),
        (None, Some(shorthand)) => {
            let index =
                shorthand.properties().iter().position(|one| *one == declaration.property)?;
            Value::Tokens(Tokens::clone(shorthand.expand(&tokens)?.get(index)?))
        }
    })
}

/// Adds the declared custom properties to the inherited `variables`.
fn compute_variables(ranked: &[Ranked], variables: &mut Rc<Variables>) {
    let declared = ranked.iter().filter_map(|&(_, declaration)| match &declaration.property {
        Property::Custom(name) => Some((name, declaration)),
        _ => None,
    });
    let mut resolver = Resolver::new(variables);
    for (name, mut declaration) in FxHashMap::from_iter(declared) {
        if is_revert(declaration) {
            let Some(earlier) = winner(ranked, |one| *one == declaration.property) else {
                continue;
            };
            declaration = earlier;
        }
        let (tokens, text) = (declaration.written.tokens.clone(), declaration.written.text.clone());
        match declaration.value {
            Value::Pending => _ = resolver.pending.insert(name.clone(), tokens),
            Value::Tokens(_) => {
                _ = resolver.resolved.insert(name.clone(), Some(Variable { tokens, text }))
            }
            Value::Wide(Wide::Initial) => _ = resolver.resolved.insert(name.clone(), None),
            Value::Wide(_) => {}
        }
    }
    resolver.resolve_all();
    for (name, value) in resolver.resolved {
        match value {
            value if variables.get(&name) == value.as_ref() => None,
            Some(value) => Rc::make_mut(variables).insert(name, value),
            None => Rc::make_mut(variables).remove(&name),
        };
    }
}
