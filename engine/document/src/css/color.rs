//! Colours in sRGB: <https://drafts.csswg.org/css-color-4/>

use browserlab_raster::Color;
use cssparser::Parser;
use cssparser_color::{Color as Parsed, RgbaLegacy, hsl_to_rgb, hwb_to_rgb};

/// Parses a named, hexadecimal, `rgb()`, `hsl()` or `hwb()` colour. `currentcolor` is black.
pub fn parse_color(text: &str) -> Option<Color> {
    let from_floats = |(red, green, blue), alpha: Option<f32>| {
        RgbaLegacy::from_floats(red, green, blue, alpha.unwrap_or(0.0))
    };
    let turn = |hue: Option<f32>| hue.unwrap_or(0.0) / 360.0;
    let part = |value: Option<f32>| value.unwrap_or(0.0);
    let rgba = match Parser::new(text).parse_entirely(Parsed::parse).ok()? {
        Parsed::CurrentColor => return Some(Color::BLACK),
        Parsed::Rgba(rgba) => rgba,
        Parsed::Hsl(c) => {
            from_floats(hsl_to_rgb(turn(c.hue), part(c.saturation), part(c.lightness)), c.alpha)
        }
        Parsed::Hwb(c) => {
            from_floats(hwb_to_rgb(turn(c.hue), part(c.whiteness), part(c.blackness)), c.alpha)
        }
        _ => return None,
    };
    // These syntaxes keep eight bits of alpha, like the other channels.
    let alpha = (rgba.alpha * 255.0).round() / 255.0;
    Some(Color { rgb: [rgba.red, rgba.green, rgba.blue], alpha })
}

/// Writes a colour as a canvas's `fillStyle` reads back.
pub fn serialize_color(Color { rgb: [red, green, blue], alpha }: Color) -> String {
    if alpha >= 1.0 {
        return format!("#{red:02x}{green:02x}{blue:02x}");
    }
    let rounded = |steps: f32| (alpha * steps).round() / steps;
    let two_digits_suffice = (rounded(100.0) * 255.0).round() == (alpha * 255.0).round();
    format!(
        "rgba({red}, {green}, {blue}, {})",
        rounded(if two_digits_suffice { 100.0 } else { 1000.0 })
    )
}
