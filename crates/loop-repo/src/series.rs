//! One loop with its runs: the facts that `run`, `mark` and `status` share.

use std::time::Duration;

use loop_json::Json;
use loop_rrule::Schedule;
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{
    Code, Error, LoopId, LoopStatus, OccurrenceKey, Recurrence, Result, StoredLoop, TaskStatus,
    Timestamp, Trigger,
};
use loop_store::internal::InstanceRow;
use loop_store::{CatchUp, DueLoop, DueOptions, Mode, View};

pub(crate) struct Series<'a> {
    view: &'a View,
    pub(crate) record: StoredLoop,
    pub(crate) schedule: &'a Schedule,
    pub(crate) runs: Vec<InstanceRow<'a>>,
    pub(crate) now: DateTime<Utc>,
}

/// An occurrence, with the status of its run if it has one.
#[derive(Debug, Clone)]
pub(crate) struct Slot {
    pub(crate) key: OccurrenceKey,
    pub(crate) at: DateTime<Utc>,
    pub(crate) status: Option<TaskStatus>,
}

impl Slot {
    pub(crate) fn of(run: InstanceRow<'_>) -> Option<Self> {
        Some(Self { key: run.key()?, at: run.at, status: run.status })
    }
}

impl<'a> Series<'a> {
    pub(crate) fn new(view: &'a View, id: &LoopId, now: DateTime<Utc>) -> Result<Self> {
        let record = view.get_task_loop(id, Mode::Stored)?.task_loop;
        Ok(Self { view, record, schedule: view.schedule(id)?, runs: view.instance_rows(id)?, now })
    }

    pub(crate) fn id(&self) -> &LoopId {
        &self.record.loop_id
    }

    /// Whether rule 1 requires a state record. `check` decides this in the same way.
    pub(crate) fn recurs(&self) -> bool {
        self.record.status == LoopStatus::Active
            && (self.record.recurrence_kind() != Some("manual") || self.runs.len() > 1)
    }

    /// Whether something at this time can be due or late.
    pub(crate) fn is_current(&self, at: DateTime<Utc>) -> bool {
        at <= self.now && (!self.view.is_records_folder() || self.record.updated.instant() <= at)
    }

    /// The run with the latest occurrence that is not in the future.
    pub(crate) fn newest(&self) -> Option<InstanceRow<'a>> {
        self.newest_of(|_| true)
    }

    /// The oldest `pending` run whose time has come.
    pub(crate) fn pending(&self) -> Option<Slot> {
        let pending = self.runs.iter().filter(|run| run.status == Some(TaskStatus::Pending));
        let due = pending.filter(|run| self.is_current(run.at)).filter_map(|run| Slot::of(*run));
        due.min_by_key(|slot| (slot.at, slot.key.clone()))
    }

    /// What `due` says about this loop at some time.
    pub(crate) fn missed(&self, catch_up: CatchUp, at: DateTime<Utc>) -> Result<Option<DueLoop>> {
        let mut options = DueOptions::default();
        (options.catch_up, options.loop_id) = (catch_up, Some(self.id().clone()));
        Ok(self.view.due_with(at, &options)?.due.pop())
    }

    /// The occurrence that is due for an `on_wake` loop because its source has finished a run.
    pub(crate) fn wake(&self) -> Result<Option<Slot>> {
        let Some(source) = self.source() else { return Ok(None) };
        let source = match Series::new(self.view, &source, self.now) {
            Ok(source) => source,
            // A store may hide the source from this role.
            Err(_) if !self.view.is_records_folder() => return Ok(None),
            Err(error) => {
                let message =
                    format!("its source `{source}` is missing or invalid ({})", error.code());
                return Err(Error::new(Code::DanglingRef, "source_loop_ref", message));
            }
        };
        let Some(done) = source.newest_of(|run| run.status == Some(TaskStatus::Done)) else {
            return Ok(None);
        };
        let (Some(key), at) = (done.key(), run_time(done, "ended_at")) else { return Ok(None) };
        let woken = self.view.wake(source.id(), Trigger::OnPass, Some(&key), at)?.wake;
        let is_due = woken.iter().any(|it| it.loop_id == *self.id() && it.proposal.is_some());
        Ok((is_due && self.is_current(at)).then_some(Slot { key, at, status: None }))
    }

    /// The loop that wakes this one.
    pub(crate) fn source(&self) -> Option<LoopId> {
        match self.record.typed_recurrence()? {
            Recurrence::OnWake(recurrence) => Some(recurrence.source_loop_ref),
            _ => None,
        }
    }

    /// The occurrence that a key names. If the loop has no timed schedule, a new key occurs now.
    pub(crate) fn slot(&self, key: &OccurrenceKey) -> Result<Slot> {
        if let Some(slot) = self.slots().find(|slot| slot.key == *key) {
            return Ok(slot);
        }
        if !self.schedule.is_timed() {
            return Ok(Slot { key: key.clone(), at: self.now, status: None });
        }
        // Its run may have another key, as after a change of schedule.
        let (key, at) = self.view.occurrence_named(self.id(), key, self.now)?;
        let run = self.runs.iter().find(|run| run.is_scheduled && run.at == at);
        Ok(run.copied().and_then(Slot::of).unwrap_or(Slot { key, at, status: None }))
    }

    fn slots(&self) -> impl Iterator<Item = Slot> {
        self.runs.iter().copied().filter_map(Slot::of)
    }

    fn newest_of(&self, is_wanted: impl Fn(&InstanceRow<'_>) -> bool) -> Option<InstanceRow<'a>> {
        let past = self.runs.iter().filter(|run| run.at <= self.now && is_wanted(run));
        let order = |a: &&InstanceRow<'_>, b: &&InstanceRow<'_>| {
            a.at.cmp(&b.at).then_with(|| a.key().cmp(&b.key()))
        };
        past.max_by(order).copied()
    }
}

/// A run's `started_at` or `ended_at`. For a task that `run` did not write, it is `updated`.
pub(crate) fn run_time(run: InstanceRow<'_>, field: &str) -> DateTime<Utc> {
    let read = |time: Json<'_>| Timestamp::read_instant(&time.as_str()?).ok();
    let own = run.json().get("run").and_then(|times| times.get(field)).and_then(read);
    own.or_else(|| run.json().get("updated").and_then(read)).unwrap_or(run.at)
}

/// Whether more than `age` has passed between `time` and `now`.
pub(crate) fn is_older(time: DateTime<Utc>, age: Duration, now: DateTime<Utc>) -> bool {
    (now - time).to_std().is_ok_and(|passed| passed > age)
}
