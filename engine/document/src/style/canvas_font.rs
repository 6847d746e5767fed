//! The `font` of a 2D canvas: <https://html.spec.whatwg.org/#dom-context-2d-font>

use std::fmt;
use std::rc::Rc;

use taffy::Size;

use super::cascade::{Level, Matched, cascade};
use super::computed::{ComputedStyle, TextStyle};
use super::keywords::FontStyle;
use super::values::{FontFamily, FontSize};
use crate::css::declarations::Value;
use crate::css::input::Context;
use crate::css::syntax::Syntax;
use crate::{Declarations, Source};

const DEFAULT_SIZE: f32 = 10.0;

/// A value of the `font` shorthand that belongs to no element.
#[derive(Debug, Clone)]
pub struct CanvasFont(pub(crate) Rc<TextStyle>);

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
    /// `None` if `text` is no font, or needs an element, as `inherit` and `var()` do.
    ///
    /// DEVIATION: relative sizes refer to the default font, and not to that of the `<canvas>`.
    pub fn parse(text: &str, source: &mut Source) -> Option<Self> {
        let mut block = Declarations::default();
        block.set("font", text, false, source);
        block.0.first().filter(|first| matches!(first.value, Value::Tokens(_)))?;
        let parent = ComputedStyle { text: Self::default().0, ..ComputedStyle::initial() };
        let root_font_size = Some(ComputedStyle::shared_initial().text.font_size);
        let context = Context { root_font_size, ..Context::detached(&parent, Size::ZERO) };
        let matched = Matched { level: Level::Inline, block: Rc::new(block) };
        Some(Self(cascade(&[matched], &context).0.text))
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
        let style = ComputedStyle { text: self.0.clone(), ..ComputedStyle::initial() };
        let families = self.0.font_family.iter().map(|family| FontFamily::write(family, &style));
        let size = FontSize::write(&self.0.declared_size, &style);
        write!(f, "{size} {}", Vec::from_iter(families).join(", "))
    }
}
