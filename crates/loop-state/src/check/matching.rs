//! When two texts are the same item, and when a lesson is about one.

use std::collections::BTreeSet;
use std::ops::Bound;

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

/// The longest of `items`, which are folded, that a lesson's note starts with. Only whole words
/// match.
pub(crate) fn subject<'a>(note: &str, items: &'a BTreeSet<String>) -> Option<&'a str> {
    let (mut folded, mut word_ends, mut start) = (String::new(), Vec::new(), 0);
    for (at, last) in note.char_indices() {
        let end = at + last.len_utf8();
        if !goes_on(last, &note[end..]) {
            push_folded(&mut folded, &note[start..end]);
            word_ends.push(narrow(folded.len()));
            start = end;
        }
    }
    // The last item that sorts before the prefix either is the answer, or shows how much of the
    // prefix any item can share.
    let mut prefix = folded.as_str();
    loop {
        let item =
            items.range::<str, _>((Bound::Unbounded, Bound::Included(prefix))).next_back()?;
        let shared = item.bytes().zip(prefix.bytes()).take_while(|(a, b)| a == b).count();
        let fitting = word_ends.partition_point(|&end| end as usize <= shared);
        prefix = &prefix[..*word_ends[..fitting].last()? as usize];
        if prefix == item {
            return Some(item);
        }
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
        // Upper-casing first makes `ß` match `SS`, and the two forms of sigma match each other.
        folded.extend(kept.flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc());
    }
}
