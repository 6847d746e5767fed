//! WebGL 1 and 2: <https://registry.khronos.org/webgl/specs/latest/1.0/> and
//! <https://registry.khronos.org/webgl/specs/latest/2.0/>
//!
//! A context keeps all of GL's state here in the renderer. It checks each call and compiles each
//! shader itself, and writes commands for the GPU process without waiting for it. Only reading
//! pixels and `finish` have to wait.
//!
//! Start reading at `context.rs`, then follow one call through `draw/mod.rs`.

mod attributes;
mod binding;
mod buffer;
mod constants;
mod context;
mod draw;
mod extensions;
mod feedback;
mod images;
mod loss;
mod object;
mod parameters;
mod program;
mod query;
mod replay;
mod settings;
mod shader;
mod slots;
mod sync;
mod uniform;
mod value;
mod vertex;

use boa_engine::{Context, JsResult};

pub(crate) use self::context::{Version, count_drawing_buffer, create};

pub(crate) use self::loss::notice_gpu_loss;
pub(crate) use self::replay::{Remote, replay};
pub(crate) use self::slots::{Slots, describe_contexts, letting_go, note_collected};
use crate::webidl::{Interface, OnFirstUse};

/// Adds a file's methods to an interface.
type Members = fn(Interface) -> Interface;

/// What both versions have.
const MEMBERS: &[Members] = &[
    context::members,
    extensions::members,
    parameters::members,
    settings::members,
    buffer::members,
    vertex::members,
    shader::members,
    program::members,
    uniform::members,
    images::members,
    draw::members,
    sync::members,
];

/// What WebGL 2 adds. A method here takes the place of one of the same name above.
const WEBGL2_MEMBERS: &[Members] = &[
    buffer::webgl2_members,
    vertex::webgl2_members,
    draw::webgl2_members,
    program::webgl2_members,
    uniform::webgl2_members,
    feedback::webgl2_members,
    query::webgl2_members,
    sync::webgl2_members,
    images::webgl2_members,
];

/// The context, and then the kinds of object that only it makes.
static WEBGL2: OnFirstUse = OnFirstUse {
    names: &[
        "WebGL2RenderingContext",
        "WebGLQuery",
        "WebGLSampler",
        "WebGLSync",
        "WebGLTransformFeedback",
        "WebGLVertexArrayObject",
    ],
    define: define_webgl2,
};

pub(crate) fn install(context: &mut Context) -> JsResult<()> {
    let interface = Interface::new(Version::One.interface(), context);
    with_members(interface, constants::ALL, MEMBERS).expose()?;
    WEBGL2.expose(context);
    object::install(context)?;
    value::install(context)
}

fn define_webgl2(context: &mut Context) {
    let interface = Interface::new(Version::Two.interface(), context);
    let interface = with_members(interface, constants::ALL, MEMBERS);
    with_members(interface, constants::WEBGL2, WEBGL2_MEMBERS)
        .signed_constant("TIMEOUT_IGNORED", constants::TIMEOUT_IGNORED)
        .build();
    for name in &WEBGL2.names[1..] {
        Interface::new(name, context).inherits("WebGLObject").build();
    }
}

fn with_members<'a>(
    interface: Interface<'a>,
    constants: &[(&'static str, u32)],
    members: &[Members],
) -> Interface<'a> {
    let interface =
        constants.iter().fold(interface, |all, &(name, value)| all.constant(name, value));
    members.iter().fold(interface, |all, members| members(all))
}
