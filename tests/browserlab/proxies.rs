//! Proxies, as mocks on loopback that answer for the host themselves.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use crate::support::Folder;

/// No name server knows this name, and none is asked: the proxy is.
const HOST: &str = "page.invalid";

/// The first line of a request's head.
fn read_head(stream: &TcpStream) -> String {
    let lines = BufReader::new(stream).lines().map(Result::unwrap);
    Vec::from_iter(lines.take_while(|line| !line.is_empty())).remove(0)
}

/// Runs a page of `HOST` with `variable` set to a proxy. That does `greet`, which gives the target
/// that it was asked for, and the page logs it.
fn target_through(variable: &str, scheme: &str, greet: fn(&mut TcpStream) -> String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy = format!("{scheme}://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut stream = listener.accept().unwrap().0;
        let page = format!("<script>console.log('{}')</script>", greet(&mut stream));
        read_head(&stream);
        let head =
            format!("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: {}", page.len());
        write!(stream, "{head}\r\n\r\n{page}").unwrap();
    });
    let folder = Folder::with(&[]);
    let mut command = folder.command(&format!("run http://{HOST}/"));
    let output = command.env_clear().env(variable, proxy).output().unwrap();
    crate::support::Finished::from(output).expect(0, "").stdout
}

#[test]
fn an_http_proxy_is_asked_for_a_tunnel() {
    let target = target_through("http_proxy", "http", |stream| {
        let request = read_head(stream);
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        request
    });
    assert_eq!(target, format!("CONNECT {HOST}:80 HTTP/1.1\n"));
}

#[test]
fn a_socks_proxy_is_used_and_looks_the_host_up() {
    fn take(stream: &mut TcpStream, count: u8) -> Vec<u8> {
        let mut bytes = vec![0; count.into()];
        stream.read_exact(&mut bytes).unwrap();
        bytes
    }
    let target = target_through("ALL_PROXY", "socks5", |stream| {
        let methods = take(stream, 2)[1];
        take(stream, methods);
        stream.write_all(&[5, 0]).unwrap();
        let length = take(stream, 5)[4];
        let (host, port) = (take(stream, length), take(stream, 2)[1]);
        stream.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
        format!("{}:{port}", String::from_utf8(host).unwrap())
    });
    assert_eq!(target, format!("{HOST}:80\n"));
}
