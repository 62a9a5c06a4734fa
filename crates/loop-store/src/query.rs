//! The lists, and an orchestrator's questions. Each is a method of [`View`](crate::View).

mod agenda;
mod draw;
mod due;
mod impact;
mod instances;
mod list;
mod propose;
mod scheduled;
mod wake;

pub use agenda::{Agenda, AgendaEntry, MAX_AGENDA_ENTRIES};
pub use draw::GraphFormat;
pub use due::{CatchUp, Due, DueLoop, MAX_MISSED};
pub use impact::Impact;
pub use scheduled::SkippedLoop;
pub use wake::{Wake, WakeTarget};
