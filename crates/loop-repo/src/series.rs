//! One loop with its runs: the facts that `run`, `mark` and `status` share. Nothing here opens a
//! file or reads the clock.

mod run_record;

use std::borrow::Cow;
use std::time::Duration;

use loop_json::Json;
use loop_rrule::internal::{MatchKind, accounted_until, free_key, missed, named_occurrence, pair};
use loop_rrule::{Occurrence, Schedule};
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{
    Code, Error, LoopId, LoopStatus, OccurrenceKey, Recurrence, Result, StoredLoop, TaskStatus,
    Timestamp,
};
use serde::{Deserialize, Serialize};

pub(crate) use run_record::{EXTRA, RunRecord};

/// The field of a loop's record with the time before which nothing is due. If it is absent, that
/// time is `updated`.
pub(crate) const DUE_FROM: &str = "due_from";
/// The field of a loop's record with the time before which its runs may have been pruned.
pub(crate) const PRUNED_BEFORE: &str = "pruned_before";
/// The field with the keys of the pruned runs, for a loop whose keys do not tell their time.
pub(crate) const PRUNED_KEYS: &str = "pruned_keys";

#[derive(Debug)]
pub(crate) struct Series {
    pub(crate) record: StoredLoop,
    pub(crate) schedule: Schedule,
    /// The newest first. Old runs that are finished may be left out.
    pub(crate) runs: Vec<RunRecord>,
    /// Nothing from before this time is due or late.
    pub(crate) due_from: Option<DateTime<Utc>>,
    pub(crate) pruned_before: Option<DateTime<Utc>>,
    /// The runs that this clone has made, and whose records `restore --accept` gave up.
    pub(crate) spent: Vec<RunId>,
    pub(crate) now: DateTime<Utc>,
}

/// The key and the time of a run, by which the journal knows it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RunId {
    pub(crate) key: OccurrenceKey,
    pub(crate) at: Timestamp,
}

/// An occurrence, with the status of its run if it has one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Slot {
    pub(crate) key: OccurrenceKey,
    pub(crate) at: DateTime<Utc>,
    pub(crate) status: Option<TaskStatus>,
}

impl Slot {
    pub(crate) fn of(run: &RunRecord) -> Option<Self> {
        Some(Self { key: run.key.clone()?, at: run.at, status: run.status })
    }
}

impl Series {
    pub(crate) fn new(
        record: StoredLoop,
        schedule: Schedule,
        mut runs: Vec<RunRecord>,
        due_from: Option<DateTime<Utc>>,
        now: DateTime<Utc>,
    ) -> Self {
        let recurrence = record.raw().get("recurrence").unwrap_or(record.raw());
        let pairings = pair(&schedule, recurrence, runs.iter().map(|run| run.claim(due_from)));
        for (run, pairing) in runs.iter_mut().zip(pairings) {
            run.pairing = pairing;
            // Knowtation gives an interval's tasks the time of its anchor, and not their own.
            if let Some(pairing) =
                pairing.filter(|it| it.by == MatchKind::Anchor && due_from.is_none())
            {
                run.at = pairing.at;
            }
        }
        runs.sort_by(|a, b| (b.at, &b.key).cmp(&(a.at, &a.key)));
        let pruned_before = instant(record.raw(), PRUNED_BEFORE);
        Self { record, schedule, runs, due_from, pruned_before, spent: Vec::new(), now }
    }

    pub(crate) fn id(&self) -> &LoopId {
        &self.record.loop_id
    }

    pub(crate) fn is_active(&self) -> bool {
        self.record.status == LoopStatus::Active
    }

    /// Whether rule 1 requires a state record. `check` decides this in the same way.
    pub(crate) fn recurs(&self) -> bool {
        self.is_active() && (self.record.recurrence_kind() != Some("manual") || self.runs.len() > 1)
    }

    /// Whether something at this time can be due or late.
    pub(crate) fn is_current(&self, at: DateTime<Utc>) -> bool {
        at <= self.now && self.due_from.max(self.pruned_before) <= Some(at)
    }

    /// The runs whose occurrence is not in the future, the newest first.
    pub(crate) fn past(&self) -> impl Iterator<Item = &RunRecord> {
        self.runs.iter().filter(|run| run.at <= self.now)
    }

    /// The runs that say how the loop is doing: the newest, the newest that is not an extra one, and
    /// an older one that has run since.
    pub(crate) fn newest(&self) -> impl Iterator<Item = &RunRecord> {
        let regular = self.past().find(|run| !run.is_extra());
        let attempted = self.past().filter(|run| run.attempts.is_some() && !run.is_extra());
        let repeated = attempted.max_by_key(|run| run.counts().serial).filter(|run| {
            regular.is_some_and(|newest| run.at < newest.at && run.ended_at() > newest.ended_at())
        });
        self.past().next().into_iter().chain(regular).chain(repeated)
    }

    pub(crate) fn run(&self, key: &OccurrenceKey) -> Option<&RunRecord> {
        self.runs.iter().find(|run| run.key.as_ref() == Some(key))
    }

    /// The oldest `pending` run whose time has come.
    pub(crate) fn pending(&self) -> Option<Slot> {
        let pending = self.past().filter(|run| run.is(TaskStatus::Pending));
        pending.filter_map(Slot::of).filter(|slot| !self.is_spent(&slot.key)).last()
    }

    /// The run of the loop's last attempt.
    pub(crate) fn last_attempted(&self) -> Option<&RunRecord> {
        let attempted = self.runs.iter().filter(|run| run.attempts.is_some());
        attempted.max_by_key(|run| (run.counts().serial, run.ended_at(), run.at))
    }

    pub(crate) fn is_spent(&self, key: &OccurrenceKey) -> bool {
        self.spent.iter().any(|spent| spent.key == *key)
    }

    /// The earliest time at which an occurrence can count as missed.
    pub(crate) fn first_due(&self) -> DateTime<Utc> {
        let created = self.record.created.instant();
        self.due_from.max(self.pruned_before).map_or(created, |from| from.max(created))
    }

    /// The past occurrences that came after the last one with a run, the newest first.
    pub(crate) fn missed(&self) -> impl Iterator<Item = Occurrence> {
        self.unanswered(self.now).take_while(|_| self.is_active())
    }

    /// The latest missed occurrence that is earlier than `limit`.
    pub(crate) fn missed_before(&self, limit: DateTime<Utc>) -> Option<DateTime<Utc>> {
        self.unanswered(limit).map(|it| it.at()).find(|at| *at < limit).filter(|_| self.is_active())
    }

    /// The missed occurrences up to `until`, whether or not the loop is active.
    pub(crate) fn unanswered(&self, until: DateTime<Utc>) -> impl Iterator<Item = Occurrence> {
        let accounted = self.runs.iter().filter_map(|run| {
            let (claim, created) = (|| run.claim(None), || run.created);
            accounted_until(&self.schedule, run.pairing, claim, created, self.now)
        });
        let spent = self.spent.iter().filter(|spent| !spent.key.as_str().starts_with(EXTRA));
        let spent = spent.map(|spent| spent.at.instant()).filter(|at| *at <= self.now);
        missed(&self.schedule, self.first_due(), accounted.chain(spent).max(), until)
            .take_while(|occurrence| !self.is_spent(&occurrence.key()))
    }

    /// The slot of an occurrence that has no run yet.
    pub(crate) fn new_slot(&self, occurrence: &Occurrence) -> Slot {
        let key = free_key(&self.schedule, occurrence, |key| self.has_key(key));
        Slot { key, at: occurrence.at(), status: None }
    }

    /// The loop that wakes this one.
    pub(crate) fn source(&self) -> Option<LoopId> {
        match self.record.typed_recurrence()? {
            Recurrence::OnWake(recurrence) => Some(recurrence.source_loop_ref),
            _ => None,
        }
    }

    /// The occurrences of an `on_wake` loop that its source's `done` runs have caused, back to the
    /// last one that it ran. The first is due, and the others were missed.
    pub(crate) fn wakes(&self, source: &Self) -> impl Iterator<Item = Slot> {
        self.unanswered_wakes(source).take_while(|_| self.is_active())
    }

    /// Like [`wakes`](Self::wakes), whether or not the loop is active.
    pub(crate) fn unanswered_wakes(&self, source: &Self) -> impl Iterator<Item = Slot> {
        let done = source.past().filter(|run| run.is(TaskStatus::Done));
        // An extra run wakes only while it is the newest, and hides no other wake.
        let is_answered =
            |run: &RunRecord| run.key.as_ref().is_some_and(|it| self.has_key(it.as_str()));
        let done = done
            .enumerate()
            .filter(move |(index, run)| !run.is_extra() || (*index == 0 && !is_answered(run)));
        let wakes = done.filter_map(|(_, run)| {
            Some(Slot { key: run.key.clone()?, at: run.ended_at(), status: None })
        });
        wakes.take_while(|Slot { key, at, .. }| {
            let has_ended = self.record.until_at.as_ref().is_some_and(|end| end.instant() < *at);
            let has_run = self.has_key(key.as_str()) || self.is_spent(key);
            !has_ended && !has_run && self.is_current(*at)
        })
    }

    /// The occurrence that a key names. If the loop has no timed schedule, a new key occurs now.
    pub(crate) fn slot(&self, key: &OccurrenceKey) -> Result<Slot> {
        if let Some(slot) = self.run(key).and_then(Slot::of) {
            return Ok(slot);
        }
        if !self.schedule.is_timed() {
            if self.pruned_keys().any(|pruned| pruned == key.as_str()) {
                return Err(was_pruned(key));
            }
            return Ok(Slot { key: key.clone(), at: self.now, status: None });
        }
        let occurrence = named_occurrence(&self.schedule, key, |key| self.has_key(key), self.now)?;
        // Its run may have another key, as after a change of schedule.
        match self.run_of(&occurrence).and_then(Slot::of) {
            Some(slot) => Ok(slot),
            None if Some(occurrence.at()) < self.pruned_before => Err(was_pruned(key)),
            None => Ok(self.new_slot(&occurrence)),
        }
    }

    /// The slot of a run that stands for no occurrence.
    pub(crate) fn extra_slot(&self) -> Result<Slot> {
        let base = format!("{EXTRA}{}", self.now.format("%Y%m%dT%H%M%S"));
        let mut key: OccurrenceKey = base.parse()?;
        for number in 2_u64.. {
            if self.run(&key).is_none() && !self.is_spent(&key) {
                break;
            }
            key = format!("{base}.{number}").parse()?;
        }
        Ok(Slot { key, at: self.now, status: None })
    }

    /// The run that stands for an occurrence.
    pub(crate) fn run_of(&self, occurrence: &Occurrence) -> Option<&RunRecord> {
        let at = Some(occurrence.at());
        self.runs.iter().find(|run| run.pairing.map(|pairing| pairing.at) == at)
    }

    pub(crate) fn pruned_keys(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let keys = self.record.raw().get(PRUNED_KEYS).into_iter().flat_map(Json::iter_items);
        keys.filter_map(|key| key.as_str())
    }

    fn has_key(&self, key: &str) -> bool {
        self.runs.iter().any(|run| run.key.as_ref().is_some_and(|own| own.as_str() == key))
    }
}

/// Whether more than `age` has passed between `time` and `now`.
pub(crate) fn is_older(time: DateTime<Utc>, age: Duration, now: DateTime<Utc>) -> bool {
    (now - time).to_std().is_ok_and(|passed| passed > age)
}

/// The time before which nothing of a loop in a records folder is due.
pub(crate) fn due_from(record: Json<'_>) -> Option<DateTime<Utc>> {
    instant(record, DUE_FROM).or_else(|| instant(record, "updated"))
}

/// A time in a record.
pub(crate) fn instant(record: Json<'_>, field: &str) -> Option<DateTime<Utc>> {
    Timestamp::read_instant(&record.get(field)?.as_str()?).ok()
}

fn was_pruned(key: &OccurrenceKey) -> Error {
    let message = format!(
        "the occurrence `{key}` is older than the runs that `loops prune` kept, so it never runs again; use --extra"
    );
    Error::new(Code::OccurrenceExists, "occurrence_key", message)
}
