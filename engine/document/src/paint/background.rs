//! Backgrounds and box shadows: <https://drafts.csswg.org/css-backgrounds/>

use browserlab_raster::{Area, Color, Compositing, Item, PixelSize, RoundedBox, Shadow};
use kurbo::{Insets, Rect, Size, Vec2};
use taffy::Point;

use super::border::{Shape, shape_of};
use super::gradient;
use super::order::{Placed, Visitor};
use super::painter::{Painter, position_in};
use crate::css::computed::compositing::BlendMode;
use crate::css::computed::keywords::{BoxArea, Repeat};
use crate::css::computed::values::{BackgroundSize, Image, Length};
use crate::layout::tree::{BoxId, LayoutBox};
use crate::layout::{ImageSource, natural_size};

/// A gradient is drawn once for each repetition, so a tiny one stops after this many.
const MAX_REPETITIONS: usize = 50_000;

/// Each list of a background repeats until it is as long as the list of images.
pub(super) fn nth<T>(list: &[T], layer: usize) -> &T {
    &list[layer % list.len()]
}

/// One image of a background or a mask.
pub(super) struct ImageLayer<'a> {
    pub(super) image: &'a Image,
    pub(super) position: [&'a Length; 2],
    pub(super) size: &'a BackgroundSize,
    pub(super) repeat: Point<Repeat>,
    /// The area that it is sized and placed in, and the one that it shows in.
    pub(super) room: Rect,
    pub(super) clip: RoundedBox,
}

impl Painter<'_> {
    /// The background of the root, or else of the body, covers the whole page. Paints its images
    /// and returns its colour: <https://drafts.csswg.org/css-backgrounds/#special-backgrounds>
    pub(super) fn paint_canvas(&mut self, in_sight: Rect) -> Color {
        let (tree, clear) = (self.tree, Color { rgb: [0; 3], alpha: 0.0 });
        let Some(&root) = tree[BoxId::VIEWPORT].children.first() else { return clear };
        let body = self.document.child_with_tag(tree[root].node, "body");
        let body = body.and_then(|body| tree.boxes_of(body).first().copied());
        let has_background = |&id: &BoxId| {
            color_of(&tree[id]).alpha > 0.0
                || tree[id].style.box_paint.background_image.iter().any(Option::is_some)
        };
        self.canvas_donor = [Some(root), body].into_iter().flatten().find(has_background);
        let Some(donor) = self.canvas_donor.filter(|_| !holds_canvas(&tree[root])) else {
            return clear;
        };
        // A colour that is blended with has to be in the same group as the images.
        let color = color_of(&tree[donor]);
        let (painted, behind) = if blends(&tree[donor]) { (color, clear) } else { (clear, color) };
        self.paint_canvas_layers(root, donor, painted, in_sight);
        behind
    }

    /// Paints that background as a part of the `root`, if that has effects which apply to it too.
    pub(super) fn paint_canvas_in_root(&mut self, Placed { id: root, in_sight, .. }: Placed) {
        if let Some(donor) = self.canvas_donor.filter(|_| holds_canvas(&self.tree[root])) {
            self.paint_canvas_layers(root, donor, color_of(&self.tree[donor]), in_sight);
        }
    }

    fn paint_canvas_layers(&mut self, root: BoxId, donor: BoxId, color: Color, in_sight: Rect) {
        let tree = self.tree;
        let page = tree.scroll_range(BoxId::VIEWPORT);
        let page = page.with_size(page.size() + tree[BoxId::VIEWPORT].border_box().size());
        let shape = shape_of(&tree[root], tree.resting_place(root), self.ratio());
        let origin = |area| shape.area(area, &tree[root]);
        self.paint_layers(donor, color, origin, |_| page.into(), in_sight);
    }

    pub(super) fn paint_background(&mut self, id: BoxId, shape: &Shape, in_sight: Rect) {
        let this = &self.tree[id];
        let area = |area| shape.area(area, this);
        self.paint_layers(id, color_of(this), area, area, in_sight);
    }

    /// Paints `color`, and over it the background images of `id`.
    fn paint_layers(
        &mut self,
        id: BoxId,
        color: Color,
        origin: impl Fn(BoxArea) -> RoundedBox,
        clip: impl Fn(BoxArea) -> RoundedBox,
        in_sight: Rect,
    ) {
        let this = &self.tree[id];
        let (style, modes) = (&this.style.box_paint, &this.style.compositing.background_blend_mode);
        let paint = |painter: &mut Self| {
            let clip_of = |layer| clip(*nth(&style.background_clip, layer));
            painter.fill(clip_of(style.background_image.len() - 1), color);
            for (index, image) in style.background_image.iter().enumerate().rev() {
                let Some(image) = image else { continue };
                let layer = ImageLayer {
                    image,
                    position: [&style.background_position_x, &style.background_position_y]
                        .map(|list| nth(list, index)),
                    size: nth(&style.background_size, index),
                    repeat: *nth(&style.background_repeat, index),
                    room: origin(*nth(&style.background_origin, index)).rect,
                    clip: clip_of(index),
                };
                let blended = Compositing::blended(nth(modes, index).operator());
                painter.in_group_if_needed(id, blended, |painter| {
                    painter.paint_image_layer(this, layer, in_sight);
                });
            }
        };
        // The layers blend with each other, and not with what is behind the box.
        if blends(this) { self.in_group(id, Compositing::default(), paint) } else { paint(self) }
    }

    pub(super) fn paint_image_layer(
        &mut self,
        this: &LayoutBox,
        layer: ImageLayer,
        in_sight: Rect,
    ) {
        let ImageLayer { image, position: [x, y], size, repeat, room, clip } = layer;
        let loaded = image.file(self.ratio()).and_then(|(url, density)| {
            let source = self.images.image_at(url)?;
            Some((source, natural_size(size_in_room(source, size, room), density)))
        });
        let (source, natural) = loaded.unzip();
        let tile = self.snap(position_in(room, tile_size(size, natural, room.size()), x, y));
        let repeats = repeat.map(|repeat| repeat == Repeat::Repeat);
        let (across, down) =
            (if repeats.x { clip.rect } else { tile }, if repeats.y { clip.rect } else { tile });
        let covered = Rect::new(across.x0, down.y0, across.x1, down.y1).intersect(clip.rect);
        if covered.is_zero_area() || tile.is_zero_area() {
            return;
        }
        let fills = match (image, source) {
            (Image::Gradient(gradient), _) => {
                let brush = |tile| gradient::brush(gradient, tile, this.style.foreground.color);
                let tiles = repetitions(tile, covered.intersect(in_sight)).take(MAX_REPETITIONS);
                tiles.map(|tile| (tile.intersect(covered), brush(tile))).collect()
            }
            (_, Some(source)) if source.keeps_ratio && tile.contains_rect(covered) => {
                let fitted = self.snap(fit_into(tile, source.size));
                vec![(covered.intersect(fitted), self.image_brush(source, this, fitted, false))]
            }
            (_, Some(source)) => {
                vec![(covered, self.image_brush(source, this, tile, !tile.contains_rect(covered)))]
            }
            _ => Vec::new(),
        };
        let needs_clip = !clip.is_sharp() && fills.iter().any(|(rect, _)| *rect != clip.rect);
        if needs_clip {
            self.push_clip(clip);
        }
        let area = |rect: Rect| Area::Box(if rect == clip.rect { clip } else { rect.into() });
        self.items.extend(fills.into_iter().map(|(rect, brush)| Item::Fill(area(rect), brush)));
        if needs_clip {
            self.pop();
        }
    }

    pub(super) fn paint_shadows(&mut self, this: &LayoutBox, shape: &Shape, inset: bool) {
        for shadow in
            this.style.box_paint.box_shadow.iter().rev().filter(|shadow| shadow.inset == inset)
        {
            let caster = if inset { shape.inset(shape.border) } else { shape.outer };
            let spread = f64::from(if inset { shadow.spread } else { -shadow.spread });
            let mut shape = caster.shrink(Insets::uniform(spread));
            shape.rect = shape.rect + Vec2::new(shadow.offset.x.into(), shadow.offset.y.into());
            let (sigma, color) =
                (f64::from(shadow.blur) / 2.0, shadow.color.resolve(this.style.foreground.color));
            if color.alpha > 0.0 {
                self.items.push(Item::Shadow(Box::new(Shadow {
                    caster,
                    shape,
                    sigma,
                    color,
                    inset,
                })));
            }
        }
    }
}

/// Whether the page's background goes through the effects of this root.
fn holds_canvas(root: &LayoutBox) -> bool {
    root.style.compositing.has_effect() && !root.is_transformed()
}

fn blends(this: &LayoutBox) -> bool {
    this.style.compositing.background_blend_mode.iter().any(|mode| *mode != BlendMode::Normal)
}

fn color_of(this: &LayoutBox) -> Color {
    this.style.box_paint.background_color.resolve(this.style.foreground.color)
}

/// A vector image that is given no size takes what it does not say itself from its `room`:
/// <https://drafts.csswg.org/css-images-3/#default-sizing>
fn size_in_room(image: ImageSource, wanted: &BackgroundSize, room: Rect) -> PixelSize {
    let is_auto = *wanted == BackgroundSize::Explicit(taffy::Size { width: None, height: None });
    let room = PixelSize::new(room.width().round() as u32, room.height().round() as u32);
    image.vector.filter(|_| is_auto).map_or(image.size, |natural| natural.concrete(room))
}

/// The middle of `tile`, as large as it can be in the shape of `image`.
fn fit_into(tile: Rect, image: PixelSize) -> Rect {
    let shape = Rect::from(image.bounds()).size();
    let size = shape * (tile.width() / shape.width).min(tile.height() / shape.height);
    // Both have been rounded to pixels, which must not leave a gap.
    let is_same = (tile.size() - size).max_side() <= 1.0;
    if is_same { tile } else { Rect::from_center_size(tile.center(), size) }
}

/// A gradient has no `natural` size.
fn tile_size(wanted: &BackgroundSize, natural: Option<Size>, room: Size) -> Size {
    let own = natural.unwrap_or(room);
    let scales = (room.width / own.width, room.height / own.height);
    let size = match wanted {
        BackgroundSize::Cover => return own * scales.0.max(scales.1),
        BackgroundSize::Contain => return own * scales.0.min(scales.1),
        BackgroundSize::Explicit(size) => size,
    };
    let width = size.width.as_ref().map(|width| f64::from(width.resolve(room.width as f32)));
    let height = size.height.as_ref().map(|height| f64::from(height.resolve(room.height as f32)));
    match (width, height, natural) {
        (Some(width), None, Some(natural)) => natural * (width / natural.width),
        (None, Some(height), Some(natural)) => natural * (height / natural.height),
        _ => Size::new(width.unwrap_or(own.width), height.unwrap_or(own.height)),
    }
}

/// The copies of `tile` that touch `area`, when it repeats in both directions.
fn repetitions(tile: Rect, area: Rect) -> impl Iterator<Item = Rect> {
    let steps =
        |from: f64, to: f64, step: f64| (from / step).floor() as i64..(to / step).ceil() as i64;
    let columns = steps(area.x0 - tile.x0, area.x1 - tile.x0, tile.width());
    let rows = steps(area.y0 - tile.y0, area.y1 - tile.y0, tile.height());
    let rows = rows.take(if area.is_zero_area() { 0 } else { usize::MAX });
    rows.flat_map(move |row| {
        columns.clone().map(move |column| {
            tile + Vec2::new(column as f64 * tile.width(), row as f64 * tile.height())
        })
    })
}
