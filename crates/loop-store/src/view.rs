//! One version of one vault as one caller sees it, and the three gets.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use loop_json::Members;
use loop_rrule::Schedule;
use loop_schema::check::OfRow;
use loop_schema::{
    Code, Error, GraphId, LoopId, OrchestratorGraphGet, Result, StoredGraph, StoredLoop, Task,
    TaskGet, TaskId, TaskLoopGet,
};

use crate::bucket::{Bucket, Row};
use crate::conventions::Conventions;
use crate::document::{Document, Loop, Vault};
use crate::filter::Mode;
use crate::scopes::Scopes;

/// One whole version of one vault, as one caller sees it.
///
/// Its queries are pure: they read no clock and no file, and later changes to the store do not
/// affect them. A record that the caller cannot see is treated exactly like a missing one. Cloning
/// is cheap.
///
/// ```
/// use loop_store::{CatchUp, Scopes, Store};
///
/// let view = Store::starter()?.view("default", Scopes::of_role("editor"))?;
/// let due = view.due("2026-06-09T00:00:00Z".parse()?, CatchUp::Latest);
/// assert_eq!(due.due[0].loop_id.as_str(), "loop_weekly_checkin");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// A query that names an invalid record fails with [`Code::InvalidRecord`], whose detail is the
/// field at fault.
#[derive(Clone)]
pub struct View {
    pub(crate) vault: Arc<Vault>,
    pub(crate) vault_id: Arc<str>,
    pub(crate) scopes: Scopes,
    pub(crate) conventions: Arc<Conventions>,
    seeded: Option<Seeded>,
}

/// Where [`Store::view_or_seed`](crate::Store::view_or_seed) put the starter set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Seeded {
    /// In the store.
    Store,
    /// In the view alone, because the directory is not writable.
    View,
}

impl View {
    /// One loop, as it is stored.
    ///
    /// ```
    /// # use loop_store::{Mode, Scopes, Store};
    /// # let view = Store::starter()?.view("default", Scopes::default())?;
    /// let got = view.get_task_loop(&"loop_weekly_checkin".parse()?, Mode::Validate)?;
    /// assert_eq!(got.task_loop.recurrence_kind(), Some("rrule"));
    /// assert_eq!(got.task_loop.recurrence_validation_error(), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::UnknownTaskLoop`] and [`Code::InvalidRecord`].
    pub fn get_task_loop(&self, id: &LoopId, mode: Mode) -> Result<TaskLoopGet> {
        let found = self.task_loop(id)?;
        let stored = StoredLoop::of_row(found.row.json(), &found.members);
        let stored = stored.map(|stored| match mode {
            Mode::Stored => stored,
            Mode::Validate => {
                stored.with_validation_error(found.schedule().err().as_ref().map(Into::into))
            }
        });
        let stored = stored.ok_or_else(|| found.row.refusal())?;
        Ok(TaskLoopGet::new(&*self.vault_id, self.scopes.highest(), stored))
    }

    /// One graph, as it is stored.
    ///
    /// ```
    /// # use loop_store::{Scopes, Store};
    /// # let view = Store::starter()?.view("default", Scopes::default())?;
    /// let graph = view.get_orchestrator_graph(&"graph_school_trip".parse()?)?.graph;
    /// assert_eq!((graph.nodes.len(), graph.edges.len()), (5, 4));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::UnknownOrchestratorGraph`] and [`Code::InvalidRecord`].
    pub fn get_orchestrator_graph(&self, id: &GraphId) -> Result<OrchestratorGraphGet> {
        let (row, members) = self.graph(id)?;
        let stored = StoredGraph::of_row(row.json(), &members).ok_or_else(|| row.refusal())?;
        Ok(OrchestratorGraphGet::new(&*self.vault_id, self.scopes.highest(), stored))
    }

    /// The known fields of one task, with at most
    /// [`MAX_ARTIFACT_LINKS`](loop_schema::MAX_ARTIFACT_LINKS) links. Of several tasks with this
    /// id, it gives the first.
    ///
    /// ```
    /// # use loop_store::{Scopes, Store};
    /// # let view = Store::starter()?.view("default", Scopes::default())?;
    /// let task = view.get_task(&"task_school_trip_2026_w25".parse()?)?.task;
    /// assert_eq!(task.loop_ref, Some("loop_school_trip".parse()?));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::UnknownTask`] and [`Code::InvalidRecord`].
    pub fn get_task(&self, id: &TaskId) -> Result<TaskGet> {
        let row = self.find(&self.vault.tasks, id.as_str(), Code::UnknownTask, "task")?;
        let task = row.valid_members().and_then(|members| Task::of_row(&members));
        Ok(TaskGet::new(&*self.vault_id, self.scopes.highest(), task.ok_or_else(|| row.refusal())?))
    }

    /// The compiled schedule of a loop, whatever its status.
    ///
    /// ```
    /// # use loop_store::{Scopes, Store};
    /// # let view = Store::starter()?.view("default", Scopes::default())?;
    /// let weekly = view.schedule(&"loop_weekly_checkin".parse()?)?;
    /// let next = weekly.next_after("2026-06-10T00:00:00Z".parse()?).ok_or("none")?;
    /// assert_eq!(next.key().as_str(), "2026-W25");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::UnknownTaskLoop`], [`Code::InvalidRecord`], or the validator's error if the schedule
    /// cannot be read.
    pub fn schedule(&self, id: &LoopId) -> Result<&Schedule> {
        let suggested = || self.task_loop(id).ok()?.fault_with_suggestion();
        self.schedule_without_suggestion(id).map_err(|error| suggested().unwrap_or(error))
    }

    /// Like [`schedule`](Self::schedule), but an error suggests no equivalent rule, which is
    /// faster.
    pub fn schedule_without_suggestion(&self, id: &LoopId) -> Result<&Schedule> {
        let row = self.loop_row(id)?;
        let kept = row.kept_schedule().ok_or_else(|| row.refusal())?;
        let compile = || Loop::of(row).ok_or_else(|| row.refusal())?.compile();
        (**kept.get_or_init(|| compile().into())).as_ref().map_err(Error::clone)
    }

    /// Like [`schedule`](Self::schedule), but a large schedule is not cached.
    pub fn schedule_once(&self, id: &LoopId) -> Result<Cow<'_, Schedule>> {
        self.task_loop(id)?.schedule()
    }

    /// Where the starter set went, if taking this view seeded it.
    pub fn seeded(&self) -> Option<Seeded> {
        self.seeded
    }

    /// Whether the vault has any loop, even a hidden or an invalid one. A read seeds only a vault
    /// that has none.
    pub fn has_loops(&self) -> bool {
        self.vault.has_loops()
    }

    /// Whether the caller can see any loop, valid or not.
    pub fn sees_loops(&self) -> bool {
        self.vault.loops.rows().any(|row| row.is_in(self.scopes))
    }

    pub(crate) fn new(document: &Document, vault_id: &str, scopes: Scopes) -> Result<Self> {
        Ok(Self {
            vault: document.vault(vault_id)?,
            vault_id: vault_id.into(),
            scopes,
            conventions: Arc::default(),
            seeded: None,
        })
    }

    pub(crate) fn after(self, seeded: Option<Seeded>) -> Self {
        Self { seeded, ..self }
    }

    pub(crate) fn task_loop(&self, id: &LoopId) -> Result<Loop<'_>> {
        let row = self.loop_row(id)?;
        Loop::of(row).ok_or_else(|| row.refusal())
    }

    pub(crate) fn graph(&self, id: &GraphId) -> Result<(Row<'_>, Members<'_>)> {
        let unknown = Code::UnknownOrchestratorGraph;
        let row = self.find(&self.vault.graphs, id.as_str(), unknown, "graph")?;
        Ok((row, row.valid_members().ok_or_else(|| row.refusal())?))
    }

    fn loop_row(&self, id: &LoopId) -> Result<Row<'_>> {
        self.find(&self.vault.loops, id.as_str(), Code::UnknownTaskLoop, "loop")
    }

    /// The first visible, valid row with this id. If all the visible rows with this id are invalid,
    /// it returns the first of them.
    fn find<'a>(&self, bucket: &'a Bucket, id: &str, unknown: Code, noun: &str) -> Result<Row<'a>> {
        let mut rows = bucket.with_id(id).filter(|row| row.is_in(self.scopes)).peekable();
        let first = rows.next().ok_or_else(|| not_found(unknown, noun))?;
        if rows.peek().is_none() || first.is_valid() {
            return Ok(first);
        }
        Ok(rows.find(|row| row.is_valid()).unwrap_or(first))
    }
}

/// The error for a record that is missing or hidden. The two must look the same.
pub(crate) fn not_found(code: Code, noun: &str) -> Error {
    let message =
        format!("no {noun} that you can see has this id; check the id, the vault and the role");
    Error::new(code, format!("{noun}_id"), message)
}

/// Leaves the rows out, since the caller may not see them all.
impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut view = f.debug_struct("View");
        view.field("vault_id", &self.vault_id).field("scopes", &self.scopes).finish_non_exhaustive()
    }
}
