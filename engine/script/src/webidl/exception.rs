//! The errors that bindings throw: <https://webidl.spec.whatwg.org/#idl-exceptions>

use std::borrow::Cow;

use boa_engine::property::PropertyDescriptor;
use boa_engine::{
    Context, JsError, JsNativeError, JsObject, JsResult, JsString, JsValue, js_string,
};

use super::{Interface, prototype, string};

pub(crate) fn type_error(message: impl Into<Cow<'static, str>>) -> JsError {
    JsNativeError::typ().with_message(message).into()
}

pub(crate) fn range_error(message: impl Into<Cow<'static, str>>) -> JsError {
    JsNativeError::range().with_message(message).into()
}

/// The kinds of `DOMException` that we throw. Each value is its legacy `code`.
#[derive(Debug, Clone, Copy)]
pub(crate) enum DomError {
    IndexSize = 1,
    HierarchyRequest = 3,
    InvalidCharacter = 5,
    NotFound = 8,
    NotSupported = 9,
    InvalidState = 11,
    Syntax = 12,
}

impl DomError {
    const ALL: [Self; 7] = [
        Self::IndexSize,
        Self::HierarchyRequest,
        Self::InvalidCharacter,
        Self::NotFound,
        Self::NotSupported,
        Self::InvalidState,
        Self::Syntax,
    ];

    /// An error that becomes a `DOMException` when it leaves the binding. Until then the kind
    /// rides along as its cause, so code can fail without boa's context at hand.
    pub(crate) fn with(self, message: impl Into<Cow<'static, str>>) -> JsError {
        let kind = JsError::from_opaque(string(&self.name()));
        JsNativeError::error().with_message(message).with_cause(kind).into()
    }

    fn name(self) -> String {
        format!("{self:?}Error")
    }
}

/// Turns an error from [`DomError::with`] into a `DOMException`, and leaves any other as it is.
pub(super) fn materialize(error: JsError, context: &mut Context) -> JsError {
    let dom_error = error.as_native().and_then(|native| {
        let name = native.cause()?.as_opaque()?.as_string()?;
        Some((native.message().to_owned(), name.to_std_string_lossy()))
    });
    let Some((message, name)) = dom_error else { return error };
    construct(context, Some(message), Some(name))
        .map_or_else(|error| error, |object| JsError::from_opaque(object.into()))
}

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    Interface::new("DOMException", context).constructor(construct).expose()?;
    let error = context.intrinsics().constructors().error().prototype();
    prototype("DOMException").map(|exception| exception.set_prototype(Some(error)));
    Ok(())
}

/// It starts as an ordinary `Error`, because only those record a stack.
fn construct(
    context: &mut Context,
    message: Option<String>,
    name: Option<String>,
) -> JsResult<JsObject> {
    let error = context.intrinsics().constructors().error().constructor();
    let exception = error.construct(&[string(&message.unwrap_or_default())], None, context)?;
    exception.set_prototype(prototype("DOMException"));
    let name = name.unwrap_or_else(|| "Error".into());
    let code =
        DomError::ALL.into_iter().find(|kind| kind.name() == name).map_or(0, |kind| kind as u32);
    let members: [(JsString, JsValue); 2] =
        [(js_string!("name"), string(&name)), (js_string!("code"), code.into())];
    for (key, value) in members {
        exception.insert_property(
            key,
            PropertyDescriptor::builder()
                .value(value)
                .writable(false)
                .enumerable(false)
                .configurable(true),
        );
    }
    Ok(exception)
}
