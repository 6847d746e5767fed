//! The answers of `getParameter` that concern images.

use browserlab_protocol::gpu::webgl::{MAX_COLORS, SAMPLES as SAMPLES_PER_PIXEL, TextureKind};

use super::sampler::MAX_ANISOTROPY;
use super::storage::size_limits;
use super::{formats, read};
use crate::webgl::binding::{Checked, invalid_operation};
use crate::webgl::constants::*;
use crate::webgl::context::Gl;
use crate::webgl::extensions::FILTER_ANISOTROPIC;
use crate::webgl::value::Value;

/// `None` if `name` is about something else.
pub(in crate::webgl) fn parameter(gl: &Gl, name: u32) -> Option<Checked<Value>> {
    if matches!(name, IMPLEMENTATION_COLOR_READ_FORMAT | IMPLEMENTATION_COLOR_READ_TYPE) {
        return Some(read_form(gl, name));
    }
    let answer = gl.bound.images.store.parameter(name, gl.is_webgl2());
    let answer = answer.or_else(|| binding(gl, name)).or_else(|| limit(gl, name));
    answer.or_else(|| selection(gl, name).or_else(|| bits(gl, name)).map(Value::from)).map(Ok)
}

fn read_form(gl: &Gl, name: u32) -> Checked<Value> {
    let color = gl.read_target().ok().and_then(|(_, color)| color);
    let color = color
        .ok_or(invalid_operation("the framebuffer is incomplete, or has no colours to read"))?;
    let (format, kind) = read::native_form(color.format).names(gl);
    Ok(if name == IMPLEMENTATION_COLOR_READ_FORMAT { format } else { kind }.into())
}

fn binding(gl: &Gl, name: u32) -> Option<Value> {
    let (bound, unit) = (&gl.bound.images, gl.bound.images.units.current());
    Some(match name {
        ACTIVE_TEXTURE => (TEXTURE0 + bound.units.active).into(),
        FRAMEBUFFER_BINDING => (&bound.framebuffers.draw).into(),
        RENDERBUFFER_BINDING => (&bound.renderbuffer).into(),
        TEXTURE_BINDING_2D => unit.texture(TextureKind::Plane).into(),
        TEXTURE_BINDING_CUBE_MAP => unit.texture(TextureKind::Cube).into(),
        _ if !gl.is_webgl2() => return None,
        READ_FRAMEBUFFER_BINDING => (&bound.framebuffers.read).into(),
        SAMPLER_BINDING => (&unit.sampler).into(),
        TEXTURE_BINDING_3D => unit.texture(TextureKind::Volume).into(),
        TEXTURE_BINDING_2D_ARRAY => unit.texture(TextureKind::Array).into(),
        _ => return None,
    })
}

fn limit(gl: &Gl, name: u32) -> Option<Value> {
    Some(match name {
        COMPRESSED_TEXTURE_FORMATS => Value::Uints(Vec::new()),
        MAX_TEXTURE_SIZE | MAX_CUBE_MAP_TEXTURE_SIZE | MAX_RENDERBUFFER_SIZE => {
            gl.gpu().max_webgl_side().into()
        }
        MAX_TEXTURE_MAX_ANISOTROPY_EXT if gl.has(FILTER_ANISOTROPIC) => MAX_ANISOTROPY.into(),
        MAX_COLOR_ATTACHMENTS | MAX_DRAW_BUFFERS if gl.max_colors() > 1 => {
            (MAX_COLORS as u32).into()
        }
        _ if !gl.is_webgl2() => return None,
        MAX_3D_TEXTURE_SIZE => size_limits(gl, TextureKind::Volume).0.into(),
        MAX_ARRAY_TEXTURE_LAYERS => size_limits(gl, TextureKind::Array).1.into(),
        MAX_SAMPLES => SAMPLES_PER_PIXEL.into(),
        // WGSL takes a bias from -16 to just under 16.
        MAX_TEXTURE_LOD_BIAS => 15.into(),
        _ => return None,
    })
}

/// What `drawBuffers` and `readBuffer` have picked.
fn selection(gl: &Gl, name: u32) -> Option<u32> {
    let bound = &gl.bound.images.framebuffers;
    let (framebuffer, color) = match name {
        READ_BUFFER if gl.is_webgl2() => (&bound.read, bound.selection(&bound.read).read),
        DRAW_BUFFER0..=DRAW_BUFFER15 if gl.max_colors() > 1 => {
            let output = (name - DRAW_BUFFER0) as usize;
            (&bound.draw, bound.selection(&bound.draw).drawn.get(output)?.then_some(output))
        }
        _ => return None,
    };
    let name_of =
        |index: usize| if framebuffer.is_some() { COLOR_ATTACHMENT0 + index as u32 } else { BACK };
    Some(color.map_or(NONE, name_of))
}

/// Of the framebuffer for drawing. One that is incomplete has none.
fn bits(gl: &Gl, name: u32) -> Option<u32> {
    if !matches!(name, RED_BITS..=STENCIL_BITS | SAMPLE_BUFFERS | SAMPLES) {
        return None;
    }
    let Ok(surface) = gl.surface(&gl.bound.images.framebuffers.draw) else { return Some(0) };
    let (target, is_multisampled) = (surface.target, u32::from(surface.target.is_multisampled));
    let attachment = match name {
        SAMPLE_BUFFERS => return Some(is_multisampled),
        SAMPLES => return Some(is_multisampled * SAMPLES_PER_PIXEL),
        DEPTH_BITS => target.depth_stencil.filter(|_| surface.has_depth),
        STENCIL_BITS => target.depth_stencil.filter(|_| surface.has_stencil),
        _ => target.colors[0],
    };
    Some(attachment.map_or(0, |one| formats::bits(one.format)[(name - RED_BITS) as usize]))
}
