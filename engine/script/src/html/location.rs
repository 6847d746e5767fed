//! The page's address, read-only, and `URLSearchParams` to take its query apart.

use boa_engine::object::builtins::JsArray;
use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, JsValue, Trace};
use url::{Position, form_urlencoded};

use crate::page::page;
use crate::webidl::{self, Interface, Namespace, Native, ToJs, type_error};

#[derive(Trace, Finalize, JsData)]
struct SearchParams(Vec<(String, String)>);

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    let url = &page().navigation.url;
    let unless_bare = |text: &'static str| if text.len() > 1 { text } else { "" };
    let parts = [
        ("href", url.as_str()),
        ("origin", &url[..Position::BeforePath]),
        ("protocol", &url.as_str()[..=url.scheme().len()]),
        ("host", &url[Position::BeforeHost..Position::AfterPort]),
        ("pathname", url.path()),
        ("search", unless_bare(&url[Position::AfterPath..Position::AfterQuery])),
        ("hash", unless_bare(&url[Position::AfterQuery..])),
    ];
    let location = Namespace::new(context).function("toString", |_: &mut Context| url.as_str());
    let location = parts
        .into_iter()
        .fold(location, |location, (name, text)| location.constant(name, webidl::string(text)))
        .build();
    Namespace::global(context).constant("location", location);

    Interface::new("URLSearchParams", context)
        .constructor(construct)
        .method("get", |_: &mut Context, params: Native<SearchParams>, name| {
            values(&params, name).into_iter().next()
        })
        .method("getAll", |_: &mut Context, params: Native<SearchParams>, name| {
            values(&params, name)
        })
        .method("has", |_: &mut Context, params: Native<SearchParams>, name| {
            !values(&params, name).is_empty()
        })
        .method("toString", |_: &mut Context, params: Native<SearchParams>| {
            form_urlencoded::Serializer::new(String::new()).extend_pairs(&params.get().0).finish()
        })
        .iterator("entries", entries)
        .expose()
}

fn construct(context: &mut Context, query: Option<JsValue>) -> JsResult<JsObject> {
    let query = match query {
        Some(query) if query.is_object() => {
            return Err(type_error("URLSearchParams takes only a string here"));
        }
        Some(query) => query.to_string(context)?.to_std_string_lossy(),
        None => String::new(),
    };
    let pairs = form_urlencoded::parse(query.strip_prefix('?').unwrap_or(&query).as_bytes())
        .into_owned()
        .collect();
    Ok(webidl::create("URLSearchParams", SearchParams(pairs), context).upcast())
}

fn values(params: &Native<SearchParams>, name: String) -> Vec<String> {
    params.get().0.iter().filter(|(key, _)| *key == name).map(|(_, value)| value.clone()).collect()
}

fn entries(context: &mut Context, params: Native<SearchParams>) -> JsResult<JsValue> {
    let pairs =
        params.get().0.clone().into_iter().map(|(key, value)| vec![key, value].to_js(context));
    let array = JsArray::from_iter(pairs.collect::<JsResult<Vec<_>>>()?, context);
    context.intrinsics().objects().array_prototype_values().call(&array.into(), &[], context)
}
