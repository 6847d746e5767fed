//! The pixels that a clip lets through.
//!
//! Quads are cut to it before the GPU sees them, so a change of clip does not end a draw call.

use std::rc::Rc;

use browserlab_raster::{ClipStack, DisplayList, PixelRect, PixelSize, Shape};

use super::strips::{Rasterizer, Strips};

pub(super) struct Region {
    pub(super) bounds: PixelRect,
    /// Most clips are rectangles of whole pixels, for which the bounds say it all.
    strips: Option<Rc<Strips>>,
}

/// The region of each clip that is entered, so that one more costs one shape.
pub(super) struct Regions {
    surface: PixelSize,
    stack: ClipStack,
    /// The first is the whole surface. `None` lets nothing through.
    entered: Vec<Option<Region>>,
}

impl Regions {
    pub(super) fn new(surface: PixelSize) -> Self {
        Self { surface, stack: ClipStack::default(), entered: vec![Some(Region::whole(surface))] }
    }

    /// What `clip` lets through, if anything.
    pub(super) fn of(
        &mut self,
        list: &DisplayList,
        clip: Option<usize>,
        rasterizer: &mut Rasterizer,
    ) -> Option<&Region> {
        let (kept, new) = self.stack.move_to(list, clip);
        self.entered.truncate(1 + kept);
        for shape in new {
            let outer = self.entered.last()?.as_ref();
            let inner = outer.and_then(|outer| outer.within(shape, self.surface, rasterizer));
            self.entered.push(inner);
        }
        self.entered.last()?.as_ref()
    }
}

impl Region {
    pub(super) fn whole(surface: PixelSize) -> Self {
        Self { bounds: surface.bounds(), strips: None }
    }

    /// The part of it that is inside `shape`, if any is.
    fn within(
        &self,
        shape: &Shape,
        surface: PixelSize,
        rasterizer: &mut Rasterizer,
    ) -> Option<Self> {
        let outline = shape.outline(surface)?;
        if let Some(own) = outline.whole_pixels(surface) {
            return Some(Self { bounds: self.bounds.intersect(own)?, strips: self.strips.clone() });
        }
        let mut strips = Strips::default();
        rasterizer.fill(&outline, self.strips.as_deref(), surface, &mut strips);
        Some(Self { bounds: strips.bounds_in(self.bounds)?, strips: Some(Rc::new(strips)) })
    }

    /// Its strips, unless it lets all of `area` through. That lies within its bounds.
    pub(super) fn strips_that_cut(&self, area: PixelRect) -> Option<&Strips> {
        self.strips.as_deref().filter(|strips| !strips.contain(area))
    }
}
