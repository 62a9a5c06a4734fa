//! Minimal text edits that make a document hold new values.

mod lists;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use loop_schema::Result;

use super::layout::Layout;
use super::render::Style;
use crate::Document;
use crate::document::OUTER_KEY;
use crate::quote::quoted;
use crate::tree::Node;

/// The text of a document, changed to hold the tree `new`.
pub(super) fn apply(last: &Document, new: &Node) -> Result<String> {
    let layout = Layout::of(last)?;
    let mut patch = Patch { layout: &layout, style: style_of(&layout), splices: Vec::new() };
    // An entry may move to an earlier list, so the first pass only finds out which comments move.
    for _ in 0..2 {
        patch.splices.clear();
        patch.map(&layout.root, &last.root, new);
    }
    patch.write_out_aliases();

    let text = layout.text;
    let rest = &text[layout.line_end(last.record().span().start)..];
    let rest = if rest.is_empty() { &text[layout.line_end(0)..] } else { rest };
    let newline = ["\r\n", "\r"].into_iter().find(|end| rest.starts_with(end)).unwrap_or("\n");
    patch.splices.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
    let (mut next, mut at) = (String::new(), 0);
    for (bytes, new) in patch.splices {
        next += text.get(at..bytes.start).unwrap_or_default();
        next += &new.replace('\n', newline);
        at = bytes.end;
    }
    Ok(next + &text[at..])
}

/// Restores the number of trailing line breaks of each `|+` scalar. Such a scalar includes the
/// blank lines below it, so an edit next to one can change its value.
pub(super) fn restore_blank_lines(patched: &Document, wanted: &Node) -> String {
    let text = &patched.text;
    let (mut next, mut at) = (String::new(), 0);
    let mut scalars = Vec::new();
    changed_scalars(&patched.root, wanted, &mut scalars);
    scalars.sort_by_key(|(span, _)| span.start);
    for (span, breaks) in scalars {
        let end = span.start + text[span].trim_end().len();
        let blank = &text[end..text.len() - text[end..].trim_start().len()];
        let (Some(first), Some(last)) = (blank.find(['\r', '\n']), blank.rfind(['\r', '\n']))
        else {
            continue;
        };
        let newline =
            if blank[first..].starts_with("\r\n") { "\r\n" } else { &blank[first..=first] };
        next += text.get(at..end + first).unwrap_or_default();
        next += &newline.repeat(breaks);
        at = end + last + 1;
    }
    next + &text[at..]
}

/// The place of each text that differs from the wanted one, and how many line breaks should end it.
fn changed_scalars(found: &Node, wanted: &Node, scalars: &mut Vec<(Range<usize>, usize)>) {
    let members = found.members().iter().zip(wanted.members()).map(|(a, b)| (&a.1, &b.1));
    for (found, wanted) in found.items().iter().zip(wanted.items()).chain(members) {
        changed_scalars(found, wanted, scalars);
    }
    if let Some(text) = wanted.text().filter(|text| found.text() != Some(text)) {
        scalars.push((found.span(), text.len() - text.trim_end_matches('\n').len()));
    }
}

/// Collects text edits. In its methods, `written` is a node with its aliases unexpanded, `old` is
/// that node's value, and `new` is the value that it must get.
struct Patch<'a> {
    layout: &'a Layout<'a>,
    style: Style<'a>,
    splices: Vec<(Range<usize>, String)>,
}

impl Patch<'_> {
    /// Fields are only ever set or added.
    fn map(&mut self, written: &Node, old: &Node, new: &Node) {
        let mut olds = old.members().iter().peekable();
        let mut before = None;
        for (key, value) in new.members() {
            let was = olds.next_if(|(old, _)| old.span() == key.span()).map(|(_, was)| was);
            if !was.is_some_and(|was| was.has_same_value(value)) {
                // A field that a merge key supplied is not written here, and is overridden.
                let own = |key: &Node| written.member(key.text()?);
                match own(key).zip(was) {
                    Some((member, was)) => self.member(written, member, was, value),
                    None => self.insert(written, before.and_then(own), key, value),
                }
            }
            before = was.map(|_| key).or(before);
        }
    }

    fn member(&mut self, map: &Node, member: &(Node, Node), old: &Node, new: &Node) {
        let (key, written) = member;
        if written.is_map() && new.is_map() {
            self.map(written, old, new);
        } else if written.items().is_empty() || !self.list(member, old, new) {
            self.replace(self.layout.is_flow(map), key, written, new);
        }
    }

    fn replace(&mut self, in_brackets: bool, key: &Node, written: &Node, new: &Node) {
        let layout = self.layout;
        let (at, opening) = (key.span().start, layout.opening(key));
        let bytes = opening..layout.member_end(key, written);
        let comments = self.kept(layout.comments(bytes.clone(), written), at);
        if !comments.is_empty() {
            self.splices.push((at..at, comments));
        }
        let value = match (new.text().map(quoted), layout.text[written.span()].chars().next()) {
            (Some(text), Some('\'')) if !text.contains(['\\', '\'']) => {
                format!(" {}", text.replace('"', "'"))
            }
            (Some(text), Some('"')) if !in_brackets => format!(" {text}"),
            _ if in_brackets => {
                format!("{}{}", self.style.space, self.style.flow(new, layout.indent(at)))
            }
            _ => self.style.block_value(key, new, layout.column(at)),
        };
        if value.starts_with('\n') {
            // A comment at the end of the key's line stays on it.
            let end = layout.line_end(bytes.end);
            self.splices.extend([(bytes, String::new()), (end..end, value)]);
        } else {
            self.splices.push((bytes, value));
        }
    }

    /// Adds a member after another, or else after the last.
    fn insert(&mut self, map: &Node, after: Option<&(Node, Node)>, key: &Node, value: &Node) {
        let layout = self.layout;
        let Some((before, its_value)) = after.or(map.members().last()) else { return };
        let (start, end) = (before.span().start, layout.member_end(before, its_value));
        let (at, member) = if layout.is_flow(map) {
            let indent = layout.indent(start);
            (end, self.separator(indent) + &self.style.flow_member(key, value, indent))
        } else {
            let indent = layout.column(start);
            (layout.block_end(end, indent), self.style.block_member(key, value, indent))
        };
        self.splices.push((at..at, member));
    }

    /// The separator before a new item in brackets. `indent` is the previous item's, if that item
    /// starts its line.
    fn separator(&self, indent: Option<&str>) -> String {
        indent.map_or_else(|| format!(",{}", self.style.space), |indent| format!(",\n{indent}"))
    }

    /// Formats the comments of a deleted range as lines to insert just before `at`.
    fn kept(&self, comments: Vec<Range<usize>>, at: usize) -> String {
        if comments.is_empty() {
            return String::new();
        }
        let text = self.layout.text;
        let end = format!("\n{}", " ".repeat(self.layout.column(at)));
        let space = if text[..at].ends_with(char::is_whitespace) { "" } else { " " };
        comments
            .into_iter()
            .fold(space.into(), |lines: String, comment| lines + &text[comment] + &end)
    }

    /// Replaces each alias of an edited anchor with its value, since the alias would otherwise
    /// change or break.
    fn write_out_aliases(&mut self) {
        let changed: Vec<_> = self.splices.iter().map(|(bytes, _)| bytes.clone()).collect();
        for (alias, value) in &self.layout.aliases {
            let anchor = value.span();
            let is_gone =
                changed.iter().any(|cut| cut.start <= alias.start && alias.end <= cut.end);
            if !is_gone
                && changed.iter().any(|cut| cut.start <= anchor.end && anchor.start < cut.end)
            {
                self.splices.push((alias.clone(), self.style.flow(value, None)));
            }
        }
    }
}

fn style_of<'a>(layout: &Layout<'a>) -> Style<'a> {
    let (root, text) = (&layout.root, layout.text);
    let record = root.get(OUTER_KEY).unwrap_or(root);
    let first = |map: &'_ Node| map.members().first().map(|(key, _)| key.clone());
    let json_key =
        first(record).filter(|key| layout.is_flow(record) && text[key.span()].starts_with('"'));
    let is_tight =
        json_key.as_ref().is_some_and(|key| !text[layout.opening(key)..].starts_with(' '));
    let mut lists =
        record.members().iter().filter(|(_, value)| value.is_list() && !layout.is_flow(value));
    let dash = lists.next().map(|(key, _)| {
        let dash = layout.next_token(layout.opening(key));
        layout.column(dash).saturating_sub(layout.column(key.span().start))
    });
    Style {
        source: text,
        is_json: json_key.is_some(),
        space: if is_tight { "" } else { " " },
        level: first(root).and_then(|key| layout.indent(key.span().start)).unwrap_or("  "),
        dash: dash.unwrap_or(2),
        comments: HashMap::new(),
        moved: HashSet::new(),
    }
}
