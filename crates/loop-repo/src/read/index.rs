//! A cache that lets a loop with a long history be read quickly.
//!
//! Like Git's index, it recognises a file by its name, size and modification time. It lists the runs
//! that are old and finished, which no decision needs. Any other file, and any that has changed, is
//! read. So a missing or damaged index costs only time.

use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::hash::{Hash, Hasher};

use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{LoopId, TaskStatus};
use siphasher::sip::SipHasher13;

use super::RECENT;
use crate::journal::{Journal, hash};
use crate::series::RunRecord;

const FILE: &str = "index";

/// The index is written again once this many more runs have become old.
const SLACK: usize = 20;

/// A hash of a file's name, size and modification time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Stamp(u64);

pub(super) struct Index {
    /// No run in the index is later than this.
    pub(super) newest_old: DateTime<Utc>,
    /// Sorted.
    stamps: Vec<Stamp>,
}

impl Stamp {
    pub(super) fn of(name: &OsStr, file: &Metadata) -> Self {
        let mut hasher = SipHasher13::new();
        (name, file.len(), file.modified().ok()).hash(&mut hasher);
        Self(hasher.finish())
    }
}

impl Index {
    /// The file has a checksum, the time and then the stamps, each in eight bytes.
    pub(super) fn load(journal: &Journal, id: &LoopId) -> Option<Self> {
        let bytes = fs::read(journal.path(id, FILE)).ok()?;
        let (checksum, rest) = bytes.split_first_chunk()?;
        let (time, stamps) =
            rest.split_first_chunk().filter(|_| hash(rest).to_le_bytes() == *checksum)?;
        Some(Self {
            newest_old: DateTime::from_timestamp_millis(i64::from_le_bytes(*time))?,
            stamps: stamps.as_chunks().0.iter().map(|it| Stamp(u64::from_le_bytes(*it))).collect(),
        })
    }

    pub(super) fn has(&self, stamp: Stamp) -> bool {
        self.stamps.binary_search(&stamp).is_ok()
    }

    /// Whether the runs that were read include the newest ones. They may not, if newer runs were
    /// removed or `now` is in the past.
    pub(super) fn leaves_enough(&self, read: &[RunRecord], now: DateTime<Utc>) -> bool {
        read.iter().filter(|run| self.newest_old < run.at && run.at <= now).count() >= RECENT
    }
}

/// Adds the runs that have become old. `stamps` has one stamp for each run that was `read`.
pub(super) fn update(
    journal: &Journal,
    id: &LoopId,
    index: Option<&Index>,
    skipped: &[Stamp],
    stamps: &[Stamp],
    read: &[RunRecord],
    now: DateTime<Utc>,
) {
    let mut times: Vec<_> = read.iter().map(|run| run.at).filter(|at| *at <= now).collect();
    times.sort_unstable();
    let Some(&oldest_recent) = times.iter().nth_back(RECENT - 1) else { return };
    // However old they are, the last attempt has the loop's counts, and the last `done` run wakes.
    let last_serial = RunRecord::last_serial(read);
    let done = read.iter().filter(|run| run.is(TaskStatus::Done) && run.at <= now);
    let last_done = done.map(|run| run.at).max();
    let is_old = |run: &RunRecord| {
        let is_needed = Some(run.counts().serial) == last_serial || Some(run.at) == last_done;
        run.is_finished() && run.at < oldest_recent && !is_needed
    };
    let old: Vec<_> = read.iter().zip(stamps).filter(|(run, _)| is_old(run)).collect();
    if old.len() < SLACK {
        return;
    }

    let known = index.filter(|_| !skipped.is_empty()).map(|index| index.newest_old);
    let newest_old = old.iter().map(|(run, _)| run.at).chain(known).max().unwrap_or(oldest_recent);
    let mut stamps: Vec<_> = old.iter().map(|(_, stamp)| *stamp).chain(skipped).collect();
    stamps.sort_unstable();
    let mut rest = newest_old.timestamp_millis().to_le_bytes().to_vec();
    rest.extend(stamps.iter().flat_map(|stamp| stamp.0.to_le_bytes()));
    // A user who may only read the clone does without an index.
    let _ = journal.write_bytes(id, FILE, &[&hash(&rest).to_le_bytes()[..], &rest].concat());
}
