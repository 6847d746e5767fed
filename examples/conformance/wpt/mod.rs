//! web-platform-tests: pages that report through testharness.js, and reftests, whose picture is
//! compared with that of a reference page.

mod case;
pub(crate) mod site;
mod wrappers;

use std::path::{Path, PathBuf};

use browserlab_protocol::RenderPath;
use browserlab_raster::Bitmap;

use self::case::{Case, Reference};
use crate::browser::{self, Browser};
use crate::outcome::Outcome;
use crate::{Arguments, Suite, files, server};

const HELPER_FOLDERS: [&str; 3] = ["reference", "resources", "support"];
const HELPER_SUFFIXES: [&str; 3] = ["-manual", "-notref", "-ref"];
/// The suite's crash, fuzz and security tests have one of these in their path, and are never run.
const LEFT_OUT: [&str; 3] = ["crash", "fuzz", "secur"];
const PAGE_EXTENSIONS: [&str; 6] = ["htm", "html", "svg", "xht", "xhtml", "xml"];

pub(crate) struct Wpt<'a> {
    checkout: &'a Path,
    browser: Box<dyn Browser + 'a>,
    server_port: u16,
    runs_reftests: bool,
}

impl<'a> Wpt<'a> {
    pub(crate) fn open(arguments: &'a Arguments) -> Result<Self, String> {
        let root = arguments.checkout.clone();
        let port = server::start(move |url| site::respond(&root, url))?;
        let browser = browser::open(arguments, port, &["clock=virtual"], RenderPath::Software)?;
        let runs_reftests = !arguments.no_reftests;
        Ok(Self { checkout: &arguments.checkout, browser, server_port: port, runs_reftests })
    }

    fn url_of(&self, test: &Path) -> String {
        site::url_of(test, self.server_port)
    }

    /// A file is a test for each global that it runs in, and each of its variants.
    fn tests_in(&self, file: &Path) -> Result<Vec<PathBuf>, String> {
        let path = file.to_string_lossy();
        let extension = path.rsplit('.').next().unwrap_or_default();
        let (pages, mut variants) = if extension == "js" {
            let script = files::read_text(&self.checkout.join(file))?;
            let variants = wrappers::metadata(&script, "variant").map(String::from);
            (wrappers::pages_of(&path, &script), variants.collect())
        } else if PAGE_EXTENSIONS.contains(&extension)
            && let Some(case) = case::read(self.checkout, file)?
            && (self.runs_reftests || case.references.is_empty())
        {
            (vec![path.to_string()], case.variants)
        } else {
            return Ok(Vec::new());
        };
        if variants.is_empty() {
            variants.push(String::new());
        }
        let with_variants = |page| variants.iter().map(move |it| format!("{page}{it}").into());
        Ok(pages.iter().flat_map(with_variants).collect())
    }

    /// The file or folder that a test comes from.
    fn source_of(&self, test: &Path) -> PathBuf {
        let test = test.to_string_lossy();
        let page = test.split(['?', '#']).next().unwrap_or_default();
        match wrappers::source_of(page) {
            Some((script, _)) if !self.checkout.join(page).exists() => script.into(),
            _ => page.into(),
        }
    }

    /// The test must look like one of its `match` references, and like no `mismatch` reference.
    fn compare_pictures(&self, test: &Path, case: &Case) -> Result<Outcome, String> {
        let picture = self.browser.screenshot(&self.url_of(test))?;
        let mut matches = Vec::new();
        for Reference { file, must_match } in &case.references {
            let (levels, pixels) =
                difference(&picture, &self.browser.screenshot(&self.url_of(file))?);
            let name = file.file_name().unwrap_or_default().display();
            match (must_match, case.tolerance.allows(levels, pixels)) {
                (true, true) => matches.push(Ok(())),
                (true, false) => matches
                    .push(Err(format!("{pixels} pixels differ from {name}, by up to {levels}"))),
                (false, true) => return Err(format!("it looks like {name}, and must not")),
                (false, false) => {}
            }
        }
        matches.into_iter().reduce(Result::or).transpose()?;
        let is_blank = picture.bytes().iter().all(|&byte| byte == u8::MAX);
        Ok(Outcome::pass(if is_blank { "blank" } else { "" }))
    }
}

impl Suite for Wpt<'_> {
    fn find(&self, path: &Path) -> Result<Vec<PathBuf>, String> {
        let source = self.source_of(path);
        let mut tests = Vec::new();
        for file in files::walk(self.checkout, &source)? {
            if is_named_like_a_test(&file) {
                tests.extend(self.tests_in(&file)?);
            }
        }
        tests.retain(|test| source == path || test == path);
        Ok(tests)
    }

    fn judge(&self, test: &Path) -> Result<Outcome, String> {
        let source = self.source_of(test);
        let is_script = source.extension().is_some_and(|extension| extension == "js");
        let case = if is_script { None } else { case::read(self.checkout, &source)? };
        match case.filter(|case| !case.references.is_empty()) {
            Some(reftest) => self.compare_pictures(test, &reftest),
            None => self.browser.run_until_result(&self.url_of(test)),
        }
    }
}

fn is_named_like_a_test(file: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    !LEFT_OUT.iter().any(|word| file.to_string_lossy().contains(word))
        && !HELPER_SUFFIXES.iter().any(|suffix| stem.ends_with(suffix))
        && !file.iter().any(|part| HELPER_FOLDERS.iter().any(|folder| part == *folder))
}

/// The largest difference in any channel, and how many pixels differ at all.
fn difference(a: &Bitmap, b: &Bitmap) -> (usize, usize) {
    let pairs = a.bytes().chunks(4).zip(b.bytes().chunks(4)).filter(|(a, b)| a != b);
    let gaps = pairs.filter_map(|(a, b)| a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).max());
    gaps.fold((0, 0), |(largest, count), gap| (largest.max(gap.into()), count + 1))
}
