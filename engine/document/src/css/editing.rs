//! Declarations as script reads and changes them: <https://drafts.csswg.org/cssom/>

use std::rc::Rc;

use cssparser::Parser;

use super::declarations::{Declaration, Declarations, Source, Value, Wide, Written};
use super::font;
use super::input::read;
use super::property::{Named, Property};
use super::shorthands::{Form, SHORTHANDS, Shorthand};
use super::syntax::{Syntax, word_for};
use super::token::{Token, write_name, write_tokens};
use crate::css::computed::values::StyleColor;

impl Declarations {
    pub(crate) fn declares(&self, name: &str) -> bool {
        self.0.iter().any(|declaration| declaration.property.name() == name)
    }

    /// The declaration of `property` that counts.
    fn find(&self, property: &Property) -> Option<&Declaration> {
        self.0.iter().filter(|one| one.property == *property).max_by_key(|one| one.important)
    }

    fn find_all(&self, named: &Named) -> Option<Vec<&Declaration>> {
        let all =
            named.properties().iter().map(|one| self.find(one)).collect::<Option<Vec<_>>>()?;
        all.iter().all(|one| one.important == all[0].important).then_some(all)
    }

    fn winners(&self) -> impl Iterator<Item = &Declaration> {
        self.0
            .iter()
            .filter(|&one| self.find(&one.property).is_some_and(|winner| std::ptr::eq(one, winner)))
    }

    /// Whether it declares nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The names of its longhands and custom properties.
    pub fn names(&self) -> Vec<String> {
        self.winners().map(|one| one.property.name().into()).collect()
    }

    /// The value of `name`, or nothing if it has none that can be written.
    pub fn value(&self, name: &str) -> String {
        let text = Named::find(name).and_then(|named| match (self.find_all(&named)?, named) {
            (all, Named::Shorthand(shorthand)) => shorthand_text(shorthand, &all, false),
            (one, Named::One(_)) => one[0].text(),
        });
        text.unwrap_or_default()
    }

    /// Whether `name` is declared `!important`.
    pub fn is_important(&self, name: &str) -> bool {
        Named::find(name)
            .and_then(|named| self.find_all(&named))
            .is_some_and(|all| all[0].important)
    }

    /// Sets `name`, or removes it if `value` is empty. Returns false if that is invalid.
    pub fn set(&mut self, name: &str, value: &str, important: bool, source: &mut Source) -> bool {
        let mut new = Self::default();
        let is_removal = value.trim_ascii().is_empty();
        if !is_removal
            && (new.read_one(name, &mut Parser::new(value), source).is_none() || new.0[0].important)
        {
            return false;
        }
        self.0 = self.winners().cloned().collect();
        // What cannot be written without its shorthand has to come before what overrides it.
        let is_bound = |one: &Declaration| one.text().is_none();
        let removed = Named::find(name).map(|named| named.properties()).unwrap_or_default();
        let keeps_place = !is_removal && !self.0.iter().any(is_bound);
        self.0.retain(|one| keeps_place || !removed.contains(&one.property));
        for declaration in new.0.into_iter().map(|one| Declaration { important, ..one }) {
            match self.0.iter_mut().find(|one| one.property == declaration.property) {
                Some(old) => *old = declaration,
                None => self.0.push(declaration),
            }
        }
        true
    }

    /// As the text of a `style` attribute, with shorthands where they say the same.
    pub fn text(&self) -> String {
        let (mut lines, mut written) = (Vec::new(), Vec::new());
        for declaration in self.winners() {
            if written.contains(&declaration.property) {
                continue;
            }
            let shorten = |shorthand: &'static Shorthand| {
                let properties = shorthand.properties();
                let fits = properties.contains(&declaration.property)
                    && !properties.iter().any(|p| written.contains(p));
                let all = fits.then(|| self.find_all(&Named::Shorthand(shorthand)))??;
                Some((
                    shorthand.name.into(),
                    shorthand_text(shorthand, &all, true)?,
                    properties.to_vec(),
                ))
            };
            let own = declaration.written.shorthand;
            let sides = SHORTHANDS.iter().filter(|one| matches!(one.form, Form::Sides));
            let (name, value, covered) =
                own.into_iter().chain(sides).find_map(shorten).unwrap_or_else(|| {
                    let Some(text) = declaration.text() else {
                        let kin = self
                            .0
                            .iter()
                            .filter(|one| Rc::ptr_eq(&one.written, &declaration.written));
                        let name = own.map_or("", |shorthand| shorthand.name).into();
                        return (
                            name,
                            declaration.written.text(),
                            kin.map(|one| one.property.clone()).collect(),
                        );
                    };
                    (
                        write_name(declaration.property.name()),
                        text,
                        vec![declaration.property.clone()],
                    )
                });
            written.extend(covered);
            lines.push(format!(
                "{name}: {value}{};",
                if declaration.important { " !important" } else { "" }
            ));
        }
        lines.join(" ")
    }
}

impl Written {
    fn text(&self) -> String {
        self.text.as_deref().map_or_else(|| tidy(&self.tokens), String::from)
    }
}

impl Declaration {
    /// `None` for a part of a shorthand with a `var()` in it.
    fn text(&self) -> Option<String> {
        match (&self.value, &self.property) {
            (Value::Wide(wide), _) => word_for(Wide::WORDS, wide),
            (Value::Tokens(tokens), Property::Longhand(_, [id, _])) => Some(match &tokens[..] {
                [Token::Number(0.0, _)] if id.takes_zero_as_px() => "0px".into(),
                [Token::Word { lower, .. }] if !id.takes_names() => write_name(lower),
                tokens => tidy(tokens),
            }),
            _ => self.written.shorthand.is_none().then(|| self.written.text()),
        }
    }
}

/// Writes tokens, with sRGB colours as `rgb()`.
fn tidy(tokens: &[Token]) -> String {
    let tidy = |token: &Token| {
        let is_srgb = match token {
            Token::Function(name, _) => matches!(&**name, "rgb" | "rgba" | "hsl" | "hsla" | "hwb"),
            token => matches!(token, Token::Hash(_)),
        };
        match is_srgb.then(|| read(std::slice::from_ref(token), StyleColor::parse)).flatten() {
            Some(StyleColor::Color(color)) => Token::Other(super::color::write_rgb(color).into()),
            _ => token.clone(),
        }
    };
    write_tokens(&Vec::from_iter(tokens.iter().map(tidy)))
}

/// `is_exact` asks for text that is sure to parse back into the same longhands.
fn shorthand_text(shorthand: &Shorthand, all: &[&Declaration], is_exact: bool) -> Option<String> {
    let (first, is_sides) = (&all[0].written, matches!(shorthand.form, Form::Sides));
    let has_tokens = all.iter().all(|one| matches!(one.value, Value::Tokens(_)));
    let is_as_written = first.shorthand.is_some_and(|own| own.name == shorthand.name)
        && all.iter().all(|one| Rc::ptr_eq(&one.written, first));
    if is_as_written && !(has_tokens && (is_sides || shorthand.name == "flex")) {
        return Some(first.text());
    }
    let values = all.iter().map(|one| one.text()).collect::<Option<Vec<_>>>()?;
    let may_compose = has_tokens && (is_sides || is_as_written || !is_exact);
    may_compose.then(|| shorthand.compose(&values, false))?
}

impl Shorthand {
    /// Its value from those of its longhands. Unless `is_complete`, initial ones are left out.
    pub(crate) fn compose(&self, values: &[String], is_complete: bool) -> Option<String> {
        let ids = self.longhands();
        let joined = |values: &[&str], is_complete: bool| {
            let said =
                values.iter().zip(&ids).filter(|(value, id)| is_complete || **value != id.initial);
            let said = Vec::from_iter(said.map(|(value, _)| *value));
            if said.is_empty() { values[0].into() } else { said.join(" ") }
        };
        let values = Vec::from_iter(values.iter().map(String::as_str));
        Some(match (self.form, self.name, &values[..]) {
            (Form::Sides, ..) => shortest(values),
            (Form::AnyOrder(count), ..)
                if values.chunks(count).all(|side| *side == values[..count]) =>
            {
                joined(&values[..count], is_complete && self.name != "text-decoration")
            }
            (Form::Lines, ..) => {
                let said = values.iter().rposition(|value| *value != "auto").unwrap_or(0);
                values[..=said].join(" / ")
            }
            (_, "animation", _) => layers(&values, |layer| match joined(layer, false) {
                // The first time is read as the duration, so a delay cannot stand alone.
                said if layer[0] == "0s" && layer[2] != "0s" => format!("0s {said}"),
                said if said == "0s" => "none".into(),
                said => said,
            }),
            (Form::Layers, ..) => layers(&values, |layer| joined(layer, false)),
            (_, "background-position", _) => layers(&values, |layer| layer.join(" ")),
            (_, "border-radius", _) => {
                let corners = values.iter().map(|both| match both.split_once(' ') {
                    Some(radii) if !both.contains('(') => radii,
                    _ => (*both, *both),
                });
                let (across, down): (Vec<_>, Vec<_>) = corners.unzip();
                if across == down {
                    shortest(across)
                } else {
                    shortest(across) + " / " + &shortest(down)
                }
            }
            (_, "flex", _) => values.join(" "),
            (_, "list-style", [position, kind]) if is_complete => format!("{position} none {kind}"),
            (_, "list-style", _) => joined(&values, false),
            (_, "grid-template", ["none", "none", "none"]) => "none".into(),
            (_, "grid-template", [rows, columns, "none"]) => format!("{rows} / {columns}"),
            (_, "font", &[style, weight, size, height, family, "normal", caps, stretch]) => {
                // The shorthand can say only these.
                matches!(caps, "normal" | "small-caps").then_some(())?;
                let stretch = font::stretch_keyword(stretch)?;
                let slash = if height == "normal" { "normal" } else { "/" };
                let parts = [
                    style,
                    caps,
                    if weight == "400" { "normal" } else { weight },
                    stretch,
                    size,
                    slash,
                    height,
                    family,
                ];
                Vec::from_iter(parts.into_iter().filter(|part| *part != "normal")).join(" ")
            }
            (_, "background", [image, x, y, size, repeat, origin, clip, color])
                if !size.contains(", ") =>
            {
                format!("{color} {image} {repeat} scroll {x} {y} / {size} {origin} {clip}")
            }
            (_, "mask", _) => layers(&values, mask_layer),
            _ => return None,
        })
    }
}

/// One layer of `mask`, without its initial values.
fn mask_layer(values: &[&str]) -> String {
    let &[image, position, size, repeat, origin, clip, composite, mode] = values else {
        return String::new();
    };
    let size_after_slash = format!("/ {size}");
    let has_origin = origin != "border-box" || !matches!(clip, "border-box" | "no-clip");
    let parts = [
        (image, image != "none"),
        (position, position != "0% 0%" || size != "auto"),
        (&size_after_slash, size != "auto"),
        (repeat, repeat != "repeat"),
        (origin, has_origin),
        (clip, clip != origin),
        (composite, composite != "add"),
        (mode, mode != "match-source"),
    ];
    let said = Vec::from_iter(parts.iter().filter(|part| part.1).map(|part| part.0));
    if said.is_empty() { "none".into() } else { said.join(" ") }
}

/// Leaves out each last side that is the same as its opposite.
pub(super) fn shortest(mut sides: Vec<&str>) -> String {
    while sides.len() > 1 && sides[sides.len() - 1] == sides[sides.len().saturating_sub(3)] {
        sides.pop();
    }
    sides.join(" ")
}

/// Regroups a list for each longhand as a list of layers.
fn layers(lists: &[&str], write: impl Fn(&[&str]) -> String) -> String {
    let items = |list: &&str| {
        let tokens = super::token::tokenize(list, None).unwrap_or_default();
        Vec::from_iter(tokens.split(|token| *token == Token::COMMA).map(write_tokens))
    };
    let lists = Vec::from_iter(lists.iter().map(items));
    let layer =
        |index: usize| write(&Vec::from_iter(lists.iter().map(|list| &*list[index % list.len()])));
    Vec::from_iter((0..lists.iter().map(Vec::len).max().unwrap_or(0)).map(layer)).join(", ")
}
