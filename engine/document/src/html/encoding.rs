//! From bytes to text: <https://html.spec.whatwg.org/#determining-the-character-encoding>

pub use encoding_rs::Encoding;
use encoding_rs::{UTF_8, WINDOWS_1252, X_USER_DEFINED};

/// How far into a page a `<meta>` may declare its encoding.
const PRESCAN_BYTES: usize = 1024;

/// Decodes a page by its byte order mark or its `<meta>`, and says which encoding that was.
/// With neither, it is UTF-8 if it is valid as such, and windows-1252 if not.
pub fn decode_html(bytes: &[u8]) -> (String, &'static Encoding) {
    let guess = || if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    let (text, encoding, _) = declared_encoding(bytes).unwrap_or_else(guess).decode(bytes);
    (text.into_owned(), encoding)
}

/// Decodes a script or a style sheet by its byte order mark, or else as the page was.
pub fn decode_text(bytes: &[u8], page_encoding: &'static Encoding) -> String {
    // A page in UTF-16 does not make the plain files beside it UTF-16.
    page_encoding.output_encoding().decode(bytes).0.into_owned()
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let start =
        WINDOWS_1252.decode_without_bom_handling(&bytes[..bytes.len().min(PRESCAN_BYTES)]).0;
    let declared = super::parser::encoding_labels(&start)
        .into_iter()
        .find_map(|label| Encoding::for_label(label.as_bytes()))?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Some(if declared == X_USER_DEFINED { WINDOWS_1252 } else { declared.output_encoding() })
}
