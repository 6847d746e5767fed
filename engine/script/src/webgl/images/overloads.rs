//! Tells apart the many forms of `texImage` and `texSubImage`, by their last arguments.

use boa_engine::{Context, JsResult, JsValue};
use browserlab_raster::PixelSize;

use crate::canvas::{self, Source};
use crate::webidl::{Arguments, BufferView, FromJs, Parameter, Rest, type_error};

pub(super) enum Pixels {
    Nothing,
    /// From this element on.
    Array(BufferView, i64),
    /// From this byte of the pixel unpack buffer on.
    Buffer(i64),
    ImageData(PixelSize, BufferView),
    /// `None` is an image that has not loaded.
    Element(Option<Source>),
}

impl Pixels {
    fn of_element(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        Ok(match canvas::image_data_of(value, context)? {
            Some((size, data)) => Self::ImageData(size, data),
            None => Self::Element(Source::of(value, context)?.map(Source::readable).transpose()?),
        })
    }

    /// From the arguments after the type.
    fn of(values: &[JsValue], is_webgl2: bool, context: &mut Context) -> JsResult<Self> {
        match values {
            [] => Err(type_error("the pixels are missing")),
            [view, offset, ..] if is_webgl2 && !offset.is_undefined() => {
                Ok(Self::Array(BufferView::from_js(view, context)?, i64::from_js(offset, context)?))
            }
            [value, ..] if value.is_null_or_undefined() => Ok(Self::Nothing),
            [value, ..] if !is_webgl2 => Ok(Self::Array(BufferView::from_js(value, context)?, 0)),
            [value, ..] if !value.is_object() => i64::from_js(value, context).map(Self::Buffer),
            [value, ..] => match BufferView::of(value, context)? {
                Some(view) => Ok(Self::Array(view, 0)),
                None => Self::of_element(value, context),
            },
        }
    }

    /// `None` unless they come from the DOM.
    pub(super) fn source_size(&self) -> Option<PixelSize> {
        match self {
            Self::ImageData(size, _) => Some(*size),
            Self::Element(source) => {
                Some(source.as_ref().map_or(PixelSize::new(0, 0), Source::size))
            }
            Self::Nothing | Self::Array(..) | Self::Buffer(_) => None,
        }
    }
}

/// The last arguments: a size in `AXES`, perhaps a border, the format, the type and the pixels. A
/// flat texture may leave out the first two, if its pixels come from the DOM.
pub(super) struct Given<const AXES: usize, const HAS_BORDER: bool, const IS_WEBGL2: bool>(
    pub(super) Upload,
);

pub(super) struct Upload {
    /// Whether the call is one of those for 3D and array textures.
    pub(super) is_layered: bool,
    pub(super) size: [i32; 3],
    pub(super) border: i32,
    pub(super) format: u32,
    pub(super) kind: u32,
    pub(super) pixels: Pixels,
}

/// The format, the type and the pixels.
const ALWAYS_GIVEN: usize = 3;

impl<const AXES: usize, const HAS_BORDER: bool, const IS_WEBGL2: bool> Parameter
    for Given<AXES, HAS_BORDER, IS_WEBGL2>
{
    const REQUIRED: usize = ALWAYS_GIVEN + if AXES == 2 { 0 } else { AXES + HAS_BORDER as usize };

    fn take(arguments: &mut Arguments, context: &mut Context) -> JsResult<Self> {
        let Rest::<JsValue>(values) = Rest::take(arguments, context)?;
        let has_size = values.len() > ALWAYS_GIVEN;
        let count = if has_size { AXES + usize::from(HAS_BORDER) } else { 0 };
        let Some((numbers, [format, kind, rest @ ..])) = values.split_at_checked(count) else {
            return Err(type_error("no form of this method has that many arguments"));
        };
        let numbers =
            numbers.iter().map(|value| value.to_i32(context)).collect::<JsResult<Vec<_>>>()?;
        let (format, kind) = (format.to_u32(context)?, kind.to_u32(context)?);
        let pixels = match rest {
            [element] if !has_size => Pixels::of_element(element, context)?,
            _ => Pixels::of(rest, IS_WEBGL2, context)?,
        };
        let size = match (numbers.get(..AXES), pixels.source_size()) {
            (Some(&[width, height, layers]), _) => [width, height, layers],
            (Some(&[width, height]), _) => [width, height, 1],
            (_, size) => size.map_or([0; 3], |size| [size.width as i32, size.height as i32, 1]),
        };
        let border = numbers.get(AXES).copied().unwrap_or(0);
        Ok(Self(Upload { is_layered: AXES == 3, size, border, format, kind, pixels }))
    }
}
