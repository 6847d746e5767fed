//! The format of an edit, and what is refused.

use browserlab_boa_edits::{apply, check_original, parse};

const ORIGINAL: &str = "one\ntwo\n    pub(super) three\nfour\n";

fn edited(edit: &str) -> Result<String, String> {
    let changes = parse("a.edit", edit).map_err(|error| error.to_string())?;
    apply(ORIGINAL, changes).map_err(|error| error.to_string())
}

#[test]
fn changes_go_by_the_lines_of_the_original_in_any_order() {
    let edit = "Why.\n@ x.rs replace 4\n@ x.rs expose 3 (item)\n@ x.rs after 2\nnew\n\
                @ x.rs replace 1-2\nfirst\n";
    assert_eq!(edited(edit).unwrap(), "first\nnew\npub(crate) three\n");
}

#[test]
fn a_faulty_edit_is_refused_with_its_place() {
    for (edit, message) in [
        ("Why.\n@ x.rs remove 1", "a.edit, line 2: expected"),
        ("@ x.rs replace 3-2", "a.edit, line 1: expected"),
        ("@ x.rs replace 4-5", "line 5 of x.rs, which has no such line"),
        ("@ x.rs replace 1-3\n@ x.rs replace 3", "both change line 3 of x.rs"),
    ] {
        let error = edited(edit).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn another_original_is_refused_with_the_edits_to_check() {
    let changes = parse("a.edit", "@ x.rs replace 1").unwrap();
    check_original("123456789", &changes, "cbf43926 x.rs\n").unwrap();
    let error = check_original("12345678", &changes, "cbf43926 x.rs\n").unwrap_err().to_string();
    assert!(error.contains("written for: a.edit") && error.contains("`9ae0daaf x.rs`"), "{error}");
}
