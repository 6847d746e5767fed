//! The machine's fonts, for the scripts and symbols that a page's own fonts lack.
//!
//! Listing them takes longer than loading a page, so it waits for the first such character.

use std::rc::Rc;

use fontique::{
    Attributes, Collection, CollectionOptions, FontStyle, FontWeight, FontWidth, GenericFamily,
    QueryFamily, QueryStatus, Script, SourceCache,
};
use parley_engine::FontData;
use rustc_hash::FxHashMap;

use super::face::Face;
use super::fonts::Request;

#[derive(Default)]
pub(super) struct SystemFonts {
    collection: Option<Collection>,
    files: SourceCache,
    found: FxHashMap<(char, u16, bool), Option<Rc<Face>>>,
}

impl SystemFonts {
    pub(super) fn find(
        &mut self,
        character: char,
        script: Script,
        request: &Request,
    ) -> Option<Rc<Face>> {
        let key = (character, request.weight, request.italic);
        if let Some(found) = self.found.get(&key) {
            return found.clone();
        }
        let found = self.search(character, script, request).map(Rc::new);
        self.found.insert(key, found.clone());
        found
    }

    /// Tries the system's choice for the script, then its sans-serif fonts, then all by name.
    fn search(&mut self, character: char, script: Script, request: &Request) -> Option<Face> {
        let options = CollectionOptions { shared: false, system_fonts: true };
        let collection = self.collection.get_or_insert_with(|| Collection::new(options));
        let mut families = Vec::from_iter(collection.fallback_families((script, "und")));
        families.extend(collection.generic_families(GenericFamily::SansSerif));
        let mut names = Vec::from_iter(collection.family_names().map(String::from));
        names.sort();
        let by_name = names.iter().map(|name| QueryFamily::Named(name));

        let mut query = collection.query(&mut self.files);
        query.set_families(families.into_iter().map(QueryFamily::Id).chain(by_name));
        query.set_attributes(attributes(request));
        let mut found = None;
        query.matches_with(|font| {
            let data = FontData::new(font.blob.clone(), font.index);
            found = Some(Face::new(data, font.charmap_index, font.synthesis))
                .filter(|face| face.covers(character));
            if found.is_some() { QueryStatus::Stop } else { QueryStatus::Continue }
        });
        found
    }
}

fn attributes(request: &Request) -> Attributes {
    let style = if request.italic { FontStyle::Italic } else { FontStyle::Normal };
    Attributes::new(FontWidth::NORMAL, style, FontWeight::new(request.weight.into()))
}
