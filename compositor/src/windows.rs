//! Decides which damaged cells the software path draws in one go.
//!
//! Most are drawn one by one. But a blur reads around what it draws, so neighbours under one share
//! that work. And a backdrop filter reads the frame as it is halfway through being drawn, so all
//! that is under it has to be drawn again with it, damaged or not. Chromium widens damage likewise.

use kurbo::Rect;
use rustc_hash::FxHashSet;

use crate::grid::{Cell, Grid, Index};
use crate::rect::{join, overlap};

/// Some whole cells, and the nodes that show in them, in painting order.
pub(crate) struct Window {
    pub(crate) rect: Rect,
    pub(crate) nodes: Vec<usize>,
}

/// Windows that cover the `damaged` cells of `grid`, and do not overlap.
pub(crate) fn of_damage(grid: &Grid, damaged: &[(Index, &Cell)]) -> Vec<Window> {
    let is_joined = |cell: &Cell| cell.reads_around || !cell.backdrops.is_zero_area();
    let is_in = |windows: &[Rect], rect| windows.iter().any(|window| window.contains_rect(rect));
    let blurred = damaged.iter().filter(|(_, cell)| cell.reads_around);
    let blurred = FxHashSet::from_iter(blurred.map(|(index, _)| *index));

    let mut joined: Vec<Rect> = Vec::new();
    for (index, _) in damaged.iter().filter(|(_, cell)| is_joined(cell)) {
        if !is_in(&joined, grid.rect_of(*index)) {
            let window = grow(grid, grid.rect_of(*index), &blurred, &joined);
            joined.retain(|other| overlap(*other, window).is_none());
            joined.push(window);
        }
    }
    let single = damaged.iter().map(|(index, _)| grid.rect_of(*index));
    let all = single.filter(|rect| !is_in(&joined, *rect)).chain(joined.iter().copied());
    all.map(|rect| Window { rect, nodes: nodes_in(grid, rect) }).collect()
}

/// Widens `window` until it holds the backdrop filters and the `others` that it touches, and the
/// `blurred` cells next to it.
fn grow(grid: &Grid, mut window: Rect, blurred: &FxHashSet<Index>, others: &[Rect]) -> Rect {
    loop {
        let backdrops = grid.cells_in(window).map(|(_, cell)| cell.backdrops);
        let around = grid.cells_in(window.inflate(1.0, 1.0)).map(|(index, _)| index);
        let neighbours = around.filter(|index| blurred.contains(index)).map(|it| grid.rect_of(it));
        let touched = others.iter().copied().filter(|other| overlap(*other, window).is_some());
        let wanted = backdrops.chain(neighbours).chain(touched).fold(window, join);
        let grown = grid.cells_in(wanted).map(|(index, _)| grid.rect_of(index)).fold(window, join);
        if grown == window {
            return window;
        }
        window = grown;
    }
}

fn nodes_in(grid: &Grid, rect: Rect) -> Vec<usize> {
    let mut nodes = Vec::from_iter(grid.cells_in(rect).flat_map(|(_, cell)| cell.nodes()));
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}
