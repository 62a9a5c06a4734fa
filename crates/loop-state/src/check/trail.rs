//! What a record owes to its earlier versions.
//!
//! An entry that appears opens a debt. A later version settles it by moving the entry to another
//! list, or with a new completion or lesson. Until then the debt is carried, whether the entry is
//! still there or not.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use loop_json::Cursor;
use loop_schema::chrono::{DateTime, Utc};

use super::change::{Change, Item, entries_of, open_items};
use super::restricted::Scan;
use super::time;
use crate::tree::Node;
use crate::{Document, Policy};

/// The commit in which an entry appeared, or none if it was there from the start.
type Opening = Option<Arc<str>>;

/// Where a version of a record is to be found.
#[derive(Debug, Clone, Default)]
pub(super) struct Source {
    pub(super) file: Option<Arc<str>>,
    pub(super) commit: Option<Arc<str>>,
}

#[derive(Clone, Default)]
pub(super) struct Trail {
    debts: BTreeMap<Item, Debt>,
    /// Kept so that a merge does not bring back what one side has settled.
    settled: HashSet<(Item, Opening)>,
    /// The latest `last_run` so far.
    pub(super) latest_run: Option<DateTime<Utc>>,
}

#[derive(Clone)]
struct Debt {
    /// Several, where branches opened the same item apart.
    openings: Vec<Opening>,
    gone: Option<Gone>,
}

/// Where a dropped entry last stood.
#[derive(Clone)]
pub(super) struct Gone {
    pub(super) source: Source,
    pub(super) index: usize,
    pub(super) line: usize,
    /// The commit that dropped it.
    pub(super) since: Option<Arc<str>>,
    /// The folded item that seems to have taken its place.
    pub(super) successor: Option<String>,
}

/// One version of a record, and how to read it.
pub(super) struct Step<'a> {
    record: &'a Document,
    commit: Option<Arc<str>>,
    policy: &'a Policy,
    now: Option<DateTime<Utc>>,
    open: HashSet<Item>,
}

impl<'a> Step<'a> {
    pub(super) fn new(
        record: &'a Document,
        commit: Option<Arc<str>>,
        policy: &'a Policy,
        now: Option<DateTime<Utc>>,
    ) -> Self {
        let open = open_items(record).map(|(item, _)| item).collect();
        Self { record, commit, policy, now, open }
    }
}

impl Trail {
    /// Opens a debt for each entry that has none.
    pub(super) fn open(&mut self, step: Step<'_>) {
        for item in step.open {
            let debt = || Debt { openings: vec![step.commit.clone()], gone: None };
            self.debts.entry(item).or_insert_with(debt);
        }
        let run = time::last_run(step.record).flatten();
        let run = run.filter(|run| !step.now.is_some_and(|now| time::is_future(*run, now)));
        self.latest_run = self.latest_run.max(run);
    }

    /// Settles the debts that a step accounts for, and marks the entries that it drops.
    pub(super) fn close(
        &mut self,
        before: &Document,
        source: impl Fn() -> Source,
        step: &Step<'_>,
    ) {
        let change = Change::new(before, step.record);
        let last_seen = LazyCell::new(|| unrestricted_entries(before, step.policy));
        self.debts.retain(|item, debt| {
            if step.open.contains(item) {
                debt.gone = None;
                return true;
            }
            let (kept, text) = item;
            let has_moved =
                kept.other().is_some_and(|other| step.open.contains(&(other, text.clone())));
            let is_excused = has_moved || change.excuses(text);
            if !is_excused && debt.gone.is_none() {
                debt.gone = last_seen.get(item).map(|&(index, line)| Gone {
                    source: source(),
                    index,
                    line,
                    since: step.commit.clone(),
                    successor: change.successor(item, &entries_of(before, kept.list())[index]),
                });
            }
            let is_owed = !is_excused && debt.gone.is_some();
            if !is_owed {
                self.settled.extend(debt.openings.drain(..).map(|opening| (item.clone(), opening)));
            }
            is_owed
        });
    }

    /// Joins two branches. A debt of either stands, unless one of them settled it.
    pub(super) fn join(mut self, other: Self) -> Self {
        self.settled.extend(other.settled);
        for (item, theirs) in other.debts {
            let ours = self.debts.entry(item).or_insert(Debt { openings: Vec::new(), gone: None });
            ours.openings.extend(theirs.openings);
            ours.openings.sort_unstable();
            ours.openings.dedup();
            // The side that dropped the entry before the merge tells best where it went.
            ours.gone = ours.gone.take().into_iter().chain(theirs.gone).last();
        }
        self.debts.retain(|item, debt| {
            debt.openings
                .retain(|opening| !self.settled.contains(&(item.clone(), opening.clone())));
            !debt.openings.is_empty()
        });
        // Whoever merges may keep the time of either side.
        self.latest_run = self.latest_run.min(other.latest_run);
        self
    }

    /// Counts as settled what an older start owes and this start does not.
    pub(super) fn forgive(&mut self, older: &Self) {
        let past = older.debts.keys().filter(|item| !self.debts.contains_key(item));
        self.settled.extend(past.map(|item| (item.clone(), None)));
    }

    /// The entries that are gone with nothing to account for them, in the order of their lists.
    pub(super) fn dropped(&self) -> Vec<(&Item, &Gone)> {
        let debts = self.debts.iter();
        let mut dropped: Vec<_> =
            debts.filter_map(|(item, debt)| Some((item, debt.gone.as_ref()?))).collect();
        dropped.sort_by_key(|((kept, _), gone)| (*kept, gone.index));
        dropped
    }
}

/// The index and line of each open entry. One with restricted content may, and must, go.
fn unrestricted_entries(record: &Document, policy: &Policy) -> HashMap<Item, (usize, usize)> {
    let scan = Scan::new(&record.text, policy);
    let mut entries: Vec<_> = open_items(record)
        .map(|(item, index)| (&entries_of(record, item.0.list())[index], item, index))
        .filter(|(entry, ..)| !scan.is_restricted(entry))
        .collect();
    entries.sort_by_key(|(entry, ..)| entry.span().start);
    let mut cursor = Cursor::new(&record.text);
    let with_line =
        |(entry, item, index): (&Node, _, _)| (item, (index, cursor.advance(entry.span().start).0));
    entries.into_iter().map(with_line).collect()
}
