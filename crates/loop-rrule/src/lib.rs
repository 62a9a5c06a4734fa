#![doc = include_str!("../README.md")]

mod builder;
mod calendar;
#[cfg(feature = "rrule")]
mod convert;
#[cfg(feature = "cron")]
mod cron;
mod days;
mod exdates;
mod nearest_zone;
mod occurrence;
mod occurrences;
mod recurrence;
mod rewrite;
mod rule;
mod schedule;
mod sorted;
mod spec;
mod words;
mod zone;

pub use builder::*;
#[doc(no_inline)]
pub use chrono_tz::Tz;
pub use loop_schema::{
    Code, Error, IntervalUnit, OccurrenceKey, OccurrenceProjection, Result, ValidationResult,
};
pub use occurrence::Occurrence;
pub use occurrences::Occurrences;
pub use recurrence::Series;
pub use rewrite::*;
pub use schedule::Schedule;
pub use spec::{
    TASK_LOOP_RRULE_ENABLED, project_next_occurrence, validate_recurrence,
    validate_task_loop_rrule, validate_task_loop_rrule_in_series,
};
pub use zone::tzdb_version;
