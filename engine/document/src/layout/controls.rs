//! The elements whose content is not their children: images, canvases and form controls.
//!
//! Their default sizes are Chromium's: <https://html.spec.whatwg.org/#widgets>

use std::rc::Rc;

use taffy::Size;

use super::build::Builder;
use super::inline::line_height;
use super::tree::{BoxId, Content, Kind, Natural, Part};
use crate::css::computed::ComputedStyle;
use crate::css::computed::keywords::{Appearance, Display};
use crate::text::{Span, ZERO_WIDTH_SPACE};
use crate::{Document, Element, NodeId};

/// The room that a drop-down keeps for its arrow.
pub(crate) const ARROW_WIDTH: f32 = 16.0;
/// The room on each side of a drop-down's text.
pub(crate) const SELECT_INSET: f32 = 4.0;
/// <https://drafts.csswg.org/css-images-3/#default-object-size>
pub(super) const DEFAULT_OBJECT_SIZE: Size<f32> = Size { width: 300.0, height: 150.0 };
/// HTML's defaults for `size` and `cols`, and for `rows`.
const DEFAULT_COLUMNS: i32 = 20;
const DEFAULT_ROWS: i32 = 2;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Widget {
    /// One line of text, centred in its height.
    Field,
    TextArea,
    Select,
    Checkbox,
    Radio,
    Range,
    Swatch,
    Progress,
    Meter,
}

impl Builder<'_> {
    /// Whether the element is one rectangle even when it is inline.
    pub(super) fn is_atomic(&self, node: NodeId) -> bool {
        let name = self.document.element(node).map_or("", Element::local_name);
        matches!(name, "audio" | "button" | "canvas" | "embed" | "fieldset" | "iframe" | "img")
            || matches!(
                name,
                "input" | "meter" | "progress" | "select" | "svg" | "textarea" | "video"
            )
            || name == "foreignObject"
    }

    /// Makes `id` a replaced box with all that it shows, unless it is an ordinary element's.
    pub(super) fn fill_replaced(&mut self, id: BoxId) -> bool {
        let node = self.tree[id].node;
        let Some(element) = self.document.element(node) else { return false };
        let em = self.tree[id].style.text.font_size;
        match element.local_name() {
            "img" | "canvas" => self.fill_pixels(id, element),
            "input" => self.fill_input(id, element),
            "textarea" => self.fill_text_area(id, element),
            "select" => self.fill_select(id),
            "progress" => self.replace(id, 10.0 * em, em, Content::Widget(Widget::Progress)),
            "meter" => self.replace(id, 5.0 * em, em, Content::Widget(Widget::Meter)),
            "iframe" => self.replace(id, 300.0, 150.0, Content::Frame),
            "svg" => self.fill_svg(id, element),
            name @ ("audio" | "embed" | "video") => {
                self.warn(format!("<{name}> takes up room but is not drawn"));
                self.fill_blank(id);
            }
            _ => return false,
        }
        true
    }

    fn fill_blank(&mut self, id: BoxId) {
        let node = self.tree[id].node;
        let length = |name| {
            let text = self.document.attribute(node, name)?;
            text.trim_end_matches("px").parse::<f32>().ok().filter(|number| number.is_finite())
        };
        let width = length("width").unwrap_or(DEFAULT_OBJECT_SIZE.width);
        let height = length("height").unwrap_or(DEFAULT_OBJECT_SIZE.height);
        self.replace(id, width, height, Content::Nothing);
    }

    fn replace(&mut self, id: BoxId, width: f32, height: f32, content: Content) {
        let size = Size { width, height }.map(|side| side.max(0.0));
        let keeps_ratio = content == Content::Pixels && width > 0.0 && height > 0.0;
        self.tree[id].kind = Kind::Replaced(Natural { size, keeps_ratio }, content);
    }

    fn fill_pixels(&mut self, id: BoxId, element: &Element) {
        let node = self.tree[id].node;
        let size = self
            .images
            .size_of(node)
            .map(|pixels| super::natural_size(pixels, self.images.density_of(node)));
        match (size, element.attribute("alt").filter(|alt| !alt.is_empty())) {
            (Some(size), _) => {
                self.replace(id, size.width as f32, size.height as f32, Content::Pixels)
            }
            (None, Some(alt)) => self.show_label(id, alt),
            (None, None) => self.replace(id, 0.0, 0.0, Content::Pixels),
        }
    }

    /// Makes `id` a plain box around `label`.
    fn show_label(&mut self, id: BoxId, label: &str) {
        let (node, style) = (self.tree[id].node, self.tree[id].style.clone());
        self.tree[id].kind = Kind::Block;
        self.tree[id].is_shrink_to_fit = true;
        let text = self.text(node, Part::Own, &style, format!("{label}{ZERO_WIDTH_SPACE}"));
        self.attach_children(id, vec![text]);
    }

    fn fill_input(&mut self, id: BoxId, input: &Element) {
        let value = input.attribute("value");
        let has_face = self.tree[id].style.box_paint.appearance == Appearance::Auto;
        let side = if has_face { 13.0 } else { 0.0 };
        match input.attribute("type").unwrap_or_default().to_ascii_lowercase().as_str() {
            "checkbox" => self.replace(id, side, side, Content::Widget(Widget::Checkbox)),
            "radio" => self.replace(id, side, side, Content::Widget(Widget::Radio)),
            "range" => self.replace(id, 129.0, 16.0, Content::Widget(Widget::Range)),
            "color" => self.replace(id, 44.0, 23.0, Content::Widget(Widget::Swatch)),
            "button" => self.show_label(id, value.unwrap_or_default()),
            "submit" | "image" => self.show_label(id, value.unwrap_or("Submit")),
            "reset" => self.show_label(id, value.unwrap_or("Reset")),
            "file" => self.show_label(id, "No file chosen"),
            kind => {
                let style = self.tree[id].style.clone();
                let (average, widest) = self.fonts.glyph_widths(&style.text);
                let width = self.count(id, "size", DEFAULT_COLUMNS) * average + widest - average;
                let height = line_height(&style.text, self.fonts.metrics(&style.text));
                self.replace(id, width.ceil(), height, Content::Widget(Widget::Field));
                let value = self.document.control_value(self.tree[id].node);
                let shown = value.chars().map(|c| if kind == "password" { '\u{2022}' } else { c });
                self.show_value(id, input, shown.collect());
            }
        }
    }

    fn fill_text_area(&mut self, id: BoxId, area: &Element) {
        const SCROLL_BAR_WIDTH: f32 = 15.0;
        let (node, style) = (self.tree[id].node, self.tree[id].style.clone());
        let columns =
            self.count(id, "cols", DEFAULT_COLUMNS) * self.fonts.glyph_widths(&style.text).0;
        let line = line_height(&style.text, self.fonts.metrics(&style.text));
        let (width, height) =
            (columns.ceil() + SCROLL_BAR_WIDTH, self.count(id, "rows", DEFAULT_ROWS) * line);
        self.replace(id, width, height, Content::Widget(Widget::TextArea));
        self.show_value(id, area, self.document.control_value(node));
    }

    /// DEVIATION: a list box is drawn as a drop-down too.
    fn fill_select(&mut self, id: BoxId) {
        let (node, style) = (self.tree[id].node, self.tree[id].style.clone());
        let document = self.document;
        let widths =
            document.options(node).map(|option| self.width_of(&label_of(document, option), &style));
        let widest = widths.fold(0.0, f32::max).ceil();
        let has_face = style.box_paint.appearance == Appearance::Auto;
        let (room, margin) = if has_face { (SELECT_INSET + ARROW_WIDTH, 2.0) } else { (0.0, 0.0) };
        let height = self.fonts.metrics(&style.text).line_height + margin;
        self.replace(id, widest + room, height, Content::Widget(Widget::Select));

        let label = document.selected_option(node).map(|option| label_of(document, option));
        self.show_line(id, Part::Own, &style, &label.unwrap_or_default());
    }

    fn width_of(&mut self, text: &str, style: &ComputedStyle) -> f32 {
        let span = Span { bytes: 0..text.len(), style: style.text.clone() };
        self.fonts.shape(text, &[span], style.text.direction).width()
    }

    fn count(&self, id: BoxId, attribute: &str, default: i32) -> f32 {
        self.number(self.tree[id].node, attribute).filter(|&n| n > 0).unwrap_or(default) as f32
    }

    fn show_value(&mut self, id: BoxId, control: &Element, value: String) {
        let placeholder = self.styles.get(self.tree[id].node).and_then(|s| s.placeholder.as_ref());
        match placeholder.zip(control.attribute("placeholder")).filter(|_| value.is_empty()) {
            Some((style, text)) => self.show_line(id, Part::Placeholder, style, text),
            None => self.show_line(id, Part::Own, &self.tree[id].style.clone(), &value),
        }
    }

    /// The zero-width space gives an empty control its baseline.
    fn show_line(&mut self, id: BoxId, part: Part, style: &Rc<ComputedStyle>, text: &str) {
        let text = self.text(self.tree[id].node, part, style, format!("{text}{ZERO_WIDTH_SPACE}"));
        let lines = self.anonymous(id, Display::Block, vec![text]);
        self.tree.adopt(id, vec![lines]);
    }
}

fn label_of(document: &Document, option: NodeId) -> String {
    document
        .attribute(option, "label")
        .map_or_else(|| document.collapsed_text(option), String::from)
}
