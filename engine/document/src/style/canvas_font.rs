//! The `font` of a 2D canvas: <https://html.spec.whatwg.org/#dom-context-2d-font>

use std::fmt;
use std::rc::Rc;

use browserlab_raster::Color;
use browserlab_raster::Viewport;

use super::cascade::{Level, Matched, cascade};
use crate::css::computed::keywords::{Direction, FontStyle, FontVariantCaps, Keyword};
use crate::css::computed::values::{FontFamily, FontSize};
use crate::css::computed::{ComputedStyle, TextStyle};
use crate::css::declarations::Value;
use crate::css::input::Context;
use crate::css::syntax::text::FontStretch;
use crate::css::syntax::{Syntax, word_for};
use crate::{CanvasFont, Declarations, NodeId, Source, Styles};

const DEFAULT_SIZE: f32 = 10.0;
/// Chromium's.
const MAX_SIZE: f32 = 10_000.0;

impl Default for CanvasFont {
    fn default() -> Self {
        Self(Rc::new(TextStyle {
            font_family: [FontFamily::SansSerif].into(),
            font_size: DEFAULT_SIZE,
            declared_size: FontSize::Px(DEFAULT_SIZE),
            ..TextStyle::clone(&ComputedStyle::shared_initial().text)
        }))
    }
}

impl CanvasFont {
    /// The font that `text` gives where relative sizes refer to this one. `None` if it is no font,
    /// or needs an element, as `inherit` and `var()` do.
    pub fn parse(&self, text: &str, source: &mut Source) -> Option<Self> {
        let mut font = self.with("font", text, source)?;
        let style = Rc::make_mut(&mut font.0);
        style.font_size = style.font_size.min(MAX_SIZE);
        (style.declared_size, style.direction) = (FontSize::Px(style.font_size), Direction::Ltr);
        (style.letter_spacing, style.word_spacing) = (0.0, 0.0);
        Some(font)
    }

    /// The same with one property of text changed, if `value` is valid for that.
    pub fn with(&self, property: &str, value: &str, source: &mut Source) -> Option<Self> {
        let mut block = Declarations::default();
        block.set(property, value, false, source);
        block.0.first().filter(|first| matches!(first.value, Value::Tokens(_)))?;
        let parent = ComputedStyle { text: self.0.clone(), ..ComputedStyle::initial() };
        let root_font_size = Some(ComputedStyle::shared_initial().text.font_size);
        let context = Context { root_font_size, ..Context::detached(&parent, Viewport::default()) };
        let matched = Matched { level: Level::Inline, block: Rc::new(block) };
        Some(Self(cascade(&[matched], &context).style.text))
    }

    /// The same with no kerning.
    pub fn unkerned(&self) -> Self {
        Self(Rc::new(TextStyle { is_unkerned: true, ..TextStyle::clone(&self.0) }))
    }

    /// The keywords of its `font-stretch` and its `font-variant-caps`.
    pub fn variants(&self) -> [String; 2] {
        let caps = word_for(FontVariantCaps::ALL, &self.0.font_variant_caps);
        [FontStretch::name(self.0.font_stretch), caps.unwrap_or_default()]
    }

    /// The size of its em, in pixels.
    pub fn size(&self) -> f32 {
        self.0.font_size
    }

    /// Whether its lines run from right to left.
    pub fn is_rtl(&self) -> bool {
        self.0.direction == Direction::Rtl
    }
}

impl Styles {
    /// What a canvas takes from its element, if that has a style: the font and `currentcolor`.
    pub fn for_canvas(&self, id: NodeId) -> Option<(CanvasFont, Color)> {
        self.get(id).map(|style| (CanvasFont(style.own.text.clone()), style.own.foreground.color))
    }
}

/// As the `font` attribute reads back: in pixels, with no line height.
impl fmt::Display for CanvasFont {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.font_style != FontStyle::Normal {
            f.write_str("italic ")?;
        }
        match self.0.font_weight {
            400.0 => {}
            700.0 => f.write_str("bold ")?,
            weight => write!(f, "{weight} ")?,
        }
        if self.0.font_variant_caps == FontVariantCaps::Small {
            f.write_str("small-caps ")?;
        }
        let style = ComputedStyle { text: self.0.clone(), ..ComputedStyle::initial() };
        let families = self.0.font_family.iter().map(|family| FontFamily::write(family, &style));
        let size = FontSize::write(&self.0.declared_size, &style);
        write!(f, "{size} {}", Vec::from_iter(families).join(", "))
    }
}
