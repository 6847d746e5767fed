//! Taking pixels out of a framebuffer: into a texture, which costs one command, or into an array,
//! for which script stands still until the GPU has done all that came before.

use browserlab_protocol::gpu::webgl::{AlphaChange, Blit, Format, GlCommand};
use browserlab_raster::{BYTES_PER_PIXEL, PixelRect, PixelSize};
use browserlab_trace::events;

use super::binding::{
    Checked, GlMethods, invalid_enum, invalid_operation, invalid_value, named, require,
};
use super::constants as gl;
use super::context::Gl;
use super::pixel_format::{PixelFormat, padded};
use super::texture::{Image, Slot};
use super::upload::{checked_part, checked_size};
use crate::webidl::{BufferView, Interface, Nullable};
use browserlab_frame::canvas::DrawTarget;

pub(super) fn members(interface: Interface) -> Interface {
    interface
        .method("readPixels", super::binding::WithLine("readPixels", read_pixels))
        .gl("copyTexImage2D", copy_image)
        .gl("copyTexSubImage2D", copy_part)
}

/// The part of a rectangle that lies on `surface`, and where in the rectangle that begins.
fn on_surface(
    surface: &DrawTarget,
    [x, y]: [i32; 2],
    size: PixelSize,
) -> Option<(PixelRect, [u32; 2])> {
    let (x, y) = (i64::from(x), i64::from(y));
    let part =
        surface.color.size().crop(x..x + i64::from(size.width), y..y + i64::from(size.height))?;
    Some((part, [(i64::from(part.x) - x) as u32, (i64::from(part.y) - y) as u32]))
}

fn read_pixels(
    gl: &mut Gl,
    at: [i32; 2],
    size: [i32; 2],
    format: u32,
    kind: u32,
    Nullable(view): Nullable<BufferView>,
) -> Checked {
    let view = view.ok_or(invalid_value("there is no array to read into"))?;
    require(
        [gl::ALPHA, gl::RGB, gl::RGBA].contains(&format),
        invalid_enum("pixels cannot be read in that format"),
    )?;
    let (format, size) = (PixelFormat::new(format, kind)?, checked_size(size)?);
    let surface = gl.surface()?;
    require(
        format == Format::Rgba.into(),
        invalid_operation("pixels can be read only as RGBA and UNSIGNED_BYTE"),
    )?;
    require(format.is_held_by(view.kind), invalid_operation("the array is not of bytes"))?;
    let (stride, needed) = padded(size.row_bytes(), size.height, gl.settings.pack_alignment);
    require(view.len() >= needed, invalid_operation("the array is too short"))?;
    let Some((part, [left, bottom])) = on_surface(&surface, at, size) else { return Ok(()) };

    let _span = gl.stall("readPixels");
    let mut strips = surface.color.read(part);
    while let Some((strip, pixels)) = strips.receive() {
        let _span = events::Convert { bytes: pixels.len() }.begin();
        let start = (bottom + strip.y - part.y) as usize * stride + left as usize * BYTES_PER_PIXEL;
        view.write(|out| {
            for (to, from) in
                out[start..].chunks_mut(stride).zip(pixels.chunks(part.size.row_bytes()))
            {
                to[..from.len()].copy_from_slice(from);
            }
        });
    }
    Ok(())
}

/// The surface, if it can be copied to a texture with these `channels`.
fn source_for(gl: &Gl, slot: &Slot, channels: Format) -> Checked<DrawTarget> {
    let surface = gl.surface()?;
    require(
        surface.format.has_alpha() || !channels.has_alpha(),
        invalid_operation("the framebuffer has no alpha"),
    )?;
    let is_itself = slot
        .image()
        .ok()
        .and_then(|image| image.pixels)
        .is_some_and(|own| own.id() == surface.target.color);
    require(!is_itself, invalid_operation("the texture is the framebuffer's own")).map(|()| surface)
}

fn copy(gl: &Gl, surface: &DrawTarget, at: [i32; 2], image: &Image, rect: PixelRect) {
    if let Some(((part, [left, bottom]), texture)) =
        on_surface(surface, at, rect.size).zip(image.pixels.as_ref())
    {
        gl.send(GlCommand::Blit(Blit {
            from: (surface.target.color, part),
            to: (texture.id(), PixelRect { x: rect.x + left, y: rect.y + bottom, size: part.size }),
            flips: false,
            alpha: AlphaChange::Keep,
            format: image.format.channels,
        }));
    }
}

fn copy_image(
    gl: &mut Gl,
    target: u32,
    level: i32,
    format: u32,
    at: [i32; 2],
    size: [i32; 2],
    border: i32,
) -> Checked {
    let (slot, channels, size) =
        (Slot::find(gl, target, level)?, named::<Format>(format)?, checked_size(size)?);
    slot.check_size(gl, size, border)?;
    let surface = source_for(gl, &slot, channels)?;
    copy(gl, &surface, at, &slot.define(gl, size, channels.into(), false), size.bounds());
    Ok(())
}

fn copy_part(
    gl: &mut Gl,
    target: u32,
    level: i32,
    offset: [i32; 2],
    at: [i32; 2],
    size: [i32; 2],
) -> Checked {
    let slot = Slot::find(gl, target, level)?;
    let (size, image) = (checked_size(size)?, slot.image()?);
    let rect = checked_part(offset, size, image.size)?;
    copy(gl, &source_for(gl, &slot, image.format.channels)?, at, &image, rect);
    Ok(())
}
