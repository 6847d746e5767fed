//! The render tree, and the size and place of each of its boxes.
//!
//! In: the document, its computed styles, and the damage that says what has changed in them. Out: a
//! [`BoxTree`](tree::BoxTree) in which each box has its size and place. `View::update` runs the steps:
//!
//! 1. `invalidate.rs` finds the boxes that the damage touches.
//! 2. `build.rs` generates boxes for elements, and `anonymous.rs` adds those that CSS needs between them.
//! 3. `compute.rs` lays out each box that has lost its cached layout. Blocks, flex and grid are done by
//!    taffy, lines in `inline/`, tables in `table/`, and images and controls in `replaced.rs`.
//! 4. `svg/` builds the content of each `<svg>`, now that its size is known.
//! 5. `bounds.rs` finds how far each box overflows.

mod anonymous;
mod bounds;
mod build;
mod cache;
mod compute;
pub(crate) mod controls;
mod dump;
mod geometry;
mod grid_style;
mod images;
mod inline;
mod invalidate;
mod layout_box;
mod marker;
mod quirks;
mod replaced;
mod sizing;
pub(crate) mod svg;
mod table;
mod taffy_style;
mod taffy_tree;
mod transform;
pub(crate) mod tree;
mod viewport;

pub(crate) use build::Builder;
pub use images::{EmbeddedPicture, ImageSource, ImageStore, natural_size};
pub(crate) use table::CollapsedBorder;
pub(crate) use transform::TransformReference;
