//! Warnings for what a page may ask of a canvas and would otherwise be denied in silence.

use boa_engine::{Context, JsResult, JsString};

use crate::dom;
use crate::page::page;
use crate::webidl::Dictionary;

/// Assigning to an absent attribute only makes a plain property, and the picture comes out wrong
/// with no error. This looks for such properties on the contexts that are still alive.
pub(crate) fn warn_of_missing_state(context: &mut Context) {
    const MISSING: [&str; 8] = [
        "direction",
        "filter",
        "globalCompositeOperation",
        "imageSmoothingQuality",
        "letterSpacing",
        "lineDashOffset",
        "shadowBlur",
        "shadowColor",
    ];
    for object in dom::same_objects("2d") {
        for name in MISSING {
            if object.has_own_property(JsString::from(name), context).unwrap_or(false) {
                page().warn(format!(
                    "the 2D canvas has no `{name}` here, so setting it changed nothing"
                ));
            }
        }
    }
}

/// Warns if `options` ask for pixels that are not 8-bit sRGB.
pub(super) fn check_pixel_format(options: &Dictionary, context: &mut Context) -> JsResult<()> {
    for (key, only) in
        [("colorSpace", "srgb"), ("colorType", "unorm8"), ("pixelFormat", "rgba-unorm8")]
    {
        if let Some(wanted) = options.get::<String>(key, context)?.filter(|wanted| wanted != only) {
            page().warn(format!("{key} `{wanted}` is not supported, so the pixels are `{only}`"));
        }
    }
    Ok(())
}
