//! Moves bytes between shared memory and a buffer, and pixels from a canvas to a texture.

use std::io;
use std::ops::Range;
use std::sync::mpsc;

use browserlab_protocol::gpu::Service;
use browserlab_protocol::gpu::compute::Pair;
use browserlab_trace::{Timestamp, events};

use super::encode::at;
use crate::device::Gpu;

/// wgpu panics at a range beyond a buffer, where anything else is an error.
fn part(buffer: &wgpu::Buffer, offset: u64, length: u64) -> Option<wgpu::BufferSlice<'_>> {
    let end = offset.checked_add(length).filter(|end| *end <= buffer.size())?;
    Some(buffer.slice(offset..end))
}

pub(super) fn write(gpu: &Gpu, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8], is_mapped: bool) {
    let _span = events::WriteBuffer { bytes: bytes.len() }.begin();
    if !is_mapped {
        gpu.queue.write_buffer(buffer, offset, bytes);
        gpu.queue.submit([]);
    } else if let Some(part) = part(buffer, offset, bytes.len() as u64)
        && let Ok(mut mapped) = part.get_mapped_range_mut()
    {
        mapped.copy_from_slice(bytes);
    }
}

/// Returns whether the buffer is mapped. The renderer asks only after a fence, so the GPU is usually
/// done with it, and later work on other buffers is not waited for.
pub(super) fn map(
    gpu: &Gpu,
    buffer: &wgpu::Buffer,
    range: Range<u64>,
    writes: bool,
) -> io::Result<bool> {
    let _span = events::WaitForGpu { bytes: None }.begin();
    let Some(part) = part(buffer, range.start, range.end.saturating_sub(range.start)) else {
        return Ok(false);
    };
    let (report, outcome) = mpsc::channel();
    let mode = if writes { wgpu::MapMode::Write } else { wgpu::MapMode::Read };
    part.map_async(mode, move |mapped| _ = report.send(mapped.is_ok()));
    gpu.device.poll(wgpu::PollType::Poll).map_err(io::Error::other)?;
    if let Ok(is_mapped) = outcome.try_recv() {
        return Ok(is_mapped);
    }
    gpu.wait()?;
    Ok(outcome.try_recv() == Ok(true))
}

pub(super) fn read(
    buffer: &wgpu::Buffer,
    offset: u64,
    length: usize,
    service: &mut Service,
) -> io::Result<()> {
    let (start, span) = (Timestamp::now(), events::CopyToSharedMemory { bytes: length }.begin());
    let slot = service.slot_mut(0, length)?;
    let mapped =
        part(buffer, offset, slot.len() as u64).and_then(|part| part.get_mapped_range().ok());
    slot.copy_from_slice(&mapped.ok_or_else(|| io::Error::other("a buffer is not mapped"))?);
    drop(span);
    service.send_pixels(start, Timestamp::now())
}

pub(super) fn copy_image(gpu: &Gpu, from: &wgpu::Texture, to: &wgpu::Texture, origin: Pair) {
    gpu.submit(|encoder| {
        encoder.copy_texture_to_texture(from.as_image_copy(), at(to, origin), from.size())
    });
}
