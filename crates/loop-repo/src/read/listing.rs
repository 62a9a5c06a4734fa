//! The records of a folder, apart from the runs in their usual place. Those can be very many, so
//! they are read for one loop at a time.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use loop_gate::layout::{LOOP_FILE, Place, RUNS, STATE_FILE};
use loop_schema::input::Syntax;
use loop_schema::{Code, Error, LoopId, RecordKind, Result};
use loop_state::Document;
use loop_state::internal::{Repair, field_names};

use super::record::read_text;
use super::{Damage, Record, StateFile};

#[derive(Debug, Default)]
pub(crate) struct Listing {
    pub(crate) root: PathBuf,
    pub(crate) records: Vec<Record>,
    pub(crate) damage: Vec<Damage>,
    /// The files that may be the state record of a loop with no `state.yaml` of its own.
    other_files: Vec<PathBuf>,
    other_states: OnceLock<Vec<StateFile>>,
}

impl Listing {
    /// Lists a folder, which may be missing.
    pub(crate) fn read(root: &Path) -> Self {
        let mut listing = Self { root: root.into(), ..Self::default() };
        let (mut with_runs, mut states) = (Vec::new(), Vec::new());
        for path in entries(root).unwrap_or_default() {
            let name = path.file_name().unwrap_or_default();
            let Some(id) = name.to_str().and_then(|name| name.parse::<LoopId>().ok()) else {
                listing.add_below(&path);
                continue;
            };
            match entries(&path) {
                Ok(paths) => {
                    for path in paths {
                        match path.file_name().and_then(|name| name.to_str()) {
                            Some(RUNS) => with_runs.push(id.clone()),
                            Some(STATE_FILE) => states.push((id.clone(), path)),
                            _ => listing.add_below(&path),
                        }
                    }
                }
                Err(error) if error.kind() == ErrorKind::NotADirectory => {}
                Err(error) => {
                    let error = Error::io("read", &error).in_file(path);
                    listing.damage.push(Damage {
                        error,
                        kind: RecordKind::Loop,
                        loop_id: Some(id),
                    });
                }
            }
        }

        // A directory such as `loop_archive` is named like a loop, and may hold any loop's records.
        let ids = listing.loop_ids();
        let strays = states.into_iter().filter(|(id, _)| !ids.contains(id));
        listing.other_files.extend(strays.map(|(_, path)| path));
        for id in with_runs.into_iter().filter(|id| !ids.contains(id)) {
            listing.add_below(&listing.home(&id).join(RUNS));
        }
        listing
    }

    /// The directory in which we put a loop's new files.
    pub(crate) fn home(&self, id: &LoopId) -> PathBuf {
        self.root.join(id.as_str())
    }

    pub(crate) fn of_kind(&self, kind: RecordKind) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(move |record| record.kind == kind)
    }

    /// Every loop that has a record, even a damaged one.
    pub(crate) fn loop_ids(&self) -> BTreeSet<LoopId> {
        let damaged = self.damage.iter().filter(|damage| damage.kind == RecordKind::Loop);
        let ids = self.of_kind(RecordKind::Loop).map(|record| &record.loop_id);
        ids.chain(damaged.map(|damage| &damage.loop_id)).flatten().cloned().collect()
    }

    /// A loop's record, valid or not. A record in its usual place wins over a copy elsewhere.
    pub(crate) fn loop_file(&self, id: &LoopId) -> Result<Option<&Record>> {
        let is_own = |loop_id: &Option<LoopId>| loop_id.as_ref() == Some(id);
        let mut files: Vec<_> =
            self.of_kind(RecordKind::Loop).filter(|it| is_own(&it.loop_id)).collect();
        let usual = [self.home(id).join(LOOP_FILE), self.home(id).with_extension("json")];
        let mut damage =
            self.damage.iter().filter(|it| it.kind == RecordKind::Loop && is_own(&it.loop_id));
        if files.iter().any(|file| usual.contains(&file.path)) {
            files.retain(|file| usual.contains(&file.path));
        } else if let Some(damage) = damage.next() {
            return Err(damage.error.clone());
        }
        match files[..] {
            [first, second, ..] => Err(duplicate(Code::DuplicateId, &first.path, &second.path)),
            _ => Ok(files.pop()),
        }
    }

    /// The record of a loop that must exist and be valid.
    pub(crate) fn require_loop(&self, id: &LoopId) -> Result<&Record> {
        let record = self.loop_file(id)?.ok_or_else(|| {
            let message =
                format!("there is no loop `{id}` here; create it with `loops new {id} --save`");
            Error::new(Code::UnknownTaskLoop, "loop_id", message).in_file(&self.root)
        })?;
        record.fault.clone().map_or(Ok(record), Err)
    }

    /// A loop's state record. A `state.yaml` that names another loop is not this loop's.
    pub(crate) fn state(&self, id: &LoopId) -> Result<Option<StateFile>> {
        let usual = self.home(id).join(STATE_FILE);
        if usual.symlink_metadata().is_ok() {
            let state = StateFile::read(&usual)?;
            if state.record.loop_id().is_none() {
                let message = "this state record has no `loop_id`; add the id of its loop";
                return Err(Error::new(Code::InvalidState, "loop_id", message).in_file(usual));
            }
            return Ok(state.belongs_to(id).then_some(state));
        }
        // It is read again, since it may have been edited after the folder was listed.
        let found = StateFile::find(self.other_states(), id)?;
        found.map(|state| StateFile::read(&state.path)).transpose()
    }

    /// The file of a loop's state record, even if that is damaged.
    pub(crate) fn state_path(&self, id: &LoopId) -> Option<PathBuf> {
        let usual = self.home(id).join(STATE_FILE);
        if usual.symlink_metadata().is_ok() {
            Some(usual)
        } else {
            Some(self.state(id).ok()??.path)
        }
    }

    /// The state records that are not the `state.yaml` of a loop. A link is not a second record.
    pub(crate) fn other_states(&self) -> &[StateFile] {
        self.other_states.get_or_init(|| {
            let mut seen = BTreeSet::new();
            let files =
                self.other_files.iter().filter(|path| seen.insert(path.canonicalize().ok()));
            let states = files.filter_map(|path| StateFile::read(path).ok());
            states.filter(|state| is_state(&state.record)).collect()
        })
    }

    /// Every record, including all runs, in the order of their paths. A copy of a record that is in
    /// its usual place is left out.
    pub(crate) fn into_all_records(mut self) -> (Vec<Record>, Vec<Damage>) {
        for id in self.loop_ids() {
            let runs = self.home(&id).join(RUNS);
            if runs.symlink_metadata().is_ok() {
                self.add_below(&runs);
            }
        }
        let is_usual = |record: &Record| match Place::of(
            record.path.strip_prefix(&self.root).unwrap_or(&record.path),
        ) {
            Place::Loop(id) | Place::Run(id) => record.loop_id == Some(id),
            Place::Imported(RecordKind::Loop) => record
                .loop_id
                .as_ref()
                .is_some_and(|id| record.path.file_stem() == Some(id.as_str().as_ref())),
            _ => false,
        };
        let identity = |record: &Record| {
            (record.kind == RecordKind::Loop, record.loop_id.clone(), record.key.clone())
        };
        let (mut records, others): (Vec<_>, Vec<_>) = self.records.drain(..).partition(is_usual);
        let usual: HashSet<_> = records.iter().map(identity).collect();
        records.extend(others.into_iter().filter(|record| !usual.contains(&identity(record))));
        records.sort_by(|a, b| a.path.cmp(&b.path));
        (records, self.damage)
    }

    /// Adds a file, or every file below a directory.
    fn add_below(&mut self, path: &Path) {
        for path in files_below(path) {
            self.add(&path, Place::of(path.strip_prefix(&self.root).unwrap_or(&path)));
        }
    }

    fn add(&mut self, path: &Path, place: Place) {
        let (kind, loop_id) = match place {
            Place::Loop(id) => (RecordKind::Loop, Some(id)),
            Place::Run(id) => (RecordKind::Task, Some(id)),
            Place::Imported(kind) => {
                (kind, path.file_stem().and_then(|id| id.to_str()?.parse().ok()))
            }
            Place::Elsewhere(syntax) => {
                match (syntax == Syntax::Json).then(|| Record::elsewhere(path)).flatten() {
                    Some(record) => self.records.push(record),
                    None => self.other_files.push(path.into()),
                }
                return;
            }
            Place::State(_) | Place::Job(_) | Place::Prompt(_) | Place::Ignored => return,
        };
        match read_text(path).and_then(|text| Record::in_place(path, text, kind)) {
            Ok(record) => {
                self.records.push(Record { loop_id: record.loop_id.or(loop_id), ..record });
            }
            Err(error) => self.damage.push(Damage { error, kind, loop_id }),
        }
    }
}

/// The names in a directory that are loop ids, sorted. There are none if it cannot be listed.
pub(crate) fn loop_ids_in(directory: &Path) -> Vec<LoopId> {
    let entries = directory.read_dir().into_iter().flatten().flatten();
    let mut ids: Vec<_> = entries.filter_map(|it| it.file_name().to_str()?.parse().ok()).collect();
    ids.sort();
    ids
}

/// The entries of a directory that are not hidden, sorted by name.
fn entries(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in directory.read_dir()? {
        let entry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

/// The path itself if it is not a directory. A file that cannot be read is listed too.
pub(super) fn files_below(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.into()];
    }
    let files = loop_files::files_where(path, |_| true).into_iter();
    files
        .filter_map(|file| file.map_or_else(|error| error.file().map(PathBuf::from), Some))
        .collect()
}

/// Tells a state record from other data that has a `loop_id`, such as a saved report of `run`.
pub(crate) fn is_state(record: &Document) -> bool {
    let content = Repair(record).content();
    let mut fields = field_names().filter(|name| *name != "loop_id");
    record.loop_id().is_some() && fields.any(|name| content.get(name).is_some())
}

pub(super) fn duplicate(code: Code, first: &Path, second: &Path) -> Error {
    let message = format!("{} has the same `loop_id`; remove one of the two", first.display());
    Error::new(code, "loop_id", message).in_file(second)
}
