//! The faults of a loop's schedule that its shape does not show.

use loop_rrule::{Schedule, Series};
use loop_schema::internal::{Fault, Json, Members, Pointer, is_blank};
use loop_schema::{Code, Error, Timestamp};
use serde_json::json;

/// The faults of the row's shape are in `faults` already, from `first` on, and are not repeated.
pub(super) fn check_schedule(
    row: Json<'_>,
    members: &Members<'_>,
    at: &Pointer<'_>,
    first: usize,
    faults: &mut Vec<Fault>,
) {
    let mut report = |code, below: &str, message: &str| {
        let path = format!("{at}{below}");
        if !faults[first..].iter().any(|fault| fault.finding.path.starts_with(&path)) {
            faults.push(Fault::new(code, path, row.nearest(below).span().start, message));
        }
    };
    let recurrence = members.get("recurrence").map(Json::to_value).unwrap_or_default();
    let anchor = recurrence["anchor_tz"].as_str();

    let zone = members.string("timezone").filter(|zone| !is_blank(zone));
    let refusal = zone
        .as_ref()
        .and_then(|zone| Schedule::new(&json!({"kind": "manual"}), Series::new(zone, None)).err());
    if let Some(error) = &refusal {
        report(error.code(), "/timezone", error.message());
    }
    // A bad zone is reported once, and the rule is still checked.
    let zone = zone.as_deref().filter(|_| refusal.is_none()).or(anchor).unwrap_or("UTC");
    let until = members.string("until_at").and_then(|until| Timestamp::read_instant(&until).ok());

    match Schedule::new(&recurrence, Series::new(zone, until)) {
        Err(error) if error.code() == Code::UnknownTimezone => {}
        Err(error) => report(error.code(), &pointer(&error), error.message()),
        Ok(schedule) => {
            let is_cron = recurrence["kind"] == "cron";
            if schedule.is_timed() && schedule.range(..).next().is_none() {
                let message = "the schedule has no occurrence at all; look at its days, its exdates and its end";
                report(Code::NeverFires, "/recurrence", message);
            } else if let Some(surprise) = schedule.surprise() {
                let field = if is_cron { "/recurrence/expression" } else { "/recurrence/rrule" };
                report(Code::SurprisingSchedule, field, surprise);
            }
            if is_cron && anchor != Some(zone) {
                let message = "the expression is read in `anchor_tz`, which is not the series' `timezone`; make them the same, unless that is meant";
                report(Code::SurprisingSchedule, "/recurrence/anchor_tz", message);
            }
        }
    }
}

/// The field that a validator's `detail` speaks of.
fn pointer(error: &Error) -> String {
    let field = match error.detail() {
        "recurrence" => return "/recurrence".into(),
        "timezone_mismatch" => "anchor_tz",
        "exdate" | "duplicate_exdate" => "exdates",
        field @ ("kind" | "dtstart" | "anchor_tz" | "exdates") => field,
        _ if error.code() == Code::InvalidRrule => "rrule",
        field => field,
    };
    format!("/recurrence/{field}")
}
