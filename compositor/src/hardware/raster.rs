//! Fills tiles' textures, in one of the two ways that `tiles.raster` chooses between.

use std::io;
use std::sync::mpsc;

use browserlab_protocol::TileRaster;
use browserlab_protocol::child::cores;
use browserlab_protocol::gpu::{Batcher, Client, Command, Purpose, TextureId};
use browserlab_raster::{Bitmap, PixelSize, Shader, Step, Texels};
use browserlab_trace::{self as trace, Category, Span, events};
use rayon::{ThreadPool, ThreadPoolBuilder};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::grid::{Cell, Index};
use crate::images::{Images, Reductions, Wanted, reduce};
use crate::record::Recorder;
use crate::rect::size_of;
use crate::tiling::Policy;
use crate::tree::Tree;

/// Chromium's limit too.
const MAX_WORKERS: usize = 4;

/// One tile to raster.
pub(super) struct Task<'a> {
    pub(super) layer: usize,
    pub(super) index: Index,
    pub(super) cell: &'a Cell,
    pub(super) texture: TextureId,
    pub(super) is_visible: bool,
    pub(super) has_image: bool,
}

#[derive(Default)]
pub(super) struct Rasterizer {
    /// Started by the first tile that needs them.
    workers: Option<ThreadPool>,
    reductions: Reductions,
    /// The images that are in the GPU process, and those that are to leave it.
    uploaded: FxHashMap<Wanted, TextureId>,
    unwanted: Vec<TextureId>,
}

impl Rasterizer {
    /// Forgets the images that `tree` does not show.
    pub(super) fn keep_only(&mut self, tree: &Tree) {
        self.reductions.keep_only(tree);
        if !self.uploaded.is_empty() {
            let shown = tree.images();
            let unwanted = self.uploaded.extract_if(|wanted, _| !shown.contains(wanted));
            self.unwanted.extend(unwanted.map(|(_, texture)| texture));
        }
    }

    /// Rasters `tasks`, in order.
    pub(super) fn run(
        &mut self,
        tree: &Tree,
        tasks: &[Task],
        policy: Policy,
        images: &mut dyn Images,
        gpu: &mut Client,
    ) -> io::Result<()> {
        self.unwanted
            .drain(..)
            .try_for_each(|texture| gpu.queue(&Command::DeleteTexture(texture)))?;
        if tasks.is_empty() {
            return Ok(());
        }
        let _span = events::Raster { tiles: Some(tasks.len()) }.begin();
        let mut wanted = FxHashSet::default();
        for Task { cell, .. } in tasks {
            cell.nodes().for_each(|node| tree.find_images(node, cell.inked, &mut wanted));
        }
        if policy.raster == TileRaster::Cpu {
            let bitmaps = self.reductions.get(wanted, images);
            on_workers(self.workers()?, tree, tasks, &bitmaps.finder(), gpu)?;
        } else {
            for wanted in wanted {
                self.upload_image(wanted, policy, images, gpu)?;
            }
            self.on_gpu(tree, tasks, gpu)?;
        }
        // Otherwise the GPU's share of this work would be put down to compositing.
        gpu.finish()
    }

    /// Sends each tile's quads to the GPU process.
    fn on_gpu(&self, tree: &Tree, tasks: &[Task], gpu: &mut Client) -> io::Result<()> {
        let find = |texels| match texels {
            Texels::Image(key, size) => self.uploaded.get(&(key, size)).copied(),
            _ => None,
        };
        tasks.iter().try_for_each(|task| {
            let _span = task.begin_raster();
            let mut batcher = Batcher::new(gpu, task.texture, Purpose::Tile, &find);
            task.record(tree, &mut |step| batcher.take(step));
            batcher.finish()
        })
    }

    /// A texture that holds an image for as long as the picture shows it.
    pub(super) fn upload_image(
        &mut self,
        wanted @ (key, size): Wanted,
        policy: Policy,
        images: &mut dyn Images,
        gpu: &mut Client,
    ) -> io::Result<Option<TextureId>> {
        if !self.uploaded.contains_key(&wanted)
            && let Some(whole) = images.bitmap(key)
        {
            let limit =
                PixelSize::new(size.width.min(policy.max_side), size.height.min(policy.max_side));
            let reduced = reduce((*whole).as_ref(), limit);
            let bitmap = reduced.as_ref().unwrap_or((*whole).as_ref());
            let _span =
                events::UploadImage { bytes: bitmap.bytes().len() }.begin_under(Category::Raster);
            let texture = gpu.create_texture(bitmap.size())?;
            upload(bitmap, texture, gpu)?;
            self.uploaded.insert(wanted, texture);
        }
        Ok(self.uploaded.get(&wanted).copied())
    }

    fn workers(&mut self) -> io::Result<&ThreadPool> {
        let name = |index: usize| format!("CompositorTileWorker{}", index + 1);
        let start = || {
            let builder =
                ThreadPoolBuilder::new().num_threads(cores().min(MAX_WORKERS)).thread_name(name);
            builder.start_handler(move |index| trace::name_thread(&name(index))).build()
        };
        let workers = self.workers.take().map_or_else(start, Ok).map_err(io::Error::other)?;
        Ok(self.workers.insert(workers))
    }
}

/// Has the workers draw each tile into a bitmap, and uploads each as it is ready.
fn on_workers<'a>(
    workers: &ThreadPool,
    tree: &Tree,
    tasks: &[Task],
    find: &(impl Fn(Texels) -> Option<&'a Bitmap> + Sync),
    gpu: &mut Client,
) -> io::Result<()> {
    let (sender, finished) = mpsc::channel();
    workers.in_place_scope_fifo(move |scope| {
        for task in tasks {
            let sender = sender.clone();
            scope.spawn_fifo(move |_| {
                let (span, size) = (task.begin_raster(), size_of(task.cell.inked));
                let mut bitmap = Bitmap::new(size);
                let mut shader = Shader::new(&mut bitmap, size.bounds(), find);
                task.record(tree, &mut |step| shader.take(step));
                drop(span);
                // Nobody listens once an upload has failed.
                sender.send((task, bitmap)).ok();
            });
        }
        drop(sender);
        finished.into_iter().try_for_each(|(task, bitmap)| {
            let _span = task.begin_upload();
            upload(&bitmap, task.texture, gpu)
        })
    })
}

fn upload(bitmap: &Bitmap, texture: TextureId, gpu: &mut Client) -> io::Result<()> {
    gpu.write_pixels(texture, bitmap.size().bounds(), |strip, bytes| {
        bytes.copy_from_slice(&bitmap.bytes_from(strip)[..bytes.len()]);
    })
}

impl Task<'_> {
    fn record(&self, tree: &Tree, sink: &mut dyn FnMut(Step)) {
        let mut recorder = Recorder::new(tree, self.cell.inked, sink);
        self.cell.nodes().for_each(|node| recorder.node(node));
    }

    fn begin_raster(&self) -> Span {
        events::RasterTask {
            layer: Some(self.layer),
            tile: Some(&self.tile_name()),
            bytes: Some(size_of(self.cell.inked).bytes()),
            is_visible: Some(self.is_visible),
            plain_pixels: self.plain_pixels(),
            ..Default::default()
        }
        .begin()
    }

    fn begin_upload(&self) -> Span {
        events::UploadTile {
            layer: self.layer,
            tile: &self.tile_name(),
            bytes: size_of(self.cell.inked).bytes(),
            is_visible: self.is_visible,
            plain_pixels: self.plain_pixels(),
        }
        .begin()
    }

    fn tile_name(&self) -> String {
        format!("{},{}", self.index[0], self.index[1])
    }

    fn plain_pixels(&self) -> u64 {
        if self.has_image { 0 } else { size_of(self.cell.inked).area() }
    }
}
