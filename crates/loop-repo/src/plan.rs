//! Step 2 of a run: deciding what to run. This is a pure function of a loop and the time.

use std::time::Duration;

use loop_gate::job::Job;
use loop_schema::{Code, Error, OccurrenceKey, Result, TaskStatus};

use crate::limits::{hold, retry_wait};
use crate::series::{RunRecord, Series, Slot, is_older};
use crate::{Reason, RunOptions};

/// How many attempts `--retry` allows a run in all.
const MAX_ATTEMPTS: u32 = 3;

/// A loop that no process is running, and that is not behind.
pub(crate) struct Facts<'a> {
    pub(crate) series: &'a Series,
    /// The loop that wakes it.
    pub(crate) source: Option<&'a Series>,
    pub(crate) job: Option<&'a Job>,
    pub(crate) has_stopped: bool,
    /// Why it is not safe to run, such as a damaged file that may be one of its runs.
    pub(crate) obstacle: Option<Error>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Plan {
    Nothing(Reason),
    /// What is wrong, and what to type.
    Held(String),
    TooLate(Slot),
    Run(Slot),
}

pub(crate) fn plan(facts: &Facts<'_>, options: &RunOptions) -> Result<Plan> {
    let series = facts.series;
    if let Some(hold) = hold(series, facts.job, facts.has_stopped) {
        return Ok(Plan::Held(hold));
    }
    if !series.is_active() {
        return Ok(Plan::Nothing(Reason::NotActive));
    }
    if facts.has_stopped {
        return Ok(Plan::Nothing(Reason::Stopped));
    }
    if let Some(obstacle) = &facts.obstacle {
        return Err(obstacle.clone());
    }
    match &options.key {
        Some(key) => named(series, key, options.retry),
        None if options.extra => series.extra_slot().map(Plan::Run),
        None => Ok(due(facts, options).unwrap_or_else(|| retry(facts, options))),
    }
}

fn named(series: &Series, key: &OccurrenceKey, retry: bool) -> Result<Plan> {
    let slot = series.slot(key)?;
    match slot.status {
        Some(_) if retry && can_retry(slot.status) => Ok(Plan::Run(slot)),
        _ if series.is_spent(&slot.key) => Err(has_run_here(key)),
        None | Some(TaskStatus::Pending) => Ok(Plan::Run(slot)),
        Some(status) => {
            let hint = if can_retry(slot.status) { "; pass --retry to run it again" } else { "" };
            let message =
                format!("the occurrence `{key}` has a run already, which is {status}{hint}");
            Err(Error::new(Code::OccurrenceExists, "occurrence_key", message))
        }
    }
}

fn due(facts: &Facts<'_>, options: &RunOptions) -> Option<Plan> {
    let series = facts.series;
    // A person asked for a pending run, so it is never too late.
    if let Some(slot) = series.pending() {
        return Some(Plan::Run(slot));
    }
    let latest = series.missed().next().map(|latest| series.new_slot(&latest));
    let slot = latest.or_else(|| series.wakes(facts.source?).next())?;
    if options.max_late.is_some_and(|age| is_older(slot.at, age, series.now)) {
        return Some(Plan::TooLate(slot));
    }
    Some(Plan::Run(slot))
}

/// `--retry` repeats the newest run at once. A job's retries wait, and pass over extra runs.
fn retry(facts: &Facts<'_>, options: &RunOptions) -> Plan {
    let series = facts.series;
    let mut newest = series.newest().filter(|run| options.retry || !run.is_extra());
    let failed =
        newest.find(|run| can_retry(run.status)).and_then(|run| Some((run, Slot::of(run)?)));
    let Some((run, slot)) = failed.filter(|(_, slot)| !series.is_spent(&slot.key)) else {
        return Plan::Nothing(Reason::NotDue);
    };
    let has_waited =
        |wait: Duration| (series.now - run.ended_at()).to_std().is_ok_and(|it| it >= wait);
    match facts.job {
        _ if options.retry && attempts(run) < MAX_ATTEMPTS => Plan::Run(slot),
        _ if options.retry => Plan::Nothing(Reason::NoAttemptsLeft),
        Some(job) if retry_wait(series, run, job).is_some_and(has_waited) => Plan::Run(slot),
        Some(_) | None => Plan::Nothing(Reason::NotDue),
    }
}

fn attempts(run: &RunRecord) -> u32 {
    run.attempts.as_ref().map_or(0, |attempts| attempts.last.attempt)
}

/// No process here is running the loop, so a run that is in progress was started by something else.
fn can_retry(status: Option<TaskStatus>) -> bool {
    matches!(status, Some(TaskStatus::Blocked | TaskStatus::InProgress))
}

pub(crate) fn has_run_here(key: &OccurrenceKey) -> Error {
    let message = format!(
        "the occurrence `{key}` has run in this clone, although its record is gone; use --extra, or mark it `pending` to run it again"
    );
    Error::new(Code::OccurrenceExists, "occurrence_key", message)
}

#[cfg(test)]
mod tests;
