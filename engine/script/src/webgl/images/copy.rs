//! From a framebuffer to a texture, which costs one command:
//! <https://registry.khronos.org/OpenGL-Refpages/es3.0/html/glCopyTexImage2D.xhtml>

use browserlab_protocol::gpu::webgl::{Blit, BlitEnd, DataType, Encoding, Extent, Format};
use browserlab_raster::PixelRect;

use super::formats::{self, PixelFormat};
use super::image::{Image, Region, checked_size};
use super::storage::Slot;
use super::surface::ReadSource;
use crate::webgl::binding::{Checked, GlMethods, invalid_enum, invalid_operation, require};
use crate::webgl::context::Gl;
use crate::webidl::Interface;

pub(super) fn members(interface: Interface) -> Interface {
    let flat = |gl: &mut Gl, target: u32, level: i32, [x, y]: [i32; 2], from: [i32; 4]| {
        copy_part(gl, &Slot::find(gl, target, level, false)?, [x, y, 0], from)
    };
    interface.gl("copyTexImage2D", copy_image).gl("copyTexSubImage2D", flat)
}

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    interface.gl("copyTexSubImage3D", |gl: &mut Gl, target: u32, level: i32, corner, from| {
        copy_part(gl, &Slot::find(gl, target, level, true)?, corner, from)
    })
}

fn copy_image(
    gl: &mut Gl,
    target: u32,
    level: i32,
    internal_format: u32,
    [x, y, width, height]: [i32; 4],
    border: i32,
) -> Checked {
    let (slot, sized) =
        (Slot::find(gl, target, level, false)?, formats::sized(gl, internal_format));
    let is_known = sized.is_some() || formats::unsized_channels(gl, internal_format).is_some();
    require(is_known, invalid_enum("there is no such internal format"))?;
    let extent = Extent::flat(checked_size([width, height])?);
    slot.check(gl, extent, Format::Rgba8, border)?;
    let source = gl.read_source()?;
    let format = match sized {
        Some(format) => Some(format).filter(|format| has_sizes_of(*format, source.color.format)),
        None => implied_format(gl, internal_format, source.color.format)?,
    };
    let format = format.ok_or(invalid_operation("the framebuffer's channels have other sizes"))?;
    check_source(gl, &source, format, slot.image().ok().as_ref(), 0)?;
    let image = slot.define(gl, extent, (format, sized.is_some()), false)?;
    copy(gl, &source, [x, y], &image, Region::whole(extent));
    Ok(())
}

fn copy_part(gl: &Gl, slot: &Slot, corner: [i32; 3], [x, y, width, height]: [i32; 4]) -> Checked {
    let (size, image) = (checked_size([width, height])?, slot.image()?);
    let region = image.checked_box(corner, Extent::flat(size))?;
    let source = gl.read_source()?;
    check_source(gl, &source, image.format, Some(&image), region.first_layer)?;
    copy(gl, &source, [x, y], &image, region);
    Ok(())
}

/// An unsized format takes the type of the `source`.
fn implied_format(gl: &Gl, channels: u32, source: Format) -> Checked<Option<Format>> {
    let kind = match source.stored().kind {
        kind @ (DataType::Float | DataType::HalfFloat | DataType::Packed1010102) => kind,
        _ => DataType::UnsignedByte,
    };
    Ok(PixelFormat::with_type(gl, channels, kind)?.implied(gl))
}

fn has_sizes_of(format: Format, source: Format) -> bool {
    format.info().bits.iter().zip(source.info().bits).all(|(own, given)| own == given)
}

/// Whether it can be copied to a `layer` with this `format`, which is now that of `image`.
fn check_source(
    gl: &Gl,
    source: &ReadSource,
    format: Format,
    image: Option<&Image>,
    layer: u32,
) -> Checked {
    let given = source.color.format;
    let lacks = formats::bits(format)
        .iter()
        .zip(formats::bits(given))
        .any(|(own, given)| *own > 0 && given == 0);
    require(!lacks, invalid_operation("the framebuffer lacks a channel of the texture"))?;
    let encodings = [format, given].map(Format::encoding);
    let is_convertible = !gl.is_webgl2() && !encodings.contains(&Encoding::Srgb);
    require(
        (encodings[0] == encodings[1] || is_convertible) && format != Format::Rgb9E5,
        invalid_operation("the framebuffer holds another kind of number than the texture"),
    )?;
    let is_itself = image.and_then(|image| image.layer(layer)) == Some(source.color);
    require(!is_itself, invalid_operation("the texture is the framebuffer's own"))
}

fn copy(gl: &Gl, source: &ReadSource, corner: [i32; 2], image: &Image, region: Region) {
    let rect = region.rect;
    if let Some((part, [left, bottom])) = source.crop(corner, rect.size)
        && let Some(layer) = image.layer(region.first_layer)
    {
        let area = PixelRect { x: rect.x + left, y: rect.y + bottom, size: part.size };
        let (from, to) = (BlitEnd::Image(source.color), BlitEnd::Image(layer));
        gl.send(Blit::copy(from, [part.x, part.y], to, area).into());
    }
}
