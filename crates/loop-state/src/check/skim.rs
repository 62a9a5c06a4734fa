//! A short cut through the plainest YAML, for the thousands of versions in a history.
//!
//! It takes block mappings and lists whose values fit on one line, several times faster than the
//! full parser. It gives up on anything else, and so never has to explain a fault.

use std::ops::Range;

use crate::tree::{self, Node};

const DEEPEST: usize = 8;
const MOST_KEYS: usize = 32;

/// The tree that [`tree::parse`] would give, but for the ends of lists and mappings.
pub(super) fn skim(text: &str, part: Range<usize>) -> Option<Node> {
    let mut lines = Lines { text, rest: part, line: None, is_odd: false };
    lines.advance();
    if lines.line.is_some_and(|line| line.indent == 0 && line.text == "---") {
        lines.advance();
    }
    let root = lines.map(lines.line?.indent, 0)?;
    (lines.line.is_none() && !lines.is_odd).then_some(root)
}

struct Lines<'a> {
    text: &'a str,
    rest: Range<usize>,
    /// The next that is neither blank nor a comment.
    line: Option<Line<'a>>,
    /// Whether a character was seen that YAML does not take as any other.
    is_odd: bool,
}

/// What is still to be read of a line.
#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    start: usize,
    indent: usize,
}

impl Line<'_> {
    fn skip(self, bytes: usize) -> Self {
        let text = self.text[bytes..].trim_ascii_start();
        let skipped = self.text.len() - text.len();
        Self { text, start: self.start + skipped, indent: self.indent + skipped }
    }

    fn is_blank(self) -> bool {
        self.text.is_empty() || self.text.starts_with('#')
    }

    fn is_item(self) -> bool {
        self.text.starts_with("- ")
    }

    /// The length of the key with which it starts.
    fn key(self) -> Option<usize> {
        let length =
            self.text.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_')?;
        let (key, rest) = self.text.split_at(length);
        (length < 100 && is_word(key) && (rest == ":" || rest.starts_with(": "))).then_some(length)
    }
}

impl Lines<'_> {
    fn advance(&mut self) {
        self.line = None;
        while self.line.is_none() && !self.rest.is_empty() {
            let (start, rest) = (self.rest.start, &self.text[self.rest.clone()]);
            let line = rest.split_once('\n').map_or(rest, |(line, _)| line);
            self.rest.start += line.len() + 1;
            let line = line.strip_suffix('\r').unwrap_or(line);
            let is_ascii = line.bytes().fold(true, |all, byte| all & (b' '..0x7f).contains(&byte));
            self.is_odd |= !is_ascii && line.contains(is_odd);
            let line = Line { text: line.trim_ascii_end(), start, indent: 0 }.skip(0);
            self.line = Some(line).filter(|line| !line.is_blank());
        }
    }

    fn map(&mut self, indent: usize, depth: usize) -> Option<Node> {
        let mut members: Vec<(Node, Node)> = Vec::with_capacity(2);
        while let Some(line) = self.line.filter(|line| line.indent == indent && !line.is_item()) {
            let length = line.key()?;
            let (name, end) = (&line.text[..length], line.start + length);
            let is_repeated = members.iter().any(|(key, _)| &self.text[key.span()] == name);
            if is_repeated || members.len() == MOST_KEYS || depth == DEEPEST {
                return None;
            }
            let rest = line.skip(length + 1);
            self.advance();
            let value = match self.line {
                _ if !rest.is_blank() => self.value(rest)?,
                Some(next) if next.is_item() && next.indent >= indent => {
                    self.list(next.indent, depth)?
                }
                Some(next) if next.indent > indent => self.map(next.indent, depth + 1)?,
                _ => Node::null(end..end),
            };
            members.push((Node::scalar(line.start..end, name, true), value));
        }
        Some(Node::map(members.first()?.0.span().start..members.last()?.1.span().end, members))
    }

    fn list(&mut self, indent: usize, depth: usize) -> Option<Node> {
        let (start, mut items) = (self.line?.start, Vec::new());
        while let Some(line) = self.line.filter(|line| line.indent == indent && line.is_item()) {
            let line = line.skip(1);
            self.line = Some(line);
            items.push(if line.key().is_some() {
                self.map(line.indent, depth + 1)?
            } else {
                self.advance();
                self.value(line)?
            });
        }
        Some(Node::list(start..items.last()?.span().end, items))
    }

    fn value(&self, Line { text, start, .. }: Line<'_>) -> Option<Node> {
        let parse = |text: &str| tree::parse(self.text, start..start + text.len()).ok();
        match *text.as_bytes().first()? {
            quote @ (b'"' | b'\'') => match text[1..].strip_suffix(char::from(quote)) {
                Some(inner) if !inner.bytes().any(|byte| byte == quote || byte == b'\\') => {
                    Some(Node::scalar(start..start + text.len(), inner, true))
                }
                _ => parse(text).filter(|node| node.text().is_some()),
            },
            b'[' if text == "[]" => Some(Node::list(start..start + 2, Vec::new())),
            b'[' | b'{'
                if text.contains(['*', '&']) || text.matches(['[', '{']).count() > DEEPEST =>
            {
                None
            }
            // As a key, a list or mapping would start where its own mapping does.
            b'[' | b'{' => parse(text).filter(|node| {
                node.members().first().is_none_or(|(key, _)| key.span().start > start)
            }),
            _ => {
                let stop =
                    text.as_bytes().windows(2).position(|pair| pair == b" #" || pair == b": ");
                let (text, rest) = text.split_at(stop.unwrap_or(text.len()));
                let text = text.trim_ascii_end();
                let span = start..start + text.len();
                let is_date = text.bytes().filter(|&byte| byte == b'-').count() > 1;
                match text {
                    _ if rest.starts_with(':') || text.ends_with(':') => None,
                    "null" => Some(Node::null(span)),
                    _ if !text.starts_with(char::is_alphanumeric) => None,
                    _ if is_word(text) || is_date => Some(Node::scalar(span, text, true)),
                    _ => parse(text),
                }
            }
        }
    }
}

/// Whether plain text is surely no number, boolean or null.
fn is_word(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && !["true", "false", "null"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

fn is_odd(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const RECORD: &str = "---\n# A record\nloop_state:\n  loop_id: a\n  last_run: 2026-01-01T00:00:00Z\n  \
        completed:\n    - item: Größe #12\n      evidence: [A-1, 'B-2']\n    - item: \"b: \\\"c\\\"\"\n      evidence:\n      \
        - 'it''s'\n      - 1.5\n\n  escalated: []\n  risks:\n  - {risk: a}\n  next_action: null\n  none:\n";
    const PIECES: &[&str] = &[
        "",
        " ",
        "  ",
        "\n",
        "\n  ",
        "\r\n",
        "\r",
        "\t",
        "- ",
        "-",
        ":",
        ": ",
        "#",
        " #",
        "'",
        "\"",
        "\\",
        "[",
        "]",
        "{",
        "}",
        ",",
        "&a ",
        "*a",
        "!",
        "|",
        ">",
        "? ",
        "---",
        "...",
        "~",
        "True",
        "7",
        "e",
        "\u{a0}",
        "\u{85}",
        "loop_id: b",
    ];

    /// Where each text and each list's item starts, and where each text ends.
    fn places(node: &Node) -> Vec<Range<usize>> {
        let entries = node.items().iter().filter(|item| !item.is_null()).map(Node::span);
        let members = node.members().iter().flat_map(|(key, value)| [key, value]);
        let own = node.spelling().map(|_| node.span()).into_iter();
        own.chain(entries.map(|span| span.start..span.start))
            .chain(node.items().iter().chain(members).flat_map(places))
            .collect()
    }

    #[track_caller]
    fn is_taken_and_agrees(text: &str) -> bool {
        let Some(ours) = skim(text, 0..text.len()) else { return false };
        let theirs = tree::parse(text, 0..text.len());
        assert!(
            theirs.is_ok_and(|theirs| ours.says(&theirs) && places(&ours) == places(&theirs)),
            "{text}"
        );
        true
    }

    #[test]
    fn an_ordinary_record_is_taken() {
        assert!(is_taken_and_agrees(RECORD) && is_taken_and_agrees(&RECORD.replace('\n', "\r\n")));
    }

    proptest! {
        #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() })]

        #[test]
        fn what_is_taken_is_read_as_the_full_parser_reads_it(
            edits in prop::collection::vec((0..RECORD.len(), 0..3_usize, select(PIECES)), 1..3),
        ) {
            let mut text = RECORD.to_owned();
            for (at, length, piece) in edits {
                if text.get(at..at + length).is_some() {
                    text.replace_range(at..at + length, piece);
                }
            }
            is_taken_and_agrees(&text);
        }
    }
}
