//! Follows boa's stack from probe to probe, and builds the tree of calls.

use std::time::Duration;

use boa_engine::object::shape::Shape;
use boa_engine::vm::{CallFrame, CodeBlock, SourcePath};
use boa_engine::{Context, JsValue, JsVariant};
use boa_gc::Gc;
use browserlab_profile::cpu::{Call, Function, Method, Overhead, Profile, Sample};
use browserlab_profile::tiers::{Tiering, Type};
use browserlab_trace::Timestamp;
use rustc_hash::FxHashMap;

const INTERVAL: Duration = Duration::from_millis(1);
const MAX_SAMPLES: usize = 1_000_000;
const MAX_KEPT_SHAPES: usize = 10_000;
/// The model of an optimising compiler looks at no more arguments than these.
const MAX_TYPED_ARGUMENTS: usize = 4;
const ROOT: u32 = 0;
/// What V8 calls the time that the browser takes for itself.
const PROGRAM: &str = "(program)";

/// A frame of the copy of boa's stack.
#[derive(Clone, Copy)]
struct Frame {
    code: *const CodeBlock,
    function: u32,
    /// The sampler looks this up only when it takes a sample.
    call: Option<u32>,
}

struct Code {
    _held: Gc<CodeBlock>,
    function: u32,
    /// The length of its source. The top level of a script has none, and is never called.
    length: Option<u32>,
}

pub(super) struct Recorder {
    method: Method,
    functions: Vec<Function>,
    tiers: Vec<Tiering>,
    by_name: FxHashMap<Function, u32>,
    /// The code is held, so that no other can take its address. So are the shapes.
    by_code: FxHashMap<*const CodeBlock, Code>,
    shapes: FxHashMap<usize, Shape>,
    calls: Vec<Call>,
    children: FxHashMap<(u32, u32), u32>,
    samples: Vec<Sample>,
    stack: Vec<Frame>,
    aside: Option<u32>,
    start: Timestamp,
    /// All time before this has been given to some call.
    accounted: Timestamp,
    sampled_until: Timestamp,
    pub(super) probes: u64,
    pub(super) probe_cost: Duration,
}

fn code_of(frame: &CallFrame) -> *const CodeBlock {
    &raw const **frame.code_block()
}

impl Recorder {
    pub(super) fn new(method: Method) -> Self {
        let now = Timestamp::now();
        let (functions, tiers, by_name, by_code, shapes, children, samples, stack) =
            Default::default();
        let mut recorder = Self {
            method,
            functions,
            tiers,
            by_name,
            by_code,
            shapes,
            calls: vec![Call::default()],
            children,
            samples,
            stack,
            aside: None,
            start: now,
            accounted: now,
            sampled_until: now,
            probes: 0,
            probe_cost: Duration::ZERO,
        };
        recorder.function(Function::native("(root)"));
        recorder
    }

    /// Only between tasks.
    pub(super) fn restart(&mut self) {
        *self = Self { probe_cost: self.probe_cost, ..Self::new(self.method) };
    }

    /// The top frame has just been pushed.
    pub(super) fn enter(&mut self, context: &Context) {
        self.follow(context, 1);
        let Some(frame) = context.stack_trace().next() else { return };
        let caller = self.stack.last().map(|caller| caller.function as usize);
        let (function, length) = self.push(frame);
        if let (Method::Structural, Some(length)) = (self.method, length) {
            let call = self.top();
            self.calls[call as usize].count += 1;
            let is_caller_optimised =
                caller.is_some_and(|caller| self.tiers[caller].is_optimised());
            let arguments = context.running_arguments().iter().take(MAX_TYPED_ARGUMENTS);
            let types = arguments.map(|value| type_of(value, &mut self.shapes));
            self.tiers[function as usize].call(types, length, is_caller_optimised);
        }
    }

    /// Makes the copy equal to boa's stack without its top `skipped` frames.
    #[inline]
    pub(super) fn follow(&mut self, context: &Context, skipped: usize) {
        self.account();
        let mut frames = context.stack_trace().skip(skipped);
        let depth = frames.size_hint().0;
        // Mostly some frames have gone, and that is all. A generator that goes on brings one back.
        let copy = depth.checked_sub(1).and_then(|top| self.stack.get(top)).map(|frame| frame.code);
        if copy == frames.next().map(code_of) {
            self.stack.truncate(depth);
        } else {
            self.rebuild(context, skipped);
        }
    }

    #[cold]
    fn rebuild(&mut self, context: &Context, skipped: usize) {
        let mut frames = Vec::from_iter(context.stack_trace().skip(skipped));
        frames.reverse();
        let same = frames
            .iter()
            .zip(&self.stack)
            .take_while(|(frame, copy)| code_of(frame) == copy.code)
            .count();
        self.stack.truncate(same);
        for frame in &frames[same..] {
            self.push(frame);
        }
    }

    /// Returns the frame's function, and the length of its source.
    #[inline]
    fn push(&mut self, frame: &CallFrame) -> (u32, Option<u32>) {
        let known = self.by_code.get(&code_of(frame)).map(|code| (code.function, code.length));
        let (function, length) = known.unwrap_or_else(|| self.meet(frame));
        self.stack.push(Frame { code: code_of(frame), function, call: None });
        (function, length)
    }

    /// Gives the time since the last probe to what was running after that.
    #[inline]
    fn account(&mut self) {
        let now = Timestamp::now();
        match self.method {
            Method::Structural => self.spend(now - self.accounted),
            Method::Sampling => {
                while now - self.accounted >= INTERVAL {
                    self.spend(INTERVAL);
                }
            }
        }
    }

    fn spend(&mut self, time: Duration) {
        let call = self.aside.unwrap_or_else(|| self.top());
        self.calls[call as usize].exclusive += time;
        let (start, end) = (self.accounted, self.accounted + time);
        let is_same = self.method == Method::Structural
            && self.samples.last().is_some_and(|last| last.call == call);
        if self.samples.len() < MAX_SAMPLES {
            self.samples.extend((!is_same).then(|| Sample { time: start - self.start, call }));
            self.sampled_until = end;
        }
        self.accounted = end;
    }

    /// The call that stands for the whole stack.
    fn top(&mut self) -> u32 {
        let known = self.stack.iter().rposition(|frame| frame.call.is_some());
        let mut call = known.and_then(|known| self.stack[known].call).unwrap_or(ROOT);
        for depth in known.map_or(0, |known| known + 1)..self.stack.len() {
            call = self.child(call, self.stack[depth].function);
            self.stack[depth].call = Some(call);
        }
        if call == ROOT { self.outside(PROGRAM) } else { call }
    }

    fn child(&mut self, parent: u32, function: u32) -> u32 {
        *self.children.entry((parent, function)).or_insert_with(|| {
            self.calls.push(Call { parent, function, ..Call::default() });
            self.calls.len() as u32 - 1
        })
    }

    /// The call for something that is not script.
    pub(super) fn outside(&mut self, name: &str) -> u32 {
        let function = self.function(Function::native(name));
        self.child(ROOT, function)
    }

    /// Returns what was set aside before.
    pub(super) fn set_aside(&mut self, call: Option<u32>) -> Option<u32> {
        self.account();
        std::mem::replace(&mut self.aside, call)
    }

    fn function(&mut self, function: Function) -> u32 {
        *self.by_name.entry(function).or_insert_with_key(|function| {
            self.functions.push(function.clone());
            self.tiers.push(Tiering::default());
            self.functions.len() as u32 - 1
        })
    }

    #[cold]
    fn meet(&mut self, frame: &CallFrame) -> (u32, Option<u32>) {
        let code = frame.code_block();
        let function = self.function(function_of(code));
        let length = code.function_source().map(|source| source.length);
        self.by_code.insert(code_of(frame), Code { _held: code.clone(), function, length });
        (function, length)
    }

    pub(super) fn profile(&mut self) -> Profile {
        self.account();
        Profile {
            method: self.method,
            functions: self.functions.clone(),
            calls: self.calls.clone(),
            samples: self.samples.clone(),
            sampled_until: self.sampled_until - self.start,
            duration: self.accounted - self.start,
            start: Duration::from_nanos(self.start.as_nanos()),
            overhead: Overhead {
                probes: self.probes,
                running: self.probe_cost.mul_f64(self.probes as f64),
            },
        }
    }

    /// The functions to which the model has done anything, the most called first.
    pub(super) fn tiers(&self) -> Option<Vec<(Function, Tiering)>> {
        let mut tiers =
            Vec::from_iter(self.functions.iter().cloned().zip(self.tiers.iter().cloned()));
        tiers.retain(|(_, tiering)| !tiering.steps.is_empty() || tiering.inlined_calls > 0);
        tiers.sort_by_key(|(_, tiering)| std::cmp::Reverse(tiering.calls));
        (self.method == Method::Structural).then_some(tiers)
    }
}

/// The name and the place that a profile gives to `code`.
pub(crate) fn function_of(code: &CodeBlock) -> Function {
    let file = match code.path() {
        SourcePath::Path(path) => path.display().to_string(),
        _ => "eval".into(),
    };
    let name = code.display_name();
    let name = if name == "<main>" { "(top level)".into() } else { name };
    let (line, column) = code.function_source().map_or((0, 0), |at| (at.line, at.column));
    Function { name, file, line, column }
}

fn type_of(value: &JsValue, shapes: &mut FxHashMap<usize, Shape>) -> Type {
    match value.variant() {
        JsVariant::Integer32(_) => Type::Integer,
        JsVariant::Float64(number) if f64::from(number as i32) == number => Type::Integer,
        JsVariant::Float64(_) => Type::Double,
        JsVariant::String(_) => Type::String,
        JsVariant::Object(object) if object.is_callable() => Type::Function,
        JsVariant::Object(object) => {
            let Ok(object) = object.try_borrow() else { return Type::Other };
            let address = object.shape().to_addr_usize();
            if shapes.len() < MAX_KEPT_SHAPES {
                shapes.entry(address).or_insert_with(|| object.shape().clone());
            }
            Type::Object(address as u64)
        }
        _ => Type::Other,
    }
}
