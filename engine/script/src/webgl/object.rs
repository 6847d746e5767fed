//! What buffers, textures, programs and the other objects of a context have in common.

use std::ops::{Deref, DerefMut};

use boa_engine::object::{Ref, RefMut};
use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, JsValue, Trace};

use super::binding::{Checked, invalid_operation, invalid_value, require};
use super::buffer::Buffer;
use super::context::Gl;
use super::program::Program;
use super::shader::Shader;
use super::value::Value;
use super::vertex::VertexArray;
use crate::heap::Resident;
use crate::webidl::{self, FromJs, Interface, Nullable, ToJs, type_error};

pub(super) trait Kind: Trace + Default + 'static {
    const INTERFACE: &'static str;
    /// Whether it exists from its creation, and not from when it is first bound.
    const IS_BORN_BOUND: bool = false;
    /// Whether script can still ask about it after its deletion, for as long as it is in use.
    const OUTLIVES_DELETION: bool = false;

    /// Takes `object` out of the context's bindings, because it has been deleted.
    fn unbind(_: &mut Gl, _object: &Held<Self>) {}

    /// Stops using other objects, because it is gone.
    fn let_go(&mut self) {}
}

/// What it holds on the GPU is freed once it is deleted and out of use, or else when it is collected.
#[derive(Trace, Finalize)]
pub(super) struct Object<T: Kind> {
    /// The [`Gl::life`] in which it was made.
    life: u64,
    pub(super) is_deleted: bool,
    pub(super) was_bound: bool,
    /// How many framebuffers, vertex arrays, programs or contexts hold it [in a slot](Held::put).
    users: u32,
    /// Its cell in the heap. What a lost context makes has none.
    #[unsafe_ignore_trace]
    resident: Option<Resident>,
    data: T,
}

impl<T: Kind> JsData for Object<T> {}

/// What a lost context makes. It belongs to no context.
impl<T: Kind> Default for Object<T> {
    fn default() -> Self {
        Self {
            life: u64::MAX,
            is_deleted: false,
            was_bound: T::IS_BORN_BOUND,
            users: 0,
            resident: None,
            data: T::default(),
        }
    }
}

impl<T: Kind> Object<T> {
    /// Tells the heap what it takes on the GPU.
    pub(super) fn set_external_bytes(&self, bytes: usize) {
        if let Some(resident) = &self.resident {
            resident.set_external_bytes(bytes);
        }
    }
}

impl<T: Kind> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.data
    }
}

impl<T: Kind> DerefMut for Object<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.data
    }
}

/// A reference to an object, which is also script's own.
#[derive(Trace, Finalize)]
pub(super) struct Held<T: Kind>(JsObject<Object<T>>);

impl<T: Kind> Held<T> {
    pub(super) fn get(&self) -> Ref<'_, Object<T>> {
        Ref::map(self.0.borrow(), |object| object.data())
    }

    pub(super) fn get_mut(&self) -> RefMut<'_, Object<T>> {
        RefMut::map(self.0.borrow_mut(), |object| object.data_mut())
    }

    pub(super) fn is_gone(&self) -> bool {
        self.get().is_deleted && self.get().users == 0
    }

    /// Puts `new` in a slot that keeps an object in use, as the attachments of a framebuffer do.
    pub(super) fn put(slot: &mut Option<Self>, new: Option<Self>) {
        new.iter().for_each(Self::add_user);
        std::mem::replace(slot, new).iter().for_each(Self::remove_user);
    }

    pub(super) fn add_user(&self) {
        self.get_mut().users += 1;
    }

    pub(super) fn remove_user(&self) {
        self.get_mut().users -= 1;
        self.free_if_gone();
    }

    fn free_if_gone(&self) {
        if self.is_gone() {
            std::mem::take(&mut self.get_mut().data).let_go();
            self.get().set_external_bytes(0);
        }
    }

    /// Empties a binding of the context if it holds this.
    pub(super) fn leave(&self, slot: &mut Option<Self>) {
        slot.take_if(|held| held == self);
    }
}

impl<T: Kind> Clone for Held<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Kind> PartialEq for Held<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T: Kind> FromJs for Held<T> {
    fn from_js(value: &JsValue, _: &mut Context) -> JsResult<Self> {
        let object = value.as_object().and_then(|object| object.downcast().ok());
        object.map(Self).ok_or_else(|| type_error(format!("expected a {}", T::INTERFACE)))
    }
}

impl<T: Kind> ToJs for Held<T> {
    fn to_js(self, _: &mut Context) -> JsResult<JsValue> {
        Ok(self.0.clone().upcast().into())
    }
}

impl<T: Kind> From<&Option<Held<T>>> for Value {
    fn from(held: &Option<Held<T>>) -> Self {
        held.as_ref().map_or(Self::Null, |held| Self::Object(held.0.clone().upcast()))
    }
}

impl<T: Kind> ToJs for Object<T> {
    fn to_js(self, context: &mut Context) -> JsResult<JsValue> {
        Ok(webidl::create(T::INTERFACE, self, context).upcast().into())
    }
}

/// A vertex array or a transform feedback object: the one that is bound, or else the context's own.
#[derive(Trace, Finalize, Default)]
pub(super) struct OwnOrBound<T: Kind> {
    own: T,
    pub(super) object: Option<Held<T>>,
}

impl<T: Kind> OwnOrBound<T> {
    pub(super) fn with<R>(&self, read: impl FnOnce(&T) -> R) -> R {
        match &self.object {
            Some(object) => read(&object.get()),
            None => read(&self.own),
        }
    }

    pub(super) fn change<R>(&mut self, change: impl FnOnce(&mut T) -> R) -> R {
        match &self.object {
            Some(object) => change(&mut object.get_mut()),
            None => change(&mut self.own),
        }
    }
}

impl Gl {
    pub(super) fn create<T: Kind>(&mut self) -> Checked<Object<T>> {
        let mut object = Object::default();
        object.life = self.life;
        object.resident = Some(Resident::buffer(&self.realm.agent.heap));
        Ok(object)
    }

    pub(super) fn delete<T: Kind>(&mut self, Nullable(object): Nullable<Held<T>>) -> Checked {
        let Some(object) = object else { return Ok(()) };
        self.check_owner(&object)?;
        if !std::mem::replace(&mut object.get_mut().is_deleted, true) {
            T::unbind(self, &object);
            object.free_if_gone();
        }
        Ok(())
    }

    pub(super) fn is<T: Kind>(&mut self, Nullable(object): Nullable<Held<T>>) -> Checked<bool> {
        Ok(object.is_some_and(|one| {
            let exists = if T::OUTLIVES_DELETION { !one.is_gone() } else { !one.get().is_deleted };
            one.get().life == self.life && one.get().was_bound && exists
        }))
    }

    pub(super) fn check_owner<T: Kind>(&self, object: &Held<T>) -> Checked {
        let why = "the object belongs to another context, or is from before this one was lost";
        require(object.get().life == self.life, invalid_operation(why))
    }

    /// For an object that is about to be bound or attached.
    pub(super) fn check_usable<T: Kind>(&self, object: Option<&Held<T>>) -> Checked {
        let Some(object) = object else { return Ok(()) };
        self.check_owner(object)?;
        require(!object.get().is_deleted, invalid_operation("the object has been deleted"))
    }

    /// For a shader or a program.
    pub(super) fn check_exists<T: Kind>(&self, object: &Held<T>) -> Checked {
        self.check_owner(object)?;
        require(!object.is_gone(), invalid_value("the object has been deleted"))
    }

    /// Checks `object`, and notes that it has been bound.
    pub(super) fn bind<T: Kind>(
        &self,
        Nullable(object): Nullable<Held<T>>,
    ) -> Checked<Option<Held<T>>> {
        self.check_usable(object.as_ref())?;
        Ok(object.inspect(|object| object.get_mut().was_bound = true))
    }
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("WebGLObject", context).expose()?;
    Interface::new(VertexArray::INTERFACE, context).inherits("WebGLObject").build();
    [Buffer::INTERFACE, Program::INTERFACE, Shader::INTERFACE]
        .into_iter()
        .chain(super::images::INTERFACES)
        .try_for_each(|name| Interface::new(name, context).inherits("WebGLObject").expose())
}
