//! The state of the fixed stages: blending, depth, stencil, culling and the rest.

use std::collections::BTreeSet;

use std::cmp::Ordering;

use browserlab_protocol::gpu::webgl::{
    Blend, BlendFactor, BlendOperation, Compare, Face, StencilFace, StencilOperation, Winding,
};
use browserlab_raster::PixelSize;

use super::binding::{
    Checked, GlMethods, invalid_enum, invalid_operation, invalid_value, named, require,
};
use super::constants as gl;
use super::context::Gl;
use super::extensions::{
    BLEND_MINMAX, COLOR_BUFFER_HALF_FLOAT, STANDARD_DERIVATIVES, WEBGL_COLOR_BUFFER_FLOAT,
};
use crate::webidl::Interface;

const CAPABILITIES: [u32; 9] = [
    gl::BLEND,
    gl::CULL_FACE,
    gl::DEPTH_TEST,
    gl::DITHER,
    gl::POLYGON_OFFSET_FILL,
    gl::SAMPLE_ALPHA_TO_COVERAGE,
    gl::SAMPLE_COVERAGE,
    gl::SCISSOR_TEST,
    gl::STENCIL_TEST,
];

pub(super) struct Settings {
    enabled: BTreeSet<u32>,
    /// For the colours, and for alpha.
    pub(super) blend: [Blend; 2],
    pub(super) blend_color: [f32; 4],
    pub(super) clear_color: [f32; 4],
    pub(super) clear_depth: f32,
    pub(super) clear_stencil: i32,
    pub(super) color_mask: [bool; 4],
    pub(super) cull_face: Face,
    pub(super) front_face: Winding,
    pub(super) depth_compare: Compare,
    pub(super) depth_mask: bool,
    pub(super) depth_range: [f32; 2],
    /// For the front, and for the back.
    pub(super) stencil: [StencilSide; 2],
    pub(super) line_width: f32,
    /// The factor and the units.
    pub(super) polygon_offset: [f32; 2],
    /// The share, and whether it is inverted.
    pub(super) sample_coverage: (f32, bool),
    pub(super) scissor: [i32; 4],
    pub(super) viewport: [i32; 4],
    pub(super) mipmap_hint: u32,
    pub(super) derivative_hint: u32,
}

#[derive(Clone, Copy)]
pub(super) struct StencilSide {
    pub(super) test: StencilFace,
    pub(super) reference: i32,
    pub(super) read_mask: u32,
    pub(super) write_mask: u32,
}

impl Settings {
    pub(super) fn new(size: PixelSize) -> Self {
        let whole = [0, 0, size.width as i32, size.height as i32];
        let (source, destination) = (BlendFactor::One, BlendFactor::Zero);
        let test =
            StencilFace { compare: Compare::Always, operations: [StencilOperation::Keep; 3] };
        Self {
            enabled: [gl::DITHER].into(),
            blend: [Blend { source, destination, operation: BlendOperation::Add }; 2],
            blend_color: [0.0; 4],
            clear_color: [0.0; 4],
            clear_depth: 1.0,
            clear_stencil: 0,
            color_mask: [true; 4],
            cull_face: Face::Back,
            front_face: Winding::CounterClockwise,
            depth_compare: Compare::Less,
            depth_mask: true,
            depth_range: [0.0, 1.0],
            stencil: [StencilSide { test, reference: 0, read_mask: u32::MAX, write_mask: u32::MAX };
                2],
            line_width: 1.0,
            polygon_offset: [0.0; 2],
            sample_coverage: (1.0, false),
            scissor: whole,
            viewport: whole,
            mipmap_hint: gl::DONT_CARE,
            derivative_hint: gl::DONT_CARE,
        }
    }

    pub(super) fn is_on(&self, capability: u32) -> bool {
        self.enabled.contains(&capability)
    }
}

/// From 0 to 1. What is not a number becomes 0.
pub(super) fn unit(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

fn set<T>(slot: &mut T, value: T) -> Checked {
    *slot = value;
    Ok(())
}

pub(super) fn members(interface: Interface) -> Interface {
    const BOTH: u32 = gl::FRONT_AND_BACK;
    interface
        .gl("enable", |gl: &mut Gl, name| {
            capability(gl, name).map(|name| _ = gl.settings.enabled.insert(name))
        })
        .gl("disable", |gl: &mut Gl, name| {
            capability(gl, name).map(|name| _ = gl.settings.enabled.remove(&name))
        })
        .gl("isEnabled", |gl: &mut Gl, name| {
            capability(gl, name).map(|name| gl.settings.is_on(name))
        })
        .gl("blendColor", |gl: &mut Gl, color: [f32; 4]| {
            let has_floats = gl.has(WEBGL_COLOR_BUFFER_FLOAT) || gl.has(COLOR_BUFFER_HALF_FLOAT);
            let color = if gl.is_webgl2() || has_floats { color } else { color.map(unit) };
            set(&mut gl.settings.blend_color, color)
        })
        .gl("blendEquation", |gl: &mut Gl, both: u32| blend_equation(gl, [both; 2]))
        .gl("blendEquationSeparate", blend_equation)
        .gl("blendFunc", |gl: &mut Gl, [from, to]: [u32; 2]| blend_func(gl, [from, to, from, to]))
        .gl("blendFuncSeparate", blend_func)
        .gl("clearColor", |gl: &mut Gl, color| set(&mut gl.settings.clear_color, color))
        .gl("clearDepth", |gl: &mut Gl, depth| set(&mut gl.settings.clear_depth, unit(depth)))
        .gl("clearStencil", |gl: &mut Gl, value| set(&mut gl.settings.clear_stencil, value))
        .gl("colorMask", |gl: &mut Gl, mask| set(&mut gl.settings.color_mask, mask))
        .gl("cullFace", |gl: &mut Gl, face| set(&mut gl.settings.cull_face, named(face)?))
        .gl("frontFace", |gl: &mut Gl, winding| set(&mut gl.settings.front_face, named(winding)?))
        .gl("depthFunc", |gl: &mut Gl, compare| {
            set(&mut gl.settings.depth_compare, named(compare)?)
        })
        .gl("depthMask", |gl: &mut Gl, writes| set(&mut gl.settings.depth_mask, writes))
        .gl("depthRange", |gl: &mut Gl, range: [f32; 2]| {
            require(
                range[0].partial_cmp(&range[1]).is_none_or(Ordering::is_le),
                invalid_operation("near is beyond far"),
            )?;
            set(&mut gl.settings.depth_range, range.map(unit))
        })
        .gl("hint", hint)
        .gl("lineWidth", |gl: &mut Gl, width: f32| {
            require(width > 0.0, invalid_value("the width is not positive"))?;
            set(&mut gl.settings.line_width, width)
        })
        .gl("polygonOffset", |gl: &mut Gl, offset| set(&mut gl.settings.polygon_offset, offset))
        .gl("sampleCoverage", |gl: &mut Gl, share, inverts: bool| {
            set(&mut gl.settings.sample_coverage, (unit(share), inverts))
        })
        .gl("scissor", |gl: &mut Gl, rect| set(&mut gl.settings.scissor, rectangle(rect)?))
        .gl("viewport", |gl: &mut Gl, rect| {
            let ([x, y, width, height], most) =
                (rectangle(rect)?, gl.gpu().max_webgl_side() as i32);
            set(&mut gl.settings.viewport, [x, y, width.min(most), height.min(most)])
        })
        .gl("stencilFunc", |gl: &mut Gl, compare, reference, mask| {
            stencil_func(gl, BOTH, compare, reference, mask)
        })
        .gl("stencilFuncSeparate", stencil_func)
        .gl("stencilMask", |gl: &mut Gl, mask| stencil_mask(gl, BOTH, mask))
        .gl("stencilMaskSeparate", stencil_mask)
        .gl("stencilOp", |gl: &mut Gl, operations| stencil_op(gl, BOTH, operations))
        .gl("stencilOpSeparate", stencil_op)
}

pub(super) fn capability(gl: &Gl, name: u32) -> Checked<u32> {
    let is_known =
        CAPABILITIES.contains(&name) || (name == gl::RASTERIZER_DISCARD && gl.is_webgl2());
    require(is_known, invalid_enum("it is no capability")).map(|()| name)
}

fn rectangle(rect @ [_, _, width, height]: [i32; 4]) -> Checked<[i32; 4]> {
    require(width >= 0 && height >= 0, invalid_value("the size is negative")).map(|()| rect)
}

fn blend_equation(gl: &mut Gl, [color, alpha]: [u32; 2]) -> Checked {
    let picks = [color, alpha].iter().any(|name| [gl::MIN, gl::MAX].contains(name));
    require(
        !picks || gl.is_webgl2() || gl.has(BLEND_MINMAX),
        invalid_enum("MIN and MAX need EXT_blend_minmax"),
    )?;
    (gl.settings.blend[0].operation, gl.settings.blend[1].operation) =
        (named(color)?, named(alpha)?);
    Ok(())
}

fn blend_func(gl: &mut Gl, factors: [u32; 4]) -> Checked {
    let uses = |pair: [u32; 2]| factors[..2].iter().any(|factor| pair.contains(factor));
    let mixes = uses([gl::CONSTANT_COLOR, gl::ONE_MINUS_CONSTANT_COLOR])
        && uses([gl::CONSTANT_ALPHA, gl::ONE_MINUS_CONSTANT_ALPHA]);
    require(
        !mixes,
        invalid_operation("the constant's colour and its alpha cannot be used together"),
    )?;
    let saturates = [factors[1], factors[3]].contains(&gl::SRC_ALPHA_SATURATE);
    require(
        !saturates || gl.is_webgl2(),
        invalid_enum("SRC_ALPHA_SATURATE is only for the source"),
    )?;
    let ([a, b, c, d], [color, alpha]) = (factors.map(named), &mut gl.settings.blend);
    (color.source, color.destination, alpha.source, alpha.destination) = (a?, b?, c?, d?);
    Ok(())
}

fn hint(gl: &mut Gl, target: u32, mode: u32) -> Checked {
    require(
        [gl::DONT_CARE, gl::FASTEST, gl::NICEST].contains(&mode),
        invalid_enum("it is no hint"),
    )?;
    match target {
        gl::GENERATE_MIPMAP_HINT => set(&mut gl.settings.mipmap_hint, mode),
        gl::FRAGMENT_SHADER_DERIVATIVE_HINT if gl.is_webgl2() || gl.has(STANDARD_DERIVATIVES) => {
            set(&mut gl.settings.derivative_hint, mode)
        }
        _ => Err(invalid_enum("nothing of that name takes a hint")),
    }
}

fn change_stencil(gl: &mut Gl, face: u32, change: impl FnMut(&mut StencilSide)) -> Checked {
    let sides = match named(face)? {
        Face::Front => 0..1,
        Face::Back => 1..2,
        Face::Both => 0..2,
    };
    gl.settings.stencil[sides].iter_mut().for_each(change);
    Ok(())
}

fn stencil_func(gl: &mut Gl, face: u32, compare: u32, reference: i32, mask: u32) -> Checked {
    let compare = named(compare)?;
    change_stencil(gl, face, |side| {
        (side.test.compare, side.reference, side.read_mask) = (compare, reference, mask)
    })
}

fn stencil_mask(gl: &mut Gl, face: u32, mask: u32) -> Checked {
    change_stencil(gl, face, |side| side.write_mask = mask)
}

fn stencil_op(gl: &mut Gl, face: u32, [fail, depth_fail, pass]: [u32; 3]) -> Checked {
    let operations = [named(fail)?, named(depth_fail)?, named(pass)?];
    change_stencil(gl, face, |side| side.test.operations = operations)
}
