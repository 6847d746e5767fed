//! `border-collapse`: of the borders that meet at an edge the widest wins, and each side of the edge
//! makes room for half of it. <https://drafts.csswg.org/css2/#collapsing-borders>

use rustc_hash::FxHashMap;
use taffy::Rect;

use super::grid::Grid;
use crate::layout::tree::{BoxId, BoxTree};

/// The border that is drawn along one side of a cell or a table.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct CollapsedBorder {
    pub(crate) width: f32,
    /// The box whose colour and style it has.
    pub(crate) source: BoxId,
    /// Which side of that box, clockwise from the top.
    pub(crate) side: usize,
}

/// A stretch of a grid line: whether it runs across, the line, and the row or column along it.
type Edge = (bool, usize, usize);

impl BoxTree {
    pub(super) fn merge_borders(&mut self, table: BoxId, grid: &Grid, collapses: bool) {
        if !collapses && self[table].collapsed_borders.is_none() {
            return;
        }
        let (all_rows, all_columns) = (0..grid.rows.len(), 0..grid.columns);
        let cells =
            grid.cells.iter().map(|cell| (cell.id, cell.rows.clone(), cell.columns.clone()));
        let rows =
            grid.rows.iter().enumerate().map(|(row, &id)| (id, row..row + 1, all_columns.clone()));
        let groups = grid.groups.iter().map(|(id, rows)| (*id, rows.clone(), all_columns.clone()));
        let whole = [(table, all_rows, all_columns.clone())];

        // Among equals the first wins: a cell before its row, and the upper or left one of two.
        let mut winners = FxHashMap::<Edge, CollapsedBorder>::default();
        for (source, rows, columns) in cells.clone().chain(rows).chain(groups).chain(whole.clone())
        {
            let Rect { top, right, bottom, left } = self[source].style.frame.border_width;
            for (side, width) in [top, right, bottom, left].into_iter().enumerate() {
                for edge in edges(side, &rows, &columns).filter(|_| width > 0.0) {
                    let winner =
                        winners.entry(edge).or_insert(CollapsedBorder { width, source, side });
                    if width > winner.width {
                        *winner = CollapsedBorder { width, source, side };
                    }
                }
            }
        }
        for (id, rows, columns) in cells.chain(whole) {
            let [top, right, bottom, left] = std::array::from_fn(|side| {
                let none = CollapsedBorder { width: 0.0, source: id, side };
                let along = edges(side, &rows, &columns).filter_map(|edge| winners.get(&edge));
                along.fold(
                    none,
                    |widest, next| if next.width > widest.width { *next } else { widest },
                )
            });
            let borders = collapses.then(|| Box::new(Rect { top, right, bottom, left }));
            let before = self[id].border();
            self[id].collapsed_borders = borders;
            if self[id].border() != before {
                self[id].cache.clear();
            }
        }
    }
}

fn edges(
    side: usize,
    rows: &std::ops::Range<usize>,
    columns: &std::ops::Range<usize>,
) -> impl Iterator<Item = Edge> + use<> {
    let (is_across, line) =
        (side.is_multiple_of(2), [rows.start, columns.end, rows.end, columns.start][side]);
    (if is_across { columns } else { rows }).clone().map(move |along| (is_across, line, along))
}
