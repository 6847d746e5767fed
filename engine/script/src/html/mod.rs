//! The HTML Standard, apart from the canvas: <https://html.spec.whatwg.org/>

mod activation;
mod available_images;
mod base64;
pub(crate) mod custom_elements;
mod dataset;
mod dialog;
mod document;
mod dynamic_markup;
mod editing_hints;
mod element;
mod element_table;
pub(crate) mod focus;
mod focus_scopes;
pub(crate) mod forms;
pub(crate) mod frames;
mod global_scope;
mod history;
mod hyperlink;
mod idle_callbacks;
mod image;
mod image_decode;
mod import_map;
pub(crate) mod link;
pub(crate) mod loading;
mod location;
mod media;
mod module;
mod parsing;
mod preload_scanner;
mod preloads;
mod references;
mod script;
mod script_columns;
mod slot;
pub(crate) mod storage;
mod table;
mod timers;
mod user_prompts;
mod window;
mod worker_script;

use boa_engine::{Context, JsResult};

pub(crate) use activation::{Activation, Interaction, click};
pub(crate) use available_images::{AvailableImages, load_image};
pub(crate) use dataset::attribute as dataset_attribute;
pub(crate) use dialog::dismiss_modal;
pub(crate) use document::{base_url_of, body};
pub(crate) use element::{
    attribute_changed, children_changed, reflect_cross_origin, reflect_url, subtree_created,
};
pub(crate) use element_table::interface_of;
pub(crate) use history::SessionHistory;
pub(crate) use idle_callbacks::IdleCallbacks;
pub(crate) use image::{ImageState, reselect_all_images, svg_image_members};
pub(crate) use image_decode::PendingDecodes;
pub(crate) use loading::{Loading, abandon as abandon_loading, load_document, request_document};
pub(crate) use module::{Loader, Modules};
pub(crate) use script::{compile_handler, evaluate};
pub(crate) use timers::run_frame_callbacks;
pub(crate) use window::navigator as create_navigator;
pub(crate) use worker_script::{WorkerScript, import_scripts, run_worker_script};

/// What windows and workers both have.
pub(crate) fn install_for_every_global(context: &mut Context) -> JsResult<()> {
    base64::install(context);
    timers::install(context);
    global_scope::install(context)?;
    forms::install_form_data(context)
}

pub(crate) fn install(context: &mut Context) -> JsResult<()> {
    document::install(context);
    element::install(context)?;
    custom_elements::install(context);
    slot::install(context);
    dataset::install(context)?;
    dialog::install(context);
    user_prompts::install(context);
    forms::install(context)?;
    hyperlink::install(context);
    table::install(context);
    image::install(context)?;
    script::install(context)?;
    link::install(context);
    dynamic_markup::install(context);
    location::install(context)?;
    history::install(context);
    idle_callbacks::install(context);
    frames::install(context);
    window::install(context)
}
