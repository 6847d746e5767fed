//! What the probe of `run --engine chromium` adds to a frame of 2,000 canvas calls. It needs Chromium.

use std::time::Duration;

use browserlab_protocol::RenderPath;
use browserlab_scenarios::Chromium;
use browserlab_session::{Options, Page, Session};

fn main() {
    let page = Page::from_memory("probe.html", &include_bytes!("scripts/probe.html")[..])
        .with_file("probe.js", &include_bytes!("../scenarios/src/chromium/probe.js")[..]);
    let session = Session::new(env!("CARGO_BIN_EXE_browserlab"));
    let (chromium, adapter) = (Chromium::find().unwrap(), session.adapter().ok());
    // On a software adapter, one accelerated frame of these takes most of a second.
    let has_gpu = adapter.as_ref().is_some_and(|adapter| !adapter.software);
    for path in [RenderPath::Software].into_iter().chain(has_gpu.then_some(RenderPath::Hardware)) {
        let mut options = Options::default();
        (options.config.render_path, options.timeout) = (path, Duration::from_secs(900));
        let (lines, _) = chromium.trace(&session, &page, &options, adapter.as_ref(), &[]).unwrap();
        lines.iter().filter(|line| *line != "DONE").for_each(|line| println!("{path}, {line}"));
    }
}
