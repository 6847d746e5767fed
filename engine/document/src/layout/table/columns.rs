//! The widths of columns: <https://drafts.csswg.org/css-tables-3/#width-distribution-algorithm>

use taffy::{AvailableSpace, LayoutInput, Size, SizingMode};

use super::grid::Grid;
use crate::css::computed::keywords::TableLayout;
use crate::css::computed::values::{Length, Sizing};
use crate::layout::compute::{Pass, layout_input};
use crate::layout::tree::BoxId;

/// What a table with a 100% column and others beside it asks for, as in Chromium.
const MAX_WIDTH: f32 = 1_000_000.0;

/// What a column, or a cell, asks for.
#[derive(Debug, Clone, Copy, Default)]
struct Column {
    min: f32,
    max: f32,
    /// A share of the table's width.
    fraction: f32,
    /// Whether `max` was given in pixels.
    is_fixed: bool,
}

impl Column {
    fn is_auto(&self) -> bool {
        !self.is_fixed && self.fraction == 0.0
    }

    /// A given width beats the max-content width of the other cells.
    fn include(&mut self, cell: Column) {
        self.max = match (self.is_fixed, cell.is_fixed) {
            (true, false) => self.max,
            (false, true) => cell.max,
            _ => self.max.max(cell.max),
        };
        self.min = self.min.max(cell.min);
        self.max = self.max.max(self.min);
        self.fraction = self.fraction.max(cell.fraction);
        self.is_fixed |= cell.is_fixed;
    }
}

pub(super) struct Columns(Vec<Column>);

impl Pass<'_> {
    pub(super) fn measure_columns(&mut self, table: BoxId, grid: &Grid, spacing: f32) -> Columns {
        let frame = &self.tree[table].style.frame;
        let is_fixed = frame.table_layout == TableLayout::Fixed && frame.size.width != Sizing::Auto;
        let mut columns = vec![Column::default(); grid.columns];
        for (column, &id) in columns.iter_mut().zip(&grid.column_boxes) {
            *column = self.ask(id, false);
            column.min = if is_fixed { column.max } else { 0.0 };
        }
        // A fixed layout looks only at the first row, and never at content.
        let mut cells =
            Vec::from_iter(grid.cells.iter().filter(|cell| !is_fixed || cell.rows.start == 0));
        cells.sort_by_key(|cell| cell.columns.len());
        for cell in cells {
            let (wish, spanned) =
                (self.ask(cell.id, !is_fixed), &mut columns[cell.columns.clone()]);
            let (gaps, count) = (spacing * (spanned.len() - 1) as f32, spanned.len() as f32);
            if is_fixed {
                let (width, fraction) = ((wish.max - gaps).max(0.0) / count, wish.fraction / count);
                let open = spanned.iter_mut().filter(|column| column.is_auto());
                open.for_each(|column| {
                    *column = Column { min: width, max: width, fraction, ..wish }
                });
            } else if let [column] = spanned {
                column.include(wish);
            } else {
                let share = |width: f32| Columns(spanned.to_vec()).share(width - gaps);
                let (mins, maxes) = (share(wish.min), share(wish.max));
                for (index, column) in spanned.iter_mut().enumerate() {
                    column.min = column.min.max(mins[index]);
                    column.max = column.max.max(maxes[index]).max(column.min);
                    column.fraction = column.fraction.max(wish.fraction / count);
                }
            }
        }
        let mut left = 1.0_f32;
        for column in &mut columns {
            column.fraction = column.fraction.min(left);
            left -= column.fraction;
        }
        Columns(columns)
    }

    fn ask(&mut self, id: BoxId, with_content: bool) -> Column {
        let input = layout_input(0.0, Size::NONE);
        let (wishes, width) = (self.tree[id].wishes(&input), &self.tree[id].style.frame.size.width);
        let fraction =
            if let Sizing::Length(Length::Fraction(fraction)) = width { *fraction } else { 0.0 };
        let [given, least, most] = [wishes.size, wishes.min, wishes.max]
            .map(|size| size.width.map(|width| width + wishes.edges.horizontal_axis_sum()));
        let [min, max] = [AvailableSpace::MinContent, AvailableSpace::MaxContent].map(|room| {
            let input = LayoutInput { sizing_mode: SizingMode::ContentSize, ..input };
            let width = if with_content { self.measure_width(id, room, input) } else { 0.0 };
            width.min(most.unwrap_or(f32::MAX)).max(least.unwrap_or(0.0))
        });
        Column { min, max: given.unwrap_or(max).max(min), fraction, is_fixed: given.is_some() }
    }
}

impl Columns {
    pub(super) fn narrowest(&self) -> f32 {
        self.0.iter().map(|column| column.min).sum()
    }

    /// The least width at which no column has to wrap, and each has its share.
    pub(super) fn widest(&self) -> f32 {
        let (shared, others): (Vec<&Column>, Vec<&Column>) =
            self.0.iter().partition(|c| c.fraction > 0.0);
        let left = 1.0 - shared.iter().map(|column| column.fraction).sum::<f32>();
        let others: f32 = others.iter().map(|column| column.max).sum();
        let for_others = if others > 0.0 { others / left.max(0.0) } else { 0.0 };
        let by_share =
            shared.iter().map(|column| column.max / column.fraction).fold(for_others, f32::max);
        by_share.min(MAX_WIDTH).max(self.0.iter().map(|column| column.max).sum())
    }

    /// Grants the wishes in four steps, as far as `width` goes: the minimum, shares of the table,
    /// given widths, and not wrapping. What is left goes to the columns that asked for least.
    pub(super) fn share(&self, width: f32) -> Vec<f32> {
        let step = |step: u8| {
            Vec::from_iter(self.0.iter().map(|column| match step {
                1.. if column.fraction > 0.0 => column.min.max(column.fraction * width),
                2 if column.is_fixed => column.max,
                3 => column.max,
                _ => column.min,
            }))
        };
        let mut widths = step(0);
        for next in [1, 2, 3].map(step) {
            let (have, want) = (widths.iter().sum::<f32>(), next.iter().sum::<f32>());
            if want > width {
                let part =
                    if want > have { ((width - have) / (want - have)).max(0.0) } else { 0.0 };
                return widths
                    .iter()
                    .zip(next)
                    .map(|(from, to)| from + (to - from) * part)
                    .collect();
            }
            widths = next;
        }
        let weights: [fn(&Column) -> f32; 5] = [
            |column| if column.is_auto() { column.max } else { 0.0 },
            |column| f32::from(column.is_auto()),
            |column| if column.fraction == 0.0 { column.max } else { 0.0 },
            |column| column.fraction,
            |_| 1.0,
        ];
        let total = |weight: &fn(&Column) -> f32| self.0.iter().map(weight).sum::<f32>();
        if let Some(weight) = weights.iter().find(|weight| total(weight) > 0.0) {
            let extra = (width - widths.iter().sum::<f32>()) / total(weight);
            widths
                .iter_mut()
                .zip(&self.0)
                .for_each(|(width, column)| *width += extra * weight(column));
        }
        widths
    }
}
