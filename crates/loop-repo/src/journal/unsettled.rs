//! An attempt that has started and has not been through the gate.

use std::path::{Path, PathBuf};

use loop_schema::{LoopId, Result, Timestamp};
use serde::{Deserialize, Serialize};

use super::lock::COMMAND_LOCK;
use super::{Journal, read};
use crate::clock::real_now;
use crate::execute::Process;
use crate::git::Checkout;
use crate::series::RunId;

const FILE: &str = "attempt.json";

/// The variable that gives an attempt's commands its [`scratch`](Unsettled::scratch) directory.
pub(crate) const RUN_VARIABLE: &str = "LOOP_RUN_DIR";

/// What is needed to settle an attempt, besides the loop's accepted copy and its policy.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Unsettled {
    pub(crate) run: RunId,
    /// The run's file, relative to the records folder.
    pub(crate) file: PathBuf,
    /// The run's text as we wrote it. The command may change or remove the file.
    pub(crate) task: String,
    /// A private temporary directory, which the command can write to even in a sandbox. Its path
    /// also tells the attempt's own processes from all others.
    pub(crate) scratch: PathBuf,
    pub(crate) audit: Option<PathBuf>,
    /// What was checked out when the attempt started.
    pub(crate) checkout: Option<Checkout>,
    /// The real time by which its present command must end.
    pub(crate) deadline: Option<Timestamp>,
    /// Its present command, once that has started.
    pub(crate) process: Option<Process>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Liveness {
    /// The process that started the attempt is alive.
    Supervised,
    /// That process was killed, and its command is still running.
    Orphaned,
    Dead,
}

impl Journal {
    pub(crate) fn unsettled(&self, id: &LoopId) -> Result<Option<Unsettled>> {
        read(&self.path(id, FILE))
    }

    pub(crate) fn unsettled_ids(&self) -> Vec<LoopId> {
        let mut ids = self.loop_ids();
        ids.retain(|id| self.path(id, FILE).exists());
        ids
    }

    /// The unsettled attempts of all loops. One that is damaged is reported by its own loop.
    pub(crate) fn all_unsettled(&self) -> Vec<Unsettled> {
        self.unsettled_ids().iter().filter_map(|id| self.unsettled(id).ok().flatten()).collect()
    }

    pub(crate) fn save_unsettled(&self, id: &LoopId, attempt: &Unsettled) -> Result<()> {
        self.write(id, FILE, attempt)
    }

    pub(crate) fn remove_unsettled(&self, id: &LoopId) -> Result<()> {
        self.remove(id, FILE)
    }

    pub(crate) fn liveness(&self, id: &LoopId, attempt: Option<&Unsettled>) -> Result<Liveness> {
        if self.has_runner(id)? {
            return Ok(Liveness::Supervised);
        }
        // The process is the better witness. A command may close the lock that it inherited, or
        // leave a process behind that holds it.
        let is_alive = match attempt.and_then(|it| it.process.as_ref()).and_then(Process::is_alive)
        {
            Some(is_alive) => is_alive,
            None => self.is_locked(id, COMMAND_LOCK)?,
        };
        Ok(if is_alive { Liveness::Orphaned } else { Liveness::Dead })
    }

    /// Whether any process that the last attempt's commands started is still running.
    pub(crate) fn has_survivors(&self, id: &LoopId) -> Result<bool> {
        self.is_locked(id, COMMAND_LOCK)
    }
}

impl Unsettled {
    pub(crate) fn is_overdue(&self) -> bool {
        self.deadline.as_ref().is_some_and(|deadline| deadline.instant() < real_now())
    }

    /// Whether one of the attempt's commands started this process.
    pub(crate) fn started_us(&self) -> bool {
        std::env::var_os(RUN_VARIABLE).is_some_and(|scratch| Path::new(&scratch) == self.scratch)
            || self.process.as_ref().is_some_and(Process::is_our_group)
    }
}
