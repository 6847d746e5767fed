//! What source maps have said of the places in a page's scripts.

use std::collections::HashMap;

use browserlab_trace::Place;
use browserlab_trace::events::SourceMapped;

/// For places in generated scripts, where they were written.
#[derive(Debug, Clone, Default)]
pub struct Origins {
    places: HashMap<Place, Place>,
    functions: HashMap<Place, String>,
}

impl Origins {
    pub(crate) fn add(&mut self, mapped: SourceMapped) {
        let SourceMapped { generated, file, line, column, function } = mapped;
        self.functions.extend(function.map(|name| (generated.clone(), name.into())));
        self.places.insert(generated, Place::new(file, line, column));
    }

    /// Without a map, that is `place` itself.
    pub fn of<'a>(&'a self, place: &'a Place) -> &'a Place {
        self.places.get(place).unwrap_or(place)
    }

    /// The name that the function at `start` was written with, if a minifier has changed it.
    pub fn function_at(&self, start: &Place) -> Option<&str> {
        self.functions.get(start).map(String::as_str)
    }
}
