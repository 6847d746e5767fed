//! Operators on values that need no conversion.

use super::Cursor;
use crate::JsValue;
use crate::builtins::number::f64_to_int32;

impl Cursor<'_> {
    #[inline(always)]
    pub(super) fn unary<T: Into<JsValue>>(
        &mut self,
        operator: impl FnOnce(&JsValue) -> Option<T>,
    ) -> Option<()> {
        let [register] = self.operands();
        let result = operator(self.get(register))?;
        self.set(register, result);
        Some(())
    }

    #[inline(always)]
    pub(super) fn binary<T: Into<JsValue>>(
        &mut self,
        operator: impl FnOnce(&JsValue, &JsValue) -> Option<T>,
    ) -> Option<()> {
        let [target, left, right] = self.operands();
        let result = operator(self.get(left), self.get(right))?;
        self.set(target, result);
        Some(())
    }

    #[inline(always)]
    pub(super) fn bitwise<T: Into<JsValue>>(
        &mut self,
        operator: impl FnOnce(i32, i32) -> T,
    ) -> Option<()> {
        self.binary(|left, right| Some(operator(left.wrapped_to_i32()?, right.wrapped_to_i32()?)))
    }

    /// `++` and `--`.
    #[inline(always)]
    pub(super) fn count(&mut self, step: i32) -> Option<()> {
        let [target, source] = self.operands();
        let result = self.get(source).add_fast(&JsValue::new(step))?;
        self.set(target, result);
        Some(())
    }
}

impl JsValue {
    /// <https://tc39.es/ecma262/#sec-toint32>, if this is a number.
    #[inline(always)]
    pub(crate) fn wrapped_to_i32(&self) -> Option<i32> {
        if let Some(integer) = self.0.as_integer32() {
            return Some(integer);
        }
        // The processor truncates all that fits 64 bits, and the low half of that is the answer.
        let number = self.0.as_float64()?;
        let fits = number.abs() < i64::MAX as f64;
        Some(if fits { number as i64 as i32 } else { f64_to_int32(number) })
    }

    /// `===`, without taking a reference to either side.
    #[inline(always)]
    pub(super) fn is_identical(&self, other: &Self) -> bool {
        if let Some(equal) = self.equals_fast(other) {
            return equal.as_boolean() == Some(true);
        }
        // Of the rest, only strings and big integers can be equal without being the same.
        let has_copies = self.is_string() || self.is_bigint();
        self.0.value() == other.0.value() || (has_copies && self.strict_equals(other))
    }
}
