//! Giving a texture its images: one at a time, all at once with `texStorage`, or as mipmaps.

use browserlab_protocol::gpu::webgl::{
    Blit, BlitEnd, Encoding, Extent, Format, ImageShape, TextureKind,
};

use super::formats;
use super::image::{Image, checked_extent};
use super::sampled::is_power_of_two;
use super::texture::{self, Texture};
use crate::webgl::binding::{
    AllocatingOnGpu, Checked, GlMethods, invalid_enum, invalid_operation, invalid_value, require,
    unsigned,
};
use crate::webgl::constants as gl;
use crate::webgl::context::Gl;
use crate::webgl::object::Held;
use crate::webidl::Interface;

/// For the sides of a 3D texture, and for the layers of an array.
const MAX_DEPTH: u32 = 2048;

/// The most texels across or down, and the most layers, of a texture's first level.
pub(super) fn size_limits(gl: &Gl, kind: TextureKind) -> (u32, u32) {
    let (side, adapter) = (gl.gpu().max_webgl_side(), gl.gpu().webgl_capabilities());
    let volume_side = adapter.max_volume_side.min(MAX_DEPTH);
    match kind {
        TextureKind::Plane | TextureKind::Cube => (side, 1),
        TextureKind::Volume => (volume_side, volume_side),
        TextureKind::Array => (side, adapter.max_layers.min(MAX_DEPTH)),
    }
}

pub(super) fn checked_level(gl: &Gl, kind: TextureKind, level: i32) -> Checked<u32> {
    let (level, (side, _)) = (unsigned(level)?, size_limits(gl, kind));
    require(level <= side.ilog2(), invalid_value("no texture has that many levels")).map(|()| level)
}

/// The kind of texture that has the image `target`, and which face that is. A call is either for
/// the textures that have layers, or for the others.
pub(super) fn face_of(target: u32, is_layered: bool) -> Checked<(TextureKind, u32)> {
    match (target, is_layered) {
        (gl::TEXTURE_2D, false) => Ok((TextureKind::Plane, 0)),
        (gl::TEXTURE_CUBE_MAP_POSITIVE_X..=gl::TEXTURE_CUBE_MAP_NEGATIVE_Z, false) => {
            Ok((TextureKind::Cube, target - gl::TEXTURE_CUBE_MAP_POSITIVE_X))
        }
        (gl::TEXTURE_3D, true) => Ok((TextureKind::Volume, 0)),
        (gl::TEXTURE_2D_ARRAY, true) => Ok((TextureKind::Array, 0)),
        (_, false) => Err(invalid_enum("the target is neither TEXTURE_2D nor a face of a cube")),
        (_, true) => Err(invalid_enum("the target is neither TEXTURE_3D nor TEXTURE_2D_ARRAY")),
    }
}

/// One face and level of the bound texture.
pub(super) struct Slot {
    texture: Held<Texture>,
    pub(super) kind: TextureKind,
    face: u32,
    pub(super) level: u32,
}

impl Slot {
    pub(super) fn find(gl: &Gl, target: u32, level: i32, is_layered: bool) -> Checked<Self> {
        let (kind, face) = face_of(target, is_layered)?;
        Ok(Self {
            texture: texture::bound(gl, kind)?,
            kind,
            face,
            level: checked_level(gl, kind, level)?,
        })
    }

    pub(super) fn image(&self) -> Checked<Image> {
        let image = self.texture.get().images.get(&(self.face, self.level)).cloned();
        image.ok_or(invalid_operation("that level of the texture has not been defined"))
    }

    /// Whether it may be given a new image like this.
    pub(super) fn check(&self, gl: &Gl, extent: Extent, format: Format, border: i32) -> Checked {
        let (Extent { size, layers }, (side, most_layers)) = (extent, size_limits(gl, self.kind));
        let most_layers =
            if self.kind == TextureKind::Volume { most_layers >> self.level } else { most_layers };
        require(
            size.width.max(size.height) <= side >> self.level && layers <= most_layers,
            invalid_value("the size is beyond the limit for such a texture"),
        )?;
        require(border == 0, invalid_value("the border is not 0"))?;
        require(
            self.kind != TextureKind::Cube || size.width == size.height,
            invalid_value("a cube's face must be square"),
        )?;
        require(
            gl.is_webgl2() || self.level == 0 || size.area() == 0 || is_power_of_two(size),
            invalid_value("only the first level may have a size that is no power of two"),
        )?;
        require(
            format.is_color() || self.kind != TextureKind::Volume,
            invalid_operation("a 3D texture cannot hold depths"),
        )?;
        require(
            self.texture.get().immutable_levels.is_none(),
            invalid_operation("texStorage has fixed the texture's images"),
        )
    }

    /// Gives it a blank image. If that `is_overwritten` at once, the last one's memory may be kept.
    pub(super) fn define(
        &self,
        gl: &Gl,
        extent: Extent,
        (format, is_sized): (Format, bool),
        is_overwritten: bool,
    ) -> Checked<Image> {
        let is_alike =
            |old: &Image| (old.extent, old.format, old.is_sized) == (extent, format, is_sized);
        if let Some(old) = self.image().ok().filter(|old| is_overwritten && is_alike(old)) {
            return Ok(old);
        }
        let shape = ImageShape {
            kind: self.kind,
            extent,
            is_overwritten,
            ..ImageShape::plane(extent.size, format)
        };
        let image = Image::create(gl, shape, is_sized)?;
        self.texture.get_mut().images.insert((self.face, self.level), image.clone());
        Ok(image)
    }
}

pub(super) fn members(interface: Interface) -> Interface {
    interface.gl("generateMipmap", generate_mipmap)
}

pub(super) fn webgl2_members(interface: Interface) -> Interface {
    let flat = |gl: &mut Gl, target: u32, levels: i32, format: u32, [width, height]: [i32; 2]| {
        allocate(gl, (target, false), levels, format, [width, height, 1])
    };
    let layered = |gl: &mut Gl, target: u32, levels: i32, format: u32, size: [i32; 3]| {
        allocate(gl, (target, true), levels, format, size)
    };
    interface
        .method("texStorage2D", AllocatingOnGpu("texStorage2D", flat))
        .method("texStorage3D", AllocatingOnGpu("texStorage3D", layered))
}

/// <https://registry.khronos.org/OpenGL-Refpages/es3.0/html/glTexStorage3D.xhtml>
fn allocate(
    gl: &Gl,
    (target, is_layered): (u32, bool),
    levels: i32,
    format: u32,
    size: [i32; 3],
) -> Checked {
    let kind = texture::kind_of(gl, target)?;
    require(
        kind.is_layered() == is_layered,
        invalid_enum("the target is for the other texStorage"),
    )?;
    let slot = Slot { texture: texture::bound(gl, kind)?, kind, face: 0, level: 0 };
    let format = formats::sized(gl, format).ok_or(invalid_enum("there is no such sized format"))?;
    let (extent, levels) = (checked_extent(size)?, unsigned(levels)?);
    require(
        levels > 0 && extent.texels() > 0,
        invalid_value("a size or the count of levels is 0"),
    )?;
    slot.check(gl, extent, format, 0)?;
    require(levels <= extent.levels(kind), invalid_operation("that size has fewer levels"))?;

    let shape = ImageShape { kind, extent, levels, ..ImageShape::plane(extent.size, format) };
    let images = Image::create_all(gl, shape, true)?;
    let places = (0..kind.faces()).flat_map(|face| (0..levels).map(move |level| (face, level)));
    let mut texture = slot.texture.get_mut();
    texture.images = places.zip(images).collect();
    texture.immutable_levels = Some(levels);
    Ok(())
}

/// <https://registry.khronos.org/OpenGL-Refpages/es3.0/html/glGenerateMipmap.xhtml>
fn generate_mipmap(gl: &mut Gl, target: u32) -> Checked {
    let kind = texture::kind_of(gl, target)?;
    let texture = texture::bound(gl, kind)?;
    let base = texture.get().base().cloned();
    let base = base
        .ok_or(invalid_operation("the base level is missing, or the faces of the cube differ"))?;
    let format = base.format;
    require(
        gl.is_webgl2() || is_power_of_two(base.extent.size),
        invalid_operation("the size is no power of two"),
    )?;
    let is_drawable = match base.is_sized {
        true => formats::is_renderable(gl, format),
        false => {
            format.encoding() != Encoding::Srgb
                && gl.gpu().webgl_capabilities().can_draw_into(format)
        }
    };
    require(
        is_drawable && formats::is_filterable(gl, format),
        invalid_operation("the format cannot be both filtered and drawn into"),
    )?;

    let levels = texture.get().mipmap_levels(&base);
    for face in 0..kind.faces() {
        let slot = |level| Slot { texture: texture.clone(), kind, face, level };
        for level in levels.clone().skip(1) {
            let larger = slot(level - 1).image()?;
            let extent = larger.extent.shrunk(1, kind);
            shrink(gl, &larger, &slot(level).define(gl, extent, (format, base.is_sized), true)?);
        }
    }
    Ok(())
}

fn shrink(gl: &Gl, from: &Image, to: &Image) {
    let (large, small) = (from.extent.size, to.extent.size);
    let axis = |from: u32, to: u32| [from as f32 / to as f32, 0.0];
    let mapping = [axis(large.width, small.width), axis(large.height, small.height)];
    for (from, to) in
        (0..to.extent.layers).filter_map(|index| from.layer(index).zip(to.layer(index)))
    {
        let copy = Blit::copy(BlitEnd::Image(from), [0, 0], BlitEnd::Image(to), small.bounds());
        gl.send(Blit { mapping, is_linear: true, ..copy }.into());
    }
}
