//! From GL's settings to the state of one draw command.
//!
//! GL keeps a setting even while it has no effect. Such settings are left out here, because the GPU
//! process needs a pipeline for each different state.

use browserlab_protocol::gpu::webgl::{Depth, Mode, RenderState, SAMPLES, Stencil};
use browserlab_raster::PixelRect;

use crate::webgl::binding::{Checked, invalid_operation, require};
use crate::webgl::constants as gl;
use crate::webgl::images::DrawTarget;
use crate::webgl::settings::{Settings, StencilSide};

impl Settings {
    pub(super) fn render_state(&self, surface: &DrawTarget, mode: Mode) -> Checked<RenderState> {
        // Points and lines have no front or back, and are neither culled nor offset.
        let has_faces = matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan);
        let is_multisampled = surface.target.is_multisampled;
        let tests_depth = surface.has_depth && self.is_on(gl::DEPTH_TEST);
        let tests_stencil = surface.has_stencil && self.is_on(gl::STENCIL_TEST);
        let is_offset = has_faces && self.is_on(gl::POLYGON_OFFSET_FILL);
        let [factor, units] = if is_offset { self.polygon_offset } else { [0.0; 2] };
        Ok(RenderState {
            blend: self.is_on(gl::BLEND).then_some(self.blend),
            color_mask: self.color_mask,
            depth: tests_depth
                .then_some(Depth { compare: self.depth_compare, writes: self.depth_mask }),
            stencil: if tests_stencil { Some(self.stencil_state(has_faces)?) } else { None },
            cull: (has_faces && self.is_on(gl::CULL_FACE)).then_some(self.cull_face),
            front: self.front_face,
            // The state is a key in a hash map, which a float cannot be.
            polygon_offset: (factor.to_bits(), units as i32),
            sample_mask: if is_multisampled { self.sample_mask() } else { u8::MAX },
            alpha_to_coverage: is_multisampled && self.is_on(gl::SAMPLE_ALPHA_TO_COVERAGE),
        })
    }

    /// Unlike OpenGL ES, WebGL has one reference and one pair of masks for both faces:
    /// <https://registry.khronos.org/webgl/specs/latest/1.0/#STENCIL_SEPARATE_LIMIT>
    fn stencil_state(&self, has_faces: bool) -> Checked<Stencil> {
        let [front, back] = self.stencil;
        let (read_mask, write_mask) = front.masks();
        require(
            front.clamped_reference() == back.clamped_reference() && front.masks() == back.masks(),
            invalid_operation("the front and the back have different stencil references or masks"),
        )?;
        let faces = [front.test, if has_faces { back.test } else { front.test }];
        Ok(Stencil { faces, read_mask, write_mask })
    }

    /// A bit for each sample of a pixel that may be written.
    fn sample_mask(&self) -> u8 {
        if !self.is_on(gl::SAMPLE_COVERAGE) {
            return u8::MAX;
        }
        let (share, is_inverted) = self.sample_coverage;
        let covered_samples = (share * SAMPLES as f32).round() as u32;
        let mask = (1_u8 << covered_samples) - 1;
        if is_inverted { !mask } else { mask }
    }

    /// The pixels that may change, if there are any.
    pub(in crate::webgl) fn scissor_on(&self, surface: &DrawTarget) -> Option<PixelRect> {
        let size = surface.target.size;
        if !self.is_on(gl::SCISSOR_TEST) {
            return Some(size.bounds());
        }
        let [x, y, width, height] = self.scissor.map(i64::from);
        size.crop(x..x + width, y..y + height)
    }

    /// Whether the viewport covers any of the surface.
    pub(super) fn is_viewport_on(&self, surface: &DrawTarget) -> bool {
        let overlaps = |start: f32, length: f32, limit: u32| {
            length > 0.0 && start < limit as f32 && start + length > 0.0
        };
        let [x, y, width, height] = self.viewport.map(|value| value as f32);
        let size = surface.target.size;
        overlaps(x, width, size.width) && overlaps(y, height, size.height)
    }
}

/// A stencil buffer has 8 bits, and sees no more than that of any value.
impl StencilSide {
    pub(super) fn clamped_reference(&self) -> u8 {
        self.reference.clamp(0, u8::MAX.into()) as u8
    }

    /// For reading and for writing.
    fn masks(&self) -> (u8, u8) {
        (self.read_mask as u8, self.write_mask as u8)
    }
}
