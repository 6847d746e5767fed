//! Parts of values, and which of them can be written (sections 5.5 to 5.8, and appendix A.5).

use super::node;
use crate::log::Checked;
use crate::tree::{Depends, Expr, Module, Op, Passing, Storage};
use crate::types::{Ty, Type};
use crate::{Stage, Version};

/// `base.name`
pub(crate) fn select(base: Expr, name: &str) -> Checked<Expr> {
    if let Ty::Basic(Type::Vector(scalar, size @ 2..)) = base.ty {
        let within = |set: &str| -> Option<Vec<u8>> {
            name.chars().map(|letter| Some(set[..size.into()].find(letter)? as u8)).collect()
        };
        return match ["xyzw", "rgba", "stpq"].into_iter().find_map(within) {
            Some(picks) if picks.len() <= 4 => {
                node(Ty::vector(scalar, picks.len() as u8), Op::Swizzle(picks), vec![base])
            }
            _ => Err(format!("not a selection of components from {}", base.ty)),
        };
    }
    match base.ty.fields().iter().position(|field| &*field.name == name) {
        Some(index) => field(base, index),
        None => Err(format!("{} has no such field", base.ty)),
    }
}

pub(crate) fn field(base: Expr, index: usize) -> Checked<Expr> {
    node(base.ty.fields()[index].ty.clone(), Op::Field(index), vec![base])
}

/// `base[index]`
pub(crate) fn index(module: &Module, base: Expr, index: Expr) -> Checked<Expr> {
    let Some((element, length)) = base.ty.indexed() else {
        return Err(format!("{} is not an array, a matrix or a vector", base.ty));
    };
    if !index.ty.is_integer() {
        return Err(format!("the index is {}, and must be an integer", index.ty));
    }
    if let Some(&[value]) = index.value()
        && !(0.0..f64::from(length)).contains(&value)
    {
        return Err(format!("index {value} is out of range for {}", base.ty));
    }
    if index.value().is_none() {
        check_variable_index(module, &base, &index)?;
    }
    node(element, Op::Index, vec![base, index])
}

fn check_variable_index(module: &Module, base: &Expr, index: &Expr) -> Checked<()> {
    let root = if let Op::Variable(id) = base.root().op { module.variables.get(id) } else { None };
    let is_in = |storage| root.is_some_and(|root| root.storage == storage);
    if module.version == Version::Es300 {
        let picks_output = is_in(Storage::Output) && base.ty.array_length().is_some();
        if picks_output || base.ty.has_sampler() || base.ty.is_block() {
            return Err("an index into samplers, blocks or outputs must be constant".into());
        }
        return Ok(());
    }
    if root.is_some_and(|root| &*root.name == "gl_FragData") && !module.has_draw_buffers {
        return Err("the index of gl_FragData must be constant".into());
    }
    let is_free =
        module.stage == Stage::Vertex && is_in(Storage::Uniform) && !base.ty.has_sampler();
    if index.depends > Depends::LoopIndices && !is_free {
        return Err("this index can be made only of constants and loop indices".into());
    }
    Ok(())
}

/// `base.length()`
pub(crate) fn length(base: Expr) -> Checked<Expr> {
    let length = base.ty.array_length().ok_or(format!("{} is not an array", base.ty))?;
    let length = Expr::constant(Ty::INT, [length.into()]);
    if base.has_effects { node(Ty::INT, Op::Sequence, vec![base, length]) } else { Ok(length) }
}

pub(crate) fn writable(module: &Module, target: &Expr) -> Checked<()> {
    let what = match &target.op {
        Op::Swizzle(picks) if (1..picks.len()).any(|at| picks[..at].contains(&picks[at])) => {
            "the same component twice"
        }
        Op::Swizzle(_) | Op::Field(_) | Op::Index => return writable(module, &target.operands[0]),
        Op::Constant(_) => "a constant",
        Op::Variable(id) => match module.variables[*id].storage {
            Storage::Const(_) | Storage::Parameter(Passing::ConstIn) => "a constant",
            Storage::Attribute => "an attribute",
            Storage::Uniform | Storage::Block => "a uniform",
            Storage::Varying if module.stage == Stage::Fragment => "a varying in a fragment shader",
            Storage::LoopIndex => "a loop's index inside the loop",
            Storage::BuiltInInput => "a built-in input",
            _ => return Ok(()),
        },
        _ => "the result of an expression",
    };
    Err(format!("l-value required: cannot write to {what}"))
}
