//! Where SVG meets CSS boxes: the outermost `<svg>`, and `<foreignObject>` inside it.

use std::rc::Rc;

use kurbo::{Affine, Rect, Size};

use super::build::{MAX_DEPTH, SvgBuilder};
use super::references::too_many_copies;
use super::{MAX_COPIES, SvgContent, SvgInputs, SvgTree};
use crate::css::computed::keywords::Display;
use crate::css::numeric::finite;
use crate::layout::build::{Builder, kind_of};
use crate::layout::controls::DEFAULT_OBJECT_SIZE;
use crate::layout::tree::{BoxId, BoxTree, Content, Kind, LayoutBox, Natural};
use crate::svg::{Axis, LengthBasis, LengthUnit, Tag, parse_length, parse_view_box};
use crate::{Element, Fonts, NodeId};

impl Builder<'_> {
    /// Makes `id` the replaced box of an outermost `<svg>`:
    /// <https://svgwg.org/svg2-draft/coords.html#SizingSVGInCSS>
    pub(in crate::layout) fn fill_svg(&mut self, id: BoxId, element: &Element) {
        let (node, font_size) = (self.tree[id].node, self.tree[id].style.text.font_size.into());
        // 1. `width` and `height` are its natural size, unless they are percentages.
        let basis = LengthBasis { viewport: Size::ZERO, font_size };
        let side = |name| {
            let length = parse_length(element.attribute(name)?)?;
            let is_absolute = length.unit != LengthUnit::Percent && length.number >= 0.0;
            is_absolute.then(|| basis.resolve(length, Axis::X) as f32).filter(|it| it.is_finite())
        };
        let (width, height) = (side("width"), side("height"));
        // 2. They also give its ratio, and failing that the `viewBox` does.
        let view_box = element.attribute("viewBox").and_then(parse_view_box);
        let ratios = [
            width.zip(height).map(|(width, height)| width / height),
            view_box.map(|rect| (rect.width() / rect.height()) as f32),
        ];
        let ratio = ratios.into_iter().flatten().find(|ratio| ratio.is_normal());
        let has_only_ratio = ratio.is_some() && width.or(height).is_none();
        let width = width.or(height.zip(ratio).map(|(height, ratio)| height * ratio));
        let width = width.unwrap_or(DEFAULT_OBJECT_SIZE.width);
        let height = height.or(ratio.map(|ratio| width / ratio));
        let size = taffy::Size { width, height: height.unwrap_or(DEFAULT_OBJECT_SIZE.height) };
        let size = size.map(finite);
        let keeps_ratio = ratio.is_some() && size.width > 0.0 && size.height > 0.0;
        self.tree[id].kind =
            Kind::Replaced(Natural { size, keeps_ratio }, Content::Svg { has_only_ratio });
        self.tree.svg.roots.entry(node).or_default();

        let mut boxes = Vec::new();
        self.generate_foreign_objects(node, 0, &mut boxes);
        self.tree.adopt(id, boxes);
    }

    /// DEVIATION: a `<foreignObject>` is a transformed child of the outermost box. So it is drawn over
    /// all shapes, and the opacity, clips, masks and filters of the groups around it do not reach it.
    fn generate_foreign_objects(&mut self, parent: NodeId, depth: u32, out: &mut Vec<BoxId>) {
        let (document, styles) = (self.document, self.styles);
        for child in document.svg_children(parent) {
            match document.element(child).and_then(Element::svg_kind) {
                Some(Tag::Svg | Tag::Group | Tag::Switch) if depth < MAX_DEPTH => {
                    self.generate_foreign_objects(child, depth + 1, out);
                }
                Some(Tag::ForeignObject) => {
                    let Some(style) = styles.get(child) else { continue };
                    let display = style.own.geometry.display;
                    if !matches!(display, Display::None | Display::Contents)
                        && !matches!(kind_of(display), Kind::TablePart)
                    {
                        let id = self.generate_alone(child, style);
                        self.tree[id].svg_transform.get_or_insert_default();
                        out.push(id);
                    }
                }
                _ => {}
            }
        }
    }
}

impl LayoutBox {
    pub(crate) fn is_svg(&self) -> bool {
        matches!(self.kind, Kind::Replaced(_, Content::Svg { .. }))
    }
}

impl BoxTree {
    pub(super) fn svg_box(&self, element: NodeId) -> Option<BoxId> {
        self.boxes_of(element).first().copied().filter(|&id| self[id].is_svg())
    }

    /// Builds the nodes that are missing, now that the boxes are laid out. Returns how many nodes and
    /// boxes that took.
    pub(crate) fn lay_out_svg(&mut self, inputs: SvgInputs) -> usize {
        if self.svg.roots.is_empty() && self.svg.referring_boxes.is_empty() {
            return 0;
        }
        let SvgInputs { document, styles, fonts, images, warnings, files } = inputs;
        let mut count = 0;
        // An `<svg>` inside a `<foreignObject>` has no size until that is laid out, so it needs another round.
        for _ in 0..MAX_DEPTH {
            let (styles, warnings, files) = (&mut *styles, &mut *warnings, &mut *files);
            let inputs =
                SvgInputs { document, styles, fonts: &mut *fonts, images, warnings, files };
            let (built, roots) = self.build_svg(inputs);
            let laid_out: usize =
                roots.into_iter().map(|id| self.place_foreign_objects(id, fonts)).sum();
            count += built + laid_out;
            if laid_out == 0 {
                break;
            }
        }
        count
    }

    /// Returns how many nodes it has built, and the outermost boxes.
    fn build_svg(&mut self, inputs: SvgInputs) -> (usize, Vec<BoxId>) {
        let mut svg = std::mem::take(&mut self.svg);
        let mut roots = std::mem::take(&mut svg.roots);
        let mut referring_boxes = std::mem::take(&mut svg.referring_boxes);
        referring_boxes.retain(|&id| self[id].refers_to_svg());
        roots.retain(|&element, _| self.svg_box(element).is_some());
        let mut boxes = Vec::from_iter(roots.keys().filter_map(|&element| self.svg_box(element)));
        // A limit should cut the same part off in every run.
        boxes.sort_unstable_by_key(|&id| self[id].node);

        let (mut builder, mut count) = (SvgBuilder::new(&mut svg, inputs), 0);
        for &id in &boxes {
            let new = builder.build_root(self[id].node, self[id].content_box().size());
            let address = |root: &Option<Rc<_>>| root.as_ref().map(Rc::as_ptr);
            let root = roots.entry(self[id].node).or_default();
            if address(root) != address(&new) {
                (*root, count) = (new, count + 1);
                self.needs_bounds(id);
            }
        }
        for &id in &referring_boxes {
            self[id].svg_references = Some(Box::new(builder.box_references(&self[id])));
            self.needs_bounds(id);
        }
        let copies = roots.values().flatten().map(|root| u64::from(root.weight.copies));
        if copies.sum::<u64>() > MAX_COPIES.into() {
            builder.warn(too_many_copies());
        }
        count += builder.built + referring_boxes.len();
        // Without a root nothing keeps track of changes, so nothing may be remembered.
        let kept = if roots.is_empty() { SvgTree::default() } else { svg };
        self.svg = SvgTree { roots, referring_boxes, is_stale: false, ..kept };
        (count, boxes)
    }

    fn place_foreign_objects(&mut self, root: BoxId, fonts: &mut Fonts) -> usize {
        let mut laid_out = 0;
        for id in self[root].children.clone() {
            let placed = self.place_in_svg(self[id].node).and_then(|(_, node, to_box)| {
                let SvgContent::Foreign(rect) = node.content else { return None };
                Some((rect, to_box.pre_translate(rect.origin().to_vec2())))
            });
            let (rect, transform) = placed.unwrap_or((Rect::ZERO, Affine::scale(0.0)));
            let size = taffy::Size { width: rect.width() as f32, height: rect.height() as f32 };
            laid_out += self.lay_out_alone(id, size.map(finite), fonts);
            self[id].svg_transform = Some(Box::new(transform));
            self.needs_bounds(id);
        }
        laid_out
    }
}
