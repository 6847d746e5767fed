//! Vertex attributes, and the vertex array objects that hold them.

use boa_engine::{Context, Finalize, JsResult, JsValue, Trace};
use browserlab_glsl::limits::VERTEX_ATTRIBS;
use browserlab_protocol::gpu::webgl::{ArrayLayout, Component, Conversion, NumberKind};

use super::binding::{
    Checked, GlMethods, invalid_enum, invalid_operation, invalid_value, named, require, unsigned,
};
use super::buffer::Buffer;
use super::constants as gl;
use super::context::Gl;
use super::extensions::INSTANCED_ARRAYS;
use super::object::{Held, Kind, Object};
use super::value::{List, Number, Value};
use crate::webidl::{self, Interface, Nullable, ToJs};

const COUNT: usize = VERTEX_ATTRIBS as usize;
const DEFAULT: [u32; 4] = [0, 0, 0, 1_f32.to_bits()];

#[derive(Trace, Finalize, Default)]
pub(super) struct VertexArray {
    pub(super) attributes: [Attribute; COUNT],
    pub(super) elements: Option<Held<Buffer>>,
}

#[derive(Trace, Finalize)]
pub(super) struct Attribute {
    pub(super) is_enabled: bool,
    pub(super) buffer: Option<Held<Buffer>>,
    #[unsafe_ignore_trace]
    pub(super) layout: ArrayLayout,
}

impl Default for Attribute {
    fn default() -> Self {
        let (component, conversion) = (Component::Float, Conversion::ToFloat);
        let layout =
            ArrayLayout { component, size: 4, conversion, stride: 0, offset: 0, divisor: 0 };
        Self { is_enabled: false, buffer: None, layout }
    }
}

impl Kind for VertexArray {
    const INTERFACE: &'static str = "WebGLVertexArrayObjectOES";

    fn unbind(gl: &mut Gl, array: &Held<Self>) {
        array.leave(&mut gl.bound.vertices.object);
    }

    fn let_go(&mut self) {
        self.slots().for_each(|slot| Held::put(slot, None));
    }
}

/// WebGL 2 gives the extension's objects an interface of another name.
#[derive(Default)]
struct NewVertexArray(Object<VertexArray>);

impl ToJs for NewVertexArray {
    fn to_js(self, context: &mut Context) -> JsResult<JsValue> {
        Ok(webidl::create("WebGLVertexArrayObject", self.0, context).upcast().into())
    }
}

impl VertexArray {
    pub(super) fn has(&self, buffer: &Held<Buffer>) -> bool {
        self.attributes.iter().any(|attribute| attribute.buffer.as_ref() == Some(buffer))
    }

    /// Each place in which it can hold a buffer.
    pub(super) fn slots(&mut self) -> impl Iterator<Item = &mut Option<Held<Buffer>>> {
        let arrays = self.attributes.iter_mut().map(|attribute| &mut attribute.buffer);
        arrays.chain([&mut self.elements])
    }
}

/// Each attribute's value while its array is not enabled. They are no part of a vertex array.
#[derive(Default)]
pub(super) struct Constants([Option<(NumberKind, [u32; 4])>; COUNT]);

impl Constants {
    pub(super) fn get(&self, index: usize) -> (NumberKind, [u32; 4]) {
        self.0[index].unwrap_or((NumberKind::Float, DEFAULT))
    }
}

pub(super) fn members(interface: Interface) -> Interface {
    interface
        .gl("enableVertexAttribArray", |gl: &mut Gl, index| {
            change(gl, index, |one| one.is_enabled = true)
        })
        .gl("disableVertexAttribArray", |gl: &mut Gl, index| {
            change(gl, index, |one| one.is_enabled = false)
        })
        .gl(
            "vertexAttribPointer",
            |gl: &mut Gl, index, format, normalizes: bool, stride, offset| {
                let conversion =
                    if normalizes { Conversion::Normalize } else { Conversion::ToFloat };
                set_pointer(gl, index, format, conversion, stride, offset)
            },
        )
        .gl("getVertexAttrib", parameter)
        .gl("getVertexAttribOffset", offset)
        .include(constant::<f32, 1>("vertexAttrib1f", "vertexAttrib1fv"))
        .include(constant::<f32, 2>("vertexAttrib2f", "vertexAttrib2fv"))
        .include(constant::<f32, 3>("vertexAttrib3f", "vertexAttrib3fv"))
        .include(constant::<f32, 4>("vertexAttrib4f", "vertexAttrib4fv"))
}

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    interface
        .gl("createVertexArray", |gl: &mut Gl| gl.create().map(NewVertexArray))
        .gl("deleteVertexArray", Gl::delete::<VertexArray>)
        .gl("isVertexArray", Gl::is::<VertexArray>)
        .gl("bindVertexArray", |gl: &mut Gl, array| gl.bind_vertex_array(Some(array)))
        .gl("vertexAttribDivisor", Gl::vertex_attrib_divisor)
        .gl("vertexAttribIPointer", |gl: &mut Gl, index, format, stride, offset| {
            set_pointer(gl, index, format, Conversion::Keep, stride, offset)
        })
        .include(constant::<i32, 4>("vertexAttribI4i", "vertexAttribI4iv"))
        .include(constant::<u32, 4>("vertexAttribI4ui", "vertexAttribI4uiv"))
}

fn constant<T: Number, const N: usize>(
    name: &'static str,
    of_list: &'static str,
) -> impl FnOnce(Interface) -> Interface {
    let set = |gl: &mut Gl, index: u32, values: &[T]| {
        let mut value = DEFAULT;
        let given = values.get(..N).ok_or(invalid_value("the list is too short"))?;
        for (bits, number) in value.iter_mut().zip(given) {
            *bits = u32::from_ne_bytes(number.to_bytes());
        }
        gl.bound.constants.0[checked(index)?] = Some((T::IN_SHADER, value));
        Ok(())
    };
    move |interface| {
        interface
            .gl(name, move |gl: &mut Gl, index, values: [T; N]| set(gl, index, &values))
            .gl(of_list, move |gl: &mut Gl, index, List(values): List<T>| set(gl, index, &values))
    }
}

pub(super) fn checked(index: u32) -> Checked<usize> {
    require(index < VERTEX_ATTRIBS, invalid_value("the index is not under MAX_VERTEX_ATTRIBS"))?;
    Ok(index as usize)
}

fn change(gl: &mut Gl, index: u32, change: impl FnOnce(&mut Attribute)) -> Checked {
    let index = checked(index)?;
    gl.bound.vertices.change(|array| change(&mut array.attributes[index]));
    Ok(())
}

fn set_pointer(
    gl: &mut Gl,
    index: u32,
    [size, kind]: [u32; 2],
    conversion: Conversion,
    stride: u32,
    offset: i64,
) -> Checked {
    checked(index)?;
    let (offset, buffer) = (unsigned::<_, u32>(offset)?.into(), gl.bound.buffers.array());
    require(buffer.is_some() || offset == 0, invalid_operation("no ARRAY_BUFFER is bound"))?;
    let component = component_named(gl, kind, conversion)?;
    require((1..=4).contains(&size), invalid_value("the size is not from 1 to 4"))?;
    require(
        size == 4 || !component.is_packed(),
        invalid_operation("the size of a packed type is not 4"),
    )?;
    require(stride <= 255, invalid_value("the stride is not from 0 to 255"))?;
    let is_aligned =
        [offset, stride.into()].iter().all(|bytes: &u64| bytes.is_multiple_of(component.bytes()));
    require(
        is_aligned,
        invalid_operation("the stride or the offset is no multiple of the type's size"),
    )?;
    change(gl, index, |attribute| {
        attribute.layout =
            ArrayLayout { component, size, conversion, stride, offset, ..attribute.layout };
        Held::put(&mut attribute.buffer, buffer);
    })
}

fn component_named(gl: &Gl, kind: u32, conversion: Conversion) -> Checked<Component> {
    use Component::*;
    let (component, may_be_float) = (named(kind)?, conversion != Conversion::Keep);
    let is_allowed = match component {
        Byte | UnsignedByte | Short | UnsignedShort => true,
        Int | UnsignedInt => gl.is_webgl2(),
        Float => may_be_float,
        HalfFloat | Packed | UnsignedPacked => may_be_float && gl.is_webgl2(),
    };
    require(is_allowed, invalid_enum("the array cannot have that type")).map(|()| component)
}

fn parameter(gl: &mut Gl, index: u32, name: u32) -> Checked<Value> {
    let (index, vertices) = (checked(index)?, &gl.bound.vertices);
    vertices.with(|array| {
        let Attribute { is_enabled, buffer, layout } = &array.attributes[index];
        Ok(match name {
            gl::VERTEX_ATTRIB_ARRAY_BUFFER_BINDING => buffer.into(),
            gl::VERTEX_ATTRIB_ARRAY_ENABLED => (*is_enabled).into(),
            gl::VERTEX_ATTRIB_ARRAY_SIZE => layout.size.into(),
            gl::VERTEX_ATTRIB_ARRAY_STRIDE => layout.stride.into(),
            gl::VERTEX_ATTRIB_ARRAY_TYPE => (layout.component as u32).into(),
            gl::VERTEX_ATTRIB_ARRAY_NORMALIZED => {
                (layout.conversion == Conversion::Normalize).into()
            }
            gl::VERTEX_ATTRIB_ARRAY_INTEGER if gl.is_webgl2() => {
                (layout.conversion == Conversion::Keep).into()
            }
            gl::VERTEX_ATTRIB_ARRAY_DIVISOR if gl.is_webgl2() || gl.has(INSTANCED_ARRAYS) => {
                layout.divisor.into()
            }
            gl::CURRENT_VERTEX_ATTRIB => match gl.bound.constants.get(index) {
                (NumberKind::Float, bits) => Value::Floats(bits.map(f32::from_bits).into()),
                (NumberKind::Int, bits) => Value::Ints(bits.map(u32::cast_signed).into()),
                (NumberKind::Uint, bits) => Value::Uints(bits.into()),
            },
            _ => return Err(invalid_enum("an attribute has no such parameter")),
        })
    })
}

fn offset(gl: &mut Gl, index: u32, name: u32) -> Checked<f64> {
    let index = checked(index)?;
    require(
        name == gl::VERTEX_ATTRIB_ARRAY_POINTER,
        invalid_enum("the name is not VERTEX_ATTRIB_ARRAY_POINTER"),
    )?;
    Ok(gl.bound.vertices.with(|array| array.attributes[index].layout.offset as f64))
}

impl Gl {
    pub(super) fn vertex_attrib_divisor(&mut self, index: u32, divisor: u32) -> Checked {
        change(self, index, |attribute| attribute.layout.divisor = divisor)
    }

    pub(super) fn bind_vertex_array(
        &mut self,
        array: Option<Nullable<Held<VertexArray>>>,
    ) -> Checked {
        self.bound.vertices.object = self.bind(array.unwrap_or(Nullable(None)))?;
        Ok(())
    }
}
