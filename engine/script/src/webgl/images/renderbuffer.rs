//! Renderbuffers: images that can be drawn into and not sampled. Only they can be multisampled.

use boa_engine::{Finalize, Trace};
use browserlab_protocol::gpu::webgl::{ImageShape, SAMPLES};
use browserlab_raster::PixelSize;

use super::formats;
use super::framebuffer::Attached;
use super::image::{Image, checked_size};
use crate::webgl::binding::{
    AllocatingOnGpu, Checked, GlMethods, invalid_enum, invalid_operation, invalid_value, require,
    unsigned,
};
use crate::webgl::constants as gl;
use crate::webgl::context::Gl;
use crate::webgl::object::{Held, Kind};
use crate::webgl::value::Value;
use crate::webidl::{Interface, Nullable};

#[derive(Trace, Finalize, Default)]
#[boa_gc(unsafe_empty_trace)]
pub(super) struct Renderbuffer {
    pub(super) image: Option<Image>,
}

impl Kind for Renderbuffer {
    const INTERFACE: &'static str = "WebGLRenderbuffer";

    fn unbind(gl: &mut Gl, renderbuffer: &Held<Self>) {
        renderbuffer.leave(&mut gl.bound.images.renderbuffer);
        gl.detach(
            |attached| matches!(attached, Attached::Renderbuffer(held) if held == renderbuffer),
        );
    }
}

pub(super) fn members(interface: Interface) -> Interface {
    let single = |gl: &mut Gl, target: u32, format: u32, size: [i32; 2]| {
        set_storage(gl, target, 0, format, size)
    };
    interface
        .gl("createRenderbuffer", Gl::create::<Renderbuffer>)
        .gl("deleteRenderbuffer", Gl::delete::<Renderbuffer>)
        .gl("isRenderbuffer", Gl::is::<Renderbuffer>)
        .gl("bindRenderbuffer", bind)
        .method("renderbufferStorage", AllocatingOnGpu("renderbufferStorage", single))
        .gl("getRenderbufferParameter", parameter)
}

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    let name = "renderbufferStorageMultisample";
    interface
        .method(name, AllocatingOnGpu(name, set_storage))
        .gl("getInternalformatParameter", sample_counts)
}

pub(super) fn check_target(target: u32) -> Checked {
    require(target == gl::RENDERBUFFER, invalid_enum("the target is not RENDERBUFFER"))
}

fn bind(gl: &mut Gl, target: u32, renderbuffer: Nullable<Held<Renderbuffer>>) -> Checked {
    check_target(target)?;
    gl.bind(renderbuffer).map(|bound| gl.bound.images.renderbuffer = bound)
}

fn bound(gl: &Gl, target: u32) -> Checked<Held<Renderbuffer>> {
    check_target(target)?;
    gl.bound.images.renderbuffer.clone().ok_or(invalid_operation("no renderbuffer is bound"))
}

/// Any count of `samples` above 0 is rounded up to the only one that every adapter has.
fn set_storage(gl: &mut Gl, target: u32, samples: i32, name: u32, size: [i32; 2]) -> Checked {
    let (renderbuffer, size) = (bound(gl, target)?, checked_size(size)?);
    let (samples, format): (u32, _) = (unsigned(samples)?, formats::for_renderbuffer(gl, name)?);
    let fits = size.width.max(size.height) <= gl.gpu().max_webgl_side();
    require(fits, invalid_value("the size is beyond MAX_RENDERBUFFER_SIZE"))?;
    let most =
        if formats::can_multisample(format) && name != gl::DEPTH_STENCIL { SAMPLES } else { 0 };
    require(samples <= most, invalid_operation("that format cannot have so many samples"))?;
    let shape = ImageShape { is_multisampled: samples > 0, ..ImageShape::plane(size, format) };
    renderbuffer.get_mut().image = Some(Image::create(gl, shape, name != gl::DEPTH_STENCIL)?);
    Ok(())
}

fn parameter(gl: &mut Gl, target: u32, name: u32) -> Checked<Value> {
    let image = bound(gl, target)?.get().image.clone();
    let size = image.as_ref().map_or(PixelSize::new(0, 0), |image| image.extent.size);
    Ok(Value::from(match (name, image) {
        (gl::RENDERBUFFER_WIDTH, _) => size.width,
        (gl::RENDERBUFFER_HEIGHT, _) => size.height,
        (gl::RENDERBUFFER_INTERNAL_FORMAT, None) => gl::RGBA4,
        (gl::RENDERBUFFER_INTERNAL_FORMAT, Some(image)) => {
            if image.is_sized || gl.is_webgl2() {
                image.format as u32
            } else {
                gl::DEPTH_STENCIL
            }
        }
        (gl::RENDERBUFFER_RED_SIZE..=gl::RENDERBUFFER_STENCIL_SIZE, image) => {
            let channel = (name - gl::RENDERBUFFER_RED_SIZE) as usize;
            image.map_or(0, |image| formats::bits(image.format)[channel])
        }
        (gl::RENDERBUFFER_SAMPLES, image) if gl.is_webgl2() => {
            if image.is_some_and(|image| image.is_multisampled) { SAMPLES } else { 0 }
        }
        _ => return Err(invalid_enum("a renderbuffer has no such parameter")),
    }))
}

fn sample_counts(gl: &mut Gl, target: u32, format: u32, name: u32) -> Checked<Value> {
    check_target(target)?;
    let can_multisample = match format {
        // Textures with these can be drawn into.
        gl::RGB | gl::RGBA => true,
        _ => formats::can_multisample(formats::for_renderbuffer(gl, format)?),
    };
    require(name == gl::SAMPLES, invalid_enum("the only parameter is SAMPLES"))?;
    Ok(Value::Ints(can_multisample.then_some(SAMPLES as i32).into_iter().collect()))
}
