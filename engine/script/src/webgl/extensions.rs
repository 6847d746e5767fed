//! `getExtension`: <https://registry.khronos.org/webgl/extensions/>

use boa_engine::{Context, Finalize, JsData, JsObject, JsValue, Trace};

use super::binding::GlMethods;
use super::constants as gl;
use super::context::{Gl, Version};
use super::loss;
use super::vertex::VertexArray;
use crate::webidl::{self, Interface, Native};

pub(super) const INSTANCED_ARRAYS: &str = "ANGLE_instanced_arrays";
pub(super) const ELEMENT_INDEX_UINT: &str = "OES_element_index_uint";
pub(super) const STANDARD_DERIVATIVES: &str = "OES_standard_derivatives";
pub(super) const VERTEX_ARRAY_OBJECT: &str = "OES_vertex_array_object";
pub(super) const LOSE_CONTEXT: &str = "WEBGL_lose_context";
pub(super) const BLEND_MINMAX: &str = "EXT_blend_minmax";
pub(super) const COLOR_BUFFER_FLOAT: &str = "EXT_color_buffer_float";
pub(super) const COLOR_BUFFER_HALF_FLOAT: &str = "EXT_color_buffer_half_float";
pub(super) const FLOAT_BLEND: &str = "EXT_float_blend";
pub(super) const FRAG_DEPTH: &str = "EXT_frag_depth";
pub(super) const SRGB: &str = "EXT_sRGB";
pub(super) const SHADER_TEXTURE_LOD: &str = "EXT_shader_texture_lod";
pub(super) const FILTER_ANISOTROPIC: &str = "EXT_texture_filter_anisotropic";
pub(super) const RENDER_MIPMAP: &str = "OES_fbo_render_mipmap";
pub(super) const TEXTURE_FLOAT: &str = "OES_texture_float";
pub(super) const TEXTURE_FLOAT_LINEAR: &str = "OES_texture_float_linear";
pub(super) const TEXTURE_HALF_FLOAT: &str = "OES_texture_half_float";
pub(super) const TEXTURE_HALF_FLOAT_LINEAR: &str = "OES_texture_half_float_linear";
pub(super) const WEBGL_COLOR_BUFFER_FLOAT: &str = "WEBGL_color_buffer_float";
pub(super) const DEPTH_TEXTURE: &str = "WEBGL_depth_texture";
pub(super) const DRAW_BUFFERS: &str = "WEBGL_draw_buffers";

/// Each with the only version that has it, if the other lacks it or needs no extension for it.
const ALL: [(&str, Option<Version>); 21] = [
    (INSTANCED_ARRAYS, Some(Version::One)),
    (BLEND_MINMAX, Some(Version::One)),
    (COLOR_BUFFER_FLOAT, Some(Version::Two)),
    (COLOR_BUFFER_HALF_FLOAT, None),
    (FLOAT_BLEND, None),
    (FRAG_DEPTH, Some(Version::One)),
    (SRGB, Some(Version::One)),
    (SHADER_TEXTURE_LOD, Some(Version::One)),
    (FILTER_ANISOTROPIC, None),
    (ELEMENT_INDEX_UINT, Some(Version::One)),
    (RENDER_MIPMAP, Some(Version::One)),
    (STANDARD_DERIVATIVES, Some(Version::One)),
    (TEXTURE_FLOAT, Some(Version::One)),
    (TEXTURE_FLOAT_LINEAR, None),
    (TEXTURE_HALF_FLOAT, Some(Version::One)),
    (TEXTURE_HALF_FLOAT_LINEAR, Some(Version::One)),
    (VERTEX_ARRAY_OBJECT, Some(Version::One)),
    (WEBGL_COLOR_BUFFER_FLOAT, Some(Version::One)),
    (DEPTH_TEXTURE, Some(Version::One)),
    (DRAW_BUFFERS, Some(Version::One)),
    (LOSE_CONTEXT, None),
];

/// Asking for the first also turns on the second, which came later.
const IMPLIED: [(&str, &str); 4] = [
    (TEXTURE_FLOAT, WEBGL_COLOR_BUFFER_FLOAT),
    (TEXTURE_HALF_FLOAT, COLOR_BUFFER_HALF_FLOAT),
    (WEBGL_COLOR_BUFFER_FLOAT, FLOAT_BLEND),
    (COLOR_BUFFER_FLOAT, FLOAT_BLEND),
];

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
        .gl("getSupportedExtensions", |gl: &mut Gl| Ok(Some(Vec::from_iter(supported(gl)))))
        .method("getExtension", get)
}

fn supported(gl: &Gl) -> impl Iterator<Item = &'static str> + use<> {
    let (version, adapter) = (gl.version, gl.gpu().webgl_capabilities());
    let of_version =
        ALL.into_iter().filter(move |(_, only)| only.is_none_or(|only| only == version));
    of_version.map(|(name, _)| name).filter(move |name| match *name {
        COLOR_BUFFER_HALF_FLOAT => adapter.renders_float16,
        COLOR_BUFFER_FLOAT | WEBGL_COLOR_BUFFER_FLOAT => adapter.renders_float32,
        FLOAT_BLEND => adapter.renders_float32 && adapter.blends_float32,
        TEXTURE_FLOAT_LINEAR => adapter.filters_float32,
        FILTER_ANISOTROPIC => adapter.has_anisotropy,
        _ => true,
    })
}

fn get(context: &mut Context, this: Native<Gl>, name: String) -> Option<JsObject> {
    let mut known = supported(&this.get());
    let name = known.find(|known| known.eq_ignore_ascii_case(&name) && !this.get().is_lost())?;
    if !this.get().has(name) {
        ensure_interface(name, context);
        let extension = Extension { context: this.0.clone(), life: this.get().life };
        let object = webidl::create(name, extension, context);
        this.get_mut().extensions.push((name.into(), object.upcast()));
        for (_, implied) in IMPLIED.into_iter().filter(|(first, _)| *first == name) {
            get(context, Native(this.0.clone()), implied.into());
        }
    }
    this.get().extensions.iter().find(|(known, _)| known == name).map(|(_, object)| object.clone())
}

impl Gl {
    /// Whether the page has asked for `extension`.
    pub(super) fn has(&self, extension: &str) -> bool {
        self.extensions.iter().any(|(name, _)| name == extension)
    }
}

/// Defines the interface of the extension `name`, when it is first needed.
pub(super) fn ensure_interface(name: &'static str, context: &mut Context) {
    if webidl::prototype(name, context).is_some() {
        return;
    }
    let interface = Interface::new(name, context);
    let interface =
        constants(name).iter().fold(interface, |all, &(name, value)| all.constant(name, value));
    let interface = match name {
        INSTANCED_ARRAYS => interface
            .gl("drawArraysInstancedANGLE", |gl: &mut Gl, mode, range, instances| {
                gl.draw_arrays(mode, range, Some(instances))
            })
            .gl(
                "drawElementsInstancedANGLE",
                |gl: &mut Gl, mode, count, kind, offset, instances| {
                    gl.draw_elements(mode, count, kind, offset, Some(instances))
                },
            )
            .gl("vertexAttribDivisorANGLE", Gl::vertex_attrib_divisor),
        VERTEX_ARRAY_OBJECT => interface
            .gl("createVertexArrayOES", Gl::create::<VertexArray>)
            .gl("deleteVertexArrayOES", Gl::delete::<VertexArray>)
            .gl("isVertexArrayOES", Gl::is::<VertexArray>)
            .gl("bindVertexArrayOES", Gl::bind_vertex_array),
        DRAW_BUFFERS => interface.gl("drawBuffersWEBGL", super::images::draw_buffers),
        LOSE_CONTEXT => interface
            .method("loseContext", loss::lose_on_request)
            .method("restoreContext", loss::restore_on_request),
        _ => interface,
    };
    interface.build();
}

/// An extension's name for a number is WebGL 2's with a suffix.
macro_rules! with_suffix {
    ($suffix:literal: $($name:ident)*) => {
        &[$((concat!(stringify!($name), $suffix), gl::$name)),*]
    };
}

fn constants(extension: &str) -> &'static [(&'static str, u32)] {
    match extension {
        INSTANCED_ARRAYS => with_suffix!("": VERTEX_ATTRIB_ARRAY_DIVISOR_ANGLE),
        STANDARD_DERIVATIVES => with_suffix!("": FRAGMENT_SHADER_DERIVATIVE_HINT_OES),
        VERTEX_ARRAY_OBJECT => with_suffix!("": VERTEX_ARRAY_BINDING_OES),
        BLEND_MINMAX => with_suffix!("_EXT": MIN MAX),
        COLOR_BUFFER_HALF_FLOAT => {
            with_suffix!("_EXT": RGBA16F RGB16F FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE UNSIGNED_NORMALIZED)
        }
        WEBGL_COLOR_BUFFER_FLOAT => {
            with_suffix!("_EXT": RGBA32F FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE UNSIGNED_NORMALIZED)
        }
        SRGB => {
            with_suffix!("_EXT": SRGB SRGB_ALPHA SRGB8_ALPHA8 FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING)
        }
        FILTER_ANISOTROPIC => {
            with_suffix!("": TEXTURE_MAX_ANISOTROPY_EXT MAX_TEXTURE_MAX_ANISOTROPY_EXT)
        }
        TEXTURE_HALF_FLOAT => with_suffix!("": HALF_FLOAT_OES),
        DEPTH_TEXTURE => with_suffix!("_WEBGL": UNSIGNED_INT_24_8),
        DRAW_BUFFERS => with_suffix!("_WEBGL": MAX_COLOR_ATTACHMENTS MAX_DRAW_BUFFERS
            COLOR_ATTACHMENT0 COLOR_ATTACHMENT1 COLOR_ATTACHMENT2 COLOR_ATTACHMENT3
            COLOR_ATTACHMENT4 COLOR_ATTACHMENT5 COLOR_ATTACHMENT6 COLOR_ATTACHMENT7
            COLOR_ATTACHMENT8 COLOR_ATTACHMENT9 COLOR_ATTACHMENT10 COLOR_ATTACHMENT11
            COLOR_ATTACHMENT12 COLOR_ATTACHMENT13 COLOR_ATTACHMENT14 COLOR_ATTACHMENT15
            DRAW_BUFFER0 DRAW_BUFFER1 DRAW_BUFFER2 DRAW_BUFFER3 DRAW_BUFFER4 DRAW_BUFFER5
            DRAW_BUFFER6 DRAW_BUFFER7 DRAW_BUFFER8 DRAW_BUFFER9 DRAW_BUFFER10 DRAW_BUFFER11
            DRAW_BUFFER12 DRAW_BUFFER13 DRAW_BUFFER14 DRAW_BUFFER15
        ),
        _ => &[],
    }
}
