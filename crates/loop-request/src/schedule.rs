//! Questions about one schedule.

use loop_json::Json;
use loop_rrule::{Schedule, Series, internal};
use loop_schema::{OccurrenceProjection, Result, Timestamp, ValidationResult};

use crate::macros::operations;
use crate::values::{Instant, Raw, json};

operations! {
    /// A question about one schedule.
    ScheduleRequest {
        ValidateRrule = "validate_task_loop_rrule" {
            recurrence: Raw, timezone: Option<String>, until_at: Option<Timestamp>,
        }
        Validate = "validate_recurrence" {
            recurrence: Raw, timezone: Option<String>, until_at: Option<Timestamp>,
        }
        /// Each kind has a name of its own, so that an implementation can support only some kinds.
        Project = "project_next_occurrence" | "project_next_cron" | "project_next_interval" {
            recurrence: Raw, timezone: Option<String>, until_at: Option<Timestamp>, after: Instant,
        }
        ProjectRule = "project_next_rfc5545" {
            rrule: String, dtstart: String, timezone: String, exdates: Option<Vec<String>>,
            rdates: Option<Vec<String>>, until_at: Option<Instant>, after: Option<Instant>,
        }
    }
}

impl ScheduleRequest {
    /// The answer, as JSON.
    ///
    /// # Errors
    /// The validation error, if the request projects an invalid schedule.
    pub fn answer(self) -> Result<String> {
        let after = match self.0 {
            Operation::ValidateRrule { .. } | Operation::Validate { .. } => {
                return json(ValidationResult::from(self.schedule()));
            }
            Operation::Project { after, .. } => after,
            Operation::ProjectRule { after, .. } => after.unwrap_or(Instant::MIN_UTC),
        };
        json(self.schedule()?.next_after(after).map(OccurrenceProjection::from))
    }

    /// The schedule that the request is about, for a caller that wants to query it further.
    ///
    /// # Errors
    /// The validation error, if the schedule is invalid.
    pub fn schedule(&self) -> Result<Schedule> {
        match &self.0 {
            Operation::ValidateRrule { recurrence, timezone, until_at } => {
                internal::compile_rrule(Json::parse(&recurrence.0)?, series(timezone, until_at))
            }
            Operation::Validate { recurrence, timezone, until_at }
            | Operation::Project { recurrence, timezone, until_at, .. } => {
                internal::compile(Json::parse(&recurrence.0)?, series(timezone, until_at))
            }
            Operation::ProjectRule {
                rrule, dtstart, timezone, exdates, rdates, until_at, ..
            } => {
                let [exdates, rdates]: [Vec<&str>; 2] = [exdates, rdates]
                    .map(|times| times.iter().flatten().map(String::as_str).collect());
                let schedule = internal::rfc5545(rrule, dtstart, timezone, &exdates, &rdates)?;
                Ok(until_at.iter().copied().fold(schedule, Schedule::until))
            }
        }
    }
}

/// A missing zone is left for the validator, which reports faults in an order of its own.
fn series<'a>(timezone: &'a Option<String>, until_at: &Option<Timestamp>) -> Series<'a> {
    Series::new(timezone.as_deref().unwrap_or_default(), until_at.as_ref().map(Timestamp::instant))
}
