//! Running the binary as a user does, for more than one test program.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use browserlab_scenarios::Chromium;
use serde_json::Value;
use tempfile::TempDir;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_browserlab");

pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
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
        // A test may put its own browser here, and a folder for temporary files.
        for (variable, name) in [("BROWSERLAB_CHROMIUM", "browser"), ("TMPDIR", "temporary")] {
            command.envs(self.path(name).exists().then(|| (variable, self.path(name))));
        }
        command
    }

    /// Later runs start this shell script as their browser.
    pub(crate) fn use_as_browser(&self, script: &str) {
        self.write("browser", format!("#!/bin/sh\n{script}"));
        std::fs::set_permissions(self.path("browser"), PermissionsExt::from_mode(0o755)).unwrap();
    }

    /// For a URL the browser may use the network, which a test must not.
    pub(crate) fn use_offline_browser(&self) {
        let offline =
            "--no-proxy-server '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'";
        self.use_as_browser(&format!(
            "exec {:?} {offline} \"$@\"",
            Chromium::find().unwrap().executable()
        ));
    }

    pub(crate) fn run(&self, arguments: &str) -> Finished {
        self.command(arguments).output().unwrap().into()
    }
}
