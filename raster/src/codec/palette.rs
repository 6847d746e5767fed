//! The colours of a GIF or a PNG whose pixels are indices.

/// A colour for each index, so that a file with too few, or too many, still shows as in Chromium.
pub(super) struct Palette([[u8; 4]; 256]);

impl Palette {
    /// An index beyond `rgb` is black, and one beyond `alphas` is opaque.
    pub(super) fn new(rgb: &[u8], alphas: &[u8]) -> Self {
        let colors = rgb.as_chunks::<3>().0;
        Self(std::array::from_fn(|index| {
            let [red, green, blue] = colors.get(index).copied().unwrap_or_default();
            [red, green, blue, alphas.get(index).copied().unwrap_or(u8::MAX)]
        }))
    }

    /// Writes the colour of each of `indices`, which are `depth` bits wide, as RGBA.
    pub(super) fn look_up(&self, indices: &[u8], depth: u8, to: &mut [u8]) {
        let pixels = to.as_chunks_mut::<4>().0.iter_mut();
        let paint = |(pixel, index): (&mut [u8; 4], u8)| *pixel = self.0[usize::from(index)];
        if depth == 8 {
            return pixels.zip(indices.iter().copied()).for_each(paint);
        }
        // The leftmost pixel is in a byte's highest bits.
        let split = |&byte: &u8| (0..8 / depth).map(move |at| byte << (at * depth) >> (8 - depth));
        pixels.zip(indices.iter().flat_map(split)).for_each(paint);
    }
}
