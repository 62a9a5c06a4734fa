//! One version of one vault as one caller sees it, and the three gets.

use std::fmt;
use std::sync::Arc;

use loop_rrule::Schedule;
use loop_schema::internal::Json;
use loop_schema::{
    Code, Error, GraphId, LoopId, MAX_ARTIFACT_LINKS, OrchestratorGraph, OrchestratorGraphGet,
    Result, Stored, Task, TaskGet, TaskId, TaskLoopGet,
};

use crate::bucket::Row;
use crate::document::{Document, Loop, Vault};
use crate::{Mode, Scopes};

/// One whole version of one vault, as one caller sees it.
///
/// Its queries are pure: they read no clock and no file, and later changes to the store do not
/// reach them. A record that the caller cannot see answers exactly as a missing one does. Cloning
/// is cheap.
#[derive(Clone)]
pub struct View {
    pub(crate) vault: Arc<Vault>,
    pub(crate) vault_id: Arc<str>,
    pub(crate) scopes: Scopes,
    seeded: Option<Seeded>,
}

/// Where [`Store::view_or_seed`](crate::Store::view_or_seed) put the starter set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Seeded {
    /// In the store.
    Store,
    /// In the view alone, because the folder is not writable.
    View,
}

impl View {
    /// One loop, as it is stored.
    ///
    /// # Errors
    /// [`Code::UnknownTaskLoop`].
    pub fn get_task_loop(&self, id: &LoopId, mode: Mode) -> Result<TaskLoopGet> {
        let (row, series) = self.series(id)?;
        let mut stored = stored(series.record.clone(), row.json())?;
        if mode == Mode::Validate {
            stored = stored.with_validation_error(series.schedule().err().map(Into::into));
        }
        Ok(TaskLoopGet::new(&*self.vault_id, self.scopes.highest(), stored))
    }

    /// One graph, as it is stored.
    ///
    /// # Errors
    /// [`Code::UnknownOrchestratorGraph`].
    pub fn get_orchestrator_graph(&self, id: &GraphId) -> Result<OrchestratorGraphGet> {
        let (row, graph) = self.graph(id)?;
        let stored = stored(graph.clone(), row.json())?;
        Ok(OrchestratorGraphGet::new(&*self.vault_id, self.scopes.highest(), stored))
    }

    /// The known fields of one task, with at most [`MAX_ARTIFACT_LINKS`] links.
    ///
    /// # Errors
    /// [`Code::UnknownTask`].
    pub fn get_task(&self, id: &TaskId) -> Result<TaskGet> {
        let found = self.vault.tasks.get(id.as_str(), self.scopes);
        let (row, _) = found.ok_or_else(|| unknown(Code::UnknownTask, "task"))?;
        let mut task: Task = row.json().decode().map_err(unreadable)?;
        task.extra.clear();
        task.truncated |= task.artifact_links.len() > MAX_ARTIFACT_LINKS;
        task.artifact_links.truncate(MAX_ARTIFACT_LINKS);
        Ok(TaskGet::new(&*self.vault_id, self.scopes.highest(), task))
    }

    /// The compiled schedule of a loop, whatever its status.
    ///
    /// # Errors
    /// [`Code::UnknownTaskLoop`], or the validator's error if the schedule cannot be read.
    pub fn schedule(&self, id: &LoopId) -> Result<&Schedule> {
        self.series(id)?.1.schedule().map_err(Error::clone)
    }

    /// Where the starter set went, if taking this view seeded it.
    pub fn seeded(&self) -> Option<Seeded> {
        self.seeded
    }

    /// How many visible loops and tasks the queries so far have met, and left out as invalid.
    #[doc(hidden)]
    pub fn damaged_rows(&self) -> usize {
        self.vault.loops.damaged(self.scopes) + self.vault.tasks.damaged(self.scopes)
    }

    pub(crate) fn new(document: &Document, vault_id: &str, scopes: Scopes) -> Result<Self> {
        Ok(Self {
            vault: document.vault(vault_id)?,
            vault_id: vault_id.into(),
            scopes,
            seeded: None,
        })
    }

    pub(crate) fn after(self, seeded: Option<Seeded>) -> Self {
        Self { seeded, ..self }
    }

    pub(crate) fn series(&self, id: &LoopId) -> Result<(Row<'_, Loop>, &Loop)> {
        let found = self.vault.loops.get(id.as_str(), self.scopes);
        found.ok_or_else(|| unknown(Code::UnknownTaskLoop, "loop"))
    }

    pub(crate) fn graph(
        &self,
        id: &GraphId,
    ) -> Result<(Row<'_, OrchestratorGraph>, &OrchestratorGraph)> {
        let found = self.vault.graphs.get(id.as_str(), self.scopes);
        found.ok_or_else(|| unknown(Code::UnknownOrchestratorGraph, "graph"))
    }
}

/// Leaves the rows out, since the caller may not see them all.
impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut view = f.debug_struct("View");
        view.field("vault_id", &self.vault_id).field("scopes", &self.scopes).finish_non_exhaustive()
    }
}

fn unknown(code: Code, noun: &str) -> Error {
    let message =
        format!("no {noun} that you can see has this id; check the id, the vault and the role");
    Error::new(code, format!("{noun}_id"), message)
}

fn stored<T>(record: T, json: Json<'_>) -> Result<Stored<T>> {
    Stored::from_parts(record, json).map_err(unreadable)
}

fn unreadable(error: serde_json::Error) -> Error {
    Error::new(Code::InvalidRecord, "record", format!("the record cannot be read: {error}"))
}
