//! Telling a built-in function from whatever script may have put in its place.

use crate::JsObject;
use crate::native_function::{Inner, NativeFunctionObject, NativeFunctionPointer};

impl JsObject {
    /// Whether calling this object runs `body`. A shortcut may then do what `body` does.
    #[inline]
    pub(crate) fn is_built_in(&self, body: NativeFunctionPointer) -> bool {
        let Some(function) = self.downcast_ref::<NativeFunctionObject>() else { return false };
        matches!(function.f.inner, Inner::PointerFn(own) if std::ptr::fn_addr_eq(own, body))
    }
}
