//! The lab in a window of the operating system's.

use egui::{Ui, ViewportBuilder};

use crate::state::Geometry;
use crate::{Error, Lab, Setup};

const LEAST_SIZE: [f32; 2] = [960.0, 600.0];

/// Shows the lab until its window is closed. Call it on the main thread.
pub fn open_window(setup: Setup) -> Result<(), Error> {
    let context = egui::Context::default();
    let lab = Lab::new(setup, &context)?;
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(not(target_os = "macos")) && !["DISPLAY", "WAYLAND_DISPLAY"].into_iter().any(is_set) {
        return Err(Error::NoWindow(
            "there is no display (DISPLAY and WAYLAND_DISPLAY are not set)".into(),
        ));
    }
    let Geometry { size, position, maximized } = lab.geometry();
    let mut viewport = ViewportBuilder::default()
        .with_app_id("browserlab")
        .with_min_inner_size(LEAST_SIZE)
        .with_inner_size(egui::Vec2::from(size).max(LEAST_SIZE.into()))
        .with_maximized(maximized);
    viewport.position = position.map(Into::into);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native_ext("browserlab", options, Some(context), Box::new(|_| Ok(Box::new(lab))))
        .map_err(|error| Error::NoWindow(error.to_string()))
}

impl eframe::App for Lab {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}
