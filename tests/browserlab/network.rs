//! Pages that are URLs, served by small servers on loopback.

use crate::server::Server;
use crate::support::Folder;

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
fn each_content_coding_is_unpacked() {
    // "hi" in a block that is stored as it is.
    let stored = b"\x01\x02\0\xfd\xffhi";
    let zlib = [b"\x78\x01", &stored[..], b"\x01\x3b\0\xd2"].concat();
    let coding = |name| [("Content-Encoding", name)];
    let (_, console) = Server::run(
        "for (const path of '12345') console.log(await outcome(path))",
        &[
            ("/1", 200, &coding("deflate"), &zlib),
            ("/2", 200, &coding("deflate"), stored),
            ("/3", 200, &coding("br"), b"\x8b\0\x80hi\x03"),
            ("/4", 200, &coding("gzip"), b""),
            ("/5", 200, &coding("gzip"), b"this is no gzip"),
        ],
    );
    assert_eq!(console, ["basic 200 hi", "basic 200 hi", "basic 200 hi", "basic 200", "TypeError"]);
}
