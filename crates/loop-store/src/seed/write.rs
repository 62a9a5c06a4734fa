//! Replacing the store's file: locked, atomic, and only if nobody has changed it meanwhile.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use loop_schema::{Code, Error};

use crate::Seeds;
use crate::file::Version;

/// Only the holder of the lock writes it, so one name serves, and the next holder can clear it.
const TEMPORARY: &str = ".hub_flow_store.json.seeding";

/// How often seeding starts over before it gives way to a writer that never pauses.
const ATTEMPTS: usize = 100;

#[derive(Debug)]
pub(crate) enum Failure {
    /// We may not write there, so a read may fall back on memory.
    Unwritable(Error),
    Other(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

/// The points at which tests crash, fail, or write to the file themselves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Step {
    Read,
    Created,
    Written,
    Checked,
    Renamed,
}

/// Returns how many records were added.
pub(crate) fn seed_file(
    path: &Path,
    vault_id: &str,
    seeds: &Seeds,
    mut reached: impl FnMut(Step) -> io::Result<()>,
) -> Result<usize, Failure> {
    let failed = |error: io::Error| {
        let message = format!("cannot seed: {error}; the store is as it was");
        let described = Error::new(Code::IoError, "write", message).in_file(path);
        match error.kind() {
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                Failure::Unwritable(described)
            }
            _ => Failure::Other(described),
        }
    };
    let target = follow_links(path);
    let folder =
        target.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let lock = lock(folder).map_err(failed)?;
    let temporary = Temporary(folder.join(TEMPORARY));

    for _ in 0..ATTEMPTS {
        let version = Version::read(path, Some(vault_id))?;
        let added =
            seeds.add_to(&version.document, vault_id).map_err(|error| error.in_file(path))?;
        let Some((seeded, added)) = added else { return Ok(0) };

        let mut replace = || {
            reached(Step::Read)?;
            let mut file = temporary.create(version.metadata.as_ref())?;
            reached(Step::Created)?;
            file.write_all(seeded.text.as_bytes())?;
            file.sync_all()?;
            drop(file);
            reached(Step::Written)?;
            if !version.is_current(path) {
                return Ok(false);
            }
            reached(Step::Checked)?;
            fs::rename(&temporary.0, &target).map(|()| true)
        };
        if replace().map_err(failed)? {
            // On Unix the lock is the folder itself, and syncing it makes the rename durable.
            let synced = reached(Step::Renamed).and_then(|()| lock.sync_all());
            synced.map_err(|error| {
                Error::io("sync the folder after seeding", &error).in_file(folder)
            })?;
            return Ok(added);
        }
    }
    let message = "cannot seed: another program keeps changing the store; try again when it pauses";
    Err(Error::new(Code::IoError, "write", message).in_file(path).into())
}

/// The file that a symlink leads to, even if it does not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    // A circle of links ends here, and is then reported when the file is opened.
    for _ in 0..64 {
        let Ok(link) = fs::read_link(&path) else { break };
        path.pop();
        path.push(link);
    }
    path
}

/// The system releases the lock when the file is closed, however the process ends.
fn lock(folder: &Path) -> io::Result<File> {
    let file = if cfg!(unix) {
        File::open(folder)?
    } else {
        OpenOptions::new()
            .append(true)
            .read(true)
            .create(true)
            .open(folder.join(".hub_flow_store.json.lock"))?
    };
    file.lock().map(|()| file)
}

/// A path that is cleared on every way out.
struct Temporary(PathBuf);

impl Temporary {
    /// A new file that is never more open to others than the one that it replaces.
    fn create(&self, like: Option<&Metadata>) -> io::Result<File> {
        self.clear();
        let mut options = OpenOptions::new();
        options.write(true).create_new(true);
        let Some(like) = like else { return options.open(&self.0) };
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.open(&self.0)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and only a member may give it to a group.
            let _ = fchown(&file, None, Some(like.gid()));
            let _ = fchown(&file, Some(like.uid()), None);
        }
        file.set_permissions(like.permissions()).map(|()| file)
    }

    fn clear(&self) {
        // Mostly there is nothing to remove. Any other failure shows when the file is created.
        let _ = fs::remove_file(&self.0);
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        self.clear();
    }
}

#[cfg(test)]
mod tests;
