//! Masking restricted content in output that arrives in pieces.

use std::ops::Range;

use loop_state::Policy;
use loop_state::internal::restricted_in;

const MASK: &str = "[masked]";

/// How much earlier text is searched with each new piece, since a match may span lines.
const CONTEXT: usize = 1 << 10;

/// A line that is longer than this is written in parts. The last [`LOOKAHEAD`] bytes wait for the
/// next part, so that a secret is whole when its start is written.
const LONGEST_LINE: usize = 1 << 16;
const LOOKAHEAD: usize = 1 << 13;

/// A policy's passage may span lines, and is recognised only at its end. So if the policy has
/// sources, this much of the newest text waits for what follows.
const PASSAGE_WAIT: usize = 1 << 9;

/// A private key has fewer than this many lines in a row without Base64, such as its headers.
const KEY_PATIENCE: u8 = 12;

pub(super) struct Masker<'a> {
    policy: &'a Policy,
    /// What has not been written yet.
    waiting: Vec<u8>,
    /// The end of what has been written, before it was masked.
    context: String,
    /// Whether the text so far ends within something that is being masked.
    open: Option<Open>,
}

#[derive(Clone, Copy)]
enum Open {
    /// A secret, which goes on to the end of its word.
    Word,
    /// A private key, and how many more lines without Base64 may follow.
    Key(u8),
}

impl<'a> Masker<'a> {
    pub(super) fn new(policy: &'a Policy) -> Self {
        Self { policy, waiting: Vec::new(), context: String::new(), open: None }
    }

    /// Takes the next piece, and returns the masked text of the lines that it completes.
    pub(super) fn push(&mut self, piece: &[u8]) -> String {
        let wait = if self.policy.has_restricted_sources() { PASSAGE_WAIT } else { 0 };
        let start = self.waiting.len().saturating_sub(wait);
        // Without its NUL bytes, ASCII text in UTF-16 is readable, and can be searched.
        self.waiting.extend(piece.iter().filter(|byte| **byte != 0));
        let end = self.waiting.len().saturating_sub(wait);
        match self.waiting[start..end].iter().rposition(|byte| *byte == b'\n') {
            Some(last) => self.release(start + last + 1),
            None if self.waiting.len() > LONGEST_LINE => {
                let latest = self.waiting.len() - LOOKAHEAD;
                let is_char_start = |at: &usize| self.waiting[*at] & 0xc0 != 0x80;
                self.release((latest - 3..=latest).rfind(is_char_start).unwrap_or(latest))
            }
            None => String::new(),
        }
    }

    /// Returns the rest.
    pub(super) fn finish(&mut self) -> String {
        let rest = self.release(self.waiting.len());
        *self = Self::new(self.policy);
        rest
    }

    /// Masks and returns the first `length` bytes that are waiting.
    fn release(&mut self, length: usize) -> String {
        let (now, later) = self.waiting.split_at(length);
        let mut text = std::mem::take(&mut self.context);
        let start = text.len();
        text += &String::from_utf8_lossy(now);
        let end = text.len();
        text += &String::from_utf8_lossy(later);

        let continued = self.open.take().map(|open| (start..start, open));
        let hits = restricted_in(self.policy, &text).into_iter().map(|(span, _)| span);
        let hits = hits.filter(|span| span.end > start && span.start < end).map(|span| {
            let is_key = ["PRIVATE", "PuTTY"].iter().any(|word| text[span.clone()].contains(word));
            (span, if is_key { Open::Key(KEY_PATIENCE) } else { Open::Word })
        });
        let (mut masked, mut copied) = (String::new(), start);
        for (Range { start: from, end: to }, open) in continued.into_iter().chain(hits) {
            let (length, still_open) = open.reach(&text[to.min(end)..end]);
            let to = to.min(end) + length;
            if to > copied {
                if from >= copied || copied == start {
                    masked.extend([&text[copied..from.max(copied)], MASK]);
                }
                copied = to;
            }
            self.open = still_open.or(self.open);
        }
        masked += &text[copied..end];

        let context = (end.saturating_sub(CONTEXT)..end).find(|at| text.is_char_boundary(*at));
        self.context = text[context.unwrap_or(end)..end].into();
        self.waiting.drain(..length);
        masked
    }
}

impl Open {
    /// How far into the following text the mask reaches, and what is still open at that text's end.
    fn reach(self, text: &str) -> (usize, Option<Self>) {
        let Self::Key(mut patience) = self else {
            let end = text.find(|c: char| c.is_whitespace() || "\"'`,;<>".contains(c));
            return (end.unwrap_or(text.len()), end.is_none().then_some(self));
        };
        let mut length = 0;
        for line in text.split_inclusive('\n') {
            if let Some(at) = line.find("-----END") {
                let footer = &line[at + "-----END".len()..];
                let rest =
                    footer.find("-----").map_or(footer.trim_end().len(), |at| at + "-----".len());
                return (length + line.len() - footer.len() + rest, None);
            }
            // A colour code may stand within the Base64.
            let mut runs =
                line.split(|c: char| !c.is_ascii_alphanumeric() && !"+/\x1b[;".contains(c));
            patience = if runs.any(|run| run.len() >= 40) { KEY_PATIENCE } else { patience - 1 };
            length += line.len();
            if patience == 0 {
                return (length, None);
            }
        }
        (length, Some(Self::Key(patience)))
    }
}

#[cfg(test)]
mod tests {
    use loop_state::{Sensitivity, Source};

    use super::*;

    /// The same text must be masked however the pipe happens to cut it.
    #[track_caller]
    fn assert_masked(text: &str, hidden: &[&str], shown: &[&str]) {
        let source =
            Source::new("plans".parse().unwrap(), Sensitivity::Internal).term("Project Nightjar");
        let policy = Policy::new([source]).unwrap();
        for size in [1, 7, 64, 4096, 1 << 16].into_iter().filter(|size| text.len() / size < 20_000)
        {
            let mut masker = Masker::new(&policy);
            let masked: String =
                text.as_bytes().chunks(size).map(|piece| masker.push(piece)).collect();
            let masked = masked + &masker.finish();
            assert!(
                hidden.iter().all(|part| !masked.contains(part)),
                "in pieces of {size}: {masked:.300}"
            );
            assert!(
                shown.iter().all(|part| masked.contains(part)),
                "in pieces of {size}: {masked:.300}"
            );
        }
    }

    #[test]
    fn a_token_is_masked_however_it_is_written() {
        let body = "aB3dE6gH9jK2".repeat(3);
        let utf16: String = format!("ghp_{body}").chars().flat_map(|c| [c, '\0']).collect();
        for token in [format!("ghp_{body}"), format!("ghp_aB3\x1b[1mdE6gH9jK2{body}"), utf16] {
            assert_masked(
                &format!("größer {token} after\nend"),
                &["gH9jK2"],
                &["größer ", " after\nend"],
            );
        }
        assert_masked(
            "the plan for project\nnightjar is late\n",
            &["project", "nightjar"],
            &["the plan", "is late"],
        );
    }

    #[test]
    fn a_token_in_a_very_long_line_is_masked_wherever_the_line_is_cut() {
        let text = format!("{} ghp_{} ", "word ".repeat(50), "aB3dE6gH9jK2".repeat(3)).repeat(700);
        assert_masked(&text, &["gH9jK2", "ghp_"], &["word word"]);
    }

    #[test]
    fn a_whole_private_key_is_masked() {
        let (kind, line) = ("RSA PRIVATE KEY", "MIIEow1234+/abcd".repeat(4));
        for (gap, prefix) in [("\n", ""), ("\r\n", "[ssh] "), ("\\n", "")] {
            let lines = [
                &format!("-----BEGIN {kind}-----"),
                "Proc-Type: 4,ENCRYPTED",
                "DEK-Info: AES-128-CBC,0A1B2C3D",
                "Comment: deploy key",
                "",
                &line,
                &line,
                "tail==",
                &format!("-----END {kind}-----"),
            ];
            let key = lines.map(|line| format!("{prefix}{line}")).join(gap);
            assert_masked(
                &format!("before\n{key}\nafter\n"),
                &["MIIE", "tail=="],
                &["before\n", "\nafter\n"],
            );
        }
        let coloured = format!("{}\n", "MIIEow1234+/\x1b[1;31mabcd\x1b[0m".repeat(4)).repeat(25);
        let key = format!("-----BEGIN {kind}-----\n{coloured}-----END {kind}-----\nafter\n");
        assert_masked(&key, &["MIIE"], &["after"]);
        let mention = format!("-----BEGIN {kind}-----\n{}", "an ordinary line\n".repeat(14));
        assert_masked(&mention, &["BEGIN"], &["an ordinary line"]);
    }
}
