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

/// A rewording is looked for in this many drops, among as many new entries of each list, and in
/// this many characters.
const MOST_CANDIDATES: usize = 32;
const LONGEST_COMPARED: usize = 160;

/// Most versions drop nothing, so each part is worked out when it is first needed.
pub(super) struct Change<'a> {
    before: &'a Document,
    after: &'a Document,
    /// The texts of the entries that `after` owes and does not hold.
    missing: HashSet<String>,
    /// Those of the escalations, and of the work.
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

    /// Whether moves, new completions and new lessons account for `wanted` entries like this one.
    /// Each of them accounts for one entry of a list.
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
            // A matter that stood in both lists is still open if it stays in one.
            has.saturating_sub(had).max(usize::from(has > 0 && item.copy == 0))
        };
        completed >= wanted
            || completed + moved() >= wanted
            || completed + moved() + count(self.retired.get_or_init(|| self.find_retired()))
                >= wanted
    }

    /// A lesson is about the longest entry that it starts with, whether or not that entry is gone.
    fn find_retired(&self) -> Counts {
        let held = item_lists().flat_map(|list| items(self.after, list)).map(|(_, text)| text);
        let known: BTreeSet<_> = held.chain(self.missing.iter().cloned()).collect();
        // A lesson's date is left out: a new date on an old note says nothing about this drop.
        let added = self.added(LESSONS.name, |entry| text(entry, "note").map(fold));
        counted(added.filter_map(|entry| subject(text(entry, "note")?, &known)).map(String::from))
    }

    /// The new item that most looks like a dropped entry in other words.
    pub(super) fn successor(
        &self,
        Item { kept, text: item, .. }: &Item,
        dropped: &Node,
    ) -> Option<String> {
        if self.searches.replace(self.searches.get() + 1) >= MOST_CANDIDATES {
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
            new.take(MOST_CANDIDATES)
                .map(move |(index, item)| (list, item, &entries_of(self.after, list)[index]))
        };
        item_lists().flat_map(arrivals).collect()
    }

    /// The entries of a list beyond those that it had. The same one written again is new too.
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

/// Work that recurs is completed again with other evidence.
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
