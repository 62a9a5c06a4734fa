//! The positions of a record's parts in its text, including punctuation and comments.

use std::ops::Range;

use loop_schema::Result;

use crate::tree::{self, Node};
use crate::{Document, markdown};

const BREAKS: [char; 2] = ['\r', '\n'];
const BLANKS: [char; 2] = [' ', '\t'];

pub(super) struct Layout<'a> {
    pub(super) text: &'a str,
    /// The tree as it is written: an alias is a scalar in its own place.
    pub(super) root: Node,
    /// The place of each alias, and what it stands for.
    pub(super) aliases: Vec<(Range<usize>, Node)>,
}

impl<'a> Layout<'a> {
    pub(super) fn of(document: &'a Document) -> Result<Self> {
        let text = &*document.text;
        let part = markdown::blocks(text).pop().unwrap_or(0..text.len());
        let mut aliases = Vec::new();
        if text.contains('&') && text.contains('*') {
            tree::parse_with_aliases(text, part.clone(), &mut |span, node| {
                aliases.push((span, node.clone()))
            })?;
        }
        if aliases.is_empty() {
            return Ok(Self { text, root: document.root.clone(), aliases });
        }
        let mut masked = String::new();
        for (span, _) in &aliases {
            masked += &text[masked.len()..span.start];
            masked += &"x".repeat(span.len());
        }
        masked += &text[masked.len()..];
        Ok(Self { text, root: tree::parse(&masked, part)?, aliases })
    }

    /// Whether a list or a mapping is written in brackets.
    pub(super) fn is_flow(&self, node: &Node) -> bool {
        (node.is_list() && self.text[node.span().start..].starts_with('['))
            || (node.is_map() && self.text[node.span().start..].starts_with('{'))
    }

    /// The end of a node's last character, or 0 if it has none.
    pub(super) fn end(&self, node: &Node) -> usize {
        let span = node.span();
        if self.is_flow(node) {
            return span.end;
        }
        if node.is_list() || node.is_map() {
            let members = node.members().iter().map(|(key, value)| self.member_end(key, value));
            return members
                .chain(node.items().iter().map(|item| self.end(item)))
                .max()
                .unwrap_or(0);
        }
        match self.text[span.clone()].trim_end_matches([' ', '\t', '\r', '\n']) {
            // The parser gives an implicit null the span of nearby punctuation.
            written if node.is_null() && !written.starts_with(['~', 'n', 'N']) => 0,
            written => span.start + written.len(),
        }
    }

    pub(super) fn member_end(&self, key: &Node, value: &Node) -> usize {
        self.end(value).max(self.opening(key))
    }

    /// Just after a key's colon, and after any anchor and tag that follow on its line.
    pub(super) fn opening(&self, key: &Node) -> usize {
        let colon = self.next_token(key.span().end);
        let mut at = if self.text[colon..].starts_with(':') { colon + 1 } else { key.span().end };
        loop {
            let rest = self.text[at..].trim_start_matches(BLANKS);
            if !rest.starts_with(['&', '!']) {
                return at;
            }
            let length = rest.find([' ', '\t', '\r', '\n', ',', ']', '}']).unwrap_or(rest.len());
            at = self.text.len() - rest.len() + length;
        }
    }

    /// The first character from here on that is neither white space nor in a comment.
    pub(super) fn next_token(&self, mut at: usize) -> usize {
        loop {
            let rest = self.text[at..].trim_start_matches([' ', '\t', '\r', '\n']);
            at = self.text.len() - rest.len();
            if !rest.starts_with('#') {
                return at;
            }
            at = self.line_end(at);
        }
    }

    /// Just before the next line break.
    pub(super) fn line_end(&self, at: usize) -> usize {
        self.text[at..].find(BREAKS).map_or(self.text.len(), |length| at + length)
    }

    pub(super) fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind(BREAKS).map_or(0, |at| at + 1)
    }

    /// Just before the line break that leads to the line of `at`.
    pub(super) fn line_before(&self, at: usize) -> usize {
        let before = &self.text[..self.line_start(at)];
        let before = before.strip_suffix('\n').unwrap_or(before);
        before.strip_suffix('\r').unwrap_or(before).len()
    }

    /// The end of the line of `at`, and of the comments right below it that are deeper than `indent`.
    pub(super) fn block_end(&self, at: usize, indent: usize) -> usize {
        let mut end = self.line_end(at);
        loop {
            let rest = &self.text[end..];
            let line = rest.strip_prefix("\r\n").or(rest.strip_prefix(BREAKS)).unwrap_or("");
            let comment = line.trim_start_matches(' ');
            if !comment.starts_with('#') || line.len() - comment.len() <= indent {
                return end;
            }
            end = self.line_end(self.text.len() - comment.len());
        }
    }

    pub(super) fn column(&self, at: usize) -> usize {
        at - self.line_start(at)
    }

    /// The white space before `at`, if nothing else is before it on its line.
    pub(super) fn indent(&self, at: usize) -> Option<&'a str> {
        let code = self.text[..at].trim_end_matches(BLANKS);
        (code.is_empty() || code.ends_with(BREAKS)).then(|| &self.text[code.len()..at])
    }

    /// The comments within `bytes`. Apart from comments, that range holds only `node` and
    /// punctuation.
    pub(super) fn comments(&self, bytes: Range<usize>, node: &Node) -> Vec<Range<usize>> {
        let mut scalars = Vec::new();
        self.scalars(node, &mut scalars);
        scalars.sort_by_key(|span| span.start);
        let (mut comments, mut at) = (Vec::new(), bytes.start);
        for scalar in scalars.into_iter().chain(std::iter::once(bytes.end..bytes.end)) {
            while let Some(mark) = self.text.get(at..scalar.start).and_then(|gap| gap.find('#')) {
                comments.push(at + mark..self.line_end(at + mark));
                at = self.line_end(at + mark);
            }
            at = at.max(scalar.end);
        }
        comments
    }

    fn scalars(&self, node: &Node, found: &mut Vec<Range<usize>>) {
        let members = node.members().iter().flat_map(|(key, value)| [key, value]);
        node.items().iter().chain(members).for_each(|child| self.scalars(child, found));
        if node.spelling().is_some_and(|text| text.contains('#')) {
            found.push(node.span());
        }
    }
}
