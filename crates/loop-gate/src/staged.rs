//! `--staged`: reading files as the next commit will have them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use loop_schema::Result;

use crate::files::real;
use crate::git::{Entry, Repository, no_history};
use crate::input::content::kind_by_opening;
use crate::input::{FileKind, file_name};
use crate::scope::{below, is_likely_record, is_walked, may_be_record};

/// The index of each repository that holds a checked file, by its root.
#[derive(Default)]
pub(crate) struct Stage(BTreeMap<PathBuf, Index>);

struct Index {
    repository: Repository,
    entries: BTreeMap<Vec<u8>, Entry>,
    /// The paths whose files on disk may differ from their entries.
    unstaged: BTreeSet<Vec<u8>>,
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
        Ok(match index.entries.get(&path) {
            None => Staged::Absent,
            Some(entry) if index.unstaged.contains(&path) => {
                Staged::Content(index.repository.checked_out(entry)?)
            }
            Some(_) => Staged::AsOnDisk,
        })
    }

    /// The staged files at or below a path that may be ours, and that a walk of the disk may miss.
    pub(crate) fn changed_under(&mut self, root: &Path) -> Result<Vec<PathBuf>> {
        let (index, folder) = self.index_of(root)?;
        let mut found = Vec::new();
        for entry in index.unstaged.iter().filter_map(|path| index.entries.get(path)) {
            let Some(rest) = below(&folder, &entry.path) else { continue };
            if rest.is_empty() {
                return Ok(vec![root.into()]);
            }
            let file = root.join(&*String::from_utf8_lossy(rest));
            let opens_as_state = || {
                let blob = index.repository.blob(&entry.blob).unwrap_or_default();
                kind_by_opening(&file_name(&file), &blob) == Some(FileKind::State)
            };
            if is_walked(rest)
                && (is_likely_record(rest) || (may_be_record(rest) && opens_as_state()))
            {
                found.push(file);
            }
        }
        Ok(found)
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
            let entries =
                repository.index()?.into_iter().map(|(entry, _)| (entry.path.clone(), entry));
            let unstaged = repository.unstaged()?.into_iter().collect();
            self.0.insert(root.clone(), Index { entries: entries.collect(), unstaged, repository });
        }
        Ok((&self.0[&root], spelt))
    }
}
