//! `a.b` where the inline cache knows the way, and `a[i]` where the element is stored plainly.

use std::mem::ManuallyDrop;

use super::Cursor;
use crate::lab::elements;
use crate::{JsObject, JsValue};

impl Cursor<'_> {
    #[inline(always)]
    pub(super) fn get_named(&mut self) -> Option<()> {
        let [target, object, cache] = self.operands();
        let value = self.code().ic[cache as usize].read(&*self.object(object)?)?;
        self.set(target, value);
        Some(())
    }

    #[inline(always)]
    pub(super) fn get_length(&mut self) -> Option<()> {
        let [target, owner, cache] = self.operands();
        let length = match self.object(owner) {
            Some(array) if array.is_array() => elements::length(&array)?,
            Some(object) => self.code().ic[cache as usize].read(&object)?,
            None => self.get(owner).as_string()?.len().into(),
        };
        self.set(target, length);
        Some(())
    }

    #[inline(always)]
    pub(super) fn set_named(&mut self) -> Option<()> {
        let [source, object, cache] = self.operands();
        self.code().ic[cache as usize].write(&*self.object(object)?, self.get(source))
    }

    #[inline(always)]
    pub(super) fn get_element(&mut self) -> Option<()> {
        let [target, key, _receiver, object] = self.operands();
        let value = elements::get(&*self.object(object)?, index(self.get(key))?)?;
        self.set(target, value);
        Some(())
    }

    #[inline(always)]
    pub(super) fn set_element(&mut self) -> Option<()> {
        let [source, key, receiver, object] = self.operands();
        // The two differ only in `super[i] = x`.
        if receiver != object {
            return None;
        }
        elements::set(&*self.object(object)?, index(self.get(key))?, self.get(source))
    }

    /// The object in a register. Its reference is not counted, so it must not be used once that
    /// register has been set.
    #[inline(always)]
    fn object(&self, register: u32) -> Option<ManuallyDrop<JsObject>> {
        let value = self.get(register);
        // SAFETY: it has just been checked to be an object.
        value.is_object().then(|| unsafe { value.0.as_object_unchecked() })
    }
}

/// A whole number is often stored as a double, as the result of `Math.floor` is.
#[inline(always)]
fn index(key: &JsValue) -> Option<u32> {
    u32::try_from(key.as_i32()?).ok()
}
