//! The occurrences of all loops in a range.

use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

use chrono::{DateTime, FixedOffset, Utc};
use loop_schema::check::OfRow;
use loop_schema::wire::is_active;
use loop_schema::{
    Code, Error, LoopId, NonBlank, OccurrenceKey, Result, TaskId, TaskStatus, TaskSummary,
};
use serde::{Deserialize, Serialize};

use super::instances::Instances;
use super::scheduled::{SkippedLoop, Statuses};
use super::wire::admit_answer;
use crate::bucket::{Field, Row};
use crate::document::Loop;
use crate::view::View;

/// The most occurrences that an [`Agenda`] holds, and also the most one-time tasks.
pub const MAX_AGENDA_ENTRIES: usize = 10_000;

/// The occurrences of all visible, active loops in a range, and the one-time tasks due in it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = loop_schema::wire::schema::all_required))]
#[non_exhaustive]
pub struct Agenda {
    /// By time, and then by loop id.
    pub occurrences: Vec<AgendaEntry>,
    /// The open tasks that belong to no loop and are due in the range, by due time and then by id.
    #[serde(default)]
    pub tasks: Vec<TaskSummary>,
    /// Whether either list was cut off at its cap of 10,000.
    pub truncated: bool,
    /// The loops whose schedule cannot be read.
    pub skipped: Vec<SkippedLoop>,
    /// How many invalid, visible rows could have changed this answer.
    #[serde(default)]
    pub left_out: usize,
}

/// One occurrence, with its instance if it has one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema), schemars(transform = loop_schema::wire::schema::all_required))]
#[non_exhaustive]
pub struct AgendaEntry {
    /// The loop.
    pub loop_id: LoopId,
    /// The loop's title, which is untrusted text.
    pub title: NonBlank,
    /// When it occurs.
    #[serde(with = "loop_schema::wire::instant")]
    #[cfg_attr(feature = "schemars", schemars(with = "loop_schema::wire::schema::Instant"))]
    pub occurrence_at: DateTime<Utc>,
    /// The same instant, with the offset that the loop's zone has then.
    #[serde(with = "super::wire::local")]
    #[cfg_attr(feature = "schemars", schemars(with = "super::wire::LocalTime"))]
    pub local: DateTime<FixedOffset>,
    /// Its name within the series.
    pub occurrence_key: OccurrenceKey,
    /// Its instance.
    pub task_id: Option<TaskId>,
    /// The status of that instance.
    pub status: Option<TaskStatus>,
}

/// About how long an entry is in JSON, apart from its title.
const ENTRY_BYTES: u64 = 256;

type Times = Range<DateTime<Utc>>;

impl View {
    /// The occurrences and the open one-time tasks in a range. The end of the range is excluded.
    ///
    /// ```
    /// # use loop_store::{Scopes, Store};
    /// # let view = Store::starter()?.view("default", Scopes::default())?;
    /// let june = "2026-06-01T00:00:00Z".parse()?.."2026-07-01T00:00:00Z".parse()?;
    /// let agenda = view.agenda(june)?;
    /// assert_eq!(agenda.occurrences.len(), 4);
    /// assert_eq!(agenda.occurrences[0].local.to_rfc3339(), "2026-06-08T09:00:00-07:00");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::BadRequest`] if the range ends before it starts, and [`Code::LimitExceeded`] for an
    /// answer over 1 GiB.
    pub fn agenda(&self, range: Range<DateTime<Utc>>) -> Result<Agenda> {
        let mut agenda = self.agenda_of_rows(&self.all_loop_rows(), &range)?;
        self.add_one_time_tasks(&mut agenda, &range);
        Ok(agenda)
    }

    /// The [`agenda`](Self::agenda) of one loop, without one-time tasks. It is empty unless the
    /// loop is active.
    ///
    /// ```
    /// # use loop_store::{Scopes, Store};
    /// # let view = Store::starter()?.view("default", Scopes::default())?;
    /// let week = "2026-06-08T00:00:00Z".parse()?.."2026-06-15T00:00:00Z".parse()?;
    /// let agenda = view.agenda_of(&"loop_weekly_checkin".parse()?, week)?;
    /// assert_eq!(agenda.occurrences[0].occurrence_key.as_str(), "2026-W24");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// The errors of `agenda`, and [`Code::UnknownTaskLoop`].
    pub fn agenda_of(&self, id: &LoopId, range: Range<DateTime<Utc>>) -> Result<Agenda> {
        self.agenda_of_rows(&self.loop_rows(Some(id))?, &range)
    }

    /// Only one schedule is held at a time, since all together may be larger than the store.
    fn agenda_of_rows(&self, rows: &[Row<'_>], range: &Times) -> Result<Agenda> {
        if range.end < range.start {
            let message = "the range ends before it starts; swap its ends";
            return Err(Error::new(Code::BadRequest, "range", message));
        }
        let survey = self.survey(rows, Statuses::Active, |task_loop, schedule| {
            Ok(schedule.range(range.clone()).next().map(|first| (first.at(), task_loop.row)))
        });
        let (shares, truncated) = earliest(&survey.answers, range);

        let (mut occurrences, mut left_out, mut bytes) = (Vec::new(), survey.left_out, 0);
        for (index, share) in shares {
            let row = survey.answers[index].1;
            let task_loop = Loop::of(row).ok_or_else(|| row.refusal())?;
            let title: NonBlank = task_loop.members.parsed("title").ok_or_else(|| row.refusal())?;
            bytes += share as u64 * (ENTRY_BYTES + escaped_length(title.as_str()));
            admit_answer(bytes, "narrow the range, or shorten the loops' titles")?;

            let schedule = task_loop.schedule()?;
            let instances = Instances::new(self, &task_loop, &schedule);
            occurrences.extend(schedule.range(range.clone()).take(share).map(|occurrence| {
                let task = instances.of(occurrence.at());
                AgendaEntry {
                    loop_id: task_loop.id.clone(),
                    title: title.clone(),
                    occurrence_at: occurrence.at(),
                    local: occurrence.local(),
                    occurrence_key: occurrence.key(),
                    task_id: task.and_then(|task| task.parsed(Field::Id)),
                    status: task.and_then(|task| task.parsed(Field::Status)),
                }
            }));
            let last = occurrences.last().map(|last: &AgendaEntry| last.occurrence_at);
            left_out +=
                instances.damaged(|task| (Some(range.start)..=last).contains(&task.stands_at()));
        }
        // The sort is stable, and the loops were in id order.
        occurrences.sort_by_key(|entry| entry.occurrence_at);
        Ok(Agenda { occurrences, tasks: Vec::new(), truncated, skipped: survey.skipped, left_out })
    }

    fn add_one_time_tasks(&self, agenda: &mut Agenda, range: &Times) {
        let may_belong = |row: &Row<'_>| {
            let is_one_time = row.text(Field::LoopRef).is_none() && row.is_readable(Field::LoopRef);
            let is_due = || row.instant(Field::DueAt).is_some_and(|due| range.contains(&due));
            is_one_time
                && (is_due() || !row.is_readable(Field::DueAt))
                && row.parsed(Field::Status).is_none_or(TaskStatus::is_open)
                && row.counts(self.scopes)
        };
        let tasks = &self.vault.tasks;
        for row in tasks.sorted(tasks.rows().filter(may_belong)) {
            match row.valid_members() {
                None => agenda.left_out += 1,
                Some(_) if agenda.tasks.len() == MAX_AGENDA_ENTRIES => agenda.truncated = true,
                Some(members) => agenda.tasks.extend(TaskSummary::of_row(&members)),
            }
        }
    }
}

/// How many of the agenda's entries each loop has, by its index, and whether the cap cut any off.
/// `loops` holds each loop's first occurrence in the range.
fn earliest(loops: &[(DateTime<Utc>, Row<'_>)], range: &Times) -> (BTreeMap<usize, usize>, bool) {
    let mut firsts: Vec<_> =
        loops.iter().enumerate().map(|(index, (at, _))| (*at, index)).collect();
    firsts.sort_unstable();
    // The heap keeps one entry more than the cap, to detect truncation. That entry is on top.
    let mut kept = BinaryHeap::new();
    let has_room = |kept: &BinaryHeap<_>, entry| {
        kept.len() <= MAX_AGENDA_ENTRIES || kept.peek().is_some_and(|latest| entry < *latest)
    };
    for (first, index) in firsts {
        if !has_room(&kept, (first, index)) {
            break;
        }
        let schedule = Loop::of(loops[index].1).and_then(|task_loop| task_loop.schedule().ok());
        for occurrence in schedule.iter().flat_map(|schedule| schedule.range(range.clone())) {
            if !has_room(&kept, (occurrence.at(), index)) {
                break;
            }
            if kept.len() > MAX_AGENDA_ENTRIES {
                kept.pop();
            }
            kept.push((occurrence.at(), index));
        }
    }
    let truncated = kept.len() > MAX_AGENDA_ENTRIES && kept.pop().is_some();
    let mut shares = BTreeMap::new();
    kept.into_iter().for_each(|(_, index)| *shares.entry(index).or_default() += 1);
    (shares, truncated)
}

fn escaped_length(text: &str) -> u64 {
    let length = |c: char| match c {
        '"' | '\\' => 2,
        c if is_active(c) => r"\u0000".len(),
        c => c.len_utf8(),
    };
    text.chars().map(|c| length(c) as u64).sum()
}
