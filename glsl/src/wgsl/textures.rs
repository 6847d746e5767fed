//! Texture lookups (section 8.7).
//!
//! WGSL cannot keep a texture in an array or a structure, so a sampler's value here is its number.
//! Where that is known only at run time, a `switch` picks the texture.

use super::Writer;
use super::names::swizzle;
use crate::Stage;
use crate::tree::{Expr, Storage};
use crate::types::{Ty, Type};

impl Writer<'_> {
    pub(super) fn lookup(&mut self, name: &str, arguments: &[Expr]) -> String {
        let mut values = self.operands(arguments);
        if name.contains("Proj") {
            let point = self.keep_in_variable(&values[1]);
            let last = swizzle([arguments[1].ty.components() as u8 - 1]);
            values[1] = format!("({point}.xy / {point}.{last})");
        }
        let function = match (self.module.stage, values.len()) {
            (Stage::Fragment, 2) => "textureSample",
            (Stage::Fragment, _) => "textureSampleBias",
            (Stage::Vertex, _) => {
                values.resize(3, "0.0f".into());
                "textureSampleLevel"
            }
        };
        let rest = values[1..].join(", ");
        match values[0].parse() {
            Ok(number) => format!("{function}({}, {rest})", self.bindings(number)),
            Err(_) => {
                let chooser = self.chooser(function, &arguments[0].ty, values.len() == 3);
                format!("{chooser}({}, {rest})", values[0])
            }
        }
    }

    /// The texture and the sampler of this number, as two arguments.
    fn bindings(&mut self, number: usize) -> String {
        let is_cube = self.layout.samplers[number] == Type::SamplerCube;
        let ty = if is_cube { "texture_cube<f32>" } else { "texture_2d<f32>" };
        let (texture, sampler) = (format!("texture{number}"), format!("sampler{number}"));
        self.declare(&texture, |writer| {
            writer.line(format!("@group(1) @binding({}) var {texture}: {ty};", 2 * number));
            writer.line(format!("@group(1) @binding({}) var {sampler}: sampler;", 2 * number + 1));
        });
        format!("{texture}, {sampler}")
    }

    /// A helper that calls `function` on whichever sampler of type `ty` its first argument names.
    fn chooser(&mut self, function: &str, ty: &Ty, has_level: bool) -> String {
        let name = format!("{ty}_{function}");
        self.declare(&name, |writer| {
            let point = if *ty == Ty::Basic(Type::SamplerCube) { "vec3f" } else { "vec2f" };
            let (parameter, level) = if has_level { (", level: f32", ", level") } else { ("", "") };
            let head = format!("fn {name}(number: i32, point: {point}{parameter}) -> vec4f");
            writer.braces(head, |writer| {
                writer.braces("switch number", |writer| {
                    for number in writer.samplers_of_type(ty) {
                        let call = format!("{function}({}, point{level})", writer.bindings(number));
                        writer.line(format!("case {number}: {{ return {call}; }}"));
                    }
                    writer.line("default: { return vec4f(); }");
                });
            });
        });
        name
    }

    /// Only this stage's, so that the other's need not be visible to it.
    fn samplers_of_type(&self, ty: &Ty) -> Vec<usize> {
        let active = self.module.stored(Storage::Uniform).filter(|(_, variable)| variable.active);
        let numbers = active.flat_map(|(_, variable)| {
            let first = self.layout.uniforms[&variable.name].samplers;
            first..first + variable.ty.size().samplers
        });
        numbers.filter(|&number| Ty::Basic(self.layout.samplers[number]) == *ty).collect()
    }
}
