//! An attempt: one start of a run's command, as the run's task records it.

use loop_schema::Timestamp;
use serde::{Deserialize, Serialize};

/// The `run` field of a task.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Attempt {
    pub(crate) started_at: Timestamp,
    pub(crate) ended_at: Option<Timestamp>,
    pub(crate) exit_status: Option<i32>,
}
