//! Which occurrences of a loop have an instance.

use chrono::{DateTime, Utc};
use loop_rrule::{Occurrence, Schedule};
use loop_schema::{LoopId, OccurrenceKey, TaskSummary};

use crate::bucket::{Field, Row};
use crate::{Scopes, View};

/// The tasks of one scheduled loop, by the instants that they stand for.
pub(super) struct Instances<'a> {
    covered: Vec<(DateTime<Utc>, Row<'a, TaskSummary>)>,
    scopes: Scopes,
}

impl<'a> Instances<'a> {
    /// A task stands for the occurrence that its key names, and for the one at its `occurrence_at`.
    pub(super) fn new(view: &'a View, id: &LoopId, schedule: &Schedule) -> Self {
        let rows: Vec<_> = view.vault.tasks.of_loop(id.as_str()).collect();
        let by_key = rows.iter().filter_map(|&row| {
            Some((schedule.occurrence(&row.text(Field::OccurrenceKey)?.parse().ok()?)?.at(), row))
        });
        let by_time = rows.iter().filter_map(|&row| Some((row.instant(Field::OccurrenceAt)?, row)));
        let mut covered: Vec<_> = by_key.chain(by_time).collect();
        // The sort is stable, so a match by key comes before a match by time.
        covered.sort_by_key(|entry| entry.0);
        Self { covered, scopes: view.scopes }
    }

    /// When the newest occurrence that has a visible instance was, up to and including `now`.
    pub(super) fn newest(&self, schedule: &Schedule, now: DateTime<Utc>) -> Option<DateTime<Utc>> {
        let occurs = |at| schedule.latest_at_or_before(at).is_some_and(|found| found.at() == at);
        let mut covered = self.covered.iter().rev();
        covered
            .find(|(at, row)| *at <= now && occurs(*at) && row.served(self.scopes).is_some())
            .map(|entry| entry.0)
    }

    /// The visible instance of an occurrence, in any status.
    pub(super) fn of(&self, occurrence: &Occurrence) -> Option<&'a TaskSummary> {
        let at = occurrence.at();
        let rest = &self.covered[self.covered.partition_point(|entry| entry.0 < at)..];
        rest.iter().take_while(|entry| entry.0 == at).find_map(|entry| entry.1.served(self.scopes))
    }
}

impl View {
    /// Whether a visible instance of the loop has this key.
    pub(super) fn has_instance(&self, id: &LoopId, key: &OccurrenceKey) -> bool {
        let mut rows = self.vault.tasks.of_loop(id.as_str());
        rows.any(|row| {
            row.is(Field::OccurrenceKey, key.as_str()) && row.served(self.scopes).is_some()
        })
    }
}
