//! The fragment shader's entry points.

use super::varyings::Row;
use super::{Writer, list};
use crate::Version;
use crate::tree::Storage;
use crate::types::Ty;

/// A field of the structure that an entry point returns.
#[derive(Clone)]
struct Field {
    declaration: String,
    value: String,
}

impl Writer<'_> {
    pub(super) fn fragment_entry_points(&mut self) {
        let rows = self.declare_varyings();
        let colors = self.color_fields();
        let mut fields = colors.clone();
        if self.layout.program.writes_depth {
            let value = format!("saturate({})", self.module.depth_output());
            fields.push(Field { declaration: "@builtin(frag_depth) depth: f32".into(), value });
        }
        self.fragment_entry_point("main", &rows, &fields);
        if self.layout.program.writes_depth {
            self.fragment_entry_point("without_depth", &rows, &colors);
        }
    }

    /// wgpu wants as many components as the target has, so each output gets four.
    fn color_fields(&mut self) -> Vec<Field> {
        let mut fields = Vec::new();
        for output in &self.layout.program.outputs {
            let stored = [Storage::Output, Storage::BuiltInOutput].map(|it| self.module.stored(it));
            let found = stored.into_iter().flatten().find(|(_, it)| *it.name == output.name);
            let Some((id, variable)) = found else { continue };
            let (name, ty) =
                (self.variable_name(id), self.type_name(&Ty::vector(output.scalar, 4)));
            let padding =
                ["", ", 1", ", 0, 1", ", 0, 0, 1"][4 - variable.ty.element().components()];
            for (index, location) in output.locations().enumerate() {
                let element =
                    variable.ty.array_length().map_or(String::new(), |_| format!("[{index}]"));
                fields.push(Field {
                    declaration: format!("@location({location}) color{location}: {ty}"),
                    value: format!("{ty}({name}{element}{padding})"),
                });
            }
        }
        // In version 1.00, a shader that sets no colour can still draw.
        if fields.is_empty() && self.module.version == Version::Es100 {
            fields.push(Field {
                declaration: "@location(0) color0: vec4f".into(),
                value: "vec4f()".into(),
            });
        }
        fields
    }

    fn fragment_entry_point(&mut self, name: &str, rows: &[Row], fields: &[Field]) {
        let mut result = String::new();
        if !fields.is_empty() {
            self.braces(format!("\nstruct {name}_outputs"), |writer| {
                fields.iter().for_each(|field| writer.line(format!("{},", field.declaration)));
            });
            result = format!(" -> {name}_outputs");
        }
        // It counts as a varying, so it is asked for only if it is read.
        let has_facing = self.module.is_active("gl_FrontFacing");
        let facing = if has_facing { ", @builtin(front_facing) front: bool" } else { "" };
        self.braces(format!("\n@fragment fn {name}(inputs: Varyings{facing}){result}"), |writer| {
            writer.line("gl_FragCoord = inputs.position;");
            if has_facing {
                writer.line("gl_FrontFacing = front;");
            }
            if writer.layout.has_point_coord {
                writer.line("gl_PointCoord = inputs.point;");
            }
            if writer.layout.program.writes_depth {
                writer.line(format!("{} = inputs.position.z;", writer.module.depth_output()));
            }
            writer.receive_varyings(rows);
            writer.run_shader();
            if !fields.is_empty() {
                let values = list(fields.iter().map(|field| field.value.clone()));
                writer.line(format!("return {name}_outputs({values});"));
            }
        });
    }
}
