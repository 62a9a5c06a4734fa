//! Writing new values in the style of the text around them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;

use loop_schema::Timestamp;

use crate::quote::{quoted, yaml};
use crate::tree::{self, Node};

/// The formatting of the text that is being edited. Rendered lines end in `\n`, which the patch
/// converts to the file's line ending.
pub(super) struct Style<'a> {
    /// The text that is being edited.
    pub(super) source: &'a str,
    pub(super) is_json: bool,
    /// What follows a `:` or a `,` in brackets.
    pub(super) space: &'a str,
    /// One level of indentation in multi-line JSON.
    pub(super) level: &'a str,
    /// How far the dashes of a block list are indented from its key.
    pub(super) dash: usize,
    /// The comments of each entry that left its list, by the start of the entry and of each comment.
    pub(super) comments: HashMap<usize, BTreeMap<usize, &'a str>>,
    /// The starts of the entries that were written anew, and so took their comments along.
    pub(super) moved: HashSet<usize>,
}

impl Style<'_> {
    /// What follows a key's colon in a block mapping. The key stands at `indent`.
    pub(super) fn block_value(&mut self, key: &Node, value: &Node, indent: usize) -> String {
        if let Some(written) = self.as_written(value, ["k: ", ""]) {
            return format!(" {written}");
        }
        match value.text() {
            Some(time)
                if matches!(key.text(), Some("last_run" | "date"))
                    && time.parse::<Timestamp>().is_ok() =>
            {
                format!(" {time}")
            }
            Some(text) => format!(" {}", yaml(text, false)),
            None if value.items().is_empty() => format!(" {}", self.flow(value, None)),
            None => value
                .items()
                .iter()
                .map(|item| self.block_entry(item, indent + self.dash, false))
                .collect(),
        }
    }

    /// A line break, and a member of a block mapping.
    pub(super) fn block_member(&mut self, key: &Node, value: &Node, indent: usize) -> String {
        format!("\n{:indent$}{}:{}", "", self.flow(key, None), self.block_value(key, value, indent))
    }

    /// A line break, and an entry of a block list whose dashes stand at `indent`.
    pub(super) fn block_entry(&mut self, entry: &Node, indent: usize, in_brackets: bool) -> String {
        let mut lines = String::new();
        for comment in self.comments_of(entry) {
            let _ = write!(lines, "\n{:indent$}{comment}", "");
        }
        let body = match entry.text() {
            Some(text) => self
                .as_written(entry, ["- ", ""])
                .map_or_else(|| yaml(text, false).into_owned(), String::from),
            None if in_brackets || entry.members().is_empty() => self.flow(entry, None),
            None => {
                let members = entry.members().iter();
                members.map(|(key, value)| self.block_member(key, value, indent + 2)).collect()
            }
        };
        format!("{lines}\n{:indent$}- {}", "", body.trim_start_matches(['\n', ' ']))
    }

    /// A value in brackets. JSON is spread over lines if the `indent` of its own line is given.
    pub(super) fn flow(&self, node: &Node, indent: Option<&str>) -> String {
        if let Some(written) = self.as_written(node, ["[", "]"]) {
            return written.into();
        }
        let indent = indent.filter(|_| self.is_json);
        let deeper = indent.map(|indent| format!("{indent}{}", self.level));
        let (open, close, parts): (_, _, Vec<_>) = match (node.text(), node.spelling()) {
            (Some(text), _) if self.is_json => return quoted(text),
            (Some(text), _) => return yaml(text, true).into_owned(),
            (None, Some(literal)) => return literal.into(),
            (None, None) if node.is_null() => return "null".into(),
            (None, None) if node.is_list() => (
                '[',
                ']',
                node.items().iter().map(|item| self.flow(item, deeper.as_deref())).collect(),
            ),
            (None, None) => {
                let members = node.members().iter();
                (
                    '{',
                    '}',
                    members
                        .map(|(key, value)| self.flow_member(key, value, deeper.as_deref()))
                        .collect(),
                )
            }
        };
        match indent.zip(deeper).filter(|_| !parts.is_empty()) {
            Some((indent, deeper)) => {
                format!("{open}\n{deeper}{}\n{indent}{close}", parts.join(&format!(",\n{deeper}")))
            }
            None => format!("{open}{}{close}", parts.join(&format!(",{}", self.space))),
        }
    }

    pub(super) fn flow_member(&self, key: &Node, value: &Node, indent: Option<&str>) -> String {
        format!("{}:{}{}", self.flow(key, None), self.space, self.flow(value, indent))
    }

    /// The original text of a value that moves, if it is one line and has the same meaning between
    /// `before` and `after`. Reusing it avoids adding quotes around `no` or a date, which would
    /// change what readers of YAML 1.1 see.
    fn as_written(&self, node: &Node, [before, after]: [&str; 2]) -> Option<&str> {
        let written = self.source.get(node.span())?;
        let is_inline =
            node.spelling().is_some() || (!self.is_json && written.starts_with(['[', '{']));
        if !is_inline || written.is_empty() || written.contains(['\r', '\n']) {
            return None;
        }
        let framed = format!("{before}{written}{after}");
        let read = tree::parse(&framed, 0..framed.len()).ok()?;
        let is_same = matches!((read.items(), read.members()), ([only], []) | ([], [(_, only)]) if only.has_same_value(node));
        is_same.then_some(written)
    }

    fn comments_of(&mut self, entry: &Node) -> Vec<String> {
        let span = entry.span();
        if span.is_empty() {
            return Vec::new();
        }
        self.moved.insert(span.start);
        let comments = self.comments.get(&span.start).into_iter().flat_map(BTreeMap::values);
        comments.map(|comment| comment.to_string()).collect()
    }
}
