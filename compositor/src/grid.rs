//! Sorts nodes into square cells, and hashes what each cell shows.
//!
//! That is all there is to damage: a cell whose hash is new must be drawn again. Nobody has to
//! report a change, so nobody can forget to. Inside a filter, a node counts in every cell that the
//! filter spreads it to.

use std::ops::Range;

use browserlab_raster::{Filter, Pixel, blend};
use kurbo::{Insets, Rect, Vec2};

use crate::digest::Digest;
use crate::rect::{join, overlap};
use crate::tree::{Group, Kind, Tree};

/// A cell's column and row. The one at `[0, 0]` starts at the origin.
pub(crate) type Index = [i32; 2];

#[derive(Default)]
pub(crate) struct Grid {
    side: f64,
    limit: Rect,
    columns: Range<i32>,
    rows: Range<i32>,
    cells: Vec<Cell>,
}

#[derive(Clone, Default)]
pub(crate) struct Cell {
    /// Those that may show in it, in painting order.
    pub(crate) nodes: Vec<u32>,
    pub(crate) digest: Digest,
    /// The part of it that they touch.
    pub(crate) inked: Rect,
    /// Whether a filter in it reads pixels beyond it.
    pub(crate) reads_around: bool,
    /// The bounds of the backdrop filters that touch it.
    pub(crate) backdrops: Rect,
}

/// Where the contents of a group go, and a hash of what the group does to them.
#[derive(Clone, Copy)]
struct Placement {
    offset: Vec2,
    /// How far the filters around them spread them.
    reach: Insets,
    scissor: Rect,
    digest: Digest,
}

impl Grid {
    /// The cells of `side` that touch `area`, with `nodes` sorted into them. All end at `limit`.
    pub(crate) fn new(
        tree: &Tree,
        nodes: impl Iterator<Item = usize>,
        side: f64,
        area: Rect,
        limit: Rect,
    ) -> Self {
        let (columns, rows) = span(area, side);
        let cells = vec![Cell::default(); columns.len() * rows.len()];
        let mut grid = Self { side, limit, columns, rows, cells };
        let (offset, reach, digest) = (Vec2::ZERO, Insets::ZERO, Digest::default());
        let top = Placement { offset, reach, scissor: limit, digest };
        for node in nodes {
            grid.add(tree, node, node, top);
        }
        grid
    }

    /// Whether it has a cell for every pixel of `rect`.
    pub(crate) fn covers(&self, rect: Rect) -> bool {
        let (columns, rows) = span(rect, self.side);
        let is_within =
            |part: Range<i32>, all: &Range<i32>| all.start <= part.start && part.end <= all.end;
        is_within(columns, &self.columns) && is_within(rows, &self.rows)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub(crate) fn rect_of(&self, [column, row]: Index) -> Rect {
        let corner = (f64::from(column) * self.side, f64::from(row) * self.side);
        Rect::from_origin_size(corner, (self.side, self.side)).intersect(self.limit)
    }

    pub(crate) fn get(&self, index: Index) -> Option<&Cell> {
        let is_held = self.columns.contains(&index[0]) && self.rows.contains(&index[1]);
        is_held.then(|| &self.cells[self.position(index)])
    }

    /// The cells in which something is drawn inside `rect`, row after row.
    pub(crate) fn cells_in(&self, rect: Rect) -> impl Iterator<Item = (Index, &Cell)> {
        let cells = self.indices_in(rect).map(|index| (index, &self.cells[self.position(index)]));
        cells.filter(move |(_, cell)| overlap(cell.inked, rect).is_some())
    }

    fn indices_in(&self, rect: Rect) -> impl Iterator<Item = Index> + use<> {
        let shared = |a: Range<i32>, b: &Range<i32>| a.start.max(b.start)..a.end.min(b.end);
        let (columns, rows) = span(rect, self.side);
        let (columns, rows) = (shared(columns, &self.columns), shared(rows, &self.rows));
        rows.flat_map(move |row| columns.clone().map(move |column| [column, row]))
    }

    fn position(&self, [column, row]: Index) -> usize {
        (row - self.rows.start) as usize * self.columns.len()
            + (column - self.columns.start) as usize
    }

    /// Adds the node `index`, which is `outermost` or inside it.
    fn add(&mut self, tree: &Tree, outermost: usize, index: usize, placement: Placement) {
        let (node, Placement { offset, reach, scissor, digest }) = (&tree.nodes[index], placement);
        if node.bounds.is_zero_area() {
            return;
        }
        let Some(bounds) = overlap(node.bounds + offset + reach, scissor) else { return };
        let mut digest = digest.and(node.digest);
        if reach != Insets::ZERO {
            // What lies outside a cell matters to it too.
            digest = digest.rect(node.bounds);
        }
        let mut only_clears = false;
        if let Kind::Group(group) = &node.kind {
            let further = offset_of_changes(group);
            if group.operator().is_unbounded() {
                digest = digest.rect(group.painted.clip);
            }
            self.note_filters(group, further.is_some(), bounds);
            if let Some(further) = further {
                let reach = Filter::reach_of_both(reach, group.painted.reach);
                let inner = Placement { offset: offset + further, reach, scissor: bounds, digest };
                tree.children(index).for_each(|child| self.add(tree, outermost, child, inner));
                only_clears = group.backdrop_bounds().is_zero_area();
                if only_clears && !group.operator().is_unbounded() {
                    return;
                }
            } else {
                digest = digest.and(group.content_digest).rect(group.painted.clip).rect(bounds);
            }
        }
        // A backdrop filter can spread what is hidden here to another cell.
        let is_opaque = index == outermost
            && !tree.has_backdrop
            && node.clip.is_none()
            && matches!(node.kind, Kind::Solid([.., 255]));
        for index in self.indices_in(bounds) {
            let (rect, position) = (self.rect_of(index), self.position(index));
            let (cell, touched) = (&mut self.cells[position], bounds.intersect(rect));
            if is_opaque && touched == rect {
                *cell = Cell::default();
            }
            if cell.nodes.last() != Some(&(outermost as u32)) {
                cell.nodes.push(outermost as u32);
            }
            cell.digest = cell.digest.and(digest).rect(touched);
            if !only_clears {
                cell.inked = join(cell.inked, touched);
            }
        }
    }

    /// Notes in the cells of `bounds` what else `group` reads to draw them. If it `is_entered`,
    /// the groups inside it do so for themselves.
    fn note_filters(&mut self, group: &Group, is_entered: bool, bounds: Rect) {
        let (reads_around, has_backdrop) = if is_entered {
            (group.painted.reach != Insets::ZERO, !group.backdrop_bounds().is_zero_area())
        } else {
            (group.total_reach > 0.0, group.has_backdrop)
        };
        if !reads_around && !has_backdrop {
            return;
        }
        for index in self.indices_in(bounds) {
            let position = self.position(index);
            let cell = &mut self.cells[position];
            cell.reads_around |= reads_around;
            if has_backdrop {
                // Resampling reads a little further.
                cell.backdrops = join(cell.backdrops, bounds.inflate(2.0, 2.0));
            }
        }
    }
}

/// How far `group` moves a change to its contents. `None` if such a change can show anywhere in it,
/// as when its pixels are resampled.
fn offset_of_changes(group: &Group) -> Option<Vec2> {
    let floods = group.surface.as_ref().is_some_and(|it| it.filters.iter().any(Filter::floods));
    let spreads_backdrop = group.has_backdrop && group.painted.reach != Insets::ZERO;
    group.painted.transform.as_whole_offset().filter(|_| !floods && !spreads_backdrop)
}

impl Cell {
    pub(crate) fn nodes(&self) -> impl Iterator<Item = usize> {
        self.nodes.iter().map(|&node| node as usize)
    }

    /// The colour of the part that is inked, if that has only one.
    pub(crate) fn color(&self, tree: &Tree) -> Option<Pixel> {
        self.nodes().map(|node| &tree.nodes[node]).try_fold([0; 4], |mut color, node| {
            let Kind::Solid(over) = node.kind else { return None };
            blend(over, 255, &mut color);
            (node.clip.is_none() && node.bounds.contains_rect(self.inked)).then_some(color)
        })
    }
}

/// The columns and rows that `rect` touches.
fn span(rect: Rect, side: f64) -> (Range<i32>, Range<i32>) {
    let range = |low: f64, high: f64| (low / side).floor() as i32..(high / side).ceil() as i32;
    if rect.is_zero_area() {
        (0..0, 0..0)
    } else {
        (range(rect.x0, rect.x1), range(rect.y0, rect.y1))
    }
}
