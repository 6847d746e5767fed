//! `clip-path` and the parts of `mask`: <https://drafts.fxtf.org/css-masking/>

use std::rc::Rc;

use super::{Blend, Syntax};
use crate::css::computed::ComputedStyle;
use crate::css::computed::compositing::{
    BlendMode, ClipPathValue, MaskComposite, MaskImage, ReferenceBox,
};
use crate::css::computed::shapes::BasicShape;
use crate::css::computed::values::Image;
use crate::css::input::Input;
use crate::css::token::{Token, write_text};

/// Declares grammars that take some of the words of a keyword, and perhaps other names for them.
macro_rules! subsets {
    ($($(#[$doc:meta])* $name:ident: $keyword:ty, but not $left_out:expr, and also $aliases:expr;)+) => {$(
        $(#[$doc])*
        pub(crate) struct $name;

        impl Syntax for $name {
            type Value = $keyword;

            fn parse(input: &mut Input) -> Option<$keyword> {
                let left_out: &[$keyword] = &$left_out;
                let value = input.choose(&$aliases).or_else(|| <$keyword>::parse(input));
                value.filter(|value| !left_out.contains(value))
            }

            fn write(value: &$keyword, style: &ComputedStyle) -> String {
                <$keyword>::write(value, style)
            }
        }
    )+};
}

subsets! {
    ShapeBox: ReferenceBox, but not [ReferenceBox::NoClip], and also [];
    MaskOrigin: ReferenceBox, but not [ReferenceBox::Margin, ReferenceBox::NoClip], and also [];
    MaskClip: ReferenceBox, but not [ReferenceBox::Margin], and also [];
    BackgroundBlendMode: BlendMode, but not [BlendMode::PlusLighter], and also [];
    /// DEVIATION: it takes the words of `-webkit-mask-composite` with or without that prefix.
    MaskOperator: MaskComposite, but not [], and also [
        (MaskComposite::Add, "source-over"),
        (MaskComposite::Subtract, "source-out"),
        (MaskComposite::Intersect, "source-in"),
        (MaskComposite::Exclude, "xor"),
    ];
}

impl Syntax for ClipPathValue {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        if let Some(url) = written_url(input, |_| true) {
            return Some(Self::Url(url));
        }
        let room = input.parse::<ShapeBox>();
        let shape = input.parse::<BasicShape>().map(Rc::new);
        let room = room.or_else(|| input.parse::<ShapeBox>());
        (shape.is_some() || room.is_some()).then(|| Self::Shape(shape, room.unwrap_or_default()))
    }

    fn write(value: &Self, style: &ComputedStyle) -> String {
        match value {
            Self::Url(url) => format!("url({})", write_text(url)),
            Self::Shape(None, room) => ShapeBox::write(room, style),
            Self::Shape(Some(shape), ReferenceBox::Border) => BasicShape::write(shape, style),
            Self::Shape(Some(shape), room) => {
                format!("{} {}", BasicShape::write(shape, style), ShapeBox::write(room, style))
            }
        }
    }

    fn mix(from: &Self, to: &Self, blend: Blend) -> Option<Self> {
        match (from, to) {
            (Self::Shape(Some(from), room), Self::Shape(Some(to), other)) if room == other => {
                Some(Self::Shape(Some(Rc::new(BasicShape::mix(from, to, blend)?)), *room))
            }
            _ => None,
        }
    }
}

impl Syntax for MaskImage {
    type Value = Self;

    fn parse(input: &mut Input) -> Option<Self> {
        let element = written_url(input, |url| url.starts_with('#')).map(Self::Element);
        element.or_else(|| Image::parse(input).map(Self::Image))
    }

    fn write(value: &Self, style: &ComputedStyle) -> String {
        match value {
            Self::Element(url) => format!("url({})", write_text(url)),
            Self::Image(image) => Image::write(image, style),
        }
    }
}

fn written_url(input: &mut Input, accepts: impl Fn(&str) -> bool) -> Option<Rc<str>> {
    input.token(|token| match token {
        Token::Url(written, _) if accepts(written) => Some(written.clone()),
        _ => None,
    })
}
