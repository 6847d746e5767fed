//! Numbers and lengths: <https://svgwg.org/svg2-draft/types.html#syntax>

use kurbo::Size;
pub use svgtypes::{Length, LengthUnit};

/// Which size of the viewport a percentage is of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Axis {
    /// Its width.
    X,
    /// Its height.
    Y,
    /// Its diagonal over the root of 2, as for a radius or the width of a stroke.
    Diagonal,
}

/// What the relative units of a length refer to.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct LengthBasis {
    /// The nearest viewport, in user units.
    pub viewport: Size,
    /// What `1em` is.
    pub font_size: f64,
}

impl LengthBasis {
    /// What 100% is along `axis`.
    pub fn whole(&self, axis: Axis) -> f64 {
        let Size { width, height } = self.viewport;
        match axis {
            Axis::X => width,
            Axis::Y => height,
            Axis::Diagonal => ((width * width + height * height) / 2.0).sqrt(),
        }
    }

    /// `length` in user units: <https://svgwg.org/svg2-draft/coords.html#Units>
    pub fn resolve(&self, Length { number, unit }: Length, axis: Axis) -> f64 {
        const INCH: f64 = 96.0;
        let unit = match unit {
            LengthUnit::None | LengthUnit::Px => 1.0,
            LengthUnit::Em => self.font_size,
            // DEVIATION: the font's own x-height is not looked up.
            LengthUnit::Ex => self.font_size / 2.0,
            LengthUnit::In => INCH,
            LengthUnit::Cm => INCH / 2.54,
            LengthUnit::Mm => INCH / 25.4,
            LengthUnit::Pt => INCH / 72.0,
            LengthUnit::Pc => INCH / 6.0,
            LengthUnit::Percent => return number * self.whole(axis) / 100.0,
        };
        number * unit
    }
}

/// A number that a 32-bit float cannot hold is an error, as it is in Chromium.
pub(super) fn is_in_range(number: f64) -> bool {
    number.abs() <= f32::MAX.into()
}

/// `None` unless all of `text` is one number.
pub fn parse_number(text: &str) -> Option<f64> {
    let svgtypes::Number(number) = text.trim_ascii().parse().ok()?;
    is_in_range(number).then_some(number)
}

/// `None` if any of it is not a number.
pub fn parse_number_list(text: &str) -> Option<Vec<f64>> {
    let numbers = svgtypes::NumberListParser::from(text.trim_ascii());
    numbers.map(|number| number.ok().filter(|&number| is_in_range(number))).collect()
}

/// `None` unless all of `text` is one length.
pub fn parse_length(text: &str) -> Option<Length> {
    text.trim_ascii().parse().ok().filter(|length: &Length| is_in_range(length.number))
}

/// `None` if any of it is not a length.
pub fn parse_length_list(text: &str) -> Option<Vec<Length>> {
    let lengths = svgtypes::LengthListParser::from(text.trim_ascii());
    lengths.map(|length| length.ok().filter(|length| is_in_range(length.number))).collect()
}
