//! The kinds of SVG element, and what they have in common.

use html5ever::ns;

use crate::{Document, Element, NodeId};

/// What an SVG element does in a picture.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tag {
    Svg,
    /// `<g>` and `<a>`.
    Group,
    Switch,
    Use,
    Symbol,
    /// A basic shape or a `<path>`.
    Shape,
    Text,
    Image,
    ForeignObject,
    /// One of SMIL's, which are not supported.
    Animation,
    /// It shows only where something refers to it, as a gradient does, or not at all.
    Other,
}

impl Element {
    /// Its tag, if it is an SVG element.
    pub fn svg_tag(&self) -> Option<&str> {
        (self.name.ns == ns!(svg)).then_some(&self.name.local)
    }

    pub(crate) fn svg_kind(&self) -> Option<Tag> {
        Some(match self.svg_tag()? {
            "circle" | "ellipse" | "line" | "path" | "polygon" | "polyline" | "rect" => Tag::Shape,
            "g" | "a" => Tag::Group,
            "svg" => Tag::Svg,
            "switch" => Tag::Switch,
            "use" => Tag::Use,
            "symbol" => Tag::Symbol,
            "text" => Tag::Text,
            "image" => Tag::Image,
            "foreignObject" => Tag::ForeignObject,
            "animate" | "animateMotion" | "animateTransform" | "set" => Tag::Animation,
            _ => Tag::Other,
        })
    }

    /// Its `href`, or else its `xlink:href`.
    pub(crate) fn svg_href(&self) -> Option<&str> {
        self.attribute("href").or_else(|| {
            let mut all = self.attributes.iter();
            let (_, value) =
                all.find(|(name, _)| name.ns == ns!(xlink) && &*name.local == "href")?;
            Some(value.as_str())
        })
    }

    /// Whether it is meant for this user agent, whose language is English:
    /// <https://svgwg.org/svg2-draft/struct.html#ConditionalProcessing>
    pub(crate) fn passes_svg_conditions(&self) -> bool {
        let is_english = |tag: &str| {
            tag.trim_ascii().split('-').next().is_some_and(|it| it.eq_ignore_ascii_case("en"))
        };
        self.attributes().all(|(name, value)| match name {
            "systemLanguage" => value.split(',').any(is_english),
            "requiredExtensions" => value.trim_ascii() == &*ns!(html),
            _ => true,
        })
    }
}

impl Document {
    /// The tag of `id`, if it is an SVG element.
    pub fn svg_tag(&self, id: NodeId) -> Option<&str> {
        self.element(id)?.svg_tag()
    }

    /// Whether `id` is HTML's `<style>` or SVG's.
    pub fn is_style_element(&self, id: NodeId) -> bool {
        self.html_tag(id).or_else(|| self.svg_tag(id)) == Some("style")
    }

    /// Whether `id` is an SVG element that SVG's own rules place. An outermost `<svg>` is not: it has
    /// a CSS box.
    pub(crate) fn is_svg_content(&self, id: NodeId) -> bool {
        self.svg_tag(id).is_some() && self.parent(id).is_some_and(|it| self.holds_svg_content(it))
    }

    /// Whether the children of `id` are placed by SVG's rules.
    pub(crate) fn holds_svg_content(&self, id: NodeId) -> bool {
        self.svg_tag(id).is_some_and(|tag| tag != "foreignObject")
    }

    /// The children of a container that may be drawn. Of a `<switch>`, that is only the first:
    /// <https://svgwg.org/svg2-draft/struct.html#SwitchElement>
    pub(crate) fn svg_children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let is_drawn = |element: &Element| {
            let kind = element.svg_kind();
            !matches!(kind, None | Some(Tag::Symbol | Tag::Animation | Tag::Other))
                && element.passes_svg_conditions()
        };
        let most = if self.svg_tag(id) == Some("switch") { 1 } else { usize::MAX };
        self.children(id).filter(move |&child| self.element(child).is_some_and(is_drawn)).take(most)
    }
}
