//! Step 1 of a run: reading a loop into a typed value.

use loop_schema::chrono::{DateTime, Utc};
use loop_schema::{Code, Error, LoopId, Result, Trigger};
use loop_store::{Mode, View};

use crate::series::{RunRecord, Series};

/// A loop and the loop that wakes it.
pub(crate) struct WithSource {
    pub(crate) series: Series,
    pub(crate) source: Option<Series>,
}

pub(crate) fn series(
    view: &View,
    id: &LoopId,
    is_folder: bool,
    now: DateTime<Utc>,
) -> Result<Series> {
    let record = view.get_task_loop(id, Mode::Stored)?.task_loop;
    let runs = view.instance_rows(id).filter_map(|task| RunRecord::of(&task.members()?));
    let due_from = is_folder.then(|| record.updated.instant());
    Ok(Series::new(record, view.schedule(id)?.clone(), runs.collect(), due_from, now))
}

pub(crate) fn with_source(view: &View, own: Series, is_folder: bool) -> Result<WithSource> {
    let Some(id) = own.source() else { return Ok(WithSource { series: own, source: None }) };
    let source = match series(view, &id, is_folder, own.now) {
        Ok(source) => {
            let woken = view.wake(&id, Trigger::OnPass, None, DateTime::<Utc>::MIN_UTC)?.wake;
            woken.iter().any(|target| target.loop_id == *own.id()).then_some(source)
        }
        // A store may hide the source from this role.
        Err(_) if !is_folder => None,
        Err(error) => {
            let message = format!("its source `{id}` is missing or invalid ({})", error.code());
            return Err(Error::new(Code::DanglingRef, "source_loop_ref", message));
        }
    };
    Ok(WithSource { series: own, source })
}
