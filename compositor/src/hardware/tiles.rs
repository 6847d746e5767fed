//! The textures of the tiles, and the budget that they share.

use std::collections::BTreeSet;
use std::io;

use browserlab_protocol::gpu::{Client, Command, TextureId};
use browserlab_raster::PixelSize;
use browserlab_trace::events;
use kurbo::Rect;
use rustc_hash::FxHashMap;

use crate::digest::Digest;
use crate::grid::{Cell, Index};
use crate::layers::{LayerKey, Layers};
use crate::rect::size_of;
use crate::tiling::Tiling;

type TileKey = (LayerKey, Index);

struct Tile {
    texture: TextureId,
    /// What it shows, and where in its layer.
    digest: Digest,
    rect: Rect,
    /// Whether it was rastered in view, and nobody has been told.
    is_news: bool,
}

#[derive(Default)]
pub(crate) struct Tiles {
    held: FxHashMap<TileKey, Tile>,
    /// The keys of `held`, by distance from the viewport.
    by_distance: BTreeSet<(i64, TileKey)>,
    bytes: usize,
    /// How many have ever gone for lack of room.
    evicted: u64,
    /// Textures that were just given up. A new tile may take one before the rest are deleted.
    spare: FxHashMap<PixelSize, Vec<TextureId>>,
}

impl Tiles {
    pub(crate) fn texture(&self, key: TileKey) -> Option<TextureId> {
        self.held.get(&key).map(|tile| tile.texture)
    }

    /// Whether a tile has been rastered in view since the last call.
    pub(crate) fn take_news(&mut self, key: TileKey) -> bool {
        self.held.get_mut(&key).is_some_and(|tile| std::mem::take(&mut tile.is_news))
    }

    /// Gives up the tiles that no longer show what they should.
    ///
    /// A picture ends some way from the viewport, so it says nothing of the tiles beyond the grids.
    /// Those stay while there is room, and are checked when they come near again.
    pub(crate) fn drop_damaged(&mut self, layers: &Layers, tilings: &[Tiling]) {
        let tilings: FxHashMap<_, _> =
            layers.list.iter().map(|layer| layer.key).zip(tilings).collect();
        for (_, key @ (layer, index)) in std::mem::take(&mut self.by_distance) {
            let tile = &self.held[&key];
            let is_good = |tiling: &&&Tiling| {
                tiling.grid.get(index).is_none_or(|cell| cell.digest == tile.digest)
            };
            match tilings.get(&layer).filter(is_good) {
                Some(tiling) => {
                    self.by_distance.insert((tiling.sight.distance(tile.rect), key));
                }
                None => self.remove(key),
            }
        }
    }

    /// Evicts tiles beyond `distance`, farthest first, until `bytes` more fit. Returns whether they do.
    pub(crate) fn make_room(&mut self, bytes: usize, distance: i64, budget: usize) -> bool {
        while self.bytes + bytes > budget {
            let Some(&(_, key)) = self.by_distance.last().filter(|farthest| farthest.0 > distance)
            else {
                return false;
            };
            self.by_distance.pop_last();
            self.remove(key);
            self.evicted += 1;
        }
        true
    }

    /// The texture into which `cell` is to be rastered. It is no larger than what is inked.
    pub(crate) fn insert(
        &mut self,
        key: TileKey,
        cell: &Cell,
        distance: i64,
        gpu: &mut Client,
    ) -> io::Result<TextureId> {
        let size = size_of(cell.inked);
        let spare = self.spare.get_mut(&size).and_then(Vec::pop);
        let texture = spare.map_or_else(|| gpu.create_texture(size), Ok)?;
        let tile = Tile { texture, digest: cell.digest, rect: cell.inked, is_news: distance < 0 };
        self.held.insert(key, tile);
        self.by_distance.insert((distance, key));
        self.bytes += size.bytes();
        Ok(texture)
    }

    /// Deletes the spare textures, and records what is left.
    pub(crate) fn settle(&mut self, gpu: &mut Client) -> io::Result<()> {
        events::TileMemory { bytes: self.bytes, tiles: self.held.len(), evicted: self.evicted }
            .mark();
        let mut spare = self.spare.drain().flat_map(|(_, textures)| textures);
        spare.try_for_each(|texture| gpu.queue(&Command::DeleteTexture(texture)))
    }

    /// What `layer` holds, for a dump.
    pub(crate) fn describe(&self, layer: LayerKey) -> String {
        let tiles = self.held.iter().filter(|(key, _)| key.0 == layer);
        let bytes: usize = tiles.clone().map(|(_, tile)| size_of(tile.rect).bytes()).sum();
        format!("; {} in textures, {} KiB", tiles.count(), bytes.div_ceil(1024))
    }

    fn remove(&mut self, key: TileKey) {
        if let Some(Tile { texture, rect, .. }) = self.held.remove(&key) {
            self.bytes -= size_of(rect).bytes();
            self.spare.entry(size_of(rect)).or_default().push(texture);
        }
    }
}
