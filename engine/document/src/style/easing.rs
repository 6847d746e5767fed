//! Timing functions: <https://drafts.csswg.org/css-easing-1/>

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Easing {
    Linear,
    /// The x and y of the two inner control points.
    Bezier([f32; 4]),
    /// How many, and whether the value jumps at the start and at the end.
    Steps(u32, [bool; 2]),
}
