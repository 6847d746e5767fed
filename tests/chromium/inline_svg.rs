//! Inline SVG, as Chromium draws it.

use crate::iframes::assert_looks_as_in_chromium;

/// Rules that give both engines our own font for Arial, whatever this machine has.
fn with_our_font(page: &str) -> String {
    let face = |weight: &str, file: &[u8]| {
        let data = String::from_iter(file.iter().map(|byte| format!("%{byte:02x}")));
        format!(
            "@font-face {{ font-family: Arial; font-weight: {weight}; src: url(data:,{data}) }}"
        )
    };
    let regular = include_bytes!("../../engine/document/fonts/LiberationSans-Regular.ttf");
    let bold = include_bytes!("../../engine/document/fonts/LiberationSans-Bold.ttf");
    format!("{page}<style>{}{}</style>", face("normal", regular), face("bold", bold))
}

#[test]
fn shapes_and_text_look_as_in_chromium_on_both_paths() {
    assert_looks_as_in_chromium(&with_our_font(include_str!("../pages/svg-picture.html")), 3500);
}

#[test]
fn clips_masks_and_filters_look_as_in_chromium_on_both_paths() {
    let page = with_our_font(include_str!("../pages/svg-effects-picture.html"));
    assert_looks_as_in_chromium(&page, 1000);
}
