//! A stable sort that asks nothing of its comparison, which may contradict itself or throw.
//!
//! It is a merge sort over runs that are sorted by binary insertion. Up to the length of one run it
//! makes the same comparisons as V8, so even a sloppy comparison gives the same order.

use crate::{JsResult, JsValue};

const RUN_LENGTH: usize = 63;

/// `is_before(a, b)` says whether `a`, which now comes later than `b`, belongs before it.
pub(crate) fn sort(
    items: &mut [JsValue],
    is_before: &mut impl FnMut(&JsValue, &JsValue) -> JsResult<bool>,
) -> JsResult<()> {
    if items.len() <= RUN_LENGTH {
        return sort_by_insertion(items, is_before);
    }
    let middle = items.len() / 2;
    sort(&mut items[..middle], is_before)?;
    sort(&mut items[middle..], is_before)?;
    if is_before(&items[middle], &items[middle - 1])? {
        merge(items, middle, is_before)?;
    }
    Ok(())
}

fn sort_by_insertion(
    items: &mut [JsValue],
    is_before: &mut impl FnMut(&JsValue, &JsValue) -> JsResult<bool>,
) -> JsResult<()> {
    for next in order_start(items, is_before)?..items.len() {
        let (mut low, mut high) = (0, next);
        while low < high {
            let middle = low.midpoint(high);
            if is_before(&items[next], &items[middle])? {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        items[low..=next].rotate_right(1);
    }
    Ok(())
}

/// Returns how many items at the start are in order. If they strictly descend, it reverses them.
fn order_start(
    items: &mut [JsValue],
    is_before: &mut impl FnMut(&JsValue, &JsValue) -> JsResult<bool>,
) -> JsResult<usize> {
    let [first, second, ..] = &*items else { return Ok(items.len()) };
    let descends = is_before(second, first)?;
    let mut count = 2;
    while count < items.len() && is_before(&items[count], &items[count - 1])? == descends {
        count += 1;
    }
    if descends {
        items[..count].reverse();
    }
    Ok(count)
}

/// Merges the sorted parts before and after `middle`.
fn merge(
    items: &mut [JsValue],
    middle: usize,
    is_before: &mut impl FnMut(&JsValue, &JsValue) -> JsResult<bool>,
) -> JsResult<()> {
    let left = Vec::from_iter(items[..middle].iter_mut().map(std::mem::take));
    let (mut next_right, mut next_free) = (middle, 0);
    for item in left {
        while next_right < items.len() && is_before(&items[next_right], &item)? {
            items.swap(next_free, next_right);
            (next_free, next_right) = (next_free + 1, next_right + 1);
        }
        items[next_free] = item;
        next_free += 1;
    }
    Ok(())
}
