//! `readPixels`. Into an array, script stands still until the GPU has done all that came before.
//! Into a pixel pack buffer, it costs one command.
//!
//! <https://registry.khronos.org/OpenGL-Refpages/es3.0/html/glReadPixels.xhtml>

use boa_engine::{Context, JsResult, JsValue};
use browserlab_protocol::gpu::webgl::{
    Channels, DataType, Encoding, Extent, Format, GlCommand, ImageCommand, Read, Rows,
};
use browserlab_trace::events;

use super::formats::{self, PixelFormat};
use super::image::checked_size;
use crate::webgl::binding::{
    Checked, WithLine, invalid_enum, invalid_operation, invalid_value, require, unsigned,
};
use crate::webgl::constants as gl;
use crate::webgl::context::Gl;
use crate::webgl::extensions::COLOR_BUFFER_HALF_FLOAT;
use crate::webidl::{BufferView, FromJs, Interface, Nullable};

enum Destination {
    Array(Option<BufferView>),
    /// An offset in the pixel pack buffer.
    Buffer(i64),
}

impl FromJs for Destination {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        if value.is_object() || value.is_null_or_undefined() {
            return Ok(Self::Array(Nullable::from_js(value, context)?.0));
        }
        i64::from_js(value, context).map(Self::Buffer)
    }
}

pub(super) fn members(interface: Interface) -> Interface {
    let read = |gl: &mut Gl, rect: [i32; 4], form: [u32; 2], view: Nullable<BufferView>| {
        read_pixels(gl, rect, form, Destination::Array(view.0), None)
    };
    interface.method("readPixels", WithLine("readPixels", read))
}

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    interface.method("readPixels", WithLine("readPixels", read_pixels))
}

/// The one form that every implementation can read `format` in.
fn standard_form(format: Format) -> PixelFormat {
    let kind = match format.encoding() {
        Encoding::Float => DataType::Float,
        Encoding::Int => DataType::Int,
        Encoding::Uint => DataType::UnsignedInt,
        _ => DataType::UnsignedByte,
    };
    PixelFormat::of(Channels::Rgba, kind, format.is_integer())
}

/// The other form, which is each implementation's own choice. Here it needs no conversion.
pub(super) fn native_form(format: Format) -> PixelFormat {
    let stored = format.stored();
    PixelFormat::of(stored.channels, stored.kind, format.is_integer())
}

fn checked_form(gl: &Gl, [format, kind]: [u32; 2]) -> Checked<PixelFormat> {
    let kind = match kind {
        gl::FLOAT if gl.has(COLOR_BUFFER_HALF_FLOAT) => DataType::Float,
        _ => formats::data_type(gl, kind)?,
    };
    let form = PixelFormat::with_type(gl, format, kind)?;
    let is_for_colors = matches!(
        form.layout.channels,
        Channels::Red | Channels::Rg | Channels::Rgb | Channels::Rgba | Channels::Alpha
    ) && !matches!(kind, DataType::Packed248 | DataType::FloatAndStencil);
    let is_in_webgl1 = matches!(format, gl::ALPHA | gl::RGB | gl::RGBA);
    let is_known = is_for_colors && (gl.is_webgl2() || is_in_webgl1);
    require(is_known, invalid_enum("pixels cannot be read in that format")).map(|()| form)
}

fn read_pixels(
    gl: &mut Gl,
    [x, y, width, height]: [i32; 4],
    form: [u32; 2],
    destination: Destination,
    first_element: Option<i64>,
) -> Checked {
    // 1. Check the destination.
    let buffer = if gl.is_webgl2() { gl.buffer_at(gl::PIXEL_PACK_BUFFER)? } else { None };
    let memory = match (&destination, &buffer) {
        (Destination::Array(Some(view)), None) => {
            let offset = unsigned::<_, usize>(first_element.unwrap_or(0))?
                .saturating_mul(view.element_bytes());
            require(offset <= view.len(), invalid_value("the offset is beyond the array"))?;
            (offset, view.len())
        }
        (Destination::Buffer(offset), Some(buffer)) => (unsigned(*offset)?, buffer.get().length),
        (Destination::Array(None), None) => {
            return Err(invalid_value("there is no array to read into"));
        }
        _ => {
            let why = "the destination is an offset if, and only if, a PIXEL_PACK_BUFFER is bound";
            return Err(invalid_operation(why));
        }
    };

    // 2. Check that the framebuffer can be read in that form, and that the pixels fit.
    let (form, size) = (checked_form(gl, form)?, checked_size([width, height])?);
    let source = gl.read_source()?;
    require(
        [standard_form, native_form].iter().any(|allowed| allowed(source.color.format) == form),
        invalid_operation("the framebuffer cannot be read with that format and type"),
    )?;
    let suits_type = match &destination {
        Destination::Array(view) => view.as_ref().is_some_and(|view| form.is_held_by(view.kind)),
        Destination::Buffer(_) => memory.0.is_multiple_of(form.layout.kind.bytes()),
    };
    require(suits_type, invalid_operation("the array or the offset does not suit the type"))?;
    let rows = gl.bound.images.store.pack.rows(Extent::flat(size), form.layout, memory, false)?;

    // 3. Read what lies on the framebuffer. The rest of the destination stays as it is.
    let Some((rect, [left, bottom])) = source.crop([x, y], size) else { return Ok(()) };
    let rows = Rows { offset: rows.start(0, bottom) + left as usize * form.layout.bytes(), ..rows };
    let read = Read { from: source.color, rect, layout: form.layout };
    if let Destination::Array(Some(view)) = &destination {
        read_into_array(gl, read, view, rows);
    } else if let Some(buffer) = &buffer
        && let Some(id) = buffer.get().id()
    {
        gl.send(GlCommand::Image(ImageCommand::ReadToBuffer(read, id, rows)));
        buffer.get().note_write();
    }
    Ok(())
}

fn read_into_array(gl: &Gl, read: Read, view: &BufferView, rows: Rows) {
    let _span = gl.stall("readPixels");
    let row_bytes = read.rect.size.width as usize * read.layout.bytes();
    let mut strips = gl.gpu().read_image(read);
    while let Some((strip, pixels)) = strips.receive() {
        let _span = events::Convert { bytes: pixels.len() }.begin();
        let start = rows.start(0, strip.y - read.rect.y);
        view.write(|out| {
            for (to, from) in out[start..].chunks_mut(rows.stride).zip(pixels.chunks(row_bytes)) {
                to[..row_bytes].copy_from_slice(from);
            }
        });
    }
}
