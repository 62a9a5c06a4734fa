//! `--since`: handing a repository's commits to the library's [`History`].

use std::collections::{HashMap, HashSet};
use std::path::Path;

use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Finding, Result};
use loop_state::{History, Policy, Version};

use super::Notes;
use super::files::Files;
use super::git::Entry;
use super::range::{Range, short, too_shallow};
use super::scope::{Read, Scope};
use super::selection::Selection;

/// The history of the records under some paths, and a warning for each version that it lacks.
pub(super) fn follow<'a>(
    reference: &str,
    paths: &[&Path],
    files: &Files,
    policy: &'a Policy,
    now: DateTime<Utc>,
    note: Notes<'_>,
) -> Result<(History<'a>, Vec<Finding>)> {
    let (mut history, mut warnings) = (History::new(policy, now, None, []), Vec::new());
    for scope in &Scope::all(paths, files)? {
        let range = &Range::since(&scope.repository, reference, note)?;
        let selection = &Selection::new(scope, range, files, note)?;
        let mut walk = Walk { scope, selection, policy, now, unreadable: Vec::new() };
        history.merge(walk.through(range)?);

        // A merge brings a branch's version a second time.
        let mut seen = HashSet::new();
        for (commit, entry) in walk.unreadable.iter().filter(|(_, entry)| seen.insert(entry)) {
            warnings.push(history.unreadable(short(commit), &scope.show(&entry.path)));
        }
    }
    Ok((history, warnings))
}

struct Walk<'a, 'w> {
    scope: &'w Scope,
    selection: &'w Selection,
    policy: &'a Policy,
    now: DateTime<Utc>,
    unreadable: Vec<(&'w str, &'w Entry)>,
}

impl<'a, 'w> Walk<'a, 'w> {
    fn through(&mut self, range: &'w Range) -> Result<History<'a>> {
        let mut waiting = Waiting::new(range);
        for older in &range.starts[1..] {
            waiting.histories.insert(older, self.start(older)?);
        }
        // What lies before the ref is not this check's business.
        self.unreadable.clear();
        let mut first = self.start(&range.starts[0])?;
        for (commit, entry) in &self.unreadable {
            first.merge(self.last_readable(commit, entry)?);
        }
        waiting.histories.values().for_each(|older| first.forgive(older));
        waiting.histories.insert(&range.starts[0], first);

        for commit in &range.commits {
            let mut history = waiting.merged(&commit.parents, self.history(None, []));
            history.commit(short(&commit.id), self.versions(&commit.id)?);
            waiting.histories.insert(&commit.id, history);
        }
        Ok(waiting.merged(&range.tips, self.history(None, [])))
    }

    fn start(&mut self, commit: &'w str) -> Result<History<'a>> {
        let versions = self.versions(commit)?;
        Ok(self.history(Some(commit), versions))
    }

    /// A file that is damaged at the start would leave nothing to compare with, so the history of
    /// its record starts earlier.
    fn last_readable(&self, start: &str, entry: &Entry) -> Result<History<'a>> {
        let (repository, file) = (&self.scope.repository, String::from_utf8_lossy(&entry.path));
        for commit in repository.commits_of(&file, start)? {
            let older = repository.files(&commit, Some(&file))?.pop();
            if let Some(Read::Record(version)) =
                older.map(|entry| self.scope.load(&entry)).transpose()?
            {
                return Ok(self.history(Some(&commit), [version]));
            }
        }
        if repository.is_shallow()? {
            return Err(too_shallow(&format!("a record cannot be read at {}", short(start))));
        }
        Ok(self.history(None, []))
    }

    /// The records among the selected files of a commit.
    fn versions(&mut self, commit: &'w str) -> Result<Vec<Version>> {
        let (mut outside, mut inside) = (Vec::new(), Vec::new());
        for entry in self.selection.of(commit) {
            match (self.scope.load(entry)?, self.scope.covers(&entry.path)) {
                (Read::Record(version), true) => inside.push(version),
                (Read::Record(version), false) => outside.push(version),
                (Read::Unreadable, true) => self.unreadable.push((commit, entry)),
                (Read::Unreadable, false) | (Read::Other, _) => {}
            }
        }
        // Of two versions in one commit, the later counts.
        outside.retain(|version| self.selection.has_arrived(version));
        Ok(outside.into_iter().chain(inside).collect())
    }

    fn history(
        &self,
        start: Option<&str>,
        versions: impl IntoIterator<Item = Version>,
    ) -> History<'a> {
        History::new(self.policy, self.now, start.map(short), versions)
    }
}

/// The history at each commit, for as long as a child of it is still to come.
struct Waiting<'a, 'w> {
    histories: HashMap<&'w str, History<'a>>,
    children: HashMap<&'w str, usize>,
}

impl<'a, 'w> Waiting<'a, 'w> {
    fn new(range: &'w Range) -> Self {
        let mut children = HashMap::new();
        for parent in range.commits.iter().flat_map(|commit| &commit.parents).chain(&range.tips) {
            *children.entry(parent.as_str()).or_default() += 1;
        }
        Self { histories: HashMap::new(), children }
    }

    fn merged(&mut self, parents: &[String], empty: History<'a>) -> History<'a> {
        let mut histories = parents.iter().filter_map(|parent| {
            let children = self.children.get_mut(parent.as_str())?;
            *children -= 1;
            match children {
                0 => self.histories.remove(parent.as_str()),
                _ => self.histories.get(parent.as_str()).cloned(),
            }
        });
        let mut first = histories.next().unwrap_or(empty);
        histories.for_each(|other| first.merge(other));
        first
    }
}
