use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use browserlab_protocol::message::{Adapter, NoAdapter, Output};
use browserlab_session::{End, Options, Page, Recording, Session, Update};
use browserlab_trace::{Category, Event, INSTANT_NAMES, Phase, SPAN_NAMES};
use serde_json::Value;
use tempfile::TempDir;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_browserlab");
pub(crate) const PATHS: [&str; 2] = ["software", "hardware"];
pub(crate) const HARDWARE: (&str, &str) = ("render.path", "hardware");

pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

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
    recording.events().iter().for_each(assert_is_listed);
    Ran { console, dumps, recording }
}

/// A budget refuses any name that is missing from these lists.
fn assert_is_listed(event: &Event) {
    let names = match event.phase {
        Phase::Span { .. } => SPAN_NAMES,
        Phase::Instant if event.category != Category::UserTiming => INSTANT_NAMES,
        _ => return,
    };
    assert!(names.contains(&&*event.name), "add {} to trace/src/names.rs", event.name);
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

/// A folder to run the binary in.
pub(crate) struct Folder(TempDir);

pub(crate) struct Finished {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl From<std::process::Output> for Finished {
    fn from(output: std::process::Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap_or(-1), stdout, stderr }
    }
}

impl Finished {
    #[track_caller]
    pub(crate) fn expect(self, status: i32, in_stderr: &str) -> Self {
        assert!(
            self.status == status && self.stderr.contains(in_stderr),
            "status {}: {}",
            self.status,
            self.stderr
        );
        self
    }
}

impl Folder {
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, content)| folder.write(name, content));
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The binary, with `arguments` split at spaces.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Finished {
        self.command(arguments).output().unwrap().into()
    }
}

/// The members of a JSON array that have all of `fields`.
pub(crate) fn having<'a>(array: &'a Value, fields: &[(&str, &str)]) -> Vec<&'a Value> {
    let matches = |item: &&Value| fields.iter().all(|&(key, value)| item[key] == value);
    array.as_array().unwrap().iter().filter(matches).collect()
}
