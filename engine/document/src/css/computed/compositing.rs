//! Filters, clip paths, masks and blend modes, as computed values.

use std::rc::Rc;

use browserlab_raster::{Color, ColorMatrix, Composite, Filter};
use kurbo::Vec2;
use taffy::Point;

use super::keywords::{Keyword, Repeat, keywords};
use super::shapes::BasicShape;
use super::values::{BackgroundSize, Image, Length, Shadow};

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct CompositingStyle {
    pub(crate) filter: Vec<FilterFunction>,
    pub(crate) backdrop_filter: Vec<FilterFunction>,
    pub(crate) clip_path: Option<ClipPathValue>,
    pub(crate) mix_blend_mode: BlendMode,
    /// One for each background image, or it repeats.
    pub(crate) background_blend_mode: Vec<BlendMode>,
    /// Topmost first, and never empty. The lists below repeat to match it.
    pub(crate) mask_image: Vec<Option<MaskImage>>,
    pub(crate) mask_position: Vec<Point<Length>>,
    pub(crate) mask_size: Vec<BackgroundSize>,
    pub(crate) mask_repeat: Vec<Point<Repeat>>,
    pub(crate) mask_origin: Vec<ReferenceBox>,
    pub(crate) mask_clip: Vec<ReferenceBox>,
    pub(crate) mask_composite: Vec<MaskComposite>,
    pub(crate) mask_mode: Vec<MaskSource>,
}

impl CompositingStyle {
    pub(crate) fn has_mask(&self) -> bool {
        self.mask_image.iter().any(Option::is_some)
    }

    /// Whether it does something to an element and its descendants as a whole.
    pub(crate) fn has_effect(&self) -> bool {
        !self.filter.is_empty()
            || !self.backdrop_filter.is_empty()
            || self.clip_path.is_some()
            || self.mix_blend_mode != BlendMode::Normal
            || self.has_mask()
    }
}

/// <https://drafts.fxtf.org/filter-effects/#filter-functions>
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum FilterFunction {
    /// With its standard deviation.
    Blur(f32),
    /// With its amount: 1 is 100%, and an angle is in degrees.
    Color(ColorFunction, f32),
    /// Its `blur` is a standard deviation.
    DropShadow(Shadow),
    /// A `<filter>` element, by the URL as it was written.
    Url(Rc<str>),
}

impl FilterFunction {
    /// What it does to pixels. For a URL, that takes a document to say.
    pub(crate) fn to_filter(&self, current_color: Color) -> Option<Filter> {
        Some(match *self {
            Self::Blur(sigma) => Filter::Blur(Vec2::splat(sigma.into())),
            Self::Color(function, amount) => Filter::Matrix(function.matrix(amount)),
            Self::DropShadow(Shadow { offset, blur, color, .. }) => Filter::DropShadow {
                offset: Vec2::new(offset.x.into(), offset.y.into()),
                sigma: blur.into(),
                color: color.resolve(current_color),
            },
            Self::Url(_) => return None,
        })
    }

    /// The same for a list, without its URLs.
    pub(crate) fn to_filters(list: &[Self], current_color: Color) -> Vec<Filter> {
        let filters = list.iter().filter_map(|function| function.to_filter(current_color));
        filters.take(Filter::MAX_COUNT).collect()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum ClipPathValue {
    /// A `<clipPath>` element, by the URL as it was written.
    Url(Rc<str>),
    /// A shape in a box, or without one that box itself.
    Shape(Option<Rc<BasicShape>>, ReferenceBox),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum MaskImage {
    /// A `<mask>` element of the same document, by the URL as it was written.
    Element(Rc<str>),
    Image(Image),
}

keywords! {
    ColorFunction {
        Brightness = "brightness", Contrast = "contrast", Grayscale = "grayscale",
        HueRotate = "hue-rotate", Invert = "invert", Opacity = "opacity", Saturate = "saturate",
        Sepia = "sepia",
    }
    BlendMode {
        Normal = "normal", Multiply = "multiply", Screen = "screen", Overlay = "overlay",
        Darken = "darken", Lighten = "lighten", ColorDodge = "color-dodge", ColorBurn = "color-burn",
        HardLight = "hard-light", SoftLight = "soft-light", Difference = "difference",
        Exclusion = "exclusion", Hue = "hue", Saturation = "saturation", Color = "color",
        Luminosity = "luminosity", PlusLighter = "plus-lighter",
    }
    ReferenceBox {
        Border = "border-box", Padding = "padding-box", Content = "content-box", Fill = "fill-box",
        Stroke = "stroke-box", View = "view-box", Margin = "margin-box", NoClip = "no-clip",
    }
    // All but the first four are only words of `-webkit-mask-composite`.
    MaskComposite {
        Add = "add", Subtract = "subtract", Intersect = "intersect", Exclude = "exclude",
        SourceAtop = "source-atop", DestinationOver = "destination-over",
        DestinationIn = "destination-in", DestinationOut = "destination-out",
        DestinationAtop = "destination-atop", Clear = "clear", Copy = "copy",
    }
    MaskSource { MatchSource = "match-source", Alpha = "alpha", Luminance = "luminance" }
}

impl ColorFunction {
    fn matrix(self, amount: f32) -> ColorMatrix {
        match self {
            Self::Brightness => ColorMatrix::brightness(amount),
            Self::Contrast => ColorMatrix::contrast(amount),
            Self::Grayscale => ColorMatrix::grayscale(amount),
            Self::HueRotate => ColorMatrix::hue_rotate(amount),
            Self::Invert => ColorMatrix::invert(amount),
            Self::Opacity => ColorMatrix::opacity(amount),
            Self::Saturate => ColorMatrix::saturate(amount),
            Self::Sepia => ColorMatrix::sepia(amount),
        }
    }
}

impl BlendMode {
    pub(crate) fn operator(self) -> Composite {
        match self {
            Self::Normal => Composite::SourceOver,
            Self::PlusLighter => Composite::Lighter,
            _ => operator_named_like(self),
        }
    }
}

impl MaskComposite {
    /// <https://drafts.fxtf.org/css-masking/#the-mask-composite>
    pub(crate) fn operator(self) -> Composite {
        match self {
            Self::Add => Composite::SourceOver,
            Self::Subtract => Composite::SourceOut,
            Self::Intersect => Composite::SourceIn,
            Self::Exclude => Composite::Xor,
            _ => operator_named_like(self),
        }
    }
}

fn operator_named_like<K: Keyword>(keyword: K) -> Composite {
    let named = Composite::NAMES.iter().find(|(name, _)| K::ALL.contains(&(keyword, *name)));
    named.map_or(Composite::SourceOver, |(_, operator)| *operator)
}
