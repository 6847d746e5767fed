//! What to call the versions of a page.

use std::path::Path;

use browserlab_session::Page;
use url::Position;

use crate::results::CONTROL;

/// Each path or URL without the start that all share, so that results show no home folder and no
/// password. No two names are the same.
pub(super) fn short_names(pages: &[(&Path, Page)]) -> Vec<String> {
    let whole = |(path, page): &(&Path, Page)| match page.is_remote() {
        true => page.url()[Position::BeforeHost..].to_owned(),
        false => std::path::absolute(path).unwrap_or(path.into()).display().to_string(),
    };
    let wholes = Vec::from_iter(pages.iter().map(whole));
    let mut names: Vec<String> = Vec::new();
    for (whole, (_, page)) in wholes.iter().zip(pages) {
        let of_its_kind = wholes
            .iter()
            .zip(pages)
            .filter(|(_, (_, other))| other.is_remote() == page.is_remote());
        let is_shared =
            |start: &&str| of_its_kind.clone().all(|(other, _)| other.starts_with(start));
        // A query may have slashes of its own, and a URL may end in one.
        let path = whole.split(['?', '#']).next().unwrap_or_default().trim_end_matches('/');
        let folders = path.rmatch_indices('/').map(|(slash, _)| &whole[..=slash]);
        let short = &whole[folders.into_iter().find(is_shared).map_or(0, str::len)..];

        let numbered = (2..).map(|number| format!("{short} ({number})"));
        let is_free = |name: &String| name != CONTROL && !names.contains(name);
        let name = std::iter::once(short.into()).chain(numbered).find(is_free);
        names.extend(name);
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_keep_what_tells_the_pages_apart() {
        for (paths, names) in [
            (["/w/old/i.html", "/w/older/i.html"], ["old/i.html", "older/i.html"]),
            (["/w/i.html?a=x/1", "/w/i.html?a=x/2"], ["i.html?a=x/1", "i.html?a=x/2"]),
            (["/w/i.html", "/w/i.html"], ["i.html", "i.html (2)"]),
            (["https://me:secret@a.test/", "https://b.test/"], ["a.test/", "b.test/"]),
            (["/w/i.html", "https://a.test/x/"], ["i.html", "x/"]),
        ] {
            let open = |path: &'static str| {
                let remote = Page::open(path.as_ref(), None).ok();
                (Path::new(path), remote.unwrap_or(Page::from_memory("", Vec::new())))
            };
            assert_eq!(short_names(&paths.map(open)), names);
        }
    }
}
