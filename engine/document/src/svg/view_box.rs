//! `viewBox` and `preserveAspectRatio`: <https://svgwg.org/svg2-draft/coords.html#ViewBoxAttribute>

use kurbo::{Affine, Rect, Vec2};
pub use svgtypes::{Align, AspectRatio};

use super::parse_number_list;

/// `None` unless it is four numbers, with no negative size. An empty one turns rendering off.
pub fn parse_view_box(text: &str) -> Option<Rect> {
    let [x, y, width, height] = parse_number_list(text)?[..] else { return None };
    (width >= 0.0 && height >= 0.0).then(|| Rect::new(x, y, x + width, y + height))
}

/// Text with an error means `xMidYMid meet`.
pub fn parse_aspect_ratio(text: &str) -> AspectRatio {
    // The empty text is common, and an error is slow to make.
    if text.is_empty() { AspectRatio::default() } else { text.parse().unwrap_or_default() }
}

/// From the coordinates of `view_box` to those that `viewport` is in:
/// <https://svgwg.org/svg2-draft/coords.html#ComputingAViewportsTransform>
pub fn fit_view_box(view_box: Rect, ratio: AspectRatio, viewport: Rect) -> Affine {
    // 1. Scale each axis by itself, or both by the one that fits, or that fills.
    let (x, y) = (viewport.width() / view_box.width(), viewport.height() / view_box.height());
    let scale = match ratio {
        AspectRatio { align: Align::None, .. } => Vec2::new(x, y),
        AspectRatio { slice: true, .. } => Vec2::splat(x.max(y)),
        AspectRatio { slice: false, .. } => Vec2::splat(x.min(y)),
    };
    // 2. Share out the room that is left over.
    let (before_x, before_y) = match ratio.align {
        Align::None | Align::XMinYMin => (0.0, 0.0),
        Align::XMidYMin => (0.5, 0.0),
        Align::XMaxYMin => (1.0, 0.0),
        Align::XMinYMid => (0.0, 0.5),
        Align::XMidYMid => (0.5, 0.5),
        Align::XMaxYMid => (1.0, 0.5),
        Align::XMinYMax => (0.0, 1.0),
        Align::XMidYMax => (0.5, 1.0),
        Align::XMaxYMax => (1.0, 1.0),
    };
    let left = viewport.x0 + (viewport.width() - view_box.width() * scale.x) * before_x;
    let top = viewport.y0 + (viewport.height() - view_box.height() * scale.y) * before_y;
    let (across, down) = (left - view_box.x0 * scale.x, top - view_box.y0 * scale.y);
    Affine::new([scale.x, 0.0, 0.0, scale.y, across, down])
}
