//! Scripts on their way to boa, and keeping their probes out of the page's sight.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use boa_engine::object::FunctionObjectBuilder;
use boa_engine::property::PropertyDescriptor;
use boa_engine::{
    Context, JsObject, JsResult, JsString, JsValue, NativeFunction, Source, js_string,
};
use browserlab_instrument::{Probes, original_column, restore};
use browserlab_profile::cpu::Function;

use crate::page::page;

pub(super) struct Sources {
    probes: Probes,
    /// By the number in their probes, each with the length of its source.
    pub(super) functions: Vec<(Function, u32)>,
    /// The lines that have probes, by file and number.
    lines: HashMap<String, HashMap<u32, String>>,
    variables: BTreeSet<String>,
    pub(super) time: Duration,
}

impl Sources {
    pub(super) fn new(probes: Probes) -> Self {
        let (functions, lines, variables, time) = Default::default();
        Self { probes, functions, lines, variables, time }
    }
}

/// Has `parse` read `source`, with probes in it if any are wanted.
pub(crate) fn parse<T>(
    source: &str,
    file: &str,
    mut parse: impl FnMut(&str) -> JsResult<T>,
) -> JsResult<T> {
    if page().profiler.sources.is_none() {
        return parse(source);
    }
    if let Some(Ok(parsed)) = instrument(source, file).map(|text| parse(&text)) {
        return Ok(parsed);
    }
    // If the fault is the page's, this reports it where it really is.
    parse(source).inspect(|_| {
        page().warn(format!(
            "a script in {file} could not be given probes, so profiles lack its functions"
        ))
    })
}

pub(super) fn instrument(source: &str, file: &str) -> Option<String> {
    let (mut sources, start) = (page().profiler.sources.as_ref()?.borrow_mut(), Instant::now());
    let script =
        browserlab_instrument::instrument(source, sources.probes, sources.functions.len() as u32)?;
    sources.functions.extend(script.functions.into_iter().map(|one| {
        (
            Function { name: one.name, file: file.into(), line: one.line, column: one.column },
            one.length,
        )
    }));
    let changed = (1..)
        .zip(script.text.lines().zip(source.lines()))
        .filter(|(_, (now, before))| now.len() != before.len());
    sources
        .lines
        .entry(file.into())
        .or_default()
        .extend(changed.map(|(number, (now, _))| (number, now.into())));
    sources.variables.extend(script.variables);
    sources.time += start.elapsed();
    Some(script.text)
}

/// What scripts have declared with `let`, `const` and `class`, and given a value.
pub(crate) fn global_variables(context: &mut Context) -> Vec<(String, JsValue)> {
    let mut names = page()
        .profiler
        .sources
        .as_ref()
        .map(|sources| sources.borrow().variables.clone())
        .unwrap_or_default();
    // A module's variables are its own.
    names.retain(|name| context.realm().scope().has_lex_binding(&JsString::from(&**name)));
    names
        .into_iter()
        .filter_map(|name| Some((name.clone(), context.eval(Source::from_bytes(&name)).ok()?)))
        .collect()
}

/// A stack trace, with the columns that its frames would have without probes.
pub(crate) fn restore_columns(stack: &str) -> String {
    let Some(sources) = &page().profiler.sources else { return stack.into() };
    let restore_frame = |frame: &str| {
        let (head, column) = frame.strip_suffix(')')?.rsplit_once(':')?;
        let ((place, line), sources) = (head.rsplit_once(':')?, sources.borrow());
        // Both the function's name and the file's may have brackets of their own.
        let mut files = place.match_indices(" (").map(|(at, _)| &place[at + 2..]);
        let text = files.find_map(|file| sources.lines.get(file))?.get(&line.parse().ok()?)?;
        Some(format!("{head}:{})", original_column(text, column.parse().ok()?)))
    };
    Vec::from_iter(
        stack.split('\n').map(|frame| restore_frame(frame).unwrap_or_else(|| frame.into())),
    )
    .join("\n")
}

/// Script can see its own source through `toString`, and its columns through `stack`.
pub(super) fn hide_probes(context: &mut Context) -> JsResult<()> {
    let constructors = context.intrinsics().constructors();
    let (functions, errors) =
        (constructors.function().prototype(), constructors.error().prototype());
    let original = functions.get(js_string!("toString"), context)?.to_object(context)?;
    functions.set(
        js_string!("toString"),
        filtered(original, "toString", restore, context),
        true,
        context,
    )?;

    let stack = errors.borrow().properties().get(&js_string!("stack").into());
    if let Some(getter) = stack.and_then(|stack| stack.get()?.as_object()) {
        let getter = filtered(getter, "get stack", restore_columns, context);
        errors.define_property_or_throw(
            js_string!("stack"),
            PropertyDescriptor::builder().get(getter),
            context,
        )?;
    }
    Ok(())
}

/// `original`, but with any text that it returns passed through `filter`.
fn filtered(
    original: JsObject,
    name: &str,
    filter: fn(&str) -> String,
    context: &Context,
) -> JsObject {
    let body =
        move |this: &JsValue, arguments: &[JsValue], original: &JsObject, context: &mut Context| {
            let value = original.call(this, arguments, context)?;
            Ok(value
                .as_string()
                .map_or(value, |text| text.map_valid_segments(|part| filter(&part)).into()))
        };
    let body = NativeFunction::from_copy_closure_with_captures(body, original);
    FunctionObjectBuilder::new(context.realm(), body).name(JsString::from(name)).build().into()
}
