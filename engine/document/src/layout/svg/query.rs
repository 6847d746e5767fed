//! Where an SVG element is, for script, the inspector and `--dump`.

use std::rc::Rc;

use kurbo::{Affine, Rect, Size};

use super::build::{Reached, Scope, SvgBuilder};
use super::{SvgContent, SvgInputs, SvgNode};
use crate::NodeId;
use crate::css::computed::ComputedStyle;
use crate::layout::tree::{BoxId, BoxTree};

/// An element's node, and the coordinates that it is in.
pub(crate) struct Located {
    /// That of its `<text>` for a `<tspan>`. `None` if it has no style, or is of a kind that has no node.
    pub(crate) node: Option<Rc<SvgNode>>,
    /// From its user space to that around the nearest `<svg>` above it.
    pub(crate) to_viewport: Affine,
    /// The outermost box, and the way to that from its user space.
    pub(crate) root: Option<BoxId>,
    pub(crate) to_box: Affine,
    /// What its percentages are of.
    pub(crate) viewport: Size,
}

impl SvgNode {
    /// Its bounding box, or that of `element` if that is a part of its text.
    pub(crate) fn bounding_box_of(&self, element: NodeId) -> Rect {
        match &self.content {
            SvgContent::Text(text) => text.bounding_box(text.cells_of(element)).unwrap_or_default(),
            _ => self.bounding_box,
        }
    }
}

impl BoxTree {
    /// From the coordinates around an outermost `<svg>`'s content to those of its box.
    fn content_origin(&self, root: BoxId) -> Affine {
        Affine::translate(self[root].content_box().origin().to_vec2())
    }

    /// The outermost box around an element that is drawn, its node, and the way from that to the box.
    pub(crate) fn place_in_svg(&self, element: NodeId) -> Option<(BoxId, Rc<SvgNode>, Affine)> {
        let (node, slot) = self.svg.slot(element)?;
        let (mut top, mut parent, mut transform) = (element, slot.parent, node.transform);
        while let Some(id) = parent {
            let (container, slot) = self.svg.slot(id)?;
            (top, parent, transform) = (id, slot.parent, container.transform * transform);
        }
        let root = self.svg_box(top)?;
        Some((root, node, self.content_origin(root) * transform))
    }

    /// The first box of `element`, or that of the outermost `<svg>` which it is drawn in.
    pub(crate) fn nearest_box(&self, element: NodeId) -> Option<BoxId> {
        self.boxes_of(element).first().copied().or_else(|| Some(self.place_in_svg(element)?.0))
    }

    /// Where any SVG element is. One that is not drawn, as in `<defs>`, gets a node for the occasion.
    pub(crate) fn locate_in_svg(&mut self, element: NodeId, inputs: SvgInputs) -> Located {
        let document = inputs.document;
        let mut lineage =
            Vec::from_iter(document.lineage(element).take_while(|&id| document.is_svg_content(id)));
        let top = lineage.last().and_then(|&id| document.parent(id)).unwrap_or(element);
        let root = self.svg_box(top).filter(|_| document.is_connected(top));
        let mut located = Located {
            node: None,
            to_viewport: Affine::IDENTITY,
            root,
            to_box: root.map_or(Affine::IDENTITY, |root| self.content_origin(root)),
            viewport: root.map_or(Size::ZERO, |root| self[root].content_box().size()),
        };
        if root.is_none() {
            return located;
        }
        lineage.push(top);
        let mut builder = SvgBuilder::new(&mut self.svg, inputs);
        for id in lineage.into_iter().rev() {
            let is_text = |node: &Rc<SvgNode>| matches!(node.content, SvgContent::Text(_));
            if located.node.as_ref().is_some_and(is_text) {
                break;
            }
            let scope = Scope { viewport: located.viewport, reached: Reached::AsResource };
            let kept = builder.tree.slot(id).map(|(node, _)| node);
            let initial = ComputedStyle::shared_initial();
            located.node = kept.or_else(|| builder.build(id, &initial, scope).map(Rc::new));
            let Some(node) = &located.node else { continue };
            located.to_box *= node.transform;
            located.to_viewport *= node.transform;
            if let SvgContent::Group(group) = &node.content
                && let Some(viewport) = group.viewport.filter(|_| id != element)
            {
                (located.viewport, located.to_viewport) = (viewport, node.transform);
            }
        }
        located
    }

    /// Each node inside the outermost box `root`, with its depth below that, a word for its kind, and
    /// its bounding box in the coordinates of `root`. What a `<use>` shows is left out.
    pub(in crate::layout) fn svg_outline(
        &self,
        root: BoxId,
    ) -> Vec<(usize, &'static str, NodeId, Rect)> {
        let mut lines = Vec::new();
        let top = self.svg.root(self[root].node).filter(|_| self[root].is_svg());
        let mut pending = Vec::from_iter(top.map(|top| (top, 0, self.content_origin(root))));
        while let Some((node, depth, outer)) = pending.pop() {
            let transform = outer * node.transform;
            let kind = match &node.content {
                SvgContent::Group(group) if group.copy.is_some() => "svg-copy",
                SvgContent::Group(group) => {
                    let children = group.children.iter().rev();
                    pending.extend(children.map(|child| (&**child, depth + 1, transform)));
                    "svg-group"
                }
                SvgContent::Shape(_) => "svg-shape",
                SvgContent::Text(_) => "svg-text",
                SvgContent::Image(_) => "svg-image",
                SvgContent::Foreign(_) => "svg-foreign",
            };
            let rect = transform.transform_rect_bbox(node.bounding_box);
            lines.extend((depth > 0).then_some((depth, kind, node.element, rect)));
        }
        lines
    }
}
