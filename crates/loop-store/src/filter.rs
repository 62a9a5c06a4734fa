//! The options of the reads.

use loop_schema::wire::is_blank;
use loop_schema::{
    Code, Error, LoopId, LoopStatus, OccurrenceKey, Result, Scope, TaskId, TaskKind, TaskStatus,
};
use serde::Deserialize;

use crate::scopes::Scopes;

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
    /// The page size, at least 1. If it is absent or above the maximum, the maximum is used.
    pub limit: Option<usize>,
    /// The last id of the previous page.
    pub after_id: Option<LoopId>,
}

/// Which tasks to list. The default is the first page of all that the caller sees.
///
/// Instances of different loops may share an id, so the cursor names the loop and key too:
///
/// ```
/// use loop_store::{Scopes, Store, TaskFilter};
///
/// let view = Store::starter()?.view("default", Scopes::default())?;
/// let mut filter = TaskFilter::default();
/// let last = view.list_tasks(&filter)?.tasks.pop().ok_or("none")?;
///
/// filter.after_id = Some(last.task_id);
/// (filter.after_loop, filter.after_key) = (last.loop_ref, last.occurrence_key);
/// assert!(view.list_tasks(&filter)?.tasks.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
    /// The page size, at least 1. If it is absent or above the maximum, the maximum is used.
    pub limit: Option<usize>,
    /// The last id of the previous page. It must name a visible task. If several tasks have that id
    /// and the next two fields are absent, it means the last of them.
    pub after_id: Option<TaskId>,
    /// The `loop_ref` of that task.
    pub after_loop: Option<LoopId>,
    /// The `occurrence_key` of that task.
    pub after_key: Option<OccurrenceKey>,
}

impl LoopFilter {
    /// Validates the filter. Call it before [`Store::view_or_seed`](crate::Store::view_or_seed), so
    /// that an invalid request seeds nothing.
    ///
    /// ```
    /// # use loop_store::{Code, LoopFilter, Scopes};
    /// let mut filter = LoopFilter::default();
    /// filter.limit = Some(0);
    /// assert_eq!(filter.validate(Scopes::default()).unwrap_err().code(), Code::BadRequest);
    /// ```
    ///
    /// # Errors
    /// [`Code::TaskLoopScopeDenied`] for a scope that the caller cannot see, and
    /// [`Code::BadRequest`] for a limit of 0 or a blank workspace.
    pub fn validate(&self, scopes: Scopes) -> Result<()> {
        validate_scope(self.scope, scopes, Code::TaskLoopScopeDenied)?;
        validate_page(self.workspace_id.as_deref(), self.limit)
    }
}

impl TaskFilter {
    pub(crate) fn validate(&self, scopes: Scopes) -> Result<()> {
        validate_scope(self.scope, scopes, Code::TaskScopeDenied)?;
        validate_page(self.workspace_id.as_deref(), self.limit)?;
        if self.after_id.is_none() && (self.after_loop.is_some() || self.after_key.is_some()) {
            let message = "a cursor with a loop or a key also needs a task id; add it";
            return Err(Error::new(Code::BadRequest, "after_id", message));
        }
        Ok(())
    }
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

fn validate_scope(wanted: Option<Scope>, scopes: Scopes, denied: Code) -> Result<()> {
    let Some(scope) = wanted.filter(|&scope| !scopes.contains(scope)) else { return Ok(()) };
    let message = format!(
        "your role cannot see the scope `{scope}`; drop the filter, or use a role that can"
    );
    Err(Error::new(denied, "scope", message))
}

fn validate_page(workspace_id: Option<&str>, limit: Option<usize>) -> Result<()> {
    if workspace_id.is_some_and(is_blank) {
        return Err(Error::new(
            Code::BadRequest,
            "workspace_id",
            "the workspace must not be blank",
        ));
    }
    if limit == Some(0) {
        return Err(Error::new(Code::BadRequest, "limit", "the limit must be at least 1"));
    }
    Ok(())
}
