//! Placing the items of one line from left to right, and making fragments of them.

use std::ops::Range;
use std::sync::Arc;

use browserlab_raster::GlyphRun;
use kurbo::Rect;
use rustc_hash::FxHashSet;
use taffy::{ContentSlot, Point};

use super::paragraph::{Item, ItemKind, Paragraph};
use super::vertical::{Level, Stacking};
use super::{Flow, breaking};
use crate::css::computed::TextStyle;
use crate::css::computed::keywords::{Direction, TextAlign};
use crate::layout::compute::Pass;
use crate::layout::tree::{BoxId, Fragment, Kind};
use crate::text::{Metrics, Shaped};

/// Something whose place along the line is known, but not yet how high the line's baseline is.
struct Piece {
    owner: BoxId,
    x: Range<f32>,
    level: Level,
    metrics: Metrics,
    glyphs: Option<GlyphRun>,
    edges: [bool; 2],
}

/// The pen as it moves along a line.
struct Pen<'a> {
    line: &'a [Item],
    x: f32,
    /// The inline boxes that it is inside, outermost first.
    open: Vec<Piece>,
    done: Vec<Piece>,
    stacking: Stacking,
    /// The boxes that start or end on this line, until their edge has been placed.
    edges: FxHashSet<(BoxId, ItemKind)>,
}

impl Pass<'_> {
    pub(super) fn place_line(
        &mut self,
        flow: &mut Flow,
        items: Range<usize>,
        slot: &ContentSlot,
        indent: f32,
    ) {
        let (paragraph, style) = (flow.paragraph, self.tree[flow.id].style.text.clone());
        let ends_paragraph = items.end == paragraph.items.len();
        let (line, hanging) =
            &arrange(&paragraph.items[items], &style, slot.width, indent, ends_paragraph);
        let spare = slot.width + hanging - indent - line.iter().map(|item| item.width).sum::<f32>();
        let is_edge = |item: &&Item| matches!(item.kind, ItemKind::Open | ItemKind::Close);
        let mut pen = Pen {
            line,
            x: slot.x + left_offset(&style, spare, indent, *hanging),
            open: Vec::new(),
            done: Vec::new(),
            stacking: Stacking::new(&style, self.fonts.metrics(&style), self.tree.quirks),
            edges: line.iter().filter(is_edge).map(|item| (item.owner, item.kind)).collect(),
        };
        let ellipsis = paragraph
            .ellipsis
            .as_ref()
            .filter(|_| spare < -0.02 && style.direction == Direction::Ltr);
        let mut cut = ellipsis.map(|ellipsis| Cut {
            ellipsis: Some(ellipsis),
            x: slot.x + slot.width - ellipsis.width(),
        });

        let is_one_run = |a: &Item, b: &Item| {
            let font = |item: &Item| paragraph.shaped.clusters[item.cluster as usize].font;
            a.owner == b.owner && a.is_text() && b.is_text() && font(a) == font(b)
        };
        for run in pen.line.chunk_by(is_one_run) {
            let item = run[0];
            let is_edge = matches!(item.kind, ItemKind::Open | ItemKind::Close);
            self.enter(
                &mut pen,
                if is_edge { Some(item.owner) } else { self.tree[item.owner].parent },
            );
            match item.kind {
                ItemKind::Open | ItemKind::Close | ItemKind::Float => {}
                ItemKind::Atomic | ItemKind::OutOfFlow => self.place_box(&mut pen, &item),
                _ => self.place_text(&mut pen, run, paragraph, flow.is_final, cut.as_mut()),
            }
        }
        self.enter(&mut pen, None);

        let has_content = line.iter().any(|item| match item.kind {
            ItemKind::Open | ItemKind::Close => item.width != 0.0,
            kind => {
                !matches!(kind, ItemKind::CollapsibleSpace | ItemKind::Float | ItemKind::OutOfFlow)
            }
        });
        let height = pen.stacking.settle(flow.y, has_content);
        if has_content {
            let (baselines, baseline) =
                (&mut flow.output.baselines, pen.stacking.baseline(Level::ROOT));
            (baselines.first, baselines.last) =
                (baselines.first.or(Some(baseline)), Some(baseline));
        }
        for piece in pen.done.into_iter().filter(|_| flow.is_final) {
            let baseline = pen.stacking.baseline(piece.level);
            self.commit(piece, baseline, flow.y..flow.y + height, flow.width);
        }
        flow.y += height;
    }

    /// Closes and opens inline boxes until the pen is directly inside `target`.
    fn enter(&mut self, pen: &mut Pen, target: Option<BoxId>) {
        let inlines = target.into_iter().flat_map(|target| self.tree.lineage(target));
        let mut chain = Vec::from_iter(inlines.take_while(|&id| self.tree[id].is_fragmented()));
        chain.reverse();
        let kept = pen.open.iter().zip(&chain).take_while(|(open, id)| open.owner == **id).count();
        for mut piece in pen.open.split_off(kept).into_iter().rev() {
            let layout = &self.tree[piece.owner].layout;
            let on = |length: f32| if piece.edges[1] { length } else { 0.0 };
            piece.x.end = pen.x + on(layout.padding.right + layout.border.right);
            pen.x = piece.x.end + on(layout.margin.right);
            pen.done.push(piece);
        }
        for &owner in &chain[kept..] {
            let inline = &self.tree[owner];
            let Kind::Inline { has_start, has_end } = inline.kind else { continue };
            let mut take = |kind| pen.edges.remove(&(owner, kind));
            let mut edges = [take(ItemKind::Open) && has_start, take(ItemKind::Close) && has_end];
            if inline.style.text.direction == Direction::Rtl {
                edges.reverse();
            }
            let (layout, metrics) = (&inline.layout, self.fonts.metrics(&inline.style.text));
            let on = |length: f32| if edges[0] { length } else { 0.0 };
            let start = pen.x + on(layout.margin.left);
            pen.x = start + on(layout.border.left + layout.padding.left);
            let level = pen.stacking.add_inline(pen.level(), &inline.style, metrics);
            pen.open.push(Piece { owner, x: start..start, level, metrics, glyphs: None, edges });
        }
    }

    fn place_box(&mut self, pen: &mut Pen, item: &Item) {
        let (this, mut level) = (&self.tree[item.owner], pen.level());
        if item.kind == ItemKind::Atomic {
            let baseline = self.tree.baseline_on_line(item.owner);
            level = pen.stacking.add_atomic(level, this, baseline);
        }
        let (owner, x, metrics) = (item.owner, pen.x..pen.x + item.width, Metrics::default());
        pen.x = x.end;
        pen.done.push(Piece { owner, x, level, metrics, glyphs: None, edges: [true; 2] });
    }

    fn place_text(
        &mut self,
        pen: &mut Pen,
        run: &[Item],
        paragraph: &Paragraph,
        is_final: bool,
        cut: Option<&mut Cut>,
    ) {
        let (owner, level) = (run[0].owner, pen.level());
        let style = &self.tree[owner].style.text;
        let font = paragraph.shaped.clusters[run[0].cluster as usize].font;
        let metrics = self.fonts.metrics(style);
        let is_bare_break =
            matches!(self.tree[owner].kind, Kind::Break) && pen.stacking.ignores_breaks();
        if run.iter().any(|item| item.width != 0.0 || item.kind != ItemKind::CollapsibleSpace)
            && !is_bare_break
        {
            pen.stacking.add_text(level, style, metrics, paragraph.shaped.fonts[font as usize].1);
        }
        let x = pen.x..pen.x + run.iter().map(|item| item.width).sum::<f32>();
        let mut visible = run;
        if let Some(cut) = cut {
            let ends = run.iter().scan(pen.x, |end, item| {
                *end += item.width;
                Some(*end)
            });
            let fits = ends.take_while(|&end| end <= cut.x).count();
            visible = if cut.ellipsis.is_some() { &run[..fits] } else { &[] };
            if let Some(ellipsis) = cut.ellipsis.take_if(|_| fits < run.len()) {
                let start = pen.x + visible.iter().map(|item| item.width).sum::<f32>();
                let (x, glyphs) = (start..start + ellipsis.width(), ellipsis.whole_run("\u{2026}"));
                pen.done.push(Piece { owner, x, level, metrics, glyphs, edges: [true; 2] });
            }
        }
        let glyphs = if is_final { glyph_run(visible, paragraph) } else { None };
        pen.x = x.end;
        pen.done.push(Piece { owner, x, level, metrics, glyphs, edges: [true; 2] });
    }

    fn commit(&mut self, piece: Piece, baseline: f32, line: Range<f32>, width: f32) {
        let own_baseline = self.tree.baseline_on_line(piece.owner);
        let this = &mut self.tree[piece.owner];
        let layout = &this.layout;
        if this.is_fragmented() {
            let edges = layout.border + layout.padding;
            let top = baseline - piece.metrics.ascent - edges.top;
            let bottom = baseline + piece.metrics.descent + edges.bottom;
            let rect =
                Rect::new(piece.x.start.into(), top.into(), piece.x.end.into(), bottom.into());
            let glyphs = piece.glyphs.map(Arc::new);
            this.fragments.reserve_exact(this.fragments.is_empty().into());
            this.fragments.push(Fragment { rect, baseline, glyphs, edges: piece.edges });
        } else if !this.is_out_of_flow() {
            this.layout.location =
                Point { x: piece.x.start + layout.margin.left, y: baseline - own_baseline };
        } else if this.style.frame.was_inline {
            this.layout.location = Point { x: piece.x.start, y: line.start };
        } else {
            // A block would have begun a line of its own.
            let is_ltr = this.style.text.direction == Direction::Ltr;
            let is_first = piece.x.start == if is_ltr { 0.0 } else { width };
            let y = if is_first { line.start } else { line.end };
            this.layout.location = Point { x: if is_ltr { 0.0 } else { width }, y };
        }
    }
}

impl Pen<'_> {
    fn level(&self) -> Level {
        self.open.last().map_or(Level::ROOT, |open| open.level)
    }
}

/// Where the text of an overflowing line gives way to an ellipsis, until that has been placed.
struct Cut<'a> {
    ellipsis: Option<&'a Shaped>,
    x: f32,
}

impl Item {
    fn is_text(&self) -> bool {
        use ItemKind::*;
        matches!(self.kind, Glyphs | CollapsibleSpace | HangingSpace | Tab | Newline)
    }
}

impl Shaped {
    pub(crate) fn width(&self) -> f32 {
        self.clusters.iter().map(|cluster| cluster.advance).sum()
    }

    fn whole_run(&self, text: &str) -> Option<GlyphRun> {
        let glyphs = self.glyphs.iter().map(|glyph| (glyph.id, [glyph.x, glyph.y])).collect();
        Some(GlyphRun {
            font: self.fonts.first()?.0.clone(),
            glyphs,
            advance: self.width(),
            text: text.into(),
        })
    }
}

/// The items of a line with their final widths, in the order that they are seen, and how much
/// of that width is spaces that hang beyond its end.
fn arrange(
    items: &[Item],
    style: &TextStyle,
    room: f32,
    indent: f32,
    is_last: bool,
) -> (Vec<Item>, f32) {
    let (mut line, tail) = (items.to_vec(), breaking::trailing_spaces(items));
    let is_space =
        |item: &Item| matches!(item.kind, ItemKind::CollapsibleSpace | ItemKind::HangingSpace);
    let is_forced = is_last || line[tail..].iter().any(|item| item.kind == ItemKind::Newline);
    let gaps = line[..tail].iter().filter(|item| is_space(item)).count();
    let is_justified = style.text_align == TextAlign::Justify && !is_forced && gaps > 0;
    let extra = if is_justified {
        (room - breaking::width_of(items, indent)).max(0.0) / gaps as f32
    } else {
        0.0
    };

    let (mut x, mut hanging) = (indent, 0.0);
    for (index, item) in line.iter_mut().enumerate() {
        item.width = match item.kind {
            ItemKind::CollapsibleSpace if index >= tail => 0.0,
            ItemKind::HangingSpace if index >= tail && !is_forced => {
                hanging += item.width;
                item.width
            }
            ItemKind::Tab | ItemKind::Float => item.advance(x) - x,
            _ if is_space(item) => item.width + extra,
            _ => item.width,
        };
        x += item.width;
    }
    // Rule L2 of https://unicode.org/reports/tr9/: reverse each run, from the deepest outwards.
    for level in (1..=line.iter().map(|item| item.level).max().unwrap_or(0)).rev() {
        line.split_mut(|item| item.level < level).for_each(<[Item]>::reverse);
    }
    (line, hanging)
}

/// How far from the left of its room a line begins. One that overflows does so at its end.
fn left_offset(style: &TextStyle, spare: f32, indent: f32, hanging: f32) -> f32 {
    let is_ltr = style.direction == Direction::Ltr;
    let start = if is_ltr { 0.0 } else { 1.0 };
    let share = match style.text_align {
        _ if spare < 0.0 => start,
        TextAlign::Start | TextAlign::Justify => start,
        TextAlign::End => 1.0 - start,
        TextAlign::Left | TextAlign::BlocksLeft => 0.0,
        TextAlign::Center | TextAlign::BlocksCenter => 0.5,
        TextAlign::Right | TextAlign::BlocksRight => 1.0,
    };
    spare * share + if is_ltr { indent } else { -hanging }
}

/// The glyphs of `run`, unless it has nothing to show.
fn glyph_run(run: &[Item], Paragraph { shaped, text, .. }: &Paragraph) -> Option<GlyphRun> {
    let cluster = |item: &Item| &shaped.clusters[item.cluster as usize];
    let (mut glyphs, mut x) = (Vec::with_capacity(run.len()), 0.0);
    for item in run {
        let range = cluster(item).glyphs.start as usize..cluster(item).glyphs.end as usize;
        let mut pen = x;
        for glyph in shaped.glyphs[range].iter().filter(|_| item.kind == ItemKind::Glyphs) {
            glyphs.push((glyph.id, [pen + glyph.x, glyph.y]));
            pen += glyph.advance;
        }
        x += item.width;
    }
    let (first, last) = (cluster(run.first()?), cluster(run.last()?));
    let bytes = first.bytes.start.min(last.bytes.start) as usize
        ..first.bytes.end.max(last.bytes.end) as usize;
    let font = shaped.fonts[first.font as usize].0.clone();
    (x != 0.0).then(|| GlyphRun {
        font,
        glyphs,
        advance: x,
        text: text[bytes].trim_end_matches(['\n', '\u{200b}']).into(),
    })
}
