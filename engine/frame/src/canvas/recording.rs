//! The drawing that a canvas has been asked for and has not done yet.

use std::iter::successors;
use std::rc::Rc;

use browserlab_raster::{Clip, DisplayList, DrawOp, Shape};
use rustc_hash::FxHashMap;

use super::glyphs::GlyphMasks;
use super::{Loan, Pixels};

/// A recording is played when it grows past any of these, even if nothing needs its pixels.
const MAX_BYTES: usize = 1 << 20;
const MAX_IMAGES: usize = 64;
/// Its images stay in memory until then, even if their cache has let them go.
const MAX_IMAGE_BYTES: usize = 128 << 20;

/// One call of `clip()`, and those before it.
pub struct ClipPath {
    shape: Shape,
    parent: Option<Rc<Self>>,
}

impl ClipPath {
    /// `shape` inside `parent`. Clipping to the same shape twice adds nothing to the chain.
    pub fn new(shape: Shape, parent: Option<Rc<Self>>) -> Self {
        match parent {
            Some(same) if same.shape == shape => Self { shape, parent: same.parent.clone() },
            parent => Self { shape, parent },
        }
    }
}

/// A long chain would overflow the stack if each link dropped the next.
impl Drop for ClipPath {
    fn drop(&mut self) {
        while let Some(mut parent) = self.parent.take().and_then(Rc::into_inner) {
            self.parent = parent.parent.take();
        }
    }
}

#[derive(Default)]
pub(super) struct Recording {
    pub(super) list: DisplayList,
    /// What the list draws. They are in the same place as the surface's own pixels.
    pub(super) images: Vec<Pixels>,
    /// For those of them that are other canvases.
    pub(super) loans: Vec<Loan>,
    /// The list gets their masks when it is played.
    pub(super) glyphs: GlyphMasks,
    list_bytes: usize,
    image_bytes: usize,
    /// The index of each clip in the list. Holding it keeps another from taking its address.
    clips: FxHashMap<*const ClipPath, (usize, Rc<ClipPath>)>,
}

impl Recording {
    pub(super) fn bytes(&self) -> usize {
        self.list_bytes + self.glyphs.bytes
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes() > MAX_BYTES
            || self.images.len() >= MAX_IMAGES
            || self.image_bytes > MAX_IMAGE_BYTES
    }

    pub(super) fn push(&mut self, mut op: DrawOp, clip: Option<&Rc<ClipPath>>) {
        op.clip = clip.and_then(|clip| self.add_clip(clip));
        self.list_bytes += op.bytes();
        self.list.ops.push(op);
    }

    /// Returns the index by which an operation can draw `image`.
    pub(super) fn add_image(&mut self, image: Pixels) -> usize {
        if let Some(index) = self.images.iter().position(|known| known.is_same(&image)) {
            return index;
        }
        self.image_bytes += image.size().bytes();
        self.images.push(image);
        self.images.len() - 1
    }

    /// Adds what the list does not have yet of `clip` and those before it, and returns its index.
    fn add_clip(&mut self, clip: &Rc<ClipPath>) -> Option<usize> {
        let index_of = |clip: &Rc<ClipPath>| Some(self.clips.get(&Rc::as_ptr(clip))?.0);
        let chain = successors(Some(clip), |clip| clip.parent.as_ref());
        let new = Vec::from_iter(chain.clone().take_while(|clip| index_of(clip).is_none()));
        let mut parent = chain.skip(new.len()).find_map(index_of);
        for clip in new.into_iter().rev() {
            let index = self.list.clips.len();
            self.list_bytes += size_of::<Clip>() + clip.shape.bytes();
            self.list.clips.push(Clip { shape: clip.shape.clone(), parent });
            self.clips.insert(Rc::as_ptr(clip), (index, clip.clone()));
            parent = Some(index);
        }
        parent
    }
}
