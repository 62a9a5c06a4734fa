//! What a task says about its run.

use std::path::PathBuf;

use loop_json::Members;
use loop_rrule::internal::{Claim, Pairing};
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{OccurrenceKey, TaskStatus, Timestamp};

use crate::Reason;
use crate::attempt::{Attempts, Counts};

/// The start of the key of a run that `--extra` made.
pub(crate) const EXTRA: &str = "extra-";

/// One task of a loop. A task in a store may be invalid, so most fields are optional.
#[derive(Debug, Clone)]
pub(crate) struct RunRecord {
    pub(crate) key: Option<OccurrenceKey>,
    /// Its own time, which a later change of schedule does not move.
    pub(crate) at: DateTime<Utc>,
    pub(crate) status: Option<TaskStatus>,
    /// Whether `--max-late` cancelled it.
    pub(crate) was_too_late: bool,
    pub(crate) attempts: Option<Box<Attempts>>,
    pub(crate) due_at: Option<DateTime<Utc>>,
    /// Empty for a task in a store.
    pub(crate) file: PathBuf,
    pub(crate) updated: Option<DateTime<Utc>>,
    /// The occurrence of the present schedule that it stands for.
    pub(crate) pairing: Option<Pairing>,
    pub(crate) occurrence_at: Option<DateTime<Utc>>,
    pub(crate) created: Option<DateTime<Utc>>,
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
            due_at,
            file: PathBuf::new(),
            attempts: task.get("run").and_then(|run| serde_json::from_str(run.text()).ok()),
            updated,
            pairing: None,
            occurrence_at,
            created,
        })
    }

    pub(crate) fn is(&self, status: TaskStatus) -> bool {
        self.status == Some(status)
    }

    /// Whether `--extra` made it. Such a run has no `occurrence_at`, so it stands for no occurrence.
    pub(crate) fn is_extra(&self) -> bool {
        self.occurrence_at.is_none()
            && self.key.as_ref().is_some_and(|key| key.as_str().starts_with(EXTRA))
    }

    /// Whether nothing will run it unless a person or a retry asks for that.
    pub(crate) fn is_finished(&self) -> bool {
        matches!(self.status, Some(TaskStatus::Done | TaskStatus::Cancelled | TaskStatus::Blocked))
    }

    /// Why it is blocked, or was cancelled as too late.
    pub(crate) fn reason(&self) -> Option<Reason> {
        let attempts = self.attempts.as_ref().filter(|_| self.is(TaskStatus::Blocked));
        attempts.and_then(|it| it.last.reason).or(self.was_too_late.then_some(Reason::TooLate))
    }

    pub(crate) fn counts(&self) -> Counts {
        self.attempts.as_ref().map(|attempts| attempts.counts).unwrap_or_default()
    }

    /// The `serial` of the last attempt among these runs, if any has one.
    pub(crate) fn last_serial(runs: &[Self]) -> Option<u64> {
        runs.iter().map(|run| run.counts().serial).max().filter(|serial| *serial > 0)
    }

    /// When it was put in progress. If a person did that, this is `updated`.
    pub(crate) fn started_at(&self) -> DateTime<Utc> {
        let open = self.attempts.as_ref().filter(|attempts| attempts.last.ended_at.is_none());
        let started = open.map(|attempts| attempts.last.started_at.instant());
        started.or(self.updated).unwrap_or(self.at)
    }

    /// When it ended. For a task that `run` did not write, this is `updated`.
    pub(crate) fn ended_at(&self) -> DateTime<Utc> {
        let ended = self.attempts.as_ref().and_then(|attempts| attempts.last.ended_at.as_ref());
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
