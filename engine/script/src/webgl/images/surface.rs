//! What a call draws into or reads. A framebuffer must be *complete* for either: section 4.4.4 of
//! <https://registry.khronos.org/OpenGL/specs/es/3.0/es_spec_3.0.pdf>

use boa_engine::Context;
use browserlab_protocol::gpu::webgl::{
    Attachment, Channels, Format, GlCommand, MAX_COLORS, SampleType, Target,
};
use browserlab_raster::{PixelRect, PixelSize};

use super::formats;
use super::framebuffer::{self, Attached, DEPTH, DEPTH_STENCIL, Framebuffer, Place, STENCIL};
use super::image::Image;
use super::texture::Texture;
use crate::webgl::binding::{Checked, Error, This, invalid_operation, require};
use crate::webgl::constants as gl;
use crate::webgl::context::Gl;
use crate::webgl::extensions::{DRAW_BUFFERS, FLOAT_BLEND};
use crate::webgl::object::Held;

/// A framebuffer that is complete.
#[derive(Clone, Copy)]
pub(in crate::webgl) struct DrawTarget {
    pub(in crate::webgl) target: Target,
    /// Its image for these may have more than the framebuffer does.
    pub(in crate::webgl) has_depth: bool,
    pub(in crate::webgl) has_stencil: bool,
}

/// The colours that `readPixels` and `copyTexImage2D` read.
pub(super) struct ReadSource {
    pub(super) color: Attachment,
    size: PixelSize,
}

impl ReadSource {
    /// The part of a rectangle that lies on it, and where in the rectangle that begins.
    pub(super) fn crop(&self, [x, y]: [i32; 2], size: PixelSize) -> Option<(PixelRect, [u32; 2])> {
        let (x, y) = (i64::from(x), i64::from(y));
        let part = self.size.crop(x..x + i64::from(size.width), y..y + i64::from(size.height))?;
        Some((part, [(i64::from(part.x) - x) as u32, (i64::from(part.y) - y) as u32]))
    }
}

impl Texture {
    /// Whether `level` may be drawn into, by the rules for mipmaps and cubes.
    fn can_attach(&self, level: u32) -> bool {
        self.immutable_levels.is_some()
            || self.base().is_some_and(|base| {
                let levels = self.mipmap_levels(base);
                levels.contains(&level)
                    && (level == *levels.start() || self.mipmaps(base, &levels).is_some())
            })
    }
}

impl Attached {
    pub(super) fn image(&self) -> Option<Image> {
        match self {
            Self::Texture(texture, place) => {
                texture.get().images.get(&(place.face, place.level)).cloned()
            }
            Self::Renderbuffer(renderbuffer) => renderbuffer.get().image.clone(),
        }
    }

    /// `None` if it is empty, or does not belong in that `place` of a framebuffer.
    fn usable(&self, gl: &Gl, place: usize) -> Option<(Image, Attachment)> {
        let image = self.image().filter(|image| belongs(gl, image.format, place))?;
        let attachment = match self {
            Self::Texture(texture, Place { level, layer, .. }) => {
                image.layer(*layer).filter(|_| texture.get().can_attach(*level))
            }
            Self::Renderbuffer(_) => image.layer(0),
        };
        Some((image, attachment?))
    }
}

fn belongs(gl: &Gl, format: Format, place: usize) -> bool {
    match place {
        DEPTH if gl.is_webgl2() => format.has_depth(),
        STENCIL if gl.is_webgl2() => format.has_stencil(),
        DEPTH => format.channels() == Channels::Depth,
        STENCIL => format.channels() == Channels::Stencil,
        DEPTH_STENCIL => format.channels() == Channels::DepthStencil,
        _ => formats::is_renderable(gl, format),
    }
}

impl Framebuffer {
    /// With all its attachments, or else the status that says why it is incomplete.
    fn surface(&self, gl: &Gl) -> Result<DrawTarget, u32> {
        // 1. Each attachment must be complete by itself, and be like the first.
        let (mut attachments, mut shape, mut fault) = ([None; DEPTH_STENCIL + 1], None, None);
        for (place, attached) in self.attached.iter().enumerate() {
            let Some(attached) = attached else { continue };
            let (image, attachment) =
                attached.usable(gl, place).ok_or(gl::FRAMEBUFFER_INCOMPLETE_ATTACHMENT)?;
            let (size, is_multisampled) =
                *shape.get_or_insert((image.extent.size, image.is_multisampled));
            if image.extent.size != size {
                fault = Some(gl::FRAMEBUFFER_INCOMPLETE_DIMENSIONS);
            } else if image.is_multisampled != is_multisampled {
                fault = fault.or(Some(gl::FRAMEBUFFER_INCOMPLETE_MULTISAMPLE));
            }
            attachments[place] = Some(attachment);
        }
        let (size, is_multisampled) = shape.ok_or(gl::FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT)?;
        fault.map_or(Ok(()), Err)?;

        // 2. The depths and the stencil must be one image, and no two colours may be.
        let [colors @ .., depth, stencil, both] = attachments;
        let mut others = [depth, stencil, both].into_iter().flatten();
        let depth_stencil = others.next();
        let is_repeated = |at: usize| colors[at].is_some() && colors[..at].contains(&colors[at]);
        if others.any(|other| !gl.is_webgl2() || Some(other) != depth_stencil)
            || (1..MAX_COLORS).any(is_repeated)
        {
            return Err(gl::FRAMEBUFFER_UNSUPPORTED);
        }
        Ok(DrawTarget {
            target: Target { size, colors, depth_stencil, is_multisampled, resolve: None },
            has_depth: depth.or(both).is_some(),
            has_stencil: stencil.or(both).is_some(),
        })
    }
}

/// `checkFramebufferStatus`.
pub(super) fn status(_: &mut Context, This(this): This, target: u32) -> u32 {
    let mut gl = this.get_mut();
    let failure = if gl.is_lost() { gl::FRAMEBUFFER_UNSUPPORTED } else { 0 };
    let status = gl.run("checkFramebufferStatus", |gl| {
        let fault = framebuffer::at(gl, target)?.and_then(|bound| bound.get().surface(gl).err());
        Ok(fault.unwrap_or(gl::FRAMEBUFFER_COMPLETE))
    });
    status.unwrap_or(failure)
}

impl Gl {
    /// With all its attachments.
    pub(super) fn surface(&self, framebuffer: &Option<Held<Framebuffer>>) -> Checked<DrawTarget> {
        let Some(framebuffer) = framebuffer else {
            let (target, attributes) =
                (self.drawing_buffer.target(), self.drawing_buffer.attributes);
            return Ok(DrawTarget {
                target,
                has_depth: attributes.depth,
                has_stencil: attributes.stencil,
            });
        };
        let why = "the framebuffer is incomplete; checkFramebufferStatus says why";
        framebuffer
            .get()
            .surface(self)
            .map_err(|_| Error { code: gl::INVALID_FRAMEBUFFER_OPERATION, why })
    }

    /// The framebuffer for drawing, with only the colours that `drawBuffers` has picked.
    pub(in crate::webgl) fn draw_target(&self) -> Checked<DrawTarget> {
        let bound = &self.bound.images.framebuffers;
        let (surface, drawn) = (self.surface(&bound.draw)?, bound.selection(&bound.draw).drawn);
        Ok(DrawTarget { target: surface.target.with_colors(|index| drawn[index]), ..surface })
    }

    /// The framebuffer for reading, and the colours that `readBuffer` has picked.
    pub(super) fn read_target(&self) -> Checked<(DrawTarget, Option<Attachment>)> {
        let bound = &self.bound.images.framebuffers;
        let surface = self.surface(&bound.read)?;
        let color =
            bound.selection(&bound.read).read.and_then(|index| surface.target.colors[index]);
        // The canvas's samples have been averaged already.
        let image = |color: Attachment| surface.target.resolve.unwrap_or(color.image);
        Ok((surface, color.map(|color| Attachment { image: image(color), ..color })))
    }

    pub(super) fn read_source(&self) -> Checked<ReadSource> {
        let (DrawTarget { target, .. }, color) = self.read_target()?;
        require(
            !target.is_multisampled || self.bound.images.framebuffers.read.is_none(),
            invalid_operation("a multisampled framebuffer can be read only by blitFramebuffer"),
        )?;
        let color = color.ok_or(invalid_operation("the framebuffer has no colours to read"))?;
        Ok(ReadSource { color, size: target.size })
    }

    /// Drawing into the canvas itself, and not into a framebuffer, calls for a new frame.
    pub(in crate::webgl) fn send_drawing(&self, command: GlCommand) {
        if self.draws_to_canvas() {
            self.drawing_buffer.note_change();
        }
        self.send(command);
    }
}

impl DrawTarget {
    /// What a fragment shader draws into, which has this `output` at each location. It may be empty.
    pub(in crate::webgl) fn for_outputs(
        &self,
        gl: &Gl,
        output: impl Fn(usize) -> Option<SampleType>,
    ) -> Checked<Target> {
        let colors = &self.target.colors;
        let suits =
            |index: usize| colors[index].map(|color| color.format.sample_type()) == output(index);
        let writes =
            gl.settings.color_mask.contains(&true) && !gl.settings.is_on(gl::RASTERIZER_DISCARD);
        for (index, color) in colors.iter().enumerate().filter(|_| writes) {
            let Some(color) = color else { continue };
            require(
                suits(index) || !(gl.is_webgl2() || gl.has(DRAW_BUFFERS)),
                invalid_operation("the fragment shader has no output of a draw buffer's type"),
            )?;
            require(
                !color.format.is_float32() || !gl.settings.is_on(gl::BLEND) || gl.has(FLOAT_BLEND),
                invalid_operation("blending 32-bit floats needs EXT_float_blend"),
            )?;
        }
        Ok(self.target.with_colors(suits))
    }
}
