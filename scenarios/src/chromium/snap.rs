//! A snap has a temporary folder of its own, and cannot see the system's.

use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// Ubuntu's `chromium-browser` is a script of about 2 kB.
const MAX_SCRIPT_BYTES: u64 = 16 << 10;
const SNAP_COMMANDS: &str = "/snap/bin/";

/// A new folder that both we and the browser in `executable` can use.
pub(super) fn shared_folder(executable: &Path) -> io::Result<TempDir> {
    let parent = match snap_name(executable).zip(std::env::home_dir()) {
        Some((name, home)) => {
            PathBuf::from_iter([&home, Path::new("snap"), &name, "common".as_ref()])
        }
        None => std::env::temp_dir(),
    };
    std::fs::create_dir_all(&parent)?;
    TempDir::with_prefix_in("browserlab-", parent)
}

/// The snap that `executable` starts: as a link to the `snap` command, or as a script that runs such a link.
fn snap_name(executable: &Path) -> Option<PathBuf> {
    if executable.canonicalize().ok()?.ends_with("snap") {
        return executable.file_stem().map(PathBuf::from);
    }
    let is_short = executable.metadata().ok()?.len() <= MAX_SCRIPT_BYTES;
    let script = is_short.then(|| std::fs::read_to_string(executable).ok())??;
    let (_, rest) = script.split_once(SNAP_COMMANDS)?;
    rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next().map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snap_is_known_by_its_link_or_by_its_script() {
        let folder = TempDir::new().unwrap();
        let [snap, link, script, plain] =
            ["snap", "chromium", "chromium-browser", "chrome"].map(|name| folder.path().join(name));
        std::fs::write(&snap, "").unwrap();
        std::os::unix::fs::symlink(&snap, &link).unwrap();
        std::fs::write(&script, "#!/bin/sh\nexec /snap/bin/chromium \"$@\"").unwrap();
        std::fs::write(&plain, "#!/bin/sh\nexec /opt/chrome \"$@\"").unwrap();
        let names = [link, script, plain].map(|executable| snap_name(&executable));
        assert_eq!(names, [Some("chromium".into()), Some("chromium".into()), None]);
    }
}
