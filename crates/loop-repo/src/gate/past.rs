//! What state records are compared with: `--previous` or `--since`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use loop_schema::{Code, Error, Finding, Result};
use loop_state::{Checker, Document, History, Policy, Version};

use super::files::{Files, State, real};
use super::{Gate, since};
use crate::input;

#[derive(Default)]
pub(super) struct Past<'a> {
    /// The one previous record, and whether it stands before the only current one, whatever its loop.
    record: Option<(Document, bool)>,
    history: Option<History<'a>>,
    /// Where `--previous` points, if that is not itself a path to check.
    path: Option<PathBuf>,
    /// The records that Git is about to forget.
    untracked: Vec<PathBuf>,
    /// What belongs to no current record: deleted ones, and versions that could not be read.
    pub(super) findings: Vec<Finding>,
}

impl<'a> Past<'a> {
    pub(super) fn read(args: &Gate<'_>, files: &Files, policy: &'a Policy) -> Result<Self> {
        let Gate { now, note, .. } = *args;
        let paths: Vec<_> = args.roots().chain(&args.states).map(PathBuf::as_path).collect();
        let is_checked = |previous: &PathBuf| {
            previous.is_dir() && paths.iter().any(|path| real(path) == *previous)
        };
        let path = args.previous.as_deref().map(real).filter(|previous| !is_checked(previous));
        let mut past = Self { path, ..Self::default() };
        match (&args.since, &args.previous) {
            (Some(reference), _) => {
                let since = since::follow(reference, &paths, files, policy, now, note)?;
                (past.findings, past.untracked) = (since.warnings, since.untracked);
                past.follow(since.history, files, |_| true);
            }
            (None, Some(folder)) if input::is_folder(folder) => {
                let (mut versions, mut expected) = (Vec::new(), HashSet::new());
                // Who names single files does not ask about the folder's other loops.
                let is_expected = |old: &Path| {
                    paths.iter().any(|path| path.is_dir() || path.file_name() == old.file_name())
                };
                let older = Files::under(folder, note);
                older.found.into_iter().try_for_each(|found| found.map(drop))?;
                for State { path: file, text, .. } in older.states {
                    let version = Version::parse(&text, &file.to_string_lossy())?;
                    let id = version.loop_id().ok_or_else(|| has_no_loop(&file))?;
                    expected.extend(is_expected(&file).then(|| id.to_owned()));
                    versions.push(version);
                }
                if paths.is_empty() {
                    return Err(has_no_current());
                }
                let history = History::new(policy, now, None, versions);
                past.follow(history, files, |id| expected.contains(id));
            }
            (None, Some(file)) => {
                let record = input::parse(file, |text| input::state(file, text))?;
                if record.loop_id().is_none() && !has_open_entries(&record, policy) {
                    return Err(has_no_loop(file));
                }
                let is_for_any = files.states.len() == 1;
                let has_current = files.states.iter().any(|state| is_same_loop(&record, state));
                if !is_for_any && !has_current && !files.has_failure() {
                    return Err(has_no_current());
                }
                past.record = Some((record, is_for_any));
            }
            (None, None) => {}
        }
        let previous = args.previous.as_deref().map(real);
        if paths.iter().all(|path| Some(real(path)) == previous) && previous.is_some() {
            note("--previous names the very path that is checked, so no drop can show");
        }
        Ok(past)
    }

    /// The checker for one record.
    pub(super) fn compare(&'a self, checker: Checker<'a>, state: &State) -> Checker<'a> {
        match (&self.record, &self.history) {
            (Some((record, is_for_any)), _) if *is_for_any || is_same_loop(record, state) => {
                checker.previous(record)
            }
            (_, Some(history)) => checker.history(history),
            (_, None) => checker,
        }
    }

    /// Whether a record is a previous one that lies among those to check, and so is no duplicate.
    pub(super) fn holds(&self, state: &State) -> bool {
        self.path.as_ref().is_some_and(|path| state.real.starts_with(path))
    }

    fn follow(&mut self, history: History<'a>, files: &Files, is_expected: impl Fn(&str) -> bool) {
        let current = files
            .states
            .iter()
            .filter(|state| !self.holds(state) && !self.untracked.contains(&state.real));
        let present: HashSet<_> = current.filter_map(|state| state.loop_id.as_deref()).collect();
        // A file that cannot be read fails the check already, and may be the record that seems gone.
        if !files.has_failure() {
            self.findings.extend(history.deleted(|id| is_expected(id) && !present.contains(id)));
        }
        self.history = Some(history);
    }
}

fn is_same_loop(record: &Document, state: &State) -> bool {
    record.loop_id().map(str::trim) == state.loop_id.as_deref()
}

fn has_open_entries(record: &Document, policy: &Policy) -> bool {
    let summary = record.summary(policy);
    summary.in_progress.len() + summary.escalated.len() + summary.unresolved_risks.len() > 0
}

fn has_no_current() -> Error {
    let message = "--previous needs that loop's current state record among the paths";
    Error::new(Code::Usage, "previous", message)
}

fn has_no_loop(file: &Path) -> Error {
    let message = "this previous record has no `loop_id`, so nothing can be compared with it; add one, or mend its outer key";
    Error::new(Code::ParseError, "previous", message).in_file(file)
}
