//! What is in a box of the collector's [census](boa_gc::lab::Census).

use std::any::TypeId;

use boa_gc::{Gc, GcErased};

use crate::JsObject;
use crate::environments::{DeclarativeEnvironment, EnvironmentNode};
use crate::object::shape::{SharedShape, shared_shape, unique_shape};
use crate::object::{ErasedVTableObject, NativeObject};
use crate::vm::CodeBlock;

/// The content of a box.
#[derive(Debug)]
pub enum Content {
    /// An object of any kind.
    Object(JsObject),
    /// The shape of objects that got the same properties in the same order.
    SharedShape(SharedShape),
    /// The shape of a single object.
    Dictionary,
    /// A compiled function or script.
    Code(Gc<CodeBlock>),
    /// Variables that closures share, or a link in a chain of them.
    Scope,
    /// Something of the engine's own.
    Other,
}

impl Content {
    /// Looks into `one`.
    #[must_use]
    pub fn of(one: &GcErased) -> Self {
        if one.erased_type() == Some(TypeId::of::<ErasedVTableObject>()) {
            // SAFETY: only objects give that type, and it is how `JsObject` points to any of them.
            Self::Object(JsObject::from_inner(unsafe { one.clone().downcast_unchecked() }))
        } else if let Some(inner) = one.clone().downcast::<shared_shape::Inner>() {
            Self::SharedShape(SharedShape { inner })
        } else if let Some(code) = one.clone().downcast() {
            Self::Code(code)
        } else if one.is::<unique_shape::Inner>() {
            Self::Dictionary
        } else if one.is::<DeclarativeEnvironment>() || one.is::<EnvironmentNode>() {
            Self::Scope
        } else {
            Self::Other
        }
    }
}

impl<T: NativeObject> JsObject<T> {
    /// The [address](GcErased::address) of its box.
    #[must_use]
    pub fn address(&self) -> usize {
        GcErased::new(self.inner().clone()).address()
    }
}
