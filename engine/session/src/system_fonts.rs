//! Finds a font of the machine's for a renderer, which may open no file itself.
//!
//! Listing them takes longer than loading a page, so it waits for the first character that needs one.

use std::fs::File;

use browserlab_protocol::message::{FontQuery, Reply};
use fontique::{
    Attributes, Collection, CollectionOptions, FontStyle, FontWeight, FontWidth, GenericFamily,
    QueryFamily, QueryFont, QueryStatus, Script, SourceCache, SourceKind,
};

#[derive(Default)]
pub(crate) struct SystemFonts {
    collection: Option<Collection>,
    files: SourceCache,
}

impl SystemFonts {
    /// A font that has the character, and its file.
    pub(crate) fn find(&mut self, wanted: &FontQuery) -> Option<(Reply, File)> {
        let options = CollectionOptions { shared: false, system_fonts: true };
        let collection = self.collection.get_or_insert_with(|| Collection::new(options));
        let QueryFont { family: (family, position), index, .. } =
            search(collection, &mut self.files, wanted)?;
        let family = collection.family(family)?;
        let source = family.fonts().get(position)?.source();
        let SourceKind::Path(path) = source.kind() else { return None };
        Some((Reply::Font { file: source.id().to_u64(), index }, File::open(path).ok()?))
    }
}

/// Tries the system's choice for the script, then its sans-serif fonts, then all by name.
fn search(
    collection: &mut Collection,
    files: &mut SourceCache,
    wanted: &FontQuery,
) -> Option<QueryFont> {
    let script = Script::from_bytes(wanted.script);
    let mut families = Vec::from_iter(collection.fallback_families((script, "und")));
    families.extend(collection.generic_families(GenericFamily::SansSerif));
    let mut names = Vec::from_iter(collection.family_names().map(String::from));
    names.sort();
    let by_name = names.iter().map(|name| QueryFamily::Named(name));

    let mut query = collection.query(files);
    query.set_families(families.into_iter().map(QueryFamily::Id).chain(by_name));
    let style = if wanted.italic { FontStyle::Italic } else { FontStyle::Normal };
    query.set_attributes(Attributes::new(
        FontWidth::NORMAL,
        style,
        FontWeight::new(wanted.weight.into()),
    ));
    let mut found = None;
    query.matches_with(|font| {
        let glyph = font.charmap().and_then(|charmap| charmap.map(wanted.character));
        found = glyph.is_some_and(|glyph| glyph != 0).then(|| font.clone());
        if found.is_some() { QueryStatus::Stop } else { QueryStatus::Continue }
    });
    found
}
