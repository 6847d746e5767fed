//! What a draw call's samplers read. A texture must be *complete* for that: section 3.8.13 of
//! <https://registry.khronos.org/OpenGL/specs/es/3.0/es_spec_3.0.pdf>

use std::ops::RangeInclusive;

use browserlab_protocol::gpu::webgl::{
    BoundTexture, Format, ObjectId, SampleType, Sampling, TextureKind, Wrap,
};
use browserlab_raster::PixelSize;

use super::formats;
use super::image::Image;
use super::texture::Texture;
use crate::webgl::binding::{Checked, invalid_operation, require};
use crate::webgl::context::Gl;

pub(super) fn is_power_of_two(size: PixelSize) -> bool {
    size.width.is_power_of_two() && size.height.is_power_of_two()
}

impl Texture {
    /// The base level of the first face, if it has texels and every face has its like.
    pub(super) fn base(&self) -> Option<&Image> {
        let (level, _) = self.level_limits();
        let first = self.images.get(&(0, level))?;
        (0..self.kind?.faces())
            .all(|face| self.mipmap(first, face, level).is_some())
            .then_some(first)
    }

    /// From the base level down to that of one texel, or to the maximum level.
    pub(super) fn mipmap_levels(&self, base: &Image) -> RangeInclusive<u32> {
        let (first, most) = self.level_limits();
        first..=most.min(first + base.extent.levels(self.kind.unwrap_or(TextureKind::Plane)) - 1)
    }

    /// An image, if it has the size and the format that follow from the `base`.
    fn mipmap(&self, base: &Image, face: u32, level: u32) -> Option<ObjectId> {
        let extent = base.extent.shrunk(level - self.level_limits().0, self.kind?);
        let image = self.images.get(&(face, level))?;
        image.id().filter(|_| (image.extent, image.format) == (extent, base.format))
    }

    /// Those `levels` of the first face, then of the next. `None` if any is unfit.
    pub(super) fn mipmaps(
        &self,
        base: &Image,
        levels: &RangeInclusive<u32>,
    ) -> Option<Vec<ObjectId>> {
        let faces = 0..self.kind.filter(|_| !levels.is_empty())?.faces();
        faces
            .flat_map(|face| levels.clone().map(move |level| self.mipmap(base, face, level)))
            .collect()
    }

    /// What `sampling` reads of it, or else why it is incomplete.
    fn sampled(
        &self,
        gl: &Gl,
        sampling: &Sampling,
        is_drawn_into: impl Fn(&RangeInclusive<u32>) -> bool,
    ) -> Result<Sampled, &'static str> {
        let base = self.base().ok_or("It lacks an image, or the faces of its cube differ")?;
        let (format, uses_mipmaps) = (base.format, sampling.min.uses_mipmaps());
        let needs_power_of_two = uses_mipmaps || sampling.wrap[..2] != [Wrap::Clamp; 2];
        if !gl.is_webgl2() && needs_power_of_two && !is_power_of_two(base.extent.size) {
            return Err("Its size is no power of two, so it must be clamped and without mipmaps");
        }
        let can_mix = match format.has_depth() {
            true => sampling.compare.is_some() || !gl.is_webgl2(),
            false => formats::is_filterable(gl, format),
        };
        if !can_mix && (sampling.min.mixes() || sampling.mag.mixes()) {
            return Err("Its format takes only the filter NEAREST");
        }
        // Whatever the filter, `textureSize` and `texelFetch` may ask for any level that is there.
        let (all, (first, _)) = (self.mipmap_levels(base), self.level_limits());
        let wants_all = uses_mipmaps || (gl.is_webgl2() && !is_drawn_into(&all));
        if let Some(images) = wants_all.then(|| self.mipmaps(base, &all)).flatten() {
            return Ok(Sampled { format, levels: all, images });
        }
        let levels = first..=first;
        let images = self.mipmaps(base, &levels).filter(|_| !uses_mipmaps);
        Ok(Sampled {
            format,
            levels,
            images: images.ok_or("Its filter needs mipmaps that it lacks")?,
        })
    }
}

struct Sampled {
    format: Format,
    levels: RangeInclusive<u32>,
    images: Vec<ObjectId>,
}

impl Gl {
    /// For a sampler of this `kind` and `sample_type` that reads `unit`.
    pub(in crate::webgl) fn bound_texture(
        &self,
        unit: u32,
        kind: TextureKind,
        sample_type: SampleType,
    ) -> Checked<BoundTexture> {
        let black =
            BoundTexture { kind, sample_type, images: Vec::new(), sampling: Sampling::default() };
        let bound = &self.bound.images.units.all[unit as usize];
        let Some(held) = bound.texture(kind) else { return Ok(black) };
        let texture = held.get();
        let sampling =
            bound.sampler.as_ref().map_or(texture.sampler.sampling, |one| one.get().sampling);
        let is_drawn_into = |levels: &RangeInclusive<u32>| self.draws_into(held, levels);
        let Sampled { format, levels, images } =
            match texture.sampled(self, &sampling, is_drawn_into) {
                Ok(sampled) => sampled,
                Err(why) => {
                    self.realm
                        .warn(format!("WebGL: the texture in unit {unit} reads as black. {why}"));
                    return Ok(black);
                }
            };
        let compares = format.has_depth() && sampling.compare.is_some();
        require(
            sample_type == if compares { SampleType::Shadow } else { format.sample_type() },
            invalid_operation(
                "a texture's format or its TEXTURE_COMPARE_MODE does not suit its sampler",
            ),
        )?;
        // The standard calls this a feedback loop between a texture and the framebuffer.
        require(
            !is_drawn_into(&levels),
            invalid_operation("a texture is read while it is drawn into"),
        )?;
        Ok(BoundTexture { images, sampling, ..black })
    }
}
