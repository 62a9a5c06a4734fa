//! Deciding what to run. Nothing here writes.

use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, Error, LoopId, LoopStatus, OccurrenceKey, Result, TaskStatus};
use loop_store::{CatchUp, Mode};

use super::{Reason, RunOptions};
use crate::Folder;
use crate::folder::{Holds, STATE_FILE, StateFile};
use crate::series::{Series, Slot, is_older};

pub(super) enum Choice {
    Nothing(Reason),
    TooLate(Slot),
    Run(Slot),
}

impl Folder {
    /// `is_live` says whether another process is running the loop.
    pub(super) fn choose(
        &self,
        id: &LoopId,
        options: &RunOptions,
        now: DateTime<Utc>,
        is_live: bool,
    ) -> Result<Choice> {
        let (loop_file, view) = (self.require_loop(id)?, self.whole_view()?);
        if view.get_task_loop(id, Mode::Stored)?.task_loop.status != LoopStatus::Active {
            return Ok(Choice::Nothing(Reason::NotActive));
        }
        // A live command may be halfway through writing the state record, so a read error is
        // reported only if no run is live.
        let state = self.scan.state(id);
        if state.as_ref().is_ok_and(|state| state.is_some_and(StateFile::has_stopped)) {
            return Ok(Choice::Nothing(Reason::Stopped));
        }
        if is_live {
            return Ok(Choice::Nothing(Reason::Running));
        }
        let state = state?;

        let series = Series::new(&view, id, now).map_err(|error| error.in_file(loop_file))?;
        for id in std::iter::once(id.clone()).chain(series.source()) {
            self.scan.refuse_damage(&id, Holds::Run).map_err(|error| {
                let message =
                    format!("{}. This may be a run of `{id}`, so nothing was run", error.message());
                error.with_message(message)
            })?;
        }
        let choice = match &options.key {
            Some(key) => named(&series, key, options.retry)?,
            None => due(&series, options).map_err(|error| error.in_file(loop_file))?,
        };
        if state.is_none() && series.recurs() && !matches!(choice, Choice::Nothing(_)) {
            return Err(self.missing_state(id));
        }
        Ok(choice)
    }

    pub(crate) fn missing_state(&self, id: &LoopId) -> Error {
        // `import --out` makes no directory for a loop, so the file then goes at the top.
        let home = self.home(id);
        let path = if home.is_dir() { home.join(STATE_FILE) } else { home.with_extension("yaml") };
        let quoted = path.to_string_lossy().replace('\'', r"'\''");
        let advice = match path.metadata() {
            // The command would overwrite this file.
            Ok(file) if file.len() > 0 => format!("correct the `loop_id` in '{quoted}'"),
            _ => format!(
                "create one with `loops state new {id} --goal GOAL --next ACTION > '{quoted}'`"
            ),
        };
        let message = format!("rule 1: `{id}` recurs, and has no state record; {advice}");
        Error::new(Code::MissingState, "state", message)
    }
}

fn named(series: &Series<'_>, key: &OccurrenceKey, retry: bool) -> Result<Choice> {
    let slot = series.slot(key)?;
    match slot.status {
        None | Some(TaskStatus::Pending) => Ok(Choice::Run(slot)),
        Some(_) if retry && can_retry(&slot) => Ok(Choice::Run(slot)),
        Some(status) => {
            let hint = if can_retry(&slot) { "; pass --retry to run it again" } else { "" };
            let message =
                format!("the occurrence `{key}` has a run already, which is {status}{hint}");
            Err(Error::new(Code::OccurrenceExists, "occurrence_key", message))
        }
    }
}

fn due(series: &Series<'_>, options: &RunOptions) -> Result<Choice> {
    let latest =
        series.missed(CatchUp::Latest, series.now)?.and_then(|mut due| due.proposals.pop());
    let latest =
        latest.map(|it| Slot { key: it.occurrence_key, at: it.occurrence_at, status: None });
    let due = series.pending().or(latest).or(series.wake()?);
    let failed = series.newest().and_then(Slot::of).filter(|slot| options.retry && can_retry(slot));
    let is_too_late =
        |slot: &Slot| options.max_late.is_some_and(|age| is_older(slot.at, age, series.now));
    Ok(match (due, failed) {
        (Some(slot), _) if is_too_late(&slot) => Choice::TooLate(slot),
        (Some(slot), _) | (None, Some(slot)) => Choice::Run(slot),
        (None, None) => Choice::Nothing(Reason::NotDue),
    })
}

/// No process is running the loop, so a run that is still in progress has died.
fn can_retry(slot: &Slot) -> bool {
    matches!(slot.status, Some(TaskStatus::Blocked | TaskStatus::InProgress))
}
