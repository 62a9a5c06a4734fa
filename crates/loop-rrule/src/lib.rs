#![doc = include_str!("../README.md")]

#[doc(hidden)]
pub mod internal;

mod builder;
mod constructors;
#[cfg(feature = "rrule")]
mod convert;
mod key;
mod missed;
mod occurrence;
mod pairing;
mod recurrence;
mod rewrite;
mod rule;
mod schedule;
mod spec;
mod time;
mod unstored;
mod zone_name;

pub use builder::LoopBuilder;
#[doc(no_inline)]
pub use chrono;
#[doc(no_inline)]
pub use chrono_tz::Tz;
#[doc(no_inline)]
pub use loop_recur;
#[doc(no_inline)]
pub use loop_recur::{ByDay, Frequency, Rule, tzdb_version};
pub use loop_schema::{
    Code, Error, IntervalUnit, OccurrenceKey, OccurrenceProjection, Result, ValidationResult,
};
pub use occurrence::Occurrence;
pub use recurrence::Series;
pub use rewrite::{EqualLoop, rewrite, rewrite_as_rules};
pub use rule::{check_subset, parse_rule};
pub use schedule::{Occurrences, Schedule};
pub use spec::{
    TASK_LOOP_RRULE_ENABLED, project_next_occurrence, validate_recurrence,
    validate_task_loop_rrule, validate_task_loop_rrule_in_series,
};
