//! One element's lengths and transform, in user units: <https://svgwg.org/svg2-draft/coords.html>

use kurbo::{Affine, Rect, Size, Vec2};

use super::build::SvgBuilder;
use crate::Element;
use crate::css::computed::ComputedStyle;
use crate::css::computed::keywords::Overflow;
use crate::css::computed::svg::{PlacedBy, SvgPaint, TransformBox};
use crate::css::computed::values::{Length, Sizing, TransformFunction};
use crate::layout::transform::point_in;
use crate::style::PageUnits;
use crate::svg::{
    Axis, LengthBasis, Shape, fit_view_box, parse_aspect_ratio, parse_length, parse_length_list,
    parse_number, parse_path, parse_transform, parse_view_box,
};

#[derive(Clone, Copy)]
pub(super) struct Lengths<'a> {
    pub(super) element: &'a Element,
    pub(super) style: &'a ComputedStyle,
    pub(super) basis: LengthBasis,
    page_units: PageUnits,
}

/// The coordinates that an `<svg>`, a `<symbol>`, a `<marker>` or a `<pattern>` gives its children.
pub(super) struct Viewport {
    /// From those to the coordinates around it.
    pub(super) transform: Affine,
    /// What percentages inside are of.
    pub(super) size: Size,
}

impl Viewport {
    /// The coordinates of `view_box` in `rect`, or else those around it from the corner of `rect`.
    pub(super) fn new(rect: Rect, view_box: Option<&str>, ratio: Option<&str>) -> Self {
        let Some(view_box) = view_box.and_then(parse_view_box) else {
            let transform = Affine::translate(rect.origin().to_vec2());
            return Self { transform, size: rect.size() };
        };
        let transform = if view_box.is_zero_area() {
            Affine::scale(0.0)
        } else {
            fit_view_box(view_box, parse_aspect_ratio(ratio.unwrap_or_default()), rect)
        };
        Self { transform, size: view_box.size() }
    }
}

impl SvgBuilder<'_> {
    pub(super) fn lengths<'a>(
        &self,
        element: &'a Element,
        style: &'a ComputedStyle,
        viewport: Size,
    ) -> Lengths<'a> {
        let basis = LengthBasis { viewport, font_size: style.text.font_size.into() };
        Lengths { element, style, basis, page_units: self.page_units }
    }
}

impl Lengths<'_> {
    /// `None` if it is absent or invalid.
    pub(super) fn attribute(&self, name: &str, axis: Axis) -> Option<f64> {
        let text = self.element.attribute(name)?;
        match parse_length(text) {
            Some(length) => Some(self.basis.resolve(length, axis)),
            None => <[f64; 1]>::try_from(self.as_css(text, axis)).ok().map(|[length]| length),
        }
    }

    /// The same for a list, which is then empty.
    pub(super) fn list(&self, name: &str, axis: Axis) -> Vec<f64> {
        let text = self.element.attribute(name).unwrap_or_default();
        match parse_length_list(text) {
            Some(list) => list.into_iter().map(|length| self.basis.resolve(length, axis)).collect(),
            None => self.as_css(text, axis),
        }
    }

    /// CSS's parser is slower, and also knows `rem`, `vw` and `calc()`.
    fn as_css(&self, text: &str, axis: Axis) -> Vec<f64> {
        let lengths = self.page_units.parse_lengths(text, self.style).unwrap_or_default();
        lengths.iter().map(|length| self.resolve(length, axis)).collect()
    }

    pub(super) fn resolve(&self, length: &Length, axis: Axis) -> f64 {
        match length {
            Length::Px(px) => (*px).into(),
            relative => relative.resolve(self.basis.whole(axis) as f32).into(),
        }
    }

    /// An attribute that CSS can also set: <https://svgwg.org/svg2-draft/geometry.html>
    pub(super) fn geometry(&self, name: &str, axis: Axis) -> Option<f64> {
        if self.style.placed_by != PlacedBy::SvgProperties {
            return self.attribute(name, axis);
        }
        let (svg, size) = (&self.style.svg, &self.style.geometry.size);
        let length = match (name, &size.width, &size.height) {
            ("x", ..) => &svg.x,
            ("y", ..) => &svg.y,
            ("cx", ..) => &svg.cx,
            ("cy", ..) => &svg.cy,
            ("r", ..) => &svg.r,
            ("rx", ..) => svg.rx.as_ref()?,
            ("ry", ..) => svg.ry.as_ref()?,
            ("width", Sizing::Length(length), _) | ("height", _, Sizing::Length(length)) => length,
            ("width" | "height", ..) => return None,
            _ => return self.attribute(name, axis),
        };
        Some(self.resolve(length, axis))
    }

    pub(super) fn shape(&self) -> Shape {
        match &self.style.svg.d {
            Some(data) if self.element.local_name() == "path" => Shape::Path(parse_path(data)),
            _ => Shape::of(self.element, |name, axis| self.geometry(name, axis)),
        }
    }

    /// The rectangle of an `<image>` or a `<foreignObject>`. A side that is `auto` follows from `natural`.
    pub(super) fn rect(&self, natural: Size) -> Rect {
        let side = |name, axis| self.geometry(name, axis).filter(|&side| side >= 0.0);
        let ratio = Some(natural.width / natural.height).filter(|ratio| ratio.is_normal());
        let size = match (side("width", Axis::X), side("height", Axis::Y), ratio) {
            (Some(width), None, Some(ratio)) => (width, width / ratio),
            (None, Some(height), Some(ratio)) => (height * ratio, height),
            (width, height, _) => {
                (width.unwrap_or(natural.width), height.unwrap_or(natural.height))
            }
        };
        let at = |name, axis| self.geometry(name, axis).unwrap_or(0.0);
        Rect::from_origin_size((at("x", Axis::X), at("y", Axis::Y)), size)
    }

    /// How long a shape says that it is. Distances along it are in those units.
    pub(super) fn path_length(&self) -> Option<f64> {
        parse_number(self.element.attribute("pathLength")?).filter(|&length| length >= 0.0)
    }

    /// The attributes `x` and `y`.
    pub(super) fn offset(&self) -> Vec2 {
        let at = |name, axis| self.attribute(name, axis).unwrap_or(0.0);
        Vec2::new(at("x", Axis::X), at("y", Axis::Y))
    }

    /// The attributes `width` and `height`, unless they are negative.
    pub(super) fn sides(&self) -> [Option<f64>; 2] {
        [("width", Axis::X), ("height", Axis::Y)]
            .map(|(name, axis)| self.attribute(name, axis).filter(|&side| side >= 0.0))
    }

    pub(super) fn viewport(&self, rect: Rect) -> Viewport {
        let attribute = |name| self.element.attribute(name);
        Viewport::new(rect, attribute("viewBox"), attribute("preserveAspectRatio"))
    }

    /// `rect` in the coordinates of `viewport`, if what overflows it is hidden.
    pub(super) fn overflow_clip(&self, rect: Rect, viewport: &Viewport) -> Option<Rect> {
        let clips = !matches!(self.style.geometry.overflow.x, Overflow::Visible | Overflow::Auto);
        clips.then(|| viewport.transform.inverse().transform_rect_bbox(rect))
    }

    /// Its `transform` attribute and its CSS transforms, for an element with `bounding_box`:
    /// <https://drafts.csswg.org/css-transforms-1/#svg-transform>
    pub(super) fn transform(&self, bounding_box: Rect) -> Affine {
        let (style, effects) = (self.style, &self.style.effects);
        let attribute = match style.placed_by {
            PlacedBy::SvgAttributes => {
                self.element.attribute("transform").and_then(parse_transform)
            }
            PlacedBy::SvgProperties | PlacedBy::Layout => None,
        };
        if attribute.is_none() && effects.transform.is_empty() {
            return Affine::IDENTITY;
        }
        let reference = match style.svg.transform_box {
            TransformBox::View => self.basis.viewport.to_rect(),
            TransformBox::Stroke | TransformBox::Border
                if style.svg_paint.stroke != SvgPaint::None =>
            {
                let reach = self.resolve(&style.svg_paint.stroke_width, Axis::Diagonal) / 2.0;
                bounding_box.inflate(reach, reach)
            }
            _ => bounding_box,
        };
        let size =
            taffy::Size { width: reference.width() as f32, height: reference.height() as f32 };
        let origin = reference.origin().to_vec2() + point_in(size, &effects.transform_origin);
        // As in Chromium, SVG's content is flat: all that has to do with depth is dropped.
        let m = TransformFunction::to_matrix(&effects.transform, size);
        let properties = Affine::new([m.m11, m.m12, m.m21, m.m22, m.m41, m.m42]);
        let own = properties * attribute.unwrap_or(Affine::IDENTITY);
        Affine::translate(origin) * own * Affine::translate(-origin)
    }
}
