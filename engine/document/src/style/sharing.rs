//! Lets equal styles, and equal groups within styles, be one allocation.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::css::computed::ComputedStyle;

/// How many of the latest styles are searched for an equal group.
const RECENT: usize = 8;

/// Equality that does not look inside what is one allocation.
pub(super) fn is_equal<T: PartialEq>(a: &Rc<T>, b: &Rc<T>) -> bool {
    Rc::ptr_eq(a, b) || a == b
}

/// Evaluates `$body` with `$a` and `$b` bound to each group of two styles.
macro_rules! each_group {
    (|$a:ident in [$($first:tt)+], $b:ident in $second:ident| $body:expr) => {
        each_group!(@ $a [$($first)+] $b $second $body; text ink frame flex_grid look effects motion variables)
    };
    (@ $a:ident $first:tt $b:ident $second:ident $body:expr; $($group:ident)+) => {
        [$({
            let ($a, $b) = (each_group!(@field $first $group), &$second.$group);
            $body
        }),+]
    };
    (@field [$($first:tt)+] $group:ident) => { $($first)+.$group };
}

impl ComputedStyle {
    /// Takes on those groups of `other` that equal its own.
    fn borrow_from(&mut self, other: &Self) {
        each_group!(|own in [&mut self], theirs in other| if !Rc::ptr_eq(own, theirs) && own == theirs {
            *own = theirs.clone();
        });
    }

    pub(super) fn is_equal(&self, other: &Self) -> bool {
        self.holds_items == other.holds_items
            && each_group!(|own in [&self], theirs in other| is_equal(own, theirs)) == [true; 8]
    }

    /// Whether a child that declares no `inherit` would get the same from both.
    pub(super) fn passes_on_the_same(&self, other: &Self) -> bool {
        is_equal(&self.text, &other.text)
            && is_equal(&self.ink, &other.ink)
            && is_equal(&self.variables, &other.variables)
            && self.holds_items == other.holds_items
    }
}

/// `old` itself if `new` equals it, and otherwise `new` with the groups of `old` that it equals.
pub(super) fn keep_unchanged(
    new: Rc<ComputedStyle>,
    old: Option<&Rc<ComputedStyle>>,
) -> Rc<ComputedStyle> {
    let Some(old) = old else { return new };
    let mut merged = ComputedStyle::clone(&new);
    merged.borrow_from(old);
    if merged.is_equal(old) {
        return old.clone();
    }
    let is_untouched = each_group!(|own in [&merged], theirs in new| Rc::ptr_eq(own, theirs));
    if is_untouched == [true; 8] { new } else { Rc::new(merged) }
}

/// The styles that were made last.
#[derive(Default)]
pub(super) struct Recent(VecDeque<Rc<ComputedStyle>>);

impl Recent {
    pub(super) fn share(&mut self, mut style: ComputedStyle) -> Rc<ComputedStyle> {
        self.0.iter().for_each(|other| style.borrow_from(other));
        if let Some(equal) = self.0.iter().find(|other| style.is_equal(other)) {
            return equal.clone();
        }
        let style = Rc::new(style);
        self.0.truncate(RECENT - 1);
        self.0.push_front(style.clone());
        style
    }
}
