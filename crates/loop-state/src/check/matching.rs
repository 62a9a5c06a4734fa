//! When two texts are the same item, and when a lesson is about one.

use loop_schema::input::narrow;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::policy::is_unspaced;

/// The form in which items are matched: without case, spacing and a closing full stop.
pub(crate) fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    push_folded(&mut folded, text);
    let length = folded.trim_end_matches(['.', '。']).len();
    if length > 0 {
        folded.truncate(length);
    }
    folded
}

/// The notes of some lessons, for finding the items that they retire.
pub(super) struct Notes(Vec<Note>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Note {
    folded: String,
    /// Where in `folded` a word ends.
    breaks: Vec<u32>,
}

impl Notes {
    pub(super) fn new<'a>(notes: impl Iterator<Item = &'a str>) -> Self {
        let mut notes: Vec<_> = notes.map(Note::new).collect();
        notes.sort_unstable();
        notes.dedup();
        Self(notes)
    }

    /// Whether a note starts with a folded item, in whole words.
    pub(super) fn retire(&self, item: &str) -> bool {
        let rest = &self.0[self.0.partition_point(|note| *note.folded < *item)..];
        rest[..rest.partition_point(|note| note.folded.starts_with(item))]
            .iter()
            .any(|note| note.breaks.binary_search(&narrow(item.len())).is_ok())
    }
}

impl Note {
    fn new(text: &str) -> Self {
        let mut note = Self { folded: String::new(), breaks: Vec::new() };
        let mut start = 0;
        for (at, last) in text.char_indices() {
            let end = at + last.len_utf8();
            if !goes_on(last, &text[end..]) {
                push_folded(&mut note.folded, &text[start..end]);
                note.breaks.push(narrow(note.folded.len()));
                start = end;
            }
        }
        note
    }
}

/// Whether a word goes on past `last`, as `serde` does in `serde_json` and `1.2` in `1.2.3`.
fn goes_on(last: char, rest: &str) -> bool {
    let is_word = |c: char| {
        (c.is_alphanumeric() || matches!(c, '_' | '+') || is_combining_mark(c)) && !is_unspaced(c)
    };
    let mut rest = rest.chars();
    match rest.next() {
        Some(next) if is_combining_mark(next) => true,
        Some('-' | '.' | '/' | '\'' | '’') => is_word(last) && rest.next().is_some_and(is_word),
        next => is_word(last) && next.is_some_and(is_word),
    }
}

fn push_folded(folded: &mut String, text: &str) {
    let kept = text.chars().filter(|c| !c.is_whitespace());
    if text.is_ascii() {
        folded.extend(kept.map(|c| c.to_ascii_lowercase()));
    } else {
        // Going through upper case makes `ß` and `SS` meet, and both forms of sigma.
        folded.extend(kept.flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc());
    }
}
