//! `atob` and `btoa`: <https://html.spec.whatwg.org/#atob>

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
    Ok(encode_base64(&bytes))
}

pub(crate) fn encode_base64(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let encode = |group: &[u8]| {
        let bits = (0..3).fold(0, |bits, at| bits << 8 | usize::from(*group.get(at).unwrap_or(&0)));
        [0, 1, 2, 3]
            .map(|at| if at <= group.len() { DIGITS[bits >> (18 - 6 * at) & 63] } else { b'=' })
    };
    bytes.chunks(3).flat_map(encode).map(char::from).collect()
}
