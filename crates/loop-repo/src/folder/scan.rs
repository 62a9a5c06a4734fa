//! The files of a folder, sorted by kind.

use std::path::{Path, PathBuf};

use loop_files::{files_where, parallel};
use loop_schema::{Code, LoopId, OccurrenceKey, RecordKind, Result, StoredLoop};
use loop_state::{Document, Policy};
use loop_store::{Conventions, Store};

use super::read::Part;
use super::{Damage, Holds, duplicate};
use crate::input::content::Look;
use crate::input::file_name;

/// How many files a thread reads at a time.
const FILES_IN_A_PART: usize = 256;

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
    /// A loop's own id, or the id of the loop that a run belongs to.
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

    pub(crate) fn has_escalations(&self) -> bool {
        !self.record.summary(&Policy::default()).escalated.is_empty()
    }
}

impl Scan {
    /// Reads a folder, and puts its loops, graphs and tasks in a store.
    pub(crate) fn with_store(root: &Path) -> Result<(Self, Store)> {
        let paths = files_where(root, |path| Look::at(&file_name(path)) != Look::Not);
        let (mut scan, mut texts) = (Self::default(), Vec::new());
        for part in parallel::map(paths.chunks(FILES_IN_A_PART), |paths| Part::read(root, paths)) {
            scan.files.extend(part.scan.files);
            scan.states.extend(part.scan.states);
            scan.damage.extend(part.scan.damage);
            texts.extend(part.texts);
        }
        scan.clear_unknown_owners();
        let rows = |kind| {
            let texts = scan.files.iter().zip(&texts).filter(move |(file, _)| file.kind == kind);
            texts.map(|(_, text)| &**text)
        };
        let lost =
            |holds| scan.damage.iter().filter(|it| it.holds == holds && !it.is_parsed).count();
        let mut conventions = Conventions::default();
        (conventions.sources_wake, conventions.has_no_classrooms) = (true, true);
        conventions.unreadable_loops = lost(Holds::Loop);
        conventions.unreadable_tasks = lost(Holds::Run);
        let loops =
            rows(RecordKind::Loop).filter_map(|text| serde_json::from_str::<StoredLoop>(text).ok());
        conventions.due_from = loops.map(|it| (it.loop_id.clone(), it.updated.instant())).collect();
        let [loops, tasks, graphs] =
            [RecordKind::Loop, RecordKind::Task, RecordKind::Graph].map(rows);
        let store = Store::from_json_records(loops, tasks, graphs)?.with_conventions(conventions);
        Ok((scan, store))
    }

    /// Clears the owner of an unreadable run if no such loop exists. A directory such as
    /// `loop_archive` is named like a loop, but may hold the runs of any loop.
    fn clear_unknown_owners(&mut self) {
        let loops = self.files.iter().filter(|file| file.kind == RecordKind::Loop);
        let loops: Vec<_> = loops.map(|file| &file.loop_id).collect();
        for damage in self.damage.iter_mut().filter(|it| it.holds == Holds::Run && !it.is_parsed) {
            if !loops.contains(&&damage.owner) {
                damage.owner = None;
            }
        }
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
