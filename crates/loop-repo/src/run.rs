//! One attempt, from choosing its occurrence to recording its result.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use loop_files::real_path;
use loop_gate::job::{Job, TimeLimit};
use loop_schema::chrono::{DateTime, TimeDelta, Utc};
use loop_schema::{
    Code, Error, LoopId, OccurrenceKey, Result, TaskStatus, Timestamp, format_instant,
};
use loop_state::{Checker, Policy};

use crate::attempt::Attempts;
use crate::clock::real_now;
use crate::decide::Decision;
use crate::execute::{Process, inherit_lock};
use crate::folder::Scene;
use crate::journal::{Accepted, Lock, RUN_VARIABLE, Role, SavedPolicy, Unsettled};
use crate::limits::next_counts;
use crate::series::{RunId, Series, Slot};
use crate::settle::{Attempt, Outcome, Settled};
use crate::task::Change;
use crate::write::{LOCK_TIMEOUT, create, replace};
use crate::{Ending, Folder, Reason, RunReport, git};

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

/// An attempt in progress, which holds the loop's lock. If it is dropped, or this process dies, the
/// next run of the loop records it as killed.
#[derive(Debug)]
pub struct Run {
    folder: Folder,
    /// The loop as it was before this attempt.
    pub(crate) series: Series,
    slot: Slot,
    /// The attempt's number within its run.
    pub(crate) number: u32,
    pub(crate) unsettled: Unsettled,
    accepted: Accepted,
    saved_policy: SavedPolicy,
    pub(crate) policy: Policy,
    pub(crate) notes: Vec<String>,
    /// The lock of this process, and the one that the commands inherit.
    locks: [Lock; 2],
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
        let scene = self.scene();
        if let Decision::Skip(reason, note) = scene.decide(id, job, options, now)? {
            return skip(reason, note);
        }
        // This fails now if the state record could not be restored later. It comes before the journal
        // is created, so that a user who cannot run the loop does not become the journal's owner.
        if let Some(state) = scene.listing.state_path(id) {
            loop_files::rewrite(&state, LOCK_TIMEOUT, Ok)?;
        }
        drop(reading);

        // Another process may have started this run meanwhile.
        let _lock = self.journal.lock()?;
        self.journal.require_own().and_then(|()| self.journal.claim())?;
        let scene = self.scene();
        match scene.decide(id, job, options, now)? {
            Decision::Skip(reason, note) => skip(reason, note),
            Decision::Cancel(series, slot) => self.cancel(&series, slot, now).map(Start::Skipped),
            Decision::Run(series, slot) => {
                Ok(Start::Started(self.begin(&scene, series, slot, options)?.into()))
            }
        }
    }

    fn cancel(&self, series: &Series, slot: Slot, now: DateTime<Utc>) -> Result<RunReport> {
        let (status, skip_reason) =
            (TaskStatus::Cancelled, Some(Reason::TooLate.as_str().parse()?));
        let (file, text) = Change { status, skip_reason, attempts: None, now }
            .applied(&self.root, series, &slot)?;
        create(&file, &text, Code::OccurrenceExists)?;
        let notes = self.scene().accept_all(series.id(), now)?;
        let report = RunReport::skipped(series.id(), Reason::TooLate);
        Ok(RunReport { occurrence_key: Some(slot.key), status: Some(status), notes, ..report })
    }

    /// Writes all that the gate will need, and then records the run as in progress.
    fn begin(
        &self,
        scene: &Scene<'_>,
        series: Series,
        slot: Slot,
        options: &RunOptions,
    ) -> Result<Run> {
        let (id, now) = (&series.id().clone(), series.now);
        let (saved_policy, warnings) = SavedPolicy::read(&options.policies)?;
        let mut notes: Vec<_> = warnings.iter().map(ToString::to_string).collect();
        let has_state = scene.listing.state_path(id).is_some();
        let locks = self.journal.lock_loop(id)?;
        notes.extend(scene.accept_all(id, now)?);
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
            file: scene.relative(&file),
            task,
            scratch: real_path(scratch.path()),
            audit: options.audit.as_deref().map(real_path),
            head: git::head(&self.root),
            deadline: deadline(options.timeout.unwrap_or_default().0),
            process: None,
        };
        let (accepted, policy) =
            (self.journal.accepted(id)?.unwrap_or_default(), saved_policy.compile()?);
        if accepted.file(&Role::Loop).is_none()
            || accepted.file(&Role::State).is_some() != has_state
        {
            let message = "the loop's files changed while the run was starting; try again";
            return Err(Error::new(Code::IoError, "read", message).in_file(scene.listing.home(id)));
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

impl Run {
    /// Gives a command the variables `LOOP_ID`, `LOOP_KEY`, `LOOP_AT`, `LOOP_BOUNDARY_POLICY`,
    /// `LOOP_RUN_DIR` and `LOOP_STATE`. The last is unset for a manual loop with no state record.
    ///
    /// On Unix the command also inherits the loop's lock. So the run stays live if this process is
    /// killed and the command goes on.
    pub fn set_environment(&self, command: &mut Command) {
        command.env("LOOP_ID", self.series.id().as_str());
        command.env("LOOP_KEY", self.slot.key.as_str());
        command.env("LOOP_AT", format_instant(self.slot.at));
        command.env("LOOP_BOUNDARY_POLICY", self.series.record.boundary_policy.as_str());
        command.env(RUN_VARIABLE, &self.unsettled.scratch);
        match self.state_path() {
            Some(path) => command.env("LOOP_STATE", path),
            None => command.env_remove("LOOP_STATE"),
        };
        // This fails only if we have no descriptors left, and then the command cannot start either.
        let _ = inherit_lock(command, &self.locks[1].0);
    }

    /// Checks the state record against its version from before the command, records the result, and
    /// releases the lock. If the record has a new error, the earlier version is restored, with the
    /// edits that [`edit_state`](crate::edit_state) made meanwhile.
    ///
    /// If the options named policies, they take the place of the checker's own. If the checker could
    /// not be set up, pass that error as `checker`. The check then fails.
    ///
    /// # Errors
    /// [`Code::IoError`] if a record cannot be written. [`Folder::restore`] then finishes the run.
    pub fn finish(
        self,
        ending: Ending,
        checker: Result<Checker<'_>>,
        now: DateTime<Utc>,
    ) -> Result<RunReport> {
        self.settle(ending.into(), checker, now).map(|settled| settled.report)
    }

    pub(crate) fn settle(
        self,
        outcome: Outcome,
        checker: Result<Checker<'_>>,
        now: DateTime<Utc>,
    ) -> Result<Settled> {
        let (id, journal) = (self.series.id(), &self.folder.journal);
        // Whatever the command has done to the journal, the records must still be settled.
        let _lock = journal.lock().ok();
        let _ = journal.save_policy(id, &self.saved_policy);
        let accepted = journal.accepted(id).ok().flatten();
        let has_policy = self.saved_policy != SavedPolicy::default();
        let mut settled = self.folder.settle(&Attempt {
            id,
            unsettled: &self.unsettled,
            accepted: accepted.as_ref().unwrap_or(&self.accepted),
            policy: &self.policy,
            checker: checker
                .map(|checker| if has_policy { checker.policy(&self.policy) } else { checker }),
            outcome,
            now,
        })?;
        settled.report.notes.splice(..0, self.notes);
        drop(self.locks);
        Ok(settled)
    }

    /// The state record's absolute path, since a command may change its directory.
    pub(crate) fn state_path(&self) -> Option<PathBuf> {
        self.accepted.file(&Role::State).map(|kept| real_path(&self.folder.root.join(&kept.path)))
    }

    /// Records the command that is about to start, or has started, for whoever finds us killed.
    pub(crate) fn note_command(
        &self,
        limit: Option<Duration>,
        process: Option<Process>,
    ) -> Result<()> {
        let unsettled = Unsettled { deadline: deadline(limit), process, ..self.unsettled.clone() };
        self.folder.journal.save_unsettled(self.series.id(), &unsettled)
    }
}

fn deadline(limit: Option<Duration>) -> Option<Timestamp> {
    real_now().checked_add_signed(TimeDelta::from_std(limit?).ok()?)?.try_into().ok()
}
