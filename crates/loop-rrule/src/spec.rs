//! The functions that the specification names. Each compiles a [`Schedule`] and asks it once.

use chrono::{DateTime, Utc};
use loop_schema::{OccurrenceProjection, Result, ValidationResult};
use serde_json::Value;

use crate::recurrence::{self, Series};
use crate::schedule::Schedule;

/// Whether a store accepts *proposed* loops of the `rrule` kind by default.
///
/// It never affects reading, validating or projecting one.
pub const TASK_LOOP_RRULE_ENABLED: bool = false;

/// Validates an `rrule` recurrence against the supported subset, for a series with no end.
///
/// ```
/// let recurrence = serde_json::json!({
///     "kind": "rrule", "rrule": "FREQ=MONTHLY;BYDAY=MO;BYSETPOS=2",
///     "dtstart": "2026-06-08T09:00:00Z", "anchor_tz": "UTC",
/// });
/// let error = loop_rrule::validate_task_loop_rrule(&recurrence, "UTC").into_result().unwrap_err();
/// assert_eq!(error.detail(), "BYSETPOS");
/// assert!(error.message().contains("FREQ=MONTHLY;BYDAY=2MO"));
/// ```
pub fn validate_task_loop_rrule(recurrence: &Value, series_timezone: &str) -> ValidationResult {
    validate_task_loop_rrule_in_series(recurrence, Series::new(series_timezone, None))
}

/// Like [`validate_task_loop_rrule`], and also refuses an `UNTIL` later than the series' end.
///
/// ```
/// # use loop_rrule::{Series, validate_task_loop_rrule_in_series};
/// let recurrence = serde_json::json!({
///     "kind": "rrule", "rrule": "FREQ=DAILY;UNTIL=20270101",
///     "dtstart": "2026-06-08T09:00:00Z", "anchor_tz": "UTC",
/// });
/// let series = Series::new("UTC", Some("2026-12-01T00:00:00Z".parse()?));
/// let verdict = validate_task_loop_rrule_in_series(&recurrence, series);
/// assert_eq!(verdict.into_result().unwrap_err().detail(), "UNTIL");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn validate_task_loop_rrule_in_series(
    recurrence: &Value,
    series: Series<'_>,
) -> ValidationResult {
    recurrence::compile_rrule(recurrence, series).into()
}

/// Validates a recurrence of any kind, and the zone of its series.
///
/// ```
/// # use loop_rrule::{Series, validate_recurrence};
/// let manual = serde_json::json!({"kind": "manual"});
/// let verdict = validate_recurrence(&manual, Series::new("Europe/Berlni", None));
/// assert_eq!(verdict.into_result().unwrap_err().suggestion(), Some("Europe/Berlin"));
/// ```
pub fn validate_recurrence(recurrence: &Value, series: Series<'_>) -> ValidationResult {
    Schedule::new(recurrence, series).into()
}

/// The first occurrence strictly after an instant, or `None` if there is no more.
///
/// To ask more than once, keep a [`Schedule`].
///
/// ```
/// # use loop_rrule::{Series, project_next_occurrence};
/// let recurrence = serde_json::json!({
///     "kind": "rrule", "rrule": "FREQ=WEEKLY", "dtstart": "2026-06-08T09:00", "anchor_tz": "Asia/Tokyo",
/// });
/// let after = "2026-06-10T00:00:00Z".parse()?;
/// let next = project_next_occurrence(&recurrence, Series::new("Asia/Tokyo", None), after)?;
/// assert_eq!(next.ok_or("none")?.occurrence_key.as_str(), "2026-W25");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// The errors of [`Schedule::new`].
pub fn project_next_occurrence(
    recurrence: &Value,
    series: Series<'_>,
    after: DateTime<Utc>,
) -> Result<Option<OccurrenceProjection>> {
    Ok(Schedule::new(recurrence, series)?.next_after(after).map(Into::into))
}
