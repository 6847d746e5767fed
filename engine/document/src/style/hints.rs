//! The attributes that stand for CSS, such as `<td width=100>`.
//!
//! <https://html.spec.whatwg.org/multipage/rendering.html#presentational-hints>

use crate::css::token::write_text;
use crate::{Document, Element, NodeId, parse_color, serialize_color};

/// From an attribute's value to what replaces `$` in its declarations.
type Reader = fn(&str) -> Option<String>;

const BLOCKS: &str = "div caption thead tbody tfoot tr td th";
const ROWS_AND_CELLS: &str = "thead tbody tfoot tr td th col colgroup";
const EMBEDDED: &str = "img iframe embed object video";

/// An attribute, the tags that it is for, how to read it, and what it means.
const HINTS: &[(&str, &str, Reader, &str)] = &[
    ("width", "img iframe embed object video hr col colgroup", dimension, "width:$"),
    ("width", "table td th", nonzero_dimension, "width:$"),
    ("height", "img iframe embed object video thead tbody tfoot tr", dimension, "height:$"),
    ("height", "table td th", nonzero_dimension, "height:$"),
    ("hspace", EMBEDDED, dimension, "margin-left:$;margin-right:$"),
    ("vspace", EMBEDDED, dimension, "margin-top:$;margin-bottom:$"),
    ("align", BLOCKS, block_alignment, "text-align:$"),
    ("align", "p h1 h2 h3 h4 h5 h6", |v| one_of(v, "left right center justify"), "text-align:$"),
    ("align", "img iframe embed object video table", |v| one_of(v, "left right"), "float:$"),
    ("align", EMBEDDED, |v| one_of(v, "top middle baseline"), "vertical-align:$"),
    ("align", "table", |v| one_of(v, "center"), "margin-inline:auto"),
    ("align", "hr", |v| one_of(v, "left right"), "margin-$:0"),
    ("valign", ROWS_AND_CELLS, |v| one_of(v, "top middle bottom baseline"), "vertical-align:$"),
    ("nowrap", "td th", |_| Some(String::new()), "white-space:nowrap"),
    (
        "clear",
        "br",
        |v| one_of(v, "left right both").or(one_of(v, "all").map(|_| "both".into())),
        "clear:$",
    ),
    ("bgcolor", "body table thead tbody tfoot tr td th", color, "background-color:$"),
    ("background", "body table tr td th", |v| Some(write_text(v)), "background-image:url($)"),
    ("text", "body", color, "color:$"),
    ("marginwidth", "body", pixels, "margin-left:$;margin-right:$"),
    ("marginheight", "body", pixels, "margin-top:$;margin-bottom:$"),
    ("leftmargin", "body", pixels, "margin-left:$;margin-right:$"),
    ("topmargin", "body", pixels, "margin-top:$;margin-bottom:$"),
    ("color", "font", color, "color:$"),
    ("face", "font", families, "font-family:$"),
    ("size", "font", font_size, "font-size:$"),
    ("color", "hr", color, "border-style:solid;border-color:$;background-color:$"),
    ("noshade", "hr", |_| Some(String::new()), "border-style:solid;background-color:currentcolor"),
    ("size", "hr", pixels, "height:calc($ - 2px)"),
    ("border", "img object", pixels, "border-style:solid;border-width:$"),
    ("border", "table", table_border, "border-style:outset;border-width:$"),
    ("bordercolor", "table", color, "border-color:$"),
    ("cellspacing", "table", pixels, "border-spacing:$"),
    ("frameborder", "iframe", |v| one_of(v, "0 no"), "border-width:0"),
    ("type", "ol ul li", list_type, "list-style-type:$"),
];

/// The declarations that the attributes of `element` stand for.
pub(super) fn declarations(document: &Document, id: NodeId, element: &Element) -> String {
    let (mut css, tag) =
        (super::content_hints::declarations(document, id), element.html_tag().unwrap_or_default());
    if matches!(tag, "td" | "th")
        && let Some(table) = document.lineage(id).find(|&id| document.html_tag(id) == Some("table"))
    {
        if let Some(padding) = document.attribute(table, "cellpadding").and_then(pixels) {
            css += &format!("padding:{padding};");
        }
        if document.attribute(table, "border").and_then(table_border).is_some() {
            css += "border:1px inset;border-color:inherit;";
        }
    }
    for (name, value) in element.attributes() {
        for (_, tags, read, meaning) in HINTS.iter().filter(|hint| hint.0 == name) {
            if let Some(value) =
                tags.split(' ').any(|one| one == tag).then(|| read(value)).flatten()
            {
                css += &(meaning.replace('$', &value) + ";");
            }
        }
    }
    let side = |name| element.attribute(name).filter(|value| !value.contains('%')).and_then(number);
    if matches!(tag, "img" | "video" | "canvas")
        && let (Some(width), Some(height)) = (side("width"), side("height"))
    {
        css += &format!("aspect-ratio:auto {width}/{height}");
    }
    css
}

/// The elements whose style may depend on the attribute `name` of `id`, whatever the selectors.
pub(super) fn affected_by(document: &Document, id: NodeId, name: &str) -> Vec<NodeId> {
    match name {
        "cellpadding" | "border" if document.html_tag(id) == Some("table") => {
            let is_cell = |node| matches!(document.html_tag(node), Some("td" | "th"));
            document.subtree(id).filter(|&node| node == id || is_cell(node)).collect()
        }
        "dir" => vec![id],
        _ => Vec::from_iter(HINTS.iter().any(|hint| hint.0 == name).then_some(id)),
    }
}

/// The number that `text` starts with.
fn number(text: &str) -> Option<f32> {
    text.trim_start()
        .split(|c: char| !c.is_ascii_digit() && c != '.')
        .next()?
        .parse()
        .ok()
        .filter(|n: &f32| n.is_finite())
}

fn pixels(text: &str) -> Option<String> {
    Some(format!("{}px", number(text)?.floor()))
}

fn dimension(text: &str) -> Option<String> {
    Some(format!("{}{}", number(text)?, if text.contains('%') { "%" } else { "px" }))
}

fn nonzero_dimension(text: &str) -> Option<String> {
    dimension(text).filter(|_| number(text) != Some(0.0))
}

fn table_border(text: &str) -> Option<String> {
    Some(pixels(text).unwrap_or("1px".into())).filter(|width| width != "0px")
}

fn one_of(text: &str, words: &str) -> Option<String> {
    words.split(' ').find(|word| word.eq_ignore_ascii_case(text)).map(String::from)
}

/// Unlike `text-align`, the attribute also moves the blocks inside.
fn block_alignment(text: &str) -> Option<String> {
    let side =
        one_of(text, "left right center").or(one_of(text, "middle").map(|_| "center".into()));
    side.map(|side| format!("-webkit-{side}")).or(one_of(text, "justify"))
}

fn color(text: &str) -> Option<String> {
    let parse = |text: &str| parse_color(text, || browserlab_raster::Color::BLACK);
    parse(text).or_else(|| parse(&format!("#{text}"))).map(serialize_color)
}

fn families(text: &str) -> Option<String> {
    let family = |name: &str| {
        one_of(name.trim(), "serif sans-serif monospace").unwrap_or(write_text(name.trim()))
    };
    Some(Vec::from_iter(text.split(',').map(family)).join(","))
}

fn font_size(text: &str) -> Option<String> {
    let sizes = ["x-small", "small", "medium", "large", "x-large", "xx-large", "xxx-large"];
    let base = if text.trim().starts_with(['+', '-']) { 3 } else { 0 };
    let size = text.trim().parse::<i32>().ok()?.saturating_add(base);
    Some(sizes[size.clamp(1, 7) as usize - 1].into())
}

fn list_type(text: &str) -> Option<String> {
    Some(String::from(match text {
        "1" => "decimal",
        "a" => "lower-alpha",
        "A" => "upper-alpha",
        "i" => "lower-roman",
        "I" => "upper-roman",
        _ => return one_of(text, "disc circle square none"),
    }))
}
