//! The hardware path: tiles become textures, and the GPU process puts each frame together from them.

mod raster;
mod tiles;

use std::io;

use browserlab_protocol::gpu::{Batcher, Client, Command, Purpose, SLOT_BYTES, TextureId};
use browserlab_raster::{Bitmap, PixelSize, Projection, Texels};
use browserlab_trace::events;
use kurbo::Rect;
use rustc_hash::{FxHashMap, FxHashSet};

use self::raster::{Rasterizer, Task};
pub(crate) use self::tiles::Tiles;
use crate::grid::Index;
use crate::images::{Images, Wanted};
use crate::layers::{Entry, Layers};
use crate::outline::visit_leaves;
use crate::record::Recorder;
use crate::rect::{EVERYWHERE, size_of};
use crate::tiling::{self, Policy, Tiling, View};
use crate::tree::Tree;

/// One call of `prepaint` rasters this much, so that input and frames need not wait long.
const PREPAINT_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct Hardware {
    layers: Layers,
    tilings: Vec<Tiling>,
    tiles: Tiles,
    /// The tiles that have no texture and need one, nearest last. `None` just after a commit.
    missing: Option<Vec<Missing>>,
    rasterizer: Rasterizer,
    frame: Option<(TextureId, PixelSize)>,
}

struct Missing {
    distance: i64,
    layer: usize,
    index: Index,
}

impl Hardware {
    pub(crate) fn commit(&mut self, tree: &Tree, view: View, policy: Policy) {
        let span = events::Layerize.begin();
        self.layers = Layers::new(tree, view.page);
        drop(span);
        self.tilings = tiling::cut(tree, &self.layers, view, policy);
        self.tiles.drop_damaged(&self.layers, &self.tilings);
        self.rasterizer.keep_only(tree);
        self.missing = None;
    }

    pub(crate) fn draw(
        &mut self,
        tree: &Tree,
        viewport: Rect,
        policy: Policy,
        images: &mut dyn Images,
        gpu: &mut Client,
    ) -> io::Result<()> {
        self.raster(tree, 0, policy, images, gpu)?;
        let _span = events::Composite { layers: self.layers.list.len() }.begin();
        let canvases = self.find_canvases(tree, policy, images, gpu)?;
        let find = |texels| canvases.get(&texels).copied();
        let frame = self.frame_of(size_of(viewport), gpu)?;
        let mut batcher = Batcher::new(gpu, frame, Purpose::Frame, &find);
        self.composite(
            tree,
            &self.layers.entries,
            &mut Recorder::new(tree, viewport, &mut |step| batcher.take(step)),
        );
        batcher.finish()?;
        // No display paces these frames, so they would pile up unseen if this did not wait.
        gpu.finish()
    }

    pub(crate) fn prepaint(
        &mut self,
        tree: &Tree,
        policy: Policy,
        images: &mut dyn Images,
        gpu: &mut Client,
    ) -> io::Result<bool> {
        self.raster(tree, PREPAINT_BYTES, policy, images, gpu)?;
        gpu.flush()?;
        Ok(self.missing.as_ref().is_some_and(|missing| !missing.is_empty()))
    }

    pub(crate) fn read_frame(&self, gpu: &mut Client) -> io::Result<Option<Bitmap>> {
        let Some((texture, size)) = self.frame else { return Ok(None) };
        let mut frame = Bitmap::new(size);
        gpu.prepare_for_reads()?;
        for strip in size.bounds().strips(SLOT_BYTES) {
            gpu.queue(&Command::ReadFrame(texture, strip))?;
            gpu.flush()?;
            gpu.wait_for_pixels()?;
            let pixels = gpu.slot(0, strip.size.bytes())?;
            frame.bytes_mut()[strip.byte_offset(size.row_bytes())..][..pixels.len()]
                .copy_from_slice(pixels);
        }
        Ok(Some(frame))
    }

    pub(crate) fn tiles(&self) -> &Tiles {
        &self.tiles
    }

    /// Visits each visible tile with its way to the viewport, and whether it is newly rastered.
    pub(crate) fn take_tiles(
        &mut self,
        tree: &Tree,
        to_viewport: Projection,
        visit: &mut impl FnMut(Projection, Rect, bool),
    ) {
        visit_leaves(tree, &self.layers.entries, to_viewport, &mut |entry, transform| {
            let Entry::Layer(layer) = *entry else { return };
            let (Tiling { grid, sight }, layer) = (&self.tilings[layer], &self.layers.list[layer]);
            for (index, _) in grid.cells_in(sight.visible) {
                let rect = grid.rect_of(index).intersect(layer.bounds);
                visit(transform, rect, self.tiles.take_news((layer.key, index)));
            }
        });
    }

    /// Rasters every missing tile that is visible, and then about `ahead` bytes of the nearest others.
    fn raster(
        &mut self,
        tree: &Tree,
        mut ahead: usize,
        policy: Policy,
        images: &mut dyn Images,
        gpu: &mut Client,
    ) -> io::Result<()> {
        let mut missing = self.missing.take().unwrap_or_else(|| self.find_missing(tree));
        let mut tasks = Vec::new();
        // Tiles that were visible may have taken more than the budget.
        self.tiles.make_room(0, -1, policy.budget_bytes);
        while let Some(Missing { distance, layer, index }) =
            missing.pop_if(|next| next.distance < 0 || ahead > 0)
        {
            let Some(cell) = self.tilings[layer].grid.get(index) else { continue };
            let bytes = size_of(cell.inked).bytes();
            if !self.tiles.make_room(bytes, distance, policy.budget_bytes) && distance >= 0 {
                missing.clear();
                break;
            }
            let texture =
                self.tiles.insert((self.layers.list[layer].key, index), cell, distance, gpu)?;
            let (is_visible, has_image) = (distance < 0, tree.has_image_in(cell));
            tasks.push(Task { layer, index, cell, texture, is_visible, has_image });
            ahead = ahead.saturating_sub(bytes);
        }
        self.missing = Some(missing);
        self.tiles.settle(gpu)?;
        self.rasterizer.run(tree, &tasks, policy, images, gpu)
    }

    fn find_missing(&self, tree: &Tree) -> Vec<Missing> {
        let mut missing = Vec::new();
        for (layer, Tiling { grid, sight }) in self.tilings.iter().enumerate() {
            let key = self.layers.list[layer].key;
            for (index, cell) in grid.cells_in(EVERYWHERE) {
                if self.tiles.texture((key, index)).is_none() && cell.color(tree).is_none() {
                    missing.push(Missing { distance: sight.distance(cell.inked), layer, index });
                }
            }
        }
        missing.sort_by_key(|tile| tile.distance);
        missing.reverse();
        missing
    }

    /// The textures of the canvases. One that has left the GPU since it was painted is uploaded.
    fn find_canvases(
        &mut self,
        tree: &Tree,
        policy: Policy,
        images: &mut dyn Images,
        gpu: &mut Client,
    ) -> io::Result<FxHashMap<Texels, TextureId>> {
        let (mut wanted, mut pending) =
            (FxHashSet::<Wanted>::default(), Vec::from_iter(&self.layers.entries));
        while let Some(entry) = pending.pop() {
            match entry {
                Entry::Canvas(node) => tree.find_images(*node, EVERYWHERE, &mut wanted),
                Entry::Group(_, entries) => pending.extend(entries),
                Entry::Layer(_) => {}
            }
        }
        let mut found = FxHashMap::default();
        for wanted @ (key, size) in wanted {
            let texture = match images.texture(key) {
                None => self.rasterizer.upload_image(wanted, policy, images, gpu)?,
                texture => texture,
            };
            found.extend(texture.map(|texture| (Texels::Image(key, size), texture)));
        }
        Ok(found)
    }

    fn frame_of(&mut self, size: PixelSize, gpu: &mut Client) -> io::Result<TextureId> {
        match self.frame {
            Some((texture, held)) if held == size => return Ok(texture),
            Some((texture, _)) => gpu.queue(&Command::DeleteTexture(texture))?,
            None => {}
        }
        Ok(self.frame.insert((gpu.create_texture(size)?, size)).0)
    }

    fn composite(&self, tree: &Tree, entries: &[Entry], recorder: &mut Recorder) {
        for entry in entries {
            match entry {
                Entry::Layer(layer) => {
                    for (index, cell) in self.tilings[*layer].grid.cells_in(recorder.seen()) {
                        if let Some(texture) =
                            self.tiles.texture((self.layers.list[*layer].key, index))
                        {
                            recorder.texture(cell.inked, texture);
                        } else if let Some(color) = cell.color(tree) {
                            recorder.color(cell.inked, color);
                        }
                    }
                }
                Entry::Canvas(node) => recorder.node(*node),
                Entry::Group(node, entries) => {
                    recorder.group(*node, &mut |inner| self.composite(tree, entries, inner));
                }
            }
        }
    }
}
