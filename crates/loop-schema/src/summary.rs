//! The rows of the two lists.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::check::OfRow;
use crate::tag::{TaskLoopTag, TaskTag};
use crate::{
    BoundaryPolicy, LoopId, LoopStatus, NonBlank, OccurrenceKey, RunId, Scope, Task, TaskId,
    TaskKind, TaskLoop, TaskStatus, Timestamp,
};
use loop_json::{Json, Members};

/// A loop as a list shows it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = crate::wire::schema::all_required))]
#[non_exhaustive]
pub struct TaskLoopSummary {
    /// The type and version of the full record.
    pub schema: TaskLoopTag,
    /// The series' id.
    pub loop_id: LoopId,
    /// What sort of work it is.
    pub kind: TaskKind,
    /// Who may see it.
    pub scope: Scope,
    /// Whether it is running.
    pub status: LoopStatus,
    /// Untrusted text for display.
    pub title: NonBlank,
    /// The workspace that it belongs to.
    pub workspace_id: NonBlank,
    /// The stored recurrence's kind, known or not. Null if it names none.
    pub recurrence_kind: Option<String>,
    /// How much an agent may do in one run.
    pub boundary_policy: BoundaryPolicy,
    /// The `truncated` flag of the full record.
    pub truncated: bool,
}

/// A task as a list shows it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = crate::wire::schema::all_required))]
#[non_exhaustive]
pub struct TaskSummary {
    /// The type and version of the full record.
    pub schema: TaskTag,
    /// The task's id.
    pub task_id: TaskId,
    /// What sort of work it is.
    pub kind: TaskKind,
    /// Who may see it.
    pub scope: Scope,
    /// The task's status.
    pub status: TaskStatus,
    /// Untrusted text for display.
    pub title: NonBlank,
    /// The workspace that it belongs to.
    pub workspace_id: NonBlank,
    /// When it is due.
    pub due_at: Option<Timestamp>,
    /// The flow run that works on it.
    pub run_ref: Option<RunId>,
    /// The series of which it is an instance.
    pub loop_ref: Option<LoopId>,
    /// The occurrence that it stands for.
    pub occurrence_key: Option<OccurrenceKey>,
    /// The `truncated` flag of the full record.
    pub truncated: bool,
}

impl From<&TaskLoop<Value>> for TaskLoopSummary {
    fn from(task_loop: &TaskLoop<Value>) -> Self {
        Self {
            schema: task_loop.schema,
            loop_id: task_loop.loop_id.clone(),
            kind: task_loop.kind,
            scope: task_loop.scope,
            status: task_loop.status,
            title: task_loop.title.clone(),
            workspace_id: task_loop.workspace_id.clone(),
            recurrence_kind: task_loop.recurrence_kind().map(str::to_owned),
            boundary_policy: task_loop.boundary_policy,
            truncated: task_loop.truncated,
        }
    }
}

impl OfRow for TaskLoopSummary {
    fn of_row(row: &Members<'_>) -> Option<Self> {
        let recurrence_kind = row.get("recurrence")?.get("kind").and_then(Json::as_str);
        Some(Self {
            schema: TaskLoopTag::V0,
            loop_id: row.parsed("loop_id")?,
            kind: row.parsed("kind")?,
            scope: row.parsed("scope")?,
            status: row.parsed("status")?,
            title: row.parsed("title")?,
            workspace_id: row.parsed("workspace_id")?,
            recurrence_kind: recurrence_kind.map(String::from),
            boundary_policy: row.parsed("boundary_policy")?,
            truncated: row.is_true("truncated"),
        })
    }
}

impl OfRow for TaskSummary {
    fn of_row(row: &Members<'_>) -> Option<Self> {
        Some(Self {
            schema: TaskTag::V0,
            task_id: row.parsed("task_id")?,
            kind: row.parsed("kind")?,
            scope: row.parsed("scope")?,
            status: TaskStatus::read(&row.string("status")?).ok()?,
            title: row.parsed("title")?,
            workspace_id: row.parsed("workspace_id")?,
            due_at: row.string("due_at").and_then(|time| Timestamp::read(&time).ok()),
            run_ref: row.parsed("run_ref"),
            loop_ref: row.parsed("loop_ref"),
            occurrence_key: row.parsed("occurrence_key"),
            truncated: row.is_true("truncated"),
        })
    }
}

impl From<&Task> for TaskSummary {
    fn from(task: &Task) -> Self {
        Self {
            schema: task.schema,
            task_id: task.task_id.clone(),
            kind: task.kind,
            scope: task.scope,
            status: task.status,
            title: task.title.clone(),
            workspace_id: task.workspace_id.clone(),
            due_at: task.due_at.clone(),
            run_ref: task.run_ref.clone(),
            loop_ref: task.loop_ref.clone(),
            occurrence_key: task.occurrence_key.clone(),
            truncated: task.truncated,
        }
    }
}
