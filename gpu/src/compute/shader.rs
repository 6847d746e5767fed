//! A kernel's source, and where it is wrong.

use browserlab_protocol::gpu::compute::Fault;
use wgpu::naga;

pub(super) struct Shader {
    pub(super) module: wgpu::ShaderModule,
    source: String,
}

impl Shader {
    pub(super) fn new(device: &wgpu::Device, source: String) -> Self {
        let wgsl = wgpu::ShaderSource::Wgsl((&*source).into());
        let module =
            device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source: wgsl });
        Self { module, source }
    }

    pub(super) fn faults(&self) -> Vec<Fault> {
        let messages = pollster::block_on(self.module.get_compilation_info()).messages;
        let fault = |reported: wgpu::CompilationMessage| {
            let (message, span) = self.first_error().unwrap_or((reported.message, None));
            self.fault_at(message, span)
        };
        messages.into_iter().map(fault).collect()
    }

    /// wgpu blames the whole function for a wrong type. naga knows the expression.
    fn first_error(&self) -> Option<(String, Option<naga::Span>)> {
        let module = match naga::front::wgsl::parse_str(&self.source) {
            Ok(module) => module,
            Err(error) => {
                return Some((error.message().into(), error.labels().next().map(|label| label.0)));
            }
        };
        let mut validator =
            naga::valid::Validator::new(Default::default(), naga::valid::Capabilities::all());
        let error = validator.validate(&module).err()?;
        let causes =
            std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        Some((causes.last()?.to_string(), error.spans().last().map(|span| span.0)))
    }

    fn fault_at(&self, message: String, span: Option<naga::Span>) -> Fault {
        let range = span.and_then(naga::Span::to_range);
        let parts =
            range.and_then(|range| self.source.get(..range.start).zip(self.source.get(range)));
        let Some((before, text)) = parts else {
            return Fault { message, line_num: 0, line_pos: 0, offset: 0, length: 0 };
        };
        let units = |text: &str| text.encode_utf16().count();
        Fault {
            message,
            line_num: before.split('\n').count(),
            line_pos: before.rsplit('\n').next().map_or(0, units) + 1,
            offset: units(before),
            length: units(text),
        }
    }
}
