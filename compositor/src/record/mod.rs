//! Turns the part of a tree that shows in one rectangle into quads.
//!
//! Every pixel comes through here: the software path's frame, a tile whoever draws it, and the
//! hardware path's frame, whose groups are the same but whose leaves are tiles.

mod group;
mod ink;
mod pattern;

use std::sync::Arc;

use browserlab_protocol::gpu::TextureId;
use browserlab_raster::{
    Edge, Mask, Pixel, PixelRect, Projection, Quad, Sampler, Source, Step, Texels,
};
use kurbo::{Affine, Rect, Vec2};
use rustc_hash::FxHashMap;

use self::group::OpenSurface;
use crate::clip::SoftClip;
use crate::rect::{overlap, size_of};
use crate::tree::{Kind, Tree};

/// How many clips keep their masks at a time.
const MAX_CLIP_MASKS: usize = 32;

/// A mask, and the pixels that it lies on.
type Placed = (Arc<Mask>, Rect);

pub(crate) struct Recorder<'a> {
    tree: &'a Tree,
    sink: &'a mut dyn FnMut(Step),
    /// The rectangle that was asked for. These three are in the space of the nodes at hand.
    window: Rect,
    /// The part of it where they can show.
    seen: Rect,
    /// The top left of the surface.
    corner: Vec2,
    /// How many surfaces are open above the first, and what they hold.
    level: usize,
    surface_bytes: usize,
    /// The surfaces that a backdrop filter reads here, from the bottom up, if the tree has one.
    behind: Vec<OpenSurface>,
    /// By each clip's address. `None` hides nothing.
    clips: FxHashMap<*const SoftClip, Option<Placed>>,
}

impl<'a> Recorder<'a> {
    /// Gives `sink` the steps for a surface that shows `window`.
    pub(crate) fn new(tree: &'a Tree, window: Rect, sink: &'a mut dyn FnMut(Step)) -> Self {
        let (corner, clips) = (window.origin().to_vec2(), FxHashMap::default());
        let behind = Vec::from_iter(tree.has_backdrop.then(|| OpenSurface::new(0, window)));
        Self { tree, sink, window, seen: window, corner, level: 0, surface_bytes: 0, behind, clips }
    }

    pub(crate) fn seen(&self) -> Rect {
        self.seen
    }

    /// Draws a node with all that is inside it.
    pub(crate) fn node(&mut self, index: usize) {
        let (tree, node) = (self.tree, &self.tree.nodes[index]);
        let Some(area) = overlap(node.bounds, self.seen) else { return };
        let clip = node.clip.as_deref();
        match &node.kind {
            Kind::Solid(color) => self.quad(area, Source::Color(*color), 255, None, clip),
            Kind::Ink { item, transform, alpha } => self.ink(item, *transform, *alpha, area, clip),
            Kind::Group(group) => {
                self.group(index, &group.painted, &mut |inner| {
                    tree.children(index).for_each(|child| inner.node(child))
                });
            }
        }
    }

    /// Draws a tile of one colour.
    pub(crate) fn color(&mut self, rect: Rect, color: Pixel) {
        self.quad(rect.intersect(self.seen), Source::Color(color), 255, None, None);
    }

    /// Draws a tile from its texture.
    pub(crate) fn texture(&mut self, rect: Rect, TextureId(id): TextureId) {
        let source =
            self.image(Texels::Texture(id), rect, Projection::IDENTITY, Edge::Extend, false);
        self.quad(rect.intersect(self.seen), source, 255, None, None);
    }

    /// An image that fills `placement` of the space that `to_image` leads to.
    fn image(
        &self,
        texels: Texels,
        placement: Rect,
        to_image: Projection,
        edge: Edge,
        smooth: bool,
    ) -> Source {
        let to_unit = Affine::translate(-placement.origin().to_vec2())
            .then_scale_non_uniform(placement.width().recip(), placement.height().recip());
        let to_unit =
            Projection::from(to_unit) * to_image * Projection::from(Affine::translate(self.corner));
        Source::Image(Arc::new(Sampler { texels, to_unit, edge, smooth }))
    }

    /// Draws `area`, which lies within `seen`, `mask` and the bounds of `clip`.
    fn quad(
        &mut self,
        area: Rect,
        source: Source,
        alpha: u8,
        mask: Option<Placed>,
        clip: Option<&SoftClip>,
    ) {
        let quad = self.make_quad(area, source, alpha, mask, clip);
        (self.sink)(Step::Draw(quad));
    }

    fn make_quad(
        &mut self,
        area: Rect,
        source: Source,
        alpha: u8,
        mask: Option<Placed>,
        clip: Option<&SoftClip>,
    ) -> Quad {
        let size = size_of(area);
        let first_byte = |(mask, at): Placed| {
            let first = (area.y0 - at.y0) * at.width() + area.x0 - at.x0;
            (mask, first as usize)
        };
        let hides = |(clip, first): &(Arc<Mask>, usize)| {
            clip.window(*first, size).flatten().any(|&byte| byte < 255)
        };
        let clip = clip.and_then(|clip| self.clip_mask(clip)).map(first_byte).filter(hides);
        let mask = match (mask.map(first_byte), clip) {
            (Some((mask, first)), Some((clip, clip_first))) => {
                let mut both = mask.crop(first, size);
                both.intersect(&clip, clip_first);
                Some((Arc::new(both), 0))
            }
            (mask, clip) => mask.or(clip),
        };
        let corner = area.origin() - self.corner;
        let rect = PixelRect { x: corner.x as u32, y: corner.y as u32, size };
        Quad { rect, source, alpha, mask }
    }

    fn clip_mask(&mut self, clip: &SoftClip) -> Option<Placed> {
        if let Some(known) = self.clips.get(&std::ptr::from_ref(clip)) {
            return known.clone();
        }
        let area = overlap(clip.bounds, self.window)?;
        let masks = std::iter::successors(Some(clip), |clip| clip.outer.as_deref())
            .filter_map(|clip| ink::clip_mask(clip, area));
        let mask = masks.reduce(|mut inner, outer| {
            inner.intersect(&outer, 0);
            inner
        });
        if self.clips.len() >= MAX_CLIP_MASKS {
            self.clips.clear();
        }
        self.clips.entry(clip).or_insert(mask.map(|mask| (Arc::new(mask), area))).clone()
    }
}
