//! What layout and paint need to know of a page's images.

use browserlab_raster::{Color, ImageKey, Item, NaturalSize, PixelSize};
use kurbo::{Rect, Size, Vec2};
use url::Url;

use crate::NodeId;

/// The images, canvases and iframes of a page, which the document itself does not hold.
pub trait ImageStore {
    /// The size in pixels of an `<img>` that has loaded, or of a `<canvas>`.
    fn size_of(&self, element: NodeId) -> Option<PixelSize>;

    /// How many of those pixels make a CSS pixel, by the `srcset` that the image was chosen from.
    fn density_of(&self, element: NodeId) -> f64;

    /// What such an element shows, if anything.
    fn image_of(&self, element: NodeId) -> Option<ImageSource>;

    /// Paints what an `<iframe>` shows, as far as that is `in_sight` of its viewport.
    fn content_of(&self, iframe: NodeId, in_sight: Rect) -> Option<EmbeddedPicture>;

    /// The image that a style sheet names, once it has loaded. The first call starts that.
    fn image_at(&self, url: &Url) -> Option<ImageSource>;
}

/// What the document of an `<iframe>` looks like, in CSS pixels.
pub struct EmbeddedPicture {
    /// In the coordinates of its own page.
    pub(crate) items: Vec<Item>,
    /// What is behind the iframe shows through, as far as this lets it.
    pub(crate) background: Color,
    pub(crate) scroll: Vec2,
}

/// The size in CSS pixels of an image that has `density` of its `pixels` in each:
/// <https://html.spec.whatwg.org/#density-corrected-intrinsic-width-and-height>
pub fn natural_size(pixels: PixelSize, density: f64) -> Size {
    /// `0x` is valid, and would make a size infinite.
    const LEAST_DENSITY: f64 = 1e-3;
    let side = |pixels: u32| f64::from(pixels) / density.max(LEAST_DENSITY);
    Size::new(side(pixels.width), side(pixels.height))
}

/// Pixels that a picture can refer to.
#[derive(Debug, Clone, Copy)]
pub struct ImageSource {
    /// How the compositor will ask for them.
    pub key: ImageKey,
    /// Their size.
    pub size: PixelSize,
    /// Whether they are a texture already.
    pub is_on_gpu: bool,
    /// Whether it fits itself into a box of another shape, and is not stretched.
    pub keeps_ratio: bool,
    /// What it says of its size, if it can be drawn anew in any.
    pub vector: Option<NaturalSize>,
}
