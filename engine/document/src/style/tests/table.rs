//! The tables of properties agree with themselves and with the manual.

use super::Page;
use crate::css::computed::ComputedStyle;
use crate::css::input::read;
use crate::css::property::{INERT, LonghandId};
use crate::css::shorthands::SHORTHANDS;

#[test]
fn every_initial_value_is_valid_and_can_be_written() {
    let initial = ComputedStyle::initial();
    for id in LonghandId::all() {
        assert!(read(&id.initial_tokens(), id.skip).is_some(), "{}", id.name);
        assert!(crate::supports(&format!("{}: {}", id.name, (id.write)(&initial))), "{}", id.name);
    }
    assert_eq!(
        [LonghandId::DIRECTION.name, LonghandId::FONT_SIZE.name],
        ["direction", "font-size"]
    );
}

#[test]
fn the_manual_names_every_property_and_no_other() {
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/css.md")).unwrap();
    let section = manual.split("\n## ").find(|section| section.starts_with("Properties")).unwrap();
    let rows = section.lines().filter(|line| line.starts_with('|'));
    let mut listed = Vec::from_iter(rows.flat_map(|row| row.split('`').skip(1).step_by(2)));
    let is_physical = |name: &&str| !name.contains("-block") && !name.contains("-inline");
    let shorthands = SHORTHANDS.iter().map(|one| one.name).filter(is_physical);
    let longhands = crate::css::longhands::LONGHANDS.iter().map(|one| one.name);
    let mut known = Vec::from_iter(longhands.chain(shorthands).chain(INERT.split(' ')));
    listed.sort_unstable();
    known.sort_unstable();
    assert_eq!(listed, known);
}

#[test]
fn font_faces_keep_only_sources_that_can_be_read() {
    let page = Page::new(
        "@font-face { font-family: My Font; font-weight: 700 300; font-stretch: condensed 125%; font-style: italic; unicode-range: U+41-5A, U+3??;
            src: local(x), url(http://a.test/f.eot), url(http://a.test/f.svg) format('svg'), url(http://a.test/f) format(woff2) }
         @media print { @font-face { font-family: Other; src: url(http://a.test/g.ttf) } }",
        "",
    );
    let expected = crate::FontFace {
        family: "My Font".into(),
        sources: vec!["http://a.test/f".parse().unwrap()],
        weight: 300.0..=700.0,
        stretch: Some(75.0..=125.0),
        italic: true,
        unicode_range: vec![0x41..=0x5a, 0x300..=0x3ff],
    };
    assert_eq!(page.styles.font_faces(), [expected]);
}
