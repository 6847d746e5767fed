//! The text's share of the drawing state: <https://html.spec.whatwg.org/#text-styles>

use std::cell::RefCell;
use std::rc::Rc;

use boa_engine::Context;
use browserlab_document::{CanvasFont, TextLine};
use browserlab_raster::Color;
use rustc_hash::FxHashMap;

use super::Canvas;
use super::context::This;
use super::state::keyword;
use crate::webidl::Interface;
use crate::{cssom, rendering};

/// A cache starts afresh when it has this many entries.
const MAX_FONTS: usize = 256;
const MAX_LINES: usize = 4096;
const MAX_CACHED_LINE_BYTES: usize = 256;

const DIRECTIONS: &[(&str, Option<bool>)] =
    &[("inherit", None), ("ltr", Some(false)), ("rtl", Some(true))];
const KERNINGS: &[(&str, Option<bool>)] =
    &[("auto", None), ("normal", Some(true)), ("none", Some(false))];
const SPACINGS: [(&str, &str); 2] =
    [("letterSpacing", "letter-spacing"), ("wordSpacing", "word-spacing")];
/// The attributes that choose among a font's forms, with their properties and their keywords. The
/// first of those leaves the choice to `font`.
#[rustfmt::skip]
const VARIANTS: [(&str, &str, &[&str]); 2] = [
    ("fontStretch", "font-stretch", &["normal", "ultra-condensed", "extra-condensed", "condensed", "semi-condensed", "semi-expanded", "expanded", "extra-expanded", "ultra-expanded"]),
    ("fontVariantCaps", "font-variant-caps", &["normal", "small-caps", "all-small-caps", "petite-caps", "all-petite-caps", "unicase", "titling-caps"]),
];
/// These are only hints. Glyphs here are always kerned, and never hinted.
const RENDERINGS: &[(&str, usize)] =
    &[("auto", 0), ("optimizeSpeed", 1), ("optimizeLegibility", 2), ("geometricPrecision", 3)];

#[derive(Clone, Default)]
pub(super) struct TextState {
    /// `None` for the default, so that a canvas without text never starts the style system.
    font: Option<Rc<Font>>,
    is_rtl: Option<bool>,
    kerns: Option<bool>,
    spacings: [Option<Rc<str>>; 2],
    variants: [usize; VARIANTS.len()],
    rendering: usize,
    /// Indices into the tables of `text.rs`.
    pub(super) align: usize,
    pub(super) baseline: usize,
}

/// All but the font and the text that decides how a line is shaped.
type Shaping = (bool, bool, [Option<Rc<str>>; 2], [usize; VARIANTS.len()]);

/// A font with the lines that have been shaped in it. Pages draw the same labels in every frame.
#[derive(Default)]
struct Font {
    style: CanvasFont,
    /// What setting it gives the attributes in [`VARIANTS`].
    variants: [String; VARIANTS.len()],
    lines: RefCell<FxHashMap<(String, Shaping, u64), Rc<TextLine>>>,
}

/// The fonts that need no element, by the text that was parsed.
#[derive(Default)]
pub(super) struct KnownFonts(RefCell<FxHashMap<String, Rc<Font>>>);

pub(super) fn members(interface: Interface) -> Interface {
    let mut interface = interface
        .attribute("font", |_: &mut Context, this: This| font_of(&this).style.to_string(), set_font)
        .include(keyword("direction", DIRECTIONS, |state| &mut state.text.is_rtl))
        .include(keyword("fontKerning", KERNINGS, |state| &mut state.text.kerns))
        .include(keyword("textRendering", RENDERINGS, |state| &mut state.text.rendering));
    for (index, (name, property)) in SPACINGS.into_iter().enumerate() {
        let get = move |_: &mut Context, this: This| {
            this.state.borrow().text.spacings[index].as_deref().unwrap_or("0px").to_owned()
        };
        let set = move |_: &mut Context, this: This, text: String| {
            let text = text.trim().to_ascii_lowercase();
            let is_length = text.starts_with(|first: char| !first.is_ascii_alphabetic())
                && !text.ends_with('%');
            let font = font_of(&this);
            if is_length
                && this
                    .realm()
                    .parse_css(|source| font.style.with(property, &text, source))
                    .is_some()
            {
                this.state.borrow_mut().text.spacings[index] = Some(text.into());
            }
        };
        interface = interface.attribute(name, get, set);
    }
    for (index, (name, _, words)) in VARIANTS.into_iter().enumerate() {
        let get =
            move |_: &mut Context, this: This| words[this.state.borrow().text.variants[index]];
        let set = move |_: &mut Context, this: This, word: String| set_variant(&this, index, &word);
        interface = interface.attribute(name, get, set);
    }
    interface
}

/// Gives the attribute at `index` of [`VARIANTS`] the value `word`, if it takes that.
fn set_variant(this: &This, index: usize, word: &str) {
    let (_, _, words) = VARIANTS[index];
    if let Some(position) = words.iter().position(|known| *known == word) {
        this.state.borrow_mut().text.variants[index] = position;
    }
}

impl Canvas {
    /// Its element's font and colour, if that is in the page.
    pub(super) fn inherited(&self) -> Option<(CanvasFont, Color)> {
        let (realm, element) = self.place.borrow().clone();
        realm.document().is_connected(element).then_some(())?;
        cssom::update_style(&realm);
        realm.frame.styles().for_canvas(element)
    }

    pub(super) fn is_rtl(&self) -> bool {
        let own = self.state.borrow().text.is_rtl;
        own.unwrap_or_else(|| self.inherited().is_some_and(|(font, _)| font.is_rtl()))
    }
}

/// In pixels.
pub(super) fn font_size(this: &This) -> f32 {
    font_of(this).style.size()
}

fn font_of(this: &This) -> Rc<Font> {
    this.state.borrow_mut().text.font.get_or_insert_default().clone()
}

fn set_font(_: &mut Context, this: This, text: String) {
    let known = &this.realm().canvas.fonts.0;
    let cached = known.borrow().get(&text).cloned();
    let font = cached.or_else(|| {
        let is_absolute = text.contains("px")
            && !["em", "%", "bolder", "lighter"].iter().any(|word| text.contains(word));
        let inherited = if is_absolute { None } else { this.inherited() };
        let parent = inherited.map(|(font, _)| font).unwrap_or_default();
        let style = this.realm().parse_css(|source| parent.parse(&text, source))?;
        let font = Rc::new(Font { variants: style.variants(), style, lines: RefCell::default() });
        if is_absolute {
            remember(&mut known.borrow_mut(), MAX_FONTS, text, font.clone());
        }
        Some(font)
    });
    let Some(font) = font else { return };
    font.variants.iter().enumerate().for_each(|(index, word)| set_variant(&this, index, word));
    this.state.borrow_mut().text.font = Some(font);
}

fn remember<K: std::hash::Hash + Eq, V>(
    cache: &mut FxHashMap<K, V>,
    limit: usize,
    key: K,
    value: V,
) {
    if cache.len() >= limit {
        cache.clear();
    }
    cache.insert(key, value);
}

/// `text` in the current font and spacing.
pub(super) fn shape(
    this: &This,
    text: String,
    is_rtl: bool,
    context: &mut Context,
) -> Rc<TextLine> {
    let (font, generation) = (font_of(this), rendering::update_fonts(context));
    let TextState { kerns, spacings, variants, .. } = this.state.borrow().text.clone();
    let key = (text, (is_rtl, kerns != Some(false), spacings, variants), generation);
    if let Some(line) = font.lines.borrow().get(&key) {
        return line.clone();
    }
    let (text, (is_rtl, kerns, spacings, variants), _) = &key;
    let spacings = SPACINGS
        .iter()
        .zip(spacings)
        .filter_map(|((_, property), value)| Some((*property, value.as_deref()?)));
    let variants = VARIANTS.iter().zip(variants).filter(|(_, position)| **position > 0);
    let variants = variants.map(|((_, property, words), position)| (*property, words[*position]));
    let mut style = if *kerns { font.style.clone() } else { font.style.unkerned() };
    for (property, value) in spacings.chain(variants).chain(is_rtl.then_some(("direction", "rtl")))
    {
        style =
            this.realm().parse_css(|source| style.with(property, value, source)).unwrap_or(style);
    }
    let line = Rc::new(rendering::shape_line(text, &style, context));
    if text.len() <= MAX_CACHED_LINE_BYTES {
        remember(&mut font.lines.borrow_mut(), MAX_LINES, key, line.clone());
    }
    line
}
