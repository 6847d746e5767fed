//! The computed values of SVG's properties: <https://svgwg.org/svg2-draft/propidx.html>
//!
//! They are in two groups of their own, which all elements that set none of them share.

use std::rc::Rc;

use browserlab_raster::FillRule;

use super::keywords::{Keyword, keywords};
use super::values::{Length, StyleColor};

/// Where an element's place and size come from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum PlacedBy {
    /// It has a CSS box.
    #[default]
    Layout,
    /// No CSS touches its geometry, so attributes such as `cx` and `transform` bypass the cascade,
    /// and a change to one restyles nothing.
    SvgAttributes,
    /// CSS may set or animate its geometry, so those attributes have gone through the cascade.
    SvgProperties,
}

/// How shapes and text are painted. Inherited.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct SvgPaintStyle {
    pub(crate) fill: SvgPaint,
    pub(crate) fill_opacity: f32,
    pub(crate) fill_rule: WindingRule,
    pub(crate) stroke: SvgPaint,
    pub(crate) stroke_opacity: f32,
    pub(crate) stroke_width: Length,
    pub(crate) stroke_linecap: LineCap,
    pub(crate) stroke_linejoin: LineJoin,
    pub(crate) stroke_miterlimit: f32,
    pub(crate) stroke_dasharray: Rc<[Length]>,
    pub(crate) stroke_dashoffset: Length,
    pub(crate) paint_order: PaintOrder,
    /// For the first vertex, those in the middle, and the last.
    pub(crate) markers: [Option<Reference>; 3],
    pub(crate) clip_rule: WindingRule,
    pub(crate) shape_rendering: ShapeRendering,
    pub(crate) text_anchor: TextAnchor,
    pub(crate) dominant_baseline: Baseline,
    pub(crate) filter_color_space: FilterColorSpace,
}

/// The properties that are not inherited.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct SvgStyle {
    pub(crate) alignment_baseline: Baseline,
    pub(crate) baseline_shift: BaselineShift,
    pub(crate) stop_color: StyleColor,
    pub(crate) stop_opacity: f32,
    pub(crate) flood_color: StyleColor,
    pub(crate) flood_opacity: f32,
    pub(crate) vector_effect: VectorEffect,
    pub(crate) mask_type: MaskType,
    pub(crate) transform_box: TransformBox,
    /// These count only with [`PlacedBy::SvgProperties`]. `None` is `auto`.
    pub(crate) x: Length,
    pub(crate) y: Length,
    pub(crate) cx: Length,
    pub(crate) cy: Length,
    pub(crate) r: Length,
    pub(crate) rx: Option<Length>,
    pub(crate) ry: Option<Length>,
    /// Path data that takes the place of the attribute's.
    pub(crate) d: Option<Rc<str>>,
}

/// A `url()` that names an element, as it was written.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Reference(pub(crate) Rc<str>);

/// <https://svgwg.org/svg2-draft/painting.html#SpecifyingPaint>
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum SvgPaint {
    #[default]
    None,
    Color(StyleColor),
    /// A gradient or a pattern, and the colour for when there is no such element.
    Server(Reference, Option<StyleColor>),
    /// The fill of the shape that a marker is on, or of a `<use>`.
    ContextFill,
    ContextStroke,
}

/// The three parts of a shape, from back to front.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct PaintOrder(pub(crate) [ShapePart; 3]);

impl Default for PaintOrder {
    fn default() -> Self {
        Self([ShapePart::Fill, ShapePart::Stroke, ShapePart::Markers])
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum BaselineShift {
    Sub,
    Super,
    /// Upwards. A percentage is of the font size.
    Length(Length),
}

impl Default for BaselineShift {
    fn default() -> Self {
        Self::Length(Length::ZERO)
    }
}

keywords! {
    Baseline {
        Auto = "auto", Parent = "baseline", Alphabetic = "alphabetic", Ideographic = "ideographic",
        Middle = "middle", Central = "central", Mathematical = "mathematical", Hanging = "hanging",
        TextBeforeEdge = "text-before-edge", BeforeEdge = "before-edge",
        TextAfterEdge = "text-after-edge", AfterEdge = "after-edge",
    }
    FilterColorSpace { Auto = "auto", Srgb = "srgb", LinearRgb = "linearrgb" }
    LineCap { Butt = "butt", Round = "round", Square = "square" }
    LineJoin { Miter = "miter", Round = "round", Bevel = "bevel" }
    MaskType { Luminance = "luminance", Alpha = "alpha" }
    ShapePart { Fill = "fill", Stroke = "stroke", Markers = "markers" }
    ShapeRendering {
        Auto = "auto", OptimizeSpeed = "optimizespeed", CrispEdges = "crispedges",
        GeometricPrecision = "geometricprecision",
    }
    TextAnchor { Start = "start", Middle = "middle", End = "end" }
    TransformBox {
        View = "view-box", Fill = "fill-box", Stroke = "stroke-box", Content = "content-box",
        Border = "border-box",
    }
    VectorEffect { None = "none", NonScalingStroke = "non-scaling-stroke" }
    WindingRule { NonZero = "nonzero", EvenOdd = "evenodd" }
}

impl From<WindingRule> for FillRule {
    fn from(rule: WindingRule) -> Self {
        match rule {
            WindingRule::NonZero => Self::NonZero,
            WindingRule::EvenOdd => Self::EvenOdd,
        }
    }
}
