//! Reading the paths to check, and sorting their files by kind.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use loop_files::files_where;
use loop_schema::input::Encoding;
use loop_schema::{Finding, Result};

use crate::folder::Scan;
use crate::input::content::{CALENDAR, Content, Look, kind_by_opening, sniff_version};
use crate::input::{self, FileKind};
use crate::staged::{Stage, Staged};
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
    seen: HashSet<PathBuf>,
    /// If present, files are read as they are staged.
    stage: Option<Stage>,
}

pub(crate) struct State {
    pub(crate) path: PathBuf,
    /// The path with its links resolved.
    pub(crate) real: PathBuf,
    pub(crate) text: String,
    pub(crate) loop_id: Option<String>,
}

impl Files {
    pub(crate) fn read(args: &Gate<'_>, policy_warnings: Vec<Finding>) -> Self {
        let mut files = Self { found: vec![Ok(policy_warnings)], ..Self::default() };
        files.stage = args.staged.then(Stage::default);
        // A policy in a checked folder has been read, and is not warned of twice.
        files.seen.extend(args.policies.iter().map(|path| real(path)));
        let may_be_missing = args.since.is_some();
        args.roots().for_each(|path| files.add(path, may_be_missing, args.note));
        if let Some(folder) = args.whole_folder().filter(|folder| folder.is_dir()) {
            files.add_rest_of(&Scan::of(folder), args.note);
        }
        // A store that happens to lie among the states is not one of those to check.
        let stores = files.stores.len();
        args.states.iter().for_each(|path| files.add(path, may_be_missing, args.note));
        files.stores.truncate(stores);
        files
    }

    /// Adds what the directory walk missed in a records folder: records with unusual names, and
    /// other files in places where a record belongs.
    fn add_rest_of(&mut self, scan: &Scan, note: Notes<'_>) {
        let known: HashSet<_> =
            self.records.iter().flatten().map(|(name, _)| name.clone()).collect();
        for file in scan.records.iter().filter(|path| !known.contains(&*path.to_string_lossy())) {
            self.add(file, false, note);
        }
        self.records = vec![self.records.drain(..).flatten().collect()];
        // The folder is what is on disk, which need not be what is staged.
        if self.stage.is_some() {
            return;
        }
        let reported: Vec<_> = self.found.iter().filter_map(|it| it.clone().err()).collect();
        for damage in &scan.damage {
            if reported.iter().all(|error| error.file() != damage.file()) {
                self.found.push(Ok(vec![Finding::from(damage)]));
            }
        }
    }

    /// The files of one directory.
    pub(crate) fn under(folder: &Path, note: Notes<'_>) -> Self {
        let mut files = Self::default();
        files.add(folder, false, note);
        files
    }

    pub(crate) fn has_failure(&self) -> bool {
        self.found.iter().any(Result::is_err)
    }

    fn add(&mut self, path: &Path, may_be_missing: bool, note: Notes<'_>) {
        let is_missing = |error: io::Error| error.kind() == io::ErrorKind::NotFound;
        let staged = match self.stage.as_mut().map(|stage| stage.changed_under(path)).transpose() {
            Ok(staged) => staged.unwrap_or_default(),
            Err(error) => return self.found.push(Err(error)),
        };
        if may_be_missing && staged.is_empty() && fs::symlink_metadata(path).is_err_and(is_missing)
        {
            return self.missing.push(path.into());
        }
        let is_named = !input::is_folder(path) && staged.iter().all(|file| file == path);
        let on_disk = match is_named {
            true => vec![Ok(path.into())],
            false if path.exists() => candidates(path, note),
            false => Vec::new(),
        };
        let mut records = Vec::new();
        for file in on_disk.into_iter().chain(staged.into_iter().map(Ok)) {
            let content = file.and_then(|file| {
                let is_new = self.seen.insert(real(&file));
                is_new
                    .then(|| self.content(&file, is_named).map(|content| (file, content)))
                    .transpose()
            });
            match content {
                Ok(None) => {}
                Ok(Some((file, Content::Store(text, encoding)))) => {
                    self.stores.push((file, text, encoding))
                }
                Ok(Some((file, Content::Record(text)))) => {
                    records.push((input::name(&file).to_string_lossy().into_owned(), text))
                }
                Ok(Some((path, Content::State(text, record)))) => {
                    let loop_id = record.loop_id().map(|id| id.trim().into());
                    self.states.push(State { real: real(&path), path, text, loop_id })
                }
                Ok(Some((file, Content::Policy(warnings)))) => {
                    self.found.push(Ok(input::in_file(warnings, &file)))
                }
                Ok(Some((file, Content::Skipped(why)))) => skip(&file, why, note),
                Err(error) => self.found.push(Err(error)),
            }
        }
        self.records.push(records);
    }

    fn content(&mut self, file: &Path, is_named: bool) -> Result<Content> {
        match self.stage.as_mut().map(|stage| stage.read(file)).transpose()? {
            Some(Staged::Absent) if file.exists() => Ok(Content::Skipped("it is not staged")),
            Some(Staged::Content(bytes)) => sniff_version(file, is_named, Some(bytes)),
            Some(Staged::Absent | Staged::AsOnDisk) | None => sniff_version(file, is_named, None),
        }
    }
}

/// A path with its links resolved, as far as it exists.
pub(crate) fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let resolved =
        |known: &Path| Some((fs::canonicalize(known).ok()?, path.strip_prefix(known).ok()?));
    let found = path.ancestors().find_map(resolved);
    found.map_or_else(
        || path.clone(),
        |(known, rest)| known.components().chain(rest.components()).collect(),
    )
}

/// The files below a directory that may be records, stores or policies.
fn candidates(folder: &Path, note: Notes<'_>) -> Vec<Result<PathBuf>> {
    let files = files_where(folder, |file| {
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
    });
    if files.is_empty() {
        note(&format!("{} holds no JSON, YAML or Markdown file", folder.display()));
    }
    files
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

fn skip(file: &Path, why: &str, note: Notes<'_>) {
    note(&format!("skipped {}: {why}", file.display()));
}
