//! The three stored records.

mod graph;
mod recurrence;
mod stored;
mod task;
mod task_loop;

use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error};

pub use graph::{Edge, OrchestratorGraph};
pub(crate) use recurrence::fields;
pub use recurrence::{
    CronRecurrence, IntervalRecurrence, ManualRecurrence, OnWakeRecurrence, Recurrence,
    RruleRecurrence,
};
pub use stored::{Stored, StoredGraph, StoredLoop};
pub use task::{ArtifactLink, Task};
pub use task_loop::{MemoryLink, TaskLoop};

/// The fields of a record that its type does not know. They are written back as they were read.
pub type Extra = serde_json::Map<String, serde_json::Value>;

/// Reads a list whose items must be objects. A derived struct would also accept an array of its
/// fields' values.
fn objects<'de, D: Deserializer<'de>, T: DeserializeOwned>(from: D) -> Result<Vec<T>, D::Error> {
    let objects = Vec::<Extra>::deserialize(from)?.into_iter();
    objects.map(|object| serde_json::from_value(object.into()).map_err(D::Error::custom)).collect()
}

/// Knowtation stores `null` for a list that is not there.
fn list_or_null<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Vec<T>, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}
