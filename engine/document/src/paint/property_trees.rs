//! Builds a picture's property trees while its boxes are walked. A node is made when it is first
//! needed, so a box that is out of sight has none.

use std::iter::successors;
use std::sync::Arc;

use browserlab_raster::{
    Animated, ClipId, ClipNode, Curve, EffectId, EffectNode, PixelRatio, Projection, PropertyTrees,
    RoundedBox, ScrollId, ScrollNode, SharedCurve, TransformId, TransformKind, TransformNode,
    WheelRegion, WheelTarget,
};
use kurbo::{Affine, Vec2};
use rustc_hash::{FxHashMap, FxHashSet};

use super::to_device::convert_box;
use crate::css::computed::keywords::Position;
use crate::css::computed::values::TransformFunction;
use crate::layout::TransformReference;
use crate::layout::tree::{BoxId, BoxTree, Content, Kind};
use crate::{Document, NodeId};

/// A box that moves on the compositor thread has to be painted whole, since any part of it may come
/// into view. One that is larger than this across or down moves on the main thread instead.
const MAX_ANIMATED_SIDE: f64 = 8192.0;

/// What paint has to know for a compositor thread.
#[derive(Clone, Copy)]
pub(crate) struct Threaded<'a> {
    pub(crate) document: &'a Document,
    /// The nodes with a `wheel` listener that is not passive. The document stands for the window too.
    pub(crate) wheel_listeners: &'a FxHashSet<NodeId>,
}

/// The finished trees, and what the main thread has to remember of them.
pub(crate) struct Built {
    pub(crate) trees: PropertyTrees,
    /// The boxes that the compositor thread can scroll, apart from the viewport.
    pub(crate) composited_scrollers: Vec<BoxId>,
    /// Whether something moves that it cannot move, so that every change has to be painted.
    pub(crate) needs_main_thread: bool,
}

/// A node of the transform tree.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Space {
    pub(super) node: TransformId,
    /// How far scrolling and sticking have moved it from the nearest transformed box's space, or
    /// from the page's. It is in CSS pixels.
    pub(super) shift: Vec2,
}

/// Why a box has a transform node. It may have one for each reason.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reason {
    Sticks,
    IsTransformed,
    Scrolls,
}

pub(super) struct TreeBuilder<'a> {
    tree: &'a BoxTree,
    threaded: Option<Threaded<'a>>,
    built: Built,
    spaces: FxHashMap<(BoxId, Reason), Space>,
    scrolls: FxHashMap<BoxId, ScrollId>,
    blocks_wheel: FxHashMap<NodeId, bool>,
}

impl Space {
    pub(super) const PAGE: Self = Self { node: TransformId::PAGE, shift: Vec2::ZERO };
}

impl<'a> TreeBuilder<'a> {
    pub(super) fn new(tree: &'a BoxTree, threaded: Option<Threaded<'a>>) -> Self {
        let mut trees = PropertyTrees::new(scroll_node(tree, BoxId::VIEWPORT, None));
        trees.pixel_ratio = tree.pixel_ratio;
        let built = Built { trees, composited_scrollers: Vec::new(), needs_main_thread: false };
        let (spaces, scrolls, blocks_wheel) = Default::default();
        let mut builder = Self { tree, threaded, built, spaces, scrolls, blocks_wheel };
        let root = tree[BoxId::VIEWPORT].children.first().map(|&root| tree[root].node);
        builder.built.trees.page_wheel_target.is_blocking =
            builder.blocks_wheel(root.unwrap_or(NodeId::DOCUMENT));
        builder
    }

    pub(super) fn finish(self) -> Built {
        self.built
    }

    /// Notes that the picture has a group which the compositor cannot move.
    pub(super) fn fall_back_to_main_thread(&mut self) {
        self.built.needs_main_thread = true;
    }

    /// Whether the contents of `id` get layers, so that scrolling it paints nothing.
    pub(super) fn is_composited_scroller(&self, id: BoxId) -> bool {
        let tree = self.tree;
        if self.threaded.is_none() || !tree.is_scroll_container(id) || id == BoxId::VIEWPORT {
            return false;
        }
        let (range, [across, down]) = (tree.scroll_range(id), tree.is_user_scrollable(id));
        (across && range.width() > 0.0) || (down && range.height() > 0.0)
    }

    /// Whether the compositor thread runs an animation of the transform of `id`.
    pub(super) fn moves_on_compositor(&mut self, id: BoxId) -> bool {
        let this = &self.tree[id];
        let has_curve = this.is_transformed() && this.style.effects.transform_curve.is_some();
        let is_small = this.ink_overflow.size().max_side() <= MAX_ANIMATED_SIDE;
        self.built.needs_main_thread |= has_curve && !is_small;
        self.threaded.is_some() && has_curve && is_small
    }

    // The transform tree.

    /// The space in which `id` lies, before any transform of its own.
    pub(super) fn space_around(&mut self, id: BoxId) -> Space {
        let tree = self.tree;
        if tree.is_fixed_to_viewport(id) {
            return Space { node: TransformId::VIEWPORT, shift: tree.drift(id) };
        }
        let outer =
            tree.container(id).map_or(Space::PAGE, |container| self.space_of_contents(container));
        if tree[id].position() != Position::Sticky {
            return outer;
        }
        if let Some(&known) = self.spaces.get(&(id, Reason::Sticks)) {
            return known;
        }
        let Some((scroller, constraint)) = tree.sticky_constraint(id) else { return outer };
        let constraint = tree.pixel_ratio.to_device(constraint).0;
        let kind = TransformKind::Sticky(self.scroll_id(scroller), constraint);
        self.add_space((id, Reason::Sticks), outer, kind, outer.shift + tree.drift(id))
    }

    /// The space in which its background and its clip lie.
    pub(super) fn space_of(&mut self, id: BoxId) -> Space {
        let transformed = self.spaces.get(&(id, Reason::IsTransformed)).copied();
        transformed.unwrap_or_else(|| self.space_around(id))
    }

    /// The space in which the boxes lie that it carries.
    pub(super) fn space_of_contents(&mut self, id: BoxId) -> Space {
        if let Some(&known) = self.spaces.get(&(id, Reason::Scrolls)) {
            return known;
        }
        let own = self.space_of(id);
        if !self.is_composited_scroller(id) {
            return own;
        }
        self.built.composited_scrollers.push(id);
        let kind = TransformKind::Scroll(self.scroll_id(id));
        self.add_space((id, Reason::Scrolls), own, kind, own.shift - self.tree.scroll(id))
    }

    /// Starts the space of a transformed box, whose corner is at `corner` of `around`, and at
    /// `inner_corner` of the new space. Also returns the way from the one to the other.
    pub(super) fn add_transformed(
        &mut self,
        id: BoxId,
        around: Space,
        corner: Vec2,
        inner_corner: Vec2,
    ) -> (Space, Projection) {
        let (tree, ratio) = (self.tree, self.tree.pixel_ratio);
        let placement = Placement { corner: corner - around.shift, inner_corner };
        let now = placement.around(tree.transform(id));
        let mut matrix = Animated::from(now.between_device_pixels(ratio));
        if self.moves_on_compositor(id) {
            matrix.curve = tree[id].style.effects.transform_curve.clone().map(|functions| {
                let reference = tree.transform_reference(id);
                SharedCurve(Arc::new(MatrixCurve { functions, reference, placement, ratio }))
            });
        }
        let kind = TransformKind::Matrix(matrix);
        (self.add_space((id, Reason::IsTransformed), around, kind, Vec2::ZERO), now)
    }

    /// `space`, unless getting there from `current` means leaving a transformed box. Layout lets a
    /// positioned box escape from a transformed table row, but it is still painted inside that. Its
    /// place then follows from no node, so it has to be painted whenever it moves.
    pub(super) fn reachable(&mut self, space: Space, current: Space) -> Space {
        let nodes = &self.built.trees.transforms;
        let transformed_ancestor = |space: Space| {
            let mut ancestors = successors(Some(space.node), |node| nodes[node.0].parent);
            ancestors.find(|node| matches!(nodes[node.0].kind, TransformKind::Matrix(_)))
        };
        match transformed_ancestor(current) {
            Some(node) if transformed_ancestor(space) != Some(node) => {
                self.fall_back_to_main_thread();
                Space { node, shift: Vec2::ZERO }
            }
            _ => space,
        }
    }

    fn add_space(
        &mut self,
        key: (BoxId, Reason),
        parent: Space,
        kind: TransformKind,
        shift: Vec2,
    ) -> Space {
        let nodes = &mut self.built.trees.transforms;
        nodes.push(TransformNode { parent: Some(parent.node), kind });
        let space = Space { node: TransformId(nodes.len() - 1), shift };
        self.spaces.insert(key, space);
        space
    }

    // The scroll tree.

    /// The node of the nearest box that scrolls, from `id` itself up.
    fn scroll_id(&mut self, id: BoxId) -> ScrollId {
        let tree = self.tree;
        let scroller = tree.containers(id).find(|&id| tree.scrolls(id));
        let Some(scroller) = scroller.filter(|&id| id != BoxId::VIEWPORT) else {
            return ScrollId::PAGE;
        };
        if let Some(&known) = self.scrolls.get(&scroller) {
            return known;
        }
        let parent = tree.container(scroller).map(|container| self.scroll_id(container));
        let nodes = &mut self.built.trees.scrolls;
        nodes.push(scroll_node(tree, scroller, parent));
        self.scrolls.insert(scroller, ScrollId(nodes.len() - 1));
        ScrollId(nodes.len() - 1)
    }

    // The clip and effect trees.

    pub(super) fn add_clip(
        &mut self,
        parent: Option<ClipId>,
        space: Space,
        mut shape: RoundedBox,
    ) -> ClipId {
        convert_box(&mut shape, self.tree.pixel_ratio);
        self.built.trees.clips.push(ClipNode { parent, space: space.node, shape });
        ClipId(self.built.trees.clips.len() - 1)
    }

    /// A group whose contents are in `space`. It has the opacity of its `owner`, if it has one.
    pub(super) fn add_effect(
        &mut self,
        parent: Option<EffectId>,
        space: Space,
        owner: Option<BoxId>,
    ) -> EffectId {
        let opacity = owner.map_or(Animated::from(1.0), |owner| {
            let effects = &self.tree[owner].style.effects;
            let curve = self.threaded.and(effects.opacity_curve.clone());
            Animated { value: effects.opacity, curve }
        });
        self.built.trees.effects.push(EffectNode { parent, space: space.node, opacity });
        EffectId(self.built.trees.effects.len() - 1)
    }

    // The wheel.

    /// Notes what the wheel does over `id`, which covers `shapes` of `space`.
    pub(super) fn add_wheel_regions(
        &mut self,
        id: BoxId,
        shapes: impl FnOnce() -> Vec<RoundedBox>,
        space: Space,
        clip: Option<ClipId>,
    ) {
        if self.threaded.is_none() || id == BoxId::VIEWPORT {
            return;
        }
        let may_scroll =
            !self.built.composited_scrollers.is_empty() || self.is_composited_scroller(id);
        let scroller = if may_scroll { self.scroll_id(id) } else { ScrollId::PAGE };
        // Only the main thread can scroll the document of an iframe.
        let is_iframe = matches!(self.tree[id].kind, Kind::Replaced(_, Content::Frame));
        let is_blocking =
            is_iframe || self.blocks_wheel(self.tree[id].node) || self.has_listener_in_svg(id);
        let target = WheelTarget { scroller, is_blocking };
        let PropertyTrees { wheel_regions: regions, page_wheel_target, .. } = &mut self.built.trees;
        // Most pages have neither scrollers nor such listeners, and then need no regions.
        if regions.is_empty() && target == *page_wheel_target {
            return;
        }
        for mut shape in shapes() {
            convert_box(&mut shape, self.tree.pixel_ratio);
            let adds_nothing = regions.last().is_some_and(|last| {
                (last.target, last.space, last.clip) == (target, space.node, clip)
                    && last.shape.covers(shape.rect)
            });
            if !adds_nothing {
                regions.push(WheelRegion { shape, space: space.node, clip, target });
            }
        }
    }

    /// Shapes get no regions of their own, so a listener on one holds up the wheel all over its `<svg>`.
    fn has_listener_in_svg(&self, id: BoxId) -> bool {
        let is_inside = |&node: &NodeId| self.tree.nearest_box(node) == Some(id);
        self.tree[id].is_svg()
            && self.threaded.is_some_and(|threaded| threaded.wheel_listeners.iter().any(is_inside))
    }

    /// Whether a `wheel` event at `node` passes a listener that may cancel it.
    fn blocks_wheel(&mut self, node: NodeId) -> bool {
        let Some(Threaded { document, wheel_listeners }) = self.threaded else { return false };
        if let Some(&known) = self.blocks_wheel.get(&node) {
            return known;
        }
        // An attribute becomes a listener only when script first meets its element.
        let has_handler = document.attribute(node, "onwheel").is_some()
            && !matches!(document.html_tag(node), Some("html" | "body"));
        let blocks = has_handler
            || wheel_listeners.contains(&node)
            || document
                .assigned_slot(node)
                .or(document.held_in(node))
                .is_some_and(|up| self.blocks_wheel(up));
        self.blocks_wheel.insert(node, blocks);
        blocks
    }
}

fn scroll_node(tree: &BoxTree, id: BoxId, parent: Option<ScrollId>) -> ScrollNode {
    ScrollNode {
        element: tree[id].node.number(),
        parent,
        offset: tree.pixel_ratio.to_device(tree.scroll(id)).0,
        range: tree.pixel_ratio.to_device(tree.scroll_range(id)).0,
        is_user_scrollable: tree.is_user_scrollable(id),
    }
}

/// Where the corner of a transformed box is outside its own space, and inside it.
#[derive(Clone, Copy)]
struct Placement {
    corner: Vec2,
    inner_corner: Vec2,
}

impl Placement {
    /// `transform` works from the box's corner.
    fn around(self, transform: Projection) -> Projection {
        translation(self.corner) * transform * translation(-self.inner_corner)
    }
}

pub(super) fn translation(by: Vec2) -> Projection {
    Affine::translate(by).into()
}

/// An animation of `transform`, with all that layout adds to make a matrix of it.
struct MatrixCurve {
    functions: SharedCurve<Vec<TransformFunction>>,
    reference: TransformReference,
    placement: Placement,
    ratio: PixelRatio,
}

impl Curve<Projection> for MatrixCurve {
    fn value_at(&self, time: f64) -> Projection {
        let functions = self.functions.0.value_at(time);
        if self.reference.hides_back_of(&functions) {
            // What is shrunk to a point is neither drawn nor hit.
            return Affine::scale(0.0).into();
        }
        let transform = self.reference.flatten(&functions);
        self.placement.around(transform).between_device_pixels(self.ratio)
    }

    fn is_running_at(&self, time: f64) -> bool {
        self.functions.0.is_running_at(time)
    }
}
