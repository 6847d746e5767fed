//! The `<style>` and `<link>` elements that own a sheet, and how their sheets are loaded.
//!
//! <https://html.spec.whatwg.org/multipage/links.html#link-type-stylesheet>

use std::cell::{Cell, OnceCell};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use boa_engine::Context;
use browserlab_document::{
    Encoding, MAX_IMPORT_DEPTH, MAX_IMPORTS, Media, NodeId, Source, StyleSheet, Styles,
};
use browserlab_protocol::message::{Destination, Request, Resource};
use browserlab_trace::events;
use url::Url;

use super::adopted;
use crate::agent::Fetch;
use crate::dom::{self, Event, Node};
use crate::html::loading::{self, BlockingSheet, LoadDelay};
use crate::realm::Realm;

#[derive(Default)]
pub(super) struct Owners {
    all: HashMap<NodeId, Owner>,
    /// By the root of each tree that has any.
    trees: HashMap<NodeId, TreeOwners>,
    /// The roots of the trees whose sheets have changed without the cascade's having heard.
    pub(super) stale_trees: BTreeSet<NodeId>,
    imports: HashSet<Url>,
}

#[derive(Default)]
struct TreeOwners {
    ids: BTreeSet<NodeId>,
    /// The same in tree order, unless one has come since that was worked out.
    order: Option<Vec<NodeId>>,
}

impl Owners {
    fn add(&mut self, owner: Owner) {
        let tree = self.trees.entry(owner.tree).or_default();
        tree.ids.insert(owner.element.id);
        tree.order = None;
        self.stale_trees.insert(owner.tree);
        self.all.insert(owner.element.id, owner);
    }

    fn remove(&mut self, id: NodeId) {
        let Some(owner) = self.all.remove(&id) else { return };
        let tree = self.trees.entry(owner.tree).or_default();
        tree.ids.remove(&id);
        tree.order = None;
        if tree.ids.is_empty() {
            self.trees.remove(&owner.tree);
        }
        self.stale_trees.insert(owner.tree);
    }

    fn change(&mut self, id: NodeId, change: impl FnOnce(&mut Owner)) {
        if let Some(owner) = self.all.get_mut(&id) {
            change(owner);
            self.stale_trees.insert(owner.tree);
        }
    }
}

pub(super) struct Owner {
    element: Node,
    /// The root of the tree that its sheet is for: the document, or a shadow root.
    tree: NodeId,
    /// The text of a `<style>`, or the `href` of a `<link>`.
    origin: Rc<str>,
    /// `None` until it has loaded.
    pub(super) sheet: Option<Rc<StyleSheet>>,
    pub(super) is_disabled: bool,
    /// Whether the sheet is from another origin, which has not allowed script to see its rules.
    pub(super) is_opaque: bool,
}

/// Runs for a `<style>` or `<link>` that the parser has put in the page.
pub(crate) fn element_parsed(id: NodeId, context: &mut Context) {
    if Realm::of(context).document().can_own_sheet(id) {
        start(&dom::wrap(id, context), true);
    }
}

/// Runs after script has changed the children of `parent`, with the nodes that it `inserted`.
pub(crate) fn children_changed(parent: NodeId, inserted: &[NodeId], context: &mut Context) {
    let realm = Realm::of(context);
    let document = realm.document();
    let candidates = inserted.iter().flat_map(|&root| document.shadow_including_subtree(root));
    let owners =
        candidates.filter(|&id| document.can_own_sheet(id)).map(|id| dom::wrap(id, context));
    let owners = Vec::from_iter(owners);
    // A `<style>` that has a sheet is looked at when that is next needed, however often it changes.
    let is_new =
        document.is_style_element(parent) && !realm.cssom.owners.borrow().all.contains_key(&parent);
    drop(document);
    owners
        .into_iter()
        .chain(is_new.then(|| dom::wrap(parent, context)))
        .for_each(|owner| start(&owner, false));
}

pub(crate) fn attribute_changed(element: &Node, name: &str) {
    if matches!(name, "href" | "rel" | "type" | "disabled" | "media")
        && element.document().can_own_sheet(element.id)
    {
        let owners = &element.realm.cssom.owners;
        owners.borrow_mut().change(element.id, |_| ());
        let loaded = owners.borrow().all.get(&element.id).map(|owner| owner.origin.clone());
        if loaded.as_deref() != origin(element).as_deref() {
            start(element, false);
        }
    }
}

/// What the sheet of `id` comes from, if it should have one.
fn origin(element: &Node) -> Option<String> {
    let (document, id) = (element.document(), element.id);
    let attribute = |name| document.attribute(id, name);
    let is_css = attribute("type")
        .is_none_or(|kind| kind.is_empty() || kind.eq_ignore_ascii_case("text/css"));
    if !is_css || !document.is_connected(id) {
        return None;
    }
    if document.html_tag(id) != Some("link") {
        return Some(document.text_content(id));
    }
    let is = |kind| {
        attribute("rel")
            .unwrap_or_default()
            .split_ascii_whitespace()
            .any(|one| one.eq_ignore_ascii_case(kind))
    };
    let applies = is("stylesheet") && !is("alternate") && attribute("disabled").is_none();
    attribute("href").filter(|href| applies && !href.is_empty()).map(String::from)
}

fn media(element: &Node) -> Media {
    element.document().attribute(element.id, "media").map(Media::parse).unwrap_or_default()
}

/// Drops the sheet of `element`, and begins a new one if it should have one.
fn start(element: &Node, is_from_parser: bool) {
    let realm = &element.realm;
    let mut owners = realm.cssom.owners.borrow_mut();
    owners.remove(element.id);
    let Some(origin) = origin(element).map(Rc::<str>::from) else { return };
    owners.add(Owner {
        element: element.clone(),
        tree: element.document().containing_shadow_root(element.id).unwrap_or(NodeId::DOCUMENT),
        origin: origin.clone(),
        sheet: None,
        is_disabled: false,
        is_opaque: false,
    });
    drop(owners);

    let load = Rc::new(Load {
        element: element.clone(),
        may_block: is_from_parser && realm.frame.styles().matches(&media(element)),
        blocking: OnceCell::new(),
        delay: Some(LoadDelay::new(realm)),
        has_failed: Cell::new(false),
    });
    let (id, name, encoding) = (element.id, origin.clone(), realm.loading.encoding());
    let accept = move |realm: &Realm, sheet, is_opaque| {
        realm.cssom.owners.borrow_mut().change(id, |owner| {
            // Script may have asked for another sheet meanwhile.
            if Rc::ptr_eq(&owner.origin, &origin) {
                (owner.sheet, owner.is_opaque) = (Some(sheet), is_opaque);
            }
        });
    };
    if realm.document().html_tag(id) == Some("link") {
        let fetch = realm.fetch_reference(&name, Destination::Style, element.cross_origin());
        load.fetch(fetch, &name, encoding, 0, accept);
    } else {
        let base = realm.resolve("").ok();
        accept(realm, load.parse(&name, base.as_ref(), encoding, 0), false);
    }
}

/// The loading of a sheet and all that it imports. Its element is told when the last copy goes.
struct Load {
    element: Node,
    may_block: bool,
    /// Set by the first request.
    blocking: OnceCell<Option<BlockingSheet>>,
    delay: Option<LoadDelay>,
    has_failed: Cell<bool>,
}

impl Load {
    fn fetch(
        self: Rc<Self>,
        fetch: Fetch,
        reference: &str,
        fallback: &'static Encoding,
        depth: usize,
        accept: impl FnOnce(&Realm, Rc<StyleSheet>, bool) + 'static,
    ) {
        let realm = self.element.realm.clone();
        self.blocking.get_or_init(|| self.may_block.then(|| BlockingSheet::new(&realm)));
        let name = realm.display_name(reference);
        fetch.then(&realm, move |response, _| {
            match response.and_then(|resource| self.check_type(resource)) {
                Ok(resource) => {
                    let (text, encoding, _) =
                        encoding_of(&resource, fallback).decode(&resource.body);
                    let timeline = &self.element.realm.timeline;
                    timeline.borrow_mut().sheet_requests.has_opaque_sheet |= resource.is_opaque;
                    let sheet = self.parse(&text, Some(&resource.url), encoding, depth);
                    accept(&self.element.realm, sheet, resource.is_opaque);
                }
                Err(reason) => self.fail(&name, &reason),
            }
        });
    }

    /// Only a page in quirks mode takes another type for CSS, and only from its own origin. Whatever
    /// parses as a rule in someone else's HTML would otherwise show in the page's styles.
    fn check_type(&self, resource: Resource) -> Result<Resource, String> {
        let is_lenient =
            self.element.document().format(NodeId::DOCUMENT).quirks && !resource.is_opaque;
        match &*resource.media_type() {
            "text/css" | "" => Ok(resource),
            _ if is_lenient => Ok(resource),
            other => Err(format!("its type is `{other}`, and not text/css")),
        }
    }

    fn fail(&self, name: &str, reason: &str) {
        self.element.realm.warn(format!("cannot load the style sheet {name}: {reason}"));
        self.has_failed.set(true);
    }

    /// Also requests what it imports. Each URL is requested once, which ends any cycle.
    fn parse(
        self: &Rc<Self>,
        text: &str,
        base: Option<&Url>,
        encoding: &'static Encoding,
        depth: usize,
    ) -> Rc<StyleSheet> {
        let realm = &self.element.realm;
        let parse = || {
            let _span = events::ParseAuthorStyleSheet { bytes: text.len() }.begin();
            Rc::new(realm.parse_css(|page| {
                StyleSheet::parse(
                    text,
                    &mut Source { base, quirks: page.quirks, unsupported: page.unsupported },
                )
            }))
        };
        let is_in_shadow_tree = realm.document().containing_shadow_root(self.element.id).is_some();
        let sheet = match is_in_shadow_tree {
            true => realm.cssom.parsed_sheets.borrow_mut().get_or_parse(text, base, parse),
            false => parse(),
        };
        for url in sheet.imports() {
            let mut owners = realm.cssom.owners.borrow_mut();
            if owners.imports.contains(url) {
                continue;
            }
            if depth == MAX_IMPORT_DEPTH || owners.imports.len() == MAX_IMPORTS {
                let limits =
                    format!("imports may be {MAX_IMPORT_DEPTH} deep, and {MAX_IMPORTS} in all");
                self.fail(&realm.display_name(url.as_str()), &limits);
                break;
            }
            owners.imports.insert(url.clone());
            realm.timeline.borrow_mut().sheet_requests.announce(url);
            let key = url.clone();
            let accept = move |realm: &Realm, sheet, _| realm.frame.styles().set_import(key, sheet);
            self.clone().fetch(
                realm.fetch(Request::embed(url.clone(), Destination::Style, None)),
                url.as_str(),
                encoding,
                depth + 1,
                accept,
            );
        }
        sheet
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        let (element, delay) = (self.element.clone(), self.delay.take());
        let outcome = if self.has_failed.get() { "error" } else { "load" };
        self.element.realm.queue_task(move |context| {
            dom::fire(&element.object(), "Event", Event::new(outcome), context);
            drop(delay);
        });
    }
}

/// A byte order mark beats all of these: <https://drafts.csswg.org/css-syntax/#input-byte-stream>
fn encoding_of(resource: &Resource, fallback: &'static Encoding) -> &'static Encoding {
    let rule = resource
        .body
        .strip_prefix(b"@charset \"")
        .and_then(|rest| rest.split(|&byte| byte == b'"').next());
    let declared = rule.and_then(Encoding::for_label).unwrap_or(fallback).output_encoding();
    loading::transport_encoding(resource).unwrap_or(declared)
}

/// Catches up with an element that has left the page, or a `<style>` whose text has changed.
fn refresh(realm: &Realm, id: NodeId) {
    let owners = realm.cssom.owners.borrow();
    let Some(owner) = owners.all.get(&id) else { return };
    let is_suspect =
        !realm.document().is_connected(id) || Styles::is_text_stale(&realm.document(), id);
    if is_suspect && origin(&owner.element).as_deref() != Some(&owner.origin) {
        let element = owner.element.clone();
        drop(owners);
        start(&element, false);
    }
}

/// The elements in the tree of `root` whose sheet has loaded, in tree order.
pub(super) fn in_order(realm: &Realm, root: NodeId) -> Vec<NodeId> {
    let ids = realm.cssom.owners.borrow().trees.get(&root).map(|tree| tree.ids.clone());
    ids.into_iter().flatten().for_each(|id| refresh(realm, id));
    let (Owners { all, trees, .. }, document) =
        (&mut *realm.cssom.owners.borrow_mut(), realm.document());
    let Some(TreeOwners { ids, order }) = trees.get_mut(&root) else { return Vec::new() };
    let order = order.get_or_insert_with(|| {
        document.subtree(root).filter(|id| ids.contains(id)).take(ids.len()).collect()
    });
    order
        .iter()
        .copied()
        .filter(|id| all.get(id).is_some_and(|owner| owner.sheet.is_some()))
        .collect()
}

/// Has the sheets of the tree of `root` handed to the cascade again.
pub(super) fn mark_stale(realm: &Realm, root: NodeId) {
    realm.cssom.owners.borrow_mut().stale_trees.insert(root);
}

/// URLs in the page's own CSS follow a `<base>`.
pub(super) fn follow_base(realm: &Realm) {
    if let Ok(base) = realm.resolve("") {
        realm.frame.styles().set_base(base);
    }
}

/// Hands the cascade the page's sheets, and those of each shadow tree in which they have changed.
pub(super) fn publish(realm: &Realm) {
    follow_base(realm);
    let mut roots = std::mem::take(&mut realm.cssom.owners.borrow_mut().stale_trees);
    roots.extend(realm.document_mut().take_roots_with_stale_sheets().chain([NodeId::DOCUMENT]));
    for root in roots {
        let order = in_order(realm, root);
        let mut owners = realm.cssom.owners.borrow_mut();
        owners.stale_trees.remove(&root);
        let enabled =
            order.iter().filter_map(|id| owners.all.get(id)).filter(|owner| !owner.is_disabled);
        let mut sheets = Vec::from_iter(
            enabled.filter_map(|owner| Some((owner.sheet.clone()?, media(&owner.element)))),
        );
        sheets.extend(adopted::publish(realm, root));
        realm.frame.styles().set_sheets(root, sheets);
    }
}

pub(super) fn read<T>(element: &Node, read: impl FnOnce(&Owner) -> Option<T>) -> Option<T> {
    refresh(&element.realm, element.id);
    read(element.realm.cssom.owners.borrow().all.get(&element.id)?)
}

pub(super) fn change(element: &Node, change: impl FnOnce(&mut Owner)) {
    refresh(&element.realm, element.id);
    element.realm.cssom.owners.borrow_mut().change(element.id, change);
}
