//! Tracking the open entries of one record across its versions.
//!
//! Each open entry is a *debt* from the version in which it appears. A later version *settles* the
//! debt by moving the entry to another list, or with a new completion or lesson. Until then the
//! debt remains, whether or not the entry is still in the record.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use loop_json::Cursor;
use loop_schema::chrono::{DateTime, Utc};

use super::change::Change;
use super::items::{Item, Kept, entries_of, items, list_sizes, numbered};
use super::restricted::Scan;
use super::time;
use crate::{Document, Policy};

/// The commit in which an entry appeared, or none if it was there from the start.
type Opening = Option<Arc<str>>;

/// Where a version of a record is to be found.
#[derive(Debug, Clone, Default)]
pub(super) struct Location {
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
    /// There are several if branches added the same item independently.
    openings: Vec<Opening>,
    gone: Option<Gone>,
}

/// Where a dropped entry was last seen.
#[derive(Clone)]
pub(super) struct Gone {
    pub(super) source: Location,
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
        let open =
            Kept::ALL.into_iter().flat_map(|kept| numbered(kept, items(record, kept.list())));
        Self { record, commit, policy, now, open: open.map(|(item, _)| item).collect() }
    }

    /// The steps for two versions that are compared only with each other. To save memory, the first
    /// step holds only the entries that the second version lacks.
    pub(super) fn pair(
        [before, after]: [&'a Document; 2],
        policy: &'a Policy,
        now: Option<DateTime<Utc>>,
    ) -> [Self; 2] {
        let mut lacking = HashSet::new();
        for kept in Kept::ALL {
            let sizes = list_sizes([before, after], kept, |_| true).into_iter();
            lacking.extend(sizes.flat_map(|(text, [had, has])| {
                (has..had).map(move |copy| Item { kept, text: text.clone(), copy })
            }));
        }
        let step = |record, open| Self { record, commit: None, policy, now, open };
        [step(before, lacking), step(after, HashSet::new())]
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
        source: impl Fn() -> Location,
        step: &Step<'_>,
    ) {
        let missing = self.debts.keys().filter(|item| !step.open.contains(item));
        let change =
            Change::new(before, step.record, missing.map(|item| item.text.clone()).collect());
        let last_seen = LazyCell::new(|| unrestricted_entries(before, step, &change));
        let mut claims = HashMap::<_, usize>::new();
        self.debts.retain(|item, debt| {
            if step.open.contains(item) {
                debt.gone = None;
                return true;
            }
            let wanted = claims.entry((item.kept, item.text.clone())).or_default();
            *wanted += 1;
            let is_excused = change.excuses(item, *wanted);
            if !is_excused && debt.gone.is_none() {
                debt.gone = last_seen.get(item).map(|&(index, line)| Gone {
                    source: source(),
                    index,
                    line,
                    since: step.commit.clone(),
                    successor: change.successor(item, &entries_of(before, item.kept.list())[index]),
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
            // Prefer the merged branch's account of where the entry was dropped.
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

    /// Settles the debts that an older baseline has and this baseline does not.
    pub(super) fn forgive(&mut self, older: &Self) {
        let past = older.debts.keys().filter(|item| !self.debts.contains_key(item));
        self.settled.extend(past.map(|item| (item.clone(), None)));
    }

    /// The entries that are gone with nothing to account for them, in the order of their lists.
    pub(super) fn dropped(&self) -> Vec<(&Item, &Gone)> {
        let debts = self.debts.iter();
        let mut dropped: Vec<_> =
            debts.filter_map(|(item, debt)| Some((item, debt.gone.as_ref()?))).collect();
        dropped.sort_by_key(|(item, gone)| (item.kept, gone.index));
        dropped
    }
}

/// The index and line, in `before`, of each entry whose text is missing after a step. Entries with
/// restricted content are left out, since removing them is required.
fn unrestricted_entries(
    before: &Document,
    step: &Step<'_>,
    change: &Change<'_>,
) -> HashMap<Item, (usize, usize)> {
    let scan = Scan::new(&before.text, step.policy);
    let mut found = Vec::new();
    for kept in Kept::ALL {
        let nodes = entries_of(before, kept.list());
        let after = entries_of(step.record, kept.list()).iter();
        let staying: HashSet<_> =
            after.map(|entry| step.record.text.get(entry.span()).map(str::trim)).collect();
        // When entries share a text, the highest copy numbers count as missing. So the entries that
        // were removed are numbered last.
        let mut entries: Vec<_> =
            items(before, kept.list()).filter(|(_, text)| change.lacks(text)).collect();
        entries.sort_by_cached_key(|(index, _)| {
            !staying.contains(&before.text.get(nodes[*index].span()).map(str::trim))
        });
        let entries =
            numbered(kept, entries).filter(|(_, index)| !scan.is_restricted(&nodes[*index]));
        found.extend(entries.map(|(item, index)| (nodes[index].span().start, item, index)));
    }
    found.sort_by_key(|(offset, ..)| *offset);
    let mut cursor = Cursor::new(&before.text);
    found
        .into_iter()
        .map(|(offset, item, index)| (item, (index, cursor.advance(offset).0)))
        .collect()
}
