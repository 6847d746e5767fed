//! `getExtension`: <https://registry.khronos.org/webgl/extensions/>

use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, JsValue, Trace};

use super::binding::GlMethods;
use super::constants as gl;
use super::context::Gl;
use super::loss;
use super::vertex::VertexArray;
use crate::webidl::{self, Interface, Native};

pub(super) const INSTANCED_ARRAYS: &str = "ANGLE_instanced_arrays";
pub(super) const ELEMENT_INDEX_UINT: &str = "OES_element_index_uint";
pub(super) const STANDARD_DERIVATIVES: &str = "OES_standard_derivatives";
pub(super) const VERTEX_ARRAY_OBJECT: &str = "OES_vertex_array_object";
pub(super) const LOSE_CONTEXT: &str = "WEBGL_lose_context";
const ALL: [&str; 5] =
    [INSTANCED_ARRAYS, ELEMENT_INDEX_UINT, STANDARD_DERIVATIVES, VERTEX_ARRAY_OBJECT, LOSE_CONTEXT];

#[derive(Trace, Finalize, JsData)]
pub(super) struct Extension {
    pub(super) context: JsObject<Gl>,
    /// The [`Gl::life`] in which it was asked for.
    life: u64,
}

impl Extension {
    /// Whether `this` is an extension from before its context was lost. It stays lost itself.
    pub(super) fn is_lost(this: &JsValue) -> bool {
        let extension = this.as_object().and_then(|object| object.downcast::<Self>().ok());
        extension.is_some_and(|extension| {
            let extension = extension.borrow();
            extension.data().life != extension.data().context.borrow().data().life
        })
    }
}

pub(super) fn members(interface: Interface) -> Interface {
    interface
        .gl("getSupportedExtensions", |_: &mut Gl| Ok(Some(ALL.to_vec())))
        .method("getExtension", get)
}

fn get(context: &mut Context, this: Native<Gl>, name: String) -> Option<JsObject> {
    let name =
        ALL.into_iter().find(|known| known.eq_ignore_ascii_case(&name) && !this.get().is_lost())?;
    if !this.get().has(name) {
        let extension = Extension { context: this.0.clone(), life: this.get().life };
        let object = webidl::create(name, extension, context);
        this.get_mut().extensions.push((name.into(), object.upcast()));
    }
    this.get().extensions.iter().find(|(known, _)| known == name).map(|(_, object)| object.clone())
}

impl Gl {
    /// Whether the page has asked for `extension`.
    pub(super) fn has(&self, extension: &str) -> bool {
        self.extensions.iter().any(|(name, _)| name == extension)
    }
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new(INSTANCED_ARRAYS, context)
        .constant("VERTEX_ATTRIB_ARRAY_DIVISOR_ANGLE", gl::VERTEX_ATTRIB_ARRAY_DIVISOR_ANGLE)
        .gl("drawArraysInstancedANGLE", |gl: &mut Gl, mode, range, instances| {
            gl.draw_arrays(mode, range, Some(instances))
        })
        .gl("drawElementsInstancedANGLE", |gl: &mut Gl, mode, count, kind, offset, instances| {
            gl.draw_elements(mode, count, kind, offset, Some(instances))
        })
        .gl("vertexAttribDivisorANGLE", Gl::vertex_attrib_divisor)
        .build();
    Interface::new(ELEMENT_INDEX_UINT, context).build();
    Interface::new(STANDARD_DERIVATIVES, context)
        .constant("FRAGMENT_SHADER_DERIVATIVE_HINT_OES", gl::FRAGMENT_SHADER_DERIVATIVE_HINT_OES)
        .build();
    Interface::new(VERTEX_ARRAY_OBJECT, context)
        .constant("VERTEX_ARRAY_BINDING_OES", gl::VERTEX_ARRAY_BINDING_OES)
        .gl("createVertexArrayOES", Gl::create::<VertexArray>)
        .gl("deleteVertexArrayOES", Gl::delete::<VertexArray>)
        .gl("isVertexArrayOES", Gl::is::<VertexArray>)
        .gl("bindVertexArrayOES", Gl::bind_vertex_array)
        .build();
    Interface::new(LOSE_CONTEXT, context)
        .method("loseContext", loss::lose_on_request)
        .method("restoreContext", loss::restore_on_request)
        .build();
    Ok(())
}
