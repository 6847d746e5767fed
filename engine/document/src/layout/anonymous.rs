//! The boxes that no element asks for, but that make children fit their parent: lines around
//! inline content, and the missing levels of a table.
//!
//! <https://drafts.csswg.org/css2/#anonymous-block-level>, <https://drafts.csswg.org/css-tables/#fixup>

use std::rc::Rc;

use super::build::{Builder, kind_of};
use super::tree::{BoxId, Kind, LayoutBox, Part};
use crate::css::computed::ComputedStyle;
use crate::css::computed::keywords::{Display, WhiteSpace};

impl Builder<'_> {
    /// Makes `children` the children of `parent`, each wrapped as its kind of layout needs.
    pub(super) fn arrange(&mut self, parent: BoxId, mut children: Vec<BoxId>) {
        use Display::*;
        let children = match (&self.tree[parent].kind, self.tree[parent].display()) {
            // A fieldset's legend is no item, so the items get a container of their own below it.
            (Kind::Block, display @ (Flex | InlineFlex | Grid | InlineGrid))
                if self.has_tag(parent, "fieldset") =>
            {
                let legend = self.take_legend(parent, &mut children);
                let inner = self.anonymous(
                    parent,
                    if matches!(display, Flex | InlineFlex) { Flex } else { Grid },
                    children,
                );
                legend.into_iter().chain([inner]).collect()
            }
            (Kind::Flex | Kind::Grid, _) => {
                let mut items = self.wrap_runs(parent, children, Block, |b| b.is_fragmented());
                items.sort_by_key(|&item| {
                    let item = &self.tree[item];
                    if item.is_out_of_flow() { 0 } else { item.style.flex_grid.order }
                });
                items
            }
            (Kind::Table, _) => {
                let is_loose = |b: &LayoutBox| table_level(b) != Some(0);
                let mut parts = self.wrap_runs(parent, children, TableRowGroup, is_loose);
                parts.sort_by_key(|&part| match self.tree[part].display() {
                    TableHeaderGroup => 0,
                    TableFooterGroup => 2,
                    _ => 1,
                });
                parts
            }
            (Kind::TablePart, TableRow) => {
                self.wrap_runs(parent, children, TableCell, |b| b.display() != TableCell)
            }
            (Kind::TablePart, TableColumn | TableColumnGroup) => {
                let is_column = |child: &mut BoxId| self.tree[*child].display() == TableColumn;
                let columns = children.extract_if(.., is_column).collect();
                self.discard(children);
                columns
            }
            (Kind::TablePart, _) => {
                self.wrap_runs(parent, children, TableRow, |b| b.display() != TableRow)
            }
            _ => self.arrange_flow(parent, children),
        };
        self.tree.adopt(parent, children);
    }

    fn arrange_flow(&mut self, parent: BoxId, mut children: Vec<BoxId>) -> Vec<BoxId> {
        if children.iter().any(|&child| table_level(&self.tree[child]).is_some()) {
            let is_loose = |b: &LayoutBox| table_level(b).is_some() || is_blank(b);
            children = self.wrap_runs(parent, children, Display::Table, is_loose);
        }
        let outside = self.add_marker(parent, &mut children);
        let legend = self.take_legend(parent, &mut children);
        let children = self.wrap_runs(parent, children, Display::Block, fits_on_a_line);
        legend.into_iter().chain(children).chain(outside).collect()
    }

    fn has_tag(&self, id: BoxId, tag: &str) -> bool {
        self.tree[id].is_principal() && self.document.html_tag(self.tree[id].node) == Some(tag)
    }

    fn take_legend(&mut self, parent: BoxId, children: &mut Vec<BoxId>) -> Option<BoxId> {
        let is_legend = |&id: &BoxId| self.has_tag(id, "legend") && !fits_on_a_line(&self.tree[id]);
        let index =
            self.has_tag(parent, "fieldset").then(|| children.iter().position(is_legend))??;
        let legend = children.remove(index);
        for &other in children.iter() {
            self.tree[other].is_legend = false;
        }
        self.tree[legend].is_legend = true;
        Some(legend)
    }

    /// Puts each run of children that `belongs` into a new box. A `Block` here holds lines.
    fn wrap_runs(
        &mut self,
        parent: BoxId,
        children: Vec<BoxId>,
        display: Display,
        belongs: impl Fn(&LayoutBox) -> bool,
    ) -> Vec<BoxId> {
        let (mut wrapped, mut run) = (Vec::with_capacity(children.len()), Vec::new());
        for child in children {
            if belongs(&self.tree[child]) {
                run.push(child);
            } else {
                self.wrap(parent, std::mem::take(&mut run), display, &mut wrapped);
                wrapped.push(child);
            }
        }
        self.wrap(parent, run, display, &mut wrapped);
        wrapped.shrink_to_fit();
        wrapped
    }

    fn wrap(&mut self, parent: BoxId, mut run: Vec<BoxId>, display: Display, out: &mut Vec<BoxId>) {
        let in_flow = matches!(self.tree[parent].kind, Kind::Block);
        let needs_no_wrapper = |b: &LayoutBox| match display {
            _ if !in_flow || display == Display::Table => is_blank(b),
            _ if b.is_out_of_flow() => !b.style.frame.was_inline,
            _ => b.is_floated() || (is_blank(b) && collapses(b)),
        };
        if !run.iter().all(|&child| needs_no_wrapper(&self.tree[child])) {
            return out.push(self.anonymous(parent, display, run));
        }
        if display != Display::Table {
            let blanks = run.extract_if(.., |child| is_blank(&self.tree[*child])).collect();
            self.discard(blanks);
        }
        out.extend(run);
    }

    pub(super) fn anonymous(
        &mut self,
        parent: BoxId,
        display: Display,
        inside: Vec<BoxId>,
    ) -> BoxId {
        let LayoutBox { node, style, .. } = &self.tree[parent];
        let style = Rc::new(match display {
            // There is one of these for every paragraph, so they share all that they can.
            Display::Block => ComputedStyle {
                frame: self.tree.plain_frame.clone(),
                ..ComputedStyle::inheriting(style)
            },
            Display::Flex | Display::Grid => ComputedStyle {
                flex_grid: style.flex_grid.clone(),
                ..ComputedStyle::anonymous(style, display)
            },
            _ => ComputedStyle::anonymous(style, display),
        });
        let id = self.tree.add(LayoutBox::new(*node, Part::Anonymous, style, kind_of(display)));
        if display == Display::Block {
            self.tree[id].kind = Kind::Lines(None);
            self.tree.adopt(id, inside);
        } else {
            self.arrange(id, inside);
        }
        id
    }

    fn discard(&mut self, mut boxes: Vec<BoxId>) {
        while let Some(id) = boxes.pop() {
            boxes.extend(self.tree.remove(id));
        }
    }

    pub(super) fn fits_on_a_line(&self, id: BoxId) -> bool {
        fits_on_a_line(&self.tree[id])
    }
}

fn fits_on_a_line(child: &LayoutBox) -> bool {
    child.is_inline_level() || child.is_floated() || child.is_out_of_flow()
}

/// How many levels lie between a table and such a box.
fn table_level(child: &LayoutBox) -> Option<u8> {
    use Display::*;
    match child.display() {
        _ if matches!(child.kind, Kind::Replaced(..)) => Option::None,
        TableCaption | TableHeaderGroup | TableRowGroup | TableFooterGroup | TableColumnGroup
        | TableColumn => Some(0),
        TableRow => Some(1),
        TableCell => Some(2),
        _ => Option::None,
    }
}

fn is_blank(child: &LayoutBox) -> bool {
    matches!(&child.kind, Kind::Text(text) if text.trim_ascii().is_empty())
}

fn collapses(text: &LayoutBox) -> bool {
    match text.style.text.white_space {
        WhiteSpace::Normal | WhiteSpace::NoWrap => true,
        WhiteSpace::PreLine => matches!(&text.kind, Kind::Text(text) if !text.contains('\n')),
        _ => false,
    }
}
