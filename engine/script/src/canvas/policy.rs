//! Where a canvas lives. Every rule here is a setting.

use browserlab_protocol::{Config, RenderPath};
use browserlab_raster::PixelSize;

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

/// Why a GPU canvas that has now been read `reads` times moves to software, if it does.
pub(super) fn reason_for_fallback(
    config: &Config,
    reads: u32,
    hint: Option<bool>,
) -> Option<String> {
    let limit = config.canvas_readbacks_before_fallback;
    (limit != 0 && reads >= limit && honored(config, hint).is_none())
        .then(|| format!("its readbacks reached {limit} (canvas.readbacks_before_fallback)"))
}

fn honored(config: &Config, hint: Option<bool>) -> Option<bool> {
    hint.filter(|_| config.canvas_honor_will_read_frequently)
}
