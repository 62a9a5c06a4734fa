//! What changed between two versions of a record.

use std::cell::{Cell, OnceCell};
use std::collections::{HashMap, HashSet};

use loop_schema::Code;
use loop_schema::wire::is_blank;

use super::matching::{Notes, fold};
use crate::document::Document;
use crate::tree::Node;

/// A rewording is looked for in this many drops, among as many new entries of each list, and in
/// this many characters.
const MOST_CANDIDATES: usize = 32;
const LONGEST_COMPARED: usize = 160;

/// The lists that may not lose an entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Kept {
    Work,
    Escalation,
    Risk,
}

impl Kept {
    pub(super) const ALL: [Self; 3] = [Self::Work, Self::Escalation, Self::Risk];

    pub(super) fn list(self) -> &'static str {
        match self {
            Self::Work => "in_progress",
            Self::Escalation => "escalated",
            Self::Risk => "unresolved_risks",
        }
    }

    pub(super) fn code(self) -> Code {
        match self {
            Self::Work => Code::DroppedWork,
            Self::Escalation => Code::DroppedEscalation,
            Self::Risk => Code::DroppedRisk,
        }
    }

    /// The other list in which an entry may stay open.
    pub(super) fn other(self) -> Option<Self> {
        match self {
            Self::Work => Some(Self::Escalation),
            Self::Escalation => Some(Self::Work),
            Self::Risk => None,
        }
    }

    /// The lists to which an entry may move.
    pub(super) fn exits(self) -> impl Iterator<Item = &'static str> {
        ["completed"].into_iter().chain(self.other().map(Self::list))
    }

    /// The field that tells one entry from another when its text has changed.
    fn companion(self) -> &'static str {
        match self {
            Self::Work => "next_action",
            Self::Escalation => "reason",
            Self::Risk => "mitigation",
        }
    }
}

/// An item, folded, and its list.
pub(super) type Item = (Kept, String);

/// The work, escalations and risks of a record, each with its index in its list.
pub(super) fn open_items(record: &Document) -> impl Iterator<Item = (Item, usize)> {
    Kept::ALL.into_iter().flat_map(move |kept| {
        items(record, kept.list()).map(move |(index, item)| ((kept, item), index))
    })
}

/// The folded text of each entry of a list, with its index.
pub(super) fn items(record: &Document, list: &str) -> impl Iterator<Item = (usize, String)> {
    let field = if list == Kept::Risk.list() { "risk" } else { "item" };
    let entries = entries_of(record, list).iter().enumerate();
    entries.filter_map(move |(index, entry)| Some((index, fold(text(entry, field)?))))
}

/// An entry that lacks its dash, and so stands where its list belongs, is owed all the same.
pub(super) fn entries_of<'a>(record: &'a Document, list: &str) -> &'a [Node] {
    let lone = record.record().get(list).filter(|node| node.is_map());
    lone.map_or(record.list(list), std::slice::from_ref)
}

/// Most versions drop nothing, so each part is worked out when it is first needed.
pub(super) struct Change<'a> {
    before: &'a Document,
    after: &'a Document,
    completed: OnceCell<HashSet<String>>,
    lessons: OnceCell<Notes>,
    arrivals: OnceCell<Vec<(&'static str, String, &'a Node)>>,
    searches: Cell<usize>,
}

impl<'a> Change<'a> {
    pub(super) fn new(before: &'a Document, after: &'a Document) -> Self {
        let (completed, lessons, arrivals, searches) = Default::default();
        Self { before, after, completed, lessons, arrivals, searches }
    }

    /// Whether a new completion or a new lesson accounts for a folded item.
    pub(super) fn excuses(&self, item: &str) -> bool {
        let completed = || {
            let added = self.added("completed", completion);
            added.filter_map(|entry| text(entry, "item")).map(fold).collect()
        };
        // A lesson's date is left out: a new date on an old note says nothing about this drop.
        let lessons = || {
            let added = self.added("lessons_learned", |entry| text(entry, "note").map(fold));
            Notes::new(added.filter_map(|entry| text(entry, "note")))
        };
        self.completed.get_or_init(completed).contains(item)
            || self.lessons.get_or_init(lessons).retire(item)
    }

    /// The new item that most looks like a dropped entry in other words.
    pub(super) fn successor(&self, (kept, item): &Item, dropped: &Node) -> Option<String> {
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
        let lists = || Kept::ALL.map(Kept::list).into_iter().chain(["completed"]);
        let known: HashSet<_> =
            lists().flat_map(|list| items(self.before, list)).map(|(_, item)| item).collect();
        let arrivals = |list| {
            let new = items(self.after, list).filter(|(_, item)| !known.contains(item));
            new.take(MOST_CANDIDATES)
                .map(move |(index, item)| (list, item, &entries_of(self.after, list)[index]))
        };
        lists().flat_map(arrivals).collect()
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
        let mut had = HashMap::<_, usize>::new();
        for entry in pruned.iter().chain(&kept[same..]).filter_map(&identity) {
            *had.entry(entry).or_default() += 1;
        }
        after[same..].iter().filter(move |entry| {
            let left = identity(entry).and_then(|entry| had.get_mut(&entry));
            left.filter(|left| **left > 0).map(|left| *left -= 1).is_none()
        })
    }
}

/// Work that recurs is completed again with other evidence.
fn completion(entry: &Node) -> Option<String> {
    let evidence = entry.get("evidence").into_iter();
    let evidence = evidence.flat_map(|evidence| evidence.items().iter().chain([evidence]));
    let mut evidence: Vec<_> = evidence.filter_map(Node::spelling).map(fold).collect();
    evidence.sort_unstable();
    Some(format!("{} {}", fold(text(entry, "item")?), evidence.join(" ")))
}

/// A bare string, where an entry belongs, is a slip that should not hide the item.
fn text<'a>(entry: &'a Node, field: &str) -> Option<&'a str> {
    entry.get(field).unwrap_or(entry).spelling().filter(|text| !is_blank(text))
}

fn opening(text: &str) -> &str {
    text.char_indices().nth(LONGEST_COMPARED).map_or(text, |(end, _)| &text[..end])
}
