//! What changed between two versions of a record.

use std::cell::{Cell, OnceCell};
use std::collections::{BTreeSet, HashSet};

use super::items::{
    Counts, Item, Kept, Sizes, counted, entries_of, item_lists, items, list_sizes, text,
};
use super::matching::{fold, subject};
use crate::document::Document;
use crate::fields::{COMPLETED, LESSONS};
use crate::tree::Node;

/// Limits on the search for a reworded entry: how many dropped entries are tried, how many new
/// entries of each list they are compared with, and how many characters are compared.
const MAX_CANDIDATES: usize = 32;
const LONGEST_COMPARED: usize = 160;

/// The difference between two versions. Most versions drop nothing, so each part is computed
/// lazily.
pub(super) struct Change<'a> {
    before: &'a Document,
    after: &'a Document,
    /// The folded texts of the open entries that are missing from `after`.
    missing: HashSet<String>,
    /// The counts for `escalated` and for `in_progress`, in that order.
    sizes: [OnceCell<Sizes>; 2],
    completed: OnceCell<Counts>,
    retired: OnceCell<Counts>,
    arrivals: OnceCell<Vec<(&'static str, String, &'a Node)>>,
    searches: Cell<usize>,
}

impl<'a> Change<'a> {
    pub(super) fn new(before: &'a Document, after: &'a Document, missing: HashSet<String>) -> Self {
        let (sizes, completed, retired, arrivals, searches) = Default::default();
        Self { before, after, missing, sizes, completed, retired, arrivals, searches }
    }

    /// Whether an entry with this folded text is missing.
    pub(super) fn lacks(&self, text: &str) -> bool {
        self.missing.contains(text)
    }

    /// Whether at least `wanted` entries with this text were moved, completed or retired. Each
    /// move, new completion or new lesson accounts for one entry of a list.
    pub(super) fn excuses(&self, item: &Item, wanted: usize) -> bool {
        let count = |counts: &Counts| counts.get(&item.text).copied().unwrap_or(0);
        let completed = count(self.completed.get_or_init(|| {
            let added = self.added(COMPLETED.name, completion);
            counted(added.filter_map(|entry| text(entry, "item")).map(fold))
        }));
        let moved = || {
            let Some(other) = item.kept.other() else { return 0 };
            let sizes = self.sizes[usize::from(other == Kept::Work)].get_or_init(|| {
                list_sizes([self.before, self.after], other, |text| self.lacks(text))
            });
            let [had, has] = sizes.get(&item.text).copied().unwrap_or_default();
            // An item that was in both lists is still open if it stays in one.
            has.saturating_sub(had).max(usize::from(has > 0 && item.copy == 0))
        };
        completed >= wanted
            || completed + moved() >= wanted
            || completed + moved() + count(self.retired.get_or_init(|| self.find_retired()))
                >= wanted
    }

    /// Counts the new lessons about each entry. A lesson is about the longest entry text that it
    /// starts with, even if that entry is still in the record.
    fn find_retired(&self) -> Counts {
        let held = item_lists().flat_map(|list| items(self.after, list)).map(|(_, text)| text);
        let known: BTreeSet<_> = held.chain(self.missing.iter().cloned()).collect();
        // A lesson's date is left out: a new date on an old note says nothing about this drop.
        let added = self.added(LESSONS.name, |entry| text(entry, "note").map(fold));
        counted(added.filter_map(|entry| subject(text(entry, "note")?, &known)).map(String::from))
    }

    /// The new item that is most likely to be a rewording of a dropped entry.
    pub(super) fn successor(
        &self,
        Item { kept, text: item, .. }: &Item,
        dropped: &Node,
    ) -> Option<String> {
        if self.searches.replace(self.searches.get() + 1) >= MAX_CANDIDATES {
            return None;
        }
        let companion = |entry: &'a Node| entry.get(kept.companion()).and_then(Node::text);
        let old_companion = dropped.get(kept.companion()).and_then(Node::text);
        let likeness = |new: &str, entry| {
            // Many entries share a short phrase, such as "none yet".
            let is_twin = old_companion.is_some_and(|old| old.len() > 12)
                && companion(entry) == old_companion;
            strsim::sorensen_dice(opening(item), opening(new)) + if is_twin { 0.35 } else { 0.0 }
        };
        let arrivals = self.arrivals.get_or_init(|| self.find_arrivals()).iter();
        arrivals
            .filter(|(list, ..)| *list == kept.list() || kept.exits().any(|exit| exit == *list))
            .map(|(_, new, entry)| (likeness(new, entry), new))
            .filter(|(likeness, _)| *likeness >= 0.5)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, new)| new.clone())
    }

    fn find_arrivals(&self) -> Vec<(&'static str, String, &'a Node)> {
        let known: HashSet<_> =
            item_lists().flat_map(|list| items(self.before, list)).map(|(_, item)| item).collect();
        let arrivals = |list| {
            let new = items(self.after, list).filter(|(_, item)| !known.contains(item));
            new.take(MAX_CANDIDATES)
                .map(move |(index, item)| (list, item, &entries_of(self.after, list)[index]))
        };
        item_lists().flat_map(arrivals).collect()
    }

    /// The entries that were added to a list. A second copy of an existing entry counts as added.
    fn added(
        &self,
        list: &str,
        identity: impl Fn(&Node) -> Option<String>,
    ) -> impl Iterator<Item = &'a Node> {
        let (before, after) = (entries_of(self.before, list), entries_of(self.after, list));
        // These lists grow at the end and are pruned at the start, so most entries need no folding.
        let is_same = |(old, new): (&Node, &Node)| {
            let [old, new] = [(self.before, old), (self.after, new)]
                .map(|(record, entry)| record.text.get(entry.span()).unwrap_or_default());
            !old.is_empty() && old == new
        };
        let pruned =
            after.first().and_then(|new| before.iter().position(|old| is_same((old, new))));
        let (pruned, kept) = before.split_at(pruned.unwrap_or(0));
        let same = kept.iter().zip(after).take_while(|pair| is_same(*pair)).count();
        let mut had = counted(pruned.iter().chain(&kept[same..]).filter_map(&identity));
        after[same..].iter().filter(move |entry| {
            let left = identity(entry).and_then(|entry| had.get_mut(&entry));
            left.filter(|left| **left > 0).map(|left| *left -= 1).is_none()
        })
    }
}

/// The identity of a completed entry. It includes the evidence, since recurring work is completed
/// again under the same text.
fn completion(entry: &Node) -> Option<String> {
    let evidence = entry.get("evidence").into_iter();
    let mut evidence: Vec<_> =
        evidence.flat_map(Node::one_or_many).filter_map(Node::spelling).map(fold).collect();
    evidence.sort_unstable();
    Some(format!("{} {}", fold(text(entry, "item")?), evidence.join(" ")))
}

fn opening(text: &str) -> &str {
    text.char_indices().nth(LONGEST_COMPARED).map_or(text, |(end, _)| &text[..end])
}
