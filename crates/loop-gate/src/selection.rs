//! Choosing the versions that are worth reading.

use std::collections::{BTreeSet, HashMap, HashSet};

use loop_schema::{Code, Error, Result};
use loop_state::Version;

use crate::Notes;
use crate::files::{Files, real};
use crate::git::{Entry, Watch, no_history};
use crate::layout::Place;
use crate::moves::Moves;
use crate::range::Range;
use crate::scope::{Read, Scope, below, may_be_record};

pub(crate) struct Selection {
    /// The files of each start, and those that each commit changed.
    entries: HashMap<String, Vec<Entry>>,
    /// The loops that are followed in files outside the scope too.
    followed: HashSet<String>,
    /// The loops whose `state.yaml` was in its usual place from the start.
    placed: HashSet<String>,
    /// The records that are on disk and in `HEAD`, but that the next commit will delete.
    pub(crate) untracked: Vec<Vec<u8>>,
}

impl Selection {
    pub(crate) fn new(
        scope: &Scope,
        range: &Range,
        files: &Files,
        note: Notes<'_>,
    ) -> Result<Self> {
        let repository = &scope.repository;
        let changes = repository.changes(&range.commits)?;
        let mut entries = changes.entries;
        for start in &range.starts {
            entries.insert(start.clone(), repository.files(start, None)?);
        }
        let all: Vec<_> = entries.values().flatten().collect();
        refuse_unknown_paths(scope, &all, files)?;
        // A record that Git ignores has no history, so the gate would always pass it silently.
        let committed: HashSet<_> = all.iter().map(|entry| &entry.path).collect();
        for path in scope.records().filter(|path| !committed.contains(path)) {
            note(&format!("{} is in none of the commits yet", scope.show(path)));
        }

        let is_worth = |path: &[u8]| {
            scope.covers(path) && (changes.paths.contains(path) || scope.may_have_been_record(path))
        };
        repository
            .find_filters(committed.iter().map(|path| &path[..]).filter(|path| is_worth(path)))?;
        let uncommitted: BTreeSet<_> = repository.uncommitted()?.into_iter().collect();
        let staged = staged_paths(scope)?;
        let untracked =
            scope.records().filter(|path| uncommitted.contains(*path) && !staged.contains(*path));
        let untracked = untracked.cloned().collect();

        let at_start = entries[&range.starts[0]].iter();
        let stayed = at_start
            .filter(|entry| !changes.deleted.contains(&entry.path) && is_worth(&entry.path));
        let changed = changes.paths.iter().chain(&uncommitted).map(Vec::as_slice);
        let outside = changed.filter(|path| {
            may_be_record(path) && !scope.covers(path) && scope.place(path).is_none()
        });
        let moves = Moves::find(scope, files, stayed, &all, outside.collect(), note)?;
        for entries in entries.values_mut() {
            entries.retain(|entry| is_worth(&entry.path) || moves.origins.contains(&entry.path));
        }
        let placed =
            entries[&range.starts[0]].iter().filter_map(|entry| match scope.place(&entry.path) {
                Some(Place::State(id)) => Some(id.into()),
                _ => None,
            });
        Ok(Self { placed: placed.collect(), entries, followed: moves.loops, untracked })
    }

    pub(crate) fn of(&self, commit: &str) -> &[Entry] {
        self.entries.get(commit).map_or(&[], Vec::as_slice)
    }

    /// Whether a loop's record has been in its usual place throughout, so that any other is a copy.
    pub(crate) fn is_placed(&self, version: &Version) -> bool {
        version.loop_id().is_some_and(|id| self.placed.contains(id))
    }

    /// Whether a version that lies outside the scope counts.
    pub(crate) fn follows(&self, version: &Version) -> bool {
        version.loop_id().is_some_and(|id| self.followed.contains(id))
    }
}

/// A path that is neither on disk nor in the history must be a typo.
fn refuse_unknown_paths(scope: &Scope, entries: &[&Entry], files: &Files) -> Result<()> {
    for path in &files.missing {
        let Some(spelt) = scope.repository.git_path(&real(path)) else { continue };
        if entries.iter().all(|entry| below(&spelt, &entry.path).is_none()) {
            let message =
                "cannot read: it is neither here nor in any of the commits; correct the path";
            return Err(Error::new(Code::IoError, "read", message).in_file(path));
        }
    }
    Ok(())
}

/// The paths in the index. Fails if a sparse checkout leaves out a record, which would look deleted.
fn staged_paths(scope: &Scope) -> Result<HashSet<Vec<u8>>> {
    let index = scope.repository.index()?;
    for (entry, _) in
        index.iter().filter(|(entry, watch)| *watch == Watch::Sparse && scope.covers(&entry.path))
    {
        if !scope.repository.on_disk(&entry.path).exists()
            && !matches!(scope.load(entry)?, Read::Other)
        {
            let message = "the sparse checkout leaves out this state record; add it with `git sparse-checkout add`, or check other paths";
            return Err(no_history(message).in_file(scope.show(&entry.path)));
        }
    }
    Ok(index.into_iter().map(|(entry, _)| entry.path).collect())
}
