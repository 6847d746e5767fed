//! `FontFace` and `document.fonts`: <https://drafts.csswg.org/css-font-loading/#fontface-interface>

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use boa_engine::builtins::promise::ResolvingFunctions;
use boa_engine::object::builtins::{JsArray, JsPromise};
use boa_engine::{Context, Finalize, JsData, JsObject, JsResult, JsValue, NativeFunction, Trace};
use browserlab_document::{self as document, FontStatus, NodeId, WebFontId};

use super::{fonts, update_layout};
use crate::cssom;
use crate::dom::{self, Event, Node, TargetWith};
use crate::realm::Realm;
use crate::webidl::{
    self, BufferSource, Callback, Dictionary, DomError, FromJs, Interface, Native,
};

/// What script holds of a realm's fonts.
#[derive(Default)]
pub(super) struct FontSet {
    /// Those that script has added to `document.fonts`.
    added: RefCell<Vec<WebFontId>>,
    /// Each `FontFace`, with its `loaded` promise.
    faces: RefCell<HashMap<WebFontId, (JsObject, JsPromise, ResolvingFunctions)>>,
    /// `document.fonts.ready`, with the means to fulfil it until that is done.
    ready: RefCell<Option<(JsPromise, Option<ResolvingFunctions>)>>,
    /// How many are on their way, and whether one has failed since none was.
    loading: Cell<usize>,
    has_failed: Cell<bool>,
}

impl FontSet {
    pub(super) fn clear(&self) {
        self.faces.take();
        self.ready.take();
    }
}

#[derive(Trace, Finalize, JsData)]
struct FontFace {
    #[unsafe_ignore_trace]
    id: WebFontId,
    /// The document of the frame whose fonts `id` is among.
    document: Node,
}

/// A `FontFace` of the current realm.
struct Face(WebFontId);

impl FromJs for Face {
    fn from_js(value: &JsValue, context: &mut Context) -> JsResult<Self> {
        let face = Native::<FontFace>::from_js(value, context)?;
        if !face.get().document.realm.is_current(context) {
            let reason = "the font belongs to another frame: make it with this window's FontFace";
            return Err(DomError::NotSupported.with(reason));
        }
        Ok(Self(face.get().id))
    }
}

#[derive(Trace, Finalize, JsData)]
struct FontFaceSet;

type Set = TargetWith<FontFaceSet>;

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    let describe = |read: fn(&document::FontFace) -> String| {
        move |context: &mut Context, this: Face| read(Realm::of(context).frame.fonts().face(this.0))
    };
    let set = |descriptor: &'static str| {
        move |context: &mut Context, this: Face, value: String| {
            let is_valid = Realm::of(context).frame.fonts().describe(this.0, descriptor, &value);
            let error = || DomError::Syntax.with(format!("`{value:.60}` is no {descriptor}"));
            is_valid.then_some(()).ok_or_else(error)
        }
    };
    Interface::new("FontFace", context)
        .constructor(construct)
        .getter("family", describe(|face| face.family.clone()))
        .attribute("stretch", describe(document::FontFace::written_stretch), set("font-stretch"))
        .attribute(
            "style",
            describe(|face| if face.italic { "italic" } else { "normal" }.into()),
            set("font-style"),
        )
        .attribute(
            "weight",
            describe(|face| match (*face.weight.start(), *face.weight.end()) {
                (400.0, 400.0) => "normal".into(),
                (from, to) if from == to => from.to_string(),
                (from, to) => format!("{from} {to}"),
            }),
            set("font-weight"),
        )
        .getter("status", |context: &mut Context, this: Face| {
            match Realm::of(context).frame.fonts().status(this.0) {
                FontStatus::Unloaded | FontStatus::Wanted => "unloaded",
                FontStatus::Loading => "loading",
                FontStatus::Loaded => "loaded",
                FontStatus::Failed => "error",
            }
        })
        .getter("loaded", |context: &mut Context, this: Face| {
            JsValue::from(bind(this.0, context).1)
        })
        .method("load", |context: &mut Context, this: Face| JsValue::from(load(this.0, context)))
        .expose()?;
    Interface::new("FontFaceSet", context)
        .inherits("EventTarget")
        .include(|interface| {
            dom::handlers(interface, &["onloading", "onloadingdone", "onloadingerror"])
        })
        .getter("ready", |context: &mut Context, _: Set| JsValue::from(ready(context)))
        .getter("status", |context: &mut Context, _: Set| {
            if Realm::of(context).rendering.fonts.loading.get() > 0 { "loading" } else { "loaded" }
        })
        .getter("size", |context: &mut Context, _: Set| members(context).len())
        .method("has", |context: &mut Context, _: Set, face: Face| {
            members(context).contains(&face.0)
        })
        .method("add", |context: &mut Context, set: Set, face: Face| {
            set_membership(&Realm::of(context), face.0, true);
            set.object
        })
        .method("delete", |context: &mut Context, _: Set, face: Face| {
            set_membership(&Realm::of(context), face.0, false)
        })
        .method("clear", |context: &mut Context, _: Set| {
            let realm = Realm::of(context);
            let added = realm.rendering.fonts.added.borrow().clone();
            added.into_iter().for_each(|id| _ = set_membership(&realm, id, false));
        })
        .method("check", |context: &mut Context, _: Set, font: String| {
            named_by(&font, context)
                .iter()
                .all(|&id| Realm::of(context).frame.fonts().status(id) == FontStatus::Loaded)
        })
        .method("load", |context: &mut Context, _: Set, font: String| {
            let promises =
                Vec::from_iter(named_by(&font, context).into_iter().map(|id| load(id, context)));
            JsPromise::all(promises, context).map(JsValue::from)
        })
        .method("forEach", |context: &mut Context, set: Set, Callback(callback): Callback| {
            objects(context).into_iter().try_for_each(|face| {
                callback
                    .call(
                        &JsValue::undefined(),
                        &[face.clone(), face, set.object.clone().into()],
                        context,
                    )
                    .map(drop)
            })
        })
        .iterator("values", |context: &mut Context, _: Set| {
            let faces = JsArray::from_iter(objects(context), context);
            let values =
                JsObject::from_js(&faces.get(boa_engine::js_string!("values"), context)?, context)?;
            values.call(&faces.into(), &[], context)
        })
        .expose()?;
    Interface::extend("Document", context)
        .getter("fonts", |context: &mut Context, _: Node| the_set(context));
    Ok(())
}

fn the_set(context: &mut Context) -> JsResult<JsObject> {
    dom::wrap(NodeId::DOCUMENT, context)
        .same_object("fonts", || Ok(TargetWith::new("FontFaceSet", FontFaceSet, context).object))
}

/// `source` is a CSS `src` value, or the bytes of a font.
fn construct(
    context: &mut Context,
    family: String,
    source: JsValue,
    descriptors: Option<JsValue>,
) -> JsResult<JsObject> {
    let realm = Realm::of(context);
    let (options, file) =
        (Dictionary::of(&descriptors.unwrap_or_default())?, BufferSource::of(&source, context)?);
    let mut descriptors = Vec::new();
    for (key, name) in [
        ("stretch", "font-stretch"),
        ("weight", "font-weight"),
        ("style", "font-style"),
        ("unicodeRange", "unicode-range"),
    ] {
        descriptors.extend(options.get::<String>(key, context)?.map(|value| (name, value)));
    }
    if file.is_none() {
        descriptors.push(("src", String::from_js(&source, context)?));
    }
    let base = realm.resolve("").ok();
    let face = document::FontFace::described(family, &descriptors, base.as_ref());
    let id = realm.frame.fonts().declare(face);
    if let Some(BufferSource(file)) = file {
        fonts::load_later(&realm, id, file);
    }
    Ok(bind(id, context).0)
}

/// The object and the `loaded` promise of a font.
fn bind(id: WebFontId, context: &mut Context) -> (JsObject, JsPromise) {
    let realm = Realm::of(context);
    if let Some((object, promise, _)) = realm.rendering.fonts.faces.borrow().get(&id) {
        return (object.clone(), promise.clone());
    }
    let face = FontFace { id, document: dom::wrap(NodeId::DOCUMENT, context) };
    let object = webidl::create("FontFace", face, context).upcast();
    let (promise, settle) = JsPromise::new_pending(context);
    // Nobody has to look at this promise, so its failure alone is no uncaught error.
    let ignore = NativeFunction::from_fn_ptr(|_, _, _| Ok(JsValue::undefined()));
    _ = promise.catch(ignore.to_js_function(context.realm()), context);
    realm.rendering.fonts.faces.borrow_mut().insert(id, (object.clone(), promise.clone(), settle));
    settle_loaded(id, context);
    (object, promise)
}

fn settle_loaded(id: WebFontId, context: &mut Context) {
    let realm = Realm::of(context);
    let Some((object, _, settle)) = realm.rendering.fonts.faces.borrow().get(&id).cloned() else {
        return;
    };
    let status = realm.frame.fonts().status(id);
    let family = realm.frame.fonts().face(id).family.clone();
    let (function, value) = match status {
        FontStatus::Loaded => (settle.resolve.clone(), object.into()),
        FontStatus::Failed => (
            settle.reject.clone(),
            DomError::Network
                .exception(&format!("cannot load the font {family}"), context)
                .unwrap_or_default(),
        ),
        _ => return,
    };
    _ = function.call(&JsValue::undefined(), &[value], context);
}

fn load(id: WebFontId, context: &mut Context) -> JsPromise {
    fonts::fetch(id, context);
    bind(id, context).1
}

fn members(context: &mut Context) -> Vec<WebFontId> {
    let realm = Realm::of(context);
    cssom::update_style(&realm);
    realm.frame.update_fonts();
    let from_css = realm.frame.css_fonts().clone();
    [from_css, realm.rendering.fonts.added.borrow().clone()].concat()
}

fn objects(context: &mut Context) -> Vec<JsValue> {
    members(context).into_iter().map(|id| bind(id, context).0.into()).collect()
}

/// Returns whether that changed anything. A font from a style sheet cannot be taken out.
fn set_membership(realm: &Realm, id: WebFontId, is_member: bool) -> bool {
    let mut added = realm.rendering.fonts.added.borrow_mut();
    if realm.frame.css_fonts().contains(&id) || added.contains(&id) == is_member {
        return false;
    }
    added.retain(|other| *other != id);
    added.extend(is_member.then_some(id));
    realm.frame.fonts().enable(id, is_member);
    true
}

/// DEVIATION: these are all faces of the families in a `font` value, whatever their weight.
fn named_by(font: &str, context: &mut Context) -> Vec<WebFontId> {
    let font = font.replace(['"', '\''], "").to_lowercase();
    let mut faces = members(context);
    faces.retain(|&id| {
        let family =
            format!(" {}", Realm::of(context).frame.fonts().face(id).family.to_lowercase());
        font.split(',').any(|part| format!(" {}", part.trim()).ends_with(&family))
    });
    faces
}

/// Layout decides which fonts are needed, so the page is not ready before it has been parsed.
fn ready(context: &mut Context) -> JsPromise {
    let realm = Realm::of(context);
    if let Some((promise, _)) = &*realm.rendering.fonts.ready.borrow() {
        return promise.clone();
    }
    let (promise, settle) = JsPromise::new_pending(context);
    realm.rendering.fonts.ready.replace(Some((promise.clone(), Some(settle))));
    realm.queue_task(settle_ready);
    promise
}

/// Fulfils `document.fonts.ready`, if the page is no longer waiting for anything.
pub(crate) fn settle_ready(context: &mut Context) {
    let realm = Realm::of(context);
    let is_awaited = matches!(*realm.rendering.fonts.ready.borrow(), Some((_, Some(_))));
    if !is_awaited || realm.loading.ready_state() != "complete" {
        return;
    }
    update_layout(context);
    if realm.rendering.fonts.loading.get() > 0 {
        return;
    }
    let settle = realm.rendering.fonts.ready.borrow_mut().as_mut().and_then(|ready| ready.1.take());
    if let (Some(settle), Ok(set)) = (settle, the_set(context)) {
        _ = settle.resolve.call(&JsValue::undefined(), &[set.into()], context);
    }
}

pub(super) fn loading_began(realm: &Realm) {
    let set = &realm.rendering.fonts;
    set.loading.update(|count| count + 1);
    if set.loading.get() == 1 {
        // A promise that is already fulfilled makes way for a new one.
        set.ready.borrow_mut().take_if(|(_, pending)| pending.is_none());
        realm.queue_task(|context| fire("loading", context));
    }
}

pub(super) fn loading_ended(id: WebFontId, context: &mut Context) {
    let realm = Realm::of(context);
    let set = &realm.rendering.fonts;
    set.loading.update(|count| count - 1);
    settle_loaded(id, context);
    if realm.frame.fonts().status(id) == FontStatus::Failed {
        set.has_failed.set(true);
    }
    if set.loading.get() == 0 {
        let has_failed = set.has_failed.take();
        realm.queue_task(move |context| {
            settle_ready(context);
            fire("loadingdone", context);
            if has_failed {
                fire("loadingerror", context);
            }
        });
    }
}

fn fire(kind: &str, context: &mut Context) {
    if let Ok(set) = the_set(context) {
        dom::fire(&set, "Event", Event::new(kind), context);
    }
}
