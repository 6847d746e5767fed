//! Extreme and broken CSS meets the limits that `docs/css.md` states.

use super::Page;

#[test]
fn huge_values_are_clamped() {
    for (name, value, computed) in [
        ("width", "1e30px", "33554400px"),
        ("margin-left", "calc(-1px * infinity)", "-33554400px"),
        ("width", "calc(0px / 0)", "0px"),
        ("font-size", "1e9em", "10000px"),
        ("grid-template-rows", "repeat(99999999, 1px)", "repeat(1000, 1px)"),
        ("grid-row-end", "span 99999999", "span 1000"),
        ("grid-template-rows", &"repeat(1000, 1px)".repeat(11), "none"),
    ] {
        assert_eq!(
            Page::new(&format!("p {{ {name}: {value} }}"), "<p id=p>").value("p", name),
            computed
        );
    }
}

#[test]
fn what_is_nested_too_deeply_is_dropped_and_the_next_rule_applies() {
    let nest =
        |open: &str, inner, close: &str, depth| open.repeat(depth) + inner + &close.repeat(depth);
    for rule in [
        format!("p {{ top: {} }}", nest("calc(", "1px", ")", 20_000)),
        format!("{} {{ top: 1px }}", nest(":not(:not(", "p", "))", 20_000)),
        nest("@media all {", "p { top: 1px }", "}", 20_000),
        format!("p {{ {} }}", nest("&&&& {", "top: 1px", "}", 40)),
    ] {
        let mut page = Page::new(&(rule + "p { left: 2px }"), "<p id=p>");
        assert_eq!([page.value("p", "top"), page.value("p", "left")], ["auto", "2px"]);
    }
}

#[test]
fn variables_cannot_grow_without_end() {
    let chain = |link: &str, length| {
        let links = String::from_iter(
            (0..length)
                .map(|n| format!("--v{}: {};", n + 1, link.replace('$', &format!("var(--v{n})")))),
        );
        Page::new(&format!("p {{ --v0: 1px; {links} top: var(--v{length}, 7px) }}"), "<p id=p>")
            .value("p", "top")
    };
    assert_eq!(chain("$", 60), "1px");
    assert_eq!(chain("$", 10_000), "7px");
    assert_eq!(chain("$ $ $ $", 30), "7px");
    assert_eq!(chain("calc((($)))", 30), "7px");
}

#[test]
fn a_very_deep_tree_is_styled_without_recursion() {
    let mut page = Page::new(".a div { color: red }", "<p id=top>");
    let leaf = (0..50_000).fold(page.id("top"), |parent, _| page.insert(parent, "div", None));
    page.document.reads.set(0);
    assert_eq!(page.update(), 50_000);
    assert!(page.document.reads.get() < 50_000 * 200);
    assert_eq!(page.set("top", "style", "font-size: 9px"), 50_001);
    assert_eq!(page.styles.get(leaf).unwrap().own.text.font_size, 9.0);
}

#[test]
fn what_is_unsupported_is_counted() {
    let css = "p { contain: paint; cursor: pointer; contain: none; -moz-x: 1; display: ruby; a:hover { top: 0 } }
        @container (width > 1px) { p { top: 0 } } p:nope { top: 0 } p::first-line, b { top: 0 }";
    assert_eq!(
        Page::new(css, &"<p style='contain: paint'>".repeat(2))
            .styles
            .unsupported()
            .summary()
            .unwrap(),
        "unsupported or invalid CSS was ignored: `contain` (3), `::first-line` (1), `@container` (1), \
         `display: ruby` (1), `p:nope` (1)"
    );
}

#[test]
fn scrambled_css_is_survived_and_reads_back_as_it_was_written() {
    let words = Vec::from_iter(
        "0 1 -2 1e38 3px 50% 1fr 1s 90deg auto none red span a / , 'a' '' [a] () left top dense \
         calc(1px*1e38) var(--a) url(a) repeat(2,1px) scale(0) inset bold auto-flow inherit #fff"
            .split(' '),
    );
    let (mut random, names) = (fastrand::Rng::with_seed(1), crate::property_names());
    let source =
        &mut crate::Source { base: None, quirks: false, unsupported: &mut Default::default() };
    let mut page = Page::new("p { transition: 1s }", "<p id=p>");
    for step in 0..20_000 {
        let value =
            Vec::from_iter((0..random.usize(1..5)).map(|_| *random.choice(&words).unwrap()))
                .join(" ");
        let name = random.choice(&names).unwrap();
        let text = crate::Declarations::parse(&format!("{name}: {value}"), source).text();
        if !text.is_empty() {
            assert_eq!(crate::Declarations::parse(&text, source).text(), text);
            page.styles.set_time(f64::from(step));
            page.set("p", "style", &text);
            page.value("p", name);
        }
    }
}
