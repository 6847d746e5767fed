//! A picture with its state resolved, so that any node can be drawn without those before it.
//!
//! Clips and plain transforms are folded into the nodes under them. A group remains only where its
//! contents must be drawn together first: to be faded, filtered or blended, to be put in perspective,
//! or to be a layer.

use std::ops::Range;
use std::sync::Arc;

use browserlab_raster::{
    Area, Brush, Color, Composite, Effect, Filter, Item, Pixel, Projection, Promotion,
    PropertyTrees, blend,
};
use kurbo::{Affine, Insets, Point, Rect, Shape, Vec2};

use crate::CanvasLabel;
use crate::clip::{ClipShape, SoftClip};
use crate::digest::Digest;
use crate::draw_properties::DrawProperties;
use crate::rect::{EVERYWHERE, is_aligned, join, overlap, pixels_of};
use crate::surface::{self, Surface};

/// Nodes in painting order, each group followed by its contents. The first is the background.
#[derive(Default)]
pub(crate) struct Tree {
    pub(crate) nodes: Vec<Node>,
    pub(crate) background: Pixel,
    pub(crate) canvases: Vec<CanvasLabel>,
    /// Of all but how layers are moved and faded. While it stays, the hardware path rasters nothing.
    pub(crate) content: Digest,
    /// Whether any group has a backdrop filter.
    pub(crate) has_backdrop: bool,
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
    pub(crate) effect: Effect,
    /// The plain transforms between the group around it and itself.
    folded: Affine,
    /// How it lay when it was painted.
    pub(crate) painted: DrawProperties,
    /// The index of the node after its contents.
    pub(crate) end: usize,
    pub(crate) content_digest: Digest,
    /// Whether it or a group inside it is promoted, or is drawn as the frame is put together.
    pub(crate) has_layer: bool,
    /// What is done to its pixels, if it is isolated.
    pub(crate) surface: Option<Surface>,
    /// How far from a pixel its filters and those inside it read, at most.
    pub(crate) total_reach: f64,
    /// Whether it or a group inside it has a backdrop filter.
    pub(crate) has_backdrop: bool,
}

/// What the enclosing clips and effects do to an item.
#[derive(Clone)]
struct State {
    transform: Affine,
    scissor: Rect,
    clip: Option<Arc<SoftClip>>,
    opacity: f32,
    /// What the blurs of the open groups have left of [`Filter::MAX_SIGMA`].
    sigma_left: f64,
    /// How many groups are open.
    depth: usize,
    /// The group that ends with this state.
    group: Option<usize>,
}

impl Tree {
    pub(crate) fn new(items: Vec<Item>, background: Color, canvases: Vec<CanvasLabel>) -> Self {
        let mut tree =
            Self { nodes: Vec::with_capacity(items.len() + 1), canvases, ..Self::default() };
        let (mut state, mut outer) = (State::new(Affine::IDENTITY, 0, None), Vec::new());
        let background = Color { alpha: 1.0, ..background };
        tree.background = background.to_pixel();
        tree.push_solid(&state, EVERYWHERE, background);
        for (index, item) in items.into_iter().enumerate() {
            tree.item = Some(index);
            let inner = match item {
                Item::Clip(shape) => {
                    tree.content = tree.content.rounded(&shape);
                    state.clipped(ClipShape::Box(shape))
                }
                Item::ClipPath(path) => {
                    tree.content = tree.content.clip_path(&path);
                    state.clipped(ClipShape::Path(path))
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
            Item::Fill(Area::Figure(figure), _) => figure.bounds(),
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
        let compositing = effect.compositing.take();
        if effect.promotion.is_none() {
            let moved = self.content.numbers(effect.transform.0.as_flattened());
            self.content = moved.word(to_alpha(effect.opacity).into());
        }
        let transform = Projection::from(state.transform) * effect.transform;
        let affine = transform.as_affine();
        let is_plain = effect.promotion.is_none() && effect.opacity >= 1.0 && affine.is_some();
        if (is_plain && compositing.is_none()) || state.depth >= Effect::MAX_DEPTH {
            let (transform, opacity) =
                (affine.unwrap_or(state.transform), state.opacity * effect.opacity);
            // A mask that cannot be applied must not show as paint.
            let is_mask = compositing.is_some_and(|it| it.operator.is_unbounded());
            let scissor = if is_mask { Rect::ZERO } else { state.scissor };
            return State { transform, scissor, opacity, group: None, ..state.clone() };
        }
        let (transform, inner) = match (effect.promotion, affine) {
            (Some(Promotion::Scroll), _) => {
                (scroll_shift(state.transform, effect.transform), state.transform)
            }
            (None | Some(Promotion::AcceleratedCanvas), Some(affine)) => {
                (Projection::IDENTITY, affine)
            }
            // A layer's tiles are drawn in its own space, so that they serve wherever it moves.
            _ => (transform, Affine::IDENTITY),
        };
        let mut sigma_left = state.sigma_left;
        let surface = compositing.map(|it| Surface::new(*it, inner, &mut sigma_left));
        self.push_group(state, effect, transform, surface);
        State { sigma_left, ..State::new(inner, state.depth + 1, Some(self.nodes.len() - 1)) }
    }

    /// Its contents and its bounds are filled in at its end.
    fn push_group(
        &mut self,
        state: &State,
        effect: Effect,
        transform: Projection,
        surface: Option<Surface>,
    ) {
        let opacity = effect.opacity;
        let digest = Digest::default().word(effect.id).word(to_alpha(opacity).into());
        let mut digest = digest.numbers(transform.0.as_flattened());
        let (mut reach, mut has_backdrop) = (Insets::ZERO, false);
        if let Some(surface) = &surface {
            digest = digest.and(surface.digest());
            (reach, has_backdrop) = (Filter::reach(&surface.filters), surface.backdrop.is_some());
            self.has_backdrop |= has_backdrop;
            if effect.promotion.is_none() {
                self.content = self.content.and(digest);
            }
        }
        let group = Group {
            has_layer: effect.promotion.is_some() || has_backdrop,
            surface,
            total_reach: 0.0,
            has_backdrop,
            effect,
            folded: state.transform,
            painted: DrawProperties {
                transform,
                opacity,
                content: Rect::ZERO,
                reach,
                clip: state.scissor,
            },
            end: 0,
            content_digest: Digest::default(),
        };
        self.push(state, Rect::ZERO, digest, Kind::Group(Box::new(group)));
    }

    fn end(&mut self, state: State) {
        let Some(index) = state.group else { return };
        let end = self.nodes.len();
        let mut content = self.group(index).map_or(Rect::ZERO, Group::backdrop_bounds);
        let (mut digest, mut inner_reach) = (Digest::default(), 0.0_f64);
        let mut has_backdrop = !content.is_zero_area();
        let (mut has_layer, mut has_mask) = (false, false);
        for child in self.siblings(index + 1..end) {
            let node = &self.nodes[child];
            digest = digest.and(node.digest).rect(node.bounds);
            let Kind::Group(group) = &node.kind else {
                content = join(content, node.bounds);
                continue;
            };
            digest = digest.and(group.content_digest).word((group.end - child) as u64);
            inner_reach = inner_reach.max(group.total_reach);
            has_layer |= group.has_layer;
            has_backdrop |= group.has_backdrop;
            let (own, operator) = (group.painted.bounds(), group.operator());
            if operator.is_unbounded() {
                (has_mask, digest) = (true, digest.rect(own));
            }
            // Nothing is left outside a mask. But a backdrop filter still reads there.
            content = if operator == Composite::DestinationIn && !has_backdrop {
                overlap(content, own).unwrap_or_default()
            } else {
                join(content, own)
            };
        }
        if let Node { bounds, kind: Kind::Group(group), .. } = &mut self.nodes[index] {
            (group.end, group.painted.content, group.content_digest) = (end, content, digest);
            group.total_reach = surface::longest_side(group.painted.reach) + inner_reach;
            group.has_layer |= has_layer || group.total_reach > surface::MAX_REACH_IN_TILES;
            group.has_backdrop |= has_backdrop;
            if let Some(surface) = &mut group.surface {
                surface.has_mask = has_mask;
            }
            // Such an operator also clears all that is around the group.
            let is_unbounded = group.operator().is_unbounded();
            *bounds = if is_unbounded { EVERYWHERE } else { group.painted.bounds() };
        }
    }
}

impl Node {
    /// The pixels that it may leave paint on. It may clear more.
    pub(crate) fn inked(&self) -> Rect {
        match &self.kind {
            Kind::Group(group) if group.operator().is_unbounded() => group.painted.bounds(),
            _ => self.bounds,
        }
    }
}

impl Group {
    /// How it meets what is under it.
    pub(crate) fn operator(&self) -> Composite {
        self.surface.as_ref().map_or(Composite::SourceOver, |surface| surface.operator)
    }

    /// The pixels of its own space that show its backdrop. Most groups have none.
    pub(crate) fn backdrop_bounds(&self) -> Rect {
        let backdrop = self.surface.as_ref().and_then(|surface| surface.backdrop.as_ref());
        backdrop.map_or(Rect::ZERO, |backdrop| backdrop.bounds)
    }

    /// How it lies with the values that `trees` have now. Its `content` is still as it was painted.
    pub(crate) fn placed_by(&self, trees: &PropertyTrees) -> DrawProperties {
        let (Some(id), Some(promotion)) = (self.effect.node, self.effect.promotion) else {
            return self.painted;
        };
        let node = &trees.effects[id.0];
        let own = trees.transform_between(node.space, trees.space_around(id));
        let transform = match own {
            Some(own) if promotion == Promotion::Scroll => scroll_shift(self.folded, own),
            Some(own) => Projection::from(self.folded) * own,
            None => self.painted.transform,
        };
        DrawProperties { transform, opacity: node.opacity.value, ..self.painted }
    }
}

/// The transform of a group that only scrolls, by `shift`. The `folded` transforms around it are
/// rastered into its tiles, which then move by whole pixels and stay sharp.
fn scroll_shift(folded: Affine, shift: Projection) -> Projection {
    let moved = folded.with_translation(Vec2::ZERO) * (shift * Point::ZERO);
    Affine::translate(moved.to_vec2().round()).into()
}

impl State {
    fn new(transform: Affine, depth: usize, group: Option<usize>) -> Self {
        let sigma_left = Filter::MAX_SIGMA;
        Self { transform, scissor: EVERYWHERE, clip: None, opacity: 1.0, sigma_left, depth, group }
    }

    fn clipped(&self, shape: ClipShape) -> Self {
        let (bounds, clip) = SoftClip::add(shape, self.transform, self.scissor, self.clip.clone());
        Self { scissor: bounds, clip, group: None, ..*self }
    }
}

pub(crate) fn to_alpha(opacity: f32) -> u8 {
    (opacity * 255.0 + 0.5) as u8
}
