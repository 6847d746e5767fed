//! Finds the tests in a folder, and reads how each is to be judged.
//!
//! <https://web-platform-tests.org/writing-tests/reftests.html>

use std::cell::RefCell;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{fs, io};

use browserlab_document::{Document, decode_html, parse_document};

const HELPER_FOLDERS: [&str; 4] = ["crashtests", "reference", "resources", "support"];
const NOT_TESTS: [&str; 4] = ["-crash", "-manual", "-notref", "-ref"];

pub(crate) struct Case {
    pub(crate) file: PathBuf,
    /// What its picture is compared with. A test without any reports through testharness.js.
    pub(crate) references: Vec<Reference>,
    pub(crate) tolerance: Tolerance,
}

pub(crate) struct Reference {
    pub(crate) file: PathBuf,
    pub(crate) must_match: bool,
}

/// `<meta name=fuzzy>`: by how many levels, and in how many pixels, two pictures may differ.
pub(crate) struct Tolerance(pub(crate) [RangeInclusive<usize>; 2]);

impl Tolerance {
    /// Reads `maxDifference=0-2;totalPixels=0-40`, in which the names are optional.
    fn parse(content: &str) -> Option<Self> {
        let range = |part: &str| {
            let numbers = part.rsplit('=').next()?;
            let (low, high) = numbers.split_once('-').unwrap_or((numbers, numbers));
            Some(low.trim().parse().ok()?..=high.trim().parse().ok()?)
        };
        let (levels, pixels) = content.rsplit(':').next()?.split_once(';')?;
        let mut ranges = [range(levels)?, range(pixels)?];
        if levels.contains("totalPixels") {
            ranges.reverse();
        }
        Some(Self(ranges))
    }

    pub(crate) fn allows(&self, levels: usize, pixels: usize) -> bool {
        let allowed = [self.0[0].contains(&levels), self.0[1].contains(&pixels)];
        if pixels == 0 { allowed.contains(&true) } else { allowed == [true; 2] }
    }
}

/// The tests at `path`, which is a file or a folder, in order of name.
pub(crate) fn find(root: &Path, path: &Path, extensions: &[String]) -> io::Result<Vec<Case>> {
    let (mut cases, mut pending) = (Vec::new(), vec![path.to_owned()]);
    while let Some(path) = pending.pop() {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        if !fs::metadata(&path)?.is_dir() {
            let is_wanted =
                extensions.iter().any(|wanted| path.extension() == Some(wanted.as_ref()));
            if is_wanted && !NOT_TESTS.iter().any(|end| stem.ends_with(end)) {
                cases.extend(read(root, &path)?);
            }
        } else if !HELPER_FOLDERS.contains(&&*stem) {
            for entry in fs::read_dir(&path)? {
                pending.push(entry?.path());
            }
        }
    }
    cases.sort_by(|a, b| a.file.cmp(&b.file));
    Ok(cases)
}

/// `None` for a page that has neither a reference nor the harness.
fn read(root: &Path, file: &Path) -> io::Result<Option<Case>> {
    let shared = Rc::<RefCell<Document>>::default();
    let page = parse_document(&shared, &decode_html(&fs::read(file)?).0);
    let (document, mut uses_harness) = (shared.take(), false);
    let mut case =
        Case { file: file.into(), references: Vec::new(), tolerance: Tolerance([0..=0, 0..=0]) };
    for element in document.subtree(page).filter_map(|id| document.element(id)) {
        let value = |name| element.attribute(name).unwrap_or_default().trim();
        match (element.local_name(), value("rel")) {
            ("link", relation @ ("match" | "mismatch")) => {
                let file = match value("href").strip_prefix('/') {
                    Some(from_root) => root.join(from_root),
                    None => file.with_file_name(value("href")),
                };
                case.references.push(Reference { file, must_match: relation == "match" });
            }
            ("meta", _) if value("name") == "fuzzy" => {
                case.tolerance = Tolerance::parse(value("content")).unwrap_or(case.tolerance);
            }
            ("script", _) => uses_harness |= value("src").ends_with("/testharness.js"),
            _ => {}
        }
    }
    Ok((uses_harness || !case.references.is_empty()).then_some(case))
}
