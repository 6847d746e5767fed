//! The `transform` attribute: <https://drafts.csswg.org/css-transforms-1/#svg-syntax>

use kurbo::{Affine, Point, Vec2};

use super::parse_number_list;

/// One function of a transform list. Angles are in degrees.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TransformItem {
    /// `matrix(a b c d e f)`.
    Matrix(Affine),
    /// `translate(x y)`.
    Translate(Vec2),
    /// `scale(x y)`.
    Scale(Vec2),
    /// `rotate(angle x y)`, around that point.
    Rotate(f64, Point),
    /// `skewX(angle)`.
    SkewX(f64),
    /// `skewY(angle)`.
    SkewY(f64),
}

impl TransformItem {
    /// What it does to a point.
    pub fn matrix(self) -> Affine {
        match self {
            Self::Matrix(matrix) => matrix,
            Self::Translate(offset) => Affine::translate(offset),
            Self::Scale(Vec2 { x, y }) => Affine::scale_non_uniform(x, y),
            Self::Rotate(angle, centre) => {
                Affine::translate(centre.to_vec2())
                    * rotation(angle)
                    * Affine::translate(-centre.to_vec2())
            }
            Self::SkewX(angle) => Affine::skew(angle.to_radians().tan(), 0.0),
            Self::SkewY(angle) => Affine::skew(0.0, angle.to_radians().tan()),
        }
    }

    fn new(name: &str, numbers: &[f64]) -> Option<Self> {
        Some(match (name, numbers) {
            ("matrix", &[a, b, c, d, e, f]) => Self::Matrix(Affine::new([a, b, c, d, e, f])),
            ("translate", &[x]) => Self::Translate(Vec2::new(x, 0.0)),
            ("translate", &[x, y]) => Self::Translate(Vec2::new(x, y)),
            ("scale", &[both]) => Self::Scale(Vec2::splat(both)),
            ("scale", &[x, y]) => Self::Scale(Vec2::new(x, y)),
            ("rotate", &[angle]) => Self::Rotate(angle, Point::ZERO),
            ("rotate", &[angle, x, y]) => Self::Rotate(angle, Point::new(x, y)),
            ("skewX", &[angle]) => Self::SkewX(angle),
            ("skewY", &[angle]) => Self::SkewY(angle),
            _ => return None,
        })
    }
}

/// Quarter turns are exact, so that what lies along the axes stays so.
fn rotation(degrees: f64) -> Affine {
    let turn = Affine::rotate(degrees.to_radians());
    if degrees % 90.0 == 0.0 { Affine::new(turn.as_coeffs().map(f64::round)) } else { turn }
}

/// `None` if there is an error anywhere in it. The attribute then counts as absent.
pub fn parse_transform_list(text: &str) -> Option<Vec<TransformItem>> {
    let (mut rest, mut list) = (text.trim_ascii(), Vec::new());
    while !rest.is_empty() {
        if !list.is_empty() {
            rest = rest.strip_prefix(',').unwrap_or(rest);
        }
        let (name, after_name) = rest.split_once('(')?;
        let (arguments, after) = after_name.split_once(')')?;
        if arguments.trim_ascii_end().ends_with(',') {
            return None;
        }
        list.push(TransformItem::new(name.trim_ascii(), &parse_number_list(arguments)?)?);
        rest = after.trim_ascii_start();
    }
    Some(list)
}

/// The product of a transform list.
pub fn parse_transform(text: &str) -> Option<Affine> {
    let list = parse_transform_list(text)?;
    Some(list.into_iter().fold(Affine::IDENTITY, |outer, item| outer * item.matrix()))
}
