//! Questions about one recurrence.

use loop_rrule::{
    Series, project_next_occurrence, validate_recurrence, validate_task_loop_rrule_in_series,
};
use loop_schema::{Result, Timestamp};
use serde_json::Value;

use crate::arguments::json;
use crate::instant::Instant;
use crate::macros::operations;

operations! {
    /// A question about one recurrence.
    ScheduleRequest {
        ValidateRrule = "validate_task_loop_rrule" {
            recurrence: Value, timezone: Option<String>, until_at: Option<Timestamp>,
        }
        Validate = "validate_recurrence" {
            recurrence: Value, timezone: Option<String>, until_at: Option<Timestamp>,
        }
        /// Each kind has a name of its own, so that an implementation can lack one.
        Project = "project_next_occurrence" | "project_next_cron" | "project_next_interval" {
            recurrence: Value, timezone: Option<String>, until_at: Option<Timestamp>,
            after: Instant,
        }
    }
}

impl ScheduleRequest {
    /// The answer, as JSON.
    ///
    /// # Errors
    /// The validator's, for the projection of a schedule that cannot be read.
    pub fn answer(self) -> Result<String> {
        match self.0 {
            Operation::ValidateRrule { recurrence, timezone, until_at } => {
                json(validate_task_loop_rrule_in_series(&recurrence, series(&timezone, until_at)))
            }
            Operation::Validate { recurrence, timezone, until_at } => {
                json(validate_recurrence(&recurrence, series(&timezone, until_at)))
            }
            Operation::Project { recurrence, timezone, until_at, after } => {
                let series = series(&timezone, until_at);
                json(project_next_occurrence(&recurrence, series, after.0)?)
            }
        }
    }
}

/// A missing zone is left for the validator, which reports faults in an order of its own.
fn series(timezone: &Option<String>, until_at: Option<Timestamp>) -> Series<'_> {
    Series::new(timezone.as_deref().unwrap_or_default(), until_at.map(|end| end.instant()))
}
