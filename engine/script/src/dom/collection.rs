//! `NodeList` and `HTMLCollection`: <https://dom.spec.whatwg.org/#old-style-collections>
//!
//! Each is a proxy, because its indices must follow the tree as it changes.

use std::rc::Rc;

use boa_engine::object::ObjectInitializer;
use boa_engine::object::builtins::JsProxy;
use boa_engine::property::{Attribute, PropertyKey};
use boa_engine::{
    Context, Finalize, JsArgs, JsData, JsObject, JsResult, JsValue, Trace, js_string,
};
use browserlab_document::{Document, NodeId};

use super::{Node, wrap};
use crate::page::page;
use crate::webidl::{self, FromJs, Interface, Native, ToJs};

type Query = Rc<dyn Fn(&Document) -> Vec<NodeId>>;

#[derive(Trace, Finalize, JsData)]
struct Collection {
    /// The wrappers that keep `members` from being freed: their root, or each of them.
    anchors: Vec<JsObject>,
    #[unsafe_ignore_trace]
    members: Vec<NodeId>,
    /// For a live collection, how to find its members and the document's version when it last did.
    #[unsafe_ignore_trace]
    live: Option<(Query, Option<u64>)>,
}

impl Collection {
    fn members(&mut self) -> &[NodeId] {
        let document = page().document();
        if let Some((query, version)) = &mut self.live
            && version.replace(document.version()) != Some(document.version())
        {
            self.members = query(&document);
        }
        &self.members
    }
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    ["NodeList", "HTMLCollection"].into_iter().try_for_each(|name| {
        Interface::new(name, context)
            .getter("length", |_: &mut Context, list: Native<Collection>| {
                list.get_mut().members().len()
            })
            .method("item", item)
            .iterable()?
            .expose()
    })
}

/// A list that never changes.
pub(super) fn snapshot(members: Vec<NodeId>, context: &mut Context) -> JsResult<JsObject> {
    let anchors = members.iter().map(|&id| wrap(id, context).object()).collect();
    create("NodeList", Collection { anchors, members, live: None }, context)
}

/// A list that always holds what `query` finds under `root`.
pub(super) fn live(
    interface: &str,
    root: &Node,
    query: impl Fn(&Document) -> Vec<NodeId> + 'static,
    context: &mut Context,
) -> JsResult<JsObject> {
    let live = Some((Rc::new(query) as Query, None));
    create(
        interface,
        Collection { anchors: vec![root.object()], members: Vec::new(), live },
        context,
    )
}

fn create(interface: &str, collection: Collection, context: &mut Context) -> JsResult<JsObject> {
    let target = webidl::create(interface, collection, context).upcast();
    let proxy = JsProxy::builder(target)
        .get(get)
        .has(has)
        .own_keys(own_keys)
        .get_own_property_descriptor(describe);
    Ok(proxy.build(context)?.into())
}

fn item(context: &mut Context, list: JsObject, index: u32) -> JsResult<JsValue> {
    Ok(Some(list.get(index, context)?).filter(JsValue::is_object).unwrap_or(JsValue::null()))
}

/// A trap's target and key, and the member that the key is the index of.
fn look_up(
    arguments: &[JsValue],
    context: &mut Context,
) -> JsResult<(JsObject, PropertyKey, Option<NodeId>)> {
    let list = Native::<Collection>::from_js(arguments.get_or_undefined(0), context)?;
    let key = arguments.get_or_undefined(1).to_property_key(context)?;
    let member = match &key {
        PropertyKey::Index(index) => list.get_mut().members().get(index.get() as usize).copied(),
        _ => None,
    };
    Ok((list.object(), key, member))
}

fn get(_: &JsValue, arguments: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    match look_up(arguments, context)? {
        (_, _, Some(member)) => member.to_js(context),
        (target, key, None) => target.get(key, context),
    }
}

fn has(_: &JsValue, arguments: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    let (target, key, member) = look_up(arguments, context)?;
    Ok((member.is_some() || target.has_property(key, context)?).into())
}

fn own_keys(_: &JsValue, arguments: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    let list = Native::<Collection>::from_js(arguments.get_or_undefined(0), context)?;
    let length = list.get_mut().members().len();
    let own = list.object().own_property_keys(context)?.into_iter().map(JsValue::from);
    Vec::from_iter((0..length).map(|index| webidl::string(&index.to_string())).chain(own))
        .to_js(context)
}

fn describe(_: &JsValue, arguments: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    let (value, writable) = match look_up(arguments, context)? {
        (_, _, Some(member)) => (member.to_js(context)?, false),
        (target, key, None) if target.has_own_property(key.clone(), context)? => {
            (target.get(key, context)?, true)
        }
        _ => return Ok(JsValue::undefined()),
    };
    let descriptor = ObjectInitializer::new(context)
        .property(js_string!("value"), value, Attribute::all())
        .property(js_string!("writable"), writable, Attribute::all())
        .property(js_string!("enumerable"), true, Attribute::all())
        .property(js_string!("configurable"), true, Attribute::all())
        .build();
    Ok(descriptor.into())
}
