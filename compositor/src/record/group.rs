//! Draws a group: straight onto the surface that it is on if it can, and else on one of its own.

use browserlab_raster::{
    Composite, Edge, Filter, FilterEdge, FilterPass, Projection, Source, Step, Texels,
};
use kurbo::{Affine, Insets, Rect, Vec2};
use rustc_hash::FxHashMap;

use super::Recorder;
use crate::draw_properties::DrawProperties;
use crate::rect::{overlap, size_of};
use crate::surface::{BackdropArea, Surface};
use crate::tree::to_alpha;

/// A group is left out if the surfaces of those around it already hold this much.
const MAX_SURFACE_BYTES: usize = 256 << 20;

/// A surface that is being drawn on.
#[derive(Clone, Copy)]
pub(super) struct OpenSurface {
    /// Its place in the stack.
    level: usize,
    /// The pixels that it holds, and the way to their space from that of the nodes at hand.
    rect: Rect,
    to_own_space: Projection,
}

impl OpenSurface {
    pub(super) fn new(level: usize, rect: Rect) -> Self {
        Self { level, rect, to_own_space: Projection::IDENTITY }
    }
}

impl Recorder<'_> {
    /// Applies the group `index`, placed as `placed` says, to whatever `contents` draws.
    pub(crate) fn group(
        &mut self,
        index: usize,
        placed: &DrawProperties,
        contents: &mut dyn FnMut(&mut Recorder),
    ) {
        let drawn = self.draw_group(index, placed, contents);
        if self.tree.group(index).is_some_and(|group| group.operator().is_unbounded()) {
            self.clear_around(drawn);
        }
    }

    /// Returns the area that it has drawn on, if any.
    fn draw_group(
        &mut self,
        index: usize,
        placed: &DrawProperties,
        contents: &mut dyn FnMut(&mut Recorder),
    ) -> Option<Rect> {
        let tree = self.tree;
        let (group, clip) = (tree.group(index)?, tree.nodes[index].clip.as_deref());
        let (surface, alpha) = (group.surface.as_ref(), to_alpha(placed.opacity));
        let area = overlap(placed.bounds(), self.seen).filter(|_| alpha > 0)?;
        let filtered = placed.filtered_for(area)?;
        let seen = placed.source_of(filtered)?;
        let offset = placed.transform.as_whole_offset();
        let transform = offset.map_or(placed.transform, |offset| Affine::translate(offset).into());
        let window = match offset {
            Some(offset) if placed.reach == Insets::ZERO => self.window - offset,
            _ => seen,
        };
        // Even an opacity that rounds to 255 hides what is outside from a backdrop filter inside.
        let is_faded = alpha < 255 || (placed.opacity < 1.0 && group.has_backdrop);
        if let (Some(offset), false, None, None) = (offset, is_faded, clip, surface) {
            let corner = self.corner - offset;
            contents(&mut self.inside(transform, window, seen, corner));
            return Some(area);
        }
        let to_content = transform.inverse().filter(|_| self.surface_bytes < MAX_SURFACE_BYTES)?;

        // The steps of <https://drafts.fxtf.org/filter-effects-2/#backdrop-filter-operation>.
        // 1. Filter a copy of what lies behind the group.
        let backdrop = surface.and_then(|surface| surface.backdrop.as_ref());
        let backdrop = backdrop.and_then(|it| Some((it, self.read_backdrop(it, transform, seen)?)));

        // 2. On a new surface, draw that copy and then the group's contents.
        let mut inner = self.open(transform, window, seen);
        if is_faded || surface.is_some_and(Surface::is_backdrop_root) {
            inner.behind.retain(|surface| surface.level == inner.level);
        }
        if let Some((backdrop, rect)) = backdrop {
            let copy = inner.image(Texels::Group, rect, Projection::IDENTITY, Edge::Extend, false);
            inner.quad(rect, copy, 255, None, backdrop.clip.as_deref());
        }
        contents(&mut inner);
        (self.sink)(Step::Close);

        // 3. Filter that surface.
        let filters = surface.map_or(&[][..], |surface| &surface.filters);
        self.filter(filters, seen, filtered, FilterEdge::Transparent);

        // 4. Move, clip, fade and blend it.
        let source = self.image(Texels::Group, filtered, to_content, Edge::Transparent, true);
        let quad = self.make_quad(area, source, alpha, None, clip);
        (self.sink)(match group.operator() {
            Composite::SourceOver => Step::Draw(quad),
            operator => Step::Blend(quad, operator),
        });
        Some(area)
    }

    /// A recorder for the same surface, in a space that `transform` takes to this one's.
    fn inside(
        &mut self,
        transform: Projection,
        window: Rect,
        seen: Rect,
        corner: Vec2,
    ) -> Recorder<'_> {
        let from_inside = |surface: &OpenSurface| OpenSurface {
            to_own_space: surface.to_own_space * transform,
            ..*surface
        };
        Recorder {
            tree: self.tree,
            sink: self.sink,
            window,
            seen,
            corner,
            level: self.level,
            surface_bytes: self.surface_bytes,
            behind: self.behind.iter().map(from_inside).collect(),
            clips: FxHashMap::default(),
        }
    }

    /// The same for a new surface, which holds `seen`.
    fn open(&mut self, transform: Projection, window: Rect, seen: Rect) -> Recorder<'_> {
        (self.sink)(Step::Open(size_of(seen)));
        let mut inner = self.inside(transform, window, seen, seen.origin().to_vec2());
        inner.level += 1;
        inner.surface_bytes += size_of(seen).bytes();
        if inner.tree.has_backdrop {
            inner.behind.push(OpenSurface::new(inner.level, seen));
        }
        inner
    }

    /// Leaves what `backdrop` shows within `seen` in [`Texels::Group`], and returns where that is.
    /// Both are in the space that `transform` takes to this one's.
    fn read_backdrop(
        &mut self,
        backdrop: &BackdropArea,
        transform: Projection,
        seen: Rect,
    ) -> Option<Rect> {
        let rect = overlap(backdrop.bounds, seen)?;
        let mut copy = self.open(transform, rect, rect);
        copy.behind.pop();
        for OpenSurface { level, rect: held, to_own_space } in std::mem::take(&mut copy.behind) {
            let edge = if level == 0 { Edge::Extend } else { Edge::Transparent };
            let source = copy.image(Texels::Surface(level), held, to_own_space, edge, true);
            copy.quad(rect, source, 255, None, None);
        }
        (self.sink)(Step::Close);
        let own = Rect::from(size_of(rect).bounds());
        self.filter(&backdrop.filters, own, own, FilterEdge::Mirror);
        Some(rect)
    }

    /// Puts [`Texels::Group`], which holds `input`, through `filters`. It then holds `output`.
    fn filter(&mut self, filters: &[Filter], input: Rect, output: Rect, edge: FilterEdge) {
        for pass in FilterPass::plan(filters, input, output, edge) {
            (self.sink)(Step::Filter(Box::new(pass)));
        }
    }

    /// Makes all that can be seen transparent, but for `kept`.
    fn clear_around(&mut self, kept: Option<Rect>) {
        let seen = self.seen;
        let kept = kept.unwrap_or(Rect { y1: seen.y0, ..seen });
        let (above, below) = (Rect { y1: kept.y0, ..seen }, Rect { y0: kept.y1, ..seen });
        let left = Rect { x0: seen.x0, x1: kept.x0, ..kept };
        let right = Rect { x0: kept.x1, x1: seen.x1, ..kept };
        for side in [above, below, left, right].into_iter().filter(|side| !side.is_zero_area()) {
            let quad = self.make_quad(side, Source::Color([0; 4]), 255, None, None);
            (self.sink)(Step::Blend(quad, Composite::Clear));
        }
    }
}
