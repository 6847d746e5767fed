//! `filter`: <https://html.spec.whatwg.org/#dom-context-2d-filter>

use std::rc::Rc;
use std::sync::Arc;

use boa_engine::Context;
use browserlab_document::parse_canvas_filter;
use browserlab_raster::{Color, Filter};

use super::context::This;
use super::font;
use crate::webidl::Interface;

/// The filter's share of the drawing state.
#[derive(Clone, Default)]
pub(super) struct FilterState {
    /// As the page wrote it. `None` reads back as `none`.
    text: Option<Rc<str>>,
    /// Their lengths are the canvas's pixels, whatever its transform is.
    pub(super) filters: Option<Arc<[Filter]>>,
}

pub(super) fn members(interface: Interface) -> Interface {
    let get = |_: &mut Context, this: This| {
        this.state.borrow().filter.text.as_deref().unwrap_or("none").to_owned()
    };
    interface.attribute("filter", get, set_filter)
}

fn set_filter(_: &mut Context, this: This, text: String) {
    // Pages reset it after each use, and that needs no style.
    if text == "none" {
        this.state.borrow_mut().filter = FilterState::default();
        return;
    }
    let current_color = this.inherited().map_or(Color::BLACK, |(_, color)| color);
    let Some(filters) = parse_canvas_filter(&text, font::font_size(&this), current_color) else {
        let reason = "it is not a filter that docs/css.md lists";
        return this.realm().warn(format!("`{text:.60}` was ignored: {reason}"));
    };
    if text.to_ascii_lowercase().contains("url(") {
        // DEVIATION: a reference to an SVG `<filter>` is kept, and changes nothing.
        this.realm().warn("a `url()` in the 2D canvas's `filter` changes nothing here".into());
    }
    let filters = Filter::within_limits(&filters, &mut { Filter::MAX_SIGMA });
    let filters = (!filters.is_empty()).then(|| filters.into());
    this.state.borrow_mut().filter = FilterState { text: Some(text.into()), filters };
}
