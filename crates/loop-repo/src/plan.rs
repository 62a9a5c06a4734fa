//! Step 2 of a run: deciding what to run. This is a pure function of a loop and the time.

use loop_schema::{Code, Error, OccurrenceKey, Result, TaskStatus};

use crate::series::{Series, Slot, is_older};
use crate::{Reason, RunOptions};

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Plan {
    Nothing(Reason),
    TooLate(Slot),
    Run(Slot),
}

/// What to run of a loop that may run. `source` is the loop that wakes it.
pub(crate) fn plan(series: &Series, source: Option<&Series>, options: &RunOptions) -> Result<Plan> {
    match &options.key {
        Some(key) => named(series, key, options.retry),
        None => due(series, source, options),
    }
}

fn named(series: &Series, key: &OccurrenceKey, retry: bool) -> Result<Plan> {
    let slot = series.slot(key)?;
    match slot.status {
        None | Some(TaskStatus::Pending) => Ok(Plan::Run(slot)),
        Some(_) if retry && can_retry(&slot) => Ok(Plan::Run(slot)),
        Some(status) => {
            let hint = if can_retry(&slot) { "; pass --retry to run it again" } else { "" };
            let message =
                format!("the occurrence `{key}` has a run already, which is {status}{hint}");
            Err(Error::new(Code::OccurrenceExists, "occurrence_key", message))
        }
    }
}

fn due(series: &Series, source: Option<&Series>, options: &RunOptions) -> Result<Plan> {
    let latest = series.missed().next().map(|latest| series.new_slot(&latest));
    let due = series.pending().or(latest).or_else(|| series.wake(source?));
    let failed =
        series.past().next().and_then(Slot::of).filter(|slot| options.retry && can_retry(slot));
    let is_too_late =
        |slot: &Slot| options.max_late.is_some_and(|age| is_older(slot.at, age, series.now));
    Ok(match (due, failed) {
        (Some(slot), _) if is_too_late(&slot) => Plan::TooLate(slot),
        (Some(slot), _) | (None, Some(slot)) => Plan::Run(slot),
        (None, None) => Plan::Nothing(Reason::NotDue),
    })
}

/// No process is running the loop, so a run that is still in progress has died.
fn can_retry(slot: &Slot) -> bool {
    matches!(slot.status, Some(TaskStatus::Blocked | TaskStatus::InProgress))
}
