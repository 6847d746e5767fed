//! `atob` and `btoa`: <https://html.spec.whatwg.org/#atob>

use base64::prelude::{BASE64_STANDARD, Engine};
use boa_engine::{Context, JsResult};

use crate::webidl::{DomError, Namespace};

pub(super) fn install(context: &mut Context) {
    Namespace::global(context).function("atob", atob).function("btoa", btoa);
}

fn atob(_: &mut Context, text: String) -> JsResult<String> {
    let bytes = data_url::forgiving_base64::decode_to_vec(text.as_bytes())
        .map_err(|_| DomError::InvalidCharacter.with("the text is not base64"))?;
    Ok(bytes.into_iter().map(char::from).collect())
}

fn btoa(_: &mut Context, text: String) -> JsResult<String> {
    let bytes: Vec<u8> =
        text.chars().map(u8::try_from).collect::<Result<_, _>>().map_err(|_| {
            DomError::InvalidCharacter.with("the text has a character above U+00FF")
        })?;
    Ok(BASE64_STANDARD.encode(bytes))
}
