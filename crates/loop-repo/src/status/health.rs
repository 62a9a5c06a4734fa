//! The health of a loop whose records are valid.

use loop_schema::chrono::TimeDelta;
use loop_schema::{LoopStatus, Result, TaskStatus};
use loop_store::{CatchUp, DueLoop};

use super::{Health, LastRun, LoopHealth, StatusOptions};
use crate::Reason;
use crate::series::{Series, is_older, run_time};

/// The first health that applies. It also fills in `last_run`, `next_at` and `missed`.
pub(super) fn of(
    series: &Series<'_>,
    has_stopped: bool,
    options: &StatusOptions,
    shown: &mut LoopHealth,
) -> Result<Health> {
    let (now, newest) = (series.now, series.newest());
    let next = series.schedule.next_after(now).map(|next| next.at());
    let missed = series.missed(CatchUp::All, now)?;
    shown.last_run = newest.and_then(|run| {
        Some(LastRun { occurrence_key: run.key(), status: run.status?, at: run.at })
    });
    shown.next_at = next.filter(|_| series.record.status == LoopStatus::Active && !has_stopped);
    shown.missed = missed.as_ref().map_or(0, |due| due.missed);

    let is_late = is_late(series, missed, options)?;
    let status = newest.and_then(|run| run.status);
    let is_running = status == Some(TaskStatus::InProgress);
    let is_slow = |run| is_older(run_time(run, "started_at"), options.stuck_after, now);
    Ok(match series.record.status {
        LoopStatus::Paused => Health::Paused,
        LoopStatus::Cancelled => Health::Cancelled,
        LoopStatus::Active if has_stopped => Health::Stopped,
        LoopStatus::Active if is_running && newest.is_some_and(is_slow) => Health::Stuck,
        LoopStatus::Active if is_running => Health::Running,
        LoopStatus::Active if is_late => Health::Late,
        LoopStatus::Active if status == Some(TaskStatus::Blocked) => Health::Failing,
        LoopStatus::Active if series.schedule.is_timed() && next.is_none() => Health::Ended,
        LoopStatus::Active if newest.is_none() => Health::New,
        LoopStatus::Active => Health::Ok,
    })
}

fn is_late(series: &Series<'_>, missed: Option<DueLoop>, options: &StatusOptions) -> Result<bool> {
    let oldest = missed.as_ref().and_then(|due| due.proposals.first()).map(|it| it.occurrence_at);
    let waiting = [oldest, series.wake()?.map(|it| it.at), series.pending().map(|it| it.at)];
    let has_waited = |since| is_older(since, options.grace, series.now);
    let was_too_late = series.newest().is_some_and(|run| {
        let reason = run.json().get("skip_reason");
        run.status == Some(TaskStatus::Cancelled)
            && reason.is_some_and(|reason| reason.is(Reason::TooLate.as_str()))
            && series.is_current(run.at)
    });
    if was_too_late || waiting.into_iter().flatten().any(has_waited) {
        return Ok(true);
    }

    // `due` counts 200 occurrences at most, and those of a frequent loop may all be within the grace.
    let grace = TimeDelta::from_std(options.grace).ok();
    match grace.and_then(|grace| series.now.checked_sub_signed(grace)) {
        Some(limit) if missed.is_some_and(|due| due.truncated) => {
            let is_unanswered = series.newest().is_none_or(|run| has_waited(run.at));
            Ok(is_unanswered && series.missed(CatchUp::Latest, limit)?.is_some())
        }
        Some(_) | None => Ok(false),
    }
}
