//! The journal: one clone's own memory of a records folder, which Git commands do not touch.
//!
//! ```text
//! .git/loops/FOLDER/     or .loops/.journal/ outside Git
//!   lock                 taken by every command, for as long as it reads or writes records
//!   owner.json           the worktree that runs the loops
//!   LOOP_ID/
//!     accepted.json      the accepted copy of the loop's files
//!     attempt.json       the attempt that has not been settled
//!     policy.json        the policy of the last attempt
//!     failure.json       what went wrong in the last attempt
//!     edits.jsonl        the state edits that are newer than the accepted copy
//!     keys               the key of every run that was started here
//!     run.lock  command.lock  hold-reported  index  logs/  replaced/
//! ```
//!
//! It may hold restricted content, so only its owner can read it.

mod accepted;
mod edits;
mod history;
mod locate;
mod lock;
mod policy;
mod private;
mod unsettled;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use loop_schema::{Code, Error, LoopId, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use siphasher::sip::SipHasher13;

pub(crate) use accepted::{Accepted, FileVersion, Role, stays_inside};
pub(crate) use edits::Edit;
pub(crate) use history::Failure;
use locate::Worktree;
pub(crate) use lock::Lock;
pub(crate) use policy::SavedPolicy;
pub(crate) use unsettled::{Liveness, RUN_VARIABLE, Unsettled};

#[derive(Debug, Clone)]
pub(crate) struct Journal {
    /// It may not exist yet.
    directory: PathBuf,
    /// The records folder, as an absolute path with its links resolved.
    pub(crate) root: PathBuf,
    /// `None` outside Git.
    worktree: Option<Worktree>,
}

impl Journal {
    pub(crate) fn exists(&self) -> bool {
        self.directory.is_dir()
    }

    /// Fails if the journal exists and belongs to another user.
    pub(crate) fn require_readable(&self) -> Result<()> {
        match fs::read_dir(&self.directory) {
            Err(error) if self.exists() => {
                Err(Error::io("read the journal", &error).in_file(&self.directory))
            }
            Ok(_) | Err(_) => Ok(()),
        }
    }

    /// The loops that the journal has a part for, sorted.
    pub(crate) fn loop_ids(&self) -> Vec<LoopId> {
        crate::read::loop_ids_in(&self.directory)
    }

    pub(crate) fn path(&self, id: &LoopId, name: &str) -> PathBuf {
        self.directory.join(id.as_str()).join(name)
    }

    /// Removes all that the journal has about a loop.
    pub(crate) fn forget(&self, id: &LoopId) -> Result<()> {
        let part = self.directory.join(id.as_str());
        unless_missing(&part, fs::remove_dir_all(&part))
    }

    pub(crate) fn write_bytes(&self, id: &LoopId, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.path(id, name);
        self.create_for(&path)?;
        private::replace(&path, bytes).map_err(|error| unwritable(&path, &error))
    }

    fn remove(&self, id: &LoopId, name: &str) -> Result<()> {
        let path = self.path(id, name);
        unless_missing(&path, fs::remove_file(&path))
    }

    fn write(&self, id: &LoopId, name: &str, value: &impl Serialize) -> Result<()> {
        self.write_bytes(id, name, &serde_json::to_vec(value).map_err(crate::write::invalid)?)
    }

    /// Creates the directory that a file of the journal goes in.
    fn create_for(&self, file: &Path) -> Result<()> {
        let create = || {
            if !self.exists() {
                private::create_directory(&self.directory)?;
                // If the folder is later added to a repository, Git must not pick the journal up.
                private::replace(&self.directory.join(".gitignore"), b"*\n")?;
            }
            loop_files::create_folder(file.parent().unwrap_or(file))
        };
        create().map_err(|error| unwritable(&self.directory, &error))
    }
}

/// A new directory for [`Unsettled::scratch`].
pub(crate) fn scratch_directory() -> Result<tempfile::TempDir> {
    let failed =
        |error| Error::io("create a temporary directory", &error).in_file(std::env::temp_dir());
    private::temporary_directory().map_err(failed)
}

/// A hash that is the same in every release and on every system.
pub(crate) fn hash(bytes: &[u8]) -> u64 {
    SipHasher13::new().hash(bytes)
}

fn read_bytes(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(|error| Error::io("read the journal", &error).in_file(path)),
    }
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let bytes = read_bytes(path)?;
    bytes.map(|bytes| serde_json::from_slice(&bytes).map_err(|_| damaged(path))).transpose()
}

fn unless_missing(path: &Path, removal: std::io::Result<()>) -> Result<()> {
    match removal {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(unwritable(path, &error)),
        Ok(()) | Err(_) => Ok(()),
    }
}

fn damaged(path: &Path) -> Error {
    let message = "this file of the journal is damaged. The records are not affected: check them with `loops check`, and then start the journal again from them with `loops restore --accept`";
    Error::new(Code::DamagedJournal, "journal", message).in_file(path)
}

fn unwritable(path: &Path, error: &std::io::Error) -> Error {
    Error::io("write the journal", error).in_file(path)
}
