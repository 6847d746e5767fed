//! Where pictures go: the compositor, on the software path or on the hardware one.

use std::io;

use boa_engine::Context;
use browserlab_compositor::{Compositor, Scene};
use browserlab_document::Picture;
use browserlab_protocol::RenderPath;
use browserlab_protocol::gpu::Client;
use browserlab_raster::Bitmap;

use super::images::{Lender, painted_canvases};
use super::{frame, viewport};
use crate::canvas::Gpu;
use crate::page::page;

pub(super) struct Screen {
    pub(super) compositor: Compositor,
    gpu: Option<&'static Gpu>,
}

/// The first use starts the GPU process, if the page is on the hardware path. Once that is lost,
/// the page is on the software path.
pub(super) fn with<T>(action: impl FnOnce(&mut Screen) -> T) -> T {
    let mut screen = page().rendering.screen.borrow_mut();
    screen.take_if(|screen| screen.gpu.is_some_and(Gpu::is_lost));
    action(screen.get_or_insert_with(Screen::open))
}

impl Screen {
    fn open() -> Self {
        let config = page().config();
        let gpu = (config.render_path == RenderPath::Hardware).then(|| {
            Gpu::for_texture("the viewport", viewport())
                .map_err(|reason| page().warn(format!("the page is drawn in software: {reason}")))
                .ok()
        });
        let gpu = gpu.flatten();
        let hardware = gpu.map(|gpu| Compositor::hardware(config, gpu.max_texture_side()));
        Self { compositor: hardware.unwrap_or_else(|| Compositor::software(config)), gpu }
    }

    pub(super) fn is_tiled(&self) -> bool {
        self.gpu.is_some()
    }

    /// How far around the viewport a picture has to reach. Only tiles are drawn ahead of time.
    pub(super) fn margin(&self) -> f64 {
        if self.gpu.is_some() { tile_reach() } else { 0.0 }
    }

    pub(super) fn show(&mut self, picture: Picture) {
        painted_canvases().iter().for_each(|(_, canvas)| canvas.present());
        self.compositor.commit(scene(picture));
        // WebGL draws on the GPU even if the page does not.
        let mut lender = Lender { reads_back: self.gpu.is_none() };
        self.call(|compositor, gpu| compositor.draw(&mut lender, gpu));
    }

    /// Returns whether more tiles remain.
    pub(super) fn prepaint(&mut self) -> bool {
        self.call(|compositor, gpu| compositor.prepaint(&mut Lender::default(), gpu))
            .unwrap_or(false)
    }

    pub(super) fn read(&mut self) -> Option<Bitmap> {
        self.call(|compositor, gpu| compositor.read_frame(gpu))
    }

    /// The software path has no layers, so it tells of those that the hardware path would make.
    pub(super) fn dump_layers(&self, context: &Context) -> String {
        if self.gpu.is_some() {
            return self.compositor.dump_layers();
        }
        let mut compositor = Compositor::software(page().config());
        compositor.commit(scene(frame::paint(tile_reach(), context)));
        compositor.dump_layers()
    }

    fn call<T>(
        &mut self,
        step: impl FnOnce(&mut Compositor, Option<&mut Client>) -> io::Result<T>,
    ) -> Option<T> {
        let result = step(&mut self.compositor, self.gpu.map(Gpu::client).as_deref_mut());
        match result {
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => {
                page().warn(format!("cannot draw the page: {error}"));
                None
            }
            Err(error) => self.gpu?.or_lose(Err(error)),
            Ok(value) => Some(value),
        }
    }
}

fn tile_reach() -> f64 {
    f64::from(page().config().tiles_prepaint_px) + f64::from(page().config().tiles_size)
}

pub(super) fn scene(Picture { items, scroll, page: size, background, .. }: Picture) -> Scene {
    Scene { items, viewport: viewport(), scroll, page: size, background }
}
