//! A picture as text.

use kurbo::{Rect, Shape};

use crate::{
    Area, Brush, Color, Composite, Compositing, Effect, Filter, Item, Projection, RoundedBox,
};

/// Deeper groups are not indented further.
const MAX_INDENT: usize = 40;

/// One line for each item, with the contents of groups indented.
pub fn dump_picture(items: &[Item]) -> String {
    let indented = |(_, depth, line): (usize, usize, String)| {
        format!("{}{line}\n", "  ".repeat(depth.min(MAX_INDENT)))
    };
    describe_items(items).map(indented).collect()
}

/// Each item but for the ends of groups: its index, how many groups it is in, and what it is.
pub fn describe_items(items: &[Item]) -> impl Iterator<Item = (usize, usize, String)> {
    let mut depth = 0_usize;
    items.iter().enumerate().filter_map(move |(index, item)| {
        let line = match item {
            Item::Fill(Area::Box(shape), brush) => {
                format!("fill {} {}", rounded(shape), paint(brush))
            }
            Item::Fill(Area::Path(path), brush) => {
                format!("fill path in {} {}", dump_rect(path.bounding_box()), paint(brush))
            }
            Item::Fill(Area::Figure(shape), brush) => format!("{} {}", figure(shape), paint(brush)),
            Item::Shadow(shadow) => {
                let kind = if shadow.inset { "inset shadow" } else { "shadow" };
                let (shape, sigma) = (rounded(&shadow.shape), short(shadow.sigma));
                format!("{kind} {shape} sigma {sigma} {}", hex(shadow.color))
            }
            Item::Text(run, at, paint) => {
                let [x, y, size, sigma] =
                    [at.x, at.y, run.font.size.into(), paint.sigma.into()].map(short);
                let blur = if sigma > 0.0 { format!(" sigma {sigma}") } else { String::new() };
                format!("text {:?} at {x},{y} {size}px {}{blur}", run.text, hex(paint.color))
            }
            Item::Clip(shape) => format!("clip {}", rounded(shape)),
            Item::ClipPath(clip) => format!("clip path in {}", dump_rect(clip.bounds())),
            Item::Effect(group) => effect(group),
            Item::End => {
                depth = depth.saturating_sub(1);
                return None;
            }
        };
        let described = (index, depth, line);
        depth += usize::from(matches!(item, Item::Clip(_) | Item::ClipPath(_) | Item::Effect(_)));
        Some(described)
    })
}

/// A rectangle as dumps write it: `8,8 100x20`.
pub fn dump_rect(rect: Rect) -> String {
    let [x, y, width, height] = [rect.x0, rect.y0, rect.width(), rect.height()].map(short);
    format!("{x},{y} {width}x{height}")
}

/// Three decimals at most, and no negative zero.
fn short(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0 + 0.0
}

fn rounded(shape: &RoundedBox) -> String {
    if shape.is_sharp() {
        return dump_rect(shape.rect);
    }
    let radii = shape.radii.map(|radius| match (short(radius.x), short(radius.y)) {
        (x, y) if x == y => x.to_string(),
        (x, y) => format!("{x}/{y}"),
    });
    format!("{} radii {}", dump_rect(shape.rect), radii.join(","))
}

fn figure(figure: &crate::Figure) -> String {
    use crate::Figure;
    let what = match figure {
        Figure::Rect(_) => "fill",
        Figure::Ring { inner: 0.0, .. } => "fill circle in",
        Figure::Ring { .. } => "stroke circle in",
        Figure::Drawing { drawing, .. } if drawing.pen().is_some() => "stroke path in",
        Figure::Drawing { .. } => "fill path in",
    };
    format!("{what} {}", dump_rect(figure.bounds()))
}

fn hex(Color { rgb: [red, green, blue], alpha }: Color) -> String {
    let alpha =
        if alpha < 1.0 { format!("{:02x}", (alpha * 255.0).round() as u8) } else { String::new() };
    format!("#{red:02x}{green:02x}{blue:02x}{alpha}")
}

fn paint(brush: &Brush) -> String {
    match brush {
        Brush::Color(color) => hex(*color),
        Brush::Gradient(gradient) => {
            let stops = Vec::from_iter(gradient.stops.iter().map(|stop| hex(stop.1))).join(" ");
            let repeating = if gradient.repeats { "repeating " } else { "" };
            format!("{repeating}{:?} gradient {stops}", gradient.kind).to_lowercase()
        }
        Brush::Pattern(pattern) => {
            format!("pattern {}x{}", pattern.tile.width, pattern.tile.height)
        }
        Brush::Image(image) => {
            let repeated = if image.repeats { " repeated" } else { "" };
            let (size, place) = (image.size, dump_rect(image.placement));
            format!("image {}x{} at {place}{repeated}", size.width, size.height)
        }
    }
}

fn effect(effect: &Effect) -> String {
    let mut line = format!("effect {}", effect.label);
    if effect.transform != Projection::IDENTITY {
        line += &match effect.transform.as_affine() {
            Some(affine) => format!(" matrix {:?}", affine.as_coeffs().map(short)),
            None => format!(" projection {:?}", effect.transform.0.map(|row| row.map(short))),
        };
    }
    if effect.opacity < 1.0 {
        line += &format!(" opacity {}", short(effect.opacity.into()));
    }
    if let Some(compositing) = &effect.compositing {
        line += &isolation(compositing);
    }
    if let Some(promotion) = effect.promotion {
        line += &format!(" ({promotion})");
    }
    line
}

fn isolation(Compositing { backdrop, filters, operator }: &Compositing) -> String {
    let list = |filters: &[Filter]| Vec::from_iter(filters.iter().map(filter)).join(", ");
    let mut words = String::new();
    if let Some(backdrop) = backdrop {
        words += &format!(" backdrop {} in {}", list(&backdrop.filters), rounded(&backdrop.shape));
    }
    if !filters.is_empty() {
        words += &format!(" filter {}", list(filters));
    }
    if *operator != Composite::SourceOver {
        words += &format!(" blend {}", operator.name());
    }
    if words.is_empty() { " isolated".to_owned() } else { words }
}

fn filter(filter: &Filter) -> String {
    match *filter {
        Filter::Blur(sigma) if sigma.x == sigma.y => format!("blur {}", short(sigma.x)),
        Filter::Blur(sigma) => format!("blur {}/{}", short(sigma.x), short(sigma.y)),
        Filter::Offset(by) => format!("offset {},{}", short(by.x), short(by.y)),
        Filter::DropShadow { offset, sigma, color } => {
            let [x, y, sigma] = [offset.x, offset.y, sigma].map(short);
            format!("drop shadow {x},{y} sigma {sigma} {}", hex(color))
        }
        Filter::Matrix(_) => "colour matrix".to_owned(),
        Filter::LuminanceMask => "luminance to alpha".to_owned(),
    }
}
