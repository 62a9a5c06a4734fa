//! The types of record, and the buckets that hold them.

use crate::tag::{OrchestratorGraphTag, TaskLoopTag, TaskTag};

/// The types of record that a store holds.
///
/// ```
/// # use loop_schema::RecordKind;
/// assert_eq!(RecordKind::Loop.schema(), "knowtation.task_loop/v0");
/// assert_eq!(RecordKind::Loop.id_field(), "loop_id");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum RecordKind {
    /// A [`TaskLoop`](crate::TaskLoop).
    Loop,
    /// An [`OrchestratorGraph`](crate::OrchestratorGraph).
    Graph,
    /// A [`Task`](crate::Task).
    Task,
}

/// The buckets of a vault that hold our records.
///
/// Other crates match on this enum, because [`RecordKind`] is non-exhaustive and would need a
/// wildcard arm.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BucketKind {
    /// `tasks`.
    Tasks,
    /// `task_loops`.
    Loops,
    /// `orchestrator_graphs`.
    Graphs,
}

impl RecordKind {
    /// The value of the record's `schema` field.
    pub const fn schema(self) -> &'static str {
        match self {
            Self::Loop => TaskLoopTag::V0.as_str(),
            Self::Graph => OrchestratorGraphTag::V0.as_str(),
            Self::Task => TaskTag::V0.as_str(),
        }
    }

    /// The name of the record's id field.
    pub const fn id_field(self) -> &'static str {
        match self {
            Self::Loop => "loop_id",
            Self::Graph => "graph_id",
            Self::Task => "task_id",
        }
    }
}

impl BucketKind {
    /// The bucket that holds records of a kind.
    pub const fn of(kind: RecordKind) -> Self {
        match kind {
            RecordKind::Loop => Self::Loops,
            RecordKind::Graph => Self::Graphs,
            RecordKind::Task => Self::Tasks,
        }
    }

    /// In the order of the specification.
    pub const ALL: [Self; 3] = [Self::Tasks, Self::Loops, Self::Graphs];

    /// The bucket's key in a vault.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Tasks => "tasks",
            Self::Loops => "task_loops",
            Self::Graphs => "orchestrator_graphs",
        }
    }

    /// What the bucket holds.
    pub const fn record_kind(self) -> RecordKind {
        match self {
            Self::Tasks => RecordKind::Task,
            Self::Loops => RecordKind::Loop,
            Self::Graphs => RecordKind::Graph,
        }
    }
}
