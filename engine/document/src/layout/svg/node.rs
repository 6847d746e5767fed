//! One node of SVG's render tree.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use browserlab_raster::Drawing;
use kurbo::{Affine, Rect, Size, Stroke, Vec2};

use super::{Effects, Paints, Text};
use crate::NodeId;
use crate::css::computed::ComputedStyle;
use crate::css::computed::compositing::BlendMode;
use crate::css::computed::svg::VectorEffect;
use crate::svg::Shape;

pub(super) const EVERYWHERE: Rect = Rect::new(-1e9, -1e9, 1e9, 1e9);

/// Its rectangles are in its own *user space*.
pub(crate) struct SvgNode {
    pub(crate) element: NodeId,
    pub(crate) style: Rc<ComputedStyle>,
    pub(crate) content: SvgContent,
    /// From its user space to its parent's.
    pub(crate) transform: Affine,
    /// Whether the opacity and the effects of its style apply. Those of an outermost `<svg>` go to its
    /// box, and those of a `<marker>` or a `<mask>` go nowhere.
    pub(crate) has_own_effects: bool,
    pub(crate) effects: Option<Box<Effects>>,
    /// Around its geometry, without strokes or markers.
    pub(crate) bounding_box: Rect,
    /// Around all that it may paint or be hit at. `None` if it has no geometry.
    pub(crate) ink: Option<Rect>,
    pub(super) weight: Weight,
}

pub(crate) enum SvgContent {
    Shape(ShapeContent),
    Group(Group),
    Text(Box<Text>),
    /// The rectangle that an image is fitted into.
    Image(Rect),
    /// Where the box of a `<foreignObject>` goes.
    Foreign(Rect),
}

impl SvgContent {
    /// How many more elements a long path or text counts as, in the limits on references.
    pub(super) fn bulk(&self) -> u32 {
        bulk_of(match self {
            Self::Shape(ShapeContent { shape: Shape::Path(data), .. }) => {
                data.path.elements().len()
            }
            Self::Text(text) => text.cells().len(),
            _ => 0,
        })
    }
}

/// A hundred segments, characters or gradient stops count as one element.
pub(super) fn bulk_of(parts: usize) -> u32 {
    u32::try_from(parts / 100).unwrap_or(u32::MAX)
}

pub(crate) struct ShapeContent {
    pub(crate) shape: Shape,
    pub(crate) paints: Paints,
    /// `None` if it has no stroke to paint or to hit.
    pub(crate) pen: Option<Box<Stroke>>,
    pub(crate) markers: Vec<SvgNode>,
    /// Its fill and its stroke. They are made when first painted, and keep their polygons from then on.
    pub(super) drawings: [OnceCell<Arc<Drawing>>; 2],
}

#[derive(Default)]
pub(crate) struct Group {
    pub(crate) children: Vec<Rc<SvgNode>>,
    /// The size of the viewport that it starts, in its own units.
    pub(super) viewport: Option<Size>,
    /// That viewport, if what overflows it is hidden.
    pub(crate) clip: Option<Rect>,
    /// For a `<use>`, its `x` and `y`, and the paints that its copy can ask for as `context-fill` and
    /// `context-stroke`.
    pub(crate) copy: Option<Box<(Vec2, Paints)>>,
}

/// How much work it is to paint a node. Copies are shared, so that can be far more than it took to build.
#[derive(Clone, Copy, Default)]
pub(super) struct Weight {
    /// The nodes of its own subtree.
    pub(super) own: u32,
    /// The nodes that references from there lead to, each as often as it is drawn.
    pub(super) copies: u32,
    /// How deep all those nest.
    pub(super) height: u32,
    /// Whether any of them has a blend mode.
    pub(super) blends: bool,
}

impl Weight {
    pub(super) fn total(self) -> u32 {
        self.own.saturating_add(self.copies)
    }

    pub(super) fn add_child(&mut self, child: Self) {
        self.own = self.own.saturating_add(child.own);
        self.copies = self.copies.saturating_add(child.copies);
        self.height = self.height.max(child.height + 1);
        self.blends |= child.blends;
    }

    pub(super) fn add_reference(&mut self, target: Self) {
        self.add_child(Self { own: 0, copies: target.total(), ..target });
    }
}

impl SvgNode {
    /// One with no transform and no effects.
    pub(super) fn new(element: NodeId, style: Rc<ComputedStyle>, content: SvgContent) -> Self {
        let mut weight = Weight { own: 1, copies: content.bulk(), ..Weight::default() };
        let (bounding_box, ink) = match &content {
            SvgContent::Shape(shape) => shape.measure(&style, &mut weight),
            SvgContent::Group(group) => group.measure(&mut weight),
            SvgContent::Text(text) => text.measure(&mut weight),
            SvgContent::Image(rect) | SvgContent::Foreign(rect) => {
                (*rect, Some(*rect).filter(|rect| !rect.is_zero_area()))
            }
        };
        let transform = Affine::IDENTITY;
        Self {
            element,
            style,
            content,
            transform,
            has_own_effects: false,
            effects: None,
            bounding_box,
            ink,
            weight,
        }
    }

    /// Its ink in its parent's space. A transform that flattens it leaves none.
    pub(crate) fn placed_ink(&self) -> Option<Rect> {
        let is_visible = self.transform.determinant().is_normal() && self.transform.is_finite();
        Some(self.transform.transform_rect_bbox(self.ink.filter(|_| is_visible)?))
    }

    /// Gives it the opacity and the blend mode of its style, and `effects`.
    pub(super) fn take_effects(&mut self, effects: Option<Box<Effects>>) {
        self.has_own_effects = true;
        self.weight.blends |= self.style.compositing.mix_blend_mode != BlendMode::Normal;
        if let Some(effects) = &effects {
            self.ink = effects.ink(self.ink);
            effects.add_weight(&mut self.weight);
        }
        self.effects = effects;
    }

    /// Whether it or anything in it has a blend mode.
    pub(crate) fn has_blending(&self) -> bool {
        self.weight.blends
    }

    pub(crate) fn opacity(&self) -> f32 {
        if self.has_own_effects { self.style.effects.opacity } else { 1.0 }
    }

    /// The `x` and `y` of a `<use>`. They are part of its transform here, and script sees them as part
    /// of its bounding box.
    pub(crate) fn offset(&self) -> Vec2 {
        match &self.content {
            SvgContent::Group(Group { copy: Some(copy), .. }) => copy.0,
            _ => Vec2::ZERO,
        }
    }
}

pub(super) fn union(a: Option<Rect>, b: Option<Rect>) -> Option<Rect> {
    a.zip(b).map(|(a, b)| a.union(b)).or(a).or(b)
}

impl ShapeContent {
    fn measure(&self, style: &ComputedStyle, weight: &mut Weight) -> (Rect, Option<Rect>) {
        let bounding_box = self.shape.bounding_box();
        let own = match &self.pen {
            None => bounding_box,
            // How wide that is in user units depends on the transforms above.
            Some(_) if style.svg.vector_effect == VectorEffect::NonScalingStroke => EVERYWHERE,
            Some(pen) => bounding_box.inflate(Drawing::reach_of(pen), Drawing::reach_of(pen)),
        };
        let mut ink = (!self.shape.is_empty()).then_some(own);
        self.paints.add_weight(weight);
        for marker in &self.markers {
            ink = union(ink, marker.placed_ink());
            weight.add_reference(marker.weight);
        }
        (bounding_box, ink)
    }

    pub(crate) fn fill(&self, style: &ComputedStyle) -> &Arc<Drawing> {
        let rule = style.svg_paint.fill_rule.into();
        self.drawings[0].get_or_init(|| Arc::new(Drawing::fill(self.shape.to_path(), rule)))
    }

    /// Its stroke, and the way from there to the space that `transform` leads to from its user space.
    /// A stroke that does not scale has its width in that space.
    pub(crate) fn stroke(
        &self,
        style: &ComputedStyle,
        transform: Affine,
    ) -> Option<(Arc<Drawing>, Affine)> {
        let pen = self.pen.as_deref()?;
        let along = |path| Arc::new(Drawing::stroke(path, pen.clone()));
        Some(match style.svg.vector_effect {
            VectorEffect::None => {
                (self.drawings[1].get_or_init(|| along(self.shape.to_path())).clone(), transform)
            }
            VectorEffect::NonScalingStroke => {
                (along(transform * self.shape.to_path()), Affine::IDENTITY)
            }
        })
    }
}

impl Group {
    fn measure(&self, weight: &mut Weight) -> (Rect, Option<Rect>) {
        let (mut bounding_box, mut ink) = (None, None);
        for child in &self.children {
            if child.ink.is_some() {
                let placed = child.transform.transform_rect_bbox(child.bounding_box);
                bounding_box = union(bounding_box, Some(placed));
            }
            ink = union(ink, child.placed_ink());
            match &self.copy {
                Some(_) => weight.add_reference(child.weight),
                None => weight.add_child(child.weight),
            }
        }
        let ink = ink.map(|ink| self.clip.map_or(ink, |clip| clip.intersect(ink)));
        (bounding_box.unwrap_or_default(), ink)
    }
}
