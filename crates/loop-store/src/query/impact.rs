//! The cancel preview.

use loop_schema::{LoopId, Result, TaskId, TaskStatus};
use serde::{Deserialize, Serialize};

use crate::bucket::{Field, Row, Standing};
use crate::view::View;

/// What cancelling a loop would cancel with it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = loop_schema::wire::schema::all_required))]
#[non_exhaustive]
pub struct Impact {
    /// The loop.
    pub loop_id: LoopId,
    /// Its visible instances that are pending, in progress or blocked, by id.
    pub cascade_task_ids: Vec<TaskId>,
    /// How many invalid, visible rows could have changed this answer.
    #[serde(default)]
    pub left_out: usize,
}

impl View {
    /// The instances that Knowtation would cancel along with a loop.
    ///
    /// ```
    /// # use loop_store::{Scopes, Store};
    /// # let view = Store::starter()?.view("default", Scopes::default())?;
    /// let impact = view.impact(&"loop_school_trip".parse()?)?;
    /// assert_eq!(impact.cascade_task_ids[0].as_str(), "task_school_trip_2026_w25");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::UnknownTaskLoop`](crate::Code::UnknownTaskLoop).
    pub fn impact(&self, id: &LoopId) -> Result<Impact> {
        self.task_loop(id)?;
        let may_be_open = |row: &Row<'_>| row.parsed(Field::Status).is_none_or(TaskStatus::is_open);
        let open = || self.vault.tasks.of_loop(id.as_str()).filter(may_be_open);
        let served = open().filter(|row| row.standing(self.scopes) == Standing::Served);
        let mut ids: Vec<_> = served.filter_map(|row| row.parsed(Field::Id)).collect();
        ids.sort();
        let left_out = self
            .damaged(open().chain(self.vault.tasks.loose(self.scopes).filter(may_be_open)))
            + self.conventions.unreadable_tasks;
        Ok(Impact { loop_id: id.clone(), cascade_task_ids: ids, left_out })
    }
}
