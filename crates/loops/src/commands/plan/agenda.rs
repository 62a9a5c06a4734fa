//! `agenda`.

use chrono::{DateTime, TimeDelta, Utc};
use loop_schema::{LoopId, LoopStatus, Result};
use loop_store::{AgendaEntry, MAX_AGENDA_ENTRIES, Mode};

use super::note_skipped;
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
    note_left_out(agenda.left_out);
    context.output.answer(&agenda, |out| {
        note_skipped(&agenda.skipped);
        if agenda.truncated {
            note(format_args!(
                "the agenda stops at its cap of {MAX_AGENDA_ENTRIES} occurrences; narrow the range"
            ));
        }
        if agenda.occurrences.is_empty() {
            writeln!(out, "Nothing occurs in this range.")?;
        }
        // Each occurrence goes under the day that it has in its own loop's zone.
        let day = |entry: &AgendaEntry| entry.local.date_naive();
        let mut entries: Vec<_> = agenda.occurrences.iter().collect();
        entries.sort_by_key(|entry| day(entry));
        entries.chunk_by(|left, right| day(left) == day(right)).try_for_each(|entries| {
            writeln!(out, "{}", day(entries[0]).format("%A %Y-%m-%d"))?;
            stream(out, "  ", || {
                entries.iter().map(|entry| {
                    let task = entry.task_id.as_ref();
                    [
                        clock(entry.local).into(),
                        entry.loop_id.as_str().into(),
                        entry.occurrence_key.as_str().into(),
                        or_dash(task.map(|id| format!("{id} ({})", or_dash(entry.status)))).into(),
                        entry.title.as_str().into(),
                    ]
                })
            })
        })
    })
}
