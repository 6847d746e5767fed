//! The render server: its pictures, its quotas, and whom it lets in.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;

use browserlab_protocol::message::Output;
use browserlab_raster::decode_image;
use browserlab_session::{LocalServer, Options, Page, Session, Update};

use crate::remote::{
    HELLO, SHOWN, Served, batch, block, cleared, numbers, object, pictures_in, wait_until,
};
use crate::support::{BINARY, Folder, repository, run_page, run_script, script_page};

#[derive(Debug)]
struct At(SocketAddr);

impl LocalServer for At {
    fn address(&self) -> SocketAddr {
        self.0
    }
}

fn client_of(server: &Served, page: Page) -> Page {
    server.equip(page).with_server(Arc::new(At(server.address.parse().unwrap())))
}

/// A page that draws a frame remotely, and logs each event.
fn watcher(server: &Served, options: &str) -> Page {
    let html = format!(
        "<script src=remote-webgl.js></script><canvas></canvas><script>
        const canvas = document.querySelector('canvas');
        const gl = canvas.getRemoteContext({{ url: new URLSearchParams(location.search).get('server'), {options} }});
        gl.clear(gl.COLOR_BUFFER_BIT);
        canvas.addEventListener('remoteframe', () => console.log('frame'));
        canvas.addEventListener('webglcontextlost', (event) => console.log('lost', gl.isContextLost(), event.statusMessage));
        </script>"
    );
    client_of(server, Page::from_memory("watcher.html", html.as_bytes()))
}

#[test]
fn both_transports_give_the_pictures_and_answers_of_the_engines_own_webgl() {
    let (server, page) =
        (Served::start(""), Page::open(&repository("tests/pages/remote.html"), None).unwrap());
    let local = pictures_in(&run_page(&server.equip(page.clone()), &[]).console);
    assert_eq!(local.len(), 2);
    for query in [vec![], vec![("transport", "polling".into())]] {
        let ran = run_page(&client_of(&server, page.clone().with_query(query)), &[]);
        assert_eq!(ran.console.last().unwrap(), "DONE");
        assert!(pictures_in(&ran.console) == local);
    }
    wait_until("every client has left", || server.metric("clients") == 0.0);
}

#[test]
fn one_picture_is_in_flight_and_one_png_follows_at_rest() {
    let server = Served::start("");
    let (mut slow, mut quick) = (server.greet(), server.greet());
    slow.send(&cleared(1, 0.0));
    assert_eq!(slow.picture().frame, 1);
    (2..=9).for_each(|frame| slow.send(&cleared(frame, f64::from(frame) / 255.0)));
    (1..=5).for_each(|frame| quick.draw(frame));
    drop(quick);

    slow.send(&SHOWN);
    let lossy = slow.picture();
    assert!(lossy.frame == 9 && lossy.quality >= 20 && lossy.file.starts_with(&[0xff, 0xd8]));
    slow.send(&SHOWN);
    let lossless = slow.picture();
    assert_eq!((lossless.frame, lossless.quality), (9, 0));
    assert_eq!(decode_image(&lossless.file).unwrap().bytes(), [9, 0, 0, 255].repeat(256));
    assert_eq!(server.metric("pictures_total{format=\"jpeg\"}"), 7.0);
}

#[test]
fn a_malformed_message_ends_only_its_sender() {
    let server = Served::start("");
    let (mut bystander, whole) = (server.greet(), cleared(1, 1.0));
    for (message, cause) in [
        (&[][..], "cut short"),
        (&[2, 0], "version 2"),
        (&[1, 99], "no such kind"),
        (&HELLO, "second hello"),
        (&SHOWN, "no picture was in flight"),
        (&whole[..whole.len() - 1], "cut short"),
        (&batch(0, 1, &[("eval", 0, vec![])]), "no method `eval`"),
        (&batch(0, 1, &[("fenceSync", 0, vec![])]), "has only WebGL 1"),
        (&batch(0, 1, &[("canvas", 0, vec![])]), "no method `canvas`"),
        (&[&[1, 3][..], &block(b"text")].concat(), "in no room"),
    ] {
        let mut client = server.greet();
        client.send(message);
        let reason = client.last_words();
        assert!(reason.contains(cause), "{reason}");
    }
    bystander.draw(1);
    assert_eq!(server.metric("expelled_total"), 10.0);
}

#[test]
fn a_wrong_call_is_only_an_error_of_its_context() {
    let server = Served::start("");
    let mut client = server.greet();
    client.send(&batch(0, 1, &[("compileShader", 0, vec![]), ("useProgram", 0, vec![object(7)])]));
    assert!(client.notice("warning")["text"].as_str().unwrap().contains("needs 1 argument"));
    assert_eq!(client.notice("report")["errors"][0], 0x502);
    client.draw(1);
}

#[test]
fn each_quota_is_named_when_it_is_passed() {
    let server =
        Served::start("--max-side 100 --max-memory-mib 600 --max-message-mib 1 --max-rate-mib 1");
    let mut client = server.greet();
    client.send(&batch(1, 101, &[]));
    assert!(client.last_words().contains("101x101 is over the quota of 100 px"));

    let texture = |id: u32| {
        let size = numbers(&[3553.0, 0.0, 6408.0, 8192.0, 8192.0, 0.0, 6408.0, 5121.0]);
        let bound = [numbers(&[3553.0]), vec![object(id)]].concat();
        [
            ("createTexture", id, vec![]),
            ("bindTexture", 0, bound),
            ("texImage2D", 0, [size, vec![vec![0]]].concat()),
        ]
    };
    let mut client = server.greet();
    client.send(&batch(0, 1, &[1, 2, 3].map(texture).concat()));
    assert!(client.last_words().contains("quota of 600 MiB of memory"));

    let mut client = server.greet();
    let _ = client.control.send(vec![0; (1 << 20) + 1].into());
    wait_until("the long message has ended its sender", || server.metric("expelled_total") == 3.0);

    let mut client = server.greet();
    let megabyte = batch(0, 1, &[("flush", 0, vec![[vec![6], block(&[0; 1_000_000])].concat()])]);
    (0..3).for_each(|_| client.send(&megabyte));
    client.draw(1);
    assert!(server.metric("throttled_total") >= 1.0);
}

#[test]
fn a_polling_body_is_read_only_from_a_known_client_and_one_at_a_time() {
    let server = Served::start("");
    // With `Expect`, the server's first line tells whether it has begun to read the body.
    let begin = |client: &str| {
        let mut stream = TcpStream::connect(&server.address).unwrap();
        let head =
            format!("POST /poll/control?client={client} HTTP/1.1\r\nHost: {}", server.address);
        write!(stream, "{head}\r\nExpect: 100-continue\r\nContent-Length: {}\r\n\r\n", 60 << 20)
            .unwrap();
        let mut status = [0; 12];
        stream.read_exact(&mut status).unwrap();
        (String::from_utf8_lossy(&status[9..]).into_owned(), stream)
    };
    assert_eq!(begin("nobody").0, "404");
    let welcome: serde_json::Value =
        serde_json::from_str(&server.post("/poll/connect", &[]).1).unwrap();
    let client = welcome[0]["client"].as_str().unwrap();
    let unfinished = begin(client);
    assert_eq!([&unfinished.0, &begin(client).0], ["100", "409"]);
}

#[test]
fn a_full_server_says_so_until_a_client_vanishes_and_takes_its_processes_along() {
    let server = Served::start("--max-clients 1");
    let mut first = server.greet();
    first.draw(1);
    assert_eq!(server.get("/health", &[]), (200, "full\n".into()));
    assert!(server.socket("/control").unwrap_err().to_string().contains("503"));
    let refused = run_page(&watcher(&server, ""), &[]).console;
    assert!(refused.last().unwrap().starts_with("lost true the server is full"), "{refused:?}");

    if cfg!(target_os = "linux") {
        assert_eq!(server.children().len(), 2);
        drop(first);
        wait_until("its processes are gone", || server.children().is_empty());
    } else {
        drop(first);
    }
    wait_until("its seat is free", || server.get("/health", &[]).1 == "ok\n");
    server.greet().draw(1);
}

#[test]
fn a_client_whose_server_vanishes_loses_its_context() {
    for transport in ["websocket", "polling"] {
        let mut server = Served::start("");
        let (page, mut last) =
            (watcher(&server, &format!("transport: '{transport}'")), String::new());
        let mut options = Options::default();
        (options.wait_for, options.timeout) = (vec!["lost".into()], options.timeout * 5);
        let observe = |update: &Update| {
            if let Update::Output(Output::Console(line)) = update {
                let _ = server.process.kill();
                last.clone_from(line);
            }
        };
        assert!(Session::new(BINARY).run(&page, &options, observe).unwrap().outcome.is_ok());
        assert!(last.starts_with("lost true"), "{last}");
    }
}

#[test]
fn origins_hosts_and_tokens_are_checked() {
    let server = Served::start("--token s3cret --allow-origin https://lab.example");
    let status = |path: &str, header| server.get(path, &[header]).0;
    let (stranger, rebound) = (("Origin", "https://other.example"), ("Host", "other.example"));
    for path in ["/metrics", "/control", "/pictures", "/poll/news"] {
        assert_eq!(status(path, ("Origin", "http://localhost:3000")), 401, "{path}");
        let with_token = format!("{path}?token=s3cret");
        assert_eq!(
            [stranger, rebound].map(|header| status(&with_token, header)),
            [403; 2],
            "{path}"
        );
    }
    assert_eq!(["/poll/connect", "/poll/control"].map(|path| server.post(path, &[]).0), [401; 2]);
    assert_eq!(status("/metrics", ("Authorization", "Bearer s3cret")), 200);
    assert_eq!(status("/metrics?token=s3cret", ("Origin", "https://lab.example")), 200);
    assert_eq!(
        [status("/remote-webgl.js", stranger), status("/", rebound), status("/health", rebound)],
        [200, 403, 200]
    );
    assert!(server.socket("/control?token=s3cret").is_ok());

    let refused = run_page(&watcher(&server, "token: 'guess'"), &[]).console;
    assert_eq!(refused.last().unwrap(), "lost true the token is missing or wrong");
}

#[test]
fn bad_flags_are_explained() {
    let (folder, server) = (Folder::with(&[]), Served::start(""));
    folder.run("serve --listen 8790").expect(2, "such as 127.0.0.1:8790");
    folder.run("serve --listen 127.0.0.1:0 --allow-origin lab.example").expect(2, "is no origin");
    folder.run(&format!("serve --listen {}", server.address)).expect(2, "cannot listen on");
}

#[test]
fn a_websocket_reaches_only_what_its_page_may() {
    let script = "const socket = new WebSocket((new URLSearchParams(location.search).get('server') ?? 'ws://ADDRESS') + '/control');
        socket.onopen = () => socket.send(new Blob([Uint8Array.of(9)]));
        socket.onmessage = ({ data }) => console.log(JSON.parse(data).type);
        socket.onclose = ({ code, wasClean }) => console.log(code, wasClean, socket.readyState);";
    let server = Served::start("");
    let script = script.replace("ADDRESS", &server.address);
    assert_eq!(run_script(&script, &[]).console, ["1006 false 3"]);
    assert_eq!(server.metric("admitted_total"), 0.0);
    let ran = run_page(&client_of(&server, script_page(&script)), &[]);
    assert_eq!(ran.console, ["welcome", "closed", "1005 true 3"]);
}
