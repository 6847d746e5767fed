//! The three ways by which data reaches a kernel or comes back. Each is one span in the trace.

use boa_engine::{Context, JsResult, JsValue};
use browserlab_frame::gpu::{Gpu, Texture};
use browserlab_protocol::gpu::compute::ComputeCommand;
use browserlab_protocol::gpu::webgl::{Blit, BlitEnd, ObjectId};
use browserlab_protocol::gpu::{Command, SLOT_BYTES};
use browserlab_raster::{BYTES_PER_PIXEL, PixelRect, PixelSize, premultiply};
use browserlab_trace::events;

use super::gpu;
use crate::agent::Agent;
use crate::canvas::{self, Source};
use crate::webidl::{BufferView, DomError};

pub(super) fn upload(
    context: &mut Context,
    id: i64,
    offset: i64,
    data: BufferView,
    is_mapped: bool,
) -> JsResult<()> {
    let gpu = gpu(context)?;
    let _span = events::UploadBuffer { bytes: data.len() }.begin();
    let command = |start: usize, range| {
        let offset = (offset as u64).saturating_add(start as u64);
        Command::Compute(ComputeCommand::Write(ObjectId(id as u64), offset, range, is_mapped))
    };
    gpu.note_work();
    gpu.or_lose(data.read(|bytes| gpu.client().write_bytes(bytes, command)));
    Ok(())
}

/// Fills `to` from a buffer that is mapped.
pub(super) fn download(
    context: &mut Context,
    id: i64,
    offset: i64,
    to: BufferView,
) -> JsResult<()> {
    let gpu = gpu(context)?;
    let _span = events::DownloadBuffer { bytes: to.len() }.begin();
    let read = |start: u64, to: &mut [u8]| {
        let (mut client, waiting) = (gpu.client(), events::GpuCopy { bytes: to.len() }.begin());
        client.queue(&Command::Compute(ComputeCommand::Read(
            ObjectId(id as u64),
            start,
            to.len(),
        )))?;
        client.flush()?;
        client.wait_for_pixels()?;
        drop(waiting);
        let _span = events::Allocate { bytes: to.len() }.begin();
        to.copy_from_slice(client.slot(0, to.len())?);
        Ok(())
    };
    to.write(|to| {
        let mut pieces = (offset as u64..).step_by(SLOT_BYTES).zip(to.chunks_mut(SLOT_BYTES));
        gpu.or_lose(pieces.try_for_each(|(start, to)| read(start, to)));
    });
    Ok(())
}

/// `copyExternalImageToTexture`. Script never holds the pixels, and those of an accelerated canvas
/// do not leave the GPU.
pub(super) fn copy_image(
    context: &mut Context,
    image: JsValue,
    [x, y, width, height]: [u32; 4],
    id: i64,
    origin: [u32; 2],
    [flips, premultiplies]: [bool; 2],
) -> JsResult<bool> {
    let (gpu, data) = (gpu(context)?, canvas::image_data_of(&image, context)?);
    let source = match data {
        Some(_) => None,
        None => Source::of(&image, context)?.map(Source::readable).transpose()?,
    };
    let whole = data.as_ref().map(|data| data.0).or(source.as_ref().map(Source::size));
    let whole = whole.ok_or(DomError::InvalidState.with("the image has not loaded"))?;
    let size = PixelSize::new(width, height);
    let fits =
        |start: u32, length: u32, all| start.checked_add(length).is_some_and(|end| end <= all);
    if !fits(x, width, whole.width) || !fits(y, height, whole.height) || !is_holdable(&gpu, size) {
        return Ok(false);
    }
    if size.area() == 0 {
        return Ok(true);
    }
    let part = PixelRect { x, y, size };
    let on_gpu = source.as_ref().and_then(|source| source.texture_as(premultiplies));
    let _span =
        events::CopyImageToTexture { bytes: size.bytes(), stays_on_gpu: on_gpu.is_some() }.begin();
    Agent::of(context).make_room(size.bytes());
    let staged = gpu.create_texture(size);
    let rows = Rows { whole, part, flips, to: &staged };
    match (on_gpu, &data, &source) {
        (Some((from, alpha)), ..) => {
            let (from, to) = (BlitEnd::Canvas(from.id()), BlitEnd::Canvas(staged.id()));
            let copy = Blit::copy(from, [x, y], to, size.bounds());
            let copy = if flips { copy.flipped(2 * y + height) } else { copy };
            gpu.queue(&Command::WebGl(Blit { alpha, ..copy }.into()));
        }
        (_, Some((_, view)), _) => view.read(|bytes| rows.upload(bytes, premultiplies)),
        (.., source) => {
            let bitmap = source.as_ref().and_then(|source| source.converted(premultiplies));
            rows.upload(bitmap.as_ref().map_or(&[], |bitmap| bitmap.bytes()), false);
        }
    }
    let copy = ComputeCommand::CopyImage(staged.id(), ObjectId(id as u64), origin);
    gpu.note_work();
    gpu.queue(&Command::Compute(copy));
    Ok(true)
}

fn is_holdable(gpu: &Gpu, size: PixelSize) -> bool {
    size.width.max(size.height) <= gpu.max_texture_side()
        && (size.area() == 0 || size.is_drawable())
}

/// A `part` of an image in this process, on its way `to` a texture of that size.
struct Rows<'a> {
    whole: PixelSize,
    part: PixelRect,
    flips: bool,
    to: &'a Texture,
}

impl Rows<'_> {
    /// Rows that `bytes` lacks are transparent.
    fn upload(&self, bytes: &[u8], multiplies: bool) {
        let Self { whole, part, flips, to } = *self;
        let span = events::UploadImage { bytes: part.size.bytes() }.begin();
        to.write_as(span, part.size.bounds(), |strip, out| {
            for (y, row) in (strip.y..).zip(out.chunks_mut(part.size.row_bytes())) {
                let y = part.y + if flips { part.size.height - 1 - y } else { y };
                let start = y as usize * whole.row_bytes() + part.x as usize * BYTES_PER_PIXEL;
                match bytes.get(start..start + row.len()) {
                    Some(from) => row.copy_from_slice(from),
                    None => row.fill(0),
                }
                if multiplies {
                    premultiply(row);
                }
            }
        });
    }
}
