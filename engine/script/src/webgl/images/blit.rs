//! `blitFramebuffer`, which also averages the samples of a multisampled framebuffer:
//! <https://registry.khronos.org/OpenGL-Refpages/es3.0/html/glBlitFramebuffer.xhtml>

use std::ops::Range;

use browserlab_protocol::gpu::webgl::{Aspect, Attachment, Blit, BlitEnd};

use super::clear::checked_mask;
use super::surface::DrawTarget;
use crate::webgl::binding::{
    Checked, GlMethods, invalid_enum, invalid_operation, invalid_value, require,
};
use crate::webgl::constants as gl;
use crate::webgl::context::Gl;
use crate::webidl::Interface;

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    interface.gl("blitFramebuffer", blit)
}

/// Each rectangle is two corners. One that runs backwards mirrors the pixels.
fn blit(gl: &mut Gl, from: [i32; 4], to: [i32; 4], mask: u32, filter: u32) -> Checked {
    // 1. Check the arguments and the framebuffers.
    require(matches!(filter, gl::NEAREST | gl::LINEAR), invalid_enum("there is no such filter"))?;
    let ([color, depth, stencil], is_linear) = (checked_mask(mask)?, filter == gl::LINEAR);
    require(!(is_linear && (depth || stencil)), invalid_operation("only colours can be filtered"))?;
    let has_size =
        |[x0, y0, x1, y1]: [i32; 4]| x0.abs_diff(x1).max(y0.abs_diff(y1)) <= i32::MAX as u32;
    require(has_size(from) && has_size(to), invalid_value("a rectangle is too large"))?;
    let ((source, read_color), target) = (gl.read_target()?, gl.draw_target()?);
    require(!target.target.is_multisampled, invalid_operation("the destination is multisampled"))?;

    // 2. Pair the images.
    let depths =
        |surface: &DrawTarget| surface.target.depth_stencil.filter(|_| surface.has_depth && depth);
    let stencils = |surface: &DrawTarget| {
        surface.target.depth_stencil.filter(|_| surface.has_stencil && stencil)
    };
    let colors = target.target.colors.map(|to| (Aspect::Color, read_color, to.filter(|_| color)));
    let others = [
        (Aspect::Depth, depths(&source), depths(&target)),
        (Aspect::Stencil, stencils(&source), stencils(&target)),
    ];
    let mut pairs = Vec::new();
    for (aspect, read, written) in colors.into_iter().chain(others) {
        let Some(written) = written else { continue };
        let read =
            read.ok_or(invalid_operation("the source lacks a buffer that the destination has"))?;
        check_pair(read, written, is_linear, source.target.is_multisampled.then_some(from == to))?;
        pairs.push((aspect, BlitEnd::Image(read), BlitEnd::Image(written)));
    }

    // 3. Write the pixels that are within the scissor, and whose centres fall on the source.
    let ([x0, y0, x1, y1], [left, bottom, right, top], size) = (from, to, source.target.size);
    let axes = map_axis([x0, x1], [left, right], size.width).zip(map_axis(
        [y0, y1],
        [bottom, top],
        size.height,
    ));
    let Some(((columns, x), (rows, y))) = axes else { return Ok(()) };
    let area = target.target.size.crop(columns, rows).zip(gl.settings.scissor_on(&target));
    let Some(area) = area.and_then(|(area, scissor)| area.intersect(scissor)) else {
        return Ok(());
    };
    for (aspect, from, to) in pairs {
        let copy = Blit::copy(from, [0, 0], to, area);
        gl.send_drawing(Blit { mapping: [x, y], aspect, is_linear, ..copy }.into());
    }
    Ok(())
}

/// If the source is multisampled, `resolves_in_place` says whether the rectangles are the same.
fn check_pair(
    from: Attachment,
    to: Attachment,
    is_linear: bool,
    resolves_in_place: Option<bool>,
) -> Checked {
    require(from != to, invalid_operation("the source and the destination are one image"))?;
    require(
        resolves_in_place != Some(false),
        invalid_operation("samples cannot be moved or scaled"),
    )?;
    let is_convertible = from.format.is_color()
        && resolves_in_place.is_none()
        && from.format.sample_type() == to.format.sample_type();
    require(
        is_convertible || from.format == to.format,
        invalid_operation("the source's format cannot be turned into the destination's"),
    )?;
    require(
        !(is_linear && from.format.is_integer()),
        invalid_operation("integers cannot be filtered"),
    )
}

/// The destination's pixels along one axis that get a pixel of a source of this `length`, and the
/// scale and the offset that lead there.
fn map_axis(from: [i32; 2], to: [i32; 2], length: u32) -> Option<(Range<i64>, [f32; 2])> {
    if from[0] == from[1] || to[0] == to[1] {
        return None;
    }
    let ([from_start, from_end], [start, end]) = (from.map(f64::from), to.map(f64::from));
    let scale = (from_end - from_start) / (end - start);
    let offset = from_start - start * scale;
    // The first pixel whose centre is at or beyond each edge of the source.
    let [a, b] = [0.0, f64::from(length)].map(|edge| ((edge - offset) / scale - 0.5).ceil());
    let pixels = a.min(b).max(start.min(end)) as i64..a.max(b).min(start.max(end)) as i64;
    Some((pixels, [scale as f32, offset as f32]))
}
