#![doc = include_str!("../README.md")]

mod audit;
mod brief;
mod check;
mod claims;
mod document;
mod markdown;
mod next_run;
mod policy;
mod quote;
mod record;
mod reference;
#[cfg(feature = "schemars")]
mod schema;
mod template;
mod tree;

pub use audit::AuditIndex;
pub use brief::*;
pub use check::{Checker, Duplicates, History, Version};
pub use claims::*;
pub use document::Document;
pub use loop_schema::{
    Code, Error, Finding, NonBlank, Report, Result, Severity, Timestamp, chrono,
};
pub use next_run::*;
pub use policy::*;
pub use record::*;
pub use template::*;

/// What the `loops` command shares with this crate. Nothing here is public API.
#[doc(hidden)]
pub mod internal {
    pub use crate::markdown::has_block;
}
