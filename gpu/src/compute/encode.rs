//! Replays what a page's command encoder recorded.

use std::io;

use browserlab_protocol::gpu::compute::{Pair, PassStep, Rows, Step};
use browserlab_trace::events;

use super::objects::Objects;
use crate::device::Gpu;

pub(super) fn extent([width, height]: Pair) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers: 1 }
}

pub(super) fn at(texture: &wgpu::Texture, [x, y]: Pair) -> wgpu::TexelCopyTextureInfo<'_> {
    wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..texture.as_image_copy() }
}

pub(super) fn submit(gpu: &Gpu, objects: &Objects, steps: &[Step]) -> io::Result<()> {
    let _span = events::SubmitCompute { steps: steps.len() }.begin();
    gpu.submit(|encoder| steps.iter().try_for_each(|step| encode(encoder, objects, step)))
}

fn encode(encoder: &mut wgpu::CommandEncoder, objects: &Objects, step: &Step) -> io::Result<()> {
    let rows = |(id, offset, bytes_per_row): Rows| {
        let layout = wgpu::TexelCopyBufferLayout { offset, bytes_per_row, rows_per_image: None };
        objects.buffer(id).map(|buffer| wgpu::TexelCopyBufferInfo { buffer, layout })
    };
    match *step {
        Step::Pass(ref steps) => {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            steps.iter().try_for_each(|step| encode_in_pass(&mut pass, objects, step))?;
        }
        Step::CopyBuffer(from, start, to, place, length) => {
            encoder.copy_buffer_to_buffer(
                objects.buffer(from)?,
                start,
                objects.buffer(to)?,
                place,
                length,
            );
        }
        Step::ClearBuffer(id, offset, length) => {
            encoder.clear_buffer(objects.buffer(id)?, offset, length)
        }
        Step::TextureToBuffer(from, origin, to, size) => {
            encoder.copy_texture_to_buffer(
                at(objects.texture(from)?, origin),
                rows(to)?,
                extent(size),
            );
        }
        Step::BufferToTexture(from, to, origin, size) => {
            encoder.copy_buffer_to_texture(
                rows(from)?,
                at(objects.texture(to)?, origin),
                extent(size),
            );
        }
    }
    Ok(())
}

fn encode_in_pass(
    pass: &mut wgpu::ComputePass,
    objects: &Objects,
    step: &PassStep,
) -> io::Result<()> {
    match *step {
        PassStep::Pipeline(id) => pass.set_pipeline(objects.pipeline(id)?),
        PassStep::Group(index, id, ref offsets) => {
            pass.set_bind_group(index, id.map(|id| objects.group(id)).transpose()?, offsets);
        }
        PassStep::Dispatch([x, y, z]) => pass.dispatch_workgroups(x, y, z),
        PassStep::DispatchIndirect(id, offset) => {
            pass.dispatch_workgroups_indirect(objects.buffer(id)?, offset)
        }
    }
    Ok(())
}
