//! Finds the folders into which Cargo has unpacked boa's crates.
//!
//! They may be in a registry's cache or among vendored sources, and Cargo does not tell a build
//! script which. But it has just compiled them, and the compiler lists the files that it read.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

const VERSION: &str = "0.22.0";
const CRATES: [&str; 5] = ["string", "gc", "ast", "parser", "engine"];
/// How far below the profile's folder Cargo keeps those lists.
const MAX_DEPTH: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let script = std::env::current_exe()?;
    let build = script.ancestors().find(|folder| folder.ends_with("build"));
    let profile = build.and_then(Path::parent).ok_or("this is not in Cargo's build folder")?;
    for name in CRATES {
        let folder = source_folder(&format!("boa_{name}"), profile).ok_or_else(|| {
            format!("nothing in {} names the source of boa_{name} {VERSION}", profile.display())
        })?;
        println!("cargo::rustc-env=BOA_SOURCE_{name}={}", folder.display());
        println!("cargo::rerun-if-changed={}", folder.join("lib.rs").display());
    }
    Ok(())
}

/// The `src` folder of the released `package`.
fn source_folder(package: &str, profile: &Path) -> Option<PathBuf> {
    let files = WalkDir::new(profile).max_depth(MAX_DEPTH).into_iter().flatten();
    let mut lists = files.filter(|file| {
        let name = file.file_name().to_string_lossy();
        name.starts_with(&format!("{package}-")) && name.ends_with(".d")
    });
    lists.find_map(|list| {
        let list = fs::read_to_string(list.path()).ok()?;
        let root = list.lines().find_map(|line| line.strip_suffix("/lib.rs:"))?;
        let folder = PathBuf::from(root.replace("\\ ", " "));
        // Our own crates give their libraries the same names.
        is_release_of(package, folder.parent()?)?.then_some(folder)
    })
}

fn is_release_of(package: &str, folder: &Path) -> Option<bool> {
    let manifest: toml::Table = fs::read_to_string(folder.join("Cargo.toml")).ok()?.parse().ok()?;
    let field = |name| manifest.get("package")?.get(name)?.as_str();
    Some(field("name")? == package && field("version")? == VERSION)
}
