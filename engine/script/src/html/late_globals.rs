//! Lets a script use a `const`, `let` or `class` that a later script declares.
//!
//! DEVIATION: boa decides as it compiles where a name lives, and takes one that it does not know for
//! a property of `window`. So such a name is made a property too, which forwards to the variable.

use std::cell::RefCell;
use std::collections::HashSet;

use boa_engine::{Context, JsString, Source};

/// A page may run a new string in every timer.
const MAX_UNREAD_SCRIPTS: usize = 64;

#[derive(Default)]
pub(crate) struct LateGlobals(RefCell<Scripts>);

#[derive(Default)]
struct Scripts {
    /// Those that have not been searched yet. Most pages never need that.
    unread: Vec<String>,
    names: HashSet<String>,
    /// How many variables the global scope had after the last one.
    variables: u32,
}

impl LateGlobals {
    /// Call it between parsing `source` and running it.
    pub(super) fn note(&self, source: &str, context: &mut Context) {
        let (scope, mut scripts) = (context.realm().scope().clone(), self.0.borrow_mut());
        let Scripts { unread, names: known, variables } = &mut *scripts;
        let mut late = HashSet::new();
        let has_declared =
            std::mem::replace(variables, scope.num_bindings()) != scope.num_bindings();
        if has_declared || unread.len() >= MAX_UNREAD_SCRIPTS {
            for earlier in unread.drain(..) {
                known.extend(
                    HashSet::<&str>::from_iter(names(&earlier)).into_iter().map(String::from),
                );
            }
        }
        if has_declared {
            late.extend(names(source).filter(|name| known.contains(*name)));
            late.retain(|name| scope.has_lex_binding(&JsString::from(*name)));
        }
        if unread.last().is_none_or(|last| last != source) {
            unread.push(source.into());
        }
        drop(scripts);
        for name in late {
            // The page may have hidden `Object`, or frozen `window`. It then goes without.
            let _ = context.eval(Source::from_bytes(&format!(
                "Object.hasOwn(this, '{name}') || Object.defineProperty(this, '{name}', {{
                    configurable: true, get: () => {name}, set: ({name}_) => {{ {name} = {name}_ }} }})"
            )));
        }
    }
}

/// The words of `source` that could be variables. Those after a dot are properties.
fn names(source: &str) -> impl Iterator<Item = &str> {
    let is_of_word = |character: char| character.is_alphanumeric() || "_$.".contains(character);
    let chains =
        source.split(move |character| !is_of_word(character)).flat_map(|run| run.split("..."));
    chains
        .filter_map(|chain| chain.split('.').next())
        .filter(|word| word.starts_with(|first: char| !first.is_ascii_digit()))
}
