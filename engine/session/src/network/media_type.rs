//! The `Content-Type` that a local file is served with.

/// By its extension, as a static web server would.
pub(crate) fn of_file(path: &str) -> &'static str {
    let extension = path.rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase();
    match extension.as_str() {
        "html" | "htm" => "text/html",
        "xhtml" | "xht" => "application/xhtml+xml",
        "css" => "text/css",
        "js" | "mjs" => "text/javascript",
        "json" => "application/json",
        "txt" => "text/plain",
        "csv" => "text/csv",
        "xml" => "text/xml",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        "bmp" => "image/bmp",
        "ico" => "image/x-icon",
        "ttf" => "font/ttf",
        "otf" => "font/otf",
        "woff" => "font/woff",
        "woff2" => "font/woff2",
        "wasm" => "application/wasm",
        _ => "application/octet-stream",
    }
}

/// Whether the file at `path`, whose first bytes are `start`, can be taken for a page.
pub(crate) fn is_html(path: &str, start: &[u8]) -> bool {
    /// Those of PNG, JPEG, GIF, WebP, PDF, ZIP and gzip.
    const SIGNATURES: [&[u8]; 7] =
        [b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF", b"%PDF-", b"PK\x03\x04", b"\x1f\x8b"];
    match of_file(path) {
        "text/html" | "application/xhtml+xml" => {
            !SIGNATURES.iter().any(|signature| start.starts_with(signature))
        }
        // A page may be saved under any name, such as `index.php`. It then has to begin with a tag.
        "application/octet-stream" | "text/plain" => {
            encoding_rs::UTF_8.decode(start).0.trim_start().starts_with('<')
        }
        _ => false,
    }
}
