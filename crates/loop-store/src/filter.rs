//! The options of the reads.

use loop_schema::{LoopId, LoopStatus, OccurrenceKey, Scope, TaskId, TaskKind, TaskStatus};
use serde::Deserialize;

/// Which loops to list. The default is the first page of all that the caller sees.
///
/// ```
/// use loop_store::{LoopFilter, Scopes, Store};
///
/// let mut filter = LoopFilter::default();
/// filter.limit = Some(2);
/// filter.after_id = Some("loop_packing_list".parse()?);
///
/// let page = Store::starter()?.view("default", Scopes::default())?.list_task_loops(&filter)?;
/// assert_eq!(page.loops[0].loop_id.as_str(), "loop_schedule_conflict");
/// assert!(page.truncated);
/// # Ok::<(), loop_store::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LoopFilter {
    /// Only this scope, which the caller must be able to see.
    pub scope: Option<Scope>,
    /// Only this workspace.
    pub workspace_id: Option<String>,
    /// Only this status.
    pub status: Option<LoopStatus>,
    /// Only this kind.
    pub kind: Option<TaskKind>,
    /// The size of the page, from 1. None, or one above the cap, means the cap.
    pub limit: Option<usize>,
    /// The last id of the page before.
    pub after_id: Option<LoopId>,
}

/// Which tasks to list. The default is the first page of all that the caller sees.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TaskFilter {
    /// Only this scope, which the caller must be able to see.
    pub scope: Option<Scope>,
    /// Only this workspace.
    pub workspace_id: Option<String>,
    /// Only this status.
    pub status: Option<TaskStatus>,
    /// Only this kind.
    pub kind: Option<TaskKind>,
    /// Only the instances of this loop.
    pub loop_ref: Option<LoopId>,
    /// Only the instances with this key.
    pub occurrence_key: Option<OccurrenceKey>,
    /// The size of the page, from 1. None, or one above the cap, means the cap.
    pub limit: Option<usize>,
    /// The last id of the page before. It must name a visible task.
    pub after_id: Option<TaskId>,
}

loop_schema::string_enum! {
    /// How to get a loop.
    #[derive(Default)]
    #[non_exhaustive]
    Mode, "mode" {
        /// As it is stored.
        #[default]
        Stored = "stored",
        /// With a `recurrence_validation_error`, if its schedule cannot be read.
        Validate = "validate",
    }
}
