//! The journal's locks. The system releases a lock however its process ends.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use loop_schema::{Error, LoopId, Result};

use super::{Journal, private, unwritable};

/// Held by `run`, and by nothing that it starts.
pub(super) const RUN_LOCK: &str = "run.lock";
/// Held by `run` and by the attempt's commands, so it outlives a `run` that is killed.
pub(super) const COMMAND_LOCK: &str = "command.lock";

/// Nothing holds the journal's own lock while a command runs, so a longer wait means a fault.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

#[derive(Debug)]
pub(crate) struct Lock(pub(crate) File);

impl Journal {
    /// Waits until no other command is reading or writing the records. Creates the journal.
    pub(crate) fn lock(&self) -> Result<Lock> {
        self.take_lock(&self.directory.join("lock"))
    }

    /// Like [`lock`](Self::lock), for a command that must also work where it can only read the
    /// journal, and that creates none.
    pub(crate) fn lock_if_present(&self) -> Result<Option<Lock>> {
        let path = self.directory.join("lock");
        let file =
            File::options().read(true).append(true).open(&path).or_else(|_| File::open(&path));
        file.ok().map(|file| wait(file, &path, File::try_lock)).transpose()
    }

    /// Waits until no other command is writing the records.
    pub(crate) fn lock_for_reading(&self) -> Result<Option<Lock>> {
        let path = self.directory.join("lock");
        File::open(&path).ok().map(|file| wait(file, &path, File::try_lock_shared)).transpose()
    }

    /// Takes the two locks of an attempt. The caller holds the journal's lock, and has found no
    /// live attempt.
    pub(crate) fn lock_loop(&self, id: &LoopId) -> Result<[Lock; 2]> {
        // A process that an earlier command left behind may still hold the old file.
        self.remove(id, COMMAND_LOCK)?;
        Ok([
            self.take_lock(&self.path(id, RUN_LOCK))?,
            self.take_lock(&self.path(id, COMMAND_LOCK))?,
        ])
    }

    /// Creates a lock file if it is missing, and waits for it.
    fn take_lock(&self, path: &Path) -> Result<Lock> {
        self.create_for(path)?;
        let file = private::append(path).map_err(|error| unwritable(path, &error))?;
        wait(file, path, File::try_lock)
    }

    /// Whether a `run` is alive and holds the loop, even if its attempt is no longer on record.
    pub(crate) fn has_runner(&self, id: &LoopId) -> Result<bool> {
        self.is_locked(id, RUN_LOCK)
    }

    pub(super) fn is_locked(&self, id: &LoopId, name: &str) -> Result<bool> {
        let path = self.path(id, name);
        let probe = || match File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            opened => {
                let probe = Lock(opened?);
                is_blocked(probe.0.try_lock_shared())
            }
        };
        probe().map_err(|error| Error::io("read the journal", &error).in_file(&path))
    }
}

/// Unlocks explicitly, since another process may have inherited the descriptor.
impl Drop for Lock {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

fn wait(file: File, path: &Path, attempt: fn(&File) -> Result<(), TryLockError>) -> Result<Lock> {
    let failed = |error| Error::io("lock the journal", &error).in_file(path);
    let start = Instant::now();
    while is_blocked(attempt(&file)).map_err(failed)? {
        if start.elapsed() > LONGEST_WAIT {
            let message = "another `loops` command has held it for two minutes";
            return Err(failed(io::Error::new(ErrorKind::TimedOut, message)));
        }
        thread::sleep(Duration::from_millis(2));
    }
    Ok(Lock(file))
}

fn is_blocked(attempt: Result<(), TryLockError>) -> io::Result<bool> {
    match attempt {
        Ok(()) => Ok(false),
        Err(TryLockError::WouldBlock) => Ok(true),
        Err(TryLockError::Error(error)) => Err(error),
    }
}
