//! The words of an entry of evidence, each with what stands around it.

/// How many characters on each side of a word are looked at.
const CONTEXT: usize = 32;

pub(super) struct Word<'a> {
    pub(super) text: &'a str,
    /// The word before it, or nothing.
    pub(super) before: &'a str,
    /// What stands just before the word, and just after it.
    left: &'a str,
    right: &'a str,
}

pub(super) fn split(entry: &str) -> impl Iterator<Item = Word<'_>> {
    let chunks =
        entry.split(|c: char| c.is_whitespace() || "()[]<>{}\"`,;|“”‘’«»—，。（）".contains(c));
    let words = chunks.flat_map(parts).map(|word| {
        word.trim_start_matches(['\'', '*'])
            .trim_end_matches(['\'', '*', '.', ':', '!', '?'])
            .trim_end_matches("'s")
    });
    words.filter(|word| !word.is_empty()).scan("", move |last, text| {
        let start = text.as_ptr().addr() - entry.as_ptr().addr();
        let (left, right) = (&entry[..start], &entry[start + text.len()..]);
        let left = &left[left.char_indices().nth_back(CONTEXT).map_or(0, |(at, _)| at)..];
        let right = &right[..right.char_indices().nth(CONTEXT).map_or(right.len(), |(at, _)| at)];
        Some(Word { text, before: std::mem::replace(last, text), left, right })
    })
}

/// Splits a reference from text that is attached to it, as in `url=…`, `main@9fceb02` or `#1/#2`.
fn parts(word: &str) -> impl Iterator<Item = &str> {
    let is_scheme = |c: char| c.is_ascii_alphanumeric() || "+.-".contains(c);
    let (word, marks, range) = match word.find("://") {
        Some(colon) => (&word[word[..colon].trim_end_matches(is_scheme).len()..], &[][..], " "),
        None if word.starts_with('#') => (word, &['/'][..], " "),
        None if word.contains(['/', '\\']) => (word, &[][..], " "),
        None => (word, &['=', '@'][..], ".."),
    };
    word.split(marks).flat_map(move |part| part.split(range))
}

impl<'a> Word<'a> {
    /// The words that lead up to this one within its clause, the nearest first.
    pub(super) fn leading(&self) -> impl Iterator<Item = &'a str> {
        let words = self.left.trim_end_matches([' ', ':', '=', '`', '"', '\'', '(']).rsplit(' ');
        let words =
            words.take_while(|word| !word.ends_with(['.', ',', ';', '!']) || *word == "no.");
        words.map(|word| word.rsplit(['(', '[', '/', '\n']).next().unwrap_or(word))
    }

    /// The words that follow this one within its clause.
    pub(super) fn following(&self) -> impl Iterator<Item = &'a str> {
        let words = self.right.strip_prefix(' ').unwrap_or("").split(' ');
        words.map(|word| word.trim_end_matches(|c: char| c.is_ascii_punctuation()))
    }

    pub(super) fn is_whole_entry(&self) -> bool {
        self.before.is_empty() && self.right.trim_start_matches(['.', ' ']).is_empty()
    }

    /// GitHub ends the title of a squashed commit with the pull request in this way: `(#59)`.
    pub(super) fn is_in_parentheses(&self) -> bool {
        self.left.ends_with('(') && self.right.starts_with(')')
    }

    /// Whether it is a piece of a template, as `runs/` is in `runs/<id>`.
    pub(super) fn is_in_template(&self) -> bool {
        let is_open = self.text.ends_with(['/', '-', '_', '#', '=', '$']);
        let is_blank =
            ["<", "{", "[", "..", ":<", ":{"].iter().any(|mark| self.right.starts_with(mark));
        (is_open && is_blank && !self.right.starts_with("</"))
            || (self.left.ends_with(['>', '}']) && self.text.starts_with(['/', '.', '-', '_']))
    }
}

/// Whether a list of words has this one, in any case.
pub(crate) fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}
