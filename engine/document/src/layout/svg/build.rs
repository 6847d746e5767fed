//! From SVG elements to nodes: <https://svgwg.org/svg2-draft/render.html#RenderingTree>

use std::rc::Rc;

use browserlab_raster::Drawing;
use kurbo::{Affine, Rect, Shape as _, Size, Stroke};

use super::effects::Target;
use super::lengths::Lengths;
use super::references::{FileRequests, References};
use super::{Group, ShapeContent, Slot, SvgContent, SvgNode, SvgTree};
use crate::css::computed::ComputedStyle;
use crate::css::computed::keywords::{BorderStyle, Display};
use crate::layout::ImageStore;
use crate::style::PageUnits;
use crate::svg::{Shape, Tag};
use crate::{Document, Fonts, NodeId, Styles};

/// Elements nested deeper than this are not drawn, because building and painting recurse.
pub(super) const MAX_DEPTH: u32 = 256;

/// What nodes are built from.
pub(crate) struct SvgInputs<'a> {
    pub(crate) document: &'a Document,
    pub(crate) styles: &'a mut Styles,
    pub(crate) fonts: &'a mut Fonts,
    pub(crate) images: &'a dyn ImageStore,
    /// What the user should be told.
    pub(crate) warnings: &'a mut Vec<String>,
    pub(crate) files: &'a mut FileRequests,
}

/// It lives for one update.
pub(super) struct SvgBuilder<'a> {
    pub(super) tree: &'a mut SvgTree,
    pub(super) inputs: SvgInputs<'a>,
    pub(super) references: References,
    pub(super) page_units: PageUnits,
    pub(super) depth: u32,
    /// How many nodes it has made.
    pub(super) built: usize,
}

/// What an element is built in.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    /// What percentages are of.
    pub(super) viewport: Size,
    pub(super) reached: Reached,
}

/// How the builder has come to an element.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reached {
    /// From its parent. Only such a node is kept in the element's slot.
    InPlace,
    /// Through a reference to a marker, a mask or the like. It has its own style.
    AsResource,
    /// Through a `<use>` of this element, and so it inherits the style of that.
    AsCopyOf(NodeId),
}

impl<'a> SvgBuilder<'a> {
    pub(super) fn new(tree: &'a mut SvgTree, inputs: SvgInputs<'a>) -> Self {
        let page_units = inputs.styles.page_units(inputs.document);
        if tree.page_units.replace(page_units) != Some(page_units) {
            tree.slots.clear();
        }
        tree.slots.resize(tree.slots.len().max(inputs.document.id_limit()), None);
        Self { tree, inputs, references: References::default(), page_units, depth: 0, built: 0 }
    }

    pub(super) fn warn(&mut self, warning: String) {
        if !self.inputs.warnings.contains(&warning) {
            self.inputs.warnings.push(warning);
        }
    }

    /// The node of an outermost `<svg>` whose content box has `size`.
    pub(super) fn build_root(&mut self, id: NodeId, size: Size) -> Option<Rc<SvgNode>> {
        self.kept_or_built(id, None, size, |builder| {
            let style = builder.inputs.styles.get(id)?.own.clone();
            let lengths = builder.lengths(builder.inputs.document.element(id)?, &style, size);
            let viewport = lengths.viewport(size.to_rect());
            let scope = Scope { viewport: viewport.size, reached: Reached::InPlace };
            let children = builder.build_children(id, &style, scope);
            let group = Group { children, viewport: Some(viewport.size), ..Group::default() };
            let node = SvgNode::new(id, style, SvgContent::Group(group));
            Some(SvgNode { transform: viewport.transform, ..node })
        })
    }

    pub(super) fn build_children(
        &mut self,
        id: NodeId,
        style: &Rc<ComputedStyle>,
        scope: Scope,
    ) -> Vec<Rc<SvgNode>> {
        let document = self.inputs.document;
        self.look_over_children(id, scope);
        let build = |child| match scope.reached {
            Reached::InPlace => self.kept_or_built(child, Some(id), scope.viewport, |builder| {
                builder.build(child, style, scope)
            }),
            _ => self.build(child, style, scope).map(Rc::new),
        };
        document.svg_children(id).filter_map(build).collect()
    }

    /// Even a child that is not drawn may come to be, or may ask for something that is not supported.
    pub(super) fn look_over_children(&mut self, id: NodeId, scope: Scope) {
        let document = self.inputs.document;
        for child in document.children(id) {
            let Some(element) = document.element(child) else { continue };
            if scope.reached != Reached::InPlace {
                self.tree.referenced.insert(child);
            }
            if element.svg_kind() == Some(Tag::Animation) {
                let tag = element.local_name();
                self.warn(format!("SVG's <{tag}> is not supported, so its target stands still"));
            }
        }
    }

    /// The node in the slot of `id` if that is still good, and otherwise a new one.
    fn kept_or_built(
        &mut self,
        id: NodeId,
        parent: Option<NodeId>,
        viewport: Size,
        build: impl FnOnce(&mut Self) -> Option<SvgNode>,
    ) -> Option<Rc<SvgNode>> {
        if let Some((node, slot)) = self.tree.slot(id)
            && slot.viewport == viewport
        {
            return Some(node);
        }
        let outer = self.references.dependant.replace(id);
        let node = build(self).map(Rc::new);
        self.references.dependant = outer;
        let node = node?;
        let slot = Slot { node: Rc::downgrade(&node), parent, viewport };
        if let SvgContent::Text(text) = &node.content {
            for span in &text.spans {
                self.tree.slots[span.element.index()] = Some(slot.clone());
            }
        }
        self.tree.slots[id.index()] = Some(slot);
        Some(node)
    }

    /// `None` with `display: none`. `parent` is what a copy inherits from.
    pub(super) fn style_of(
        &mut self,
        id: NodeId,
        parent: &Rc<ComputedStyle>,
        scope: Scope,
    ) -> Option<Rc<ComputedStyle>> {
        let style = match scope.reached {
            Reached::InPlace => self.inputs.styles.get(id)?.own.clone(),
            Reached::AsResource => self.count_copies(1).and_then(|()| self.resource_style(id))?,
            Reached::AsCopyOf(root) => {
                self.count_copies(1).map(|()| self.copy_style(id, root, parent))?
            }
        };
        (style.geometry.display != Display::None).then_some(style)
    }

    pub(super) fn build(
        &mut self,
        id: NodeId,
        parent: &Rc<ComputedStyle>,
        scope: Scope,
    ) -> Option<SvgNode> {
        self.build_sized(id, parent, scope, [None; 2])
    }

    /// `sides` are the width and the height that a `<use>` gives an `<svg>` or a `<symbol>`.
    pub(super) fn build_sized(
        &mut self,
        id: NodeId,
        parent: &Rc<ComputedStyle>,
        scope: Scope,
        sides: [Option<f64>; 2],
    ) -> Option<SvgNode> {
        let element = self.inputs.document.element(id)?;
        let (tag, style) = (element.svg_kind()?, self.style_of(id, parent, scope)?);
        let lengths = self.lengths(element, &style, scope.viewport);
        // 1. What it shows, and the way from there to the space that its `transform` applies to.
        let (content, inner) = self.nested(|builder| {
            let plain = |content| Some((content, Affine::IDENTITY));
            match tag {
                Tag::Shape => plain(builder.build_shape(id, lengths, scope)),
                Tag::Group | Tag::Switch => {
                    let children = builder.build_children(id, &style, scope);
                    plain(SvgContent::Group(Group { children, ..Group::default() }))
                }
                Tag::Svg | Tag::Symbol => builder.build_viewport(id, &style, lengths, scope, sides),
                Tag::Use => Some(builder.build_use(id, &style, lengths, scope)),
                Tag::Text => plain(SvgContent::Text(builder.build_text(id, &style, scope).into())),
                Tag::Image => plain(SvgContent::Image(lengths.rect(builder.image_size(id)))),
                Tag::ForeignObject => builder.build_foreign(lengths, scope).and_then(plain),
                Tag::Animation | Tag::Other => None,
            }
        })?;
        if scope.reached != Reached::InPlace {
            self.count_copies(content.bulk())?;
        }
        self.built += 1;
        if style.box_paint.outline_style != BorderStyle::None && tag != Tag::ForeignObject {
            self.warn("an `outline` is not drawn inside an <svg>".into());
        }
        let mut node = SvgNode::new(id, style.clone(), content);
        // 2. Its transform and its effects, which may both depend on how large that has turned out.
        node.transform = lengths.transform(inner.transform_rect_bbox(node.bounding_box)) * inner;
        let target =
            Target { element: id, bounding_box: node.bounding_box, viewport: scope.viewport };
        // The box of a `<foreignObject>` has its effects.
        let effects = (tag != Tag::ForeignObject).then(|| self.effects(target, lengths));
        node.take_effects(effects.flatten());
        Some(node)
    }

    /// Runs `build` one level further down, unless that is too deep.
    pub(super) fn nested<T>(&mut self, build: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth >= MAX_DEPTH {
            return self.cut(format!("SVG nested more than {MAX_DEPTH} deep is not drawn"));
        }
        self.depth += 1;
        let built = build(self);
        self.depth -= 1;
        built
    }

    fn build_shape(&mut self, id: NodeId, lengths: Lengths, scope: Scope) -> SvgContent {
        self.look_over_children(id, scope);
        let shape = lengths.shape();
        let paints = self.paints(id, lengths, || shape.bounding_box());
        let mut pen = paints.pen(lengths);
        if let Some(pen) = pen.as_mut().filter(|pen| !pen.dash_pattern.is_empty()) {
            self.fit_dashes(pen, &shape, lengths);
        }
        let markers = match &shape {
            Shape::Path(data) => self.build_markers(id, data, lengths),
            Shape::Rect(..) | Shape::Ellipse(..) => Vec::new(),
        };
        let drawings = Default::default();
        SvgContent::Shape(ShapeContent { shape, paints, pen, markers, drawings })
    }

    /// <https://svgwg.org/svg2-draft/paths.html#PathLengthAttribute>
    fn fit_dashes(&mut self, pen: &mut Stroke, shape: &Shape, lengths: Lengths) {
        /// As a share of the path's size.
        const ACCURACY: f64 = 1e-6;
        let path = shape.to_path();
        if let Some(claimed) = lengths.path_length() {
            let scale = path.perimeter(path.control_box().size().max_side() * ACCURACY) / claimed;
            pen.dash_pattern.iter_mut().for_each(|dash| *dash *= scale);
            pen.dash_offset *= scale;
        }
        if !pen.dash_pattern.iter().sum::<f64>().is_normal() {
            pen.dash_pattern.clear();
        } else if Drawing::has_too_many_dashes(&path, pen) {
            let most = Drawing::MAX_DASHES;
            self.warn(format!(
                "an SVG stroke with more than {most} dashes and gaps is drawn solid"
            ));
        }
    }

    /// <https://svgwg.org/svg2-draft/coords.html#EstablishingANewSVGViewport>
    fn build_viewport(
        &mut self,
        id: NodeId,
        style: &Rc<ComputedStyle>,
        lengths: Lengths,
        scope: Scope,
        [width, height]: [Option<f64>; 2],
    ) -> Option<(SvgContent, Affine)> {
        let [own_width, own_height] = lengths.sides();
        let size = Size::new(
            width.or(own_width).unwrap_or(scope.viewport.width),
            height.or(own_height).unwrap_or(scope.viewport.height),
        );
        let rect = Rect::from_origin_size(lengths.offset().to_point(), size);
        let viewport = lengths.viewport(rect);
        if !viewport.transform.determinant().is_normal() {
            return None;
        }
        let group = Group {
            children: self.build_children(id, style, Scope { viewport: viewport.size, ..scope }),
            viewport: Some(viewport.size),
            clip: lengths.overflow_clip(rect, &viewport),
            copy: None,
        };
        Some((SvgContent::Group(group), viewport.transform))
    }

    fn image_size(&self, id: NodeId) -> Size {
        let pixels = self.inputs.images.size_of(id);
        pixels.map_or(Size::ZERO, |pixels| crate::natural_size(pixels, 1.0))
    }

    fn build_foreign(&mut self, lengths: Lengths, scope: Scope) -> Option<SvgContent> {
        if scope.reached != Reached::InPlace {
            self.warn("a <foreignObject> is not drawn through a <use>, a marker or a mask".into());
            return None;
        }
        Some(SvgContent::Foreign(lengths.rect(Size::ZERO)))
    }
}
