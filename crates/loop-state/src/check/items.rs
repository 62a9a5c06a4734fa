//! The open entries of a record, in the form in which two versions are compared.

use std::collections::HashMap;

use loop_schema::Code;
use loop_schema::wire::is_blank;

use super::matching::fold;
use crate::document::Document;
use crate::fields::{COMPLETED, ESCALATED, IN_PROGRESS, RISKS};
use crate::tree::Node;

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
            Self::Work => IN_PROGRESS.name,
            Self::Escalation => ESCALATED.name,
            Self::Risk => RISKS.name,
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
        [COMPLETED.name].into_iter().chain(self.other().map(Self::list))
    }

    /// The field that helps to recognise an entry after its text has changed.
    pub(super) fn companion(self) -> &'static str {
        match self {
            Self::Work => "next_action",
            Self::Escalation => "reason",
            Self::Risk => "mitigation",
        }
    }
}

/// The identity of an open entry, by which it is matched between versions of a record.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Item {
    pub(super) kept: Kept,
    /// The entry's text, after [`fold`].
    pub(super) text: String,
    /// Entries of one list that have the same text are numbered from 0.
    pub(super) copy: usize,
}

/// Turns entries into items, numbering those that have the same text. Each keeps its index.
pub(super) fn numbered(
    kept: Kept,
    entries: impl IntoIterator<Item = (usize, String)>,
) -> impl Iterator<Item = (Item, usize)> {
    let mut counts = Counts::new();
    entries.into_iter().map(move |(index, text)| {
        let count = counts.entry(text.clone()).or_default();
        *count += 1;
        (Item { kept, text, copy: *count - 1 }, index)
    })
}

/// How many entries have each folded text.
pub(super) type Counts = HashMap<String, usize>;

/// How many entries of a list have each folded text, before and after a change.
pub(super) type Sizes = HashMap<String, [usize; 2]>;

pub(super) fn list_sizes(
    versions: [&Document; 2],
    kept: Kept,
    is_wanted: impl Fn(&str) -> bool,
) -> Sizes {
    let mut sizes = Sizes::new();
    for (side, record) in versions.into_iter().enumerate() {
        for (_, text) in items(record, kept.list()).filter(|(_, text)| is_wanted(text)) {
            sizes.entry(text).or_default()[side] += 1;
        }
    }
    sizes
}

pub(super) fn counted(texts: impl Iterator<Item = String>) -> Counts {
    let mut counts = Counts::new();
    texts.for_each(|text| *counts.entry(text).or_default() += 1);
    counts
}

/// The folded text of each entry of a list, with its index.
pub(super) fn items(record: &Document, list: &str) -> impl Iterator<Item = (usize, String)> {
    let field = if list == Kept::Risk.list() { "risk" } else { "item" };
    let entries = entries_of(record, list).iter().enumerate();
    entries.filter_map(move |(index, entry)| Some((index, fold(text(entry, field)?))))
}

/// The lists whose entries are matched by their text.
pub(super) fn item_lists() -> impl Iterator<Item = &'static str> {
    [COMPLETED.name].into_iter().chain(Kept::ALL.map(Kept::list))
}

/// The entries of a list. If the dash was forgotten, the list is a mapping, which counts as one
/// entry.
pub(super) fn entries_of<'a>(record: &'a Document, list: &str) -> &'a [Node] {
    let lone = record.record().get(list).filter(|node| node.is_map());
    lone.map_or(record.list(list), std::slice::from_ref)
}

/// A field of an entry. An entry that was written as a bare string by mistake is its own text.
pub(super) fn text<'a>(entry: &'a Node, field: &str) -> Option<&'a str> {
    entry.get(field).unwrap_or(entry).spelling().filter(|text| !is_blank(text))
}
