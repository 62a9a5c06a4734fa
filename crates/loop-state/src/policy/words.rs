//! Text without its case, accents, spacing and punctuation, read in one pass and never copied.

use std::ops::Range;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// The hash of some letters is a polynomial in this number, with wrapping arithmetic.
pub(super) const BASE: u64 = 0x9e37_79b9_7f4a_7c15;
const INVERSE: u64 = 0xf1de_83e1_9937_733d;
const _: () = assert!(BASE.wrapping_mul(INVERSE) == 1);

/// Bytes, so that a table of these needs no padding.
pub(super) type Hash = [u8; 8];

/// A point among the letters and digits of a text. Any two give the hash of what lies between.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    /// How many bytes of letters come before it.
    pub(super) length: usize,
    /// The last eight of them.
    pub(super) ending: u64,
    sum: u64,
    power: u64,
    inverse: u64,
}

/// A word, or a part of one such as `build` in `buildLog2`.
pub(super) struct WordPart {
    /// Its bytes in the text.
    pub(super) span: Range<usize>,
    pub(super) starts_word: bool,
    pub(super) start: Mark,
    pub(super) end: Mark,
    /// The point before a final `s`.
    pub(super) singular: Option<Mark>,
}

impl Mark {
    pub(super) const START: Self = Self { length: 0, ending: 0, sum: 0, power: 1, inverse: 1 };

    /// The point after all the letters of a text.
    pub(super) fn after(text: &str) -> Self {
        let mut end = Self::START;
        each_part(text, |part| end = part.end);
        end
    }

    /// The hash of the letters from here to `end`, wherever in a text they stand.
    pub(super) fn hash_to(&self, end: &Self) -> Hash {
        end.sum.wrapping_sub(self.sum).wrapping_mul(self.inverse).to_le_bytes()
    }

    fn push_folded(&mut self, c: char) {
        if c.is_ascii() {
            self.push(c.to_ascii_lowercase());
        } else {
            // Upper-casing first makes `ß` match `SS`, and the two forms of sigma match each other.
            c.to_uppercase().flat_map(char::to_lowercase).for_each(|c| self.push(c));
        }
    }

    fn push(&mut self, letter: char) {
        for byte in letter.encode_utf8(&mut [0; 4]).bytes() {
            self.length += 1;
            self.ending = self.ending << 8 | u64::from(byte);
            self.sum = self.sum.wrapping_add(self.power.wrapping_mul(byte.into()));
            self.power = self.power.wrapping_mul(BASE);
            self.inverse = self.inverse.wrapping_mul(INVERSE);
        }
    }
}

pub(super) fn each_part(text: &str, mut visit: impl FnMut(&WordPart)) {
    let start = Mark::START;
    let mut part = WordPart { span: 0..0, starts_word: true, start, end: start, singular: None };
    let mut last = ' ';
    for (offset, written) in text.char_indices() {
        decompose_compatible(written, |c| {
            if c.is_alphanumeric() {
                let starts_word = !last.is_alphanumeric() || is_unspaced(c) || is_unspaced(last);
                if starts_word
                    || (last.is_lowercase() && c.is_uppercase())
                    || last.is_numeric() != c.is_numeric()
                {
                    if !part.span.is_empty() {
                        visit(&part);
                    }
                    (part.span.start, part.starts_word, part.start) =
                        (offset, starts_word, part.end);
                }
                part.span.end = offset + written.len_utf8();
                part.singular = matches!(c, 's' | 'S').then_some(part.end);
                part.end.push_folded(c);
            }
            if c.is_ascii() || c.is_alphanumeric() || !is_combining_mark(c) {
                last = c;
            }
        });
    }
    if !part.span.is_empty() {
        visit(&part);
    }
}

/// Gives `visit` an offset in each character, and the [`Mark::ending`] of the letters up to there.
/// This is several times faster than [`each_part`].
pub(super) fn each_ending(text: &str, mut visit: impl FnMut(usize, u64)) {
    let (mut ending, mut at) = (0, 0);
    while let Some(&byte) = text.as_bytes().get(at) {
        if let Some(&letter) = LETTERS.get(usize::from(byte)) {
            ending = if letter == 0 { ending } else { ending << 8 | u64::from(letter) };
            visit(at, ending);
            at += 1;
            continue;
        }
        let Some(written) = text[at..].chars().next() else { return };
        let mut mark = Mark { ending, ..Mark::START };
        decompose_compatible(written, |c| {
            if c.is_alphanumeric() {
                mark.push_folded(c);
                visit(at, mark.ending);
            }
        });
        (ending, at) = (mark.ending, at + written.len_utf8());
    }
}

/// Each ASCII letter or digit in lower case, and 0 for any other ASCII character.
const LETTERS: [u8; 128] = {
    let (mut letters, mut byte) = ([0; 128], 0_u8);
    while byte < 128 {
        if byte.is_ascii_alphanumeric() {
            letters[byte as usize] = byte.to_ascii_lowercase();
        }
        byte += 1;
    }
    letters
};

/// Thai, Lao, Khmer, Burmese, kana and Han are written without spaces, so each character counts as
/// a word.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}')
}
