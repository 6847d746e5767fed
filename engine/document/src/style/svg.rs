//! What is special in the style of SVG elements: presentation attributes, and the copies of `<use>`.
//! <https://svgwg.org/svg2-draft/styling.html#PresentationAttributes>
//!
//! The standard puts `cx`, `transform` and the other *geometry attributes* through the cascade too. A
//! chart changes thousands of those in a frame, and hardly ever has CSS for them. So here they go
//! through the cascade only for an element that has such CSS. Layout reads the others directly.

use std::ops::Range;
use std::rc::Rc;

use browserlab_raster::Viewport;
use cssparser::Parser;
use kurbo::{Point, Vec2};
use rustc_hash::FxHashSet;

use super::cascade::{Level, Matched};
use super::resolver::StyleResolver;
use super::{Entry, Styles};
use crate::css::computed::ComputedStyle;
use crate::css::computed::svg::PlacedBy;
use crate::css::computed::values::Length;
use crate::css::input::{Context, Input};
use crate::css::syntax::Syntax;
use crate::css::syntax::svg::UserLength;
use crate::css::token::{Token, read_tokens, tokenize};
use crate::svg::{TransformItem, parse_transform_list};
use crate::{Declarations, Document, Element, Fonts, NodeId, Source};

/// Whether the attribute `name` stands for the property of that name, on any SVG element.
#[rustfmt::skip]
fn is_presentation_attribute(name: &str) -> bool {
    matches!(name,
        "alignment-baseline" | "baseline-shift" | "clip-path" | "clip-rule" | "color"
        | "color-interpolation-filters" | "direction" | "display" | "dominant-baseline" | "fill"
        | "fill-opacity" | "fill-rule" | "filter" | "flood-color" | "flood-opacity" | "font-family"
        | "font-size" | "font-stretch" | "font-style" | "font-variant" | "font-weight" | "image-rendering"
        | "letter-spacing" | "marker-end" | "marker-mid" | "marker-start" | "mask" | "mask-type"
        | "opacity" | "overflow" | "paint-order" | "pointer-events" | "shape-rendering"
        | "stop-color" | "stop-opacity" | "stroke" | "stroke-dasharray" | "stroke-dashoffset"
        | "stroke-linecap" | "stroke-linejoin" | "stroke-miterlimit" | "stroke-opacity"
        | "stroke-width" | "text-anchor" | "text-decoration" | "transform-origin" | "vector-effect"
        | "visibility" | "word-spacing" | "writing-mode"
    )
}

fn is_geometry(name: &str) -> bool {
    matches!(name, "x" | "y" | "cx" | "cy" | "r" | "rx" | "ry" | "width" | "height" | "transform")
}

/// Whether any of `matched` sets an element's geometry, or may animate it.
pub(super) fn may_style_geometry(matched: &[Matched]) -> bool {
    let authored = matched.iter().filter(|rule| rule.level != Level::Hints);
    authored.flat_map(|rule| &rule.block.0).any(|declaration| {
        let name = declaration.property.name();
        is_geometry(name) || matches!(name, "transition-duration" | "animation-name")
    })
}

/// Whether a change to the attribute `name` changes the hints of the SVG element that has `entry`.
pub(super) fn is_restyled_by(name: &str, entry: &Entry) -> bool {
    if !is_geometry(name) {
        return is_presentation_attribute(name) || name == "space";
    }
    entry.style.as_ref().is_some_and(|style| style.own.placed_by != PlacedBy::SvgAttributes)
}

/// The declarations that an SVG element's tag and attributes stand for.
#[derive(Default)]
pub(super) struct Hints {
    /// All names and values. Elements with the same text can share one parsed block.
    pub(super) text: String,
    /// Where each name and its value are in that.
    parts: Vec<[Range<usize>; 2]>,
}

impl Hints {
    pub(super) fn of(element: &Element, placed_by: PlacedBy) -> Self {
        let (mut hints, tag) = (Self::default(), element.local_name());
        hints.add_defaults(tag, placed_by);
        for (name, value) in element.attributes() {
            let is_property = match (placed_by, tag) {
                _ if !is_geometry(name) => is_presentation_attribute(name),
                (PlacedBy::Layout, "svg") => matches!(name, "width" | "height" | "transform"),
                (PlacedBy::SvgProperties, "circle" | "ellipse" | "rect" | "image")
                | (PlacedBy::SvgProperties, "foreignObject") => true,
                (PlacedBy::SvgProperties, _) => name == "transform",
                _ => false,
            };
            match name {
                "space" if value == "preserve" => hints.add("white-space", "pre"),
                // It is no property here, so this only has it reported.
                "color-interpolation" if value == "linearRGB" => hints.add(name, value),
                _ if !is_property || value.is_empty() => {}
                "transform" => hints.add(name, &transform_as_css(value)),
                _ => hints.add(name, value),
            }
        }
        hints
    }

    /// SVG's user-agent style sheet: <https://svgwg.org/svg2-draft/styling.html#UAStyleSheet>
    fn add_defaults(&mut self, tag: &str, placed_by: PlacedBy) {
        if placed_by != PlacedBy::Layout {
            self.add("transform-origin", "0 0");
        }
        if matches!(tag, "svg" | "symbol" | "marker" | "pattern" | "image" | "foreignObject") {
            self.add("overflow", "hidden");
        }
        if matches!(tag, "text" | "foreignObject") {
            self.add("display", "block");
        }
        if tag == "text" {
            self.add("white-space", "nowrap");
        }
    }

    /// A null character ends each part. CSS has none, so no `style` attribute has the same text.
    fn add(&mut self, name: &str, value: &str) {
        self.parts.push([name, value].map(|part| {
            let start = self.text.len();
            self.text.extend([part, "\0"]);
            start..start + part.len()
        }));
    }

    /// Each value is parsed by itself, so an error in one cannot swallow the next.
    pub(super) fn parse(&self, source: &mut Source) -> Declarations {
        let mut block = Declarations::default();
        for part in &self.parts {
            let [name, value] = part.clone().map(|range| &self.text[range]);
            let tokens = read_tokens(&mut Parser::new(value), source.base, false);
            let mut tokens = tokens.unwrap_or_default();
            let is_length = name.ends_with("-spacing")
                || matches!(name, "font-size" | "width" | "height" | "transform-origin");
            for token in tokens.iter_mut().filter(|_| is_length) {
                if let Token::Number(number, _) = *token {
                    *token = Token::Dimension(number, "px".into());
                }
            }
            block.add(name, tokens, None, false, source);
        }
        block
    }
}

fn transform_as_css(attribute: &str) -> String {
    let translate = |Vec2 { x, y }| format!("translate({x}px,{y}px)");
    let function = |item: TransformItem| match item {
        TransformItem::Matrix(matrix) => {
            format!("matrix({})", matrix.as_coeffs().map(|number| number.to_string()).join(","))
        }
        TransformItem::Translate(offset) => translate(offset),
        TransformItem::Scale(Vec2 { x, y }) => format!("scale({x},{y})"),
        TransformItem::Rotate(angle, Point::ZERO) => format!("rotate({angle}deg)"),
        TransformItem::Rotate(angle, centre) => {
            let [there, back] = [centre.to_vec2(), -centre.to_vec2()].map(translate);
            format!("{there} rotate({angle}deg) {back}")
        }
        TransformItem::SkewX(angle) => format!("skewX({angle}deg)"),
        TransformItem::SkewY(angle) => format!("skewY({angle}deg)"),
    };
    let list = parse_transform_list(attribute).filter(|list| !list.is_empty());
    list.map_or("none".into(), |list| list.into_iter().map(function).collect())
}

/// The style for transitions to start from, if the geometry attributes of `id` have only now begun to
/// go through the cascade. `old` never had them, so they would seem to have been 0.
pub(super) fn rebase(
    old: &ComputedStyle,
    new: &ComputedStyle,
    document: &Document,
    id: NodeId,
) -> Option<Rc<ComputedStyle>> {
    if (old.placed_by, new.placed_by) != (PlacedBy::SvgAttributes, PlacedBy::SvgProperties) {
        return None;
    }
    let mut start =
        ComputedStyle { svg: new.svg.clone(), geometry: new.geometry.clone(), ..old.clone() };
    if document.attribute(id, "transform").is_some() {
        Rc::make_mut(&mut start.effects).transform_parts = new.effects.transform_parts.clone();
    }
    Some(Rc::new(start))
}

/// What `rem` and the viewport's units are.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct PageUnits {
    root_font_size: Option<f32>,
    viewport: Viewport,
}

impl PageUnits {
    /// A list of CSS lengths in an attribute of an element that has `style`.
    pub(crate) fn parse_lengths(self, text: &str, style: &ComputedStyle) -> Option<Vec<Length>> {
        let Self { root_font_size, viewport } = self;
        let context = &Context { root_font_size, ..Context::detached(style, viewport) };
        let input = Input { tokens: &tokenize(text, None)?, style, context };
        Some(input.entirely(|input| input.list(|input| input.many(UserLength::parse)))?.concat())
    }
}

impl Styles {
    pub(crate) fn page_units(&self, document: &Document) -> PageUnits {
        let root = document.first_element(document.children(NodeId::DOCUMENT));
        let root_font_size = root.and_then(|root| self.get(root)).map(|it| it.own.text.font_size);
        PageUnits { root_font_size, viewport: self.viewport }
    }

    /// The style of an SVG element that may have none on record: one that is inside `display: none`,
    /// or in a file that a `<use>` has named.
    pub(crate) fn style_of_undisplayed(
        &mut self,
        document: &Document,
        fonts: &mut Fonts,
        id: NodeId,
    ) -> Rc<ComputedStyle> {
        self.has_unrecorded_styles = true;
        StyleResolver::new(self, document, fonts).resolve_undisplayed(id, None)
    }

    /// The style of `id` in the copy of `root` that a `<use>` shows. Selectors see nothing outside that
    /// copy, and it inherits from `parent`: <https://svgwg.org/svg2-draft/struct.html#UseStyleInheritance>
    ///
    /// DEVIATION: a copy has no transitions or animations of its own.
    pub(crate) fn style_of_copy(
        &mut self,
        document: &Document,
        fonts: &mut Fonts,
        (id, root): (NodeId, NodeId),
        parent: &Rc<ComputedStyle>,
    ) -> Rc<ComputedStyle> {
        self.has_unrecorded_styles = true;
        let depth = document.flat_lineage(id).count() - 1;
        // What those caches know of an element's place among its siblings holds only in the page.
        let of_page = std::mem::take(&mut self.selector_caches);
        let mut resolver = StyleResolver::new(self, document, fonts);
        resolver.copy_root = Some(root);
        let style = resolver.match_and_compute((id, None), depth, parent);
        self.selector_caches = of_page;
        style
    }

    /// Whether `id` may have `inherit` for a property that is not inherited by default.
    pub(crate) fn may_inherit_explicitly(&self, document: &Document, id: NodeId) -> bool {
        let parent = document.flat_parent(id).map(|parent| &self.entries[parent.index()]);
        parent.is_some_and(|entry| entry.has_child_with_explicit_inherit)
    }

    pub(super) fn note_rematched(&mut self, document: &Document, dirty: &FxHashSet<NodeId>) {
        if self.has_unrecorded_styles {
            let in_svg = dirty.iter().filter(|&&id| document.svg_tag(id).is_some());
            self.damage.rematched.extend(in_svg);
        }
    }
}
