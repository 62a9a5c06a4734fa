#![doc = include_str!("../README.md")]

mod audit;
mod brief;
mod check;
mod claims;
mod document;
mod fields;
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
pub use brief::{
    Briefing, CompletedSummary, EscalationSummary, InProgressSummary, LessonSummary, RiskSummary,
    StopConditionSummary, Summary,
};
pub use check::{Checker, Duplicates, History, Version};
pub use claims::{Evidence, Stated};
pub use document::Document;
pub use loop_schema::{
    Code, Error, Finding, NonBlank, Report, Result, Severity, Timestamp, chrono,
};
pub use next_run::NextRun;
pub use policy::{LogScanner, Policy, PolicyFile, Search, Sensitivity, Source};
pub use record::{Completed, Escalation, InProgress, Lesson, LoopState, Risk, StopCondition};
#[cfg(feature = "yaml")]
pub use template::first_record;
pub use template::template;

/// What the `loops` command shares with this crate. Nothing here is public API.
#[doc(hidden)]
pub mod internal {
    pub use crate::audit::AUDIT_KEY;
    pub use crate::brief::{escape_markdown, open_counts, summary_size, withhold};
    pub use crate::check::is_future;
    pub use crate::fields::field_names;
    pub use crate::markdown::has_block;
    pub use crate::next_run::{Diff, Repair, new_errors};
    pub use crate::policy::restricted_in;
    #[cfg(feature = "yaml")]
    pub use crate::tree::top_keys;
}
