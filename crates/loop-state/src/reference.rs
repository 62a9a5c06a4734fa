//! What counts as a reference in evidence. `docs/state-reference.md` describes the same shapes.

mod explicit;
mod numbers;
mod shapes;
mod word;

use std::path::{Component, Path, PathBuf};

use regex::Regex;

pub(crate) use shapes::{is_go_test, is_verdict};
use word::Word;
pub(crate) use word::is_in;

/// Compiles one of this crate's own patterns, in which white space and comments are ignored.
pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?x){source}")).expect("each pattern is a constant that the tests compile")
}

/// The references in one entry of evidence, each with the word before it, as in `PR #218`.
pub(crate) fn references(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let by_shape = word::split(text).filter(is_reference).map(|word| (word.before, word.text));
    explicit::references(text).map(|reference| ("", reference)).chain(by_shape)
}

/// What a record cannot cite as evidence: its own loop, and its own file.
#[derive(Clone, Copy)]
pub(crate) struct Itself<'a> {
    pub(crate) loop_id: &'a str,
    pub(crate) file: Option<&'a Path>,
}

impl Itself<'_> {
    pub(crate) fn is_named_by(self, text: &str) -> bool {
        let after_kind = text.split_once(':').map(|(_, id)| id);
        let is_own = |file| [text].into_iter().chain(after_kind).any(|path| names_file(path, file));
        names_loop(text, self.loop_id) || self.file.is_some_and(is_own)
    }
}

/// Whether a path is the end of a file's path. It may have a line or a fragment, as in `a.yaml:12`.
fn names_file(path: &str, file: &Path) -> bool {
    let without_place = path.split_once([':', '#']).filter(|(_, place)| !place.contains(' '));
    let path = Path::new(without_place.map_or(path, |(path, _)| path));
    let is_step = |part: &Component<'_>| matches!(part, Component::CurDir | Component::ParentDir);
    let path: PathBuf = path.components().skip_while(is_step).collect();
    path.file_name().is_some() && file.ends_with(path)
}

/// Whether a text is the loop's own id, alone or after a scheme.
pub(crate) fn names_loop(text: &str, loop_id: &str) -> bool {
    let is_it = |name: &str| name.trim().eq_ignore_ascii_case(loop_id);
    is_it(text.trim().trim_start_matches('@'))
        || text.split_once(':').is_some_and(|(_, id)| is_it(id))
}

fn is_reference(word: &Word<'_>) -> bool {
    let is_within = || {
        word.text.contains(is_cjk)
            && word.text.split(is_cjk).any(|run| references(run).next().is_some())
    };
    !word.is_in_template()
        && explicit::verdict(word.text)
            .or_else(|| numbers::verdict(word))
            .unwrap_or_else(|| shapes::has_reference_shape(word.text) || is_within())
}

/// Whether a character is Chinese, Japanese or Korean. These scripts may touch a reference with no
/// space between.
pub(crate) fn is_cjk(character: char) -> bool {
    ('\u{3000}'..='\u{d7af}').contains(&character)
}
