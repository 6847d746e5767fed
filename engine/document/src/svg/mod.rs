//! What the attributes of SVG's elements say: <https://svgwg.org/svg2-draft/>
//!
//! In: an attribute's text. Out: lengths, paths and matrices. Nothing here knows of style or layout.
//! `layout/svg/` builds the render tree from these, and script's SVG interfaces read them too.

mod element;
mod files;
mod length;
mod path;
mod shape;
mod transform;
mod view_box;

pub(crate) use element::Tag;
pub use length::{
    Axis, Length, LengthBasis, LengthUnit, parse_length, parse_length_list, parse_number,
    parse_number_list,
};
pub use path::{PathData, parse_path, parse_points};
pub(crate) use shape::Shape;
pub use transform::{TransformItem, parse_transform, parse_transform_list};
pub use view_box::{Align, AspectRatio, fit_view_box, parse_aspect_ratio, parse_view_box};
