//! Keeps resvg's own WebP decoder out of the build.
//!
//! resvg draws no embedded picture without its feature `raster-images`, and that feature asks for
//! the crate `image-webp`. Our codecs decode every embedded picture first, WebP too, and hand resvg
//! a PNG (`raster/src/codec/svg_resources.rs`). So the workspace patches this crate in instead.

use std::io::{ErrorKind, Read};

/// The type that resvg names. It has no values, so none of its methods can run.
pub enum WebPDecoder {}

#[expect(missing_docs, reason = "they are here only for resvg to compile")]
impl WebPDecoder {
    pub fn new(_file: impl Read) -> Result<Self, ErrorKind> {
        Err(ErrorKind::Unsupported)
    }

    pub fn dimensions(&self) -> (u32, u32) {
        match *self {}
    }

    pub fn has_alpha(&self) -> bool {
        match *self {}
    }

    pub fn output_buffer_size(&self) -> Option<usize> {
        match *self {}
    }

    pub fn read_image(&mut self, _pixels: &mut [u8]) -> Result<(), ErrorKind> {
        match *self {}
    }
}
