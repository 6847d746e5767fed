//! Refuses outputs that would destroy an input, or each other.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::atomic_file::identity;
use crate::Error;

/// Each file comes with what it is to the user, such as `--trace` or "the page".
pub fn refuse_clashes(inputs: &[(&str, &Path)], outputs: &[(&str, &Path)]) -> Result<(), Error> {
    for (index, (output, path)) in outputs.iter().enumerate() {
        // Standard output and standard error may well lead to one terminal or pipe.
        let is_stream = fs::metadata(path).is_ok_and(|file| !file.is_file());
        let is_rival =
            |other: &Path| if is_stream { other == *path } else { is_same_file(path, other) };
        let clash = inputs.iter().chain(&outputs[..index]).find(|(_, other)| is_rival(other));
        if let Some((other, _)) = clash.filter(|_| *path != Path::new("/dev/null")) {
            return Err(Error::bad_input(format!(
                "{output} would write over {other}, {}; give it another name",
                path.display()
            )));
        }
    }
    Ok(())
}

/// Whether two paths lead to one file, by any spelling or link. It need not exist yet.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let [one, other] = [one, other].map(resolve);
    match (fs::metadata(&one), fs::metadata(&other)) {
        (Ok(one), Ok(other)) => identity(&one) == identity(&other),
        _ => one == other,
    }
}

/// `path` from the root, with links followed as far as it exists.
fn resolve(path: &Path) -> PathBuf {
    let mut resolved = std::env::current_dir().unwrap_or_default();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = resolved.pop(),
            component => resolved.push(component),
        }
        resolved = resolved.canonicalize().unwrap_or(resolved);
    }
    resolved
}
