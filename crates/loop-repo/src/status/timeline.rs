//! What `status` shows of a loop's past and future.

use loop_schema::TaskStatus;
use loop_store::{MAX_MISSED, Outcome};

use super::{LastRun, LoopHealth, RecentRun};
use crate::series::{RunRecord, Series};

impl LoopHealth {
    /// Fills in `last_run`, `next_at`, `missed`, and this many of `recent`.
    pub(super) fn add_timeline(&mut self, series: &Series, has_stopped: bool, recent: usize) {
        self.last_run = series.past().next().and_then(|run| {
            Some(LastRun {
                occurrence_key: run.key.clone(),
                status: run.status?,
                at: series.schedule.local_time(run.at),
                reason: run.reason(),
                attempt: run.attempts.as_ref().map(|attempts| attempts.last.attempt),
            })
        });
        // After a change of schedule, an occurrence's key may have had its run at another time.
        let mut coming = series.schedule.after(series.now);
        let next = coming.find(|next| series.run_of(next).is_none_or(|run| run.at == next.at()));
        self.next_at = next.filter(|_| series.is_active() && !has_stopped).map(|next| next.local());
        self.missed = series.missed().take(MAX_MISSED).count();
        self.recent = recent_runs(series, has_stopped, recent);
    }
}

fn recent_runs(series: &Series, has_stopped: bool, count: usize) -> Vec<RecentRun> {
    let runs = series.past().take(count).map(|run| RecentRun {
        at: series.schedule.local_time(run.at),
        outcome: outcome(series, run),
        status: run.status,
        reason: run.reason(),
    });
    // A loop misses nothing once it is paused or has stopped.
    let last = match series.past().next() {
        _ if !series.is_active() => series.record.updated.instant().min(series.now),
        Some(newest) if has_stopped => newest.at,
        Some(_) | None => series.now,
    };
    let past = series.schedule.range(series.first_due()..=last).rev().take(count);
    let missed = past.filter(|it| series.run_of(it).is_none() && !series.is_spent(&it.key()));
    let missed = missed.map(|it| RecentRun {
        at: it.local(),
        outcome: Outcome::Missed,
        status: None,
        reason: None,
    });

    let mut all: Vec<_> = runs.chain(missed).collect();
    all.reverse();
    all.sort_by_key(|run| run.at);
    all.split_off(all.len().saturating_sub(count))
}

fn outcome(series: &Series, run: &RunRecord) -> Outcome {
    match run.status {
        Some(TaskStatus::Done) => Outcome::Done,
        Some(TaskStatus::Cancelled) => Outcome::Cancelled,
        _ if run.due_at.is_some_and(|due| due < series.now) => Outcome::Overdue,
        _ => Outcome::Open,
    }
}
