//! Framebuffers: what is attached to them, and which of that is drawn into and read.

use std::ops::RangeInclusive;

use boa_engine::{Finalize, Trace};
use browserlab_protocol::gpu::webgl::MAX_COLORS;

use super::renderbuffer::{self, Renderbuffer};
use super::storage::{checked_level, face_of, size_limits};
use super::surface;
use super::texture::Texture;
use crate::webgl::binding::{
    Checked, GlMethods, invalid_enum, invalid_operation, invalid_value, require, unsigned,
};
use crate::webgl::constants as gl;
use crate::webgl::context::Gl;
use crate::webgl::extensions::{DRAW_BUFFERS, RENDER_MIPMAP};
use crate::webgl::object::{Held, Kind};
use crate::webidl::{Interface, Iterable, Nullable};

/// The places of attachments, after those of the colours. Only WebGL 1 has a third.
pub(super) const DEPTH: usize = MAX_COLORS;
pub(super) const STENCIL: usize = MAX_COLORS + 1;
pub(super) const DEPTH_STENCIL: usize = MAX_COLORS + 2;
/// GL has names for this many colour attachments.
const NAMED_COLORS: u32 = 32;

#[derive(Trace, Finalize, Default)]
pub(super) struct Framebuffer {
    pub(super) attached: [Option<Attached>; DEPTH_STENCIL + 1],
    #[unsafe_ignore_trace]
    pub(super) selection: Selection,
}

/// Which colours of a framebuffer are drawn into, and which is read.
#[derive(Clone, Copy)]
pub(super) struct Selection {
    pub(super) drawn: [bool; MAX_COLORS],
    pub(super) read: Option<usize>,
}

impl Default for Selection {
    fn default() -> Self {
        Self { drawn: std::array::from_fn(|index| index == 0), read: Some(0) }
    }
}

#[derive(Trace, Finalize, Clone, PartialEq)]
pub(super) enum Attached {
    Texture(Held<Texture>, #[unsafe_ignore_trace] Place),
    Renderbuffer(Held<Renderbuffer>),
}

/// Which part of a texture is attached.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Place {
    pub(super) face: u32,
    pub(super) level: u32,
    pub(super) layer: u32,
}

/// `None` is the canvas's own framebuffer.
#[derive(Trace, Finalize, Default)]
pub(super) struct FramebufferBindings {
    pub(super) draw: Option<Held<Framebuffer>>,
    pub(super) read: Option<Held<Framebuffer>>,
    #[unsafe_ignore_trace]
    canvas_selection: Selection,
}

impl FramebufferBindings {
    pub(super) fn selection(&self, framebuffer: &Option<Held<Framebuffer>>) -> Selection {
        framebuffer.as_ref().map_or(self.canvas_selection, |bound| bound.get().selection)
    }

    fn select(
        &mut self,
        framebuffer: Option<Held<Framebuffer>>,
        change: impl FnOnce(&mut Selection),
    ) {
        match framebuffer {
            Some(framebuffer) => change(&mut framebuffer.get_mut().selection),
            None => change(&mut self.canvas_selection),
        }
    }
}

impl Kind for Framebuffer {
    const INTERFACE: &'static str = "WebGLFramebuffer";

    fn unbind(gl: &mut Gl, framebuffer: &Held<Self>) {
        framebuffer.leave(&mut gl.bound.images.framebuffers.draw);
        framebuffer.leave(&mut gl.bound.images.framebuffers.read);
    }

    fn let_go(&mut self) {
        self.attached.iter_mut().for_each(|slot| Attached::put(slot, None));
    }
}

impl Attached {
    /// As [`Held::put`] does.
    fn put(slot: &mut Option<Self>, new: Option<Self>) {
        match &new {
            Some(Self::Texture(held, _)) => held.add_user(),
            Some(Self::Renderbuffer(held)) => held.add_user(),
            None => {}
        }
        match &std::mem::replace(slot, new) {
            Some(Self::Texture(held, _)) => held.remove_user(),
            Some(Self::Renderbuffer(held)) => held.remove_user(),
            None => {}
        }
    }
}

impl Gl {
    /// Whether calls now draw into the canvas itself.
    pub(in crate::webgl) fn draws_to_canvas(&self) -> bool {
        self.bound.images.framebuffers.draw.is_none()
    }

    /// Whether one of these `levels` of `texture` is attached to the framebuffer for drawing.
    pub(super) fn draws_into(&self, texture: &Held<Texture>, levels: &RangeInclusive<u32>) -> bool {
        let Some(framebuffer) = &self.bound.images.framebuffers.draw else { return false };
        framebuffer.get().attached.iter().flatten().any(|attached| {
            matches!(attached, Attached::Texture(held, place) if held == texture && levels.contains(&place.level))
        })
    }

    /// Takes what has been deleted out of the bound framebuffers. Others keep it.
    pub(super) fn detach(&self, is_deleted: impl Fn(&Attached) -> bool) {
        let bound = &self.bound.images.framebuffers;
        for framebuffer in bound.draw.iter().chain(&bound.read) {
            for slot in &mut framebuffer.get_mut().attached {
                if slot.as_ref().is_some_and(&is_deleted) {
                    Attached::put(slot, None);
                }
            }
        }
    }

    pub(super) fn max_colors(&self) -> usize {
        if self.is_webgl2() || self.has(DRAW_BUFFERS) { MAX_COLORS } else { 1 }
    }
}

pub(super) fn members(interface: Interface) -> Interface {
    interface
        .gl("createFramebuffer", Gl::create::<Framebuffer>)
        .gl("deleteFramebuffer", Gl::delete::<Framebuffer>)
        .gl("isFramebuffer", Gl::is::<Framebuffer>)
        .gl("bindFramebuffer", bind)
        .gl("framebufferTexture2D", attach_texture)
        .gl("framebufferRenderbuffer", attach_renderbuffer)
        .method("checkFramebufferStatus", surface::status)
}

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    interface
        .gl("framebufferTextureLayer", attach_layer)
        .gl("drawBuffers", draw_buffers)
        .gl("readBuffer", read_buffer)
        .gl("invalidateFramebuffer", |gl: &mut Gl, target, points| {
            invalidate(gl, target, points, [0; 4])
        })
        .gl("invalidateSubFramebuffer", invalidate)
}

/// The framebuffer that is bound to `target`.
pub(super) fn at(gl: &Gl, target: u32) -> Checked<Option<Held<Framebuffer>>> {
    let bound = &gl.bound.images.framebuffers;
    match target {
        gl::FRAMEBUFFER => Ok(bound.draw.clone()),
        gl::DRAW_FRAMEBUFFER if gl.is_webgl2() => Ok(bound.draw.clone()),
        gl::READ_FRAMEBUFFER if gl.is_webgl2() => Ok(bound.read.clone()),
        _ => Err(invalid_enum("framebuffers have no such target")),
    }
}

fn bind(gl: &mut Gl, target: u32, framebuffer: Nullable<Held<Framebuffer>>) -> Checked {
    at(gl, target)?;
    let (framebuffer, bound) = (gl.bind(framebuffer)?, &mut gl.bound.images.framebuffers);
    if target != gl::READ_FRAMEBUFFER {
        bound.draw.clone_from(&framebuffer);
    }
    if target != gl::DRAW_FRAMEBUFFER {
        bound.read = framebuffer;
    }
    Ok(())
}

fn color_index(point: u32) -> Option<usize> {
    point
        .checked_sub(gl::COLOR_ATTACHMENT0)
        .filter(|index| *index < NAMED_COLORS)
        .map(|index| index as usize)
}

/// The places that `point` names. In WebGL 2, `DEPTH_STENCIL_ATTACHMENT` stands for two.
pub(super) fn places(gl: &Gl, point: u32) -> Checked<RangeInclusive<usize>> {
    let place = match point {
        gl::DEPTH_STENCIL_ATTACHMENT if gl.is_webgl2() => return Ok(DEPTH..=STENCIL),
        gl::DEPTH_STENCIL_ATTACHMENT => Some(DEPTH_STENCIL),
        gl::DEPTH_ATTACHMENT => Some(DEPTH),
        gl::STENCIL_ATTACHMENT => Some(STENCIL),
        _ => color_index(point).filter(|index| *index < gl.max_colors()),
    };
    place.map(|place| place..=place).ok_or(invalid_enum("there is no such attachment"))
}

/// Checks the place, and puts there what `check` then gives.
fn attach(
    gl: &Gl,
    [target, point]: [u32; 2],
    check: impl FnOnce() -> Checked<Option<Attached>>,
) -> Checked {
    let (framebuffer, places) = (at(gl, target)?, places(gl, point)?);
    let attached = check()?;
    let framebuffer = framebuffer.ok_or(invalid_operation("no framebuffer is bound"))?;
    for slot in &mut framebuffer.get_mut().attached[places] {
        Attached::put(slot, attached.clone());
    }
    Ok(())
}

fn attach_texture(
    gl: &mut Gl,
    point: [u32; 2],
    face: u32,
    Nullable(texture): Nullable<Held<Texture>>,
    level: i32,
) -> Checked {
    attach(gl, point, || {
        let (kind, face) = face_of(face, false)?;
        gl.check_usable(texture.as_ref())?;
        let has_levels = gl.is_webgl2() || gl.has(RENDER_MIPMAP);
        require(has_levels || level == 0, invalid_value("only the first level can be drawn into"))?;
        let Some(texture) = texture else { return Ok(None) };
        let place = Place { face, level: checked_level(gl, kind, level)?, layer: 0 };
        let why = "the texture has never been bound to that target";
        require(texture.get().kind == Some(kind), invalid_operation(why))?;
        Ok(Some(Attached::Texture(texture, place)))
    })
}

fn attach_layer(
    gl: &mut Gl,
    point: [u32; 2],
    Nullable(texture): Nullable<Held<Texture>>,
    level: i32,
    layer: i32,
) -> Checked {
    attach(gl, point, || {
        gl.check_usable(texture.as_ref())?;
        let Some(texture) = texture else { return Ok(None) };
        let kind = texture.get().kind.filter(|kind| kind.is_layered());
        let kind = kind.ok_or(invalid_operation("the texture is neither 3D nor an array"))?;
        let place =
            Place { face: 0, level: checked_level(gl, kind, level)?, layer: unsigned(layer)? };
        require(
            place.layer < size_limits(gl, kind).1,
            invalid_value("no texture has that many layers"),
        )?;
        Ok(Some(Attached::Texture(texture, place)))
    })
}

fn attach_renderbuffer(
    gl: &mut Gl,
    point: [u32; 2],
    target: u32,
    Nullable(held): Nullable<Held<Renderbuffer>>,
) -> Checked {
    attach(gl, point, || {
        renderbuffer::check_target(target)?;
        gl.check_usable(held.as_ref())?;
        require(
            held.as_ref().is_none_or(|held| held.get().was_bound),
            invalid_operation("the renderbuffer has never been bound"),
        )?;
        Ok(held.map(Attached::Renderbuffer))
    })
}

/// The colour that `name` picks. `BACK` is the canvas's only one.
fn selected(name: u32, is_canvas: bool) -> Checked<Option<usize>> {
    match (name, color_index(name)) {
        (gl::NONE, _) => Ok(None),
        (gl::BACK, _) if is_canvas => Ok(Some(0)),
        (_, Some(index)) if !is_canvas && index < MAX_COLORS => Ok(Some(index)),
        (gl::BACK, _) | (_, Some(_)) => {
            Err(invalid_operation("the framebuffer has no such colours"))
        }
        _ => Err(invalid_enum("it is neither NONE, BACK nor a COLOR_ATTACHMENT")),
    }
}

/// <https://registry.khronos.org/OpenGL-Refpages/es3.0/html/glDrawBuffers.xhtml>
pub(in crate::webgl) fn draw_buffers(gl: &mut Gl, Iterable(names): Iterable<u32>) -> Checked {
    let (is_canvas, mut drawn) = (gl.draws_to_canvas(), [false; MAX_COLORS]);
    require(names.len() <= MAX_COLORS, invalid_value("there are more than MAX_DRAW_BUFFERS"))?;
    require(!is_canvas || names.len() == 1, invalid_operation("the canvas has one draw buffer"))?;
    for (output, name) in names.into_iter().enumerate() {
        let color = selected(name, is_canvas)?;
        let why = "each output can go only to the attachment with its own number";
        require(color.is_none_or(|color| color == output), invalid_operation(why))?;
        drawn[output] = color.is_some();
    }
    let bound = &mut gl.bound.images.framebuffers;
    bound.select(bound.draw.clone(), |selection| selection.drawn = drawn);
    Ok(())
}

fn read_buffer(gl: &mut Gl, name: u32) -> Checked {
    let bound = &mut gl.bound.images.framebuffers;
    let read = selected(name, bound.read.is_none())?;
    bound.select(bound.read.clone(), |selection| selection.read = read);
    Ok(())
}

/// It is only a hint, and WebGL lets the pixels stay as they are.
fn invalidate(
    gl: &mut Gl,
    target: u32,
    Iterable(points): Iterable<u32>,
    [.., width, height]: [i32; 4],
) -> Checked {
    let is_canvas = at(gl, target)?.is_none();
    require(width >= 0 && height >= 0, invalid_value("the size is negative"))?;
    points.into_iter().try_for_each(|point| match point {
        gl::COLOR | gl::DEPTH | gl::STENCIL if is_canvas => Ok(()),
        _ if is_canvas => Err(invalid_enum("the canvas has only COLOR, DEPTH and STENCIL")),
        _ if color_index(point).is_some() => selected(point, false).map(drop),
        _ => places(gl, point).map(drop),
    })
}
