//! The three stored records.

mod graph;
mod recurrence;
mod stored;
mod task;
mod task_loop;

pub use graph::{Edge, OrchestratorGraph};
pub use recurrence::count;
pub use recurrence::{
    CronRecurrence, IntervalRecurrence, ManualRecurrence, OnWakeRecurrence, Recurrence,
    RruleRecurrence,
};
pub use stored::{Stored, StoredGraph, StoredLoop};
pub use task::{ArtifactLink, Task};
pub use task_loop::{MemoryLink, TaskLoop};

/// The fields of a record that its type does not know. They are written back as they were read.
pub type Extra = serde_json::Map<String, serde_json::Value>;
