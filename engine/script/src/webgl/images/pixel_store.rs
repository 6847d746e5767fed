//! `pixelStorei`, which says where a call's pixels lie in the page's memory:
//! <https://registry.khronos.org/webgl/specs/latest/2.0/#PIXEL_STORE_PARAM_CONSTRAINTS>

use browserlab_protocol::gpu::webgl::{Extent, PixelLayout, Rows};

use crate::webgl::binding::{
    Checked, GlMethods, invalid_enum, invalid_operation, invalid_value, require, unsigned,
};
use crate::webgl::constants as gl;
use crate::webgl::context::Gl;
use crate::webgl::value::Value;
use crate::webidl::Interface;

pub(super) struct PixelStore {
    /// For pixels that leave an image, and for those that enter one.
    pub(super) pack: Spacing,
    pub(super) unpack: Spacing,
    pub(super) flips: bool,
    pub(super) premultiplies: bool,
    pub(super) applies_profile: bool,
}

/// How a box of pixels lies within a larger one. A length of 0 means that of the box itself.
#[derive(Clone, Copy, Default)]
pub(super) struct Spacing {
    alignment: u32,
    row_length: u32,
    pub(super) image_height: u32,
    pub(super) skip_pixels: u32,
    pub(super) skip_rows: u32,
    pub(super) skip_images: u32,
}

impl Default for PixelStore {
    fn default() -> Self {
        let spacing = Spacing { alignment: 4, ..Spacing::default() };
        Self {
            pack: spacing,
            unpack: spacing,
            flips: false,
            premultiplies: false,
            applies_profile: true,
        }
    }
}

impl PixelStore {
    fn number(&mut self, name: u32, is_webgl2: bool) -> Option<&mut u32> {
        Some(match name {
            gl::PACK_ALIGNMENT => &mut self.pack.alignment,
            gl::UNPACK_ALIGNMENT => &mut self.unpack.alignment,
            _ if !is_webgl2 => return None,
            gl::PACK_ROW_LENGTH => &mut self.pack.row_length,
            gl::PACK_SKIP_PIXELS => &mut self.pack.skip_pixels,
            gl::PACK_SKIP_ROWS => &mut self.pack.skip_rows,
            gl::UNPACK_ROW_LENGTH => &mut self.unpack.row_length,
            gl::UNPACK_IMAGE_HEIGHT => &mut self.unpack.image_height,
            gl::UNPACK_SKIP_PIXELS => &mut self.unpack.skip_pixels,
            gl::UNPACK_SKIP_ROWS => &mut self.unpack.skip_rows,
            gl::UNPACK_SKIP_IMAGES => &mut self.unpack.skip_images,
            _ => return None,
        })
    }

    pub(super) fn parameter(&self, name: u32, is_webgl2: bool) -> Option<Value> {
        Some(match name {
            gl::UNPACK_FLIP_Y_WEBGL => self.flips.into(),
            gl::UNPACK_PREMULTIPLY_ALPHA_WEBGL => self.premultiplies.into(),
            gl::UNPACK_COLORSPACE_CONVERSION_WEBGL => {
                if self.applies_profile { gl::BROWSER_DEFAULT_WEBGL } else { gl::NONE }.into()
            }
            _ => (*Self { ..*self }.number(name, is_webgl2)?).into(),
        })
    }
}

impl Spacing {
    /// For a call with a flat texture, which heeds nothing about layers.
    pub(super) fn flat(self) -> Self {
        Self { image_height: 0, skip_images: 0, ..self }
    }

    /// The rows from one layer to the next, for a box of this `height`.
    pub(super) fn layer_rows(self, height: u32) -> u32 {
        if self.image_height == 0 { height } else { self.image_height }
    }

    /// The rows of a box that starts `offset` bytes into memory of this `length`.
    pub(super) fn rows(
        self,
        Extent { size, layers }: Extent,
        layout: PixelLayout,
        (offset, length): (usize, usize),
        is_layered: bool,
    ) -> Checked<Rows> {
        let width = if self.row_length == 0 { size.width } else { self.row_length };
        let height = self.layer_rows(size.height);
        require(
            self.skip_pixels + size.width <= width
                && (!is_layered || self.skip_rows + size.height <= height),
            invalid_operation(
                "the pixels and those that are skipped exceed ROW_LENGTH or IMAGE_HEIGHT",
            ),
        )?;
        let stride = (width as usize * layout.bytes()).next_multiple_of(self.alignment as usize);
        let whole = Rows { offset, stride, layer_stride: stride.saturating_mul(height as usize) };
        let skipped = self.skip_pixels as usize * layout.bytes();
        let rows = Rows {
            offset: whole.start(self.skip_images, self.skip_rows).saturating_add(skipped),
            ..whole
        };
        // The last row is not padded.
        let end = match (layers.checked_sub(1), size.height.checked_sub(1)) {
            (Some(layer), Some(row)) if size.width > 0 => {
                rows.start(layer, row).saturating_add(size.width as usize * layout.bytes())
            }
            _ => offset,
        };
        let why = "the array or the buffer is too short; its rows are padded to the ALIGNMENT";
        require(end <= length, invalid_operation(why)).map(|()| rows)
    }
}

pub(super) fn members(interface: Interface) -> Interface {
    interface.gl("pixelStorei", set)
}

fn set(gl: &mut Gl, name: u32, value: i32) -> Checked {
    let (is_webgl2, store) = (gl.is_webgl2(), &mut gl.bound.images.store);
    let is_allowed = match name {
        gl::PACK_ALIGNMENT | gl::UNPACK_ALIGNMENT => matches!(value, 1 | 2 | 4 | 8),
        gl::UNPACK_COLORSPACE_CONVERSION_WEBGL => {
            matches!(value as u32, gl::NONE | gl::BROWSER_DEFAULT_WEBGL)
        }
        _ => true,
    };
    require(is_allowed, invalid_value("the parameter cannot have that value"))?;
    match name {
        gl::UNPACK_FLIP_Y_WEBGL => store.flips = value != 0,
        gl::UNPACK_PREMULTIPLY_ALPHA_WEBGL => store.premultiplies = value != 0,
        gl::UNPACK_COLORSPACE_CONVERSION_WEBGL => store.applies_profile = value != 0,
        _ => {
            let number =
                store.number(name, is_webgl2).ok_or(invalid_enum("there is no such parameter"))?;
            *number = unsigned(value)?;
        }
    }
    Ok(())
}
