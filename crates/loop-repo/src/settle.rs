//! Step 4 of a run, the gate: the state record after the command, against the one before it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use loop_files::read_bytes;
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::input::{Limit, decode};
use loop_schema::{Code, Error, Finding, Result};
use loop_state::internal::new_errors;
use loop_state::{Checker, Document, Policy};

use crate::input;
use crate::write::{replace, rewrite};

/// A state record as it was before the command.
pub(crate) struct Baseline {
    /// Absolute, since the command may change its working directory.
    pub(crate) path: PathBuf,
    /// The Git working tree, or else the records folder. A rejected version must lie outside it.
    repository: PathBuf,
    bytes: Vec<u8>,
    record: Document,
}

#[derive(Default)]
pub(crate) struct Verdict {
    /// Why the record did not pass.
    pub(crate) findings: Vec<Finding>,
    pub(crate) notes: Vec<String>,
}

impl Baseline {
    /// Reads the record and writes it back, to verify that it could be restored later.
    pub(crate) fn take(root: &Path, path: &Path) -> Result<Self> {
        let unreadable = |error| Error::io("read", &error).in_file(path);
        let root = root.canonicalize().map_err(unreadable)?;
        let repository =
            root.ancestors().find(|up| up.join(".git").exists()).unwrap_or(&root).into();
        let mut bytes = Vec::new();
        rewrite(path, |found| {
            bytes.clone_from(&found);
            Ok(found)
        })?;
        let record = parse(path, bytes.clone())?;
        Ok(Self { path: path.canonicalize().map_err(unreadable)?, repository, bytes, record })
    }

    /// Keeps the command's version of the record or restores this one, and sets `last_run`.
    pub(crate) fn settle(&self, checker: Result<Checker<'_>>, now: DateTime<Utc>) -> Verdict {
        let mut verdict =
            checker.and_then(|checker| self.judge(checker.now(now))).unwrap_or_else(|error| {
                Verdict { findings: vec![Finding::from(&error)], notes: Vec::new() }
            });
        if !verdict.findings.is_empty() {
            verdict.notes.extend(self.save_rejected());
            match self.restore() {
                Ok(()) => {
                    verdict.notes.push("the state record is back as it was before the run".into())
                }
                Err(error) => verdict.findings.push(Finding::from(&error)),
            }
        }
        if let Err(error) = self.set_last_run(now) {
            verdict.notes.push(format!("`last_run` was not set: {error}"));
        }
        verdict
    }

    fn judge(&self, checker: Checker<'_>) -> Result<Verdict> {
        let record = parse(&self.path, read_bytes(&self.path, Limit::Record)?)?;
        let findings = input::in_file(new_errors(checker, &self.record, &record), &self.path);
        let has_old_errors =
            findings.is_empty() && checker.check(&record).iter().any(Finding::is_error);
        let note =
            "the state record still has errors from before this run; `loops check` shows them";
        Ok(Verdict { findings, notes: has_old_errors.then(|| note.into()).into_iter().collect() })
    }

    /// Saves a copy of the rejected version, if the file exists. Returns a note that says where.
    fn save_rejected(&self) -> Option<String> {
        let is_outside = |place: &PathBuf| {
            place.canonicalize().is_ok_and(|it| !it.starts_with(&self.repository))
        };
        let mut places = [Some(std::env::temp_dir()), std::env::home_dir()].into_iter().flatten();
        let copy = |place| {
            // Only its owner can read a file that `tempfile` creates.
            let suffix = format!("-{}", input::file_name(&self.path));
            let mut copy = tempfile::Builder::new()
                .prefix("loops-rejected-")
                .suffix(&suffix)
                .tempfile_in(place)?;
            io::copy(&mut File::open(&self.path)?, &mut copy)?;
            Ok::<_, io::Error>(copy.keep()?.1)
        };
        let nowhere = || io::Error::other("the temporary directory is inside the repository");
        self.path.is_file().then(|| {
            match places.find(is_outside).ok_or_else(nowhere).and_then(copy) {
                Ok(path) => format!("the rejected state record is saved as {}", path.display()),
                Err(error) => format!("the rejected state record could not be saved: {error}"),
            }
        })
    }

    fn restore(&self) -> Result<()> {
        // What the command left may be too large to read, or may not be a regular file.
        if read_bytes(&self.path, Limit::Record).is_err() {
            let _ = fs::remove_file(&self.path);
        }
        replace(&self.path, |_| Ok(self.bytes.clone()))
    }

    fn set_last_run(&self, now: DateTime<Utc>) -> Result<()> {
        rewrite(&self.path, |bytes| {
            let record = parse(&self.path, bytes.clone())?;
            match record.next_run(now.try_into()?, &Policy::default()).write() {
                // A run with an earlier `--now` must not move `last_run` back.
                Err(error) if error.code() == Code::StateMismatch => Ok(bytes),
                next => Ok(decode(bytes)?.1.encode(next?.as_str())),
            }
        })
    }
}

/// Leaves the text out, since it may be restricted.
impl std::fmt::Debug for Baseline {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Baseline").field("path", &self.path).finish_non_exhaustive()
    }
}

fn parse(path: &Path, bytes: Vec<u8>) -> Result<Document> {
    decode(bytes)
        .and_then(|(text, _)| input::state(path, &text))
        .map_err(|error| error.in_file(path))
}
