//! A one-pass JSON scanner that hands out spans of its input.
//!
//! `serde_json` cannot give the position of a value, and it refuses some text that `JSON.stringify`
//! writes, such as half of a surrogate pair. This scanner accepts exactly what `JSON.parse`
//! accepts, up to the nesting limit.

mod slips;

use super::Json;
use crate::{Cause, MAX_NESTING, Result, SyntaxError};

/// A position in a JSON text. Callers descend with [`object`](Self::object) and
/// [`array`](Self::array), and skip the rest with [`value`](Self::value).
#[derive(Debug)]
pub struct Reader<'a> {
    source: &'a str,
    at: usize,
    depth: usize,
}

impl<'a> Reader<'a> {
    /// Starts at byte `at` of `source`.
    pub fn new(source: &'a str, at: usize) -> Self {
        Self { source, at, depth: 0 }
    }

    /// The current byte offset.
    pub fn offset(&self) -> usize {
        self.at
    }

    /// A reader at another byte offset, with the same nesting depth as this one.
    pub fn moved_to(&self, at: usize) -> Self {
        Self { at, ..*self }
    }

    /// Skips a comma, if one is next, and returns the offset of the token after it.
    pub fn pass_comma(&mut self) -> Option<usize> {
        self.peek().filter(|&mark| mark == b',')?;
        self.at += 1;
        self.peek().map(|_| self.at)
    }

    /// The first byte of the next token.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        let bytes = self.source.as_bytes();
        loop {
            let byte = *bytes.get(self.at)?;
            if byte > b' ' {
                return Some(byte);
            }
            match byte {
                // Indentation is most of a store's white space, so skip it eight bytes at a time.
                b' ' | b'\n' => self.at = skip(bytes, self.at + 1, |word| word ^ splat(b' ')),
                b'\r' | b'\t' => self.at += 1,
                _ => return Some(byte),
            }
        }
    }

    /// Validates and skips one value.
    #[inline(always)]
    pub fn value(&mut self) -> Result<Json<'a>> {
        let first = self.peek();
        let start = self.at;
        match first {
            Some(b'"') => return self.string(),
            Some(b'{' | b'[') => self.container()?,
            Some(b'-' | b'0'..=b'9') => self.number()?,
            _ => self.literal()?,
        }
        Ok(self.since(start))
    }

    /// Reads the object that [`peek`](Self::peek) found. `member` is called with each key, and must
    /// read its value.
    #[inline]
    pub fn object(
        &mut self,
        member: impl FnMut(&mut Self, Json<'a>) -> Result<()>,
    ) -> Result<Json<'a>> {
        self.try_object(member)
    }

    /// Reads the array that [`peek`](Self::peek) found. `item` must read one value each time.
    #[inline]
    pub fn array(&mut self, item: impl FnMut(&mut Self) -> Result<()>) -> Result<Json<'a>> {
        self.try_array(item)
    }

    /// Like [`object`](Self::object), for a caller with errors of its own.
    #[inline]
    pub fn try_object<E: From<SyntaxError>>(
        &mut self,
        mut member: impl FnMut(&mut Self, Json<'a>) -> Result<(), E>,
    ) -> Result<Json<'a>, E> {
        self.sequence(b'}', |reader| {
            if reader.peek() != Some(b'"') {
                return Err(reader.unexpected("a key in double quotes").into());
            }
            let key = reader.string()?;
            if reader.peek() != Some(b':') {
                return Err(reader.unexpected("`:` after the key").into());
            }
            reader.at += 1;
            reader.at += usize::from(reader.source.as_bytes().get(reader.at) == Some(&b' '));
            member(reader, key)
        })
    }

    /// Like [`array`](Self::array), for a caller with errors of its own.
    #[inline]
    pub fn try_array<E: From<SyntaxError>>(
        &mut self,
        item: impl FnMut(&mut Self) -> Result<(), E>,
    ) -> Result<Json<'a>, E> {
        self.sequence(b']', item)
    }

    /// Fails unless only white space is left.
    pub fn finish(&mut self) -> Result<()> {
        match self.peek() {
            None => Ok(()),
            Some(_) => Err(self.unexpected("the end of the text after the value")),
        }
    }

    /// Skips the punctuation that [`peek`](Self::peek) found, and returns the new offset.
    pub(super) fn pass_byte(&mut self) -> usize {
        self.at += 1;
        self.at
    }

    fn container(&mut self) -> Result<()> {
        match self.peek() {
            Some(b'{') => self.object(|reader, _| reader.value().map(drop)),
            _ => self.array(|reader| reader.value().map(drop)),
        }
        .map(drop)
    }

    #[inline]
    fn sequence<E: From<SyntaxError>>(
        &mut self,
        close: u8,
        mut entry: impl FnMut(&mut Self) -> Result<(), E>,
    ) -> Result<Json<'a>, E> {
        let start = self.at;
        if self.depth == MAX_NESTING {
            return Err(SyntaxError::new(Cause::TooDeep, self.source, start).into());
        }
        self.depth += 1;
        self.at += 1;
        let mut has_entry = self.peek() != Some(close);
        while has_entry {
            entry(self)?;
            match self.peek() {
                Some(b',') => {
                    let comma = self.at;
                    self.at += 1;
                    if self.peek() == Some(close) {
                        self.at = comma;
                        return Err(self.error("JSON allows no trailing comma; remove it").into());
                    }
                }
                Some(byte) if byte == close => has_entry = false,
                _ if close == b'}' => return Err(self.unexpected("`,` or `}`").into()),
                _ => return Err(self.unexpected("`,` or `]`").into()),
            }
        }
        self.at += 1;
        self.depth -= 1;
        Ok(self.since(start))
    }

    #[inline(always)]
    fn string(&mut self) -> Result<Json<'a>> {
        let (start, mut plain) = (self.at, true);
        self.at += 1;
        loop {
            self.at = skip(self.source.as_bytes(), self.at, |word| {
                below(word ^ splat(b'"'), 1) | below(word ^ splat(b'\\'), 1) | below(word, b' ')
            });
            match self.source.as_bytes().get(self.at) {
                Some(b'"') => {
                    self.at += 1;
                    return Ok(self.since(start).plain(plain));
                }
                Some(b'\\') => {
                    plain = false;
                    self.escape()?;
                }
                Some(b' '..) => self.at += 1,
                Some(_) => return Err(self.error("a string holds a raw line break or control character; close the string, or escape the character")),
                None => return Err(self.unexpected("the string's closing quote")),
            }
        }
    }

    #[cold]
    fn escape(&mut self) -> Result<()> {
        self.at += match self.rest() {
            [_, b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
            [_, b'u', hex @ ..] if hex.len() >= 4 && hex[..4].iter().all(u8::is_ascii_hexdigit) => {
                6
            }
            _ => {
                return Err(self.error(
                    r"a string holds an unknown or incomplete escape; write a backslash as `\\`",
                ));
            }
        };
        Ok(())
    }

    fn number(&mut self) -> Result<()> {
        self.eat(b"-");
        if !self.eat(b"0") {
            self.digits()?;
        }
        if self.eat(b".") {
            self.digits()?;
        }
        if self.eat(b"eE") {
            self.eat(b"+-");
            self.digits()?;
        }
        Ok(())
    }

    fn digits(&mut self) -> Result<()> {
        let count = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        if count == 0 { Err(self.unexpected("a digit")) } else { Ok(()) }
    }

    fn literal(&mut self) -> Result<()> {
        self.at += match self.rest() {
            [b'n', b'u', b'l', b'l', ..] | [b't', b'r', b'u', b'e', ..] => 4,
            [b'f', b'a', b'l', b's', b'e', ..] => 5,
            _ => return Err(self.unexpected("a value")),
        };
        Ok(())
    }

    fn eat(&mut self, any_of: &[u8]) -> bool {
        let found = self.rest().first().is_some_and(|byte| any_of.contains(byte));
        self.at += usize::from(found);
        found
    }

    /// The bytes that are still to be read.
    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.source.as_bytes().get(self.at..).unwrap_or_default()
    }

    #[inline]
    fn since(&self, start: usize) -> Json<'a> {
        Json::from_span(self.source, start..self.at)
    }
}

const fn splat(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// Sets the high bit of each byte of `word` that is less than `bound`. Only the lowest set bit is
/// reliable, because a borrow can also set higher ones.
const fn below(word: u64, bound: u8) -> u64 {
    word.wrapping_sub(splat(bound)) & !word & splat(0x80)
}

/// The offset of the first byte from `at` on in which `stops` sets a bit, looking at eight bytes at a
/// time. It may end up to seven bytes before the end of the text without finding one.
#[inline(always)]
fn skip(bytes: &[u8], mut at: usize, stops: impl Fn(u64) -> u64) -> usize {
    while let Some(word) = bytes.get(at..at + 8).and_then(<[u8]>::first_chunk) {
        match stops(u64::from_le_bytes(*word)) {
            0 => at += 8,
            stops => return at + stops.trailing_zeros() as usize / 8,
        }
    }
    at
}
