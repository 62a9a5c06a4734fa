//! `KIND:ID`, the form of reference that counts whatever the shape of its id.

use super::shapes::is_verdict;
use super::word::is_in;
use crate::claims::is_placeholder;

const KINDS: &str = "commit pr issue run test file url audit ref";

/// Further placeholders that people write in place of an id.
const BLANKS: &str = "id sha hash number unknown missing null nil na placeholder";

/// The references of this form in an entry. Their ids may hold brackets, quotes and URLs.
pub(super) fn references(entry: &str) -> impl Iterator<Item = &str> {
    let words = entry.split_whitespace().map(|word| {
        word.trim_start_matches(['(', '[', '`', '"', '\'', '*'])
            .trim_end_matches([')', ']', '`', '"', '\'', '*', '.', ',', ';'])
    });
    words.filter(|word| verdict(word) == Some(true))
}

/// Whether a word of this form is a reference. `None` if it has another form.
pub(super) fn verdict(word: &str) -> Option<bool> {
    let (_, id) = word.split_once(':').filter(|(kind, _)| is_in(KINDS, kind))?;
    let is_blank = is_placeholder(id)
        || is_in(BLANKS, id)
        || id.starts_with(['<', '{', '$'])
        || id.contains("path/to/")
        || id.ends_with("://")
        || id.bytes().all(|byte| byte == b'0')
        || (id.len() >= 3 && id.bytes().all(|byte| byte.eq_ignore_ascii_case(&b'x')));
    // The name of a test often ends in its expected result.
    Some(!is_blank && (id.starts_with("test_") || !is_verdict(id)))
}
