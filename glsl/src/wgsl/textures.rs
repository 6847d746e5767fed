//! Texture lookups (3.00, section 8.8).
//!
//! WGSL cannot keep a texture in an array or a structure, so a sampler's value here is its number.
//! Where that is known only at run time, a `switch` picks the texture.

use super::names::swizzle;
use super::{Writer, list};
use crate::Stage;
use crate::tree::{Expr, Level, Lookup, Reading};
use crate::types::{Dimension, SamplerType, Texel, Ty, Type};

/// A lookup, apart from its sampler's number.
pub(super) struct Call {
    pub lookup: Lookup,
    pub sampler: SamplerType,
    /// The point, then the level, the bias or the two gradients. `textureSize` has only a level.
    pub values: Vec<String>,
    /// The components of the point.
    point_size: usize,
    /// It is a constant.
    pub offset: Option<String>,
}

impl Writer<'_> {
    pub(super) fn lookup(&mut self, lookup: Lookup, arguments: &[Expr]) -> String {
        let Ty::Basic(Type::Sampler(sampler)) = arguments[0].ty else { return String::new() };
        let mut values = self.operands(arguments);
        let mut types = Vec::from_iter(arguments.iter().map(|argument| &argument.ty));
        let offset = lookup.offset_at().map(|at| {
            values.remove(at);
            self.constant(types.remove(at), arguments[at].value().unwrap_or_default())
        });
        let number = values.remove(0);
        let call = Call { lookup, sampler, values, point_size: types[1].components(), offset };
        match number.parse() {
            Ok(number) => self.read_texture(number, &call),
            Err(_) => format!(
                "{}({number}, {})",
                self.chooser(&call, &types[1..]),
                call.values.join(", ")
            ),
        }
    }

    /// A helper that makes `call` on whichever sampler its first argument names.
    fn chooser(&mut self, call: &Call, types: &[&Ty]) -> String {
        let Call { lookup, sampler, .. } = *call;
        let offset = call.offset.clone();
        let name = chooser_name(call, types);
        self.declare(&name, |writer| {
            let values = Vec::from_iter((0..types.len()).map(|at| format!("p{at}")));
            let typed = values
                .iter()
                .zip(types)
                .map(|(name, ty)| format!("{name}: {}", writer.type_name(ty)));
            let (parameters, result) = (list(typed), writer.type_name(&lookup.result(sampler)));
            let call = Call { values, offset, ..*call };
            writer.braces(format!("fn {name}(number: i32, {parameters}) -> {result}"), |writer| {
                writer.braces("switch number", |writer| {
                    for number in writer.samplers_of_type(sampler) {
                        writer.braces(format!("case {number}:"), |writer| {
                            let value = writer.read_texture(number, &call);
                            writer.line(format!("return {value};"));
                        });
                    }
                    writer.line(format!("default: {{ return {result}(); }}"));
                });
            });
        });
        name
    }

    /// Only this stage's, so that the other's need not be visible to it.
    fn samplers_of_type(&self, ty: SamplerType) -> Vec<usize> {
        let all = self.layout.program.samplers.iter().enumerate();
        all.filter(|(_, it)| it.ty == ty && it.stages.has(self.module.stage))
            .map(|it| it.0)
            .collect()
    }

    fn read_texture(&mut self, number: usize, call: &Call) -> String {
        match (call.lookup.reading, call.sampler.texel) {
            (Reading::Size, _) => self.texture_size(number, call),
            (Reading::Fetch, _) => self.fetch(number, call),
            (Reading::Sample, Texel::Int | Texel::Uint) => self.sample_integers(number, call),
            (Reading::Sample, _) => self.sample(number, call),
        }
    }

    fn texture_size(&mut self, number: usize, call: &Call) -> String {
        let texture = self.texture_binding(number);
        let size = format!("textureDimensions({texture}, {})", call.values[0]);
        match call.sampler.dimension {
            Dimension::D2 | Dimension::Cube => format!("vec2i({size})"),
            Dimension::D3 => format!("vec3i({size})"),
            Dimension::D2Array => format!("vec3i(vec3u({size}, textureNumLayers({texture})))"),
        }
    }

    fn sample(&mut self, number: usize, call: &Call) -> String {
        let is_shadow = call.sampler.texel == Texel::Shadow;
        let (point, layer, reference) = self.split_point(call);
        let mut arguments = vec![self.texture_binding(number), self.sampler_binding(number), point];
        arguments.extend(layer.into_iter().chain(reference));
        let is_fragment = self.module.stage == Stage::Fragment;
        let given = &call.values[1..];
        let (function, more) = match call.lookup.level {
            // DEVIATION: WGSL compares depths at the implicit level or at level 0, with no bias.
            Level::Implicit if is_shadow && is_fragment => ("textureSampleCompare", Vec::new()),
            _ if is_shadow => ("textureSampleCompareLevel", Vec::new()),
            Level::Implicit if !is_fragment => ("textureSampleLevel", vec!["0.0f".into()]),
            Level::Implicit if given.is_empty() => ("textureSample", Vec::new()),
            Level::Implicit => ("textureSampleBias", given.to_vec()),
            Level::Explicit => ("textureSampleLevel", given.to_vec()),
            Level::Gradients => ("textureSampleGrad", given.to_vec()),
        };
        format!(
            "{function}({})",
            list(arguments.into_iter().chain(more).chain(call.offset.clone()))
        )
    }

    /// GLSL has one vector for the point, any layer and any depth to compare with. WGSL has them apart.
    pub(super) fn split_point(&mut self, call: &Call) -> (String, Option<String>, Option<String>) {
        let SamplerType { dimension, texel } = call.sampler;
        let (is_layered, is_shadow) = (dimension == Dimension::D2Array, texel == Texel::Shadow);
        if !is_layered && !is_shadow && !call.lookup.projects {
            return (call.values[0].clone(), None, None);
        }
        let mut all = self.keep_in_variable(&call.values[0]);
        if call.lookup.projects {
            all = self.keep(&format!("{all} / {all}[{}]", call.point_size - 1));
        }
        (
            format!("{all}.{}", swizzle(0..dimension.axes())),
            is_layered.then(|| format!("i32(floor({all}.z + 0.5))")),
            is_shadow.then(|| format!("{all}[{}]", dimension.coordinates())),
        )
    }

    pub(super) fn texture_binding(&mut self, number: usize) -> String {
        let SamplerType { dimension, texel } = self.layout.program.samplers[number].ty;
        let shape = match dimension {
            Dimension::D2 => "2d",
            Dimension::D3 => "3d",
            Dimension::Cube if !texel.scalar().is_integer() => "cube",
            Dimension::Cube | Dimension::D2Array => "2d_array",
        };
        let ty = match texel {
            Texel::Shadow => format!("texture_depth_{shape}"),
            _ => format!("texture_{shape}<{}>", self.type_name(&Ty::vector(texel.scalar(), 1))),
        };
        self.bind(format!("texture{number}"), 2 * number, &ty)
    }

    fn sampler_binding(&mut self, number: usize) -> String {
        let compares = self.layout.program.samplers[number].ty.texel == Texel::Shadow;
        let ty = if compares { "sampler_comparison" } else { "sampler" };
        self.bind(format!("sampler{number}"), 2 * number + 1, ty)
    }

    fn bind(&mut self, name: String, binding: usize, ty: &str) -> String {
        self.declare(&name, |writer| {
            writer.line(format!("@group(1) @binding({binding}) var {name}: {ty};"))
        });
        name
    }
}

/// It tells apart all that a chooser depends on.
fn chooser_name(Call { lookup, sampler, offset, .. }: &Call, types: &[&Ty]) -> String {
    let projection = if lookup.projects { "Proj" } else { "" };
    let mut name =
        format!("{}_{:?}{projection}{:?}", Type::Sampler(*sampler), lookup.reading, lookup.level);
    name.extend(types.iter().map(|ty| format!("_{ty}")));
    let offset = offset.as_deref().unwrap_or_default().replace('-', "minus");
    name.extend(offset.chars().filter(char::is_ascii_alphanumeric));
    name
}
