//! Choosing a font for each character: <https://drafts.csswg.org/css-fonts-4/#font-matching-algorithm>
//!
//! A family is a web font or a bundled one. The system's fonts are never chosen by name: they only
//! supply the characters that those lack.

use std::rc::Rc;

use fontique::Synthesis;
use rustc_hash::FxHashMap;

use super::bundled::Bundled;
use super::face::{self, Face, Metrics};
use super::shape::Scratch;
use super::system::{SystemFontFinder, SystemFonts};
use super::web::{WebFont, WebFontId};
use crate::css::computed::TextStyle;
use crate::css::computed::keywords::FontStyle;
use crate::css::computed::values::FontFamily;
use crate::css::input::FontUnits;

/// From this weight up, a family's bold face is used, or made up.
pub(super) const BOLD: u16 = 600;

/// Every font that a page can use.
#[derive(Default)]
pub struct Fonts {
    pub(super) web: Vec<WebFont>,
    pub(super) system: SystemFonts,
    pub(super) stacks: FxHashMap<Request, Rc<Stack>>,
    pub(super) metrics: FxHashMap<(Request, u32), Metrics>,
    pub(super) scratch: Scratch,
    /// Counts the changes after which all text must be shaped anew.
    pub(crate) generation: u64,
}

/// What a style asks of a font, apart from its size.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Request {
    families: Rc<[FontFamily]>,
    pub(super) weight: u16,
    pub(super) italic: bool,
    /// The bits of the percentage, which as a float could be no key.
    stretch: u32,
}

impl From<&TextStyle> for Request {
    fn from(style: &TextStyle) -> Self {
        let (weight, italic) = (style.font_weight as u16, style.font_style != FontStyle::Normal);
        let stretch = style.font_stretch.to_bits();
        Self { families: style.font_family.clone(), weight, italic, stretch }
    }
}

impl Request {
    /// In percent.
    pub(super) fn stretch(&self) -> f32 {
        f32::from_bits(self.stretch)
    }
}

/// The faces to try for a request, in order.
pub(super) struct Stack {
    pub(super) request: Request,
    pub(super) candidates: Vec<Candidate>,
    /// The first that is at hand and may draw a space. Lines take their height from it.
    pub(super) primary: Rc<Face>,
}

pub(super) enum Candidate {
    Ready(Rc<Face>),
    /// A web font that is fetched once a character needs it.
    Missing(WebFontId),
}

impl Fonts {
    /// The bundled fonts, and those of the machine that `finder` gives.
    pub fn new(finder: SystemFontFinder) -> Self {
        let mut fonts = Self::default();
        fonts.system.finder = Some(finder);
        fonts
    }

    pub(super) fn stack(&mut self, style: &TextStyle) -> Rc<Stack> {
        let request = Request::from(style);
        if let Some(stack) = self.stacks.get(&request) {
            return stack.clone();
        }
        let stack = Rc::new(self.match_families(request.clone()));
        self.stacks.insert(request, stack.clone());
        stack
    }

    fn match_families(&self, request: Request) -> Stack {
        let bundled = |family: Bundled| {
            let info = face::describe(family.file(request.weight >= BOLD, request.italic), 0);
            let face = info.and_then(|info| Face::from_info(&info, Synthesis::default()));
            Rc::new(face.expect("the bundled fonts are sound"))
        };
        let mut candidates = Vec::new();
        for family in request.families.iter() {
            let web = self.match_web_family(family, &request);
            if web.is_empty() {
                candidates.extend(Bundled::named(family).map(bundled).map(Candidate::Ready));
            }
            candidates.extend(web);
        }
        let primary = candidates.iter().find_map(|candidate| match candidate {
            Candidate::Ready(face) if face::is_in(&face.unicode_range, ' ') => Some(face.clone()),
            _ => None,
        });
        let default = bundled(Bundled::Serif);
        candidates.push(Candidate::Ready(default.clone()));
        Stack { request, candidates, primary: primary.unwrap_or(default) }
    }

    pub(crate) fn metrics(&mut self, style: &TextStyle) -> Metrics {
        // An animated font size would otherwise fill the table.
        const MAX_REMEMBERED: usize = 4096;
        let key = (Request::from(style), style.font_size.to_bits());
        if let Some(metrics) = self.metrics.get(&key) {
            return *metrics;
        }
        if self.metrics.len() == MAX_REMEMBERED {
            self.metrics.clear();
        }
        let metrics = self.stack(style).primary.metrics(style.font_size);
        self.metrics.insert(key, metrics);
        metrics
    }

    /// The width of `character` in the primary font.
    pub(crate) fn advance(&mut self, character: char, style: &TextStyle) -> f32 {
        let size = style.font_size;
        self.stack(style).primary.advance(character, size).unwrap_or(size / 2.0)
    }

    /// The average and the greatest width of a glyph, which size text fields.
    pub(crate) fn glyph_widths(&mut self, style: &TextStyle) -> (f32, f32) {
        let size = style.font_size;
        self.stack(style).primary.glyph_widths(size).unwrap_or((size / 2.0, size))
    }

    pub(crate) fn units(&mut self, style: &TextStyle) -> FontUnits {
        FontUnits { ex: self.metrics(style).x_height, ch: self.advance('0', style) }
    }
}
