//! The two profilers, and the probes in script that they and the heap's mirror depend on.
//!
//! Both profilers keep a copy of boa's stack, which each probe brings up to date. The structural one
//! gives the time since the last probe to the top of that. The sampler does so only once a millisecond.
//!
//! Start reading at the probes below, then `recorder.rs`.

mod recorder;
mod sources;

use std::cell::RefCell;
use std::time::{Duration, Instant};

use boa_engine::native_function::NativeFunctionPointer;
use boa_engine::object::FunctionObjectBuilder;
use boa_engine::{Context, JsArgs, JsResult, JsValue, NativeFunction, Source};
use browserlab_instrument::{ENTER, LEAVE, PASS, Probes};
use browserlab_profile::cpu::{Function, Method};
use browserlab_profile::tiers::Tiering;
use browserlab_protocol::inspect::Answer;
use browserlab_protocol::{Config, ProfileMode};

use self::recorder::Recorder;
use self::sources::Sources;
pub(crate) use self::sources::{global_variables, parse, restore_columns};
use crate::heap;
use crate::memory::meter::{self, Account};
use crate::page::page;

/// The name that V8's profiles have for it.
pub(crate) const COLLECTOR: &str = "(garbage collector)";

pub(crate) struct Profiler {
    /// If script gets probes.
    sources: Option<RefCell<Sources>>,
    recorder: Option<RefCell<Recorder>>,
}

impl Profiler {
    pub(crate) fn new(config: &Config) -> Self {
        let (method, probes) = match config.profile_mode {
            ProfileMode::Off => (None, config.gc_mirror.then_some(Probes::Safepoints)),
            ProfileMode::Sampling => (Some(Method::Sampling), Some(Probes::Safepoints)),
            ProfileMode::Structural => (Some(Method::Structural), Some(Probes::Calls)),
        };
        Self {
            sources: probes.map(|probes| Sources::new(probes).into()),
            recorder: method.map(|method| Recorder::new(method).into()),
        }
    }
}

#[inline]
fn record<T>(action: impl FnOnce(&mut Recorder) -> T) -> Option<T> {
    let recorder = page().profiler.recorder.as_ref()?;
    let _account = Account::engine();
    Some(action(&mut recorder.borrow_mut()))
}

pub(crate) fn install(context: &mut Context) -> JsResult<()> {
    if page().profiler.sources.is_none() {
        return Ok(());
    }
    // As variables of the global scope they are no properties of `window`, so a page cannot come across them.
    for (name, probe) in [(ENTER, enter as NativeFunctionPointer), (PASS, pass), (LEAVE, leave)] {
        let function =
            FunctionObjectBuilder::new(context.realm(), NativeFunction::from_fn_ptr(probe)).build();
        let declare = format!("let {name}; (probe) => {name} = probe");
        context.eval(Source::from_bytes(&declare))?.to_object(context)?.call(
            &JsValue::undefined(),
            &[function.into()],
            context,
        )?;
    }
    sources::hide_probes(context)?;
    if page().profiler.recorder.is_some() {
        calibrate(context)?;
    }
    Ok(())
}

fn probe(arguments: &[JsValue], action: impl FnOnce(&mut Recorder)) {
    meter::refund(size_of_val(arguments));
    record(|recorder| {
        recorder.probes += 1;
        action(recorder);
    });
    heap::poll();
}

fn enter(_: &JsValue, arguments: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    if let Some((number, passed)) = arguments.split_first() {
        probe(arguments, |recorder| {
            recorder.enter(number.as_i32().unwrap_or(-1) as usize, passed, context)
        });
    }
    Ok(JsValue::undefined())
}

fn pass(_: &JsValue, arguments: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    probe(arguments, |recorder| recorder.follow(context, 0));
    Ok(arguments.get_or_undefined(0).clone())
}

fn leave(_: &JsValue, arguments: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    probe(arguments, |recorder| recorder.follow(context, 1));
    Ok(arguments.get_or_undefined(0).clone())
}

/// Measures what a probe costs on this machine, with a loop of calls run with them and without.
fn calibrate(context: &mut Context) -> JsResult<()> {
    const SCRIPT: &str = "{ const same = (x) => x; for (let i = 0; i < 2000; i++) same(i); }";
    let probed = sources::instrument(SCRIPT, "").unwrap_or_default();
    let mut least = [Duration::MAX; 2];
    for _ in 0..3 {
        restart();
        for (source, least) in [SCRIPT, &probed].into_iter().zip(&mut least) {
            let start = Instant::now();
            context.eval(Source::from_bytes(source))?;
            *least = start.elapsed().min(*least);
        }
    }
    record(|recorder| {
        recorder.probe_cost = least[1].saturating_sub(least[0]) / recorder.probes.max(1) as u32
    });
    restart();
    Ok(())
}

/// For where the stack may have changed without a probe: in a binding, and after script has returned.
#[inline]
pub(crate) fn note_stack(context: &Context) {
    record(|recorder| recorder.follow(context, 0));
}

/// Until this is dropped, time goes to something that is not script.
pub(crate) struct Aside(Option<Option<u32>>);

pub(crate) fn aside(name: &str) -> Aside {
    Aside(record(|recorder| {
        let call = recorder.outside(name);
        recorder.set_aside(Some(call))
    }))
}

impl Drop for Aside {
    fn drop(&mut self) {
        if let Some(outer) = self.0 {
            record(|recorder| recorder.set_aside(outer));
        }
    }
}

/// Sends the profile so far, if there is one.
pub(crate) fn send() {
    let instrumenting = page().profiler.sources.as_ref().map(|sources| sources.borrow().time);
    if let Some(profile) = record(|recorder| recorder.profile(instrumenting.unwrap_or_default())) {
        page().host.answer(Answer::Profile(profile.into()));
    }
}

pub(crate) fn restart() {
    record(Recorder::restart);
}

pub(crate) fn tiers() -> Option<Vec<(Function, Tiering)>> {
    record(|recorder| recorder.tiers())?
}
