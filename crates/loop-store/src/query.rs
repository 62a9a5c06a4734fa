//! The lists, and an orchestrator's questions. Each is a method of [`View`](crate::View).

mod agenda;
mod draw;
mod due;
mod history;
mod impact;
mod instances;
mod list;
mod propose;
mod runs;
mod scheduled;
mod task_status;
mod wake;
mod wire;

pub use agenda::{Agenda, AgendaEntry, MAX_AGENDA_ENTRIES};
pub use draw::GraphFormat;
pub use due::{CatchUp, Due, DueLoop, DueOptions, MAX_MISSED};
pub use history::{
    History, HistoryEntry, HistoryOptions, LoopHistory, MAX_HISTORY_ENTRIES, Outcome, OutcomeCounts,
};
pub use impact::Impact;
pub use propose::{InstanceProposal, StatusChange, StatusProposal};
pub use scheduled::SkippedLoop;
pub use task_status::{TaskChange, TaskProposal};
pub use wake::{Wake, WakeTarget};
