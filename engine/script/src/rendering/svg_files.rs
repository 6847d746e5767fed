//! Fetching the files that SVG's `<use>` elements show parts of. They must be of the page's origin.

use std::rc::Rc;

use browserlab_protocol::message::{Destination, Mode, Request};

use crate::html::loading::LoadDelay;
use crate::realm::Realm;

pub(super) fn fetch_wanted(realm: &Rc<Realm>) {
    for url in realm.frame.take_wanted_svg_files() {
        let delay = LoadDelay::new(realm);
        let request = Request::embed(url.clone(), Destination::Image, None);
        let request = Request { mode: Mode::SameOrigin, ..request };
        realm.fetch(request).then(realm, move |response, context| {
            let realm = Realm::of(context);
            let name = realm.display_name(url.as_str());
            let problem = match response {
                Ok(file) => realm.document_mut().add_svg_file(url, &file.body).map(String::from),
                Err(reason) => Some(reason),
            };
            if let Some(problem) = problem {
                realm.warn(format!("cannot fully load {name} for a <use>: {problem}"));
            }
            drop(delay);
        });
    }
}
