//! `Headers`: <https://fetch.spec.whatwg.org/#headers-class>

use std::collections::BTreeSet;

use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, Trace};

use crate::webidl::{self, Interface, Native, Pairs, pair_iterable, set_pair, type_error};

/// Only the browser sets these: <https://fetch.spec.whatwg.org/#forbidden-request-header>
const FORBIDDEN: &str = "accept-charset accept-encoding access-control-request-headers \
    access-control-request-method connection content-length cookie cookie2 date dnt expect host \
    keep-alive origin referer set-cookie te trailer transfer-encoding upgrade via";

#[derive(Clone, Default, Trace, Finalize, JsData)]
pub(crate) struct Headers {
    /// Names are in lower case.
    pairs: Vec<(String, String)>,
    is_immutable: bool,
}

type This = Native<Headers>;

/// Whether `text` may be the name of a header or a method.
pub(crate) fn is_token(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
    !text.is_empty() && text.chars().all(is_allowed)
}

fn checked_name(name: &str) -> JsResult<String> {
    if !is_token(name) {
        return Err(type_error(format!("'{name}' is not a valid header name")));
    }
    Ok(name.to_ascii_lowercase())
}

impl Headers {
    pub(super) fn new(init: Option<Pairs>) -> JsResult<Self> {
        let mut headers = Self::default();
        for (name, value) in init.unwrap_or_default().0 {
            headers.append(&name, &value)?;
        }
        Ok(headers)
    }

    pub(crate) fn received(pairs: Vec<(String, String)>) -> Self {
        Self { pairs, is_immutable: true }
    }

    pub(super) fn into_object(self, context: &Context) -> JsObject<Self> {
        webidl::create("Headers", self, context)
    }

    /// A pair that may be written.
    fn checked(&self, name: &str, value: &str) -> JsResult<(String, String)> {
        let value = value.trim_matches(['\t', '\n', '\r', ' ']);
        if self.is_immutable {
            Err(type_error("the headers of a response that was fetched cannot be changed"))
        } else if value.chars().any(|c| matches!(c, '\0' | '\n' | '\r' | '\u{100}'..)) {
            Err(type_error(format!("the value of the header '{name}' is not valid")))
        } else {
            Ok((checked_name(name)?, value.into()))
        }
    }

    pub(crate) fn append(&mut self, name: &str, value: &str) -> JsResult<()> {
        self.checked(name, value).map(|pair| self.pairs.push(pair))
    }

    /// Adds the type of a body, unless it has none or the page has chosen one.
    pub(crate) fn suggest_content_type(&mut self, content_type: &str) {
        if !content_type.is_empty() && self.get("content-type").is_none() {
            self.pairs.push(("content-type".into(), content_type.into()));
        }
    }

    /// Every value of `name`, joined.
    pub(crate) fn get(&self, name: &str) -> Option<String> {
        let named = self.pairs.iter().filter(|(key, _)| key.eq_ignore_ascii_case(name));
        named.map(|(_, value)| value.clone()).reduce(|all, value| format!("{all}, {value}"))
    }

    /// One pair for each name, in order.
    pub(crate) fn combined(&self) -> Vec<(String, String)> {
        let names = BTreeSet::from_iter(self.pairs.iter().map(|(name, _)| name));
        names.into_iter().filter_map(|name| Some((name.clone(), self.get(name)?))).collect()
    }

    /// Those that a page may send.
    pub(crate) fn to_send(&self) -> Vec<(String, String)> {
        let is_forbidden = |name: &str| {
            name.starts_with("proxy-")
                || name.starts_with("sec-")
                || FORBIDDEN.split(' ').any(|forbidden| forbidden == name)
        };
        self.combined().into_iter().filter(|(name, _)| !is_forbidden(name)).collect()
    }
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("Headers", context)
        .constructor(|context: &mut Context, init| {
            Headers::new(init).map(|headers| headers.into_object(context).upcast())
        })
        .method("get", |_: &mut Context, this: This, name: String| {
            checked_name(&name).map(|name| this.get().get(&name))
        })
        .method("has", |_: &mut Context, this: This, name: String| {
            checked_name(&name).map(|name| this.get().get(&name).is_some())
        })
        .method("append", |_: &mut Context, this: This, name: String, value: String| {
            this.get_mut().append(&name, &value)
        })
        .method("set", |_: &mut Context, this: This, name: String, value: String| {
            let pair = this.get().checked(&name, &value);
            pair.map(|(name, value)| set_pair(&mut this.get_mut().pairs, name, value))
        })
        .method("delete", |_: &mut Context, this: This, name: String| {
            let pair = this.get().checked(&name, "");
            pair.map(|(name, _)| this.get_mut().pairs.retain(|(key, _)| *key != name))
        })
        .include(pair_iterable(Headers::combined))
        .expose()
}
