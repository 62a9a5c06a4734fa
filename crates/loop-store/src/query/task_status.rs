//! The request to change the status of a task.

use loop_schema::{Code, Error, ExternalRef, Result, SkipReason, TaskId, TaskStatus};
use serde::{Deserialize, Serialize};

use crate::bucket::{Field, Row};
use crate::state_id;
use crate::view::{View, not_found};

loop_schema::string_enum! {
    /// The `proposal_kind` of a request about a task.
    #[non_exhaustive]
    TaskChange, "proposal kind" {
        /// Change the task's status.
        StatusUpdate = "task_status_update",
    }
}

/// The body of a request that asks Knowtation to change the status of a task.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TaskProposal {
    /// The kind of request.
    pub proposal_kind: TaskChange,
    /// A sentence for the reviewer. It never contains the task's title.
    pub intent: String,
    /// The task to change.
    pub task_id: TaskId,
    /// A hash of the task. Knowtation refuses the request if the task has changed since.
    #[cfg_attr(feature = "schemars", schemars(pattern(r"^taskst1_[0-9a-f]{16}$")))]
    pub base_state_id: String,
    /// The new status.
    pub status: TaskStatus,
    /// Why the task is being skipped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skip_reason: Option<SkipReason>,
    /// The sender's own reference for the request. Set it before sending, if you need one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub external_ref: Option<ExternalRef>,
}

impl View {
    /// Builds the request that moves a task to another status, for example to close it.
    ///
    /// | From | To |
    /// | --- | --- |
    /// | `pending` | any other status |
    /// | `in_progress` | `blocked`, `done` or `cancelled` |
    /// | `blocked` | `in_progress` or `cancelled` |
    ///
    /// If several tasks share the id, Knowtation changes the first one in the file, so the request
    /// is built for that one.
    ///
    /// ```
    /// # use loop_store::{Scopes, Store, loop_schema::TaskStatus};
    /// # let view = Store::starter()?.view("default", Scopes::default())?;
    /// let id = "task_school_trip_2026_w25".parse()?;
    /// let mut request = view.propose_task(&id, TaskStatus::Done, None)?;
    /// request.external_ref = Some("scooling.task:trip-w25".parse()?);
    /// assert_eq!(serde_json::to_value(&request)?["proposal_kind"], "task_status_update");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::UnknownTask`], [`Code::InvalidRecord`], [`Code::TaskClassroomAuthorityRequired`],
    /// and [`Code::InvalidTransition`] for a move that is not in the table.
    pub fn propose_task(
        &self,
        id: &TaskId,
        status: TaskStatus,
        skip_reason: Option<SkipReason>,
    ) -> Result<TaskProposal> {
        // Unlike a get, this must not skip an invalid row, because Knowtation would not skip it.
        let row =
            self.rows_of_task(id).next().ok_or_else(|| not_found(Code::UnknownTask, "task"))?;
        let members = row.valid_members().ok_or_else(|| row.refusal())?;
        self.refuse_classroom(row)?;
        check_transition(row.parsed(Field::Status).ok_or_else(|| row.refusal())?, status)?;

        let instance = row.text(Field::OccurrenceKey).zip(row.text(Field::LoopRef));
        let instance = instance.map(|(key, loop_id)| format!(" (occurrence {key} of {loop_id})"));
        Ok(TaskProposal {
            proposal_kind: TaskChange::StatusUpdate,
            intent: format!("Set {id}{} to {status}.", instance.unwrap_or_default()),
            task_id: id.clone(),
            base_state_id: state_id::of_task(&members),
            status,
            skip_reason,
            external_ref: None,
        })
    }

    /// How many visible tasks have this id.
    pub fn count_tasks_with_id(&self, id: &TaskId) -> usize {
        self.rows_of_task(id).count()
    }

    fn rows_of_task(&self, id: &TaskId) -> impl Iterator<Item = Row<'_>> {
        self.vault.tasks.with_id(id.as_str()).filter(|row| row.is_in(self.scopes))
    }
}

fn check_transition(from: TaskStatus, to: TaskStatus) -> Result<()> {
    use TaskStatus::{Blocked, Cancelled, Done, InProgress, Pending};

    let allowed: &[_] = match from {
        Pending => &[InProgress, Blocked, Done, Cancelled],
        InProgress => &[Blocked, Done, Cancelled],
        Blocked => &[InProgress, Cancelled],
        Done | Cancelled => &[],
    };
    if allowed.contains(&to) {
        return Ok(());
    }
    let names: Vec<_> = allowed.iter().map(|status| status.as_str()).collect();
    let message = match names.join(", ").as_str() {
        "" => format!("the task is already {from}, and a closed task cannot change"),
        names => format!("the task is {from}, so it cannot be set to {to}; choose one of {names}"),
    };
    Err(Error::new(Code::InvalidTransition, "status", message))
}
