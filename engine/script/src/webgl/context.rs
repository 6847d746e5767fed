//! A context of either version: its state and its errors.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, Trace};
use browserlab_frame::canvas::{DrawingBuffer, Surface};
use browserlab_frame::gpu::Gpu;
use browserlab_protocol::gpu::webgl::GlCommand;
use browserlab_raster::PixelSize;
use browserlab_trace::Place;

use super::attributes::Attributes;
use super::binding::{Checked, Error};
use super::buffer::BufferBindings;
use super::constants as gl;
use super::feedback::Feedback;
use super::images::ImageBindings;
use super::loss::{Loss, fire};
use super::object::{Held, OwnOrBound};
use super::program::Program;
use super::query::ActiveQueries;
use super::settings::Settings;
use super::slots;
use super::vertex::{Constants, VertexArray};
use crate::canvas::{self};
use crate::dom::Node;
use crate::errors;
use crate::heap::Resident;
use crate::realm::Realm;
use crate::webidl::{self, Dictionary, Interface, Native};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Version {
    One,
    Two,
}

impl Version {
    pub(crate) const ALL: [Self; 2] = [Self::One, Self::Two];

    /// What `getContext` calls it.
    pub(crate) fn kind(self) -> &'static str {
        match self {
            Self::One => "webgl",
            Self::Two => "webgl2",
        }
    }

    pub(super) fn interface(self) -> &'static str {
        match self {
            Self::One => "WebGLRenderingContext",
            Self::Two => "WebGL2RenderingContext",
        }
    }
}

#[derive(Trace, Finalize, JsData)]
pub(super) struct Gl {
    #[unsafe_ignore_trace]
    pub(super) version: Version,
    #[unsafe_ignore_trace]
    pub(super) realm: Rc<Realm>,
    #[unsafe_ignore_trace]
    attributes: Attributes,
    /// Its element, or its `OffscreenCanvas`.
    pub(super) canvas: JsObject,
    #[unsafe_ignore_trace]
    pub(super) drawing_buffer: Rc<DrawingBuffer>,
    #[unsafe_ignore_trace]
    pub(super) origin: Origin,
    #[unsafe_ignore_trace]
    pub(super) resident: Resident,
    /// Whether it was lost to the limit, and so may come back when there is room.
    pub(super) is_evicted: bool,
    /// No other context has this number, and this one gets another when it is lost.
    pub(super) life: u64,
    #[unsafe_ignore_trace]
    pub(super) loss: Option<Loss>,
    #[unsafe_ignore_trace]
    pub(super) errors: BTreeSet<u32>,
    #[unsafe_ignore_trace]
    pub(super) settings: Settings,
    pub(super) bound: Bindings,
    pub(super) extensions: Vec<(String, JsObject)>,
}

/// What tells a context from the others, for people.
#[derive(Clone)]
pub(super) struct Origin {
    /// Counted from 1.
    pub(super) number: u32,
    /// The line that made it.
    pub(super) line: Place,
}

#[derive(Trace, Finalize, Default)]
pub(super) struct Bindings {
    pub(super) buffers: BufferBindings,
    pub(super) images: ImageBindings,
    pub(super) program: Option<Held<Program>>,
    pub(super) feedback: OwnOrBound<Feedback>,
    pub(super) queries: ActiveQueries,
    pub(super) vertices: OwnOrBound<VertexArray>,
    #[unsafe_ignore_trace]
    pub(super) constants: Constants,
}

/// `None`, after an event that says why, if there can be no context.
pub(crate) fn create(
    node: &Node,
    version: Version,
    options: &Dictionary,
    context: &mut Context,
) -> JsResult<Option<JsObject>> {
    let attributes = Attributes::read(options, context)?;
    let gpu = node.realm.agent.process.gpu().and_then(|gpu| {
        let is_refused = attributes.fail_if_major_performance_caveat && gpu.is_software();
        if is_refused { Err("the adapter runs on the CPU".into()) } else { Ok(gpu) }
    });
    let gpu = match gpu {
        Ok(gpu) => gpu,
        Err(cause) => {
            fire(&canvas::owner_of(node), "webglcontextcreationerror", &cause, context);
            return Ok(None);
        }
    };
    let (agent, size) = (&node.realm.agent, canvas::size_of(node));
    let made = &agent.webgl_slots.contexts_made;
    made.update(|count| count + 1);
    let origin =
        Origin { number: made.get(), line: errors::running_line(context).unwrap_or_default() };
    let resident = Resident::context(&agent.heap);
    agent.make_room(size.bytes());
    let drawing_buffer = Rc::new(DrawingBuffer::new(gpu, attributes.of_buffer, size));
    resident.set_external_bytes(drawing_buffer.bytes());
    canvas::attach_surface(node, Surface::of_webgl(&agent.process, size, drawing_buffer.clone()));
    let gl = Gl {
        version,
        realm: node.realm.clone(),
        attributes,
        canvas: canvas::owner_of(node),
        settings: Settings::new(drawing_buffer.size()),
        drawing_buffer,
        origin,
        resident,
        is_evicted: false,
        life: agent.webgl_slots.new_life(),
        loss: None,
        errors: BTreeSet::new(),
        bound: Bindings::default(),
        extensions: Vec::new(),
    };
    if version == Version::Two {
        super::WEBGL2.ensure(context);
    }
    let gl = Native(webidl::create(version.interface(), gl, context));
    slots::take(&gl);
    Ok(Some(gl.0.upcast()))
}

/// Call it when `canvas` has been resized, which may have given a context a new drawing buffer.
pub(crate) fn count_drawing_buffer(canvas: &Node) {
    let known = Version::ALL.into_iter().find_map(|version| canvas.known_object(version.kind()));
    if let Some(gl) = known.and_then(|gl| gl.downcast::<Gl>().ok()) {
        gl.borrow().data().count_drawing_buffer();
    }
}

pub(super) fn members(interface: Interface) -> Interface {
    let size = |gl: &Gl| if gl.is_lost() { PixelSize::new(0, 0) } else { gl.drawing_buffer.size() };
    interface
        .field("canvas", |gl: &Gl| gl.canvas.clone())
        .getter("drawingBufferWidth", move |_: &mut Context, gl: Native<Gl>| size(&gl.get()).width)
        .getter("drawingBufferHeight", move |_: &mut Context, gl: Native<Gl>| {
            size(&gl.get()).height
        })
        .method("isContextLost", |_: &mut Context, gl: Native<Gl>| gl.get().is_lost())
        .method("getContextAttributes", |context: &mut Context, gl: Native<Gl>| {
            let attributes = (!gl.get().is_lost()).then(|| gl.get().attributes);
            attributes.map(|attributes| attributes.to_object(context))
        })
        .method("getError", |_: &mut Context, gl: Native<Gl>| {
            let errors = &mut gl.get_mut().errors;
            errors
                .take(&gl::CONTEXT_LOST_WEBGL)
                .or_else(|| errors.pop_first())
                .unwrap_or(gl::NO_ERROR)
        })
}

impl Gl {
    pub(super) fn is_webgl2(&self) -> bool {
        self.version == Version::Two
    }

    pub(super) fn gpu(&self) -> &Arc<Gpu> {
        &self.drawing_buffer.gpu
    }

    /// Tells the heap what the drawing buffer takes.
    ///
    /// MODEL: a lost context counts in full until it is collected, which gives the evictions that
    /// Chromium 156 has at 256 px.
    pub(super) fn count_drawing_buffer(&self) {
        if !self.is_lost() {
            self.resident.set_external_bytes(self.drawing_buffer.bytes());
        }
    }

    pub(super) fn send(&self, command: GlCommand) {
        slots::note_flush(self);
        self.gpu().queue_webgl(command);
    }

    pub(super) fn is_lost(&self) -> bool {
        self.loss.is_some()
    }

    /// Does the work of the method `name`, unless the context is lost.
    pub(super) fn run<R>(
        &mut self,
        name: &str,
        work: impl FnOnce(&mut Self) -> Checked<R>,
    ) -> Option<R> {
        if self.is_lost() {
            return None;
        }
        work(self).map_err(|error| self.report(name, error)).ok()
    }

    pub(super) fn report(&mut self, method: &str, Error { code, why }: Error) {
        self.errors.insert(code);
        let name = gl::ALL.iter().find(|(_, value)| *value == code).map_or("", |(name, _)| name);
        self.realm.warn(format!("WebGL: {name}: {method}: {why}"));
    }
}
