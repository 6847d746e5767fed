//! Gives locations to the active attributes: first those that the shader or the page chose, then the rest.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::Version;
use crate::limits::VERTEX_ATTRIBS;
use crate::log::Checked;
use crate::program::Attribute;
use crate::tree::{Module, Storage};
use crate::types::Ty;

struct Candidate {
    attribute: Attribute,
    chosen: Option<u32>,
    is_active: bool,
}

pub(super) fn locate(vertex: &Module, bound: &BTreeMap<String, u32>) -> Checked<Vec<Attribute>> {
    let mut candidates = Vec::new();
    for (_, variable) in vertex.stored(Storage::Attribute) {
        let chosen = variable.location.or(bound.get(&*variable.name).copied());
        // In version 3.00, even attributes that nothing reads must not overlap.
        let takes_room = variable.active || chosen.is_some() && vertex.version == Version::Es300;
        if let (true, &Ty::Basic(ty)) = (takes_room, &variable.ty) {
            let attribute = Attribute { name: variable.name.to_string(), ty, location: 0 };
            candidates.push(Candidate { attribute, chosen, is_active: variable.active });
        }
    }
    // Matrices go before vectors, which would break up the runs that they need.
    let mut queue: Vec<_> = candidates.iter_mut().collect();
    queue.sort_by_key(|it| (it.chosen.is_none(), Reverse(it.attribute.locations().len())));
    let mut taken = [false; VERTEX_ATTRIBS as usize];
    for Candidate { attribute: Attribute { name, ty, location }, chosen, .. } in queue {
        let run = |start: u32| start as usize..(start as usize).saturating_add(ty.shape().0.into());
        let is_free = |start| taken.get(run(start)).is_some_and(|run| !run.contains(&true));
        *location = match *chosen {
            Some(start) if is_free(start) => start,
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
    Ok(candidates.into_iter().filter(|it| it.is_active).map(|it| it.attribute).collect())
}

/// The first location that none of them has.
pub(super) fn spare_location(attributes: &[Attribute]) -> u32 {
    let is_spare = |at: &u32| !attributes.iter().any(|it| it.locations().contains(at));
    (0..VERTEX_ATTRIBS).find(is_spare).unwrap_or(VERTEX_ATTRIBS)
}
