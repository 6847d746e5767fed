//! Makes the calls of a render server's client, through the very bindings that a page's script
//! calls. No script runs, and every call is checked as if it had.

mod arguments;
mod picture;

use std::sync::Arc;
use std::time::Instant;

use boa_engine::{Context, JsError, JsObject, JsResult, JsString, JsValue};
use browserlab_protocol::inspect::Answer;
use browserlab_protocol::remote::wire::{Batch, Call, Malformed, Message};
use browserlab_protocol::remote::{Hello, Replay, Replayed};
use browserlab_raster::PixelSize;

use self::arguments::{Objects, construct};
use super::binding::invalid_operation;
use super::constants as gl;
use super::context::Gl;
use super::extensions::{INSTANCED_ARRAYS, VERTEX_ARRAY_OBJECT};
use super::settings::Settings;
use crate::realm::Realm;
use crate::webidl::{self, FromJs, Namespace, Native};

/// Why a client cannot go on.
struct Fatal(String);

impl From<Malformed> for Fatal {
    fn from(malformed: Malformed) -> Self {
        Self(malformed.to_string())
    }
}

impl From<JsError> for Fatal {
    fn from(error: JsError) -> Self {
        Self(error.to_string())
    }
}

/// The context of the one client that this renderer serves.
pub(crate) struct Remote {
    canvas: JsObject,
    gl: Native<Gl>,
    size: Option<PixelSize>,
    objects: Objects,
    film: picture::Film,
}

pub(crate) fn replay(replay: &Replay, context: &mut Context) {
    let realm = Realm::of(context);
    let remote = realm.remote.take().map_or_else(|| Remote::new(replay.hello, context), Ok);
    let replayed = remote.and_then(|mut remote| {
        let replayed = remote.replay(replay, context);
        realm.remote.set(Some(remote));
        replayed
    });
    realm.browser().answer(Answer::Replayed(replayed.map(Arc::new).map_err(|Fatal(why)| why)));
}

fn invoke(
    object: &JsObject,
    method: &str,
    arguments: &[JsValue],
    context: &mut Context,
) -> JsResult<JsValue> {
    let method = object.get(JsString::from(method), context)?.to_object(context)?;
    method.call(&object.clone().into(), arguments, context)
}

/// `None` for `release`, which is the client's way to say that it has dropped an object.
fn find_method(name: &str, context: &mut Context) -> Result<Option<JsObject>, Fatal> {
    if name == "release" {
        return Ok(None);
    }
    let key = JsString::from(name);
    let mut prototypes = ["WebGLRenderingContext", INSTANCED_ARRAYS, VERTEX_ARRAY_OBJECT]
        .into_iter()
        .filter_map(|name| webidl::prototype(name, context))
        .collect::<Vec<_>>()
        .into_iter();
    let owner = prototypes.find(|one| one.has_own_property(key.clone(), context).unwrap_or(false));
    let method = owner.and_then(|owner| owner.get(key, context).ok()?.as_callable());
    let why = || format!("the render server has only WebGL 1, which has no method `{name:.60}`");
    method.map(Some).ok_or_else(|| Fatal(why()))
}

impl Remote {
    fn new(hello: Hello, context: &mut Context) -> Result<Self, Fatal> {
        let canvas = construct("OffscreenCanvas", &[1.into(), 1.into()], context)?;
        let options = Hello::ATTRIBUTES
            .iter()
            .enumerate()
            .fold(Namespace::new(context), |all, (bit, name)| {
                all.replaceable(name, hello.attributes >> bit & 1 == 1)
            });
        let arguments = [webidl::string("webgl"), options.build().into()];
        let gl = Native::from_js(&invoke(&canvas, "getContext", &arguments, context)?, context)
            .map_err(|_| Fatal("the server has no graphics adapter".into()))?;
        for extension in [INSTANCED_ARRAYS, VERTEX_ARRAY_OBJECT] {
            super::extensions::ensure_interface(extension, context);
        }
        let film = picture::Film::new(hello.background);
        Ok(Self { canvas, gl, size: None, objects: Objects::default(), film })
    }

    fn replay(&mut self, replay: &Replay, context: &mut Context) -> Result<Replayed, Fatal> {
        let (start, mut replayed, mut batches) = (Instant::now(), Replayed::default(), Vec::new());
        for bytes in &replay.batches {
            if let Message::Calls(batch) = Message::decode(bytes)? {
                batches.push(batch);
            }
        }
        let last_frame = batches.iter().rposition(|batch| batch.frame.is_some());
        for (index, batch) in batches.iter().enumerate() {
            self.resize(batch.size, context)?;
            let is_seen = Some(index) == last_frame || !self.leaves_no_trace(batch);
            self.play(batch, is_seen, &mut replayed, context)?;
            let buffer = self.gl.get().drawing_buffer.clone();
            if Some(index) == last_frame {
                self.wait_for_gpu();
                let drawn = Instant::now();
                self.film.expose(&buffer);
                replayed.readback = drawn.elapsed();
            }
            if batch.frame.is_some() {
                buffer.end_frame();
            }
        }
        self.wait_for_gpu();
        replayed.render = start.elapsed() - replayed.readback;
        replayed.errors.extend(std::mem::take(&mut self.gl.get_mut().errors));
        if self.gl.get().gpu().is_lost() {
            return Err(Fatal("its GPU process has died".into()));
        }
        let picture = replay.picture.map(|fidelity| self.film.develop(fidelity)).transpose();
        replayed.picture =
            picture.map_err(|error| Fatal(format!("the picture cannot be encoded: {error}")))?;
        replayed.encode = start.elapsed() - replayed.render - replayed.readback;
        Ok(replayed)
    }

    fn wait_for_gpu(&self) {
        let gpu = self.gl.get().gpu().clone();
        gpu.flush_webgl();
        gpu.finish();
    }

    /// Whether `batch` is a frame of which nothing is left once the next has been drawn. Leaving
    /// those out lets a server catch up with a page that draws faster than it can.
    fn leaves_no_trace(&self, batch: &Batch) -> bool {
        batch.frame.is_some()
            && !self.gl.get().drawing_buffer.attributes.preserve_drawing_buffer
            && !batch.methods.iter().any(|name| name.starts_with("copyTex"))
    }

    /// The first size is also the first viewport, as in a context that was made at that size.
    fn resize(&mut self, size: PixelSize, context: &mut Context) -> JsResult<()> {
        let last = self.size.replace(size);
        if last != Some(size) {
            self.canvas.set(JsString::from("width"), size.width, true, context)?;
            self.canvas.set(JsString::from("height"), size.height, true, context)?;
        }
        if last.is_none() {
            self.gl.get_mut().settings = Settings::new(size);
        }
        Ok(())
    }

    fn play(
        &mut self,
        batch: &Batch,
        is_seen: bool,
        replayed: &mut Replayed,
        context: &mut Context,
    ) -> Result<(), Fatal> {
        let methods = batch.methods.iter().map(|name| find_method(name, context));
        let methods = methods.collect::<Result<Vec<_>, _>>()?;
        check_memory(context)?;
        for call in batch.calls() {
            let call = call?;
            let name = batch.methods[call.method];
            let draws = name == "clear" || name.starts_with("draw");
            match &methods[call.method] {
                None => self.objects.release(&call.arguments),
                Some(_) if draws && !is_seen && self.gl.get().draws_to_canvas() => {}
                // Script would have got an exception, but has long since gone on.
                Some(method) => match self.call(method, name, &call, replayed, context) {
                    Ok(()) => check_memory(context)?,
                    Err(error) => Realm::of(context).warn(format!("WebGL: {name}: {error}")),
                },
            }
        }
        Ok(())
    }

    fn call(
        &mut self,
        method: &JsObject,
        name: &str,
        call: &Call,
        replayed: &mut Replayed,
        context: &mut Context,
    ) -> JsResult<()> {
        let Some(arguments) = self.objects.values_of(&call.arguments, context)? else {
            self.gl.get_mut().report(name, invalid_operation("the object has been deleted"));
            return Ok(());
        };
        let gl = self.gl.object();
        let result = method.call(&gl.clone().into(), &arguments, context)?;
        self.objects.keep(call.result, result);

        let (status, get_status, get_log) = match name {
            "compileShader" => (gl::COMPILE_STATUS, "getShaderParameter", "getShaderInfoLog"),
            "linkProgram" => (gl::LINK_STATUS, "getProgramParameter", "getProgramInfoLog"),
            _ => return Ok(()),
        };
        let has_worked = invoke(&gl, get_status, &[arguments[0].clone(), status.into()], context)?;
        let log = String::from_js(&invoke(&gl, get_log, &arguments, context)?, context)?;
        let failure = (!has_worked.to_boolean()).then_some(log);
        replayed.verdicts.extend(arguments::id_of(&call.arguments[0]).map(|id| (id, failure)));
        Ok(())
    }
}

/// The browser process watches what is resident, which leaves out a real GPU's own memory.
fn check_memory(context: &Context) -> Result<(), Fatal> {
    let realm = Realm::of(context);
    let quota = realm.config().limits_memory_mib;
    if realm.agent.is_external_over((quota as usize) << 20) {
        return Err(Fatal(format!("it has passed its quota of {quota} MiB of memory")));
    }
    Ok(())
}
