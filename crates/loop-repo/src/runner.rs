//! Running a loop's command or its job, from start to finish.

mod all;
mod commands;
mod notify;

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;

use loop_gate::job::Job;
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, Error, LoopId, Result};

use crate::clock::real_now;
use crate::decide::Decision;
use crate::journal::Role;
use crate::restore::{audit_index, checker};
use crate::settle::Settled;
use crate::{Folder, Reason, RestoreOptions, Restored, RunOptions, RunReport, Start, StopSignals};
pub use all::News;

/// Runs loops, with time limits, logs and the gate. This is `loops run` as a library.
///
/// The commands' output goes to this process's own. The crate's README has an example.
#[derive(Clone)]
#[non_exhaustive]
pub struct Runner<'a> {
    /// Which occurrence to run, and the values that override a job's.
    pub options: RunOptions,
    /// A program and its arguments, in place of the job's `command`. With this, a loop needs no job.
    /// If this process has a terminal, the program gets it, and is not logged.
    pub command: Vec<OsString>,
    /// A time to use in place of the clock. The commands get it as `LOOPS_NOW`. Time limits still
    /// run in real time.
    pub now: Option<DateTime<Utc>>,
    /// Whether to run a job whose file belongs to another user than this one or root.
    pub trusts_other_users: bool,
    /// A directory to add to the `PATH` of a job's commands, so that they find `loops`.
    pub extra_path: Option<PathBuf>,
    /// Sends the commands' stdout to this process's stderr.
    pub keeps_stdout_clear: bool,
    /// The signals that end a command early.
    pub signals: StopSignals,
    /// Receives remarks that belong to no report, such as that a killed run was recovered.
    pub note: &'a dyn Fn(&str),
    folder: &'a Folder,
}

/// All that a loop's job says. It is read once, before anything runs.
struct Work {
    id: LoopId,
    job: Option<Job>,
    prompt: Option<String>,
    /// The caller's options, combined with the job.
    options: RunOptions,
}

impl<'a> Runner<'a> {
    /// A runner that runs what is due, as each loop's job says.
    pub fn new(folder: &'a Folder) -> Self {
        Self {
            options: RunOptions::default(),
            command: Vec::new(),
            now: None,
            trusts_other_users: false,
            extra_path: None,
            keeps_stdout_clear: false,
            signals: StopSignals::default(),
            note: &|_| {},
            folder,
        }
    }

    /// Runs one loop, if it is due.
    ///
    /// # Errors
    /// Those of [`Folder::start`] and [`Run::finish`](crate::Run::finish). Also
    /// [`Code::UntrustedJob`], and [`Code::Usage`] if there is neither a command nor a job.
    pub fn run(&self, id: &LoopId) -> Result<RunReport> {
        self.folder.journal.require_own()?;
        self.recover(id)?;
        // A live command may be halfway through changing the job.
        if self.folder.journal.unsettled_ids().contains(id) {
            return Ok(RunReport::skipped(id, Reason::Running));
        }
        let work = self.read_work(id)?;
        if work.job.is_none() && self.command.is_empty() {
            return self.without_job(&work);
        }
        let (mut report, hold) = self.perform(&work)?;
        report.notes.extend(hold.map(|why| format!("`{id}` is now held: {why}")));
        Ok(report)
    }

    /// Like [`Folder::restore`], and runs the job's `notify` for each attempt that it settles.
    ///
    /// # Errors
    /// Those of [`Folder::restore`].
    pub fn restore(&self, options: &RestoreOptions) -> Result<Restored> {
        self.folder.restore_with(options, self.now(), &|settled| self.follow_up_dead(settled))
    }

    fn now(&self) -> DateTime<Utc> {
        self.now.unwrap_or_else(real_now)
    }

    fn read_work(&self, id: &LoopId) -> Result<Work> {
        if !self.trusts_other_users {
            self.folder.require_trusted_job(id)?;
        }
        let job = self.folder.read_job(id)?;
        let prompt = job.as_ref().map_or(Ok(None), |job| self.folder.read_prompt(id, job))?;
        let options = self.folder.overriding(id, job.as_ref(), &self.options);
        Ok(Work { id: id.clone(), job, prompt, options })
    }

    /// The answer for a loop with no job and no command. If Git has removed the job, the loop is
    /// behind, and the answer says that instead.
    fn without_job(&self, Work { id, options, .. }: &Work) -> Result<RunReport> {
        let _lock = self.folder.journal.lock_for_reading()?;
        match self.folder.snapshot().decide(id, None, options, self.now())? {
            Decision::Skip(reason @ (Reason::Held | Reason::Running), note) => {
                Ok(RunReport::noting(id, reason, note))
            }
            Decision::Skip(..) | Decision::Cancel(..) | Decision::Run(..) => {
                let message = format!(
                    "`{id}` has no job; give a command after `--`, or save one with `loops new {id} --save --replace -- COMMAND`"
                );
                Err(Error::new(Code::Usage, "command", message))
            }
        }
    }

    /// Makes an attempt if one is due. Also returns the hold that the attempt has caused.
    fn perform(&self, work: &Work) -> Result<(RunReport, Option<String>)> {
        // A wrong path must fail before the command runs. A directory may still be empty.
        if let Some(path) = &work.options.audit {
            loop_gate::read_audit_if_any(path, self.note)?;
        }
        let mut run =
            match self.folder.start_job(&work.id, work.job.as_ref(), &work.options, self.now())? {
                Start::Skipped(report) => return Ok((report, None)),
                Start::Started(run) => run,
            };
        let (outcome, notes) = self.run_commands(work, &run);
        run.notes.extend(notes);
        // The audit records are read last, since the commands may have written them.
        let (policy, audit) =
            (run.policy.clone(), audit_index(work.options.audit.as_deref(), self.note));
        let settled = run.settle(outcome, checker(&policy, &audit), self.now())?;
        let hold = self.follow_up(work, &settled);
        Ok((settled.report, hold))
    }

    /// Settles a loop's attempt if that has died.
    fn recover(&self, id: &LoopId) -> Result<()> {
        if let Some(settled) = self.folder.recover(id, self.now())? {
            settled.recovery_notes().iter().for_each(|note| (self.note)(note));
            self.follow_up_dead(&settled);
        }
        Ok(())
    }

    /// The dead command may have changed the job, so `notify` comes from the accepted copy.
    fn follow_up_dead(&self, settled: &Settled) {
        let id = settled.report.loop_id.clone();
        let accepted = self.folder.journal.accepted(&id).ok().flatten().unwrap_or_default();
        let job = accepted.file(&Role::Job).and_then(|kept| Job::parse(&kept.text().ok()?).ok());
        if self.trusts_other_users || self.folder.require_trusted_job(&id).is_ok() {
            let options = self.folder.overriding(&id, job.as_ref(), &self.options);
            self.follow_up(&Work { id, job, prompt: None, options }, settled);
        }
    }
}

impl fmt::Debug for Runner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut runner = f.debug_struct("Runner");
        runner.field("folder", self.folder).field("options", &self.options).finish_non_exhaustive()
    }
}
