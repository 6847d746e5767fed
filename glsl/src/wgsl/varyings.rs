//! The structure that carries varyings from one stage to the other.
//!
//! They travel four components to a location, with no gaps. A location is interpolated in one way,
//! so each way has its own. Flat ones can be of any type, and travel as their bits.

use super::names::{Component, components};
use super::{Writer, list};
use crate::Stage;
use crate::tree::Interpolation;

/// The components in one location.
pub(super) struct Row {
    interpolation: Interpolation,
    components: Vec<Component>,
}

impl Writer<'_> {
    /// Declares `Varyings`, and gives its rows.
    pub(super) fn declare_varyings(&mut self) -> Vec<Row> {
        let rows = self.varying_rows();
        self.braces("\nstruct Varyings", |writer| {
            let position = writer.module.built_in("gl_Position");
            let invariant =
                if position.is_some_and(|it| it.invariant) { " @invariant" } else { "" };
            writer.line(format!("@builtin(position){invariant} position: vec4f,"));
            for (at, row) in rows.iter().enumerate() {
                let (attribute, ty) = match row.interpolation {
                    Interpolation::Smooth => ("", "vec4f"),
                    Interpolation::Centroid => (" @interpolate(perspective, centroid)", "vec4f"),
                    Interpolation::Flat => (" @interpolate(flat, either)", "vec4u"),
                };
                writer.line(format!("@location({at}){attribute} row{at}: {ty},"));
            }
            if writer.layout.has_point_coord {
                writer.line(format!("@location({}) point: vec2f,", rows.len()));
            }
        });
        rows
    }

    fn varying_rows(&self) -> Vec<Row> {
        let mut rows = Vec::new();
        for interpolation in [Interpolation::Smooth, Interpolation::Centroid, Interpolation::Flat] {
            let mut all = Vec::new();
            for varying in
                self.layout.varyings.iter().filter(|it| it.interpolation == interpolation)
            {
                let id = if self.module.stage == Stage::Vertex {
                    varying.vertex
                } else {
                    varying.fragment
                };
                all.extend(components(&self.variable_name(id), &self.module.variables[id].ty));
            }
            rows.extend(all.chunks(4).map(|row| Row { interpolation, components: row.to_vec() }));
        }
        rows
    }

    /// Fills the fragment shader's varyings from `inputs`.
    pub(super) fn receive_varyings(&mut self, rows: &[Row]) {
        for (at, row) in rows.iter().enumerate() {
            for (index, Component { text, ty }) in row.components.iter().enumerate() {
                let mut value = format!("inputs.row{at}[{index}]");
                if row.interpolation == Interpolation::Flat {
                    value = format!("bitcast<{}>({value})", self.type_name(ty));
                }
                self.line(format!("{text} = {value};"));
            }
        }
    }
}

impl Row {
    /// What the vertex shader puts in it.
    pub(super) fn value(&self) -> String {
        let is_flat = self.interpolation == Interpolation::Flat;
        let given =
            self.components.iter().map(|it| if is_flat { it.bits() } else { it.text.clone() });
        let padded = given.chain(std::iter::repeat("0".into())).take(4);
        format!("{}({})", if is_flat { "vec4u" } else { "vec4f" }, list(padded))
    }
}
