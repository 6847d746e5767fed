//! Vertex attributes, and the vertex array objects that hold them.

use boa_engine::{Finalize, Trace};
use browserlab_glsl::limits::VERTEX_ATTRIBS;
use browserlab_protocol::gpu::webgl::{ArrayLayout, Component};

use super::binding::{
    Checked, GlMethods, invalid_enum, invalid_operation, invalid_value, named, require, unsigned,
};
use super::buffer::Buffer;
use super::constants as gl;
use super::context::Gl;
use super::extensions::INSTANCED_ARRAYS;
use super::object::{Held, Kind};
use super::value::{List, Value};
use crate::webidl::{Interface, Nullable};

const COUNT: usize = VERTEX_ATTRIBS as usize;
const DEFAULT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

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
        let (is_normalized, stride, offset, divisor) = Default::default();
        let layout = ArrayLayout {
            component: Component::Float,
            size: 4,
            is_normalized,
            stride,
            offset,
            divisor,
        };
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

impl VertexArray {
    /// Each place in which it can hold a buffer.
    pub(super) fn slots(&mut self) -> impl Iterator<Item = &mut Option<Held<Buffer>>> {
        let arrays = self.attributes.iter_mut().map(|attribute| &mut attribute.buffer);
        arrays.chain([&mut self.elements])
    }
}

#[derive(Trace, Finalize, Default)]
pub(super) struct Vertices {
    /// What is in use while no `object` is bound.
    own: VertexArray,
    pub(super) object: Option<Held<VertexArray>>,
    constants: [Option<[f32; 4]>; COUNT],
}

impl Vertices {
    pub(super) fn with<R>(&self, read: impl FnOnce(&VertexArray) -> R) -> R {
        match &self.object {
            Some(object) => read(&object.get()),
            None => read(&self.own),
        }
    }

    pub(super) fn change(&mut self, change: impl FnOnce(&mut VertexArray)) {
        match &self.object {
            Some(object) => change(&mut object.get_mut()),
            None => change(&mut self.own),
        }
    }

    /// An attribute's value while its array is not enabled.
    pub(super) fn constant(&self, index: usize) -> [f32; 4] {
        self.constants[index].unwrap_or(DEFAULT)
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
        .gl("vertexAttribPointer", set_pointer)
        .gl("getVertexAttrib", parameter)
        .gl("getVertexAttribOffset", offset)
        .include(constant::<1>("vertexAttrib1f", "vertexAttrib1fv"))
        .include(constant::<2>("vertexAttrib2f", "vertexAttrib2fv"))
        .include(constant::<3>("vertexAttrib3f", "vertexAttrib3fv"))
        .include(constant::<4>("vertexAttrib4f", "vertexAttrib4fv"))
}

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    interface.gl("vertexAttribDivisor", Gl::vertex_attrib_divisor)
}

fn constant<const N: usize>(
    name: &'static str,
    of_list: &'static str,
) -> impl FnOnce(Interface) -> Interface {
    let set = |gl: &mut Gl, index: u32, values: &[f32]| {
        let mut value = DEFAULT;
        value[..N].copy_from_slice(values.get(..N).ok_or(invalid_value("the list is too short"))?);
        gl.bound.vertices.constants[checked(index)?] = Some(value);
        Ok(())
    };
    move |interface| {
        interface
            .gl(name, move |gl: &mut Gl, index, values: [f32; N]| set(gl, index, &values))
            .gl(of_list, move |gl: &mut Gl, index, List(values): List<f32>| set(gl, index, &values))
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
    size: u32,
    kind: u32,
    is_normalized: bool,
    stride: u32,
    offset: i64,
) -> Checked {
    checked(index)?;
    let (offset, buffer) = (unsigned::<_, u32>(offset)?.into(), gl.bound.buffers.array.clone());
    require(buffer.is_some() || offset == 0, invalid_operation("no ARRAY_BUFFER is bound"))?;
    let component: Component = named(kind)?;
    require((1..=4).contains(&size), invalid_value("the size is not from 1 to 4"))?;
    require(stride <= 255, invalid_value("the stride is not from 0 to 255"))?;
    let is_aligned =
        [offset, stride.into()].iter().all(|bytes: &u64| bytes.is_multiple_of(component.bytes()));
    require(
        is_aligned,
        invalid_operation("the stride or the offset is no multiple of the type's size"),
    )?;
    change(gl, index, |attribute| {
        attribute.layout =
            ArrayLayout { component, size, is_normalized, stride, offset, ..attribute.layout };
        Held::put(&mut attribute.buffer, buffer);
    })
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
            gl::VERTEX_ATTRIB_ARRAY_NORMALIZED => layout.is_normalized.into(),
            gl::VERTEX_ATTRIB_ARRAY_DIVISOR_ANGLE if gl.has(INSTANCED_ARRAYS) => {
                layout.divisor.into()
            }
            gl::CURRENT_VERTEX_ATTRIB => Value::Floats(vertices.constant(index).into()),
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
