#![doc = include_str!("../README.md")]

mod event;
mod export;
mod file;
mod import;
mod line;
mod report;
mod time;
mod zones;

pub use export::{Export, export};
pub use import::{ImportOptions, import};
pub use loop_rrule;
pub use loop_schema;
pub use loop_schema::{Code, Error, Result};
pub use report::{Import, Note, NoteKind, Skipped};
