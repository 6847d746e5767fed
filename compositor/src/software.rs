//! The software path: back to front into one bitmap, on the main thread.
//!
//! It keeps nothing but that bitmap. So a small change is cheap, but a scroll draws everything.

use browserlab_raster::{Bitmap, PixelRect, PixelSize, Shader};
use browserlab_trace::events;
use kurbo::Rect;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::digest::Digest;
use crate::grid::{Grid, Index};
use crate::image_cache::ImageCache;
use crate::images::Images;
use crate::record::Recorder;
use crate::rect::size_of;
use crate::tree::Tree;
use crate::windows::{self, Window};

/// Damage is found and repaired in squares of this side.
const CELL_SIDE: f64 = 128.0;

#[derive(Default)]
pub(crate) struct Software {
    grid: Grid,
    frame: Option<Bitmap>,
    /// The part of the page that the frame shows, and what it shows in each cell.
    viewport: Rect,
    drawn: FxHashMap<Index, Digest>,
    /// The content of the tree that was drawn last.
    content: Digest,
    /// The cells that have been drawn since they were last taken.
    repainted: FxHashSet<Index>,
    images: ImageCache,
}

impl Software {
    pub(crate) fn commit(&mut self, tree: &Tree, viewport: Rect) {
        let area = if size_of(viewport).is_drawable() { viewport } else { Rect::ZERO };
        self.grid = Grid::new(tree, tree.siblings(0..tree.nodes.len()), CELL_SIDE, area, area);
        self.images.keep_only(tree);
    }

    pub(crate) fn draw(
        &mut self,
        tree: &Tree,
        viewport: Rect,
        size: PixelSize,
        images: &mut dyn Images,
    ) {
        if std::mem::replace(&mut self.viewport, viewport) != viewport {
            self.drawn.clear();
            self.repainted.clear();
        }
        let mut damaged = Vec::new();
        for (index, cell) in self.grid.cells_in(viewport) {
            if self.drawn.insert(index, cell.digest) != Some(cell.digest) {
                damaged.push((index, cell));
            }
        }
        if damaged.is_empty() {
            return;
        }
        let (windows, mut wanted) =
            (windows::of_damage(&self.grid, &damaged), FxHashSet::default());
        for Window { rect, nodes } in &windows {
            nodes.iter().for_each(|&node| tree.find_images(node, *rect, &mut wanted));
            self.repainted.extend(self.grid.cells_in(*rect).map(|(index, _)| index));
        }

        let _span = events::Raster { tiles: None }.begin();
        self.images.request(&wanted);
        for request in self.images.take_requests() {
            self.images.insert(request.fetch(images));
        }
        let bitmaps = self.images.bitmaps(&wanted);
        self.images.release_page_pixels();
        let cells = || windows.iter().flat_map(|window| self.grid.cells_in(window.rect));
        let area = |(index, _)| size_of(self.grid.rect_of(index)).area();
        let plain = cells().filter(|(_, cell)| !tree.has_image_in(cell));
        let _task = events::RasterTask {
            pixels: Some(cells().map(area).sum()),
            plain_pixels: plain.map(area).sum(),
            has_only_moved: Some(
                std::mem::replace(&mut self.content, tree.content) == tree.content,
            ),
            ..Default::default()
        }
        .begin();
        self.frame.take_if(|frame| frame.size() != size);
        let frame = self.frame.get_or_insert_with(|| Bitmap::new(size));
        let find = |texels| bitmaps.find(texels);
        for Window { rect: window, nodes } in windows {
            let corner = window.origin() - viewport.origin();
            let area = PixelRect { x: corner.x as u32, y: corner.y as u32, size: size_of(window) };
            let mut shader = Shader::new(frame, area, &find);
            let sink = &mut |step| shader.take(step);
            let mut recorder = Recorder::new(tree, window, sink);
            nodes.into_iter().for_each(|node| recorder.node(node));
        }
    }

    /// Each cell, with whether it has been drawn since the last call.
    pub(crate) fn take_cells(&mut self) -> impl Iterator<Item = (Rect, bool)> {
        let (repainted, grid) = (std::mem::take(&mut self.repainted), &self.grid);
        let cells = grid.cells_in(self.viewport);
        cells.map(move |(index, _)| (grid.rect_of(index), repainted.contains(&index)))
    }

    pub(crate) fn frame(&self) -> Option<&Bitmap> {
        self.frame.as_ref()
    }
}
