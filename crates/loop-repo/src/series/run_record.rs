//! What a task says about its run.

use loop_json::Members;
use loop_rrule::internal::{Claim, Pairing};
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{OccurrenceKey, TaskStatus, Timestamp};

use crate::Reason;
use crate::attempt::Attempt;

/// One task of a loop. A task in a store may be invalid, so most fields are optional.
#[derive(Debug, Clone)]
pub(crate) struct RunRecord {
    pub(crate) key: Option<OccurrenceKey>,
    /// The time at which it is shown.
    pub(crate) at: DateTime<Utc>,
    pub(crate) status: Option<TaskStatus>,
    /// Whether `--max-late` cancelled it.
    pub(crate) was_too_late: bool,
    pub(crate) attempt: Option<Box<Attempt>>,
    pub(crate) updated: Option<DateTime<Utc>>,
    /// The occurrence of the present schedule that it stands for.
    pub(crate) pairing: Option<Pairing>,
    pub(super) occurrence_at: Option<DateTime<Utc>>,
    pub(super) created: Option<DateTime<Utc>>,
}

impl RunRecord {
    /// `None` if the task has no readable time at all.
    pub(crate) fn of(task: &Members<'_>) -> Option<Self> {
        let instant = |name| Timestamp::read_instant(&task.string(name)?).ok();
        let [occurrence_at, due_at, created, updated] =
            ["occurrence_at", "due_at", "created", "updated"].map(instant);
        let status = match task.string("status").as_deref() {
            Some(TaskStatus::COMPLETED) => Some(TaskStatus::Done),
            _ => task.parsed("status"),
        };
        let skip_reason = task.get("skip_reason");
        Some(Self {
            key: task.parsed("occurrence_key"),
            at: occurrence_at.or(due_at).or(created)?,
            status,
            was_too_late: status == Some(TaskStatus::Cancelled)
                && skip_reason.is_some_and(|reason| reason.is(Reason::TooLate.as_str())),
            attempt: task.get("run").and_then(|run| serde_json::from_str(run.text()).ok()),
            updated,
            pairing: None,
            occurrence_at,
            created,
        })
    }

    pub(crate) fn is(&self, status: TaskStatus) -> bool {
        self.status == Some(status)
    }

    /// When it was put in progress. For a task that `run` did not write, this is `updated`.
    pub(crate) fn started_at(&self) -> DateTime<Utc> {
        let started = self.attempt.as_ref().map(|attempt| attempt.started_at.instant());
        started.or(self.updated).unwrap_or(self.at)
    }

    /// When it ended. For a task that `run` did not write, this is `updated`.
    pub(crate) fn ended_at(&self) -> DateTime<Utc> {
        let ended = self.attempt.as_ref().and_then(|attempt| attempt.ended_at.as_ref());
        ended.map(Timestamp::instant).or(self.updated).unwrap_or(self.at)
    }

    /// A run from before `due_from` was made for an earlier schedule, so it must match exactly.
    pub(super) fn claim(&self, due_from: Option<DateTime<Utc>>) -> Claim<'_> {
        Claim {
            key: self.key.as_ref().map(|key| key.as_str().into()),
            at: self.occurrence_at,
            may_be_inexact: self.occurrence_at >= due_from,
        }
    }
}
