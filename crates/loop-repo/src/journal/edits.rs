//! The state edits that no accepted copy has yet. Whatever then happens to the file, they can be
//! made again.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use loop_gate::layout::PROMPT_FILE;
use loop_schema::{Error, LoopId, Result, Timestamp};
use loop_state::internal::Diff;
use serde::{Deserialize, Serialize};

use super::{Journal, Unsettled, private, read_bytes, unless_missing};

/// The file's name in the journal, and in an attempt's scratch directory.
const FILE: &str = "edits.jsonl";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Edit {
    pub(crate) loop_id: LoopId,
    /// The real time, which orders the edits of the journal and of the scratch directories.
    pub(crate) made: SystemTime,
    /// The scratch directory of the attempt whose command made it.
    pub(crate) by: Option<PathBuf>,
    /// The hash and the `last_run` of the version that was edited, which may show a rollback.
    pub(crate) edited: (u64, Option<Timestamp>),
    pub(crate) diff: Diff,
}

impl Edit {
    /// Logs the edit in an attempt's scratch directory, for a command that cannot write to `.git`.
    pub(crate) fn log_in_scratch(&self, scratch: &Path) -> Result<()> {
        let failed = |error| Error::io("log the edit", &error).in_file(scratch);
        if !scratch.exists() {
            private::create_directory(scratch).map_err(failed)?;
        }
        append(&scratch.join(FILE), self)
    }
}

impl Journal {
    pub(crate) fn log_edit(&self, edit: &Edit) -> Result<()> {
        let path = self.path(&edit.loop_id, FILE);
        self.create_for(&path)?;
        append(&path, edit)
    }

    /// A loop's edits, the oldest first.
    pub(crate) fn edits(&self, id: &LoopId, attempts: &[Unsettled]) -> Result<Vec<Edit>> {
        let mut edits = read_all(&self.path(id, FILE))?;
        for attempt in attempts {
            edits.extend(
                read_all(&attempt.scratch.join(FILE))?.into_iter().filter(|it| it.loop_id == *id),
            );
        }
        edits.sort_by_key(|edit| edit.made);
        edits.dedup_by_key(|edit| (edit.made, edit.edited.0));
        Ok(edits)
    }

    /// Replaces a loop's edits.
    pub(crate) fn keep_edits(&self, id: &LoopId, edits: &[Edit]) -> Result<()> {
        self.remove(id, FILE)?;
        edits.iter().try_for_each(|edit| self.log_edit(edit))
    }

    /// Moves the edits in an attempt's scratch directory to the journal.
    pub(crate) fn take_edits(&self, attempt: &Unsettled) -> Result<()> {
        let file = attempt.scratch.join(FILE);
        read_all(&file)?.iter().try_for_each(|edit| self.log_edit(edit))?;
        unless_missing(&file, fs::remove_file(&file))
    }
}

impl Unsettled {
    /// Removes only our own files, since the directory's path comes from a file.
    pub(crate) fn remove_scratch(&self) {
        for name in [FILE, PROMPT_FILE] {
            let _ = fs::remove_file(self.scratch.join(name));
        }
        let _ = fs::remove_dir(&self.scratch);
    }
}

fn append(path: &Path, edit: &Edit) -> Result<()> {
    // A full disk may have cut the previous line short, so each line starts with a line break.
    let line = format!("\n{}", serde_json::to_string(edit).map_err(crate::write::invalid)?);
    let written = private::append(path).and_then(|mut file| file.write_all(line.as_bytes()));
    written.map_err(|error| Error::io("log the edit", &error).in_file(path))
}

/// A line that was cut short is skipped. Its command failed, so the edit was not reported as done.
fn read_all(path: &Path) -> Result<Vec<Edit>> {
    let bytes = read_bytes(path)?.unwrap_or_default();
    Ok(bytes
        .split(|byte| *byte == b'\n')
        .filter_map(|line| serde_json::from_slice(line).ok())
        .collect())
}
