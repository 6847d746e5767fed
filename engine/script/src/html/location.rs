//! The page's address, read-only: <https://html.spec.whatwg.org/#the-location-interface>

use boa_engine::{Context, JsResult, JsValue};
use url::quirks;

use crate::page::page;
use crate::urls;
use crate::webidl::Namespace;

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    let href = |_: &mut Context| page().url().as_str();
    let navigate = |_: &mut Context, _: JsValue| {
        page().warn("a page cannot navigate, so assigning to `location` does nothing".into());
    };
    let mut location = Namespace::new(context)
        .function("toString", href)
        .attribute("href", href, navigate)
        .attribute("origin", |_: &mut Context| quirks::origin(page().url()), navigate);
    for (name, get, _) in urls::PARTS {
        location = location.attribute(name, move |_: &mut Context| get(page().url()), navigate);
    }
    let location = location.build();
    Namespace::global(context).constant("location", location);
    Ok(())
}
