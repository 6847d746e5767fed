//! One launch of Chromium, driven over a pair of pipes with the DevTools protocol.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, PipeWriter, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use browserlab_session::{Session, proportional_memory};
use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::snap;

/// A browser is quiet if its processes have used at most one tick of the clock, 10 ms, in this time.
const QUIET_WINDOW: Duration = Duration::from_millis(300);

pub(super) const CRASHED: &str = "Inspector.targetCrashed";

const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    // It would load its New Tab page, beside the page that is being timed.
    "--no-startup-window",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    // A headless tab counts as hidden, and would otherwise be slowed on purpose.
    "--disable-background-timer-throttling",
    "--disable-renderer-backgrounding",
];

/// For a page that is served from loopback, and has no business elsewhere.
pub(super) const NO_NAMES: &str = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
pub(super) const OFFLINE: [&str; 2] = [NO_NAMES, "--no-proxy-server"];

/// Dropping it kills every process of the browser and removes its profile.
pub(super) struct Process<'a> {
    session: &'a Session,
    deadline: Instant,
    child: Child,
    commands: PipeWriter,
    messages: mpsc::Receiver<Value>,
    events: VecDeque<Value>,
    last_id: u64,
    /// The tab that commands go to, once there is one.
    pub(super) tab: Option<String>,
    profile: TempDir,
}

impl<'a> Process<'a> {
    pub(super) fn launch(
        mut browser: Command,
        flags: &[&str],
        session: &'a Session,
        timeout: Duration,
    ) -> io::Result<Self> {
        let profile = snap::shared_folder(browser.get_program().as_ref())?;
        let ((their_input, commands), (replies, their_output)) = (io::pipe()?, io::pipe()?);
        let pipes = vec![
            FdMapping { parent_fd: their_input.into(), child_fd: 3 },
            FdMapping { parent_fd: their_output.into(), child_fd: 4 },
        ];
        let child = browser
            .args(FLAGS.iter().chain(flags))
            // Chromium refuses to start as root with its sandbox on.
            .args(geteuid().is_root().then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .env("TMPDIR", profile.path())
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(std::fs::File::create(profile.path().join("stderr"))?)
            .process_group(0)
            .fd_mappings(pipes)
            .map_err(io::Error::other)?
            .spawn()?;

        let (to_messages, messages) = mpsc::channel();
        std::thread::spawn(move || {
            let frames = BufReader::new(replies).split(0).map_while(Result::ok);
            frames
                .filter_map(|frame| serde_json::from_slice(&frame).ok())
                .try_for_each(|message| to_messages.send(message))
        });
        let deadline = Instant::now() + timeout;
        Ok(Self {
            session,
            deadline,
            child,
            commands,
            messages,
            events: VecDeque::new(),
            last_id: 0,
            tab: None,
            profile,
        })
    }

    /// Sends a command and waits for its result. Events that come first are kept.
    pub(super) fn call(&mut self, method: &str, params: Value) -> io::Result<Value> {
        let id = self.send(method, params)?;
        loop {
            let mut message = self.next_message()?;
            match (message["id"] == id, message["error"]["message"].as_str()) {
                (true, Some(error)) => {
                    return Err(io::Error::other(format!("{method} failed: {error}")));
                }
                (true, None) => return Ok(message["result"].take()),
                // A tab that has crashed never answers.
                (false, _) if message["method"] == CRASHED => {
                    return Err(io::Error::other("the page crashed"));
                }
                (false, _) => self.events.push_back(message),
            }
        }
    }

    /// Returns the id that its answer will have.
    fn send(&mut self, method: &str, params: Value) -> io::Result<u64> {
        self.last_id += 1;
        let mut command = json!({ "id": self.last_id, "method": method, "params": params });
        if let Some(tab) = &self.tab {
            command["sessionId"] = tab.as_str().into();
        }
        self.commands.write_all(format!("{command}\0").as_bytes()).map_err(|_| self.exited())?;
        Ok(self.last_id)
    }

    /// Time that the page has spent waiting for others does not count towards its timeout.
    pub(super) fn extend_deadline(&mut self, waited: Duration) {
        self.deadline += waited;
    }

    /// Gives what is left to do `patience`, however much of the timeout remains.
    pub(super) fn restart_deadline(&mut self, patience: Duration) {
        self.deadline = Instant::now() + patience;
    }

    /// The summed PSS of its processes, in bytes, where `/proc` tells.
    pub(super) fn memory(&self) -> Option<u64> {
        self.members().filter_map(|member| proportional_memory(member.pid)).reduce(|a, b| a + b)
    }

    /// Returns whether its processes came to rest within `patience`.
    pub(super) fn wait_until_quiet(&mut self, patience: Duration) -> io::Result<bool> {
        let ticks = || self.members().map(|member| member.ticks).sum::<u64>();
        let (started, mut is_quiet) = (Instant::now(), false);
        while !is_quiet && started.elapsed() < patience {
            if self.session.is_interrupted() {
                return Err(io::ErrorKind::Interrupted.into());
            }
            let before = ticks();
            std::thread::sleep(QUIET_WINDOW);
            is_quiet = ticks().abs_diff(before) <= 1;
        }
        self.extend_deadline(started.elapsed());
        Ok(is_quiet)
    }

    /// Every process in its group. Its crash reporters have left that.
    fn members(&self) -> impl Iterator<Item = ProcessStatus> {
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        pids.filter_map(ProcessStatus::of).filter(|status| status.group == self.child.id())
    }

    /// Waits for an event, and returns its name and parameters.
    pub(super) fn next_event(&mut self) -> io::Result<(String, Value)> {
        let event = self.events.pop_front().map_or_else(|| self.next_message(), Ok)?;
        Ok(name_and_parameters(event))
    }

    /// The same, unless none comes before `end`.
    pub(super) fn event_before(&mut self, end: Instant) -> io::Result<Option<(String, Value)>> {
        let event = self
            .events
            .pop_front()
            .map_or_else(|| self.message_before(end), |event| Ok(Some(event)))?;
        Ok(event.map(name_and_parameters))
    }

    fn next_message(&mut self) -> io::Result<Value> {
        self.message_before(self.deadline)?.ok_or(io::ErrorKind::TimedOut.into())
    }

    fn message_before(&mut self, end: Instant) -> io::Result<Option<Value>> {
        /// How long an interruption may go unnoticed.
        const PAUSE: Duration = Duration::from_millis(50);
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            if self.session.is_interrupted() {
                return Err(io::ErrorKind::Interrupted.into());
            }
            if Instant::now() > self.deadline {
                return Err(io::ErrorKind::TimedOut.into());
            }
            match self.messages.recv_timeout(left.min(PAUSE)) {
                // Script stands still until a dialog is answered, and nobody else is there to do that.
                Ok(message) if message["method"] == "Page.javascriptDialogOpening" => {
                    self.send("Page.handleJavaScriptDialog", json!({ "accept": false }))?;
                }
                Ok(message) => return Ok(Some(message)),
                Err(RecvTimeoutError::Disconnected) => return Err(self.exited()),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Ok(None)
    }

    fn exited(&self) -> io::Error {
        let log = std::fs::read_to_string(self.profile.path().join("stderr")).unwrap_or_default();
        io::Error::other(format!(
            "it exited early: {}",
            log.lines().last().unwrap_or("it gave no reason")
        ))
    }
}

fn name_and_parameters(mut event: Value) -> (String, Value) {
    (event["method"].as_str().unwrap_or_default().into(), event["params"].take())
}

/// What `/proc` says of any process.
struct ProcessStatus {
    pid: u32,
    group: u32,
    /// Its time on a processor so far.
    ticks: u64,
}

impl ProcessStatus {
    fn of(pid: u32) -> Option<Self> {
        let text = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        // The fields follow the name, which may have spaces. proc_pid_stat(5) numbers them from 3.
        let fields = Vec::from_iter(text.rsplit_once(')')?.1.split_whitespace());
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let (group, in_user, in_kernel) = (field(5)?, field(14)?, field(15)?);
        Some(Self { pid, group: group.try_into().ok()?, ticks: in_user + in_kernel })
    }
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.wait();
        // Its helpers die a moment later, and may write into the profile while it is removed.
        for _ in 0..20 {
            if std::fs::remove_dir_all(self.profile.path()).is_ok() {
                break;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}
