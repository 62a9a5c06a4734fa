//! What counts as a reference in evidence. `docs/loop-state.md` describes the same shapes.

mod numbers;
mod shapes;
mod word;

use regex::Regex;

use word::Word;

/// Compiles one of this crate's own patterns, in which white space and comments are ignored.
pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?x){source}")).expect("each pattern is a constant that the tests compile")
}

/// The references in one entry of evidence, each with the word before it, as in `PR #218`.
pub(crate) fn references(text: &str) -> impl Iterator<Item = (&str, &str)> {
    word::split(text).filter(is_reference).map(|word| (word.before, word.text))
}

/// Every word of an entry, without the punctuation around it.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    word::split(text).map(|word| word.text)
}

/// Whether a text is the loop's own id, alone or after a scheme.
pub(crate) fn names_loop(text: &str, loop_id: &str) -> bool {
    let is_it = |name: &str| name.trim().eq_ignore_ascii_case(loop_id);
    is_it(text.trim().trim_start_matches('@'))
        || text.split_once(':').is_some_and(|(_, id)| is_it(id))
}

fn is_reference(word: &Word<'_>) -> bool {
    let is_within = || {
        word.text.contains(is_unspaced)
            && word.text.split(is_unspaced).any(|run| references(run).next().is_some())
    };
    !word.touches_a_blank()
        && numbers::verdict(word).unwrap_or_else(|| shapes::has_one(word.text) || is_within())
}

/// Whether a character is Chinese, Japanese or Korean, which are written right against other words.
pub(crate) fn is_unspaced(character: char) -> bool {
    ('\u{3000}'..='\u{d7af}').contains(&character)
}
