//! The fields of a record that a calendar does not give.

use loop_recur::Moment;
use loop_recur::jiff;
use loop_rrule::internal::to_chrono;
use loop_schema::tag::TaskTag;
use loop_schema::{Extra, NonBlank, Result, Scope, Task, TaskKind, TaskStatus, Timestamp};

use super::times::OneTime;

pub(super) fn title(summary: &str) -> Result<NonBlank> {
    summary.parse().or_else(|_| "Untitled".parse())
}

/// The id contains `slot`, the occurrence's original time, so it stays the same if the occurrence
/// is moved again.
pub(super) fn one_time_task(
    stem: &str,
    slot: jiff::Timestamp,
    title: NonBlank,
    time: &OneTime<'_>,
    now: &Timestamp,
) -> Result<Task> {
    let slot = Moment::from(slot).to_string().to_ascii_lowercase();
    Ok(Task {
        schema: TaskTag::V0,
        task_id: format!("task_{stem}_{}", slot.trim_end_matches('z')).parse()?,
        kind: TaskKind::Personal,
        scope: Scope::Personal,
        status: if time.is_done { TaskStatus::Done } else { TaskStatus::Pending },
        title,
        workspace_id: "ws-personal".parse()?,
        due_at: Some(to_chrono(time.at).try_into()?),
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
