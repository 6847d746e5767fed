//! Draws each space as a few lines of memory, with its cells where they really are.

use browserlab_gc::{Address, Block, Event, Film, Kind, Look, Replay, Space};
use browserlab_protocol::heap::Sort;
use egui::{Color32, Pos2, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, pos2, vec2};

use crate::theme::{BLUE, GREEN, ORANGE, PURPLE, SKY, VERMILION, YELLOW};
use crate::widgets::{bytes, legend_entry};

const LINE_HEIGHT: f32 = 15.0;
/// Below this size a space is not stretched any further.
const MIN_EXTENT: usize = 4096;

/// How many bytes of each space are drawn.
pub(super) struct Extents([usize; Space::ALL.len()]);

impl Extents {
    pub(super) fn of<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> Self {
        let mut ends = [0; Space::ALL.len()];
        for block in blocks {
            let end = &mut ends[block.address.space() as usize];
            *end = start_of(block, *end) + block.bytes;
        }
        let young = ends[0].max(ends[1]).max(1);
        ends[..2].fill(young);
        Self(ends.map(|end| if end == 0 { 0 } else { end.max(MIN_EXTENT).next_power_of_two() }))
    }

    /// Enough for the start of `film` and for its end.
    pub(super) fn of_film(film: &Film) -> Self {
        let mut end = Replay::new(film);
        end.seek(film, usize::MAX);
        let [Self(before), Self(after)] = [Self::of(&film.before), Self::of(end.blocks())];
        Self(std::array::from_fn(|space| before[space].max(after[space])))
    }
}

/// Large cells have an arena each, and are drawn end to end.
fn start_of(block: &Block, end_of_last: usize) -> usize {
    if block.address.space() == Space::Large { end_of_last } else { block.address.offset() }
}

fn of_sort(sort: Sort) -> Color32 {
    match sort {
        Sort::Object => ORANGE,
        Sort::String => YELLOW,
        Sort::Scope | Sort::Buffer => GREEN,
        Sort::Shape | Sort::Code => PURPLE,
        Sort::Node => SKY,
        Sort::Context => VERMILION,
        Sort::System => BLUE,
    }
}

const GREY: Color32 = Color32::from_gray(150);
const BLACK: Color32 = Color32::from_gray(15);

fn garbage(ui: &Ui) -> Color32 {
    ui.visuals().weak_text_color().gamma_multiply(0.25)
}

/// One space on the screen.
struct Strip {
    rect: Rect,
    bytes_per_line: f32,
}

impl Strip {
    fn point(&self, offset: usize) -> Pos2 {
        let lines = offset as f32 / self.bytes_per_line;
        self.rect.min + vec2(lines.fract() * self.rect.width(), lines.floor() * LINE_HEIGHT)
    }

    /// A cell is cut where a line ends. Even the smallest gets a pixel.
    fn pieces(&self, offset: usize, bytes: usize) -> impl Iterator<Item = Rect> {
        let (mut at, mut left) =
            (self.point(offset), (bytes as f32 / self.bytes_per_line * self.rect.width()).max(1.0));
        std::iter::from_fn(move || {
            let width = left.min(self.rect.max.x - at.x);
            let piece = Rect::from_min_size(
                at,
                vec2(if width > 4.0 { width - 1.0 } else { width }, LINE_HEIGHT - 2.0),
            );
            (at, left) = (pos2(self.rect.min.x, at.y + LINE_HEIGHT), left - width);
            (width > 0.01).then_some(piece)
        })
    }
}

/// `blocks` are in order of address. `event` is pointed out.
pub(super) fn show<'a>(
    ui: &mut Ui,
    blocks: impl Iterator<Item = &'a Block> + Clone,
    extents: &Extents,
    event: Option<Event>,
) {
    let (from, to) = match event {
        Some(Event::Copied { from, to } | Event::Moved { from, to }) => (Some(from), Some(to)),
        Some(Event::Marked(at) | Event::Scanned(at) | Event::Kept(at) | Event::Freed(at)) => {
            (None, Some(at))
        }
        _ => (None, None),
    };
    let mut ends = [None; 2];
    for (space, &extent) in
        Space::ALL.into_iter().zip(&extents.0).filter(|(_, extent)| **extent > 0)
    {
        let strip = show_space(
            ui,
            space,
            extent,
            blocks.clone().filter(|block| block.address.space() == space),
        );
        let place = |at: Option<Address>| {
            at.filter(|at| at.space() == space && space != Space::Large)
                .map(|at| strip.point(at.offset()))
        };
        ends = [ends[0].or(place(from)), ends[1].or(place(to))];
    }
    let (pen, middle) = (Stroke::new(2.0, VERMILION), vec2(3.0, LINE_HEIGHT / 2.0 - 1.0));
    if let Some(to) = ends[1] {
        ui.painter().circle_stroke(to + middle, LINE_HEIGHT * 0.7, pen);
        ends[0]
            .into_iter()
            .for_each(|from| _ = ui.painter().line_segment([from + middle, to + middle], pen));
    }
    legend(ui, blocks);
}

fn show_space<'a>(
    ui: &mut Ui,
    space: Space,
    extent: usize,
    blocks: impl Iterator<Item = &'a Block> + Clone,
) -> Strip {
    let (cells, used) = blocks.clone().fold((0, 0), |(cells, used), block| {
        (cells + usize::from(block.kind != Kind::Filler), used + block.bytes)
    });
    ui.small(format!(
        "{}: {} cells, {} in use",
        space.label(),
        crate::widgets::count(cells),
        bytes(used as f64)
    ));
    let lines = match space {
        Space::OldPointer => 6.0,
        Space::NewA | Space::NewB => 3.0,
        _ => 1.0,
    };
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), lines * LINE_HEIGHT), Sense::hover());
    let (strip, painter) =
        (Strip { rect, bytes_per_line: extent as f32 / lines }, ui.painter_at(rect.expand(1.0)));
    painter.rect(
        rect,
        0.0,
        ui.visuals().extreme_bg_color,
        crate::theme::rule(ui),
        StrokeKind::Outside,
    );
    let (mut end, mut last, mut hovered) = (0, Rect::NOTHING, None);
    for block in blocks {
        let (start, own) = (start_of(block, end), of_sort(Sort::of(block.tag)));
        end = start + block.bytes;
        for piece in strip.pieces(start, block.bytes) {
            hovered =
                hovered.or(response.hover_pos().filter(|at| piece.contains(*at)).and(Some(block)));
            // Many cells share a pixel, and one of them will do.
            if piece.min.y == last.min.y && piece.max.x < last.max.x + 0.5 {
                continue;
            }
            last = piece;
            let (fill, mark) = match block.look {
                _ if block.kind == Kind::Filler => (garbage(ui), None),
                Look::Plain => (own, None),
                Look::Forwarded => (own.gamma_multiply(0.25), None),
                Look::Grey => (own, Some(GREY)),
                Look::Black => (own, Some(BLACK)),
            };
            painter.rect_filled(piece, 0.0, fill);
            mark.into_iter().for_each(|mark| {
                painter.rect_filled(piece.shrink2(Vec2::Y * 3.0), 0.0, mark);
            });
        }
    }
    if let Some(block) = hovered {
        let what = if block.kind == Kind::Filler { "garbage" } else { Sort::of(block.tag).label() };
        let age = if block.is_survivor && space.is_young() {
            ", which the next scavenge will promote"
        } else {
            ""
        };
        response.on_hover_text_at_pointer(format!("{what}, {}{age}", bytes(block.bytes as f64)));
    }
    strip
}

fn legend<'a>(ui: &mut Ui, blocks: impl Iterator<Item = &'a Block>) {
    let mut is_there = [false; Sort::ALL.len()];
    blocks
        .filter(|block| block.kind != Kind::Filler)
        .for_each(|block| is_there[Sort::of(block.tag) as usize] = true);
    ui.horizontal_wrapped(|ui| {
        let sorts = Sort::ALL
            .into_iter()
            .filter(|sort| is_there[*sort as usize])
            .map(|sort| (of_sort(sort), sort.label()));
        for (color, name) in sorts.chain([
            (garbage(ui), "died young"),
            (GREY, "found"),
            (BLACK, "found and scanned"),
        ]) {
            legend_entry(ui, color, name);
        }
    });
}
