//! Clips. One whose edges run between pixels is only a rectangle. Any other is *soft*, and needs a mask.

use std::sync::Arc;

use browserlab_raster::{ClipPath, RoundedBox};
use kurbo::{Affine, Rect};

use crate::digest::Digest;
use crate::rect::{is_aligned, pixels_of};

/// A soft clip inside this many others clips to its bounds only.
const MAX_SOFT_CLIPS: usize = 16;

pub(crate) enum ClipShape {
    Box(RoundedBox),
    Path(Arc<ClipPath>),
}

/// A soft clip, inside any others.
pub(crate) struct SoftClip {
    pub(crate) shape: ClipShape,
    pub(crate) transform: Affine,
    pub(crate) bounds: Rect,
    pub(crate) outer: Option<Arc<Self>>,
    depth: usize,
    pub(crate) digest: Digest,
}

impl SoftClip {
    /// What `scissor` and `outer` become inside `shape`.
    pub(crate) fn add(
        shape: ClipShape,
        transform: Affine,
        scissor: Rect,
        outer: Option<Arc<Self>>,
    ) -> (Rect, Option<Arc<Self>>) {
        let (rect, is_hard) = match &shape {
            ClipShape::Box(shape) => (shape.rect, is_aligned(shape, transform)),
            ClipShape::Path(path) => (path.bounds(), false),
        };
        let bounds = pixels_of(transform.transform_rect_bbox(rect), scissor).unwrap_or_default();
        let (depth, digest) =
            outer.as_ref().map(|clip| (clip.depth + 1, clip.digest)).unwrap_or_default();
        if is_hard || depth >= MAX_SOFT_CLIPS {
            return (bounds, outer);
        }
        let digest = match &shape {
            ClipShape::Box(shape) => digest.rounded(shape),
            ClipShape::Path(path) => digest.clip_path(path),
        };
        let digest = digest.numbers(&transform.as_coeffs()).rect(bounds);
        (bounds, Some(Arc::new(Self { shape, transform, bounds, outer, depth, digest })))
    }
}
