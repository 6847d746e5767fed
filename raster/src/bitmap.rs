use crate::{PixelRect, PixelSize};

/// RGBA pixels in main memory, row after row. They are premultiplied unless their maker says not.
#[derive(Clone, PartialEq, Eq)]
pub struct Bitmap {
    size: PixelSize,
    bytes: Vec<u8>,
}

impl Bitmap {
    /// A transparent bitmap. The caller has checked [`PixelSize::is_drawable`].
    pub fn new(size: PixelSize) -> Self {
        Self { size, bytes: vec![0; size.bytes()] }
    }

    /// Its size.
    pub fn size(&self) -> PixelSize {
        self.size
    }

    /// Its pixels.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Its pixels, for writing.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }

    /// Its pixels from the top left of `rect` on. Rows are [`PixelSize::row_bytes`] apart.
    pub fn bytes_from(&self, rect: PixelRect) -> &[u8] {
        &self.bytes[rect.byte_offset(self.size.row_bytes())..]
    }

    /// The rows of `rect`, for writing.
    pub fn rows_mut(&mut self, rect: PixelRect) -> impl Iterator<Item = &mut [u8]> {
        let stride = self.size.row_bytes();
        let rows = self.bytes[rect.byte_offset(stride)..].chunks_mut(stride);
        rows.take(rect.size.height as usize).map(move |row| &mut row[..rect.size.row_bytes()])
    }
}

impl AsRef<Self> for Bitmap {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl std::fmt::Debug for Bitmap {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Bitmap({}x{})", self.size.width, self.size.height)
    }
}
