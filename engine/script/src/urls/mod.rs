//! `URL`: <https://url.spec.whatwg.org/#url-class>

mod search_params;

use std::cell::RefCell;
use std::rc::Rc;

use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, Trace};
use url::{Url, quirks};

pub(crate) use self::search_params::SearchParams;
use crate::file;
use crate::webidl::{self, Interface, Native, type_error};

type Getter = fn(&Url) -> &str;
/// A value that a part cannot take is ignored.
type Setter = fn(&mut Url, &str);

/// The parts that `URL` and `location` both have.
pub(crate) const PARTS: [(&str, Getter, Setter); 7] = [
    ("protocol", quirks::protocol, |url, text| _ = quirks::set_protocol(url, text)),
    ("host", quirks::host, |url, text| _ = quirks::set_host(url, text)),
    ("hostname", quirks::hostname, |url, text| _ = quirks::set_hostname(url, text)),
    ("port", quirks::port, |url, text| _ = quirks::set_port(url, text)),
    ("pathname", quirks::pathname, quirks::set_pathname),
    ("search", quirks::search, quirks::set_search),
    ("hash", quirks::hash, quirks::set_hash),
];
const CREDENTIALS: [(&str, Getter, Setter); 2] = [
    ("username", quirks::username, |url, text| _ = quirks::set_username(url, text)),
    ("password", quirks::password, |url, text| _ = quirks::set_password(url, text)),
];

#[derive(Trace, Finalize, JsData)]
struct UrlObject {
    #[unsafe_ignore_trace]
    url: Rc<RefCell<Url>>,
    params: JsObject<SearchParams>,
}

impl UrlObject {
    fn href(&self) -> String {
        self.url.borrow().to_string()
    }

    fn change(&self, change: impl FnOnce(&mut Url)) {
        change(&mut self.url.borrow_mut());
        Native(self.params.clone()).get_mut().read_url();
    }
}

pub(crate) fn install(context: &mut Context) -> JsResult<()> {
    search_params::install(context)?;
    let href = |_: &mut Context, this: Native<UrlObject>| this.get().href();
    let set_href = |_: &mut Context, this: Native<UrlObject>, text: String| {
        parse(&text, None).map(|new| this.get().change(|url| *url = new))
    };
    let interface = Interface::new("URL", context)
        .constructor(construct)
        .static_method("parse", |context: &mut Context, text, base| {
            construct(context, text, base).ok()
        })
        .static_method("canParse", |_: &mut Context, text: String, base| parse(&text, base).is_ok())
        .static_method("createObjectURL", file::create_url)
        .static_method("revokeObjectURL", file::revoke_url)
        .attribute("href", href, set_href)
        .field("origin", |this: &UrlObject| quirks::origin(&this.url.borrow()))
        .field("searchParams", |this: &UrlObject| this.params.clone().upcast())
        .method("toString", href)
        .method("toJSON", href);
    PARTS.into_iter().chain(CREDENTIALS).fold(interface, with_part).expose()
}

fn with_part<'a>(
    interface: Interface<'a>,
    (name, get, set): (&'static str, Getter, Setter),
) -> Interface<'a> {
    interface.attribute(
        name,
        move |_: &mut Context, this: Native<UrlObject>| get(&this.get().url.borrow()).to_owned(),
        move |_: &mut Context, this: Native<UrlObject>, text: String| {
            this.get().change(|url| set(url, &text))
        },
    )
}

fn parse(text: &str, base: Option<String>) -> JsResult<Url> {
    let base = base.map(|base| parse(&base, None)).transpose()?;
    let url = Url::options().base_url(base.as_ref()).parse(text);
    url.map_err(|error| type_error(format!("'{text}' is not a valid URL: {error}")))
}

fn construct(context: &mut Context, text: String, base: Option<String>) -> JsResult<JsObject> {
    let url = Rc::new(RefCell::new(parse(&text, base)?));
    let params = webidl::create("URLSearchParams", SearchParams::of(url.clone()), context);
    Ok(webidl::create("URL", UrlObject { url, params }, context).upcast())
}
