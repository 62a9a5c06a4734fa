//! How each loop has done.

mod answer;

use chrono::{DateTime, Utc};
use loop_rrule::Schedule;
use loop_rrule::internal::occurrence_at;
use loop_schema::{LoopStatus, Result, TaskStatus};

use super::instances::{Instance, Instances};
use super::scheduled::Statuses;
use crate::bucket::{Field, Row};
use crate::document::Loop;
use crate::view::View;
pub use answer::{
    History, HistoryEntry, HistoryOptions, LoopHistory, MAX_HISTORY_ENTRIES, Outcome, OutcomeCounts,
};

/// The most outcomes in [`LoopHistory::latest`].
const MOST_LATEST: usize = 200;

/// A history entry before its key, local time and outcome are computed.
#[derive(Clone, Copy)]
struct Event<'a> {
    at: DateTime<Utc>,
    task: Option<Row<'a>>,
    /// False for a task that stands for no occurrence.
    is_occurrence: bool,
}

impl View {
    /// The occurrences of loops in any status, from their `created` up to `now`, each with what
    /// became of it. A task that stands for no occurrence counts too, at its own time. For a paused
    /// or cancelled loop, no occurrence after its `updated` counts as missed.
    ///
    /// ```
    /// # use loop_store::{HistoryOptions, Outcome, Scopes, Store};
    /// # let view = Store::starter()?.view("default", Scopes::default())?;
    /// let mut options = HistoryOptions::default();
    /// options.loop_id = Some("loop_school_trip".parse()?);
    ///
    /// let history = view.history("2026-07-01T00:00:00Z".parse()?, &options)?;
    /// assert_eq!(history.loops[0].counts.overdue, 1);
    /// assert_eq!(history.loops[0].entries[0].outcome, Outcome::Overdue);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::UnknownTaskLoop`](crate::Code::UnknownTaskLoop).
    pub fn history(&self, now: DateTime<Utc>, options: &HistoryOptions) -> Result<History> {
        let rows = self.loop_rows(options.loop_id.as_ref())?;
        let survey = self.survey(&rows, Statuses::Any, |task_loop, schedule| {
            let instances = Instances::new(self, task_loop, schedule);
            let left_out = instances.damaged(|task| {
                time_of(task).is_none_or(|at| options.from <= Some(at) && at <= now)
            });
            let recorded = self.conventions.recorded_from.get(&task_loop.id).copied();
            let events = events(task_loop, schedule, &instances, options.from, recorded, now);
            Ok(events
                .map(|events| (summarize(task_loop, schedule, events, options, now), left_out)))
        });
        Ok(History {
            left_out: survey.left_out + survey.answers.iter().map(|it| it.1).sum::<usize>(),
            loops: survey.answers.into_iter().map(|(history, _)| history).collect(),
            skipped: survey.skipped,
        })
    }
}

/// A loop's events, the newest first.
fn events<'a>(
    task_loop: &Loop<'_>,
    schedule: &'a Schedule,
    instances: &Instances<'a>,
    from: Option<DateTime<Utc>>,
    recorded: Option<DateTime<Utc>>,
    now: DateTime<Utc>,
) -> Option<impl Iterator<Item = Event<'a>> + use<'a>> {
    let first = task_loop.instant("created").max(from)?;
    let event = |task: &Instance<'a>| {
        let (at, is_occurrence) = (time_of(task)?, task.pairing.is_some());
        let is_covered = at <= now && if is_occurrence { first <= at } else { from <= Some(at) };
        is_covered.then_some(Event { at, task: Some(task.row), is_occurrence })
    };
    let mut with_tasks: Vec<_> = instances.all().iter().filter_map(event).collect();
    with_tasks
        .dedup_by(|later, kept| later.is_occurrence && kept.is_occurrence && later.at == kept.at);
    for event in with_tasks.iter_mut().filter(|event| event.is_occurrence) {
        event.task = instances.of(event.at);
    }
    with_tasks.sort_by_key(|event| (event.at, !event.is_occurrence));

    let is_active = task_loop.status == LoopStatus::Active;
    let last = if is_active { now } else { task_loop.instant("updated")?.min(now) };
    let first = recorded.map_or(first, |recorded| recorded.max(first));
    let mut scheduled = schedule.range(first..=last).rev().map(|it| it.at()).peekable();
    Some(std::iter::from_fn(move || {
        let newest = with_tasks.last().map(|event| event.at);
        if let Some(at) = scheduled.next_if(|at| Some(*at) > newest) {
            return Some(Event { at, task: None, is_occurrence: true });
        }
        let event = with_tasks.pop()?;
        scheduled.next_if(|at| event.is_occurrence && *at == event.at);
        Some(event)
    }))
}

fn summarize<'a>(
    task_loop: &Loop<'_>,
    schedule: &Schedule,
    mut events: impl Iterator<Item = Event<'a>>,
    options: &HistoryOptions,
    now: DateTime<Utc>,
) -> LoopHistory {
    let (mut counts, mut entries, mut latest) = (OutcomeCounts::default(), Vec::new(), Vec::new());
    for Event { at, task, is_occurrence } in events.by_ref().take(MAX_HISTORY_ENTRIES) {
        let outcome = task.map_or(Outcome::Missed, |task| outcome(task, now));
        counts.add(outcome);
        if latest.len() < options.latest.min(MOST_LATEST) {
            latest.push(outcome);
        }
        if options.loop_id.is_some() {
            let own_key = || task?.parsed(Field::OccurrenceKey);
            let occurrence = occurrence_at(schedule, at).filter(|_| is_occurrence);
            entries.push(HistoryEntry {
                occurrence_at: at,
                local: schedule.local_time(at),
                occurrence_key: occurrence.map(|occurrence| occurrence.key()).or_else(own_key),
                task_id: task.and_then(|task| task.parsed(Field::Id)),
                outcome,
            });
        }
    }
    entries.reverse();
    latest.reverse();
    let truncated = events.next().is_some();
    LoopHistory { loop_id: task_loop.id.clone(), counts, entries, truncated, latest }
}

pub(super) fn time_of(task: &Instance<'_>) -> Option<DateTime<Utc>> {
    task.stands_at()
        .or_else(|| task.row.instant(Field::OccurrenceAt))
        .or_else(|| task.row.instant(Field::DueAt))
        .or_else(|| task.created())
}

/// A task whose status is invalid is treated as open.
fn outcome(task: Row<'_>, now: DateTime<Utc>) -> Outcome {
    match task.parsed(Field::Status) {
        Some(TaskStatus::Done) => Outcome::Done,
        Some(TaskStatus::Cancelled) => Outcome::Cancelled,
        _ if task.instant(Field::DueAt).is_some_and(|due| due < now) => Outcome::Overdue,
        _ => Outcome::Open,
    }
}
