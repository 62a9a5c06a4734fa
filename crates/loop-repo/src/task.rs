//! The task record of a run, and its file.

use std::path::{Path, PathBuf};

use loop_gate::layout::RUNS;
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::tag::TaskTag;
use loop_schema::{
    Extra, LoopId, OccurrenceKey, Result, SkipReason, Task, TaskId, TaskStatus, Timestamp,
};
use serde_json::json;

use crate::attempt::Attempts;
use crate::journal::hash;
use crate::series::{EXTRA, Series, Slot};
use crate::write::{Fields, pretty, with_fields};

/// What to record about a run.
pub(crate) struct Change<'a> {
    pub(crate) status: TaskStatus,
    pub(crate) skip_reason: Option<SkipReason>,
    /// `None` keeps the attempts that the task has.
    pub(crate) attempts: Option<&'a Attempts>,
    pub(crate) now: DateTime<Utc>,
}

impl Change<'_> {
    pub(crate) fn fields(&self) -> Result<Fields> {
        let mut fields = vec![
            ("status".into(), json!(self.status)),
            ("skip_reason".into(), json!(self.skip_reason)),
            ("updated".into(), json!(Timestamp::try_from(self.now)?)),
        ];
        fields.extend(self.attempts.map(|attempts| ("run".into(), json!(attempts))));
        Ok(fields)
    }

    /// The file of an occurrence's run, and the text that it has after this change.
    pub(crate) fn applied(
        &self,
        root: &Path,
        series: &Series,
        slot: &Slot,
    ) -> Result<(PathBuf, String)> {
        let (path, text) = match series.run(&slot.key) {
            Some(run) => {
                (run.file.clone(), loop_files::read_text(&run.file, loop_files::Limit::Record)?.0)
            }
            None => (
                run_path(root, series.id(), &slot.key)?,
                pretty(&new_task(series, slot, self.now)?)?,
            ),
        };
        Ok((path, with_fields(&text, self.fields()?)?))
    }
}

/// Where we put the run that has this key.
pub(crate) fn run_path(root: &Path, id: &LoopId, key: &OccurrenceKey) -> Result<PathBuf> {
    Ok(root.join(id.as_str()).join(RUNS).join(format!("{}.json", task_id(id, key)?)))
}

fn new_task(series: &Series, slot: &Slot, now: DateTime<Utc>) -> Result<Task> {
    let (at, now) = (Timestamp::try_from(slot.at)?, Timestamp::try_from(now)?);
    Ok(Task {
        schema: TaskTag::V0,
        task_id: task_id(series.id(), &slot.key)?,
        kind: series.record.kind,
        scope: series.record.scope,
        status: TaskStatus::Pending,
        title: series.record.title.clone(),
        workspace_id: series.record.workspace_id.clone(),
        due_at: Some(at.clone()),
        assignee_ref: None,
        assigner_ref: None,
        run_ref: None,
        loop_ref: Some(series.id().clone()),
        occurrence_key: Some(slot.key.clone()),
        // With no time of its own, an extra run stands for no occurrence, even in a Knowtation store.
        occurrence_at: Some(at).filter(|_| !slot.key.as_str().starts_with(EXTRA)),
        series_status_snapshot: Some(series.record.status),
        skip_reason: None,
        artifact_links: Vec::new(),
        created: now.clone(),
        updated: now,
        truncated: false,
        extra: Extra::default(),
    })
}

/// An id that is also a file name on any system. Two clones must give one run the same name, so
/// this function must never change.
///
/// An id has room for only 48 lower-case letters, digits and underscores. The start of the loop's
/// id and of the key are there for people, and the hash keeps different keys apart.
pub(crate) fn task_id(id: &LoopId, key: &OccurrenceKey) -> Result<TaskId> {
    let hash = hash(format!("{id} {key}").as_bytes());
    let name = &id.as_str()["loop_".len()..];
    let key = key.as_str().to_ascii_lowercase().replace(['.', ':', '-'], "_");
    format!("task_{name:.14}_{key:.16}_{hash:016x}").parse()
}
