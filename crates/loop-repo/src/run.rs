//! An attempt in progress.

mod start;

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use loop_files::real_path;
use loop_schema::chrono::{DateTime, TimeDelta, Utc};
use loop_schema::{Result, Timestamp, format_instant};
use loop_state::{Checker, Policy};

use crate::clock::real_now;
use crate::execute::{Process, inherit_lock};
use crate::journal::{Accepted, Lock, RUN_VARIABLE, Role, SavedPolicy, Unsettled};
use crate::series::{Series, Slot};
use crate::settle::{Attempt, Outcome, Settled};
use crate::{Ending, Folder, RunReport};
pub use start::{RunOptions, Start};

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
    /// [`Code::IoError`](crate::Code::IoError) if a record cannot be written. [`Folder::restore`] then
    /// finishes the run.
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
