//! The inline boxes of one block as a flat list of items, with their text shaped.

use std::rc::Rc;

use taffy::OofCandidates;

use super::vertical::line_height;
use crate::Fonts;
use crate::css::computed::TextStyle;
use crate::css::computed::keywords::*;
use crate::layout::controls::Widget;
use crate::layout::tree::{BoxId, BoxTree, Content, Kind};
use crate::text::{OBJECT, Shaped, Span};

/// A tab stop is this many spaces wide.
const TAB_SIZE: f32 = 8.0;

pub(crate) struct Paragraph {
    /// What is left once white space has collapsed.
    pub(super) text: String,
    pub(super) shaped: Shaped,
    pub(super) items: Vec<Item>,
    /// The height of a line that holds only the block's own text.
    pub(super) strut: f32,
    /// What ends a line that is cut off, if the block asks for that.
    pub(super) ellipsis: Option<Shaped>,
    /// Out-of-flow boxes inside its inline blocks, for which those are not the containing block.
    pub(super) escaping: Vec<(BoxId, OofCandidates)>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Item {
    pub(super) owner: BoxId,
    pub(super) kind: ItemKind,
    /// For a tab, the distance between stops.
    pub(super) width: f32,
    /// For text, its index among the shaped clusters.
    pub(super) cluster: u32,
    pub(super) level: u8,
    pub(super) break_before: Break,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ItemKind {
    Glyphs,
    /// Vanishes at the end of a line.
    CollapsibleSpace,
    /// May stick out at the end of a line.
    HangingSpace,
    Tab,
    Newline,
    /// The start of an inline box.
    Open,
    Close,
    /// An image or an inline block.
    Atomic,
    Float,
    OutOfFlow,
}

/// Whether a line may break at some point.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Break {
    Never,
    /// If the word would otherwise overflow.
    IfOverflowing,
    /// The same, and a box that is squeezed counts on it.
    Anywhere,
    Allowed,
}

impl Paragraph {
    pub(super) fn new(tree: &BoxTree, id: BoxId, fonts: &mut Fonts) -> Self {
        let (style, block) = (&tree[id].style.text, &tree[tree[id].parent.unwrap_or(id)]);
        let mut walk = Walk {
            tree,
            text: String::new(),
            spans: Vec::new(),
            marks: Vec::new(),
            follows_space: true,
            white_space: None,
        };
        walk.white_space = match block.kind {
            Kind::Replaced(_, Content::Widget(Widget::Field | Widget::Select)) => {
                Some(WhiteSpace::Pre)
            }
            _ => None,
        };
        walk.children_of(id);
        let shaped = fonts.shape(&walk.text, &walk.spans, style.direction);
        let items = walk.items(&shaped, u8::from(style.direction == Direction::Rtl), fonts);

        let frame = &block.style.frame;
        let is_cut =
            frame.text_overflow == TextOverflow::Ellipsis && frame.overflow.x != Overflow::Visible;
        let ellipsis =
            (is_cut && matches!(block.kind, Kind::Block | Kind::Replaced(..))).then(|| {
                let span = Span { bytes: 0..'\u{2026}'.len_utf8(), style: style.clone() };
                fonts.shape("\u{2026}", &[span], Direction::Ltr)
            });
        let strut = line_height(style, fonts.metrics(style));
        Self { text: walk.text, shaped, items, strut, ellipsis, escaping: Vec::new() }
    }

    /// Only the first line of a block is indented.
    pub(super) fn indent(&self, tree: &BoxTree, id: BoxId, basis: f32) -> f32 {
        let indent = tree[id].style.text.text_indent.resolve(basis);
        let is_first = |block: BoxId| tree[block].children.first() == Some(&id);
        if indent != 0.0 && tree[id].parent.is_some_and(is_first) { indent } else { 0.0 }
    }
}

#[derive(Clone, Copy)]
enum Mark {
    /// The characters from here on belong to this box, or to none.
    Owner(Option<BoxId>),
    /// An item that has no character.
    Item(BoxId, ItemKind),
}

struct Walk<'a> {
    tree: &'a BoxTree,
    text: String,
    spans: Vec<Span>,
    /// What happens at some bytes of the text.
    marks: Vec<(usize, Mark)>,
    /// Whether a collapsible space here would vanish.
    follows_space: bool,
    /// What a control imposes on its text.
    white_space: Option<WhiteSpace>,
}

impl Walk<'_> {
    fn children_of(&mut self, parent: BoxId) {
        let (tree, around) = (self.tree, &self.tree[parent].style.text);
        for &id in &tree[parent].children {
            let (child, style) = (&tree[id], &tree[id].style.text);
            match &child.kind {
                Kind::Text(text) => {
                    self.mark(Mark::Owner(Some(id)));
                    self.push_text(text, style);
                }
                Kind::Break => {
                    self.mark(Mark::Owner(Some(id)));
                    self.push('\n', around);
                    self.follows_space = true;
                }
                Kind::Inline { .. } => self.push_inline(id, around.direction),
                _ if child.is_out_of_flow() => self.mark(Mark::Item(id, ItemKind::OutOfFlow)),
                _ if child.is_floated() => self.mark(Mark::Item(id, ItemKind::Float)),
                _ => {
                    self.mark(Mark::Owner(Some(id)));
                    self.push(OBJECT, around);
                    self.follows_space = false;
                }
            }
        }
    }

    /// Text in another direction is isolated from its surroundings by Unicode's control characters.
    fn push_inline(&mut self, id: BoxId, around: Direction) {
        let (inline, style) = (&self.tree[id], &self.tree[id].style.text);
        let (opening, closing) = match (inline.overrides_direction, style.direction) {
            (true, Direction::Ltr) => ("\u{2066}\u{202d}", "\u{202c}\u{2069}"),
            (true, Direction::Rtl) => ("\u{2067}\u{202e}", "\u{202c}\u{2069}"),
            (false, direction) if direction == around => ("", ""),
            (false, Direction::Ltr) => ("\u{2066}", "\u{2069}"),
            (false, Direction::Rtl) => ("\u{2067}", "\u{2069}"),
        };
        self.push_controls(opening, style);
        self.mark(Mark::Item(id, ItemKind::Open));
        self.children_of(id);
        self.mark(Mark::Item(id, ItemKind::Close));
        self.push_controls(closing, style);
    }

    fn push_controls(&mut self, controls: &str, style: &Rc<TextStyle>) {
        for control in controls.chars() {
            self.mark(Mark::Owner(None));
            self.push(control, style);
        }
    }

    fn mark(&mut self, mark: Mark) {
        self.marks.push((self.text.len(), mark));
    }

    /// <https://drafts.csswg.org/css-text-3/#white-space-phase-1>
    fn push_text(&mut self, text: &str, style: &Rc<TextStyle>) {
        let white_space = self.white_space.unwrap_or(style.white_space);
        for character in text.chars() {
            let is_newline = character == '\n'
                && !matches!(white_space, WhiteSpace::Normal | WhiteSpace::NoWrap);
            let is_space = matches!(character, ' ' | '\t' | '\n' | '\r')
                && !is_newline
                && collapses(white_space);
            let starts_word = || {
                self.text
                    .chars()
                    .next_back()
                    .is_none_or(|c| !c.is_alphanumeric() && !"'\u{2019}".contains(c))
            };
            match style.text_transform {
                _ if is_space && self.follows_space => {}
                _ if is_space => self.push(' ', style),
                _ if matches!(character, '\r' | OBJECT) => self.push('\u{200b}', style),
                TextTransform::Lowercase => {
                    character.to_lowercase().for_each(|c| self.push(c, style))
                }
                TextTransform::Uppercase => {
                    character.to_uppercase().for_each(|c| self.push(c, style))
                }
                TextTransform::Capitalize if starts_word() => {
                    character.to_uppercase().for_each(|c| self.push(c, style));
                }
                _ => self.push(character, style),
            }
            self.follows_space = is_space || is_newline;
        }
    }

    fn push(&mut self, character: char, style: &Rc<TextStyle>) {
        let start = self.text.len();
        self.text.push(character);
        match self.spans.last_mut() {
            Some(span) if Rc::ptr_eq(&span.style, style) || span.style == *style => {
                span.bytes.end = self.text.len()
            }
            _ => self.spans.push(Span { bytes: start..self.text.len(), style: style.clone() }),
        }
    }

    /// Merges the marks with the clusters of the shaped text.
    fn items(&self, shaped: &Shaped, base_level: u8, fonts: &mut Fonts) -> Vec<Item> {
        let mut items = Vec::with_capacity(shaped.clusters.len() + self.marks.len());
        let (mut marks, mut current) = (self.marks.iter().peekable(), None);
        let (mut level, mut wrapped) = (base_level, false);
        for (index, cluster) in shaped.clusters.iter().map(Some).chain([None]).enumerate() {
            let start = cluster.map_or(usize::MAX, |cluster| cluster.bytes.start as usize);
            let next_level = cluster.map_or(level, |cluster| cluster.level);
            // A break goes after the boxes that close here, and before those that open.
            let mut first_of_next_line = None;
            while let Some(&(_, mark)) = marks.next_if(|mark| mark.0 <= start) {
                let (owner, kind) = match mark {
                    Mark::Item(owner, kind) => (owner, kind),
                    Mark::Owner(owner) => {
                        current = owner;
                        continue;
                    }
                };
                if kind == ItemKind::Open {
                    first_of_next_line.get_or_insert(items.len());
                    level = next_level;
                }
                items.push(Item {
                    owner,
                    kind,
                    width: 0.0,
                    cluster: 0,
                    level,
                    break_before: Break::Never,
                });
            }
            let (Some(cluster), Some(owner)) = (cluster, current) else { continue };
            let holder = self.tree[owner].parent.filter(|_| !self.tree[owner].is_fragmented());
            let style = &self.tree[holder.unwrap_or(owner)].style.text;
            let white_space = self.white_space.unwrap_or(style.white_space);
            let (kind, width) =
                classify(&self.text[start..], cluster.advance, white_space, style, fonts);
            level = cluster.level;
            items.push(Item {
                owner,
                kind,
                width,
                cluster: index as u32,
                level,
                break_before: Break::Never,
            });

            let wraps = !matches!(white_space, WhiteSpace::NoWrap | WhiteSpace::Pre);
            let at = first_of_next_line.unwrap_or(items.len() - 1);
            items[at].break_before = match (style.overflow_wrap, style.word_break) {
                _ if !std::mem::replace(&mut wrapped, wraps) => Break::Never,
                _ if cluster.may_break_before => Break::Allowed,
                _ if !wraps || kind != ItemKind::Glyphs || cluster.advance == 0.0 => Break::Never,
                (OverflowWrap::Anywhere, _) | (_, WordBreak::BreakWord) => Break::Anywhere,
                (OverflowWrap::BreakWord, _) => Break::IfOverflowing,
                _ => Break::Never,
            };
        }
        items
    }
}

/// The kind and the width of the cluster that `text` starts with.
fn classify(
    text: &str,
    advance: f32,
    white_space: WhiteSpace,
    style: &TextStyle,
    fonts: &mut Fonts,
) -> (ItemKind, f32) {
    let spaced = if advance == 0.0 { 0.0 } else { advance + style.letter_spacing };
    match text.chars().next() {
        Some('\n') => (ItemKind::Newline, 0.0),
        Some(OBJECT) => (ItemKind::Atomic, 0.0),
        Some('\t') => {
            (ItemKind::Tab, TAB_SIZE * (fonts.advance(' ', style) + style.letter_spacing))
        }
        Some(' ') if collapses(white_space) => {
            (ItemKind::CollapsibleSpace, spaced + style.word_spacing)
        }
        Some(' ') if white_space == WhiteSpace::PreWrap => {
            (ItemKind::HangingSpace, spaced + style.word_spacing)
        }
        Some(' ' | '\u{a0}') => (ItemKind::Glyphs, spaced + style.word_spacing),
        _ => (ItemKind::Glyphs, spaced),
    }
}

fn collapses(white_space: WhiteSpace) -> bool {
    matches!(white_space, WhiteSpace::Normal | WhiteSpace::NoWrap | WhiteSpace::PreLine)
}
