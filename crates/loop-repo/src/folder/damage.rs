//! Files that cannot be used, and which loops they may belong to.
//!
//! One broken file should not stop every loop, but it must stop any loop whose run it may be. We
//! infer the loop from the file's location, and from whatever can still be read of it.

use std::path::Path;

use loop_files::read_bytes;
use loop_json::Members;
use loop_schema::input::{Limit, Syntax};
use loop_schema::{Error, LoopId, RecordKind};

use super::LOOP_FILE;
use super::read::is_among_runs;
use super::scan::RecordFile;
use crate::input::content::ascii_only;
use crate::input::{FileKind, file_name};

#[derive(Debug)]
pub(crate) struct Damage {
    pub(crate) error: Error,
    pub(crate) holds: Holds,
    /// The loop that the file names, or else the loop whose directory holds the file.
    pub(crate) owner: Option<LoopId>,
    /// The ids of loops in what is left of its text.
    mentions: Vec<LoopId>,
    /// Whether the store has it as an invalid row.
    pub(crate) is_parsed: bool,
}

/// What a damaged file probably was.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holds {
    Loop,
    State,
    Run,
    /// A graph or a one-time task.
    Other,
}

impl Damage {
    /// A record that parses, and has an invalid field.
    pub(super) fn invalid(
        root: &Path,
        file: &RecordFile,
        members: &Members<'_>,
        error: Error,
    ) -> Self {
        let has = |name| members.get(name).is_some_and(|value| !value.is_null());
        let is_run = has("loop_ref") || has("occurrence_key") || is_among_runs(&file.path);
        let holds = match file.kind {
            RecordKind::Loop => Holds::Loop,
            RecordKind::Task if is_run => Holds::Run,
            _ => Holds::Other,
        };
        let owner = file.loop_id.clone().or_else(|| home(root, &file.path));
        Self { error, holds, owner, mentions: Vec::new(), is_parsed: true }
    }

    /// A file or a directory that could not be read or parsed. The error names it.
    pub(super) fn unparsed(root: &Path, error: Error) -> Self {
        let path = error.file().unwrap_or(root);
        let text = ascii_only(&read_bytes(path, Limit::Record).unwrap_or_default());
        let name = file_name(path);
        let is_state = FileKind::of(&name, &text) == FileKind::State
            || matches!(Syntax::of_name(&name), Some(Syntax::Yaml | Syntax::Markdown));
        let holds = if text.contains(RecordKind::Task.schema()) {
            Holds::Run
        } else if text.contains(RecordKind::Loop.schema()) || name == LOOP_FILE {
            Holds::Loop
        } else if text.contains(RecordKind::Graph.schema()) {
            Holds::Other
        } else if is_state {
            Holds::State
        } else {
            Holds::Run
        };
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let mentions = words.filter_map(|word| word.parse().ok()).collect();
        Self { owner: home(root, path), error, holds, mentions, is_parsed: false }
    }

    pub(crate) fn may_be_of(&self, id: &LoopId) -> bool {
        let is_mentioned = self.mentions.contains(id);
        match (self.holds, &self.owner) {
            (Holds::Run, None) => true,
            (Holds::Run, Some(owner)) => owner == id || is_mentioned,
            (Holds::Loop | Holds::State | Holds::Other, Some(owner)) => owner == id,
            (Holds::Loop | Holds::State | Holds::Other, None) => is_mentioned,
        }
    }
}

/// The loop id in the first component of a path below `root`, ignoring any extension.
fn home(root: &Path, path: &Path) -> Option<LoopId> {
    let name = path.strip_prefix(root).ok()?.iter().next()?;
    Path::new(name).file_stem()?.to_str()?.parse().ok()
}
