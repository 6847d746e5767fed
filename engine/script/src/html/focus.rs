//! Which element keys go to: <https://html.spec.whatwg.org/#focus>

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use boa_engine::{Context, JsValue};
use browserlab_document::{Document, NodeId, parse_integer};

use super::activation::details_of;
use super::{focus_scopes, forms};
use crate::dom::{self, Event, Node, reading};
use crate::realm::Realm;
use crate::webidl::{Dictionary, Interface};
use crate::{cssom, rendering, svg};

#[derive(Default)]
pub(super) struct Focus {
    /// The focused element and its ancestors in the flat tree, or nothing.
    path: RefCell<Vec<Node>>,
    /// Its ancestors in the DOM, with shadow roots and their hosts.
    lineage: RefCell<Vec<NodeId>>,
    has_met_autofocus: Cell<bool>,
}

impl Focus {
    pub(super) fn clear(&self) {
        self.path.take();
    }
}

pub(crate) fn members(interface: Interface) -> Interface {
    interface
        .attribute(
            "tabIndex",
            reading(|d, id| tab_index(d, id).unwrap_or(-1)),
            |context: &mut Context, node: Node, index: i32| {
                dom::set_attribute(&node, "tabindex", Some(&index.to_string()), context)
            },
        )
        .method("focus", |context: &mut Context, node: Node, options: Dictionary| {
            let stays = options.get("preventScroll", context);
            stays.map(|stays| focus(node, stays.unwrap_or(false), context))
        })
        .method("blur", |context: &mut Context, node: Node| {
            if node.realm.focused() == Some(node.id) || has_delegated(&node) {
                move_to(None, context);
            }
        })
}

impl Realm {
    /// The element that has the focus.
    pub(crate) fn focused(&self) -> Option<NodeId> {
        self.interaction.focus.path.borrow().first().map(|node| node.id)
    }

    /// The same as the tree of `root` sees it: the host, if it is in a shadow tree in there.
    pub(crate) fn active_element(&self, root: NodeId) -> Option<NodeId> {
        let document = self.document();
        Some(document.retarget(self.focused()?, root)).filter(|&id| document.root(id) == root)
    }

    /// The realm that keys go to: this one, or that of the focused iframe, and so on inwards.
    pub(crate) fn innermost_focused(self: &Rc<Self>) -> Rc<Self> {
        let inner = self.focused().and_then(|element| self.content_of(element));
        inner.map_or_else(|| self.clone(), |inner| inner.innermost_focused())
    }

    /// Whether keys go to its document, or to one inside that.
    pub(super) fn has_focus(self: &Rc<Self>) -> bool {
        self.agent.main_realm().innermost_focused().lineage().any(|own| Rc::ptr_eq(&own, self))
    }
}

/// Has keys go to the current realm's window. To each document around it, its iframe has the focus.
pub(crate) fn focus_window(context: &mut Context) {
    let new = Realm::of(context);
    let old = new.agent.main_realm().innermost_focused();
    if Rc::ptr_eq(&old, &new) || new.is_ended() {
        return;
    }
    old.enter(context, |context| move_to(None, context));
    old.lineage().for_each(|realm| set_path(&realm, Vec::new()));
    for iframe in new.lineage().filter_map(|realm| realm.container()) {
        let path = iframe.realm.enter(context, |context| path_from(iframe.id, context));
        set_path(&iframe.realm, path);
    }
    for (realm, kind) in [(old, "blur"), (new, "focus")] {
        realm.enter(context, |context| {
            dom::fire(&context.global_object(), "FocusEvent", Event::new(kind), context)
        });
    }
}

/// Where `id` stands in the order of the Tab key, if it is a kind of element that takes focus.
pub(super) fn tab_index(document: &Document, id: NodeId) -> Option<i32> {
    let is_interactive = match document.html_tag(id) {
        Some("a" | "area") => document.attribute(id, "href").is_some(),
        Some("iframe") => true,
        Some("summary") => details_of(document, id).is_some(),
        None => svg::is_link(document, id),
        _ => document.control_type(id).is_some_and(|kind| kind != "hidden"),
    };
    document.attribute(id, "tabindex").and_then(parse_integer).or(is_interactive.then_some(0))
}

pub(crate) fn is_focusable(id: NodeId, context: &mut Context) -> bool {
    let realm = Realm::of(context);
    let document = realm.document();
    let may_be = tab_index(&document, id).is_some()
        && focus_scopes::delegating_root(&document, id).is_none()
        && document.is_in_flat_tree(id)
        && !document.is_disabled(id)
        && document.flat_lineage(id).all(|id| document.attribute(id, "inert").is_none());
    drop(document);
    may_be && realm.dialog_over(id).is_none() && {
        cssom::update_style(&realm);
        realm.frame.styles().is_visible(id)
    }
}

/// Whether `host` delegates the focus, and that is in its shadow tree.
fn has_delegated(host: &Node) -> bool {
    let document = host.document();
    let root = focus_scopes::delegating_root(&document, host.id);
    host.realm
        .focused()
        .zip(root)
        .is_some_and(|(id, root)| document.is_within_shadow_tree(id, root))
}

/// What takes the focus when that is offered to `node`:
/// <https://html.spec.whatwg.org/#get-the-focusable-area>
pub(crate) fn focusable_area(node: &Node, context: &mut Context) -> Option<Node> {
    let delegating_root = focus_scopes::delegating_root(&node.document(), node.id);
    let candidates = match delegating_root {
        None => vec![node.id],
        Some(_) if has_delegated(node) => Vec::from_iter(node.realm.focused()),
        Some(root) => focus_scopes::delegates(&node.document(), root),
    };
    candidates.into_iter().find(|&id| is_focusable(id, context)).map(|id| dom::wrap(id, context))
}

/// Gives `node` the focus if it can have it, and scrolls to it unless the view `stays`.
pub(crate) fn focus(node: Node, stays: bool, context: &mut Context) {
    if let Some(node) = focusable_area(&node, context) {
        move_to(Some(node.clone()), context);
        if !stays && Realm::of(context).focused() == Some(node.id) {
            rendering::scroll_into_view(node.id, false, context);
        }
    }
}

/// <https://html.spec.whatwg.org/#focus-update-steps>
pub(crate) fn move_to(new: Option<Node>, context: &mut Context) {
    let realm = Realm::of(context);
    match new.as_ref().map(|node| realm.content_of(node.id)) {
        Some(Some(content)) => return content.enter(context, focus_window),
        Some(None) => focus_window(context),
        None if realm.focused().is_some_and(|id| realm.content_of(id).is_some()) => {
            focus_window(context)
        }
        None => {}
    }
    let old = realm.focused().map(|id| dom::wrap(id, context));
    if realm.focused() == new.as_ref().map(|node| node.id) {
        return;
    }
    if let Some(old) = &old {
        set_path(&realm, Vec::new());
        forms::commit_edit(context);
        announce(old, ["blur", "focusout"], new.as_ref(), context);
    }
    // A listener may have given the focus to something else, or taken `new` off the page.
    if let Some(new) =
        new.filter(|new| realm.focused().is_none() && realm.document().is_connected(new.id))
    {
        set_path(&realm, path_from(new.id, context));
        announce(&new, ["focus", "focusin"], old.as_ref(), context);
    }
}

fn announce(
    node: &Node,
    [direct, bubbling]: [&str; 2],
    other: Option<&Node>,
    context: &mut Context,
) {
    for event in [Event::new(direct), Event::new(bubbling).bubbling()] {
        let other = other.map_or(JsValue::null(), |other| other.object().into());
        dom::fire(
            &node.object(),
            "FocusEvent",
            event.with_details([("relatedTarget", other)]),
            context,
        );
    }
}

fn path_from(id: NodeId, context: &Context) -> Vec<Node> {
    Realm::of(context).document().flat_lineage(id).map(|id| dom::wrap(id, context)).collect()
}

fn set_path(realm: &Realm, path: Vec<Node>) {
    let (focus, mut document) = (&realm.interaction.focus, realm.document_mut());
    for node in focus.path.replace(path.clone()) {
        document.update_state(node.id, |state| {
            (state.focused, state.has_focus_within, state.is_keyed) = (false, false, false)
        });
    }
    focus.lineage.take();
    let Some(first) = path.first().map(|node| node.id) else { return };
    focus.lineage.replace(document.shadow_including_lineage(first).collect());
    for node in path {
        document.update_state(node.id, |state| state.has_focus_within = true);
    }
    if document.html_tag(first) == Some("iframe") {
        return;
    }
    // A host matches `:focus` while an element of its shadow tree does.
    for id in Vec::from_iter(document.with_hosts(first)) {
        document.update_state(id, |state| state.focused = true);
    }
    document.update_state(first, |state| state.is_keyed = !realm.interaction.is_pointing.get());
}

/// An element loses the focus, with no event, when it or an ancestor leaves its parent, or when no
/// slot shows it any more.
pub(super) fn drop_if_moved(context: &Context) {
    let realm = Realm::of(context);
    let Some(id) = realm.focused() else { return };
    let (Focus { path, lineage, .. }, document) = (&realm.interaction.focus, realm.document());
    let has_stayed = document.shadow_including_lineage(id).eq(lineage.borrow().iter().copied());
    let has_same_slots = document.flat_lineage(id).eq(path.borrow().iter().map(|node| node.id));
    let is_kept = has_stayed && (has_same_slots || document.is_in_flat_tree(id));
    drop(document);
    if !is_kept {
        set_path(&realm, Vec::new());
        realm.interaction.edit.take();
    } else if !has_same_slots {
        set_path(&realm, path_from(id, context));
    }
}

/// An element that has been hidden or disabled loses the focus after the next frame:
/// <https://html.spec.whatwg.org/#update-the-rendering>
pub(crate) fn fix_up(context: &mut Context) {
    let is_unfit = |context: &mut Context| {
        Realm::of(context).focused().is_some_and(|id| !is_focusable(id, context))
    };
    if is_unfit(context) {
        Realm::of(context).queue_task(move |context| {
            if is_unfit(context) {
                move_to(None, context);
            }
        });
    }
}

/// The page's first element with `autofocus` takes the focus, unless something has by then.
pub(super) fn consider_autofocus(id: NodeId, context: &Context) {
    let realm = Realm::of(context);
    let wants_focus = realm.document().attribute(id, "autofocus").is_some()
        && realm.lineage().all(|around| around.is_same_origin(&realm));
    if wants_focus && !realm.interaction.focus.has_met_autofocus.replace(true) {
        let node = dom::wrap(id, context);
        realm.queue_task(|context| {
            if Realm::of(context).focused().is_none() {
                focus(node, false, context);
            }
        });
    }
}

/// Moves the focus as the Tab key does. After the last element nothing has it.
pub(crate) fn advance(backwards: bool, context: &mut Context) {
    let realm = Realm::of(context);
    let mut current = realm.focused();
    // After the last element of an iframe, it goes on in the document around that.
    for around in realm.lineage() {
        if around.enter(context, |context| advance_from(current, backwards, context)) {
            return;
        }
        current = around.container().map(|iframe| iframe.id);
    }
    realm.agent.main_realm().enter(context, |context| move_to(None, context));
}

/// The same within the current document and those inside it. Returns false if there is no next stop.
fn advance_from(current: Option<NodeId>, backwards: bool, context: &mut Context) -> bool {
    let realm = Realm::of(context);
    let mut stops = focus_scopes::tab_order(&realm.document(), current);
    if backwards {
        stops.reverse();
    }
    let start = stops.iter().position(|&id| Some(id) == current).map_or(0, |index| index + 1);
    let mut ahead = stops[start..].iter().copied();
    ahead.any(|id| match realm.content_of(id) {
        _ if is_passed_over(&realm, id, current) || !is_focusable(id, context) => false,
        Some(content) => content.enter(context, |context| advance_from(None, backwards, context)),
        None => {
            focus(dom::wrap(id, context), false, context);
            true
        }
    })
}

/// A group of radio buttons is one stop: its ticked button, if it has one.
fn is_passed_over(realm: &Realm, id: NodeId, current: Option<NodeId>) -> bool {
    let document = realm.document();
    let mut others = document.radio_group(id).into_iter().filter(|&other| other != id);
    others.any(|other| Some(other) == current || document.is_checked(other))
}
