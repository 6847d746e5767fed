//! The steps from a changed document to a frame on the screen: style, layout, paint and commit.
//! Chromium calls them the *document lifecycle*.
//!
//! Each step does nothing if nothing has changed for it. A step that meets a font or an image that
//! is not here only notes that it is wanted, and goes on without it.

use browserlab_compositor::{Commit, CommitTime, Scene};
use browserlab_document::{NodeId, PaintOptions, Picture, SvgGeometry};
use browserlab_trace::{Place, events};

use super::Frame;
use super::painted::Sources;

impl Frame {
    /// Takes the document through every step that it needs, and returns whether there was anything
    /// new to show. `time_ms` is that of the display's last tick. `tick` is the one whose frame this
    /// is, unless it is drawn only to be looked at.
    pub fn draw(&self, time_ms: f64, tick: Option<u64>) -> bool {
        self.catch_up_with_animations(time_ms);
        if !self.needs_draw() {
            return false;
        }
        self.flush_canvases();
        let _span = events::UpdateRendering.begin();
        self.update_style(time_ms);
        self.update_fonts();
        self.update_layout(None);
        if !self.needs_commit() {
            return false;
        }
        let time = CommitTime { tick, animation_ms: self.styles().time() };
        self.with_screen(|screen| {
            screen.show(self.make_commit(screen.paint_options()), time, self)
        });
        self.inspector.note_new_frame();
        true
    }

    fn needs_commit(&self) -> bool {
        self.view().needs_paint() || self.view().has_new_offsets()
    }

    /// Paints, unless all that has changed is how far something is scrolled.
    fn make_commit(&self, options: PaintOptions) -> Commit {
        if !self.view().needs_paint() {
            return Commit::Offsets(self.view.borrow_mut().take_offsets());
        }
        self.forget_painted();
        let picture = self.view.borrow_mut().paint(&self.document(), &Sources(self), options);
        self.painted.note_picture(&picture);
        self.for_each_painted(&mut Self::present_canvases);
        Commit::Scene(Box::new(self.scene_of(picture)))
    }

    /// Whether it has changed since it was last drawn.
    pub fn needs_draw(&self) -> bool {
        if self.has_changed_content() {
            self.invalidate_paint();
        }
        self.needs_commit() || self.needs_style() || self.needs_layout()
    }

    /// Whether the display's next tick has anything to do for it.
    pub fn wants_tick(&self) -> bool {
        self.needs_draw() || self.is_moving()
    }

    pub(super) fn is_moving(&self) -> bool {
        self.is_animating_on_main_thread()
            || !self.scrolled.borrow().is_empty()
            || self.canvases.has_frames_to_present()
    }

    /// Has the next frame painted, even if the document is as it was.
    pub fn invalidate_paint(&self) {
        self.view.borrow_mut().image_repainted();
    }

    /// Plays the drawing that its canvases have recorded.
    pub fn flush_canvases(&self) {
        self.canvases.flush(&self.process);
    }

    /// Whether any element's style may be out of date.
    pub fn needs_style(&self) -> bool {
        self.styles().is_dirty(&self.document())
    }

    /// Computes the styles that are out of date. A transition that this starts begins at `time_ms`.
    pub fn update_style(&self, time_ms: f64) {
        if !self.needs_style() {
            return;
        }
        let mut styles = self.styles();
        // While something moves, each frame sets the time.
        if !styles.is_animating() {
            styles.set_time(time_ms);
        }
        styles.update(&mut self.document_mut(), &mut self.fonts());
    }

    /// Follows the `@font-face` rules. A rule that stays keeps its font, which may have loaded.
    pub fn update_fonts(&self) {
        let (styles, mut fonts) = (self.styles(), self.fonts());
        let mut current = self.css_fonts.borrow_mut();
        if current.iter().map(|&id| fonts.face(id)).eq(styles.font_faces()) {
            return;
        }
        let mut unused = std::mem::take(&mut *current);
        for face in styles.font_faces() {
            let id = match unused.iter().position(|&id| fonts.face(id) == face) {
                Some(index) => unused.remove(index),
                None => fonts.declare(face.clone()),
            };
            fonts.enable(id, true);
            current.push(id);
        }
        for id in unused {
            fonts.enable(id, false);
        }
    }

    /// Whether any box may be out of date, as of the last update of style and fonts.
    pub fn needs_layout(&self) -> bool {
        self.view().needs_update(&self.styles(), &self.fonts())
    }

    /// Builds and places the boxes that are out of date. If script is waiting for that,
    /// `forced_by` says from which line.
    pub fn update_layout(&self, forced_by: Option<Place>) {
        if !self.needs_layout() {
            return;
        }
        let mut view = self.view.borrow_mut();
        let (mut styles, mut fonts) = (self.styles(), self.fonts());
        view.update(&self.document(), &mut styles, &mut fonts, &Sources(self), forced_by);
        for warning in view.warnings() {
            self.process.browser.warn(warning.clone());
        }
    }

    /// Where an SVG element is and what shape it has, as of the last layout.
    pub fn svg_geometry(&self, element: NodeId) -> SvgGeometry {
        let mut view = self.view.borrow_mut();
        let (mut styles, mut fonts) = (self.styles(), self.fonts());
        view.svg_geometry(element, &self.document(), &mut styles, &mut fonts, &Sources(self))
    }

    /// Makes a picture only to look at it. The compositor goes on with the last one.
    pub(super) fn paint_aside(&self, options: PaintOptions) -> Picture {
        self.view().paint_aside(&self.document(), &Sources(self), options)
    }

    pub(super) fn scene_of(&self, picture: Picture) -> Scene {
        let Picture { items, properties, background, .. } = picture;
        let mut canvases = Vec::new();
        self.for_each_painted(&mut |frame| canvases.extend(frame.painted.labels(&frame.canvases)));
        Scene { items, properties, viewport: self.viewport().device_size(), background, canvases }
    }

    /// Hands over what WebGL has drawn on the canvases that are in the picture.
    fn present_canvases(&self) {
        for surface in self.painted.surfaces(&self.canvases) {
            if let Some(buffer) = surface.borrow().drawing_buffer() {
                buffer.present();
            }
        }
    }
}
