#![doc = include_str!("../README.md")]

#[cfg(feature = "schemas")]
pub mod schemas;
pub mod tag;

// What the crates of this workspace share. It may change in any release, which is why they depend
// on each other by exact version.
#[doc(hidden)]
pub mod check;
#[doc(hidden)]
pub mod input;
#[doc(hidden)]
pub mod wire;

mod code;
mod enums;
mod envelope;
mod error;
mod finding;
mod id;
mod inert;
mod limits;
mod projection;
mod record;
mod summary;
mod timestamp;

#[doc(no_inline)]
pub use chrono;

pub use check::{RecordKind, check_record};
pub use code::Code;
pub use enums::{
    ArtifactKind, BoundaryPolicy, CompositionTier, IntervalUnit, LoopStatus, Scope, TaskKind,
    TaskStatus, Trigger,
};
pub use envelope::{OrchestratorGraphGet, TaskGet, TaskList, TaskLoopGet, TaskLoopList};
pub use error::{Error, Result};
pub use finding::{Finding, Report, Severity};
pub use id::{
    ASSIGNEE_REF_RE, AssigneeRef, ExternalRef, GRAPH_ID_RE, GraphId, LINK_REF_RE, LOOP_ID_RE,
    LinkRef, LoopId, NonBlank, OCCURRENCE_KEY_RE, OccurrenceKey, RUN_ID_RE, RunId, SkipReason,
    TASK_ID_RE, TaskId,
};
pub use inert::inert;
pub use limits::{
    MAX_ANSWER_BYTES, MAX_ARTIFACT_LINKS, MAX_CALENDAR_BYTES, MAX_EXDATES, MAX_NESTING,
    MAX_RECORD_BYTES, MAX_RULE_BYTES, MAX_STORE_BYTES, MAX_TASK_LOOP_SUMMARIES, MAX_TASK_SUMMARIES,
};
pub use projection::{MaterializeProposal, OccurrenceProjection, Refusal, ValidationResult};
pub use record::{
    ArtifactLink, CronRecurrence, Edge, Extra, IntervalRecurrence, ManualRecurrence, MemoryLink,
    OnWakeRecurrence, OrchestratorGraph, Recurrence, RruleRecurrence, Stored, StoredGraph,
    StoredLoop, Task, TaskLoop,
};
pub use summary::{TaskLoopSummary, TaskSummary};
pub use timestamp::{ExactTimestamp, Timestamp, format_instant};
