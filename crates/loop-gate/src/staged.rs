//! `--staged`: reading files as the next commit will have them.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use loop_schema::{MAX_RECORD_BYTES, Result};

use crate::Notes;
use crate::files::{real, skip};
use crate::git::{Entry, Repository, Unstaged, Watch, no_history};
use crate::input::content::{Look, kind_by_opening};
use crate::input::{FileKind, file_name};
use crate::listing::Source;
use crate::scope::below;

pub(crate) const NOT_STAGED: &str = "it is not staged";

/// The index of each repository that holds a checked file, by its root.
#[derive(Default)]
pub(crate) struct Stage(BTreeMap<PathBuf, Index>);

struct Index {
    repository: Repository,
    /// The files whose content on disk is what is staged.
    unchanged: HashSet<Vec<u8>>,
    /// The other staged files.
    differing: BTreeMap<Vec<u8>, Entry>,
}

/// The state of a file in the index.
pub(crate) enum Staged {
    Absent,
    AsOnDisk,
    Content(Vec<u8>),
}

impl Stage {
    pub(crate) fn read(&mut self, file: &Path) -> Result<Staged> {
        let (index, path) = self.index_of(file)?;
        let Some(entry) = index.differing.get(&path) else {
            return Ok(if index.unchanged.contains(&path) {
                Staged::AsOnDisk
            } else {
                Staged::Absent
            });
        };
        // Applying a filter, or reading past a record's limit, takes a process of its own.
        let stored = index.repository.blob(&entry.blob)?;
        if stored.len() > MAX_RECORD_BYTES || index.repository.is_filtered(&path) {
            return index.repository.checked_out(entry).map(Staged::Content);
        }
        Ok(Staged::Content(stored))
    }

    /// The staged files at or below a path that may differ from those on disk, or be missing there.
    pub(crate) fn differing_under(&mut self, root: &Path) -> Result<Vec<PathBuf>> {
        let (index, folder) = self.index_of(root)?;
        let file = |rest: &[u8]| match rest {
            [] => root.into(),
            _ => root.join(&*String::from_utf8_lossy(rest)),
        };
        Ok(index.differing.keys().filter_map(|path| below(&folder, path)).map(file).collect())
    }

    /// Whether the staged version of a file in a directory may be a record.
    pub(crate) fn is_candidate(&mut self, file: &Path) -> bool {
        let name = file_name(file);
        match Look::at(&name) {
            Look::Whole => true,
            Look::Not => false,
            Look::Opening => matches!(self.read(file), Ok(Staged::Content(bytes))
                if kind_by_opening(&name, &bytes) == Some(FileKind::State)),
        }
    }

    /// The staged files at or below `root`, given those that are on disk.
    pub(crate) fn sources(
        &mut self,
        root: &Path,
        mut files: Vec<PathBuf>,
        note: Notes<'_>,
    ) -> Result<Vec<Result<Source>>> {
        let mut only_staged = BTreeSet::from_iter(self.differing_under(root)?);
        files.iter().for_each(|file| _ = only_staged.remove(file));
        files.extend(only_staged);

        // Resolving each path's links is slow, and nearly every file is found without that.
        let (index, folder) = (self.index_of(root)?.0, real(root));
        let is_unchanged = |file: &PathBuf| {
            let path = file
                .strip_prefix(root)
                .ok()
                .and_then(|rest| index.repository.git_path(&folder.join(rest)));
            path.is_some_and(|path| index.unchanged.contains(&path))
        };
        let unchanged: Vec<_> = files.iter().map(is_unchanged).collect();
        let mut sources = Vec::with_capacity(files.len());
        for (path, is_unchanged) in files.into_iter().zip(unchanged) {
            match if is_unchanged { Ok(Staged::AsOnDisk) } else { self.read(&path) } {
                Ok(Staged::Absent) => skip(&path, NOT_STAGED, note),
                Ok(Staged::AsOnDisk) => sources.push(Ok(Source::on_disk(path))),
                Ok(Staged::Content(bytes)) => {
                    sources.push(Ok(Source { path, staged: Some(bytes) }))
                }
                Err(error) => sources.push(Err(error)),
            }
        }
        Ok(sources)
    }

    /// The index that a file belongs to, and the file's path in it.
    fn index_of(&mut self, file: &Path) -> Result<(&Index, Vec<u8>)> {
        let message = "this is in no Git repository, so it cannot be staged; leave out --staged";
        let path = real(file);
        let repository =
            Repository::around(&path).ok_or_else(|| no_history(message).in_file(file))?;
        let (root, spelt) =
            (repository.root.clone(), repository.git_path(&path).unwrap_or_default());
        if !self.0.contains_key(&root) {
            self.0.insert(root.clone(), Index::read(repository)?);
        }
        Ok((&self.0[&root], spelt))
    }
}

impl Index {
    fn read(repository: Repository) -> Result<Self> {
        let unstaged = repository.unstaged()?;
        let (mut unchanged, mut differing) = (HashSet::new(), BTreeMap::new());
        for (entry, watch) in repository.index()? {
            match (unstaged.get(&entry.path), watch) {
                (Some(Unstaged::OnlyAnnounced), _) => {}
                (None, Watch::Watched) => _ = unchanged.insert(entry.path),
                (Some(Unstaged::Changed), _) | (None, Watch::AssumedUnchanged | Watch::Sparse) => {
                    differing.insert(entry.path.clone(), entry);
                }
            }
        }
        repository.find_filters(differing.keys().map(Vec::as_slice))?;
        Ok(Self { repository, unchanged, differing })
    }
}
