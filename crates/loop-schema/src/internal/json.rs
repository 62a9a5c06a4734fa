//! A borrowed JSON value that is parsed only as far as it is asked about.

use std::borrow::Cow;
use std::ops::Range;
use std::str::FromStr;

use serde::de::DeserializeOwned;
use serde_json::{Number, Value};

use super::Reader;
use crate::Result;

/// A span of `source` that a [`Reader`] has found to be one JSON value.
#[derive(Debug, Clone, Copy)]
pub struct Json<'a> {
    source: &'a str,
    start: usize,
    end: usize,
    /// Set for a string that the reader found to have no escape.
    plain: bool,
}

/// The members of an object, in the order of the text, repeated keys included.
#[derive(Debug, Default)]
pub struct Members<'a>(pub Vec<(Json<'a>, Json<'a>)>);

impl<'a> Json<'a> {
    /// Validates a whole text.
    pub fn parse(source: &'a str) -> Result<Self> {
        let mut reader = Reader::new(source, 0);
        let value = reader.value()?;
        reader.finish()?;
        Ok(value)
    }

    /// Takes up a value again from its [`span`](Self::span).
    #[inline]
    pub fn from_span(source: &'a str, span: Range<usize>) -> Self {
        Self { source, start: span.start, end: span.end, plain: false }
    }

    /// Takes up what [`is_plain`](Self::is_plain) said.
    #[inline]
    pub fn plain(self, plain: bool) -> Self {
        Self { plain, ..self }
    }

    /// Whether this is known to be a string with no escape, whose content needs no second look.
    #[inline]
    pub fn is_plain(self) -> bool {
        self.plain
    }

    /// Where the value stands in its source.
    #[inline]
    pub fn span(self) -> Range<usize> {
        self.start..self.end
    }

    /// The value as it is written.
    #[inline]
    pub fn text(self) -> &'a str {
        self.source.get(self.span()).unwrap_or_default()
    }

    /// The first byte, which tells the type.
    #[inline]
    pub fn first(self) -> u8 {
        self.source.as_bytes().get(self.start).copied().unwrap_or_default()
    }

    /// Whether this is `null`.
    pub fn is_null(self) -> bool {
        self.first() == b'n'
    }

    /// The type, for a message.
    pub fn type_name(self) -> &'static str {
        match self.first() {
            b'{' => "an object",
            b'[' => "a list",
            b'"' => "a string",
            b'n' => "null",
            b't' | b'f' => "a boolean",
            _ => "a number",
        }
    }

    /// A string's content. Half of a surrogate pair becomes U+FFFD.
    #[inline(always)]
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        if self.plain {
            self.source.get(self.start + 1..self.end - 1).map(Cow::Borrowed)
        } else {
            self.unescape()
        }
    }

    /// Whether this is a string with this content. Most keys are told apart without a comparison.
    #[inline(always)]
    pub fn is(self, text: &str) -> bool {
        let may_be = !self.plain
            || (self.end - self.start == text.len() + 2
                && text
                    .bytes()
                    .next()
                    .is_none_or(|first| self.source.as_bytes()[self.start + 1] == first));
        may_be && self.as_str().is_some_and(|own| own == text)
    }

    /// A string's content as JavaScript holds it.
    pub fn utf16(self) -> Vec<u16> {
        let mut units = Vec::new();
        let mut rest = self.inner().unwrap_or_default();
        while let Some((plain, escape)) = rest.split_once('\\') {
            units.extend(plain.encode_utf16());
            let (unit, length) = match escape.bytes().next().unwrap_or_default() {
                b'u' => (
                    escape
                        .get(1..5)
                        .and_then(|hex| u16::from_str_radix(hex, 16).ok())
                        .unwrap_or(0xfffd),
                    5,
                ),
                b'b' => (8, 1),
                b't' => (9, 1),
                b'n' => (10, 1),
                b'f' => (12, 1),
                b'r' => (13, 1),
                other => (other.into(), 1),
            };
            units.push(unit);
            rest = escape.get(length..).unwrap_or_default();
        }
        units.extend(rest.encode_utf16());
        units
    }

    /// A number, as JavaScript reads it.
    pub fn as_f64(self) -> Option<f64> {
        self.text().parse().ok()
    }

    /// An object's members.
    pub fn members(self) -> Option<Members<'a>> {
        // A guess from the length spares most objects a second allocation.
        let mut members = Members(Vec::with_capacity((self.text().len() / 24).min(32)));
        (self.first() == b'{').then(|| members.read(&mut self.reader()))?.ok().map(|_| members)
    }

    /// A list's items.
    pub fn items(self) -> Option<Vec<Self>> {
        let mut items = Vec::new();
        let mut reader = self.reader();
        (self.first() == b'[')
            .then(|| reader.array(|reader| reader.value().map(|item| items.push(item))))?
            .ok()?;
        Some(items)
    }

    /// The value at a JSON Pointer without escapes, or else its nearest ancestor.
    pub fn nearest(self, pointer: &str) -> Self {
        let Some(rest) = pointer.strip_prefix('/') else { return self };
        let (step, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let child = match self.members() {
            Some(members) => members.get(step),
            None => self.items().and_then(|items| items.get(step.parse::<usize>().ok()?).copied()),
        };
        child.map_or(self, |child| child.nearest(rest))
    }

    /// The text without the white space between its tokens.
    pub fn compact(self) -> String {
        let mut compact = String::with_capacity(self.text().len());
        let mut reader = self.reader();
        let mut at = self.start;
        while at < self.end {
            match reader.peek() {
                Some(mark @ (b'{' | b'}' | b'[' | b']' | b',' | b':')) => {
                    compact.push(mark.into());
                    at = reader.pass_byte();
                }
                _ => {
                    let Ok(token) = reader.value() else { break };
                    compact.push_str(token.text());
                    at = token.end;
                }
            }
        }
        compact
    }

    /// Builds a typed value, reading the text as JavaScript does where `serde_json` is stricter.
    pub fn decode<T: DeserializeOwned>(self) -> serde_json::Result<T> {
        serde_json::from_str(self.text()).or_else(|_| serde_json::from_value(self.to_value()))
    }

    /// The value, with the last of repeated keys, and null for a number too large to hold.
    pub fn to_value(self) -> Value {
        serde_json::from_str(self.text())
            .or_else(|_| lenient(&mut self.reader()))
            .unwrap_or_default()
    }

    fn unescape(self) -> Option<Cow<'a, str>> {
        let inner = self.inner()?;
        Some(if inner.contains('\\') {
            String::from_utf16_lossy(&self.utf16()).into()
        } else {
            inner.into()
        })
    }

    fn reader(self) -> Reader<'a> {
        Reader::new(self.source, self.start)
    }

    #[inline]
    fn inner(self) -> Option<&'a str> {
        self.text().strip_prefix('"')?.strip_suffix('"')
    }
}

impl<'a> Members<'a> {
    /// Takes the members of the object that the reader stands before, in place of any others.
    pub fn read(&mut self, reader: &mut Reader<'a>) -> Result<Json<'a>> {
        self.0.clear();
        reader.object(|reader, key| reader.value().map(|value| self.0.push((key, value))))
    }

    /// The value of a key. The last of repeated keys counts, as in JavaScript.
    pub fn get(&self, name: &str) -> Option<Json<'a>> {
        self.0.iter().rev().find(|(key, _)| key.is(name)).map(|(_, value)| *value)
    }

    /// The value of a key, if it is a string.
    pub fn string(&self, name: &str) -> Option<Cow<'a, str>> {
        self.get(name)?.as_str()
    }

    /// The value of a key, if it is a string that parses.
    pub fn parsed<T: FromStr>(&self, name: &str) -> Option<T> {
        self.string(name)?.parse().ok()
    }
}

fn lenient(reader: &mut Reader<'_>) -> Result<Value> {
    Ok(match reader.peek() {
        Some(b'{') => {
            let mut map = serde_json::Map::new();
            reader.object(|reader, key| {
                map.insert(key.as_str().unwrap_or_default().into(), lenient(reader)?);
                Ok(())
            })?;
            map.into()
        }
        Some(b'[') => {
            let mut items = Vec::new();
            reader.array(|reader| lenient(reader).map(|item| items.push(item)))?;
            items.into()
        }
        Some(b'"') => reader.value()?.as_str().into(),
        Some(b't' | b'f') => (reader.value()?.first() == b't').into(),
        _ => reader.value()?.text().parse::<Number>().ok().into(),
    })
}
