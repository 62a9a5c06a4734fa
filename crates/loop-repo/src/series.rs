//! One loop with its runs: the facts that `run`, `mark` and `status` share. Nothing here opens a
//! file or reads the clock.

mod run_record;

use std::time::Duration;

use loop_rrule::internal::{accounted_until, free_key, missed, named_occurrence, pair};
use loop_rrule::{Occurrence, Schedule};
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{LoopId, LoopStatus, OccurrenceKey, Recurrence, Result, StoredLoop, TaskStatus};

pub(crate) use run_record::RunRecord;

#[derive(Debug)]
pub(crate) struct Series {
    pub(crate) record: StoredLoop,
    pub(crate) schedule: Schedule,
    /// The newest first.
    pub(crate) runs: Vec<RunRecord>,
    /// Nothing from before this time is due or late.
    pub(crate) due_from: Option<DateTime<Utc>>,
    pub(crate) now: DateTime<Utc>,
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
            run.at = pairing.map_or(run.at, |pairing| pairing.at);
        }
        runs.sort_by(|a, b| (b.at, &b.key).cmp(&(a.at, &a.key)));
        Self { record, schedule, runs, due_from, now }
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
        at <= self.now && self.due_from <= Some(at)
    }

    /// The runs whose occurrence is not in the future, the newest first.
    pub(crate) fn past(&self) -> impl Iterator<Item = &RunRecord> {
        self.runs.iter().filter(|run| run.at <= self.now)
    }

    pub(crate) fn run(&self, key: &OccurrenceKey) -> Option<&RunRecord> {
        self.runs.iter().find(|run| run.key.as_ref() == Some(key))
    }

    /// The oldest `pending` run whose time has come.
    pub(crate) fn pending(&self) -> Option<Slot> {
        let pending = self.past().filter(|run| run.is(TaskStatus::Pending));
        pending.filter(|run| self.is_current(run.at)).filter_map(Slot::of).last()
    }

    /// The past occurrences that came after the last one with a run, the newest first.
    pub(crate) fn missed(&self) -> impl Iterator<Item = Occurrence> {
        self.missed_until(self.now)
    }

    /// Whether one of the missed occurrences is earlier than `limit`.
    pub(crate) fn has_missed_before(&self, limit: DateTime<Utc>) -> bool {
        self.missed_until(limit).any(|missed| missed.at() < limit)
    }

    fn missed_until(&self, until: DateTime<Utc>) -> impl Iterator<Item = Occurrence> {
        let accounted = self.runs.iter().filter_map(|run| {
            let (claim, created) = (|| run.claim(None), || run.created);
            accounted_until(&self.schedule, run.pairing, claim, created, self.now)
        });
        let created = self.record.created.instant();
        let first = self.due_from.map_or(created, |from| from.max(created));
        missed(&self.schedule, first, accounted.max(), until).take_while(|_| self.is_active())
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

    /// The occurrence that is due for an `on_wake` loop because its source has finished a run.
    pub(crate) fn wake(&self, source: &Self) -> Option<Slot> {
        let done = source.past().find(|run| run.is(TaskStatus::Done))?;
        let (key, at) = (done.key.clone()?, done.ended_at());
        let has_ended = self.record.until_at.as_ref().is_some_and(|end| end.instant() < at);
        let is_due = self.is_active() && !has_ended && self.is_current(at);
        (is_due && !self.has_key(key.as_str())).then_some(Slot { key, at, status: None })
    }

    /// The occurrence that a key names. If the loop has no timed schedule, a new key occurs now.
    pub(crate) fn slot(&self, key: &OccurrenceKey) -> Result<Slot> {
        if let Some(slot) = self.run(key).and_then(Slot::of) {
            return Ok(slot);
        }
        if !self.schedule.is_timed() {
            return Ok(Slot { key: key.clone(), at: self.now, status: None });
        }
        let occurrence = named_occurrence(&self.schedule, key, |key| self.has_key(key), self.now)?;
        // Its run may have another key, as after a change of schedule.
        let run = self.run_of(&occurrence).and_then(Slot::of);
        Ok(run.unwrap_or_else(|| self.new_slot(&occurrence)))
    }

    /// The run that stands for an occurrence.
    pub(crate) fn run_of(&self, occurrence: &Occurrence) -> Option<&RunRecord> {
        let at = Some(occurrence.at());
        self.runs.iter().find(|run| run.pairing.map(|pairing| pairing.at) == at)
    }

    fn has_key(&self, key: &str) -> bool {
        self.runs.iter().any(|run| run.key.as_ref().is_some_and(|own| own.as_str() == key))
    }
}

/// Whether more than `age` has passed between `time` and `now`.
pub(crate) fn is_older(time: DateTime<Utc>, age: Duration, now: DateTime<Utc>) -> bool {
    (now - time).to_std().is_ok_and(|passed| passed > age)
}
