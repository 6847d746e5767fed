//! The render server with a real browser as its client, and behind nginx.

use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command};

use browserlab_scenarios::Chromium;
use browserlab_session::{Options, Page, Session};

use crate::support::{Served, pictures_in, request, wait_until};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The console of `page` in a Chromium that has WebGL, or has none.
fn console_of(page: &Page, has_webgl: bool) -> Vec<String> {
    let (chromium, session) =
        (Chromium::find().unwrap(), Session::new(env!("CARGO_BIN_EXE_browserlab")));
    let (fonts, mut options) = (Path::new(ROOT).join("engine/document/fonts"), Options::default());
    options.timeout *= 3;
    match has_webgl {
        true => chromium.look_at(&session, page, &options, &fonts).unwrap().0,
        false => chromium
            .lay_out(&session, std::slice::from_ref(page), &options, &fonts)
            .unwrap()
            .remove(0),
    }
}

#[test]
fn the_picture_at_rest_is_the_one_that_chromium_draws() {
    let server = Served::start("");
    let page =
        server.equip(Page::open(&Path::new(ROOT).join("tests/pages/remote.html"), None).unwrap());
    let local = pictures_in(&console_of(&page, true));
    for transport in ["websocket", "polling"] {
        let query = [
            ("server", format!("ws://{}", server.address)),
            ("transport", transport.into()),
            ("blind", String::new()),
        ];
        let remote = pictures_in(&console_of(&page.clone().with_query(query), false));
        assert_eq!(remote[0], local[0], "the flat scene");
        // Two drivers filter a texture and place an edge a little differently.
        let apart = remote[1]
            .iter()
            .zip(&local[1])
            .filter(|(ours, theirs)| ours.abs_diff(**theirs) > 8)
            .count();
        assert!(remote[1].len() == local[1].len() && apart * 200 < local[1].len(), "{apart}");
    }
}

struct Nginx(Child);

/// Its workers would outlive a kill.
impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = rustix::process::kill_process(
            rustix::process::Pid::from_child(&self.0),
            rustix::process::Signal::TERM,
        );
        let _ = self.0.wait();
    }
}

#[test]
fn two_servers_share_the_clients_behind_nginx() {
    let (servers, folder) = ([(); 2].map(|()| Served::start("")), tempfile::tempdir().unwrap());
    let front = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let settings = [("8790", &front), ("8791", &servers[0].address), ("8792", &servers[1].address)]
        .iter()
        .fold(
            std::fs::read_to_string(Path::new(ROOT).join("examples/nginx.conf")).unwrap(),
            |text, (port, address)| {
                text.replace(&format!("127.0.0.1:{port};"), &format!("{address};"))
            },
        );
    std::fs::write(folder.path().join("nginx.conf"), settings).unwrap();
    let start = |program| {
        Command::new(program).arg("-p").arg(folder.path()).args(["-c", "nginx.conf"]).spawn()
    };
    let _nginx =
        Nginx(start("nginx").or_else(|_| start("/usr/sbin/nginx")).expect("install nginx"));
    wait_until("nginx answers", || {
        request("GET", &format!("http://{front}/health"), &[], &[]).is_some()
    });

    // Two clients of one room, on the two transports, must meet. Rooms fall on either server.
    let html = format!(
        "<script src='http://{front}/remote-webgl.js' crossorigin></script><script>
        const room = String(Math.random());
        Promise.all(['websocket', 'polling'].flatMap((transport) => {{
            const canvas = document.createElement('canvas'), gl = canvas.getRemoteContext({{ room, transport }});
            gl.clear(gl.COLOR_BUFFER_BIT);
            gl.share('hello');
            return ['remoteframe', 'remotemessage'].map((type) => new Promise((resolve) => canvas.addEventListener(type, resolve)));
        }})).then(() => console.log('DONE'));
        </script>"
    );
    wait_until("both servers have drawn", || {
        assert_eq!(console_of(&Page::from_memory("two.html", html.as_bytes()), false), ["DONE"]);
        servers.iter().all(|server| server.metric("picture_bytes_total") > 0.0)
    });
}
