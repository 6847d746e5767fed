//! The built-in functions, other than texture lookups.

use super::{Writer, list};
use crate::tree::{Expr, Operator};
use crate::types::{Scalar, Ty};

/// The bits of infinity. Those of every NaN are more.
const INFINITY: u32 = f32::INFINITY.to_bits();

impl Writer<'_> {
    pub(super) fn built_in(&mut self, name: &str, ty: &Ty, arguments: &[Expr]) -> String {
        let mut values = self.operands(arguments);
        if let Some(text) = self.on_matrices(name, ty, arguments, &values) {
            return text;
        }
        if let Some(text) = self.on_bits(name, ty, &values[0]) {
            return text;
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
            ("mix", _) if arguments[2].ty.scalar() == Some(Scalar::Bool) => {
                format!("select({})", list(values))
            }
            ("not", [x]) => format!("(!{x})"),
            (_, [a, b]) if ty.scalar() == Some(Scalar::Bool) => {
                format!("({a} {} {b})", renamed(name))
            }
            _ => format!("{}({})", renamed(name), list(values)),
        }
    }

    fn on_matrices(
        &mut self,
        name: &str,
        ty: &Ty,
        arguments: &[Expr],
        values: &[String],
    ) -> Option<String> {
        let shape = ty.matrix()?;
        let operand = |at: usize| (&arguments[at], values[at].as_str());
        match name {
            "matrixCompMult" => {
                Some(self.by_columns(Operator::Multiply, shape, operand(0), operand(1)))
            }
            "outerProduct" => Some(self.outer_product(shape, operand(0), operand(1))),
            "inverse" => Some(self.inverse(shape.0, &values[0])),
            _ => None,
        }
    }

    fn on_bits(&mut self, name: &str, ty: &Ty, x: &str) -> Option<String> {
        Some(match name {
            "floatBitsToInt" | "floatBitsToUint" | "intBitsToFloat" | "uintBitsToFloat" => {
                format!("bitcast<{}>({x})", self.type_name(ty))
            }
            // A driver may assume that no float is either, so they are told by their bits.
            "isnan" | "isinf" => {
                let bits = self.type_name(&ty.made_of(Scalar::Uint));
                let comparison = if name == "isnan" { ">" } else { "==" };
                let magnitude = format!("(bitcast<{bits}>({x}) & {bits}(0x7fffffffu))");
                format!("({magnitude} {comparison} {bits}({INFINITY:#x}u))")
            }
            "packSnorm2x16" => format!("pack2x16snorm({x})"),
            "packUnorm2x16" => format!("pack2x16unorm({x})"),
            "packHalf2x16" => format!("pack2x16float({x})"),
            "unpackSnorm2x16" => format!("unpack2x16snorm({x})"),
            "unpackUnorm2x16" => format!("unpack2x16unorm({x})"),
            "unpackHalf2x16" => format!("unpack2x16float({x})"),
            _ => return None,
        })
    }

    /// `modf`, whose second argument is an output.
    pub(super) fn split_fraction(&mut self, value: &Expr, whole: &Expr) -> String {
        let value = self.expression(value);
        let value = self.keep_in_variable(&value);
        let place = self.place(whole);
        self.store(&place, &format!("trunc({value})"));
        format!("modf({value}).fract")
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
        "roundEven" => "round",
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
