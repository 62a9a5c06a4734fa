//! Choosing the versions that are worth reading.

use std::collections::{HashMap, HashSet};

use loop_schema::{Code, Error, Result};
use loop_state::Version;

use super::Notes;
use super::files::{Files, real};
use super::git::Entry;
use super::range::Range;
use super::scope::{Read, Scope, below, may_be_record};
use crate::input;

pub(super) struct Selection {
    /// The files of each start, and those that each commit changed.
    entries: HashMap<String, Vec<Entry>>,
    /// The loops whose records may have moved here from files outside the scope.
    arrivals: HashSet<String>,
}

impl Selection {
    pub(super) fn new(
        scope: &Scope,
        range: &Range,
        files: &Files,
        note: Notes<'_>,
    ) -> Result<Self> {
        let changes = scope.repository.changes(&range.commits)?;
        let mut changed: HashSet<_> = changes.paths;
        let mut entries = changes.entries;
        for start in &range.starts {
            entries.insert(start.clone(), scope.repository.files(start, None)?);
        }
        // A path that is neither here nor in the history is a typing error.
        for path in &files.missing {
            let Some(spelt) = scope.spell(&real(path)) else { continue };
            if entries.values().flatten().all(|entry| below(&spelt, &entry.path).is_none()) {
                let message =
                    "cannot read: it is neither here nor in any of the commits; correct the path";
                return Err(Error::new(Code::IoError, "read", message).in_file(path));
            }
        }

        // The gate would pass an ignored record for ever.
        let committed: HashSet<_> = entries.values().flatten().map(|entry| &entry.path).collect();
        for path in scope.records().filter(|path| !committed.contains(path)) {
            note(&format!("{} is in none of the commits yet", scope.show(path)));
        }

        let is_worth = |path: &[u8], changed: &HashSet<_>| {
            scope.covers(path) && (changed.contains(path) || scope.may_have_been_record(path))
        };
        let at_start = entries[&range.starts[0]].iter();
        let at_start = at_start.filter(|entry| !changes.deleted.contains(&entry.path));
        let at_start: Vec<_> = at_start.filter(|entry| is_worth(&entry.path, &changed)).collect();
        let arrivals = arrivals(scope, &at_start, files)?;
        let mut selection = Self { entries, arrivals };

        // A record that moved came from a file that has changed, and does not hold it still.
        let mut origins = HashSet::new();
        if !selection.arrivals.is_empty() {
            changed.extend(scope.repository.uncommitted()?);
            let outside = changed.iter().filter(|path| may_be_record(path) && !scope.covers(path));
            origins.extend(outside.filter(|path| !selection.is_copy(scope, path)));
        }
        for entries in selection.entries.values_mut() {
            entries
                .retain(|entry| is_worth(&entry.path, &changed) || origins.contains(&entry.path));
        }
        Ok(selection)
    }

    pub(super) fn of(&self, commit: &str) -> &[Entry] {
        self.entries.get(commit).map_or(&[], Vec::as_slice)
    }

    pub(super) fn has_arrived(&self, version: &Version) -> bool {
        version.loop_id().is_some_and(|id| self.arrivals.contains(id))
    }

    fn is_copy(&self, scope: &Scope, path: &[u8]) -> bool {
        let file = scope.on_disk(path);
        let read =
            file.is_file().then(|| input::parse(&file, |text| Ok(scope.read(path, text.into()))));
        matches!(read, Some(Ok(Read::Record(version))) if self.has_arrived(&version))
    }
}

/// The loops that have a record today, and had none in the scope at the start that stayed in its file.
fn arrivals(scope: &Scope, at_start: &[&Entry], files: &Files) -> Result<HashSet<String>> {
    let mut loops: HashSet<_> =
        files.states.iter().filter_map(|state| state.loop_id.clone()).collect();
    for entry in at_start {
        if let Read::Record(version) = scope.load(entry)? {
            loops.remove(version.loop_id().unwrap_or_default());
        }
    }
    Ok(loops)
}
