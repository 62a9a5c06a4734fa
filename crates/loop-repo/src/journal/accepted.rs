//! The accepted copy of a loop's files: what they were when a run last started or ended.

use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use loop_schema::input::decode;
use loop_schema::{LoopId, Result};
use serde::{Deserialize, Serialize};

use super::{Journal, damaged, hash, read};
use crate::series::RunId;

const FILE: &str = "accepted.json";

/// How many earlier versions of a file are recognised by their hash.
const EARLIER: usize = 100;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Accepted {
    pub(crate) files: Vec<FileVersion>,
    /// When the `runs` directory had last changed. Until it changes again, it need not be listed.
    pub(crate) runs_changed: Option<SystemTime>,
    /// The hashes of versions that a `loops` command has written since. None of those is an earlier
    /// version, whatever its time says.
    pub(crate) written: Vec<u64>,
    /// Whether the loop fell behind while no attempt was unsettled, which only a person may resolve.
    pub(crate) is_held: bool,
    pub(crate) spent: Vec<RunId>,
}

/// One version of one file.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileVersion {
    pub(crate) role: Role,
    /// Relative to the records folder.
    pub(crate) path: PathBuf,
    content: Content,
    /// The hashes of the versions that were accepted before this one.
    earlier: Vec<u64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    Loop,
    State,
    Job,
    Prompt,
    Run(RunId),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Content {
    Text(String),
    /// The content of a file that is not in UTF-8.
    Bytes(Vec<u8>),
}

impl Journal {
    pub(crate) fn accepted(&self, id: &LoopId) -> Result<Option<Accepted>> {
        let path = self.path(id, FILE);
        let accepted = read::<Accepted>(&path)?;
        // `restore` writes to these paths, so none may lead out of the folder.
        if !accepted.iter().flat_map(|it| &it.files).all(|file| stays_inside(&file.path)) {
            return Err(damaged(&path));
        }
        Ok(accepted)
    }

    /// Whether a loop has a file that `restore` could put back. A damaged part may have had one.
    pub(crate) fn remembers(&self, id: &LoopId) -> bool {
        self.accepted(id).map_or(true, |it| it.is_some_and(|it| !it.files.is_empty()))
    }

    pub(crate) fn remembers_files(&self) -> bool {
        self.loop_ids().iter().any(|id| self.remembers(id))
    }

    pub(crate) fn save_accepted(&self, id: &LoopId, accepted: &Accepted) -> Result<()> {
        self.write(id, FILE, accepted)
    }
}

impl Accepted {
    /// The loop's record, its state record or its job.
    pub(crate) fn file(&self, role: &Role) -> Option<&FileVersion> {
        self.files.iter().find(|kept| kept.role == *role)
    }

    /// Makes this the accepted version of its file.
    pub(crate) fn put(&mut self, new: FileVersion) {
        match self.files.iter_mut().find(|old| old.is_same_file(&new)) {
            Some(old) => *old = new.after(old),
            None => self.files.push(new),
        }
    }
}

impl FileVersion {
    pub(crate) fn new(role: Role, path: PathBuf, bytes: Vec<u8>) -> Self {
        let content = String::from_utf8(bytes)
            .map_or_else(|it| Content::Bytes(it.into_bytes()), Content::Text);
        Self { role, path, content, earlier: Vec::new() }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        match &self.content {
            Content::Text(text) => text.as_bytes(),
            Content::Bytes(bytes) => bytes,
        }
    }

    pub(crate) fn text(&self) -> Result<String> {
        decode(self.bytes().into()).map(|(text, _)| text)
    }

    /// Whether both are versions of one file. A record may have been moved in between.
    pub(crate) fn is_same_file(&self, other: &Self) -> bool {
        match (&self.role, &other.role) {
            (Role::Run(ours), Role::Run(theirs)) => ours.key == theirs.key,
            (Role::Prompt, Role::Prompt) => self.path == other.path,
            (ours, theirs) => ours == theirs,
        }
    }

    /// Whether a version with this hash was accepted before this one.
    pub(crate) fn has_replaced(&self, version: u64) -> bool {
        self.earlier.contains(&version)
    }

    /// This version, as the successor of `old`.
    pub(crate) fn after(mut self, old: &Self) -> Self {
        let own = hash(self.bytes());
        self.earlier = old.earlier.iter().copied().chain([hash(old.bytes())]).collect();
        self.earlier.retain(|version| *version != own);
        self.earlier.drain(..self.earlier.len().saturating_sub(EARLIER));
        self
    }
}

/// Whether a path is relative, and cannot lead out of the directory that it is joined to.
pub(crate) fn stays_inside(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_)))
}

/// Leaves the content out, since it may be restricted.
impl std::fmt::Debug for FileVersion {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FileVersion").field("path", &self.path).finish_non_exhaustive()
    }
}
