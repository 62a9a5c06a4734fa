//! `knowtation.task/v0`.

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::tag::TaskTag;
use crate::{
    ArtifactKind, AssigneeRef, Extra, LinkRef, LoopId, LoopStatus, NonBlank, OccurrenceKey, RunId,
    Scope, SkipReason, TaskId, TaskKind, TaskStatus, Timestamp,
};

/// A task: either a one-time task, or the instance of one occurrence of a loop.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schemars", schemars(transform = crate::wire::schema::require("due_at")))]
pub struct Task {
    /// The record's type and version.
    pub schema: TaskTag,
    /// The task's id.
    pub task_id: TaskId,
    /// What sort of work it is.
    pub kind: TaskKind,
    /// Who may see it.
    pub scope: Scope,
    /// The task's status.
    #[serde(deserialize_with = "stored_status")]
    pub status: TaskStatus,
    /// Untrusted text for display.
    pub title: NonBlank,
    /// The workspace that it belongs to.
    pub workspace_id: NonBlank,
    /// When it is due. The field must be present, and may be null.
    #[serde(deserialize_with = "Option::deserialize")]
    pub due_at: Option<Timestamp>,
    /// Whom it is assigned to.
    pub assignee_ref: Option<AssigneeRef>,
    /// Who assigned it.
    pub assigner_ref: Option<String>,
    /// The flow run that works on it.
    pub run_ref: Option<RunId>,
    /// The series of which it is an instance.
    pub loop_ref: Option<LoopId>,
    /// The occurrence that it stands for, unique within that series.
    pub occurrence_key: Option<OccurrenceKey>,
    /// When that occurrence was scheduled.
    pub occurrence_at: Option<Timestamp>,
    /// The status of the series when the instance was made.
    pub series_status_snapshot: Option<LoopStatus>,
    /// Why the occurrence was skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skip_reason: Option<SkipReason>,
    /// Pointers to what the task produced.
    #[serde(deserialize_with = "super::objects")]
    pub artifact_links: Vec<ArtifactLink>,
    /// When the record was made.
    pub created: Timestamp,
    /// When the record last changed.
    pub updated: Timestamp,
    /// Whether something was left out, such as links past the cap.
    #[serde(default)]
    pub truncated: bool,
    /// The fields that this type does not know.
    #[serde(flatten)]
    pub extra: Extra,
}

/// A pointer to something that a task produced. It can hold no content.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ArtifactLink {
    /// What it points to.
    pub kind: ArtifactKind,
    /// The pointer.
    #[serde(rename = "ref")]
    pub target: LinkRef,
}

fn stored_status<'de, D: Deserializer<'de>>(from: D) -> Result<TaskStatus, D::Error> {
    TaskStatus::read(&String::deserialize(from)?).map_err(de::Error::custom)
}
