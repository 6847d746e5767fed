//! From boxes to a picture. `order.rs` walks the boxes from back to front, and `painter.rs` says what
//! each looks like. `groups.rs` and `property_trees.rs` note what the compositor can change later.
//! `effects.rs` has the groups for filters, clip paths, masks and blend modes.
//! Hit testing takes the same walk. All of that is in CSS pixels, and `to_device.rs` converts the result.

mod background;
mod border;
mod effects;
mod gradient;
mod groups;
mod hit_test;
mod iframe;
mod mask;
mod order;
mod painter;
mod property_trees;
mod stacking;
mod svg;
mod text;
mod to_device;
mod widgets;

pub(crate) use hit_test::{Hit, hit_test};
pub(crate) use iframe::paint_embedded;
pub(crate) use order::Scope;
pub(crate) use painter::{Painted, paint};
pub(crate) use property_trees::Threaded;
