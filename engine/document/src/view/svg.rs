//! What script can ask about an SVG element: <https://svgwg.org/svg2-draft/types.html>

use browserlab_raster::Drawing;
use kurbo::{Affine, BezPath, Point, Rect};

use super::View;
use crate::css::computed::ComputedStyle;
use crate::layout::ImageStore;
use crate::layout::svg::{Located, SvgContent, SvgInputs, SvgNode, pen_of};
use crate::svg::{LengthBasis, Shape, Tag, parse_length};
use crate::{Document, Fonts, NodeId, Styles};

/// The geometry of one SVG element, at one moment. Lengths are in its user space.
pub struct SvgGeometry {
    element: NodeId,
    located: Located,
    /// From the outermost box to the viewport.
    box_to_screen: Affine,
    basis: LengthBasis,
    /// What the attributes say of a shape that has no node, as when it is not in the page.
    unrendered: Option<Shape>,
}

/// Where one character of a text is.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct SvgCharacter {
    /// Where it starts on its baseline. For right-to-left text, that is its right end.
    pub start: Point,
    /// Where it ends there.
    pub end: Point,
    /// How far it advances the pen. Characters that share a glyph share that equally.
    pub advance: f64,
    /// A rectangle around its glyph cell.
    pub extent: Rect,
    /// In degrees, clockwise.
    pub rotation: f64,
}

impl View {
    /// The geometry of `element`, as of the last update.
    pub fn svg_geometry(
        &mut self,
        element: NodeId,
        document: &Document,
        styles: &mut Styles,
        fonts: &mut Fonts,
        images: &dyn ImageStore,
    ) -> SvgGeometry {
        let style = styles.get(element).filter(|_| document.is_connected(element));
        let style = style.map_or_else(ComputedStyle::shared_initial, |style| style.own.clone());
        let (warnings, files) = (&mut self.warnings, &mut self.svg_files);
        let inputs = SvgInputs { document, styles, fonts, images, warnings, files };
        let located = self.tree.locate_in_svg(element, inputs);
        let to_page = located.root.and_then(|root| self.tree.to_page(root).as_affine());
        let box_to_screen = to_page.map(|it| it.then_translate(-self.viewport_scroll()));
        let font_size = style.text.font_size.into();
        let basis = LengthBasis { viewport: located.viewport, font_size };
        let is_shape = |it: &&crate::Element| it.svg_kind() == Some(Tag::Shape);
        let shape = document.element(element).filter(is_shape).filter(|_| located.node.is_none());
        let unrendered = shape.map(|shape| {
            let length = |name: &str| parse_length(shape.attribute(name)?);
            Shape::of(shape, |name, axis| Some(basis.resolve(length(name)?, axis)))
        });
        let box_to_screen = box_to_screen.unwrap_or_default();
        SvgGeometry { element, located, box_to_screen, basis, unrendered }
    }

    /// The files that `<use>` elements have named for the first time since the last call.
    pub fn take_wanted_svg_files(&mut self) -> Vec<url::Url> {
        std::mem::take(&mut self.svg_files.wanted)
    }

    /// The rectangle in the viewport around an element inside an `<svg>`. As in Chromium, its stroke
    /// does not count.
    pub(super) fn svg_client_rect(&self, element: NodeId) -> Option<Rect> {
        let (root, node, to_box) = self.tree.place_in_svg(element)?;
        let to_page = self.tree.to_page(root) * browserlab_raster::Projection::from(to_box);
        Some(to_page.bounds_of(node.bounding_box_of(element)) - self.viewport_scroll())
    }
}

impl SvgGeometry {
    fn node(&self) -> Option<&SvgNode> {
        self.located.node.as_deref()
    }

    fn without_offset(&self, transform: Affine) -> Affine {
        transform.pre_translate(-self.node().map(SvgNode::offset).unwrap_or_default())
    }

    /// `getBBox()`. It is zero for an element that is not in the page, or has `display: none`.
    pub fn bounding_box(&self) -> Rect {
        self.node().map_or(Rect::ZERO, |node| node.bounding_box_of(self.element) + node.offset())
    }

    /// `getCTM()`. That of an `<svg>` includes its `viewBox`.
    pub fn ctm(&self) -> Affine {
        self.without_offset(self.located.to_viewport)
    }

    /// `getScreenCTM()`.
    pub fn screen_ctm(&self) -> Affine {
        self.without_offset(self.box_to_screen * self.located.to_box)
    }

    /// What its relative lengths refer to.
    pub fn basis(&self) -> LengthBasis {
        self.basis
    }

    /// The path of a shape. Any other element has an empty one.
    pub fn path(&self) -> BezPath {
        match self.node().map(|node| &node.content) {
            Some(SvgContent::Shape(content)) => content.shape.to_path(),
            _ => self.unrendered.as_ref().map(Shape::to_path).unwrap_or_default(),
        }
    }

    /// `isPointInFill()`.
    pub fn fill_contains(&self, point: Point) -> bool {
        let Some(node @ SvgNode { content: SvgContent::Shape(content), .. }) = self.node() else {
            return false;
        };
        content.fill(&node.style).contains(point, 1.0)
    }

    /// `isPointInStroke()`. The stroke need not be painted.
    pub fn stroke_contains(&self, point: Point) -> bool {
        let Some(node @ SvgNode { content: SvgContent::Shape(content), .. }) = self.node() else {
            return false;
        };
        let to_box = self.located.to_box;
        match content.stroke(&node.style, to_box) {
            Some((stroke, own)) if own == to_box => stroke.contains(point, to_box.spectral_norm()),
            Some((stroke, _)) => stroke.contains(to_box * point, 1.0),
            None => pen_of(&node.style, self.basis)
                .is_some_and(|pen| Drawing::stroke(self.path(), pen).contains(point, 1.0)),
        }
    }

    /// One for each UTF-16 unit of a `<text>` or of an element inside one, in the order of the text.
    pub fn characters(&self) -> Vec<SvgCharacter> {
        let Some(SvgNode { content: SvgContent::Text(text), .. }) = self.node() else {
            return Vec::new();
        };
        let mut characters = Vec::new();
        for cell in text.cells_of(self.element) {
            let advance = cell.advance / cell.units as f64;
            for unit in 0..cell.units {
                let mut ends = [unit, unit + 1].map(|units| units as f64 * advance);
                if cell.is_right_to_left {
                    ends = ends.map(|x| cell.advance - x);
                }
                let rect = Rect { x0: ends[0], x1: ends[1], ..text.rect_of(cell) };
                let placed = cell.transform.map(|transform| {
                    let [start, end] = ends.map(|x| transform * Point::new(x, 0.0));
                    let [a, b, ..] = transform.as_coeffs();
                    let (extent, rotation) = (transform.transform_rect_bbox(rect), b.atan2(a));
                    SvgCharacter { start, end, advance, extent, rotation: rotation.to_degrees() }
                });
                characters.push(placed.unwrap_or(SvgCharacter { advance, ..Default::default() }));
            }
        }
        characters
    }
}
