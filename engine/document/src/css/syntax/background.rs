//! Positions, images and shadows: <https://drafts.csswg.org/css-backgrounds/>

use std::rc::Rc;

use browserlab_raster::Color;
use taffy::{Point, Size};

use super::amounts::{Px, Unsigned, write_px};
use super::{AutoOr, Blend, Syntax, image_set, write_all};
use crate::css::computed::ComputedStyle;
use crate::css::computed::keywords::Repeat;
use crate::css::computed::values::{BackgroundSize, Gradient, Image, Length, Shadow, StyleColor};
use crate::css::input::Input;
use crate::css::token::{Token, write_text};

/// A position along one axis: a length, an edge, or an edge and a distance from it.
pub(crate) struct Along<const VERTICAL: bool>;
pub(crate) type Across = Along<false>;
pub(crate) type Down = Along<true>;

impl<const VERTICAL: bool> Syntax for Along<VERTICAL> {
    type Value = Length;

    fn parse(input: &mut Input) -> Option<Length> {
        let (near, far) = if VERTICAL { ("top", "bottom") } else { ("left", "right") };
        if input.eat(near) {
            Some(input.length().unwrap_or(Length::Fraction(0.0)))
        } else if input.eat(far) {
            let distance = input.length().unwrap_or(Length::ZERO);
            Some(Length::sum(vec![Length::Fraction(1.0), distance.times(-1.0)]))
        } else {
            input.choose(&[(Length::Fraction(0.5), "center")]).or_else(|| input.length())
        }
    }

    fn write(length: &Length, style: &ComputedStyle) -> String {
        Length::write(length, style)
    }

    fn mix(from: &Length, to: &Length, blend: Blend) -> Option<Length> {
        Length::mix(from, to, blend)
    }
}

/// Takes a position of one to four tokens, and returns those of its x and of its y.
pub(crate) fn split_position(input: &mut Input) -> Option<[Vec<Token>; 2]> {
    let (outer, centre) = (*input, [Token::word("center")]);
    let fits = |x: &[Token], y: &[Token]| {
        let is_x = Input { tokens: x, ..outer }.entirely(Across::parse).is_some();
        let is_y = Input { tokens: y, ..outer }.entirely(Down::parse).is_some();
        (is_x && is_y).then(|| [x.to_vec(), y.to_vec()])
    };
    (1..=outer.tokens.len().min(4)).rev().find_map(|count| {
        let (taken, rest) = outer.tokens.split_at(count);
        let split = |at: usize| {
            let (first, second) = taken.split_at(at);
            let second = if count == 1 { &centre } else { second };
            // Only words can say which axis they are for.
            let are_named = first[0].as_word().and(second.first()?.as_word()).is_some();
            let in_order = fits(first, second).filter(|_| count <= 2 || are_named);
            in_order.or_else(|| fits(second, first).filter(|_| are_named))
        };
        (1..=count.min(2)).find_map(split).inspect(|_| input.tokens = rest)
    })
}

pub(crate) struct Position;

impl Syntax for Position {
    type Value = Point<Length>;

    fn parse(input: &mut Input) -> Option<Point<Length>> {
        let [x, y] = split_position(input)?;
        let x = Input { tokens: &x, ..*input }.parse::<Across>()?;
        Some(Point { x, y: Input { tokens: &y, ..*input }.parse::<Down>()? })
    }

    fn write(point: &Point<Length>, style: &ComputedStyle) -> String {
        format!("{} {}", Length::write(&point.x, style), Length::write(&point.y, style))
    }

    fn mix(from: &Point<Length>, to: &Point<Length>, blend: Blend) -> Option<Point<Length>> {
        Some(Point {
            x: Length::mix(&from.x, &to.x, blend)?,
            y: Length::mix(&from.y, &to.y, blend)?,
        })
    }
}

impl Syntax for Image {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        let url = input.token(|token| match token {
            Token::Url(_, Some(url)) => Some(Self::Url(url.clone())),
            // A URL that names nothing is valid, and draws nothing.
            Token::Url(_, None) => Some(Self::Gradient(Rc::new(Gradient::transparent()))),
            _ => None,
        });
        url.or_else(|| image_set::parse(input).map(Self::Set))
            .or_else(|| Some(Self::Gradient(Rc::new(Gradient::parse(input)?))))
    }

    fn write(image: &Self, style: &ComputedStyle) -> String {
        match image {
            Self::Url(url) => format!("url({})", write_text(url.as_str())),
            Self::Set(options) => image_set::write(options),
            Self::Gradient(gradient) => Gradient::write(gradient, style),
        }
    }
}

type Extent = AutoOr<Unsigned<Length>>;

impl Syntax for BackgroundSize {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        input.choose(&[(Self::Cover, "cover"), (Self::Contain, "contain")]).or_else(|| {
            let width = input.parse::<Extent>()?;
            Some(Self::Explicit(Size { width, height: input.parse::<Extent>().flatten() }))
        })
    }

    fn write(size: &Self, style: &ComputedStyle) -> String {
        match size {
            Self::Cover => "cover".into(),
            Self::Contain => "contain".into(),
            Self::Explicit(Size { width, height: None }) => Extent::write(width, style),
            Self::Explicit(Size { width, height }) => {
                format!("{} {}", Extent::write(width, style), Extent::write(height, style))
            }
        }
    }

    fn mix(from: &Self, to: &Self, blend: Blend) -> Option<Self> {
        let (Self::Explicit(from), Self::Explicit(to)) = (from, to) else { return None };
        let mix =
            |a: &Option<_>, b| if a == b { Some(a.clone()) } else { Extent::mix(a, b, blend) };
        let width = mix(&from.width, &to.width)?;
        Some(Self::Explicit(Size { width, height: mix(&from.height, &to.height)? }))
    }
}

/// `background-repeat`.
pub(crate) struct Tiling;

const ONE_AXIS: &[(Point<Repeat>, &str)] = &[
    (Point { x: Repeat::Repeat, y: Repeat::NoRepeat }, "repeat-x"),
    (Point { x: Repeat::NoRepeat, y: Repeat::Repeat }, "repeat-y"),
];

impl Syntax for Tiling {
    type Value = Point<Repeat>;

    fn parse(input: &mut Input) -> Option<Point<Repeat>> {
        input.choose(ONE_AXIS).or_else(|| {
            let x = Repeat::parse(input)?;
            Some(Point { x, y: Repeat::parse(input).unwrap_or(x) })
        })
    }

    fn write(tiling: &Point<Repeat>, style: &ComputedStyle) -> String {
        super::word_for(ONE_AXIS, tiling).unwrap_or_else(|| Repeat::write(&tiling.x, style))
    }
}

/// One shadow. That of text has no spread and cannot be inset.
pub(super) struct OneShadow<const OF_BOX: bool>;

impl<const OF_BOX: bool> Syntax for OneShadow<OF_BOX> {
    type Value = Shadow;

    fn parse(input: &mut Input) -> Option<Shadow> {
        let (mut color, mut inset) = (None, false);
        let mut extras = |input: &mut Input| {
            for _ in 0..2 {
                inset = inset || (OF_BOX && input.eat("inset"));
                color = color.or_else(|| input.parse::<StyleColor>());
            }
        };
        extras(input);
        let offset = Point { x: input.px()?, y: input.px()? };
        let blur = input.parse::<Unsigned<Px>>();
        let spread = blur.filter(|_| OF_BOX).and_then(|_| input.px()).unwrap_or(0.0);
        extras(input);
        let color = color.unwrap_or(StyleColor::Current);
        Some(Shadow { offset, blur: blur.unwrap_or(0.0), spread, color, inset })
    }

    fn write(shadow: &Shadow, style: &ComputedStyle) -> String {
        let mut parts = vec![StyleColor::write(&shadow.color, style)];
        parts.extend([shadow.offset.x, shadow.offset.y, shadow.blur].map(write_px));
        parts.extend(OF_BOX.then(|| write_px(shadow.spread)));
        parts.extend(shadow.inset.then(|| "inset".into()));
        parts.join(" ")
    }

    fn mix(from: &Shadow, to: &Shadow, blend: Blend) -> Option<Shadow> {
        let x = blend.between(from.offset.x, to.offset.x);
        Some(Shadow {
            offset: Point { x, y: blend.between(from.offset.y, to.offset.y) },
            blur: blend.between(from.blur, to.blur).max(0.0),
            spread: blend.between(from.spread, to.spread),
            color: StyleColor::mix(&from.color, &to.color, blend)?,
            inset: (from.inset == to.inset).then_some(to.inset)?,
        })
    }
}

pub(crate) struct Shadows<const OF_BOX: bool>;
pub(crate) type BoxShadows = Shadows<true>;
pub(crate) type TextShadows = Shadows<false>;

impl<const OF_BOX: bool> Syntax for Shadows<OF_BOX> {
    type Value = Vec<Shadow>;

    fn parse(input: &mut Input) -> Option<Vec<Shadow>> {
        if input.eat("none") { Some(Vec::new()) } else { input.list(OneShadow::<OF_BOX>::parse) }
    }

    fn write(shadows: &Vec<Shadow>, style: &ComputedStyle) -> String {
        match &shadows[..] {
            [] => "none".into(),
            shadows => write_all::<OneShadow<OF_BOX>>(shadows, ", ", style),
        }
    }

    /// The shorter list is padded with shadows that show nothing.
    fn mix(from: &Vec<Shadow>, to: &Vec<Shadow>, blend: Blend) -> Option<Vec<Shadow>> {
        let color = StyleColor::Color(Color { rgb: [0; 3], alpha: 0.0 });
        let mix = |index| {
            let inset = from.get(index).or(to.get(index)).is_some_and(|s: &Shadow| s.inset);
            let blank = Shadow { offset: Point::ZERO, blur: 0.0, spread: 0.0, color, inset };
            let [from, to] = [from, to].map(|list| list.get(index).unwrap_or(&blank));
            OneShadow::<OF_BOX>::mix(from, to, blend)
        };
        (0..from.len().max(to.len())).map(mix).collect()
    }
}
