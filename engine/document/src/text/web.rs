//! Fonts that a page brings along, by `@font-face` or from script.

use std::rc::Rc;
use std::sync::Arc;

use fontique::{Blob, FontInfo, FontStyle, FontWeight, FontWidth};

use super::Fonts;
use super::face::{self, Face};
use super::fonts::{BOLD, Candidate, Request};
use crate::FontFace;
use crate::css::computed::values::FontFamily;

/// Names a web font.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct WebFontId(usize);

/// How far a web font has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FontStatus {
    /// No text has needed it.
    Unloaded,
    /// Some text needs it, and nobody is fetching it yet.
    Wanted,
    /// Text is drawn in the next font meanwhile.
    Loading,
    /// It is in use.
    Loaded,
    /// None of its sources was a font.
    Failed,
}

/// A file that cannot be used as a font.
#[derive(Debug, thiserror::Error)]
#[error("it is not a sound TrueType, OpenType, WOFF or WOFF2 font")]
pub struct FontError;

pub(super) struct WebFont {
    pub(super) face: FontFace,
    pub(super) status: FontStatus,
    is_enabled: bool,
    file: Option<FontInfo>,
}

impl Fonts {
    /// Takes note of a font. It is not used until it is [enabled](Self::enable).
    pub fn declare(&mut self, face: FontFace) -> WebFontId {
        let status = FontStatus::Unloaded;
        self.web.push(WebFont { face, status, is_enabled: false, file: None });
        WebFontId(self.web.len() - 1)
    }

    /// Lets text use a font, or stops it.
    pub fn enable(&mut self, id: WebFontId, is_enabled: bool) {
        if std::mem::replace(&mut self.web[id.0].is_enabled, is_enabled) != is_enabled {
            self.forget_matches();
        }
    }

    /// What a font was declared as.
    pub fn face(&self, id: WebFontId) -> &FontFace {
        &self.web[id.0].face
    }

    /// Changes a descriptor of a font, and returns whether `value` is valid for that.
    pub fn describe(&mut self, id: WebFontId, descriptor: &str, value: &str) -> bool {
        self.forget_matches();
        self.web[id.0].face.set(descriptor, value)
    }

    /// How far a font has come.
    pub fn status(&self, id: WebFontId) -> FontStatus {
        self.web[id.0].status
    }

    /// Records that a font is being fetched, or that fetching it failed.
    pub fn set_status(&mut self, id: WebFontId, status: FontStatus) {
        self.web[id.0].status = status;
    }

    /// The fonts that text is waiting for.
    pub fn wanted(&self) -> Vec<WebFontId> {
        let ids = (0..self.web.len()).map(WebFontId);
        ids.filter(|&id| self.status(id) == FontStatus::Wanted).collect()
    }

    /// Gives a font its file.
    pub fn load(&mut self, id: WebFontId, file: Vec<u8>) -> Result<(), FontError> {
        let file = match file.first_chunk() {
            Some(b"wOFF") => wuff::decompress_woff1(&file).map_err(|_| FontError)?,
            Some(b"wOF2") => wuff::decompress_woff2(&file).map_err(|_| FontError)?,
            _ => file,
        };
        let font = &mut self.web[id.0];
        font.file = Some(face::describe(Blob::new(Arc::new(file)), 0).ok_or(FontError)?);
        font.status = FontStatus::Loaded;
        self.forget_matches();
        Ok(())
    }

    fn forget_matches(&mut self) {
        self.stacks.clear();
        self.metrics.clear();
        self.generation += 1;
    }

    /// Asks for the font if it may be used for `character`.
    pub(super) fn want(&mut self, id: WebFontId, character: char) {
        let font = &mut self.web[id.0];
        if font.status == FontStatus::Unloaded && face::is_in(&font.face.unicode_range, character) {
            font.status = FontStatus::Wanted;
        }
    }

    /// The faces of `family` that come nearest to the request, the last declared first. There can
    /// be several, each for its own range of characters.
    pub(super) fn match_web_family(
        &self,
        family: &FontFamily,
        request: &Request,
    ) -> Vec<Candidate> {
        let FontFamily::Named(name) = family else { return Vec::new() };
        let members = self.web.iter().enumerate().rev();
        let members = members
            .filter(|(_, font)| font.is_enabled && font.face.family.eq_ignore_ascii_case(name));
        let nearest = members.clone().map(|(_, font)| font.distance(request)).min();
        let candidate = |(index, font): (usize, &WebFont)| match font.instantiate(request) {
            Some(face) => Candidate::Ready(Rc::new(face)),
            None => Candidate::Missing(WebFontId(index)),
        };
        members.filter(|(_, font)| Some(font.distance(request)) == nearest).map(candidate).collect()
    }
}

impl WebFont {
    fn nearest_weight(&self, request: &Request) -> f32 {
        f32::from(request.weight).max(*self.face.weight.start()).min(*self.face.weight.end())
    }

    /// `None` if it declares no width.
    fn nearest_stretch(&self, request: &Request) -> Option<f32> {
        let range = self.face.stretch.as_ref()?;
        Some(request.stretch().max(*range.start()).min(*range.end()))
    }

    /// An expanded request prefers wider faces, and any other narrower ones.
    fn stretch_distance(&self, request: &Request) -> (bool, u32) {
        const NORMAL: f32 = 100.0;
        let (wanted, stretch) =
            (request.stretch(), self.nearest_stretch(request).unwrap_or(NORMAL));
        let is_wrong_way = if wanted > NORMAL { stretch < wanted } else { stretch > wanted };
        // The bits of positive floats are in the order of their values.
        (is_wrong_way, (stretch - wanted).abs().to_bits())
    }

    /// Width counts first, and then slant. Last, a bold request prefers bolder faces, and any other
    /// lighter ones.
    fn distance(&self, request: &Request) -> ((bool, u32), bool, bool, u16) {
        let (wanted, weight) = (request.weight, self.nearest_weight(request) as u16);
        let is_wrong_way = match wanted {
            ..400 => weight > wanted,
            400..=500 => weight > 500,
            _ => weight < wanted,
        };
        let is_wrong_slant = self.face.italic != request.italic;
        (self.stretch_distance(request), is_wrong_slant, is_wrong_way, weight.abs_diff(wanted))
    }

    /// The declaration, not the file, says whether bold or italic has to be made up.
    fn instantiate(&self, request: &Request) -> Option<Face> {
        let (file, declared) = (self.file.as_ref()?, self.nearest_weight(request));
        let weight = if file.has_weight_axis() {
            FontWeight::new(declared)
        } else if request.weight >= BOLD && declared < BOLD.into() {
            FontWeight::BOLD
        } else {
            file.weight()
        };
        let slant = request.italic && !self.face.italic;
        let style = if slant { FontStyle::Italic } else { file.style() };
        let stretch = self.nearest_stretch(request).unwrap_or(request.stretch());
        let width = FontWidth::from_percentage(stretch);
        let mut face = Face::from_info(file, file.synthesis(width, style, weight))?;
        face.unicode_range = self.face.unicode_range.clone();
        Some(face)
    }
}
