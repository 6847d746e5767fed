//! The hardware back end: plays a display list into a texture.
//!
//! Everything is drawn as quads, which are upright rectangles of whole pixels. `shapes.rs` cuts a
//! shape into them, `brush.rs` says what colours them, and `batch.rs` gathers them into few draw
//! calls. Shadows, filters and some modes first need a texture of their own: see `layers.rs`.

mod atlas;
mod backdrop;
mod batch;
mod brush;
mod layers;
mod pipelines;
mod quad;
mod ramp;
mod region;
mod resources;
mod shapes;
mod strips;

use std::io;
use std::sync::Arc;

use browserlab_raster::{DisplayList, DrawOp, Mask, Paint};

use self::batch::Batch;
use self::region::{Region, Regions};
use self::resources::Resources;
use self::strips::{Rasterizer, Strips};
use crate::device::{self, Gpu};

/// What is kept from one display list to the next.
pub(crate) struct Painter {
    resources: Resources,
    rasterizer: Rasterizer,
}

/// The playing of one display list.
struct Playback<'a> {
    batch: Batch<'a>,
    rasterizer: &'a mut Rasterizer,
    glyph_masks: &'a [Arc<Mask>],
    /// These two hold the coverage of one shape at a time.
    strips: Strips,
    mask: Vec<u8>,
}

impl Painter {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        keep_freed_memory();
        Self { resources: Resources::new(gpu), rasterizer: Rasterizer::new() }
    }

    /// Plays `list` into `target`. An image in a paint is one of `images`.
    pub(crate) fn play(
        &mut self,
        gpu: &Gpu,
        list: &DisplayList,
        images: &[wgpu::Texture],
        target: &wgpu::Texture,
    ) -> io::Result<()> {
        if !list.is_well_formed() {
            return Err(io::Error::other("a display list has a malformed mask or shadow"));
        }
        let mut playback = Playback {
            batch: Batch::new(gpu, &mut self.resources, target),
            rasterizer: &mut self.rasterizer,
            glyph_masks: &list.masks,
            strips: Strips::default(),
            mask: Vec::new(),
        };
        let mut regions = Regions::new(device::size_of(target));
        for run in list.ops.chunk_by(|a, b| a.clip == b.clip) {
            let Some(region) = regions.of(list, run[0].clip, playback.rasterizer) else { continue };
            for op in run {
                let image = match &op.paint {
                    Paint::Image(paint) => images.get(paint.image),
                    _ => None,
                };
                playback.play(op, image, region);
                playback.batch.limit_memory()?;
            }
        }
        playback.batch.finish();
        Ok(())
    }
}

/// A driver takes and frees some megabytes in small blocks for each submission. glibc would return
/// them to the system, and the next submission would fault them in again. But it keeps twice as much
/// as the largest block that was ever freed: see `M_MMAP_THRESHOLD` in mallopt(3).
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(8 << 20)));
}

impl Playback<'_> {
    /// Draws `op`, whose paint may need an `image`: <https://html.spec.whatwg.org/#drawing-model>
    fn play(&mut self, op: &DrawOp, image: Option<&wgpu::Texture>, region: &Region) {
        if let Some(filters) = &op.filters {
            self.draw_filtered(op, filters, image, region);
        } else if let Some(shadow) = op.shadow {
            self.draw_shadow(op, shadow, image, region);
        } else if op.composite.is_unbounded() {
            self.compose_everywhere(op, image, region);
        } else {
            self.draw(op, image, region);
        }
    }
}
