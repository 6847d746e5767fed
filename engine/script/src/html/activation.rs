//! What a click does, unless it is cancelled: <https://html.spec.whatwg.org/#activation>

use std::cell::{Cell, RefCell};

use boa_engine::{Context, JsObject};
use browserlab_document::{Document, NodeId};

use super::document::tagged;
use super::{focus, forms, hyperlink};
use crate::dom::{self, Event, Node};
use crate::realm::Realm;
use crate::svg;

/// What the user, or script in the user's place, is in the middle of.
#[derive(Default)]
pub(crate) struct Interaction {
    pub(super) focus: focus::Focus,
    /// Whether the last press was of a mouse button rather than a key.
    pub(crate) is_pointing: Cell<bool>,
    /// The button on which the space bar went down.
    pub(crate) held_by_space: RefCell<Option<Node>>,
    /// The field that is being typed into, and what it held before.
    pub(super) edit: RefCell<Option<(Node, String)>>,
    /// Those that have been shown, the latest last. Some may have closed since.
    pub(super) modal_dialogs: RefCell<Vec<Node>>,
    /// Elements and the things that they are doing, which a listener cannot start again.
    busy: RefCell<Vec<(NodeId, &'static str)>>,
    /// The element that matches `:target`.
    pub(super) target: Cell<Option<NodeId>>,
}

impl Interaction {
    pub(crate) fn clear(&self) {
        self.focus.clear();
        self.held_by_space.take();
        self.edit.take();
        self.modal_dialogs.take();
    }
}

/// Runs `action` unless `node` is already in the middle of `task`.
pub(super) fn unless_busy(node: &Node, task: &'static str, action: impl FnOnce()) {
    let busy = &node.realm.interaction.busy;
    if !busy.borrow().contains(&(node.id, task)) {
        busy.borrow_mut().push((node.id, task));
        action();
        busy.borrow_mut().pop();
    }
}

/// Clicks `node` without a mouse. A disabled control gets no click.
pub(crate) fn click(node: &Node, trusted: bool, context: &mut Context) {
    if !node.document().is_disabled(node.id) {
        let event = Event::new("click").bubbling().cancelable().trusted(trusted);
        let event = event
            .with_details([("view", context.global_object().into()), ("pointerId", (-1).into())]);
        unless_busy(node, "click", || {
            _ = dom::fire(&node.object(), "PointerEvent", event, context)
        });
    }
}

/// The element that a click in mid-dispatch will act on.
pub(crate) struct Activation {
    element: Node,
    /// For a checkbox or a radio button, which of its group was ticked before the click.
    was_ticked: Option<Node>,
    was_indeterminate: bool,
}

/// The `<details>` that `summary` opens.
pub(super) fn details_of(document: &Document, summary: NodeId) -> Option<NodeId> {
    let parent = document.parent(summary).filter(|&id| document.html_tag(id) == Some("details"));
    parent.filter(|&details| document.child_with_tag(details, "summary") == Some(summary))
}

fn can_be_activated(document: &Document, id: NodeId) -> bool {
    match document.html_tag(id) {
        Some("a" | "area") => document.attribute(id, "href").is_some(),
        None => svg::is_link(document, id),
        tag => {
            matches!(tag, Some("button" | "input" | "label" | "select" | "summary" | "textarea"))
        }
    }
}

impl Activation {
    /// A checkbox changes before its listeners run, so that they see its new state.
    pub(crate) fn begin<'a>(
        reached: impl Iterator<Item = &'a JsObject>,
        context: &Context,
    ) -> Option<Self> {
        let realm = Realm::of(context);
        let document = realm.document();
        let mut reached = reached.filter_map(|target| dom::node_of(&target.clone().into()));
        let id = reached.find(|&id| can_be_activated(&document, id))?;
        let ticked = document.radio_group(id).into_iter().find(|&id| document.is_checked(id));
        let kind = document.control_type(id);
        drop(document);
        if let Some(kind @ ("checkbox" | "radio")) = kind {
            realm.document_mut().set_checked(id, kind == "radio" || ticked.is_none());
        }
        let mut was_indeterminate = false;
        if kind == Some("checkbox") {
            realm.document_mut().update_state(id, |state| {
                was_indeterminate = std::mem::take(&mut state.is_indeterminate)
            });
        }
        Some(Self {
            was_indeterminate,
            element: dom::wrap(id, context),
            was_ticked: ticked.map(|id| dom::wrap(id, context)),
        })
    }

    pub(crate) fn finish(self, proceed: bool, context: &mut Context) {
        let realm = Realm::of(context);
        let (Self { element, was_ticked, .. }, document) = (&self, realm.document());
        let (id, was_ticked) = (element.id, was_ticked.as_ref().map(|node| node.id));
        let (kind, tag) = (document.control_type(id), document.html_tag(id).map(String::from));
        let tag = tag.or_else(|| svg::is_link(&document, id).then(|| "a".into()));
        let (is_connected, is_disabled) = (document.is_connected(id), document.is_disabled(id));
        let form = document.form_of(id).map(|form| dom::wrap(form, context));
        drop(document);
        match (kind.or(tag.as_deref()).unwrap_or_default(), form) {
            ("checkbox" | "radio", _) if !proceed => {
                realm
                    .document_mut()
                    .update_state(id, |state| state.is_indeterminate |= self.was_indeterminate);
                realm.document_mut().set_checked(was_ticked.unwrap_or(id), was_ticked.is_some())
            }
            _ if !proceed => {}
            ("radio", _) if was_ticked == Some(id) => {}
            ("checkbox" | "radio", _) if is_connected => forms::announce_choice(element, context),
            _ if is_disabled => {}
            ("submit" | "image", Some(form)) => forms::submit(&form, Some(element), context),
            ("reset", Some(form)) => forms::reset(context, form),
            ("label", _) => activate_label(element, context),
            ("summary", _) => toggle_details(element, context),
            ("a" | "area", _) => hyperlink::follow(element, context),
            _ => {}
        }
    }
}

fn activate_label(label: &Node, context: &mut Context) {
    let control = forms::labeled_control(&label.document(), label.id);
    if let Some(control) = control.map(|id| dom::wrap(id, context)) {
        unless_busy(label, "activate", || {
            focus::focus(control.clone(), true, context);
            click(&control, true, context);
        });
    }
}

fn toggle_details(summary: &Node, context: &mut Context) {
    let details = details_of(&summary.document(), summary.id);
    if let Some(details) = details.map(|id| dom::wrap(id, context)) {
        dom::set_attribute(
            &details,
            "open",
            details.attribute("open").is_none().then_some(""),
            context,
        );
    }
}

/// Runs when `open` changes. Of several `<details>` with one name, one is open at a time.
pub(super) fn details_toggled(details: &Node, context: &mut Context) {
    let target = details.object();
    Realm::of(context)
        .queue_task(move |context| _ = dom::fire(&target, "Event", Event::new("toggle"), context));
    let name =
        details.attribute("open").and(details.attribute("name")).filter(|name| !name.is_empty());
    let Some(name) = name else { return };
    let document = details.document();
    let group = tagged(&document, document.root(details.id), &["details"])
        .filter(|&id| id != details.id && document.attribute(id, "name") == Some(&name));
    let others = Vec::from_iter(group.map(|id| dom::wrap(id, context)));
    drop(document);
    others.iter().for_each(|other| dom::set_attribute(other, "open", None, context));
}
