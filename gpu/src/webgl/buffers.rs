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

#[derive(Default)]
pub(crate) struct Buffers(HashMap<ObjectId, Buffer>);

#[derive(Default)]
pub(super) struct Buffer {
    pub(super) bytes: Vec<u8>,
    /// Counts the changes.
    pub(super) version: u64,
    /// Made again after each change, so that calls which are still waiting keep their own.
    uploaded: Option<wgpu::Buffer>,
    /// The same for arrays in it that wgpu cannot read as they are.
    pub(super) converted: HashMap<ArrayLayout, wgpu::Buffer>,
    /// The oldest first.
    fills: VecDeque<Fill>,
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

impl Buffers {
    pub(super) fn create(&mut self, id: ObjectId, length: usize) {
        self.0.insert(id, Buffer { bytes: vec![0; length], ..Buffer::default() });
    }

    pub(super) fn remove(&mut self, id: ObjectId) {
        self.0.remove(&id);
    }

    /// Waits for whatever the GPU is still writing to it.
    pub(super) fn settled(&mut self, gpu: &Gpu, id: ObjectId) -> io::Result<&mut Buffer> {
        let buffer = self.0.get_mut(&id).ok_or_else(|| missing(id))?;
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
        self.0.get_mut(&id)?.apply_finished_fills();
        self.peek(id)
    }

    /// For reading several at once that have been settled.
    pub(super) fn peek(&self, id: ObjectId) -> Option<&[u8]> {
        Some(&self.0.get(&id)?.bytes)
    }

    pub(super) fn write(
        &mut self,
        gpu: &Gpu,
        id: ObjectId,
        offset: usize,
        bytes: &[u8],
    ) -> io::Result<()> {
        let buffer = self.settled(gpu, id)?;
        buffer.note_change();
        let part = buffer.bytes.get_mut(offset..offset.saturating_add(bytes.len()));
        part.ok_or_else(|| missing(id))?.copy_from_slice(bytes);
        Ok(())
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
        let buffer = self.0.get_mut(&id).ok_or_else(|| missing(id))?;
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
    /// WebGL lets a buffer hold vertices or indices, and never both.
    pub(super) fn uploaded(&mut self, gpu: &Gpu, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.uploaded.get_or_insert_with(|| upload(gpu, &self.bytes, usage)).clone()
    }

    fn note_change(&mut self) {
        self.version += 1;
        self.uploaded = None;
        self.converted.clear();
    }

    fn apply_finished_fills(&mut self) {
        while self.fills.front().is_some_and(|fill| fill.is_mapped.get().is_some())
            && let Some(Fill { staging, is_mapped, apply }) = self.fills.pop_front()
        {
            if is_mapped.get() == Some(&true)
                && let Ok(mapped) = staging.get_mapped_range(..)
            {
                self.note_change();
                apply(&mapped, &mut self.bytes);
            }
        }
    }
}
