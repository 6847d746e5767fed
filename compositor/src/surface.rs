//! An isolated group's filters, backdrop and operator, in the pixels that it is drawn in.

use std::sync::Arc;

use browserlab_raster::{Backdrop, Composite, Compositing, Filter};
use kurbo::{Affine, Insets, Rect};

use crate::clip::{ClipShape, SoftClip};
use crate::digest::Digest;
use crate::rect::EVERYWHERE;

/// To filter its part of a group, a tile must also draw what lies this far around it. A filter that
/// reaches further runs once for all tiles, on the GPU, as the frame is put together.
///
/// DEVIATION: how far a filter reaches does not earn it a layer in Chromium.
pub(crate) const MAX_REACH_IN_TILES: f64 = 32.0;

/// A [`Compositing`] within its limits, with the plain transforms around it folded in.
pub(crate) struct Surface {
    pub(crate) backdrop: Option<BackdropArea>,
    pub(crate) filters: Vec<Filter>,
    pub(crate) operator: Composite,
    /// Whether one of the group's own children masks it.
    pub(crate) has_mask: bool,
}

/// The same for a [`Backdrop`].
pub(crate) struct BackdropArea {
    pub(crate) filters: Vec<Filter>,
    /// The pixels that it reads, and shows in.
    pub(crate) bounds: Rect,
    pub(crate) clip: Option<Arc<SoftClip>>,
}

impl Surface {
    /// Its blurs take their share of `sigma_left`.
    pub(crate) fn new(compositing: Compositing, transform: Affine, sigma_left: &mut f64) -> Self {
        let Compositing { backdrop, filters, operator } = compositing;
        Self {
            backdrop: backdrop.map(|backdrop| BackdropArea::new(backdrop, transform)),
            filters: resolve(&filters, transform, sigma_left),
            operator,
            has_mask: false,
        }
    }

    pub(crate) fn digest(&self) -> Digest {
        let digest = Digest::default().filters(&self.filters).word(self.operator as u64);
        let Some(backdrop) = &self.backdrop else { return digest };
        let clip = backdrop.clip.as_ref().map(|clip| clip.digest).unwrap_or_default();
        digest.filters(&backdrop.filters).rect(backdrop.bounds).and(clip)
    }

    /// Whether a backdrop filter inside it sees nothing from outside it. Isolation alone does not
    /// hide anything: <https://drafts.fxtf.org/filter-effects-2/#BackdropRoot>
    pub(crate) fn is_backdrop_root(&self) -> bool {
        self.backdrop.is_some()
            || !self.filters.is_empty()
            || self.operator != Composite::SourceOver
            || self.has_mask
    }
}

impl BackdropArea {
    fn new(Backdrop { filters, shape, clip: path }: Backdrop, transform: Affine) -> Self {
        let (mut bounds, mut clip) =
            SoftClip::add(ClipShape::Box(shape), transform, EVERYWHERE, None);
        if let Some(path) = path {
            (bounds, clip) = SoftClip::add(ClipShape::Path(path), transform, bounds, clip);
        }
        Self { filters: resolve(&filters, transform, &mut { Filter::MAX_SIGMA }), bounds, clip }
    }
}

fn resolve(filters: &[Filter], transform: Affine, sigma_left: &mut f64) -> Vec<Filter> {
    let transformed = Vec::from_iter(filters.iter().map(|filter| filter.transformed(transform)));
    Filter::within_limits(&transformed, sigma_left)
}

/// How far `reach` goes in any direction.
pub(crate) fn longest_side(Insets { x0, y0, x1, y1 }: Insets) -> f64 {
    x0.max(y0).max(x1).max(y1)
}
