//! What the context knows of one image.

use std::rc::Rc;

use browserlab_frame::gpu::Resource;
use browserlab_protocol::gpu::webgl::{
    Attachment, Extent, Format, ImageShape, ObjectId, TextureKind,
};
use browserlab_raster::{PixelRect, PixelSize};

use crate::webgl::binding::{Checked, invalid_value, out_of_memory, require, unsigned};
use crate::webgl::context::Gl;

/// For all that one call makes. It is what the largest plane of 32-bit floats takes.
const MAX_BYTES: u64 = 1 << 30;

#[derive(Clone)]
pub(super) struct Image {
    pub(super) extent: Extent,
    pub(super) format: Format,
    /// Whether the page named the format, and not only its channels.
    pub(super) is_sized: bool,
    pub(super) is_multisampled: bool,
    /// One without texels has none.
    resource: Option<Rc<Resource>>,
}

impl Image {
    /// All the levels of the first face, then those of the next.
    pub(super) fn create_all(gl: &Gl, shape: ImageShape, is_sized: bool) -> Checked<Vec<Self>> {
        let ImageShape { kind, extent, format, is_multisampled, .. } = shape;
        require(shape.bytes() <= MAX_BYTES, out_of_memory("an image takes at most 1 GiB"))?;
        let image = |extent, resource| Self { extent, format, is_sized, is_multisampled, resource };
        if extent.texels() == 0 {
            return Ok(vec![image(extent, None)]);
        }
        crate::webgl::slots::note_flush(gl);
        let resources = (0..shape.levels).cycle().zip(gl.gpu().create_images(shape));
        Ok(resources
            .map(|(level, one)| image(extent.shrunk(level, kind), Some(Rc::new(one))))
            .collect())
    }

    pub(super) fn create(gl: &Gl, shape: ImageShape, is_sized: bool) -> Checked<Self> {
        // One face of a cube by itself is a plane.
        let kind = if shape.kind.is_layered() { shape.kind } else { TextureKind::Plane };
        Ok(Self::create_all(gl, ImageShape { kind, ..shape }, is_sized)?.swap_remove(0))
    }

    pub(super) fn id(&self) -> Option<ObjectId> {
        self.resource.as_deref().map(Resource::id)
    }

    /// `None` if it has no such layer, or no texels.
    pub(super) fn layer(&self, layer: u32) -> Option<Attachment> {
        let attachment = Attachment { image: self.id()?, layer, format: self.format };
        (layer < self.extent.layers).then_some(attachment)
    }

    /// The box at `corner`, which must lie within it.
    pub(super) fn checked_box(&self, corner: [i32; 3], extent: Extent) -> Checked<Region> {
        let [x, y, z]: [Checked<u32>; 3] = corner.map(unsigned);
        let region = Region {
            rect: PixelRect { x: x?, y: y?, size: extent.size },
            first_layer: z?,
            layers: extent.layers,
        };
        let (rect, whole) = (region.rect, self.extent);
        let fits = rect.x + rect.size.width <= whole.size.width
            && rect.y + rect.size.height <= whole.size.height
            && region.first_layer + region.layers <= whole.layers;
        require(fits, invalid_value("the rectangle reaches beyond the texture")).map(|()| region)
    }
}

/// A box in an image.
#[derive(Clone, Copy)]
pub(super) struct Region {
    pub(super) rect: PixelRect,
    pub(super) first_layer: u32,
    pub(super) layers: u32,
}

impl Region {
    pub(super) fn whole(extent: Extent) -> Self {
        Self { rect: extent.size.bounds(), first_layer: 0, layers: extent.layers }
    }
}

pub(super) fn checked_size([width, height]: [i32; 2]) -> Checked<PixelSize> {
    Ok(PixelSize::new(unsigned(width)?, unsigned(height)?))
}

pub(super) fn checked_extent([width, height, layers]: [i32; 3]) -> Checked<Extent> {
    Ok(Extent { size: checked_size([width, height])?, layers: unsigned(layers)? })
}
