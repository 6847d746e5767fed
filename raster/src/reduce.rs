//! Makes an image smaller. Bilinear filtering skips pixels below half size, so it starts from this.

use crate::{BYTES_PER_PIXEL, Bitmap, PixelSize};

impl Bitmap {
    /// A copy of `size`, in which each pixel is the mean of the area that it stands for.
    pub fn reduce(&self, size: PixelSize) -> Self {
        let (from, mut small) = (self.size(), Self::new(size));
        let columns: Vec<Vec<_>> =
            (0..size.width).map(|x| shares(x, size.width, from.width).collect()).collect();
        let mut sums = vec![0.0; from.row_bytes()];
        for (y, row) in (0..).zip(small.rows_mut(size.bounds())) {
            sums.fill(0.0);
            for (line, share) in shares(y, size.height, from.height) {
                let bytes = &self.bytes()[line * from.row_bytes()..];
                sums.iter_mut().zip(bytes).for_each(|(sum, &byte)| *sum += share * f32::from(byte));
            }
            let sums = sums.as_chunks::<BYTES_PER_PIXEL>().0;
            for (pixel, shares) in row.as_chunks_mut::<BYTES_PER_PIXEL>().0.iter_mut().zip(&columns)
            {
                let add = |mean: [f32; 4], &(x, share): &(usize, f32)| {
                    std::array::from_fn(|channel| mean[channel] + share * sums[x][channel])
                };
                *pixel = shares.iter().fold([0.5; 4], add).map(|mean| mean as u8);
            }
        }
        small
    }
}

/// Which of `many` pixels make up the one at `index` of `few`, and the share of each.
fn shares(index: u32, few: u32, many: u32) -> impl Iterator<Item = (usize, f32)> {
    let [index, few, many] = [index, few, many].map(u64::from);
    let (start, end) = (index * many, (index + 1) * many);
    (start / few..end.div_ceil(few)).map(move |pixel| {
        let overlap = end.min((pixel + 1) * few) - start.max(pixel * few);
        (pixel as usize, overlap as f32 / many as f32)
    })
}
