//! Filters, clip paths, masks and blend modes, as Chromium draws them.

use crate::iframes::assert_looks_as_in_chromium;

#[test]
fn effects_look_as_in_chromium_on_both_paths() {
    assert_looks_as_in_chromium(include_str!("../pages/effects-picture.html"), 1500);
}
