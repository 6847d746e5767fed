//! Text files as people really save them.

use std::io::Read;
use std::path::Path;

use browserlab_session::PageError;
use flate2::read::MultiGzDecoder;

use crate::Error;

/// Chromium's own trace viewer gives up well before this.
const MAX_BYTES: u64 = 2 << 30;

/// The text of `file`, in UTF-8 or as its byte order mark says, whatever its line ends.
pub fn read_text(file: &Path) -> Result<String, Error> {
    let (text, has_bad_bytes) = decode(file)?;
    if has_bad_bytes {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let line = before.split('\n').count();
        let cause = format!("line {line} is not valid text. Save the file as UTF-8");
        return Err(Error::bad_input(format!("cannot read {}: {cause}", file.display())));
    }
    Ok(text)
}

/// The same, with U+FFFD for each bad byte: programs cut a trace's names in mid-character.
pub fn read_trace_text(file: &Path) -> Result<String, Error> {
    decode(file).map(|(text, _)| text)
}

/// The text, and whether it had bad bytes. It may be gzipped, as DevTools saves it.
fn decode(file: &Path) -> Result<(String, bool), Error> {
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
    let (text, _, has_bad_bytes) = encoding_rs::UTF_8.decode(&bytes);
    let text = if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into()
    };
    Ok((text, has_bad_bytes))
}
