//! The built-in variables and constants (section 7).

use std::sync::Arc;

use super::Parser;
use crate::log::Result;
use crate::token::{Kind, Token};
use crate::tree::Storage::{self, BuiltInInput, BuiltInOutput};
use crate::types::{Precision, Scalar, Ty};
use crate::{Stage, limits};

const CONSTANTS: [(&str, u32); 8] = [
    ("gl_MaxVertexAttribs", limits::VERTEX_ATTRIBS),
    ("gl_MaxVertexUniformVectors", limits::VERTEX_UNIFORM_VECTORS),
    ("gl_MaxVaryingVectors", limits::VARYING_VECTORS),
    ("gl_MaxVertexTextureImageUnits", limits::VERTEX_TEXTURE_UNITS),
    ("gl_MaxCombinedTextureImageUnits", limits::COMBINED_TEXTURE_UNITS),
    ("gl_MaxTextureImageUnits", limits::TEXTURE_UNITS),
    ("gl_MaxFragmentUniformVectors", limits::FRAGMENT_UNIFORM_VECTORS),
    ("gl_MaxDrawBuffers", 1),
];

impl Parser {
    pub(super) fn predeclare(&mut self) -> Result<()> {
        let word = |name| Token::new(Kind::Word, name, 0);
        let vec4 = Ty::vector(Scalar::Float, 4);
        let mut variables = match self.module.stage {
            Stage::Vertex => {
                vec![
                    ("gl_Position", vec4, BuiltInOutput),
                    ("gl_PointSize", Ty::FLOAT, BuiltInOutput),
                ]
            }
            Stage::Fragment => vec![
                ("gl_FragCoord", vec4.clone(), BuiltInInput),
                ("gl_FrontFacing", Ty::BOOL, BuiltInInput),
                ("gl_PointCoord", Ty::vector(Scalar::Float, 2), BuiltInInput),
                ("gl_FragColor", vec4.clone(), BuiltInOutput),
                ("gl_FragData", Ty::Array(Arc::new(vec4), 1), BuiltInOutput),
            ],
        };
        let fields =
            ["near", "far", "diff"].map(|name| (word(name), Ty::FLOAT, Some(Precision::High)));
        let range = self.declare_struct(Some(word("gl_DepthRangeParameters")), fields.into())?;
        variables.push(("gl_DepthRange", range, BuiltInInput));
        for (name, value) in CONSTANTS {
            variables.push((name, Ty::INT, Storage::Const([value.into()].into())));
        }
        for (name, ty, storage) in variables {
            self.declare_variable(&word(name), ty, None, storage)?;
        }
        Ok(())
    }
}
