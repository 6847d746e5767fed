//! The DOM Standard: <https://dom.spec.whatwg.org/>

mod collection;
mod document;
mod element;
mod event;
mod event_classes;
mod event_target;
mod node;
mod parent_node;
mod wrapper;

use boa_engine::{Context, JsResult};

pub(crate) use document::create_node;
pub(crate) use element::{describe_node, reflect, reflect_flag, set_attribute};
pub(crate) use event::Event;
pub(crate) use event_target::{
    Listeners, TargetWith, event_handlers, fire, handlers, install_window_handlers,
    set_handler_source,
};
pub(crate) use node::set_text_content;
pub(crate) use parent_node::query_selector;
pub(crate) use wrapper::{
    Node, State, Wrappers, collect_garbage, node_bytes, node_of, same_objects, wrap,
};

pub(crate) fn install(context: &mut Context) -> JsResult<()> {
    event::install(context)?;
    event_target::install(context)?;
    collection::install(context)?;
    node::install(context)?;
    element::install(context)?;
    document::install(context)
}
