//! A render server on loopback, and a client that speaks the wire format by hand.

#![allow(dead_code, reason = "the tests and the benchmark each use a part")]

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use browserlab_session::Page;
use serde_json::Value;
use tungstenite::{Message, WebSocket};

/// No test waits this long unless it has failed.
const PATIENCE: Duration = Duration::from_secs(120);
pub(crate) const HELLO: [u8; 6] = [1, 0, 0b1101, 255, 255, 255];
pub(crate) const SHOWN: [u8; 2] = [1, 2];

pub(crate) fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "never: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The status and the body.
pub(crate) fn request(
    method: &str,
    url: &str,
    headers: &[(&str, &str)],
    body: &[u8],
) -> Option<(u16, String)> {
    let head = ureq::http::Request::builder().method(method).uri(url);
    let head = headers.iter().fold(head, |head, &(name, value)| head.header(name, value));
    let agent =
        ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().new_agent();
    let mut response = agent.run(head.body(body).unwrap()).ok()?;
    Some((response.status().as_u16(), response.body_mut().read_to_string().ok()?))
}

pub(crate) struct Served {
    pub(crate) process: Child,
    pub(crate) address: String,
}

impl Served {
    pub(crate) fn start(flags: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_browserlab"));
        command.args(["serve", "--listen", "127.0.0.1:0"]).args(flags.split_whitespace());
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next();
        let address = line
            .expect("the server needs a graphics adapter")
            .unwrap()
            .split('/')
            .nth(2)
            .unwrap()
            .into();
        Self { process, address }
    }

    pub(crate) fn get(&self, path: &str, headers: &[(&str, &str)]) -> (u16, String) {
        request("GET", &format!("http://{}{path}", self.address), headers, &[]).unwrap()
    }

    pub(crate) fn post(&self, path: &str, body: &[u8]) -> (u16, String) {
        request("POST", &format!("http://{}{path}", self.address), &[], body).unwrap()
    }

    pub(crate) fn metric(&self, name: &str) -> f64 {
        let (text, prefix) = (self.get("/metrics", &[]).1, format!("browserlab_{name} "));
        text.lines().find_map(|line| line.strip_prefix(&prefix)).unwrap().parse().unwrap()
    }

    /// Its renderers and GPU processes. Only Linux tells.
    pub(crate) fn children(&self) -> Vec<u32> {
        let threads =
            std::fs::read_dir(format!("/proc/{}/task", self.process.id())).unwrap().flatten();
        let lists = threads
            .filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok());
        String::from_iter(lists).split_whitespace().map(|pid| pid.parse().unwrap()).collect()
    }

    /// `page` with the client and the model among its files.
    pub(crate) fn equip(&self, page: Page) -> Page {
        let add = |page: Page, name| {
            page.with_file(name, self.get(&format!("/{name}"), &[]).1.as_bytes())
        };
        ["remote-webgl.js", "model.js"].into_iter().fold(page, add)
    }

    pub(crate) fn socket(&self, path: &str) -> tungstenite::Result<WebSocket<TcpStream>> {
        let stream = TcpStream::connect(&self.address)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_nodelay(true)?;
        match tungstenite::client(format!("ws://{}{path}", self.address), stream) {
            Ok((socket, _)) => Ok(socket),
            Err(tungstenite::HandshakeError::Failure(error)) => Err(error),
            Err(_) => panic!("the handshake has timed out"),
        }
    }

    /// A client that has not said hello.
    pub(crate) fn connect(&self) -> Client {
        let mut control = self.socket("/control").unwrap();
        let name = notice(&mut control, "welcome")["client"].as_str().unwrap().to_owned();
        Client { control, pictures: self.socket(&format!("/pictures?client={name}")).unwrap() }
    }

    pub(crate) fn greet(&self) -> Client {
        let mut client = self.connect();
        client.send(&HELLO);
        client
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

fn notice(control: &mut WebSocket<TcpStream>, kind: &str) -> Value {
    loop {
        let notice: Value = serde_json::from_slice(&control.read().unwrap().into_data()).unwrap();
        if notice["type"] == kind {
            return notice;
        }
        assert_ne!(notice["type"], "closed", "{notice}");
    }
}

pub(crate) struct Client {
    pub(crate) control: WebSocket<TcpStream>,
    pictures: WebSocket<TcpStream>,
}

pub(crate) struct Picture {
    /// 0 for a PNG.
    pub(crate) quality: u8,
    pub(crate) frame: u32,
    pub(crate) file: Vec<u8>,
}

impl Client {
    pub(crate) fn send(&mut self, bytes: &[u8]) {
        self.control.send(Message::binary(bytes.to_vec())).unwrap();
    }

    pub(crate) fn notice(&mut self, kind: &str) -> Value {
        notice(&mut self.control, kind)
    }

    pub(crate) fn last_words(&mut self) -> String {
        self.notice("closed")["reason"].as_str().unwrap().into()
    }

    /// It does not say that it has shown it.
    pub(crate) fn picture(&mut self) -> Picture {
        let bytes = self.pictures.read().unwrap().into_data();
        let frame = u32::from_le_bytes(bytes[2..6].try_into().unwrap());
        Picture { quality: bytes[1], frame, file: bytes[22..].into() }
    }

    /// Draws `frame`, and shows every picture up to its own.
    pub(crate) fn draw(&mut self, frame: u32) {
        self.send(&cleared(frame, 0.5));
        while {
            let shown = self.picture().frame;
            self.send(&SHOWN);
            shown
        } != frame
        {}
    }
}

pub(crate) fn block(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_le_bytes()[..], bytes].concat()
}

pub(crate) fn numbers(values: &[f64]) -> Vec<Vec<u8>> {
    values.iter().map(|value| [&[3][..], &value.to_le_bytes()].concat()).collect()
}

pub(crate) fn object(id: u32) -> Vec<u8> {
    [&[4][..], &id.to_le_bytes()].concat()
}

/// A method, the id for its result, and its arguments.
pub(crate) type Call<'a> = (&'a str, u32, Vec<Vec<u8>>);

pub(crate) fn batch(frame: u32, side: u32, calls: &[Call]) -> Vec<u8> {
    let mut bytes = vec![1, 1];
    bytes.extend([frame, side, side].map(u32::to_le_bytes).concat());
    bytes.push(calls.len() as u8);
    bytes.extend(calls.iter().flat_map(|call| block(call.0.as_bytes())));
    for (index, (_, result, arguments)) in (0..).zip(calls) {
        bytes.extend(
            [&[index][..], &result.to_le_bytes(), &[arguments.len() as u8], &arguments.concat()]
                .concat(),
        );
    }
    bytes
}

/// A frame of 16 px square in one shade of red.
pub(crate) fn cleared(frame: u32, red: f64) -> Vec<u8> {
    batch(
        frame,
        16,
        &[("clearColor", 0, numbers(&[red, 0.0, 0.0, 1.0])), ("clear", 0, numbers(&[16384.0]))],
    )
}

/// Those that `tests/pages/remote.html` has logged.
pub(crate) fn pictures_in(console: &[String]) -> Vec<Vec<u8>> {
    let lines = console.iter().filter_map(|line| line.strip_prefix("PICTURE "));
    lines.map(|line| line.split(' ').map(|byte| byte.parse().unwrap()).collect()).collect()
}
