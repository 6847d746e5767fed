//! Clip paths, masks and filters, fitted to one element: <https://drafts.fxtf.org/css-masking/>

use std::rc::Rc;

use browserlab_raster::{FillRule, MaskMode};
use kurbo::{Affine, BezPath, Rect, Size};

use super::build::SvgBuilder;
use super::filter::FilterGraph;
use super::lengths::Lengths;
use super::node::{Weight, union};
use super::paints::Units;
use super::{SvgContent, SvgNode};
use crate::NodeId;
use crate::css::computed::ComputedStyle;
use crate::css::computed::compositing::{ClipPathValue, MaskImage, MaskSource, ReferenceBox};
use crate::css::computed::keywords::Visibility;
use crate::css::computed::svg::{MaskType, SvgPaint};
use crate::svg::{Axis, LengthBasis};

/// The default region of a mask or a filter, as its start and its size in percent of the bounding box.
pub(super) const DEFAULT_REGION: [f64; 2] = [-10.0, 120.0];
/// A mask needs two surfaces, which take about as long as so many shapes.
const MASK_WEIGHT: u32 = 20;

/// In the order in which they apply. All is in the element's user space.
#[derive(Default)]
pub(crate) struct Effects {
    pub(crate) filter: Option<Rc<FilterGraph>>,
    /// It shows only where it is inside each of these.
    pub(crate) clips: Vec<Clip>,
    pub(crate) mask: Option<Mask>,
}

/// The points that are inside any of some paths.
#[derive(Clone)]
pub(crate) enum Clip {
    /// Most charts clip to their plot, and the compositor can do that without a mask.
    Rect(Rect),
    Paths(Vec<(BezPath, FillRule)>),
}

pub(crate) struct Mask {
    pub(crate) region: Rect,
    /// `None` hides everything.
    pub(crate) content: Option<Rc<SvgNode>>,
    /// From the content's space to user space.
    pub(crate) transform: Affine,
    pub(crate) mode: MaskMode,
}

/// The element that effects are fitted to.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub(super) element: NodeId,
    pub(super) bounding_box: Rect,
    pub(super) viewport: Size,
}

impl Target {
    /// The units that `keyword` chooses for an element with `style` that it refers to.
    pub(super) fn units(
        self,
        keyword: Option<&str>,
        is_box_by_default: bool,
        style: &ComputedStyle,
    ) -> Option<Units> {
        let basis = LengthBasis { viewport: self.viewport, font_size: style.text.font_size.into() };
        Units::new(keyword, is_box_by_default, self.bounding_box, basis)
    }
}

impl Clip {
    pub(crate) fn transformed(&self, transform: Affine) -> Self {
        match (self, transform.as_coeffs()) {
            (Self::Rect(rect), [_, 0.0, 0.0, ..]) => {
                Self::Rect(transform.transform_rect_bbox(*rect))
            }
            _ => Self::Paths(self.paths().map(|(path, rule)| (transform * path, rule)).collect()),
        }
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = (BezPath, FillRule)> + use<> {
        match self {
            Self::Rect(rect) => vec![(kurbo::Shape::to_path(rect, 0.0), FillRule::NonZero)],
            Self::Paths(paths) => paths.clone(),
        }
        .into_iter()
    }
}

impl Effects {
    /// What is left or made of `ink`.
    pub(crate) fn ink(&self, ink: Option<Rect>) -> Option<Rect> {
        // A filter does not move where the pointer hits.
        union(ink, self.filter.as_ref().and_then(|filter| filter.bounds(ink)))
    }

    pub(super) fn add_weight(&self, weight: &mut Weight) {
        let repeats = self.filter.as_ref().map_or(0, |filter| filter.sources.saturating_sub(1));
        weight.copies = weight.copies.saturating_add(weight.total().saturating_mul(repeats));
        if let Some(content) = self.mask.as_ref().and_then(|mask| mask.content.as_ref()) {
            weight
                .add_reference(Weight { own: content.weight.own + MASK_WEIGHT, ..content.weight });
        }
    }
}

impl SvgBuilder<'_> {
    /// Those of an element inside an `<svg>`.
    pub(super) fn effects(&mut self, target: Target, lengths: Lengths) -> Option<Box<Effects>> {
        let (style, compositing) = (lengths.style, &lengths.style.compositing);
        if !compositing.has_effect() {
            return None;
        }
        if compositing.mask_image.iter().any(|mask| matches!(mask, Some(MaskImage::Image(_)))) {
            self.warn("inside an <svg>, a mask must be a <mask> element, and not an image".into());
        }
        let mut effects = self.referenced_effects(target, style);
        effects.filter = self.filter_graph(target, style);
        if let Some(ClipPathValue::Shape(shape, reference)) = &compositing.clip_path {
            let has_stroke = style.svg_paint.stroke != SvgPaint::None;
            let reach = lengths.resolve(&style.svg_paint.stroke_width, Axis::Diagonal) / 2.0;
            let room = match reference {
                ReferenceBox::View => target.viewport.to_rect(),
                ReferenceBox::Border | ReferenceBox::Margin | ReferenceBox::Stroke
                    if has_stroke =>
                {
                    target.bounding_box.inflate(reach, reach)
                }
                _ => target.bounding_box,
            };
            effects.clips.push(match shape {
                Some(shape) => Clip::Paths(vec![shape.place(room).into_path()]),
                None => Clip::Rect(room),
            });
        }
        Some(Box::new(effects))
    }

    /// The clip path and the mask that `style` names. One that does not exist is ignored.
    pub(super) fn referenced_effects(&mut self, target: Target, style: &ComputedStyle) -> Effects {
        let compositing = &style.compositing;
        let mut masks = compositing.mask_image.iter().flatten().filter_map(|mask| match mask {
            MaskImage::Element(url) => Some(url),
            MaskImage::Image(_) => None,
        });
        let mask = masks.next().and_then(|url| self.mask(target, url, compositing.mask_mode[0]));
        if masks.next().is_some() {
            self.warn("of several <mask> elements for one element, only the first is used".into());
        }
        Effects { filter: None, clips: self.clips(target, style).unwrap_or_default(), mask }
    }

    /// <https://drafts.fxtf.org/css-masking/#ClipPathElement>
    fn clips(&mut self, target: Target, clipped: &ComputedStyle) -> Option<Vec<Clip>> {
        let Some(ClipPathValue::Url(url)) = &clipped.compositing.clip_path else { return None };
        let (id, element, style) = self.find_resource(target.element, url, &["clipPath"])?;
        let content = self.resource_content(id, target.viewport)?;
        let SvgContent::Group(group) = &content.content else { return None };
        // 1. The union of its children, each of which may be clipped itself.
        let mut outlines = Vec::new();
        for child in &group.children {
            self.count_copies(1)?;
            outlines.extend(outline_of(child));
        }
        let mut clips = match outlines.len() {
            1 => outlines.remove(0),
            _ => {
                if outlines.iter().any(|clips| clips.len() > 1) {
                    self.warn(
                        "a `clip-path` on one of several children of a <clipPath> is ignored"
                            .into(),
                    );
                }
                vec![Clip::Paths(outlines.iter().flat_map(|clips| clips[0].paths()).collect())]
            }
        };
        // 2. That is in its own units, inside its own transform.
        let units = target.units(element.attribute("clipPathUnits"), false, &style);
        let own = self.lengths(element, &style, target.viewport).transform(target.bounding_box);
        let transform = own * units.map_or(Affine::scale(0.0), Units::transform);
        clips.iter_mut().for_each(|clip| *clip = clip.transformed(transform));
        // 3. It can have a clip path of its own.
        let outer =
            self.enter(id, |builder| builder.clips(Target { element: id, ..target }, &style));
        clips.extend(outer.into_iter().flatten());
        clips.truncate(MAX_CLIPS);
        Some(clips)
    }

    /// <https://drafts.fxtf.org/css-masking/#MaskElement>
    fn mask(&mut self, target: Target, url: &str, source: MaskSource) -> Option<Mask> {
        let (id, element, style) = self.find_resource(target.element, url, &["mask"])?;
        let content = self.resource_content(id, target.viewport)?;
        let mode = match (source, style.svg.mask_type) {
            (MaskSource::Alpha, _) | (MaskSource::MatchSource, MaskType::Alpha) => MaskMode::Alpha,
            _ => MaskMode::Luminance,
        };
        let units = target.units(element.attribute("maskUnits"), true, &style);
        let region =
            units.and_then(|units| units.rect(|name| element.attribute(name), DEFAULT_REGION));
        let units = target.units(element.attribute("maskContentUnits"), false, &style);
        Some(Mask {
            region: region.unwrap_or_default(),
            content: region.and(units).map(|_| content),
            transform: units.map_or(Affine::IDENTITY, Units::transform),
            mode,
        })
    }
}

/// An element is clipped by at most so many clip paths that refer to one another.
const MAX_CLIPS: usize = 16;

/// What a child adds to a clip path, and then its own clips, in its parent's space. Only a shape, a
/// text and a `<use>` of either count.
fn outline_of(node: &SvgNode) -> Option<Vec<Clip>> {
    let is_visible = |style: &ComputedStyle| style.foreground.visibility == Visibility::Visible;
    let mut clips = match &node.content {
        SvgContent::Shape(content) if is_visible(&node.style) => vec![match content.shape {
            crate::svg::Shape::Rect(rect, kurbo::Vec2::ZERO) => Clip::Rect(rect),
            ref shape => {
                Clip::Paths(vec![(shape.to_path(), node.style.svg_paint.clip_rule.into())])
            }
        }],
        SvgContent::Text(text) => {
            let runs = text.runs.iter().filter(|run| is_visible(&text.spans[run.span].style));
            let paths = runs.map(|run| (run.transform * run.glyphs.outline(), FillRule::NonZero));
            vec![Clip::Paths(paths.collect())]
        }
        SvgContent::Group(group) if group.copy.is_some() => outline_of(group.children.first()?)?,
        _ => return None,
    };
    clips.extend(node.effects.iter().flat_map(|effects| effects.clips.iter().cloned()));
    Some(clips.iter().map(|clip| clip.transformed(node.transform)).collect())
}
