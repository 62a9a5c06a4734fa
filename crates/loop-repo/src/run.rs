//! One run of a loop, from choosing its occurrence to recording its result.

mod report;

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{
    BoundaryPolicy, Code, Error, LoopId, LoopStatus, OccurrenceKey, Result, TaskStatus,
    format_instant,
};
use loop_state::Checker;
use loop_store::Mode;
use serde_json::json;

use crate::Folder;
use crate::attempt::Attempt;
use crate::folder::{Holds, STATE_FILE, StateFile};
use crate::lock::RunLock;
use crate::plan::{Plan, plan};
use crate::read;
use crate::series::Slot;
use crate::settle::Baseline;
use crate::task::Change;
use crate::write::{replace, with_fields};
pub use report::{Reason, RunReport};

/// Which occurrence to run. The default is the one that is due.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// Runs this occurrence, whether or not it is due.
    pub key: Option<OccurrenceKey>,
    /// Retries the newest run, or the run of `key`, if it is blocked or its process has died.
    pub retry: bool,
    /// Cancels a due occurrence that is older than this.
    pub max_late: Option<Duration>,
}

/// The result of [`Folder::start`].
#[derive(Debug)]
#[must_use]
pub enum Start {
    /// There is no command to run, and the report says why.
    Skipped(RunReport),
    /// The run is recorded as `in_progress`. Run the command, and call [`Run::finish`].
    Started(Box<Run>),
}

/// A run in progress, which holds the loop's lock. If it is dropped, the run stays `in_progress`.
///
/// On Unix, every process that is started meanwhile inherits the lock. So the run stays live if this
/// process is killed and its command goes on.
#[derive(Debug)]
pub struct Run {
    loop_id: LoopId,
    slot: Slot,
    boundary_policy: BoundaryPolicy,
    started_at: DateTime<Utc>,
    file: PathBuf,
    text: String,
    state: Option<Baseline>,
    _lock: RunLock,
}

/// How the command of a run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// It exited with this status.
    Exited(i32),
    /// A signal ended it, or the run was told to stop. It may still have exited with a status.
    Interrupted(Option<i32>),
    /// It could not be started.
    NotStarted,
}

impl Folder {
    /// Starts a run if the loop is due. However many processes call this at once, one gets the run.
    ///
    /// # Errors
    /// [`UnknownTaskLoop`](crate::Code::UnknownTaskLoop), [`MissingState`](crate::Code::MissingState),
    /// [`OccurrenceExists`](crate::Code::OccurrenceExists) or
    /// [`NoOccurrence`](crate::Code::NoOccurrence) for a `key`, the error of a damaged file that
    /// may belong to this loop, and [`IoError`](crate::Code::IoError) if the run or the state record
    /// cannot be written.
    pub fn start(self, id: &LoopId, options: &RunOptions, now: DateTime<Utc>) -> Result<Start> {
        let skip = |reason| Ok(Start::Skipped(RunReport::skipped(id, reason)));
        // Most calls have nothing to do, and find that out without a lock or a write.
        if let Plan::Nothing(reason) = self.choose(id, options, now, self.is_live(id)?)? {
            return skip(reason);
        }
        let Some(lock) = self.lock(id)? else { return skip(Reason::Running) };

        // Another process may have finished this run since the folder was read.
        let folder = Self::open(&self.root)?;
        match folder.choose(id, options, now, false)? {
            Plan::Nothing(reason) => skip(reason),
            Plan::TooLate(slot) => folder.cancel(id, slot, now).map(Start::Skipped),
            Plan::Run(slot) => {
                folder.begin(id, slot, now, lock).map(|run| Start::Started(run.into()))
            }
        }
    }

    fn cancel(&self, id: &LoopId, slot: Slot, now: DateTime<Utc>) -> Result<RunReport> {
        let (status, skip_reason) =
            (TaskStatus::Cancelled, Some(Reason::TooLate.as_str().parse()?));
        let change = Change { status, skip_reason, run: None, now };
        self.record(&read::series(&self.whole_view()?, id, true, now)?, &slot, &change)?;
        let report = RunReport::skipped(id, Reason::TooLate);
        Ok(RunReport { occurrence_key: Some(slot.key), status: Some(status), ..report })
    }

    fn begin(&self, id: &LoopId, slot: Slot, now: DateTime<Utc>, lock: RunLock) -> Result<Run> {
        let state = self
            .scan
            .state(id)?
            .map(|state| Baseline::take(&self.root, &state.path))
            .transpose()?;
        let view = self.whole_view()?;
        let series = read::series(&view, id, true, now)?;
        let times =
            json!(Attempt { started_at: now.try_into()?, ended_at: None, exit_status: None });
        let change =
            Change { status: TaskStatus::InProgress, skip_reason: None, run: Some(times), now };
        let (file, text) = self.record(&series, &slot, &change)?;
        let boundary_policy = series.record.boundary_policy;
        Ok(Run {
            loop_id: id.clone(),
            slot,
            boundary_policy,
            started_at: now,
            file,
            text,
            state,
            _lock: lock,
        })
    }
}

impl Folder {
    /// `is_live` says whether another process is running the loop.
    fn choose(
        &self,
        id: &LoopId,
        options: &RunOptions,
        now: DateTime<Utc>,
        is_live: bool,
    ) -> Result<Plan> {
        let (loop_file, view) = (self.require_loop(id)?, self.whole_view()?);
        if view.get_task_loop(id, Mode::Stored)?.task_loop.status != LoopStatus::Active {
            return Ok(Plan::Nothing(Reason::NotActive));
        }
        // A live command may be halfway through writing the state record, so a read error is
        // reported only if no run is live.
        let state = self.scan.state(id);
        if state.as_ref().is_ok_and(|state| state.is_some_and(StateFile::has_stopped)) {
            return Ok(Plan::Nothing(Reason::Stopped));
        }
        if is_live {
            return Ok(Plan::Nothing(Reason::Running));
        }
        let state = state?;

        let series =
            read::series(&view, id, true, now).map_err(|error| error.in_file(loop_file))?;
        for id in std::iter::once(id.clone()).chain(series.source()) {
            self.scan.refuse_damage(&id, Holds::Run).map_err(|error| {
                let message =
                    format!("{}. This may be a run of `{id}`, so nothing was run", error.message());
                error.with_message(message)
            })?;
        }
        let read::WithSource { series, source } =
            read::with_source(&view, series, true).map_err(|error| error.in_file(loop_file))?;
        let choice = plan(&series, source.as_ref(), options)?;
        if state.is_none() && series.recurs() && !matches!(choice, Plan::Nothing(_)) {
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

impl Run {
    /// Gives a command the variables `LOOP_ID`, `LOOP_KEY`, `LOOP_AT`, `LOOP_BOUNDARY_POLICY` and
    /// `LOOP_STATE`. The last is unset for a manual loop that has no state record.
    pub fn set_environment(&self, command: &mut Command) {
        command.env("LOOP_ID", self.loop_id.as_str());
        command.env("LOOP_KEY", self.slot.key.as_str());
        command.env("LOOP_AT", format_instant(self.slot.at));
        command.env("LOOP_BOUNDARY_POLICY", self.boundary_policy.as_str());
        match &self.state {
            Some(state) => command.env("LOOP_STATE", &state.path),
            None => command.env_remove("LOOP_STATE"),
        };
    }

    /// Checks the state record against its version from before the command, records the result, and
    /// releases the lock. If the record has a new error, the earlier version is restored.
    ///
    /// If the checker could not be set up, for example because its audit records are unreadable,
    /// pass that error as `checker`. The check then fails, so the run is blocked and the earlier
    /// version is restored.
    ///
    /// # Errors
    /// [`IoError`](crate::Code::IoError) if the run cannot be written. It then stays `in_progress`.
    pub fn finish(
        self,
        ending: Ending,
        checker: Result<Checker<'_>>,
        now: DateTime<Utc>,
    ) -> Result<RunReport> {
        let verdict =
            self.state.as_ref().map(|state| state.settle(checker, now)).unwrap_or_default();
        let (exit_status, reason) = match ending {
            Ending::Exited(0) => {
                (Some(0), (!verdict.findings.is_empty()).then_some(Reason::StateRejected))
            }
            Ending::Exited(status) => (Some(status), Some(Reason::CommandFailed)),
            Ending::Interrupted(status) => (status, Some(Reason::Interrupted)),
            Ending::NotStarted => (None, Some(Reason::NotStarted)),
        };
        let status = if reason.is_none() { TaskStatus::Done } else { TaskStatus::Blocked };
        let [started_at, ended_at] = [self.started_at.try_into()?, now.try_into()?];
        let times = json!(Attempt { started_at, ended_at: Some(ended_at), exit_status });
        let change = Change { status, skip_reason: None, run: Some(times), now };

        // Our own copy is the base, since the command may have changed or removed the file.
        let text = with_fields(&self.text, change.fields()?)?;
        replace(&self.file, |_| Ok(text.clone().into())).map_err(|error| {
            let message = [error.message().into()].into_iter().chain(verdict.notes.clone());
            error.with_message(message.collect::<Vec<_>>().join("; "))
        })?;
        Ok(RunReport {
            ran: true,
            reason,
            loop_id: self.loop_id,
            occurrence_key: Some(self.slot.key),
            status: Some(status),
            exit_status,
            findings: Some(verdict.findings),
            notes: verdict.notes,
        })
    }
}
