//! Gives locations to the active attributes: first those that the page chose, then the rest.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Attribute;
use crate::limits::VERTEX_ATTRIBS;
use crate::log::Checked;
use crate::tree::{Module, Storage};
use crate::types::{Ty, Type};

pub(super) fn locate(vertex: &Module, bound: &BTreeMap<String, u32>) -> Checked<Vec<Attribute>> {
    let mut attributes = Vec::new();
    for (_, variable) in vertex.stored(Storage::Attribute) {
        if let (true, &Ty::Basic(ty)) = (variable.active, &variable.ty) {
            attributes.push(Attribute { name: variable.name.to_string(), ty, location: 0 });
        }
    }
    // Matrices go before vectors, which would break up the runs that they need.
    let mut queue: Vec<_> = attributes.iter_mut().collect();
    queue.sort_by_key(|it| (!bound.contains_key(&it.name), Reverse(width(it.ty))));
    let mut taken = [false; VERTEX_ATTRIBS as usize];
    for Attribute { name, ty, location } in queue {
        let run = |start: u32| start as usize..(start as usize).saturating_add(width(*ty));
        let is_free = |start| taken.get(run(start)).is_some_and(|run| !run.contains(&true));
        *location = match bound.get(name) {
            Some(&start) if is_free(start) => start,
            Some(start) => {
                return Err(format!(
                    "attribute '{name}' at location {start} overlaps another, or passes the last"
                ));
            }
            None => (0..VERTEX_ATTRIBS).find(|&start| is_free(start)).ok_or_else(|| {
                format!("attribute '{name}' does not fit in the {VERTEX_ATTRIBS} locations")
            })?,
        };
        taken[run(*location)].fill(true);
    }
    Ok(attributes)
}

fn width(ty: Type) -> usize {
    Ty::Basic(ty).size().rows
}
