//! Shaping a `<text>`, and placing its glyphs.

use std::ops::Range;
use std::sync::Arc;

use browserlab_raster::GlyphRun;
use kurbo::{Affine, Point, Vec2};

use super::collect::{Character, Collected};
use super::{Cell, Text, TextRun, cells_in};
use crate::Fonts;
use crate::css::computed::keywords::Direction;
use crate::css::computed::svg::TextAnchor;
use crate::text::{Shaped, Span, reorder_visually};

/// Its lists all have one entry for each cluster of `shaped`.
struct Placer<'a> {
    all: &'a Collected,
    shaped: Shaped,
    cells: Vec<Cell>,
    /// The room that `textLength` adds after each cell, and how much it widens the glyphs.
    adjustments: Vec<(f64, f64)>,
}

pub(super) fn lay_out(all: Collected, fonts: &mut Fonts) -> Text {
    let shaped = shape(&all, fonts);
    let cells = cells_of(&all, &shaped);
    let mut placer =
        Placer { all: &all, adjustments: vec![(0.0, 1.0); cells.len()], shaped, cells };
    placer.apply_text_lengths();
    let (mut pen, mut runs) = (Point::ZERO, Vec::new());
    for chunk in placer.chunks() {
        let order = placer.place_chunk(chunk, &mut pen);
        placer.add_runs(&order, &mut runs);
    }
    let cells = placer.cells;
    Text { spans: all.spans, cells, runs }
}

/// A character that is placed by itself forms no ligature with the one before it.
fn shape(all: &Collected, fonts: &mut Fonts) -> Shaped {
    let goes_on = |before: &Character, next: &Character| {
        let is_moved = next.x.or(next.y).is_some() || (next.dx, next.dy) != (0.0, 0.0);
        before.span == next.span && !is_moved && (before.rotation, next.rotation) == (0.0, 0.0)
    };
    let mut spans = Vec::<Span>::new();
    for first in all.characters.chunk_by(goes_on).map(|piece| &piece[0]) {
        if let Some(previous) = spans.last_mut() {
            previous.bytes.end = first.byte;
        }
        let style = all.spans[first.span].style.text.clone();
        spans.push(Span { bytes: first.byte..all.text.len(), style });
    }
    let direction = all.spans.first().map_or(Direction::Ltr, |span| span.style.text.direction);
    let mut shaped = fonts.shape(&all.text, &spans, direction);
    shaped.clusters.sort_by_key(|cluster| cluster.bytes.start);
    shaped
}

fn indices(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

fn cells_of(all: &Collected, shaped: &Shaped) -> Vec<Cell> {
    let cell = |cluster: &crate::text::Cluster| {
        let bytes = indices(&cluster.bytes);
        let character = all.characters.partition_point(|it| it.byte <= bytes.start) - 1;
        let (span, text) =
            (all.characters[character].span, all.text.get(bytes).unwrap_or_default());
        let style = &all.spans[span].style.text;
        let word_spacing = if matches!(text, " " | "\u{a0}") { style.word_spacing } else { 0.0 };
        Cell {
            span,
            character,
            units: text.encode_utf16().count(),
            advance: (cluster.advance + style.letter_spacing + word_spacing).into(),
            is_right_to_left: cluster.level % 2 == 1,
            transform: None,
        }
    };
    shaped.clusters.iter().map(cell).collect()
}

impl Placer<'_> {
    /// <https://svgwg.org/svg2-draft/text.html#TextElementTextLengthAttribute>
    fn apply_text_lengths(&mut self) {
        for &(span, wanted, stretches) in self.all.lengths.iter().rev() {
            let range = cells_in(&self.cells, &self.all.spans[span].characters);
            let (cells, adjustments) =
                (&mut self.cells[range.clone()], &mut self.adjustments[range]);
            let taken = cells.iter().zip(&*adjustments).map(|(cell, (gap, _))| cell.advance + gap);
            let length: f64 = taken.sum();
            if stretches && length > 0.0 {
                for (cell, (gap, stretch)) in cells.iter_mut().zip(adjustments) {
                    for amount in [&mut cell.advance, gap, stretch] {
                        *amount *= wanted / length;
                    }
                }
            } else if let Some((_, inner)) = adjustments.split_last_mut() {
                let extra = (wanted - length) / inner.len() as f64;
                inner.iter_mut().for_each(|(gap, _)| *gap += extra);
            }
        }
    }

    fn character(&self, cell: usize) -> &Character {
        &self.all.characters[self.cells[cell].character]
    }

    fn path_of(&self, cell: usize) -> Option<usize> {
        self.all.spans[self.cells[cell].span].path
    }

    /// A *text chunk* starts at each absolute position, and is anchored by itself.
    fn chunks(&self) -> Vec<Range<usize>> {
        let starts_chunk = |&cell: &usize| {
            let Character { x, y, .. } = *self.character(cell);
            cell == 0 || x.or(y).is_some() || self.path_of(cell) != self.path_of(cell - 1)
        };
        let count = self.cells.len();
        let starts = Vec::from_iter((0..count).filter(starts_chunk).chain([count]));
        starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    /// Moves `pen`, the *current text position*, over the cells. Returns them from left to right.
    fn place_chunk(&mut self, chunk: Range<usize>, pen: &mut Point) -> Vec<usize> {
        // 1. It starts where its first character says. A path starts from 0, and ignores `y`.
        let (all, path) = (self.all, self.path_of(chunk.start));
        let Character { x, y, dx, .. } = *self.character(chunk.start);
        if path.is_some() && (chunk.start == 0 || self.path_of(chunk.start - 1) != path) {
            *pen = Point::ZERO;
        }
        *pen = Point::new(x.unwrap_or(pen.x), y.filter(|_| path.is_none()).unwrap_or(pen.y));
        let (start, style) = (pen.x + dx, &all.spans[self.cells[chunk.start].span].style);

        // 2. The cells follow one another, in the order that their directions give.
        let mut order = Vec::from_iter(chunk);
        reorder_visually(&mut order, |&cell| self.shaped.clusters[cell].level);
        let (mut origins, mut left, mut right) = (Vec::new(), f64::MAX, f64::MIN);
        for &cell in &order {
            let Character { dx, dy, .. } = *self.character(cell);
            *pen += Vec2::new(dx, dy);
            origins.push(*pen);
            (left, right) = (left.min(pen.x), right.max(pen.x + self.cells[cell].advance));
            pen.x += self.cells[cell].advance + self.adjustments[cell].0;
        }

        // 3. `text-anchor` says which part of all that is at the start.
        let anchored = match (style.svg_paint.text_anchor, style.text.direction) {
            (TextAnchor::Middle, _) => (left + right) / 2.0,
            (TextAnchor::Start, Direction::Ltr) | (TextAnchor::End, Direction::Rtl) => left,
            (TextAnchor::End, Direction::Ltr) | (TextAnchor::Start, Direction::Rtl) => right,
        };
        for (&index, origin) in order.iter().zip(origins) {
            let (rotation, cell) = (self.character(index).rotation, &mut self.cells[index]);
            let origin = origin + (start - anchored, 0.0);
            let placed = match path {
                Some(path) => all.paths[path].place(origin, cell.advance),
                None => Some(Affine::translate(origin.to_vec2())),
            };
            let own = Affine::rotate(rotation.to_radians())
                .pre_translate(Vec2::new(0.0, all.spans[cell.span].baseline));
            cell.transform = placed.map(|placed| placed * own);
        }
        order
    }

    /// Neighbours on one level baseline share a run.
    fn add_runs(&self, order: &[usize], runs: &mut Vec<TextRun>) {
        let placement = |cell: usize| {
            let stretch = Affine::scale_non_uniform(self.adjustments[cell].1, 1.0);
            Some(self.cells[cell].transform? * stretch)
        };
        let level = |cell: usize| {
            let [1.0, 0.0, 0.0, 1.0, _, y] = placement(cell)?.as_coeffs() else { return None };
            Some((self.cells[cell].span, self.shaped.clusters[cell].font, y))
        };
        for cells in order.chunk_by(|&a, &b| level(a).is_some() && level(a) == level(b)) {
            let Some(transform) = placement(cells[0]) else { continue };
            let font = self.shaped.fonts[self.shaped.clusters[cells[0]].font as usize].0.clone();
            let (mut glyphs, mut text, mut advance) = (Vec::new(), String::new(), 0.0);
            for &cell in cells {
                let cluster = &self.shaped.clusters[cell];
                let origin = placement(cell).unwrap_or(transform).translation();
                let mut x = (origin - transform.translation()).x as f32;
                advance = x + (self.cells[cell].advance / self.adjustments[cell].1) as f32;
                for glyph in &self.shaped.glyphs[indices(&cluster.glyphs)] {
                    glyphs.push((glyph.id, [x + glyph.x, glyph.y]));
                    x += glyph.advance;
                }
                text.extend(self.all.text.get(indices(&cluster.bytes)));
            }
            let glyphs = Arc::new(GlyphRun { font, glyphs, advance, text: text.into() });
            runs.push(TextRun { span: self.cells[cells[0]].span, glyphs, transform });
        }
    }
}
