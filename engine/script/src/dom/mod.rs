//! The DOM Standard: <https://dom.spec.whatwg.org/>

mod aria;
mod attr;
mod attributes;
mod character_data;
pub(crate) mod collection;
mod dispatch;
mod document;
mod element;
mod event;
mod event_classes;
mod event_handler;
mod event_path;
mod event_target;
mod garbage;
mod implementation;
mod live_list;
mod mutation;
mod mutation_observer;
mod names;
mod node;
mod node_filter;
mod other_frames;
mod parent_node;
mod ranges;
mod shadow_root;
mod token_list;
mod tree_walker;
mod wrapper;

use std::cell::RefCell;

use boa_engine::{Context, JsObject, JsResult};

pub(crate) use aria::ARIA_PROPERTIES;
pub(crate) use attributes::{reflect, reflect_flag, set_attribute, set_named};
pub(crate) use dispatch::fire;
pub(crate) use document::create_node;
pub(crate) use element::describe_node;
pub(crate) use event::Event;
pub(crate) use event_handler::{
    event_handlers, handler_of, handlers, install_window_handlers, set_handler_of,
    set_handler_source,
};
pub(crate) use event_target::{Listeners, TargetWith, erase_listeners, swap_window_listeners};
pub(crate) use garbage::collect_garbage;
pub(crate) use implementation::parse_as;
pub(crate) use live_list::LiveList;
pub(crate) use mutation::{insert, remove, replace};
pub(crate) use mutation_observer::schedule_observers;
pub(crate) use names::{XLINK_NAMESPACE, name_error};
pub(crate) use node::{reading, set_text_content};
pub(crate) use other_frames::{Adopted, Compared, Copied, InFrame, Visited};
pub(crate) use parent_node::query_selector;
pub(crate) use token_list::reflect_tokens;
pub(crate) use wrapper::{Node, State, Wrappers, node_of, same_objects, wrap, wrapped};

/// What the standard keeps on the window.
#[derive(Default)]
pub(crate) struct Globals {
    current_event: RefCell<Option<JsObject>>,
    window_listeners: RefCell<Listeners>,
    observers: mutation_observer::Observers,
    selection: ranges::SelectionSlot,
}

impl Globals {
    pub(crate) fn clear(&self) {
        self.current_event.take();
        self.window_listeners.take();
        self.selection.clear();
    }
}

/// The part that a worker has too.
pub(crate) fn install_events(context: &mut Context) -> JsResult<()> {
    event::install(context)?;
    event_target::install(context)
}

pub(crate) fn install(context: &mut Context) -> JsResult<()> {
    collection::install(context)?;
    token_list::install(context)?;
    node::install(context)?;
    character_data::install(context)?;
    attr::install(context)?;
    element::install(context)?;
    document::install(context)?;
    shadow_root::install(context)?;
    implementation::install(context)?;
    node_filter::install(context)?;
    tree_walker::install(context)?;
    ranges::install(context);
    mutation_observer::install(context)
}
