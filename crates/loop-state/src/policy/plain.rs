//! A text as a terminal shows it: without colour codes and NUL characters.
//!
//! A colour code may split a secret, and UTF-16 that is read as UTF-8 has a NUL beside each letter.

use std::ops::Range;
use std::sync::LazyLock;

use loop_schema::input::narrow;
use regex::{Captures, Regex};

use crate::reference::pattern;

/// A terminal's control sequence, also as JSON escapes it, or a run of NULs.
static UNSEEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?: (?:\x1b|\\u001[bB]) (?: \[[0-9:;?]{0,64}[@-~] | \(B ) | \x00 )+")
});

pub(super) struct Plain {
    pub(super) text: String,
    /// Whether something was removed from between two letters or digits. It may have split one
    /// word, or stood between two.
    pub(super) joins_words: bool,
    /// For each removal, its offset in `text`, and the offset of its end in the original.
    cuts: Vec<(u32, u32)>,
}

impl Plain {
    /// `None` if the text has nothing to remove.
    pub(super) fn of(original: &str) -> Option<Self> {
        let mut plain = Self { text: String::new(), joins_words: false, cuts: Vec::new() };
        let mut copied = 0;
        for unseen in UNSEEN.find_iter(original) {
            plain.text.push_str(&original[copied..unseen.start()]);
            copied = unseen.end();
            plain.cuts.push((narrow(plain.text.len()), narrow(copied)));
            plain.joins_words |= plain.text.ends_with(char::is_alphanumeric)
                && original[copied..].starts_with(char::is_alphanumeric);
        }
        if plain.cuts.is_empty() {
            return None;
        }
        plain.text.push_str(&original[copied..]);
        Some(plain)
    }

    /// Where a part of `text` is in the original.
    pub(super) fn original(&self, span: Range<usize>) -> Range<usize> {
        let removed_up_to = |offset: usize| {
            let cuts = &self.cuts[..self.cuts.partition_point(|&(at, _)| at as usize <= offset)];
            cuts.last().map_or(0, |(at, end)| (end - at) as usize)
        };
        span.start + removed_up_to(span.start)..span.end + removed_up_to(span.end.saturating_sub(1))
    }
}

/// The text with spaces in place of what [`Plain`] removes, so that every offset stays.
pub(super) fn spaced(original: &str) -> String {
    UNSEEN.replace_all(original, |unseen: &Captures<'_>| " ".repeat(unseen[0].len())).into()
}
