//! Painting inline SVG: <https://svgwg.org/svg2-draft/render.html>
//!
//! Nodes are painted in document order, with no stacking contexts. Their transforms are multiplied
//! together on the way down, so a shape is one item of the picture, and needs no group around it.

mod brush;
mod effects;
mod hit_test;
mod shape;
mod text;

use browserlab_raster::{Area, Composite, Compositing, Effect, Item, Projection};
use kurbo::{Affine, Rect, Vec2};

pub(super) use self::hit_test::elements_at;
use super::border::shape_of;
use super::order::Placed;
use super::painter::{Painter, effect_id};
use crate::css::computed::keywords::{Isolation, Overflow, Visibility};
use crate::layout::natural_size;
use crate::layout::svg::{Clip, Group, Paints, SvgContent, SvgNode};
use crate::layout::tree::{BoxId, BoxTree};
use crate::svg::{fit_view_box, parse_aspect_ratio};
use crate::{Element, NodeId};

/// What a node's ancestors hand down to it.
#[derive(Clone, Copy)]
struct State<'a> {
    /// From the user space at hand to the picture.
    transform: Affine,
    /// The part of the picture that matters.
    in_sight: Rect,
    /// The element in the page that its items belong to.
    owner: NodeId,
    /// Whether it has been reached through a reference.
    is_copy: bool,
    is_in_pattern: bool,
    context: Option<&'a Context<'a>>,
}

/// What `context-fill` and `context-stroke` mean: the paints of a marked shape or of a `<use>`.
struct Context<'a> {
    paints: &'a Paints,
    /// The state that it was painted in.
    state: State<'a>,
}

impl State<'_> {
    fn new(transform: Affine, in_sight: Rect, owner: NodeId) -> Self {
        Self { transform, in_sight, owner, is_copy: false, is_in_pattern: false, context: None }
    }

    fn inside(self, transform: Affine) -> Self {
        Self { transform: self.transform * transform, ..self }
    }
}

impl BoxTree {
    /// Where the content of an outermost `<svg>` starts, if its box has its corner at `corner`.
    fn svg_origin(&self, id: BoxId, corner: Vec2) -> Affine {
        let origin = self[id].content_box().origin().to_vec2() + corner;
        Affine::translate((self.pixel_ratio.snap(origin.x), self.pixel_ratio.snap(origin.y)))
    }

    /// What that content is clipped to, unless it may overflow.
    fn svg_clip(&self, id: BoxId, corner: Vec2) -> Option<browserlab_raster::RoundedBox> {
        let this = &self[id];
        (this.style.geometry.overflow.x != Overflow::Visible).then(|| {
            shape_of(this, this.border_box() + corner, self.pixel_ratio)
                .inset(this.layout.border + this.layout.padding)
        })
    }
}

impl Painter<'_> {
    pub(super) fn paint_svg(&mut self, Placed { id, corner, mut in_sight }: Placed) {
        let (tree, owner) = (self.tree, self.tree[id].node);
        let Some(root) = tree.svg.root(owner) else { return };
        let clip = tree.svg_clip(id, corner);
        if let Some(clip) = clip {
            in_sight = in_sight.intersect(clip.rect);
            self.open_svg_group(Item::Clip(clip), owner);
        }
        let state = State::new(tree.svg_origin(id, corner), in_sight, owner);
        if root.has_blending() {
            // Shapes blend with one another, and not with the page behind them.
            self.in_svg_group(Compositing::default(), state, |painter| {
                painter.paint_node(root, state)
            });
        } else {
            self.paint_node(root, state);
        }
        self.close_svg_groups(usize::from(clip.is_some()));
    }

    fn paint_node(&mut self, node: &SvgNode, outer: State) {
        // 1. What is out of sight is skipped. So is a copy, once the picture has too many.
        let Some(ink) = node.placed_ink().filter(|_| node.opacity() > 0.0) else { return };
        if outer.transform.transform_rect_bbox(ink).intersect(outer.in_sight).is_zero_area() {
            return;
        }
        if outer.is_copy {
            let Some(left) = self.svg_copies_left.checked_sub(1) else { return };
            self.svg_copies_left = left;
        }
        let owner = if outer.is_copy { outer.owner } else { node.element };
        let state = State { owner, ..outer.inside(node.transform) };
        // 2. One item can take the opacity into its own colour. Several must be drawn together first.
        let (opacity, compositing) = (node.opacity(), compositing_of(node));
        let is_group = compositing.is_some() || (opacity < 1.0 && !is_one_item(node));
        if is_group {
            let effect =
                Effect { opacity, compositing, ..self.svg_effect(node.element, Affine::IDENTITY) };
            self.open_svg_group(Item::Effect(Box::new(effect)), owner);
        }
        // 3. Its content, inside its filter, clip paths and mask.
        match &node.effects {
            Some(effects) => self.paint_with_effects(node, effects, state),
            None => self.paint_content(node, if is_group { 1.0 } else { opacity }, state),
        }
        self.close_svg_groups(usize::from(is_group));
    }

    /// `alpha` goes into the paints of a shape.
    fn paint_content(&mut self, node: &SvgNode, alpha: f32, state: State) {
        let is_visible = node.style.foreground.visibility == Visibility::Visible;
        match &node.content {
            SvgContent::Group(group) => self.paint_group(group, state),
            SvgContent::Text(text) => self.paint_svg_text(text, state),
            SvgContent::Shape(shape) if is_visible => self.paint_shape(node, shape, alpha, state),
            SvgContent::Image(rect) if is_visible => self.paint_svg_image(node, *rect, state),
            SvgContent::Shape(_) | SvgContent::Image(_) | SvgContent::Foreign(_) => {}
        }
        self.claim_for(state.owner);
    }

    fn paint_group(&mut self, group: &Group, state: State) {
        let state = group.clip.map_or(state, |clip| self.open_svg_clip(&Clip::Rect(clip), state));
        let context = group.copy.as_ref().map(|copy| Context { paints: &copy.1, state });
        let inner = match &context {
            Some(context) => State { is_copy: true, context: Some(context), ..state },
            None => state,
        };
        for child in &group.children {
            self.paint_node(child, inner);
        }
        self.close_svg_groups(usize::from(group.clip.is_some()));
    }

    /// <https://svgwg.org/svg2-draft/embedded.html#ImageElement>
    fn paint_svg_image(&mut self, node: &SvgNode, rect: Rect, state: State) {
        let Some(source) = self.images.image_of(node.element) else { return };
        let ratio = self.document.attribute(node.element, "preserveAspectRatio");
        let natural = natural_size(source.size, 1.0).to_rect();
        let fitted = fit_view_box(natural, parse_aspect_ratio(ratio.unwrap_or_default()), rect);
        // The scale goes into the rectangles, so that a vector image is drawn as large as it shows.
        let [a, b, c, d, ..] = state.transform.as_coeffs();
        let scale = Affine::scale_non_uniform(a.hypot(b), c.hypot(d));
        let placement = (scale * fitted).transform_rect_bbox(natural);
        let visible = scale.transform_rect_bbox(rect).intersect(placement);
        if placement.is_finite() && !visible.is_zero_area() {
            let brush = self.image_brush_in(&node.style, source, placement, false);
            let item = Item::Fill(Area::Figure(browserlab_raster::Figure::Rect(visible)), brush);
            self.push_transformed(item, state.transform * scale.inverse(), node.element);
        }
    }

    /// A group that only moves what is in it.
    fn svg_effect(&self, element: NodeId, transform: Affine) -> Effect {
        Effect {
            id: effect_id(element, u8::MAX),
            label: self.document.element(element).map_or("", Element::local_name).into(),
            transform: Projection::from(transform),
            opacity: 1.0,
            promotion: None,
            node: None,
            compositing: None,
        }
    }

    fn push_transformed(&mut self, item: Item, transform: Affine, element: NodeId) {
        let effect = Item::Effect(Box::new(self.svg_effect(element, transform)));
        self.items.extend([effect, item, Item::End]);
    }

    fn open_svg_group(&mut self, item: Item, owner: NodeId) {
        self.items.push(item);
        self.claim_for(owner);
    }

    fn close_svg_groups(&mut self, count: usize) {
        (0..count).for_each(|_| super::order::Visitor::pop(self));
    }
}

/// For a node that needs a surface of its own, whatever its opacity.
fn compositing_of(node: &SvgNode) -> Option<Box<Compositing>> {
    let (style, effects) = (&node.style, node.effects.as_deref());
    let compositing = Compositing::blended(style.compositing.mix_blend_mode.operator());
    let isolates = style.effects.isolation == Isolation::Isolate || effects.is_some();
    let is_needed = compositing.operator != Composite::SourceOver
        || effects.is_some_and(|effects| effects.mask.is_some())
        || (isolates && node.has_blending());
    (node.has_own_effects && is_needed).then(|| Box::new(compositing))
}

fn is_one_item(node: &SvgNode) -> bool {
    let (SvgContent::Shape(shape), None) = (&node.content, &node.effects) else { return false };
    shape.markers.is_empty() && (shape.paints.fill.is_none() || shape.paints.stroke.is_none())
}
