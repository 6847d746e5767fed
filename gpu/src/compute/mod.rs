//! Carries out WebGPU's compute commands. wgpu is WebGPU, so this is mostly translation.
//!
//! An object that wgpu refuses to make still exists, and every use of it is a further error.

mod encode;
mod objects;
mod shader;
mod transfer;

use std::collections::HashMap;
use std::io;

use browserlab_protocol::gpu::compute::{Answer, ComputeCommand, Question};
use browserlab_protocol::gpu::{Service, TextureId};

use self::objects::Objects;
use crate::device::Gpu;
use crate::missing;

/// Between two questions. A page that goes on after an error makes many that follow from it.
const MAX_KEPT_ERRORS: usize = 32;

#[derive(Default)]
pub(crate) struct Compute {
    objects: Objects,
    errors: Vec<(String, String)>,
}

impl Compute {
    /// Returns whether it submitted work.
    pub(crate) fn run(
        &mut self,
        gpu: &Gpu,
        canvases: &HashMap<TextureId, wgpu::Texture>,
        service: &mut Service,
        command: ComputeCommand,
    ) -> io::Result<bool> {
        use ComputeCommand::{Ask, CopyImage, CreateShader, Read, Submit, Write};
        let submits = matches!(command, Submit(_) | Write(..) | CopyImage(..));
        let (done, errors) = gpu.catch(|| match command {
            Submit(steps) => encode::submit(gpu, &self.objects, &steps),
            Write(id, offset, range, is_mapped) => {
                transfer::write(
                    gpu,
                    self.objects.buffer(id)?,
                    offset,
                    service.upload(range)?,
                    is_mapped,
                );
                Ok(())
            }
            Read(id, offset, length) => {
                transfer::read(self.objects.buffer(id)?, offset, length, service)
            }
            CopyImage(from, to, origin) => {
                let from = canvases.get(&from).ok_or_else(|| missing(from))?;
                transfer::copy_image(gpu, from, self.objects.texture(to)?, origin);
                Ok(())
            }
            CreateShader(id, _) => {
                self.objects.change(gpu, command)?;
                let refusal = self.objects.shader(id)?.refusal.iter();
                self.errors.extend(refusal.map(|(why, _)| ("validation".into(), why.clone())));
                Ok(())
            }
            Ask(question) => service.send_answer(self.answer(gpu, question)?),
            command => self.objects.change(gpu, command),
        });
        self.errors.extend(errors.iter().map(|error| {
            let filter = match error {
                wgpu::Error::Validation { .. } => "validation",
                wgpu::Error::OutOfMemory { .. } => "out-of-memory",
                wgpu::Error::Internal { .. } => "internal",
            };
            (filter.into(), error.to_string())
        }));
        self.errors.truncate(MAX_KEPT_ERRORS);
        done.map(|()| submits)
    }

    fn answer(&mut self, gpu: &Gpu, question: Question) -> io::Result<Answer> {
        Ok(match question {
            Question::Limits => Answer::Limits(limits(&gpu.device.limits())),
            Question::Errors => Answer::Errors(std::mem::take(&mut self.errors)),
            Question::Faults(id) => Answer::Faults(self.objects.shader(id)?.faults()),
            Question::Map(id, range, writes) => {
                Answer::Map(transfer::map(gpu, self.objects.buffer(id)?, range, writes)?)
            }
        })
    }
}

fn limits(limits: &wgpu::Limits) -> Vec<(String, u64)> {
    macro_rules! named {
        ($($name:ident = $field:ident,)*) => {
            vec![$((stringify!($name).into(), limits.$field.into())),*]
        };
    }
    named! {
        maxBindGroups = max_bind_groups,
        maxBindingsPerBindGroup = max_bindings_per_bind_group,
        maxBufferSize = max_buffer_size,
        maxComputeInvocationsPerWorkgroup = max_compute_invocations_per_workgroup,
        maxComputeWorkgroupSizeX = max_compute_workgroup_size_x,
        maxComputeWorkgroupSizeY = max_compute_workgroup_size_y,
        maxComputeWorkgroupSizeZ = max_compute_workgroup_size_z,
        maxComputeWorkgroupStorageSize = max_compute_workgroup_storage_size,
        maxComputeWorkgroupsPerDimension = max_compute_workgroups_per_dimension,
        maxDynamicStorageBuffersPerPipelineLayout = max_dynamic_storage_buffers_per_pipeline_layout,
        maxDynamicUniformBuffersPerPipelineLayout = max_dynamic_uniform_buffers_per_pipeline_layout,
        maxSampledTexturesPerShaderStage = max_sampled_textures_per_shader_stage,
        maxStorageBufferBindingSize = max_storage_buffer_binding_size,
        maxStorageBuffersPerShaderStage = max_storage_buffers_per_shader_stage,
        maxStorageTexturesPerShaderStage = max_storage_textures_per_shader_stage,
        maxTextureDimension2D = max_texture_dimension_2d,
        maxUniformBufferBindingSize = max_uniform_buffer_binding_size,
        maxUniformBuffersPerShaderStage = max_uniform_buffers_per_shader_stage,
        minStorageBufferOffsetAlignment = min_storage_buffer_offset_alignment,
        minUniformBufferOffsetAlignment = min_uniform_buffer_offset_alignment,
    }
}
