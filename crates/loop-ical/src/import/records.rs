//! The fields of a record that a calendar does not give.

use chrono::{DateTime, Datelike, Timelike, Utc};
use loop_schema::tag::TaskTag;
use loop_schema::{Extra, NonBlank, Result, Scope, Task, TaskKind, TaskStatus, Timestamp};

pub(super) fn title(summary: &str) -> Result<NonBlank> {
    summary.parse().or_else(|_| "Untitled".parse())
}

/// The id holds `slot`, the time that the series had for it, and so survives another move.
pub(super) fn one_time_task(
    stem: &str,
    slot: DateTime<Utc>,
    title: NonBlank,
    due: DateTime<Utc>,
    now: &Timestamp,
) -> Result<Task> {
    let date = slot.year().unsigned_abs() * 10_000 + slot.month() * 100 + slot.day();
    let time = slot.hour() * 10_000 + slot.minute() * 100 + slot.second();
    Ok(Task {
        schema: TaskTag::V0,
        task_id: format!("task_{stem}_{date:08}t{time:06}").parse()?,
        kind: TaskKind::Personal,
        scope: Scope::Personal,
        status: TaskStatus::Pending,
        title,
        workspace_id: "ws-personal".parse()?,
        due_at: Some(due.try_into()?),
        assignee_ref: None,
        assigner_ref: None,
        run_ref: None,
        loop_ref: None,
        occurrence_key: None,
        occurrence_at: None,
        series_status_snapshot: None,
        skip_reason: None,
        artifact_links: Vec::new(),
        created: now.clone(),
        updated: now.clone(),
        truncated: false,
        extra: Extra::new(),
    })
}
