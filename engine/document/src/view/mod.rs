//! A document as it is seen: the steps from its styles to a picture.

mod geometry;
mod iframe;
mod picture;
mod range_rects;
mod scrolling;
mod svg;

use browserlab_raster::Viewport;
use browserlab_trace::{Place, Timestamp, events};
use kurbo::Point;
use rustc_hash::FxHashSet;

use crate::layout::svg::{FileRequests, SvgInputs};
use crate::layout::tree::{BoxId, BoxTree};
use crate::layout::{Builder, ImageStore};
use crate::{Document, Fonts, NodeId, Styles, TreeLine, paint};
pub use geometry::{BoxMetrics, rect_around};
use picture::Committed;
pub use picture::{PaintOptions, Picture};
pub use scrolling::ScrollAlignment;
pub use svg::{SvgCharacter, SvgGeometry};

/// The render tree of a document, kept up to date as that changes.
pub struct View {
    tree: BoxTree,
    /// The fonts that its text was shaped with, once it has been built.
    font_generation: Option<u64>,
    resized_images: Vec<NodeId>,
    needs_paint: bool,
    /// What a compositor thread can do with the last picture, if it was painted for one.
    committed: Option<Committed>,
    wheel_listeners: FxHashSet<NodeId>,
    warnings: Vec<String>,
    svg_files: FileRequests,
}

impl View {
    /// An empty view, `viewport` in size.
    pub fn new(viewport: Viewport) -> Self {
        let mut view = Self {
            tree: BoxTree::new(taffy::Size::ZERO),
            font_generation: None,
            resized_images: Vec::new(),
            needs_paint: true,
            committed: None,
            wheel_listeners: FxHashSet::default(),
            warnings: Vec::new(),
            svg_files: FileRequests::default(),
        };
        view.resize(viewport);
        view
    }

    /// Changes the viewport. The next update builds every box again.
    pub fn resize(&mut self, Viewport { size, pixel_ratio }: Viewport) {
        self.tree.viewport = taffy::Size { width: size.width as f32, height: size.height as f32 };
        self.tree.pixel_ratio = pixel_ratio;
        (self.font_generation, self.needs_paint) = (None, true);
    }

    /// Notes that [`ImageStore::size_of`] has a new answer for `element`.
    pub fn image_resized(&mut self, element: NodeId) {
        self.resized_images.push(element);
        self.needs_paint = true;
    }

    /// Notes that the pixels of some image or canvas have changed.
    pub fn image_repainted(&mut self) {
        self.needs_paint = true;
    }

    /// Whether it looks different from its last picture, as of the last update.
    pub fn needs_paint(&self) -> bool {
        self.needs_paint
    }

    /// Whether [`update`](Self::update) has anything to look at.
    pub fn needs_update(&self, styles: &Styles, fonts: &Fonts) -> bool {
        styles.has_damage()
            || !self.resized_images.is_empty()
            || self.font_generation != Some(fonts.generation)
    }

    /// Rebuilds and lays out what has changed, and returns how many boxes it laid out. `styles`
    /// must be up to date. If script is waiting for the result, `forced_by` says from which line.
    pub fn update(
        &mut self,
        document: &Document,
        styles: &mut Styles,
        fonts: &mut Fonts,
        images: &dyn ImageStore,
        forced_by: Option<Place>,
    ) -> usize {
        let _span = events::UpdateRenderTree.begin();
        let (started, mut damage) = (Timestamp::now(), styles.take_damage());
        damage.attributes.extend(self.resized_images.drain(..));
        let has_new_fonts =
            self.font_generation.replace(fonts.generation) != Some(fonts.generation);
        let has_new_mode =
            std::mem::replace(&mut self.tree.quirks, document.quirks) != document.quirks;
        self.tree.take_svg_damage(document, &mut damage);
        if damage.is_empty() && !self.tree.svg.is_stale() && !has_new_fonts && !has_new_mode {
            return 0;
        }
        let (tree, warnings) = (&mut self.tree, &mut self.warnings);
        let mut builder = Builder { tree, document, styles, fonts, images, warnings };
        if has_new_fonts || has_new_mode {
            builder.rebuild()
        } else {
            builder.repair(&damage)
        }
        builder.propagate_to_viewport();

        let needs_layout = !self.tree.is_laid_out();
        let mut laid_out = if needs_layout { self.tree.lay_out(fonts) } else { 0 };
        if needs_layout || self.tree.svg.is_stale() {
            let (warnings, files) = (&mut self.warnings, &mut self.svg_files);
            laid_out += self.tree.lay_out_svg(SvgInputs {
                document,
                styles,
                fonts,
                images,
                warnings,
                files,
            });
        }
        let looks_different =
            std::mem::take(&mut self.tree.has_new_look) || needs_layout || laid_out > 0;
        self.needs_paint |=
            if self.animates_on_compositor() { looks_different } else { self.tree.has_changed() };
        self.tree.update_bounds(BoxId::VIEWPORT);
        if laid_out > 0 {
            self.tree.clamp_scroll_offsets();
            let all_boxes = self.tree.len() + self.tree.svg.len();
            events::Layout { dirty_boxes: laid_out, all_boxes, forced_by }
                .record(started, Timestamp::now());
        }
        laid_out
    }

    /// What the user should be told about the page so far.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The frontmost element at `point` of the viewport.
    pub fn hit_test(&self, point: Point) -> Option<NodeId> {
        self.hits_at(point).next().map(|hit| hit.element)
    }

    /// The elements and the text nodes at `point` of the viewport, from front to back.
    pub fn nodes_at(&self, point: Point) -> Vec<NodeId> {
        self.hits_at(point).map(|hit| hit.text.unwrap_or(hit.element)).collect()
    }

    /// The root element's box counts as covering the viewport.
    fn hits_at(&self, point: Point) -> impl Iterator<Item = paint::Hit> {
        let _span = events::HitTest.begin();
        let viewport = &self.tree[BoxId::VIEWPORT];
        let mut hits = Vec::new();
        if viewport.border_box().contains(point) {
            hits.extend(viewport.children.first().map(|&root| paint::Hit::on(&self.tree[root])));
            hits.extend(paint::hit_test(&self.tree, point + self.viewport_scroll()));
        }
        hits.into_iter().rev()
    }

    /// The render tree as text.
    pub fn dump(&self, document: &Document) -> String {
        crate::outline::indented(&self.outline(document))
    }

    /// The lines of [`dump`](Self::dump), each with its node.
    pub fn outline(&self, document: &Document) -> Vec<TreeLine> {
        self.tree.outline(document)
    }
}
