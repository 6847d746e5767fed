//! What the suite's server answers: files with their headers, templates and pipes.
//! It runs no Python handler, and has no TLS.
//!
//! <https://web-platform-tests.org/writing-tests/server-features.html>

use std::fs;
use std::path::Path;

use percent_encoding::percent_decode_str;
use url::{Position, Url};

use super::wrappers;

const HOST: &str = "web-platform.test";
const OTHER_SITE: &str = "not-web-platform.test";
const HTTP_PORTS: [u16; 2] = [8000, 8001];
/// Nothing is served on these.
const HTTPS_PORTS: [u16; 2] = [8443, 8444];

/// The suite leaves these files for each browser to fill in.
const VENDOR_FILES: [(&str, &str); 2] = [
    ("/resources/testharnessreport.js", include_str!("reporter.js")),
    // A test that asks for input then fails at once, instead of waiting for a person.
    ("/resources/testdriver-vendor.js", "test_driver_internal.in_automation = true;"),
];
const IDL_PARSER: (&str, &str) =
    ("/resources/WebIDLParser.js", "/resources/webidl2/lib/webidl2.js");

pub(crate) struct Response {
    pub(crate) status: u16,
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) body: Vec<u8>,
}

impl Response {
    pub(crate) fn empty(status: u16) -> Self {
        Self { status, headers: Vec::new(), body: Vec::new() }
    }

    fn set_header(&mut self, name: &str, value: &str) {
        self.headers.retain(|(other, _)| !other.eq_ignore_ascii_case(name.trim()));
        self.headers.push((name.trim().into(), value.trim().into()));
    }
}

/// A test with `.https.` in its name needs a secure context, which loopback gives it without TLS.
pub(super) fn url_of(test: &Path, server_port: u16) -> String {
    let test = test.to_string_lossy();
    match test.contains(".https.") {
        true => format!("http://127.0.0.1:{server_port}/{test}"),
        false => format!("http://{HOST}:{}/{test}", HTTP_PORTS[0]),
    }
}

pub(crate) fn is_of_suite(url: &Url) -> bool {
    let host = format!(".{}", url.domain().unwrap_or_default());
    [HOST, OTHER_SITE].iter().any(|site| host.ends_with(&format!(".{site}")))
        && url.port().is_some_and(|port| HTTP_PORTS.contains(&port))
}

pub(crate) fn respond(checkout: &Path, url: &Url) -> Response {
    let path = percent_decode_str(url.path()).decode_utf8_lossy();
    let read = |path: &str| fs::read(checkout.join(path.trim_start_matches('/'))).ok();
    let read_text = |path: &str| read(path).map(|it| String::from_utf8_lossy(&it).into_owned());
    if path.ends_with(".py") {
        return Response::empty(501);
    }
    if path.split('/').any(|part| part == "..") {
        return Response::empty(404);
    }

    // 1. Find the body, and the file that it comes from.
    let mut file = if path == IDL_PARSER.0 { IDL_PARSER.1.to_owned() } else { path.to_string() };
    let vendor_file = VENDOR_FILES.iter().find(|(name, _)| *name == path);
    let body = vendor_file.map(|(_, text)| text.as_bytes().to_vec()).or_else(|| read(&file));
    let body = body.or_else(|| {
        let (source, wrapper) = wrappers::source_of(&path)?;
        let text = wrapper.text(&path, &source, &read_text(&source)?);
        file = source;
        Some(text.into_bytes())
    });
    let Some(body) = body else { return Response::empty(404) };
    let mut response = Response { body, ..Response::empty(200) };

    // 2. Add the headers of its folder, and its own.
    response.set_header("Content-Type", media_type(&path));
    let folder = file.rsplit_once('/').map_or("", |(folder, _)| folder);
    for owner in [&format!("{folder}/__dir__"), &file] {
        let template = read_text(&format!("{owner}.sub.headers")).map(|it| substitute(&it, url));
        let lines = template.or_else(|| read_text(&format!("{owner}.headers"))).unwrap_or_default();
        for (name, value) in lines.lines().filter_map(|line| line.split_once(':')) {
            response.set_header(name, value);
        }
    }

    // 3. Run the pipes that its name and its query ask for.
    let pipes = query_value(url, "pipe").unwrap_or_default();
    for pipe in path.contains(".sub.").then_some("sub").into_iter().chain(pipes.split('|')) {
        run_pipe(pipe, url, &mut response);
    }
    response
}

/// <https://web-platform-tests.org/writing-tests/server-pipes.html>
fn run_pipe(pipe: &str, url: &Url, response: &mut Response) {
    let (name, arguments) = pipe.trim_end_matches(')').split_once('(').unwrap_or((pipe, ""));
    match (name, arguments.split_once(',')) {
        ("sub", _) => {
            response.body = substitute(&String::from_utf8_lossy(&response.body), url).into_bytes();
        }
        ("header", Some((name, value))) => response.set_header(name, value),
        ("status", _) => response.status = arguments.parse().unwrap_or(500),
        _ => {}
    }
}

/// Fills in each `{{variable}}` that we know.
fn substitute(template: &str, url: &Url) -> String {
    let mut parts = template.split("{{");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once("}}").and_then(|(name, rest)| Some((variable(name, url)?, rest))) {
            Some((value, rest)) => text.extend([&value, rest]),
            None => text.extend(["{{", part]),
        }
    }
    text
}

fn variable(name: &str, url: &Url) -> Option<String> {
    let host_in = |site: &str, subdomain: &str| {
        let host = format!("{subdomain}.{site}");
        url::Host::parse(host.trim_start_matches('.')).ok().map(|host| host.to_string())
    };
    let port =
        |ports: [u16; 2], index: &str| ports.get(index.parse::<usize>().ok()?).map(u16::to_string);
    match Vec::from_iter(name.split('[').map(|part| part.trim_end_matches(']')))[..] {
        ["host"] => host_in(HOST, ""),
        ["domains", subdomain] | ["hosts", "", subdomain] => host_in(HOST, subdomain),
        ["hosts", "alt", subdomain] => host_in(OTHER_SITE, subdomain),
        ["ports", "http", index] => port(HTTP_PORTS, index),
        ["ports", "https", index] => port(HTTPS_PORTS, index),
        ["location", "scheme"] => Some(url.scheme().into()),
        ["location", "server"] => Some(url[..Position::AfterPort].into()),
        ["location", "host"] => Some(url[Position::BeforeHost..Position::AfterPort].into()),
        ["location", "hostname"] => url.host_str().map(String::from),
        ["location", "port"] => url.port().map(|port| port.to_string()),
        ["location", "path"] => Some(url.path().into()),
        ["GET", key] => Some(query_value(url, key).unwrap_or_default()),
        _ => None,
    }
}

fn query_value(url: &Url, key: &str) -> Option<String> {
    url.query_pairs().find(|(name, _)| name == key).map(|(_, value)| value.into())
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next().unwrap_or_default() {
        "html" | "htm" => "text/html",
        "xhtml" | "xht" => "application/xhtml+xml",
        "xml" => "application/xml",
        "svg" => "image/svg+xml",
        "js" | "mjs" => "text/javascript",
        "json" => "application/json",
        "wasm" => "application/wasm",
        "css" => "text/css",
        "txt" | "md" => "text/plain",
        "png" => "image/png",
        "gif" => "image/gif",
        "jpg" | "jpeg" => "image/jpeg",
        "bmp" => "image/bmp",
        _ => "application/octet-stream",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_is_filled_in_and_gets_its_headers() {
        let checkout = tempfile::tempdir().unwrap();
        let template = "{{domains[www]}}:{{ports[http][1]}} {{GET[a]}} {{unknown}}";
        fs::write(checkout.path().join("a.sub.js"), template).unwrap();
        fs::write(checkout.path().join("a.sub.js.headers"), "content-type: text/plain\n").unwrap();
        let url = url_of(Path::new("a.sub.js?a=1&pipe=status(201)|header(A,b)"), 0);
        let response = respond(checkout.path(), &url.parse().unwrap());
        assert_eq!(response.body, b"www.web-platform.test:8001 1 {{unknown}}");
        let headers = [("content-type", "text/plain"), ("A", "b")];
        assert_eq!(response.headers, headers.map(|(name, value)| (name.into(), value.into())));
        assert_eq!(response.status, 201);
    }
}
