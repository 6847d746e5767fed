//! Unpacks a body by its `Content-Encoding`: <https://fetch.spec.whatwg.org/#handle-content-codings>

use std::io::{self, Read};

use brotli_decompressor::Decompressor;
use flate2::read::{DeflateDecoder, GzDecoder, ZlibDecoder};

/// What `Accept-Encoding` offers.
pub(super) const ACCEPTED: &str = "gzip, deflate, br";
/// Before and after each unpacking, so that a small file cannot unfold without end.
const MAX_BODY_BYTES: u64 = 128 << 20;
const MAX_CODINGS: usize = 4;
const BROTLI_BUFFER_BYTES: usize = 32 << 10;

/// All of a body, unless it is over the limit.
pub(super) fn read_body(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match reader.take(MAX_BODY_BYTES + 1).read_to_end(&mut bytes)? as u64 {
        0..=MAX_BODY_BYTES => Ok(bytes),
        _ => Err(io::Error::other(format!("it is over the limit of {} MiB", MAX_BODY_BYTES >> 20))),
    }
}

/// `codings` are in the order in which the server applied them. One that is unknown changes nothing.
pub(super) fn unpack(mut body: Vec<u8>, codings: &[&str]) -> Result<Vec<u8>, String> {
    if codings.len() > MAX_CODINGS {
        return Err(format!("it is packed more than {MAX_CODINGS} times"));
    }
    for coding in codings.iter().rev() {
        let packed = &body[..];
        let unpacked = match &*coding.to_ascii_lowercase() {
            _ if packed.is_empty() => break,
            "gzip" | "x-gzip" => read_body(GzDecoder::new(packed)),
            "deflate" if has_zlib_header(packed) => read_body(ZlibDecoder::new(packed)),
            // Some servers leave that header out, and browsers take their answers.
            "deflate" => read_body(DeflateDecoder::new(packed)),
            "br" => read_body(Decompressor::new(packed, BROTLI_BUFFER_BYTES)),
            _ => continue,
        };
        body = unpacked.map_err(|error| format!("its {coding} cannot be unpacked: {error}"))?;
    }
    Ok(body)
}

/// The method is 8, and the two bytes check each other: <https://www.rfc-editor.org/rfc/rfc1950#section-2.2>
fn has_zlib_header(bytes: &[u8]) -> bool {
    bytes
        .first_chunk()
        .is_some_and(|&two| two[0] & 0xf == 8 && u16::from_be_bytes(two).is_multiple_of(31))
}
