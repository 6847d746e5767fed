//! Which rows and columns each cell covers: <https://html.spec.whatwg.org/#forming-a-table>

use std::ops::Range;

use crate::css::computed::keywords::Display;
use crate::layout::tree::{BoxId, BoxTree};

/// Cells further right than this share the last column.
const MAX_COLUMNS: usize = 8192;

pub(super) struct Cell {
    pub(super) id: BoxId,
    pub(super) rows: Range<usize>,
    pub(super) columns: Range<usize>,
}

#[derive(Default)]
pub(super) struct Grid {
    pub(super) captions: Vec<BoxId>,
    /// The `<col>` of each column, as far as there are any.
    pub(super) column_boxes: Vec<BoxId>,
    /// Each group with its rows.
    pub(super) groups: Vec<(BoxId, Range<usize>)>,
    pub(super) rows: Vec<BoxId>,
    /// Row after row.
    pub(super) cells: Vec<Cell>,
    pub(super) columns: usize,
}

impl Grid {
    pub(super) fn of(tree: &BoxTree, table: BoxId) -> Self {
        let mut grid = Self::default();
        for &id in &tree[table].children {
            match tree[id].display() {
                Display::TableCaption => grid.captions.push(id),
                Display::TableColumn | Display::TableColumnGroup => grid.add_columns(tree, id),
                _ => grid.add_group(tree, id),
            }
        }
        grid
    }

    fn add_columns(&mut self, tree: &BoxTree, id: BoxId) {
        let own = [id];
        for &column in if tree[id].children.is_empty() { &own } else { &tree[id].children[..] } {
            let count =
                (self.column_boxes.len() + usize::from(tree[column].span.width)).min(MAX_COLUMNS);
            self.column_boxes.resize(count, column);
        }
    }

    fn add_group(&mut self, tree: &BoxTree, group: BoxId) {
        let rows = self.rows.len()..self.rows.len() + tree[group].children.len();
        // For each column, the first row that no cell from above reaches into.
        let mut free_from = Vec::new();
        for (row, &id) in rows.clone().zip(&tree[group].children) {
            let mut column = 0;
            for &cell in &tree[id].children {
                column += free_from.iter().skip(column).take_while(|&&free| free > row).count();
                column = column.min(MAX_COLUMNS - 1);
                let span = tree[cell].span.map(usize::from);
                let columns = column..(column + span.width).min(MAX_COLUMNS);
                let rows = row..(row + span.height).min(rows.end);
                free_from.resize(free_from.len().max(columns.end), 0);
                free_from[columns.clone()].fill(rows.end);
                column = columns.end;
                self.cells.push(Cell { id: cell, rows, columns });
            }
        }
        self.rows.extend(&tree[group].children);
        self.groups.push((group, rows));
        self.columns = self.columns.max(free_from.len());
    }
}
