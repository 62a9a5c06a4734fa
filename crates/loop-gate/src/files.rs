//! Reading the paths to check, and sorting their files by kind.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use loop_files::files_where;
pub(crate) use loop_files::real_path as real;
use loop_json::Json;
use loop_schema::input::Encoding;
use loop_schema::{Finding, Result};
use loop_state::{Document, Policy};

use crate::folder::leaks_in;
use crate::git::Repository;
use crate::input::content::{CALENDAR, Content, Look, kind_by_opening, sniff};
use crate::input::{self, FileKind};
use crate::layout::FOLDER_NAME;
use crate::listing::{Source, all_files};
use crate::scope::is_entered;
use crate::staged::{NOT_STAGED, Stage, Staged};
use crate::{Gate, Notes};

/// Only text is kept, since a parsed file can be many times its size.
#[derive(Default)]
pub(crate) struct Files {
    /// Errors for the files that could not be read, and warnings about policies.
    pub(crate) found: Vec<Result<Vec<Finding>>>,
    /// File names and texts, in groups that are checked together. The records of a directory form
    /// one group, and a file that was named directly is its own group.
    pub(crate) records: Vec<Vec<(String, String)>>,
    pub(crate) stores: Vec<(PathBuf, String, Encoding)>,
    pub(crate) states: Vec<State>,
    /// Paths that are not there, and may be in the history.
    pub(crate) missing: Vec<PathBuf>,
    /// The records folders among the paths and below them, with their links resolved.
    pub(crate) folders: Vec<PathBuf>,
    /// Logs, and the other files that are only searched for restricted content.
    pub(crate) searched: Vec<Source>,
    pub(crate) seen: HashSet<PathBuf>,
    /// If present, files are read as they are staged.
    pub(crate) stage: Option<Stage>,
}

pub(crate) struct State {
    pub(crate) path: PathBuf,
    /// The path with its links resolved.
    pub(crate) real: PathBuf,
    pub(crate) text: String,
    pub(crate) loop_id: Option<String>,
}

/// How to read the paths.
#[derive(Clone, Copy)]
pub(crate) struct Reading<'a> {
    pub(crate) note: Notes<'a>,
    /// What to search a records folder for. It is `None` if only its loops and their state records
    /// are wanted.
    pub(crate) policy: Option<&'a Policy>,
    gate: &'a Gate<'a>,
}

impl Reading<'_> {
    pub(crate) fn ignore(&self, file: &Path, why: &str) {
        if self.policy.is_some() {
            (self.note)(&format!("ignored {}: {why}", file.display()));
        }
    }

    fn is_records_folder(&self, path: &Path) -> bool {
        let path = real(path);
        path.ends_with(FOLDER_NAME)
            || self.gate.records.as_deref().is_some_and(|it| real(it) == path)
    }
}

impl State {
    pub(crate) fn new(path: PathBuf, text: String, record: &Document) -> Self {
        Self { real: real(&path), path, text, loop_id: record.loop_id().map(|id| id.trim().into()) }
    }
}

impl Files {
    pub(crate) fn read(gate: &Gate<'_>, policy: &Policy, policy_warnings: Vec<Finding>) -> Self {
        let mut files = Self { found: vec![Ok(policy_warnings)], ..Self::default() };
        files.stage = gate.staged.then(Stage::default);
        // A policy in a checked folder has been read, and is not warned of twice.
        files.seen.extend(gate.policies.iter().map(|path| real(path)));
        let reading = Reading { note: gate.note, policy: Some(policy), gate };
        gate.roots().for_each(|path| files.add(path, reading));
        // A store that happens to lie among the states is not one of those to check.
        let stores = files.stores.len();
        gate.states.iter().for_each(|path| files.add(path, reading));
        files.stores.truncate(stores);
        gate.logs.iter().for_each(|path| files.add_logs(path, gate.note));
        files.stage = None;
        files
    }

    /// The loops and the state records of one directory.
    pub(crate) fn under(folder: &Path, gate: &Gate<'_>) -> Self {
        let mut files = Self::default();
        files.add(folder, Reading { note: gate.note, policy: None, gate });
        files
    }

    pub(crate) fn has_failure(&self) -> bool {
        self.found.iter().any(Result::is_err)
    }

    fn add(&mut self, path: &Path, reading: Reading<'_>) {
        let staged = match self.stage.as_mut().map(|stage| stage.differing_under(path)).transpose()
        {
            Ok(staged) => staged.unwrap_or_default(),
            Err(error) => return self.found.push(Err(error)),
        };
        let is_missing = |error: io::Error| error.kind() == io::ErrorKind::NotFound;
        let is_absent = staged.is_empty() && fs::symlink_metadata(path).is_err_and(is_missing);
        let is_named = !input::is_folder(path) && staged.iter().all(|file| file == path);
        if path.ends_with(FOLDER_NAME) || reading.is_records_folder(path) {
            if self.folders.contains(&real(path)) {
                return;
            }
            self.folders.push(real(path));
            if !is_named {
                return self.add_records_folder(path, reading);
            }
            // A commit hook also runs on the branches that have no loops.
            if is_absent && self.stage.is_some() && path.ends_with(FOLDER_NAME) {
                return (reading.note)(&format!("there is no {} here", path.display()));
            }
        }
        if is_absent && reading.gate.since.is_some() {
            return self.missing.push(path.into());
        }

        let mut records = Vec::new();
        let nested = RefCell::new(BTreeSet::new());
        // The files of a records folder further down are read by that folder's own rules.
        let is_outside_nested = |file: &Path| {
            let above = file.ancestors().skip(1).take_while(|&up| up != path);
            let folder = above.filter(|up| up.ends_with(FOLDER_NAME)).last();
            nested.borrow_mut().extend(folder.map(PathBuf::from));
            folder.is_none()
        };
        if is_named {
            self.add_file(path.into(), true, &mut records, reading.note);
            if let (Some((_, text)), Some(policy)) = (records.first(), reading.policy)
                && path.ancestors().any(|folder| reading.is_records_folder(folder))
            {
                let members = Json::parse(text).ok().and_then(Json::members).unwrap_or_default();
                self.found.push(Ok(leaks_in(path, text, &members, policy)));
            }
        } else if path.exists() {
            let files = files_where(path, |file| {
                is_outside_nested(file) && is_candidate(file, reading.note)
            });
            if files.is_empty() && nested.borrow().is_empty() {
                (reading.note)(&format!("{} holds no JSON, YAML or Markdown file", path.display()));
            }
            for file in files {
                match file {
                    Ok(file) => self.add_file(file, false, &mut records, reading.note),
                    Err(error) => self.found.push(Err(error)),
                }
            }
        }
        for file in staged.into_iter().filter(|_| !is_named) {
            let is_reached = is_walked(file.strip_prefix(path).unwrap_or(&file));
            if is_reached
                && is_outside_nested(&file)
                && self.stage.as_mut().is_some_and(|it| it.is_candidate(&file))
            {
                self.add_file(file, false, &mut records, reading.note);
            }
        }
        self.records.push(records);
        nested.into_inner().iter().for_each(|folder| self.add(folder, reading));
    }

    /// Adds a file by its content. A loop, a graph or a task goes to `records`.
    pub(crate) fn add_file(
        &mut self,
        file: PathBuf,
        is_named: bool,
        records: &mut Vec<(String, String)>,
        note: Notes<'_>,
    ) {
        if !self.seen.insert(real(&file)) {
            return;
        }
        match self.content(&file, is_named) {
            Ok(Content::Store(text, encoding)) => self.stores.push((file, text, encoding)),
            Ok(Content::Record(text)) => {
                records.push((input::name(&file).to_string_lossy().into(), text))
            }
            Ok(Content::State(text, record)) => self.states.push(State::new(file, text, &record)),
            Ok(Content::Policy(warnings)) => self.found.push(Ok(input::in_file(warnings, &file))),
            Ok(Content::Skipped(why)) => skip(&file, why, note),
            Err(error) => self.found.push(Err(error)),
        }
    }

    fn add_logs(&mut self, path: &Path, note: Notes<'_>) {
        let can_be_staged = path.as_os_str() != "-" && Repository::around(&real(path)).is_some();
        let logs = all_files(path, false, self.stage.as_mut().filter(|_| can_be_staged), note);
        if logs.is_empty() && path.is_dir() {
            note(&format!("{} holds no log", path.display()));
        }
        for log in logs {
            match log {
                Ok(log) => self.searched.push(log),
                Err(error) => self.found.push(Err(error)),
            }
        }
    }

    fn content(&mut self, file: &Path, is_named: bool) -> Result<Content> {
        match self.stage.as_mut().map(|stage| stage.read(file)).transpose()? {
            Some(Staged::Absent) if file.exists() => Ok(Content::Skipped(NOT_STAGED)),
            Some(Staged::Content(bytes)) => sniff(file, is_named, Some(bytes)),
            Some(Staged::Absent | Staged::AsOnDisk) | None => sniff(file, is_named, None),
        }
    }
}

/// Whether a file of a directory may be a record, a store or a policy.
fn is_candidate(file: &Path, note: Notes<'_>) -> bool {
    let name = input::file_name(file);
    match Look::at(&name) {
        Look::Whole => true,
        Look::Not => false,
        Look::Opening => {
            let kind = opening(file).and_then(|opening| kind_by_opening(&name, &opening));
            if kind == Some(FileKind::Calendar) {
                skip(file, CALENDAR, note);
            }
            kind == Some(FileKind::State)
        }
    }
}

/// Whether a walk from a directory reaches this path below it.
fn is_walked(path: &Path) -> bool {
    path.iter().rev().skip(1).all(|name| is_entered(name.as_encoded_bytes()))
}

fn opening(file: &Path) -> Option<Vec<u8>> {
    let mut opening = Vec::new();
    // Opening a pipe would wait for its writer.
    File::open(file.is_file().then_some(file)?)
        .ok()?
        .take(1 << 12)
        .read_to_end(&mut opening)
        .ok()?;
    Some(opening)
}

pub(crate) fn skip(file: &Path, why: &str, note: Notes<'_>) {
    note(&format!("skipped {}: {why}", file.display()));
}
