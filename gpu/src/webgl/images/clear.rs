//! Clears that wgpu has no command for: of a part, of some channels, or in the middle of a pass.

use std::collections::HashMap;

use browserlab_protocol::gpu::webgl::{Clear, SampleType};
use browserlab_raster::PixelRect;

use super::Images;
use super::cover::{self, Writes};
use super::target::TargetFormats;
use crate::device::Gpu;
use crate::webgl::attempt;

/// When there are this many, they are all dropped.
const MAX_PIPELINES: usize = 256;

pub(super) type ClearPipelines = HashMap<(TargetFormats, Writes), wgpu::RenderPipeline>;

/// A triangle over everything. Its colour is a uniform, its depth the viewport's, and its stencil
/// value the reference.
pub(in crate::webgl) struct DrawnClear {
    pipeline: wgpu::RenderPipeline,
    color: Option<wgpu::BindGroup>,
    scissor: PixelRect,
    depth: f32,
    stencil: u8,
}

impl Images {
    pub(in crate::webgl) fn drawn_clear(&mut self, gpu: &Gpu, clear: &Clear) -> Option<DrawnClear> {
        let formats = TargetFormats::of(&clear.target);
        // The context has checked that all the colours to clear are of one type.
        let first_color = formats.colors.iter().flatten().next();
        let color = clear.color.zip(first_color.map(|format| format.sample_type()));
        let writes = Writes {
            colors: color.map_or([false; 4], |((_, mask), _)| mask),
            depth: clear.depth.is_some(),
            stencil: clear.stencil.map_or(0, |(_, mask)| mask),
        };
        if writes == Writes::default() {
            return None;
        }
        if self.clears.len() >= MAX_PIPELINES {
            self.clears.clear();
        }
        attempt(gpu, || {
            let pipeline = self.clears.entry((formats, writes)).or_insert_with(|| {
                cover::create_pipeline(gpu, &shader(&formats, writes), None, &formats, writes)
            });
            let color = color.filter(|_| writes.colors.contains(&true));
            let color = color.map(|((channels, _), sample_type)| {
                let uniforms = cover::create_uniforms(gpu, &words(channels, sample_type));
                gpu.bind(&pipeline.get_bind_group_layout(0), [uniforms.as_entire_binding()])
            });
            DrawnClear {
                pipeline: pipeline.clone(),
                color,
                scissor: clear.scissor,
                depth: clear.depth.unwrap_or(0.0),
                stencil: clear.stencil.map_or(0, |(value, _)| value),
            }
        })
    }
}

impl DrawnClear {
    pub(in crate::webgl) fn record(&self, pass: &mut wgpu::RenderPass) {
        // The viewport cuts the triangle too, since llvmpipe's scissor lets some samples through.
        let PixelRect { x, y, size } = self.scissor;
        let [x, y, width, height] = [x, y, size.width, size.height].map(|pixels| pixels as f32);
        pass.set_viewport(x, y, width, height, self.depth, self.depth);
        cover::draw(pass, &self.pipeline, self.color.as_ref(), self.scissor, self.stencil);
    }
}

fn words(channels: [f64; 4], sample_type: SampleType) -> [[u8; 4]; 4] {
    channels.map(|channel| match sample_type {
        SampleType::Int => (channel as i32).to_ne_bytes(),
        SampleType::Uint => (channel as u32).to_ne_bytes(),
        SampleType::Float | SampleType::Shadow => (channel as f32).to_ne_bytes(),
    })
}

fn shader(formats: &TargetFormats, writes: Writes) -> String {
    let first_color = formats.colors.iter().flatten().next();
    let Some(format) = first_color.filter(|_| writes.colors.contains(&true)) else {
        return "@fragment fn paint() {}".into();
    };
    let scalar = cover::scalar(format.sample_type());
    let (mut fields, mut values) = (String::new(), String::new());
    for location in (0..formats.colors.len()).filter(|at| formats.colors[*at].is_some()) {
        fields += &format!("@location({location}) color{location}: vec4<{scalar}>,");
        values += "color,";
    }
    format!(
        "@group(0) @binding(0) var<uniform> color: vec4<{scalar}>;
        struct Colors {{ {fields} }}
        @fragment fn paint() -> Colors {{ return Colors({values}); }}"
    )
}
