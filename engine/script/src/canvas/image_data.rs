//! `ImageData`, and the methods that take and give it:
//! <https://html.spec.whatwg.org/#pixel-manipulation>

use boa_engine::builtins::array_buffer::AlignedVec;
use boa_engine::object::builtins::{JsArrayBuffer, JsUint8ClampedArray};
use boa_engine::{Context, Finalize, JsData, JsError, JsObject, JsResult, JsValue, Trace};
use browserlab_raster::{BYTES_PER_PIXEL, Bitmap, PixelSize};

use super::Source;
use super::context::This;
use super::pixels::Pixels;
use super::readback::{self, Request};
use super::unsupported::check_pixel_format;
use crate::page::page;
use crate::webidl::{
    self, Dictionary, DomError, Enforced, FromJs, Interface, Native, Rest, View, range_error,
    type_error,
};
use crate::{memory, watcher};

#[derive(Trace, Finalize, JsData)]
pub(super) struct ImageData {
    #[unsafe_ignore_trace]
    size: PixelSize,
    data: JsUint8ClampedArray,
    /// The buffer under `data`, and where in it the pixels start.
    buffer: JsArrayBuffer,
    offset: usize,
}

impl ImageData {
    /// Its straight pixels. `None` if they are beyond the size limits, or its buffer has lost them.
    pub(super) fn copy(&self) -> Option<Bitmap> {
        let bytes = self.buffer.data().filter(|_| self.size.is_drawable())?;
        let pixels = bytes.get(self.offset..self.offset + self.size.bytes())?;
        let mut bitmap = Bitmap::new(self.size);
        bitmap.bytes_mut().copy_from_slice(pixels);
        Some(bitmap)
    }

    /// Detaches its buffer and returns the bytes, if script can reach those only through this.
    pub(super) fn take_unshared(&self) -> Option<AlignedVec<u8>> {
        // One handle to the buffer is ours, and the other is that of `data`.
        let is_unshared = self.data.has_only_handles(1) && self.buffer.has_only_handles(2);
        is_unshared.then(|| self.buffer.detach(&JsValue::undefined()).ok())?
    }
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("ImageData", context)
        .constructor(construct)
        .field("width", |image: &ImageData| image.size.width)
        .field("height", |image: &ImageData| image.size.height)
        .field("data", |image: &ImageData| JsValue::from(image.data.clone()))
        .field("colorSpace", |_: &ImageData| "srgb")
        .expose()
}

/// The size and the bytes of `value`, if it is an `ImageData`.
pub(crate) fn image_data_of(
    value: &JsValue,
    context: &mut Context,
) -> JsResult<Option<(PixelSize, View)>> {
    let Ok(image) = Native::<ImageData>::from_js(value, context) else { return Ok(None) };
    let (size, data) = (image.get().size, image.get().data.clone().into());
    View::from_js(&data, context).map(|view| Some((size, view)))
}

pub(super) fn get_image_data(
    context: &mut Context,
    this: This,
    rect: [Enforced; 4],
    options: Dictionary,
) -> JsResult<JsObject> {
    check_pixel_format(&options, context)?;
    let [x, y, width, height] = rect.map(|value| i64::from(value.0));
    let size = checked_size(width, height)?;
    Source::Canvas(this.clone()).readable()?;
    // A negative size reaches left or up from the given corner.
    let request = Request { x: x + width.min(0), y: y + height.min(0), size };
    // A read in software can be quicker than finding its line.
    let is_worth_a_line = page().navigation.interactive
        || matches!(this.surface.borrow_mut().pixels(), Some(Pixels::Texture(_)));
    let line = is_worth_a_line.then(|| watcher::running_line(context)).flatten();
    let recent_reads = &page().canvases.recent_reads;
    recent_reads.free_dropped();
    let pixels = readback::read(&mut this.surface.borrow_mut(), request, line);
    let image = adopt(size, pixels, context)?;
    recent_reads.watch(&image, size.bytes());
    Ok(image.upcast())
}

pub(super) fn put_image_data(
    _: &mut Context,
    this: This,
    image: Native<ImageData>,
    at: [Enforced; 2],
    Rest(dirty): Rest<Enforced>,
) -> JsResult<()> {
    let image = image.get();
    let dirty = match Vec::from_iter(dirty.iter().map(|value| i64::from(value.0)))[..] {
        [] => Some(image.size.bounds()),
        [x, y, width, height, ..] => image
            .size
            .crop(x + width.min(0)..x + width.max(0), y + height.min(0)..y + height.max(0)),
        _ => {
            return Err(type_error(format!(
                "putImageData needs 3 or 7 arguments, but got {}",
                dirty.len() + 3
            )));
        }
    };
    let bytes = image.buffer.data();
    let pixels =
        bytes.as_ref().and_then(|bytes| bytes.get(image.offset..image.offset + image.size.bytes()));
    let pixels = pixels.ok_or_else(|| {
        DomError::InvalidState.with("the ImageData's buffer was detached or shrunk")
    })?;
    if let Some(dirty) = dirty {
        let stride = image.size.row_bytes();
        let (x, y) =
            (i64::from(at[0].0) + i64::from(dirty.x), i64::from(at[1].0) + i64::from(dirty.y));
        let request = Request { x, y, size: dirty.size };
        this.surface.borrow_mut().write(request, &pixels[dirty.byte_offset(stride)..], stride);
    }
    Ok(())
}

pub(super) fn create_image_data(
    context: &mut Context,
    _: This,
    first: JsValue,
    height: Option<Enforced>,
    options: Dictionary,
) -> JsResult<JsObject> {
    check_pixel_format(&options, context)?;
    let size = match height {
        Some(height) => {
            checked_size(Enforced::from_js(&first, context)?.0.into(), height.0.into())?
        }
        None => Native::<ImageData>::from_js(&first, context)?.get().size,
    };
    transparent(size, context)
}

/// `new ImageData(width, height)` or `new ImageData(data, width, height?)`.
fn construct(
    context: &mut Context,
    first: JsValue,
    second: u32,
    third: Option<JsValue>,
) -> JsResult<JsObject> {
    let Some(data) =
        first.as_object().and_then(|object| JsUint8ClampedArray::from_object(object).ok())
    else {
        let width = first.to_u32(context)?;
        check_pixel_format(&Dictionary::of(&third.unwrap_or_default())?, context)?;
        if i32::try_from(width.max(second)).is_err() {
            return Err(DomError::IndexSize.with("the width or the height is out of range"));
        }
        return transparent(checked_size(width.into(), second.into())?, context);
    };
    let (length, width) = (data.length(context)?, second as usize);
    if length == 0 || !length.is_multiple_of(BYTES_PER_PIXEL) {
        return Err(
            DomError::InvalidState.with("the data's length is not a positive multiple of 4")
        );
    }
    let height = length.checked_div(width * BYTES_PER_PIXEL).unwrap_or(0) as u32;
    let size = PixelSize::new(second, third.map_or(Ok(height), |height| height.to_u32(context))?);
    if size.bytes() != length {
        return Err(DomError::IndexSize.with("the data's length is not 4 * width * height"));
    }
    let buffer = JsArrayBuffer::from_object(JsObject::from_js(&data.buffer(context)?, context)?)?;
    let offset = data.byte_offset(context)?;
    Ok(webidl::create("ImageData", ImageData { size, data, buffer, offset }, context).upcast())
}

fn checked_size(width: i64, height: i64) -> JsResult<PixelSize> {
    let size = PixelSize::new(width.unsigned_abs() as u32, height.unsigned_abs() as u32);
    match size.bytes() {
        0 => Err(DomError::IndexSize.with("the width or the height is 0")),
        1..=memory::MAX_BUFFER_BYTES => Ok(size),
        _ => Err(too_large(size)),
    }
}

fn too_large(size: PixelSize) -> JsError {
    range_error(format!("out of memory for an ImageData of {}x{}", size.width, size.height))
}

fn transparent(size: PixelSize, context: &mut Context) -> JsResult<JsObject> {
    let mut pixels = memory::stale_buffer(size.bytes());
    pixels.iter_mut().for_each(|pixels| pixels.fill(0));
    adopt(size, pixels, context).map(JsObject::upcast)
}

/// Wraps `pixels` without copying them.
fn adopt(
    size: PixelSize,
    pixels: Option<AlignedVec<u8>>,
    context: &mut Context,
) -> JsResult<JsObject<ImageData>> {
    memory::report_churn(memory::Litter::Buffers, context);
    let buffer = JsArrayBuffer::from_byte_block(pixels.ok_or_else(|| too_large(size))?, context)?;
    let data = JsUint8ClampedArray::from_array_buffer(buffer.clone(), context)?;
    Ok(webidl::create("ImageData", ImageData { size, data, buffer, offset: 0 }, context))
}
