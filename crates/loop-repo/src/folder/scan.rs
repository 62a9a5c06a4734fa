//! Reading the files of a folder, and sorting them by kind.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use loop_json::Json;
use loop_schema::check::first_fault;
use loop_schema::input::{Limit, decode, read_limited};
use loop_schema::{Code, Error, LoopId, OccurrenceKey, RecordKind, Result};
use loop_state::{Document, Policy};
use loop_store::Store;
use loop_store::internal::{files_where, kind_of, parallel_map};
use walkdir::WalkDir;

use super::{Damage, Holds, RUNS, duplicate};
use crate::input::content::{Content, Look, kind_by_opening, legible, sniff};
use crate::input::{self, FileKind, file_name};

/// How many files a thread reads at a time.
const FILES_IN_A_PART: usize = 256;

/// A row that no query can use, so that an unreadable file counts in an answer's `left_out`.
const DAMAGED_ROW: &str = r#"{"scope":"personal","loop_ref":false}"#;

/// What a folder holds, in the order of its paths.
#[derive(Debug, Default)]
pub(crate) struct Scan {
    pub(crate) files: Vec<RecordFile>,
    pub(crate) states: Vec<StateFile>,
    pub(crate) damage: Vec<Damage>,
}

/// A loop, a graph or a task that parses.
#[derive(Debug)]
pub(crate) struct RecordFile {
    pub(crate) path: PathBuf,
    pub(crate) kind: RecordKind,
    /// The loop that it is, or is a run of.
    pub(crate) loop_id: Option<LoopId>,
    pub(crate) key: Option<OccurrenceKey>,
}

#[derive(Debug)]
pub(crate) struct StateFile {
    pub(crate) path: PathBuf,
    pub(crate) record: Document,
}

impl StateFile {
    pub(crate) fn has_stopped(&self) -> bool {
        !self.record.summary(&Policy::default()).stop_conditions_met.is_empty()
    }
}

/// What one thread has read. Each of `scan.files` has its text in `texts`.
#[derive(Default)]
struct Part {
    scan: Scan,
    texts: Vec<String>,
}

impl Scan {
    /// Reads a folder, and puts its loops, graphs and tasks in a store.
    pub(crate) fn with_store(root: &Path) -> Result<(Self, Store)> {
        let paths = files_where(root, |path| Look::at(&file_name(path)) != Look::Not);
        let (mut scan, mut texts) = (Self::default(), Vec::new());
        for part in parallel_map(paths.chunks(FILES_IN_A_PART), |paths| Part::read(root, paths)) {
            scan.files.extend(part.scan.files);
            scan.states.extend(part.scan.states);
            scan.damage.extend(part.scan.damage);
            texts.extend(part.texts);
        }
        let rows = |kind, holds| {
            let texts = scan.files.iter().zip(&texts).filter(|(file, _)| file.kind == kind);
            let lost = scan.damage.iter().filter(|it| Some(it.holds) == holds && !it.is_parsed);
            texts.map(|(_, text)| &**text).chain(lost.map(|_| DAMAGED_ROW)).collect::<Vec<_>>()
        };
        let store = Store::of_records_folder(
            &rows(RecordKind::Loop, Some(Holds::Loop)),
            &rows(RecordKind::Task, Some(Holds::Run)),
            &rows(RecordKind::Graph, None),
        )?;
        Ok((scan, store))
    }

    pub(crate) fn files_of(
        &self,
        kind: RecordKind,
        id: &LoopId,
    ) -> impl Iterator<Item = &RecordFile> {
        self.files.iter().filter(move |file| file.kind == kind && file.loop_id.as_ref() == Some(id))
    }

    /// A loop's state record. It is an error if there are two, or if the only candidate is unreadable.
    pub(crate) fn state(&self, id: &LoopId) -> Result<Option<&StateFile>> {
        let is_own =
            |state: &&StateFile| state.record.loop_id().map(str::trim) == Some(id.as_str());
        let mut states = self.states.iter().filter(is_own);
        match (states.next(), states.next()) {
            (Some(first), Some(second)) => {
                Err(duplicate(Code::DuplicateState, &first.path, &second.path))
            }
            (None, _) => self.refuse_damage(id, Holds::State).map(|()| None),
            (only, None) => Ok(only),
        }
    }

    /// Fails if a damaged file may be this loop's record, its state record, or one of its runs.
    pub(crate) fn refuse_damage(&self, id: &LoopId, holds: Holds) -> Result<()> {
        let damage =
            self.damage.iter().find(|damage| damage.holds == holds && damage.may_be_of(id));
        damage.map_or(Ok(()), |damage| Err(damage.error.clone()))
    }
}

/// Whether one of the first files near the top of a directory is a loop's record.
pub(super) fn has_loop_record(directory: &Path) -> bool {
    let entries = WalkDir::new(directory).max_depth(3).into_iter().flatten().take(1000);
    let mut files = entries.filter(|entry| entry.file_type().is_file());
    files.any(|entry| {
        let is_loop = |text: &str| Ok(Json::parse(text)?.members().and_then(|it| kind_of(&it)));
        entry.path().extension().is_some_and(|extension| extension == "json")
            && input::parse(entry.path(), is_loop) == Ok(Some(RecordKind::Loop))
    })
}

impl Part {
    fn read(root: &Path, paths: &[Result<PathBuf>]) -> Self {
        let mut part = Self::default();
        for path in paths {
            let added = path
                .as_ref()
                .map_err(Error::clone)
                .and_then(|path| part.add(root, path).map_err(|error| error.in_file(path)));
            part.scan.damage.extend(added.err().map(|error| Damage::unparsed(root, error)));
        }
        part
    }

    fn add(&mut self, root: &Path, path: &Path) -> Result<()> {
        let text = match Look::at(&file_name(path)) {
            Look::Opening | Look::Not if !may_be_record(path)? => return Ok(()),
            Look::Opening | Look::Not | Look::Whole => read(path),
        };
        // Nearly every file is a run, which one pass can recognise.
        if text.is_some_and(|text| self.add_record(root, path, text, true)) {
            return Ok(());
        }
        let is_record = match sniff(path, false)? {
            Content::Record(text) => self.add_record(root, path, text, false),
            Content::State(_, record) if record.loop_id().is_none() => {
                let message = "this state record has no `loop_id`; add the id of its loop";
                return Err(Error::new(Code::InvalidState, "loop_id", message));
            }
            Content::State(_, record) => {
                self.scan.states.push(StateFile { path: path.into(), record });
                true
            }
            Content::Store(..) | Content::Policy(_) | Content::Skipped(_) => false,
        };
        if !is_record && is_among_runs(path) {
            let message =
                "this lies among the runs, but is not a task record; restore or remove it";
            return Err(Error::new(Code::InvalidRecord, "record", message));
        }
        Ok(())
    }

    /// Returns whether the text is a loop, a graph or a task.
    fn add_record(&mut self, root: &Path, path: &Path, text: String, needs_tag: bool) -> bool {
        let Ok(json) = Json::parse(&text) else { return false };
        let members = json.members().unwrap_or_default();
        let is_tagged =
            |kind: &RecordKind| members.get("schema").is_some_and(|it| it.is(kind.schema()));
        let Some(kind) = kind_of(&members).filter(|kind| !needs_tag || is_tagged(kind)) else {
            return false;
        };
        let file = RecordFile {
            path: path.into(),
            kind,
            loop_id: members.parsed(if kind == RecordKind::Task { "loop_ref" } else { "loop_id" }),
            key: members.parsed("occurrence_key"),
        };
        if let Some(fault) = first_fault(kind, json, &members) {
            let message = format!("invalid at `{}`: {}", fault.finding.path, fault.finding.message);
            let error = Error::new(Code::InvalidRecord, fault.finding.path, message);
            let error = error.at_offset(&text, fault.offset).in_file(path);
            self.scan.damage.push(Damage::invalid(root, &file, &members, error));
        }
        self.scan.files.push(file);
        self.texts.push(text);
        true
    }
}

/// The text of a small file, or `None` if the careful reader must say what is wrong with it.
fn read(path: &Path) -> Option<String> {
    let bytes = read_limited(File::open(path).ok()?, 0, Limit::Record).ok()?;
    let (mut text, _) = decode(bytes).ok()?;
    text.shrink_to_fit();
    Some(text)
}

/// Whether a file with an unusual name starts as a record does.
fn may_be_record(path: &Path) -> Result<bool> {
    let (name, mut opening) = (file_name(path), Vec::new());
    let read = |file: File| file.take(1 << 12).read_to_end(&mut opening);
    File::open(path).and_then(read).map_err(|error| Error::io("read", &error))?;
    Ok(kind_by_opening(&name, &opening) == Some(FileKind::State)
        || FileKind::of(&name, &legible(&opening)) == FileKind::Record)
}

fn is_among_runs(path: &Path) -> bool {
    path.parent().is_some_and(|parent| parent.ends_with(RUNS))
        && path.extension().is_some_and(|extension| extension == "json")
}
