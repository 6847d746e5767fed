//! Where lines end: each takes as many items as fit, up to the last place where it may break.

use super::paragraph::{Break, Item, ItemKind};

/// Widths go through sums and differences on their way here, and must still fit afterwards.
const TOLERANCE: f32 = 1.0 / 64.0;

pub(super) struct Fit {
    /// The first item of the next line.
    pub(super) end: usize,
    /// Whether even the first word is too wide.
    pub(super) overflows: bool,
}

impl Item {
    /// Where the pen is after this item, if it is at `x` before.
    pub(super) fn advance(&self, x: f32) -> f32 {
        match self.kind {
            ItemKind::Tab if self.width > 0.0 => {
                ((x + TOLERANCE) / self.width).floor().mul_add(self.width, self.width)
            }
            ItemKind::Tab | ItemKind::Float => x,
            _ => x + self.width,
        }
    }

    fn is_space(&self) -> bool {
        matches!(self.kind, ItemKind::CollapsibleSpace | ItemKind::HangingSpace)
    }

    /// Whether spaces before it still count as the end of the line.
    fn is_transparent(&self) -> bool {
        use ItemKind::*;
        matches!(self.kind, Close | Open | Float | OutOfFlow | Newline)
    }
}

/// The index from which a line has nothing but spaces that take no room.
pub(super) fn trailing_spaces(line: &[Item]) -> usize {
    line.iter().rposition(|item| !item.is_space() && !item.is_transparent()).map_or(0, |i| i + 1)
}

/// Where `line` ends if it starts at `indent`.
pub(super) fn width_of(line: &[Item], indent: f32) -> f32 {
    let (body, tail) = line.split_at(trailing_spaces(line));
    let counted = body.iter().chain(tail.iter().filter(|item| !item.is_space()));
    counted.fold(indent, |x, item| item.advance(x))
}

pub(super) fn fit(items: &[Item], start: usize, indent: f32, room: f32) -> Fit {
    fit_with(items, start, indent, room, &[Break::IfOverflowing, Break::Anywhere])
}

fn fit_with(items: &[Item], start: usize, indent: f32, room: f32, last_resorts: &[Break]) -> Fit {
    let (mut x, mut spaces) = (indent, 0.0);
    let (mut allowed, mut last_resort, mut overflows) = (None, None, false);
    let mut has_content = false;
    for (index, item) in items.iter().enumerate().skip(start) {
        if has_content && item.kind != ItemKind::Newline {
            if item.break_before == Break::Allowed {
                allowed = Some(index);
            } else if last_resorts.contains(&item.break_before) {
                last_resort = Some(index);
            }
        }
        x = item.advance(x);
        if item.is_space() {
            spaces += item.width;
        } else if !item.is_transparent() {
            (spaces, has_content) = (0.0, true);
        }
        if x - spaces > room + TOLERANCE {
            if let Some(end) = allowed.or(last_resort) {
                return Fit { end, overflows: overflows || allowed.is_none() };
            }
            overflows = has_content;
        }
        if item.kind == ItemKind::Newline {
            let closing = items[index + 1..].iter().take_while(|item| item.kind == ItemKind::Close);
            return Fit { end: index + 1 + closing.count(), overflows };
        }
    }
    Fit { end: items.len(), overflows }
}

/// The min-content width if `squeezed`, and else the max-content width.
pub(super) fn longest_line(items: &[Item], squeezed: bool, mut indent: f32) -> f32 {
    let room = if squeezed { f32::NEG_INFINITY } else { f32::INFINITY };
    let (mut start, mut longest) = (0, 0.0_f32);
    while start < items.len() {
        let line = &items[start..fit_with(items, start, indent, room, &[Break::Anywhere]).end];
        let floats = line.iter().filter(|item| item.kind == ItemKind::Float).map(|item| item.width);
        let text = width_of(line, indent);
        longest = longest.max(if squeezed {
            floats.fold(text, f32::max)
        } else {
            text + floats.sum::<f32>()
        });
        (start, indent) = (start + line.len(), 0.0);
    }
    (longest / TOLERANCE).ceil() * TOLERANCE
}
