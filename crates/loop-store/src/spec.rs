//! The functions that the specification names. Each opens a [`Store`] and asks it once.

use std::path::Path;

use loop_schema::{Code, Result, StoredGraph, StoredLoop, Task, TaskList, TaskLoopList};

use crate::{LoopFilter, Mode, Scopes, Store, TaskFilter};

/// Who is asking, and the options of the read.
///
/// ```
/// use loop_store::{Mode, Query, Scopes, get_task_loop};
///
/// # let temporary = tempfile::tempdir()?;
/// # let folder = temporary.path();
/// let query = Query { scopes: Scopes::of_role("editor"), options: Mode::Validate };
/// let weekly = get_task_loop(folder, "default", "loop_weekly_checkin", &query)?;
/// assert_eq!(weekly.unwrap().recurrence_kind(), Some("rrule"));
/// assert!(get_task_loop(folder, "default", "loop_other", &query)?.is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Query<O = ()> {
    /// What the caller may see.
    pub scopes: Scopes,
    /// A filter or a mode, for the reads that take one.
    pub options: O,
}

/// One page of loops. A vault with no loops is seeded first, unless the request is refused.
///
/// ```
/// # use loop_store::{Query, list_task_loops};
/// # let temporary = tempfile::tempdir()?;
/// # let folder = temporary.path();
/// let page = list_task_loops(folder, "default", &Query::default())?;
/// assert_eq!((page.loops.len(), page.truncated), (6, false));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// The errors of [`Store::view_or_seed`] and [`View::list_task_loops`](crate::View::list_task_loops).
pub fn list_task_loops(
    data_dir: impl AsRef<Path>,
    vault_id: &str,
    query: &Query<LoopFilter>,
) -> Result<TaskLoopList> {
    let store = Store::open(data_dir)?;
    query.options.validate(query.scopes)?;
    store.view_or_seed(vault_id, query.scopes)?.list_task_loops(&query.options)
}

/// One loop as it is stored, or `None`. A vault with no loops is seeded first.
///
/// ```
/// # use loop_store::{Query, get_task_loop};
/// # let temporary = tempfile::tempdir()?;
/// # let folder = temporary.path();
/// let trip = get_task_loop(folder, "default", "loop_school_trip", &Query::default())?;
/// assert_eq!(trip.ok_or("none")?.recurrence_kind(), Some("manual"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// [`Code::BadRequest`] for a malformed id, [`Code::InvalidRecord`] for an invalid row, and those
/// of [`Store::view_or_seed`].
pub fn get_task_loop(
    data_dir: impl AsRef<Path>,
    vault_id: &str,
    loop_id: &str,
    query: &Query<Mode>,
) -> Result<Option<StoredLoop>> {
    let id = loop_id.parse()?;
    let view = Store::open(data_dir)?.view_or_seed(vault_id, query.scopes)?;
    or_none(view.get_task_loop(&id, query.options).map(|got| got.task_loop), Code::UnknownTaskLoop)
}

/// One graph as it is stored, or `None`. A vault with no loops is seeded first.
///
/// ```
/// # use loop_store::{Query, get_orchestrator_graph};
/// # let temporary = tempfile::tempdir()?;
/// # let folder = temporary.path();
/// let graph = get_orchestrator_graph(folder, "default", "graph_school_trip", &Query::default())?;
/// assert_eq!(graph.ok_or("none")?.nodes.len(), 5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// [`Code::BadRequest`] for a malformed id, [`Code::InvalidRecord`] for an invalid row, and those
/// of [`Store::view_or_seed`].
pub fn get_orchestrator_graph(
    data_dir: impl AsRef<Path>,
    vault_id: &str,
    graph_id: &str,
    query: &Query,
) -> Result<Option<StoredGraph>> {
    let id = graph_id.parse()?;
    let view = Store::open(data_dir)?.view_or_seed(vault_id, query.scopes)?;
    or_none(view.get_orchestrator_graph(&id).map(|got| got.graph), Code::UnknownOrchestratorGraph)
}

/// One page of tasks. It never writes.
///
/// ```
/// # use loop_store::{Query, TaskFilter, list_tasks};
/// # let temporary = tempfile::tempdir()?;
/// # let folder = temporary.path();
/// # loop_store::Store::open(folder)?.seed("default", &loop_store::Seeds::starter())?;
/// let mut query = Query::<TaskFilter>::default();
/// query.options.loop_ref = Some("loop_school_trip".parse()?);
/// assert_eq!(list_tasks(folder, "default", &query)?.tasks.len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// The errors of [`Store::view`] and [`View::list_tasks`](crate::View::list_tasks).
pub fn list_tasks(
    data_dir: impl AsRef<Path>,
    vault_id: &str,
    query: &Query<TaskFilter>,
) -> Result<TaskList> {
    Store::open(data_dir)?.view(vault_id, query.scopes)?.list_tasks(&query.options)
}

/// The known fields of one task, or `None`. It never writes.
///
/// ```
/// # use loop_store::{Query, get_task};
/// # let temporary = tempfile::tempdir()?;
/// # let folder = temporary.path();
/// # loop_store::Store::open(folder)?.seed("default", &loop_store::Seeds::starter())?;
/// let task = get_task(folder, "default", "task_school_trip_2026_w25", &Query::default())?;
/// assert!(task.ok_or("none")?.status.is_open());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// [`Code::BadRequest`] for a malformed id, [`Code::InvalidRecord`] for an invalid row, and those
/// of [`Store::view`].
pub fn get_task(
    data_dir: impl AsRef<Path>,
    vault_id: &str,
    task_id: &str,
    query: &Query,
) -> Result<Option<Task>> {
    let id = task_id.parse()?;
    let view = Store::open(data_dir)?.view(vault_id, query.scopes)?;
    or_none(view.get_task(&id).map(|got| got.task), Code::UnknownTask)
}

fn or_none<T>(result: Result<T>, missing: Code) -> Result<Option<T>> {
    result.map(Some).or_else(|error| if error.code() == missing { Ok(None) } else { Err(error) })
}
