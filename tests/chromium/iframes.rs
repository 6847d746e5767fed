//! Documents inside documents, as Chromium draws them.

use browserlab_raster::decode_image;

use crate::folder::Folder;

#[test]
fn iframes_look_as_in_chromium_on_both_paths() {
    assert_looks_as_in_chromium(include_str!("../pages/iframes/picture.html"), 500);
}

/// On each path, fewer than `limit` pixels of `page` may be far from Chromium's.
pub(crate) fn assert_looks_as_in_chromium(page: &str, limit: usize) {
    let folder = Folder::with(&[("p.html", page)]);
    let picture = |flags: &str| {
        folder.run(&format!("run p.html --wait-for DONE --screenshot s.png {flags}")).expect(0, "");
        decode_image(&std::fs::read(folder.path("s.png")).unwrap()).unwrap()
    };
    let theirs = picture("--engine chromium");
    for path in ["software", "hardware"] {
        let ours = picture(&format!("--path {path}"));
        let pixels = ours.bytes().chunks(4).zip(theirs.bytes().chunks(4));
        let apart = pixels.filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 32));
        // Only the edges of what is turned or round differ.
        let apart = apart.count();
        assert!(apart < limit, "{path}: {apart} pixels differ");
    }
}
