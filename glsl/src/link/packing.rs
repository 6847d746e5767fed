//! Whether variables fit in a grid four components wide, by the rules of appendix A.7.
//!
//! WebGL makes these rules exact, so that a program that links on one machine links on all. They
//! decide only that: the translation has layouts of its own.

use std::cmp::Reverse;

use crate::types::Type;

/// Each variable is a type and how many elements it has.
pub(super) fn fits(variables: impl Iterator<Item = (Type, u32)>, rows: u32) -> bool {
    let mut blocks: Vec<_> =
        variables.filter_map(|(ty, count)| block(ty, count as usize)).collect();
    blocks.sort_by_key(|&block| Reverse(block));
    let of_width = |width| blocks.iter().filter(move |it| it.0 == width).map(|it| it.1);
    let (fours, threes) = (of_width(4).sum::<usize>(), of_width(3).sum::<usize>());
    let Some(rest) = (rows as usize).checked_sub(fours + threes) else { return false };

    // Pairs fill the left half downwards and the right half upwards, so each column keeps one gap.
    let mut halves = [rest; 2];
    for height in of_width(2) {
        let Some(half) = halves.iter_mut().find(|free| **free >= height) else { return false };
        *half -= height;
    }
    let mut columns = [halves[0], halves[0], halves[1], halves[1] + threes];
    for height in of_width(1) {
        let Some(tightest) = columns.iter_mut().filter(|free| **free >= height).min() else {
            return false;
        };
        *tightest -= height;
    }
    true
}

/// The width and the height that a variable takes.
fn block(ty: Type, count: usize) -> Option<(u8, usize)> {
    match ty {
        Type::Vector(_, size) => Some((size, count)),
        Type::Matrix(2, 2) => Some((4, 2 * count)),
        // It counts as the square that holds it.
        Type::Matrix(columns, rows) => {
            Some((columns.max(rows), usize::from(columns.max(rows)) * count))
        }
        Type::Sampler(_) => None,
    }
}
