//! Replacing a file: locked, atomic, and only if nobody has changed it meanwhile.

use std::fmt;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use loop_schema::input::Limit;
use loop_schema::{Error, Result};

use super::access;
use super::open::{dangling_link, missing, unreadable};
use super::version::Version;

/// How many times to retry if another writer keeps changing the file.
const ATTEMPTS: usize = 100;

/// The user is not told about a wait for the lock that is shorter than this.
const NOTICE_DELAY: Duration = Duration::from_millis(200);

/// Replaces a small file with the result of `change`, under a lock and atomically.
///
/// `change` is called again if the file changes meanwhile. If `change` fails, nothing is written.
/// The file must exist and must not be read-only. `lock_timeout` is how long to wait for the
/// directory's lock.
pub fn rewrite(
    path: &Path,
    lock_timeout: Duration,
    mut change: impl FnMut(Vec<u8>) -> Result<Vec<u8>>,
) -> Result<()> {
    if fs::metadata(path).map_err(|error| unreadable(path, error))?.permissions().readonly() {
        let cause = io::Error::new(ErrorKind::PermissionDenied, "the file is read-only");
        return Err(Error::io("write", &cause).in_file(path));
    }
    write(path, None, lock_timeout, |bytes| change(bytes.ok_or_else(|| missing(path))?))
}

/// Like [`rewrite`], for a file that may not exist yet. `change` then gets `None`.
///
/// `staging` is the directory to lock and to put the temporary file in, if not the file's own.
pub fn write(
    path: &Path,
    staging: Option<&Path>,
    lock_timeout: Duration,
    mut change: impl FnMut(Option<Vec<u8>>) -> Result<Vec<u8>>,
) -> Result<()> {
    let replacement = Replacement {
        path,
        staging,
        verb: "write",
        noun: "file",
        limit: Limit::Record,
        temporary: ".loops.editing",
        lock_timeout,
        on_wait: &|| {},
    };
    replacement.run(|bytes| change(bytes).map(Some)).map(drop).map_err(Error::from)
}

/// Which file to replace, and on what terms.
pub struct Replacement<'a> {
    /// The file, which need not exist.
    pub path: &'a Path,
    /// The directory that is locked and holds the temporary file, if not the file's own.
    pub staging: Option<&'a Path>,
    /// The word for the operation in error messages, such as "seed".
    pub verb: &'a str,
    /// The word for the file in error messages, such as "store".
    pub noun: &'a str,
    /// The size limit for reading the old content.
    pub limit: Limit,
    /// The name of the temporary file. Only the holder of the lock writes it, so a fixed name is
    /// safe, and lets the next holder remove a leftover.
    pub temporary: &'a str,
    /// How long to wait for the lock.
    pub lock_timeout: Duration,
    /// Called once if the wait for the lock is long enough for a user to notice.
    pub on_wait: &'a dyn Fn(),
}

/// Why a file was not replaced.
#[derive(Debug)]
pub enum Failure {
    /// The directory is not writable, so a read may seed in memory instead.
    Unwritable(Error),
    /// Any other cause.
    Other(Error),
}

/// The points at which tests crash, fail, or write to the file themselves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Step {
    Read,
    Created,
    Written,
    Checked,
    Renamed,
}

impl Replacement<'_> {
    /// `change` gets the file's bytes if it exists, and returns the new bytes, or `None` to leave
    /// the file unchanged. The result is the number of other hard links to the old file, which keep
    /// the old content.
    pub fn run(
        &self,
        change: impl FnMut(Option<Vec<u8>>) -> Result<Option<Vec<u8>>>,
    ) -> Result<u64, Failure> {
        self.run_in_steps(change, |_| Ok(()))
    }

    fn run_in_steps(
        &self,
        mut change: impl FnMut(Option<Vec<u8>>) -> Result<Option<Vec<u8>>>,
        mut reached: impl FnMut(Step) -> io::Result<()>,
    ) -> Result<u64, Failure> {
        let path = self.path;
        dangling_link(path).map_or(Ok(()), Err)?;
        let target = match path.is_symlink() {
            true => fs::canonicalize(path).map_err(|error| unreadable(path, error))?,
            false => Path::new(".").join(path),
        };
        let folder = target.parent().unwrap_or(&target);
        let staging = self.staging.unwrap_or(folder);
        let _lock = self.lock(staging).map_err(|error| self.failure(error))?;
        let temporary = Temporary(staging.join(self.temporary));

        for _ in 0..ATTEMPTS {
            let (old, bytes) = Version::read(path, self.limit)?;
            let Some(new) = change(bytes).map_err(|error| error.in_file(path))? else {
                return Ok(0);
            };
            let mut replace = || {
                reached(Step::Read)?;
                temporary.clear()?;
                // The file is closed before its rename, as Windows needs.
                {
                    let mut file = access::create_like(&old, &temporary.0, folder)?;
                    reached(Step::Created)?;
                    file.write_all(&new)?;
                    access::copy_permissions(&old, &file)?;
                    file.sync_all()?;
                }
                reached(Step::Written)?;
                if !old.is_current(path) {
                    return Ok(false);
                }
                reached(Step::Checked)?;
                fs::rename(&temporary.0, &target).map(|()| true)
            };
            if replace().map_err(|error| self.failure(error))? {
                let synced = reached(Step::Renamed).and_then(|()| sync_folder(folder));
                synced.map_err(|error| {
                    Error::io("sync the folder after writing", &error).in_file(folder)
                })?;
                return Ok(access::other_links(&old));
            }
        }
        let message = "another program keeps changing the file, so try again later";
        Err(self.failure(io::Error::other(message)))
    }

    /// The system releases the lock when the file is closed, however the process ends.
    fn lock(&self, folder: &Path) -> io::Result<File> {
        let file = if cfg!(unix) {
            File::open(folder)?
        } else {
            let path = folder.join(self.temporary).with_extension("lock");
            File::options().append(true).read(true).create(true).open(path)?
        };
        let (start, mut has_told) = (Instant::now(), false);
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) if start.elapsed() >= self.lock_timeout => {
                    let message = format!(
                        "another process has held the directory's lock for {} seconds",
                        self.lock_timeout.as_secs()
                    );
                    return Err(io::Error::new(ErrorKind::TimedOut, message));
                }
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(5)),
            }
            if !has_told && start.elapsed() > NOTICE_DELAY {
                (self.on_wait)();
                has_told = true;
            }
        }
    }

    fn failure(&self, error: io::Error) -> Failure {
        let message = format!("cannot {}: {error}; the {} is as it was", self.verb, self.noun);
        let described = Error::io("write", &error).with_message(message);
        match error.kind() {
            ErrorKind::PermissionDenied
            | ErrorKind::ReadOnlyFilesystem
            | ErrorKind::TimedOut
            // A file that is mounted by itself, as in a container, cannot be renamed over.
            | ErrorKind::ResourceBusy => Failure::Unwritable(described.in_file(self.path)),
            _ => Failure::Other(described.in_file(self.path)),
        }
    }
}

impl fmt::Debug for Replacement<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replacement").field("path", &self.path).finish_non_exhaustive()
    }
}

/// Makes a rename durable. Only Unix can open a directory.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let (Failure::Unwritable(error) | Failure::Other(error)) = failure;
        error
    }
}

/// The path of a temporary file, which is removed on drop.
struct Temporary(PathBuf);

impl Temporary {
    fn clear(&self) -> io::Result<()> {
        match fs::remove_file(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        // If this fails, the next holder of the lock tries again.
        let _ = self.clear();
    }
}

#[cfg(test)]
mod tests;
