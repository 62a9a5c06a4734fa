//! The occurrences of all loops in a range.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use chrono::{DateTime, Utc};
use loop_schema::{Code, Error, LoopId, NonBlank, OccurrenceKey, Result, TaskId, TaskStatus};
use serde::Serialize;

use super::instances::Instances;
use crate::{SkippedLoop, View};

/// The most entries that an [`Agenda`] holds.
pub const MAX_AGENDA_ENTRIES: usize = 10_000;

/// The occurrences of all visible, active loops in a range.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Agenda {
    /// By time, and then by loop id.
    pub occurrences: Vec<AgendaEntry>,
    /// Whether the range holds more than the cap of 10,000.
    pub truncated: bool,
    /// The loops whose schedule cannot be read.
    pub skipped: Vec<SkippedLoop>,
}

/// One occurrence, with its instance if it has one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = loop_schema::internal::schema::all_required))]
#[non_exhaustive]
pub struct AgendaEntry {
    /// The loop.
    pub loop_id: LoopId,
    /// The loop's title, which is untrusted text.
    pub title: NonBlank,
    /// When it occurs.
    #[serde(with = "loop_schema::internal::instant")]
    #[cfg_attr(feature = "schemars", schemars(with = "loop_schema::internal::schema::Instant"))]
    pub occurrence_at: DateTime<Utc>,
    /// Its name within the series.
    pub occurrence_key: OccurrenceKey,
    /// Its instance.
    pub task_id: Option<TaskId>,
    /// The status of that instance.
    pub status: Option<TaskStatus>,
}

impl View {
    /// The occurrences from the start of the range up to, and without, its end.
    ///
    /// # Errors
    /// [`Code::BadRequest`] if the range ends before it starts.
    pub fn agenda(&self, range: Range<DateTime<Utc>>) -> Result<Agenda> {
        if range.end < range.start {
            let message = "the range ends before it starts; swap its ends";
            return Err(Error::new(Code::BadRequest, "range", message));
        }
        let (loops, skipped) = self.scheduled(|series| series);
        let mut streams: Vec<_> = loops
            .iter()
            .map(|series| (series.schedule.range(range.clone()).peekable(), None))
            .collect();
        let heads = streams.iter_mut().enumerate();
        let mut heads: BinaryHeap<_> = heads
            .filter_map(|(index, (stream, _))| Some(Reverse((stream.peek()?.at(), index))))
            .collect();

        let mut occurrences = Vec::new();
        while occurrences.len() < MAX_AGENDA_ENTRIES
            && let Some(Reverse((_, index))) = heads.pop()
            && let (stream, instances) = &mut streams[index]
            && let Some(occurrence) = stream.next()
        {
            heads.extend(stream.peek().map(|next| Reverse((next.at(), index))));
            let (record, schedule) = (loops[index].record, loops[index].schedule);
            let instances =
                instances.get_or_insert_with(|| Instances::new(self, &record.loop_id, schedule));
            let task = instances.of(&occurrence);
            occurrences.push(AgendaEntry {
                loop_id: record.loop_id.clone(),
                title: record.title.clone(),
                occurrence_at: occurrence.at(),
                occurrence_key: occurrence.key(),
                task_id: task.map(|task| task.task_id.clone()),
                status: task.map(|task| task.status),
            });
        }
        Ok(Agenda { occurrences, truncated: !heads.is_empty(), skipped })
    }
}
