//! A kernel's source, and where it is wrong.

use browserlab_protocol::gpu::compute::Fault;
use wgpu::naga::valid::{
    CallError, Capabilities, EntryPointError, FunctionError, ValidationError, Validator,
};
use wgpu::naga::{self, Span, Statement};

/// A driver would take minutes and gigabytes to compile a much larger one.
const MAX_VARIABLE_BYTES: u32 = 256 << 10;

type Error = (String, Option<Span>);

pub(super) struct Shader {
    pub(super) module: wgpu::ShaderModule,
    /// Why we have refused what wgpu would have taken. The module is empty then.
    pub(super) refusal: Option<Error>,
    source: String,
}

impl Shader {
    pub(super) fn new(device: &wgpu::Device, source: String) -> Self {
        let parsed = naga::front::wgsl::parse_str(&source).ok();
        let refusal = parsed.and_then(|module| oversized_variable(&module, &device.limits()));
        let wgsl = wgpu::ShaderSource::Wgsl(if refusal.is_some() { "" } else { &source }.into());
        let module =
            device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source: wgsl });
        Self { module, refusal, source }
    }

    pub(super) fn faults(&self) -> Vec<Fault> {
        let reported = pollster::block_on(self.module.get_compilation_info()).messages.pop();
        let error =
            reported.map(|reported| first_error(&self.source).unwrap_or((reported.message, None)));
        Vec::from_iter(error.or(self.refusal.clone()).map(|error| self.fault_at(error)))
    }

    fn fault_at(&self, (message, span): Error) -> Fault {
        let range = span.and_then(Span::to_range);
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

fn functions(module: &naga::Module) -> impl Iterator<Item = &naga::Function> {
    let entries = module.entry_points.iter().map(|entry| &entry.function);
    module.functions.iter().map(|(_, function)| function).chain(entries)
}

fn oversized_variable(module: &naga::Module, limits: &wgpu::Limits) -> Option<Error> {
    let globals = module.global_variables.iter().filter_map(|(handle, variable)| {
        let limit = match variable.space {
            naga::AddressSpace::WorkGroup => limits.max_compute_workgroup_storage_size,
            naga::AddressSpace::Private => MAX_VARIABLE_BYTES,
            _ => return None,
        };
        Some((variable.ty, limit, module.global_variables.get_span(handle)))
    });
    let locals = functions(module).map(|function| &function.local_variables).flat_map(|all| {
        all.iter().map(|(handle, variable)| (variable.ty, MAX_VARIABLE_BYTES, all.get_span(handle)))
    });
    globals.chain(locals).find_map(|(ty, limit, span)| {
        let bytes = module.types[ty].inner.try_size(module.to_ctx())?;
        (bytes > limit).then(|| {
            (format!("a variable takes {bytes} bytes, and the limit is {limit}"), Some(span))
        })
    })
}

/// For a wrong type, wgpu blames the whole function.
fn first_error(source: &str) -> Option<Error> {
    let module = match naga::front::wgsl::parse_str(source) {
        Ok(module) => module,
        Err(error) => {
            return Some((error.message().into(), error.labels().next().map(|label| label.0)));
        }
    };
    let error = Validator::new(Default::default(), Capabilities::all()).validate(&module).err()?;
    let misuse = match error.as_inner() {
        ValidationError::Function { handle, source, .. } => {
            find_misuse(&module.functions[*handle].body, source)
        }
        ValidationError::EntryPoint { name, source: EntryPointError::Function(source), .. } => {
            let entry = module.entry_points.iter().find(|entry| entry.name == *name)?;
            find_misuse(&entry.function.body, source)
        }
        _ => None,
    };
    let causes =
        std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    misuse.or(Some((causes.last()?.to_string(), error.spans().last().map(|span| span.0))))
}

/// naga points to where a value was made. This finds the statement that cannot use it.
fn find_misuse(block: &naga::Block, error: &FunctionError) -> Option<Error> {
    block.span_iter().find_map(|(statement, span)| {
        let inner: Vec<_> = match statement {
            Statement::Block(block) => vec![block],
            Statement::If { accept, reject, .. } => vec![accept, reject],
            Statement::Loop { body, continuing, .. } => vec![body, continuing],
            Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
            _ => Vec::new(),
        };
        let own = complaint(statement, error).map(|text| (text.into(), Some(*span)));
        own.or_else(|| inner.into_iter().find_map(|block| find_misuse(block, error)))
    })
}

fn complaint(statement: &Statement, error: &FunctionError) -> Option<&'static str> {
    use FunctionError::{InvalidCall, InvalidIfType, InvalidReturnType, InvalidStoreTypes};
    match (error, statement) {
        (InvalidIfType(wrong), Statement::If { condition, .. }) => {
            (wrong == condition).then_some("the condition is no bool")
        }
        (InvalidReturnType { expression, .. }, Statement::Return { value }) => {
            (expression == value).then_some("the function returns another type")
        }
        (
            InvalidStoreTypes { pointer: place, value: wrong },
            Statement::Store { pointer, value },
        ) => ((place, wrong) == (pointer, value))
            .then_some("the value is not of the variable's type"),
        (
            InvalidCall {
                function: called,
                error: CallError::ArgumentType { index, seen_expression, .. },
            },
            Statement::Call { function, arguments, .. },
        ) => (called == function && arguments.get(*index) == Some(seen_expression))
            .then_some("an argument is not of its parameter's type"),
        _ => None,
    }
}
