//! Style as script sees it: <https://drafts.csswg.org/cssom/>

mod adopted;
mod constructed;
mod declaration;
mod media_query_list;
mod owners;
mod parsed_sheets;
mod style_sheet;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use boa_engine::{Context, JsResult};
use browserlab_document::{MotionEvent, supports, write_name};

use crate::dom::{self, Event};
use crate::realm::Realm;
use crate::webidl::{Namespace, string};

pub(crate) use declaration::style_attribute;
pub(crate) use media_query_list::{report_media_changes, watched_media};
pub(crate) use owners::{attribute_changed, children_changed, element_parsed};
pub(crate) use style_sheet::style_element_members;

/// A realm's share of this module.
#[derive(Default)]
pub(crate) struct State {
    /// Whether `CSSStyleDeclaration` has been given an accessor for each property.
    has_property_accessors: Cell<bool>,
    owners: RefCell<owners::Owners>,
    parsed_sheets: RefCell<parsed_sheets::ParsedSheets>,
    media_lists: RefCell<Vec<(boa_engine::JsObject, browserlab_document::Media)>>,
}

impl State {
    pub(crate) fn clear(&self) {
        self.owners.take();
        self.media_lists.take();
    }
}

pub(crate) fn install(context: &mut Context) -> JsResult<()> {
    declaration::install(context)?;
    style_sheet::install(context)?;
    media_query_list::install(context)?;
    Namespace::new(context)
        .function("escape", |_: &mut Context, name: String| write_name(&name))
        .function("supports", |_: &mut Context, first: String, value: Option<String>| match value {
            Some(value) => declaration::is_valid(&first, &value),
            None => supports(&first),
        })
        .expose("CSS")
}

/// Whether a style sheet has come, gone or changed without the frame's knowing yet.
pub(crate) fn has_unpublished_sheets(realm: &Realm) -> bool {
    !realm.cssom.owners.borrow().stale_trees.is_empty()
}

/// Hands the frame its style sheets. Any change to the document may have been one to a `<style>`.
pub(crate) fn publish_sheets(realm: &Rc<Realm>) {
    if has_unpublished_sheets(realm) || realm.frame.needs_style() {
        owners::publish(realm);
    }
}

/// Brings every element's style up to date. It runs no script.
pub(crate) fn update_style(realm: &Rc<Realm>) {
    realm.frame.catch_up_with_animations(realm.last_tick_ms());
    if has_unpublished_sheets(realm) || realm.frame.needs_style() {
        owners::publish(realm);
        realm.frame.update_style(realm.last_tick_ms());
    }
}

/// Moves transitions and animations on to the time of a frame, and fires their events.
pub(crate) fn advance_animations(frame_ms: f64, context: &mut Context) {
    let realm = Realm::of(context);
    realm.frame.set_animation_time(frame_ms);
    let events = realm.frame.styles().take_events(&realm.document());
    // Wrapped first, so that no listener can have a later target collected.
    let targets = Vec::from_iter(events.iter().map(|event| dom::wrap(event.target, context)));
    crate::animations::update(&targets, context);
    for (MotionEvent { pseudo, kind, name, elapsed, .. }, target) in events.iter().zip(targets) {
        let (interface, field) = match kind.starts_with("transition") {
            true => ("TransitionEvent", "propertyName"),
            false => ("AnimationEvent", "animationName"),
        };
        let pseudo = pseudo.map(|pseudo| format!("::{}", pseudo.name())).unwrap_or_default();
        let details = [
            (field, string(name)),
            ("elapsedTime", (*elapsed).into()),
            ("pseudoElement", string(&pseudo)),
        ];
        dom::fire(
            &target.object(),
            interface,
            Event::new(kind).bubbling().with_details(details),
            context,
        );
    }
}

/// Tells the user, once, of all CSS that was ignored.
pub(crate) fn warn_of_unsupported(realm: &Realm) {
    if let Some(summary) = realm.frame.styles().unsupported().summary() {
        realm.browser().output(browserlab_protocol::message::Output::Warning(summary));
    }
}

impl Realm {
    /// Parses CSS that is written in the page or by its script.
    pub(crate) fn parse_css<T>(
        &self,
        parse: impl FnOnce(&mut browserlab_document::Source) -> T,
    ) -> T {
        parse(&mut self.frame.styles().source(&self.document()))
    }
}
