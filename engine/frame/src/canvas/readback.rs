//! Between a surface's premultiplied pixels and the straight ones of an `ImageData`:
//! <https://html.spec.whatwg.org/#pixel-manipulation>
//!
//! These are the stages of a read, as a trace shows them:
//!
//! ```text
//! software:     Flush                           > Allocate > Convert
//! accelerated:  Flush > IPC > GpuWait > GpuCopy > Allocate > Convert   (strip by strip)
//! ```

use std::ops::DerefMut;
use std::rc::Rc;
use std::sync::LazyLock;

use browserlab_protocol::{Config, Convert};
use browserlab_raster::{BYTES_PER_PIXEL, Kernel, PixelRect, PixelSize, premultiply};
use browserlab_trace::events;

use super::policy::honored_hint;
use super::{Pixels, Surface};

/// A rectangle as script gave it. It may reach beyond the surface, or miss it.
#[derive(Clone, Copy)]
pub struct SourceRect {
    /// Its left edge.
    pub x: i64,
    /// Its top edge.
    pub y: i64,
    /// Its width and height.
    pub size: PixelSize,
}

impl SourceRect {
    /// The part of it that lies on a surface of `size`.
    fn within(self, size: PixelSize) -> Option<PixelRect> {
        let (right, bottom) =
            (self.x + i64::from(self.size.width), self.y + i64::from(self.size.height));
        size.crop(self.x..right, self.y..bottom)
    }

    /// Where `part` of the surface starts in a buffer for this, whose rows are `stride` apart.
    fn offset_of(self, part: PixelRect, stride: usize) -> usize {
        let (column, row) = (i64::from(part.x) - self.x, i64::from(part.y) - self.y);
        row as usize * stride + column as usize * BYTES_PER_PIXEL
    }
}

impl Surface {
    /// The pixels of `rect` for `getImageData`, transparent where it is off the surface.
    ///
    /// `allocate` gives a buffer of so many bytes with any content, or `None` if memory ran out.
    pub fn read<Buffer: DerefMut<Target = [u8]>>(
        &mut self,
        rect: SourceRect,
        allocate: impl FnOnce(usize) -> Option<Buffer>,
    ) -> Option<Buffer> {
        self.play_recording();
        self.fall_back_if_read_often();

        let converter = Converter::new(self.process.config(), rect);
        let visible = rect.within(self.size());
        let allocate = || {
            let mut buffer = allocate(rect.size.bytes())?;
            if visible.is_none_or(|visible| visible.size != rect.size) {
                let _span = events::Allocate { bytes: buffer.len() }.begin();
                buffer.fill(0);
            }
            Some(buffer)
        };

        match (self.pixels(), visible) {
            (Some(Pixels::Bitmap(bitmap)), Some(part)) => {
                let mut buffer = allocate()?;
                let rows = (bitmap.bytes_from(part), bitmap.size().row_bytes());
                converter.unpremultiply(part, rows, &mut buffer);
                Some(buffer)
            }
            (Some(Pixels::Texture(texture)), Some(part)) => {
                // The GPU process is asked first, so that it works while the buffer is found.
                let mut strips = texture.read(part);
                let mut buffer = allocate();
                while let Some((strip, pixels)) = strips.receive() {
                    if let Some(buffer) = &mut buffer {
                        converter.unpremultiply(strip, (pixels, strip.size.row_bytes()), buffer);
                    }
                }
                buffer
            }
            _ => allocate(),
        }
    }

    /// Counts a read from the GPU. If that sends the canvas to software, the move is this call's
    /// readback, and the call then finds the pixels in this process.
    ///
    /// The rule is that of Blink's `BaseRenderingContext2D::getImageDataInternal`, which leaves a
    /// `desynchronized` canvas on the GPU.
    fn fall_back_if_read_often(&mut self) {
        let Some(Pixels::Texture(_)) = self.pixels else { return };
        self.gpu_reads = self.gpu_reads.saturating_add(1);

        let (config, attributes) = (self.process.config(), self.attributes());
        let limit = config.canvas_readbacks_before_fallback;
        let may_move = honored_hint(config, attributes).is_none() && !attributes.desynchronized;
        if may_move && limit != 0 && self.gpu_reads >= limit {
            let setting = "canvas.readbacks_before_fallback";
            self.move_to_software(format!("its readbacks reached {limit} ({setting})"));
        }
    }

    /// `putImageData`: replaces `rect` with the straight `pixels`, whose rows are `stride` apart.
    pub fn write(&mut self, rect: SourceRect, pixels: &[u8], stride: usize) {
        let Some(backend) = self.pixels().map(Pixels::backend) else { return };
        let Some(visible) = rect.within(self.size()) else { return };
        let _span = events::PutImageData { backend, bytes: visible.size.bytes() }.begin();
        self.flush();
        self.leave_lent_texture();
        self.key.version += 1;

        let is_opaque = !self.attributes().alpha;
        let fill = |part: PixelRect, rows: &mut dyn Iterator<Item = &mut [u8]>| {
            let _span = events::Convert { bytes: part.size.bytes() }.begin();
            for (row, from) in rows.zip(pixels[rect.offset_of(part, stride)..].chunks(stride)) {
                row.copy_from_slice(&from[..row.len()]);
                if is_opaque {
                    row.chunks_mut(BYTES_PER_PIXEL).for_each(|pixel| pixel[3] = u8::MAX);
                } else {
                    premultiply(row);
                }
            }
        };
        match &mut self.pixels {
            Some(Pixels::Bitmap(bitmap)) => {
                fill(visible, &mut Rc::make_mut(bitmap).rows_mut(visible));
            }
            Some(Pixels::Texture(texture)) => texture.write(visible, |strip, to| {
                fill(strip, &mut to.chunks_mut(strip.size.row_bytes()));
            }),
            None => {}
        }
    }
}

/// Converts pixels for one read, as `readback.convert` and `readback.threads` say.
struct Converter {
    kernel: Kernel,
    is_parallel: bool,
    rect: SourceRect,
}

impl Converter {
    fn new(config: &Config, rect: SourceRect) -> Self {
        static FASTEST: LazyLock<Kernel> = LazyLock::new(Kernel::fastest);
        match config.readback_convert {
            Convert::Simd => Self { kernel: *FASTEST, is_parallel: config.readback_threads, rect },
            Convert::Scalar => Self { kernel: Kernel::SCALAR, is_parallel: false, rect },
        }
    }

    /// Puts `part` of the surface into its place in `buffer`. `rows` has its bytes and their stride.
    fn unpremultiply(&self, part: PixelRect, rows: (&[u8], usize), buffer: &mut [u8]) {
        let _span = events::Convert { bytes: part.size.bytes() }.begin();
        let stride = self.rect.size.row_bytes();
        let to = &mut buffer[self.rect.offset_of(part, stride)..];
        self.kernel.unpremultiply_rect(part.size, rows, (to, stride), self.is_parallel);
    }
}
