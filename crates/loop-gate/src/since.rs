//! `--since`: handing a repository's commits to the library's [`History`].

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;

use loop_files::parallel;
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Finding, Result};
use loop_state::internal::restricted_in;
use loop_state::{History, Policy, Version};

use crate::Notes;
use crate::files::Files;
use crate::git::{Entry, no_history};
use crate::leaks::Leaks;
use crate::range::{Range, short, too_shallow};
use crate::scope::{Read, Scope, is_garbled};
use crate::selection::Selection;

/// How many versions are parsed at once, and so are in memory together.
const BATCH: usize = 16;

/// What the commits since a ref show.
pub(crate) struct Since<'a> {
    pub(crate) history: History<'a>,
    /// Versions that could not be read, and restricted content that is only in the history.
    pub(crate) warnings: Vec<Finding>,
    /// The records that are on disk, but that the next commit will delete.
    pub(crate) untracked: Vec<PathBuf>,
}

/// Follows the records under some paths.
pub(crate) fn follow<'a>(
    reference: &str,
    paths: &[&Path],
    files: &Files,
    policy: &'a Policy,
    now: DateTime<Utc>,
    note: Notes<'_>,
) -> Result<Since<'a>> {
    // A note may name a deleted file, and that name can be restricted too.
    let note = &|text: &str| {
        note(if restricted_in(policy, text).is_empty() {
            text
        } else {
            "a state record with a restricted file name is deleted or not committed"
        })
    };
    let (mut history, mut leaks) = (History::new(policy, now, None, []), Leaks::new(policy));
    let (mut warnings, mut untracked, mut current) = (Vec::new(), Vec::new(), Vec::new());
    files.states.iter().for_each(|state| leaks.ignore(&state.text));
    for scope in &Scope::all(paths, files)? {
        let range = &Range::since(&scope.repository, reference, note)?;
        let selection = &Selection::new(scope, range, files, note)?;
        let mut walk =
            CommitWalk { scope, selection, policy, now, unreadable: Vec::new(), leaks: &mut leaks };
        history.merge(walk.through(range)?);

        // A merge brings a branch's version a second time.
        let mut seen = HashSet::new();
        for (commit, entry) in walk.unreadable.iter().filter(|(_, entry)| seen.insert(entry)) {
            warnings.push(history.unreadable(short(commit), &scope.show(&entry.path)));
        }
        for path in &selection.untracked {
            note(&format!(
                "{} counts as deleted, since it is no longer staged; `git add` it",
                scope.show(path)
            ));
            untracked.push(scope.repository.on_disk(path));
        }
        current.extend(files.states.iter().filter_map(|state| {
            Some((scope.show(&scope.repository.git_path(&state.real)?), state.loop_id.as_deref()?))
        }));
    }
    history.correct_ids(current.iter().map(|(file, id)| (&**file, *id)));
    warnings.append(&mut leaks.warnings);
    Ok(Since { history, warnings, untracked })
}

struct CommitWalk<'a, 'w> {
    scope: &'w Scope,
    selection: &'w Selection,
    policy: &'a Policy,
    now: DateTime<Utc>,
    unreadable: Vec<(&'w str, &'w Entry)>,
    leaks: &'w mut Leaks<'a>,
}

impl<'a, 'w> CommitWalk<'a, 'w> {
    fn through(&mut self, range: &'w Range) -> Result<History<'a>> {
        let mut waiting = Waiting::new(range);
        for older in &range.starts[1..] {
            waiting.histories.insert(older, self.start(older)?);
        }
        // Unreadable versions from before the ref are not reported.
        self.unreadable.clear();
        let mut first = self.start(&range.starts[0])?;
        for (commit, entry) in &self.unreadable {
            first.merge(self.last_readable(commit, entry)?);
        }
        waiting.histories.values().for_each(|older| first.forgive(older));
        waiting.histories.insert(&range.starts[0], first);

        let changed = range.commits.iter().flat_map(|commit| self.selection.of(&commit.id));
        let (changed, scope) = (Vec::from_iter(changed), self.scope);
        thread::scope(|threads| {
            // Parsing is most of the work for a long history, and comparing is a fifth of it. So the
            // next batch is parsed while this one is compared.
            let (sender, batches) = mpsc::sync_channel(1);
            let load = |batch: &[&Entry]| parallel::map(batch.iter(), |entry| scope.load(entry));
            let mut unloaded = changed.chunks(BATCH);
            threads.spawn(move || unloaded.try_for_each(|batch| sender.send(load(batch)).ok()));
            let mut loaded = batches.into_iter().flatten();
            for commit in &range.commits {
                let mut history = waiting.merged(&commit.parents, self.history(None, []));
                history.commit(short(&commit.id), self.versions(&commit.id, &mut loaded, false)?);
                waiting.histories.insert(&commit.id, history);
            }
            Ok(waiting.merged(&range.tips, self.history(None, [])))
        })
    }

    fn start(&mut self, commit: &'w str) -> Result<History<'a>> {
        let scope = self.scope;
        let loaded = self.selection.of(commit).iter().map(|entry| scope.load(entry));
        let versions = self.versions(commit, loaded, true)?;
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
        if matches!(self.scope.load(entry)?, Read::Unreadable(bytes) if is_garbled(&bytes)) {
            let message = format!(
                "at {} and before it, this file is binary or encrypted, so there is nothing to compare with; set up its Git filter, or check since a later commit",
                short(start)
            );
            return Err(no_history(message).in_file(self.scope.show(&entry.path)));
        }
        Ok(self.history(None, []))
    }

    /// The records among the selected files of a commit, which it takes from `loaded`.
    fn versions(
        &mut self,
        commit: &'w str,
        loaded: impl Iterator<Item = Result<Read>>,
        is_start: bool,
    ) -> Result<Vec<Version>> {
        let (mut outside, mut inside) = (Vec::new(), Vec::new());
        for (entry, read) in self.selection.of(commit).iter().zip(loaded) {
            let is_inside = self.scope.covers(&entry.path);
            let mut scan = |text: &str| match is_start {
                true => self.leaks.ignore(text),
                false => self.leaks.scan(short(commit), &self.scope.show(&entry.path), text),
            };
            let is_stray = self.scope.is_stray(&entry.path);
            match read? {
                Read::Record(version) if is_stray && self.selection.is_placed(&version) => {}
                Read::Record(version) if is_inside || self.selection.follows(&version) => {
                    scan(version.as_str());
                    if is_inside && !is_stray { &mut inside } else { &mut outside }.push(version);
                }
                Read::Unreadable(bytes) if is_inside && !is_stray => {
                    scan(&String::from_utf8_lossy(&bytes));
                    self.unreadable.push((commit, entry));
                }
                Read::Record(_) | Read::Unreadable(_) | Read::Other => {}
            }
        }
        // Of two versions in one commit, the later counts.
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
