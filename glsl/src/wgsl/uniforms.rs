//! Reads uniforms out of the rows of their buffer.
//!
//! The buffer is a plain array, because WGSL allows no `bool` or sampler in a uniform structure and
//! lays out `mat2` and arrays in other ways. Selecting a part only adds to an address.

use super::names::{swizzle, type_word};
use super::{Writer, list};
use crate::tree::{Expr, Op, Storage};
use crate::types::{Scalar, Size, Ty, Type};

/// Where a uniform or a part of one starts.
#[derive(Default, Clone)]
struct Address {
    fixed: Size,
    /// Terms to add to the row, each with its plus sign.
    more_rows: String,
    /// The same for the number of the sampler.
    more_samplers: String,
}

impl Address {
    fn after(&self, count: usize, each: Size) -> Self {
        Self { fixed: self.fixed.plus(count, each), ..self.clone() }
    }

    fn after_variable(mut self, count: &str, each: Size) -> Self {
        self.more_rows += &format!(" + {count} * {}", each.rows);
        self.more_samplers += &format!(" + {count} * {}", each.samplers);
        self
    }

    fn row(&self) -> String {
        format!("{}{}", self.fixed.rows, self.more_rows)
    }

    fn sampler(&self) -> String {
        format!("{}{}", self.fixed.samplers, self.more_samplers)
    }
}

impl Writer<'_> {
    /// Whether it is a uniform, or a part of one that is made of whole rows.
    pub(super) fn is_uniform(&self, expr: &Expr) -> bool {
        match (&expr.op, expr.operands.first()) {
            (Op::Variable(id), _) => self.module.variables[*id].storage == Storage::Uniform,
            (Op::Field(_) | Op::Index, Some(base)) => {
                !matches!(base.ty, Ty::Basic(Type::Vector(..))) && self.is_uniform(base)
            }
            _ => false,
        }
    }

    pub(super) fn uniform(&mut self, expr: &Expr) -> String {
        let address = self.address(expr);
        self.load(&expr.ty, &address)
    }

    /// One row, as four floats.
    pub(super) fn float_row(&mut self, row: &str) -> String {
        format!("bitcast<vec4f>({})", self.row(row))
    }

    /// The rows are integers: in a float, a GPU may flush the bits of a small integer to zero.
    pub(super) fn row(&mut self, row: &str) -> String {
        self.declare("uniforms", |writer| {
            let rows = writer.layout.program.rows;
            writer.line(format!(
                "@group(0) @binding(0) var<uniform> uniforms: array<vec4i, {rows}>;"
            ));
        });
        format!("uniforms[{row}]")
    }

    fn address(&mut self, expr: &Expr) -> Address {
        match (&expr.op, expr.operands.as_slice()) {
            (Op::Variable(id), _) => {
                let fixed = self.layout.uniforms[&self.module.variables[*id].name];
                Address { fixed, ..Address::default() }
            }
            (Op::Field(at), [base]) => self.address(base).after(1, base.ty.fields()[*at].offset),
            (_, operands) => {
                let (base, index) = (&operands[0], &operands[1]);
                let start = self.address(base);
                match index.value() {
                    Some(index) => start.after(index[0] as usize, expr.ty.size()),
                    None => start.after_variable(&self.index(&base.ty, index), expr.ty.size()),
                }
            }
        }
    }

    fn load(&mut self, ty: &Ty, at: &Address) -> String {
        match *ty {
            Ty::Basic(Type::Vector(scalar, size)) => {
                let row = match scalar {
                    Scalar::Float => self.float_row(&at.row()),
                    Scalar::Int => self.row(&at.row()),
                    Scalar::Uint => format!("vec4u({})", self.row(&at.row())),
                    Scalar::Bool => format!("({} != vec4i())", self.row(&at.row())),
                };
                if size == 4 { row } else { format!("{row}.{}", swizzle(0..size)) }
            }
            Ty::Basic(Type::Sampler(_)) => at.sampler(),
            _ => format!("{}({}, {})", self.loader(ty), at.row(), at.sampler()),
        }
    }

    /// A helper that loads a whole matrix, array or structure.
    fn loader(&mut self, ty: &Ty) -> String {
        let type_name = self.type_name(ty);
        let name = format!("{}_load", type_word(ty));
        self.declare(&name, |writer| {
            let (more_rows, more_samplers) = (" + row".into(), " + number".into());
            let start = Address { fixed: Size::default(), more_rows, more_samplers };
            let parts: Vec<_> = match ty.indexed() {
                Some((part, count)) => (0..count as usize)
                    .map(|at| writer.load(&part, &start.after(at, part.size())))
                    .collect(),
                None => (ty.fields().iter())
                    .map(|field| writer.load(&field.ty, &start.after(1, field.offset)))
                    .collect(),
            };
            writer.braces(format!("fn {name}(row: i32, number: i32) -> {type_name}"), |writer| {
                writer.line(format!("return {type_name}({});", list(parts)));
            });
        });
        name
    }
}
