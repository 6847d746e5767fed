//! `getImageData`, from a surface to straight-alpha pixels that script owns.
//!
//! ```text
//! software:     Flush                             > Allocate > Convert
//! accelerated:  Flush > IPC > GpuWait > GpuCopy   > Allocate > Convert   (strip by strip)
//! ```

use std::sync::LazyLock;

use boa_engine::builtins::array_buffer::AlignedVec;
use browserlab_protocol::Convert;
use browserlab_raster::{BYTES_PER_PIXEL, Kernel, PixelRect, PixelSize};
use browserlab_trace::{Place, events};

use super::pixels::Pixels;
use super::surface::Surface;
use crate::memory;
use crate::page::page;

/// A rectangle as script gave it. It may reach beyond the surface, or miss it.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub(super) x: i64,
    pub(super) y: i64,
    pub(super) size: PixelSize,
}

impl Request {
    /// The part of it that lies on a surface of `size`.
    pub(super) fn within(self, size: PixelSize) -> Option<PixelRect> {
        size.crop(
            self.x..self.x + i64::from(self.size.width),
            self.y..self.y + i64::from(self.size.height),
        )
    }

    /// Where `part` of the surface starts in a buffer for this request, whose rows are `stride` apart.
    pub(super) fn offset_of(self, part: PixelRect, stride: usize) -> usize {
        (i64::from(part.y) - self.y) as usize * stride
            + (i64::from(part.x) - self.x) as usize * BYTES_PER_PIXEL
    }
}

/// The pixels of `request`, transparent where it is off the surface. `None` if memory ran out.
pub(super) fn read(
    surface: &mut Surface,
    request: Request,
    called_by: Option<Place>,
) -> Option<AlignedVec<u8>> {
    let backend = surface.pixels().map_or(events::SOFTWARE, Pixels::backend);
    let _span = events::GetImageData { backend, bytes: request.size.bytes(), called_by }.begin();

    surface.flush_for_read();
    surface.count_read();
    let visible = request.within(surface.size());
    match (surface.pixels(), visible) {
        (Some(Pixels::Bitmap(bitmap)), Some(rect)) => {
            let mut out = allocate(request, Some(rect))?;
            convert(bitmap.bytes_from(rect), bitmap.size().row_bytes(), rect, request, &mut out);
            Some(out)
        }
        (Some(Pixels::Texture(texture)), Some(rect)) => {
            let mut strips = texture.read(rect);
            let mut out = allocate(request, Some(rect));
            // Even with nowhere to put them, the strips that were asked for must be collected.
            while let Some((strip, bytes)) = strips.next() {
                if let Some(out) = &mut out {
                    convert(bytes, strip.size.row_bytes(), strip, request, out);
                }
            }
            out
        }
        _ => allocate(request, None),
    }
}

/// A buffer for `request` that is transparent everywhere but in `visible`, which will be overwritten.
fn allocate(request: Request, visible: Option<PixelRect>) -> Option<AlignedVec<u8>> {
    let mut out = memory::stale_buffer(request.size.bytes())?;
    if visible.is_none_or(|visible| visible.size != request.size) {
        let _span = events::Allocate { bytes: out.len() }.begin();
        out.fill(0);
    }
    Some(out)
}

/// Un-premultiplies `part` of the surface, whose pixels start at `from`, into its place in `out`.
fn convert(from: &[u8], from_stride: usize, part: PixelRect, request: Request, out: &mut [u8]) {
    static FASTEST: LazyLock<Kernel> = LazyLock::new(Kernel::fastest);
    let _span = events::Convert { bytes: part.size.bytes() }.begin();
    let config = page().config();
    let (kernel, parallel) = match config.readback_convert {
        Convert::Simd => (*FASTEST, config.readback_threads),
        Convert::Scalar => (Kernel::SCALAR, false),
    };
    let stride = request.size.row_bytes();
    let to = &mut out[request.offset_of(part, stride)..];
    kernel.unpremultiply_rect(part.size, (from, from_stride), (to, stride), parallel);
}
