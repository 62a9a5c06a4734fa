#![doc = include_str!("../README.md")]

mod adapter;
mod case;
mod expand;
mod interrupt;
mod matcher;
mod report;
mod run;
mod step;
mod suite;
mod vectors;

pub use adapter::{Adapter, Hello, Process, Reference, Reply, serve};
pub use case::{Case, Clause, Level, Tier};
pub use interrupt::SIGNAL;
pub use loop_schema::{Error, Result};
pub use report::{CaseResult, Counts, Outcome, Report};
pub use run::Options;
pub use suite::Suite;
