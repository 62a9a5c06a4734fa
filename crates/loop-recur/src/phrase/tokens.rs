//! A phrase as words, numbers and signs, with a cursor that can go back.

/// Reads something at the cursor. If it gives `None`, it may have moved the cursor anyway, and
/// [`Tokens::attempt`] puts it back.
pub(super) type Reader<T> = fn(&mut Tokens<'_>) -> Option<T>;

pub(super) struct Tokens<'a> {
    /// The phrase as it was written, for error messages.
    written: &'a str,
    /// Where each token starts, and its text in lower case.
    tokens: Vec<(usize, &'a str)>,
    position: usize,
    /// The furthest position that any attempt has reached.
    furthest: usize,
}

impl<'a> Tokens<'a> {
    /// `lower` is `written` with its ASCII letters in lower case.
    pub(super) fn new(written: &'a str, lower: &'a str) -> Self {
        let (mut tokens, mut at) = (Vec::new(), 0);
        while let Some(first) = lower[at..].chars().next() {
            let rest = &lower[at..];
            let length = match first {
                '0'..='9' => number_length(rest.as_bytes()),
                'a'..='z' => word_length(rest),
                _ => first.len_utf8(),
            };
            // A full stop may end an abbreviation or the sentence, but it may not start a fraction.
            let is_stop = first == '.' && !rest[1..].starts_with(|it: char| it.is_ascii_digit());
            if !(first.is_whitespace() || first == '\u{feff}' || is_stop) {
                tokens.push((at, &rest[..length]));
            }
            at += length;
        }
        Self { written, tokens, position: 0, furthest: 0 }
    }

    /// The token at the cursor, in lower case. It is empty at the end.
    pub(super) fn peek(&self) -> &'a str {
        self.tokens.get(self.position).map_or("", |&(_, token)| token)
    }

    /// The token before the cursor.
    pub(super) fn previous(&self) -> &'a str {
        self.position.checked_sub(1).map_or("", |index| self.tokens[index].1)
    }

    pub(super) fn position(&self) -> usize {
        self.position
    }

    /// What was written from an earlier position up to the cursor.
    pub(super) fn since(&self, position: usize) -> &'a str {
        self.written_in(&self.tokens[position..self.position])
    }

    /// The token that no attempt got past. If the phrase ended too soon, it is the last token, and
    /// the flag is set.
    pub(super) fn obstacle(&self) -> (&'a str, bool) {
        let token = self.tokens.get(self.furthest).or(self.tokens.last()).copied();
        (self.written_in(token.as_slice()), self.furthest == self.tokens.len())
    }

    /// Whether the cursor is at letters that directly follow a number, such as the `p` of `7p`.
    pub(super) fn is_within_word(&self) -> bool {
        self.tokens.get(self.position).is_some_and(|&(at, token)| {
            token.starts_with(|it: char| it.is_ascii_alphabetic())
                && self.written[..at].ends_with(|it: char| it.is_ascii_digit())
        })
    }

    pub(super) fn is_at(&self, words: &[&str]) -> bool {
        words.contains(&self.peek())
    }

    /// Passes the token at the cursor if it is one of these words, and says whether it was.
    pub(super) fn skip(&mut self, words: &[&str]) -> bool {
        self.word(words).is_some()
    }

    /// Reads one of these words.
    pub(super) fn word(&mut self, words: &[&str]) -> Option<()> {
        self.is_at(words).then(|| self.advance())
    }

    /// Reads a token that `meaning` knows.
    pub(super) fn take<T>(&mut self, meaning: fn(&str) -> Option<T>) -> Option<T> {
        let found = meaning(self.peek())?;
        self.advance();
        Some(found)
    }

    /// Reads something, or leaves the cursor where it was.
    pub(super) fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let from = self.position;
        let found = read(self);
        if found.is_none() {
            self.position = from;
        }
        found
    }

    /// Whether something could be read here. It moves nothing.
    pub(super) fn sees<T>(&mut self, read: Reader<T>) -> bool {
        let before = (self.position, self.furthest);
        let is_there = read(self).is_some();
        (self.position, self.furthest) = before;
        is_there
    }

    /// Reads one item or more, with commas or "and" between them. An item may have several values.
    pub(super) fn list<T>(&mut self, item: Reader<Vec<T>>) -> Option<Vec<T>> {
        let mut values = self.attempt(item)?;
        while let Some(more) = self.attempt(|tokens| tokens.separator().and_then(|()| item(tokens)))
        {
            values.extend(more);
        }
        Some(values)
    }

    pub(super) fn separator(&mut self) -> Option<()> {
        let has_comma = self.skip(&[","]);
        (self.skip(&["and", "&", "+", "/"]) || has_comma).then_some(())
    }

    fn written_in(&self, tokens: &[(usize, &str)]) -> &'a str {
        let ends = tokens.first().zip(tokens.last());
        ends.map_or("", |(&(start, _), &(at, last))| &self.written[start..at + last.len()])
    }

    fn advance(&mut self) {
        self.position += 1;
        self.furthest = self.furthest.max(self.position);
    }
}

/// The length of `15`, `15th`, `9:30`, `3/4/2027` or `2027-03-04`.
fn number_length(text: &[u8]) -> usize {
    let is_digit = |at: usize| text.get(at).is_some_and(u8::is_ascii_digit);
    let is_iso_date = text.get(4) == Some(&b'-') && (0..4).all(is_digit);
    let signs: &[u8] = if is_iso_date { b"-" } else { b":./" };
    let goes_on = |at: usize| is_digit(at) || (signs.contains(&text[at]) && is_digit(at + 1));
    let length = (0..text.len()).take_while(|&at| goes_on(at)).count();
    let letters = text[length..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    match &text[length..length + letters] {
        b"st" | b"nd" | b"rd" | b"th" => length + letters,
        _ => length,
    }
}

/// The length of `monday`, `o'clock` or `p.m`.
fn word_length(text: &str) -> usize {
    if text.starts_with("a.m") || text.starts_with("p.m") {
        return 3;
    }
    let is_sign = |it: char| it.is_ascii() || it.is_whitespace() || matches!(it, '–' | '—');
    text.find(|it: char| is_sign(it) && !it.is_ascii_alphabetic() && it != '\'')
        .unwrap_or(text.len())
}
