//! The limits that hold a loop until a person resumes it, and a job's retries. All of them are
//! worked out from the records alone.

use std::num::NonZeroU32;
use std::time::Duration;

use loop_gate::job::Job;
use loop_schema::{OccurrenceKey, TaskStatus};

use crate::attempt::Counts;
use crate::series::{RunRecord, Series};

const MAX_FAILURES: u32 = 5;
const RETRY_AFTER: Duration = Duration::from_secs(600);

/// Why a loop waits for `loops resume`, if it does.
pub(crate) fn hold(series: &Series, job: Option<&Job>, has_stopped: bool) -> Option<String> {
    let (id, last) = (series.id(), series.last_attempted()?);
    let attempts = last.attempts.as_ref().filter(|attempts| !attempts.counts.resumed)?;
    if attempts.disputes_definition() {
        return Some(format!(
            "its loop.json or job.yaml changed during a run; review the change, and then type `loops resume {id}`"
        ));
    }
    let job = job.filter(|_| series.is_active() && !has_stopped)?;
    let (failures, made) = (failures(last), attempts.counts.attempts);
    if last.is(TaskStatus::Blocked)
        && failures >= job.max_failures.map_or(MAX_FAILURES, NonZeroU32::get).into()
    {
        return Some(format!(
            "its blocked runs in a row ({failures}) have reached `max_failures`; see `loops logs {id}`, fix the cause, and type `loops resume {id}`"
        ));
    }
    job.max_attempts.filter(|limit| made >= limit.get().into()).map(|limit| {
        format!("it has used up `max_attempts` ({limit}); type `loops resume {id}` to allow as many again")
    })
}

/// The counts of the attempt that is about to start for this key.
pub(crate) fn next_counts(series: &Series, key: &OccurrenceKey) -> Counts {
    let last = series.last_attempted();
    let before = last.map(RunRecord::counts).unwrap_or_default();
    let (attempts, failures_before) = match last.filter(|_| !before.resumed) {
        None => (0, 0),
        Some(run) if run.key.as_ref() == Some(key) => (before.attempts, before.failures_before),
        Some(run) => (before.attempts, failures(run)),
    };
    let [serial, attempts] = [before.serial, attempts].map(|count| count.saturating_add(1));
    Counts { serial, attempts, failures_before, resumed: false }
}

/// How long after a run's last attempt its job tries it again. `None` if it does not.
pub(crate) fn retry_wait(series: &Series, run: &RunRecord, job: &Job) -> Option<Duration> {
    let last = &run.attempts.as_ref()?.last;
    let is_retried = run.is(TaskStatus::Blocked)
        && last.reason.is_some()
        && last.attempt <= job.retries.unwrap_or(0)
        && !run.is_extra()
        && series.is_current(run.at);
    let first = job.retry_after.map_or(RETRY_AFTER, |wait| wait.0);
    is_retried.then(|| first.saturating_mul(2_u32.saturating_pow(last.attempt.saturating_sub(1))))
}

/// The blocked runs in a row that end with this one. A run that never ended counts as blocked.
fn failures(run: &RunRecord) -> u64 {
    let has_failed = run.is(TaskStatus::Blocked) || run.is(TaskStatus::InProgress);
    if has_failed { run.counts().failures_before.saturating_add(1) } else { 0 }
}
