//! The render tree of inline SVG: <https://svgwg.org/svg2-draft/render.html>
//!
//! An outermost `<svg>` is a replaced box, which CSS lays out. Nothing inside it can change its size,
//! so its content is built afterwards, as a tree of [`SvgNode`]s. Each of those has its own coordinates
//! and never changes. A change makes new nodes for one element and its ancestors, and the rest are shared.
//!
//! 1. `invalidate.rs` takes what concerns SVG out of the damage, and forgets the nodes that it touches.
//! 2. `root.rs` sizes the outermost box, and has its content built.
//! 3. `build.rs` makes a node for each element, with `text/` for text. `references.rs` follows
//!    `href` and `url()` for `<use>`, `paints.rs`, `markers.rs` and `effects.rs`, within limits.

mod boxes;
mod build;
mod effects;
mod filter;
mod gradient;
mod invalidate;
mod lengths;
mod markers;
mod node;
mod paints;
mod query;
mod references;
mod root;
mod text;

use std::rc::{Rc, Weak};

use kurbo::Size;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::boxes::BoxReferences;
pub(crate) use self::build::SvgInputs;
pub(crate) use self::effects::{Clip, Effects, Mask};
pub(crate) use self::filter::{FilterGraph, FilterStep};
pub(crate) use self::node::{Group, ShapeContent, SvgContent, SvgNode};
pub(crate) use self::paints::{Ink, InkSource, Paints, Pattern, pen_of};
pub(crate) use self::query::Located;
pub(crate) use self::references::{FileRequests, MAX_COPIES};
pub(crate) use self::text::{Text, TextRun, TextSpan};
use super::tree::BoxId;
use crate::NodeId;
use crate::style::PageUnits;

/// The content of all of a document's outermost `<svg>` elements.
#[derive(Default)]
pub(crate) struct SvgTree {
    /// Each of those that has a box. Its node is made after that box's layout.
    roots: FxHashMap<NodeId, Option<Rc<SvgNode>>>,
    /// The node that each element has, by its index. A root keeps its nodes alive, so the slot of an
    /// element that is no longer drawn empties by itself.
    slots: Vec<Option<Slot>>,
    /// Whether a slot has been cleared since the roots were built.
    is_stale: bool,
    /// The elements whose nodes depend on other elements, and all those others. References seldom
    /// change, so when one does, all dependants are built again.
    dependants: FxHashSet<NodeId>,
    referenced: FxHashSet<NodeId>,
    /// The boxes that may name a clip path, a mask or a filter. Those are looked up in each update.
    referring_boxes: FxHashSet<BoxId>,
    /// What each id was found to be in each tree, as of the document's version `ids_version`.
    ids: FxHashMap<(NodeId, Box<str>), Option<NodeId>>,
    ids_version: u64,
    /// How many of the files that `<use>` elements name had arrived by the last update.
    files: usize,
    /// What the nodes' lengths in `rem` and `vw` were of.
    page_units: Option<PageUnits>,
}

#[derive(Clone)]
struct Slot {
    /// A `<tspan>` has that of its `<text>`.
    node: Weak<SvgNode>,
    /// The element whose node holds it.
    parent: Option<NodeId>,
    /// What its percentages were of.
    viewport: Size,
}

impl SvgTree {
    pub(crate) fn root(&self, element: NodeId) -> Option<&SvgNode> {
        self.roots.get(&element)?.as_deref()
    }

    pub(crate) fn is_stale(&self) -> bool {
        self.is_stale
    }

    /// How many nodes it has, without those of copies.
    pub(crate) fn len(&self) -> usize {
        self.roots.values().flatten().map(|root| root.weight.own as usize).sum()
    }

    fn slot(&self, element: NodeId) -> Option<(Rc<SvgNode>, &Slot)> {
        let slot = self.slots.get(element.index())?.as_ref()?;
        Some((slot.node.upgrade()?, slot))
    }
}
