//! Styling ten times the elements looks at about ten times the nodes.

use super::Page;

/// `body` has `item` repeated in place of its `*`, with a number in place of each `#`.
fn assert_linear(css: &str, body: &str, item: &str) {
    let [few, many] = [40, 400].map(|count| {
        let items = String::from_iter((0..count).map(|n| item.replace('#', &n.to_string())));
        Page::new(css, &body.replace('*', &items)).document.reads.get()
    });
    assert!(many <= few * 11, "{css} on {item}: {few} reads, then {many}");
}

#[test]
fn many_controls_are_styled_in_linear_work() {
    let css = ":checked, :invalid, :disabled, :valid > * { top: 0 }";
    for (body, item) in [
        ("<form>*", "<input type=radio name=a required>"),
        ("<form>*", "<input type=radio name=a# required>"),
        ("*<form id=f>", "<input type=radio name=a form=f>"),
        ("*", "<form id=f#><input type=radio name=a required></form>"),
        ("<fieldset>*", "<input type=radio name=a>"),
        ("<fieldset disabled>*", "<input type=radio name=a>"),
        ("<select required>*", "<option>#"),
        ("<select size=5>*", "<option selected>#"),
    ] {
        assert_linear(css, body, item);
    }
}

#[test]
fn searches_among_siblings_take_linear_work() {
    for selector in [
        "h1 ~ p",
        "h1 ~ p ~ p::before",
        "body > h1 ~ p b",
        "p:has(~ h1)",
        "p:not(:has(~ h1)) b",
        "body:has(.x) p",
        "p:nth-last-of-type(2n)",
    ] {
        for body in ["*", "<h1></h1>*", "*<h1 class=x>"] {
            assert_linear(&format!("{selector} {{ top: 0 }}"), body, "<p><b></b></p>");
        }
    }
}

#[test]
fn what_is_remembered_of_a_form_follows_its_changes() {
    let mut page = Page::new(
        ":invalid { order: 1 } option:checked { order: 2 }",
        "<form id=f><fieldset id=s><input id=a type=radio name=x required></fieldset></form>
        <input id=b type=radio name=x form=f><input id=c type=radio name=x>
        <select><option id=o><option id=p></select>",
    );
    let orders = |page: &mut Page| {
        "f s a b c o p".split(' ').map(|id| page.value(id, "order")).collect::<String>()
    };
    assert_eq!(orders(&mut page), "1111020");
    page.set("p", "selected", "");
    page.set("c", "checked", "");
    assert_eq!(orders(&mut page), "1111002");
    page.document.set_checked(page.id("b"), true);
    assert_eq!(orders(&mut page), "0000002");
    page.set("b", "form", "s");
    assert_eq!(orders(&mut page), "1110002");
}
