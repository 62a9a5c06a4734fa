//! `new --save --replace`, which changes only what its flags name.

use chrono::{DateTime, NaiveDate, Utc};
use loop_repo::Folder;
use loop_rrule::{LoopBuilder, Schedule};
use loop_schema::{Code, Error, LoopId, Recurrence, Result, StoredLoop, TaskLoop, Timestamp};

use super::wall_time;
use crate::args::new::{Record, Timing};
use crate::context::Context;
use crate::output::note;

/// The loop that these arguments change, if it exists.
pub(super) fn existing(
    context: &Context,
    id: &LoopId,
    args: &Record,
) -> Result<Option<StoredLoop>> {
    let root = context.records.as_ref().filter(|root| args.saving.replace && root.exists());
    match root.map(|root| Folder::open(root)?.get(id)) {
        // A record with an invalid field is repaired by describing the whole loop again.
        Some(Err(error)) if error.code() == Code::InvalidRecord && args.timing.has_schedule() => {
            Ok(None)
        }
        found => found.transpose().map(Option::flatten),
    }
}

/// Returns the fields of the record that the arguments name. What is needed to build a valid record
/// with them is filled in from the old one.
pub(super) fn complete(args: &mut Record, old: &StoredLoop) -> Result<Vec<&'static str>> {
    let Record { title, tz, timing, fields, .. } = args;
    let moves_schedule = tz.as_ref().is_some_and(|tz| tz != old.timezone.as_str())
        || timing.dtstart.is_some()
        || !timing.skip.is_empty();
    let named = [
        ("title", title.is_some()),
        ("timezone", tz.is_some()),
        ("recurrence", timing.has_schedule() || moves_schedule),
        ("until_at", timing.until.is_some()),
        ("kind", fields.kind.is_some()),
        ("scope", fields.scope.is_some()),
        ("status", fields.status.is_some()),
        ("workspace_id", fields.workspace.is_some()),
        ("boundary_policy", fields.boundary_policy.is_some()),
        ("flow_id", fields.flow.is_some()),
        ("memory_links", !fields.memory_link.is_empty()),
        ("handoff_refs", !fields.handoff.is_empty()),
    ];
    title.get_or_insert_with(|| old.title.clone());
    tz.get_or_insert_with(|| old.timezone.to_string());
    if !timing.has_schedule() && (moves_schedule || timing.until.is_some()) {
        take_schedule(timing, old)?;
    }
    Ok(named.into_iter().filter(|(_, is_named)| *is_named).map(|(name, _)| name).collect())
}

/// Builds a loop with a new schedule. It still skips the old one's coming days, if it can.
pub(super) fn build_with_skips(
    builder: LoopBuilder,
    old: &StoredLoop,
    now: DateTime<Utc>,
) -> Result<TaskLoop> {
    // Yesterday in UTC may still be today in the loop's zone.
    let yesterday = now.date_naive().pred_opt().unwrap_or_default();
    let days: Vec<_> = skipped_days(old).into_iter().filter(|day| *day >= yesterday).collect();
    let Some(first) = days.first() else { return builder.build(now) };
    let skipping = days.iter().fold(builder.clone(), |builder, day| builder.skip(*day..=*day));
    skipping.build(now).or_else(|_| {
        let task_loop = builder.build(now)?;
        note(format_args!(
            "this schedule cannot skip days, so those from {first} on are no longer skipped"
        ));
        Ok(task_loop)
    })
}

/// The local days that a loop's rule leaves out.
fn skipped_days(old: &StoredLoop) -> Vec<NaiveDate> {
    let Ok(old) = serde_json::from_str::<TaskLoop>(old.json()) else { return Vec::new() };
    let (Recurrence::Rrule(rule), Ok(schedule)) = (&old.recurrence, Schedule::try_from(&old))
    else {
        return Vec::new();
    };
    rule.exdates.iter().map(|time| wall_time(time, &schedule).date()).collect()
}

/// Sets the flags that describe the old schedule. Its local times and skipped days then stay the
/// same in a new zone.
fn take_schedule(timing: &mut Timing, old: &StoredLoop) -> Result<()> {
    timing.skip.extend(skipped_days(old).into_iter().map(|day| day..=day));
    let message = "the loop's schedule is invalid; give a new one";
    let old: TaskLoop = serde_json::from_str(old.json())
        .map_err(|_| Error::new(Code::InvalidRecurrence, "recurrence", message))?;
    let schedule = Schedule::try_from(&old)?;
    let start = match old.recurrence {
        Recurrence::Rrule(rule) => {
            timing.rrule = Some(rule.rrule.to_string());
            Some(wall_time(&rule.dtstart, &schedule))
        }
        Recurrence::Interval(interval) => {
            (timing.every, timing.unit) = (Some(interval.every), Some(interval.unit));
            Some(wall_time(&interval.anchor_at, &schedule))
        }
        Recurrence::Cron(cron) => {
            timing.cron = Some(cron.expression.to_string());
            None
        }
        Recurrence::OnWake(wake) => {
            timing.wake_from = Some(wake.source_loop_ref.into());
            None
        }
        _ => None,
    };
    match (start, &timing.dtstart) {
        (Some(start), None) => {
            timing.dtstart = Some(Timestamp::read(&start.format("%Y-%m-%dT%H:%M:%S").to_string())?)
        }
        (None, Some(_)) => {
            return Err(Error::new(
                Code::Usage,
                "dtstart",
                "this loop's schedule has no start; give a new schedule",
            ));
        }
        (Some(_), Some(_)) | (None, None) => {}
    }
    Ok(())
}
