//! Files that appear whole or not at all, so that no failure damages an earlier one.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A file to be replaced in one step. A stream, such as `/dev/stdout` or a pipe, is added to instead.
#[derive(Debug)]
pub struct AtomicFile {
    path: PathBuf,
    is_stream: bool,
}

impl AtomicFile {
    /// Makes the folders of `path` and checks that it can be written, before any work is at stake.
    pub fn create(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        let is_descriptor = path.starts_with("/dev/fd") || path.starts_with("/proc");
        let is_stream = existing.as_ref().is_some_and(|existing| {
            is_descriptor || !existing.is_file() || own_stream(existing).is_some()
        });
        // A link is followed, not replaced.
        let real_path = path.canonicalize().ok().filter(|_| !is_stream);
        let file = Self { path: real_path.unwrap_or_else(|| path.into()), is_stream };
        let checked = if existing.is_some_and(|existing| existing.is_dir()) {
            Err(io::Error::other("it is a folder"))
        } else if is_stream {
            Ok(())
        } else {
            fs::create_dir_all(file.folder()).and_then(|()| file.temporary().map(drop))
        };
        checked.map_err(|error| file.explain(error))?;
        Ok(file)
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file with what `content` writes.
    pub fn write(&self, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let fill = |file: &File| {
            let mut out = BufWriter::new(file);
            content(&mut out).and_then(|()| out.flush())
        };
        let replace = || {
            if self.is_stream {
                return fill(&self.open_stream()?);
            }
            let temporary = self.temporary()?;
            if let Ok(existing) = fs::metadata(&self.path) {
                temporary.as_file().set_permissions(existing.permissions())?;
            }
            fill(temporary.as_file())?;
            temporary.as_file().sync_all()?;
            Ok(temporary.persist(&self.path).map(drop)?)
        };
        replace().map_err(|error| self.explain(error))
    }

    fn open_stream(&self) -> io::Result<File> {
        match own_stream(&fs::metadata(&self.path)?) {
            Some(stream) => Ok(stream),
            None => File::options().append(true).open(&self.path),
        }
    }

    fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref())
    }

    fn temporary(&self) -> io::Result<NamedTempFile> {
        tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(self.folder())
    }

    fn explain(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", self.path.display()))
    }
}

/// Our standard output or error, if that goes to `file`. Opening the file anew would give it a
/// second position, and the two would write over each other.
fn own_stream(file: &Metadata) -> Option<File> {
    let streams =
        [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
    let is_it = |stream: &File| stream.metadata().is_ok_and(|own| identity(&own) == identity(file));
    streams.into_iter().flatten().map(File::from).find(is_it)
}

/// What all the names of one file share.
pub(super) fn identity(file: &Metadata) -> (u64, u64) {
    (file.dev(), file.ino())
}
