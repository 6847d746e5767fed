use std::fs::{self, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A file that appears whole or not at all, so that no failure damages an earlier one.
#[derive(Debug)]
pub struct AtomicFile {
    path: PathBuf,
}

impl AtomicFile {
    /// Makes the folders of `path` and checks that it can be written, before any work is at stake.
    pub fn create(path: &Path) -> io::Result<Self> {
        // A link is followed, not replaced.
        let file = Self { path: path.canonicalize().unwrap_or_else(|_| path.into()) };
        let check = || match fs::metadata(&file.path) {
            Ok(existing) if existing.is_dir() => Err(io::Error::other("it is a folder")),
            Ok(existing) if !existing.is_file() => Ok(()),
            _ => fs::create_dir_all(file.folder()).and_then(|()| file.temporary().map(drop)),
        };
        check().map_err(|error| file.explain(error))?;
        Ok(file)
    }

    /// Replaces the file with what `content` writes.
    pub fn write(&self, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let fill = |file: &fs::File| {
            let mut out = BufWriter::new(file);
            content(&mut out).and_then(|()| out.flush())
        };
        let replace = || {
            // A device or a pipe cannot be swapped for another.
            if fs::metadata(&self.path).is_ok_and(|existing| !existing.is_file()) {
                return fill(&fs::File::create(&self.path)?);
            }
            let temporary = self.temporary()?;
            fill(temporary.as_file())?;
            temporary.as_file().sync_all()?;
            Ok(temporary.persist(&self.path).map(drop)?)
        };
        replace().map_err(|error| self.explain(error))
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
