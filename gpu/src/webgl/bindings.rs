//! What a call's shaders read, other than vertices: uniforms, textures and uniform blocks.
//!
//! Script may change a uniform or a buffer before the pass runs, so each call's values are copied to
//! one *scratch* buffer, which is uploaded with the pass.

use std::collections::HashMap;
use std::io;
use std::ops::Range;

use browserlab_protocol::gpu::webgl::{ObjectId, Shading};

use super::buffers::{Buffers, upload};
use super::pipeline::Layouts;
use crate::device::Gpu;
use crate::missing;

/// Uniforms start at a multiple of this. No adapter wants more.
const UNIFORM_ALIGNMENT: usize = 256;

#[derive(Default)]
pub(super) struct Scratch {
    /// It also takes the vertices and indices that the CPU writes.
    pub(super) bytes: Vec<u8>,
    /// Where a range of one version of a buffer is, so that calls can share the copy.
    blocks: HashMap<(ObjectId, u64, Range<usize>), Range<usize>>,
}

/// Those of one call. The ranges are in the scratch buffer.
pub(super) struct Bindings {
    layouts: Layouts,
    uniforms: Range<usize>,
    textures: wgpu::BindGroup,
    blocks: Vec<Range<usize>>,
}

/// The scratch buffer on the GPU.
pub(super) struct Uploaded {
    pub(super) buffer: wgpu::Buffer,
    groups: HashMap<(wgpu::BindGroupLayout, Vec<Range<usize>>), wgpu::BindGroup>,
}

/// The number of a bind group as `glsl/` writes it into each shader, the group, and its offsets.
pub(super) type SetGroup<'a> = dyn FnMut(u32, &wgpu::BindGroup, &[u32]) + 'a;

impl Scratch {
    pub(super) fn add(
        &mut self,
        gpu: &Gpu,
        shading: &Shading,
        buffers: &mut Buffers,
        layouts: Layouts,
        textures: wgpu::BindGroup,
    ) -> io::Result<Bindings> {
        let uniforms = self.append(&shading.uniforms);
        let blocks = shading.blocks.iter().map(|block| self.add_block(gpu, block, buffers));
        Ok(Bindings { layouts, uniforms, textures, blocks: blocks.collect::<io::Result<_>>()? })
    }

    fn add_block(
        &mut self,
        gpu: &Gpu,
        (id, range): &(ObjectId, Range<usize>),
        buffers: &mut Buffers,
    ) -> io::Result<Range<usize>> {
        let buffer = buffers.settled(gpu, *id)?;
        let key = (*id, buffer.version, range.clone());
        if let Some(known) = self.blocks.get(&key) {
            return Ok(known.clone());
        }
        let place = self.append(buffer.bytes.get(range.clone()).ok_or_else(|| missing(id))?);
        self.blocks.insert(key, place.clone());
        Ok(place)
    }

    fn append(&mut self, uniforms: &[u8]) -> Range<usize> {
        let start = self.bytes.len().next_multiple_of(UNIFORM_ALIGNMENT);
        self.bytes.resize(start, 0);
        self.bytes.extend(uniforms);
        start..self.bytes.len()
    }

    pub(super) fn upload(&self, gpu: &Gpu) -> Uploaded {
        use wgpu::BufferUsages as Usage;
        let buffer = upload(gpu, &self.bytes, Usage::UNIFORM | Usage::VERTEX | Usage::INDEX);
        Uploaded { buffer, groups: HashMap::new() }
    }
}

impl Uploaded {
    pub(super) fn bind(&mut self, gpu: &Gpu, bindings: &Bindings, set: &mut SetGroup) {
        let Bindings { layouts, uniforms, textures, blocks } = bindings;
        // Calls with as many uniforms share a group, and each picks its own by an offset.
        let from_start = Vec::from_iter(std::iter::once(0..uniforms.len()));
        set(0, self.group(gpu, &layouts.uniforms, from_start), &[uniforms.start as u32]);
        set(1, textures, &[]);
        if let Some(layout) = &layouts.blocks {
            set(2, self.group(gpu, layout, blocks.clone()), &[]);
        }
    }

    fn group(
        &mut self,
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        ranges: Vec<Range<usize>>,
    ) -> &wgpu::BindGroup {
        let buffer = &self.buffer;
        let resource = |range: &Range<usize>| {
            let (offset, size) = (range.start as u64, wgpu::BufferSize::new(range.len() as u64));
            wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size })
        };
        let entry = self.groups.entry((layout.clone(), ranges));
        entry.or_insert_with_key(|(layout, ranges)| gpu.bind(layout, ranges.iter().map(resource)))
    }
}
