//! `<a>` and `<area>`: <https://html.spec.whatwg.org/#links>

use boa_engine::{Context, JsValue};
use browserlab_document::NodeId;
use kurbo::Vec2;
use percent_encoding::percent_decode_str;
use url::{Position, Url, quirks};

use super::document::tagged;
use super::history::{self, Handling};
use super::script;
use crate::dom::{Node, reflect_tokens};
use crate::realm::Realm;
use crate::webidl::Interface;
use crate::{rendering, urls};

pub(super) fn install(context: &mut Context) {
    for name in ["HTMLAnchorElement", "HTMLAreaElement"] {
        let link = Interface::extend(name, context)
            .include(reflect_tokens("relList", "rel"))
            .getter("origin", |_: &mut Context, link: Node| {
                url_of(&link).map(|url| quirks::origin(&url)).unwrap_or_default()
            })
            .method("toString", |_: &mut Context, link: Node| {
                url_of(&link).map(String::from).unwrap_or_default()
            });
        urls::PARTS.into_iter().fold(link, |link, (name, part, _)| {
            link.getter(name, move |_: &mut Context, link: Node| {
                url_of(&link).map(|url| part(&url).to_owned()).unwrap_or_default()
            })
        });
    }
}

fn url_of(link: &Node) -> Option<Url> {
    link.realm.resolve(&link.attribute("href")?).ok()
}

/// <https://html.spec.whatwg.org/#following-hyperlinks-2>
pub(super) fn follow(link: &Node, context: &mut Context) {
    let Some(reference) = crate::svg::href_of(&link.document(), link.id) else { return };
    if !super::frames::follow_link(&reference, &target_of(link), context) {
        navigate(&reference, Handling::Push, context);
    }
}

/// The name of the window that a link or a form is for: <https://html.spec.whatwg.org/#get-an-element's-target>
pub(super) fn target_of(element: &Node) -> String {
    let document = element.document();
    let of_base = || document.attribute(document.find_tag("base")?, "target");
    document.attribute(element.id, "target").or_else(of_base).unwrap_or_default().into()
}

/// A renderer shows one page, so only a reference within it leads anywhere.
///
/// <https://html.spec.whatwg.org/#navigate-fragid>
pub(super) fn navigate(reference: &str, handling: Handling, context: &mut Context) {
    let realm = Realm::of(context);
    let (Ok(new), old) = (realm.resolve(reference), realm.current_url()) else { return };
    if new.scheme() == "javascript" {
        let source =
            percent_decode_str(&new[Position::BeforePath..]).decode_utf8_lossy().into_owned();
        return realm.queue_task(move |context| script::evaluate_text(&source, context));
    }
    let is_within = new[..Position::AfterQuery] == old[..Position::AfterQuery];
    let Some(fragment) = new.fragment().filter(|_| is_within) else {
        if super::frames::navigate_own(new.clone(), context) {
            return;
        }
        let name = realm.display_name(reference);
        return realm.warn(format!("the page did not go to {name}: a run shows one page"));
    };
    let handling = if new == old { Handling::Replace } else { handling };
    history::add_entry(&realm, new.clone(), JsValue::null(), handling);
    scroll_to_fragment(fragment, context);
    history::announce_change(&old, context);
}

/// Makes the element that the address's fragment names the `:target`, and returns it.
///
/// <https://html.spec.whatwg.org/#the-indicated-part-of-the-document>
pub(super) fn update_target(realm: &Realm) -> Option<NodeId> {
    let (url, mut document) = (realm.current_url(), realm.document_mut());
    let find = |name: &str| {
        let is_named = |&id: &NodeId| document.attribute(id, "name") == Some(name);
        let anchor = || tagged(&document, NodeId::DOCUMENT, &["a"]).find(is_named);
        document.find_id(NodeId::DOCUMENT, name).or_else(anchor)
    };
    let fragment = url.fragment().filter(|fragment| !fragment.is_empty());
    let new = fragment.and_then(|fragment| {
        find(fragment).or_else(|| find(&percent_decode_str(fragment).decode_utf8_lossy()))
    });
    let old = realm.interaction.target.replace(new);
    for id in old.into_iter().chain(new) {
        document.update_state(id, |state| state.is_target = Some(id) == new);
    }
    new
}

/// <https://html.spec.whatwg.org/#scroll-to-the-fragment-identifier>
fn scroll_to_fragment(fragment: &str, context: &mut Context) {
    match update_target(&Realm::of(context)) {
        Some(target) => rendering::scroll_into_view(target, true, context),
        None if fragment.is_empty() || fragment.eq_ignore_ascii_case("top") => {
            rendering::scroll_viewport_to(Vec2::ZERO, context)
        }
        None => {}
    }
}

/// A document that has just loaded shows its fragment, unless something has scrolled it by then.
pub(super) fn scroll_to_first_fragment(context: &mut Context) {
    let realm = Realm::of(context);
    let is_at_start = || realm.frame.view().viewport_scroll() == Vec2::ZERO;
    if let Some(target) = update_target(&realm).filter(|_| is_at_start()) {
        rendering::scroll_into_view(target, true, context);
    }
}
