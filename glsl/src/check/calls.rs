//! Follows calls: refuses recursion (section 6.1), and finds what `main` can reach.

use crate::log::Result;
use crate::tree::{Function, FunctionId, Module, Uses};

const MAX_CALL_DEPTH: usize = 256;
/// Drivers inline every call, so thirty functions that each call the last twice would hang one.
const MAX_INLINED_TOKENS: usize = 1 << 21;

#[derive(Clone, Copy)]
enum Visit {
    Unseen,
    Open,
    Done(Inlined),
}

/// A function with all that it calls.
#[derive(Clone, Copy)]
struct Inlined {
    tokens: usize,
    depth: usize,
}

/// `globals` is what the initialisers of global variables refer to.
pub(crate) fn follow(module: &mut Module, globals: &Uses) -> Result<()> {
    let Module { functions, variables, main, .. } = module;
    let mut visits = vec![Visit::Unseen; functions.len()];
    let Inlined { tokens, .. } = visit(functions, &mut visits, *main, 0)?;
    let message = "the shader is too long once its calls are inlined";
    functions[*main].name.forbid(tokens > MAX_INLINED_TOKENS, message)?;
    for (function, visit) in functions.iter_mut().zip(&visits) {
        function.active = matches!(visit, Visit::Done(_));
    }
    let bodies = functions.iter().filter(|function| function.active).flat_map(|f| &f.definition);
    for &id in bodies.flat_map(|body| &body.uses.variables).chain(&globals.variables) {
        variables[id].active = true;
    }
    for id in (0..functions.len()).filter(|&id| functions[id].definition.is_some()) {
        visit(functions, &mut visits, id, 0)?;
    }
    Ok(())
}

fn visit(
    functions: &[Function],
    visits: &mut [Visit],
    id: FunctionId,
    callers: usize,
) -> Result<Inlined> {
    let Function { name, definition, .. } = &functions[id];
    match visits[id] {
        Visit::Done(inlined) => return Ok(inlined),
        Visit::Open => return name.error("recursion is not allowed"),
        Visit::Unseen => visits[id] = Visit::Open,
    }
    let Some(definition) = definition else { return name.error("called but never defined") };
    name.forbid(callers > MAX_CALL_DEPTH, "calls are nested too deeply")?;
    let mut inlined = Inlined { tokens: definition.tokens, depth: 0 };
    for &callee in &definition.uses.calls {
        let callee = visit(functions, visits, callee, callers + 1)?;
        inlined.tokens = inlined.tokens.saturating_add(callee.tokens);
        inlined.depth = inlined.depth.max(callee.depth + 1);
    }
    name.forbid(inlined.depth > MAX_CALL_DEPTH, "calls are nested too deeply")?;
    visits[id] = Visit::Done(inlined);
    Ok(inlined)
}
