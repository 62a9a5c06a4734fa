//! What `loop-repo` needs to know about loops and their instances. Nothing here is public API.

use std::borrow::Cow;

use chrono::{DateTime, Utc};
use loop_json::Json;
use loop_schema::{LoopId, OccurrenceKey, Result, TaskStatus};

use super::history::time_of;
use super::instances::Instances;
use super::propose::wanted;
use crate::bucket::{Field, Row};
use crate::view::View;

/// One task of a loop, which may be invalid.
#[derive(Debug, Clone, Copy)]
pub struct InstanceRow<'a> {
    /// The task's time, as `history` reports it.
    pub at: DateTime<Utc>,
    /// Whether the loop's schedule has an occurrence at that time, for which this task stands.
    pub is_scheduled: bool,
    /// `None` if the status is invalid.
    pub status: Option<TaskStatus>,
    row: Row<'a>,
}

impl<'a> InstanceRow<'a> {
    /// The task's `occurrence_key`, if that is valid.
    pub fn key(self) -> Option<OccurrenceKey> {
        self.row.parsed(Field::OccurrenceKey)
    }

    /// The whole record.
    pub fn json(self) -> Json<'a> {
        self.row.json()
    }
}

#[doc(hidden)]
impl View {
    /// Whether the records come from a records folder, and not from Knowtation.
    pub fn is_records_folder(&self) -> bool {
        self.is_records_folder
    }

    /// The id and the title of each visible loop, valid or not, by id. An invalid id is `None`.
    pub fn loop_titles(&self) -> impl Iterator<Item = (Option<LoopId>, Option<Cow<'_, str>>)> {
        let rows = self.all_loop_rows().into_iter().filter(|row| row.counts(self.scopes));
        rows.map(|row| (row.parsed(Field::Id), row.json().get("title").and_then(Json::as_str)))
    }

    /// The visible tasks of a loop, in no particular order.
    pub fn instance_rows(&self, id: &LoopId) -> Result<Vec<InstanceRow<'_>>> {
        let instances = Instances::new(self, &self.task_loop(id)?, self.schedule(id)?);
        let rows = instances.all().iter().filter_map(|task| {
            let (is_scheduled, status) = (task.pairing.is_some(), task.row.parsed(Field::Status));
            Some(InstanceRow { at: time_of(task)?, is_scheduled, status, row: task.row })
        });
        Ok(rows.collect())
    }

    /// The key and the time that [`propose`](Self::propose) gives for a key of a timed loop. Unlike
    /// `propose`, this accepts a loop in any status, and an occurrence that has an instance.
    pub fn occurrence_named(
        &self,
        id: &LoopId,
        key: &OccurrenceKey,
        now: DateTime<Utc>,
    ) -> Result<(OccurrenceKey, DateTime<Utc>)> {
        let schedule = self.schedule(id)?;
        let instances = Instances::new(self, &self.task_loop(id)?, schedule);
        let occurrence = wanted(schedule, &instances, key, now)?;
        Ok((instances.free_key(&occurrence), occurrence.at()))
    }
}
