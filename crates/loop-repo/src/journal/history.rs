//! What the journal keeps of past attempts: their keys, logs and failures, and the versions of
//! files that we replaced.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use loop_schema::{Error, LoopId, OccurrenceKey, Result};
use serde::{Deserialize, Serialize};

use super::{Journal, hash, private, read, read_bytes, unwritable};

const KEYS: &str = "keys";
const FAILURE: &str = "failure.json";
const HOLD: &str = "hold-reported";
/// Directories of numbered files, with how many files each keeps.
const LOGS: (&str, usize) = ("logs", 50);
const REPLACED: (&str, usize) = ("replaced", 20);

/// What went wrong in an attempt, in more detail than its record may hold. The next prompt has it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Failure {
    /// The attempt's `serial`.
    pub(crate) serial: u64,
    pub(crate) findings: Vec<String>,
    /// Where the rejected state record was saved.
    pub(crate) rejected: Option<PathBuf>,
    /// The end of what `verify` printed, with restricted content masked.
    pub(crate) verify_output: Option<String>,
}

impl Journal {
    /// Whether this clone has ever started a run with this key.
    pub(crate) fn has_started(&self, id: &LoopId, key: &OccurrenceKey) -> Result<bool> {
        let keys = read_bytes(&self.path(id, KEYS))?.unwrap_or_default();
        Ok(keys.split(|byte| *byte == b'\n').any(|line| line == key.as_str().as_bytes()))
    }

    pub(crate) fn add_started(&self, id: &LoopId, key: &OccurrenceKey) -> Result<()> {
        let path = self.path(id, KEYS);
        let added = private::append(&path)
            .and_then(|mut file| file.write_all(format!("{key}\n").as_bytes()));
        added.map_err(|error| unwritable(&path, &error))
    }

    /// The details of the attempt with this `serial`, if it failed in this clone.
    pub(crate) fn failure(&self, id: &LoopId, serial: u64) -> Option<Failure> {
        read::<Failure>(&self.path(id, FAILURE)).ok()?.filter(|failure| failure.serial == serial)
    }

    pub(crate) fn save_failure(&self, id: &LoopId, failure: &Failure) -> Result<()> {
        self.write(id, FAILURE, failure)
    }

    /// Records whether a loop is held, and returns whether that hold is news.
    pub(crate) fn note_hold(&self, id: &LoopId, is_held: bool) -> Result<bool> {
        match (is_held, self.path(id, HOLD).exists()) {
            (true, false) => self.write_bytes(id, HOLD, b"").map(|()| true),
            (false, true) => self.remove(id, HOLD).map(|()| false),
            (true, true) | (false, false) => Ok(false),
        }
    }

    pub(crate) fn replaced_directory(&self, id: &LoopId) -> PathBuf {
        self.path(id, REPLACED.0)
    }

    /// Saves a copy of a file that we are about to replace, and returns the copy's path.
    pub(crate) fn save_replaced(&self, id: &LoopId, file: &Path) -> Result<PathBuf> {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let (path, mut copy) = self.add_numbered(id, REPLACED, &name)?;
        let copied = File::open(file).and_then(|mut file| io::copy(&mut file, &mut copy));
        copied.map(|_| path.clone()).map_err(|error| unwritable(&path, &error))
    }

    pub(crate) fn create_log(
        &self,
        id: &LoopId,
        key: &OccurrenceKey,
        attempt: u32,
    ) -> Result<File> {
        let name = format!("{}-{attempt}.log", key_name(key));
        self.add_numbered(id, LOGS, &name).map(|(_, file)| file)
    }

    /// The log of an attempt. The defaults are the run that was logged last, and its last attempt.
    pub(crate) fn find_log(
        &self,
        id: &LoopId,
        key: Option<&OccurrenceKey>,
        attempt: Option<u32>,
    ) -> Result<Option<PathBuf>> {
        let directory = self.path(id, LOGS.0);
        let files = numbered(&directory)
            .map_err(|error| Error::io("read the logs", &error).in_file(directory))?;
        let part = |path: &Path, index| {
            Some(path.file_stem()?.to_str()?.split('-').nth(index)?.to_owned())
        };
        let key = key.map(key_name).or_else(|| part(&files.last()?.1, 1));
        let is_wanted = |path: &PathBuf| {
            part(path, 1) == key
                && attempt.is_none_or(|number| part(path, 2) == Some(number.to_string()))
        };
        Ok(files.into_iter().map(|(_, path)| path).rfind(is_wanted))
    }

    /// Creates the next file of a directory, and removes the oldest beyond its limit.
    fn add_numbered(
        &self,
        id: &LoopId,
        (directory, limit): (&str, usize),
        name: &str,
    ) -> Result<(PathBuf, File)> {
        let directory = self.path(id, directory);
        self.create_for(&directory.join(name))?;
        let add = || {
            let files = numbered(&directory)?;
            let number = files.last().map_or(1, |(number, _)| number + 1);
            let path = directory.join(format!("{number:06}-{name}"));
            let file = private::open(&path, File::options().write(true))?;
            for (_, old) in &files[..(files.len() + 1).saturating_sub(limit)] {
                fs::remove_file(old)?;
            }
            Ok((path, file))
        };
        add().map_err(|error| unwritable(&directory, &error))
    }
}

/// A key may have characters that a file's name cannot have on Windows.
fn key_name(key: &OccurrenceKey) -> String {
    format!("{:016x}", hash(key.as_str().as_bytes()))
}

/// The files of a directory whose names start with a number, in the order of their numbers.
fn numbered(directory: &Path) -> io::Result<Vec<(u64, PathBuf)>> {
    let entries = match fs::read_dir(directory) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?.flatten(),
    };
    let number =
        |entry: &fs::DirEntry| entry.file_name().to_str()?.split('-').next()?.parse::<u32>().ok();
    let mut files: Vec<_> =
        entries.filter_map(|it| Some((number(&it)?.into(), it.path()))).collect();
    files.sort();
    Ok(files)
}
