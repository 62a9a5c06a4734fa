//! Changing, removing and appending the entries of a non-empty list.

use std::ops::Range;

use super::Patch;
use crate::tree::Node;

/// What becomes of a list's entries.
struct Fates<'a> {
    written: &'a [Node],
    stays: Vec<bool>,
    added: &'a [Node],
}

impl Patch<'_> {
    /// Patches a list in place. Returns false if the caller should rewrite the whole list instead.
    pub(super) fn list(&mut self, (key, list): &(Node, Node), old: &Node, new: &Node) -> bool {
        let mut fates = Fates { written: list.items(), stays: Vec::new(), added: new.items() };
        for (written, old) in list.items().iter().zip(old.items()) {
            let next = fates.added.split_first().filter(|(next, _)| succeeds(next, old));
            fates.stays.push(next.is_some());
            let Some((next, rest)) = next else { continue };
            fates.added = rest;
            match old.has_same_value(next) {
                true => {}
                false if written.is_map() => self.map(written, old, next),
                false => self.splices.push((written.span(), self.style.flow(next, None))),
            }
        }
        if !self.layout.is_flow(list) {
            self.block_list(key, &fates);
            return true;
        }
        let last_kept = fates.stays.iter().rposition(|stays| *stays);
        last_kept.map(|last_kept| self.flow_list(list, &fates, last_kept)).is_some()
    }

    fn block_list(&mut self, key: &Node, fates: &Fates<'_>) {
        let layout = self.layout;
        let opening = layout.opening(key);
        if fates.added.is_empty() && !fates.stays.contains(&true) {
            self.splices.push((opening..opening, " []".into()));
        }
        let indent = layout.column(layout.next_token(opening));
        let mut end = opening;
        for (entry, stays) in fates.written.iter().zip(&fates.stays) {
            let dash = layout.next_token(end);
            end = layout.block_end(layout.end(entry).max(dash), indent);
            if !stays {
                let left = self.leave(entry, dash..end, indent);
                self.splices.push((layout.line_before(dash)..end, left));
            }
        }
        let in_brackets = fates.written.last().is_some_and(|entry| layout.is_flow(entry));
        for entry in fates.added {
            self.splices.push((end..end, self.style.block_entry(entry, indent, in_brackets)));
        }
    }

    /// The text that replaces a removed entry: its comments, unless they move with it.
    fn leave(&mut self, entry: &Node, bytes: Range<usize>, indent: usize) -> String {
        let start = entry.span().start;
        let comments = self.style.comments.entry(start).or_default();
        let found = self.layout.comments(bytes, entry).into_iter();
        comments.extend(found.map(|comment| (comment.start, &self.layout.text[comment])));
        let staying = comments.values().filter(|_| !self.style.moved.contains(&start));
        staying.map(|comment| format!("\n{:indent$}{comment}", "")).collect()
    }

    fn flow_list(&mut self, list: &Node, fates: &Fates<'_>, last_kept: usize) {
        let layout = self.layout;
        let (mut start, mut last_end) = (layout.next_token(list.span().start + 1), 0);
        for (index, (entry, stays)) in fates.written.iter().zip(&fates.stays).enumerate() {
            let end = layout.end(entry).max(start);
            let comma = layout.next_token(end);
            let next =
                layout.next_token(comma + usize::from(layout.text[comma..].starts_with(',')));
            if !stays {
                // An entry is cut with the comma after it. At the end of the list, the comma before
                // it is cut.
                let cut = if index < last_kept { start..next } else { last_end..end };
                let comments = self.kept(layout.comments(cut.clone(), entry), cut.start);
                self.splices.push((cut, comments));
            } else if index == last_kept {
                let indent = layout.indent(start);
                let spread = indent.filter(|_| layout.line_end(start) < end);
                for entry in fates.added {
                    let entry = self.separator(indent) + &self.style.flow(entry, spread);
                    self.splices.push((end..end, entry));
                }
            }
            (start, last_end) = (next, end);
        }
    }
}

/// Whether `entry` is `old`, perhaps edited. An entry that was removed and added again is not,
/// which shows in the spans of its keys.
fn succeeds(entry: &Node, old: &Node) -> bool {
    let first_key = |node: &Node| node.members().first().map(|(key, _)| key.span());
    entry.span() == old.span() && (!old.is_map() || first_key(entry) == first_key(old))
}
