//! Findings, errors and profiles name the place where a bundle's code was written.

use base64::Engine as _;
use serde_json::json;
use sourcemap::SourceMapBuilder;

use super::places;
use crate::folder::Folder;

const PAGE: &str = "<p id=p>x</p><script src='out/b.js?v=2'></script>";
/// A bundle of one line, piece by piece, each with where it was written and its name there.
const PIECES: [(&str, &str, u32, Option<&str>); 6] = [
    ("function ", "../src/grow.ts", 10, None),
    ("a(){", "../src/grow.ts", 10, Some("growSlowly")),
    ("for(let i=0;i<9;i++)p.style.width=p.offsetWidth-1+'px';", "../src/grow.ts", 12, None),
    ("for(const t=performance.now();performance.now()<t+80;);}", "../src/grow.ts", 13, None),
    ("a();setTimeout(()=>console.log('DONE'));", "../src/main.ts", 3, None),
    ("null.x;", "../src/main.ts", 5, None),
];

fn bundle_and_map() -> (String, String) {
    let (mut bundle, mut map) = (String::new(), SourceMapBuilder::new(None));
    for (code, file, line, name) in PIECES {
        map.add(0, bundle.len() as u32, line - 1, 6, Some(file), name, false);
        bundle += code;
    }
    let mut json = Vec::new();
    map.into_sourcemap().to_writer(&mut json).unwrap();
    (bundle, String::from_utf8(json).unwrap())
}

#[test]
fn a_map_is_followed_wherever_it_is() {
    let (bundle, map) = bundle_and_map();
    let inline = format!(
        "data:application/json;base64,{}",
        base64::engine::general_purpose::STANDARD.encode(&map)
    );
    let comment = |url: &str| format!("\r\n//# sourceMappingURL={url}\r\n");
    for (ending, map_file) in [
        (comment("m.json"), "out/m.json"),
        (comment(&inline), "unused"),
        (String::new(), "out/b.js.map"),
    ] {
        let folder = Folder::with(&[
            ("p.html", PAGE),
            ("out/b.js", &(bundle.clone() + &ending)),
            (map_file, &format!("\u{feff}{map}")),
        ]);
        let flags = "--wait-for DONE --json s.json --cpuprofile p.json --trace t.json";
        folder
            .run_page(&format!("p.html {flags}"))
            .expect(1, "src/main.ts:5:7: Uncaught TypeError");
        let summary = folder.json("s.json");
        assert_eq!(places(&summary), ["forced-layout src/grow.ts:12"]);
        assert!(
            summary["findings"].as_array().unwrap().iter().all(|finding| finding["column"] == 7)
        );
        let profile = folder.json("p.json");
        let mut frames = profile["nodes"].as_array().unwrap().iter().map(|node| &node["callFrame"]);
        let frame = frames.find(|frame| frame["functionName"] == "growSlowly").unwrap();
        assert_eq!((&frame["url"], &frame["lineNumber"]), (&json!("src/grow.ts"), &json!(9)));
        folder.run("analyze t.json").expect(0, "  src/grow.ts:12:7: ");
    }
}

#[test]
fn a_page_whose_map_is_broken_runs_on_and_its_findings_have_columns() {
    let script = bundle_and_map().0.replace("null.x;", "") + "\n//# sourceMappingURL=m.json";
    let folder =
        Folder::with(&[("p.html", PAGE), ("out/b.js", &script), ("out/m.json", "{ nothing")]);
    let warning = "warning: cannot follow the source map of out/b.js: ";
    let finished =
        folder.run_page("p.html --wait-for DONE --json s.json --trace t.json").expect(0, warning);
    assert_eq!(finished.stderr.matches(warning).count(), 1);
    let summary = folder.json("s.json");
    let layout = summary["findings"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["kind"] == "forced-layout")
        .unwrap();
    assert_eq!((&layout["file"], &layout["line"]), (&json!("out/b.js"), &json!(1)));
    assert_eq!(layout["column"], script.find("offsetWidth").unwrap() + 1);

    folder.run("analyze t.json --root .").expect(2, "cannot follow the source map of out/b.js");
    folder.write("out/m.json", bundle_and_map().1);
    folder.run("analyze t.json --root .").expect(0, "src/grow.ts:12:7");

    folder.write("out/b.js", "console.log('DONE')\n//# sourceMappingURL=../p.html");
    folder.run_page("p.html --wait-for DONE").expect(0, warning);
}

#[test]
fn the_map_of_a_page_on_a_server_comes_from_there() {
    let (bundle, map) = bundle_and_map();
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", server.server_addr());
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let (body, kind) = match request.url() {
                "/out/b.js?v=2" => {
                    (format!("{bundle}\n//# sourceMappingURL=m.json"), "text/javascript")
                }
                "/out/m.json" => (map.clone(), "application/json"),
                _ => (PAGE.into(), "text/html"),
            };
            let header = tiny_http::Header::from_bytes("Content-Type", kind).unwrap();
            let _ = request.respond(tiny_http::Response::from_data(body).with_header(header));
        }
    });
    let folder = Folder::with(&[]);
    if crate::ENGINE == "chromium" {
        folder.use_offline_browser();
    }
    folder
        .run_page(&format!("{origin}/p.html --wait-for DONE --json s.json"))
        .expect(1, "src/main.ts:5:7: Uncaught");
    assert_eq!(places(&folder.json("s.json")), ["forced-layout src/grow.ts:12"]);
}
