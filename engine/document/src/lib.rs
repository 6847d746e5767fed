//! The document: a tree of nodes in an arena, and the stages that turn it into a picture.
//!
//! In: the bytes of a page. Out: a [`Document`], and through [`Styles`] and a [`View`] a [`Picture`].
//! Nothing here knows about JavaScript or the network. Read in the order of the stages: `dom/tree.rs`,
//! `html/parser.rs`, `css/`, `style/`, `layout/`, `paint/`, `view/`.

mod css;
mod dom;
mod html;
mod layout;
mod outline;
mod paint;
mod style;
pub mod svg;
mod text;
mod view;
mod xml;

pub use css::color::{parse_color, serialize_color};
pub use css::conditions::{Media, supports};
pub use css::declarations::{Declarations, Source};
pub use css::font_face::FontFace;
pub use css::property::property_names;
pub use css::pseudo::Pseudo;
pub use css::rule_list::{RuleKey, RuleView};
pub use css::selector::Selectors;
pub use css::sheet::StyleSheet;
pub use css::source_set::{ImageCandidate, select_image_source};
pub use css::syntax::filter::parse_canvas_filter;
pub use css::syntax::transform::parse_transform;
pub use css::token::write_name;
pub use css::unsupported::Unsupported;
pub use dom::custom::{CustomState, Lifecycle, is_valid_custom_name};
pub use dom::detail::{Detail, Format, NodeKind};
pub use dom::live_points::{IteratorPlace, LivePoint};
pub use dom::mutation::TreeError;
pub use dom::name::{NameError, QualifiedName, is_xml_name};
pub use dom::node::{Element, NodeData, NodeId};
pub use dom::observers::{Interest, Mutation, ObserverId};
pub use dom::range::{BoundaryPoint, Piece};
pub use dom::shadow::{ShadowError, ShadowOptions};
pub use dom::state::{FormValue, Internals, SelectionDirection, State, TextSelection};
pub use dom::tree::Document;
pub use dom::versions::Dependency;
pub use html::encoding::{Encoding, HtmlDecoder, decode_piece, decode_text};
pub use html::numbers::parse_integer;
pub use html::parser::{Parser, Pause, parse_document, parse_fragment};
pub use html::preload_scanner::PreloadScanner;
pub use html::validity::Fault;
pub use layout::{EmbeddedPicture, ImageSource, ImageStore, natural_size};
pub use outline::TreeLine;
pub use style::{
    AnimationId, CssAnimation, MAX_IMPORT_DEPTH, MAX_IMPORTS, MotionEvent, ResolvedStyle,
    ScriptKeyframe, Styles, Timing, UsedBox, canonical_easing,
};
pub use text::{
    CanvasFont, FontError, FontStatus, Fonts, SystemFont, SystemFontFinder, TextLine, WebFontId,
    bundled_font,
};
pub use view::{
    BoxMetrics, PaintOptions, Picture, ScrollAlignment, SvgCharacter, SvgGeometry, View,
    rect_around,
};
pub use xml::parser::{ParsedDocument, parse_xml_document};
