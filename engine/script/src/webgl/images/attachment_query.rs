//! `getFramebufferAttachmentParameter`:
//! <https://registry.khronos.org/OpenGL-Refpages/es3.0/html/glGetFramebufferAttachmentParameteriv.xhtml>

use browserlab_protocol::gpu::webgl::{Encoding, Format, TextureKind};

use super::formats;
use super::framebuffer::{self, Attached};
use crate::webgl::binding::{Checked, Error, GlMethods, invalid_enum, invalid_operation, require};
use crate::webgl::constants::*;
use crate::webgl::context::Gl;
use crate::webgl::extensions as extension;
use crate::webgl::value::Value;
use crate::webidl::Interface;

pub(super) fn members(interface: Interface) -> Interface {
    interface.gl("getFramebufferAttachmentParameter", get)
}

fn unknown() -> Error {
    invalid_enum("what is attached there has no such parameter")
}

fn get(gl: &mut Gl, target: u32, point: u32, name: u32) -> Checked<Value> {
    let framebuffer = match framebuffer::at(gl, target)? {
        None if gl.is_webgl2() => return of_canvas(gl, point, name),
        framebuffer => framebuffer,
    };
    let places = framebuffer::places(gl, point)?;
    let framebuffer = framebuffer.ok_or(invalid_operation("no framebuffer is bound"))?;
    let [attached, other] =
        [places.start(), places.end()].map(|at| framebuffer.get().attached[*at].clone());
    let is_one_object = match (&attached, &other) {
        (Some(Attached::Texture(first, _)), Some(Attached::Texture(second, _))) => first == second,
        _ => attached == other,
    };
    require(is_one_object, invalid_operation("the depths and the stencil are not one object"))?;
    let Some(attached) = attached else { return of_nothing(gl, name) };
    require(
        (point, name) != (DEPTH_STENCIL_ATTACHMENT, FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE),
        invalid_operation("the depths and the stencil have different types"),
    )?;
    Ok(match (name, &attached) {
        (FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, Attached::Texture(..)) => TEXTURE.into(),
        (FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, Attached::Renderbuffer(_)) => RENDERBUFFER.into(),
        (FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, Attached::Texture(held, _)) => {
            (&Some(held.clone())).into()
        }
        (FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, Attached::Renderbuffer(held)) => {
            (&Some(held.clone())).into()
        }
        (FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL, Attached::Texture(_, place)) => place.level.into(),
        (FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER, Attached::Texture(_, place)) if gl.is_webgl2() => {
            place.layer.into()
        }
        (FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE, Attached::Texture(held, place)) => {
            let is_cube = held.get().kind == Some(TextureKind::Cube);
            if is_cube { TEXTURE_CUBE_MAP_POSITIVE_X + place.face } else { NONE }.into()
        }
        _ => of_format(gl, attached.image().map(|image| image.format), name)?.into(),
    })
}

fn of_nothing(gl: &Gl, name: u32) -> Checked<Value> {
    match name {
        FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE => Ok(NONE.into()),
        _ if !gl.is_webgl2() => Err(unknown()),
        FRAMEBUFFER_ATTACHMENT_OBJECT_NAME => Ok(Value::Null),
        _ => Err(invalid_operation("nothing is attached there")),
    }
}

fn of_canvas(gl: &Gl, point: u32, name: u32) -> Checked<Value> {
    let attributes = gl.drawing_buffer.attributes;
    let format = match point {
        BACK => Some(attributes.color_format()),
        DEPTH => attributes.depth.then_some(Format::Depth24),
        STENCIL => attributes.stencil.then_some(Format::Stencil8),
        _ => return Err(invalid_enum("the canvas has only BACK, DEPTH and STENCIL")),
    };
    match (name, format) {
        (_, None) => of_nothing(gl, name),
        (FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, _) => Ok(FRAMEBUFFER_DEFAULT.into()),
        _ => of_format(gl, format, name).map(Value::from),
    }
}

fn of_format(gl: &Gl, format: Option<Format>, name: u32) -> Checked<u32> {
    let encoding = format.map(Format::encoding);
    let is_in_webgl1 = match name {
        FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING => gl.has(extension::SRGB),
        FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE => {
            gl.has(extension::WEBGL_COLOR_BUFFER_FLOAT)
                || gl.has(extension::COLOR_BUFFER_HALF_FLOAT)
        }
        _ => false,
    };
    require(gl.is_webgl2() || is_in_webgl1, unknown())?;
    Ok(match name {
        FRAMEBUFFER_ATTACHMENT_RED_SIZE..=FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE => {
            let channel = (name - FRAMEBUFFER_ATTACHMENT_RED_SIZE) as usize;
            format.map_or(0, |format| formats::bits(format)[channel])
        }
        FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING if encoding == Some(Encoding::Srgb) => SRGB,
        FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING => LINEAR,
        FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE => match encoding {
            None => NONE,
            Some(Encoding::Unorm | Encoding::Srgb) => UNSIGNED_NORMALIZED,
            Some(Encoding::Snorm) => SIGNED_NORMALIZED,
            Some(Encoding::Float) => FLOAT,
            Some(Encoding::Int) => INT,
            Some(Encoding::Uint) => UNSIGNED_INT,
        },
        _ => return Err(unknown()),
    })
}
