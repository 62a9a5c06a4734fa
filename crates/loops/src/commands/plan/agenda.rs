//! `agenda`.

use std::borrow::Cow;

use chrono::{DateTime, FixedOffset, TimeDelta, Utc};
use loop_schema::{LoopId, LoopStatus, Result, TaskSummary};
use loop_store::{AgendaEntry, MAX_AGENDA_ENTRIES, Mode};

use super::{note_if_no_loops, note_skipped};
use crate::context::Context;
use crate::output::{Status, note, note_left_out};
use crate::table::{clock, or_dash, stream};

pub(super) fn run(
    context: &Context,
    from: Option<DateTime<Utc>>,
    to: Option<DateTime<Utc>>,
    only: Option<LoopId>,
) -> Result<Status> {
    let (view, from) = (context.view()?, from.unwrap_or(context.now));
    let range = from..to.unwrap_or(from + TimeDelta::weeks(1));
    let agenda = match &only {
        None => view.agenda(range)?,
        Some(id) => {
            let status = view.get_task_loop(id, Mode::Stored)?.task_loop.outline().status;
            if status != LoopStatus::Active {
                note(format_args!("{id} is {status}, so it has no agenda"));
            }
            view.agenda_of(id, range)?
        }
    };
    note_if_no_loops(&view);
    note_left_out(agenda.left_out);
    context.output.answer(&agenda, |out| {
        note_skipped(&agenda.skipped);
        if agenda.truncated {
            note(format_args!(
                "the agenda stops at its cap of {MAX_AGENDA_ENTRIES} entries; narrow the range"
            ));
        }
        let occurrences = agenda.occurrences.iter().map(Line::of_occurrence);
        let mut lines: Vec<_> =
            occurrences.chain(agenda.tasks.iter().filter_map(Line::of_task)).collect();
        if lines.is_empty() {
            writeln!(out, "Nothing occurs in this range.")?;
        }
        // Each occurrence goes under the day that it has in its own loop's time zone.
        let day = |line: &Line<'_>| line.time.date_naive();
        lines.sort_by_key(|line| (day(line), line.time));
        lines.chunk_by(|left, right| day(left) == day(right)).try_for_each(|lines| {
            writeln!(out, "{}", day(&lines[0]).format("%A %Y-%m-%d"))?;
            stream(out, "  ", || lines.iter().map(Line::cells))
        })
    })
}

/// One line of the table: an occurrence or a one-time task.
struct Line<'a> {
    time: DateTime<FixedOffset>,
    loop_id: &'a str,
    key: &'a str,
    task: Option<String>,
    title: &'a str,
}

impl<'a> Line<'a> {
    fn of_occurrence(entry: &'a AgendaEntry) -> Self {
        Self {
            time: entry.local,
            loop_id: entry.loop_id.as_str(),
            key: entry.occurrence_key.as_str(),
            task: entry.task_id.as_ref().map(|id| format!("{id} ({})", or_dash(entry.status))),
            title: entry.title.as_str(),
        }
    }

    /// A one-time task has no time zone, so it is shown in UTC.
    fn of_task(task: &'a TaskSummary) -> Option<Self> {
        Some(Self {
            time: task.due_at.as_ref()?.instant().fixed_offset(),
            loop_id: "-",
            key: "-",
            task: Some(format!("{} ({})", task.task_id, task.status)),
            title: task.title.as_str(),
        })
    }

    fn cells(&self) -> [Cow<'_, str>; 5] {
        let task = self.task.as_deref().unwrap_or("-");
        [
            clock(self.time).into(),
            self.loop_id.into(),
            self.key.into(),
            task.into(),
            self.title.into(),
        ]
    }
}
