//! The entry points, which stand between wgpu's conventions and GL's.

use super::names::{components, swizzle};
use super::{Writer, list};
use crate::Stage;
use crate::tree::Storage;
use crate::types::{Ty, Type};

/// GL's clip volume runs from -w to w in depth, and its first row is at the bottom.
const TO_CLIP_SPACE: &str = "vec4f(at.x, -at.y, (at.z + at.w) * 0.5, at.w)";

impl Writer<'_> {
    pub(super) fn entry_points(&mut self) {
        let varyings = self.varying_components();
        self.braces("\nstruct Varyings", |writer| {
            let position = writer.module.built_in("gl_Position");
            let invariant =
                if position.is_some_and(|it| it.invariant) { " @invariant" } else { "" };
            writer.line(format!("@builtin(position){invariant} position: vec4f,"));
            writer.line("@location(0) point: vec2f,");
            for row in 0..varyings.len().div_ceil(4) {
                writer.line(format!("@location({}) row{row}: vec4f,", row + 1));
            }
        });
        match self.module.stage {
            Stage::Vertex => self.vertex_entry_points(&varyings),
            Stage::Fragment => self.fragment_entry_point(&varyings),
        }
    }

    /// Varyings travel four components to a location, with no gaps. All are interpolated alike.
    fn varying_components(&self) -> Vec<String> {
        let ids = self.layout.varyings.iter().map(|&[vertex, fragment]| match self.module.stage {
            Stage::Vertex => vertex,
            Stage::Fragment => fragment,
        });
        ids.flat_map(|id| components(&self.variable_name(id), &self.module.variables[id].ty))
            .collect()
    }

    fn run_shader(&mut self) {
        if let Some(range) = self.module.built_in("gl_DepthRange").filter(|range| range.active) {
            let (ty, row) = (self.type_name(&range.ty), self.float_row("1"));
            self.line(format!("gl_DepthRange = {ty}({row}.x, {row}.y, {row}.z);"));
        }
        self.statements(&self.module.initialisers);
        self.line(format!("{}();", self.function_name(self.module.main)));
    }

    fn vertex_entry_points(&mut self, varyings: &[String]) {
        let (locations, assignments) = self.attributes();
        let inputs = list(locations.iter().map(|at| format!("@location({at}) in{at}: vec4f")));
        let parameters = list(locations.iter().map(|at| format!("in{at}: vec4f")));
        let arguments = list(locations.iter().map(|at| format!("in{at}")));

        self.braces(format!("\nfn shade({parameters})"), |writer| {
            assignments.iter().for_each(|assignment| writer.line(assignment));
            writer.run_shader();
        });
        self.braces("\nfn outputs(at: vec4f, point: vec2f) -> Varyings", |writer| {
            let rows = varyings.chunks(4).map(|row| {
                let padded = row.iter().cloned().chain(std::iter::repeat("0.0".into()));
                format!(", vec4f({})", list(padded.take(4)))
            });
            writer.line(format!(
                "return Varyings({TO_CLIP_SPACE}, point{});",
                String::from_iter(rows)
            ));
        });
        self.braces(format!("\n@vertex fn main({inputs}) -> Varyings"), |writer| {
            writer.line(format!("shade({arguments});"));
            writer.line("return outputs(gl_Position, vec2f());");
        });
        let head =
            format!("\n@vertex fn points(@builtin(vertex_index) index: u32, {inputs}) -> Varyings");
        self.braces(head, |writer| {
            writer.line(format!("shade({arguments});"));
            writer.expand_point();
        });
    }

    /// The locations that are read, and the statements that fill the attributes from them.
    fn attributes(&mut self) -> (Vec<u32>, Vec<String>) {
        let (mut locations, mut assignments) = (Vec::new(), Vec::new());
        let active = self.module.stored(Storage::Attribute).filter(|(_, variable)| variable.active);
        for ((id, _), attribute) in active.zip(self.layout.attributes) {
            let ty = Ty::Basic(attribute.ty);
            let (columns, size) = match attribute.ty {
                Type::Matrix(side) => (side, side),
                _ => (1, ty.components() as u8),
            };
            let run = attribute.location..attribute.location + u32::from(columns);
            let value = list(run.clone().map(|at| format!("in{at}.{}", swizzle(0..size))));
            assignments.push(format!(
                "{} = {}({value});",
                self.variable_name(id),
                self.type_name(&ty)
            ));
            locations.extend(run);
        }
        (locations, assignments)
    }

    /// wgpu's points are one pixel across, so each vertex of a strip moves to a corner of a square.
    fn expand_point(&mut self) {
        let viewport = self.float_row("0");
        self.line("let centre = gl_Position;");
        self.braces("if !(centre.w > 0.0 && abs(centre.z) <= centre.w)", |writer| {
            writer.line("return outputs(vec4f(2.0, 2.0, 2.0, 1.0), vec2f());");
        });
        self.line("let corner = vec2f(f32(index & 1u), f32((index >> 1u) & 1u));");
        self.line(format!(
            "let reach = clamp(gl_PointSize, 1.0, 1024.0) / {viewport}.xy * centre.w;"
        ));
        self.line("let at = vec4f(centre.xy + (2.0 * corner - 1.0) * reach, centre.zw);");
        self.line("return outputs(at, vec2f(corner.x, 1.0 - corner.y));");
    }

    fn fragment_entry_point(&mut self, varyings: &[String]) {
        let inputs = "inputs: Varyings, @builtin(front_facing) front: bool";
        self.braces(format!("\n@fragment fn main({inputs}) -> @location(0) vec4f"), |writer| {
            writer.line("gl_FragCoord = inputs.position;");
            writer.line("gl_FrontFacing = front;");
            writer.line("gl_PointCoord = inputs.point;");
            for (at, component) in varyings.iter().enumerate() {
                writer.line(format!("{component} = inputs.row{}[{}];", at / 4, at % 4));
            }
            writer.run_shader();
            let uses_data = writer.module.built_in("gl_FragData").is_some_and(|data| data.used);
            writer.line(if uses_data { "return gl_FragData[0];" } else { "return gl_FragColor;" });
        });
    }
}
