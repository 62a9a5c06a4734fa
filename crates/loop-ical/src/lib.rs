#![doc = include_str!("../README.md")]
#![warn(
    clippy::cast_possible_truncation,
    clippy::cast_possible_wrap,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss
)]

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
