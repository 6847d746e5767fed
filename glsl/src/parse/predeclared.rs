//! The built-in variables and constants (section 7).

use std::sync::Arc;

use super::Parser;
use super::specifiers::Member;
use crate::log::Result;
use crate::token::{Kind, Token};
use crate::tree::Storage::{self, BuiltInInput, BuiltInOutput};
use crate::types::{Precision, Scalar, Ty};
use crate::{Stage, Version, limits};

const CONSTANTS: &[(&str, f64)] = &[
    ("gl_MaxVertexAttribs", limits::VERTEX_ATTRIBS as f64),
    ("gl_MaxVertexUniformVectors", limits::VERTEX_UNIFORM_VECTORS as f64),
    ("gl_MaxVertexTextureImageUnits", limits::VERTEX_TEXTURE_UNITS as f64),
    ("gl_MaxCombinedTextureImageUnits", limits::COMBINED_TEXTURE_UNITS as f64),
    ("gl_MaxTextureImageUnits", limits::TEXTURE_UNITS as f64),
    ("gl_MaxFragmentUniformVectors", limits::FRAGMENT_UNIFORM_VECTORS as f64),
];
const CONSTANTS_100: &[(&str, f64)] = &[("gl_MaxVaryingVectors", limits::VARYING_VECTORS as f64)];
const CONSTANTS_300: &[(&str, f64)] = &[
    ("gl_MaxVertexOutputVectors", limits::VARYING_VECTORS as f64),
    ("gl_MaxFragmentInputVectors", limits::VARYING_VECTORS as f64),
    ("gl_MinProgramTexelOffset", limits::MIN_TEXEL_OFFSET as f64),
    ("gl_MaxProgramTexelOffset", limits::MAX_TEXEL_OFFSET as f64),
];

impl Parser {
    pub(super) fn predeclare(&mut self) -> Result<()> {
        let word = |name| Token::new(Kind::Word, name, 0);
        let mut variables = self.stage_variables();
        let field = |name| Member {
            name: word(name),
            ty: Ty::FLOAT,
            precision: Some(Precision::High),
            is_row_major: false,
        };
        let fields = ["near", "far", "diff"].map(field).into();
        let range = self.declare_struct(Some(word("gl_DepthRangeParameters")), fields)?;
        variables.push(("gl_DepthRange", range, BuiltInInput));

        let has_many = self.features.webgl2 || self.features.draw_buffers;
        let buffers =
            [("gl_MaxDrawBuffers", if has_many { limits::DRAW_BUFFERS.into() } else { 1.0 })];
        let own = if self.is_es300() { CONSTANTS_300 } else { CONSTANTS_100 };
        for &(name, value) in CONSTANTS.iter().chain(own).chain(&buffers) {
            variables.push((name, Ty::INT, Storage::Const([value].into())));
        }
        for (name, ty, storage) in variables {
            self.declare_variable(&word(name), ty, None, storage)?;
        }
        Ok(())
    }

    fn stage_variables(&self) -> Vec<(&'static str, Ty, Storage)> {
        let vec4 = Ty::vector(Scalar::Float, 4);
        let mut variables = match self.module.stage {
            Stage::Vertex => vec![
                ("gl_Position", vec4.clone(), BuiltInOutput),
                ("gl_PointSize", Ty::FLOAT, BuiltInOutput),
            ],
            Stage::Fragment => vec![
                ("gl_FragCoord", vec4.clone(), BuiltInInput),
                ("gl_FrontFacing", Ty::BOOL, BuiltInInput),
                ("gl_PointCoord", Ty::vector(Scalar::Float, 2), BuiltInInput),
                (self.module.depth_output(), Ty::FLOAT, BuiltInOutput),
            ],
        };
        match (self.module.stage, self.module.version) {
            (Stage::Vertex, Version::Es300) => variables
                .extend(["gl_VertexID", "gl_InstanceID"].map(|name| (name, Ty::INT, BuiltInInput))),
            (Stage::Fragment, Version::Es100) => {
                let buffers = if self.module.has_draw_buffers { limits::DRAW_BUFFERS } else { 1 };
                variables.push(("gl_FragColor", vec4.clone(), BuiltInOutput));
                variables.push(("gl_FragData", Ty::Array(Arc::new(vec4), buffers), BuiltInOutput));
            }
            _ => {}
        }
        variables
    }
}
