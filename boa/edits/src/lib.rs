//! Builds boa with our own fixes, and without a copy of its source in this repository.
//!
//! In go the source that Cargo has fetched and the edits in `series/`. Out comes the edited source
//! of one crate, in `OUT_DIR`, for that crate's `lib.rs` to include. `docs/boa.md` has the reasons.
//!
//! Start reading at [`build`], then `edit.rs` for the format of an edit.

mod apply;
mod edit;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use walkdir::WalkDir;

pub use self::apply::{apply, check_original};
pub use self::edit::{Change, parse};

/// Why the source could not be edited.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it all")]
pub enum Error {
    #[error("{edit}, line {line}: expected `@ FILE replace|after|expose LINE[-LINE] (ITEM)`")]
    Malformed { edit: String, line: usize },
    #[error("{edit} changes line {line} of {file}, which has no such line")]
    NoSuchLine { edit: String, file: String, line: usize },
    #[error("{edit} changes {file}, which boa does not have")]
    NoSuchFile { edit: String, file: String },
    #[error("{first} and {second} both change line {line} of {file}")]
    Overlap { first: String, second: String, file: String, line: usize },
    #[error(
        "boa's {file} is not the file that these edits were written for: {edits}. Check their \
         lines against it, and then put `{checksum:08x} {file}` into boa/edits/originals.txt. \
         See docs/boa.md"
    )]
    OtherOriginal { file: String, edits: String, checksum: u32 },
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

/// One of the crates that are built with edits.
#[derive(Clone, Copy, Debug)]
pub struct Crate {
    /// What the paths in an edit begin with.
    name: &'static str,
    source: &'static str,
}

#[allow(missing_docs, reason = "each is the boa crate of that name")]
impl Crate {
    pub const STRING: Self = Self { name: "string", source: env!("BOA_SOURCE_string") };
    pub const GC: Self = Self { name: "gc", source: env!("BOA_SOURCE_gc") };
    pub const AST: Self = Self { name: "ast", source: env!("BOA_SOURCE_ast") };
    pub const PARSER: Self = Self { name: "parser", source: env!("BOA_SOURCE_parser") };
    pub const ENGINE: Self = Self { name: "engine", source: env!("BOA_SOURCE_engine") };
}

/// The whole of a build script: writes the edited source of `boa` to `OUT_DIR`.
pub fn build(boa: Crate) -> ExitCode {
    let out = env::var_os("OUT_DIR").expect("Cargo runs this as a build script");
    match write_edited(boa, Path::new(&out)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            println!("cargo::error={error}");
            ExitCode::FAILURE
        }
    }
}

fn write_edited(boa: Crate, out: &Path) -> Result<(), Error> {
    let ours = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (series, originals) = (ours.join("series"), ours.join("originals.txt"));
    println!("cargo::rerun-if-changed={}", series.display());
    println!("cargo::rerun-if-changed={}", originals.display());
    let checksums = read(&originals)?;
    let mut changes = changes_by_file(&series)?;
    changes.retain(|file, _| Path::new(file).starts_with(boa.name));

    for path in files_in(Path::new(boa.source), "rs")? {
        let relative = path.strip_prefix(boa.source).expect("it was found in that folder");
        let file = format!("{}/{}", boa.name, relative.display());
        let mut text = read(&path)?;
        if let Some(changes) = changes.remove(&file) {
            check_original(&text, &changes, &checksums)?;
            text = apply(&text, changes)?;
        }
        write(&out.join(relative), &text)?;
    }
    match changes.into_values().flatten().next() {
        Some(Change { edit, file, .. }) => Err(Error::NoSuchFile { edit, file }),
        None => Ok(()),
    }
}

fn changes_by_file(series: &Path) -> Result<BTreeMap<String, Vec<Change>>, Error> {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for path in files_in(series, "edit")? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        for change in parse(&name, &read(&path)?)? {
            by_file.entry(change.file.clone()).or_default().push(change);
        }
    }
    Ok(by_file)
}

fn files_in(folder: &Path, extension: &str) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry.map_err(|cause| failed_at(folder)(cause.into()))?.into_path();
        if path.extension().is_some_and(|has| has == extension) {
            files.push(path);
        }
    }
    Ok(files)
}

fn read(path: &Path) -> Result<String, Error> {
    fs::read_to_string(path).map_err(failed_at(path))
}

fn write(path: &Path, text: &str) -> Result<(), Error> {
    let folder = path.parent().expect("it is a file in OUT_DIR");
    fs::create_dir_all(folder).and_then(|()| fs::write(path, text)).map_err(failed_at(path))
}

fn failed_at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Io { path: path.into(), cause }
}
