//! `clear` and `clearBuffer`, which obey the scissor and the write masks, and little other state:
//! <https://registry.khronos.org/OpenGL-Refpages/es3.0/html/glClearBuffer.xhtml>

use browserlab_protocol::gpu::webgl::{Clear, GlCommand, MAX_COLORS, SampleType};

use super::surface::DrawTarget;
use crate::webgl::binding::{
    Checked, GlMethods, invalid_enum, invalid_operation, invalid_value, require,
};
use crate::webgl::constants as gl;
use crate::webgl::context::Gl;
use crate::webgl::settings::unit;
use crate::webgl::value::{List, Number};
use crate::webidl::Interface;

/// What to set.
#[derive(Default)]
struct Values {
    color: Option<(SampleType, [f64; 4])>,
    depth: Option<f32>,
    stencil: Option<i32>,
}

pub(super) fn members(interface: Interface) -> Interface {
    interface.gl("clear", clear)
}

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    interface
        .gl("clearBufferfv", |gl: &mut Gl, buffer, index, list: List<f32>, offset| {
            clear_buffer(gl, buffer, index, SampleType::Float, &from(list, offset))
        })
        .gl("clearBufferiv", |gl: &mut Gl, buffer, index, list: List<i32>, offset| {
            clear_buffer(gl, buffer, index, SampleType::Int, &from(list, offset))
        })
        .gl("clearBufferuiv", |gl: &mut Gl, buffer, index, list: List<u32>, offset| {
            clear_buffer(gl, buffer, index, SampleType::Uint, &from(list, offset))
        })
        .gl("clearBufferfi", |gl: &mut Gl, buffer: u32, index: i32, depth: f32, stencil: i32| {
            require(buffer == gl::DEPTH_STENCIL, invalid_enum("the buffer is not DEPTH_STENCIL"))?;
            require(index == 0, invalid_value("there is no such draw buffer"))?;
            send(
                gl,
                gl.draw_target()?,
                Values { color: None, depth: Some(depth), stencil: Some(stencil) },
            )
        })
}

/// Whether it names the colours, the depths and the stencil.
pub(super) fn checked_mask(mask: u32) -> Checked<[bool; 3]> {
    let bits = [gl::COLOR_BUFFER_BIT, gl::DEPTH_BUFFER_BIT, gl::STENCIL_BUFFER_BIT];
    let is_known = mask & !bits.iter().sum::<u32>() == 0;
    require(is_known, invalid_value("the mask has a bit that names no buffer"))?;
    Ok(bits.map(|bit| mask & bit != 0))
}

fn clear(gl: &mut Gl, mask: u32) -> Checked {
    let ([color, depth, stencil], settings) = (checked_mask(mask)?, &gl.settings);
    let values = Values {
        color: color.then_some((SampleType::Float, settings.clear_color.map(f64::from))),
        depth: depth.then_some(settings.clear_depth),
        stencil: stencil.then_some(settings.clear_stencil),
    };
    send(gl, gl.draw_target()?, values)
}

/// Up to four numbers, from `offset` on.
fn from<T: Number + Into<f64>>(List(numbers): List<T>, offset: Option<u32>) -> Vec<f64> {
    numbers.into_iter().skip(offset.unwrap_or(0) as usize).take(4).map(Into::into).collect()
}

fn clear_buffer(gl: &Gl, buffer: u32, index: i32, kind: SampleType, numbers: &[f64]) -> Checked {
    let (first, none) = (numbers.first(), Values::default());
    let (values, buffers) = match (buffer, kind) {
        (gl::COLOR, _) => (
            numbers.first_chunk().map(|color| Values { color: Some((kind, *color)), ..none }),
            MAX_COLORS,
        ),
        (gl::DEPTH, SampleType::Float) => {
            (first.map(|depth| Values { depth: Some(*depth as f32), ..none }), 1)
        }
        (gl::STENCIL, SampleType::Int) => {
            (first.map(|value| Values { stencil: Some(*value as i32), ..none }), 1)
        }
        _ => return Err(invalid_enum("that buffer cannot be cleared with such numbers")),
    };
    let values = values.ok_or(invalid_value("there are too few numbers"))?;
    require((0..buffers as i32).contains(&index), invalid_value("there is no such draw buffer"))?;
    let mut surface = gl.draw_target()?;
    if buffer == gl::COLOR {
        surface.target = surface.target.with_colors(|color| color == index as usize);
    }
    send(gl, surface, values)
}

fn send(gl: &Gl, surface: DrawTarget, Values { color, depth, stencil }: Values) -> Checked {
    let (settings, target) = (&gl.settings, surface.target);
    let mut types = target.colors.iter().flatten().map(|color| color.format.sample_type());
    require(
        color.is_none_or(|(given, _)| types.all(|needed| needed == given)),
        invalid_operation("a draw buffer holds another kind of number"),
    )?;
    let is_discarded = settings.is_on(gl::RASTERIZER_DISCARD) || target.is_empty();
    let Some(scissor) = settings.scissor_on(&surface).filter(|_| !is_discarded) else {
        return Ok(());
    };
    let [front, _] = settings.stencil;
    gl.send_drawing(GlCommand::Clear(Box::new(Clear {
        target,
        scissor,
        color: color.map(|(_, color)| (color, settings.color_mask)),
        depth: depth.filter(|_| surface.has_depth && settings.depth_mask).map(unit),
        stencil: stencil
            .filter(|_| surface.has_stencil)
            .map(|value| (value as u8, front.write_mask as u8)),
    })));
    Ok(())
}
