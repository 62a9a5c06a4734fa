//! `knowtation.task_loop/v0`.

use serde::{Deserialize, Serialize};

use crate::tag::TaskLoopTag;
use crate::{
    BoundaryPolicy, Extra, GraphId, LinkRef, LoopId, LoopStatus, NonBlank, Recurrence, Scope,
    TaskKind, Timestamp,
};

/// A recurring series, from which dated instance tasks are made.
//
// `R` is `serde_json::Value` in a `StoredLoop`, whose recurrence may be invalid.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct TaskLoop<R = Recurrence> {
    /// The record's type and version.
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
    /// When it occurs.
    pub recurrence: R,
    /// The IANA zone of its occurrences.
    pub timezone: NonBlank,
    /// The flow that an agent follows in each run.
    pub flow_id: Option<String>,
    /// How much an agent may do in one run.
    pub boundary_policy: BoundaryPolicy,
    /// Pointers to what the series remembers.
    #[serde(deserialize_with = "super::objects")]
    pub memory_links: Vec<MemoryLink>,
    /// The graphs that it takes part in.
    #[serde(default, deserialize_with = "super::list_or_null")]
    #[cfg_attr(feature = "schemars", schemars(extend("type" = ["array", "null"])))]
    pub handoff_refs: Vec<GraphId>,
    /// The last instant at which it may occur.
    pub until_at: Option<Timestamp>,
    /// When the record was made.
    pub created: Timestamp,
    /// When the record last changed.
    pub updated: Timestamp,
    /// Whether its writer left something out.
    #[serde(default)]
    pub truncated: bool,
    /// The fields that this type does not know.
    #[serde(flatten)]
    pub extra: Extra,
}

/// A pointer to something that a series remembers. It can hold no content.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct MemoryLink {
    /// What it points to, such as `note`.
    pub kind: NonBlank,
    /// The pointer.
    #[serde(rename = "ref")]
    pub target: LinkRef,
}
