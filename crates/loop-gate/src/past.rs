//! What state records are compared with: `--previous` or `--since`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use loop_schema::{Code, Error, Finding, Result};
use loop_state::{Checker, Document, History, Policy, Version};

use crate::files::{Files, State, real};
use crate::input;
use crate::{Gate, since};

#[derive(Default)]
pub(crate) struct Past<'a> {
    /// The previous record, if `--previous` names a file. The flag is set if only one current
    /// record is checked, in which case the two are compared whatever their `loop_id`.
    record: Option<(Document, bool)>,
    history: Option<History<'a>>,
    /// Where `--previous` points, if that is not itself a path to check.
    path: Option<PathBuf>,
    /// The records that are on disk, but that the next commit will delete.
    untracked: Vec<PathBuf>,
    /// Findings that belong to no current record: deleted records, and warnings about the Git
    /// history.
    pub(crate) findings: Vec<Finding>,
}

impl<'a> Past<'a> {
    pub(crate) fn read(args: &Gate<'_>, files: &Files, policy: &'a Policy) -> Result<Self> {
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
                // If only single files are checked, the directory's other loops do not count as
                // deleted.
                let is_expected = |old: &Path| {
                    paths.iter().any(|path| path.is_dir() || path.file_name() == old.file_name())
                };
                let older = Files::under(folder, args);
                older.found.into_iter().try_for_each(|found| found.map(drop))?;
                for State { path: file, text, .. } in older.states {
                    let version = Version::parse(&text, &file.to_string_lossy())?;
                    let id = version.loop_id().ok_or_else(|| missing_loop_id(&file))?;
                    expected.extend(is_expected(&file).then(|| id.to_owned()));
                    versions.push(version);
                }
                if paths.is_empty() {
                    return Err(missing_current_record());
                }
                let history = History::new(policy, now, None, versions);
                past.follow(history, files, |id| expected.contains(id));
            }
            (None, Some(file)) => {
                let record = input::parse(file, |text| input::state(file, text))?;
                if record.loop_id().is_none() && !has_open_entries(&record, policy) {
                    return Err(missing_loop_id(file));
                }
                let is_for_any = files.states.len() == 1;
                let has_current = files.states.iter().any(|state| is_same_loop(&record, state));
                if !is_for_any && !has_current && !files.has_failure() {
                    return Err(missing_current_record());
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
    pub(crate) fn compare(&'a self, checker: Checker<'a>, state: &State) -> Checker<'a> {
        match (&self.record, &self.history) {
            (Some((record, is_for_any)), _) if *is_for_any || is_same_loop(record, state) => {
                checker.previous(record)
            }
            (_, Some(history)) => checker.history(history),
            (_, None) => checker,
        }
    }

    /// Whether a checked record lies under `--previous`, and so is not a duplicate of the current
    /// one.
    pub(crate) fn is_previous(&self, state: &State) -> bool {
        self.path.as_ref().is_some_and(|path| state.real.starts_with(path))
    }

    fn follow(&mut self, history: History<'a>, files: &Files, is_expected: impl Fn(&str) -> bool) {
        let current = files
            .states
            .iter()
            .filter(|state| !self.is_previous(state) && !self.untracked.contains(&state.real));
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

fn missing_current_record() -> Error {
    let message = "--previous needs that loop's current state record among the paths";
    Error::new(Code::Usage, "previous", message)
}

fn missing_loop_id(file: &Path) -> Error {
    let message = "this previous record has no `loop_id`, so nothing can be compared with it; add one, or fix its outer key";
    Error::new(Code::ParseError, "previous", message).in_file(file)
}
