//! `for (const item of array)`, without a call and a result object for each item.

use crate::builtins::array::ArrayIterator;
use crate::builtins::iterable::IteratorRecord;
use crate::lab::elements;
use crate::property::PropertyNameKind;
use crate::vm::CallFrame;

/// Does what the built-in `next` would, if that is the innermost iterator's and an item is left.
#[inline(never)]
pub(super) fn step(frame: &mut CallFrame) -> Option<()> {
    // `for await` wants the result object itself.
    if frame.code_block.is_async() {
        return None;
    }
    let record: &mut IteratorRecord = frame.iterators.last_mut()?;
    if !record.next_method().as_object()?.is_built_in(ArrayIterator::next) {
        return None;
    }
    let mut iterator = record.iterator().downcast_mut::<ArrayIterator>()?;
    if iterator.done || !matches!(iterator.kind, PropertyNameKind::Value) {
        return None;
    }
    let item = elements::get(&iterator.array, u32::try_from(iterator.next_index).ok()?)?;
    iterator.next_index += 1;
    drop(iterator);
    record.item = Some(item);
    Some(())
}
