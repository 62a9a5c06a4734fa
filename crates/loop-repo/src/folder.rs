//! A records folder, as it was when it was read.

mod damage;
mod read;
mod scan;

use std::fs;
use std::path::{Path, PathBuf};

use loop_schema::{Code, Error, LoopId, OccurrenceKey, RecordKind, Result};
use loop_store::{DEFAULT_VAULT, STORE_FILE, Scopes, Seeds, Store, View};

pub(crate) use damage::{Damage, Holds};
pub(crate) use scan::{Scan, StateFile};

/// The usual name of a records folder.
pub const FOLDER_NAME: &str = ".loops";

/// The names that we give to a loop's files. Any other name is read as well.
pub(crate) const LOOP_FILE: &str = "loop.json";
pub(crate) const STATE_FILE: &str = "state.yaml";
pub(crate) const RUNS: &str = "runs";

/// A directory of loop, graph, task and state records, one to a file.
///
/// It is a snapshot: [`open`](Self::open) reads every file, and later changes do not reach it. A
/// method that writes takes the snapshot by value, since it is out of date afterwards.
#[derive(Debug)]
pub struct Folder {
    pub(crate) root: PathBuf,
    pub(crate) scan: Scan,
    store: Store,
}

impl Folder {
    /// The nearest `.loops` directory in `start` or above it.
    pub fn find(start: &Path) -> Option<PathBuf> {
        // A dangling link is found too, so that it is reported and not passed over.
        let is_there = |path: &PathBuf| path.is_dir() || path.is_symlink();
        start.ancestors().map(|directory| directory.join(FOLDER_NAME)).find(is_there)
    }

    /// Whether a directory seems to hold loop records. It looks at the first few files only.
    pub fn is_at(directory: &Path) -> bool {
        read::has_loop_record(directory)
    }

    /// Reads every record in a directory and below it. A file that cannot be read does not fail
    /// the call: see [`unreadable`](Self::unreadable).
    ///
    /// # Errors
    /// [`Code::UnknownDataDir`] if there is no such directory, [`Code::IoError`] if it cannot be
    /// listed, and [`Code::BadRequest`] if it holds a Knowtation store in place of records.
    pub fn open(root: impl Into<PathBuf>) -> Result<Self> {
        let root = root.into();
        if !root.is_dir() && !root.is_symlink() {
            let message =
                "no such records folder; check the path, or create a loop with `loops new --save`";
            return Err(Error::new(Code::UnknownDataDir, "records", message).in_file(root));
        }
        fs::read_dir(&root).map_err(|error| Error::io("read", &error).in_file(&root))?;
        let (scan, store) = Scan::with_store(&root).map_err(|error| error.in_file(&root))?;
        let folder = Self { root, scan, store };
        if folder.root.join(STORE_FILE).exists() && !folder.has_loops() {
            let message = "this is a Knowtation store; read it with --data-dir, and change it with `loops propose`";
            return Err(Error::new(Code::BadRequest, "records", message).in_file(folder.root));
        }
        Ok(folder)
    }

    /// The records as a store in memory, on which every query of [`View`] works.
    pub fn into_store(self) -> Store {
        self.store
    }

    /// The records that a caller with these scopes sees.
    ///
    /// # Errors
    /// Never fails in practice, since the errors of [`Store::view`] concern a store's file.
    pub fn view(&self, scopes: Scopes) -> Result<View> {
        self.store.view(DEFAULT_VAULT, scopes)
    }

    /// The loops, graphs and tasks, to seed a Knowtation store with. An unreadable one is a finding
    /// of the seed report.
    pub fn seeds(&self) -> Seeds {
        let lost = self.scan.damage.iter().filter(|it| !it.is_parsed && it.holds != Holds::State);
        let files = self.scan.files.iter().map(|file| &*file.path);
        Seeds::from_files(files.chain(lost.filter_map(|damage| damage.error.file())))
    }

    /// One error for each file that is meant as a record, and cannot be read or is invalid.
    pub fn unreadable(&self) -> impl Iterator<Item = &Error> {
        self.scan.damage.iter().map(|damage| &damage.error)
    }

    /// A view of all scopes. A write must see every run, whatever the caller's role.
    pub(crate) fn whole_view(&self) -> Result<View> {
        self.view(Scopes::of_role("admin"))
    }

    pub(crate) fn has_loops(&self) -> bool {
        self.scan.files.iter().any(|file| file.kind == RecordKind::Loop)
            || self.scan.damage.iter().any(|damage| damage.holds == Holds::Loop)
    }

    /// The file of a loop's record, or `None` if the folder has no such loop.
    pub(crate) fn loop_file(&self, id: &LoopId) -> Result<Option<&Path>> {
        let mut files = self.scan.files_of(RecordKind::Loop, id).map(|file| &*file.path);
        match (files.next(), files.next()) {
            (Some(first), Some(second)) => Err(duplicate(Code::DuplicateId, first, second)),
            (None, _) => self.scan.refuse_damage(id, Holds::Loop).map(|()| None),
            (only, None) => Ok(only),
        }
    }

    /// The file of a loop that must exist and be valid.
    pub(crate) fn require_loop(&self, id: &LoopId) -> Result<&Path> {
        let path = self.loop_file(id)?.ok_or_else(|| {
            let message =
                format!("there is no loop `{id}` here; create it with `loops new {id} --save`");
            Error::new(Code::UnknownTaskLoop, "loop_id", message).in_file(&self.root)
        })?;
        let damage = self.scan.damage.iter().find(|damage| damage.error.file() == Some(path));
        damage.map_or(Ok(path), |damage| Err(damage.error.clone()))
    }

    /// The file of the run that has this key.
    pub(crate) fn run_file(&self, id: &LoopId, key: &OccurrenceKey) -> Option<&Path> {
        let mut files = self.scan.files_of(RecordKind::Task, id);
        files.find(|file| file.key.as_ref() == Some(key)).map(|file| &*file.path)
    }

    /// The directory in which we put a loop's new files.
    pub(crate) fn home(&self, id: &LoopId) -> PathBuf {
        self.root.join(id.as_str())
    }
}

fn duplicate(code: Code, first: &Path, second: &Path) -> Error {
    let message = format!("{} has the same `loop_id`; remove one of the two", first.display());
    Error::new(code, "loop_id", message).in_file(second)
}
