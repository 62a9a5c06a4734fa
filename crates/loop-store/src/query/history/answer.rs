//! The types of [`View::history`](crate::View::history).

use chrono::{DateTime, FixedOffset, Utc};
use loop_schema::{LoopId, OccurrenceKey, TaskId};
use serde::{Deserialize, Serialize};

use crate::query::scheduled::SkippedLoop;

/// The most entries that the history of one loop covers.
pub const MAX_HISTORY_ENTRIES: usize = 10_000;

/// Which history to return. The default is the counts of every loop, since it was created.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct HistoryOptions {
    /// Only this loop. The answer then includes its entries.
    pub loop_id: Option<LoopId>,
    /// Nothing before this time.
    #[serde(deserialize_with = "crate::query::wire::read_optional_instant")]
    pub from: Option<DateTime<Utc>>,
    /// How many outcomes to put in each loop's [`latest`](LoopHistory::latest), up to 200.
    pub latest: usize,
}

/// How loops have done.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = loop_schema::wire::schema::all_required))]
#[non_exhaustive]
pub struct History {
    /// By id.
    pub loops: Vec<LoopHistory>,
    /// The loops whose schedule cannot be read.
    pub skipped: Vec<SkippedLoop>,
    /// How many invalid, visible rows could have changed this answer.
    #[serde(default)]
    pub left_out: usize,
}

/// How one loop has done.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LoopHistory {
    /// The loop.
    pub loop_id: LoopId,
    /// How many entries have each outcome.
    pub counts: OutcomeCounts,
    /// Oldest first. Empty unless this loop alone was asked for.
    pub entries: Vec<HistoryEntry>,
    /// Whether older entries were left out. Only the newest 10,000 are counted.
    pub truncated: bool,
    /// The newest outcomes, oldest first, if any were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub latest: Vec<Outcome>,
}

/// How many entries have each outcome.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = loop_schema::wire::schema::all_required))]
#[non_exhaustive]
pub struct OutcomeCounts {
    /// Their task is done.
    pub done: usize,
    /// Their task was cancelled.
    pub cancelled: usize,
    /// Their task is open, and not past its `due_at`.
    pub open: usize,
    /// Their task is open, and past its `due_at`.
    pub overdue: usize,
    /// They have no task.
    pub missed: usize,
}

/// One occurrence, or one task that stands for none.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = loop_schema::wire::schema::all_required))]
#[non_exhaustive]
pub struct HistoryEntry {
    /// When it occurred. For a task with no `occurrence_at`, that is its `due_at`, or else its
    /// `created`.
    #[serde(with = "loop_schema::wire::instant")]
    #[cfg_attr(feature = "schemars", schemars(with = "loop_schema::wire::schema::Instant"))]
    pub occurrence_at: DateTime<Utc>,
    /// The same instant, with the offset that the loop's zone has then.
    #[serde(with = "crate::query::wire::local")]
    #[cfg_attr(feature = "schemars", schemars(with = "crate::query::wire::LocalTime"))]
    pub local: DateTime<FixedOffset>,
    /// The occurrence's key, or else the task's.
    pub occurrence_key: Option<OccurrenceKey>,
    /// Its instance.
    pub task_id: Option<TaskId>,
    /// What became of it.
    pub outcome: Outcome,
}

loop_schema::string_enum! {
    /// What became of an occurrence.
    Outcome, "outcome" {
        /// Its task is done.
        Done = "done",
        /// Its task was cancelled.
        Cancelled = "cancelled",
        /// Its task is pending, in progress or blocked.
        Open = "open",
        /// Its task is open, and past its `due_at`.
        Overdue = "overdue",
        /// It has no task.
        Missed = "missed",
    }
}

impl OutcomeCounts {
    pub(super) fn add(&mut self, outcome: Outcome) {
        *match outcome {
            Outcome::Done => &mut self.done,
            Outcome::Cancelled => &mut self.cancelled,
            Outcome::Open => &mut self.open,
            Outcome::Overdue => &mut self.overdue,
            Outcome::Missed => &mut self.missed,
        } += 1;
    }
}
