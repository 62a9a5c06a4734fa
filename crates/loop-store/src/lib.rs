#![doc = include_str!("../README.md")]

mod bucket;
mod check;
mod document;
mod file;
mod filter;
mod lookup;
mod parallel;
mod query;
mod scopes;
mod seed;
mod span;
mod spec;
mod state_id;
mod store;
mod view;

pub use check::{CreateKind, CreateProposal, Posture, check_records};
pub use chrono;
pub use filter::*;
pub use loop_rrule;
pub use loop_schema;
pub use loop_schema::{Code, Error, Result};
pub use query::*;
pub use scopes::Scopes;
pub use seed::{Notice, SeedReport, Seeds, SkippedRecord};
pub use spec::*;
pub use state_id::state_id;
pub use store::{DEFAULT_VAULT, STORE_FILE, Store};
pub use view::*;

/// What the `loops` command shares with this crate. Nothing here is public API.
#[doc(hidden)]
pub mod internal {
    pub use crate::check::{check_records_within, kind_of};
    pub use crate::file::{files_under, files_where, read_bytes, read_text, rewrite};
}
