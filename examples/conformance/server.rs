//! Stands in for a suite's own server. It listens on loopback, as the browser's proxy.
//!
//! So the suite's host names and ports need not exist, and a request for any other host is refused
//! here. A proxy's tunnel turns into a connection to this same server, which is why it speaks HTTP itself.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};

use url::Url;

use crate::wpt::site::{self, Response};

/// Answers each request with `respond` until the program ends, and returns the port.
pub(crate) fn start(
    respond: impl Fn(&Url) -> Response + Clone + Send + 'static,
) -> Result<u16, String> {
    let failure = |error| format!("no server: {error}");
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(failure)?;
    let port = listener.local_addr().map_err(failure)?.port();
    std::thread::spawn(move || {
        for connection in listener.incoming().flatten() {
            let respond = respond.clone();
            std::thread::spawn(move || serve(&connection, respond, port));
        }
    });
    Ok(port)
}

struct Request {
    method: String,
    /// `None` if it is for a host or a port that is not ours.
    url: Option<Url>,
}

fn serve(
    mut connection: &TcpStream,
    respond: impl Fn(&Url) -> Response,
    port: u16,
) -> io::Result<()> {
    connection.set_nodelay(true)?;
    let mut reader = BufReader::new(connection);
    while let Some(Request { method, url }) = read_request(&mut reader, port)? {
        let Response { status, headers, mut body } = match url {
            None => Response::empty(403),
            Some(_) if method == "CONNECT" => {
                connection.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
                continue;
            }
            Some(url) => respond(&url),
        };
        let reason = if status == 200 { "OK" } else { "Other" };
        let mut head = format!("HTTP/1.1 {status} {reason}\r\nContent-Length: {}\r\n", body.len());
        head.extend(headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
        if method == "HEAD" {
            body.clear();
        }
        connection.write_all(&[head.as_bytes(), b"\r\n", &body].concat())?;
    }
    Ok(())
}

/// `None` once the browser has closed the connection. A request's body is dropped.
fn read_request(reader: &mut impl BufRead, port: u16) -> io::Result<Option<Request>> {
    let lines = reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let lines = Vec::from_iter(lines);
    let header = |wanted: &str| {
        let mut headers = lines.iter().filter_map(|line| line.split_once(':'));
        headers.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.trim())
    };
    let words = Vec::from_iter(lines.first().into_iter().flat_map(|line| line.split(' ')));
    let [method, target, _] = words[..] else { return Ok(None) };
    let length = header("Content-Length").and_then(|length| length.parse().ok()).unwrap_or(0);
    io::copy(&mut reader.take(length), &mut io::sink())?;

    let url = match (method, target.starts_with('/')) {
        ("CONNECT", _) => format!("http://{target}/"),
        (_, true) => format!("http://{}{target}", header("Host").unwrap_or_default()),
        (_, false) => target.into(),
    };
    let is_ours = |url: &Url| {
        site::is_of_suite(url) || (url.host_str() == Some("127.0.0.1") && url.port() == Some(port))
    };
    Ok(Some(Request { method: method.into(), url: Url::parse(&url).ok().filter(is_ours) }))
}
