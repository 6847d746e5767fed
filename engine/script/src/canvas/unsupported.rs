//! Warnings for what a page may ask of a canvas and would otherwise be denied in silence.

use boa_engine::{Context, JsResult};

use crate::page::page;
use crate::webidl::Dictionary;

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
