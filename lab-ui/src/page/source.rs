//! Where a page comes from.

use std::path::{Path, PathBuf};

use browserlab_session::Page;
use browserlab_trace::Place;

#[derive(Clone)]
pub(crate) struct Source {
    pub(crate) page: Page,
    /// What to call it in a sentence.
    pub(crate) name: String,
    /// Its path or its URL. A page that is only in memory has none.
    pub(crate) address: String,
    pub(crate) file: Option<PathBuf>,
}

impl Source {
    pub(crate) fn playground() -> Self {
        let html = include_bytes!("../../pages/playground.html");
        Self::unsaved("the playground", Page::from_memory("playground.html", &html[..]))
    }

    pub(crate) fn unsaved(name: &str, page: Page) -> Self {
        Self { page, name: name.into(), address: String::new(), file: None }
    }

    pub(crate) fn open(target: &Path) -> Result<Self, String> {
        let page = Page::open(target, None).map_err(|error| {
            let first = target.iter().next().unwrap_or_default().to_string_lossy();
            let could_be_host =
                first.contains(['.', ':']) && !first.starts_with('.') && !first.ends_with(':');
            let advice = ". A web address must begin with http:// or https://";
            format!("{error}{}", if could_be_host && !first.contains(".htm") { advice } else { "" })
        })?;
        let file = target.canonicalize().ok().filter(|_| !page.is_remote());
        let address =
            file.as_deref().map_or(page.url().to_string(), |file| file.display().to_string());
        let name =
            file.as_deref().and_then(Path::file_name).map(|name| name.to_string_lossy().into());
        Ok(Self { page, name: name.unwrap_or(address.clone()), address, file })
    }

    /// The text of the line that `place` is on.
    pub(crate) fn line_at(&self, place: &Place) -> Option<String> {
        let (bytes, index) =
            (self.page.resource_named(place.file()?)?.body, place.line()? as usize - 1);
        Some(String::from_utf8_lossy(&bytes).lines().nth(index)?.trim().chars().take(200).collect())
    }
}
