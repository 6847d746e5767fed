//! Whole bitmaps, cut, scaled, flipped or with their alpha converted.

use kurbo::Affine;

use crate::{BYTES_PER_PIXEL, Bitmap, DrawOp, ImagePaint, Kernel, Paint, PixelSize, Shape, play};

impl Bitmap {
    /// Whether no pixel lets anything through.
    pub fn is_opaque(&self) -> bool {
        // Without a branch for each pixel, the compiler vectorises a row.
        self.bytes().chunks(self.size().row_bytes().max(1)).all(|row| {
            let pixels = row.as_chunks::<BYTES_PER_PIXEL>().0.iter();
            pixels.fold(u32::MAX, |all, pixel| all & u32::from_le_bytes(*pixel)) >> 24 == 0xff
        })
    }

    /// A copy with straight alpha.
    pub fn unpremultiplied(&self) -> Self {
        let mut straight = Self::new(self.size());
        Kernel::fastest().unpremultiply(self.bytes(), straight.bytes_mut());
        straight
    }

    /// Turns it upside down.
    pub fn flip_vertically(&mut self) {
        let stride = self.size().row_bytes().max(1);
        let mut rows = self.bytes_mut().chunks_mut(stride);
        while let Some((top, bottom)) = rows.next().zip(rows.next_back()) {
            top.swap_with_slice(bottom);
        }
    }

    /// The `size` pixels from column `x` and row `y` on, transparent where they lie outside.
    pub fn cropped(&self, (x, y): (i64, i64), size: PixelSize) -> Self {
        let (mut part, whole) = (Self::new(size), self.size());
        let from = whole.crop(x..x + i64::from(size.width), y..y + i64::from(size.height));
        let to = size.crop(-x..i64::from(whole.width) - x, -y..i64::from(whole.height) - y);
        if let Some((from, to)) = from.zip(to) {
            let rows = self.bytes_from(from).chunks(whole.row_bytes());
            part.rows_mut(to)
                .zip(rows)
                .for_each(|(to, from)| to.copy_from_slice(&from[..to.len()]));
        }
        part
    }

    /// A copy of `size`. A `smooth` one is averaged where it shrinks and bilinear where it grows.
    pub fn resized(&self, size: PixelSize, smooth: bool) -> Self {
        let from = self.size();
        if !smooth {
            return self.sampled(size);
        }
        let least = PixelSize::new(from.width.min(size.width), from.height.min(size.height));
        if least != from {
            let reduced = self.reduce(least);
            return if least == size { reduced } else { reduced.resized(size, smooth) };
        }
        let scale = |to: u32, from: u32| f64::from(to) / f64::from(from);
        let transform = Affine::scale_non_uniform(
            scale(size.width, from.width),
            scale(size.height, from.height),
        );
        let shape = Shape::Rect(size.bounds().into(), Affine::IDENTITY);
        let paint =
            Paint::Image(ImagePaint { image: 0, transform, alpha: 1.0, smooth, repeats: false });
        let mut resized = Self::new(size);
        play(&DrawOp::new(shape, paint).into(), &[self], &mut resized);
        resized
    }

    /// Each pixel is a copy of the nearest, so it does not matter whether they are premultiplied.
    fn sampled(&self, size: PixelSize) -> Self {
        let (from, mut sampled) = (self.size(), Self::new(size));
        let nearest =
            |at: usize, to: u32, from: u32| (2 * at + 1) * from as usize / (2 * to as usize);
        let pixels = self.bytes().as_chunks::<BYTES_PER_PIXEL>().0;
        for (y, row) in sampled.rows_mut(size.bounds()).enumerate() {
            let source = &pixels[nearest(y, size.height, from.height) * from.width as usize..];
            for (x, pixel) in row.as_chunks_mut().0.iter_mut().enumerate() {
                *pixel = source[nearest(x, size.width, from.width)];
            }
        }
        sampled
    }
}
