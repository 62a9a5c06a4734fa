//! The lock that shows that a loop is being run.
//!
//! On Unix it is a lock on the loop's `runs/` directory. That leaves no file behind, and the system
//! releases it however its holders end. State edits lock the directory above, so they can go on.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use loop_schema::{Error, LoopId, Result};

use crate::Folder;
use crate::folder::RUNS;
use crate::write::create_directory;

/// An exclusive lock, which a child process inherits on Unix.
#[derive(Debug)]
pub(crate) struct RunLock(File);

impl Folder {
    /// Whether a process is running this loop. It writes nothing.
    pub(crate) fn is_live(&self, id: &LoopId) -> Result<bool> {
        let path = self.lock_path(id);
        match open(&path) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(false)
            }
            opened => opened.and_then(|file| is_held(&file)).map_err(|error| failed(&path, &error)),
        }
    }

    /// Takes the lock, or returns `None` if another process is running this loop.
    pub(crate) fn lock(&self, id: &LoopId) -> Result<Option<RunLock>> {
        let path = self.lock_path(id);
        create_directory(&path)?;
        open(&path).and_then(acquire).map_err(|error| failed(&path, &error))
    }

    fn lock_path(&self, id: &LoopId) -> PathBuf {
        self.home(id).join(RUNS)
    }
}

/// Closing would not be enough, since a background process of the command may still have the lock.
impl Drop for RunLock {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

fn acquire(file: File) -> io::Result<Option<RunLock>> {
    // A process that only looks holds a shared lock for an instant, and must not pass for a run.
    while is_blocked(file.try_lock())? {
        if is_held(&file)? {
            return Ok(None);
        }
        std::thread::yield_now();
    }
    inheritable(file).map(|file| Some(RunLock(file)))
}

fn is_held(file: &File) -> io::Result<bool> {
    if is_blocked(file.try_lock_shared())? {
        return Ok(true);
    }
    file.unlock().map(|()| false)
}

fn is_blocked(attempt: Result<(), TryLockError>) -> io::Result<bool> {
    match attempt {
        Ok(()) => Ok(false),
        Err(TryLockError::WouldBlock) => Ok(true),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn failed(path: &Path, error: &io::Error) -> Error {
    Error::io("lock the loop", error).in_file(path)
}

#[cfg(unix)]
fn open(directory: &Path) -> io::Result<File> {
    File::open(directory)
}

/// Shell scripts use the descriptors up to 9 for themselves, so ours goes above them.
#[cfg(unix)]
fn inheritable(file: File) -> io::Result<File> {
    let descriptor = rustix::io::fcntl_dupfd_cloexec(file, 10)?;
    rustix::io::fcntl_setfd(&descriptor, rustix::io::FdFlags::empty())?;
    Ok(descriptor.into())
}

/// Other systems cannot lock a directory, so a file among the temporary files stands for it.
#[cfg(not(unix))]
fn open(directory: &Path) -> io::Result<File> {
    let real = directory.canonicalize()?;
    let hash = siphasher::sip::SipHasher13::new().hash(real.as_os_str().as_encoded_bytes());
    let path = std::env::temp_dir().join(format!("loops-{hash:016x}.lock"));
    File::options().read(true).append(true).create(true).open(path)
}

#[cfg(not(unix))]
fn inheritable(file: File) -> io::Result<File> {
    Ok(file)
}
