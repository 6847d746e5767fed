//! `texImage` and `texSubImage`: the ways by which pixels reach a texture.
//!
//! ```text
//! an array, an ImageData, an ImageBitmap:          copy to shared memory > the GPU process converts
//! an image:                               decode > copy to shared memory > the GPU process converts
//! an accelerated canvas, a pixel buffer:  one command; the pixels never leave the GPU process
//! ```

use boa_engine::JsValue;
use browserlab_protocol::gpu::webgl::{
    Blit, BlitEnd, Channels, DataType, Extent, Format, GlCommand, ImageCommand, PixelLayout,
    PixelSource, Rows, TextureKind, Write,
};
use browserlab_raster::{BYTES_PER_PIXEL, PixelSize};
use browserlab_trace::events;

use super::formats::{self, PixelFormat};
use super::image::{Image, Region, checked_extent};
use super::overloads::{Given, Pixels, Upload};
use super::pixel_store::Spacing;
use super::storage::Slot;
use crate::canvas::Source;
use crate::webgl::binding::{
    AllocatingOnGpu, Checked, GlMethods, invalid_enum, invalid_operation, invalid_value, require,
    unsigned,
};
use crate::webgl::constants as gl;
use crate::webgl::context::Gl;
use crate::webidl::{BufferView, Interface};

pub(super) fn members(interface: Interface) -> Interface {
    interface
        .method("texImage2D", AllocatingOnGpu("texImage2D", define::<2, false>))
        .gl("texSubImage2D", replace_flat::<false>)
        .gl("compressedTexImage2D", refuse_compressed::<6, BufferView>)
        .gl("compressedTexSubImage2D", refuse_compressed::<7, BufferView>)
}

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    interface
        .method("texImage2D", AllocatingOnGpu("texImage2D", define::<2, true>))
        .method("texImage3D", AllocatingOnGpu("texImage3D", define::<3, true>))
        .gl("texSubImage2D", replace_flat::<true>)
        .gl("texSubImage3D", |gl: &mut Gl, target, level, corner, given: Given<3, false, true>| {
            replace(gl, target, level, corner, &given.0)
        })
        .gl("compressedTexImage2D", refuse_compressed::<6, JsValue>)
        .gl("compressedTexImage3D", refuse_compressed::<7, JsValue>)
        .gl("compressedTexSubImage2D", refuse_compressed::<7, JsValue>)
        .gl("compressedTexSubImage3D", refuse_compressed::<9, JsValue>)
}

fn refuse_compressed<const NUMBERS: usize, Data>(
    _: &mut Gl,
    _: [i32; NUMBERS],
    _: Data,
) -> Checked {
    Err(invalid_enum("there are no compressed formats"))
}

/// <https://registry.khronos.org/OpenGL-Refpages/es3.0/html/glTexImage3D.xhtml>
fn define<const AXES: usize, const IS_WEBGL2: bool>(
    gl: &mut Gl,
    target: u32,
    level: i32,
    internal_format: u32,
    Given(upload): Given<AXES, true, IS_WEBGL2>,
) -> Checked {
    let slot = Slot::find(gl, target, level, upload.is_layered)?;
    let named = upload.pixel_format(gl)?;
    let (format, is_sized) = formats::for_texture(gl, internal_format, named)?;
    let extent = checked_extent(upload.size)?;
    slot.check(gl, extent, format, upload.border)?;
    let has_pixels = !matches!(upload.pixels, Pixels::Nothing);
    require(
        gl.is_webgl2()
            || format.is_color()
            || (slot.kind, slot.level, has_pixels) == (TextureKind::Plane, 0, false),
        invalid_operation("a depth texture is one flat level, which can only be drawn into"),
    )?;
    let rows = upload.locate(gl, extent, named, format)?;
    let image = slot.define(gl, extent, (format, is_sized), has_pixels)?;
    upload.write(gl, &image, Region::whole(extent), named, rows)
}

fn replace_flat<const IS_WEBGL2: bool>(
    gl: &mut Gl,
    target: u32,
    level: i32,
    [x, y]: [i32; 2],
    Given(upload): Given<2, false, IS_WEBGL2>,
) -> Checked {
    replace(gl, target, level, [x, y, 0], &upload)
}

/// <https://registry.khronos.org/OpenGL-Refpages/es3.0/html/glTexSubImage3D.xhtml>
fn replace(gl: &Gl, target: u32, level: i32, corner: [i32; 3], upload: &Upload) -> Checked {
    let slot = Slot::find(gl, target, level, upload.is_layered)?;
    let (named, extent) = (upload.pixel_format(gl)?, checked_extent(upload.size)?);
    require(!matches!(upload.pixels, Pixels::Nothing), invalid_value("there are no pixels"))?;
    let image = slot.image()?;
    let region = image.checked_box(corner, extent)?;
    let implied = named.implied(gl);
    let suits = match image.is_sized {
        true => named.suits(image.format),
        false if gl.is_webgl2() => {
            implied.is_some_and(|one| one.channels() == image.format.channels())
        }
        false => implied == Some(image.format) && image.format.is_color(),
    };
    require(suits, invalid_operation("the texture has another format or type"))?;
    upload.write(gl, &image, region, named, upload.locate(gl, extent, named, image.format)?)
}

impl Upload {
    fn pixel_format(&self, gl: &Gl) -> Checked<PixelFormat> {
        let has_buffer = gl.is_webgl2() && gl.buffer_at(gl::PIXEL_UNPACK_BUFFER)?.is_some();
        require(
            has_buffer == matches!(self.pixels, Pixels::Buffer(_)),
            invalid_operation(
                "the pixels are an offset if, and only if, a PIXEL_UNPACK_BUFFER is bound",
            ),
        )?;
        PixelFormat::new(gl, self.format, self.kind)
    }

    fn spacing(&self, gl: &Gl) -> Spacing {
        let unpack = gl.bound.images.store.unpack;
        if self.is_layered { unpack } else { unpack.flat() }
    }

    /// Checks that all the pixels are there, and says where.
    fn locate(&self, gl: &Gl, extent: Extent, named: PixelFormat, format: Format) -> Checked<Rows> {
        let (store, layout) = (&gl.bound.images.store, named.layout);
        let is_changed = store.flips || store.premultiplies;
        let unchangeable =
            invalid_operation("those pixels can be neither flipped nor premultiplied");
        let memory = match &self.pixels {
            Pixels::Nothing => return Ok(Rows::packed(extent.size, layout)),
            Pixels::Array(view, offset) => {
                require(!(is_changed && self.is_layered), unchangeable)?;
                let why = "the array is not of the type of its pixels";
                require(named.is_held_by(view.kind), invalid_operation(why))?;
                (unsigned::<_, usize>(*offset)?.saturating_mul(view.element_bytes()), view.len())
            }
            Pixels::Buffer(offset) => {
                require(!is_changed, unchangeable)?;
                let offset: usize = unsigned(*offset)?;
                let why = "the offset is no multiple of the type's size";
                require(offset.is_multiple_of(layout.kind.bytes()), invalid_operation(why))?;
                (offset, gl.buffer_at(gl::PIXEL_UNPACK_BUFFER)?.map_or(0, |one| one.get().length))
            }
            Pixels::Element(None) => return Err(invalid_value("the image has not loaded")),
            Pixels::ImageData(size, view) if view.len() < size.bytes() => {
                return Err(invalid_value("the ImageData's buffer is detached"));
            }
            Pixels::ImageData(size, _) => return self.locate_in_source(gl, *size, extent, format),
            Pixels::Element(Some(source)) => {
                return self.locate_in_source(gl, source.size(), extent, format);
            }
        };
        self.spacing(gl).rows(extent, layout, memory, self.is_layered)
    }

    /// The layers lie one below the other in the source:
    /// <https://registry.khronos.org/webgl/specs/latest/2.0/#DOM_UPLOAD_UNPACK_PARAMS>
    fn locate_in_source(
        &self,
        gl: &Gl,
        source: PixelSize,
        extent: Extent,
        format: Format,
    ) -> Checked<Rows> {
        let takes_bytes = format.info().types.contains(&DataType::UnsignedByte);
        let is_float = format
            .info()
            .types
            .iter()
            .any(|kind| matches!(kind, DataType::Float | DataType::HalfFloat));
        require(
            format.is_color() && (takes_bytes || is_float || format == Format::Rgb10A2),
            invalid_value("an image or a canvas cannot be uploaded to that format"),
        )?;
        require(
            self.kind != gl::UNSIGNED_INT_5_9_9_9_REV,
            invalid_enum("an image or a canvas cannot be uploaded as that type"),
        )?;
        let (spacing, Extent { size, layers }) = (self.spacing(gl), extent);
        let layer_rows = spacing.layer_rows(size.height);
        let last_layer = u64::from(spacing.skip_images) + u64::from(layers.saturating_sub(1));
        let bottom =
            last_layer * u64::from(layer_rows) + u64::from(spacing.skip_rows + size.height);
        require(
            spacing.skip_pixels + size.width <= source.width && bottom <= source.height.into(),
            invalid_operation("the rectangle reaches beyond the source"),
        )?;
        let stride = source.row_bytes();
        let whole = Rows { offset: 0, stride, layer_stride: stride * layer_rows as usize };
        let skipped = spacing.skip_pixels as usize * BYTES_PER_PIXEL;
        Ok(Rows { offset: whole.start(spacing.skip_images, spacing.skip_rows) + skipped, ..whole })
    }

    fn write(
        &self,
        gl: &Gl,
        image: &Image,
        region: Region,
        named: PixelFormat,
        rows: Rows,
    ) -> Checked {
        let Region { rect, first_layer, layers } = region;
        let Some(id) = image.id().filter(|_| rect.size.area() > 0 && layers > 0) else {
            return Ok(());
        };
        let route = match &self.pixels {
            Pixels::Nothing | Pixels::Element(None) => return Ok(()),
            Pixels::Array(..) => "array",
            Pixels::Buffer(_) => "buffer",
            Pixels::ImageData(..) => "ImageData",
            Pixels::Element(Some(source)) => source.route(),
        };
        let is_rgba = self.pixels.source_size().is_some();
        let layout = if is_rgba { PixelLayout::RGBA8 } else { named.layout };
        let bytes = rect.size.area() as usize * layers as usize * layout.bytes();
        let _span = events::TexImage { source: route, bytes }.begin();

        let store = &gl.bound.images.store;
        let has_alpha = matches!(layout.channels, Channels::Rgba | Channels::LuminanceAlpha);
        let write = Write {
            image: id,
            rect,
            layers: first_layer..first_layer + layers,
            layout,
            named: named.layout,
            premultiplies: store.premultiplies && has_alpha,
        };
        crate::webgl::slots::note_flush(gl);
        match &self.pixels {
            Pixels::Array(view, _) => {
                let row = |row| if store.flips { rect.size.height - 1 - row } else { row };
                view.read(|bytes| {
                    gl.gpu().write_image(&write, bytes, |z, y| rows.start(z, row(y)))
                });
            }
            Pixels::Buffer(_) => {
                let buffer = gl.buffer_at(gl::PIXEL_UNPACK_BUFFER)?.and_then(|one| one.get().id());
                if let Some(buffer) = buffer {
                    gl.send(GlCommand::Image(ImageCommand::Write(
                        write,
                        PixelSource::Buffer(buffer, rows),
                    )));
                }
            }
            Pixels::ImageData(size, view) => {
                view.read(|bytes| write_rgba(gl, &write, bytes, *size, rows, store.flips));
            }
            Pixels::Element(Some(source)) => write_element(gl, write, image, source, rows),
            Pixels::Nothing | Pixels::Element(None) => {}
        }
        Ok(())
    }
}

fn write_element(gl: &Gl, write: Write, image: &Image, source: &Source, rows: Rows) {
    let store = &gl.bound.images.store;
    let is_narrowed = write.named.kind.is_packed() && write.named.bytes() == 2;
    if !is_narrowed
        && !image.format.is_integer()
        && gl.gpu().webgl_capabilities().can_draw_into(image.format)
        && let Some((texture, alpha)) = source.texture_as(store.premultiplies)
    {
        let layers = write.layers.clone().filter_map(|index| image.layer(index));
        for (nth, layer) in (0..).zip(layers) {
            let start = rows.start(nth, 0);
            let origin =
                [start % rows.stride / BYTES_PER_PIXEL, start / rows.stride].map(|at| at as u32);
            let copy = Blit::copy(
                BlitEnd::Canvas(texture.id()),
                origin,
                BlitEnd::Image(layer),
                write.rect,
            );
            let copy = if store.flips { copy.flipped(source.size().height) } else { copy };
            gl.send(Blit { alpha, ..copy }.into());
        }
        return;
    }
    // An ImageBitmap was turned, or not, when it was made.
    let flips = store.flips && !matches!(source, Source::Bitmap(_));
    let bitmap = source.for_upload(store.premultiplies, store.applies_profile);
    let bytes = bitmap.as_ref().map_or(&[][..], |bitmap| bitmap.bytes());
    write_rgba(gl, &Write { premultiplies: false, ..write }, bytes, source.size(), rows, flips);
}

/// If the source is flipped, that happens before its part is picked.
fn write_rgba(gl: &Gl, write: &Write, bytes: &[u8], size: PixelSize, rows: Rows, flips: bool) {
    gl.gpu().write_image(write, bytes, |layer, row| {
        let start = rows.start(layer, row);
        let from_bottom = size.height as usize - 1 - start / rows.stride;
        if flips { from_bottom * rows.stride + start % rows.stride } else { start }
    });
}
