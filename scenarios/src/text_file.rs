//! Text files as people really save them.

use std::io::Read;
use std::path::Path;

use browserlab_session::PageError;
use flate2::read::MultiGzDecoder;

use crate::Error;

/// Chromium's own trace viewer gives up well before this.
const MAX_BYTES: u64 = 2 << 30;

/// The text of `file`, whatever its encoding and line ends. It may be gzipped, as DevTools saves it.
pub fn read_text(file: &Path) -> Result<String, Error> {
    let unreadable = |error| Error::bad_input(PageError::unreadable(file, &error));
    let read_all = |reader: &mut dyn Read| {
        let mut bytes = Vec::new();
        match reader.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 {
            0..=MAX_BYTES => Ok(bytes),
            _ => Err(std::io::Error::other("it is over the limit of 2 GiB")),
        }
    };
    let mut bytes =
        std::fs::File::open(file).and_then(|mut file| read_all(&mut file)).map_err(unreadable)?;
    if bytes.starts_with(&[0x1f, 0x8b]) {
        bytes = read_all(&mut MultiGzDecoder::new(&bytes[..])).map_err(unreadable)?;
    }
    // A byte order mark wins. Without one, what is not UTF-8 was saved by an old Windows editor.
    let is_utf8 = str::from_utf8(&bytes).is_ok();
    let encoding = if is_utf8 { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    let text = encoding.decode(&bytes).0;
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into()
    })
}
