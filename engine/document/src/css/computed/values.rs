//! Computed values that are more than a keyword. Lengths are CSS pixels, and angles degrees.

use std::rc::Rc;
use std::sync::Arc;

use browserlab_raster::Color;
use taffy::{Point, Size};
use url::Url;

/// A length, or a share of a length that only layout knows.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Length {
    Px(f32),
    /// 1 is 100%.
    Fraction(f32),
    /// A `calc()`, `min()`, `max()` or `clamp()` with a percentage in it.
    Calc(Arc<Calc>),
}

impl Default for Length {
    fn default() -> Self {
        Self::ZERO
    }
}

impl Length {
    pub(crate) const ZERO: Self = Self::Px(0.0);

    /// In pixels, where 100% is `basis`.
    pub(crate) fn resolve(&self, basis: f32) -> f32 {
        match self {
            Self::Px(px) => *px,
            Self::Fraction(fraction) => fraction * basis,
            Self::Calc(calc) => calc.resolve(basis),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Calc {
    Sum(Vec<Length>),
    Min(Vec<Length>),
    Max(Vec<Length>),
}

impl Calc {
    pub(crate) fn resolve(&self, basis: f32) -> f32 {
        let (Self::Sum(terms) | Self::Min(terms) | Self::Max(terms)) = self;
        let terms = terms.iter().map(|term| term.resolve(basis));
        match self {
            Self::Sum(_) => terms.sum(),
            Self::Min(_) => terms.fold(f32::MAX, f32::min),
            Self::Max(_) => terms.fold(f32::MIN, f32::max),
        }
    }
}

/// A `width`, a `height`, a limit on either, or a `flex-basis`.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Sizing {
    #[default]
    Auto,
    Length(Length),
    MinContent,
    MaxContent,
    FitContent,
    Stretch,
    /// Only for `flex-basis`.
    Content,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct AspectRatio {
    /// Whether an image's own ratio wins.
    pub(crate) auto: bool,
    /// Width over height, finite and above 0.
    pub(crate) ratio: Option<f32>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum StyleColor {
    #[default]
    Current,
    Color(Color),
}

impl StyleColor {
    pub(crate) fn resolve(self, current: Color) -> Color {
        match self {
            Self::Current => current,
            Self::Color(color) => color,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum FontFamily {
    Named(String),
    Serif,
    SansSerif,
    Monospace,
    SystemUi,
    Cursive,
    Fantasy,
}

/// Browsers show `monospace` smaller, unless a length has fixed the size.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum FontSize {
    /// The sizes that a keyword has in other families and in `monospace`.
    Keyword([f32; 2]),
    /// A multiple of a keyword, in families other than `monospace`.
    Scaled(f32),
    Px(f32),
}

impl Default for FontSize {
    fn default() -> Self {
        Self::Px(0.0)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum LineHeight {
    #[default]
    Normal,
    /// Times the font size.
    Number(f32),
    Px(f32),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum VerticalAlign {
    #[default]
    Baseline,
    Sub,
    Super,
    Top,
    Middle,
    Bottom,
    TextTop,
    TextBottom,
    /// Upwards. A percentage is of the line height.
    Length(Length),
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct JustifyContent {
    pub(crate) alignment: taffy::AlignContent,
    /// For `left` and `right`, the direction whose lines start on that side.
    pub(crate) side: Option<super::keywords::Direction>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum ContentItem {
    Text(String),
    /// The value of the element's attribute of this name.
    Attribute(String),
    OpenQuote,
    CloseQuote,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct TrackList {
    pub(crate) tracks: Vec<TrackGroup>,
    /// The names of the line before each group and after the last, or nothing.
    pub(crate) line_names: Vec<Vec<String>>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum TrackGroup {
    Single(Track),
    /// `repeat()`, with the names of the line before each track and after the last, or nothing.
    Repeat(taffy::RepetitionCount, Vec<Track>, Vec<Vec<String>>),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Track {
    Breadth(Breadth),
    MinMax(Breadth, Breadth),
    FitContent(Length),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Breadth {
    Auto,
    Length(Length),
    Fr(f32),
    MinContent,
    MaxContent,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Image {
    Url(Rc<Url>),
    Set(Rc<[ImageOption]>),
    Gradient(Rc<Gradient>),
}

/// One of the files of an `image-set()`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ImageOption {
    pub(crate) url: Rc<Url>,
    /// How many of its pixels make a CSS pixel.
    pub(crate) density: f32,
    pub(crate) media_type: Option<Rc<str>>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Gradient {
    pub(crate) shape: GradientShape,
    /// At least one. A conic gradient's positions are fractions of a turn.
    pub(crate) stops: Vec<(StyleColor, Option<Length>)>,
    pub(crate) repeats: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum GradientShape {
    /// Clockwise from upwards.
    Linear {
        angle: f32,
    },
    ToCorner {
        right: bool,
        bottom: bool,
    },
    Radial {
        circle: bool,
        extent: RadialExtent,
        centre: Point<Length>,
    },
    Conic {
        from: f32,
        centre: Point<Length>,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum RadialExtent {
    ClosestSide,
    FarthestSide,
    ClosestCorner,
    FarthestCorner,
    Radii(Size<Length>),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum BackgroundSize {
    Cover,
    Contain,
    /// `None` is `auto`.
    Explicit(Size<Option<Length>>),
}

/// One `box-shadow` or `text-shadow`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Shadow {
    pub(crate) offset: Point<f32>,
    pub(crate) blur: f32,
    pub(crate) spread: f32,
    pub(crate) color: StyleColor,
    pub(crate) inset: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct DecorationLines {
    pub(crate) underline: bool,
    pub(crate) overline: bool,
    pub(crate) line_through: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum TransformFunction {
    Translate(Length, Length),
    Translate3d(Length, Length, f32),
    Scale([f32; 3]),
    /// An axis, and an angle around it.
    Rotate([f32; 3], f32),
    Skew(f32, f32),
    Perspective(f32),
    /// Column after column, as `matrix3d()` has them.
    Matrix(Box<[f32; 16]>),
}

/// The three properties that the compositor can change without a raster.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Composited {
    pub(crate) transform: bool,
    pub(crate) opacity: bool,
    pub(crate) filter: bool,
}
