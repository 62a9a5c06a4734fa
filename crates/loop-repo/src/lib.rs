#![doc = include_str!("../README.md")]

mod attempt;
mod edit;
mod execute;
mod folder;
mod lock;
mod mark;
mod plan;
mod read;
mod run;
mod series;
mod settle;
mod status;
mod task;
mod write;

use loop_gate::input;

pub use edit::{SaveOptions, Saved};
pub use execute::Supervisor;
pub use folder::{FOLDER_NAME, Folder};
pub use loop_gate as gate;
pub use loop_schema::{Code, Error, Result};
pub use run::{Ending, Reason, Run, RunOptions, RunReport, Start};
pub use status::{Health, LastRun, LoopHealth, OpenEscalation, Status, StatusOptions};
pub use {loop_rrule, loop_schema, loop_state, loop_store};
