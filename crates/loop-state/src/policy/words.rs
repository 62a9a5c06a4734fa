//! Text without its case, accents, spacing and punctuation.

use std::ops::Range;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// How many words in a row make a quotation.
const PASSAGE: usize = 8;

/// The letters and digits of a text, and where its words lie among them.
pub(super) struct Words {
    letters: String,
    parts: Vec<Part>,
}

/// A word, or a part of one such as `build` in `buildLog2`.
struct Part {
    /// Where it starts in `letters`.
    start: usize,
    /// Its bytes in the text.
    span: Range<usize>,
    starts_word: bool,
}

impl Words {
    pub(super) fn of(text: &str) -> Self {
        let mut words = Self { letters: String::with_capacity(text.len()), parts: Vec::new() };
        let mut last = ' ';
        for (offset, written) in text.char_indices() {
            let span = offset..offset + written.len_utf8();
            decompose_compatible(written, |c| {
                if c.is_alphanumeric() {
                    words.push(last, c, span.clone());
                }
                if c.is_alphanumeric() || !is_combining_mark(c) {
                    last = c;
                }
            });
        }
        words
    }

    fn push(&mut self, last: char, c: char, span: Range<usize>) {
        let starts_word = !last.is_alphanumeric() || is_unspaced(c) || is_unspaced(last);
        let starts_part = starts_word
            || (last.is_lowercase() && c.is_uppercase())
            || last.is_numeric() != c.is_numeric();
        match self.parts.last_mut() {
            Some(part) if !starts_part => part.span.end = span.end,
            _ => self.parts.push(Part { start: self.letters.len(), span, starts_word }),
        }
        if c.is_ascii() {
            self.letters.push(c.to_ascii_lowercase());
        } else {
            // Going through upper case makes `ß` and `SS` meet, and both forms of sigma.
            self.letters.extend(c.to_uppercase().flat_map(char::to_lowercase));
        }
    }

    pub(super) fn letters(&self) -> &str {
        &self.letters
    }

    pub(super) fn into_letters(self) -> String {
        self.letters
    }

    /// The bytes in the text of some of the letters, unless they cut into a word: `cat` is not in
    /// `concatenate`. A plural `s` may follow.
    pub(super) fn whole(&self, letters: Range<usize>) -> Option<Range<usize>> {
        let first = self.parts.binary_search_by_key(&letters.start, |part| part.start).ok()?;
        let after = self.parts.partition_point(|part| part.start < letters.end);
        let rest = self.letters.get(letters.end..self.start_of(after))?;
        let is_plural = rest == "s" && letters.len() > 3;
        (rest.is_empty() || is_plural)
            .then(|| self.parts[first].span.start..self.parts[after - 1].span.end)
    }

    /// The hash of each eight words in a row.
    pub(super) fn passages(&self) -> Vec<u64> {
        let starts = self.parts.iter().filter(|part| part.starts_word).map(|part| part.start);
        let edges: Vec<_> = starts.chain([self.letters.len()]).collect();
        edges.windows(PASSAGE + 1).map(|run| self.hash(0, run[0]..run[PASSAGE])).collect()
    }

    /// The hash and place of each run of parts that could be a passage, however it is spaced.
    pub(super) fn each_run(&self, mut visit: impl FnMut(u64, Range<usize>)) {
        for (first, opening) in self.parts.iter().enumerate() {
            let mut hash = 0;
            for (index, part) in self.parts.iter().enumerate().skip(first).take(3 * PASSAGE) {
                hash = self.hash(hash, part.start..self.start_of(index + 1));
                visit(hash, opening.span.start..part.span.end);
            }
        }
    }

    fn start_of(&self, part: usize) -> usize {
        self.parts.get(part).map_or(self.letters.len(), |part| part.start)
    }

    /// Continues a hash over more letters, so that it does not depend on where words break.
    fn hash(&self, so_far: u64, letters: Range<usize>) -> u64 {
        let mix = |hash: u64, byte: u8| {
            (hash.rotate_left(23) ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        self.letters[letters].bytes().fold(so_far, mix)
    }
}

/// Thai, Lao, Khmer, Burmese, kana and Han are written without spaces, so each sign is a word.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}')
}
