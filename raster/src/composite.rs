//! Composite operators and blend modes: <https://drafts.fxtf.org/compositing/>

use serde::{Deserialize, Serialize};
use tiny_skia::BlendMode;

macro_rules! composites {
    ($($mode:ident = $name:literal, $skia:ident;)*) => {
        /// How paint meets the pixels that are there.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Composite {
            $(#[doc = concat!("`", $name, "`")] $mode,)*
        }

        impl Composite {
            /// Each with its name in `globalCompositeOperation`.
            pub const NAMES: &[(&str, Self)] = &[$(($name, Self::$mode)),*];

            /// Its name there.
            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize].0
            }

            pub(crate) fn to_skia(self) -> BlendMode {
                match self {
                    $(Self::$mode => BlendMode::$skia,)*
                }
            }
        }
    };
}

composites! {
    SourceOver = "source-over", SourceOver;
    SourceIn = "source-in", SourceIn;
    SourceOut = "source-out", SourceOut;
    SourceAtop = "source-atop", SourceAtop;
    DestinationOver = "destination-over", DestinationOver;
    DestinationIn = "destination-in", DestinationIn;
    DestinationOut = "destination-out", DestinationOut;
    DestinationAtop = "destination-atop", DestinationAtop;
    Clear = "clear", Clear;
    Copy = "copy", Source;
    Xor = "xor", Xor;
    Lighter = "lighter", Plus;
    Multiply = "multiply", Multiply;
    Screen = "screen", Screen;
    Overlay = "overlay", Overlay;
    Darken = "darken", Darken;
    Lighten = "lighten", Lighten;
    ColorDodge = "color-dodge", ColorDodge;
    ColorBurn = "color-burn", ColorBurn;
    HardLight = "hard-light", HardLight;
    SoftLight = "soft-light", SoftLight;
    Difference = "difference", Difference;
    Exclusion = "exclusion", Exclusion;
    Hue = "hue", Hue;
    Saturation = "saturation", Saturation;
    Color = "color", Color;
    Luminosity = "luminosity", Luminosity;
}

impl Composite {
    /// Whether transparent paint clears a pixel, so that it also changes what is outside a shape.
    pub fn is_unbounded(self) -> bool {
        use Composite::{Clear, Copy, DestinationAtop, DestinationIn, SourceIn, SourceOut};
        matches!(self, SourceIn | SourceOut | DestinationIn | DestinationAtop | Clear | Copy)
    }
}
