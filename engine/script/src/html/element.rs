//! `HTMLElement`, the simple elements, and the steps that run when an element changes.

use boa_engine::{Context, JsResult};
use browserlab_document::{Element, NodeId, parse_integer};
use browserlab_protocol::message::Credentials;

use super::{
    activation, dataset, editing_hints, element_table, focus, forms, frames, image, link, script,
};
use crate::agent::Agent;
use crate::dom::{self, Node, reflect, reflect_flag};
use crate::realm::Realm;
use crate::webidl::{DomError, Interface, Nullable, TextOrNull};
use crate::{canvas, cssom, svg};

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("HTMLElement", context)
        .html_constructor()
        .inherits("Element")
        .include(dom::event_handlers)
        .include(reflect("title", "title"))
        .include(reflect("lang", "lang"))
        .include(reflect("dir", "dir"))
        .include(reflect_flag("autofocus"))
        .include(reflect("accessKey", "accesskey"))
        .include(reflect_flag("hidden"))
        .include(reflect_flag("inert"))
        .attribute("innerText", inner_text, set_inner_text)
        .attribute("outerText", inner_text, set_outer_text)
        .include(editing_hints::attributes)
        .include(dataset::attribute)
        .include(focus::members)
        .method("click", |context: &mut Context, node: Node| {
            activation::click(&node, false, context)
        })
        .expose()?;
    element_table::install(context)?;
    Interface::extend("HTMLTemplateElement", context)
        .getter("content", |_: &mut Context, node: Node| node.document().contents(node.id))
        .expose()
}

fn inner_text(_: &mut Context, node: Node) -> String {
    cssom::update_style(&node.realm);
    node.document().rendered_text(node.id, &node.realm.frame.styles())
}

fn set_inner_text(context: &mut Context, node: Node, TextOrNull(text): TextOrNull) {
    Agent::of(context).make_room(0);
    let lines = node.document_mut().create_lines(&text);
    node.document_mut().replace_all(node.id, Some(lines));
    children_changed(node.id, &[], context);
}

/// DEVIATION: the new text is not merged with the text beside it.
fn set_outer_text(context: &mut Context, node: Node, TextOrNull(text): TextOrNull) -> JsResult<()> {
    Agent::of(context).make_room(0);
    let parent = node.document().parent(node.id);
    let parent =
        parent.ok_or_else(|| DomError::NoModificationAllowed.with("the element has no parent"))?;
    let lines = node.document_mut().create_lines(&text);
    dom::replace(parent, lines, node.id, context)
}

/// `width` or `height`. `get` reads it, and a value out of range is stored as 0.
pub(super) fn reflect_dimension(
    name: &'static str,
    get: fn(&Node, &mut Context) -> u32,
) -> impl FnOnce(Interface) -> Interface {
    let set = move |context: &mut Context, node: Node, value: u32| {
        let value = if i32::try_from(value).is_ok() { value } else { 0 };
        dom::set_attribute(&node, name, Some(&value.to_string()), context);
    };
    move |interface| {
        interface.attribute(name, move |context: &mut Context, node: Node| get(&node, context), set)
    }
}

/// `src`, which reads back as a whole URL.
pub(super) fn reflect_source(interface: Interface) -> Interface {
    interface.include(reflect_url("src"))
}

/// A property that mirrors the attribute of the same name, and reads back as a whole URL.
pub(crate) fn reflect_url(name: &'static str) -> impl FnOnce(Interface) -> Interface {
    let get = move |_: &mut Context, node: Node| {
        let url = node
            .attribute(&name.to_ascii_lowercase())
            .map(|url| node.realm.resolve(&url).map_or(url, String::from));
        url.unwrap_or_default()
    };
    let set = move |context: &mut Context, node: Node, url: String| {
        dom::set_attribute(&node, &name.to_ascii_lowercase(), Some(&url), context)
    };
    move |interface| interface.attribute(name, get, set)
}

/// `crossOrigin`: <https://html.spec.whatwg.org/#cors-settings-attribute>
pub(crate) fn reflect_cross_origin(interface: Interface) -> Interface {
    let get = |_: &mut Context, node: Node| match node.cross_origin()? {
        Credentials::Include => Some("use-credentials"),
        _ => Some("anonymous"),
    };
    let set = |context: &mut Context, node: Node, Nullable::<String>(value)| {
        dom::set_attribute(&node, "crossorigin", value.as_deref(), context)
    };
    interface.attribute("crossOrigin", get, set)
}

/// If it asks another origin's permission for what it loads, where it takes cookies along.
pub(super) fn cross_origin_of(element: &Element) -> Option<Credentials> {
    let includes = element.attribute("crossorigin")?.eq_ignore_ascii_case("use-credentials");
    Some(if includes { Credentials::Include } else { Credentials::SameOrigin })
}

impl Node {
    pub(crate) fn cross_origin(&self) -> Option<Credentials> {
        cross_origin_of(self.document().element(self.id)?)
    }

    /// <https://html.spec.whatwg.org/#rules-for-parsing-non-negative-integers>
    pub(crate) fn dimension(&self, name: &str) -> Option<u32> {
        self.integer(name)?.try_into().ok()
    }

    /// Which of `words` its attribute `name` is: <https://html.spec.whatwg.org/#enumerated-attribute>
    pub(super) fn keyword(&self, name: &str, words: &'static str) -> Option<&'static str> {
        let value = self.attribute(name)?;
        words.split(' ').find(|word| word.eq_ignore_ascii_case(&value))
    }

    pub(crate) fn integer(&self, name: &str) -> Option<i32> {
        parse_integer(self.document().attribute(self.id, name)?)
    }
}

/// Whether `id` has the tag `tag`, and belongs to the page. Other documents load nothing.
pub(super) fn has_tag(realm: &Realm, id: NodeId, tag: &str) -> bool {
    let document = realm.document();
    document.html_tag(id) == Some(tag) && document.owner(id) == NodeId::DOCUMENT
}

/// The same for an `<img>` or SVG's `<image>`.
fn loads_image(realm: &Realm, id: NodeId) -> bool {
    let document = realm.document();
    let is_image = document.html_tag(id) == Some("img") || svg::is(&document, id, "image");
    is_image && document.owner(id) == NodeId::DOCUMENT
}

/// Runs for each element that comes into being with attributes.
pub(super) fn element_created(id: NodeId, context: &mut Context) {
    let realm = Realm::of(context);
    if loads_image(&realm, id) {
        image::update(&dom::wrap(id, context));
    } else if has_tag(&realm, id, "link") {
        link::process(&dom::wrap(id, context), context);
    } else if has_tag(&realm, id, "iframe") {
        frames::element_parsed(&dom::wrap(id, context), context);
    } else if has_tag(&realm, id, "body") {
        let body = dom::wrap(id, context);
        frames::body_parsed(&body);
        dom::install_window_handlers(&body, context);
    }
    focus::consider_autofocus(id, context);
}

pub(crate) fn subtree_created(root: NodeId, context: &mut Context) {
    let realm = Realm::of(context);
    let images: Vec<_> = realm
        .document()
        .shadow_including_subtree(root)
        .filter(|&id| loads_image(&realm, id))
        .collect();
    images.into_iter().for_each(|id| element_created(id, context));
}

pub(crate) fn attribute_changed(node: &Node, name: &str, context: &mut Context) {
    let realm = Realm::of(context);
    cssom::attribute_changed(node, name);
    let is_input = node.document().html_tag(node.id) == Some("input");
    match name {
        "src" if has_tag(&realm, node.id, "img") => image::update(node),
        "crossorigin" if loads_image(&realm, node.id) => image::update(node),
        "href" if loads_image(&realm, node.id) => image::reselect(node),
        "srcset" | "sizes" if has_tag(&realm, node.id, "img") => image::reselect(node),
        "srcset" | "sizes" | "media" | "type" if has_tag(&realm, node.id, "source") => {
            let parent = node.document().parent(node.id);
            parent
                .into_iter()
                .for_each(|parent| image::children_changed(&realm, parent, &[], context));
        }
        "src" if has_tag(&realm, node.id, "script") => script::prepare_inserted(node, context),
        "slot" => focus::drop_if_moved(context),
        "href" | "rel" | "as" if has_tag(&realm, node.id, "link") => link::process(node, context),
        "src" | "srcdoc" if has_tag(&realm, node.id, "iframe") => {
            frames::attribute_changed(node, name, context)
        }
        "width" | "height" => canvas::size_changed(node),
        "open" if has_tag(&realm, node.id, "details") => activation::details_toggled(node, context),
        "checked" | "selected" => forms::default_choice_changed(node, name),
        "async" => node.document_mut().stop_forcing_async(node.id),
        "disabled" if has_tag(&realm, node.id, "option") && node.attribute(name).is_some() => {
            node.document_mut().option_disabled(node.id)
        }
        "multiple" if has_tag(&realm, node.id, "select") => {
            node.document_mut().multiple_changed(node.id)
        }
        "type" if is_input => forms::type_changed(node, context),
        "name" | "form" if is_input => node.document_mut().settle_radio_groups(&[node.id]),
        _ => {}
    }
}

/// Runs after script has changed the children of `parent`, with the nodes that it `inserted`.
pub(crate) fn children_changed(parent: NodeId, inserted: &[NodeId], context: &mut Context) {
    let realm = Realm::of(context);
    dom::schedule_observers(context);
    focus::drop_if_moved(context);
    forms::children_changed(&realm, parent, inserted);
    image::children_changed(&realm, parent, inserted, context);
    let inserted = if may_react(&realm, parent, inserted) { inserted } else { &[] };
    cssom::children_changed(parent, inserted, context);
    let document = realm.document();
    let joined =
        Vec::from_iter(inserted.iter().flat_map(|&root| document.shadow_including_subtree(root)));
    drop(document);
    realm.document_mut().settle_radio_groups(&joined);
    for &id in joined.iter().filter(|&&id| has_tag(&realm, id, "link")) {
        link::process(&dom::wrap(id, context), context);
    }
    let scripts =
        joined.iter().copied().chain([parent]).filter(|&id| has_tag(&realm, id, "script"));
    let scripts = Vec::from_iter(scripts.map(|id| dom::wrap(id, context)));
    frames::children_changed(&realm, &joined, context);
    scripts.iter().for_each(|script| script::prepare_inserted(script, context));
}

/// Scripts and style sheets do nothing outside the page, so a branch there need not be searched.
/// A leaf is quicker to look at than the page is to find. Either way, building a deep tree is linear.
fn may_react(realm: &Realm, parent: NodeId, inserted: &[NodeId]) -> bool {
    let document = realm.document();
    inserted.iter().all(|&id| document.is_leaf(id)) || document.is_connected(parent)
}
