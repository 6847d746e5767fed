//! The Web APIs that are written in JavaScript, because they cost nothing worth measuring, or
//! leave that to the engine.
//!
//! Each file is a function from `host` to its exports, and is compiled when a page first touches one.

mod intl;

use std::cell::RefCell;
use std::path::Path;

use boa_engine::{Context, JsObject, JsResult, JsString, JsValue, Source, js_string};
use browserlab_document::parse_transform;
use rustc_hash::FxHashMap;

use crate::agent::event_loop;
use crate::messaging::Packed;
use crate::realm::Realm;
use crate::webidl::{self, Callback, FromJs, Interface, Iterable, Namespace, Receiver, Rest, ToJs};
use crate::{animations, compression, missing, wasm, webgpu, websocket};

macro_rules! file {
    ($name:literal: $($export:literal)*) => {
        File { name: $name, source: include_str!($name), exports: &[$($export),*] }
    };
}

/// What its files' names begin with in a stack trace.
pub(crate) const FOLDER: &str = "browserlab:";

struct File {
    name: &'static str,
    source: &'static str,
    exports: &'static [&'static str],
}

const FILES: &[File] = &[
    file!("animation.js": "Animation" "AnimationPlaybackEvent" "AnimationTimeline" "CSSAnimation" "CSSTransition"
        "DocumentTimeline"),
    file!("file_reader.js": "FileReader" "FileReaderSync"),
    file!("geometry.js": "DOMMatrix" "DOMMatrixReadOnly" "DOMPoint" "DOMPointReadOnly" "WebKitCSSMatrix"),
    file!("intl/collator.js":),
    file!("intl/date_time_format.js":),
    file!("intl/locales.js":),
    file!("intl/namespace.js": "Intl"),
    file!("intl/number_format.js":),
    file!("intl/phrases.js":),
    file!("intl/segmenter.js":),
    file!("keyframe_effect.js": "AnimationEffect" "KeyframeEffect"),
    file!("observers.js": "IntersectionObserver" "IntersectionObserverEntry" "ResizeObserver" "ResizeObserverEntry"),
    file!("playback.js":),
    file!("storage.js": "Storage" "localStorage" "sessionStorage"),
    file!("streams/bodies.js":),
    file!("streams/byte_state.js":),
    file!("streams/bytes.js": "ReadableByteStreamController" "ReadableStreamBYOBReader" "ReadableStreamBYOBRequest"),
    file!("streams/compression.js": "CompressionStream" "DecompressionStream"),
    file!("streams/iteration.js":),
    file!("streams/pipe.js":),
    file!("streams/readable.js": "ReadableStream" "ReadableStreamDefaultController" "ReadableStreamDefaultReader"),
    file!("streams/readable_state.js":),
    file!("streams/shared.js":),
    file!("streams/strategies.js": "ByteLengthQueuingStrategy" "CountQueuingStrategy"),
    file!("streams/tee.js":),
    file!("streams/text.js": "TextDecoderStream" "TextEncoderStream"),
    file!("streams/transfer.js":),
    file!("streams/transform.js": "TransformStream" "TransformStreamDefaultController"),
    file!("streams/writable.js": "WritableStream" "WritableStreamDefaultController" "WritableStreamDefaultWriter"),
    file!("streams/writable_state.js":),
    file!("svg/amounts.js": "SVGAngle" "SVGLength" "SVGNumber"),
    file!("svg/animated.js": "SVGAnimatedAngle" "SVGAnimatedBoolean" "SVGAnimatedEnumeration" "SVGAnimatedInteger"
        "SVGAnimatedLength" "SVGAnimatedLengthList" "SVGAnimatedNumber" "SVGAnimatedNumberList"
        "SVGAnimatedPreserveAspectRatio" "SVGAnimatedRect" "SVGAnimatedString" "SVGAnimatedTransformList"),
    file!("svg/cells.js":),
    file!("svg/geometry.js": "SVGMatrix" "SVGPoint" "SVGPreserveAspectRatio" "SVGRect" "SVGTransform"),
    file!("svg/lists.js": "SVGLengthList" "SVGNumberList" "SVGPointList" "SVGStringList" "SVGTransformList"),
    file!("webassembly.js": "WebAssembly"),
    file!("webgpu.js": "GPU" "GPUAdapter" "GPUBindGroup" "GPUBindGroupLayout" "GPUBuffer" "GPUBufferUsage"
        "GPUCommandBuffer" "GPUCommandEncoder" "GPUComputePassEncoder" "GPUComputePipeline" "GPUDevice" "GPUError"
        "GPUInternalError" "GPUMapMode" "GPUOutOfMemoryError" "GPUPipelineError" "GPUPipelineLayout" "GPUQueue"
        "GPUShaderModule" "GPUShaderStage" "GPUTexture" "GPUTextureUsage" "GPUTextureView" "GPUValidationError"),
    file!("websocket.js": "CloseEvent" "WebSocket"),
    file!("xpath/axes.js":),
    file!("xpath/compiler.js":),
    file!("xpath/evaluator.js": "XPathEvaluator" "XPathExpression" "XPathResult"),
    file!("xpath/values.js":),
];

/// The exports that a worker does not get, apart from SVG's.
const WINDOW_ONLY: &[&str] = &[
    "Animation",
    "AnimationEffect",
    "AnimationPlaybackEvent",
    "AnimationTimeline",
    "CSSAnimation",
    "CSSTransition",
    "DocumentTimeline",
    "IntersectionObserver",
    "IntersectionObserverEntry",
    "KeyframeEffect",
    "ResizeObserver",
    "ResizeObserverEntry",
    "Storage",
    "WebKitCSSMatrix",
    "XPathEvaluator",
    "XPathExpression",
    "XPathResult",
    "localStorage",
    "sessionStorage",
];
/// And those that a window does not get.
const WORKER_ONLY: &[&str] = &["FileReaderSync"];

#[derive(Default)]
pub(crate) struct Library {
    /// The prototypes of the classes that have been loaded, with their names.
    interfaces: RefCell<FxHashMap<JsObject, &'static str>>,
    /// What each file that has been loaded has returned, by its place in `FILES`.
    exports: RefCell<FxHashMap<usize, JsObject>>,
    /// Called in each frame, after its animation callbacks.
    observer: RefCell<Option<JsObject>>,
}

impl Library {
    pub(crate) fn clear(&self) {
        self.interfaces.take();
        self.exports.take();
        self.observer.take();
    }
}

pub(crate) fn install(context: &mut Context) -> JsResult<()> {
    let is_worker = Realm::of(context).is_worker();
    let is_left_out = |name: &&str| match is_worker {
        true => WINDOW_ONLY.contains(name) || name.starts_with("SVG"),
        false => WORKER_ONLY.contains(name),
    };
    let exports = FILES.iter().flat_map(|file| file.exports);
    for &name in exports.filter(|name| !is_left_out(name)) {
        Namespace::global(context).getter(name, move |context: &mut Context| export(name, context));
    }
    install_methods(context);
    Ok(())
}

/// The methods of other classes that are written here. Each gets `this` as its first argument.
fn install_methods(context: &mut Context) {
    let forward = |file: &'static str, name: &'static str| {
        move |context: &mut Context, this: JsValue, Rest(rest): Rest<JsValue>| {
            call(file, name, &[vec![this], rest].concat(), context)
        }
    };
    let classes = context.intrinsics().constructors();
    for (class, name, file) in [
        (classes.number(), "toLocaleString", "intl/number_format.js"),
        (classes.date(), "toLocaleString", "intl/date_time_format.js"),
        (classes.date(), "toLocaleDateString", "intl/date_time_format.js"),
        (classes.date(), "toLocaleTimeString", "intl/date_time_format.js"),
        (classes.string(), "localeCompare", "intl/collator.js"),
    ] {
        webidl::add_built_in(
            &class.prototype(),
            name,
            Receiver::This,
            forward(file, name),
            context,
        );
    }
    for name in ["createExpression", "createNSResolver", "evaluate"] {
        Interface::extend("Document", context).method(name, forward("xpath/evaluator.js", name));
    }
}

/// What the library has under `name`, even if the page has replaced that global.
pub(crate) fn export(name: &str, context: &mut Context) -> JsResult<JsObject> {
    JsObject::from_js(&exports_of(name, context)?.get(JsString::from(name), context)?, context)
}

/// Calls the function `key` of the file that is called `name`, or has that global.
pub(crate) fn call(
    name: &str,
    key: &str,
    arguments: &[JsValue],
    context: &mut Context,
) -> JsResult<JsValue> {
    let function = exports_of(name, context)?.get(JsString::from(key), context)?;
    function.to_object(context)?.call(&JsValue::undefined(), arguments, context)
}

/// `navigator.gpu`.
pub(crate) fn gpu(context: &mut Context) -> JsResult<JsValue> {
    exports_of("GPU", context)?.get(JsString::from("gpu"), context)
}

fn index_of(name: &str) -> usize {
    FILES
        .iter()
        .position(|file| file.name == name || file.exports.contains(&name))
        .unwrap_or_default()
}

/// All that the file with `name` returns.
fn exports_of(name: &str, context: &mut Context) -> JsResult<JsObject> {
    let realm = Realm::of(context);
    let index = index_of(name);
    let known = realm.library.exports.borrow().get(&index).cloned();
    let exports = known.map_or_else(|| load(&FILES[index], context), Ok)?;
    realm.library.exports.borrow_mut().insert(index, exports.clone());
    Ok(exports)
}

/// `types.d.ts` describes the host.
fn load(file: &File, context: &mut Context) -> JsResult<JsObject> {
    let host = Namespace::new(context)
        .function("parseTransform", |_: &mut Context, text: String| {
            parse_transform(&text).map(Vec::from)
        })
        .function("queueTask", |context: &mut Context, Callback(task): Callback| {
            Realm::of(context).queue_task(move |context| {
                _ = event_loop::call(&task, &JsValue::undefined(), &[], context)
            });
        })
        .function("observeFrames", |context: &mut Context, Callback(observer): Callback| {
            _ = Realm::of(context).library.observer.replace(Some(observer))
        })
        .function("noteMissing", |context: &mut Context, name: String| missing::note(name, context))
        .function("watch", |context: &mut Context, name, object| {
            missing::watch(name, object, context)
        })
        .function("canonicalLocale", intl::canonical_locale)
        .function("findBoundaries", intl::find_boundaries)
        .function("warn", |context: &mut Context, text: String| Realm::of(context).warn(text))
        .function("require", |context: &mut Context, name: String| exports_of(&name, context))
        .function("readBlob", crate::file::read_as)
        .function("createCodec", compression::create)
        .function("runCodec", compression::run)
        .function("finishCodec", compression::finish)
        .function("animations", animations::host)
        .function("sockets", websocket::host)
        .function("webAssembly", wasm::host)
        .function("storage", crate::html::storage::host)
        .function("svg", crate::svg::host)
        .function("openGpu", webgpu::host)
        .build();
    let path = [FOLDER, file.name].concat();
    let function = context.eval(Source::from_bytes(file.source).with_path(Path::new(&path)))?;
    let exports =
        function.to_object(context)?.call(&JsValue::undefined(), &[host.into()], context)?;
    let exports = JsObject::from_js(&exports, context)?;
    note_interfaces(file, &exports, context)?;
    Ok(exports)
}

fn note_interfaces(file: &File, exports: &JsObject, context: &mut Context) -> JsResult<()> {
    for &name in file.exports {
        if let Some(class) = exports.get(JsString::from(name), context)?.as_constructor() {
            let prototype = class.get(js_string!("prototype"), context)?.to_object(context)?;
            Realm::of(context).library.interfaces.borrow_mut().entry(prototype).or_insert(name);
        }
    }
    Ok(())
}

/// The name of the library's class that `object` is an instance of, if any.
pub(crate) fn interface_of(object: &JsObject, context: &Context) -> Option<&'static str> {
    let realm = Realm::of(context);
    let interfaces = realm.library.interfaces.borrow();
    std::iter::successors(object.prototype(), JsObject::prototype)
        .find_map(|prototype| interfaces.get(&prototype).copied())
}

/// Packs a point or a matrix, as the numbers that its constructor takes.
pub(crate) fn serialize_geometry(
    interface: &'static str,
    object: &JsObject,
    context: &mut Context,
) -> JsResult<Packed> {
    let numbers = call(interface, "numbersOf", &[object.clone().into()], context)?;
    let Iterable::<f64>(numbers) = Iterable::from_js(&numbers, context)?;
    Ok(Packed::new(size_of_val(&*numbers), move |context| {
        let arguments = match interface.starts_with("DOMPoint") {
            true => numbers.into_iter().map(JsValue::from).collect(),
            false => vec![numbers.to_js(context)?],
        };
        export(interface, context)?.construct(&arguments, None, context)
    }))
}

pub(crate) fn run_observers(context: &mut Context) {
    let observer = Realm::of(context).library.observer.borrow().clone();
    observer.map(|observer| event_loop::call(&observer, &JsValue::undefined(), &[], context));
}
