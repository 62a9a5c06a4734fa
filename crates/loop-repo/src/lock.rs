//! The lock that shows that a loop is being run.
//!
//! On Unix we lock both the loop's `runs/` directory and the loop's record. This leaves no lock
//! file behind, and the system releases both locks however the process ends.
//!
//! There are two locks because either path may be replaced during a run: the directory by
//! `git clean`, and the record by `loops pause`. An edit of the state record locks the directory
//! that holds it, so a run does not block edits.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use loop_schema::{Error, LoopId, Result};

use crate::Folder;
use crate::folder::RUNS;
use crate::write::create_directory;

/// An exclusive lock, which a child process inherits on Unix.
#[derive(Debug)]
pub(crate) struct RunLock(Vec<File>);

impl Folder {
    /// Whether a process is running this loop. It writes nothing.
    pub(crate) fn is_live(&self, id: &LoopId) -> Result<bool> {
        for path in self.lock_paths(id) {
            let is_held = match open(&path) {
                Err(error)
                    if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
                {
                    Ok(false)
                }
                opened => opened.and_then(|file| is_held(&file)),
            };
            if is_held.map_err(|error| failed(&path, &error))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Takes the lock, or returns `None` if another process is running this loop.
    pub(crate) fn lock(&self, id: &LoopId) -> Result<Option<RunLock>> {
        create_directory(&self.home(id).join(RUNS))?;
        let mut lock = RunLock(Vec::new());
        for path in self.lock_paths(id) {
            match open(&path).and_then(acquire).map_err(|error| failed(&path, &error))? {
                Some(file) => lock.0.push(file),
                None => return Ok(None),
            }
        }
        Ok(Some(lock))
    }

    fn lock_paths(&self, id: &LoopId) -> impl Iterator<Item = PathBuf> {
        let record = self.loop_file(id).ok().flatten().map(PathBuf::from);
        std::iter::once(self.home(id).join(RUNS)).chain(record)
    }
}

/// Unlocks explicitly, since a background process of the command may have inherited the
/// descriptors.
impl Drop for RunLock {
    fn drop(&mut self) {
        for file in &self.0 {
            let _ = file.unlock();
        }
    }
}

fn acquire(file: File) -> io::Result<Option<File>> {
    // `is_live` briefly holds a shared lock, which must not be mistaken for a run.
    while is_blocked(file.try_lock())? {
        if is_held(&file)? {
            return Ok(None);
        }
        std::thread::yield_now();
    }
    inheritable(file).map(Some)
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
fn open(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// Shell scripts use the descriptors up to 9 for themselves, so ours goes above them.
#[cfg(unix)]
fn inheritable(file: File) -> io::Result<File> {
    let descriptor = rustix::io::fcntl_dupfd_cloexec(file, 10)?;
    rustix::io::fcntl_setfd(&descriptor, rustix::io::FdFlags::empty())?;
    Ok(descriptor.into())
}

/// Other systems cannot lock a directory, so we lock a file in the temporary directory instead.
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
