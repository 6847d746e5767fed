//! What a shape is filled and stroked with: <https://svgwg.org/svg2-draft/painting.html>

use std::rc::Rc;

use browserlab_raster::{Color, Gradient};
use kurbo::{Affine, Cap, Join, Rect, Size, Stroke};

use super::SvgNode;
use super::build::SvgBuilder;
use super::gradient::GRADIENTS;
use super::lengths::{Lengths, Viewport};
use super::node::Weight;
use crate::NodeId;
use crate::css::computed::ComputedStyle;
use crate::css::computed::keywords::PointerEvents;
use crate::css::computed::svg::{LineCap, LineJoin, SvgPaint};
use crate::css::computed::values::Length;
use crate::svg::{Axis, LengthBasis, LengthUnit, parse_length, parse_transform};

#[derive(Default)]
pub(crate) struct Paints {
    pub(crate) fill: Option<Ink>,
    pub(crate) stroke: Option<Ink>,
}

pub(crate) struct Ink {
    pub(crate) source: InkSource,
    pub(crate) opacity: f32,
}

/// A gradient or a pattern has been fitted to one element, and is in its user space.
pub(crate) enum InkSource {
    Color(Color),
    Gradient(Box<Gradient>),
    Pattern(Box<Pattern>),
    ContextFill,
    ContextStroke,
}

/// <https://svgwg.org/svg2-draft/pservers.html#Patterns>
pub(crate) struct Pattern {
    /// The size of a tile, whose corner is the origin of its space.
    pub(crate) tile: Size,
    /// From that space to user space.
    pub(crate) transform: Affine,
    pub(crate) content: Rc<SvgNode>,
    /// From the content's space to the tile's.
    pub(crate) content_transform: Affine,
}

/// What the numbers of a gradient, a pattern, a mask or a filter are in:
/// <https://svgwg.org/svg2-draft/coords.html#ObjectBoundingBoxUnits>
#[derive(Clone, Copy)]
pub(super) struct Units {
    /// For `objectBoundingBox`, the box that 0 to 1 spans.
    bounding_box: Option<Rect>,
    basis: LengthBasis,
}

impl Units {
    /// `keyword` is the attribute that chooses. `None` if that is a box with no width or height.
    pub(super) fn new(
        keyword: Option<&str>,
        is_box_by_default: bool,
        bounding_box: Rect,
        basis: LengthBasis,
    ) -> Option<Self> {
        let is_box = match keyword {
            Some("objectBoundingBox") => true,
            Some("userSpaceOnUse") => false,
            _ => is_box_by_default,
        };
        let units = Self { bounding_box: is_box.then_some(bounding_box), basis };
        (!is_box || bounding_box.area().is_normal()).then_some(units)
    }

    /// From these units to user space.
    pub(super) fn transform(self) -> Affine {
        self.bounding_box.map_or(Affine::IDENTITY, |rect| {
            Affine::new([rect.width(), 0.0, 0.0, rect.height(), rect.x0, rect.y0])
        })
    }

    /// `None` if `text` is absent or no length.
    pub(super) fn length(self, text: Option<&str>, axis: Axis) -> Option<f64> {
        Some(self.resolve(parse_length(text?)?, axis))
    }

    pub(super) fn percent(self, number: f64, axis: Axis) -> f64 {
        self.resolve(crate::svg::Length::new(number, LengthUnit::Percent), axis)
    }

    fn resolve(self, length: crate::svg::Length, axis: Axis) -> f64 {
        let viewport = self.bounding_box.map_or(self.basis.viewport, |_| Size::new(1.0, 1.0));
        LengthBasis { viewport, ..self.basis }.resolve(length, axis)
    }

    /// `x`, `y`, `width` and `height` in user space, with their defaults in percent. `None` if it is empty.
    pub(super) fn rect<'a>(
        self,
        attribute: impl Fn(&str) -> Option<&'a str>,
        [start, side]: [f64; 2],
    ) -> Option<Rect> {
        let read = |name, axis, default| {
            self.length(attribute(name), axis).unwrap_or(self.percent(default, axis))
        };
        let origin = (read("x", Axis::X, start), read("y", Axis::Y, start));
        let size = Size::new(read("width", Axis::X, side), read("height", Axis::Y, side));
        let rect = self.transform().transform_rect_bbox(Rect::from_origin_size(origin, size));
        (size.min_side() > 0.0 && rect.area().is_normal()).then_some(rect)
    }
}

impl Paints {
    pub(super) fn add_weight(&self, weight: &mut Weight) {
        for ink in [&self.fill, &self.stroke].into_iter().flatten() {
            if let InkSource::Pattern(pattern) = &ink.source {
                weight.add_reference(pattern.content.weight);
            }
        }
    }

    /// The pen of an element that has these paints, unless it can be neither seen nor hit.
    pub(super) fn pen(&self, lengths: Lengths) -> Option<Box<Stroke>> {
        let may_be_hit = lengths.style.foreground.pointer_events != PointerEvents::Auto;
        (self.stroke.is_some() || may_be_hit).then_some(())?;
        pen_of(lengths.style, lengths.basis).map(Box::new)
    }
}

/// `None` if it has no width: <https://svgwg.org/svg2-draft/painting.html#StrokeProperties>
pub(crate) fn pen_of(style: &ComputedStyle, basis: LengthBasis) -> Option<Stroke> {
    /// A dash of no length gets this share of the pen's width, and so its caps.
    const DOT_LENGTH: f64 = 1e-4;
    let (style, whole) = (&style.svg_paint, basis.whole(Axis::Diagonal) as f32);
    let resolve = |length: &Length| f64::from(length.resolve(whole));
    let width = Some(resolve(&style.stroke_width)).filter(|&width| width > 0.0)?;
    let cap = match style.stroke_linecap {
        LineCap::Butt => Cap::Butt,
        LineCap::Round => Cap::Round,
        LineCap::Square => Cap::Square,
    };
    let join = match style.stroke_linejoin {
        LineJoin::Miter => Join::Miter,
        LineJoin::Round => Join::Round,
        LineJoin::Bevel => Join::Bevel,
    };
    let miter_limit = f64::from(style.stroke_miterlimit).max(1.0);
    let pen = Stroke::new(width).with_caps(cap).with_join(join).with_miter_limit(miter_limit);

    // An odd number of lengths is said twice, so that dashes and gaps take turns.
    let mut dashes = Vec::from_iter(style.stroke_dasharray.iter().map(resolve));
    if dashes.len() % 2 == 1 {
        dashes.extend_from_within(..);
    }
    let period: f64 = dashes.iter().sum();
    if !period.is_normal() {
        return Some(pen);
    }
    for pair in dashes.chunks_mut(2).filter(|pair| pair[0] == 0.0 && cap != Cap::Butt) {
        pair[0] = (width * DOT_LENGTH).min(pair[1]);
        pair[1] -= pair[0];
    }
    Some(pen.with_dashes(resolve(&style.stroke_dashoffset).rem_euclid(period), dashes))
}

impl SvgBuilder<'_> {
    /// The bounding box is asked for only by a gradient or a pattern.
    pub(super) fn paints(
        &mut self,
        id: NodeId,
        lengths: Lengths,
        bounding_box: impl Fn() -> Rect,
    ) -> Paints {
        let (style, current) = (&lengths.style.svg_paint, lengths.style.foreground.color);
        let mut ink = |paint: &SvgPaint, opacity| {
            let source = match paint {
                SvgPaint::None => return None,
                SvgPaint::Color(color) => InkSource::Color(color.resolve(current)),
                SvgPaint::ContextFill => InkSource::ContextFill,
                SvgPaint::ContextStroke => InkSource::ContextStroke,
                SvgPaint::Server(url, fallback) => self
                    .paint_server(id, &url.0, bounding_box(), lengths.basis)
                    .or(fallback.map(|color| InkSource::Color(color.resolve(current))))?,
            };
            Some(Ink { source, opacity })
        };
        let fill = ink(&style.fill, style.fill_opacity);
        Paints { fill, stroke: ink(&style.stroke, style.stroke_opacity) }
    }

    fn paint_server(
        &mut self,
        from: NodeId,
        url: &str,
        bounding_box: Rect,
        basis: LengthBasis,
    ) -> Option<InkSource> {
        let tags = [GRADIENTS[0], GRADIENTS[1], "pattern"];
        let (id, element, style) = self.find_resource(from, url, &tags)?;
        let basis = LengthBasis { font_size: style.text.font_size.into(), ..basis };
        match element.local_name() {
            "pattern" => {
                self.pattern(id, bounding_box, basis).map(Box::new).map(InkSource::Pattern)
            }
            _ => self.gradient(id, bounding_box, basis),
        }
    }

    fn pattern(&mut self, id: NodeId, bounding_box: Rect, basis: LengthBasis) -> Option<Pattern> {
        if self.is_inside("pattern") {
            return self.cut("an SVG pattern inside another is not drawn".into());
        }
        let (document, templates) = (self.inputs.document, self.templates(id, &["pattern"]));
        let attribute = |name: &str| templates.attribute(name);
        let units = Units::new(attribute("patternUnits"), true, bounding_box, basis)?;
        let tile = units.rect(attribute, [0.0, 0.0])?;
        let viewport = Viewport::new(
            tile.size().to_rect(),
            attribute("viewBox"),
            attribute("preserveAspectRatio"),
        );
        let content_transform = if attribute("viewBox").is_some() {
            viewport.transform
        } else {
            let units = Units::new(attribute("patternContentUnits"), false, bounding_box, basis)?;
            units.transform().with_translation(kurbo::Vec2::ZERO)
        };
        let has_children = |id| document.first_element(document.children(id)).is_some();
        let holder = templates.0.iter().map(|&(id, _)| id).find(|&id| has_children(id))?;
        let content = self.resource_content(holder, basis.viewport)?;
        let own = attribute("patternTransform").and_then(parse_transform).unwrap_or_default();
        let transform = own.pre_translate(tile.origin().to_vec2());
        Some(Pattern { tile: tile.size(), transform, content, content_transform })
    }
}
