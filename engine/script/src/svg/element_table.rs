//! Which interface each of SVG's tags has, and the members of that:
//! <https://svgwg.org/svg2-draft/idl.html>, <https://drafts.fxtf.org/filter-effects/#DOMInterfaces>

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::animated::Member::{self, Code, Constants};
use super::animated::{across, down, keyword, length, list, number, reflected, text};
use super::{element, geometry, text as text_content};

type Members = &'static [Member];

const ELEMENT: &str = "SVGElement";
const GRAPHICS: &str = "SVGGraphicsElement";
const GEOMETRY: &str = "SVGGeometryElement";
const TRANSFER: &str = "SVGComponentTransferFunctionElement";

const UNITS: &str = "userSpaceOnUse objectBoundingBox";
const BLEND_MODES: &str = "normal multiply screen darken lighten overlay color-dodge color-burn \
    hard-light soft-light difference exclusion hue saturation color luminosity";
const COLOR_MATRICES: &str = "matrix saturate hueRotate luminanceToAlpha";
const OPERATORS: &str = "over in out atop xor arithmetic";
const TRANSFERS: &str = "identity table discrete linear gamma";

const fn user_space(name: &'static str) -> Member {
    keyword(name, "userSpaceOnUse", UNITS)
}

const fn bounding_box(name: &'static str) -> Member {
    keyword(name, "objectBoundingBox", UNITS)
}

// The members that several interfaces share.
const BOX: Members = &[across("x", "0"), down("y", "0"), across("width", "0"), down("height", "0")];
const REGION: Members =
    &[across("x", "-10%"), down("y", "-10%"), across("width", "120%"), down("height", "120%")];
const PRIMITIVE: Members = &[
    across("x", "0%"),
    down("y", "0%"),
    across("width", "100%"),
    down("height", "100%"),
    text("result"),
];
const ASPECT_RATIO: Members =
    &[reflected("PreserveAspectRatio", "preserveAspectRatio", "xMidYMid", "")];
const VIEW_BOX: Members = &[reflected("Rect", "viewBox", "0 0 0 0", "")];
const HREF: Members = &[text("href")];
const POINTS: Members = &[
    list("PointList", "points"),
    reflected("PointList", "points", "", "read-only").named("animatedPoints"),
];
const INPUT: Members = &[text("in").named("in1")];
const INPUTS: Members = &[text("in").named("in1"), text("in2")];
const POSITION: Members = &[number("x", "0"), number("y", "0"), number("z", "0")];
const KERNEL_UNIT: Members = &[
    reflected("Number", "kernelUnitLength", "0", "x").named("kernelUnitLengthX"),
    reflected("Number", "kernelUnitLength", "0", "y").named("kernelUnitLengthY"),
];

/// Each one's name, its parent, its tag unless it is abstract, and its members.
#[rustfmt::skip]
pub(super) const INTERFACES: &[(&str, &str, &str, &[Members])] = &[
    (ELEMENT, "Element", "", &[&[Code(element::members), text("class").named("className")]]),
    (GRAPHICS, ELEMENT, "", &[&[Code(geometry::graphics_members), list("TransformList", "transform"), list("StringList", "requiredExtensions"), list("StringList", "systemLanguage")]]),
    ("SVGUnitTypes", "", "", &[&[Constants("SVG_UNIT_TYPE", UNITS)]]),

    // Structure
    ("SVGSVGElement", GRAPHICS, "svg", &[VIEW_BOX, ASPECT_RATIO, &[Code(element::svg_members), across("x", "0"), down("y", "0"), across("width", "100%"), down("height", "100%")]]),
    ("SVGAElement", GRAPHICS, "a", &[HREF, &[text("target")]]),
    ("SVGDefsElement", GRAPHICS, "defs", &[]),
    ("SVGDescElement", ELEMENT, "desc", &[]),
    ("SVGForeignObjectElement", GRAPHICS, "foreignObject", &[BOX]),
    ("SVGGElement", GRAPHICS, "g", &[]),
    ("SVGImageElement", GRAPHICS, "image", &[BOX, HREF, ASPECT_RATIO, &[Code(crate::html::svg_image_members)]]),
    ("SVGMetadataElement", ELEMENT, "metadata", &[]),
    ("SVGStyleElement", ELEMENT, "style", &[&[Code(crate::cssom::style_element_members)]]),
    ("SVGSwitchElement", GRAPHICS, "switch", &[]),
    ("SVGSymbolElement", GRAPHICS, "symbol", &[VIEW_BOX, ASPECT_RATIO]),
    ("SVGTitleElement", ELEMENT, "title", &[]),
    ("SVGUseElement", GRAPHICS, "use", &[BOX, HREF]),
    ("SVGViewElement", ELEMENT, "view", &[VIEW_BOX, ASPECT_RATIO]),

    // Shapes
    (GEOMETRY, GRAPHICS, "", &[&[Code(geometry::shape_members), number("pathLength", "0")]]),
    ("SVGCircleElement", GEOMETRY, "circle", &[&[across("cx", "0"), down("cy", "0"), length("r", "0")]]),
    ("SVGEllipseElement", GEOMETRY, "ellipse", &[&[across("cx", "0"), down("cy", "0"), across("rx", "0"), down("ry", "0")]]),
    ("SVGLineElement", GEOMETRY, "line", &[&[across("x1", "0"), down("y1", "0"), across("x2", "0"), down("y2", "0")]]),
    ("SVGPathElement", GEOMETRY, "path", &[]),
    ("SVGPolygonElement", GEOMETRY, "polygon", &[POINTS]),
    ("SVGPolylineElement", GEOMETRY, "polyline", &[POINTS]),
    ("SVGRectElement", GEOMETRY, "rect", &[BOX, &[across("rx", "0"), down("ry", "0")]]),

    // Text
    ("SVGTextContentElement", GRAPHICS, "", &[&[
        Code(text_content::members), across("textLength", "0"),
        keyword("lengthAdjust", "spacing", "spacing spacingAndGlyphs"), Constants("LENGTHADJUST", "spacing spacingAndGlyphs"),
    ]]),
    ("SVGTextPositioningElement", "SVGTextContentElement", "", &[&[
        reflected("LengthList", "x", "", "x"), reflected("LengthList", "y", "", "y"),
        reflected("LengthList", "dx", "", "x"), reflected("LengthList", "dy", "", "y"), list("NumberList", "rotate"),
    ]]),
    ("SVGTextElement", "SVGTextPositioningElement", "text", &[]),
    ("SVGTSpanElement", "SVGTextPositioningElement", "tspan", &[]),
    ("SVGTextPathElement", "SVGTextContentElement", "textPath", &[HREF, &[
        across("startOffset", "0"), keyword("method", "align", "align stretch"), keyword("spacing", "exact", "auto exact"),
        Constants("TEXTPATH_METHODTYPE", "align stretch"), Constants("TEXTPATH_SPACINGTYPE", "auto exact"),
    ]]),

    // Paint, clips and masks
    ("SVGGradientElement", ELEMENT, "", &[HREF, &[
        bounding_box("gradientUnits"), list("TransformList", "gradientTransform"),
        keyword("spreadMethod", "pad", "pad reflect repeat"), Constants("SVG_SPREADMETHOD", "pad reflect repeat"),
    ]]),
    ("SVGLinearGradientElement", "SVGGradientElement", "linearGradient", &[&[across("x1", "0%"), down("y1", "0%"), across("x2", "100%"), down("y2", "0%")]]),
    ("SVGRadialGradientElement", "SVGGradientElement", "radialGradient", &[&[
        across("cx", "50%"), down("cy", "50%"), length("r", "50%"), across("fx", "50%"), down("fy", "50%"), length("fr", "0%"),
    ]]),
    ("SVGStopElement", ELEMENT, "stop", &[&[number("offset", "0")]]),
    ("SVGPatternElement", ELEMENT, "pattern", &[BOX, HREF, VIEW_BOX, ASPECT_RATIO, &[bounding_box("patternUnits"), user_space("patternContentUnits"), list("TransformList", "patternTransform")]]),
    ("SVGMarkerElement", ELEMENT, "marker", &[VIEW_BOX, ASPECT_RATIO, &[
        Code(element::marker_members), across("refX", "0"), down("refY", "0"), across("markerWidth", "3"), down("markerHeight", "3"),
        keyword("markerUnits", "strokeWidth", "userSpaceOnUse strokeWidth"), Constants("SVG_MARKERUNITS", "userSpaceOnUse strokeWidth"),
        keyword("orient", "0", "auto 0 auto-start-reverse").named("orientType"), Constants("SVG_MARKER_ORIENT", "auto angle auto-start-reverse"),
        reflected("Angle", "orient", "0", "").named("orientAngle"),
    ]]),
    ("SVGClipPathElement", ELEMENT, "clipPath", &[&[user_space("clipPathUnits"), list("TransformList", "transform")]]),
    ("SVGMaskElement", ELEMENT, "mask", &[REGION, &[bounding_box("maskUnits"), user_space("maskContentUnits")]]),

    // Filters
    ("SVGFilterElement", ELEMENT, "filter", &[REGION, HREF, &[bounding_box("filterUnits"), user_space("primitiveUnits")]]),
    ("SVGFEBlendElement", ELEMENT, "feBlend", &[PRIMITIVE, INPUTS, &[keyword("mode", "normal", BLEND_MODES), Constants("SVG_FEBLEND_MODE", BLEND_MODES)]]),
    ("SVGFEColorMatrixElement", ELEMENT, "feColorMatrix", &[PRIMITIVE, INPUT, &[
        keyword("type", "matrix", COLOR_MATRICES), Constants("SVG_FECOLORMATRIX_TYPE", COLOR_MATRICES), list("NumberList", "values"),
    ]]),
    ("SVGFEComponentTransferElement", ELEMENT, "feComponentTransfer", &[PRIMITIVE, INPUT]),
    (TRANSFER, ELEMENT, "", &[&[
        keyword("type", "identity", TRANSFERS), Constants("SVG_FECOMPONENTTRANSFER_TYPE", TRANSFERS), list("NumberList", "tableValues"),
        number("slope", "1"), number("intercept", "0"), number("amplitude", "1"), number("exponent", "1"), number("offset", "0"),
    ]]),
    ("SVGFEFuncAElement", TRANSFER, "feFuncA", &[]),
    ("SVGFEFuncBElement", TRANSFER, "feFuncB", &[]),
    ("SVGFEFuncGElement", TRANSFER, "feFuncG", &[]),
    ("SVGFEFuncRElement", TRANSFER, "feFuncR", &[]),
    ("SVGFECompositeElement", ELEMENT, "feComposite", &[PRIMITIVE, INPUTS, &[
        keyword("operator", "over", OPERATORS), Constants("SVG_FECOMPOSITE_OPERATOR", OPERATORS),
        number("k1", "0"), number("k2", "0"), number("k3", "0"), number("k4", "0"),
    ]]),
    ("SVGFEConvolveMatrixElement", ELEMENT, "feConvolveMatrix", &[PRIMITIVE, INPUT, KERNEL_UNIT, &[
        reflected("Integer", "order", "3", "x").named("orderX"), reflected("Integer", "order", "3", "y").named("orderY"),
        reflected("Integer", "targetX", "0", ""), reflected("Integer", "targetY", "0", ""), reflected("Boolean", "preserveAlpha", "false", ""),
        list("NumberList", "kernelMatrix"), number("divisor", "1"), number("bias", "0"),
        keyword("edgeMode", "duplicate", "duplicate wrap none"), Constants("SVG_EDGEMODE", "duplicate wrap none"),
    ]]),
    ("SVGFEDiffuseLightingElement", ELEMENT, "feDiffuseLighting", &[PRIMITIVE, INPUT, KERNEL_UNIT, &[number("surfaceScale", "1"), number("diffuseConstant", "1")]]),
    ("SVGFESpecularLightingElement", ELEMENT, "feSpecularLighting", &[PRIMITIVE, INPUT, KERNEL_UNIT, &[
        number("surfaceScale", "1"), number("specularConstant", "1"), number("specularExponent", "1"),
    ]]),
    ("SVGFEDistantLightElement", ELEMENT, "feDistantLight", &[&[number("azimuth", "0"), number("elevation", "0")]]),
    ("SVGFEPointLightElement", ELEMENT, "fePointLight", &[POSITION]),
    ("SVGFESpotLightElement", ELEMENT, "feSpotLight", &[POSITION, &[
        number("pointsAtX", "0"), number("pointsAtY", "0"), number("pointsAtZ", "0"), number("specularExponent", "1"), number("limitingConeAngle", "0"),
    ]]),
    ("SVGFEDisplacementMapElement", ELEMENT, "feDisplacementMap", &[PRIMITIVE, INPUTS, &[
        number("scale", "0"), keyword("xChannelSelector", "A", "R G B A"), keyword("yChannelSelector", "A", "R G B A"), Constants("SVG_CHANNEL", "R G B A"),
    ]]),
    ("SVGFEDropShadowElement", ELEMENT, "feDropShadow", &[PRIMITIVE, INPUT, &[
        Code(element::blur_members), number("dx", "2"), number("dy", "2"),
        reflected("Number", "stdDeviation", "2", "x").named("stdDeviationX"), reflected("Number", "stdDeviation", "2", "y").named("stdDeviationY"),
    ]]),
    ("SVGFEFloodElement", ELEMENT, "feFlood", &[PRIMITIVE]),
    ("SVGFEGaussianBlurElement", ELEMENT, "feGaussianBlur", &[PRIMITIVE, INPUT, &[
        Code(element::blur_members), reflected("Number", "stdDeviation", "0", "x").named("stdDeviationX"), reflected("Number", "stdDeviation", "0", "y").named("stdDeviationY"),
    ]]),
    ("SVGFEImageElement", ELEMENT, "feImage", &[PRIMITIVE, HREF, ASPECT_RATIO]),
    ("SVGFEMergeElement", ELEMENT, "feMerge", &[PRIMITIVE]),
    ("SVGFEMergeNodeElement", ELEMENT, "feMergeNode", &[INPUT]),
    ("SVGFEMorphologyElement", ELEMENT, "feMorphology", &[PRIMITIVE, INPUT, &[
        keyword("operator", "erode", "erode dilate"), Constants("SVG_MORPHOLOGY_OPERATOR", "erode dilate"),
        reflected("Number", "radius", "0", "x").named("radiusX"), reflected("Number", "radius", "0", "y").named("radiusY"),
    ]]),
    ("SVGFEOffsetElement", ELEMENT, "feOffset", &[PRIMITIVE, INPUT, &[number("dx", "0"), number("dy", "0")]]),
    ("SVGFETileElement", ELEMENT, "feTile", &[PRIMITIVE, INPUT]),
    ("SVGFETurbulenceElement", ELEMENT, "feTurbulence", &[PRIMITIVE, &[
        reflected("Number", "baseFrequency", "0", "x").named("baseFrequencyX"), reflected("Number", "baseFrequency", "0", "y").named("baseFrequencyY"),
        reflected("Integer", "numOctaves", "1", ""), number("seed", "0"),
        keyword("stitchTiles", "noStitch", "stitch noStitch"), Constants("SVG_STITCHTYPE", "stitch noStitch"),
        keyword("type", "turbulence", "fractalNoise turbulence"), Constants("SVG_TURBULENCE_TYPE", "fractalNoise turbulence"),
    ]]),
];

pub(super) fn interface_of(tag: &str) -> &'static str {
    static BY_TAG: LazyLock<FxHashMap<&str, &str>> =
        LazyLock::new(|| INTERFACES.iter().map(|&(name, _, tag, _)| (tag, name)).collect());
    BY_TAG.get(tag).copied().unwrap_or(ELEMENT)
}
