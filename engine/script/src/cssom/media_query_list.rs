//! `matchMedia`: <https://drafts.csswg.org/cssom-view/#the-mediaquerylist-interface>
//!
//! A page's viewport keeps its size, so `change` never fires.

use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, JsString, JsValue, Trace};
use browserlab_document::Media;

use super::styles;
use crate::dom::{self, TargetWith};
use crate::webidl::{FromJs, Interface, Namespace, string};

#[derive(Trace, Finalize, JsData)]
struct MediaQueryList(#[unsafe_ignore_trace] Media);

type This = TargetWith<MediaQueryList>;

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("MediaQueryList", context)
        .inherits("EventTarget")
        .getter("media", |_: &mut Context, this: This| this.data.get().0.text())
        .getter("matches", |_: &mut Context, this: This| styles().matches(&this.data.get().0))
        .method("addListener", older_name_for("addEventListener"))
        .method("removeListener", older_name_for("removeEventListener"))
        .include(|interface| dom::handlers(interface, &["onchange"]))
        .expose()?;
    Namespace::global(context).function("matchMedia", |context: &mut Context, query: String| {
        TargetWith::new("MediaQueryList", MediaQueryList(Media::parse(&query)), context).object
    });
    Ok(())
}

fn older_name_for(
    method: &'static str,
) -> impl Fn(&mut Context, This, JsValue) -> JsResult<JsValue> + Copy {
    move |context, this, listener| {
        let method =
            JsObject::from_js(&this.object.get(JsString::from(method), context)?, context)?;
        method.call(&this.object.into(), &[string("change"), listener], context)
    }
}
