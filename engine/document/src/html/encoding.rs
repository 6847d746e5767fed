//! From bytes to text: <https://html.spec.whatwg.org/#determining-the-character-encoding>

pub use encoding_rs::Encoding;
use encoding_rs::{UTF_8, WINDOWS_1252, X_USER_DEFINED};

/// How far into a page a `<meta>` should declare its encoding.
const PRESCAN_BYTES: usize = 1024;
/// The standard starts over when the parser meets a later one. We look this far before starting.
const LATE_BYTES: usize = 64 << 10;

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
    let start = |length: usize| &bytes[..bytes.len().min(length)];
    let in_start = |length| {
        let text = WINDOWS_1252.decode_without_bom_handling(start(length)).0;
        let labels = super::parser::encoding_labels(&text);
        labels.into_iter().find_map(|label| Encoding::for_label(label.as_bytes()))
    };
    let may_come_late =
        || start(LATE_BYTES).windows(7).any(|word| word.eq_ignore_ascii_case(b"charset"));
    let declared =
        in_start(PRESCAN_BYTES).or_else(|| may_come_late().then(|| in_start(LATE_BYTES))?)?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Some(if declared == X_USER_DEFINED { WINDOWS_1252 } else { declared.output_encoding() })
}
