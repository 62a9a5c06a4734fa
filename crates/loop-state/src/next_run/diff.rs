//! What one edit changed, in a form that can be stored and applied to another version.

use loop_schema::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::draft::Draft;
use super::entries::{closings, copies, identity, is_open, new_entry, new_node};
use crate::Document;
use crate::fields::{COMPLETED, LESSONS, LISTS, List};
use crate::tree::Node;

/// The entries that an edit added and removed, and its change to the next action. An entry that
/// was changed is both removed and added. `last_run` is left out.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Diff {
    added: Vec<Added>,
    removed: Vec<Entry>,
    /// The old and the new value.
    next_action: Option<[Value; 2]>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Entry {
    list: String,
    value: Value,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Added {
    entry: Entry,
    /// How many such entries its list had after the edit.
    copies: usize,
    /// How many times the item had been closed by then. A version with more has closed it since.
    closings: usize,
}

impl Diff {
    /// The difference between a record and the result of editing it.
    pub fn between(before: &Document, after: &Document) -> Self {
        let mut diff = Self::default();
        for list in LISTS {
            let (old, new) = (before.list(list.name), after.list(list.name));
            let entry = |node: &Node| Entry { list: list.name.into(), value: node.to_json() };
            diff.removed.extend(only_in(old, new).map(entry));
            diff.added.extend(only_in(new, old).map(|node| {
                let identity = identity(list, node);
                let closings = if is_open(list) { closings(after, &identity) } else { 0 };
                Added { entry: entry(node), copies: copies(list, new, &identity), closings }
            }));
        }
        let actions = [before, after].map(next_action);
        diff.next_action = (actions[0] != actions[1]).then_some(actions);
        diff
    }

    /// Whether a later version of the record lacks this edit. A version that has changed or closed
    /// the same entry in its own way does not lack it. `expected` is the record as it would be if
    /// nothing but edits had changed it, up to this one.
    pub fn is_lost_in(&self, record: &Document, expected: &Document) -> bool {
        let is_missing = |added: &Added| added.is_missing_in(record, expected);
        // A completion or a lesson stays when later edits open the same item again.
        let is_lasting =
            |added: &&Added| [COMPLETED.name, LESSONS.name].contains(&&*added.entry.list);
        if self.added.iter().any(|added| is_lasting(&added)) {
            return self.added.iter().filter(is_lasting).any(is_missing);
        }
        self.added.iter().any(is_missing)
            || self.removed.iter().any(|entry| entry.is_in(record))
            || self.next_action.as_ref().is_some_and(|[old, _]| next_action(record) == *old)
    }

    /// Makes the same edit to another version. What is there already is not added again, and the
    /// result is not checked. An entry is not opened again if `record` has closed it more often than
    /// `expected` has.
    ///
    /// # Errors
    /// If the record's layout cannot be edited.
    pub fn apply(&self, record: &Document, expected: &Document) -> Result<Document> {
        let mut draft = Draft::keeping_last_run(record)?;
        for (list, gone) in self.removed.iter().filter_map(Entry::parse) {
            let gone = identity(list, &gone);
            let is_changed = |added: &Added| added.entry.is_named(list, &gone);
            if !self.added.iter().any(is_changed) {
                draft.entries(list)?.retain(|entry| identity(list, entry) != gone);
            }
        }
        for added in &self.added {
            let Some((list, new)) = added.entry.parse() else { continue };
            let (entries, wanted) = (draft.entries(list)?, identity(list, &new));
            match entries.iter_mut().find(|entry| identity(list, entry) == wanted) {
                Some(old) if is_open(list) => *old = Node::map(old.span(), new.members().to_vec()),
                _ if added.is_missing_in(record, expected) => entries.push(new),
                _ => {}
            }
        }
        if let Some([_, new]) = &self.next_action {
            draft.set("next_action", new_node(new))?;
        }
        draft.written()
    }
}

impl Entry {
    fn parse(&self) -> Option<(List, Node)> {
        let list = LISTS.into_iter().find(|list| list.name == self.list)?;
        Some((list, new_entry(list, &self.value)))
    }

    fn is_named(&self, list: List, wanted: &str) -> bool {
        self.list == list.name && identity(list, &new_node(&self.value)) == wanted
    }

    fn is_in(&self, record: &Document) -> bool {
        record.list(&self.list).iter().any(|entry| entry.to_json() == self.value)
    }
}

impl Added {
    fn is_missing_in(&self, record: &Document, expected: &Document) -> bool {
        let Some((list, entry)) = self.entry.parse() else { return false };
        let wanted = identity(list, &entry);
        let is_closed = is_open(list)
            && closings(record, &wanted) > self.closings.max(closings(expected, &wanted));
        copies(list, record.list(list.name), &wanted) < self.copies && !is_closed
    }
}

/// The entries of `ours` that an edit changed, given that it changes one stretch of a list.
fn only_in<'a>(ours: &'a [Node], theirs: &'a [Node]) -> impl Iterator<Item = &'a Node> {
    let is_same = |(a, b): &(&Node, &Node)| a.has_same_value(b);
    let start = ours.iter().zip(theirs).take_while(is_same).count();
    let (ours, theirs) = (&ours[start..], &theirs[start..]);
    let end = ours.iter().rev().zip(theirs.iter().rev()).take_while(is_same).count();
    ours[..ours.len() - end].iter()
}

fn next_action(record: &Document) -> Value {
    record.record().get("next_action").map_or(Value::Null, Node::to_json)
}
