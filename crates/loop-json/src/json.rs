//! A borrowed JSON value that is parsed lazily.

mod members;
mod string;
mod value;

use std::ops::Range;

use super::Reader;
use crate::Result;
pub use members::Members;
pub use value::RAW_VALUE;

/// A span of `source` that a [`Reader`] has found to be one JSON value.
#[derive(Debug, Clone, Copy)]
pub struct Json<'a> {
    source: &'a str,
    start: usize,
    end: usize,
    /// Set for a string that the reader found to have no escape.
    plain: bool,
}

impl<'a> Json<'a> {
    /// Validates a whole text.
    pub fn parse(source: &'a str) -> Result<Self> {
        let mut reader = Reader::new(source, 0);
        let value = reader.value()?;
        reader.finish()?;
        Ok(value)
    }

    /// Recreates a value from its [`span`](Self::span). The span is not validated again.
    #[inline]
    pub fn from_span(source: &'a str, span: Range<usize>) -> Self {
        Self { source, start: span.start, end: span.end, plain: false }
    }

    /// Restores the flag that [`is_plain`](Self::is_plain) returned.
    #[inline]
    pub fn plain(self, plain: bool) -> Self {
        Self { plain, ..self }
    }

    /// Whether this is known to be a string with no escapes, so that its content can be used as is.
    #[inline]
    pub fn is_plain(self) -> bool {
        self.plain
    }

    /// The value's byte range in its source.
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

    /// A number, as JavaScript reads it.
    pub fn as_f64(self) -> Option<f64> {
        self.text().parse().ok()
    }

    /// An object's members.
    pub fn members(self) -> Option<Members<'a>> {
        if self.first() != b'{' {
            return None;
        }
        // A guess from the length spares most objects a second allocation.
        let mut members = Members::with_capacity((self.text().len() / 24).min(32));
        members.read(&mut self.reader()).ok().map(|_| members)
    }

    /// An object's keys and values, one at a time. Any other value has none.
    pub fn iter_members(self) -> impl Iterator<Item = (Self, Self)> {
        let mut children = self.children(b'{');
        std::iter::from_fn(move || children.next().zip(children.next()))
    }

    /// The value of an object's key. The last of duplicate keys wins, as in JavaScript.
    pub fn get(self, name: &str) -> Option<Self> {
        self.iter_members().filter(|(key, _)| key.is(name)).last().map(|(_, value)| value)
    }

    /// A list's items. For short items, the vector takes many times the memory of their text.
    pub fn items(self) -> Option<Vec<Self>> {
        (self.first() == b'[').then(|| self.iter_items().collect())
    }

    /// A list's items, one at a time. Any other value has none.
    pub fn iter_items(self) -> impl Iterator<Item = Self> {
        self.children(b'[')
    }

    /// The value that starts at a byte offset in the same source. This lets a caller store an
    /// offset in place of a value.
    pub fn at(self, offset: usize) -> Option<Self> {
        Reader::new(self.source, offset).value().ok()
    }

    /// The value that follows this key.
    pub fn value_of_key(self) -> Option<Self> {
        let mut reader = Reader::new(self.source, self.end);
        reader.peek().filter(|&mark| mark == b':')?;
        reader.pass_byte();
        reader.value().ok()
    }

    /// The value at a JSON Pointer without escapes, or else its nearest ancestor.
    pub fn nearest(self, pointer: &str) -> Self {
        let Some(rest) = pointer.strip_prefix('/') else { return self };
        let (step, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let child = self.get(step).or_else(|| self.iter_items().nth(step.parse().ok()?));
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

    /// The keys and values directly within a container that opens with this bracket.
    fn children(self, bracket: u8) -> impl Iterator<Item = Self> {
        let is_end = |mark| matches!(mark, None | Some(b']' | b'}'));
        let mut reader = (self.first() == bracket).then(|| self.reader());
        std::iter::from_fn(move || {
            let reader = reader.as_mut()?;
            // The text is valid, so each child follows one punctuation byte: the bracket, `,` or
            // `:`.
            if !is_end(reader.peek()) {
                reader.pass_byte();
            }
            if is_end(reader.peek()) { None } else { reader.value().ok() }
        })
    }

    fn reader(self) -> Reader<'a> {
        Reader::new(self.source, self.start)
    }
}
