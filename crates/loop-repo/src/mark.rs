//! Recording a run by hand.

use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, Error, LoopId, OccurrenceKey, Result, SkipReason, Task, TaskStatus};
use loop_state::Policy;
use loop_state::internal::withhold;
use serde_json::Value;

use crate::Folder;
use crate::folder::Holds;
use crate::series::{Series, Slot};
use crate::task::Change;
use crate::write::invalid;

impl Folder {
    /// Creates or changes the run of an occurrence, and returns it. `reason` becomes its
    /// `skip_reason`.
    ///
    /// # Errors
    /// [`Code::UnknownTaskLoop`], [`Code::NoOccurrence`] for a key that the schedule does not have,
    /// [`Code::RunIsLive`] while a process is running it, [`Code::RestrictedContent`] for a secret
    /// in the reason, and the error of a damaged file that may be a run of this loop.
    pub fn mark(
        self,
        id: &LoopId,
        key: &OccurrenceKey,
        status: TaskStatus,
        reason: Option<SkipReason>,
        now: DateTime<Utc>,
    ) -> Result<Task> {
        if reason.iter().any(|reason| reason != withhold(reason.as_str(), &Policy::default())) {
            let message = "rule 5: the reason seems to hold a secret; leave that out";
            return Err(Error::new(Code::RestrictedContent, "reason", message));
        }
        self.require_loop(id)?;
        self.scan.refuse_damage(id, Holds::Run)?;
        let view = self.whole_view()?;
        let series = crate::read::series(&view, id, true, now)?;
        let slot = series.slot(key)?;
        if may_be_live(&series, &slot) && self.is_live(id)? {
            let message = format!("a process is running `{}`; wait for it, or stop it", slot.key);
            return Err(Error::new(Code::RunIsLive, "occurrence_key", message));
        }

        // The times of an earlier attempt say nothing about a run that is opened again.
        let reopens = matches!(status, TaskStatus::Pending | TaskStatus::InProgress);
        let change =
            Change { status, skip_reason: reason, run: reopens.then_some(Value::Null), now };
        let (_, text) = self.record(&series, &slot, &change)?;
        serde_json::from_str(&text).map_err(invalid)
    }
}

/// Whether a live process could be running this occurrence. The lock covers the whole loop, so we
/// attribute it to the in-progress run that `run` started last.
fn may_be_live(series: &Series, slot: &Slot) -> bool {
    let started =
        series.runs.iter().filter(|run| run.is(TaskStatus::InProgress) && run.attempt.is_some());
    let last = started.clone().map(|run| run.started_at()).max();
    started
        .filter(|run| Some(run.started_at()) == last)
        .any(|run| run.key.as_ref() == Some(&slot.key))
}
