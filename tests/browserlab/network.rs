//! Pages that are URLs, served by small servers on loopback.

use std::sync::{Arc, Mutex};

use browserlab_session::Page;
use tiny_http::{Header, Response};

use crate::support::{Folder, run_page};

/// A path, and its answer's status, headers and body.
type Route<'a> = (&'a str, u16, &'a [(&'a str, &'a str)], &'a [u8]);

const HTML: (&str, &str) = ("Content-Type", "text/html");
const ANY_ORIGIN: (&str, &str) = ("Access-Control-Allow-Origin", "*");

struct Server {
    http: Arc<tiny_http::Server>,
    origin: String,
    /// The method, path and body of each request.
    log: Arc<Mutex<Vec<String>>>,
}

impl Server {
    fn listen() -> Self {
        let http = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        Self { origin: format!("http://{}", http.server_addr()), http, log: Arc::default() }
    }

    /// Requests for `/held` get their answers only once two of them are open.
    fn start(routes: &[Route]) -> Self {
        let server = Self::listen();
        let routes = Vec::from_iter(routes.iter().map(|&(path, status, headers, body)| {
            let headers =
                headers.iter().map(|&(name, value)| Header::from_bytes(name, value).unwrap());
            (path.to_owned(), status, Vec::from_iter(headers), body.to_vec())
        }));
        let (http, log, mut held) = (server.http.clone(), server.log.clone(), Vec::new());
        std::thread::spawn(move || {
            for mut request in http.incoming_requests() {
                let body = std::io::read_to_string(request.as_reader()).unwrap();
                let line = format!("{} {} {body}", request.method(), request.url());
                log.lock().unwrap().push(line.trim_end().into());
                if request.url() == "/held" {
                    held.push(request);
                    if held.len() == 2 {
                        held.drain(..)
                            .for_each(|request| drop(request.respond(Response::empty(200))));
                    }
                    continue;
                }
                let _ = match routes.iter().find(|route| route.0 == request.url()).cloned() {
                    Some((_, status, headers, body)) => {
                        let response = Response::from_data(body).with_status_code(status);
                        request.respond(headers.into_iter().fold(response, Response::with_header))
                    }
                    None => request.respond(Response::empty(404)),
                };
            }
        });
        server
    }

    /// Serves a page that runs `script` as a module, beside `routes`, and runs it.
    fn run(script: &str, routes: &[Route]) -> (Self, Vec<String>) {
        let html = format!(
            "<script type=module>const outcome = (...request) => fetch(...request).then(\
             async (r) => `${{r.type}} ${{r.status}} ${{await r.text()}}`.trim(), (e) => e.name);\n{script}</script>"
        );
        let server = Self::start(&[&[("/", 200, &[HTML][..], html.as_bytes())], routes].concat());
        let console = run_page(&Page::open(server.origin.as_ref(), None).unwrap(), &[]).console;
        (server, console)
    }

    fn log(&self) -> Vec<String> {
        self.log.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.http.unblock();
    }
}

#[test]
fn a_page_takes_its_address_from_the_last_redirect_and_its_charset_from_the_header() {
    let page = b"<meta charset=utf-8><script src=a.js></script><script src=absent.js></script>\
        <script>console.log(location.pathname, document.characterSet, '\xe9');
        fetch('a.js').then((response) => console.log(response.type))</script>";
    let site = Server::start(&[
        ("/in/page", 200, &[("Content-Type", "text/html; charset=\"ISO-8859-1\"")], page),
        (
            "/in/a.js",
            200,
            &[("Content-Type", "text/javascript;charset=utf-8")],
            "console.log('é')".as_bytes(),
        ),
    ]);
    let target = format!("{}/in/page", site.origin);
    let door = Server::start(&[("/", 302, &[("Location", &target)], b"")]);
    let finished = Folder::with(&[]).run(&format!("run {}", door.origin));
    let finished =
        finished.expect(0, "warning: cannot load the script in/absent.js: the server answered 404");
    assert_eq!(finished.stdout, "é\n/in/page windows-1252 é\nbasic\n");
}

#[test]
fn a_url_that_gives_no_page_is_bad_input() {
    let server = Server::start(&[
        ("/loop", 302, &[("Location", "/loop")], b""),
        ("/file", 302, &[("Location", "file:///page.html")], b""),
        ("/image", 200, &[("Content-Type", "image/png")], b""),
    ]);
    let (folder, origin) = (Folder::with(&[]), &server.origin);
    for (arguments, message) in [
        (format!("{origin}/absent"), "404 Not Found"),
        (format!("{origin}/loop"), "more than 20 times"),
        (format!("{origin}/file"), "not an http or https URL"),
        (format!("{origin}/image"), "only HTML"),
        (format!("{origin}/ --root ."), "only a local page has a root"),
        ("http://".into(), "not a valid URL"),
        ("file:///page.html".into(), "give the path of a file"),
    ] {
        folder.run(&format!("run {arguments}")).expect(2, message);
    }
}

#[test]
fn requests_run_side_by_side_and_are_unpacked_and_redirected() {
    // "hi" in one stored block, with its checksum and length.
    let gzip = b"\x1f\x8b\x08\0\0\0\0\0\0\x03\x01\x02\0\xfd\xffhi\xac\x2a\x93\xd8\x02\0\0\0";
    let script = "console.log(await outcome('/packed'));
        for (const path of ['/see', '/again']) console.log(await outcome(path, { method: 'POST', body: 'x' }));
        console.log(await outcome('/see', { redirect: 'error' }), (await fetch('/see')).redirected);
        console.log(...await Promise.all([outcome('/held'), outcome('/held')]));
        const xhr = Object.assign(new XMLHttpRequest(), { timeout: 1, ontimeout: () => console.log('late') });
        xhr.open('GET', '/held');
        xhr.send();";
    let (server, console) = Server::run(
        script,
        &[
            ("/packed", 200, &[("Content-Encoding", "gzip")], gzip),
            ("/see", 303, &[("Location", "end")], b""),
            ("/again", 307, &[("Location", "end")], b""),
            ("/end", 201, &[], b"done"),
        ],
    );
    let done = "basic 201 done";
    assert_eq!(
        console,
        ["basic 200 hi", done, done, "TypeError true", "basic 200 basic 200", "late"]
    );
    assert_eq!(server.log()[2..6], ["POST /see x", "GET /end", "POST /again x", "POST /end x"]);
}

#[test]
fn another_origin_is_read_only_as_far_as_it_allows() {
    let other = Server::start(&[
        ("/closed", 200, &[], b"secret"),
        (
            "/open",
            200,
            &[ANY_ORIGIN, ("A", "1"), ("B", "2"), ("Access-Control-Expose-Headers", "b")],
            b"open",
        ),
        ("/put", 200, &[ANY_ORIGIN, ("Access-Control-Allow-Methods", "PUT")], b""),
        ("/lib.js", 200, &[], b"console.log('embedded')"),
    ]);
    let script = format!(
        "const other = '{}';
        console.log(await outcome(other + '/closed'), await outcome('/away'));
        console.log(await outcome(other + '/closed', {{ mode: 'no-cors' }}));
        console.log(await outcome(other + '/open'), await outcome(other + '/open', {{ mode: 'same-origin' }}));
        const {{ headers }} = await fetch(other + '/open');
        console.log(headers.get('a'), headers.get('b'));
        for (const path of ['/open', '/put']) console.log(await outcome(other + path, {{ method: 'PUT' }}));
        document.head.append(Object.assign(document.createElement('script'), {{ src: other + '/lib.js' }}));",
        other.origin
    );
    let closed = format!("{}/closed", other.origin);
    let (_, console) = Server::run(&script, &[("/away", 302, &[("Location", &closed)], b"")]);
    let expected = [
        "TypeError TypeError",
        "opaque 0",
        "cors 200 open TypeError",
        "null 2",
        "TypeError",
        "cors 200",
        "embedded",
    ];
    assert_eq!(console, expected);
    assert_eq!(other.log()[5..8], ["OPTIONS /open", "OPTIONS /put", "PUT /put"]);
}

#[test]
fn a_page_from_the_network_reads_no_file_and_a_local_one_reaches_no_server() {
    let folder = Folder::with(&[("secret.txt", "x")]);
    let script =
        format!("console.log(await outcome('file://{}'))", folder.path("secret.txt").display());
    assert_eq!(Server::run(&script, &[]).1, ["TypeError"]);

    let server = Server::start(&[("/", 200, &[ANY_ORIGIN], b"")]);
    let origin = &server.origin;
    folder.write(
        "page.html",
        format!("<img src={origin}><script>fetch('{origin}').catch(() => {{}})</script>"),
    );
    let stderr = folder.run("run page.html").expect(0, "").stderr;
    assert_eq!((stderr.matches("reaches no network").count(), server.log().len()), (2, 0));
}

#[test]
fn an_image_from_another_origin_taints_all_that_it_reaches_unless_that_origin_allows_it() {
    let png =
        browserlab_raster::encode_png(&[255; 4], browserlab_raster::PixelSize::new(1, 1)).unwrap();
    let other = Server::start(&[("/closed", 200, &[], &png), ("/open", 200, &[ANY_ORIGIN], &png)]);
    let script = format!(
        "const load = (src, crossOrigin) => {{ const image = Object.assign(new Image, {{ crossOrigin, src }}); return image.decode().then(() => image) }};
        const drawn = (draw) => {{ const g = document.createElement('canvas').getContext('2d'); draw(g); return g }};
        const name = (read) => {{ try {{ read(); return 'read' }} catch (error) {{ return error.name }} }};
        for (const [src, asks] of [['{0}/open', null], ['/away', null], ['{0}/open', '']]) {{
            const image = await load(src, asks), bitmap = await createImageBitmap(image), direct = drawn((g) => g.drawImage(image, 0, 0));
            const all = [direct, drawn((g) => g.drawImage(direct.canvas, 0, 0)), drawn((g) => g.drawImage(bitmap, 0, 0)), drawn((g) => g.fillStyle = g.createPattern(image, ''))];
            console.log(...new Set(all.flatMap((g) => [name(() => g.getImageData(0, 0, 1, 1)), name(() => g.canvas.toDataURL())])));
        }}
        console.log(await load('{0}/closed', 'anonymous').catch((error) => error.name));",
        other.origin
    );
    let closed = format!("{}/closed", other.origin);
    let (_, console) = Server::run(&script, &[("/away", 302, &[("Location", &closed)], b"")]);
    assert_eq!(console, ["SecurityError", "SecurityError", "read", "EncodingError"]);
}
