//! Table layout: <https://drafts.csswg.org/css-tables-3/>
//!
//! `grid.rs` gives each cell its row and column, `borders.rs` merges borders and `columns.rs` shares
//! out the width. The heights of rows then follow from their cells.

mod borders;
mod columns;
mod grid;

use taffy::{
    AvailableSpace, LayoutInput, LayoutOutput, MaybeMath, OofPositioningArea, Point, RequestedAxis,
    RunMode, Size, SizingMode,
};

use super::compute::{Pass, layout_input};
use super::replaced::definite;
use super::tree::{BoxId, BoxTree, Edges};
use crate::css::computed::keywords::{BorderCollapse, CaptionSide, Direction, Display};
use crate::css::computed::values::VerticalAlign;
pub(crate) use borders::CollapsedBorder;
use grid::{Cell, Grid};

/// The starts of a table's columns or rows. Each is followed by the spacing.
struct Tracks {
    starts: Vec<f32>,
    spacing: f32,
}

impl Tracks {
    fn new(start: f32, sizes: &[f32], spacing: f32) -> Self {
        let mut starts = vec![start + if sizes.is_empty() { 0.0 } else { spacing }];
        for size in sizes {
            starts.push(starts[starts.len() - 1] + size + spacing);
        }
        Self { starts, spacing }
    }

    fn length(&self, range: &std::ops::Range<usize>) -> f32 {
        (self.starts[range.end] - self.starts[range.start] - self.spacing).max(0.0)
    }

    fn end(&self) -> f32 {
        self.starts[self.starts.len() - 1]
    }
}

impl Pass<'_> {
    pub(super) fn compute_table(&mut self, id: BoxId, input: LayoutInput) -> LayoutOutput {
        let (grid, text) = (Grid::of(self.tree, id), self.tree[id].style.text.clone());
        let collapses = text.border_collapse == BorderCollapse::Collapse;
        let spacing = if collapses { Size::ZERO } else { text.border_spacing };
        self.tree.merge_borders(id, &grid, collapses);
        let wishes = self.tree[id].wishes(&input);
        let gaps = |count: usize, gap: f32| if count == 0 { 0.0 } else { (count + 1) as f32 * gap };
        let overhead = wishes.edges.horizontal_axis_sum() + gaps(grid.columns, spacing.width);

        let columns = self.measure_columns(id, &grid, spacing.width);
        let outer = |width: Option<f32>| width.maybe_add(wishes.edges.horizontal_axis_sum());
        let fitting = match input.available_space.width {
            AvailableSpace::Definite(room) => room.min(columns.widest() + overhead),
            AvailableSpace::MaxContent => columns.widest() + overhead,
            AvailableSpace::MinContent => 0.0,
        };
        let wanted = outer(wishes.size.width).unwrap_or(fitting);
        let wanted = wanted.maybe_clamp(outer(wishes.min.width), outer(wishes.max.width));
        let caption = grid.captions.iter().map(|&caption| {
            self.measure_width(caption, AvailableSpace::MinContent, layout_input(0.0, Size::NONE))
        });
        let narrowest = caption.fold(columns.narrowest() + overhead, f32::max);
        let width = input.known_dimensions.width.unwrap_or(wanted).max(narrowest);
        let mut output = LayoutOutput::from_outer_size(Size { width, height: 0.0 });
        if input.run_mode == RunMode::ComputeSize && input.axis == RequestedAxis::Horizontal {
            return output;
        }

        let columns =
            Tracks::new(wishes.edges.left, &columns.share(width - overhead), spacing.width);
        let top = self.stack_captions(&grid, CaptionSide::Top, 0.0, &mut output) + wishes.edges.top;
        let mut heights = self.measure_rows(&grid, &columns, spacing.height, width);
        let known = input.known_dimensions.height.map(|height| height - top - wishes.edges.bottom);
        let least = known
            .or(wishes.size.height)
            .maybe_max(wishes.min.height)
            .or(wishes.min.height)
            .unwrap_or(0.0);
        let spare = least - gaps(heights.len(), spacing.height) - heights.iter().sum::<f32>();
        grow(&mut heights, spare);
        let rows = Tracks::new(top, &heights, spacing.height);
        let bottom = rows.end().max(top + least) + wishes.edges.bottom;
        output.size.height = self.stack_captions(&grid, CaptionSide::Bottom, bottom, &mut output);

        if input.run_mode == RunMode::PerformLayout {
            self.place_parts(id, &grid, &columns, &rows, &mut output);
            let border = self.tree[id].border();
            let offset = Point { x: border.left, y: border.top };
            output.oof_positioning_area =
                Some(OofPositioningArea { size: output.size - border.sum_axes(), offset });
        }
        output
    }

    /// Lays out the captions of one side from `y` down, and returns where they end.
    fn stack_captions(
        &mut self,
        grid: &Grid,
        side: CaptionSide,
        mut y: f32,
        table: &mut LayoutOutput,
    ) -> f32 {
        let width = table.size.width;
        for &caption in &grid.captions {
            if self.tree[caption].style.text.caption_side != side {
                continue;
            }
            let margin = self.tree[caption].margin(width);
            let input = input_for(width - margin.horizontal_axis_sum(), width);
            let mut output = self.compute(
                caption,
                LayoutInput { sizing_mode: SizingMode::InherentSize, ..input },
                None,
            );
            self.set_size(caption, output.size, width);
            self.tree[caption].layout.location = Point { x: margin.left, y: y + margin.top };
            output.oof_candidates.translate(self.tree[caption].layout.location);
            table.oof_candidates.append(&mut output.oof_candidates);
            y += output.size.height + margin.vertical_axis_sum();
        }
        y
    }

    fn measure_rows(
        &mut self,
        grid: &Grid,
        columns: &Tracks,
        spacing: f32,
        width: f32,
    ) -> Vec<f32> {
        let wish =
            |&row: &BoxId| definite(&self.tree[row].style.frame.size.height, None).unwrap_or(0.0);
        let mut heights = Vec::from_iter(grid.rows.iter().map(wish));
        for row in grid.cells.chunk_by(|a, b| a.rows.start == b.rows.start) {
            self.align_baselines(row, columns, width);
        }
        let mut cells = Vec::from_iter(&grid.cells);
        cells.sort_by_key(|cell| cell.rows.len());
        for cell in cells {
            let input = LayoutInput {
                run_mode: RunMode::ComputeSize,
                ..input_for(columns.length(&cell.columns), width)
            };
            let wish = self.tree.wished_height(cell.id);
            let height = self.compute(cell.id, input, None).size.height.maybe_max(wish);
            let rows = &mut heights[cell.rows.clone()];
            grow(rows, height - rows.iter().sum::<f32>() - spacing * (rows.len() - 1) as f32);
        }
        heights
    }

    /// Pushes down the cells of a row that ask for it, until their first lines share a baseline.
    fn align_baselines(&mut self, row: &[Cell], columns: &Tracks, width: f32) {
        let asks = |tree: &BoxTree, cell: &Cell| {
            tree[cell.id].style.frame.vertical_align == VerticalAlign::Baseline
        };
        let is_needed = row.iter().filter(|cell| asks(self.tree, cell)).count() > 1;
        let baselines = Vec::from_iter(row.iter().map(|cell| {
            (is_needed && asks(self.tree, cell)).then(|| {
                self.shift_cell(cell.id, 0.0);
                // Content may take its height, and so its baseline, from the height of the cell.
                let mut input = input_for(columns.length(&cell.columns), width);
                input.known_dimensions.height = self.tree.wished_height(cell.id);
                self.compute(cell.id, input, None).baselines.first
            })?
        }));
        let lowest = baselines.iter().flatten().copied().fold(0.0, f32::max);
        for (cell, baseline) in row.iter().zip(baselines) {
            self.shift_cell(cell.id, baseline.map_or(0.0, |baseline| lowest - baseline));
        }
    }

    fn shift_cell(&mut self, cell: BoxId, shift: f32) {
        if std::mem::replace(&mut self.tree[cell].baseline_shift, shift) != shift {
            self.tree[cell].cache.clear();
        }
    }

    fn place_parts(
        &mut self,
        id: BoxId,
        grid: &Grid,
        columns: &Tracks,
        rows: &Tracks,
        table: &mut LayoutOutput,
    ) {
        let (left, across) = (columns.starts[0], columns.length(&(0..grid.columns)));
        let mut place = |part: BoxId, x, y, height| {
            let part = &mut self.tree[part];
            (part.layout.location, part.layout.size) =
                (Point { x, y }, Size { width: across, height });
            (part.has_stale_bounds, part.leaks) = (true, false);
        };
        for (group, range) in &grid.groups {
            place(*group, left, rows.starts[range.start], rows.length(range));
            for row in range.clone() {
                let y = rows.starts[row] - rows.starts[range.start];
                place(grid.rows[row], 0.0, y, rows.length(&(row..row + 1)));
            }
        }
        let is_rtl = self.tree[id].style.text.direction == Direction::Rtl;
        for Cell { id: cell, columns: spanned, rows: covered } in &grid.cells {
            let size = Size { width: columns.length(spanned), height: rows.length(covered) };
            let mut input = input_for(size.width, table.size.width);
            input.known_dimensions.height = Some(size.height);
            input.known_dimensions_are_definite.height =
                self.tree.has_given_height(*cell) || self.tree.has_given_height(id);
            let mut output = self.compute(*cell, input, None);
            self.set_size(*cell, size, table.size.width);

            let x = columns.starts[spanned.start] - left;
            let (x, y) =
                (if is_rtl { across - x - size.width } else { x }, rows.starts[covered.start]);
            let this = &mut self.tree[*cell];
            (this.layout.location, this.layout.margin) = (Point { x, y: 0.0 }, Edges::ZERO);
            if covered.start == 0 {
                let is_aligned = this.style.frame.vertical_align == VerticalAlign::Baseline;
                let bottom = size.height - this.layout.padding.bottom - this.layout.border.bottom;
                let baseline = output.baselines.first.filter(|_| is_aligned).unwrap_or(bottom);
                table.baselines.first.get_or_insert(y + baseline);
            }
            if !output.oof_candidates.is_empty() {
                for part in Vec::from_iter(self.tree.lineage(*cell).skip(1).take(2)) {
                    self.tree[part].leaks = true;
                }
                output.oof_candidates.translate(Point { x: left + x, y });
                table.oof_candidates.append(&mut output.oof_candidates);
            }
        }
    }
}

impl BoxTree {
    /// Of a cell's border box.
    fn wished_height(&self, cell: BoxId) -> Option<f32> {
        let wishes = self[cell].wishes(&layout_input(0.0, Size::NONE));
        wishes.size.height.maybe_add(wishes.edges.vertical_axis_sum())
    }

    fn has_given_height(&self, id: BoxId) -> bool {
        definite(&self[id].style.frame.size.height, Some(0.0)).is_some()
    }

    /// A table's border box without its captions.
    pub(crate) fn table_grid_box(&self, id: BoxId) -> kurbo::Rect {
        let mut rect = self[id].border_box();
        for child in self[id].children.iter().map(|&child| &self[child]) {
            let height =
                f64::from(child.layout.size.height + child.layout.margin.vertical_axis_sum());
            match (child.display(), child.style.text.caption_side) {
                (Display::TableCaption, CaptionSide::Top) => rect.y0 += height,
                (Display::TableCaption, CaptionSide::Bottom) => rect.y1 -= height,
                _ => {}
            }
        }
        rect
    }
}

/// Asks a cell or a caption to lay itself out at `width`.
fn input_for(width: f32, table_width: f32) -> LayoutInput {
    let input = layout_input(width, Size { width: Some(table_width), height: None });
    let known_dimensions = Size { width: Some(width.max(0.0)), height: None };
    LayoutInput { known_dimensions, sizing_mode: SizingMode::ContentSize, ..input }
}

/// Adds `extra` to `sizes` in proportion to them, or equally if all are 0.
fn grow(sizes: &mut [f32], extra: f32) {
    let (total, count) = (sizes.iter().sum::<f32>(), sizes.len() as f32);
    for size in sizes.iter_mut().filter(|_| extra > 0.0) {
        *size += extra * if total > 0.0 { *size / total } else { 1.0 / count };
    }
}
