//! The runs of one loop.

use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use loop_gate::layout::{Place, RUNS, is_run_name};
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::input::{Limit, Syntax, decode, read_limited};
use loop_schema::{Error, LoopId, RecordKind, Result};

use super::index::{self, Index, Stamp};
use super::listing::files_below;
use super::record::{inspect, owner_field};
use super::{Damage, Listing, Record, parse_run};
use crate::journal::Journal;
use crate::series::RunRecord;
use crate::task::run_path;

/// How many of a loop's newest runs are always read, accepted by the journal and kept by `prune`.
pub(crate) const RECENT: usize = 100;

/// How far back to read. Runs that are not finished are always read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    /// At least the [`RECENT`] newest runs.
    Recent,
    /// Also every run from this time on.
    Since(DateTime<Utc>),
    All,
}

#[derive(Debug, Default)]
pub(crate) struct Runs {
    pub(crate) records: Vec<RunRecord>,
    /// The errors of the files that may be runs of this loop.
    pub(crate) damage: Vec<Error>,
    /// How many runs there are, including those that were not read.
    pub(crate) count: usize,
}

impl Listing {
    /// With a journal, the files that its index knows to be old and finished are not read again.
    pub(crate) fn runs(
        &self,
        id: &LoopId,
        depth: Depth,
        journal: Option<&Journal>,
        now: DateTime<Utc>,
    ) -> Runs {
        let index =
            journal.and_then(|journal| Index::load(journal, id)).filter(|index| match depth {
                Depth::Recent => true,
                Depth::Since(time) => index.newest_old < time,
                Depth::All => false,
            });
        let mut found = Found::read(self, id, index.as_ref());
        if index.as_ref().is_some_and(|index| !index.leaves_enough(&found.runs.records, now)) {
            found = Found::read(self, id, None);
        }
        if let Some(journal) = journal.filter(|_| depth == Depth::Recent) {
            index::update(
                journal,
                id,
                index.as_ref(),
                &found.skipped,
                &found.stamps,
                &found.runs.records,
                now,
            );
        }
        let Found { mut runs, skipped, others, .. } = found;

        let mut keys: HashSet<_> = runs.records.iter().map(|run| run.key.clone()).collect();
        for record in self.runs_elsewhere(id).chain(&others) {
            let usual = record.key.as_ref().and_then(|key| run_path(&self.root, id, key).ok());
            let is_copy = record.key.is_some() && !keys.insert(record.key.clone());
            if !is_copy && !usual.is_some_and(|usual| usual.exists()) {
                runs.damage.extend(record.fault.clone());
                let run = parse_run(&record.text);
                runs.records.extend(run.map(|run| RunRecord { file: record.path.clone(), ..run }));
            }
        }
        let may_be_own = |it: &&Damage| it.loop_id.as_ref().is_none_or(|owner| owner == id);
        let damage = self.damage.iter().filter(|it| it.kind == RecordKind::Task).filter(may_be_own);
        runs.damage.extend(damage.map(|damage| damage.error.clone()));
        runs.count = skipped.len() + runs.records.len();
        runs
    }

    /// The tasks outside the loop's `runs` directory that are its runs, or whose loop is unreadable.
    pub(crate) fn runs_elsewhere(&self, id: &LoopId) -> impl Iterator<Item = &Record> {
        self.of_kind(RecordKind::Task).filter(move |task| match &task.loop_id {
            Some(owner) => owner == id,
            None => task.key.is_some() && task.fault.is_some(),
        })
    }
}

/// What a `runs` directory holds.
#[derive(Default)]
struct Found {
    runs: Runs,
    /// One for each of `runs.records`.
    stamps: Vec<Stamp>,
    /// The files that the index knows.
    skipped: Vec<Stamp>,
    /// The loop's runs in subdirectories.
    others: Vec<Record>,
}

impl Found {
    fn read(listing: &Listing, id: &LoopId, index: Option<&Index>) -> Self {
        let (mut found, directory) = (Self::default(), listing.home(id).join(RUNS));
        match found.add_all(listing, &directory, id, index) {
            Err(error) if error.kind() != ErrorKind::NotFound || directory.is_symlink() => {
                found.runs.damage.push(Error::io("read", &error).in_file(directory));
            }
            Ok(()) | Err(_) => {}
        }
        found.runs.damage.sort_by(|a, b| a.file().cmp(&b.file()));
        found
    }

    fn add_all(
        &mut self,
        listing: &Listing,
        directory: &Path,
        id: &LoopId,
        index: Option<&Index>,
    ) -> io::Result<()> {
        for entry in fs::read_dir(directory)? {
            let entry = entry?;
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            if !is_run_name(&name.to_string_lossy()) {
                if kind.is_dir() {
                    self.add_subdirectory(listing, &entry.path(), id);
                }
                continue;
            }
            let metadata =
                if kind.is_symlink() { fs::metadata(entry.path()) } else { entry.metadata() };
            let stamp =
                metadata.as_ref().ok().filter(|it| it.is_file()).map(|it| Stamp::of(&name, it));
            match stamp {
                Some(stamp) if index.is_some_and(|index| index.has(stamp)) => {
                    self.skipped.push(stamp)
                }
                // Git removed it a moment ago.
                None if entry.path().symlink_metadata().is_err() => {}
                _ => match read_run(entry.path(), id) {
                    Ok(Some(run)) => {
                        self.runs.records.push(run);
                        self.stamps.push(stamp.unwrap_or_default());
                    }
                    Ok(None) => {}
                    Err(error) => self.runs.damage.push(error),
                },
            }
        }
        Ok(())
    }

    fn add_subdirectory(&mut self, listing: &Listing, directory: &Path, id: &LoopId) {
        let place = |path: &PathBuf| Place::of(path.strip_prefix(&listing.root).unwrap_or(path));
        let files = files_below(directory).into_iter();
        let files = files.filter(|path| place(path) == Place::Elsewhere(Syntax::Json));
        let records = files.filter_map(|path| Record::elsewhere(&path));
        let is_own = |it: &Record| it.kind == RecordKind::Task && it.loop_id.as_ref() == Some(id);
        self.others.extend(records.filter(is_own));
    }
}

/// `None` for a valid task of another loop, as in a directory that was copied to make a new loop.
fn read_run(path: PathBuf, id: &LoopId) -> Result<Option<RunRecord>> {
    let (text, _) = decode(read_small(&path)?).map_err(|error| error.in_file(&path))?;
    let (run, fault) = inspect(&path, &text, RecordKind::Task, |task| {
        let is_own = task.get(owner_field(RecordKind::Task)).is_some_and(|it| it.is(id.as_str()));
        RunRecord::of(task).filter(|_| is_own)
    })?;
    fault.map_or(Ok(run.map(|run| RunRecord { file: path, ..run })), Err)
}

/// Reads a run. We only ever replace one atomically, so this skips the care that `loop_files` takes
/// with a file that is being overwritten.
pub(crate) fn read_small(path: &Path) -> Result<Vec<u8>> {
    let file = loop_files::open(path).map_err(|error| Error::io("read", &error));
    let bytes = file.and_then(|(file, metadata)| read_limited(file, metadata.len(), Limit::Record));
    bytes.map_err(|error| error.in_file(path))
}
