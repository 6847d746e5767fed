//! Text files as people really save them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use browserlab_session::PageError;
use browserlab_trace::{SavedTrace, read_chrome_json};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::Error;

/// Chromium's own trace viewer gives up well before this.
const MAX_BYTES: u64 = 2 << 30;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// The text of `file`, in UTF-8 or as its byte order mark says, whatever its line ends.
pub fn read_text(file: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    open(file)
        .and_then(|mut content| content.read_to_end(&mut bytes))
        .map_err(|error| unreadable(file, &error))?;
    let (text, _, has_bad_bytes) = encoding_rs::UTF_8.decode(&bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if has_bad_bytes {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let line = before.split('\n').count();
        let cause = format!("line {line} is not valid text. Save the file as UTF-8");
        return Err(Error::bad_input(format!("cannot read {}: {cause}", file.display())));
    }
    Ok(text)
}

/// The same as a stream of UTF-8, with U+FFFD for each bad byte: programs cut a trace's names in mid-character.
pub fn open_text(file: &Path) -> Result<impl Read, Error> {
    let content = open(file).map_err(|error| unreadable(file, &error))?;
    Ok(DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build(content))
}

/// The trace in `file`.
pub fn read_trace(file: &Path) -> Result<SavedTrace, Error> {
    read_chrome_json(open_text(file)?).map_err(|error| {
        let cause = if error.is_io() { "" } else { "it is no trace in Chrome's JSON format: " };
        Error::bad_input(format!("cannot read {}: {cause}{error}", file.display()))
    })
}

fn unreadable(file: &Path, error: &io::Error) -> Error {
    Error::bad_input(PageError::unreadable(file, error))
}

/// Its bytes. It may be gzipped, as DevTools saves it.
fn open(file: &Path) -> io::Result<Limited> {
    let mut content = BufReader::new(File::open(file)?);
    if content.get_ref().metadata()?.len() > MAX_BYTES {
        return Err(too_large());
    }
    let is_packed = content.fill_buf()?.starts_with(&GZIP_MAGIC);
    let content: Box<dyn Read> =
        if is_packed { Box::new(MultiGzDecoder::new(content)) } else { Box::new(content) };
    Ok(Limited(content.take(MAX_BYTES + 1)))
}

/// It fails at the limit, where a plain `Take` would seem to have ended.
struct Limited(io::Take<Box<dyn Read>>);

impl Read for Limited {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match self.0.read(out) {
            // That of a packed file which is cut short must not pass for the end of its text.
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                Err(io::Error::other("it is cut short"))
            }
            _ if self.0.limit() == 0 => Err(too_large()),
            result => result,
        }
    }
}

fn too_large() -> io::Error {
    io::Error::other("it is over the limit of 2 GiB")
}
