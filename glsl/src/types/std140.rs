//! Where the members of a uniform block are, in bytes. WebGL 2 has only the layout `std140`.
//!
//! <https://registry.khronos.org/OpenGL/specs/es/3.0/es_spec_3.0.pdf>, section 2.12.6.4.

use super::{Ty, Type};

/// Arrays, matrices and structures, and each of their elements and columns, start at a multiple of this.
pub(crate) const ROW: u32 = 16;

/// A distance for each order that matrices can be stored in: by columns, and by rows.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct ByOrder([u32; 2]);

impl ByOrder {
    pub(crate) fn get(self, is_row_major: bool) -> u32 {
        self.0[usize::from(is_row_major)]
    }

    /// Places a field after those that end here. Gives its start, and moves on to its end.
    pub(crate) fn place(&mut self, ty: &Ty, is_row_major: bool) -> Self {
        let start = Self(self.0.map(|end| end.next_multiple_of(alignment(ty))));
        let end = |inherited| start.get(inherited) + bytes(ty, inherited || is_row_major);
        self.0 = [false, true].map(end);
        start
    }

    /// The size of a structure whose last field ends here.
    pub(crate) fn padded(self) -> Self {
        Self(self.0.map(|end| end.next_multiple_of(ROW)))
    }
}

fn alignment(ty: &Ty) -> u32 {
    match ty {
        Ty::Basic(Type::Vector(_, 1)) => 4,
        Ty::Basic(Type::Vector(_, 2)) => 8,
        _ => ROW,
    }
}

pub(crate) fn bytes(ty: &Ty, is_row_major: bool) -> u32 {
    match *ty {
        Ty::Void => 0,
        Ty::Basic(Type::Matrix(columns, rows)) => {
            ROW * u32::from(if is_row_major { rows } else { columns })
        }
        Ty::Basic(basic) => 4 * basic.components(),
        Ty::Struct(ref structure) => structure.bytes.get(is_row_major),
        Ty::Array(ref element, length) => length * stride(element, is_row_major),
    }
}

/// From one element of an array to the next.
pub(crate) fn stride(element: &Ty, is_row_major: bool) -> u32 {
    bytes(element, is_row_major).next_multiple_of(ROW)
}
