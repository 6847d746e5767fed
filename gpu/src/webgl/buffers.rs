//! Buffers. Their bytes stay in this process's memory, and the GPU gets a copy when a call reads them.
//!
//! What the GPU itself puts in a buffer lands in a *staging* buffer first. Nothing waits for that
//! until the bytes are needed.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use browserlab_protocol::gpu::webgl::{ArrayLayout, ObjectId};
use browserlab_trace::events;
use wgpu::util::DeviceExt;

use crate::device::Gpu;
use crate::missing;

/// From this size on, uploading a buffer again costs more than ending a pass.
const LARGE_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(crate) struct Buffers {
    all: HashMap<ObjectId, Buffer>,
    /// The number of the pending pass.
    pass: u64,
}

#[derive(Default)]
pub(super) struct Buffer {
    pub(super) bytes: Vec<u8>,
    /// Counts the changes.
    pub(super) version: u64,
    uploaded: Option<GpuCopy>,
    /// Of arrays in it that wgpu cannot read as they are. They are made again after each change.
    pub(super) converted: HashMap<ArrayLayout, wgpu::Buffer>,
    /// The oldest first.
    fills: VecDeque<Fill>,
}

struct GpuCopy {
    buffer: wgpu::Buffer,
    /// The number of the last pass that reads it.
    pass: u64,
    /// It covers all the bytes that have changed since.
    stale: Option<Range<usize>>,
}

/// Gets the bytes of a staging buffer, and all those of the buffer that they are for.
type Apply = dyn FnOnce(&[u8], &mut [u8]);

/// A write by the GPU that has not reached [`Buffer::bytes`].
struct Fill {
    staging: wgpu::Buffer,
    /// Set when the GPU is done.
    is_mapped: Arc<OnceLock<bool>>,
    apply: Box<Apply>,
}

/// A buffer for the GPU to copy into, and then for [`Buffers::fill_later`].
pub(super) fn create_staging(gpu: &Gpu, size: u64) -> wgpu::Buffer {
    create_empty(gpu, size, wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ)
}

pub(super) fn create_empty(gpu: &Gpu, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
    gpu.device.create_buffer(&descriptor)
}

pub(super) fn upload(gpu: &Gpu, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
    gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents,
        usage,
    })
}

/// Copies `range` of `bytes` to `buffer`, widened to the whole words that wgpu wants.
fn patch(gpu: &Gpu, buffer: &wgpu::Buffer, bytes: &[u8], range: Range<usize>) {
    const WORD: usize = wgpu::COPY_BUFFER_ALIGNMENT as usize;
    let (start, end) = (range.start / WORD * WORD, range.end.next_multiple_of(WORD));
    let mut words = bytes[start..end.min(bytes.len())].to_vec();
    words.resize(end - start, 0);
    gpu.queue.write_buffer(buffer, start as u64, &words);
}

impl Buffers {
    pub(super) fn create(&mut self, id: ObjectId, length: usize) {
        self.all.insert(id, Buffer { bytes: vec![0; length], ..Buffer::default() });
    }

    pub(super) fn remove(&mut self, id: ObjectId) {
        self.all.remove(&id);
    }

    /// Waits for whatever the GPU is still writing to it.
    pub(super) fn settled(&mut self, gpu: &Gpu, id: ObjectId) -> io::Result<&mut Buffer> {
        let buffer = self.all.get_mut(&id).ok_or_else(|| missing(id))?;
        buffer.apply_finished_fills();
        if !buffer.fills.is_empty() {
            let span = events::WaitForGpu { bytes: Some(buffer.bytes.len()) }.begin();
            gpu.wait()?;
            drop(span);
            buffer.apply_finished_fills();
        }
        Ok(buffer)
    }

    /// The bytes of a [settled](Self::settled) buffer.
    pub(crate) fn bytes(&mut self, gpu: &Gpu, id: ObjectId) -> io::Result<&[u8]> {
        Ok(&self.settled(gpu, id)?.bytes)
    }

    /// Its bytes with what the GPU has written by now. `None` if it has been deleted.
    pub(crate) fn bytes_so_far(&mut self, id: ObjectId) -> Option<&[u8]> {
        self.all.get_mut(&id)?.apply_finished_fills();
        self.peek(id)
    }

    /// For reading several at once that have been settled.
    pub(super) fn peek(&self, id: ObjectId) -> Option<&[u8]> {
        Some(&self.all.get(&id)?.bytes)
    }

    pub(super) fn write(
        &mut self,
        gpu: &Gpu,
        id: ObjectId,
        offset: usize,
        bytes: &[u8],
    ) -> io::Result<()> {
        let buffer = self.settled(gpu, id)?;
        let range = offset..offset.saturating_add(bytes.len());
        buffer.bytes.get_mut(range.clone()).ok_or_else(|| missing(id))?.copy_from_slice(bytes);
        buffer.note_change(range);
        Ok(())
    }

    /// The GPU's copy, for a call of the pending pass. WebGL lets a buffer hold vertices or indices,
    /// and never both.
    pub(super) fn uploaded(
        &mut self,
        gpu: &Gpu,
        id: ObjectId,
        usage: wgpu::BufferUsages,
    ) -> io::Result<wgpu::Buffer> {
        let pass = self.pass;
        let Buffer { bytes, uploaded, .. } = self.settled(gpu, id)?;
        // Earlier calls of this pass must keep the bytes that they were made with.
        uploaded.take_if(|copy| copy.pass == pass && copy.stale.is_some());
        let copy = uploaded.get_or_insert_with(|| {
            let buffer = upload(gpu, bytes, usage | wgpu::BufferUsages::COPY_DST);
            GpuCopy { buffer, pass, stale: None }
        });
        if let Some(stale) = copy.stale.take() {
            patch(gpu, &copy.buffer, bytes, stale);
        }
        copy.pass = pass;
        Ok(copy.buffer.clone())
    }

    /// Whether the pending pass should be submitted before `id` is written, so that only the part
    /// that changes has to be uploaded.
    pub(super) fn is_large_and_in_use(&self, id: ObjectId) -> bool {
        let large = self.all.get(&id).filter(|buffer| buffer.bytes.len() >= LARGE_BYTES);
        large.and_then(|buffer| buffer.uploaded.as_ref()).is_some_and(|copy| copy.pass == self.pass)
    }

    pub(super) fn note_pass_submitted(&mut self) {
        self.pass += 1;
    }

    pub(super) fn copy(
        &mut self,
        gpu: &Gpu,
        (from, range): (ObjectId, Range<usize>),
        (to, offset): (ObjectId, usize),
    ) -> io::Result<()> {
        let bytes = self.bytes(gpu, from)?.get(range).ok_or_else(|| missing(from))?.to_vec();
        self.write(gpu, to, offset, &bytes)
    }

    /// Call it after submitting a copy into `staging`. Once the GPU has made that, and before the
    /// buffer `id` is next used, `apply` gets the bytes of both.
    pub(super) fn fill_later(
        &mut self,
        id: ObjectId,
        staging: wgpu::Buffer,
        apply: impl FnOnce(&[u8], &mut [u8]) + 'static,
    ) -> io::Result<()> {
        let buffer = self.all.get_mut(&id).ok_or_else(|| missing(id))?;
        // Otherwise a page that never reads the buffer would pile them up.
        buffer.apply_finished_fills();
        let is_mapped = Arc::new(OnceLock::new());
        let report = is_mapped.clone();
        staging.map_async(wgpu::MapMode::Read, .., move |mapped| _ = report.set(mapped.is_ok()));
        buffer.fills.push_back(Fill { staging, is_mapped, apply: Box::new(apply) });
        Ok(())
    }
}

impl Buffer {
    fn note_change(&mut self, range: Range<usize>) {
        self.version += 1;
        if let Some(GpuCopy { stale, .. }) = &mut self.uploaded {
            let known = stale.take().unwrap_or(range.clone());
            *stale = Some(known.start.min(range.start)..known.end.max(range.end));
        }
        self.converted.clear();
    }

    fn apply_finished_fills(&mut self) {
        while self.fills.front().is_some_and(|fill| fill.is_mapped.get().is_some())
            && let Some(Fill { staging, is_mapped, apply }) = self.fills.pop_front()
        {
            if is_mapped.get() == Some(&true)
                && let Ok(mapped) = staging.get_mapped_range(..)
            {
                self.note_change(0..self.bytes.len());
                apply(&mapped, &mut self.bytes);
            }
        }
    }
}
