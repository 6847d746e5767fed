//! The current transform: <https://html.spec.whatwg.org/#transformations>

use boa_engine::{Context, JsObject, JsResult, JsValue};
use kurbo::Affine;

use super::context::This;
use crate::library;
use crate::webidl::{Dictionary, Interface, Rest, ToJs, type_error};

pub(super) fn members(interface: Interface) -> Interface {
    interface
        .method("translate", |_: &mut Context, this, [x, y]: [f64; 2]| {
            multiply(this, Affine::translate((x, y)))
        })
        .method("scale", |_: &mut Context, this, [x, y]: [f64; 2]| {
            multiply(this, Affine::scale_non_uniform(x, y))
        })
        .method("rotate", |_: &mut Context, this, angle: f64| multiply(this, Affine::rotate(angle)))
        .method("transform", |_: &mut Context, this, matrix: [f64; 6]| {
            multiply(this, Affine::new(matrix))
        })
        .method("getTransform", get_transform)
        .method("setTransform", set_transform)
        .method("resetTransform", |_: &mut Context, this: This| {
            this.state.borrow_mut().transform = Affine::IDENTITY
        })
}

fn multiply(this: This, by: Affine) {
    if by.is_finite() {
        this.state.borrow_mut().transform *= by;
    }
}

fn get_transform(context: &mut Context, this: This) -> JsResult<JsObject> {
    let numbers = this.state.borrow().transform.as_coeffs().to_vec();
    library::export("DOMMatrix", context)?.construct(&[numbers.to_js(context)?], None, context)
}

/// Takes six numbers, or a matrix.
fn set_transform(
    context: &mut Context,
    this: This,
    Rest(arguments): Rest<JsValue>,
) -> JsResult<()> {
    let matrix = match &arguments[..] {
        [] => Affine::IDENTITY,
        [matrix] => matrix_of(&Dictionary::of(matrix)?, context)?,
        numbers if numbers.len() >= 6 => {
            let mut matrix = [0.0; 6];
            for (value, argument) in matrix.iter_mut().zip(numbers) {
                *value = argument.to_number(context)?;
            }
            Affine::new(matrix)
        }
        _ => {
            return Err(type_error(format!(
                "setTransform needs 0, 1 or 6 arguments, but got {}",
                arguments.len()
            )));
        }
    };
    if matrix.is_finite() {
        this.state.borrow_mut().transform = matrix;
    }
    Ok(())
}

/// <https://drafts.fxtf.org/geometry/#create-a-dommatrix-from-the-2d-dictionary>
pub(super) fn matrix_of(members: &Dictionary, context: &mut Context) -> JsResult<Affine> {
    const NAMES: [[&str; 2]; 6] =
        [["a", "m11"], ["b", "m12"], ["c", "m21"], ["d", "m22"], ["e", "m41"], ["f", "m42"]];
    let mut matrix = Affine::IDENTITY.as_coeffs();
    for (value, [short, long]) in matrix.iter_mut().zip(NAMES) {
        *value = match (members.get::<f64>(short, context)?, members.get(long, context)?) {
            (Some(one), Some(other)) if one != other && !(one.is_nan() && f64::is_nan(other)) => {
                return Err(type_error(format!("the matrix's {short} and {long} differ")));
            }
            (one, other) => one.or(other).unwrap_or(*value),
        };
    }
    Ok(Affine::new(matrix))
}
