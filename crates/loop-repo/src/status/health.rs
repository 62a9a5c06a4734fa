//! The health of a loop whose records are valid.

use loop_schema::chrono::TimeDelta;
use loop_schema::{LoopStatus, TaskStatus};
use loop_store::MAX_MISSED;

use super::{Health, LastRun, LoopHealth, StatusOptions};
use crate::series::{RunRecord, Series, is_older};

/// The first health that applies. It also fills in `last_run`, `next_at` and `missed`.
pub(super) fn of(
    series: &Series,
    source: Option<&Series>,
    has_stopped: bool,
    options: &StatusOptions,
    shown: &mut LoopHealth,
) -> Health {
    let (now, newest) = (series.now, series.past().next());
    let next = series.schedule.next_after(now).map(|next| next.at());
    shown.last_run = newest.and_then(|run| {
        Some(LastRun { occurrence_key: run.key.clone(), status: run.status?, at: run.at })
    });
    shown.next_at = next.filter(|_| series.record.status == LoopStatus::Active && !has_stopped);
    shown.missed = series.missed().take(MAX_MISSED).count();

    let is_late = is_late(series, source, options);
    let status = newest.and_then(|run| run.status);
    let is_running = status == Some(TaskStatus::InProgress);
    let is_slow = |run: &RunRecord| is_older(run.started_at(), options.stuck_after, now);
    match series.record.status {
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
    }
}

fn is_late(series: &Series, source: Option<&Series>, options: &StatusOptions) -> bool {
    let has_waited = |since| is_older(since, options.grace, series.now);
    let mut waiting =
        source.and_then(|source| series.wake(source)).into_iter().chain(series.pending());
    let was_too_late =
        series.past().next().is_some_and(|run| run.was_too_late && series.is_current(run.at));
    let grace = TimeDelta::from_std(options.grace).ok();
    let limit = grace.and_then(|grace| series.now.checked_sub_signed(grace));
    was_too_late
        || waiting.any(|slot| has_waited(slot.at))
        || limit.is_some_and(|limit| series.has_missed_before(limit))
}
