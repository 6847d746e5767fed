//! Style as script sees it: <https://drafts.csswg.org/cssom/>

mod declaration;
mod media_query_list;
mod owners;
mod style_sheet;

use std::cell::{OnceCell, RefCell, RefMut};

use boa_engine::{Context, JsResult};
use browserlab_document::{Fonts, MotionEvent, Styles, supports, write_name};

use crate::clock;
use crate::dom::{self, Event};
use crate::html::loading;
use crate::page::page;
use crate::scheduler::FRAME;
use crate::webidl::{Namespace, string};

pub(crate) use media_query_list::{report_media_changes, watched_media};
pub(crate) use owners::{attribute_changed, children_changed, element_parsed};

/// The page's share of this module.
#[derive(Default)]
pub(crate) struct State {
    styles: OnceCell<RefCell<Styles>>,
    fonts: OnceCell<RefCell<Fonts>>,
    owners: RefCell<owners::Owners>,
    media_lists: RefCell<Vec<(boa_engine::JsObject, browserlab_document::Media)>>,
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

pub(crate) fn styles() -> RefMut<'static, Styles> {
    page()
        .cssom
        .styles
        .get_or_init(|| {
            let mut styles = Styles::new(crate::rendering::viewport());
            styles.set_base(page().url().clone());
            styles.into()
        })
        .borrow_mut()
}

pub(crate) fn fonts() -> RefMut<'static, Fonts> {
    page()
        .cssom
        .fonts
        .get_or_init(|| Fonts::new(crate::rendering::find_system_font).into())
        .borrow_mut()
}

/// Whether a restyle is due.
pub(crate) fn is_dirty() -> bool {
    page().cssom.owners.borrow().are_stale || styles().is_dirty(&page().document())
}

/// Whether a frame would show the page without a style sheet that is on its way.
pub(crate) fn blocks_rendering() -> bool {
    page().loading.has_blocking_sheets()
}

/// Brings every element's style up to date. It runs no script.
pub(crate) fn update_style(_: &mut Context) {
    if !is_dirty() {
        return;
    }
    owners::publish();
    let mut styles = styles();
    // With nothing moving there are no frames to keep the time at which something would start.
    if !styles.is_animating() {
        let frames = page().clock.now().as_nanos() / FRAME.as_nanos();
        styles.set_time(clock::milliseconds(FRAME * frames as u32));
    }
    styles.update(&mut page().document_mut(), &mut fonts());
}

/// Moves transitions and animations on to the time of a frame, and fires their events.
pub(crate) fn advance_animations(frame_ms: f64, context: &mut Context) {
    styles().set_time(frame_ms);
    let events = styles().take_events(&page().document());
    // Wrapped first, so that no listener can have a later target collected.
    let targets = Vec::from_iter(events.iter().map(|event| dom::wrap(event.target, context)));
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
pub(crate) fn warn_of_unsupported() {
    if let Some(summary) = styles().unsupported().summary() {
        page().host.output(browserlab_protocol::message::Output::Warning(summary));
    }
}

/// Parses CSS that is written in the page or by its script.
pub(crate) fn parse_in_page<T>(parse: impl FnOnce(&mut browserlab_document::Source) -> T) -> T {
    parse(&mut styles().source(&page().document()))
}

/// Lets URLs in the page's own CSS follow a `<base>`.
fn update_base() {
    if let Ok(base) = loading::resolve("") {
        styles().set_base(base);
    }
}
