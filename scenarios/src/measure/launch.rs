//! `measure = "launch"`: a whole `browserlab run --screenshot`, timed from outside.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use browserlab_protocol::Config;
use browserlab_session::{Failure, Options, Session};
use browserlab_trace::{Stage, Timestamp};
use command_fds::{CommandFdExt, FdMapping};
use serde_json::Value;
use tempfile::TempDir;

use super::{Detail, Measurement};
use crate::{Error, Experiment, text};

/// The checksum of the empty chunk that closes every PNG, after that chunk's name.
const PNG_END: &[u8] = b"IEND\xae\x42\x60\x82";

/// A copy of our executable, and a page on disk for it.
pub(crate) struct Launcher {
    folder: TempDir,
    page: PathBuf,
}

impl Launcher {
    /// Were the processes to share their code with this one, its share would be missing from their PSS.
    pub(crate) fn new(session: &Session, experiment: &Experiment) -> io::Result<Self> {
        let folder = TempDir::with_prefix("browserlab-")?;
        fs::copy(session.executable(), folder.path().join("browserlab"))?;
        let page = match &experiment.page_file {
            Some(file) => file.canonicalize()?,
            None => {
                let (file, page) = (folder.path().join("page.html"), &experiment.page);
                fs::write(&file, page.load(page.url()).map_err(io::Error::other)?)?;
                file
            }
        };
        Ok(Self { folder, page })
    }

    pub(crate) fn measure(
        &self,
        session: &Session,
        options: &Options,
        what: &str,
    ) -> Result<Measurement, Error> {
        let trace = tempfile::NamedTempFile::new_in(self.folder.path())?.into_temp_path();
        let ran = self.run(options, &trace);
        if session.is_interrupted() {
            return Err(Error::Page { what: what.into(), failure: Failure::Interrupted });
        }
        let (start, end) = ran.map_err(|error| Error::Measurement(format!("{what}: {error}")))?;
        let trace: Value = serde_json::from_slice(&fs::read(&trace)?).map_err(io::Error::other)?;
        let events = trace["traceEvents"].as_array().map_or(&[][..], Vec::as_slice);
        Ok(break_down(events, start.as_micros() / 1e3, end.as_micros() / 1e3))
    }

    /// Returns when the process was started, and when the last byte of its screenshot was here.
    fn run(&self, options: &Options, trace: &Path) -> io::Result<(Timestamp, Timestamp)> {
        let (mut screenshot, their_end) = io::pipe()?;
        let log = tempfile::NamedTempFile::new_in(self.folder.path())?;
        let mut command = Command::new(self.folder.path().join("browserlab"));
        command.arg("run").arg(&self.page).arg("--trace").arg(trace);
        command.args(["--screenshot", "/dev/fd/3", "--duration", "0"]);
        command.arg(format!("--timeout={}", options.timeout.as_secs()));
        command.args(options.click.iter().map(|selector| format!("--click={selector}")));
        command.args(
            Config::SETTINGS
                .iter()
                .map(|s| format!("--set={}={}", s.key, s.value_in(&options.config))),
        );
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log.reopen()?);
        command
            .fd_mappings(vec![FdMapping { parent_fd: their_end.into(), child_fd: 3 }])
            .map_err(io::Error::other)?;

        let start = Timestamp::now();
        let mut child = command.spawn()?;
        drop(command);
        let (mut png, mut chunk) = (Vec::new(), vec![0; 1 << 16]);
        while !png.ends_with(PNG_END)
            && let Ok(length @ 1..) = screenshot.read(&mut chunk)
        {
            png.extend(&chunk[..length]);
        }
        let end = Timestamp::now();
        if !child.wait()?.success() || !png.ends_with(PNG_END) {
            let log = fs::read_to_string(log.path())?;
            return Err(io::Error::other(
                log.lines().last().unwrap_or("it gave no screenshot").to_owned(),
            ));
        }
        Ok((start, end))
    }
}

/// `start` and `end` are milliseconds on the trace's clock.
fn break_down(events: &[Value], start: f64, end: f64) -> Measurement {
    let named = |name| events.iter().filter(move |event| event["name"] == name);
    let process = |pid: &Value| {
        let event = named("process_name").find(|event| event["pid"] == *pid);
        event.map(|event| text::plain(&event["args"]["name"])).unwrap_or_default()
    };
    let mut measurement = Measurement { value: end - start, ..Measurement::default() };
    let mut busy = BTreeMap::<String, f64>::new();
    // The spans that are open in each process, each with its end and its stage.
    let mut open = BTreeMap::<String, Vec<(f64, Stage)>>::new();
    let mut last_end = start;

    for span in events.iter().filter(|event| event["ph"] == "X" && event["tid"] == 1) {
        let [mut from, mut length] =
            ["ts", "dur"].map(|key| span[key].as_f64().unwrap_or(0.0) / 1e3);
        let (own, process) = (span["name"].as_str().and_then(Stage::named), process(&span["pid"]));
        if own == Some(Stage::BrowserStart) {
            // The process itself cannot see the system loading it.
            (from, length) = (start, length + from - start);
        }
        let open = open.entry(process.clone()).or_default();
        open.retain(|(until, _)| *until > from);
        let outer = open.last().map(|(_, stage)| *stage);
        let stage = own.or(outer).unwrap_or(Stage::Script);
        open.push((from + length, stage));
        if process != "GPU Process" {
            *measurement.stages.entry(stage).or_default() += length;
            outer
                .into_iter()
                .for_each(|outer| *measurement.stages.entry(outer).or_default() -= length);
            last_end = last_end.max(from + length);
        }
        if outer.is_none() {
            *busy.entry(process).or_default() += length;
        }
    }
    // The trace closes before the browser process ends its children and encodes the picture.
    let rest = (end - last_end).max(0.0);
    *measurement.stages.entry(Stage::Screenshot).or_default() += rest;
    *busy.entry("Browser".into()).or_default() += rest;

    let memory = Vec::from_iter(named("ProcessMemory").map(|event| {
        let megabytes = event["args"]["pssBytes"].as_f64().unwrap_or(0.0) / 1e6;
        Detail::new("pss", &process(&event["args"]["processId"]), "MB", megabytes)
    }));
    let total = memory.iter().map(|detail| detail.value).reduce(|sum, one| sum + one);
    measurement
        .details
        .extend(busy.iter().map(|(process, time)| Detail::new("busy", process, "ms", *time)));
    measurement.details.extend(memory.into_iter().chain(total.map(Detail::total_pss)));
    measurement
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_moment_of_a_launch_counts_once() {
        let process =
            |pid, name| json!({ "name": "process_name", "pid": pid, "args": { "name": name } });
        let span = |pid, name, from: u32, to: u32| json!({ "name": name, "ph": "X", "pid": pid, "tid": 1, "ts": from * 1000, "dur": (to - from) * 1000 });
        let events = [
            process(1, "Browser"),
            process(2, "Renderer"),
            process(3, "GPU Process"),
            span(1, "StartBrowser", 2, 3),
            span(2, "RunTask", 3, 13),
            span(2, "Layout", 4, 10),
            span(2, "Shape", 5, 7),
            span(3, "OpenAdapter", 5, 25),
        ];
        let Measurement { stages, details, .. } = break_down(&events, 0.0, 15.0);
        let expected = [
            (Stage::BrowserStart, 3.0),
            (Stage::Script, 4.0),
            (Stage::Layout, 6.0),
            (Stage::Screenshot, 2.0),
        ];
        assert_eq!(Vec::from_iter(stages), expected);
        assert_eq!(Vec::from_iter(details.iter().map(|detail| detail.value)), [5.0, 20.0, 10.0]);
    }
}
