//! The content of a JSON string.

use std::borrow::Cow;

use super::Json;

impl<'a> Json<'a> {
    /// The content of a string, if it is known to have no escapes.
    #[inline(always)]
    pub fn plain_bytes(&self) -> Option<&'a [u8]> {
        self.plain.then(|| self.source.as_bytes().get(self.start + 1..self.end - 1))?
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

    /// Whether this is a string with this content. Most keys differ in length or first byte, so we
    /// check those first.
    #[inline(always)]
    pub fn is(self, text: &str) -> bool {
        if self.plain {
            let own = self.source.as_bytes().get(self.start + 1..self.end - 1).unwrap_or_default();
            own.len() == text.len()
                && own.first() == text.as_bytes().first()
                && own == text.as_bytes()
        } else {
            self.equals_unescaped(text)
        }
    }

    /// A string's content as JavaScript holds it.
    pub fn utf16(self) -> impl Iterator<Item = u16> {
        self.utf16_at(self.start)
    }

    /// Like [`utf16`](Self::utf16), for the string that starts at a byte offset in the source. It
    /// is decoded lazily, so comparing a long string is cheap.
    pub fn utf16_at(self, offset: usize) -> impl Iterator<Item = u16> {
        let rest = self.source.get(offset..).and_then(|rest| rest.strip_prefix('"'));
        let (mut chars, mut low_half) = (rest.unwrap_or_default().chars(), None);
        std::iter::from_fn(move || {
            low_half.take().or_else(|| match chars.next()? {
                '"' => None,
                '\\' => Some(match chars.next()? {
                    'u' => {
                        let digits = chars.by_ref().take(4).filter_map(|digit| digit.to_digit(16));
                        u16::try_from(digits.fold(0, |unit, digit| unit << 4 | digit)).ok()?
                    }
                    'b' => 8,
                    't' => 9,
                    'n' => 10,
                    'f' => 12,
                    'r' => 13,
                    other => other as u16,
                }),
                plain => {
                    let mut units = [0; 2];
                    low_half = plain.encode_utf16(&mut units).get(1).copied();
                    Some(units[0])
                }
            })
        })
        .fuse()
    }

    fn chars(self) -> impl Iterator<Item = char> {
        char::decode_utf16(self.utf16()).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn equals_unescaped(self, text: &str) -> bool {
        self.inner().is_some() && self.chars().eq(text.chars())
    }

    fn unescape(self) -> Option<Cow<'a, str>> {
        let inner = self.inner()?;
        if !inner.contains('\\') {
            return Some(inner.into());
        }
        let mut text = String::with_capacity(inner.len());
        text.extend(self.chars());
        Some(text.into())
    }

    #[inline]
    fn inner(self) -> Option<&'a str> {
        self.text().strip_prefix('"')?.strip_suffix('"')
    }
}
