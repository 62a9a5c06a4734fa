//! Starting an attempt: choosing its occurrence, and recording all that its gate will need.

use std::path::PathBuf;
use std::time::Duration;

use loop_files::real_path;
use loop_gate::job::{Job, TimeLimit};
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, Error, LoopId, OccurrenceKey, Result, TaskStatus};

use super::{Run, deadline};
use crate::attempt::Attempts;
use crate::decide::Decision;
use crate::folder::Snapshot;
use crate::journal::{Role, SavedPolicy, Unsettled};
use crate::limits::next_counts;
use crate::series::{RunId, Series, Slot};
use crate::settle::Settled;
use crate::task::Change;
use crate::write::{LOCK_TIMEOUT, create, replace};
use crate::{Folder, Reason, RunReport, git};

/// Which occurrence to run, and on what terms. The default runs the one that is due. What is not
/// set here comes from the loop's job, if it has one.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// Runs this occurrence, whether or not it is due.
    pub key: Option<OccurrenceKey>,
    /// Retries the newest run if it is blocked, for up to three attempts in all. With `key`, it
    /// retries that run, however many attempts it has had.
    pub retry: bool,
    /// Runs the loop now, under a key of its own, which uses up no occurrence.
    pub extra: bool,
    /// Cancels a due occurrence that is older than this.
    pub max_late: Option<Duration>,
    /// The limit for each command. The default is six hours.
    pub timeout: Option<TimeLimit>,
    /// The files of the policies whose content the state record and the log must not hold.
    pub policies: Vec<PathBuf>,
    /// A file or a directory of audit records, in which evidence must be found.
    pub audit: Option<PathBuf>,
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

impl Folder {
    /// Starts a run if the loop is due. However many processes call this at once, one gets the run.
    /// If an earlier attempt of the loop was killed, that is settled first.
    ///
    /// Use this to do the work yourself. A [`Runner`](crate::Runner) runs a command or a job for
    /// you, with a time limit and a log.
    ///
    /// # Errors
    /// [`Code::UnknownTaskLoop`], [`Code::MissingState`], [`Code::InvalidJob`] and
    /// [`Code::OtherWorktree`]; [`Code::OccurrenceExists`] or [`Code::NoOccurrence`] for a `key`;
    /// the error of a damaged file that may belong to this loop; and [`Code::IoError`] or
    /// [`Code::DamagedJournal`] if the run, the state record or the journal cannot be used.
    pub fn start(&self, id: &LoopId, options: &RunOptions, now: DateTime<Utc>) -> Result<Start> {
        self.journal.require_own()?;
        let recovered = self.recover(id, now)?;
        let job = self.read_job(id)?;
        let mut start =
            self.start_job(id, job.as_ref(), &self.overriding(id, job.as_ref(), options), now)?;
        let notes = match &mut start {
            Start::Skipped(report) => &mut report.notes,
            Start::Started(run) => &mut run.notes,
        };
        notes.splice(..0, recovered.iter().flat_map(Settled::recovery_notes));
        Ok(start)
    }

    /// `options` have been combined with the job.
    pub(crate) fn start_job(
        &self,
        id: &LoopId,
        job: Option<&Job>,
        options: &RunOptions,
        now: DateTime<Utc>,
    ) -> Result<Start> {
        let skip = |reason, note| Ok(Start::Skipped(RunReport::noting(id, reason, note)));
        // Most calls have nothing to do, and find that out without writing anything.
        let reading = self.journal.lock_for_reading()?;
        let snapshot = self.snapshot();
        if let Decision::Skip(reason, note) = snapshot.decide(id, job, options, now)? {
            return skip(reason, note);
        }
        // This fails now if the state record could not be restored later. It comes before the journal
        // is created, so that a user who cannot run the loop does not become the journal's owner.
        if let Some(state) = snapshot.listing.state_path(id) {
            loop_files::rewrite(&state, LOCK_TIMEOUT, Ok)?;
        }
        drop(reading);

        // Another process may have started this run meanwhile.
        let _lock = self.journal.lock()?;
        self.journal.require_own().and_then(|()| self.journal.claim())?;
        let snapshot = self.snapshot();
        match snapshot.decide(id, job, options, now)? {
            Decision::Skip(reason, note) => skip(reason, note),
            Decision::Cancel(series, slot) => self.cancel(&series, slot, now).map(Start::Skipped),
            Decision::Run(series, slot) => {
                Ok(Start::Started(self.begin(&snapshot, series, slot, options)?.into()))
            }
        }
    }

    fn cancel(&self, series: &Series, slot: Slot, now: DateTime<Utc>) -> Result<RunReport> {
        let (status, skip_reason) =
            (TaskStatus::Cancelled, Some(Reason::TooLate.as_str().parse()?));
        let (file, text) = Change { status, skip_reason, attempts: None, now }
            .applied(&self.root, series, &slot)?;
        create(&file, &text, Code::OccurrenceExists)?;
        let notes = self.snapshot().accept_all(series.id(), now)?;
        let report = RunReport::skipped(series.id(), Reason::TooLate);
        Ok(RunReport { occurrence_key: Some(slot.key), status: Some(status), notes, ..report })
    }

    /// Writes all that the gate will need, and then records the run as in progress.
    fn begin(
        &self,
        snapshot: &Snapshot<'_>,
        series: Series,
        slot: Slot,
        options: &RunOptions,
    ) -> Result<Run> {
        let (id, now) = (&series.id().clone(), series.now);
        let (saved_policy, warnings) = SavedPolicy::read(&options.policies)?;
        let mut notes: Vec<_> = warnings.iter().map(ToString::to_string).collect();
        let has_state = snapshot.listing.state_path(id).is_some();
        let locks = self.journal.lock_loop(id)?;
        notes.extend(snapshot.accept_all(id, now)?);
        self.journal.save_policy(id, &saved_policy)?;

        let before = series.run(&slot.key).and_then(|run| run.attempts.as_deref());
        let attempts = Attempts::begin(before, next_counts(&series, &slot.key), now.try_into()?);
        let change = Change {
            status: TaskStatus::InProgress,
            skip_reason: None,
            attempts: Some(&attempts),
            now,
        };
        let (file, task) = change.applied(&self.root, &series, &slot)?;
        let scratch = crate::journal::scratch_directory()?;
        let unsettled = Unsettled {
            run: RunId { key: slot.key.clone(), at: slot.at.try_into()? },
            file: snapshot.relative(&file),
            task,
            scratch: real_path(scratch.path()),
            audit: options.audit.as_deref().map(real_path),
            checkout: git::Checkout::of(&self.root),
            deadline: deadline(options.timeout.unwrap_or_default().0),
            process: None,
        };
        let (accepted, policy) =
            (self.journal.accepted(id)?.unwrap_or_default(), saved_policy.compile()?);
        if accepted.file(&Role::Loop).is_none()
            || accepted.file(&Role::State).is_some() != has_state
        {
            let message = "the loop's files changed while the run was starting; try again";
            return Err(
                Error::new(Code::IoError, "read", message).in_file(snapshot.listing.home(id))
            );
        }
        self.journal.save_unsettled(id, &unsettled)?;
        let recorded = match slot.status {
            None => create(&file, &unsettled.task, Code::OccurrenceExists),
            Some(_) => replace(&file, |_| Ok(unsettled.task.clone().into())),
        };
        if let Err(error) = recorded {
            return self.journal.remove_unsettled(id).and(Err(error));
        }
        let _ = scratch.keep();
        self.journal.add_started(id, &slot.key)?;
        let (folder, number) = (self.clone(), attempts.last.attempt);
        Ok(Run {
            folder,
            series,
            slot,
            number,
            unsettled,
            accepted,
            saved_policy,
            policy,
            notes,
            locks,
        })
    }
}
