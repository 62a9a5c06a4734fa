//! Records that moved into the checked paths, and those that were lost on the way.

use std::collections::{BTreeSet, HashMap, HashSet};

use loop_schema::Result;

use crate::Notes;
use crate::files::Files;
use crate::git::Entry;
use crate::input;
use crate::scope::{Read, Scope, below, is_likely_record};

/// What must be followed outside the scope.
pub(crate) struct Moves {
    pub(crate) loops: HashSet<String>,
    /// The files that may have held their records.
    pub(crate) origins: HashSet<Vec<u8>>,
}

impl Moves {
    /// `stayed` are the scope's files that have been there from the start, `all` the versions of
    /// every file, and `outside` the paths beyond the scope that have changed.
    pub(crate) fn find<'a>(
        scope: &Scope,
        files: &Files,
        stayed: impl Iterator<Item = &'a Entry>,
        all: &[&Entry],
        outside: BTreeSet<&[u8]>,
        note: Notes<'_>,
    ) -> Result<Self> {
        let present: HashMap<_, _> = files
            .states
            .iter()
            .filter_map(|state| Some((state.loop_id.as_deref()?, &state.real)))
            .collect();
        let mut loops: HashSet<_> = present.keys().map(|id| id.to_string()).collect();
        for entry in stayed {
            if let Read::Record(version) = scope.load(entry)? {
                loops.remove(version.loop_id().unwrap_or_default());
            }
        }
        let has_arrivals = !loops.is_empty();
        if has_arrivals {
            scope.repository.find_filters(outside.iter().copied())?;
        }

        let is_deleted =
            |path: &[u8]| outside.contains(path) && !scope.repository.on_disk(path).exists();
        let mut deleted = BTreeSet::new();
        for entry in all.iter().filter(|entry| is_deleted(&entry.path)) {
            if (has_arrivals || is_likely_record(&entry.path))
                && let Read::Record(version) = scope.load(entry)?
            {
                deleted.extend(version.loop_id().map(|id| (&*entry.path, id.to_owned())));
            }
        }
        if !has_arrivals && deleted.is_empty() {
            return Ok(Self { loops, origins: HashSet::new() });
        }
        let elsewhere: HashMap<_, _> =
            outside.iter().filter_map(|path| Some((*path, loop_in(scope, path)?))).collect();

        // A directory from which a record moved here is the former name of the checked one.
        let former = deleted.iter().filter(|(_, id)| loops.contains(id)).filter_map(|(old, id)| {
            let new = scope.repository.git_path(present[&**id])?;
            Some(former_directory(old, scope.within_named(&new)?))
        });
        let former: BTreeSet<_> = former.collect();
        let alive: HashSet<_> =
            elsewhere.values().map(String::as_str).chain(present.keys().copied()).collect();
        for (path, id) in deleted.iter().filter(|(_, id)| !alive.contains(&**id)) {
            // The repository root contains every path, so only its direct children count.
            let holds = |folder: &&[u8]| {
                below(folder, path).is_some_and(|rest| !folder.is_empty() || !rest.contains(&b'/'))
            };
            if former.iter().any(holds) {
                loops.insert(id.clone());
            } else {
                note(&format!(
                    "the state record {} was deleted, but lies outside the checked paths; check its directory to see what was dropped",
                    scope.show(path)
                ));
            }
        }
        // A file that still holds the record is a copy, and not where it came from.
        let is_origin =
            |path: &&[u8]| has_arrivals && elsewhere.get(path).is_none_or(|id| !loops.contains(id));
        Ok(Self {
            origins: outside.iter().copied().filter(is_origin).map(Vec::from).collect(),
            loops,
        })
    }
}

/// The loop whose record a file holds today.
fn loop_in(scope: &Scope, path: &[u8]) -> Option<String> {
    let file = Some(scope.repository.on_disk(path)).filter(|file| file.is_file())?;
    match input::parse(&file, |text| Ok(scope.read(path, text.into()))).ok()? {
        Read::Record(version) => version.loop_id().map(String::from),
        Read::Unreadable(_) | Read::Other => None,
    }
}

/// The former directory of a moved file. `old` is the file's former path, and `below_new` is its
/// path relative to the checked directory that holds it now.
fn former_directory<'a>(old: &'a [u8], below_new: &[u8]) -> &'a [u8] {
    let depth =
        if old.ends_with(below_new) { below_new.split(|&byte| byte == b'/').count() } else { 1 };
    old.rsplitn(depth + 1, |&byte| byte == b'/').nth(depth).unwrap_or_default()
}
