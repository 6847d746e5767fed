//! A picture with its state resolved, so that any node can be drawn without those before it.
//!
//! Clips and plain transforms are folded into the nodes under them. A group remains only where its
//! contents must be drawn together first: to be faded, to be put in perspective, or to be a layer.

use std::ops::Range;
use std::sync::Arc;

use browserlab_raster::{
    Area, Brush, Color, Effect, Item, Pixel, Projection, Promotion, RoundedBox, blend,
};
use kurbo::{Affine, Point, Rect, Shape};

use crate::digest::Digest;
use crate::rect::{EVERYWHERE, at_most, is_aligned, join, overlap, pixels_of};

/// A deeper group gets no layer and no perspective, and fades each of its items by itself.
const MAX_GROUP_DEPTH: usize = 32;
/// A rounded or turned clip inside this many others clips to its bounds only.
const MAX_SOFT_CLIPS: usize = 16;
/// No more than this many pixels across of a group that is scaled, turned or in perspective show.
pub(crate) const MAX_RESAMPLED_SIDE: f64 = 4096.0;

/// Nodes in painting order, each group followed by its contents. The first is the background.
#[derive(Default)]
pub(crate) struct Tree {
    pub(crate) nodes: Vec<Node>,
    /// Of all but how layers are moved and faded. While it stays, the hardware path rasters nothing.
    pub(crate) content: Digest,
    /// The item that is being added.
    item: Option<usize>,
}

pub(crate) struct Node {
    /// The whole pixels that it may touch, in its group's space. It is clipped to them.
    pub(crate) bounds: Rect,
    pub(crate) clip: Option<Arc<SoftClip>>,
    /// Of all that decides its pixels, but for its bounds and a group's contents.
    pub(crate) digest: Digest,
    pub(crate) kind: Kind,
    /// The index of the item that it comes from. The background has none.
    pub(crate) item: Option<usize>,
}

pub(crate) enum Kind {
    /// One colour, all over its bounds.
    Solid(Pixel),
    /// A fill, a shadow or text.
    Ink {
        item: Item,
        transform: Affine,
        alpha: u8,
    },
    Group(Box<Group>),
}

pub(crate) struct Group {
    /// Its transform is the one from its contents' space to its own group's.
    pub(crate) effect: Effect,
    /// The index of the node after its contents.
    pub(crate) end: usize,
    /// The bounds of its contents, in their space, and their digest.
    pub(crate) content: Rect,
    pub(crate) content_digest: Digest,
    /// What it is clipped to, wherever it moves.
    pub(crate) limit: Rect,
    /// Whether it or a group inside it is promoted.
    pub(crate) has_layer: bool,
}

/// A clip whose edge does not run between pixels, inside any others.
pub(crate) struct SoftClip {
    pub(crate) shape: RoundedBox,
    pub(crate) transform: Affine,
    pub(crate) bounds: Rect,
    pub(crate) outer: Option<Arc<Self>>,
    depth: usize,
    digest: Digest,
}

/// What the enclosing clips and effects do to an item.
#[derive(Clone)]
struct State {
    transform: Affine,
    scissor: Rect,
    clip: Option<Arc<SoftClip>>,
    opacity: f32,
    /// How many groups are open.
    depth: usize,
    /// The group that ends with this state.
    group: Option<usize>,
}

impl Tree {
    pub(crate) fn new(items: Vec<Item>, background: Color) -> Self {
        let mut tree = Self { nodes: Vec::with_capacity(items.len() + 1), ..Self::default() };
        let (mut state, mut outer) = (State::new(Affine::IDENTITY, 0, None), Vec::new());
        tree.push_solid(&state, EVERYWHERE, Color { alpha: 1.0, ..background });
        for (index, item) in items.into_iter().enumerate() {
            tree.item = Some(index);
            let inner = match item {
                Item::Clip(shape) => {
                    tree.content = tree.content.rounded(&shape);
                    state.clipped(shape)
                }
                Item::Effect(effect) => tree.begin_effect(&state, *effect),
                Item::End => {
                    if let Some(outer) = outer.pop() {
                        tree.end(std::mem::replace(&mut state, outer));
                    }
                    continue;
                }
                item => {
                    tree.push_item(&state, item);
                    continue;
                }
            };
            outer.push(std::mem::replace(&mut state, inner));
        }
        outer.into_iter().chain([state]).rev().for_each(|unended| tree.end(unended));
        tree
    }

    /// The nodes of `range` that are not inside a group there.
    pub(crate) fn siblings(&self, range: Range<usize>) -> impl Iterator<Item = usize> + Clone {
        let end = range.end;
        let next = move |&index: &usize| Some(self.after(index)).filter(|&next| next < end);
        std::iter::successors(range.clone().next(), next)
    }

    pub(crate) fn children(&self, index: usize) -> impl Iterator<Item = usize> + Clone {
        self.siblings(index + 1..self.after(index))
    }

    /// The index after a node and its contents.
    pub(crate) fn after(&self, index: usize) -> usize {
        self.group(index).map_or(index + 1, |group| group.end)
    }

    pub(crate) fn group(&self, index: usize) -> Option<&Group> {
        match &self.nodes[index].kind {
            Kind::Group(group) => Some(group),
            _ => None,
        }
    }

    fn push(&mut self, state: &State, bounds: Rect, digest: Digest, kind: Kind) {
        let digest = state.clip.as_ref().map_or(digest, |clip| digest.and(clip.digest));
        self.nodes.push(Node { bounds, clip: state.clip.clone(), digest, kind, item: self.item });
    }

    fn push_solid(&mut self, state: &State, bounds: Rect, color: Color) {
        let mut pixel = [0; 4];
        blend(color.to_pixel(), to_alpha(state.opacity), &mut pixel);
        if pixel[3] > 0 {
            let digest = Digest::default().word(0).word(u32::from_le_bytes(pixel).into());
            self.push(state, bounds, digest, Kind::Solid(pixel));
        }
    }

    fn push_item(&mut self, state: &State, item: Item) {
        let inked = match &item {
            Item::Fill(Area::Box(shape), _) => shape.rect,
            Item::Fill(Area::Path(path), _) => path.bounding_box(),
            Item::Shadow(shadow) => shadow.bounds(),
            Item::Text(run, at, paint) => run.bounds(paint.sigma) + at.to_vec2(),
            _ => return,
        };
        let transform = state.transform;
        let Some(bounds) = pixels_of(transform.transform_rect_bbox(inked), state.scissor) else {
            return;
        };
        let digest = Digest::default().item(&item);
        self.content = self.content.and(digest);
        match &item {
            Item::Fill(Area::Box(shape), Brush::Color(color)) if is_aligned(shape, transform) => {
                self.push_solid(state, bounds, *color);
            }
            _ => {
                let alpha = to_alpha(state.opacity);
                let digest = digest.numbers(&transform.as_coeffs()).word(alpha.into());
                self.push(state, bounds, digest, Kind::Ink { item, transform, alpha });
            }
        }
    }

    fn begin_effect(&mut self, state: &State, mut effect: Effect) -> State {
        if effect.promotion.is_none() {
            let moved = self.content.numbers(effect.transform.0.as_flattened());
            self.content = moved.word(to_alpha(effect.opacity).into());
        }
        let transform = Projection::from(state.transform) * effect.transform;
        let affine = transform.as_affine();
        let is_plain = effect.promotion.is_none() && effect.opacity >= 1.0 && affine.is_some();
        if is_plain || state.depth >= MAX_GROUP_DEPTH {
            let (transform, opacity) =
                (affine.unwrap_or(state.transform), state.opacity * effect.opacity);
            return State { transform, opacity, group: None, ..state.clone() };
        }
        // A layer's tiles are drawn in its own space, so that they serve wherever it moves.
        let has_tiles = effect.promotion.is_some_and(|why| why != Promotion::AcceleratedCanvas);
        let folded = affine.filter(|_| !has_tiles);
        effect.transform = if folded.is_some() { Projection::IDENTITY } else { transform };
        let digest = Digest::default().word(effect.id).word(to_alpha(effect.opacity).into());
        let digest = digest.numbers(effect.transform.0.as_flattened());
        let group = Group {
            has_layer: effect.promotion.is_some(),
            effect,
            end: 0,
            content: Rect::ZERO,
            content_digest: Digest::default(),
            limit: state.scissor,
        };
        self.push(state, Rect::ZERO, digest, Kind::Group(Box::new(group)));
        State::new(folded.unwrap_or_default(), state.depth + 1, Some(self.nodes.len() - 1))
    }

    fn end(&mut self, state: State) {
        let Some(index) = state.group else { return };
        let end = self.nodes.len();
        let (mut content, mut digest, mut has_layer) = (Rect::ZERO, Digest::default(), false);
        for child in self.siblings(index + 1..end) {
            let node = &self.nodes[child];
            (content, digest) =
                (join(content, node.bounds), digest.and(node.digest).rect(node.bounds));
            if let Kind::Group(group) = &node.kind {
                digest = digest.and(group.content_digest).word((group.end - child) as u64);
                has_layer |= group.has_layer;
            }
        }
        if let Node { bounds, kind: Kind::Group(group), .. } = &mut self.nodes[index] {
            (group.end, group.content, group.content_digest) = (end, content, digest);
            group.has_layer |= has_layer;
            *bounds = group.place(content).unwrap_or_default();
        }
    }
}

impl Group {
    /// The pixels that `content` touches in the space around the group.
    pub(crate) fn place(&self, content: Rect) -> Option<Rect> {
        let transform = self.effect.transform;
        let placed = match transform.as_whole_offset() {
            Some(offset) => content + offset,
            // Filtering smears an edge by half a pixel.
            None => transform.bounds_of(content.inflate(0.5, 0.5)),
        };
        pixels_of(placed, self.limit).filter(|_| !content.is_zero_area())
    }

    /// The pixels of its contents that are needed to draw `seen` of the space around it.
    pub(crate) fn needed_for(&self, seen: Rect) -> Option<Rect> {
        let transform = self.effect.transform;
        let seen = overlap(seen, self.limit)?;
        if let Some(offset) = transform.as_whole_offset() {
            return overlap(seen - offset, self.content);
        }
        let needed =
            pixels_of(transform.inverse()?.bounds_of(seen).inflate(1.0, 1.0), self.content)?;
        // Of a plane that recedes to the horizon, this keeps the near end.
        let [across, down, _] = transform.0[2];
        let middle = needed.center();
        let nearest = |slope: f64, low, middle, high| {
            if slope > 0.0 {
                low
            } else if slope < 0.0 {
                high
            } else {
                middle
            }
        };
        let focus = Point::new(
            nearest(across, needed.x0, middle.x, needed.x1),
            nearest(down, needed.y0, middle.y, needed.y1),
        );
        Some(at_most(needed, MAX_RESAMPLED_SIDE, focus))
    }
}

impl State {
    fn new(transform: Affine, depth: usize, group: Option<usize>) -> Self {
        Self { transform, scissor: EVERYWHERE, clip: None, opacity: 1.0, depth, group }
    }

    fn clipped(&self, shape: RoundedBox) -> Self {
        let transform = self.transform;
        let bounds =
            pixels_of(transform.transform_rect_bbox(shape.rect), self.scissor).unwrap_or_default();
        let outer = self.clip.clone();
        let (depth, digest) =
            outer.as_ref().map(|clip| (clip.depth + 1, clip.digest)).unwrap_or_default();
        let clip = if is_aligned(&shape, transform) || depth >= MAX_SOFT_CLIPS {
            outer
        } else {
            let digest = digest.rounded(&shape).numbers(&transform.as_coeffs()).rect(bounds);
            Some(Arc::new(SoftClip { shape, transform, bounds, outer, depth, digest }))
        };
        Self { scissor: bounds, clip, group: None, ..*self }
    }
}

pub(crate) fn to_alpha(opacity: f32) -> u8 {
    (opacity * 255.0 + 0.5) as u8
}
