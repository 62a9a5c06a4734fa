#![doc = include_str!("../README.md")]

mod bucket;
mod check;
mod conventions;
mod document;
mod filter;
mod lookup;
mod query;
mod scopes;
mod seed;
mod span;
mod spec;
mod state_id;
mod store;
mod view;

pub use check::{CreateKind, CreateProposal, Posture, check_records};
#[doc(no_inline)]
pub use chrono;
pub use conventions::Conventions;
pub use filter::{LoopFilter, Mode, TaskFilter};
pub use loop_rrule;
pub use loop_schema;
pub use loop_schema::{Code, Error, Result};
pub use query::{
    Agenda, AgendaEntry, CatchUp, Due, DueLoop, DueOptions, GraphFormat, History, HistoryEntry,
    HistoryOptions, Impact, InstanceProposal, LoopHistory, MAX_AGENDA_ENTRIES, MAX_HISTORY_ENTRIES,
    MAX_MISSED, Outcome, OutcomeCounts, SkippedLoop, StatusChange, StatusProposal, TaskChange,
    TaskProposal, Wake, WakeTarget,
};
pub use scopes::Scopes;
pub use seed::{Notice, SeedReport, Seeds, SkippedRecord};
pub use spec::{
    Query, get_orchestrator_graph, get_task, get_task_loop, list_task_loops, list_tasks,
};
pub use state_id::state_id;
pub use store::{DEFAULT_VAULT, STORE_FILE, Store};
pub use view::{Seeded, View};

/// What the `loops` command shares with this crate. Nothing here is public API.
#[doc(hidden)]
pub mod internal {
    pub use crate::check::{check_folder_within, check_records_within, kind_of};
}
