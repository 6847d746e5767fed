//! The `<filter>` element: <https://drafts.fxtf.org/filter-effects/#FilterElement>
//!
//! Its primitives form a graph. The compositor knows only groups with a list of filters and a blend
//! mode, so the graph is painted as nested groups, and a result that is used twice is painted twice.
//!
//! DEVIATION: blurs and blends work in sRGB. Only colour matrices follow `color-interpolation-filters`.

use std::rc::Rc;

use browserlab_raster::{Color, ColorMatrix, Composite, Filter};
use kurbo::{Rect, Vec2};
use rustc_hash::FxHashMap;

use super::build::{Reached, Scope, SvgBuilder};
use super::effects::{DEFAULT_REGION, Target};
use super::node::{EVERYWHERE, union};
use super::paints::Units;
use crate::css::computed::ComputedStyle;
use crate::css::computed::compositing::FilterFunction;
use crate::css::computed::svg::FilterColorSpace;
use crate::svg::{Axis, parse_number, parse_number_list};
use crate::{Element, NodeId};

/// A filter that would take more steps than this to paint is ignored.
const MAX_STEPS: u32 = 100;
const IDENTITY: [[f32; 5]; 4] = [
    [1.0, 0.0, 0.0, 0.0, 0.0],
    [0.0, 1.0, 0.0, 0.0, 0.0],
    [0.0, 0.0, 1.0, 0.0, 0.0],
    [0.0, 0.0, 0.0, 1.0, 0.0],
];

/// An image that is made from an element. Lengths are in its user space.
pub(crate) struct FilterGraph {
    pub(crate) step: FilterStep,
    /// How many steps it takes to paint, and how many of those paint the element.
    steps: u32,
    pub(super) sources: u32,
}

pub(crate) enum FilterStep {
    /// The element itself.
    Source,
    Flood(Rect, Color),
    Filtered(Rc<FilterGraph>, Vec<Filter>),
    Clipped(Rc<FilterGraph>, Rect),
    /// The second is laid over the first.
    Combined(Rc<FilterGraph>, Rc<FilterGraph>, Composite),
}

type Image = Rc<FilterGraph>;

impl FilterStep {
    fn into_image(self) -> Image {
        let inputs = match &self {
            Self::Source | Self::Flood(..) => Vec::new(),
            Self::Filtered(input, _) | Self::Clipped(input, _) => vec![input],
            Self::Combined(below, above, _) => vec![below, above],
        };
        let steps = inputs.iter().map(|input| input.steps).fold(1, u32::saturating_add);
        let own = u32::from(matches!(self, Self::Source));
        let sources = inputs.iter().map(|input| input.sources).fold(own, u32::saturating_add);
        Rc::new(FilterGraph { step: self, steps, sources })
    }
}

/// Filters in a row share one group.
fn filtered(input: &Image, filter: Filter) -> Image {
    match &input.step {
        FilterStep::Filtered(inner, filters) if filters.len() < Filter::MAX_COUNT => {
            FilterStep::Filtered(inner.clone(), [&filters[..], &[filter]].concat()).into_image()
        }
        _ => FilterStep::Filtered(input.clone(), vec![filter]).into_image(),
    }
}

impl FilterGraph {
    /// A rectangle around it, for an element that paints within `source`.
    pub(super) fn bounds(&self, source: Option<Rect>) -> Option<Rect> {
        match &self.step {
            FilterStep::Source => source,
            FilterStep::Flood(rect, _) | FilterStep::Clipped(_, rect) => Some(*rect),
            FilterStep::Filtered(_, filters) if filters.iter().any(Filter::floods) => {
                Some(EVERYWHERE)
            }
            FilterStep::Filtered(input, filters) => {
                Some(input.bounds(source)? + Filter::reach(filters))
            }
            FilterStep::Combined(below, above, _) => {
                union(below.bounds(source), above.bounds(source))
            }
        }
    }
}

/// One `<filter>`, as its primitives are read.
struct Primitives<'a> {
    source: Image,
    /// The result of the primitive before, and those that have a name.
    previous: Image,
    named: FxHashMap<&'a str, Image>,
    region: Rect,
    units: Units,
}

impl SvgBuilder<'_> {
    /// All that the `filter` property of `style` does.
    pub(super) fn filter_graph(&mut self, target: Target, style: &ComputedStyle) -> Option<Image> {
        let mut image = FilterStep::Source.into_image();
        for function in style.compositing.filter.iter().take(Filter::MAX_COUNT) {
            let next = match (function, function.to_filter(style.foreground.color)) {
                (_, Some(filter)) => Some(filtered(&image, filter)),
                (FilterFunction::Url(url), _) => self.filter_element(target, url, &image),
                _ => None,
            };
            image = next.unwrap_or(image);
        }
        (!matches!(image.step, FilterStep::Source)).then_some(image)
    }

    /// `None` if it is to be ignored.
    fn filter_element(&mut self, target: Target, url: &str, source: &Image) -> Option<Image> {
        let (id, element, style) = self.find_resource(target.element, url, &["filter"])?;
        let (document, attribute) = (self.inputs.document, |name: &str| element.attribute(name));
        let nothing = FilterStep::Flood(Rect::ZERO, Color::default()).into_image();
        let region = target.units(attribute("filterUnits"), true, &style);
        let region = region.and_then(|units| units.rect(attribute, DEFAULT_REGION));
        let units = target.units(attribute("primitiveUnits"), false, &style);
        let Some((region, units)) = region.zip(units) else { return Some(nothing) };

        let (source, named) = (source.clone(), FxHashMap::default());
        let mut all = Primitives { previous: source.clone(), source, named, region, units };
        let (mut result, scope) =
            (nothing, Scope { viewport: target.viewport, reached: Reached::AsResource });
        self.look_over_children(id, scope);
        for child in document.children(id) {
            let is_primitive =
                |it: &&Element| it.svg_tag().is_some_and(|tag| tag.starts_with("fe"));
            let Some(primitive) = document.element(child).filter(is_primitive) else { continue };
            self.count_copies(1)?;
            self.look_over_children(child, scope);
            let style = self.resource_style(child)?;
            let Some(image) = self.primitive(child, primitive, &style, &all) else {
                let tag = primitive.local_name();
                self.warn(format!(
                    "SVG's <{tag}> is not supported as it is used, so its filter is ignored"
                ));
                return None;
            };
            if image.steps > MAX_STEPS {
                self.warn(format!(
                    "an SVG filter that takes more than {MAX_STEPS} steps is ignored"
                ));
                return None;
            }
            result = all.in_subregion(primitive, image);
            all.previous = result.clone();
            all.named.extend(primitive.attribute("result").map(|name| (name, result.clone())));
        }
        Some(FilterStep::Clipped(result, region).into_image())
    }

    /// <https://drafts.fxtf.org/filter-effects/#FilterPrimitivesOverview>
    fn primitive(
        &self,
        id: NodeId,
        element: &Element,
        style: &ComputedStyle,
        all: &Primitives,
    ) -> Option<Image> {
        let document = self.inputs.document;
        let children = || document.children(id).filter_map(|child| document.element(child));
        let number =
            |name, default| element.attribute(name).and_then(parse_number).unwrap_or(default);
        let offset = |default| all.scaled(number("dx", default), number("dy", default));
        let flood = style.svg.flood_color.resolve(style.foreground.color);
        let color = Color { alpha: flood.alpha * style.svg.flood_opacity, ..flood };
        // Chromium has no style for a filter inside `display: none`, and then works in sRGB.
        let is_linear = style.svg_paint.filter_color_space == FilterColorSpace::LinearRgb
            && self.inputs.styles.get(id).is_some();
        let (input, second) = (all.input(element, "in"), all.input(element, "in2"));
        let filter = match element.local_name() {
            "feGaussianBlur" => Filter::Blur(all.deviation(element, 0.0)),
            "feOffset" => Filter::Offset(offset(0.0)),
            "feDropShadow" => Filter::DropShadow {
                offset: offset(2.0),
                sigma: all.deviation(element, 2.0).x,
                color,
            },
            "feColorMatrix" => {
                Filter::Matrix(ColorMatrix { rows: color_matrix(element), is_linear })
            }
            "feComponentTransfer" => {
                Filter::Matrix(ColorMatrix { rows: transfer_matrix(children())?, is_linear })
            }
            "feFlood" => return Some(FilterStep::Flood(all.region, color).into_image()),
            "feBlend" | "feComposite" => {
                return Some(FilterStep::Combined(second, input, operator(element)?).into_image());
            }
            "feMerge" => {
                let nodes = children().filter(|child| child.local_name() == "feMergeNode");
                let layers = nodes.take(MAX_STEPS as usize).map(|node| all.input(node, "in"));
                let over = |below, above| FilterStep::Combined(below, above, Composite::SourceOver);
                return layers.reduce(|below, above| over(below, above).into_image());
            }
            _ => return None,
        };
        Some(filtered(&input, filter))
    }
}

impl Primitives<'_> {
    /// <https://drafts.fxtf.org/filter-effects/#element-attrdef-filter-primitive-in>
    fn input(&self, element: &Element, attribute: &str) -> Image {
        match element.attribute(attribute).unwrap_or_default() {
            "SourceGraphic" => self.source.clone(),
            "SourceAlpha" => {
                let rows = [[0.0; 5], [0.0; 5], [0.0; 5], IDENTITY[3]];
                filtered(&self.source, Filter::Matrix(ColorMatrix { rows, is_linear: false }))
            }
            name => self.named.get(name).unwrap_or(&self.previous).clone(),
        }
    }

    fn scaled(&self, x: f64, y: f64) -> Vec2 {
        let [across, _, _, down, ..] = self.units.transform().as_coeffs();
        Vec2::new(x * across, y * down)
    }

    fn deviation(&self, element: &Element, default: f64) -> Vec2 {
        match element.attribute("stdDeviation").and_then(parse_number_list).as_deref() {
            Some(&[x, y]) if x >= 0.0 && y >= 0.0 => self.scaled(x, y),
            Some(&[both]) if both >= 0.0 => self.scaled(both, both),
            Some([_] | [_, _]) => Vec2::ZERO,
            _ => self.scaled(default, default),
        }
    }

    /// <https://drafts.fxtf.org/filter-effects/#FilterPrimitiveSubRegion>
    fn in_subregion(&self, element: &Element, image: Image) -> Image {
        let names = [("x", Axis::X), ("y", Axis::Y), ("width", Axis::X), ("height", Axis::Y)];
        let given = names.map(|(name, axis)| self.units.length(element.attribute(name), axis));
        if given == [None; 4] {
            return image;
        }
        let ([x, y, width, height], transform) = (given, self.units.transform());
        let whole = transform.inverse().transform_rect_bbox(self.region);
        let size =
            (width.unwrap_or(whole.width()).max(0.0), height.unwrap_or(whole.height()).max(0.0));
        let rect = Rect::from_origin_size((x.unwrap_or(whole.x0), y.unwrap_or(whole.y0)), size);
        FilterStep::Clipped(image, transform.transform_rect_bbox(rect)).into_image()
    }
}

/// That of an `<feBlend>` or an `<feComposite>`. `None` for `arithmetic`.
fn operator(element: &Element) -> Option<Composite> {
    let name = match (element.local_name(), element.attribute("operator")) {
        ("feBlend", _) => element.attribute("mode").unwrap_or_default(),
        (_, Some("arithmetic")) => return None,
        (_, Some("in")) => "source-in",
        (_, Some("out")) => "source-out",
        (_, Some("atop")) => "source-atop",
        (_, name) => name.unwrap_or_default(),
    };
    let known = Composite::NAMES.iter().find(|(own, _)| *own == name);
    Some(known.map_or(Composite::SourceOver, |(_, operator)| *operator))
}

/// <https://drafts.fxtf.org/filter-effects/#feColorMatrixElement>
fn color_matrix(element: &Element) -> [[f32; 5]; 4] {
    let values = element.attribute("values").and_then(parse_number_list).unwrap_or_default();
    match (element.attribute("type").unwrap_or("matrix"), &values[..]) {
        ("saturate", &[amount]) => ColorMatrix::saturate(amount as f32).rows,
        ("hueRotate", &[degrees]) => ColorMatrix::hue_rotate(degrees as f32).rows,
        ("luminanceToAlpha", _) => {
            [[0.0; 5], [0.0; 5], [0.0; 5], [0.2126, 0.7152, 0.0722, 0.0, 0.0]]
        }
        ("matrix", values) if values.len() == 20 => {
            std::array::from_fn(|row| std::array::from_fn(|column| values[row * 5 + column] as f32))
        }
        _ => IDENTITY,
    }
}

/// `None` unless each function is a straight line:
/// <https://drafts.fxtf.org/filter-effects/#feComponentTransferElement>
fn transfer_matrix<'a>(functions: impl Iterator<Item = &'a Element>) -> Option<[[f32; 5]; 4]> {
    let mut rows = IDENTITY;
    for function in functions {
        let tags = ["feFuncR", "feFuncG", "feFuncB", "feFuncA"];
        let Some(channel) = tags.iter().position(|&tag| tag == function.local_name()) else {
            continue;
        };
        let number =
            |name, default| function.attribute(name).and_then(parse_number).unwrap_or(default);
        let table =
            function.attribute("tableValues").and_then(parse_number_list).unwrap_or_default();
        let (slope, intercept) = match (function.attribute("type").unwrap_or_default(), &table[..])
        {
            ("linear", _) => (number("slope", 1.0), number("intercept", 0.0)),
            ("table", &[from, to]) => (to - from, from),
            ("table" | "discrete", &[only]) => (0.0, only),
            ("table" | "discrete", [_, ..]) | ("gamma", _) => return None,
            _ => (1.0, 0.0),
        };
        (rows[channel][channel], rows[channel][4]) = (slope as f32, intercept as f32);
    }
    Some(rows)
}
