//! The cancel preview.

use loop_schema::{LoopId, Result, TaskId};
use serde::Serialize;

use crate::View;

/// What cancelling a loop would cancel with it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Impact {
    /// The loop.
    pub loop_id: LoopId,
    /// Its visible instances that are pending, in progress or blocked, by id.
    pub cascade_task_ids: Vec<TaskId>,
}

impl View {
    /// The instances that Knowtation would cancel along with a loop.
    ///
    /// # Errors
    /// [`Code::UnknownTaskLoop`](crate::Code::UnknownTaskLoop).
    pub fn impact(&self, id: &LoopId) -> Result<Impact> {
        self.series(id)?;
        let tasks = self.vault.tasks.of_loop(id.as_str()).filter_map(|row| row.served(self.scopes));
        let mut open: Vec<_> =
            tasks.filter(|task| task.status.is_open()).map(|task| task.task_id.clone()).collect();
        open.sort();
        Ok(Impact { loop_id: id.clone(), cascade_task_ids: open })
    }
}
