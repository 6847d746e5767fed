//! Reads the members of uniform blocks.
//!
//! WGSL lays out its own structures by other rules than `std140`, so a block is an array of rows of
//! 16 bytes, as the other uniforms are.

use super::names::{swizzle, type_word};
use super::{Writer, list};
use crate::tree::{Expr, Op, Storage};
use crate::types::std140::{self, ROW};
use crate::types::{Field, Scalar, Ty, Type};

/// Where a member or a part of one starts.
#[derive(Default, Clone)]
struct Address {
    block: usize,
    bytes: u32,
    /// Terms to add to the row, each with its plus sign. All elements of arrays start a row.
    more_rows: String,
    is_row_major: bool,
}

impl Address {
    fn after(&self, bytes: u32) -> Self {
        Self { bytes: self.bytes + bytes, ..self.clone() }
    }

    fn field(&self, field: &Field) -> Self {
        let is_row_major = self.is_row_major || field.is_row_major;
        Self { is_row_major, ..self.after(field.byte_offset.get(self.is_row_major)) }
    }

    fn element(mut self, index: &str, element: &Ty) -> Self {
        self.more_rows +=
            &format!(" + {index} * {}", std140::stride(element, self.is_row_major) / ROW);
        self
    }

    fn row(&self) -> String {
        format!("{}{}", self.bytes / ROW, self.more_rows)
    }
}

impl Writer<'_> {
    /// Whether it is a block, or a part of one that is no smaller than a vector or a matrix.
    pub(super) fn is_in_block(&self, expr: &Expr) -> bool {
        match (&expr.op, expr.operands.first()) {
            (Op::Variable(id), _) => self.module.variables[*id].storage == Storage::Block,
            (Op::Field(_) | Op::Index, Some(base)) => {
                base.ty.scalar().is_none() && self.is_in_block(base)
            }
            _ => false,
        }
    }

    pub(super) fn block_member(&mut self, expr: &Expr) -> String {
        let address = self.member_address(expr);
        self.load_member(&expr.ty, &address)
    }

    fn member_address(&mut self, expr: &Expr) -> Address {
        match (&expr.op, expr.operands.as_slice(), expr.ty.element()) {
            (Op::Variable(_), _, Ty::Struct(block)) => {
                Address { block: self.layout.blocks[&block.name], ..Address::default() }
            }
            (Op::Field(at), [base], _) => self.member_address(base).field(&base.ty.fields()[*at]),
            (_, operands, _) => {
                let (base, index) = (&operands[0], &operands[1]);
                let start = self.member_address(base);
                match index.value() {
                    Some(index) if expr.ty.is_block() => {
                        Address { block: start.block + index[0] as usize, ..start }
                    }
                    Some(index) => {
                        start.after(index[0] as u32 * std140::stride(&expr.ty, start.is_row_major))
                    }
                    None => start.element(&self.index(&base.ty, index), &expr.ty),
                }
            }
        }
    }

    fn load_member(&mut self, ty: &Ty, at: &Address) -> String {
        match *ty {
            Ty::Basic(Type::Vector(scalar, size)) => {
                let first = (at.bytes % ROW / 4) as u8;
                let bits = format!(
                    "{}[{}].{}",
                    self.block_binding(at.block),
                    at.row(),
                    swizzle(first..first + size)
                );
                let ty = self.type_name(ty);
                if scalar == Scalar::Float {
                    format!("bitcast<{ty}>({bits})")
                } else {
                    format!("{ty}({bits})")
                }
            }
            Ty::Basic(Type::Matrix(columns, rows)) => {
                let (count, size) = if at.is_row_major { (rows, columns) } else { (columns, rows) };
                let vector = Ty::vector(Scalar::Float, size);
                let vectors = (0..count.into())
                    .map(|index: u32| self.load_member(&vector, &at.after(index * ROW)));
                let stored = format!("mat{count}x{size}f({})", list(vectors));
                if at.is_row_major { format!("transpose({stored})") } else { stored }
            }
            _ => format!("{}({})", self.member_loader(ty, at), at.row()),
        }
    }

    /// A helper that loads a whole array or structure.
    fn member_loader(&mut self, ty: &Ty, &Address { block, is_row_major, .. }: &Address) -> String {
        let order = if is_row_major { "rows" } else { "columns" };
        let (name, type_name) =
            (format!("{}_by_{order}_in{block}", type_word(ty)), self.type_name(ty));
        let start = Address { block, bytes: 0, more_rows: " + row".into(), is_row_major };
        self.declare(&name, |writer| {
            writer.braces(format!("fn {name}(row: i32) -> {type_name}"), |writer| {
                if let Ty::Array(element, length) = ty {
                    let value = writer.load_member(element, &start.element("i", element));
                    writer.line(format!("var all: {type_name};"));
                    writer.for_each_index(*length, |writer| {
                        writer.line(format!("all[i] = {value};"))
                    });
                    writer.line("return all;");
                } else {
                    let load = |field: &Field| writer.load_member(&field.ty, &start.field(field));
                    let fields = list(ty.fields().iter().map(load));
                    writer.line(format!("return {type_name}({fields});"));
                }
            });
        });
        name
    }

    fn block_binding(&mut self, block: usize) -> String {
        let name = format!("block{block}");
        self.declare(&name, |writer| {
            let rows = writer.layout.program.blocks[block].bytes / ROW;
            writer.line(format!(
                "@group(2) @binding({block}) var<uniform> {name}: array<vec4u, {rows}>;"
            ));
        });
        name
    }
}
