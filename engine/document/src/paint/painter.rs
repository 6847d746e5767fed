//! What each box adds to the picture.

use std::sync::Arc;

use browserlab_raster::{
    Area, Brush, ClipPath, Color, Compositing, Effect, ImageBrush, Item, PixelRatio, Projection,
    Promotion, RoundedBox,
};
use kurbo::{Rect, Size, Vec2};

use super::border::{Shape, shape_of};
use super::order::{Placed, Scope, Step, Visitor, walk};
use super::property_trees::Built;
use super::to_device;
use crate::css::computed::keywords::{ImageRendering, ObjectFit, Visibility};
use crate::css::computed::values::Length;
use crate::layout::tree::{BoxId, BoxTree, Content, Kind, LayoutBox};
use crate::layout::{ImageSource, ImageStore, natural_size};
use crate::{Document, NodeId};

pub(super) struct Painter<'a> {
    pub(super) tree: &'a BoxTree,
    pub(super) document: &'a Document,
    pub(super) images: &'a dyn ImageStore,
    pub(super) items: Vec<Item>,
    /// The node of each item, as far as they have been claimed.
    owners: Vec<Option<NodeId>>,
    /// The box whose background has gone to the whole page.
    pub(super) canvas_donor: Option<BoxId>,
    /// How many more SVG elements may be painted through references.
    pub(super) svg_copies_left: u32,
}

/// A picture in device pixels.
pub(crate) struct Painted {
    pub(crate) items: Vec<Item>,
    /// The node of each item.
    pub(crate) owners: Vec<Option<NodeId>>,
    /// The colour behind them.
    pub(crate) background: Color,
    pub(crate) properties: Built,
}

pub(crate) fn paint(
    tree: &BoxTree,
    document: &Document,
    images: &dyn ImageStore,
    scope: Scope,
) -> Painted {
    let mut painted = paint_in_css_pixels(tree, document, images, scope);
    to_device::convert_items(&mut painted.items, tree.pixel_ratio);
    Painted { background: over_white(painted.background), ..painted }
}

fn over_white(Color { rgb, alpha }: Color) -> Color {
    let blend = |channel| (f32::from(channel) * alpha + 255.0 * (1.0 - alpha)).round() as u8;
    Color { rgb: rgb.map(blend), alpha: 1.0 }
}

/// The same before its last step, and with a background that may let something show through.
pub(super) fn paint_in_css_pixels(
    tree: &BoxTree,
    document: &Document,
    images: &dyn ImageStore,
    scope: Scope,
) -> Painted {
    let (items, owners) = Default::default();
    let (canvas_donor, svg_copies_left) = (None, crate::layout::svg::MAX_COPIES);
    let mut painter =
        Painter { tree, document, images, items, owners, canvas_donor, svg_copies_left };
    let background = painter.paint_canvas(scope.area);
    painter.claim(painter.canvas_donor);
    let properties = walk(tree, scope, &mut painter);
    Painted { items: painter.items, owners: painter.owners, background, properties }
}

impl Visitor for Painter<'_> {
    fn visit(&mut self, step: Step, placed: Placed) {
        let this = &self.tree[placed.id];
        if step == Step::Frame && this.is_root() {
            self.paint_canvas_in_root(placed);
        }
        // What is inside may be visible when the box is not.
        if step == Step::Content && this.is_svg() {
            return self.paint_svg(placed);
        }
        if this.style.foreground.visibility != Visibility::Visible && step != Step::Mask {
            return;
        }
        match (step, &this.kind) {
            (Step::Mask, _) => self.paint_mask(placed),
            (Step::Content, Kind::Text(_)) => self.paint_text(placed),
            (Step::CollapsedBorders, _) => self.paint_collapsed_borders(placed),
            _ if !this.is_styled() => {}
            (Step::Content, Kind::Replaced(_, Content::Pixels)) => self.paint_pixels(placed),
            (Step::Content, Kind::Replaced(_, Content::Frame)) => self.paint_iframe(placed),
            (Step::Content, Kind::Replaced(_, Content::Widget(widget))) => {
                self.paint_widget(*widget, placed)
            }
            (Step::Content, Kind::Replaced(_, Content::Bullet(shape))) => {
                self.paint_bullet(*shape, placed)
            }
            (Step::Content, _) => {}
            (Step::Frame, _) => {
                self.shapes(placed).into_iter().for_each(|shape| self.paint_frame(placed, &shape))
            }
            (Step::Outline, _) => self.paint_outline(placed),
        }
        self.claim(Some(placed.id));
    }

    fn push_clip(&mut self, clip: RoundedBox) {
        self.items.push(Item::Clip(clip));
        self.claim(None);
    }

    fn push_clip_path(&mut self, clip: Arc<ClipPath>) {
        self.items.push(Item::ClipPath(clip));
        self.claim(None);
    }

    fn has_canvas_background(&self) -> bool {
        self.canvas_donor.is_some()
    }

    fn push_effect(&mut self, owner: BoxId, effect: Effect) {
        let (label, id) = (
            self.tree.label(owner, self.document),
            effect_id(self.tree[owner].node, self.tree[owner].part as u8),
        );
        self.items.push(Item::Effect(Box::new(Effect { id, label, ..effect })));
        self.claim(Some(owner));
    }

    fn pop(&mut self) {
        match self.items.last() {
            Some(Item::Effect(effect))
                if effect.compositing.as_ref().is_some_and(|it| it.shows_when_empty()) =>
            {
                self.items.push(Item::End)
            }
            Some(Item::Clip(_) | Item::ClipPath(_) | Item::Effect(_)) => drop(self.items.pop()),
            _ => self.items.push(Item::End),
        }
        self.claim(None);
    }
}

pub(super) fn effect_id(node: NodeId, part: u8) -> u64 {
    (node.index() as u64) << 8 | u64::from(part)
}

impl Painter<'_> {
    pub(super) fn ratio(&self) -> PixelRatio {
        self.tree.pixel_ratio
    }

    pub(super) fn snap(&self, rect: Rect) -> Rect {
        self.ratio().snap_rect(rect)
    }

    /// The width of a line of 1px.
    pub(super) fn thin_line(&self) -> f64 {
        self.ratio().snap_as_border_width(1.0).into()
    }

    /// Puts the items that are new since the last call down to `owner`.
    fn claim(&mut self, owner: Option<BoxId>) {
        self.owners.resize(self.items.len(), owner.map(|id| self.tree[id].node));
    }

    /// Puts what `paint` adds into an isolated group that is named after `owner`.
    pub(super) fn in_group(
        &mut self,
        owner: BoxId,
        compositing: Compositing,
        paint: impl FnOnce(&mut Self),
    ) {
        self.push_effect(owner, Effect::isolated(0, String::new(), compositing));
        paint(self);
        self.claim(Some(owner));
        self.pop();
    }

    /// The same, unless the group would do no more than isolate.
    pub(super) fn in_group_if_needed(
        &mut self,
        owner: BoxId,
        compositing: Compositing,
        paint: impl FnOnce(&mut Self),
    ) {
        if compositing == Compositing::default() {
            paint(self);
        } else {
            self.in_group(owner, compositing, paint);
        }
    }

    /// As [`claim`](Self::claim) does, for an element that has no box.
    pub(super) fn claim_for(&mut self, owner: NodeId) {
        self.owners.resize(self.items.len(), Some(owner));
    }

    pub(super) fn fill(&mut self, area: impl Into<RoundedBox>, color: Color) {
        let area = area.into();
        if color.alpha > 0.0 && area.rect.width() > 0.0 && area.rect.height() > 0.0 {
            self.items.push(Item::Fill(Area::Box(area), Brush::Color(color)));
        }
    }

    pub(super) fn fill_path(&mut self, path: kurbo::BezPath, color: Color) {
        if color.alpha > 0.0 {
            self.items.push(Item::Fill(Area::Path(path), Brush::Color(color)));
        }
    }

    /// The one shape of a box, or one for each line that an inline box is on.
    pub(super) fn shapes(&self, Placed { id, corner, in_sight }: Placed) -> Vec<Shape> {
        let this = &self.tree[id];
        let shape_at = |rect: Rect| shape_of(this, rect + corner, self.ratio());
        match this.kind {
            Kind::Inline { .. } => {
                let fragments =
                    this.fragments.iter().filter(|f| (f.rect + corner).overlaps(in_sight));
                fragments.map(|f| shape_at(f.rect).with_sides(f.edges)).collect()
            }
            Kind::Table => vec![shape_at(self.tree.table_grid_box(id))],
            _ => {
                // A fieldset's top border runs through the middle of its legend.
                let lowered = self.legend_of(this).map_or(0.0, |legend| {
                    (legend.height() - f64::from(this.layout.border.top)).max(0.0) / 2.0
                });
                vec![shape_at(Rect { y0: self.ratio().floor(lowered), ..this.border_box() })]
            }
        }
    }

    pub(super) fn legend_of(&self, fieldset: &LayoutBox) -> Option<Rect> {
        let first = &self.tree[*fieldset.children.first()?];
        first.is_legend.then(|| first.border_box() + first.location())
    }

    fn paint_frame(&mut self, placed: Placed, shape: &Shape) {
        let this = &self.tree[placed.id];
        self.paint_shadows(this, shape, false);
        if self.canvas_donor != Some(placed.id) {
            self.paint_background(placed.id, shape, placed.in_sight);
        }
        self.paint_shadows(this, shape, true);
        if this.collapsed_borders.is_none() {
            self.paint_border(placed, shape);
        }
    }

    /// An image or a canvas, fitted into the content box.
    fn paint_pixels(&mut self, Placed { id, corner, .. }: Placed) {
        let this = &self.tree[id];
        let Some(source) = self.images.image_of(this.node) else { return };
        let room = shape_of(this, this.border_box() + corner, self.ratio())
            .inset(this.layout.border + this.layout.padding);
        let natural = natural_size(source.size, self.images.density_of(this.node));
        let box_paint = &this.style.box_paint;
        let scales = [room.rect.width() / natural.width, room.rect.height() / natural.height];
        let size = match box_paint.object_fit {
            ObjectFit::Fill if !source.keeps_ratio => room.rect.size(),
            ObjectFit::Fill | ObjectFit::Contain => natural * scales[0].min(scales[1]),
            ObjectFit::Cover => natural * scales[0].max(scales[1]),
            ObjectFit::None => natural,
            ObjectFit::ScaleDown => natural * scales[0].min(scales[1]).min(1.0),
        };
        let placement = self.snap(position_in(
            room.rect,
            size,
            &box_paint.object_position.x,
            &box_paint.object_position.y,
        ));
        let visible = placement.intersect(room.rect);
        if visible.is_zero_area() {
            return;
        }
        let area = if visible == room.rect { room } else { visible.into() };
        if area != room && !room.is_sharp() {
            self.items.push(Item::Clip(room));
        }
        if source.is_on_gpu {
            let (label, id) = (self.tree.label(id, self.document), effect_id(this.node, u8::MAX));
            let (transform, promotion) = (Projection::IDENTITY, Some(Promotion::AcceleratedCanvas));
            self.items.push(Item::Effect(Box::new(Effect {
                id,
                label,
                transform,
                opacity: 1.0,
                promotion,
                node: None,
                compositing: None,
            })));
        }
        self.items
            .push(Item::Fill(Area::Box(area), self.image_brush(source, this, placement, false)));
        let groups = usize::from(source.is_on_gpu) + usize::from(area != room && !room.is_sharp());
        self.items.extend((0..groups).map(|_| Item::End));
    }

    /// A vector image is drawn anew, in as many pixels as the screen shows it in.
    pub(super) fn image_brush(
        &self,
        image: ImageSource,
        owner: &LayoutBox,
        placement: Rect,
        repeats: bool,
    ) -> Brush {
        self.image_brush_in(&owner.style, image, placement, repeats)
    }

    pub(super) fn image_brush_in(
        &self,
        style: &crate::css::computed::ComputedStyle,
        image: ImageSource,
        placement: Rect,
        repeats: bool,
    ) -> Brush {
        let smooth = style.foreground.image_rendering == ImageRendering::Auto;
        let (key, size) = if image.vector.is_some() {
            let size = image.size.for_vector(self.ratio().to_device(placement.size()).0);
            (image.key.drawn_in(size), size)
        } else {
            (image.key, image.size)
        };
        Brush::Image(Box::new(ImageBrush { key, size, placement, repeats, smooth }))
    }
}

/// A rectangle of `size`, where a CSS position puts it in `room`.
pub(super) fn position_in(room: Rect, size: Size, x: &Length, y: &Length) -> Rect {
    let spare = room.size() - size;
    let offset =
        Vec2::new(x.resolve(spare.width as f32).into(), y.resolve(spare.height as f32).into());
    Rect::from_origin_size(room.origin() + offset, size)
}
