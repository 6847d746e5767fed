//! `RegExp.$1` and its kin, which describe the last match of any pattern:
//! <https://github.com/tc39/proposal-regexp-legacy-features>

use std::ops::Range;

use regress::Match;

use crate::builtins::BuiltInBuilder;
use crate::native_function::NativeFunctionPointer;
use crate::property::PropertyDescriptor;
use crate::realm::Realm;
use crate::{Context, JsArgs, JsResult, JsString, JsValue};

const PROPERTIES: [(&[&str], NativeFunctionPointer); 14] = [
    (&["input", "$_"], input),
    (&["lastMatch", "$&"], group::<0>),
    (&["lastParen", "$+"], |_, _, context| part(context, |found| found.captures.last()?.clone())),
    (&["leftContext", "$`"], |_, _, context| part(context, |found| Some(0..found.start()))),
    (&["rightContext", "$'"], |_, _, context| part(context, |found| Some(found.end()..usize::MAX))),
    (&["$1"], group::<1>),
    (&["$2"], group::<2>),
    (&["$3"], group::<3>),
    (&["$4"], group::<4>),
    (&["$5"], group::<5>),
    (&["$6"], group::<6>),
    (&["$7"], group::<7>),
    (&["$8"], group::<8>),
    (&["$9"], group::<9>),
];

pub(crate) fn install_static_properties(realm: &Realm) {
    let constructor = realm.intrinsics().constructors().regexp().constructor();
    for (names, getter) in PROPERTIES {
        // As in V8, assigning to the others does nothing, and is no error.
        let setter: NativeFunctionPointer =
            if names[0] == "input" { set_input } else { |_, _, _| Ok(JsValue::undefined()) };
        let [getter, setter] = [getter, setter].map(|f| BuiltInBuilder::callable(realm, f).build());
        let property = PropertyDescriptor::builder().get(getter).set(setter);
        let property = property.enumerable(false).configurable(true).build();
        for &name in names {
            let key = JsString::from(name).into();
            constructor.borrow_mut().properties_mut().insert(&key, property.clone());
        }
    }
}

fn group<const NUMBER: usize>(
    _: &JsValue,
    _: &[JsValue],
    context: &mut Context,
) -> JsResult<JsValue> {
    part(context, |found| if NUMBER <= found.captures.len() { found.group(NUMBER) } else { None })
}

fn input(_: &JsValue, _: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    match &context.vm.regexps.assigned_input {
        Some(assigned) => Ok(assigned.clone().into()),
        None => part(context, |_| Some(0..usize::MAX)),
    }
}

fn set_input(_: &JsValue, arguments: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    context.vm.regexps.assigned_input = Some(arguments.get_or_undefined(0).to_string(context)?);
    Ok(JsValue::undefined())
}

/// Part of the text that was last matched. What does not exist is empty.
fn part(context: &Context, range: fn(&Match) -> Option<Range<usize>>) -> JsResult<JsValue> {
    let last = context.vm.regexps.last_match.as_ref();
    let text = last.and_then(|(text, found)| range(found).map(|at| text.slice(at.start, at.end)));
    Ok(text.unwrap_or_default().into())
}
