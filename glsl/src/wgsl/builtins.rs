//! The built-in functions, other than texture lookups.

use super::{Writer, list};
use crate::tree::{Expr, Operator};
use crate::types::{Scalar, Ty};

impl Writer<'_> {
    pub(super) fn built_in(&mut self, name: &str, ty: &Ty, arguments: &[Expr]) -> String {
        let mut values = self.operands(arguments);
        if let (Some(side), [a, b]) = (ty.matrix_side(), arguments) {
            return self.by_columns(Operator::Multiply, side, (a, &values[0]), (b, &values[1]));
        }
        if ty.is_scalar() && matches!(name, "faceforward" | "reflect" | "refract") {
            // WGSL has these only for vectors. A second component of zero changes nothing.
            let vectors = if name == "faceforward" { 3 } else { 2 };
            values[..vectors].iter_mut().for_each(|value| *value = format!("vec2f({value}, 0.0f)"));
            return format!("{}({}).x", renamed(name), list(values));
        }
        // GLSL lets a scalar stand for a vector in many places, and WGSL in few.
        for (value, argument) in values.iter_mut().zip(arguments) {
            if argument.ty.is_scalar() && !ty.is_scalar() && name != "refract" {
                *value = format!("{}({value})", self.type_name(ty));
            }
        }
        let on_scalars = arguments[0].ty.is_scalar();
        match (name, values.as_slice()) {
            ("atan", [y, x]) => format!("atan2({y}, {x})"),
            ("dot", [a, b]) if on_scalars => format!("({a} * {b})"),
            ("normalize", [x]) if on_scalars => format!("sign({x})"),
            // WGSL's own refuses constant bounds in the wrong order.
            ("clamp", [x, low, high]) => format!("min(max({x}, {low}), {high})"),
            ("mod", _) => self.formula(name, ty, &values, "return a - b * floor(a / b);"),
            // Shaders rely on falling edges too, though neither language promises them.
            ("smoothstep", _) => {
                let body = "let t = saturate((c - a) / (b - a)); return t * t * (3.0 - 2.0 * t);";
                self.formula(name, ty, &values, body)
            }
            ("not", [x]) => format!("(!{x})"),
            (_, [a, b]) if ty.scalar() == Some(Scalar::Bool) => {
                format!("({a} {} {b})", renamed(name))
            }
            _ => format!("{}({})", renamed(name), list(values)),
        }
    }

    /// Calls a helper whose parameters are `a`, `b` and `c`, all of the result's type.
    fn formula(&mut self, name: &str, ty: &Ty, values: &[String], body: &str) -> String {
        let ty = self.type_name(ty);
        let name = format!("{ty}_{name}");
        self.declare(&name, |writer| {
            let parameters = list(('a'..).take(values.len()).map(|name| format!("{name}: {ty}")));
            writer.line(format!("fn {name}({parameters}) -> {ty} {{ {body} }}"));
        });
        format!("{name}({})", values.join(", "))
    }
}

/// WGSL's function or operator for the same thing.
fn renamed(name: &str) -> &str {
    match name {
        "inversesqrt" => "inverseSqrt",
        "faceforward" => "faceForward",
        "dFdx" => "dpdx",
        "dFdy" => "dpdy",
        "lessThan" => "<",
        "lessThanEqual" => "<=",
        "greaterThan" => ">",
        "greaterThanEqual" => ">=",
        "equal" => "==",
        "notEqual" => "!=",
        _ => name,
    }
}
