//! The task record of a run, and its file.

use std::path::PathBuf;

use loop_json::Json;
use loop_schema::chrono::{DateTime, Utc};
use loop_schema::tag::TaskTag;
use loop_schema::{
    Code, Error, LoopId, OccurrenceKey, Result, SkipReason, Task, TaskId, TaskStatus, Timestamp,
};
use serde_json::{Value, json};
use siphasher::sip::SipHasher13;

use crate::Folder;
use crate::folder::RUNS;
use crate::series::{Series, Slot};
use crate::write::{create, pretty, update};

/// What to record about a run.
pub(crate) struct Change {
    pub(crate) status: TaskStatus,
    pub(crate) skip_reason: Option<SkipReason>,
    /// The new value of `run`. `None` keeps the old one, and null clears it.
    pub(crate) run: Option<Value>,
    pub(crate) now: DateTime<Utc>,
}

impl Change {
    pub(crate) fn fields(&self) -> Result<Vec<(String, Value)>> {
        let fields = [
            ("status", Some(json!(self.status))),
            ("skip_reason", Some(json!(self.skip_reason))),
            ("updated", Some(json!(Timestamp::try_from(self.now)?))),
            ("run", self.run.clone()),
        ];
        Ok(fields.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect())
    }
}

impl Folder {
    /// Creates or changes the run of an occurrence, and returns its file and its text. It fails if
    /// another process has created that run, or changed its status, since the folder was read.
    pub(crate) fn record(
        &self,
        series: &Series,
        slot: &Slot,
        change: &Change,
    ) -> Result<(PathBuf, String)> {
        if let Some(path) = self.run_file(series.id(), &slot.key) {
            let text = update(path, |task| {
                require_status(task, slot.status)?;
                change.fields()
            })?;
            return Ok((path.into(), text));
        }
        let task = new_task(series, slot, change)?;
        let path = self.home(series.id()).join(RUNS).join(format!("{}.json", task.task_id));
        let text = pretty(&task)?;
        create(&path, &text, Code::OccurrenceExists).map(|()| (path, text))
    }
}

fn require_status(task: Json<'_>, expected: Option<TaskStatus>) -> Result<()> {
    if task.decode::<Task>().ok().map(|task| task.status) == expected {
        return Ok(());
    }
    let message = "another process has just changed this run; try again";
    Err(Error::new(Code::OccurrenceExists, "occurrence_key", message))
}

fn new_task(series: &Series, slot: &Slot, change: &Change) -> Result<Task> {
    let (at, now) = (Timestamp::try_from(slot.at)?, Timestamp::try_from(change.now)?);
    let run = change.run.clone().filter(|run| !run.is_null());
    Ok(Task {
        schema: TaskTag::V0,
        task_id: task_id(series.id(), &slot.key)?,
        kind: series.record.kind,
        scope: series.record.scope,
        status: change.status,
        title: series.record.title.clone(),
        workspace_id: series.record.workspace_id.clone(),
        due_at: Some(at.clone()),
        assignee_ref: None,
        assigner_ref: None,
        run_ref: None,
        loop_ref: Some(series.id().clone()),
        occurrence_key: Some(slot.key.clone()),
        occurrence_at: Some(at),
        series_status_snapshot: Some(series.record.status),
        skip_reason: change.skip_reason.clone(),
        artifact_links: Vec::new(),
        created: now.clone(),
        updated: now,
        truncated: false,
        extra: run.into_iter().map(|run| ("run".into(), run)).collect(),
    })
}

/// An id that is also a file name on any system. Two clones must give one run the same name, so
/// this function must never change.
///
/// An id has room for only 48 lower-case letters, digits and underscores. The start of the loop's
/// id and of the key are there for people, and the hash keeps different keys apart.
fn task_id(id: &LoopId, key: &OccurrenceKey) -> Result<TaskId> {
    let hash = SipHasher13::new().hash(format!("{id} {key}").as_bytes());
    let name = &id.as_str()["loop_".len()..];
    let key = key.as_str().to_ascii_lowercase().replace(['.', ':', '-'], "_");
    format!("task_{name:.14}_{key:.16}_{hash:016x}").parse()
}
