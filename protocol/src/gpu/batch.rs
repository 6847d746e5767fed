//! Quads on their way to the GPU process, with their masks and colour tables packed together.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use browserlab_raster::{
    Composite, Edge, FilterPass, GradientKind, Mask, Pixel, PixelRect, PixelSize, Projection, Quad,
    Source, Step, Texels,
};
use serde::{Deserialize, Serialize};

use super::{Client, Command, TextureId};

/// A batch is sent when its table or its steps have reached these sizes.
const MAX_TABLE_BYTES: usize = 1 << 20;
const MAX_STEPS: usize = 8192;

/// Some or all of the [`Step`]s that draw a texture.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    /// The first surface.
    pub target: TextureId,
    /// What that is, for the trace.
    pub purpose: Purpose,
    /// Whether to clear it. Otherwise this carries on from the batch before, with its surfaces.
    pub is_first: bool,
    /// What to do.
    pub steps: Vec<BatchStep>,
    /// Masks and colours.
    #[serde(with = "serde_bytes")]
    pub table: Vec<u8>,
}

/// What a [`Batch`] draws.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// A tile, from a part of the picture.
    Tile,
    /// A frame, from tiles.
    Frame,
}

/// A [`Step`] that refers to the table.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum BatchStep {
    /// See [`Step::Draw`].
    Draw(BatchQuad),
    /// See [`Step::Blend`].
    Blend(BatchQuad, Composite),
    /// See [`Step::Open`].
    Open(PixelSize),
    /// See [`Step::Close`].
    Close,
    /// See [`Step::Filter`].
    Filter(Box<FilterPass>),
}

/// A [`Quad`] that refers to the table.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct BatchQuad {
    /// Where.
    pub rect: PixelRect,
    /// With what.
    pub paint: BatchPaint,
    /// How much of it shows.
    pub alpha: u8,
    /// Where in the table its mask begins, and how far apart the rows are.
    pub mask: Option<[u32; 2]>,
}

/// A [`Source`] that refers to the table.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum BatchPaint {
    /// One colour.
    Color(Pixel),
    /// A [`Ramp`](browserlab_raster::Ramp).
    Ramp {
        /// Its shape.
        kind: GradientKind,
        /// From the surface to its own space.
        to_gradient: Projection,
        /// Where in the table its colours begin, and how many there are.
        colors: [u32; 2],
        /// Whether they repeat.
        repeats: bool,
    },
    /// A [`Sampler`](browserlab_raster::Sampler).
    Image {
        /// Its pixels.
        texture: BatchTexture,
        /// From the surface to the unit square.
        to_unit: Projection,
        /// What lies outside that.
        edge: Edge,
        /// Whether to filter.
        smooth: bool,
    },
}

/// [`Texels`] as the GPU process knows them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum BatchTexture {
    /// One of its textures.
    Id(TextureId),
    /// See [`Texels::Group`].
    Group,
    /// See [`Texels::Surface`].
    Surface(usize),
}

/// Turns the [`Step`]s that draw one texture into commands.
pub struct Batcher<'a> {
    client: &'a mut Client,
    /// An image that is missing is transparent.
    images: &'a dyn Fn(Texels) -> Option<TextureId>,
    batch: Batch,
    /// Where each mask is in the table, by its address, which is its own while it is held here.
    masks: HashMap<*const Mask, (Arc<Mask>, usize)>,
    outcome: io::Result<()>,
}

impl<'a> Batcher<'a> {
    /// Begins to replace the pixels of `target`.
    pub fn new(
        client: &'a mut Client,
        target: TextureId,
        purpose: Purpose,
        images: &'a dyn Fn(Texels) -> Option<TextureId>,
    ) -> Self {
        let batch = Batch { target, purpose, is_first: true, steps: Vec::new(), table: Vec::new() };
        Self { client, images, batch, masks: HashMap::new(), outcome: Ok(()) }
    }

    /// Adds `step`.
    pub fn take(&mut self, step: Step) {
        if self.batch.table.len() >= MAX_TABLE_BYTES || self.batch.steps.len() >= MAX_STEPS {
            self.send();
        }
        let step = match step {
            Step::Draw(quad) => self.pack(quad).map(BatchStep::Draw),
            Step::Blend(quad, operator) => {
                self.pack(quad).map(|quad| BatchStep::Blend(quad, operator))
            }
            Step::Filter(pass) => Some(BatchStep::Filter(pass)),
            Step::Open(size) => Some(BatchStep::Open(size)),
            Step::Close => Some(BatchStep::Close),
        };
        self.batch.steps.extend(step);
    }

    /// Sends what is left, and does not wait for it.
    pub fn finish(mut self) -> io::Result<()> {
        self.send();
        self.outcome
    }

    fn send(&mut self) {
        let rest = Batch { is_first: false, steps: Vec::new(), table: Vec::new(), ..self.batch };
        let command = Command::Shade(std::mem::replace(&mut self.batch, rest));
        self.masks.clear();
        if self.outcome.is_ok() {
            self.outcome = self.client.queue(&command).and_then(|()| self.client.flush());
        }
    }

    fn pack(&mut self, Quad { rect, source, alpha, mask }: Quad) -> Option<BatchQuad> {
        let table = &mut self.batch.table;
        let paint = match source {
            Source::Color(color) => BatchPaint::Color(color),
            Source::Ramp(ramp) => BatchPaint::Ramp {
                kind: ramp.kind,
                to_gradient: ramp.to_gradient.into(),
                colors: [
                    append(table, ramp.colors.as_flattened()) as u32,
                    ramp.colors.len() as u32,
                ],
                repeats: ramp.repeats,
            },
            Source::Image(sampler) => BatchPaint::Image {
                texture: match sampler.texels {
                    Texels::Group => BatchTexture::Group,
                    Texels::Surface(level) => BatchTexture::Surface(level),
                    Texels::Texture(id) => BatchTexture::Id(TextureId(id)),
                    image @ Texels::Image(..) => BatchTexture::Id((self.images)(image)?),
                },
                to_unit: sampler.to_unit,
                edge: sampler.edge,
                smooth: sampler.smooth,
            },
        };
        let mask = mask.map(|(mask, first)| {
            let packed = || (Arc::clone(&mask), append(table, mask.bytes()));
            let start = self.masks.entry(Arc::as_ptr(&mask)).or_insert_with(packed).1;
            [(start + first) as u32, mask.size().width]
        });
        Some(BatchQuad { rect, paint, alpha, mask })
    }
}

/// Adds `bytes` at the start of a pixel, and returns where that is.
fn append(table: &mut Vec<u8>, bytes: &[u8]) -> usize {
    let start = table.len().next_multiple_of(size_of::<Pixel>());
    table.resize(start, 0);
    table.extend_from_slice(bytes);
    start
}
