//! The vertex shader's entry points, which stand between wgpu's conventions and GL's.

use super::names::{components, swizzle};
use super::{CapturedSource, Writer, list};
use crate::program::Program;
use crate::tree::Storage;
use crate::types::Ty;

/// GL's clip volume runs from -w to w in depth, and its first row is at the bottom.
const TO_CLIP_SPACE: &str = "vec4f(at.x, -at.y, (at.z + at.w) * 0.5, at.w)";
const VERTEX_INDEX: &str = "@builtin(vertex_index) index: u32";
const INSTANCE_INDEX: &str = "@builtin(instance_index) instance: u32";

/// A location that is read, with the WGSL type of its four components.
struct Input {
    location: u32,
    ty: String,
}

impl Writer<'_> {
    pub(super) fn vertex_entry_points(&mut self) {
        self.declare_outputs();
        let inputs = self.inputs();
        self.declare_shade(&inputs);
        let located =
            |Input { location, ty }: &Input| format!("@location({location}) in{location}: {ty}");
        let attributes = Vec::from_iter(inputs.iter().map(located));
        let arguments = list(inputs.iter().map(|input| format!("in{}", input.location)));
        let entry = |writer: &mut Self, name: &str, more: &[&str], ids: Option<&str>| {
            let parameters = list(more.iter().map(|it| it.to_string()).chain(attributes.clone()));
            writer.braces(format!("\n@vertex fn {name}({parameters}) -> Varyings"), |writer| {
                if let Some(ids) = ids {
                    writer.set_ids(ids);
                }
                writer.line(format!("shade({arguments});"));
                if name.ends_with("points") {
                    writer.expand_point();
                } else {
                    writer.line("return outputs(gl_Position, vec2f());");
                }
            });
        };
        if let Some(location) = self.layout.program.id_location {
            let both = [VERTEX_INDEX, INSTANCE_INDEX];
            let of_point = format!("vec2i({}.z + i32(instance), 0)", self.row("0"));
            let given = format!("@location({location}) given: vec4i");
            entry(self, "main", &both, Some("vec2i(i32(index), i32(instance))"));
            entry(self, "points", &both, Some(&of_point));
            entry(self, "gathered", &[&given], Some("given"));
            entry(self, "gathered_points", &[VERTEX_INDEX, &given], Some("given"));
        } else {
            entry(self, "main", &[], None);
            entry(self, "points", &[VERTEX_INDEX], None);
        }
        if !self.layout.captured.is_empty() {
            self.capture_entry_point(&inputs);
        }
    }

    fn declare_outputs(&mut self) {
        let rows = self.declare_varyings();
        let mut fields = vec![TO_CLIP_SPACE.to_string()];
        fields.extend(rows.iter().map(|row| row.value()));
        fields.extend(self.layout.has_point_coord.then(|| "point".into()));
        self.braces("\nfn outputs(at: vec4f, point: vec2f) -> Varyings", |writer| {
            writer.line(format!("return Varyings({});", list(fields)));
        });
    }

    fn inputs(&mut self) -> Vec<Input> {
        let mut inputs = Vec::new();
        for attribute in &self.layout.program.attributes {
            let ty = self.type_name(&Ty::vector(attribute.ty.scalar(), 4));
            inputs.extend(attribute.locations().map(|location| Input { location, ty: ty.clone() }));
        }
        inputs
    }

    /// `shade` fills the attributes and runs the shader.
    fn declare_shade(&mut self, inputs: &[Input]) {
        let parameters =
            list(inputs.iter().map(|Input { location, ty }| format!("in{location}: {ty}")));
        self.braces(format!("\nfn shade({parameters})"), |writer| {
            let active = writer.module.stored(Storage::Attribute).filter(|(_, it)| it.active);
            for ((id, variable), attribute) in active.zip(&writer.layout.program.attributes) {
                let picks = swizzle(0..attribute.ty.shape().1);
                let columns = list(attribute.locations().map(|at| format!("in{at}.{picks}")));
                let ty = writer.type_name(&variable.ty);
                writer.line(format!("{} = {ty}({columns});", writer.variable_name(id)));
            }
            writer.run_shader();
        });
    }

    fn set_ids(&mut self, ids: &str) {
        self.line(format!("let ids = {ids};"));
        self.line("gl_VertexID = ids.x;");
        self.line("gl_InstanceID = ids.y;");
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

    /// wgpu has no transform feedback, so a compute shader runs the vertex shader once more.
    fn capture_entry_point(&mut self, inputs: &[Input]) {
        let id_location = self.layout.program.id_location;
        let locations = Vec::from_iter(inputs.iter().map(|it| it.location).chain(id_location));
        let read = |location: u32, ty: &str| {
            let before = locations.iter().filter(|&&other| other < location).count();
            format!("bitcast<{ty}>(vertices[index * {}u + {before}u])", locations.len())
        };
        let words =
            Vec::from_iter(self.layout.captured.iter().flat_map(|it| self.captured_bits(it)));
        let (size, count) = (Program::CAPTURE_WORKGROUP, words.len());

        self.line("\n@group(3) @binding(0) var<storage> vertices: array<vec4u>;");
        self.line("@group(3) @binding(1) var<storage, read_write> recorded: array<u32>;");
        let parameters =
            "@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u";
        self.braces(
            format!("@compute @workgroup_size({size}) fn capture({parameters})"),
            |writer| {
                writer.line(format!("let index = id.y * groups.x * {size}u + id.x;"));
                writer.line(format!("if index >= arrayLength(&recorded) / {count}u {{ return; }}"));
                if let Some(location) = id_location {
                    writer.set_ids(&read(location, "vec4i"));
                }
                writer.line(format!(
                    "shade({});",
                    list(inputs.iter().map(|it| read(it.location, &it.ty)))
                ));
                for (at, word) in words.iter().enumerate() {
                    writer.line(format!("recorded[index * {count}u + {at}u] = {word};"));
                }
            },
        );
    }

    fn captured_bits(&self, &CapturedSource { variable, element }: &CapturedSource) -> Vec<String> {
        let (name, ty) = (self.variable_name(variable), &self.module.variables[variable].ty);
        let components = match element {
            Some(index) => components(&format!("{name}[{index}]"), ty.element()),
            None => components(&name, ty),
        };
        components.iter().map(|component| component.bits()).collect()
    }
}
