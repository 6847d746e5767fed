//! `JSON.parse`, straight from code units to values: <https://www.json.org>

use rustc_hash::FxHashMap;

use super::limits::nested;
use crate::builtins::json::JsonNode;
use crate::builtins::{Array, OrdinaryObject};
use crate::property::{PropertyDescriptor, PropertyKey};
use crate::string::{JsStr, JsStrVariant};
use crate::{Context, JsError, JsNativeError, JsResult, JsString, JsValue};

/// A value, with its source text if a reviver will want that.
type Parsed = (JsValue, Option<JsonNode>);

pub(crate) fn parse(text: &JsString, keeps_source: bool, context: &Context) -> JsResult<Parsed> {
    let (text, keys) = (text.as_str(), FxHashMap::default());
    let mut parser = Parser { text, position: 0, keys, keeps_source, context };
    let parsed = parser.value()?;
    match parser.next_token() {
        None => Ok(parsed),
        Some(_) => Err(parser.unexpected()),
    }
}

struct Parser<'a> {
    text: JsStr<'a>,
    position: usize,
    /// The same few keys come again and again, and each needs only one string.
    keys: FxHashMap<JsString, PropertyKey>,
    keeps_source: bool,
    context: &'a Context,
}

impl<'a> Parser<'a> {
    fn value(&mut self) -> JsResult<Parsed> {
        let first = self.next_token();
        let start = self.position;
        let value = match first {
            Some(b'{') => return self.object(),
            Some(b'[') => return self.array(),
            Some(b'"') => self.string()?.into(),
            Some(b't') => self.word("true", true.into())?,
            Some(b'f') => self.word("false", false.into())?,
            Some(b'n') => self.word("null", JsValue::null())?,
            _ => self.number()?,
        };
        let source = || JsonNode::Primitive(self.since(start).to_std_string_lossy());
        Ok((value, self.keeps_source.then(source)))
    }

    fn object(&mut self) -> JsResult<Parsed> {
        // It begins with the shape of `{}`, so that records with the same keys share a hidden class.
        let empty = self.context.intrinsics().templates().ordinary_object();
        let object = empty.create(OrdinaryObject, Vec::new());
        let mut sources = FxHashMap::default();
        self.list(b'}', |parser| {
            if parser.next_token() != Some(b'"') {
                return Err(parser.unexpected());
            }
            let name = parser.string()?;
            parser.next_token();
            parser.expect(b':')?;
            let (value, source) = parser.value()?;
            sources.extend(source.map(|source| (name.to_std_string_escaped(), source)));
            let key = parser.keys.entry(name).or_insert_with_key(|name| name.clone().into());
            let property = PropertyDescriptor::builder().value(value);
            let property = property.writable(true).enumerable(true).configurable(true);
            object.borrow_mut().properties_mut().insert(key, property.build());
            Ok(())
        })?;
        Ok((object.into(), self.keeps_source.then_some(JsonNode::Object(sources))))
    }

    fn array(&mut self) -> JsResult<Parsed> {
        let (mut values, mut sources) = (Vec::new(), Vec::new());
        self.list(b']', |parser| {
            let (value, source) = parser.value()?;
            values.push(value);
            sources.extend(source);
            Ok(())
        })?;
        let array = Array::create_array_from_list(values, self.context);
        Ok((array.into(), self.keeps_source.then_some(JsonNode::Array(sources))))
    }

    /// Reads an opening bracket, items with commas between them, and the `closing` bracket.
    fn list(
        &mut self,
        closing: u8,
        mut item: impl FnMut(&mut Self) -> JsResult<()>,
    ) -> JsResult<()> {
        let _nested = nested()?;
        self.position += 1;
        if self.next_token() != Some(closing) {
            item(self)?;
            while self.next_token() == Some(b',') {
                self.position += 1;
                item(self)?;
            }
        }
        self.expect(closing)
    }

    fn string(&mut self) -> JsResult<JsString> {
        self.position += 1;
        let first = self.plain_text();
        if self.accept(b'"') {
            return Ok(narrowest(first));
        }
        let mut units = first.to_vec();
        while !self.accept(b'"') {
            self.expect(b'\\')?;
            units.push(self.escape()?);
            units.extend(self.plain_text().iter());
        }
        Ok(narrowest(JsStr::utf16(&units)))
    }

    /// Reads up to the next quote, backslash or control character.
    fn plain_text(&mut self) -> JsStr<'a> {
        self.read_while(|unit| unit >= b' ' && unit != b'"' && unit != b'\\')
    }

    fn escape(&mut self) -> JsResult<u16> {
        let unit = match self.peek() {
            Some(b'u') => return self.hexadecimal_escape(),
            Some(b'b') => 0x08,
            Some(b'f') => 0x0C,
            Some(b'n') => b'\n',
            Some(b'r') => b'\r',
            Some(b't') => b'\t',
            Some(itself @ (b'"' | b'\\' | b'/')) => itself,
            _ => return Err(self.unexpected()),
        };
        self.position += 1;
        Ok(unit.into())
    }

    fn hexadecimal_escape(&mut self) -> JsResult<u16> {
        let mut unit = 0;
        for _ in 0..4 {
            self.position += 1;
            let digit = self.peek().and_then(|digit| char::from(digit).to_digit(16));
            unit = unit * 16 + digit.ok_or_else(|| self.unexpected())? as u16;
        }
        self.position += 1;
        Ok(unit)
    }

    fn number(&mut self) -> JsResult<JsValue> {
        let start = self.position;
        self.accept(b'-');
        if !self.accept(b'0') {
            self.digits()?;
        }
        if self.accept(b'.') {
            self.digits()?;
        }
        if self.accept(b'e') || self.accept(b'E') {
            if !self.accept(b'+') {
                self.accept(b'-');
            }
            self.digits()?;
        }
        let number: Result<f64, _> = match self.since(start).variant() {
            JsStrVariant::Latin1(digits) => fast_float2::parse(digits),
            JsStrVariant::Utf16(digits) => fast_float2::parse(String::from_utf16_lossy(digits)),
        };
        let number = JsValue::new(number.map_err(|_| self.unexpected())?);
        Ok(number.as_i32().map_or(number, JsValue::new))
    }

    fn digits(&mut self) -> JsResult<()> {
        let is_missing = self.read_while(|unit| unit.is_ascii_digit()).is_empty();
        if is_missing { Err(self.unexpected()) } else { Ok(()) }
    }

    fn word(&mut self, word: &str, value: JsValue) -> JsResult<JsValue> {
        word.bytes().try_for_each(|letter| self.expect(letter))?;
        Ok(value)
    }

    /// Skips white space, and returns what follows without reading it.
    fn next_token(&mut self) -> Option<u8> {
        self.read_while(|unit| matches!(unit, b' ' | b'\t' | b'\n' | b'\r'));
        self.peek()
    }

    /// The grammar treats all units beyond ASCII alike, so those beyond a byte come as 255.
    fn peek(&self) -> Option<u8> {
        self.text.get(self.position).map(|unit| u8::try_from(unit).unwrap_or(u8::MAX))
    }

    fn read_while(&mut self, test: impl Fn(u8) -> bool) -> JsStr<'a> {
        let start = self.position;
        while self.peek().is_some_and(&test) {
            self.position += 1;
        }
        self.since(start)
    }

    fn since(&self, start: usize) -> JsStr<'a> {
        self.text.get(start..self.position).unwrap_or(JsStr::EMPTY)
    }

    fn accept(&mut self, unit: u8) -> bool {
        let is_next = self.peek() == Some(unit);
        self.position += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, unit: u8) -> JsResult<()> {
        if self.accept(unit) { Ok(()) } else { Err(self.unexpected()) }
    }

    #[cold]
    fn unexpected(&self) -> JsError {
        let message = match self.text.get(self.position) {
            Some(unit) => {
                let token = String::from_utf16_lossy(&[unit]);
                format!("Unexpected token '{token}' in JSON at position {}", self.position)
            }
            None => "Unexpected end of JSON input".into(),
        };
        JsNativeError::syntax().with_message(message).into()
    }
}

/// A copy of `text`, with one byte to the unit if that is enough.
fn narrowest(text: JsStr<'_>) -> JsString {
    if let JsStrVariant::Utf16(units) = text.variant()
        && let Ok(bytes) =
            units.iter().map(|&unit| u8::try_from(unit)).collect::<Result<Vec<_>, _>>()
    {
        return JsStr::latin1(&bytes).into();
    }
    text.into()
}
