//! The pixels that a clip lets through.

use std::collections::VecDeque;
use std::sync::OnceLock;

use tiny_skia::Mask;

use super::solid::{Span, for_each_span};
use crate::shade::scale;
use crate::{ClipStack, DisplayList, Outline, PixelRect, PixelSize, Shape};

pub(super) struct Region {
    pub(super) bounds: PixelRect,
    surface: PixelSize,
    /// Most clips are rectangles of whole pixels, for which the bounds say it all.
    is_rectangle: bool,
    /// Over the whole surface, as tiny-skia wants it.
    mask: OnceLock<Option<Mask>>,
}

/// A mask has a byte for each pixel of the surface. Beyond this, those of outer clips are let go.
const MAX_KEPT_BYTES: u64 = 16 << 20;

/// The region of each clip that is entered, so that one more costs one shape.
pub(super) struct Regions<'a> {
    surface: PixelSize,
    stack: ClipStack,
    shapes: Vec<&'a Shape>,
    /// Those of the innermost clips. `None` lets nothing through.
    known: VecDeque<Option<Region>>,
}

impl<'a> Regions<'a> {
    pub(super) fn new(surface: PixelSize) -> Self {
        Self { surface, stack: ClipStack::default(), shapes: Vec::new(), known: VecDeque::new() }
    }

    /// What `clip` lets through, if anything.
    pub(super) fn of(&mut self, list: &'a DisplayList, clip: Option<usize>) -> Option<&Region> {
        let (kept, mut new) = self.stack.move_to(list, clip);
        self.known.truncate(self.known.len().saturating_sub(self.shapes.len() - kept));
        self.shapes.truncate(kept);
        self.shapes.extend(&new);
        if self.known.is_empty() {
            self.known.push_back(Some(Region::whole(self.surface)));
            new.clone_from(&self.shapes);
        }
        let most = (MAX_KEPT_BYTES / self.surface.area().max(1)).max(2) as usize;
        for shape in new {
            self.known.push_back(self.known.back()?.as_ref().and_then(|outer| outer.within(shape)));
            if self.known.len() > most {
                self.known.pop_front();
            }
        }
        self.known.back()?.as_ref()
    }
}

impl Region {
    fn whole(surface: PixelSize) -> Self {
        Self { bounds: surface.bounds(), surface, is_rectangle: true, mask: OnceLock::new() }
    }

    /// The part of it that is inside `shape`, if any is.
    fn within(&self, shape: &Shape) -> Option<Self> {
        let outline = shape.outline(self.surface)?;
        let sharp = outline.whole_pixels(self.surface);
        let own = sharp.or_else(|| self.surface.crop_to(outline.bounds()))?;
        let inner = Self {
            bounds: self.bounds.intersect(own)?,
            is_rectangle: self.is_rectangle && sharp.is_some(),
            ..Self::whole(self.surface)
        };
        if !inner.is_rectangle {
            inner.mask.get_or_init(|| self.make_mask(&outline, inner.bounds));
        }
        Some(inner)
    }

    pub(super) fn is_rectangle(&self) -> bool {
        self.is_rectangle
    }

    pub(super) fn mask(&self) -> Option<&Mask> {
        self.mask
            .get_or_init(|| self.make_mask(&Outline::Rect(self.bounds.into()), self.bounds))
            .as_ref()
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

    /// How much of each pixel in `bounds` shows through both itself and `outline`.
    fn make_mask(&self, outline: &Outline, bounds: PixelRect) -> Option<Mask> {
        let mut mask = Mask::new(self.surface.width, self.surface.height)?;
        for_each_span(outline, bounds, |x, y, span| {
            let row = &mut mask.data_mut()[self.index(x, y)..];
            match (span, self.shares(x, y)) {
                (Span::Even(count, u8::MAX), Some(outer)) => {
                    row[..count].copy_from_slice(&outer[..count])
                }
                (_, Some(outer)) => {
                    for ((byte, &outer), share) in row.iter_mut().zip(outer).zip(span.shares()) {
                        *byte = scale(outer.into(), share) as u8;
                    }
                }
                (_, None) => row.iter_mut().zip(span.shares()).for_each(|(to, share)| *to = share),
            }
        });
        Some(mask)
    }
}
