//! The stretch of time that is in view, and the ways to move it.

use egui::{Key, Rangef, Response, Ui};

use super::row::Time;

const SHORTEST: f64 = 200.0;
/// For each second that a key is held: the factor of zoom as a power of e, and the widths panned.
const KEY_ZOOM: f64 = 4.0;
const KEY_PAN: f64 = 1.2;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Window {
    pub(super) start: f64,
    pub(super) length: f64,
    /// Where it is drawn.
    pub(super) x: Rangef,
}

impl Default for Window {
    fn default() -> Self {
        Self { start: 0.0, length: 1e9, x: Rangef::new(0.0, 1.0) }
    }
}

impl Window {
    /// Far outside the view, it stays near enough for an `f32`.
    pub(super) fn x_of(&self, time: Time) -> f32 {
        self.x.min
            + ((time as f64 - self.start) / self.length).clamp(-50.0, 50.0) as f32 * self.x.span()
    }

    pub(super) fn time_at(&self, x: f32) -> Time {
        (self.start + f64::from(x - self.x.min) * self.per_point()) as Time
    }

    pub(super) fn per_point(&self) -> f64 {
        self.length / f64::from(self.x.span().max(1.0))
    }

    pub(super) fn ends(&self) -> [Time; 2] {
        [self.start as Time, (self.start + self.length) as Time]
    }

    /// Shows `from` to `to`, with `margin` times that on each side.
    pub(super) fn frame(&mut self, [from, to]: [Time; 2], margin: f64) {
        let (middle, length) = (from.midpoint(to) as f64, (to - from) as f64);
        self.length = (length * (1.0 + 2.0 * margin)).max(SHORTEST);
        self.start = middle - self.length / 2.0;
    }

    /// The wheel, a pinch, and W, A, S and D as in Chrome's own tools. Returns whether it moved.
    pub(super) fn navigate(
        &mut self,
        ui: &Ui,
        area: &Response,
        has_keys: bool,
        extent: [Time; 2],
    ) -> bool {
        let before = *self;
        let pointer = area.hover_pos().map(|position| position.x);
        let (mut zoom, mut pan) = (0.0, 0.0);
        ui.input(|input| {
            if pointer.is_some() && !input.modifiers.shift {
                let wheel = input.smooth_scroll_delta();
                zoom += f64::from(wheel.y / 120.0 + input.zoom_delta().ln());
                pan -= f64::from(wheel.x) * self.per_point();
            }
            // A tap may begin and end between two frames.
            let held = |key| match () {
                _ if !has_keys || input.modifiers.command => 0.0,
                _ if input.key_pressed(key) => f64::from(input.stable_dt).clamp(0.05, 0.1),
                _ if input.key_down(key) => f64::from(input.stable_dt).min(0.1),
                _ => 0.0,
            };
            zoom += KEY_ZOOM * (held(Key::W) - held(Key::S));
            pan += KEY_PAN * self.length * (held(Key::D) - held(Key::A));
        });
        let anchor = self.time_at(pointer.unwrap_or(self.x.center())) as f64;
        let longest = ((extent[1] - extent[0]) as f64 * 1.5).max(self.length);
        let length = (self.length / zoom.exp()).clamp(SHORTEST, longest.max(SHORTEST));
        if length != self.length {
            (self.start, self.length) =
                (anchor - (anchor - self.start) * length / self.length, length);
        }
        self.pan(pan, extent);
        *self != before
    }

    /// Some of the trace always stays in view.
    pub(super) fn pan(&mut self, by: f64, [from, to]: [Time; 2]) {
        if by != 0.0 {
            self.start = (self.start + by)
                .clamp(from as f64 - self.length * 0.9, to as f64 - self.length * 0.1);
        }
    }
}
