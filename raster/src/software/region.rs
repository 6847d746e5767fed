//! The pixels that a clip lets through.

use std::sync::OnceLock;

use tiny_skia::Mask;

use super::solid::for_each_span;
use crate::shade::scale;
use crate::{Outline, PixelRect, PixelSize, Shape};

pub(super) struct Region {
    pub(super) bounds: PixelRect,
    surface: PixelSize,
    /// Most clips are rectangles of whole pixels, for which the bounds say it all.
    is_rectangle: bool,
    /// Over the whole surface, as tiny-skia wants it.
    mask: OnceLock<Option<Mask>>,
}

impl Region {
    /// What is inside all of `shapes`, if anything is.
    pub(super) fn new<'a>(
        shapes: impl Iterator<Item = &'a Shape>,
        surface: PixelSize,
    ) -> Option<Self> {
        let (mut bounds, mut soft) = (surface.bounds(), Vec::new());
        for shape in shapes {
            let outline = shape.outline(surface)?;
            let sharp = outline.whole_pixels(surface);
            bounds = bounds.intersect(sharp.or_else(|| surface.crop_to(outline.bounds()))?)?;
            soft.extend(sharp.is_none().then_some(outline));
        }
        let region = Self { bounds, surface, is_rectangle: soft.is_empty(), mask: OnceLock::new() };
        if !region.is_rectangle {
            region.mask.get_or_init(|| region.make_mask(&soft));
        }
        Some(region)
    }

    pub(super) fn is_rectangle(&self) -> bool {
        self.is_rectangle
    }

    pub(super) fn mask(&self) -> Option<&Mask> {
        self.mask.get_or_init(|| self.make_mask(&[])).as_ref()
    }

    /// How much shows of each pixel from (`x`, `y`) on, unless that is all of any within the bounds.
    pub(super) fn shares(&self, x: u32, y: u32) -> Option<&[u8]> {
        let mask = if self.is_rectangle { None } else { self.mask() }?;
        Some(&mask.data()[self.index(x, y)..])
    }

    /// A rectangle loses what is out of bounds. A path is left to the mask.
    pub(super) fn cut(&self, outline: Outline) -> Option<Outline> {
        let visible = outline.bounds().intersect(self.bounds.into());
        (visible.area() > 0.0).then_some(match outline {
            Outline::Rect(_) => Outline::Rect(visible),
            path => path,
        })
    }

    fn index(&self, x: u32, y: u32) -> usize {
        y as usize * self.surface.width as usize + x as usize
    }

    fn make_mask(&self, outlines: &[Outline]) -> Option<Mask> {
        let (blank, bounds) = (|| Mask::new(self.surface.width, self.surface.height), self.bounds);
        let mut mask = blank()?;
        for y in bounds.y..bounds.y + bounds.size.height {
            mask.data_mut()[self.index(bounds.x, y)..][..bounds.size.width as usize].fill(255);
        }
        for outline in outlines {
            let before = std::mem::replace(&mut mask, blank()?);
            for_each_span(outline, bounds, |x, y, span| {
                let at = self.index(x, y);
                let row = mask.data_mut()[at..].iter_mut().zip(&before.data()[at..]);
                for ((byte, &before), share) in row.zip(span.shares()) {
                    *byte = scale(before.into(), share) as u8;
                }
            });
        }
        Some(mask)
    }
}
