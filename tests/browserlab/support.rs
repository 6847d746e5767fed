use std::sync::LazyLock;

use browserlab_protocol::message::{Adapter, NoAdapter, Output};
use browserlab_session::{End, Options, Page, Recording, Session, Update};
use browserlab_trace::Event;
use serde_json::Value;

pub(crate) use crate::folder::{BINARY, Finished, Folder, repository};

pub(crate) const PATHS: [&str; 2] = ["software", "hardware"];
pub(crate) const HARDWARE: (&str, &str) = ("render.path", "hardware");

/// Fails the test, with advice on what to install, if there is no adapter.
pub(crate) fn adapter() -> &'static Adapter {
    static ADAPTER: LazyLock<Result<Adapter, NoAdapter>> =
        LazyLock::new(|| Session::new(BINARY).adapter());
    ADAPTER.as_ref().unwrap_or_else(|advice| panic!("{advice}"))
}

/// A page that ran to its end without an exception.
pub(crate) struct Ran {
    pub(crate) console: Vec<String>,
    pub(crate) dumps: Vec<String>,
    pub(crate) recording: Recording,
}

impl Ran {
    pub(crate) fn events(&self, name: &str) -> Vec<&Event> {
        self.recording.events().iter().filter(|event| &*event.name == name).collect()
    }

    /// The argument `key` of each event called `name`.
    pub(crate) fn texts(&self, name: &str, key: &str) -> Vec<&str> {
        self.events(name).iter().map(|event| event.text(key).unwrap()).collect()
    }
}

pub(crate) fn run_page(page: &Page, settings: &[(&str, &str)]) -> Ran {
    run_page_with(page, settings, |_| {})
}

pub(crate) fn run_page_with(
    page: &Page,
    settings: &[(&str, &str)],
    adjust: impl FnOnce(&mut Options),
) -> Ran {
    let mut options = Options::default();
    adjust(&mut options);
    (options.keep_trace, options.timeout) = (true, options.timeout * 5);
    options.duration = options.timeout;
    for &(key, value) in settings {
        if (key, value) == HARDWARE {
            adapter();
        }
        options.config.set(key, value).unwrap();
    }
    let (mut console, mut dumps) = (Vec::new(), Vec::new());
    let observe = |update: &Update| match update {
        Update::Output(Output::Console(line)) => console.push(line.clone()),
        Update::Output(Output::Dump(text)) => dumps.push(text.clone()),
        _ => {}
    };
    let recording = Session::new(BINARY).run(page, &options, observe).unwrap();
    assert_eq!(
        (&recording.exceptions, &recording.outcome),
        (&vec![], &Ok(End::Idle)),
        "{settings:?}"
    );
    Ran { console, dumps, recording }
}

/// A page with the helpers of `harness.js`, and then `script`.
pub(crate) fn script_page(script: &str) -> Page {
    let html = format!("<script src=harness.js></script><body><script>{script}</script>");
    Page::from_memory("test.html", html.as_bytes())
        .with_file("harness.js", &include_bytes!("../pages/harness.js")[..])
}

pub(crate) fn run_script(script: &str, settings: &[(&str, &str)]) -> Ran {
    run_page(&script_page(script), settings)
}

/// The members of a JSON array that have all of `fields`.
pub(crate) fn having<'a>(array: &'a Value, fields: &[(&str, &str)]) -> Vec<&'a Value> {
    let matches = |item: &&Value| fields.iter().all(|&(key, value)| item[key] == value);
    array.as_array().unwrap().iter().filter(matches).collect()
}
