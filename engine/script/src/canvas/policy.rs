//! Where a canvas lives. Every rule here is a setting.

use browserlab_protocol::{Config, RenderPath};
use browserlab_raster::PixelSize;

use super::surface::Attributes;

/// Why a canvas of `size` does not ask for the GPU, or `None` if it does.
/// `hint` is its `willReadFrequently` option.
pub(super) fn reason_for_software(
    config: &Config,
    size: PixelSize,
    hint: Option<bool>,
) -> Option<String> {
    let threshold = config.canvas_min_accelerated_pixels;
    if config.render_path == RenderPath::Software {
        Some("the whole page is drawn in software (render.path)".into())
    } else if !config.canvas_accelerate {
        Some("canvas.accelerate is false".into())
    } else if honored(config, hint) == Some(true) {
        Some("the page passed willReadFrequently: true".into())
    } else if size.area() < threshold.into() {
        Some(format!("it has fewer than {threshold} pixels (canvas.min_accelerated_pixels)"))
    } else {
        None
    }
}

/// Why a GPU canvas moves to software as its read number `read` begins, if it does.
///
/// The rule is that of Blink's `BaseRenderingContext2D::getImageDataInternal`, which leaves a
/// `desynchronized` canvas on the GPU.
pub(super) fn reason_for_fallback(
    config: &Config,
    read: u32,
    attributes: Attributes,
) -> Option<String> {
    let limit = config.canvas_readbacks_before_fallback;
    let may_move =
        honored(config, attributes.will_read_frequently).is_none() && !attributes.desynchronized;
    (may_move && limit != 0 && read >= limit)
        .then(|| format!("its readbacks reached {limit} (canvas.readbacks_before_fallback)"))
}

fn honored(config: &Config, hint: Option<bool>) -> Option<bool> {
    hint.filter(|_| config.canvas_honor_will_read_frequently)
}
