//! Turns a picture into frames, and redoes only what changed from one to the next.
//!
//! In: a [`Scene`]. Out: a bitmap, or commands that leave the frame in the GPU process.
//! Start reading at `tree.rs` and `grid.rs`, then `software.rs`, or `layers.rs` and `hardware/`.

mod digest;
mod dump;
mod grid;
mod hardware;
mod images;
mod layers;
mod outline;
mod record;
mod rect;
mod software;
mod tiling;
mod tree;

use std::io;

use browserlab_protocol::Config;
use browserlab_protocol::gpu::Client;
use browserlab_raster::{Bitmap, Color, Item, PixelSize};
use browserlab_trace::events;
use kurbo::{Rect, Size, Vec2};

use crate::hardware::Hardware;
pub use crate::images::Images;
use crate::layers::Layers;
pub use crate::outline::{Outline, PlacedItem};
use crate::software::Software;
use crate::tiling::{Policy, View};
use crate::tree::Tree;

/// All that a frame shows.
#[derive(Debug, Clone, PartialEq)]
pub struct Scene {
    /// The picture, in the page's coordinates.
    pub items: Vec<Item>,
    /// The size of the frame.
    pub viewport: PixelSize,
    /// The point of the page at its top left, in whole pixels.
    pub scroll: Vec2,
    /// How much of the page can be scrolled to.
    pub page: Size,
    /// What lies behind the picture. It is opaque.
    pub background: Color,
}

/// Draws one page's frames. On the hardware path, an error may mean that the GPU process is gone.
pub struct Compositor {
    policy: Policy,
    tree: Tree,
    view: View,
    path: Path,
}

enum Path {
    Software(Box<Software>),
    Hardware(Box<Hardware>),
}

impl Compositor {
    /// One that draws into a bitmap, on the calling thread.
    pub fn software(config: &Config) -> Self {
        Self::new(Policy::new(config, u32::MAX), Path::Software(Box::default()))
    }

    /// One that draws through a GPU process whose textures can be `max_side` pixels across.
    pub fn hardware(config: &Config, max_side: u32) -> Self {
        Self::new(Policy::new(config, max_side), Path::Hardware(Box::default()))
    }

    fn new(policy: Policy, path: Path) -> Self {
        Self { policy, tree: Tree::default(), view: View::default(), path }
    }

    /// Takes what the next frame is to show, and finds out what that changes.
    pub fn commit(&mut self, Scene { items, viewport, scroll, page, background }: Scene) {
        let _span = events::Commit { items: items.len() }.begin();
        let viewport = Rect::from(viewport.bounds()) + scroll.round();
        self.view = View { viewport, page: page.to_rect().expand().union(viewport) };
        self.tree = Tree::new(items, background);
        match &mut self.path {
            Path::Software(software) => software.commit(&self.tree, viewport),
            Path::Hardware(hardware) => hardware.commit(&self.tree, self.view, self.policy),
        }
    }

    /// Draws the frame. It is complete when this returns.
    pub fn draw(&mut self, images: &mut dyn Images, gpu: Option<&mut Client>) -> io::Result<()> {
        let size = self.frame_size()?;
        match &mut self.path {
            Path::Software(software) => {
                software.draw(&self.tree, self.view.viewport, size, images);
                Ok(())
            }
            Path::Hardware(hardware) => {
                hardware.draw(&self.tree, self.view.viewport, self.policy, images, needed(gpu)?)
            }
        }
    }

    /// Rasters a few of the nearest tiles that are out of view. Returns whether more remain.
    pub fn prepaint(
        &mut self,
        images: &mut dyn Images,
        gpu: Option<&mut Client>,
    ) -> io::Result<bool> {
        match &mut self.path {
            Path::Software(_) => Ok(false),
            Path::Hardware(hardware) => {
                hardware.prepaint(&self.tree, self.policy, images, needed(gpu)?)
            }
        }
    }

    /// The pixels of the frame that was drawn last.
    pub fn read_frame(&mut self, gpu: Option<&mut Client>) -> io::Result<Bitmap> {
        let _span = events::ReadFrame.begin();
        match &self.path {
            Path::Software(software) => software.frame().cloned(),
            Path::Hardware(hardware) => hardware.read_frame(needed(gpu)?)?,
        }
        .ok_or_else(|| io::Error::other("no frame has been drawn"))
    }

    /// Each layer with its bounds, its reason and its tiles. The software path has no layers, and
    /// tells of those that the hardware path would make.
    pub fn dump_layers(&self) -> String {
        let layers = Layers::new(&self.tree, self.view.page);
        let tilings = tiling::cut(&self.tree, &layers, self.view, self.policy);
        let textures = match &self.path {
            Path::Software(_) => None,
            Path::Hardware(hardware) => Some(hardware.tiles()),
        };
        dump::layers(&self.tree, &layers, &tilings, textures)
    }

    fn frame_size(&self) -> io::Result<PixelSize> {
        let size @ PixelSize { width, height } = rect::size_of(self.view.viewport);
        let problem = match self.policy.max_side {
            _ if !size.is_drawable() => "has no pixels, or too many".to_owned(),
            limit if width.max(height) > limit => {
                format!("is beyond the adapter's texture limit of {limit} px")
            }
            _ => return Ok(size),
        };
        let message = format!("a viewport of {width}x{height} {problem}");
        Err(io::Error::new(io::ErrorKind::InvalidInput, message))
    }
}

fn needed(gpu: Option<&mut Client>) -> io::Result<&mut Client> {
    gpu.ok_or_else(|| io::Error::other("the hardware path needs a GPU process"))
}
