//! The extensions of version 1.00. In 3.00 they are all part of the language.

use crate::Features;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Extension {
    Derivatives,
    DrawBuffers,
    FragDepth,
    TextureLod,
}

impl Extension {
    /// Those that the page has asked for.
    pub(crate) fn offered(features: Features) -> impl Iterator<Item = Self> {
        let all = [
            (Self::Derivatives, features.standard_derivatives),
            (Self::DrawBuffers, features.draw_buffers),
            (Self::FragDepth, features.frag_depth),
            (Self::TextureLod, features.shader_texture_lod),
        ];
        all.into_iter().filter(move |it| it.1 && !features.webgl2).map(|it| it.0)
    }

    /// As `#extension` and its macro spell it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Derivatives => "GL_OES_standard_derivatives",
            Self::DrawBuffers => "GL_EXT_draw_buffers",
            Self::FragDepth => "GL_EXT_frag_depth",
            Self::TextureLod => "GL_EXT_shader_texture_lod",
        }
    }
}

/// For each extension, the `#extension` lines that turn it on or off, each with the number of tokens
/// before it.
#[derive(Default)]
pub(crate) struct Switches([Vec<(usize, bool)>; 4]);

impl Switches {
    pub(crate) fn add(&mut self, extension: Extension, position: usize, is_on: bool) {
        self.0[extension as usize].push((position, is_on));
    }

    /// WebGL 1 lets a shader turn an extension on late, but not off once it has been used.
    pub(crate) fn is_on(&self, extension: Extension, position: usize) -> bool {
        let all = &self.0[extension as usize];
        let passed = &all[..all.partition_point(|&(at, _)| at < position)];
        [passed, all].iter().all(|switches| switches.last().is_some_and(|&(_, is_on)| is_on))
    }
}
