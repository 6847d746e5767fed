//! The `<clipPath>`, `<mask>` and `<filter>` elements that CSS boxes name with `url()`.

use browserlab_raster::Filter;

use super::build::SvgBuilder;
use super::effects::{Effects, Target};
use super::{FilterGraph, FilterStep};
use crate::css::computed::compositing::{ClipPathValue, FilterFunction, MaskImage};
use crate::layout::tree::{BoxId, BoxTree, LayoutBox};

/// In coordinates that start at the corner of the border box.
pub(crate) struct BoxReferences {
    /// Without its filter.
    pub(crate) effects: Effects,
    /// All that the box's `filter` does.
    pub(crate) filters: Vec<Filter>,
}

impl LayoutBox {
    pub(super) fn refers_to_svg(&self) -> bool {
        let style = &self.style.compositing;
        self.is_styled()
            && (matches!(style.clip_path, Some(ClipPathValue::Url(_)))
                || style.filter.iter().any(|it| matches!(it, FilterFunction::Url(_)))
                || style.mask_image.iter().any(|it| matches!(it, Some(MaskImage::Element(_)))))
    }
}

impl BoxTree {
    /// Takes note of a box that is new or has a new style.
    pub(in crate::layout) fn note_svg_references(&mut self, id: BoxId) {
        self[id].svg_references = None;
        if self[id].refers_to_svg() {
            self.svg.referring_boxes.insert(id);
            self.svg.is_stale = true;
        }
    }
}

impl SvgBuilder<'_> {
    pub(super) fn box_references(&mut self, this: &LayoutBox) -> BoxReferences {
        let viewport = this.border_box().size();
        let target = Target { element: this.node, bounding_box: viewport.to_rect(), viewport };
        let effects = self.referenced_effects(target, &this.style);
        if effects.clips.len() > 1 {
            self.warn("on an HTML element, the `clip-path` of a <clipPath> is ignored".into());
        }
        let graph = self.filter_graph(target, &this.style);
        let filters = graph.map_or(Some(Vec::new()), |graph| as_list(&graph));
        if filters.is_none() {
            self.warn(
                "a <filter> that floods or combines images is ignored on an HTML element".into(),
            );
        }
        BoxReferences { effects, filters: filters.unwrap_or_default() }
    }
}

/// A box is painted only once, so its filters must follow one another.
///
/// DEVIATION: the filter's region does not clip it.
fn as_list(graph: &FilterGraph) -> Option<Vec<Filter>> {
    match &graph.step {
        FilterStep::Source => Some(Vec::new()),
        FilterStep::Clipped(input, _) => as_list(input),
        FilterStep::Filtered(input, filters) => Some([as_list(input)?, filters.clone()].concat()),
        FilterStep::Flood(..) | FilterStep::Combined(..) => None,
    }
}
