//! Fetching web fonts: <https://drafts.csswg.org/css-font-loading/>
//!
//! A font is fetched when text first needs it, and that text is drawn in the next font meanwhile.

use boa_engine::Context;
use browserlab_document::{CanvasFont, FontStatus, SystemFont, TextLine, WebFontId};
use browserlab_protocol::map_font;
use browserlab_protocol::message::{Credentials, Destination, FontQuery, Query, Reply, Request};
use browserlab_trace::events;

use super::font_face::{self, Bindings};
use crate::cssom;
use crate::html::loading::{self, LoadDelay};
use crate::page::page;

#[derive(Default)]
pub(super) struct PageFonts {
    /// Those of the `@font-face` rules that apply now.
    pub(super) from_css: Vec<WebFontId>,
    /// Those that script has added to `document.fonts`.
    pub(super) from_script: Vec<WebFontId>,
    pub(super) loading: usize,
    pub(super) bindings: Bindings,
}

impl PageFonts {
    pub(super) fn all(&self) -> Vec<WebFontId> {
        [self.from_css.as_slice(), &self.from_script].concat()
    }
}

/// Follows the style sheets. A rule that stays keeps its font.
pub(super) fn adopt_css_faces() {
    let (styles, mut fonts) = (cssom::styles(), cssom::fonts());
    let adopted = &mut page().rendering.fonts.borrow_mut().from_css;
    if adopted.iter().map(|&id| fonts.face(id)).eq(styles.font_faces()) {
        return;
    }
    let mut old = std::mem::take(adopted);
    for face in styles.font_faces() {
        let known = old.iter().position(|&id| fonts.face(id) == face);
        let id = known.map_or_else(|| fonts.declare(face.clone()), |index| old.remove(index));
        fonts.enable(id, true);
        adopted.push(id);
    }
    old.into_iter().for_each(|id| fonts.enable(id, false));
}

/// Takes in the page's `@font-face` rules. Returns what changes whenever text must be shaped anew.
pub(crate) fn update_fonts(context: &mut Context) -> u64 {
    cssom::update_style(context);
    adopt_css_faces();
    cssom::fonts().generation()
}

/// Shapes text for a canvas with the fonts that are here, and starts to fetch those that it lacks.
pub(crate) fn shape_line(text: &str, font: &CanvasFont, context: &mut Context) -> TextLine {
    let line = cssom::fonts().shape_line(text, font);
    fetch_wanted(context);
    line
}

pub(super) fn fetch_wanted(context: &mut Context) {
    let wanted = cssom::fonts().wanted();
    wanted.into_iter().for_each(|id| fetch(id, context));
}

/// Does nothing if that has been done before.
pub(super) fn fetch(id: WebFontId, context: &mut Context) {
    if matches!(cssom::fonts().status(id), FontStatus::Unloaded | FontStatus::Wanted) {
        begin(id);
        try_source(id, 0, context);
    }
}

/// For a font that script has as bytes.
pub(super) fn load_later(id: WebFontId, file: Vec<u8>) {
    begin(id);
    page().scheduler.borrow_mut().queue(move |context| end(id, load(id, file).is_ok(), context));
}

fn begin(id: WebFontId) {
    cssom::fonts().set_status(id, FontStatus::Loading);
    let mut fonts = page().rendering.fonts.borrow_mut();
    fonts.loading += 1;
    if fonts.loading == 1 {
        fonts.bindings.loading_began();
    }
}

fn try_source(id: WebFontId, index: usize, context: &mut Context) {
    let source = cssom::fonts().face(id).sources.get(index).cloned();
    let Some(url) = source else { return end(id, false, context) };
    let delay = LoadDelay::new();
    // Another origin has to allow the use of its fonts.
    let request = Request::embed(url.clone(), Destination::Font, Some(Credentials::SameOrigin));
    page().host.request(request).then(move |response, context| {
        match response.and_then(|resource| load(id, resource.body)) {
            Ok(()) => end(id, true, context),
            Err(reason) => {
                page().warn(format!(
                    "cannot load the font {}: {reason}",
                    loading::display_name(url.as_str())
                ));
                try_source(id, index + 1, context);
            }
        }
        drop(delay);
    });
}

fn load(id: WebFontId, file: Vec<u8>) -> Result<(), String> {
    let _span = events::DecodeFont { bytes: file.len() }.begin();
    cssom::fonts().load(id, file).map_err(|error| error.to_string())?;
    cssom::styles().fonts_changed();
    Ok(())
}

fn end(id: WebFontId, has_loaded: bool, context: &mut Context) {
    if !has_loaded {
        cssom::fonts().set_status(id, FontStatus::Failed);
    }
    page().rendering.fonts.borrow_mut().loading -= 1;
    font_face::loading_ended(id, context);
}

/// Has the browser process look through the machine's fonts, since we may open no file.
pub(crate) fn find_system_font(
    character: char,
    script: [u8; 4],
    weight: u16,
    italic: bool,
) -> Option<SystemFont> {
    let query = Query::Font(FontQuery { character, script, weight, italic });
    let (Reply::Font { file, index }, mut descriptors) = page().host.query(query)? else {
        return None;
    };
    Some(SystemFont { file, bytes: std::sync::Arc::new(map_font(descriptors.pop()?).ok()?), index })
}
