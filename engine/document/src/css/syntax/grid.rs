//! Tracks, areas and lines: <https://drafts.csswg.org/css-grid/>

use rustc_hash::FxHashMap;
use taffy::{GridAutoFlow, GridPlacement, RepetitionCount};

use super::amounts::Unsigned;
use super::{Syntax, word_for, write_all};
use crate::css::computed::ComputedStyle;
use crate::css::computed::values::{Breadth, Length, Track, TrackGroup, TrackList};
use crate::css::input::Input;
use crate::css::numeric::finite;
use crate::css::token::{Token, write_name, write_number, write_text};

/// Repeat counts, line numbers and spans are clamped to this.
const MAX_COUNT: i32 = 1_000;
/// A list with more tracks than this is invalid.
const MAX_TRACKS: usize = 10_000;

const BREADTHS: &[(Breadth, &str)] = &[
    (Breadth::Auto, "auto"),
    (Breadth::MinContent, "min-content"),
    (Breadth::MaxContent, "max-content"),
];
const AUTO_COUNTS: &[(RepetitionCount, &str)] =
    &[(RepetitionCount::AutoFill, "auto-fill"), (RepetitionCount::AutoFit, "auto-fit")];

impl Syntax for Breadth {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        let share = input.token(|token| match token {
            Token::Dimension(fr @ 0.0.., unit) if &**unit == "fr" => Some(Self::Fr(finite(*fr))),
            _ => None,
        });
        let length = |input: &mut Input| input.parse::<Unsigned<Length>>().map(Self::Length);
        share.or_else(|| input.choose(BREADTHS)).or_else(|| length(input))
    }

    fn write(breadth: &Self, style: &ComputedStyle) -> String {
        match breadth {
            Self::Length(length) => Length::write(length, style),
            Self::Fr(fr) => write_number(*fr) + "fr",
            word => word_for(BREADTHS, word).unwrap_or_default(),
        }
    }
}

impl Syntax for Track {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        input.parse::<Breadth>().map(Self::Breadth).or_else(|| {
            input.function(|name, input| match name {
                "minmax" => {
                    let min = Breadth::parse(input).filter(|min| !matches!(min, Breadth::Fr(_)))?;
                    Some(Self::MinMax(min, input.after_comma(Breadth::parse)?))
                }
                "fit-content" => input.parse::<Unsigned<Length>>().map(Self::FitContent),
                _ => None,
            })
        })
    }

    fn write(track: &Self, style: &ComputedStyle) -> String {
        let write = |breadth| Breadth::write(breadth, style);
        match track {
            Self::Breadth(breadth) => write(breadth),
            Self::MinMax(min, max) => format!("minmax({}, {})", write(min), write(max)),
            Self::FitContent(limit) => format!("fit-content({})", Length::write(limit, style)),
        }
    }
}

/// `grid-auto-rows` and `grid-auto-columns`.
pub(crate) struct AutoTracks;

impl Syntax for AutoTracks {
    type Value = Vec<Track>;

    fn parse(input: &mut Input) -> Option<Vec<Track>> {
        input.many(Track::parse).filter(|tracks| tracks.len() <= MAX_TRACKS)
    }

    fn write(tracks: &Vec<Track>, style: &ComputedStyle) -> String {
        write_all::<Track>(tracks, " ", style)
    }
}

type LineNames = Vec<String>;

/// `[a b]`.
pub(crate) fn line_names(input: &mut Input) -> Option<LineNames> {
    input.block('[', |input| Some(input.many(|i| Some(i.name()?.to_string())).unwrap_or_default()))
}

/// One or more of `S`, with the names of the lines around them.
fn parse_named<S: Syntax>(input: &mut Input) -> Option<(Vec<S::Value>, Vec<LineNames>)> {
    let mut names = vec![line_names(input).unwrap_or_default()];
    let items = input.many(|input| {
        S::parse(input).inspect(|_| names.push(line_names(input).unwrap_or_default()))
    })?;
    Some((items, if names.iter().all(Vec::is_empty) { Vec::new() } else { names }))
}

fn write_named<S: Syntax>(
    items: &[S::Value],
    names: &[Vec<String>],
    style: &ComputedStyle,
) -> String {
    let parts = (0..=items.len()).flat_map(|index| {
        let names = names.get(index).filter(|names| !names.is_empty());
        let item = items.get(index).map(|item| S::write(item, style));
        names.map(|names| format!("[{}]", names.join(" "))).into_iter().chain(item)
    });
    Vec::from_iter(parts).join(" ")
}

impl Syntax for TrackGroup {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        input.parse::<Track>().map(Self::Single).or_else(|| {
            input.function(|name, input| {
                let count = input.choose(AUTO_COUNTS).or_else(|| {
                    let count = input.integer().filter(|&count| count > 0)?;
                    Some(RepetitionCount::Count(count.min(MAX_COUNT) as u16))
                })?;
                let (tracks, names) = input.after_comma(parse_named::<Track>)?;
                (name == "repeat").then_some(Self::Repeat(count, tracks, names))
            })
        })
    }

    fn write(group: &Self, style: &ComputedStyle) -> String {
        match group {
            Self::Single(track) => Track::write(track, style),
            Self::Repeat(count, tracks, names) => {
                let count = match count {
                    RepetitionCount::Count(count) => count.to_string(),
                    word => word_for(AUTO_COUNTS, word).unwrap_or_default(),
                };
                format!("repeat({count}, {})", write_named::<Track>(tracks, names, style))
            }
        }
    }
}

impl Syntax for TrackList {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        if input.eat("none") {
            return Some(Self::default());
        }
        let (tracks, line_names) = parse_named::<TrackGroup>(input)?;
        let (mut total, mut automatic) = (0, 0);
        for group in &tracks {
            match group {
                TrackGroup::Single(_) => total += 1,
                TrackGroup::Repeat(RepetitionCount::Count(count), tracks, _) => {
                    total += usize::from(*count) * tracks.len();
                }
                TrackGroup::Repeat(_, tracks, _) => {
                    total += tracks.len();
                    automatic += 1;
                }
            }
        }
        (total <= MAX_TRACKS && automatic <= 1).then_some(Self { tracks, line_names })
    }

    fn write(list: &Self, style: &ComputedStyle) -> String {
        match &list.tracks[..] {
            [] => "none".into(),
            tracks => write_named::<TrackGroup>(tracks, &list.line_names, style),
        }
    }
}

/// `grid-template-areas`.
pub(crate) struct Areas;

impl Syntax for Areas {
    type Value = Vec<Vec<Option<String>>>;

    fn parse(input: &mut Input) -> Option<Self::Value> {
        if input.eat("none") {
            return Some(Vec::new());
        }
        let rows = input.many(|input| Some(cells(input.text()?)))?;
        let width = rows[0].len();
        let is_even = width > 0 && rows.iter().all(|row| row.len() == width);
        (is_even && width.max(rows.len()) <= MAX_TRACKS && are_rectangles(&rows)).then_some(rows)
    }

    fn write(rows: &Self::Value, _: &ComputedStyle) -> String {
        let row = |cells: &Vec<Option<String>>| {
            write_text(&Vec::from_iter(cells.iter().map(|c| c.as_deref().unwrap_or("."))).join(" "))
        };
        if rows.is_empty() { "none".into() } else { Vec::from_iter(rows.iter().map(row)).join(" ") }
    }
}

/// A run of dots is one empty cell, with or without spaces around it.
fn cells(row: &str) -> Vec<Option<String>> {
    let words = row.split_ascii_whitespace().map(str::as_bytes);
    let runs = words.flat_map(|word| word.chunk_by(|a, b| (*a == b'.') == (*b == b'.')));
    runs.map(|run| (run[0] != b'.').then(|| String::from_utf8_lossy(run).into())).collect()
}

/// Whether each name fills the box around its cells.
fn are_rectangles(rows: &[Vec<Option<String>>]) -> bool {
    let mut areas = FxHashMap::default();
    for (y, row) in rows.iter().enumerate() {
        for (x, name) in row.iter().enumerate().filter(|(_, name)| name.is_some()) {
            let ([left, right, _, bottom], count) = areas.entry(name).or_insert(([x, x, y, y], 0));
            (*left, *right, *bottom) = (x.min(*left), x.max(*right), y);
            *count += 1;
        }
    }
    areas.into_values().all(|([x0, x1, y0, y1], count)| (x1 - x0 + 1) * (y1 - y0 + 1) == count)
}

impl Syntax for GridAutoFlow {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        let dense_first = input.eat("dense");
        let column = input.choose(&[(false, "row"), (true, "column")]);
        match (column, dense_first || input.eat("dense")) {
            (None, false) => None,
            (Some(false), false) => Some(Self::Row),
            (Some(true), false) => Some(Self::Column),
            (Some(true), true) => Some(Self::ColumnDense),
            (_, true) => Some(Self::RowDense),
        }
    }

    fn write(flow: &Self, _: &ComputedStyle) -> String {
        String::from(match flow {
            Self::Row => "row",
            Self::Column => "column",
            Self::RowDense => "dense",
            Self::ColumnDense => "column dense",
        })
    }
}

/// One edge of a grid item.
pub(crate) struct GridLine;

impl Syntax for GridLine {
    type Value = GridPlacement<String>;

    fn parse(input: &mut Input) -> Option<Self::Value> {
        if input.eat("auto") {
            return Some(GridPlacement::Auto);
        }
        let (mut span, mut number, mut name) = (false, None, None);
        for _ in 0..3 {
            number = number.or_else(|| input.integer());
            span = span || input.eat("span");
            name = name.or_else(|| Some(input.name()?.to_string()));
        }
        match (span, number.map(|number| number.clamp(-MAX_COUNT, MAX_COUNT) as i16), name) {
            (_, Some(0), _) | (true, Some(..0), _) | (_, None, None) => None,
            (true, Some(count), None) => Some(GridPlacement::Span(count as u16)),
            (true, count, Some(name)) => {
                Some(GridPlacement::NamedSpan(name, count.unwrap_or(1) as u16))
            }
            (false, Some(line), None) => Some(GridPlacement::Line(line.into())),
            (false, line, Some(name)) => Some(GridPlacement::NamedLine(name, line.unwrap_or(0))),
        }
    }

    fn write(line: &Self::Value, _: &ComputedStyle) -> String {
        match line {
            GridPlacement::Auto => "auto".into(),
            GridPlacement::Line(line) => line.as_i16().to_string(),
            GridPlacement::NamedLine(name, 0) => write_name(name),
            GridPlacement::NamedLine(name, line) => format!("{line} {}", write_name(name)),
            GridPlacement::Span(count) => format!("span {count}"),
            GridPlacement::NamedSpan(name, 1) => format!("span {}", write_name(name)),
            GridPlacement::NamedSpan(name, count) => format!("span {count} {}", write_name(name)),
        }
    }
}
