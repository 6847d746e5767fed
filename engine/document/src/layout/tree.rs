//! The boxes that elements and text generate, in an arena.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use browserlab_raster::PixelRatio;
use kurbo::Vec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use taffy::{Point, Size};

pub(crate) use super::layout_box::{
    Content, Edges, Fragment, Kind, LayoutBox, Natural, Part, inside,
};
use super::svg::SvgTree;
use crate::NodeId;
use crate::css::computed::keywords::{Display, Overflow};
use crate::css::computed::{ComputedStyle, GeometryStyle};
use crate::style::ElementStyle;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct BoxId(pub(super) u32);

impl BoxId {
    /// The initial containing block, at the root.
    pub(crate) const VIEWPORT: Self = Self(0);
}

/// The boxes of an element, with the style that they were made from.
pub(super) struct Generated {
    pub(super) style: ElementStyle,
    pub(super) boxes: SmallVec<[BoxId; 1]>,
}

pub(crate) struct BoxTree {
    boxes: Vec<LayoutBox>,
    free: Vec<BoxId>,
    pub(super) generated: FxHashMap<NodeId, Generated>,
    pub(crate) viewport: Size<f32>,
    /// Layout ignores it. Scrolling and painting snap to it.
    pub(crate) pixel_ratio: PixelRatio,
    /// Whether a box has been restyled in a way that a compositor thread has not foreseen.
    pub(crate) has_new_look: bool,
    /// How far each element, and the document, has been asked to scroll.
    pub(crate) scroll_offsets: FxHashMap<NodeId, Vec2>,
    /// The root or the body, whose `overflow` applies to the viewport in its place.
    pub(super) overflow_donor: Option<(NodeId, Point<Overflow>)>,
    pub(super) plain_geometry: Rc<GeometryStyle>,
    /// The root element and the body.
    pub(super) page_nodes: [Option<NodeId>; 2],
    pub(crate) quirks: bool,
    pub(crate) svg: SvgTree,
}

impl BoxTree {
    pub(crate) fn new(viewport: Size<f32>) -> Self {
        let style = Rc::new(ComputedStyle::anonymous(&ComputedStyle::initial(), Display::FlowRoot));
        Self {
            boxes: vec![LayoutBox::new(NodeId::DOCUMENT, Part::Anonymous, style, Kind::Block)],
            free: Vec::new(),
            generated: FxHashMap::default(),
            viewport,
            pixel_ratio: PixelRatio::ONE,
            has_new_look: false,
            scroll_offsets: FxHashMap::default(),
            overflow_donor: None,
            plain_geometry: ComputedStyle::anonymous(&ComputedStyle::initial(), Display::Block)
                .geometry,
            page_nodes: [None; 2],
            quirks: false,
            svg: SvgTree::default(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.boxes.len() - self.free.len()
    }

    pub(super) fn add(&mut self, new: LayoutBox) -> BoxId {
        let id = self.free.pop().unwrap_or(BoxId(self.boxes.len() as u32));
        match self.boxes.get_mut(id.0 as usize) {
            Some(freed) => *freed = new,
            None => self.boxes.push(new),
        }
        self.note_svg_references(id);
        id
    }

    pub(super) fn adopt(&mut self, parent: BoxId, children: Vec<BoxId>) {
        for &child in &children {
            self[child].parent = Some(parent);
        }
        self[parent].children = children;
    }

    /// Frees one box, and returns the children that no other box has adopted meanwhile.
    pub(super) fn remove(&mut self, id: BoxId) -> Vec<BoxId> {
        let blank =
            LayoutBox::new(self[id].node, Part::Anonymous, self[id].style.clone(), Kind::Break);
        let LayoutBox { node, mut children, .. } = std::mem::replace(&mut self[id], blank);
        self.free.push(id);
        if let Some(generated) = self.generated.get_mut(&node) {
            generated.boxes.retain(|other| *other != id);
            if generated.boxes.is_empty() {
                self.generated.remove(&node);
            }
        }
        children.retain(|&child| self[child].parent == Some(id));
        children
    }

    /// Frees `roots` and all below them that no other box has adopted.
    pub(super) fn remove_subtrees(&mut self, roots: Vec<BoxId>) {
        let mut stack = roots;
        while let Some(id) = stack.pop() {
            stack.extend(self.remove(id));
        }
    }

    /// One box, or several for an inline element that blocks have cut up.
    pub(crate) fn boxes_of(&self, node: NodeId) -> &[BoxId] {
        self.generated.get(&node).map_or(&[], |generated| &generated.boxes)
    }

    /// `id` and its ancestors, nearest first.
    pub(crate) fn lineage(&self, id: BoxId) -> impl Iterator<Item = BoxId> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    /// The box that the location of `id` is relative to, and that scrolls and clips it: its parent, or
    /// its containing block if it is out of flow.
    pub(crate) fn container(&self, id: BoxId) -> Option<BoxId> {
        if self[id].is_out_of_flow() { self[id].containing_block } else { self[id].parent }
    }

    /// The `overflow` that takes effect on `id`.
    pub(crate) fn overflow(&self, id: BoxId) -> Point<Overflow> {
        let this = &self[id];
        let is_donor =
            this.part == Part::Own && self.overflow_donor.is_some_and(|(n, _)| n == this.node);
        if is_donor || this.is_fragmented() || this.is_table_part() {
            Point { x: Overflow::Visible, y: Overflow::Visible }
        } else {
            this.style.geometry.overflow
        }
    }

    /// The `overflow` that decides whether the wheel and the keys scroll `id`.
    pub(crate) fn overflow_for_user(&self, id: BoxId) -> Point<Overflow> {
        self.overflow_donor
            .filter(|_| id == BoxId::VIEWPORT)
            .map_or(self.overflow(id), |donor| donor.1)
    }

    /// The block that follows the lines on which `inline` is.
    pub(crate) fn block_after(&self, inline: BoxId) -> Option<BoxId> {
        let lines = self.lineage(inline).find(|&id| !self[id].is_fragmented())?;
        self[self[lines].parent?].children.iter().copied().skip_while(|&id| id != lines).nth(1)
    }

    pub(crate) fn is_scroll_container(&self, id: BoxId) -> bool {
        !matches!(self.overflow(id).x, Overflow::Visible | Overflow::Clip)
    }

    /// Makes `id` and its ancestors lay themselves out anew.
    pub(super) fn needs_layout(&mut self, id: BoxId) {
        let mut next = Some(id);
        while let Some(id) = next {
            self[id].cache.clear();
            next = self[id].parent;
        }
    }
}

impl Index<BoxId> for BoxTree {
    type Output = LayoutBox;

    fn index(&self, id: BoxId) -> &LayoutBox {
        &self.boxes[id.0 as usize]
    }
}

impl IndexMut<BoxId> for BoxTree {
    fn index_mut(&mut self, id: BoxId) -> &mut LayoutBox {
        &mut self.boxes[id.0 as usize]
    }
}
