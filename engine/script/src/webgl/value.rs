//! What WebGL's methods take and give beyond Web IDL's usual types.

use std::ops::Range;

use boa_engine::builtins::typed_array::TypedArrayKind;
use boa_engine::object::builtins::{JsArray, JsFloat32Array, JsInt32Array, JsUint32Array};
use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, JsValue, Trace};
use browserlab_protocol::gpu::webgl::NumberKind;

use super::binding::{Checked, invalid_value, require};
use crate::webidl::{self, Arguments, BufferView, FromJs, Interface, Iterable, Parameter, ToJs};

/// The answer of a getter whose type depends on what it is asked.
#[derive(Default)]
pub(super) enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    Bools(Vec<bool>),
    Floats(Vec<f32>),
    Ints(Vec<i32>),
    Uints(Vec<u32>),
    Object(JsObject),
}

macro_rules! value_from {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from!(bool => Bool, u32 => Number, i32 => Number, f32 => Number, f64 => Number, &str => Text);

impl ToJs for Value {
    fn to_js(self, context: &mut Context) -> JsResult<JsValue> {
        Ok(match self {
            Self::Null => JsValue::null(),
            Self::Bool(value) => value.into(),
            Self::Number(value) => value.into(),
            Self::Text(text) => webidl::string(&text),
            Self::Bools(values) => values.to_js(context)?,
            Self::Floats(values) => JsFloat32Array::from_iter(values, context)?.into(),
            Self::Ints(values) => JsInt32Array::from_iter(values, context)?.into(),
            Self::Uints(values) => JsUint32Array::from_iter(values, context)?.into(),
            Self::Object(object) => object.into(),
        })
    }
}

/// A number, which is `FAILURE` if the call fails or the context is lost.
pub(super) struct OrElse<const FAILURE: i64>(pub(super) i64);

impl<const FAILURE: i64> Default for OrElse<FAILURE> {
    fn default() -> Self {
        Self(FAILURE)
    }
}

impl<const FAILURE: i64> ToJs for OrElse<FAILURE> {
    fn to_js(self, _: &mut Context) -> JsResult<JsValue> {
        Ok(self.0.into())
    }
}

/// The two optional arguments by which WebGL 2 picks some elements of an array.
#[derive(Clone, Copy, Default)]
pub(super) struct Part {
    offset: i64,
    /// Zero means all the rest.
    length: u32,
}

impl Parameter for Part {
    fn take(arguments: &mut Arguments, context: &mut Context) -> JsResult<Self> {
        let offset = <Option<i64> as Parameter>::take(arguments, context)?.unwrap_or(0);
        let length = <Option<u32> as Parameter>::take(arguments, context)?.unwrap_or(0);
        Ok(Self { offset, length })
    }
}

impl Part {
    /// Of an array with `count` elements.
    pub(super) fn range(self, count: usize) -> Checked<Range<usize>> {
        let start = usize::try_from(self.offset).unwrap_or(usize::MAX);
        let end = if self.length == 0 { count } else { start.saturating_add(self.length as usize) };
        let fits = start <= end && end <= count;
        require(fits, invalid_value("the offset or the length reaches beyond the array"))?;
        Ok(start..end)
    }

    pub(super) fn bytes_of(self, view: &BufferView) -> Checked<Range<usize>> {
        let element = view.element_bytes();
        self.range(view.len() / element).map(|range| range.start * element..range.end * element)
    }
}

/// A number that a uniform or an attribute is given as.
pub(super) trait Number: FromJs + Default + Copy + 'static {
    const KIND: TypedArrayKind;
    const IN_SHADER: NumberKind;
    fn from_bytes(bytes: [u8; 4]) -> Self;
    fn to_bytes(self) -> [u8; 4];
    fn is_zero(self) -> bool;
}

macro_rules! number {
    ($($type:ty => $kind:ident $in_shader:ident),*) => {$(
        impl Number for $type {
            const KIND: TypedArrayKind = TypedArrayKind::$kind;
            const IN_SHADER: NumberKind = NumberKind::$in_shader;

            fn from_bytes(bytes: [u8; 4]) -> Self {
                Self::from_ne_bytes(bytes)
            }

            fn to_bytes(self) -> [u8; 4] {
                self.to_ne_bytes()
            }

            fn is_zero(self) -> bool {
                self == Self::default()
            }
        }
    )*};
}

number!(f32 => Float32 Float, i32 => Int32 Int, u32 => Uint32 Uint);

/// `Float32List`, `Int32List` or `Uint32List`.
pub(super) struct List<T>(pub(super) Vec<T>);

impl<T: Number> FromJs for List<T> {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        const SHORT: u64 = 4096;
        if let Some(view) =
            BufferView::of(value, context)?.filter(|view| view.kind == Some(T::KIND))
        {
            return Ok(Self(view.read(numbers_in)));
        }
        // A page sets uniforms from plain arrays thousands of times a frame, and iterators are slow.
        if let Some(array) = value.as_object().and_then(|object| JsArray::from_object(object).ok())
            && let length @ ..SHORT = array.length(context)?
        {
            let number = |index| T::from_js(&array.get(index, context)?, context);
            return (0..length).map(number).collect::<JsResult<_>>().map(Self);
        }
        Iterable::from_js(value, context).map(|Iterable(numbers)| Self(numbers))
    }
}

/// A [`List`] of which only a [`Part`] may be wanted. It can be all the memory of a WebAssembly
/// module, so no more than that part is copied.
pub(super) enum LongList<T> {
    View(BufferView),
    Numbers(Vec<T>),
}

impl<T: Number> FromJs for LongList<T> {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        match BufferView::of(value, context)?.filter(|view| view.kind == Some(T::KIND)) {
            Some(view) => Ok(Self::View(view)),
            None => List::from_js(value, context).map(|List(numbers)| Self::Numbers(numbers)),
        }
    }
}

impl<T: Number> LongList<T> {
    pub(super) fn take(self, part: Part) -> Checked<Vec<T>> {
        match self {
            Self::View(view) => {
                part.bytes_of(&view).map(|range| view.read(|bytes| numbers_in(&bytes[range])))
            }
            Self::Numbers(mut numbers) => {
                let range = part.range(numbers.len())?;
                numbers.truncate(range.end);
                numbers.drain(..range.start);
                Ok(numbers)
            }
        }
    }
}

fn numbers_in<T: Number>(bytes: &[u8]) -> Vec<T> {
    bytes.as_chunks().0.iter().copied().map(T::from_bytes).collect()
}

#[derive(Trace, Finalize, JsData)]
pub(super) struct ActiveInfo {
    pub(super) name: String,
    pub(super) kind: u32,
    pub(super) size: u32,
}

impl ToJs for ActiveInfo {
    fn to_js(self, context: &mut Context) -> JsResult<JsValue> {
        Ok(webidl::create("WebGLActiveInfo", self, context).upcast().into())
    }
}

#[derive(Trace, Finalize, JsData)]
pub(super) struct PrecisionFormat {
    pub(super) range: [i32; 2],
    pub(super) precision: i32,
}

impl ToJs for PrecisionFormat {
    fn to_js(self, context: &mut Context) -> JsResult<JsValue> {
        Ok(webidl::create("WebGLShaderPrecisionFormat", self, context).upcast().into())
    }
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("WebGLActiveInfo", context)
        .field("name", |info: &ActiveInfo| info.name.clone())
        .field("type", |info: &ActiveInfo| info.kind)
        .field("size", |info: &ActiveInfo| info.size)
        .expose()?;
    Interface::new("WebGLShaderPrecisionFormat", context)
        .field("rangeMin", |format: &PrecisionFormat| format.range[0])
        .field("rangeMax", |format: &PrecisionFormat| format.range[1])
        .field("precision", |format: &PrecisionFormat| format.precision)
        .expose()?;
    Interface::new("WebGLUniformLocation", context).expose()
}
