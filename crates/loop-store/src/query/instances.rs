//! The tasks of one loop, each matched to its occurrence.

use std::borrow::Cow;
use std::cell::OnceCell;

use chrono::{DateTime, Utc};
use loop_rrule::internal::{
    Claim, MatchKind, Pairing, accounted_until, free_key, named_occurrence, pair,
};
use loop_rrule::{Occurrence, Schedule};
use loop_schema::{OccurrenceKey, Result, Timestamp};

use crate::bucket::{Field, Row};
use crate::document::Loop;
use crate::view::View;

/// The visible tasks of a loop. Invalid tasks are included, and are matched by their readable
/// fields.
pub(super) struct Instances<'a> {
    schedule: &'a Schedule,
    /// First the tasks that match no occurrence, and then the others in the order of their
    /// occurrences.
    tasks: Vec<Instance<'a>>,
    keys: OnceCell<Vec<Cow<'a, str>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Instance<'a> {
    pub(super) row: Row<'a>,
    pub(super) pairing: Option<Pairing>,
}

impl<'a> Instances<'a> {
    pub(super) fn new(view: &'a View, task_loop: &Loop<'_>, schedule: &'a Schedule) -> Self {
        let rows = view.vault.tasks.of_loop(task_loop.id.as_str());
        let rows = rows.filter(|row| row.counts(view.scopes));
        let mut tasks: Vec<_> = rows.map(|row| Instance { row, pairing: None }).collect();
        let due_from = view.conventions.due_from.get(&task_loop.id).copied();
        let claims = tasks.iter().map(|task| task.claim(due_from));
        let pairings = pair(schedule, task_loop.recurrence, claims);
        tasks.iter_mut().zip(pairings).for_each(|(task, pairing)| task.pairing = pairing);
        tasks.sort_unstable_by_key(|task| (task.pairing, task.row.json().span().start));
        Self { schedule, tasks, keys: OnceCell::new() }
    }

    pub(super) fn all(&self) -> &[Instance<'a>] {
        &self.tasks
    }

    /// The instance of the occurrence at this instant, in any status. If several tasks match, a
    /// valid one is preferred, and then the one whose [`Pairing`] sorts first.
    pub(super) fn of(&self, at: DateTime<Utc>) -> Option<Row<'a>> {
        let rest = &self.tasks[self.tasks.partition_point(|task| task.stands_at() < Some(at))..];
        match &rest[..rest.partition_point(|task| task.stands_at() == Some(at))] {
            [only] => Some(only.row),
            several => {
                let valid = several.iter().find(|task| task.row.is_valid());
                valid.or(several.first()).map(|task| task.row)
            }
        }
    }

    /// How many invalid tasks affect an answer, or might affect it if they were repaired.
    pub(super) fn damaged(&self, rests_on: impl Fn(&Instance<'a>) -> bool) -> usize {
        // A task at the anchor gets its occurrence from those that earlier tasks have left free.
        let counted =
            self.tasks.iter().rfind(|task| task.is_by(MatchKind::Anchor) && rests_on(task));
        let counted_at = counted.and_then(Instance::stands_at);
        let displaces = |task: &Instance<'a>| {
            (task.is_by(MatchKind::Anchor) || task.is_by(MatchKind::Time))
                && task.stands_at() < counted_at
        };
        let bearing = self
            .tasks
            .iter()
            .filter(|task| !task.is_settled() || rests_on(task) || displaces(task));
        bearing.filter(|task| !task.row.is_valid()).count()
    }

    /// Whether Knowtation would refuse another task of this loop with this key.
    pub(super) fn has_key(&self, key: &str) -> bool {
        let keys = self.keys.get_or_init(|| {
            let keys = self.tasks.iter().filter_map(|task| task.row.text(Field::OccurrenceKey));
            let mut keys: Vec<_> = keys.collect();
            keys.sort_unstable();
            keys
        });
        keys.binary_search_by_key(&key, |own| own).is_ok()
    }

    /// The key under which to propose an occurrence.
    pub(super) fn free_key(&self, occurrence: &Occurrence) -> OccurrenceKey {
        free_key(self.schedule, occurrence, |key| self.has_key(key))
    }

    /// The occurrence that a caller's key names.
    pub(super) fn named(&self, key: &OccurrenceKey, now: DateTime<Utc>) -> Result<Occurrence> {
        named_occurrence(self.schedule, key, |key| self.has_key(key), now)
    }
}

impl<'a> Instance<'a> {
    /// If this task stops the search for missed occurrences, the instant at which it does so.
    pub(super) fn accounted_until(
        &self,
        schedule: &Schedule,
        now: DateTime<Utc>,
    ) -> Option<DateTime<Utc>> {
        accounted_until(schedule, self.pairing, || self.claim(None), || self.created(), now)
    }

    /// A task from before `due_from` was made for an earlier schedule, so it must match exactly.
    fn claim(&self, due_from: Option<DateTime<Utc>>) -> Claim<'a> {
        let at = self.row.instant(Field::OccurrenceAt);
        Claim { key: self.row.text(Field::OccurrenceKey), at, may_be_inexact: at >= due_from }
    }

    /// The time of the occurrence that this task matches.
    pub(super) fn stands_at(&self) -> Option<DateTime<Utc>> {
        self.pairing.map(|pairing| pairing.at)
    }

    fn is_by(&self, kind: MatchKind) -> bool {
        self.pairing.is_some_and(|pairing| pairing.by == kind)
    }

    /// Whether the fields that decide its occurrence are all readable, so that a repair could not
    /// change the match.
    fn is_settled(&self) -> bool {
        self.is_by(MatchKind::Time)
            || self.row.is_readable(Field::OccurrenceKey)
                && self.row.is_readable(Field::OccurrenceAt)
    }

    pub(super) fn created(&self) -> Option<DateTime<Utc>> {
        Timestamp::read_instant(&self.row.json().get("created")?.as_str()?).ok()
    }
}
