//! `getParameter`. Every answer is known here, so none waits for the GPU process.

use browserlab_glsl::limits;

use super::binding::{Checked, GlMethods, invalid_enum};
use super::constants::*;
use super::context::Gl;
use super::extensions::{STANDARD_DERIVATIVES, VERTEX_ARRAY_OBJECT};
use super::settings::{Settings, capability};
use super::value::Value;
use crate::webidl::Interface;

pub(super) fn members(interface: Interface) -> Interface {
    interface.gl("getParameter", get)
}

fn get(gl: &mut Gl, name: u32) -> Checked<Value> {
    let answer = setting(&gl.settings, name)
        .or_else(|| stencil(&gl.settings, name))
        .or_else(|| capability(gl, name).ok().map(|name| gl.settings.is_on(name).into()))
        .or_else(|| gl.buffer_binding(name))
        .or_else(|| gl.bound.feedback.parameter(name).filter(|_| gl.is_webgl2()))
        .or_else(|| webgl2_limit(name).filter(|_| gl.is_webgl2()))
        .or_else(|| binding(gl, name))
        .or_else(|| limit(gl, name));
    let answer = answer.map(Ok).or_else(|| super::images::parameter(gl, name));
    answer.unwrap_or(Err(invalid_enum("there is no such parameter")))
}

fn setting(settings: &Settings, name: u32) -> Option<Value> {
    let [color, alpha] = settings.blend;
    let named = |name: u32| Value::from(name);
    Some(match name {
        BLEND_COLOR => Value::Floats(settings.blend_color.into()),
        BLEND_SRC_RGB => named(color.source as u32),
        BLEND_DST_RGB => named(color.destination as u32),
        BLEND_EQUATION_RGB => named(color.operation as u32),
        BLEND_SRC_ALPHA => named(alpha.source as u32),
        BLEND_DST_ALPHA => named(alpha.destination as u32),
        BLEND_EQUATION_ALPHA => named(alpha.operation as u32),
        COLOR_CLEAR_VALUE => Value::Floats(settings.clear_color.into()),
        COLOR_WRITEMASK => Value::Bools(settings.color_mask.into()),
        CULL_FACE_MODE => named(settings.cull_face as u32),
        FRONT_FACE => named(settings.front_face as u32),
        DEPTH_CLEAR_VALUE => settings.clear_depth.into(),
        DEPTH_FUNC => named(settings.depth_compare as u32),
        DEPTH_RANGE => Value::Floats(settings.depth_range.into()),
        DEPTH_WRITEMASK => settings.depth_mask.into(),
        GENERATE_MIPMAP_HINT => settings.mipmap_hint.into(),
        LINE_WIDTH => settings.line_width.into(),
        POLYGON_OFFSET_FACTOR => settings.polygon_offset[0].into(),
        POLYGON_OFFSET_UNITS => settings.polygon_offset[1].into(),
        SAMPLE_COVERAGE_VALUE => settings.sample_coverage.0.into(),
        SAMPLE_COVERAGE_INVERT => settings.sample_coverage.1.into(),
        SCISSOR_BOX => Value::Ints(settings.scissor.into()),
        STENCIL_CLEAR_VALUE => settings.clear_stencil.into(),
        VIEWPORT => Value::Ints(settings.viewport.into()),
        _ => return None,
    })
}

fn stencil(settings: &Settings, name: u32) -> Option<Value> {
    const NAMES: [[u32; 2]; 7] = [
        [STENCIL_FAIL, STENCIL_BACK_FAIL],
        [STENCIL_PASS_DEPTH_FAIL, STENCIL_BACK_PASS_DEPTH_FAIL],
        [STENCIL_PASS_DEPTH_PASS, STENCIL_BACK_PASS_DEPTH_PASS],
        [STENCIL_FUNC, STENCIL_BACK_FUNC],
        [STENCIL_REF, STENCIL_BACK_REF],
        [STENCIL_VALUE_MASK, STENCIL_BACK_VALUE_MASK],
        [STENCIL_WRITEMASK, STENCIL_BACK_WRITEMASK],
    ];
    let row = NAMES.iter().position(|pair| pair.contains(&name))?;
    let side = settings.stencil[usize::from(name == NAMES[row][1])];
    Some(match NAMES[row][0] {
        STENCIL_FUNC => (side.test.compare as u32).into(),
        STENCIL_REF => side.reference.into(),
        STENCIL_VALUE_MASK => side.read_mask.into(),
        STENCIL_WRITEMASK => side.write_mask.into(),
        _ => (side.test.operations[row] as u32).into(),
    })
}

fn binding(gl: &Gl, name: u32) -> Option<Value> {
    let bound = &gl.bound;
    Some(match name {
        CURRENT_PROGRAM => (&bound.program).into(),
        ELEMENT_ARRAY_BUFFER_BINDING => bound.vertices.with(|array| (&array.elements).into()),
        VERTEX_ARRAY_BINDING if gl.is_webgl2() || gl.has(VERTEX_ARRAY_OBJECT) => {
            (&bound.vertices.object).into()
        }
        FRAGMENT_SHADER_DERIVATIVE_HINT if gl.is_webgl2() || gl.has(STANDARD_DERIVATIVES) => {
            gl.settings.derivative_hint.into()
        }
        _ => return None,
    })
}

fn limit(gl: &Gl, name: u32) -> Option<Value> {
    let side = gl.gpu().max_webgl_side();
    Some(match name {
        ALIASED_LINE_WIDTH_RANGE => Value::Floats(vec![1.0, 1.0]),
        ALIASED_POINT_SIZE_RANGE => Value::Floats(vec![1.0, 1024.0]),
        MAX_VIEWPORT_DIMS => Value::Ints(vec![side as i32; 2]),
        MAX_COMBINED_TEXTURE_IMAGE_UNITS => limits::COMBINED_TEXTURE_UNITS.into(),
        MAX_FRAGMENT_UNIFORM_VECTORS => limits::FRAGMENT_UNIFORM_VECTORS.into(),
        MAX_TEXTURE_IMAGE_UNITS => limits::TEXTURE_UNITS.into(),
        MAX_VARYING_VECTORS => limits::VARYING_VECTORS.into(),
        MAX_VERTEX_ATTRIBS => limits::VERTEX_ATTRIBS.into(),
        MAX_VERTEX_TEXTURE_IMAGE_UNITS => limits::VERTEX_TEXTURE_UNITS.into(),
        MAX_VERTEX_UNIFORM_VECTORS => limits::VERTEX_UNIFORM_VECTORS.into(),
        SUBPIXEL_BITS => 4.into(),
        VENDOR => "browserlab".into(),
        RENDERER => "browserlab WebGL".into(),
        VERSION => "WebGL 1.0 (browserlab)".into(),
        SHADING_LANGUAGE_VERSION => "WebGL GLSL ES 1.0 (browserlab)".into(),
        _ => return None,
    })
}

fn webgl2_limit(name: u32) -> Option<Value> {
    const IN_BLOCKS: u32 = limits::STAGE_UNIFORM_BLOCKS * limits::UNIFORM_BLOCK_BYTES / 4;
    let [in_vertex, in_fragment, varying] =
        [limits::VERTEX_UNIFORM_VECTORS, limits::FRAGMENT_UNIFORM_VECTORS, limits::VARYING_VECTORS]
            .map(|vectors| 4 * vectors);
    Some(match name {
        MAX_VERTEX_UNIFORM_COMPONENTS => in_vertex.into(),
        MAX_FRAGMENT_UNIFORM_COMPONENTS => in_fragment.into(),
        MAX_COMBINED_VERTEX_UNIFORM_COMPONENTS => (in_vertex + IN_BLOCKS).into(),
        MAX_COMBINED_FRAGMENT_UNIFORM_COMPONENTS => (in_fragment + IN_BLOCKS).into(),
        MAX_VARYING_COMPONENTS | MAX_VERTEX_OUTPUT_COMPONENTS | MAX_FRAGMENT_INPUT_COMPONENTS => {
            varying.into()
        }
        MAX_VERTEX_UNIFORM_BLOCKS | MAX_FRAGMENT_UNIFORM_BLOCKS => {
            limits::STAGE_UNIFORM_BLOCKS.into()
        }
        MAX_COMBINED_UNIFORM_BLOCKS => limits::COMBINED_UNIFORM_BLOCKS.into(),
        MAX_UNIFORM_BLOCK_SIZE => limits::UNIFORM_BLOCK_BYTES.into(),
        MAX_UNIFORM_BUFFER_BINDINGS => (super::buffer::UNIFORM_BINDINGS as u32).into(),
        UNIFORM_BUFFER_OFFSET_ALIGNMENT => super::buffer::UNIFORM_ALIGNMENT.into(),
        MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS => limits::INTERLEAVED_COMPONENTS.into(),
        MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS => limits::SEPARATE_ATTRIBS.into(),
        MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS => limits::SEPARATE_COMPONENTS.into(),
        MIN_PROGRAM_TEXEL_OFFSET => limits::MIN_TEXEL_OFFSET.into(),
        MAX_PROGRAM_TEXEL_OFFSET => limits::MAX_TEXEL_OFFSET.into(),
        MAX_CLIENT_WAIT_TIMEOUT_WEBGL => super::sync::MAX_CLIENT_WAIT.into(),
        MAX_SERVER_WAIT_TIMEOUT => 0.into(),
        MAX_ELEMENT_INDEX => (u32::MAX - 1).into(),
        // These two are only advice.
        MAX_ELEMENTS_INDICES | MAX_ELEMENTS_VERTICES => i32::MAX.into(),
        VERSION => "WebGL 2.0 (browserlab)".into(),
        SHADING_LANGUAGE_VERSION => "WebGL GLSL ES 3.00 (browserlab)".into(),
        _ => return None,
    })
}
