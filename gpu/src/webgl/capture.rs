//! Transform feedback. wgpu has none, so the vertex shader also runs as a compute shader, which reads
//! vertices that the CPU has gathered and writes their varyings.

use std::io;

use browserlab_protocol::gpu::webgl::{Capture, CaptureOutput};
use browserlab_trace::events;
use wgpu::BufferUsages as Usage;

use super::bindings::{Bindings, Scratch};
use super::buffers::{create_empty, create_staging, upload};
use super::{WebGl, attempt, vertices};
use crate::device::Gpu;

/// These two are as `glsl/` writes them into the shader.
const STORAGE_GROUP: u32 = 3;
const WORKGROUP_VERTICES: u64 = 64;
/// The most workgroups along one axis that every adapter allows.
const MAX_WORKGROUPS: u64 = 65_535;

impl WebGl {
    pub(super) fn capture(&mut self, gpu: &Gpu, capture: Capture) -> io::Result<()> {
        let Capture { mut shading, outputs } = capture;

        // 1. Gather the vertices, in GL's own order.
        shading.geometry.has_flat_varyings = false;
        let gathered = vertices::for_capture(gpu, &shading.geometry, &mut self.buffers)?;
        let Some((input, count)) = gathered else { return Ok(()) };
        let _span = events::CaptureVaryings { vertices: count }.begin();

        // 2. Find the pipeline, and bind what it reads.
        let Some(textures) = self.images.bind(gpu, &shading.textures)? else { return Ok(()) };
        let (program, mut scratch) = (self.pipelines.program(shading.program)?, Scratch::default());
        let Some(pipeline) = program.for_capture(gpu, &textures.layout) else { return Ok(()) };
        let layouts = program.layouts.clone();
        let bindings = scratch.add(gpu, &shading, &mut self.buffers, layouts, textures.group)?;

        // 3. Run it, with a copy of all the varyings for each buffer that gets some of them.
        let vertex_bytes: usize = outputs.iter().map(|output| output.stride).sum();
        let bytes = count * vertex_bytes as u64;
        let stagings = attempt(gpu, || {
            let varyings = shade(gpu, &pipeline, (&scratch, &bindings), &input, count, bytes);
            let stagings = Vec::from_iter(outputs.iter().map(|_| create_staging(gpu, bytes)));
            gpu.submit(|encoder| {
                for staging in &stagings {
                    encoder.copy_buffer_to_buffer(&varyings, 0, staging, 0, bytes);
                }
            });
            stagings
        });

        // 4. When the GPU is done, each buffer takes its part of each vertex.
        let mut start = 0;
        for (CaptureOutput { buffer, offset, stride }, staging) in
            outputs.into_iter().zip(stagings.unwrap_or_default())
        {
            self.buffers.fill_later(buffer, staging, move |varyings, bytes| {
                let places = bytes.get_mut(offset..).unwrap_or_default().chunks_exact_mut(stride);
                for (place, vertex) in places.zip(varyings.chunks_exact(vertex_bytes)) {
                    place.copy_from_slice(&vertex[start..start + stride]);
                }
            })?;
            start += stride;
        }
        Ok(())
    }
}

/// Returns the buffer that gets the `bytes` of the varyings of `count` vertices.
fn shade(
    gpu: &Gpu,
    pipeline: &wgpu::ComputePipeline,
    (scratch, bindings): (&Scratch, &Bindings),
    input: &[u8],
    count: u64,
    bytes: u64,
) -> wgpu::Buffer {
    let input = upload(gpu, input, Usage::STORAGE);
    let varyings = create_empty(gpu, bytes, Usage::STORAGE | Usage::COPY_SRC);
    let storage = gpu.bind(
        &pipeline.get_bind_group_layout(STORAGE_GROUP),
        [input.as_entire_binding(), varyings.as_entire_binding()],
    );
    let (mut uploaded, workgroups) = (scratch.upload(gpu), count.div_ceil(WORKGROUP_VERTICES));
    gpu.submit(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        uploaded.bind(gpu, bindings, &mut |number, group, offsets| {
            pass.set_bind_group(number, group, offsets);
        });
        pass.set_bind_group(STORAGE_GROUP, &storage, &[]);
        let (across, down) = (workgroups.min(MAX_WORKGROUPS), workgroups.div_ceil(MAX_WORKGROUPS));
        pass.dispatch_workgroups(across as u32, down as u32, 1);
    });
    varyings
}
