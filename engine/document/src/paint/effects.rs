//! The groups that a box needs for its filter, clip path, mask and blend mode.
//!
//! They apply in that order, and then its opacity does: <https://drafts.fxtf.org/compositing/#compositingandblendingorder>
//! One group does for most boxes. One that is clipped or masked as well as filtered has the filter
//! in a second group, inside the first.

use std::sync::Arc;

use browserlab_raster::{Backdrop, ClipPath, Compositing, Filter, RoundedBox};
use kurbo::{Affine, Insets, Vec2};

use super::border::{Shape, shape_of};
use crate::css::computed::compositing::{BlendMode, ClipPathValue, FilterFunction, ReferenceBox};
use crate::css::computed::keywords::{BoxArea, Visibility};
use crate::css::computed::shapes::PlacedShape;
use crate::layout::tree::{BoxId, BoxTree, LayoutBox};

/// A box's `clip-path`.
#[derive(Clone)]
pub(super) enum ClipShape {
    Box(RoundedBox),
    Path(Arc<ClipPath>),
}

/// From the outside in.
#[derive(Default)]
pub(super) struct BoxEffects {
    /// For the group that moves and fades the box.
    pub(super) outer: Option<Compositing>,
    pub(super) clip: Option<ClipShape>,
    /// For a group inside that clip.
    pub(super) inner_filters: Vec<Filter>,
}

impl BoxTree {
    /// Those of the box `id`, whose corner is at `corner`.
    pub(super) fn effects_of(&self, id: BoxId, corner: Vec2) -> BoxEffects {
        let (this, style) = (&self[id], &self[id].style.compositing);
        if !style.has_effect() {
            return BoxEffects::default();
        }
        let shape = shape_of(this, this.border_box() + corner, self.pixel_ratio);
        let clip = style.clip_path.as_ref().and_then(|value| clip_shape(value, this, &shape));
        let (filters, inner_filters) = match this.filters() {
            filters if clip.is_some() || style.has_mask() => (Vec::new(), filters),
            filters => (filters, Vec::new()),
        };
        // Nothing lies behind the root for it to blend with or to filter.
        let outer = if this.is_root() {
            Compositing::filtered(filters)
        } else {
            let backdrop = backdrop_of(this, &shape, clip.as_ref());
            Compositing { backdrop, filters, operator: style.mix_blend_mode.operator() }
        };
        let needs_surface = style.has_mask() || outer != Compositing::default();
        BoxEffects { outer: needs_surface.then_some(outer), clip, inner_filters }
    }

    /// Whether it blends with the rest of the stacking context that it is in.
    pub(super) fn blends(&self, id: BoxId) -> bool {
        let this = &self[id];
        this.style.compositing.mix_blend_mode != BlendMode::Normal && this.is_styled()
    }
}

fn backdrop_of(this: &LayoutBox, shape: &Shape, clip: Option<&ClipShape>) -> Option<Backdrop> {
    let (list, foreground) = (&this.style.compositing.backdrop_filter, &this.style.foreground);
    let filters = FilterFunction::to_filters(list, foreground.color);
    let shows = !filters.is_empty() && foreground.visibility == Visibility::Visible;
    let as_path = |clip: &ClipShape| match clip {
        ClipShape::Box(shape) => path_clip(PlacedShape::Box(*shape)),
        ClipShape::Path(path) => path.clone(),
    };
    shows.then(|| Backdrop { filters, shape: shape.outer, clip: clip.map(as_path) })
}

/// <https://drafts.fxtf.org/css-masking/#the-clip-path>
fn clip_shape(value: &ClipPathValue, this: &LayoutBox, shape: &Shape) -> Option<ClipShape> {
    let ClipPathValue::Shape(basic, room) = value else {
        let clip = this.svg_references.as_ref()?.effects.clips.first()?;
        let placed = clip.transformed(Affine::translate(shape.outer.rect.origin().to_vec2()));
        return Some(ClipShape::Path(Arc::new(ClipPath { paths: placed.paths().collect() })));
    };
    let room = shape.reference_box(*room, this);
    Some(match basic.as_ref().map_or(PlacedShape::Box(room), |basic| basic.place(room.rect)) {
        PlacedShape::Box(shape) => ClipShape::Box(shape),
        path => ClipShape::Path(path_clip(path)),
    })
}

fn path_clip(shape: PlacedShape) -> Arc<ClipPath> {
    Arc::new(ClipPath { paths: vec![shape.into_path()] })
}

impl Shape {
    /// The words for SVG's boxes stand for CSS's: <https://drafts.csswg.org/css-box/#keywords>
    pub(super) fn reference_box(&self, which: ReferenceBox, this: &LayoutBox) -> RoundedBox {
        match which {
            ReferenceBox::Content | ReferenceBox::Fill => self.area(BoxArea::Content, this),
            ReferenceBox::Padding => self.area(BoxArea::Padding, this),
            ReferenceBox::Border | ReferenceBox::Stroke | ReferenceBox::View => self.outer,
            ReferenceBox::Margin => self.inset(this.layout.margin.map(|side| -side)),
            ReferenceBox::NoClip => {
                let (ink, border) = (this.ink_overflow, this.border_box());
                let beyond: Insets = ink.expand() - border;
                (self.outer.rect + beyond).expand().into()
            }
        }
    }
}
